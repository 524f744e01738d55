//! The engine that rank 0 steps. It holds no cells: it forwards each request to the ranks and merges their answers.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use gigalife_core::{
    Error, Rect, Result, Summary,
    cells::{Bitmap, Raster, Soup},
    hash::{SEEDS, absorb},
};
use gigalife_cpu::{Count, EngineFuture, Layout, Progress, Snapshot, Status, Stepper, Steps, ready};
use gigalife_sim::universe::Split;

use super::{
    messages::{Area, BlockCounts, Blocks, Passed, Piece, Task, total},
    slab::unknown,
    universe::Universe,
};

/// Once a call to the engine's `poll` has run this long, it starts no new pass (a batch of generations).
const POLL: Duration = Duration::from_millis(20);

pub struct Director {
    universe: Arc<Universe>,
    /// The steps of the last request that are still to do.
    steps: Steps,
    /// The most generations that every rank can step between two exchanges of halos.
    deepest: u64,
    /// The length of the last pass (batch of generations), and whether it began on an odd generation under a B0 rule,
    /// whose odd and even generations are stepped differently.
    last: Option<(u64, bool)>,
}

impl Director {
    pub fn new(universe: Arc<Universe>, deepest: u64) -> Self {
        Self { universe, steps: Steps::default(), deepest, last: None }
    }

    fn pass(&mut self) -> Result<Option<Count>> {
        let (from, alternates) = (self.steps.from, self.universe.rule.alternates());
        let depth = self.deepest.min(self.steps.next_stop() - from);
        let (to, pass) = (from + depth, Some((depth, alternates && from % 2 == 1)));
        let was_edited = self.universe.is_edited.swap(false, Ordering::Relaxed);
        let renews = std::mem::replace(&mut self.last, pass) != pass || was_edited;
        let count_every = self.steps.wants_count_at(to).then_some(to);
        let task = Task::Pass { steps: Steps { to, count_every, ..self.steps }, renews };
        // After a failure the ranks are at different generations, so the cells are lost, as with a failed device.
        let slabs: Vec<Passed> = self.universe.ask_all(task).map_err(|error| Error::device(error.message().clone()))?;
        self.steps.from = to;
        if !renews && slabs.iter().all(|slab| slab.was_idle) {
            // No rank had a tile to step, so the same batch of generations would change nothing again, and its repeats
            // are skipped. The last batch before the next stop still runs, since it may have to count the cells.
            self.steps.from += (self.steps.next_stop() - to).saturating_sub(1) / depth * depth;
        }
        let mut count = Count { generation: to, ..Count::default() };
        slabs.iter().for_each(|slab| slab.add_to(&mut count));
        Ok(count_every.map(|_| count))
    }

    fn read_all(&self, rects: &[Rect]) -> Result<Vec<Bitmap>> {
        // For each rank, this map holds the areas that the rank must read, and which of `rects` each area is part of.
        let mut parts: BTreeMap<usize, (Vec<Area>, Vec<usize>)> = BTreeMap::new();
        for (index, &rect) in rects.iter().enumerate() {
            for (rank, part) in self.universe.division.parts(rect) {
                let (areas, owners) = parts.entry(rank).or_default();
                areas.push(part.into());
                owners.push(index);
            }
        }
        let answers: Vec<Vec<Piece>> =
            self.universe.ask(parts.iter().map(|(&rank, (areas, _))| (rank, Task::Read(areas.clone()))))?;
        let mut bitmaps: Vec<Bitmap> = rects.iter().map(|&rect| Bitmap::new(rect)).collect();
        let owners = parts.values().flat_map(|(_, owners)| owners);
        for (piece, &owner) in answers.iter().flatten().zip(owners).filter(|(piece, _)| !piece.is_empty()) {
            let part = piece.to_bitmap();
            bitmaps[owner] = if part.rect() == rects[owner] { part } else { bitmaps[owner].overlaid(&part) };
        }
        Ok(bitmaps)
    }

    fn count_blocks(&self, raster: &mut Raster) -> Result<()> {
        let (origin, level, with_changes) = (raster.origin, raster.level, raster.changed.is_some());
        let blocks_of = |slab: Rect| Some(raster.cells_within(slab)?.blocks(origin, 1 << level, 1 << level));
        let slabs = self.universe.division.slabs.iter().enumerate();
        let parts: Vec<(usize, Rect)> = slabs.filter_map(|(rank, &slab)| Some((rank, blocks_of(slab)?))).collect();
        let answers: Vec<BlockCounts> = self.universe.ask(parts.iter().map(|&(rank, blocks)| {
            let (origin, lights) = ((origin.x, origin.y), raster.tints.as_ref().map(|tints| tints.lights.clone()));
            (rank, Task::CountBlocks(Blocks { origin, level, blocks: blocks.into(), with_changes, lights }))
        }))?;
        for ((_, blocks), BlockCounts { live, changed, tints }) in parts.into_iter().zip(answers) {
            for (nth, block) in blocks.cells().enumerate() {
                raster.add(block, live[nth], changed.get(nth).copied().unwrap_or(0));
                if let Some((index, all)) = raster.index(block).zip(raster.tints.as_mut()) {
                    all.sums[index].iter_mut().zip(tints[nth]).for_each(|(sum, light)| *sum += light);
                }
            }
        }
        Ok(())
    }
}

impl Stepper for Director {
    fn submit(&mut self, steps: Steps) {
        self.steps = steps;
    }

    fn poll(&mut self) -> Result<Progress> {
        let (started, mut counts) = (Instant::now(), Vec::new());
        while self.steps.from < self.steps.to && started.elapsed() < POLL {
            counts.extend(self.pass().inspect_err(|_| self.cancel())?);
        }
        let status = if self.steps.from < self.steps.to { Status::Working } else { Status::Idle };
        Ok(Progress { generation: self.steps.from, queued: self.steps.from, counts, status })
    }

    fn cancel(&mut self) {
        self.steps.to = self.steps.from;
    }

    fn tiles_stepped(&self) -> u64 {
        self.universe.stats().tiles_stepped
    }

    fn occupied(&self) -> EngineFuture<'_, Vec<Rect>> {
        let slabs = self.universe.ask_all::<Vec<Area>>(Task::Occupied);
        ready(slabs.map(|slabs| slabs.into_iter().flatten().map(Rect::from).collect()))
    }

    fn read<'a>(&'a self, rects: &'a [Rect]) -> EngineFuture<'a, Vec<Bitmap>> {
        ready(self.read_all(rects))
    }

    fn population(&self) -> EngineFuture<'_, u128> {
        ready(self.universe.ask_all::<u128>(Task::Population).map(|slabs| slabs.iter().sum()))
    }

    fn summary(&self) -> EngineFuture<'_, Summary> {
        ready(self.universe.ask_all(Task::Summary).map(total))
    }

    fn fingerprint(&self) -> EngineFuture<'_, u64> {
        // A GPU rank hashes its rows without regard to their place in the grid. So the ranks' hashes are chained in
        // order, or else swapping two ranks' cells would give the same fingerprint.
        let chained = |prints: Vec<u64>| {
            let [high, low] = SEEDS.map(|seed| prints.iter().copied().fold(seed, absorb));
            u64::from(high) << 32 | u64::from(low)
        };
        ready(self.universe.ask_all(Task::Fingerprint).map(chained))
    }

    fn layout(&self) -> Option<Layout> {
        None
    }

    fn snapshot(&self) -> EngineFuture<'_, Snapshot> {
        ready(self.universe.snapshot().map(Snapshot::Remote))
    }

    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> EngineFuture<'a, ()> {
        let piece = |part: Rect| Piece::of(&bitmap.cropped(part), self.universe.rule.planes());
        let parts = self.universe.division.parts(bitmap.rect());
        ready(self.universe.edit(parts.map(|(rank, part)| (rank, Task::Write(piece(part))))))
    }

    fn fill(&mut self, rect: Rect, Soup { threshold, keys, .. }: Soup) -> EngineFuture<'_, ()> {
        ready(self.universe.edit_all(Task::Fill { rect: rect.into(), threshold, keys }))
    }

    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> EngineFuture<'a, ()> {
        let Snapshot::Remote(remote) = snapshot else { return ready(Err(unknown())) };
        ready(self.universe.edit_all(Task::Restore(remote.number())))
    }

    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> EngineFuture<'a, ()> {
        ready(self.count_blocks(raster))
    }
}
