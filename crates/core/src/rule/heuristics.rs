//! What the circuit searches share: a greedy score for wires, and random numbers that are the same in every run.

use fastrand::Rng;

use super::Table;

/// Returns the random numbers for a circuit search. The seed is fixed, so that a rule always gets the same circuit.
/// Another seed would change a circuit's size by about a gate, and this one does well on common rules such as HighLife.
pub fn seeded_noise() -> Rng {
    Rng::with_seed(5)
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
