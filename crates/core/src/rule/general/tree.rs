//! The `@TREE` of a rule file: a decision tree over the states of a neighbourhood.

use super::Diagram;
use crate::Result;

#[derive(Debug, PartialEq, Eq)]
pub struct Tree {
    /// The tree reads the cells at these offsets, in this order.
    pub offsets: Vec<(i64, i64)>,
    /// Each node maps a cell's state to the index of an earlier node. A node that reads the final cell of `offsets`
    /// maps to the centre cell's next state instead. The root is the last node in the list.
    pub nodes: Vec<Vec<u32>>,
}

impl Tree {
    pub fn next_state(&self, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let child = |node: usize, &(dx, dy): &(i64, i64)| self.nodes[node][usize::from(state_at(dx, dy))] as usize;
        self.offsets.iter().fold(self.nodes.len() - 1, child) as u8
    }

    pub fn diagram(&self, states: u16) -> Result<Diagram> {
        let child = |node: usize, _, state: u8| self.nodes[node][usize::from(state)] as usize;
        Diagram::from_fold(self.offsets.clone(), states, self.nodes.len() - 1, child, |state| state as u8)
    }
}
