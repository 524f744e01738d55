//! Making, undoing and redoing the edits on a timeline.

use super::{Moment, Patch, Timeline};
use crate::{Result, simulation::Simulation};

/// For what lets the newest edits be undone without a replay.
const COVERED_BYTES: usize = 256 << 20;

pub(super) struct Edit {
    pub generation: u64,
    patches: Vec<Patch>,
    /// What each patch covered, while there is room for it.
    covered: Option<Vec<Patch>>,
}

impl Edit {
    fn add(&mut self, simulation: &mut Simulation, patch: Patch, largest_copy: u128) -> Result<()> {
        match (&mut self.covered, patch.covered(simulation, largest_copy)?) {
            (Some(list), Some(covered)) => list.push(covered),
            _ => self.covered = None,
        }
        let applied = patch.apply(simulation);
        self.patches.push(patch);
        applied
    }
}

impl Timeline {
    pub fn can_undo(&self) -> bool {
        self.kept > 0
    }

    pub fn can_redo(&self) -> bool {
        self.kept < self.edits.len()
    }

    /// The generation at which a replay has to stop for an edit.
    pub fn next_edit(&self) -> Option<u64> {
        self.edits[self.applied..self.kept].first().map(|edit| edit.generation)
    }

    /// Makes an edit, or with `continues` adds to the last one. Those that were undone or lie ahead are lost.
    pub fn edit(&mut self, simulation: &mut Simulation, patches: Vec<Patch>, continues: bool) -> Result<()> {
        let generation = simulation.generation();
        self.edits.truncate(self.applied);
        let continued = self.edits.pop_if(|edit| continues && edit.generation == generation);
        let mut edit = continued.unwrap_or(Edit { generation, patches: Vec::new(), covered: Some(Vec::new()) });
        self.snapshots.retain(|moment, _| moment.edits <= self.edits.len());
        let outcome = patches.into_iter().try_for_each(|patch| edit.add(simulation, patch, self.budget.largest_copy));
        self.edits.push(edit);
        self.kept = self.edits.len();
        self.applied = self.kept;
        if outcome.is_err() {
            // The cause is what matters, even if taking back a half-made edit fails too.
            let _ = self.undo(simulation);
            self.edits.truncate(self.kept);
        }
        self.forget_old_covered_cells();
        outcome
    }

    /// This and `redo` return the generation that the caller must now advance to.
    pub fn undo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let Some(last) = self.kept.checked_sub(1) else { return Ok(None) };
        let generation = self.edits[last].generation;
        let is_in_hand = generation == simulation.generation() && self.applied == self.kept;
        self.kept = last;
        match self.edits[last].covered.as_ref().filter(|_| is_in_hand) {
            Some(covered) => {
                self.applied = last;
                covered.iter().rev().try_for_each(|patch| patch.apply(simulation))?;
            }
            None => self.rewind(simulation, Moment { generation, edits: last })?,
        }
        Ok(Some(generation))
    }

    pub fn redo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let Some(generation) = self.edits.get(self.kept).map(|edit| edit.generation) else { return Ok(None) };
        self.kept += 1;
        if generation < simulation.generation() {
            self.rewind(simulation, Moment { generation, edits: self.kept })?;
        } else {
            self.replay_edits(simulation)?;
        }
        Ok(Some(generation))
    }

    pub(super) fn replay_edits(&mut self, simulation: &mut Simulation) -> Result<()> {
        while self.next_edit() == Some(simulation.generation()) {
            self.edits[self.applied].patches.iter().try_for_each(|patch| patch.apply(simulation))?;
            self.applied += 1;
        }
        Ok(())
    }

    fn forget_old_covered_cells(&mut self) {
        let mut room = COVERED_BYTES;
        for edit in self.edits.iter_mut().rev() {
            room = room.saturating_sub(edit.covered.iter().flatten().map(Patch::bytes).sum());
            edit.covered.take_if(|_| room == 0);
        }
    }
}
