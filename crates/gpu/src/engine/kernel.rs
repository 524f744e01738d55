//! Writes the step kernel's source for a rule, a grid and a kernel configuration.
//!
//! Rules that are a Boolean circuit (two-state ones, Generations and the like) run `shaders/step.wgsl`, many
//! generations in each pass over the grid, or on a small grid `shaders/whole_grid.wgsl`, thousands a pass. Rule tables
//! and long-range rules run `shaders/scan.wgsl`, one generation a pass. All lay out the cells, skip settled tiles and
//! check for faults in the same way.

use gigalife_core::{
    Result, Rule, Topology,
    geometry::Edges,
    rule::general::{Compiled, Diagram},
};

use super::{KernelConfig, kernel_config::Scan, long_range::LongRangeKernel, rule_source::RuleSource};
use crate::wgsl::Source;

/// The number of tiles in a row that one workgroup examines, in the kernel that lists the tiles to step.
pub const PLAN_TILES: u32 = 256;

/// Everything that the step kernel is compiled for. The grid's size is not compiled in, so a kernel serves many grids.
#[derive(Clone)]
pub struct Kernel {
    pub config: KernelConfig,
    pub edges: Edges,
    pub skips: bool,
    pub alternates: bool,
    pub planes: u32,
    topology: Topology,
    method: Method,
}

#[derive(Clone)]
enum Method {
    /// A Boolean circuit that `shaders/step.wgsl` runs for many generations a pass.
    Circuit {
        source: RuleSource,
        is_gated: bool,
    },
    Diagram(&'static Diagram),
    LongRange(LongRangeKernel),
}

/// Refuses a rule that the GPU engine cannot run on this topology, whatever the adapter.
pub fn require_runnable(rule: &Rule, topology: &Topology) -> Result<()> {
    match compiled(rule)? {
        Some(Compiled::LongRange(long_range)) => LongRangeKernel::new(rule, long_range, topology).map(drop),
        _ => Ok(()),
    }
}

fn compiled(rule: &Rule) -> Result<Option<&'static Compiled>> {
    rule.general().map(|general| general.compiled()).transpose()
}

fn fitted_to_circuit(config: KernelConfig, source: &RuleSource, planes: u32, edges: Edges) -> KernelConfig {
    let mut config = config.fitted_to_circuit(source.gates);
    config.passes_sums &= source.needs_only_sums;
    // The tallest tiles use every register of a card. So tiles shrink if registers are needed for something else: for
    // the individual cells of the rows above and below (not just their sums), or for dead or twisted edges.
    let words = match (!source.needs_only_sums, edges != Edges::Wrapped) {
        (false, false) => None,
        (true, true) => Some(72),
        _ => Some(108),
    };
    config = words.map_or(config, |words| config.within_registers(words));
    if planes > 1 { config.fitted_to_planes(planes, words.unwrap_or(126)) } else { config }
}

/// Limits the kernel to one generation a dispatch on a twisted grid, if a halo cannot be built for more. That is so if
/// the grid is thinner than the halo, or if the rule changes when an edge flips or turns it.
fn fitted_to_edges(config: KernelConfig, rule: &Rule, topology: &Topology) -> KernelConfig {
    let shorter_side = topology.extent().width().min(topology.extent().height());
    let goes_deep =
        topology.edges() != Edges::Twisted || shorter_side >= config.depth.into() && topology.unfolds_under(rule);
    if goes_deep { config } else { KernelConfig { depth: 1, rows: config.rows.min(8), ..config } }
}

impl Kernel {
    pub fn new(rule: &Rule, topology: &Topology, tuned: KernelConfig, skips: bool) -> Result<Self> {
        assert!(!tuned.holds_grid, "a kernel that holds one grid cannot be fitted to another");
        let method = match compiled(rule)? {
            None => Method::Circuit { source: RuleSource::new(rule, tuned.gates)?, is_gated: false },
            Some(Compiled::Gated(gated)) => {
                Method::Circuit { source: RuleSource::gated(gated, tuned.gates)?, is_gated: true }
            }
            Some(Compiled::Diagram(diagram)) => Method::Diagram(diagram),
            Some(Compiled::LongRange(long_range)) => {
                Method::LongRange(LongRangeKernel::new(rule, long_range, topology)?)
            }
        };
        let (planes, edges) = (rule.planes() as u32, topology.edges());
        let config = match &method {
            Method::Circuit { source, .. } => {
                fitted_to_edges(fitted_to_circuit(tuned, source, planes, edges), rule, topology)
            }
            Method::Diagram(_) => KernelConfig {
                scan: Some(Scan { across: 1, range: 1 }),
                ..KernelConfig::new(1, (64 / tuned.lanes).max(2), tuned.lanes, 1, false)
            },
            Method::LongRange(kernel) => kernel.config(tuned),
        };
        // A change wakes only the adjacent tiles, so skipping is off if the rule's range is longer than a tile.
        let skips = skips && config.range() <= config.tile_height().min(config.tile_width());
        Ok(Self { config, edges, skips, alternates: rule.alternates(), planes, topology: *topology, method })
    }

    /// Changes to the kernel that holds the whole grid in one workgroup, if the rule and the grid allow it.
    pub fn holding_grid_if_small(self) -> Self {
        let size = [self.topology.extent().width(), self.topology.extent().height()].map(|side| side as u32);
        let is_possible = matches!(self.method, Method::Circuit { .. }) && self.edges != Edges::Twisted;
        Self {
            config: self.config.holding_grid(size, self.planes).filter(|_| is_possible).unwrap_or(self.config),
            ..self
        }
    }

    /// The rule's lookup table, if the step kernel needs one.
    pub fn table(&self) -> Option<&[u32]> {
        match &self.method {
            Method::Circuit { .. } => None,
            Method::Diagram(diagram) => Some(&diagram.entries),
            Method::LongRange(kernel) => Some(&kernel.table),
        }
    }

    /// A rough cost of stepping a cell, relative to Life. It sizes the first submissions, before any has been timed.
    pub fn weight(&self) -> u64 {
        match &self.method {
            Method::Circuit { source, .. } => u64::from(self.planes) + source.gates as u64 / 24,
            Method::Diagram(_) => 32,
            Method::LongRange(kernel) => {
                u64::from(self.planes) * kernel.iterations(self.config.rows) / u64::from(self.config.rows)
            }
        }
    }

    /// Writes the step kernel. `base` is the WGSL that defines how cells lie in the textures.
    pub fn step_source(&self, base: Source) -> String {
        let config = self.config;
        let source = self
            .with_tiles(base)
            .number("TEXELS", config.texels)
            .number("ROWS", config.rows)
            .number("KEPT_ROWS", config.tile_height())
            .flag("SKIPS", self.skips);
        let source = match &self.method {
            Method::Circuit { source: rule, is_gated } => {
                let source =
                    if config.holds_grid { source.number("WORDS", config.words()) } else { self.with_edges(source) };
                let source = source
                    .flag("GATED", *is_gated)
                    .flag("ALTERNATES", self.alternates)
                    .code(&rule.text)
                    .code(include_str!("../../../../shaders/lane.wgsl"));
                if config.holds_grid {
                    source.code(include_str!("../../../../shaders/whole_grid.wgsl"))
                } else {
                    let sweeps = if config.sweeps_columns { config.words() } else { 1 };
                    source
                        .number("SWEEPS", sweeps)
                        .number("SWEEP_WORDS", config.words() / sweeps)
                        .flag("PASSES_SUMS", config.passes_sums)
                        .flag("KEEPS_LOADED", config.keeps_loaded)
                        .code(include_str!("../../../../shaders/step.wgsl"))
                }
            }
            Method::Diagram(diagram) => {
                let offset = |&(dx, dy): &(i64, i64)| format!("vec2({}u, {}u)", dx + 1, dy + 1);
                let offsets: Vec<String> = diagram.offsets.iter().map(offset).collect();
                self.with_edges(source)
                    .number("ROOT", diagram.root)
                    .number("ASKED", offsets.len() as u32)
                    .code(&format!("const OFFSETS = array({});", offsets.join(", ")))
                    .code(include_str!("../../../../shaders/diagram.wgsl"))
            }
            Method::LongRange(kernel) => kernel.source(source, &self.topology),
        };
        let source = source.code(include_str!("../../../../shaders/pass.wgsl")).code(if config.shuffles {
            include_str!("../../../../shaders/exchange_subgroup.wgsl")
        } else {
            include_str!("../../../../shaders/exchange_workgroup.wgsl")
        });
        let Some(scan) = config.scan else { return source.finish() };
        source
            .number("ACROSS", scan.across)
            .number("SPARE", (scan.across - config.texels) / 2)
            .code(include_str!("../../../../shaders/scan.wgsl"))
            .finish()
    }

    pub fn plan_source(&self, base: Source) -> String {
        self.with_tiles(base)
            .number("PLAN_TILES", PLAN_TILES)
            .code(include_str!("../../../../shaders/plan.wgsl"))
            .finish()
    }

    fn with_tiles(&self, base: Source) -> Source {
        base.number("LANES", self.config.lanes)
            .flag("WALLED", self.edges == Edges::Dead)
            .flag("WRAPPED", self.edges == Edges::Wrapped)
            .flag("TWISTED", self.edges == Edges::Twisted)
            .code(include_str!("../../../../shaders/tile_summary.wgsl"))
            .code(include_str!("../../../../shaders/tally.wgsl"))
    }

    fn with_edges(&self, base: Source) -> Source {
        let (wraps, width) = (self.edges == Edges::Wrapped, self.topology.extent().width());
        let has_whole_tiles = wraps && width.is_multiple_of(self.config.tile_width().into());
        base.number("WORDS", self.config.words())
            .number("DEPTH", self.config.depth)
            .number("RIM_BINDING", 3 + u32::from(self.table().is_some()))
            .flag("WHOLE_TILES", has_whole_tiles)
            // `RAGGED` means that the cells seen beyond the grid's side edges do not line up with a tile's border, so
            // the kernel must shift them into place.
            .flag("RAGGED", self.edges == Edges::Twisted || wraps && !has_whole_tiles)
            .flag("NARROW", wraps && width < 32)
            .code(include_str!("../../../../shaders/edges.wgsl"))
    }
}
