//! What a block of cells remembers from one look to the next. `shaders/heat.wgsl` is the twin of this file.
//!
//! Density and heat are kept as square roots of a share of the block's cells. That is close to how the eye sees
//! a mix of lit and dark cells, and leaves a lone glider a value of its own in a very large block.

use bytemuck::{Pod, Zeroable};

use super::{Area, Colouring, area::Part};

/// Close up, heat halves in this many generations. A block of twice the side takes twice as long, so that a
/// glider's trail has about the same length in blocks.
const HALF_LIFE: f32 = 7.0;

/// However many generations pass between two looks, a flame is seen to fade, and does not just blink.
const DECAY: [f32; 2] = [0.8, 0.97];

/// Ages are kept as logarithms, up to 2 to this power.
pub const AGE_OCTAVES: f32 = 12.0;

/// Two fractions in 16 bits each. Only 0 means none at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub density: u16,
    /// By the colouring: the heat, the age (or the trail, if no cell lives), or what the last pass changed.
    pub memory: u16,
}

pub fn fraction(value: u16) -> f32 {
    f32::from(value) / 65535.0
}

fn quantised(fraction: f32) -> u16 {
    (fraction.min(1.0) * 65535.0) as u16
}

/// The same for every block of one look.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Update {
    /// One cell's share of a block.
    cell_share: f32,
    /// Since the last look.
    generations: f32,
    decay: f32,
    /// Whether it is known what the last pass changed, and needed.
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

    /// For counts of 2^`unit` cells.
    pub fn in_units(self, unit: u32) -> Self {
        Self { cell_share: self.cell_share * (unit as f32).exp2(), ..self }
    }

    pub fn has_changes(&self) -> bool {
        self.has_changes != 0
    }

    fn root_share(&self, count: u32) -> u16 {
        quantised((count as f32 * self.cell_share).sqrt()).max((count > 0).into())
    }

    /// `before` is `None` for a block that has just come into view.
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

    /// The mean age of the live cells, if those that the last pass changed were born just now.
    fn age(&self, before: Option<Block>, live: u32, changed: u32) -> u16 {
        let lasting = (1.0 - changed as f32 / live as f32).max(0.0);
        let age = match before {
            Some(before) if before.density == 0 => 0.0,
            Some(before) if self.generations == 0.0 => return before.memory,
            Some(before) => ((fraction(before.memory) * AGE_OCTAVES).exp2() - 2.0 + self.generations) * lasting,
            // Its past is unknown, and what the last pass left alone is most likely old.
            None if self.has_changes() => (lasting * AGE_OCTAVES).exp2() - 1.0,
            None => 0.0,
        };
        quantised((age + 2.0).log2() / AGE_OCTAVES)
    }
}

/// Where the blocks of a part lay in the last look's area.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Inheritance {
    /// A block of the part was at `((block << up) + offset) >> down`, plus `wrap` if that is negative.
    offset: [i32; 2],
    wrap: [i32; 2],
    /// Of the last area. It is 0 if there is nothing to inherit.
    size: [u32; 2],
    up: u32,
    down: u32,
}

impl Inheritance {
    /// Across a change of level the memory is rough, so it is kept only while steps are wearing it away.
    pub fn new(before: Option<&Area>, area: &Area, part: &Part, update: &Update) -> Self {
        let is_near = |before: &&Area| before.level.abs_diff(area.level) <= u32::from(update.generations > 0.0);
        let Some(before) = before.filter(is_near) else { return Self::default() };
        let (up, down) = (area.level.saturating_sub(before.level), before.level.saturating_sub(area.level));
        let mut inheritance = Self { size: before.size.map(|side| side as u32), up, down, ..Self::default() };
        for (axis, first) in [part.blocks.left, part.blocks.top].into_iter().enumerate() {
            let mut offset = (i128::from(first) << up) - (i128::from(before.start[axis]) << down);
            let mut wrap = i128::from(before.wrap(axis));
            // The sums have to fit 32 bits, and a part that starts so far back is all across the seam or nowhere.
            if offset < -1 << 28 {
                offset += std::mem::take(&mut wrap) << down;
            }
            inheritance.offset[axis] = offset.clamp(-1 << 30, 1 << 30) as i32;
            inheritance.wrap[axis] = wrap as i32;
        }
        inheritance
    }

    /// The column or the row in the last area.
    #[inline]
    pub fn source(&self, block: usize, axis: usize) -> Option<usize> {
        let at = (((block as i32) << self.up) + self.offset[axis]) >> self.down;
        let at = if at < 0 { at + self.wrap[axis] } else { at };
        ((at as u32) < self.size[axis]).then_some(at as usize)
    }
}
