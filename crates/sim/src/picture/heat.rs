//! Updates each block's density, and its heat or age, from one picture to the next. `shaders/heat.wgsl` does the same
//! on the GPU.
//!
//! Density and heat are kept as square roots of a share of the block's cells. That is close to how the eye sees
//! a mix of lit and dark cells, and leaves a lone glider a value of its own in a very large block.

use bytemuck::{Pod, Zeroable};

use super::{Area, Colouring, area::Part};

/// The heat of a single cell halves in this many generations. A block of twice the side takes twice as long, so that a
/// glider's trail is about equally long on the screen at any zoom.
const HALF_LIFE: f32 = 7.0;

/// The least and the greatest fraction of its heat that a block keeps from one picture to the next. These limits make
/// the fading visible however fast or slowly the universe runs.
const DECAY: [f32; 2] = [0.8, 0.97];

/// Ages are stored as logarithms, and saturate at 2 to the power of this many generations.
pub const AGE_OCTAVES: f32 = 12.0;

/// What is known of a square of cells, as two 16-bit fractions. Any non-zero amount is stored as at least 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub density: u16,
    /// Depending on the colouring, this is the heat, the age (a fading trail if no cell lives), or the share of cells
    /// that the last pass changed.
    pub memory: u16,
}

pub fn fraction(value: u16) -> f32 {
    f32::from(value) / 65535.0
}

fn quantised(fraction: f32) -> u16 {
    (fraction.min(1.0) * 65535.0) as u16
}

/// The parameters of one update, which are the same for every block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Update {
    /// One cell's share of a block.
    cell_share: f32,
    /// The generations since the last update.
    generations: f32,
    decay: f32,
    /// This is 1 if the colouring needs the cells that the last pass changed and they are known, and otherwise 0.
    has_changes: u32,
}

impl Update {
    pub fn new(level: u32, generations: u64, has_changes: bool) -> Self {
        let (side, generations) = ((level as f32).exp2(), generations as f32);
        let decay = (-generations / (HALF_LIFE * side)).exp2().clamp(DECAY[0], DECAY[1]);
        Self {
            cell_share: side.powi(-2),
            generations,
            decay: if generations == 0.0 { 1.0 } else { decay },
            has_changes: has_changes.into(),
        }
    }

    /// Adapts the update to counts that are in units of 2^`unit` cells.
    pub fn in_units(self, unit: u32) -> Self {
        Self { cell_share: self.cell_share * (unit as f32).exp2(), ..self }
    }

    pub fn has_changes(&self) -> bool {
        self.has_changes != 0
    }

    fn root_share(&self, count: u32) -> u16 {
        quantised((count as f32 * self.cell_share).sqrt()).max((count > 0).into())
    }

    /// Returns a block's new value from its counts. `before` is `None` for a block that has just come into view.
    #[inline]
    pub fn block(&self, colouring: Colouring, before: Option<Block>, live: u32, changed: u32) -> Block {
        let faded = |memory: u16| (f32::from(memory) * self.decay) as u16;
        let memory = match (colouring, before) {
            (Colouring::Heat, Some(before)) => self.root_share(changed).max(faded(before.memory)),
            (Colouring::Age, _) if live > 0 => self.age(before, live, changed),
            (Colouring::Age, Some(before)) => faded(if before.density > 0 { u16::MAX } else { before.memory }),
            _ => self.root_share(changed),
        };
        Block { density: self.root_share(live), memory }
    }

    /// Estimates the mean age of a block's live cells, taking the cells that the last pass changed to be newborn.
    fn age(&self, before: Option<Block>, live: u32, changed: u32) -> u16 {
        let lasting = (1.0 - changed as f32 / live as f32).max(0.0);
        let age = match before {
            Some(before) if before.density == 0 => 0.0,
            Some(before) if self.generations == 0.0 => return before.memory,
            Some(before) => ((fraction(before.memory) * AGE_OCTAVES).exp2() - 2.0 + self.generations) * lasting,
            // The block has just come into view. Cells that the last pass left alone are most likely old.
            None if self.has_changes() => (lasting * AGE_OCTAVES).exp2() - 1.0,
            None => 0.0,
        };
        quantised((age + 2.0).log2() / AGE_OCTAVES)
    }
}

/// Maps the blocks of one part of an area to their places in the previous area, whose heat they inherit.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Inheritance {
    /// Along each axis, a block's index in the previous area is `((block << up) + offset) >> down`. If that index is
    /// negative, `wrap` is added, which is the side of a torus in blocks.
    offset: [i32; 2],
    wrap: [i32; 2],
    /// The size of the previous area, or 0 if there is nothing to inherit.
    size: [u32; 2],
    up: u32,
    down: u32,
}

impl Inheritance {
    /// Heat from blocks of half or twice the size is only approximate. It is inherited only while the universe is
    /// running, since the error then soon fades. Blocks that differ more in size pass on nothing.
    pub fn new(before: Option<&Area>, area: &Area, part: &Part, update: &Update) -> Self {
        let is_near = |before: &&Area| before.level.abs_diff(area.level) <= u32::from(update.generations > 0.0);
        let Some(before) = before.filter(is_near) else { return Self::default() };
        let (up, down) = (area.level.saturating_sub(before.level), before.level.saturating_sub(area.level));
        let mut inheritance = Self { size: before.size.map(|side| side as u32), up, down, ..Self::default() };
        for (axis, first) in [part.blocks.left, part.blocks.top].into_iter().enumerate() {
            let mut offset = (i128::from(first) << up) - (i128::from(before.start[axis]) << down);
            let mut wrap = i128::from(before.wrap(axis));
            // The shader's index arithmetic has to fit 32 bits. A part that starts this far before the previous area
            // can overlap it only across the seam of a torus, so the torus's side is added to the offset here.
            if offset < -1 << 28 {
                offset += std::mem::take(&mut wrap) << down;
            }
            inheritance.offset[axis] = offset.clamp(-1 << 30, 1 << 30) as i32;
            inheritance.wrap[axis] = wrap as i32;
        }
        inheritance
    }

    /// Returns a block's column or row in the previous area, if it was in that area.
    #[inline]
    pub fn source(&self, block: usize, axis: usize) -> Option<usize> {
        let at = (((block as i32) << self.up) + self.offset[axis]) >> self.down;
        let at = if at < 0 { at + self.wrap[axis] } else { at };
        ((at as u32) < self.size[axis]).then_some(at as usize)
    }
}
