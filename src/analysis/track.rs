//! Says whether two things that repeat will ever meet.

use crate::{Point, Rect};

/// A box around all that one cluster covers in a period, and how far it goes in one.
pub struct Track {
    pub bounds: Rect,
    pub displacement: Point,
}

impl Track {
    /// Whether the boxes come within reach in some later period. Clusters that move alike stay as far apart as now.
    pub fn may_meet(&self, other: &Self, reach: i64) -> bool {
        if self.displacement == other.displacement {
            return false;
        }
        let (own, theirs) = (self.bounds.grown(reach), other.bounds);
        let (mut first, mut last) = (1, i64::MAX);
        let axes = [
            (own.columns(), theirs.columns(), self.displacement.x - other.displacement.x),
            (own.rows(), theirs.rows(), self.displacement.y - other.displacement.y),
        ];
        for (own, theirs, gain) in axes {
            // They overlap along this axis while the gain so far lies between these.
            let (least, most) = (theirs.start - own.end + 1, theirs.end - own.start - 1);
            let (least, most) = if gain < 0 { (-most, -least) } else { (least, most) };
            if gain != 0 {
                first = first.max((least - 1).div_euclid(gain.abs()) + 1);
                last = last.min(most.div_euclid(gain.abs()));
            } else if !(least..=most).contains(&0) {
                return false;
            }
        }
        first <= last
    }
}
