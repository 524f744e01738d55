//! The squares of 32×32 cells at the bottom of the tree.

/// A leaf's side is 2 to this power.
pub const LEAF_LEVEL: u32 = 5;

/// Row `y` is `[y % 8][y / 8]`, with its leftmost cell in the lowest bit. So each array holds one row from each
/// of four strips, and four leaves side by side make vectors with no shuffling.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Leaf(pub [[u32; 4]; 8]);

impl Leaf {
    pub const EMPTY: Self = Self([[0; 4]; 8]);

    pub fn from_rows(mut row: impl FnMut(usize) -> u32) -> Self {
        Self(std::array::from_fn(|within| std::array::from_fn(|strip| row(8 * strip + within))))
    }

    pub fn row(&self, y: usize) -> u32 {
        self.0[y % 8][y / 8]
    }

    pub fn words(&self) -> &[u64; 16] {
        bytemuck::cast_ref(self)
    }

    pub fn population(&self) -> u32 {
        self.words().iter().map(|word| word.count_ones()).sum()
    }
}
