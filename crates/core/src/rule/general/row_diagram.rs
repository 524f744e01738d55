//! Compiles the rows of a rule table to a decision diagram.

use super::{
    diagram::{Builder, Diagram},
    rows::{Input, Row, Rows, States, Symmetry},
};
use crate::{Error, Result};

/// A row of a rule table is refused if the variables that it repeats have more combinations of values than this.
const MAX_CHOICES: usize = 1 << 20;

pub fn compile(table: &Rows, states: u16) -> Result<Diagram> {
    let mut builder = Builder::new(table.offsets.clone(), states);
    let at_row = |error: Error, row: usize| match table.rows.get(row) {
        Some(row) => error.at((row.line, 1)),
        None => error,
    };
    // A cell keeps its state if no row of the rule table matches. This decision diagram returns the centre cell's state
    // whatever the neighbours are, and is used only where no row applies.
    let unchanged = builder.node(|builder, state| {
        (1..table.offsets.len()).try_fold(state.into(), |child, _| builder.node(|_, _| Ok(child)))
    })?;
    let mut layers = DiagramStack::default();
    for (index, row) in table.rows.iter().enumerate() {
        let node = compile_row(&mut builder, row, &table.symmetry);
        node.and_then(|node| layers.push(&mut builder, node)).map_err(|error| at_row(error, index))?;
    }
    let root =
        layers.over(&mut builder, unchanged).map_err(|error| at_row(error, table.rows.len().saturating_sub(1)))?;
    builder.finish(root)
}

/// The decision diagrams of a rule table's rows so far, of which earlier ones take priority. Two diagrams are merged as
/// soon as they cover equally many rows, as in a merge sort, so that one large diagram is not traversed again for every
/// row.
#[derive(Default)]
struct DiagramStack {
    nodes: Vec<u32>,
    pushed: usize,
}

impl DiagramStack {
    fn push(&mut self, builder: &mut Builder, node: u32) -> Result<()> {
        let merged = self.nodes.drain(self.nodes.len() - self.pushed.trailing_ones() as usize..);
        let node = merged.rev().try_fold(node, |later, earlier| builder.overlay(0, earlier, later))?;
        self.nodes.push(node);
        self.pushed += 1;
        Ok(())
    }

    fn over(self, builder: &mut Builder, last: u32) -> Result<u32> {
        self.nodes.into_iter().rev().try_fold(last, |later, earlier| builder.overlay(0, earlier, later))
    }
}

fn compile_row(builder: &mut Builder, row: &Row, symmetry: &Symmetry) -> Result<u32> {
    let choices = row.bound.iter().map(Vec::len).fold(1, usize::saturating_mul);
    if choices > MAX_CHOICES {
        return Err(Error::limit(format!(
            "the row's variables have {choices} combinations, and the limit is {MAX_CHOICES}"
        )));
    }
    let mut layers = DiagramStack::default();
    for mut choice in 0..choices {
        let mut values = Vec::new();
        for variable in &row.bound {
            values.push(variable[choice % variable.len()]);
            choice /= variable.len();
        }
        let states_of = |input: &Input| match *input {
            Input::AnyOf(states) => states,
            Input::Bound(variable) => States::of(&[values[variable]]),
        };
        let (middle, around): (_, Vec<_>) =
            (states_of(&row.inputs[0]), row.inputs[1..].iter().map(states_of).collect());
        let output = row.output.state(&values).into();
        let neighbours = match symmetry {
            Symmetry::Orders(orders) => in_orders(builder, &around, orders, output)?,
            Symmetry::AnyOrder => in_any_order(builder, &around, 0, output, &mut [None; 256])?,
        };
        let node = builder.only(0, |state| middle.contains(state), neighbours)?;
        layers.push(builder, node)?;
    }
    let undecided = builder.undecided(0);
    layers.over(builder, undecided)
}

/// Builds the decision diagram for one row of a rule table with symmetries. It gives `output` if the neighbours match
/// the row's `inputs` under any permutation in `orders`. The code permutes the inputs rather than the neighbours, which
/// is equivalent because `orders` holds the inverse of each of its permutations.
fn in_orders(builder: &mut Builder, inputs: &[States], orders: &[Vec<usize>], output: u32) -> Result<u32> {
    let mut any = builder.undecided(1);
    for order in orders {
        let mut node = output;
        for (neighbour, &input) in order.iter().enumerate().rev() {
            node = builder.only(1 + neighbour, |state| inputs[input].contains(state), node)?;
        }
        any = builder.overlay(1, any, node)?;
    }
    Ok(any)
}

/// Builds the decision diagram for one row of a rule table with `permute` symmetry, under which the neighbours may
/// match the row's `inputs` in any order. Each recursive call handles one more neighbour, and `used` is the bit set of
/// the inputs that earlier neighbours have matched.
fn in_any_order(
    builder: &mut Builder,
    inputs: &[States],
    used: usize,
    output: u32,
    known: &mut [Option<u32>; 256],
) -> Result<u32> {
    let depth = 1 + used.count_ones() as usize;
    if depth > inputs.len() {
        return Ok(output);
    }
    if let Some(node) = known[used] {
        return Ok(node);
    }
    let free = || (0..inputs.len()).filter(|input| used >> input & 1 == 0);
    let is_first_of_its_kind = |&input: &usize| free().find(|&other| inputs[other] == inputs[input]) == Some(input);
    let mut any = builder.undecided(depth);
    for input in free().filter(is_first_of_its_kind) {
        let rest = in_any_order(builder, inputs, used | 1 << input, output, known)?;
        let node = builder.only(depth, |state| inputs[input].contains(state), rest)?;
        any = builder.overlay(depth, any, node)?;
    }
    known[used] = Some(any);
    Ok(any)
}
