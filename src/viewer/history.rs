//! The past of a universe: snapshots, and the edits between them. Any moment can be replayed from those.

use std::time::{Duration, Instant};

use crate::{
    Rect, Result, Simulation,
    cells::{Bitmap, Cells, Soup, Tiles},
    simulation::timeline::least_missed,
};

/// For snapshots after the first, and for what lets an edit be undone without a replay.
const BUDGET: usize = 1 << 30;
const MOST_SNAPSHOTS: usize = 64;

/// Copying more than this at once would stall the window. The past of a larger universe is replayed from its start.
const LARGEST_COPY: u128 = 1 << 28;

/// Stepping time between snapshots, and so about the longest that stepping back takes.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(300);

pub enum Paint {
    Cells(Tiles),
    Soup(Soup),
}

/// What a rectangle is to hold.
pub struct Patch {
    pub rect: Rect,
    pub paint: Paint,
}

struct SoupIn(Soup, Rect);

impl Cells for SoupIn {
    fn occupied(&self) -> Vec<Rect> {
        vec![self.1]
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        let aligned = self.0.bitmap(self.1, rect);
        Ok(Bitmap::from_words(rect, |start| aligned.word(start)))
    }
}

impl Patch {
    fn apply(&self, simulation: &mut Simulation) -> Result<()> {
        match &self.paint {
            Paint::Cells(cells) => simulation.replace(self.rect, cells),
            &Paint::Soup(soup) if Some(self.rect) == simulation.topology().grid() => simulation.fill(soup),
            &Paint::Soup(soup) => simulation.replace(self.rect, &SoupIn(soup, self.rect)),
        }
    }

    /// What a rectangle holds now, if that is cheap to copy.
    fn copy(simulation: &Simulation, rect: Rect) -> Result<Option<Self>> {
        let occupied: u128 = simulation
            .occupied()
            .iter()
            .filter_map(|part| part.intersection(rect))
            .map(|part| part.area().max(4096))
            .sum();
        (occupied <= LARGEST_COPY)
            .then(|| Ok(Self { rect, paint: Paint::Cells(Tiles::copy_of(simulation, rect)?) }))
            .transpose()
    }

    fn bytes(&self) -> usize {
        if let Paint::Cells(cells) = &self.paint { cells.bytes() } else { 0 }
    }
}

struct Edit {
    generation: u64,
    patches: Vec<Patch>,
    /// What each patch covered, while the budget allows.
    covered: Option<Vec<Patch>>,
}

struct Snapshot {
    generation: u64,
    /// How many edits it includes.
    edits: usize,
    cells: Patch,
}

pub struct History {
    /// The first is the start, which is always kept.
    snapshots: Vec<Snapshot>,
    edits: Vec<Edit>,
    /// The edits that are not undone, and those of them that a replay has reached.
    kept: usize,
    applied: usize,
    /// The stepping time at which the next snapshot is due.
    next_snapshot: Duration,
}

impl History {
    pub fn new(simulation: &Simulation) -> Result<Self> {
        let paint = simulation
            .fresh_soup()
            .map_or_else(|| simulation.copy_cells().map(Paint::Cells), |soup| Ok(Paint::Soup(soup)))?;
        let start = Snapshot {
            generation: simulation.generation(),
            edits: 0,
            cells: Patch { rect: simulation.topology().extent(), paint },
        };
        Ok(Self { snapshots: vec![start], edits: Vec::new(), kept: 0, applied: 0, next_snapshot: SNAPSHOT_INTERVAL })
    }

    pub fn start(&self) -> u64 {
        self.snapshots[0].generation
    }

    pub fn edit_count(&self) -> usize {
        self.kept
    }

    pub fn can_redo(&self) -> bool {
        self.kept < self.edits.len()
    }

    /// The generation at which a replay has to stop for an edit.
    pub fn next_edit(&self) -> Option<u64> {
        self.edits[self.applied..self.kept].first().map(|edit| edit.generation)
    }

    /// Makes an edit, or with `continues` adds to the last one.
    pub fn edit(&mut self, simulation: &mut Simulation, patches: Vec<Patch>, continues: bool) -> Result<()> {
        self.kept = self.applied;
        self.edits.truncate(self.kept);
        let continued = self.edits.pop_if(|edit| continues && edit.generation == simulation.generation());
        let mut edit = continued.unwrap_or(Edit {
            generation: simulation.generation(),
            patches: Vec::new(),
            covered: Some(Vec::new()),
        });
        self.snapshots.retain(|snapshot| snapshot.edits <= self.edits.len());
        let outcome = patches.into_iter().try_for_each(|patch| {
            let covered = Patch::copy(simulation, patch.rect)?;
            edit.covered = edit.covered.take().zip(covered).map(|(mut list, covered)| {
                list.push(covered);
                list
            });
            let applied = patch.apply(simulation);
            edit.patches.push(patch);
            applied
        });
        self.edits.push(edit);
        (self.kept, self.applied) = (self.edits.len(), self.edits.len());
        if outcome.is_err() {
            // The cause is what matters, even if taking back a half-made edit fails too.
            let _ = self.undo(simulation);
            self.edits.truncate(self.kept);
        }
        self.keep_to_budget();
        outcome
    }

    /// This and `redo` return the generation that the caller must now advance to.
    pub fn undo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let Some(last) = self.kept.checked_sub(1) else { return Ok(None) };
        let Edit { generation, covered, .. } = &self.edits[last];
        let generation = *generation;
        match covered.as_ref().filter(|_| generation == simulation.generation() && self.applied == self.kept) {
            Some(covered) => {
                (self.kept, self.applied) = (last, last);
                covered.iter().rev().try_for_each(|patch| patch.apply(simulation))?;
            }
            None => self.rewind(simulation, generation, last)?,
        }
        Ok(Some(generation))
    }

    pub fn redo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let Some(generation) = self.edits.get(self.kept).map(|edit| edit.generation) else { return Ok(None) };
        if generation < simulation.generation() {
            self.rewind(simulation, generation, self.kept + 1)?;
        } else {
            self.kept += 1;
            self.replay_edits(simulation)?;
        }
        Ok(Some(generation))
    }

    /// Edits made after that generation are undone, and can be redone.
    pub fn go_back(&mut self, simulation: &mut Simulation, generation: u64) -> Result<()> {
        self.rewind(
            simulation,
            generation,
            self.edits[..self.kept].partition_point(|edit| edit.generation <= generation),
        )
    }

    /// Restores the last snapshot on the way to this generation with this many edits.
    fn rewind(&mut self, simulation: &mut Simulation, generation: u64, edits: usize) -> Result<()> {
        let is_on_the_way = |snapshot: &&Snapshot| {
            let next_edit = self.edits[..edits].get(snapshot.edits).map_or(generation, |edit| edit.generation);
            snapshot.edits <= edits && snapshot.generation <= next_edit
        };
        let snapshot = self
            .snapshots
            .iter()
            .filter(is_on_the_way)
            .max_by_key(|snapshot| (snapshot.generation, snapshot.edits))
            .unwrap_or(&self.snapshots[0]);
        self.kept = edits;
        self.applied = snapshot.edits;
        simulation.set_generation(snapshot.generation);
        snapshot.cells.apply(simulation)?;
        self.replay_edits(simulation)
    }

    fn replay_edits(&mut self, simulation: &mut Simulation) -> Result<()> {
        while self.next_edit() == Some(simulation.generation()) {
            self.edits[self.applied].patches.iter().try_for_each(|patch| patch.apply(simulation))?;
            self.applied += 1;
        }
        Ok(())
    }

    /// To be called whenever the generation has advanced.
    pub fn advanced(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.replay_edits(simulation)?;
        if simulation.stepping_time() < self.next_snapshot {
            return Ok(());
        }
        let started = Instant::now();
        if let Some(cells) = Patch::copy(simulation, simulation.topology().extent())? {
            self.snapshots.push(Snapshot { generation: simulation.generation(), edits: self.applied, cells });
            self.keep_to_budget();
        }
        self.next_snapshot = simulation.stepping_time() + SNAPSHOT_INTERVAL.max(20 * started.elapsed());
        Ok(())
    }

    fn keep_to_budget(&mut self) {
        let mut room = BUDGET / 4;
        for edit in self.edits.iter_mut().rev() {
            room = room.saturating_sub(edit.covered.iter().flatten().map(Patch::bytes).sum());
            edit.covered.take_if(|_| room == 0);
        }
        while self.snapshots.len() > MOST_SNAPSHOTS
            || self.snapshots[1..].iter().map(|snapshot| snapshot.cells.bytes()).sum::<usize>() > BUDGET - BUDGET / 4
        {
            let generations: Vec<u64> = self.snapshots.iter().map(|snapshot| snapshot.generation).collect();
            self.snapshots.remove(least_missed(&generations));
        }
    }
}
