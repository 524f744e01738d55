//! The integer types for neighbour counts. The narrowest type that fits is used, to get the most lanes in a vector.

use std::ops::BitOr;

/// An integer that holds a neighbour count. Running sums may wrap around, since only their differences are used.
pub trait Count: bytemuck::Pod + Default + PartialOrd + From<u8> + BitOr<Output = Self> {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// Converts a count, which must fit the type.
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
