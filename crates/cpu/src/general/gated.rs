//! Steps bit planes under a multi-state rule, such as Generations or WireWorld, in which only whether each neighbour
//! counts as alive matters. A two-state rule runs on the cells that count as alive, and a few gates combine its result
//! with each cell's state.

use std::{cell::Cell, ops::Range};

use gigalife_core::{
    Result,
    rule::{
        circuit::{Gate, Operator},
        general::{Gated, Pointwise},
    },
};

use crate::simd::{Logic, Row, Vector, run_gate};

/// Each gate is applied to this many rows at a time, which is enough to hide the cost of dispatching it.
const BLOCK: usize = 16;

/// Where the values of one wire of a circuit are stored: in one of the bit planes that hold the cells, or in a block of
/// scratch rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Plane(usize),
    Spare(usize),
}

/// A sequence of gates that updates bit planes in place.
struct Program {
    steps: Vec<(Operator, [Slot; 3])>,
    spares: usize,
}

/// Steps a rectangle of cells under a multi-state rule, such as Generations, in which only whether each neighbour
/// counts as alive matters. The cells are held as one bit plane for each bit of their states, followed by a plane that
/// says which cells count as alive.
pub struct GatedKernel {
    pub inner: Logic,
    pub planes: usize,
    /// The gates that compute, from a cell's state, whether its neighbours count it as alive.
    compute_visible: Program,
    /// The gates that run after the two-state rule. They compute a cell's next state, and whether its neighbours will
    /// count that state as alive.
    compute_next: Program,
}

impl GatedKernel {
    pub fn new(gated: &Gated) -> Result<Self> {
        let planes = gated.seen.inputs;
        let states: Vec<usize> = (0..planes).collect();
        let mut gates = Vec::new();
        let seen = append(&mut gates, planes + 1, &gated.seen, &states);
        let compute_visible = Program::new(planes + 1, gates, &[states, seen].concat());

        let mut gates = Vec::new();
        let next = append(&mut gates, planes + 1, &gated.next, &Vec::from_iter(0..=planes));
        let seen = append(&mut gates, planes + 1, &gated.seen, &next);
        let compute_next = Program::new(planes + 1, gates, &[next, seen].concat());
        Ok(Self { inner: Logic::new(&gated.inner)?, planes, compute_visible, compute_next })
    }

    /// The number of rows to allocate for stepping a rectangle of cells that is `height` rows tall. It covers all the
    /// bit planes, and scratch rows for the circuits' intermediate values.
    pub fn window_length(&self, height: usize) -> usize {
        (self.planes + 1) * height + self.compute_visible.spares.max(self.compute_next.spares) * BLOCK
    }

    #[inline(always)]
    pub fn compute_visible<V: Vector>(&self, window: &mut [Row], height: usize, rows: Range<usize>) {
        self.compute_visible.run::<V>(window, height, self.planes + 1, rows);
    }

    #[inline(always)]
    pub fn compute_next<V: Vector>(&self, window: &mut [Row], height: usize, rows: Range<usize>) {
        self.compute_next.run::<V>(window, height, self.planes + 1, rows);
    }
}

/// Appends the gates of `circuit` to `gates`, with the circuit's inputs connected to the wires `inputs`, and returns
/// the wires of its outputs. Wires below `planes` are the cells' bit planes, and each later wire is the output of one
/// gate.
fn append(gates: &mut Vec<Gate>, planes: usize, circuit: &Pointwise, inputs: &[usize]) -> Vec<usize> {
    let mut wires = inputs.to_vec();
    for &Gate(operator, a, b) in &circuit.gates {
        gates.push(Gate(operator, wires[a], wires[b]));
        wires.push(planes + gates.len() - 1);
    }
    circuit.outputs.iter().map(|&wire| wires[wire]).collect()
}

impl Program {
    /// Allocates storage for the output of each gate, so that running the gates leaves wire `outputs[i]` in bit plane
    /// `i`.
    fn new(planes: usize, mut gates: Vec<Gate>, outputs: &[usize]) -> Self {
        // The circuit overwrites the bit planes in place. If one plane's new value is simply another plane's old value,
        // a gate is added to copy that value, so that it is not overwritten before it is read.
        let mut outputs = outputs.to_vec();
        for (_, wire) in outputs.iter_mut().enumerate().filter(|(plane, wire)| **wire < planes && **wire != *plane) {
            gates.push(Gate(Operator::Or, *wire, *wire));
            *wire = planes + gates.len() - 1;
        }
        let mut last_use = vec![0; planes + gates.len()];
        for (index, &Gate(_, a, b)) in gates.iter().enumerate() {
            last_use[a] = index;
            last_use[b] = index;
        }
        let mut slots: Vec<Slot> = (0..planes).map(Slot::Plane).collect();
        let (mut steps, mut free, mut spares) = (Vec::new(), Vec::new(), 0);
        for (index, &Gate(operator, a, b)) in gates.iter().enumerate() {
            let is_last_use = |&wire: &usize| wire >= planes && last_use[wire] == index && !outputs.contains(&wire);
            free.extend(
                [Some(a), (a != b).then_some(b)].into_iter().flatten().filter(is_last_use).map(|wire| slots[wire]),
            );
            let in_place = (0..planes).find(|&plane| outputs[plane] == planes + index && last_use[plane] <= index);
            let result = in_place.map(Slot::Plane).or_else(|| free.pop()).unwrap_or_else(|| {
                spares += 1;
                Slot::Spare(spares - 1)
            });
            slots.push(result);
            steps.push((operator, [slots[a], slots[b], result]));
        }
        for (plane, &wire) in outputs.iter().enumerate().filter(|&(plane, &wire)| slots[wire] != Slot::Plane(plane)) {
            steps.push((Operator::Or, [slots[wire], slots[wire], Slot::Plane(plane)]));
        }
        Self { steps, spares }
    }

    #[inline(always)]
    fn run<V: Vector>(&self, window: &mut [Row], height: usize, planes: usize, rows: Range<usize>) {
        let window = Cell::from_mut(window).as_slice_of_cells();
        for top in rows.clone().step_by(BLOCK) {
            let count = BLOCK.min(rows.end - top);
            let block = |slot: Slot| match slot {
                Slot::Plane(plane) => &window[plane * height + top..][..count],
                Slot::Spare(spare) => &window[planes * height + spare * BLOCK..][..count],
            };
            for &(operator, [a, b, result]) in &self.steps {
                run_gate::<V>(operator, [block(a), block(b), block(result)]);
            }
        }
    }
}
