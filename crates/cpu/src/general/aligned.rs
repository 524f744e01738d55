//! Scratch memory that starts on a cache line, since a vector that straddles two lines loads and stores at half speed.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

#[derive(Default)]
pub struct Aligned(Vec<Line>);

impl Aligned {
    #[inline(always)]
    pub fn all<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    /// Returns the first `items` items, growing the buffer if needed. They keep their previous contents.
    #[inline(always)]
    pub fn first<T: Pod>(&mut self, items: usize) -> &mut [T] {
        let lines = (items * size_of::<T>()).div_ceil(size_of::<Line>());
        if self.0.len() < lines {
            self.0.resize(lines, Line::zeroed());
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
