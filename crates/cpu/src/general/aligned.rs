//! Scratch memory that starts on a cache line, since a vector that straddles two lines loads and stores at half speed.

use aligned_vec::{AVec, ConstAlign};
use bytemuck::Pod;

const CACHE_LINE: usize = 64;

pub struct Aligned(AVec<u8, ConstAlign<CACHE_LINE>>);

impl Default for Aligned {
    fn default() -> Self {
        Self(AVec::new(CACHE_LINE))
    }
}

impl Aligned {
    #[inline(always)]
    pub fn all<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    /// Returns the start of the buffer as a slice of `items` values of type `T`, growing the buffer if needed. The
    /// slice is not cleared, and holds whatever was last written there.
    #[inline(always)]
    pub fn first<T: Pod>(&mut self, items: usize) -> &mut [T] {
        let bytes = (items * size_of::<T>()).next_multiple_of(CACHE_LINE);
        if self.0.len() < bytes {
            self.0.resize(bytes, 0);
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..items]
    }

    #[inline(always)]
    pub fn zeroed<T: Pod>(&mut self, items: usize) -> &mut [T] {
        let items = self.first(items);
        bytemuck::fill_zeroes(items);
        items
    }
}
