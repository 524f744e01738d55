//! The tunable settings of the step kernel. Any configuration runs on any adapter, so tests on a software adapter can
//! check the kernels of real cards.

use std::fmt;

use super::rule_source::Gates;

/// The longest side of a grid that one workgroup holds whole. A workgroup runs on one of a card's many processors, so a
/// larger grid is stepped faster in tiles, for all their dispatches.
const WHOLE_GRID_SIDE: u32 = 256;

/// The most words of cells that a lane holds for a whole grid, over all the bit planes.
const WHOLE_GRID_WORDS: u32 = 64;

/// The generations in a pass over a whole grid. This is a multiple of every period up to 10, and of 12, 14, 15 and 30,
/// so nearly all ash counts as unchanged and is skipped.
const WHOLE_GRID_DEPTH: u32 = 2520;

/// How many cells a workgroup holds, how deep a pass goes, and how the work is ordered. See `shaders/step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelConfig {
    /// The number of texels in each of a lane's rows.
    pub texels: u32,
    pub rows: u32,
    pub lanes: u32,
    /// The generations in a pass: at most 32, if tiles have halos. A multiple of 6 lets oscillators of periods 2 and 3
    /// be skipped.
    pub depth: u32,
    /// Lanes exchange rows by subgroup shuffles, rather than through workgroup memory.
    pub shuffles: bool,
    pub gates: Gates,
    /// Lanes exchange the horizontal neighbour sums of their top and bottom rows, rather than the rows' cells. Each
    /// lane then sums two rows fewer, but sends twice as many words, since a sum has two bits.
    pub passes_sums: bool,
    /// A lane goes down one column of words at a time, rather than along whole rows. A CPU has few registers, and
    /// spills least this way.
    pub sweeps_columns: bool,
    /// Whether a lane keeps a copy of the cells that it loaded, to find what the pass changed. A real GPU cannot spare
    /// the registers for that, and loads the old cells a second time instead.
    pub keeps_loaded: bool,
    /// The lane layout for rules that run `shaders/scan.wgsl`, one generation a pass.
    pub scan: Option<Scan>,
    /// The grid is one tile with no halo, and runs `shaders/whole_grid.wgsl`.
    pub holds_grid: bool,
}

/// How the lanes of `shaders/scan.wgsl` are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan {
    /// The number of lanes side by side. Lanes beyond the tile's width only help their neighbours.
    pub across: u32,
    /// The range of the rule's neighbourhood.
    pub range: u32,
}

impl KernelConfig {
    pub const fn new(texels: u32, rows: u32, lanes: u32, depth: u32, shuffles: bool) -> Self {
        Self {
            texels,
            rows,
            lanes,
            depth,
            shuffles,
            gates: Gates::TwoInput,
            passes_sums: false,
            sweeps_columns: false,
            keeps_loaded: false,
            scan: None,
            holds_grid: false,
        }
    }

    /// The configuration in which one workgroup holds a whole grid of this size, if it fits.
    pub fn holding_grid(self, [width, height]: [u32; 2], planes: u32) -> Option<Self> {
        // On a card, 128 lanes give each of a processor's four schedulers a subgroup. A software adapter runs lanes in
        // turn, so more of them only have more rows to exchange.
        let lanes = if self.sweeps_columns { 32 } else { 128 };
        let (texels, rows) = (width.div_ceil(128), height.div_ceil(lanes));
        let config = Self::new(texels, rows, lanes, WHOLE_GRID_DEPTH, false);
        let fits = width.max(height) <= WHOLE_GRID_SIDE && 4 * texels * rows * planes <= WHOLE_GRID_WORDS;
        fits.then_some(Self { gates: self.gates, holds_grid: true, ..config })
    }

    /// Orders the work in the way that a software adapter runs fastest.
    pub const fn ordered_for_software(self) -> Self {
        Self { sweeps_columns: true, keeps_loaded: true, ..self }
    }

    /// Shrinks the tile for a large circuit, which needs registers of its own and compiles slowly when unrolled.
    pub fn fitted_to_circuit(self, gates: usize) -> Self {
        let [small, medium] = match self.gates {
            Gates::TwoInput => [40, 100],
            Gates::ThreeInput => [20, 55],
        };
        if gates <= small {
            self
        } else if gates <= medium {
            Self { rows: self.rows.div_ceil(2).max(2), ..self }.with_fitting_depth()
        } else {
            Self { texels: 1, rows: (self.rows / 4).max(4), ..self }.with_fitting_depth()
        }
    }

    /// Limits a lane to this many words of cells. A software adapter keeps cells in memory, and needs no limit.
    pub fn within_registers(self, words: u32) -> Self {
        if self.sweeps_columns {
            return self;
        }
        Self { rows: self.rows.min(words / self.words()), ..self }.with_fitting_depth()
    }

    /// Shrinks the tile for cells of several bits. On a card, a lane holds at most `words` words, for all the bit
    /// planes plus an extra plane that says which cells count as live neighbours. A software adapter has no such limit,
    /// but is slow to compile a kernel with many texture loads.
    pub fn fitted_to_planes(self, planes: u32, words: u32) -> Self {
        if self.sweeps_columns {
            return Self { rows: (self.rows / planes).max(3), depth: self.depth.min(12), ..self }.with_fitting_depth();
        }
        let words = words.min(self.words() * self.rows * 2) / (planes + 1);
        let narrowed =
            if words < 4 * self.words() { Self { texels: 1, depth: self.depth.min(12), ..self } } else { self };
        Self { rows: (words / narrowed.words()).clamp(1, self.rows), ..narrowed }.with_fitting_depth()
    }

    /// The fallback for a driver that does not run the workgroup as one subgroup.
    pub fn without_shuffles(self) -> Self {
        Self { shuffles: false, ..self }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }.with_fitting_depth()
    }

    /// Limits the depth so that halos take at most half of the rows. A tile is then taller than a pass is deep.
    fn with_fitting_depth(self) -> Self {
        let deepest = self.lanes * self.rows / 4;
        Self { depth: self.depth.min(if deepest >= 6 { deepest / 6 * 6 } else { deepest.max(1) }), ..self }
    }

    /// The number of words that a lane holds for each row, including the halo.
    pub fn words(&self) -> u32 {
        4 * self.texels + self.halo().div_ceil(16)
    }

    pub fn tile_width(&self) -> u32 {
        128 * self.texels
    }

    pub fn tile_height(&self) -> u32 {
        match self.scan {
            Some(scan) => self.lanes / scan.across * self.rows,
            None => self.lanes * self.rows - 2 * self.halo(),
        }
    }

    /// How many cells a change can travel in one generation.
    pub fn range(&self) -> u32 {
        self.scan.map_or(1, |scan| scan.range)
    }

    /// How many cells beyond its tile a pass reads.
    pub fn margin(&self) -> u32 {
        self.halo() * self.range()
    }

    /// The number of generations for which a tile loads the cells round it.
    fn halo(&self) -> u32 {
        if self.holds_grid { 0 } else { self.depth }
    }

    /// The number of tiles in a square grid of this side.
    pub fn tiles_in(&self, side: u32) -> u32 {
        side.div_ceil(self.tile_width()) * side.div_ceil(self.tile_height())
    }
}

/// Different configurations must print differently, since the tuning cache stores them as this text.
impl fmt::Display for KernelConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}x{} tiles, {} generations a pass, {} lanes, ",
            self.tile_width(),
            self.tile_height(),
            self.depth,
            self.lanes
        )?;
        f.write_str(if self.shuffles { "subgroup shuffles" } else { "workgroup memory" })?;
        let options = [
            (self.gates == Gates::ThreeInput, "3-input gates"),
            (self.passes_sums, "sums passed"),
            (self.sweeps_columns, "by columns"),
            (self.keeps_loaded, "loads kept"),
            (self.scan.is_some(), "scanned"),
            (self.holds_grid, "whole grid"),
        ];
        options.iter().filter(|(is_on, _)| *is_on).try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}
