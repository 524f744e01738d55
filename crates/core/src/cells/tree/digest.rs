//! Computes a quadtree's digest, which is a hash of its live cells' coordinates. A leaf that occurs in several places
//! must therefore be hashed once for each place.

use super::Leaf;
use crate::{
    Digest, Point,
    cells::summary::{row_key, term_of_run},
    hash::SEEDS,
};

/// Hash keys are cached for this many rows of leaves, since a walk of the tree keeps returning to the same rows.
const CACHED_ROWS: usize = 128;

/// The digest hashes each row of cells with a key that depends on the row's position. These are the keys for 32 rows,
/// which all the leaves that lie side by side in those rows share.
#[derive(Clone, Copy)]
struct Keys {
    /// The position for which these hash keys were computed, as the top row's y and the high 32 bits of x / 32. Other
    /// leaves can reuse the keys if both numbers match.
    place: Option<(i64, u32)>,
    /// The digest is two 32-bit hashes with different seeds. For each seed, this holds one hash key for each of a
    /// leaf's 32 rows, in the order in which a leaf stores its rows.
    by_seed: [[u32; 32]; 2],
}

pub struct LeafDigest {
    keys: Vec<Keys>,
    pub sum: Digest,
}

impl Default for LeafDigest {
    fn default() -> Self {
        Self { keys: vec![Keys { place: None, by_seed: [[0; 32]; 2] }; CACHED_ROWS], sum: Digest::default() }
    }
}

impl LeafDigest {
    /// Adds a leaf to the digest. The loops are inlined and have no branch, so they use the caller's SIMD instructions.
    #[inline(always)]
    pub fn add(&mut self, corner: Point, leaf: &Leaf) {
        let (column, keys) = (corner.x >> 5, &mut self.keys[(corner.y >> 5) as usize % CACHED_ROWS]);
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
