//! Hensel's letters, which name the arrangements of a cell's neighbours up to symmetry.

use super::table::{E, MOORE, N, NE, NW, S, SE, SW, W};

const CLOCKWISE: [usize; 8] = [N, NE, E, SE, S, SW, W, NW];

/// One arrangement for each letter of the counts up to 4. Higher counts name their dead neighbours.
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

/// The letters of a count in alphabetical order, each with one of its arrangements.
pub fn letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    ARRANGEMENTS
        .into_iter()
        .filter(move |(_, cells)| cells.count_ones() == count.min(8 - count))
        .map(move |(letter, cells)| (letter, if count > 4 { MOORE - cells } else { cells }))
}

/// The rotations and reflections of an arrangement.
pub fn symmetries(cells: usize) -> impl Iterator<Item = usize> {
    (0..8).map(move |symmetry| {
        let moved = |at: usize| CLOCKWISE[(2 * symmetry + if symmetry < 4 { at } else { 8 - at }) % 8];
        (0..8).filter(|&at| cells & CLOCKWISE[at] != 0).map(moved).sum()
    })
}

/// The letter of an arrangement. Those of 0 and 8 neighbours have none.
pub fn letter_of(cells: usize) -> Option<char> {
    letters(cells.count_ones())
        .find(|&(_, sample)| symmetries(sample).any(|turned| turned == cells))
        .map(|(letter, _)| letter)
}
