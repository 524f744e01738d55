//! Writes the step kernel's source for a rule, a grid and a shape.

use gigalife_core::{
    Result, Rule, Topology,
    geometry::Edges,
    rule::general::{Compiled, Diagram},
};

use super::{Shape, long_range::Counter, rule_source::RuleSource, shape::Scan};
use crate::wgsl::Source;

/// The tiles of a row that one workgroup of the plan kernel takes.
pub const PLAN_TILES: u32 = 256;

/// All that the step kernel is compiled for. Sizes are not, so one kernel serves many grids.
#[derive(Clone)]
pub struct Kernel {
    pub shape: Shape,
    pub edges: Edges,
    pub skips: bool,
    pub alternates: bool,
    pub planes: u32,
    topology: Topology,
    method: Method,
}

#[derive(Clone)]
enum Method {
    /// Many generations a pass, by `shaders/step.wgsl`. The others are scanned, a generation a pass.
    Circuit {
        source: RuleSource,
        is_gated: bool,
    },
    Diagram(&'static Diagram),
    LongRange(Counter),
}

/// Refuses a rule that no adapter could run on this grid.
pub fn require_runnable(rule: &Rule, topology: &Topology) -> Result<()> {
    match compiled(rule)? {
        Some(Compiled::LongRange(long_range)) => Counter::new(rule, long_range, topology).map(drop),
        _ => Ok(()),
    }
}

fn compiled(rule: &Rule) -> Result<Option<&'static Compiled>> {
    rule.general().map(|general| general.compiled()).transpose()
}

fn fitted_to_circuit(shape: Shape, source: &RuleSource, planes: u32, edges: Edges) -> Shape {
    let mut shape = shape.fitted_to_circuit(source.gates);
    shape.passes_sums &= source.needs_only_sums;
    // The tallest shapes use every register of a card. Single cells of the rows above and below need
    // more, and so do the masks for dead edges.
    let words = match (!source.needs_only_sums, edges == Edges::Dead) {
        (false, false) => None,
        (true, true) => Some(72),
        _ => Some(108),
    };
    shape = words.map_or(shape, |words| shape.within_registers(words));
    if planes > 1 {
        shape = shape.fitted_to_planes(planes, words.unwrap_or(126));
    }
    if edges == Edges::Twisted { Shape { depth: 1, rows: shape.rows.min(8), ..shape } } else { shape }
}

impl Kernel {
    pub fn new(rule: &Rule, topology: &Topology, tuned: Shape, skips: bool) -> Result<Self> {
        let method = match compiled(rule)? {
            None => Method::Circuit { source: RuleSource::new(rule, tuned.gates)?, is_gated: false },
            Some(Compiled::Gated(gated)) => {
                Method::Circuit { source: RuleSource::gated(gated, tuned.gates)?, is_gated: true }
            }
            Some(Compiled::Diagram(diagram)) => Method::Diagram(diagram),
            Some(Compiled::LongRange(long_range)) => Method::LongRange(Counter::new(rule, long_range, topology)?),
        };
        let (planes, edges) = (rule.planes() as u32, topology.edges());
        let shape = match &method {
            Method::Circuit { source, .. } => fitted_to_circuit(tuned, source, planes, edges),
            Method::Diagram(_) => Shape {
                scan: Some(Scan { across: 1, range: 1 }),
                ..Shape::new(1, (64 / tuned.lanes).max(2), tuned.lanes, 1, false)
            },
            Method::LongRange(counter) => counter.shape(tuned),
        };
        // A change wakes only the tiles next to its own.
        let skips = skips && shape.range() <= shape.tile_height().min(shape.tile_width());
        Ok(Self { shape, edges, skips, alternates: rule.alternates(), planes, topology: *topology, method })
    }

    /// What the step kernel has in its last buffer, if it needs one.
    pub fn table(&self) -> Option<&[u32]> {
        match &self.method {
            Method::Circuit { .. } => None,
            Method::Diagram(diagram) => Some(&diagram.entries),
            Method::LongRange(counter) => Some(&counter.table),
        }
    }

    /// Roughly what a pass costs for each cell, as a multiple of Life's, until it has been timed.
    pub fn weight(&self) -> u64 {
        match &self.method {
            Method::Circuit { .. } => self.planes.into(),
            Method::Diagram(_) => 32,
            Method::LongRange(counter) => {
                u64::from(self.planes) * counter.iterations(self.shape.rows) / u64::from(self.shape.rows)
            }
        }
    }

    /// `base` has the band's layout.
    pub fn step_source(&self, base: Source) -> String {
        let shape = self.shape;
        let source = self
            .with_tiles(base)
            .number("TEXELS", shape.texels)
            .number("ROWS", shape.rows)
            .number("KEPT_ROWS", shape.tile_height())
            .flag("SKIPS", self.skips);
        let source = match &self.method {
            Method::Circuit { source: rule, is_gated } => {
                let sweeps = if shape.sweeps_columns { shape.words() } else { 1 };
                self.with_edges(source)
                    .number("SWEEPS", sweeps)
                    .number("SWEEP_WORDS", shape.words() / sweeps)
                    .flag("GATED", *is_gated)
                    .flag("ALTERNATES", self.alternates)
                    .flag("PASSES_SUMS", shape.passes_sums)
                    .flag("KEEPS_LOADED", shape.keeps_loaded)
                    .code(&rule.text)
                    .code(include_str!("../../../../shaders/step.wgsl"))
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
            Method::LongRange(counter) => counter.source(source, &self.topology),
        };
        let source = source.code(include_str!("../../../../shaders/pass.wgsl")).code(if shape.shuffles {
            include_str!("../../../../shaders/exchange_subgroup.wgsl")
        } else {
            include_str!("../../../../shaders/exchange_workgroup.wgsl")
        });
        let Some(scan) = shape.scan else { return source.finish() };
        source
            .number("ACROSS", scan.across)
            .number("SPARE", (scan.across - shape.texels) / 2)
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
        base.number("LANES", self.shape.lanes)
            .flag("WALLED", self.edges == Edges::Dead)
            .flag("WRAPPED", self.edges == Edges::Wrapped)
            .flag("TWISTED", self.edges == Edges::Twisted)
            .code(include_str!("../../../../shaders/summary.wgsl"))
            .code(include_str!("../../../../shaders/tally.wgsl"))
    }

    fn with_edges(&self, base: Source) -> Source {
        let (wraps, width) = (self.edges == Edges::Wrapped, self.topology.extent().width());
        let has_whole_tiles = wraps && width.is_multiple_of(self.shape.tile_width().into());
        base.number("WORDS", self.shape.words())
            .number("DEPTH", self.shape.depth)
            .flag("WHOLE_TILES", has_whole_tiles)
            // Whether the cells past the side edges have to be fitted in a bit at a time.
            .flag("RAGGED", self.edges == Edges::Twisted || wraps && !has_whole_tiles)
            .flag("NARROW", wraps && width < 32)
            .code(include_str!("../../../../shaders/edges.wgsl"))
    }
}
