//! The integers that hold counts. The narrowest that fits a neighbourhood has the most to a vector.

use std::ops::BitOr;

/// Sums may wrap around, since only their differences are used.
pub trait Count: bytemuck::Pod + Default + PartialOrd + From<u8> + BitOr<Output = Self> {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// The count has to fit.
    fn of(count: u32) -> Self;
}

macro_rules! count {
    ($type:ty) => {
        impl Count for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn of(count: u32) -> Self {
                count as Self
            }
        }
    };
}
count!(u8);
count!(u16);
count!(u32);
