//! The tunable settings of the step kernel. Any configuration runs on any adapter, so tests on a software adapter can
//! check the kernels of real cards.

use std::fmt;

use super::rule_source::Gates;

/// The longest side of a grid that is stepped whole by a single workgroup. A workgroup runs on only one of a card's
/// many processors, so a larger grid is stepped faster in tiles, even though that takes more dispatches.
const WHOLE_GRID_SIDE: u32 = 256;

/// When one workgroup holds the whole grid, each of its threads holds at most this many words of cells, counting every
/// bit of their states.
const WHOLE_GRID_WORDS: u32 = 64;

/// The generations in one dispatch, when one workgroup holds the whole grid. This is a multiple of every period up to
/// 10, and of 12, 14, 15 and 30. So nearly all ash is the same after a dispatch as before it, and is then skipped.
const WHOLE_GRID_DEPTH: u32 = 2520;

/// The settings of the step kernel: how many cells a workgroup holds, how many generations it steps them between
/// loading and storing them, and how the work is ordered. See `shaders/step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelConfig {
    /// The width of a tile, in texels of 128 cells.
    pub texels: u32,
    pub rows: u32,
    pub lanes: u32,
    /// The generations that a tile is stepped between being loaded and stored: at most 32, if tiles have halos. With a
    /// multiple of 6, oscillators of periods 2 and 3 look unchanged, and are skipped.
    pub depth: u32,
    /// Whether a workgroup's threads exchange their edge rows by subgroup shuffles, rather than through workgroup
    /// memory.
    pub shuffles: bool,
    pub gates: Gates,
    /// Whether a workgroup's threads exchange the horizontal neighbour sums of their top and bottom rows, rather than
    /// those rows' cells. Each thread then sums two rows fewer, but sends twice as many words, since a sum has two
    /// bits.
    pub passes_sums: bool,
    /// Whether a thread steps its cells one column of words at a time, rather than row by row. This suits software
    /// adapters, since a CPU has few registers and spills least this way.
    pub sweeps_columns: bool,
    /// Whether a thread keeps a copy of the cells that it loaded, to find what changed once it has stepped them. A real
    /// GPU cannot spare the registers for that, and loads the old cells a second time instead.
    pub keeps_loaded: bool,
    /// How a workgroup's threads are arranged for rule tables and long-range rules, or `None` for other rules. These
    /// rules run `shaders/scan.wgsl`, which steps one generation in a dispatch.
    pub scan: Option<Scan>,
    /// Whether the whole grid is one tile with no halo, which a single workgroup steps with `shaders/whole_grid.wgsl`.
    pub holds_grid: bool,
}

/// How a workgroup's threads are arranged in `shaders/scan.wgsl`, the kernel for rule tables and long-range rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan {
    /// The number of threads side by side, each on its own column of texels. If there are more than the tile has
    /// columns, the spare ones store no cells, and only supply neighbour counts to the rest.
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
        // On a card, 128 threads give one subgroup of 32 to each of a multiprocessor's four schedulers. A software
        // adapter (`sweeps_columns`) runs threads in turn, so more of them would only mean more rows to exchange.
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

    /// Shrinks the tile if the rule compiles to many logic gates. Their intermediate values need registers too, and the
    /// gates are repeated for every word of the tile when loops are unrolled, which makes compiling slow.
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

    /// Limits each GPU thread to this many words of cells. A software adapter keeps cells in memory, and needs no
    /// limit.
    pub fn within_registers(self, words: u32) -> Self {
        if self.sweeps_columns {
            return self;
        }
        Self { rows: self.rows.min(words / self.words()), ..self }.with_fitting_depth()
    }

    /// Shrinks the tile for a rule whose states take `planes` bits. On a card, a thread holds at most `words` words,
    /// which must cover all those bits plus one more that says which cells count as live neighbours. A software adapter
    /// has no such limit, but is slow to compile a kernel with many texture loads.
    pub fn fitted_to_planes(self, planes: u32, words: u32) -> Self {
        if self.sweeps_columns {
            return Self { rows: (self.rows / planes).max(3), depth: self.depth.min(12), ..self }.with_fitting_depth();
        }
        let words = words.min(self.words() * self.rows * 2) / (planes + 1);
        let narrowed =
            if words < 4 * self.words() { Self { texels: 1, depth: self.depth.min(12), ..self } } else { self };
        Self { rows: (words / narrowed.words()).clamp(1, self.rows), ..narrowed }.with_fitting_depth()
    }

    /// Makes threads exchange rows through workgroup memory, for a driver that does not run a workgroup as one
    /// subgroup.
    pub fn without_shuffles(self) -> Self {
        Self { shuffles: false, ..self }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }.with_fitting_depth()
    }

    /// Limits `depth`, the generations in a dispatch. Each generation needs a halo row above and below the tile, and
    /// the halos may take at most half of the workgroup's rows. A tile then has more rows than `depth`.
    fn with_fitting_depth(self) -> Self {
        let deepest = self.lanes * self.rows / 4;
        Self { depth: self.depth.min(if deepest >= 6 { deepest / 6 * 6 } else { deepest.max(1) }), ..self }
    }

    /// The number of 32-bit words that a GPU thread holds for each row of cells, including the halo at its sides.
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

    /// How many cells beyond the edges of its tile a workgroup reads.
    pub fn margin(&self) -> u32 {
        self.halo() * self.range()
    }

    /// The depth of a tile's halo, as the number of generations that it allows to be stepped.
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
