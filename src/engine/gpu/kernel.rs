//! Writes the step kernel's source for a rule, a grid and a shape.

use super::{Shape, rule_source::RuleSource};
use crate::{Result, Rule, Topology, geometry::Edges, gpu::wgsl::Source};

/// The tiles of a row that one workgroup of the plan kernel takes.
pub const PLAN_TILES: u32 = 256;

/// All that the step kernel is compiled for. Sizes are not, so one kernel serves many grids.
#[derive(Clone)]
pub struct Kernel {
    pub shape: Shape,
    pub edges: Edges,
    pub skips: bool,
    pub alternates: bool,
    width: u64,
    rule: RuleSource,
}

impl Kernel {
    pub fn new(rule: &Rule, topology: &Topology, shape: Shape, skips: bool) -> Result<Self> {
        let source = RuleSource::new(rule, shape.gates)?;
        let mut shape = shape.fitted_to_circuit(source.gates);
        shape.passes_sums &= source.needs_only_sums;
        // The tallest shapes use every register of a card. Single cells of the rows above and below need
        // more, and so do the masks for dead edges.
        shape = match (!source.needs_only_sums, topology.edges() == Edges::Dead) {
            (false, false) => shape,
            (true, true) => shape.within_registers(72),
            _ => shape.within_registers(108),
        };
        if topology.edges() == Edges::Twisted {
            shape = Shape { depth: 1, rows: shape.rows.min(8), ..shape };
        }
        Ok(Self {
            shape,
            edges: topology.edges(),
            skips,
            alternates: rule.alternates(),
            width: topology.extent().width(),
            rule: source,
        })
    }

    /// `base` has the band's layout.
    pub fn step_source(&self, base: Source) -> String {
        let shape = self.shape;
        let words = shape.words();
        let sweeps = if shape.sweeps_columns { words } else { 1 };
        let wraps = self.edges == Edges::Wrapped;
        let has_whole_tiles = wraps && self.width.is_multiple_of(shape.tile_width().into());
        self.with_tiles(base)
            .flag("WHOLE_TILES", has_whole_tiles)
            .number("TEXELS", shape.texels)
            .number("WORDS", words)
            .number("SWEEPS", sweeps)
            .number("SWEEP_WORDS", words / sweeps)
            .number("ROWS", shape.rows)
            .number("DEPTH", shape.depth)
            // Whether the cells past the side edges have to be fitted in a bit at a time.
            .flag("RAGGED", self.edges == Edges::Twisted || wraps && !has_whole_tiles)
            .flag("NARROW", wraps && self.width < 32)
            .flag("ALTERNATES", self.alternates)
            .flag("SKIPS", self.skips)
            .flag("PASSES_SUMS", shape.passes_sums)
            .flag("KEEPS_LOADED", shape.keeps_loaded)
            .code(&self.rule.text)
            .code(if shape.shuffles {
                include_str!("../../../shaders/exchange_subgroup.wgsl")
            } else {
                include_str!("../../../shaders/exchange_workgroup.wgsl")
            })
            .code(include_str!("../../../shaders/edges.wgsl"))
            .code(include_str!("../../../shaders/step.wgsl"))
            .finish()
    }

    pub fn plan_source(&self, base: Source) -> String {
        self.with_tiles(base).number("PLAN_TILES", PLAN_TILES).code(include_str!("../../../shaders/plan.wgsl")).finish()
    }

    fn with_tiles(&self, base: Source) -> Source {
        base.number("LANES", self.shape.lanes)
            .flag("WALLED", self.edges == Edges::Dead)
            .flag("WRAPPED", self.edges == Edges::Wrapped)
            .flag("TWISTED", self.edges == Edges::Twisted)
            .code(include_str!("../../../shaders/summary.wgsl"))
            .code(include_str!("../../../shaders/tally.wgsl"))
    }
}
