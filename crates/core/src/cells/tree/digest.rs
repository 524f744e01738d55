//! A tree's digest. It depends on where each cell is, so every leaf is visited wherever it lies.

use super::Leaf;
use crate::{
    Digest, Point,
    cells::census::{row_key, term_of_run},
    hash::SEEDS,
};

/// Rows of leaves whose keys are remembered. A walk keeps coming back to the same few.
const REMEMBERED_ROWS: usize = 128;

/// What the leaves of one row share.
#[derive(Clone, Copy)]
struct Keys {
    /// The top row, and the high half of the column.
    place: Option<(i64, u32)>,
    /// For each seed, in the order of a leaf's rows.
    by_seed: [[u32; 32]; 2],
}

pub struct LeafDigest {
    keys: Vec<Keys>,
    pub sum: Digest,
}

impl Default for LeafDigest {
    fn default() -> Self {
        Self { keys: vec![Keys { place: None, by_seed: [[0; 32]; 2] }; REMEMBERED_ROWS], sum: Digest::default() }
    }
}

impl LeafDigest {
    /// It is inlined, and its loops have no branch, so that they become the SIMD of its caller.
    #[inline(always)]
    pub fn add(&mut self, corner: Point, leaf: &Leaf) {
        let (column, keys) = (corner.x >> 5, &mut self.keys[(corner.y >> 5) as usize % REMEMBERED_ROWS]);
        let place = Some((corner.y, (column >> 32) as u32));
        if keys.place != place {
            keys.place = place;
            for (keys, seed) in keys.by_seed.iter_mut().zip(SEEDS) {
                for (index, key) in keys.iter_mut().enumerate() {
                    *key = row_key(seed, corner.y + (index % 4 * 8 + index / 4) as i64, column);
                }
            }
        }
        for (sum, keys) in self.sum.0.iter_mut().zip(&keys.by_seed) {
            let mut terms = 0u32;
            for (&key, &cells) in keys.iter().zip(leaf.0.as_flattened()) {
                terms = terms.wrapping_add(term_of_run(key, column as u32, cells));
            }
            *sum = sum.wrapping_add(terms);
        }
    }
}
