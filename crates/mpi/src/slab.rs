//! A slab is one MPI rank's rows of a universe, stepped by that rank's own engine.

use std::collections::BTreeMap;

use gigalife_core::{
    Error, Rect, Result, Rule, Topology,
    cells::{Raster, Soup, Tints, occupied_strips},
};
use gigalife_cpu::{Count, Engine, Snapshot, Status, Steps};
use gigalife_sim::{
    block_on,
    universe::{Backend, Stats},
};

use super::{
    division::Division,
    halos::Halos,
    link::Link,
    messages::{Area, BlockCounts, Blocks, Passed, Piece, Tally, Task, encode},
};

pub struct Slab {
    pub backend: Backend,
    pub rule: Rule,
    pub topology: Topology,
    pub rows: Rect,
    pub halos: Halos,
}

/// A snapshot of one rank's rows, with the grid from whose corner the positions in the snapshot are measured.
pub struct Kept(pub Snapshot, Topology);

impl Slab {
    /// Performs a task, and returns the encoded answer.
    pub fn perform(&mut self, task: Task, link: &mut Link, kept: &mut BTreeMap<u64, Kept>) -> Result<Vec<u8>> {
        Ok(match task {
            Task::Connect(depth) => {
                let division = Division::new(self.topology, link.place.ranks);
                self.halos = Halos::new(&division, link.place.rank, depth, self.rule.planes());
                Vec::new()
            }
            Task::Pass { steps, renews } => encode(&self.pass(link, steps, renews)?),
            Task::Stats => encode(&Stats { bytes_sent: link.bytes_sent, ..self.backend.stats() }),
            Task::Occupied => encode(&Vec::from_iter(self.occupied()?.into_iter().map(Area::from))),
            Task::Read(areas) => {
                let rects: Vec<Rect> = areas.into_iter().map(Rect::from).collect();
                let bitmaps = block_on(self.backend.ask(|engine| engine.read(&rects)))?;
                encode(&Vec::from_iter(bitmaps.iter().map(|bitmap| Piece::of(bitmap, self.rule.planes()))))
            }
            Task::Population => encode(&block_on(self.backend.ask(|engine| engine.population()))?),
            Task::Summary => encode(&Tally::from(block_on(self.backend.ask(|engine| engine.summary()))?)),
            Task::Fingerprint => encode(&block_on(self.backend.ask(|engine| engine.fingerprint()))?),
            Task::Snapshot(number) => {
                let snapshot = block_on(self.backend.ask(|engine| engine.snapshot()))?;
                // A GPU snapshot measures positions from the corner of this rank's rows, and a CPU snapshot from the
                // corner of the whole grid.
                let grid =
                    if self.backend.engine == Engine::Gpu { self.topology.cut_to(self.rows) } else { self.topology };
                encode(&kept.entry(number).or_insert(Kept(snapshot, grid)).0.bytes())
            }
            Task::Restore(number) => encode(&self.restore(kept.get(&number).ok_or_else(unknown)?)?),
            Task::Write(piece) => {
                let bitmap = piece.to_bitmap();
                encode(&block_on(self.backend.edit(|engine| engine.write(&bitmap)))?)
            }
            Task::Fill { rect, threshold, keys } => encode(&block_on(
                self.backend.edit(|engine| engine.fill(rect.into(), Soup { threshold, keys, patch: None })),
            )?),
            Task::CountBlocks(blocks) => encode(&self.count_blocks(blocks)?),
            Task::WriteRows(file) => encode(&Tally::from(self.write_rows(&file)?)),
            Task::ReadRows(file) => encode(&self.read_rows(&file)?),
        })
    }

    /// Exchanges halos, and steps one batch of generations. The exchange happens even after an error, since other ranks
    /// would otherwise wait for ever.
    fn pass(&mut self, link: &mut Link, steps: Steps, renews: bool) -> Result<Passed> {
        let mut edges = block_on(self.backend.ask(|engine| engine.read(&self.halos.edges)));
        self.halos.send(link, edges.as_mut().map(std::mem::take).unwrap_or_default(), renews);
        let tiles_before = self.backend.stepper.tiles_stepped();
        self.backend.stepper.submit(steps);
        let interior = edges.and_then(|_| self.step());
        let changes = self.halos.receive(link)?;
        interior?;
        self.backend.stepper.as_slab().ok_or_else(unknown)?.take_halos(&changes);
        let count = self.step()?;
        Ok(Passed::new(self.backend.stepper.tiles_stepped() == tiles_before, count))
    }

    /// Runs the engine until it needs the incoming halos, or has finished its batch of generations.
    fn step(&mut self) -> Result<Option<Count>> {
        loop {
            let mut progress = self.backend.stepper.poll()?;
            if progress.status == Status::Idle || self.backend.stepper.as_slab().is_some_and(|slab| slab.awaits_halos())
            {
                return Ok(progress.counts.pop());
            }
            if progress.status == Status::Blocked {
                block_on(self.backend.wait())?;
            }
        }
    }

    /// Lists the occupied areas, merged into strips to keep the message short: the CPU reports every tile separately.
    fn occupied(&self) -> Result<Vec<Rect>> {
        let strips = occupied_strips(block_on(self.backend.ask(|engine| engine.occupied()))?, self.rows, 0);
        Ok(strips.into_iter().flat_map(|(_, rects)| rects).filter_map(|rect| rect.intersection(self.rows)).collect())
    }

    fn restore(&mut self, Kept(snapshot, grid): &Kept) -> Result<()> {
        let Some(own) = self.backend.stepper.layout().filter(|&own| Some(own) != snapshot.layout()) else {
            return block_on(self.backend.edit(|engine| engine.restore(snapshot)));
        };
        let empty = Snapshot::Parts(own, BTreeMap::new());
        block_on(self.backend.edit(|engine| engine.restore(&empty)))?;
        for bitmap in snapshot.bitmaps(*grid) {
            block_on(self.backend.edit(|engine| engine.write(&bitmap)))?;
        }
        Ok(())
    }

    fn count_blocks(&self, Blocks { origin, level, blocks, with_changes, lights }: Blocks) -> Result<BlockCounts> {
        let mut raster = Raster::new(origin.into(), level, blocks.into(), with_changes);
        raster.tints = lights.map(|lights| Tints { lights, sums: vec![[0.0; 3]; raster.live.len()] });
        block_on(self.backend.ask(|engine| engine.count_into(&mut raster)))?;
        let tints = raster.tints.map(|tints| tints.sums).unwrap_or_default();
        Ok(BlockCounts { live: raster.live, changed: raster.changed.unwrap_or_default(), tints })
    }
}

pub fn unknown() -> Error {
    Error::device("the rank holds no such slab or snapshot")
}
