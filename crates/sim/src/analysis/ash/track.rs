//! Predicts whether two periodic objects will ever meet.

use gigalife_core::{Point, Rect};
use num_integer::lcm;

/// The path of a periodic object: a box around every cell that it covers in its next period, and its displacement.
#[derive(Clone, Copy, Debug)]
pub struct Track {
    pub bounds: Rect,
    pub period: u64,
    pub displacement: Point,
}

impl Track {
    pub fn moves(&self) -> bool {
        self.displacement != Point::default()
    }

    pub fn moved(self, by: Point) -> Self {
        Self { bounds: self.bounds.moved(by.x, by.y), ..self }
    }

    /// Describes the same path over `period`, which is a multiple of the track's own period.
    pub fn over(self, period: u64) -> Self {
        let (Point { x, y }, times) = (self.displacement, (period / self.period) as i64);
        let last = self.bounds.moved(x * (times - 1), y * (times - 1));
        Self { bounds: self.bounds.union(last), period, displacement: Point::new(x * times, y * times) }
    }

    /// Returns the generations until the two objects' bounding boxes come within `reach`, if they ever do. The answer
    /// may be early, but is never late. Objects with the same velocity keep their distance, and are not said to meet.
    pub fn meeting(&self, other: &Self, reach: i64) -> Option<u64> {
        let (own, theirs, period) = match (self.moves(), other.moves()) {
            (true, true) if self.period != other.period => {
                let period = lcm(self.period, other.period);
                (self.over(period), other.over(period), period)
            }
            (true, _) => (*self, *other, self.period),
            (false, _) => (*self, *other, other.period),
        };
        let gain = own.displacement.moved(-theirs.displacement.x, -theirs.displacement.y);
        if gain == Point::default() {
            return None;
        }
        let (own, theirs) = (own.bounds.grown(reach), theirs.bounds);
        let (mut first, mut last) = (0, i64::MAX);
        for (own, theirs, gain) in [(own.columns(), theirs.columns(), gain.x), (own.rows(), theirs.rows(), gain.y)] {
            // The boxes overlap along this axis while their relative displacement lies between `least` and `most`.
            let (least, most) = (theirs.start - own.end + 1, theirs.end - own.start - 1);
            let (least, most) = if gain < 0 { (-most, -least) } else { (least, most) };
            if most < 0 || gain == 0 && least > 0 {
                return None;
            }
            if gain != 0 {
                first = first.max((least - 1).div_euclid(gain.abs()) + 1);
                last = last.min(most.div_euclid(gain.abs()));
            }
        }
        (first <= last).then(|| (first as u64).saturating_mul(period))
    }
}

/// Returns the generations until the first two of these objects meet, if any ever do.
pub fn first_meeting(tracks: &[Track], reach: i64) -> Option<u64> {
    let ships = tracks.iter().filter(|track| track.moves());
    ships.flat_map(|ship| tracks.iter().filter_map(|other| ship.meeting(other, reach))).min()
}

/// Returns the generations that a glider takes to come back to its starting place on a torus.
pub fn glider_lap(torus: Rect) -> u64 {
    4 * lcm(torus.width(), torus.height())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meeting_is_never_missed_or_late() {
        let mut random = fastrand::Rng::with_seed(5);
        let (mut met, mut passed) = (0, 0);
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| Track {
                bounds: Rect::spanning(0..4, 0..3).moved(random.i64(-20..20), random.i64(-20..20)),
                period: random.u64(1..6),
                displacement: Point::new(random.i64(-1..=1), random.i64(-1..=1)),
            });
            let at = |track: Track, generation: u64| {
                let periods = (generation / track.period) as i64;
                track.bounds.moved(track.displacement.x * periods, track.displacement.y * periods)
            };
            let moves_alike = a.over(60).displacement == b.over(60).displacement;
            match (0..2000).find(|&generation| at(a, generation).grown(2).intersection(at(b, generation)).is_some()) {
                Some(generation) if !moves_alike => {
                    assert!(a.meeting(&b, 2).is_some_and(|said| said <= generation), "{a:?} {b:?}");
                    met += 1;
                }
                _ => passed += usize::from(a.meeting(&b, 2).is_none()),
            }
        }
        assert!(met > 200 && passed > 2000, "{met} {passed}");
    }
}
