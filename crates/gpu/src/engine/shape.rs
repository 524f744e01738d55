//! All that varies the step kernel, apart from the rule and the grid. Any shape runs on any adapter.

use std::fmt;

use super::rule_source::Gates;

/// How much a workgroup holds, how deep a pass goes, and how the work is written. See `shaders/step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Of each of a lane's rows.
    pub texels: u32,
    pub rows: u32,
    pub lanes: u32,
    /// At most 32. Multiples of 6 let the common oscillators, of periods 2 and 3, sleep.
    pub depth: u32,
    /// Lanes exchange rows by subgroup shuffles, and not through workgroup memory.
    pub shuffles: bool,
    pub gates: Gates,
    /// Lanes exchange the sums of their outer rows, and not the rows. That saves two sums, and doubles the exchange.
    pub passes_sums: bool,
    /// A lane goes down one column of words at a time, and not along whole rows. A CPU has few
    /// registers, and spills least this way.
    pub sweeps_columns: bool,
    /// To see what changed, a lane keeps what it loaded. A GPU cannot spare the registers, and loads it again.
    pub keeps_loaded: bool,
    /// Only for the rules that go one generation a pass.
    pub scan: Option<Scan>,
}

/// How the lanes of `shaders/scan.wgsl` lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan {
    /// Side by side. Those beyond the tile's texels are spare.
    pub across: u32,
    /// Of the rule.
    pub range: u32,
}

impl Shape {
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
        }
    }

    /// As a software adapter runs it best.
    pub const fn on_a_cpu(self) -> Self {
        Self { sweeps_columns: true, keeps_loaded: true, ..self }
    }

    /// A large circuit needs registers of its own, and is slow to compile when unrolled many times.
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

    /// With at most so many words of cells to a lane, unless it is for a CPU, which keeps them in memory anyway.
    pub fn within_registers(self, words: u32) -> Self {
        if self.sweeps_columns {
            return self;
        }
        Self { rows: self.rows.min(words / self.words()), ..self }.with_fitting_depth()
    }

    /// For cells of several bits. A card's lane holds at most so many words, counting those that neighbours see.
    /// A CPU has room, but is slow to compile many loads.
    pub fn fitted_to_planes(self, planes: u32, words: u32) -> Self {
        if self.sweeps_columns {
            return Self { rows: (self.rows / planes).max(3), depth: self.depth.min(12), ..self }.with_fitting_depth();
        }
        let words = words.min(self.words() * self.rows * 2) / (planes + 1);
        let narrowed =
            if words < 4 * self.words() { Self { texels: 1, depth: self.depth.min(12), ..self } } else { self };
        Self { rows: (words / narrowed.words()).clamp(1, self.rows), ..narrowed }.with_fitting_depth()
    }

    /// The same kernel where the driver does not give it a whole subgroup.
    pub fn without_shuffles(self) -> Self {
        Self { shuffles: false, ..self }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }.with_fitting_depth()
    }

    /// Keeps at least half of the rows, and so tiles that are taller than a pass is deep.
    fn with_fitting_depth(self) -> Self {
        let deepest = self.lanes * self.rows / 4;
        Self { depth: self.depth.min(if deepest >= 6 { deepest / 6 * 6 } else { deepest.max(1) }), ..self }
    }

    /// That a lane holds of each row, with the halo.
    pub fn words(&self) -> u32 {
        4 * self.texels + self.depth.div_ceil(16)
    }

    pub fn tile_width(&self) -> u32 {
        128 * self.texels
    }

    pub fn tile_height(&self) -> u32 {
        match self.scan {
            Some(scan) => self.lanes / scan.across * self.rows,
            None => self.lanes * self.rows - 2 * self.depth,
        }
    }

    /// How far a cell's influence goes in a generation.
    pub fn range(&self) -> u32 {
        self.scan.map_or(1, |scan| scan.range)
    }

    /// How far past its tile a pass looks.
    pub fn margin(&self) -> u32 {
        self.depth * self.range()
    }

    /// How many workgroups step a square grid of this side.
    pub fn tiles_in(&self, side: u32) -> u32 {
        side.div_ceil(self.tile_width()) * side.div_ceil(self.tile_height())
    }
}

/// No two shapes are written alike, since tuning remembers them by this.
impl fmt::Display for Shape {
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
        ];
        options.iter().filter(|(is_on, _)| *is_on).try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}
