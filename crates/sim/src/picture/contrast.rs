//! Spreads the densities and the heat (recent change) that are in view over the whole range of colours.
//!
//! A picture is made of blocks, each a square of cells in one colour. The larger the blocks, the less their averages
//! differ, so an unstretched soup looks flat from afar. Heat also glows into neighbouring blocks. That gives a lone
//! active cell a halo, and where everything is active it shows the hotter patches, which the noise of single blocks
//! would hide.
//!
//! `shaders/shade.wgsl` does the same on the GPU.

use bytemuck::{Pod, Zeroable};

use super::{
    Colouring,
    heat::{Block, fraction},
    shades::{Blending, DENSITIES, MEMORIES},
};

/// The time constant, in seconds, with which the contrast adapts when the contents of the view change.
const ADJUSTMENT_TIME: f32 = 0.6;

/// In a view that is active all over, up to this share of it, the least active part, is drawn dark for contrast.
const DARK_SHARE: f32 = 0.45;

/// Active cells glow: each spot of the picture is drawn at least this many times as hot as the mean of the 3×3 round
/// it.
pub const HALO: f32 = 1.4;

/// About how many cells a glider changes in one batch of generations. The top of the heat colouring's scale is not set
/// much below this, so that a dying soup fades instead of having its last few changes drawn at full heat.
const GLIDER_CHANGES: f32 = 8.0;

/// Settled cells that fill the view are dimmed, so that active ones stand out. Their brightness is `BRIGHTEST_ASH`
/// times the square root of their density, but at least `DIMMEST_ASH`.
const BRIGHTEST_ASH: f32 = 0.8;
const DIMMEST_ASH: f32 = 0.36;

/// The least brightness of settled cells when nothing in view is active. Dimming them as usual would then leave the
/// view nearly black.
const QUIET_ASH: f32 = 0.58;

/// The contrast of a picture. Density and `memory` (heat or age) are each stretched as `(value - low) * slope` before
/// their colour is looked up. The layout matches `Contrast` in `shaders/shade.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Contrast {
    density_low: f32,
    density_slope: f32,
    /// The brightness of the densest part of the picture, from 0 to 1.
    brightness: f32,
    memory_low: f32,
    memory_slope: f32,
    /// How much the heat colouring is blurred, from 0 to 1. It rises as more of the view is active.
    crowding: f32,
}

/// Returns the given quantiles of the values, or zeros if there are no values.
fn percentiles<const N: usize>(values: impl Iterator<Item = f32>, shares: [f32; N]) -> [f32; N] {
    // Floats that are not negative sort in the same order as their bit patterns.
    let mut values: Vec<u32> = values.map(f32::to_bits).collect();
    let Some(last) = values.len().checked_sub(1) else { return [0.0; N] };
    shares.map(|share| f32::from_bits(*values.select_nth_unstable((share * last as f32).round() as usize).1))
}

/// A block (a square of cells in a picture), with the weighted mean of its density, heat or age over the 3×3 blocks
/// round it.
pub type Surrounded = (Block, f32);

/// Given three adjacent rows of a picture's blocks, pairs each block of the middle row with the weighted mean of
/// `field` over the 3×3 blocks round it.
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
    /// The contrast that leaves every value as it is.
    pub const NEUTRAL: Self = Self {
        density_low: 0.0,
        density_slope: 1.0,
        brightness: 1.0,
        memory_low: 0.0,
        memory_slope: 1.0,
        crowding: 0.0,
    };

    /// Chooses the contrast from a sample of the blocks in view, which are 2^`level` cells square. Each is paired with
    /// the mean heat or age round it.
    pub fn of(sample: &[Surrounded], level: u32, colouring: Colouring) -> Self {
        if level == 0 || !matches!(colouring, Colouring::Heat | Colouring::Age) {
            return Self::NEUTRAL;
        }
        // `of_cells` gives the stored density or heat of a block (a square of 2^`level` cells a side) with that many
        // live or changed cells. The result is at least the smallest non-zero value that can be stored.
        let of_cells = |cells: f32| (cells.sqrt() / (level as f32).exp2()).clamp(fraction(1), 1.0);
        let blocks = || sample.iter().map(|&(block, _)| block);
        let occupied = || blocks().filter(|block| block.density > 0);
        let share_of = |count: usize| count as f32 / sample.len() as f32;

        let [sparse] = percentiles(blocks().map(|block| fraction(block.density)), [0.02]);
        let [dense] = percentiles(occupied().map(|block| fraction(block.density)), [0.995]);
        let dense = dense.max(of_cells(4.0));
        let density_low = sparse.min(0.9 * dense);
        let density = Self { density_low, density_slope: (dense - density_low).recip(), ..Self::NEUTRAL };

        if colouring == Colouring::Age {
            // Close up, each age keeps a fixed colour. From afar a pixel shows the mean age of many cells, and since
            // those means differ little, their range is stretched.
            let [young, old] = percentiles(occupied().map(|block| fraction(block.memory)), [0.02, 0.98]);
            let (young, old) = if level < 3 || old == 0.0 { (0.0, 1.0) } else { (young.min(old - 0.05), old) };
            return Self { memory_low: young, memory_slope: (old - young).recip(), ..density };
        }
        // Places whose heat (recent change) has nearly faded are left out, since they would lower the top of the scale.
        let is_hot = |&&(block, _): &&Surrounded| fraction(block.memory) >= of_cells(1.0);
        let burning = share_of(sample.iter().filter(is_hot).count());
        let crowding = ((burning - 0.3) / 0.5).clamp(0.0, 1.0);
        let heat = |&block: &Surrounded| Self { crowding, ..Self::NEUTRAL }.heat(block);
        let [cool] = percentiles(sample.iter().map(heat), [DARK_SHARE * crowding]);
        let [hot] = percentiles(sample.iter().filter(is_hot).map(heat), [0.98]);
        let hot = hot.max(of_cells(GLIDER_CHANGES) * (1.0 - 0.5 * crowding));
        let memory_low = cool.min(0.98 * hot);
        // Settled cells are dimmed so that active ones stand out, unless they are few or dense, or nothing is active.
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

    /// Eases the contrast towards `target` for so many seconds, and snaps to it once the difference is too small to
    /// see.
    pub fn approach(&mut self, target: Self, seconds: f32) {
        let share = 1.0 - (-seconds / ADJUSTMENT_TIME).exp();
        // The width of each stretched range of values is interpolated, and not its inverse (the slope), so that both
        // ends of the range move evenly.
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

    /// Returns the index in the colour table for a block (a square of cells in the picture). `mean` is an average over
    /// the block and its eight neighbours: of density for `Blending::Tint`, and of heat for `Blending::Glow`.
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
