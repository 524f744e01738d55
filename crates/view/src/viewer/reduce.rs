//! Converts cells to a rule that has fewer states.

use gigalife_core::{Rule, cells::Tiles, numbers::grouped, rule::general::Family};

/// The state that replaces `state` when a cell moves from one rule to another that may lack it.
pub fn reduced(state: u8, from: Option<Rule>, to: Rule) -> u8 {
    let family = from.and_then(|rule| rule.general()).map(|general| &general.definition.family);
    match family {
        _ if u16::from(state) < to.states() => state,
        // Under rules such as LifeHistory the odd states are alive, and the rest of a state is only annotation.
        _ if from.and_then(Rule::without_marks).is_some() => state % 2,
        // Under Generations and Larger than Life rules the higher states are dying cells, so they become dead.
        Some(Family::Generations(_) | Family::LongRange(_)) => 0,
        _ => (to.states() - 1) as u8,
    }
}

/// Replaces the states that a rule lacks. Returns a note for the user if any cell changed.
pub fn reduce(cells: &mut Tiles, from: Option<Rule>, to: Rule) -> Option<String> {
    if u16::from(cells.highest_state()) < to.states() {
        return None;
    }
    let table: Vec<u8> = (0..=u8::MAX).map(|state| reduced(state, from, to)).collect();
    let (mut emptied, mut lowered, mut lowered_to) = (0u64, 0u64, 0);
    let new_cell = |(cell, state): (_, u8)| {
        let new = table[usize::from(state)];
        if new == 0 {
            emptied += 1;
        } else if new != state {
            lowered += 1;
            lowered_to = new;
        }
        (cell, new)
    };
    *cells = cells.live_states().map(new_cell).collect();
    let outcomes = [(emptied, 0), (lowered, lowered_to)].into_iter().filter(|&(count, _)| count > 0);
    let outcomes: Vec<String> =
        outcomes.map(|(count, state)| format!("{} went to state {state}", grouped(count))).collect();
    Some(format!(
        "{to} has no state above {}: of the cells in those states, {}",
        to.states() - 1,
        outcomes.join(" and ")
    ))
}
