//! Updates the density of each block (square of cells) in a picture, and its heat (recent change) or age, from one
//! picture to the next. `shaders/heat.wgsl` does the same on the GPU.
//!
//! Density and heat are kept as square roots of a share of the block's cells. That is close to how the eye sees a mix
//! of lit and dark cells, and gives a lone glider a non-zero value even in a very large block.

use bytemuck::{Pod, Zeroable};

use super::{Area, Colouring, area::Part};

/// The glow left by a changed cell halves in this many generations. Zoomed out to squares of n by n cells, it takes n
/// times as long, so that a glider's trail is about equally long on the screen at any zoom.
const HALF_LIFE: f32 = 7.0;

/// The least and the greatest fraction of its heat (the glow of recent change) that a place keeps from one picture to
/// the next. These limits make the fading visible however fast or slowly the universe runs.
const DECAY: [f32; 2] = [0.8, 0.97];

/// Ages are stored as logarithms, and saturate at 2 to the power of this many generations.
pub const AGE_OCTAVES: f32 = 12.0;

/// The density of a square of cells in a picture, and its heat or age, as two 16-bit fractions. Any non-zero amount is
/// stored as at least 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub density: u16,
    /// What the colouring shows besides density: the heat (recent change), the cells' age (or a fading trail once they
    /// have died), or the share of the cells that the last batch of generations changed.
    pub memory: u16,
}

pub fn fraction(value: u16) -> f32 {
    f32::from(value) / 65535.0
}

fn quantised(fraction: f32) -> u16 {
    (fraction.min(1.0) * 65535.0) as u16
}

/// The parameters for updating density and heat from one picture to the next, which are the same all over the picture.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Update {
    /// One over the number of cells in a block, the square of cells that is drawn in one colour.
    cell_share: f32,
    /// The generations since the last update.
    generations: f32,
    decay: f32,
    /// This is 1 if the colouring needs to know which cells the last batch of generations changed, and the engine
    /// knows. Otherwise it is 0.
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

    /// Adapts the update to cell counts that have been divided by 2^`unit`, as those of very large squares are.
    pub fn in_units(self, unit: u32) -> Self {
        Self { cell_share: self.cell_share * (unit as f32).exp2(), ..self }
    }

    pub fn has_changes(&self) -> bool {
        self.has_changes != 0
    }

    fn root_share(&self, count: u32) -> u16 {
        quantised((count as f32 * self.cell_share).sqrt()).max((count > 0).into())
    }

    /// Returns the new density and heat (or age) of a square of cells, from its numbers of live and of changed cells.
    /// `before` is its value in the last picture, or `None` if it has just come into view.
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

    /// Estimates the mean age of the live cells in a square, taking those that the last batch of generations changed to
    /// be newborn.
    fn age(&self, before: Option<Block>, live: u32, changed: u32) -> u16 {
        let lasting = (1.0 - changed as f32 / live as f32).max(0.0);
        let age = match before {
            Some(before) if before.density == 0 => 0.0,
            Some(before) if self.generations == 0.0 => return before.memory,
            Some(before) => ((fraction(before.memory) * AGE_OCTAVES).exp2() - 2.0 + self.generations) * lasting,
            // These cells have just come into view, so their age is unknown. Those that did not just change are likely
            // old.
            None if self.has_changes() => (lasting * AGE_OCTAVES).exp2() - 1.0,
            None => 0.0,
        };
        quantised((age + 2.0).log2() / AGE_OCTAVES)
    }
}

/// Maps the blocks (squares of cells) in one rectangle of a picture to their places in the previous picture, whose heat
/// or age they inherit even after a pan or a zoom.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Inheritance {
    /// Along each axis, the block (square of cells) at index `block` was at `((block << up) + offset) >> down` in the
    /// previous picture. If that is negative, `wrap` is added, which is the side of a torus in blocks.
    offset: [i32; 2],
    wrap: [i32; 2],
    /// The width and height of the previous picture, or 0 if no heat or age is carried over from it.
    size: [u32; 2],
    up: u32,
    down: u32,
}

impl Inheritance {
    /// Works out which heat (recent change) `part` of the new picture takes over from the picture of `before`. After a
    /// zoom by a factor of 2 that heat is only approximate, so it is kept only if the universe is running, when the
    /// error soon fades. After a larger zoom none is kept.
    pub fn new(before: Option<&Area>, area: &Area, part: &Part, update: &Update) -> Self {
        let is_near = |before: &&Area| before.level.abs_diff(area.level) <= u32::from(update.generations > 0.0);
        let Some(before) = before.filter(is_near) else { return Self::default() };
        let (up, down) = (area.level.saturating_sub(before.level), before.level.saturating_sub(area.level));
        let mut inheritance = Self { size: before.size.map(|side| side as u32), up, down, ..Self::default() };
        for (axis, first) in [part.blocks.left, part.blocks.top].into_iter().enumerate() {
            let mut offset = (i128::from(first) << up) - (i128::from(before.start[axis]) << down);
            let mut wrap = i128::from(before.wrap(axis));
            // The shader's index arithmetic has to fit 32 bits. A rectangle that starts this far before the previous
            // picture can overlap it only by wrapping around a torus, so the torus's side is added to the offset here.
            if offset < -1 << 28 {
                offset += std::mem::take(&mut wrap) << down;
            }
            inheritance.offset[axis] = offset.clamp(-1 << 30, 1 << 30) as i32;
            inheritance.wrap[axis] = wrap as i32;
        }
        inheritance
    }

    /// Converts a column or row of this picture to the matching one of the previous picture, if that picture had it.
    #[inline]
    pub fn source(&self, block: usize, axis: usize) -> Option<usize> {
        let at = (((block as i32) << self.up) + self.offset[axis]) >> self.down;
        let at = if at < 0 { at + self.wrap[axis] } else { at };
        ((at as u32) < self.size[axis]).then_some(at as usize)
    }
}
