//! Writes a rule as a WGSL function, from three rows of words to the next state of the middle row.
//!
//! The rule has been compiled to a circuit of logic gates, and each gate becomes one `let`.

use std::fmt::Write;

use gigalife_core::{
    Result, Rule,
    rule::{
        circuit::{Circuit, Gate, Operator},
        general::Gated,
        inputs::{INPUTS, ROW_INPUTS, is_outer_cell},
        network::Network,
    },
};

/// The kind of gate that a rule's circuit is built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gates {
    /// Two-input gates suit processors that need an instruction for each operator.
    TwoInput,
    /// Three-input gates suit NVIDIA's cards, which run any function of three words as one `LOP3` instruction.
    ThreeInput,
}

#[derive(Clone)]
pub struct RuleSource {
    /// WGSL that defines `fn trio_of(west, centre, east)`, which gathers three adjacent cells of a row and their sum
    /// into a `struct Trio`, and `fn rule(above, middle, beneath)`, which gives the next state from three of those.
    pub text: String,
    /// The number of gates in the `rule` function.
    pub gates: usize,
    /// Whether the generated `rule` function needs only the three-cell sums of the rows above and below, and not their
    /// single cells.
    pub needs_only_sums: bool,
}

const TWO_INPUT_TRIO: &str = "\
fn trio_of(west: u32, centre: u32, east: u32) -> Trio {
    let either = west ^ east;
    return Trio(west, centre, east, either ^ centre, (either & centre) | (west & east));
}";

/// WGSL that sums three cells in a row. The sum's two bits share no subexpression, so that NVIDIA's compiler turns each
/// into a single three-input instruction.
const THREE_INPUT_TRIO: &str = "\
fn trio_of(west: u32, centre: u32, east: u32) -> Trio {
    return Trio(west, centre, east, (west ^ east) ^ centre, (west & east) | (centre & (west | east)));
}";

impl RuleSource {
    /// Writes the source for a rule's even generations, which differ from the odd ones only under B0. The first call
    /// for a rule and a kind of gate searches for a circuit of logic gates, which takes up to about 150 ms.
    pub fn new(rule: &Rule, gates: Gates) -> Result<Self> {
        Ok(match gates {
            Gates::TwoInput => Self::of_circuit(&Circuit::compile(rule)?),
            Gates::ThreeInput => Self::of_network(&Network::compile(rule)?),
        })
    }

    /// Writes a multi-state rule, such as Generations, in which a cell sees only one bit of each neighbour. `fn seen`
    /// computes that bit from a state, a two-state `fn rule` runs on those bits, and `fn aged` combines its result with
    /// the cell's state to give the next state.
    pub fn gated(gated: &Gated, gates: Gates) -> Result<Self> {
        let mut source = Self::new(&gated.inner, gates)?;
        let planes = gated.seen.inputs;
        for (head, result, circuit) in
            [("seen(bits: Bits)", "u32", &gated.seen), ("aged(bits: Bits, lives: u32)", "Bits", &gated.next)]
        {
            let name = |wire: usize| match wire.checked_sub(circuit.inputs) {
                Some(gate) => format!("gate{gate}"),
                None if wire < planes => format!("bits[{wire}]"),
                None => "lives".into(),
            };
            let _ = writeln!(source.text, "\n\nfn {head} -> {result} {{");
            for (index, &gate) in circuit.gates.iter().enumerate() {
                let _ = writeln!(source.text, "    let gate{index} = {};", expression(gate, name));
            }
            let outputs: Vec<String> = circuit.outputs.iter().map(|&wire| name(wire)).collect();
            let _ = write!(source.text, "    return {result}({});\n}}", outputs.join(", "));
        }
        Ok(source)
    }

    fn of_circuit(circuit: &Circuit) -> Self {
        let expressions: Vec<String> = circuit.gates.iter().map(|&gate| expression(gate, wire_name)).collect();
        let wires_read = circuit.gates.iter().flat_map(|&Gate(_, a, b)| [a, b]);
        Self::assemble(TWO_INPUT_TRIO, &expressions, wires_read)
    }

    fn of_network(network: &Network) -> Self {
        let wires_read = network.gates().iter().flat_map(|gate| gate.wires_read());
        Self::assemble(THREE_INPUT_TRIO, &network.expressions(wire_name), wires_read)
    }

    fn assemble(trio_of: &str, expressions: &[String], mut wires_read: impl Iterator<Item = usize>) -> Self {
        let fields = ROW_INPUTS.map(|field| format!("{field}: u32")).join(", ");
        let mut text = format!("// Three cells side by side, and their sum.\nstruct Trio {{ {fields} }}\n\n");
        let _ = writeln!(text, "{trio_of}\n\nfn rule(above: Trio, middle: Trio, beneath: Trio) -> u32 {{");
        for (index, expression) in expressions.iter().enumerate() {
            let _ = writeln!(text, "    let gate{index} = {expression};");
        }
        let _ = write!(text, "    return gate{};\n}}", expressions.len() - 1);
        Self { text, gates: expressions.len(), needs_only_sums: !wires_read.any(is_outer_cell) }
    }
}

fn expression(Gate(operator, a, b): Gate, name: impl Fn(usize) -> String) -> String {
    let symbol = match operator {
        Operator::And => "& ",
        Operator::Or => "| ",
        Operator::Xor => "^ ",
        Operator::AndNot => "& ~",
    };
    format!("{} {symbol}{}", name(a), name(b))
}

fn wire_name(wire: usize) -> String {
    if wire >= INPUTS {
        return format!("gate{}", wire - INPUTS);
    }
    let row = ["above", "middle", "beneath"][wire / ROW_INPUTS.len()];
    format!("{row}.{}", ROW_INPUTS[wire % ROW_INPUTS.len()])
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use gigalife_core::rule::{Table, inputs, network::evaluate};
    use wgpu::naga;

    use super::*;

    fn source(rule: &str, gates: Gates) -> RuleSource {
        RuleSource::new(&rule.parse().unwrap(), gates).unwrap()
    }

    /// Evaluates the generated WGSL of the `rule` function on the CPU, for one neighbourhood, so that tests can check
    /// it.
    fn next_state(text: &str, inputs: &[Table], neighbourhood: usize) -> bool {
        let mut values = HashMap::new();
        for (row, tables) in ["above", "middle", "beneath"].iter().zip(inputs.chunks(ROW_INPUTS.len())) {
            for (field, table) in ROW_INPUTS.iter().zip(tables) {
                values.insert(format!("{row}.{field}"), u8::from(table.get(neighbourhood)));
            }
        }
        let (_, body) = text.split_once("fn rule").unwrap();
        for statement in body.lines().filter_map(|line| line.trim().strip_prefix("let ")?.strip_suffix(';')) {
            let (name, expression) = statement.split_once(" = ").unwrap();
            let value = evaluate(expression, &|name| values[name]);
            values.insert(name.into(), value);
        }
        let (_, result) = body.split_once("return ").unwrap();
        values[result.trim_end_matches([';', '\n', '}'])] & 1 == 1
    }

    #[test]
    fn the_text_is_valid_and_computes_the_rule() {
        let inputs = inputs::tables();
        for name in ["B3/S23", "B36/S23", "B3/S2-i34q", "B0134/S2H", "B/S"] {
            let table = name.parse::<Rule>().unwrap().step_table(0);
            for gates in [Gates::TwoInput, Gates::ThreeInput] {
                let text = source(name, gates).text;
                assert_eq!(Table::from_fn(|index| next_state(&text, &inputs, index)), table, "{name}:\n{text}");
                let module = naga::front::wgsl::parse_str(&text).unwrap();
                naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
            }
        }
    }

    #[test]
    fn it_says_whether_the_sums_of_the_outer_rows_are_enough() {
        for gates in [Gates::TwoInput, Gates::ThreeInput] {
            assert!(source("B3/S23", gates).needs_only_sums);
            assert!(!source("B3/S2-i34q", gates).needs_only_sums);
        }
        assert!(source("B36/S23", Gates::ThreeInput).needs_only_sums);
    }
}
