//! Spreads the densities and the heat that are in view over the whole range of colours.
//!
//! The larger a block, the nearer its average lies to every other's, so without this a soup is flat from afar.
//! Heat also glows into the blocks round it. That gives a lone spark a halo, and where all is fire it brings out
//! the hotter patches, which single blocks would drown in grain.

use bytemuck::{Pod, Zeroable};

use super::{
    Colouring,
    heat::{Block, fraction},
    shades::{Blending, DENSITIES, MEMORIES},
};

/// The seconds in which the contrast goes most of the way to what the view calls for.
const ADJUSTMENT_TIME: f32 = 0.6;

/// Where all is fire, the coolest of it is shown as none, up to this share. Fire needs dark round it.
const DARK_SHARE: f32 = 0.45;

/// Of a halo, against the plain mean of the heat round a block.
pub const HALO: f32 = 1.4;

/// The cells that a glider changes in a pass. No less is ever shown at full heat, so embers do go out.
const GLIDER_CHANGES: f32 = 8.0;

/// How far ash is dimmed where it fills the view, if it is solid and if it is thin.
const BRIGHTEST_ASH: f32 = 0.8;
const DIMMEST_ASH: f32 = 0.36;

/// The same for thin ash with no fire in view, which would otherwise leave the view all but black.
const QUIET_ASH: f32 = 0.58;

/// The twin of `Contrast` in `shaders/shade.wgsl`. A value is stretched as `(value - low) * slope`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Contrast {
    density_low: f32,
    density_slope: f32,
    /// Of the densest block.
    brightness: f32,
    memory_low: f32,
    memory_slope: f32,
    /// From 0 to 1: how far heat is smoothed, because the view is full of it.
    crowding: f32,
}

/// The values below which these shares of them lie, or 0 if there are none.
fn percentiles<const N: usize>(values: impl Iterator<Item = f32>, shares: [f32; N]) -> [f32; N] {
    // Numbers that are not negative are in the order of their bits.
    let mut values: Vec<u32> = values.map(f32::to_bits).collect();
    let Some(last) = values.len().checked_sub(1) else { return [0.0; N] };
    shares.map(|share| f32::from_bits(*values.select_nth_unstable((share * last as f32).round() as usize).1))
}

/// A block, and the weighted mean of one field over it and its eight neighbours.
pub type Surrounded = (Block, f32);

/// Of the middle one of three rows, which are the same where the area ends.
pub fn surrounded(rows: [&[Block]; 3], field: impl Fn(Block) -> u16 + Copy) -> impl Iterator<Item = Surrounded> {
    let column = move |x: usize| {
        let [above, own, below] = rows.map(|row| u32::from(field(row[x])));
        above + 2 * own + below
    };
    let (mut left, mut middle, last) = (column(0), column(0), rows[1].len() - 1);
    rows[1].iter().enumerate().map(move |(x, &block)| {
        let right = column(last.min(x + 1));
        let sum = left + 2 * middle + right;
        (left, middle) = (middle, right);
        (block, sum as f32 / (16.0 * 65535.0))
    })
}

impl Contrast {
    /// Shows values as they are.
    pub const TRUE: Self = Self {
        density_low: 0.0,
        density_slope: 1.0,
        brightness: 1.0,
        memory_low: 0.0,
        memory_slope: 1.0,
        crowding: 0.0,
    };

    /// What a sample of the blocks in view calls for, each with the memory round it.
    pub fn of(sample: &[Surrounded], level: u32, colouring: Colouring) -> Self {
        if level == 0 || !matches!(colouring, Colouring::Heat | Colouring::Age) {
            return Self::TRUE;
        }
        // A block's value is never finer than this, however large the block.
        let of_cells = |cells: f32| (cells.sqrt() / (level as f32).exp2()).clamp(fraction(1), 1.0);
        let blocks = || sample.iter().map(|&(block, _)| block);
        let occupied = || blocks().filter(|block| block.density > 0);
        let share_of = |count: usize| count as f32 / sample.len() as f32;

        let [sparse] = percentiles(blocks().map(|block| fraction(block.density)), [0.02]);
        let [dense] = percentiles(occupied().map(|block| fraction(block.density)), [0.995]);
        let dense = dense.max(of_cells(4.0));
        let density_low = sparse.min(0.9 * dense);
        let density = Self { density_low, density_slope: (dense - density_low).recip(), ..Self::TRUE };

        if colouring == Colouring::Age {
            // Close up an age has one colour. From afar the ages are means, which differ little.
            let [young, old] = percentiles(occupied().map(|block| fraction(block.memory)), [0.02, 0.98]);
            let (young, old) = if level < 3 || old == 0.0 { (0.0, 1.0) } else { (young.min(old - 0.05), old) };
            return Self { memory_low: young, memory_slope: (old - young).recip(), ..density };
        }
        // Blocks that have all but faded would drag the top of the range down.
        let is_hot = |&&(block, _): &&Surrounded| fraction(block.memory) >= of_cells(1.0);
        let burning = share_of(sample.iter().filter(is_hot).count());
        let crowding = ((burning - 0.3) / 0.5).clamp(0.0, 1.0);
        let heat = |&block: &Surrounded| Self { crowding, ..Self::TRUE }.heat(block);
        let [cool] = percentiles(sample.iter().map(heat), [DARK_SHARE * crowding]);
        let [hot] = percentiles(sample.iter().filter(is_hot).map(heat), [0.98]);
        let hot = hot.max(of_cells(GLIDER_CHANGES) * (1.0 - 0.5 * crowding));
        let memory_low = cool.min(0.98 * hot);
        // Ash stays bright where there is little of it, where its density is the picture, and where nothing burns.
        let quietness = QUIET_ASH - 20.0 * burning;
        let loneliness = 1.0 - 8.0 * share_of(occupied().count());
        Self {
            brightness: (BRIGHTEST_ASH * dense).max(loneliness).max(quietness).max(DIMMEST_ASH),
            memory_low,
            memory_slope: (hot - memory_low).recip(),
            crowding,
            ..density
        }
    }

    #[inline]
    fn heat(&self, (block, mean): Surrounded) -> f32 {
        let with_halo = fraction(block.memory).max(HALO * mean);
        with_halo + (mean - with_halo) * self.crowding
    }

    /// Follows `target` for so many seconds, and arrives once the rest could not be seen.
    pub fn approach(&mut self, target: Self, seconds: f32) {
        let share = 1.0 - (-seconds / ADJUSTMENT_TIME).exp();
        // Ranges are eased by their widths, so that both of their ends move evenly.
        let ends = |it: Self| {
            [
                it.density_low,
                it.density_slope.recip(),
                it.brightness,
                it.memory_low,
                it.memory_slope.recip(),
                it.crowding,
            ]
        };
        let (from, to) = (ends(*self), ends(target));
        let units = [to[1], to[1], 1.0, to[4], to[4], 1.0];
        if (0..6).all(|field| (to[field] - from[field]).abs() * (1.0 - share) < 0.02 * units[field]) {
            *self = target;
            return;
        }
        let [density_low, density_width, brightness, memory_low, memory_width, crowding] =
            std::array::from_fn(|field| from[field] + (to[field] - from[field]) * share);
        let (density_slope, memory_slope) = (density_width.recip(), memory_width.recip());
        *self = Self { density_low, density_slope, brightness, memory_low, memory_slope, crowding };
    }

    /// Of a block's colour in the table of shades. The mean is that which the blending needs, if it needs one.
    #[inline]
    pub fn index(&self, blending: Blending, (block, mean): Surrounded) -> usize {
        let density = if blending == Blending::Tint { mean } else { fraction(block.density) };
        let memory = if blending == Blending::Glow { self.heat((block, mean)) } else { fraction(block.memory) };
        let shade = |is_none: bool, share: f32, shades: usize| {
            if is_none { 0 } else { 1 + (share * (shades - 2) as f32 + 0.5) as u32 as usize }
        };
        let density = ((density - self.density_low) * self.density_slope).clamp(0.0, 1.0);
        let stretched = ((memory - self.memory_low) * self.memory_slope).clamp(0.0, 1.0);
        shade(block.density == 0, density * self.brightness, DENSITIES) * MEMORIES
            + shade(memory == 0.0, stretched, MEMORIES)
    }
}
