//! Sets up `shaders/long_range.wgsl` for a Larger than Life or HROT rule.

use std::ops::RangeInclusive;

use gigalife_core::{
    Error, Message, Result, Rule, Topology,
    geometry::Edges,
    rule::{general, general::LongRange},
};

use super::{KernelConfig, cpu_engine_for, kernel_config::Scan};
use crate::wgsl::Source;

/// The number of a workgroup's threads that work side by side, each on its own column of texels.
const ACROSS: u32 = 8;

/// The most loop iterations that one GPU thread may run in all. This keeps a tile far from a watchdog timeout, and
/// below the 65,535 at which older Mesa software drivers silently end loops. So a neighbourhood that consists of more
/// than about 25,000 horizontal runs of cells, such as a chequerboard of range 112, is refused.
const MOST_ITERATIONS: u64 = 50_000;

/// The most rows that one GPU thread steps. Under a diamond (von Neumann) neighbourhood, each row's neighbour counts
/// are derived from those of the cells above and to either side. So 128 spare cells are counted at each side of the
/// tile, and each row makes one more of them invalid.
const MOST_ROWS: u32 = 128;

#[derive(Clone)]
pub struct LongRangeKernel {
    /// The rule's birth and survival counts and its neighbourhood, encoded as `table` in `shaders/long_range.wgsl`
    /// says.
    pub table: Vec<u32>,
    rule: &'static LongRange,
    states: u16,
    bounds: u32,
    runs: u32,
    /// The number of cells in the neighbourhood.
    area: u32,
    /// The loop iterations that the kernel needs to count a whole neighbourhood once, one horizontal run at a time.
    run_iterations: u64,
}

impl LongRangeKernel {
    pub fn new(name: &Rule, rule: &'static LongRange, topology: &Topology) -> Result<Self> {
        if topology.edges() == Edges::Twisted {
            return Err(Error::invalid(format!("the rule {name} needs a plain torus or dead edges")));
        }
        let runs_of_row = |dy: i64| rule.runs(dy).into_iter().map(move |run| [dy, *run.start(), *run.end()]);
        let runs: Vec<[i64; 3]> = (-rule.range..=rule.range).flat_map(runs_of_row).collect();
        let lengths = || runs.iter().map(|[_, first, last]| (last + 1 - first) as u32);
        let area = lengths().sum();

        let mut table = Vec::new();
        for (counts, is_survival) in [(&rule.birth, 0), (&rule.survival, 1)] {
            let ends = |counts: &RangeInclusive<u32>| [*counts.start(), counts.end().saturating_add(1)];
            table.extend(counts.iter().flat_map(ends).filter(|&end| end <= area).map(|end| 2 * end + is_survival));
        }
        let bounds = table.len() as u32;
        table.extend(runs.as_flattened().iter().map(|&offset| offset as u32));
        let run_iterations = lengths().map(|length| 2 + u64::from(length / 128)).sum();
        let kernel = Self { table, rule, states: name.states(), bounds, runs: runs.len() as u32, area, run_iterations };
        if kernel.iterations(1) > MOST_ITERATIONS {
            let cause = "the rule has too many separate runs of neighbours or of counts for the gpu engine; ";
            return Err(Error::limit(Message::from(cause) + cpu_engine_for(topology) + " takes it"));
        }
        Ok(kernel)
    }

    /// The total loop iterations of a GPU thread that steps this many rows.
    pub fn iterations(&self, rows: u32) -> u64 {
        let (rows, each_run) = (u64::from(rows), self.run_iterations.div_ceil(self.runs.into()));
        let counting = match self.rule.shape {
            general::Shape::Moore => self.run_iterations + 2 * rows * each_run,
            general::Shape::VonNeumann => 2 * self.run_iterations + 8 * rows,
            general::Shape::Runs(_) => rows * self.run_iterations,
        };
        counting + rows * (u64::from(self.bounds) + 3)
    }

    /// Chooses the tile size. A GPU thread counts the whole neighbourhood for its first row and, where the shape
    /// allows, only updates that count for later rows. So at longer ranges each thread gets more rows, to spread the
    /// first row's cost. On a real card a thread gets fewer rows than on a software adapter, since a card needs many
    /// threads to stay busy.
    pub fn config(&self, tuned: KernelConfig) -> KernelConfig {
        let range = self.rule.range as u32;
        let least = if tuned.sweeps_columns { 32 } else { 8 };
        let mut rows = match self.rule.shape {
            general::Shape::Runs(_) => least,
            _ => (least / 8 * range).next_power_of_two().clamp(least, MOST_ROWS),
        };
        while self.iterations(rows) > MOST_ITERATIONS {
            rows /= 2;
        }
        let spare = if self.rule.shape == general::Shape::VonNeumann { 2 } else { 0 };
        let lanes = tuned.lanes.next_multiple_of(ACROSS).min(64);
        KernelConfig {
            scan: Some(Scan { across: ACROSS, range }),
            ..KernelConfig::new(ACROSS - spare, rows, lanes, 1, false)
        }
    }

    pub fn source(&self, base: Source, topology: &Topology) -> Source {
        let (grid, range, wraps) = (topology.extent(), self.rule.range as u32, topology.edges() == Edges::Wrapped);
        let count_bits = self.area.ilog2() + 1;
        // A grid is tiny if the kernel's reads may wrap around it more than once. The 512 extra cells allow for the
        // spare thread beside a tile, whose cells may start a whole texel past the end of the grid's last texel.
        let is_tiny = grid.width() < u64::from(range) + 512 || grid.height() <= range.into();
        base.number("WORDS", 1)
            .number("RANGE", range)
            .number("LAST_STATE", u32::from(self.states) - 1)
            .number("BOUNDS", self.bounds)
            .number("RUNS", self.runs)
            .number("COUNT_BITS", count_bits)
            .number("STEP_BITS", count_bits.min(self.runs.ilog2() + 2))
            .flag("SQUARE", self.rule.shape == general::Shape::Moore)
            .flag("DIAMOND", self.rule.shape == general::Shape::VonNeumann)
            .flag("LONG_RUNS", 2 * range + 1 > 128)
            .flag("TINY", wraps && is_tiny)
            .flag("NARROW", wraps && grid.width() < 128)
            .flag("WHOLE_TEXELS", wraps && grid.width().is_multiple_of(128))
            .code(include_str!("../../../../shaders/far_cells.wgsl"))
            .code(include_str!("../../../../shaders/long_range.wgsl"))
    }
}
