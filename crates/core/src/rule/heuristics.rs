//! What the circuit searches share: a greedy score for wires, and random numbers that are the same in every run.

use super::Table;
use crate::hash::mix;

/// The random numbers that guide the search for a rule's circuit, made by hashing a counter. A different sequence would
/// find different circuits, which may be slower: with another generator, the GPU code for B3/S2-i34q was a fifth longer
/// on NVIDIA.
#[derive(Default)]
pub struct Noise(u32);

impl Noise {
    pub fn bits(&mut self) -> u32 {
        self.0 += 1;
        mix(self.0)
    }

    /// Returns a random number from 0 to 1.
    pub fn fraction(&mut self) -> f32 {
        self.bits() as f32 / u32::MAX as f32
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.bits()) * bound as u64) >> 32) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 1..items.len() {
            items.swap(at, self.below(at + 1));
        }
    }
}

/// The random numbers and the count of work done, which all parts of the search for a network of gates share.
pub struct SearchState {
    pub noise: Noise,
    pub work: usize,
}

/// Returns how many bits are still needed to describe the truth table `goal` once `wire` is known, over the
/// neighbourhoods in `care`. Returns `None` if the wire is constant over those neighbourhoods.
pub fn conditional_entropy(goal: Table, care: Table, wire: Table) -> Option<f32> {
    let sides = [care & wire, care & !wire];
    if sides.contains(&Table::NEVER) {
        return None;
    }
    Some(sides.iter().map(|&side| entropy((goal & side).count(), side.count())).sum())
}

/// Returns the number of bits needed to say which `set` cases out of `total` are the true ones.
fn entropy(set: u32, total: u32) -> f32 {
    let term = |part: u32| if part == 0 { 0.0 } else { part as f32 * (total as f32 / part as f32).log2() };
    term(set) + term(total - set)
}
