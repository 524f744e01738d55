//! Writes the step kernel's source for a rule, a grid and a shape.

use std::fmt::Write;

use super::Shape;
use crate::{
    Result, Rule, Topology,
    geometry::Edges,
    gpu::wgsl::Source,
    rule::circuit::{Circuit, Gate, INPUTS, Operator, ROW_INPUTS},
};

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
    circuit: Circuit,
}

impl Kernel {
    pub fn new(rule: &Rule, topology: &Topology, shape: Shape, skips: bool) -> Result<Self> {
        let circuit = Circuit::compile(rule)?;
        let mut shape = shape.fitted_to_circuit(circuit.gates.len());
        if topology.edges() == Edges::Twisted {
            shape = Shape { depth: 1, rows: shape.rows.min(8), ..shape };
        }
        Ok(Self {
            shape,
            edges: topology.edges(),
            skips,
            alternates: rule.alternates(),
            width: topology.extent().width(),
            circuit,
        })
    }

    /// `base` has the band's layout.
    pub fn step_source(&self, base: Source) -> String {
        let shape = self.shape;
        let words = 4 * shape.texels + shape.depth.div_ceil(16);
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
            .number("LANES", shape.lanes)
            .number("DEPTH", shape.depth)
            // Whether the cells past the side edges have to be fitted in a bit at a time.
            .flag("RAGGED", self.edges == Edges::Twisted || wraps && !has_whole_tiles)
            .flag("NARROW", wraps && self.width < 32)
            .flag("ALTERNATES", self.alternates)
            .flag("SKIPS", self.skips)
            .flag("KEEPS_LOADED", shape.keeps_loaded)
            .code(&rule_function(&self.circuit))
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
        base.flag("WALLED", self.edges == Edges::Dead)
            .flag("WRAPPED", self.edges == Edges::Wrapped)
            .flag("TWISTED", self.edges == Edges::Twisted)
            .code(include_str!("../../../shaders/summary.wgsl"))
            .code(include_str!("../../../shaders/tally.wgsl"))
    }
}

fn rule_function(circuit: &Circuit) -> String {
    let name = |wire: usize| match wire.checked_sub(INPUTS) {
        Some(gate) => format!("gate{gate}"),
        None => format!(
            "{}.{}",
            ["above", "middle", "beneath"][wire / ROW_INPUTS.len()],
            ROW_INPUTS[wire % ROW_INPUTS.len()]
        ),
    };
    let fields = ROW_INPUTS.map(|field| format!("{field}: u32")).join(", ");
    let mut text = format!("// Three cells side by side, and their sum.\nstruct Trio {{ {fields} }}\n\n");
    text += "fn rule(above: Trio, middle: Trio, beneath: Trio) -> u32 {\n";
    for (index, &Gate(operator, a, b)) in circuit.gates.iter().enumerate() {
        let symbol = match operator {
            Operator::And => "& ",
            Operator::Or => "| ",
            Operator::Xor => "^ ",
            Operator::AndNot => "& ~",
        };
        let _ = writeln!(text, "    let gate{index} = {} {symbol}{};", name(a), name(b));
    }
    text + &format!("    return gate{};\n}}", circuit.gates.len() - 1)
}
