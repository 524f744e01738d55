//! Decides at which generations a run is drawn, and how to step up to them.

use gigalife_sim::picture::Colouring;

/// The heat and age colourings build up from frame to frame, so this many warm-up frames are drawn and discarded before
/// the first one that is kept.
pub const WARM_UPS: u64 = 8;

pub struct Schedule {
    /// The generation of the first frame that is kept. It is `None` for a single picture of a run with no known end.
    pub first: Option<u64>,
    /// The generations between frames, or `None` if only the last generation is kept.
    pub every: Option<u64>,
    pub stop: Option<u64>,
    pub warm_up_spacing: Option<u64>,
    pub colouring: Colouring,
}

impl Schedule {
    pub fn is_frame(&self, generation: u64) -> bool {
        let is_periodic = self.every.is_some_and(|every| generation.is_multiple_of(every));
        [self.first, self.stop].contains(&Some(generation)) || is_periodic && Some(generation) > self.first
    }

    pub fn is_warm_up(&self, generation: u64) -> bool {
        self.warm_ups().any(|warm_up| warm_up == generation)
    }

    fn warm_ups(&self) -> impl Iterator<Item = u64> {
        (1..=WARM_UPS).filter_map(|count| self.first?.checked_sub(self.warm_up_spacing?.checked_mul(count)?))
    }

    /// Returns the next generation that is drawn, as a frame or as a warm-up.
    pub fn next_after(&self, now: u64) -> Option<u64> {
        let periodic =
            self.every.filter(|_| Some(now) >= self.first).and_then(|every| now.checked_add(every - now % every));
        let frames = [self.first, periodic, self.stop].into_iter().flatten();
        frames.chain(self.warm_ups()).filter(|&generation| generation > now).min()
    }

    /// Returns the next generation to stop at on the way from `now` to the generation `frame`. Colours come from what
    /// changed in the engine's last batch of generations before the frame, so that batch must have a length that suits
    /// the colouring.
    pub fn approach(&self, now: u64, frame: u64) -> u64 {
        now + self.colouring.first_stretch(frame - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn film(colouring: Colouring) -> Schedule {
        Schedule { first: Some(25), every: Some(10), stop: Some(47), warm_up_spacing: None, colouring }
    }

    fn stops(schedule: &Schedule) -> Vec<u64> {
        let next = |&now: &u64| Some(schedule.approach(now, schedule.next_after(now).filter(|_| now < 47)?));
        std::iter::successors(Some(0), next).skip(1).collect()
    }

    #[test]
    fn the_last_step_to_a_frame_suits_the_colours() {
        assert_eq!(stops(&film(Colouring::Plain)), [25, 30, 40, 47]);
        assert_eq!(stops(&film(Colouring::Changes)), [24, 25, 29, 30, 39, 40, 46, 47]);
        for colouring in [Colouring::Heat, Colouring::Age, Colouring::Activity] {
            assert_eq!(stops(&film(colouring)), [1, 25, 26, 30, 34, 40, 41, 47]);
        }
    }

    #[test]
    fn warm_ups_come_before_the_first_frame_and_are_not_kept() {
        let schedule = Schedule { warm_up_spacing: Some(10), ..film(Colouring::Plain) };
        assert_eq!(stops(&schedule), [5, 15, 25, 30, 40, 47]);
        assert!((0..=47).filter(|&generation| schedule.is_frame(generation)).eq([25, 30, 40, 47]));
        let still = Schedule { first: Some(47), every: None, warm_up_spacing: Some(1), ..schedule };
        assert!(stops(&still).into_iter().eq(39..=47));
    }
}
