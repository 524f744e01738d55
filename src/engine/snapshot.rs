//! A copy of the cells as an engine stores them, which is quick to take, compare and put back.

use std::collections::BTreeMap;

use crate::Point;

/// Only the kind of engine that took it can read it. There, equal cells give equal snapshots.
#[derive(Default, PartialEq, Eq)]
pub struct Snapshot {
    /// Those that hold a live cell, by a position of the engine's choosing.
    pub parts: BTreeMap<Point, Vec<u64>>,
}

impl Snapshot {
    pub fn bytes(&self) -> u128 {
        self.parts.values().map(|words| 8 * words.len() as u128 + 64).sum()
    }
}
