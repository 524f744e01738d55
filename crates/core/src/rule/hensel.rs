//! Hensel's letters, which name the arrangements of a cell's neighbours up to symmetry.

use super::{
    Table,
    table::{CENTRE, E, HEXAGONAL, MOORE, N, NE, NW, S, SE, SW, W},
};

const CLOCKWISE: [usize; 8] = [N, NE, E, SE, S, SW, W, NW];

/// One sample arrangement of live neighbours for each Hensel letter of the counts 1 to 4. A letter of a count `n` from
/// 5 to 7 means the complement of the same letter's arrangement for the count `8 - n`.
#[rustfmt::skip]
const ARRANGEMENTS: [(char, usize); 31] = [
    ('c', NE), ('e', N),
    ('a', N + NE), ('c', NE + SE), ('e', N + E), ('i', N + S), ('k', N + SE), ('n', NE + SW),
    ('a', N + NE + E), ('c', NE + SE + SW), ('e', N + E + S), ('i', NW + N + NE), ('j', N + NE + W),
    ('k', N + E + SW), ('n', N + NE + SE), ('q', N + NE + SW), ('r', N + NE + S), ('y', N + SE + SW),
    ('a', N + NE + E + SE), ('c', NE + SE + SW + NW), ('e', N + E + S + W), ('i', N + NE + SE + S),
    ('j', N + NE + S + W), ('k', N + NE + SE + W), ('n', NW + N + NE + SE), ('q', N + NE + E + SW),
    ('r', N + NE + E + S), ('t', NW + N + NE + S), ('w', N + NE + SW + W), ('y', N + NE + SE + SW),
    ('z', N + NE + S + SW),
];

/// Returns the Hensel letters of a neighbour count in alphabetical order, each with a sample arrangement.
pub fn letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    ARRANGEMENTS
        .into_iter()
        .filter(move |(_, cells)| cells.count_ones() == count.min(8 - count))
        .map(move |(letter, cells)| (letter, if count > 4 { MOORE - cells } else { cells }))
}

/// Returns the eight rotations and reflections of an arrangement of neighbours.
pub fn symmetries(cells: usize) -> impl Iterator<Item = usize> {
    (0..8).map(move |symmetry| {
        let moved = |at: usize| CLOCKWISE[(2 * symmetry + if symmetry < 4 { at } else { 8 - at }) % 8];
        (0..8).filter(|&at| cells & CLOCKWISE[at] != 0).map(moved).sum()
    })
}

/// Returns the Hensel letter of an arrangement of neighbours. The counts 0 and 8 have no letters.
pub fn letter_of(cells: usize) -> Option<char> {
    letters(cells.count_ones())
        .find(|&(_, sample)| symmetries(sample).any(|turned| turned == cells))
        .map(|(letter, _)| letter)
}

const HEXAGON: [usize; 6] = [N, E, SE, S, W, NW];

/// Returns the letter of an arrangement of the six hexagonal neighbours. Only the counts 2 to 4 have letters.
pub fn hexagonal_letter_of(cells: usize) -> Option<char> {
    let cells = if cells.count_ones() == 4 { HEXAGONAL - cells } else { cells };
    let pairs_apart =
        |gap: usize| (0..6).filter(|&at| cells & HEXAGON[at] != 0 && cells & HEXAGON[(at + gap) % 6] != 0).count();
    match (cells.count_ones(), pairs_apart(1), pairs_apart(2)) {
        (2, 1, _) | (3, 2, _) => Some('o'),
        (2, 0, 1) | (3, 1, _) => Some('m'),
        (2 | 3, _, _) => Some('p'),
        _ => None,
    }
}

/// Returns whether a rule depends only on the six hexagonal neighbours, and is unchanged by a 60° rotation.
pub fn is_hexagonal(table: &Table) -> bool {
    let turned =
        |index: usize| -> usize { (0..6).filter(|&at| index & HEXAGON[at] != 0).map(|at| HEXAGON[(at + 1) % 6]).sum() };
    table.counts(MOORE).is_none() && *table == Table::from_fn(|index| table.get(turned(index) | index & CENTRE))
}
