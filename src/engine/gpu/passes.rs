//! Schedules passes: many in one submission on a small grid, one in many submissions on a large one.

use std::{ops::Range, time::Instant};

use super::{
    Kernel,
    bands::{Band, Bands},
    job::{Batch, Job, MOST_WORKGROUPS, Program, Workgroups},
    rim::Rim,
};
use crate::{Rect, Result, Topology, geometry::Edges, pace::Pace};

/// Loading and storing a tile costs about as much as this many generations.
const PASS_OVERHEAD: u64 = 8;

/// Slots for indirect dispatches, which bounds the passes in one call. No fewer than there can be bands.
const DISPATCH_SLOTS: usize = 2048;

/// Every finding of `shaders/tiles.wgsl` at once.
const EDITED: u32 = u32::MAX;

/// What decides a pass's effect, besides the cells.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pass {
    depth: u32,
    parity: u32,
}

/// The twin of `Tally` in `shaders/tiles.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tally {
    plans: u32,
    planned: u32,
    stepped: u32,
    broken_subgroups: u32,
}

/// A pass under way, with the tiles that each band has left to step.
struct Unfinished {
    pass: Pass,
    remaining: Vec<Range<u32>>,
}

pub struct Passes {
    pub kernel: Kernel,
    step: Program,
    plan: Option<Program>,
    rim: Option<Rim>,
    tally: wgpu::Buffer,
    findings: wgpu::Buffer,
    awake: wgpu::Buffer,
    dispatches: wgpu::Buffer,
    /// The pass that the findings describe.
    last: Option<Pass>,
    /// How many passes have been planned, and whether cells were edited since the last.
    plans: u32,
    is_edited: bool,
    unfinished: Option<Unfinished>,
    /// In cell updates, counting [`PASS_OVERHEAD`].
    pace: Pace,
    /// For tests: the driver loses the next submission in silence.
    pub drops_next: bool,
    pub tiles_stepped: u64,
}

impl Passes {
    pub fn new(bands: &Bands, topology: &Topology, kernel: Kernel) -> Result<Self> {
        let (gpu, job) = (&bands.gpu, bands.list[0].job);
        let tiles = if kernel.skips { u64::from(job.tiles_across) * u64::from(job.tiles_down) } else { 1 };
        let tally = gpu.storage("the tally", size_of::<Tally>() as u64)?;
        let findings = gpu.storage("the list of tiles", 8 * tiles + 4 * u64::from(job.tiles_down))?;
        let awake = gpu.storage("the list of tiles", 4 * tiles)?;
        let dispatches = gpu.storage("the dispatches", 16 * DISPATCH_SLOTS as u64)?;
        let rim = (kernel.edges == Edges::Twisted).then(|| Rim::new(bands, topology)).transpose()?;
        let rim_cells = rim.as_ref().map_or_else(|| gpu.storage("the rim", 4), |rim| Ok(rim.cells.clone()))?;
        let source = kernel.step_source(bands.source(), gpu.adapter.is_software());
        let step = Program::new(
            gpu,
            "the step kernel",
            source,
            &bands.writing_layout,
            &[&tally, &findings, &awake, &rim_cells],
        )?;
        let plan = || {
            Program::new(
                gpu,
                "the plan kernel",
                kernel.plan_source(bands.source()),
                &bands.reading_layout,
                &[&tally, &findings, &awake, &dispatches],
            )
        };
        let plan = kernel.skips.then(plan).transpose()?;
        let pace = Pace::starting_at(1 << 24);
        Ok(Self {
            kernel,
            step,
            plan,
            rim,
            tally,
            findings,
            awake,
            dispatches,
            last: None,
            plans: 0,
            is_edited: false,
            unfinished: None,
            pace,
            drops_next: false,
            tiles_stepped: 0,
        })
    }

    /// Runs the kernels on the empty grid, band by band. Drivers compile and zero on first use, which
    /// should be neither timed nor in one long submission. False if subgroups are not as the kernel needs.
    pub fn warm_up(&self, bands: &Bands) -> Result<bool> {
        for band in &bands.list {
            let (mut batch, first) = (self.start_batch(bands, 1), self.tiles_of(band).start);
            // Only the first tile is listed, and it is stepped by no generations.
            bands.gpu.queue.write_buffer(
                &self.awake,
                if self.kernel.skips { 4 * u64::from(first) } else { 0 },
                &first.to_le_bytes(),
            );
            self.step(&mut batch, band, 0, Pass { depth: 0, parity: 0 }, first..first + 1, Workgroups::Counted)?;
            if let Some(plan) = &self.plan {
                batch.dispatch(plan, &band.reading[0], Job { first, count: 1, ..band.job }, Workgroups::Covering)?;
            }
            if self.read_tally(bands, batch.finish())?.broken_subgroups != 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Notes that the cells of a rectangle were replaced.
    pub fn edited(&mut self, bands: &Bands, rect: Rect) {
        (self.unfinished, self.is_edited) = (None, true);
        if self.kernel.skips {
            let (job, shape) = (bands.list[0].job, self.kernel.shape);
            let tiles = rect.blocks(bands.grid.corner(), shape.tile_width().into(), shape.tile_height().into());
            let marks = vec![EDITED; tiles.width() as usize];
            for row in tiles.rows() {
                let index =
                    (bands.side as i64 * i64::from(job.tiles_down) + row) * i64::from(job.tiles_across) + tiles.left;
                bands.gpu.queue.write_buffer(&self.findings, 4 * index as u64, bytemuck::cast_slice(&marks));
            }
        }
    }

    pub fn advance_some(&mut self, bands: &mut Bands, generation: u64, limit: u64) -> Result<u64> {
        if let Some(unfinished) = self.unfinished.take().filter(|unfinished| u64::from(unfinished.pass.depth) <= limit)
        {
            return self.resume(bands, unfinished);
        }
        let depth = limit.min(self.kernel.shape.depth.into());
        let alternates = self.kernel.alternates;
        let pass = |index: u64| Pass {
            depth: depth as u32,
            parity: u32::from(alternates && (generation + index * depth) % 2 == 1),
        };
        let tiles = u64::from(bands.list[0].job.tiles_across) * u64::from(bands.list[0].job.tiles_down);
        let affordable =
            if tiles > MOST_WORKGROUPS.into() { 0 } else { self.pace.units() / (tiles * self.tile_cost(depth as u32)) };
        let passes: Vec<Pass> =
            (0..affordable.min(limit / depth).min((DISPATCH_SLOTS / bands.list.len()) as u64)).map(pass).collect();
        if passes.is_empty() {
            let unfinished = self.begin(bands, pass(0))?;
            return self.resume(bands, unfinished);
        }
        let is_asleep = self.run_whole(bands, &passes)? == 0 && pass(0) == pass(1);
        Ok(if is_asleep { limit / depth } else { passes.len() as u64 } * depth)
    }

    fn tile_cost(&self, depth: u32) -> u64 {
        let shape = self.kernel.shape;
        u64::from(shape.tile_width() * shape.lanes * shape.rows) * (u64::from(depth) + PASS_OVERHEAD)
    }

    fn tiles_of(&self, band: &Band) -> Range<u32> {
        let (rows, height) = (band.rows(), self.kernel.shape.tile_height());
        rows.start / height * band.job.tiles_across..rows.end.div_ceil(height) * band.job.tiles_across
    }

    fn start_batch<'a>(&self, bands: &'a Bands, slots: usize) -> Batch<'a> {
        bands.gpu.queue.write_buffer(&self.tally, 0, bytemuck::bytes_of(&Tally::default()));
        bands.gpu.queue.write_buffer(&self.dispatches, 0, bytemuck::cast_slice(&vec![[0u32, 1, 1, 0]; slots]));
        bands.batch()
    }

    /// Records what comes before a pass's steps. Its plans go to the slots from `slot` on.
    fn prepare(
        &mut self,
        bands: &Bands,
        batch: &mut Batch,
        side: usize,
        pass: Pass,
        slot: Option<usize>,
    ) -> Result<()> {
        bands.refresh_halos(batch, side);
        if let Some(rim) = &self.rim {
            rim.gather(bands, batch, side)?;
        }
        // A pass that is abandoned leaves the other texture in no known state.
        let differs = self.last.take() != Some(pass);
        let Some(plan) = &self.plan else { return Ok(()) };
        self.plans = self.plans.wrapping_add(1);
        let b = [self.plans, std::mem::take(&mut self.is_edited).into(), 0, 0];
        bands.list.iter().zip(slot.unwrap_or(0)..).try_for_each(|(band, own_slot)| {
            let (tiles, a) =
                (self.tiles_of(band), [side as u32, differs.into(), own_slot as u32, slot.is_some().into()]);
            batch.dispatch(
                plan,
                &band.reading[side],
                Job { first: tiles.start, count: tiles.len() as u32, a, b, ..band.job },
                Workgroups::Covering,
            )
        })
    }

    fn step(
        &self,
        batch: &mut Batch,
        band: &Band,
        side: usize,
        pass: Pass,
        tiles: Range<u32>,
        workgroups: Workgroups,
    ) -> Result<()> {
        let job = Job {
            first: tiles.start,
            count: tiles.len() as u32,
            a: [side as u32, pass.depth, pass.parity, 0],
            ..band.job
        };
        batch.dispatch(&self.step, &band.writing[side], job, workgroups)
    }

    /// The host learns nothing between these passes: each steps the tiles that its plan listed.
    /// Returns how many that was in all.
    fn run_whole(&mut self, bands: &mut Bands, passes: &[Pass]) -> Result<u64> {
        let (started, per_pass) = (Instant::now(), bands.list.len());
        let mut batch = self.start_batch(bands, passes.len() * per_pass);
        let mut expected = Tally::default();
        for (index, &pass) in passes.iter().enumerate() {
            let side = (bands.side + index) % 2;
            self.prepare(bands, &mut batch, side, pass, Some(index * per_pass))?;
            for (band, slot) in bands.list.iter().zip(index * per_pass..) {
                let tiles = self.tiles_of(band);
                let workgroups = if self.kernel.skips {
                    expected.plans += 1;
                    Workgroups::Indirect(&self.dispatches, 16 * slot as u64)
                } else {
                    expected.stepped += tiles.len() as u32;
                    Workgroups::Counted
                };
                self.step(&mut batch, band, side, pass, tiles, workgroups)?;
            }
            self.last = Some(pass);
        }
        let stepped = self.confirm(bands, batch, expected)?;
        self.pace.record(stepped * self.tile_cost(passes[0].depth), started.elapsed());
        bands.side = (bands.side + passes.len()) % 2;
        Ok(stepped)
    }

    /// Plans a pass, and reads back only how many tiles each band has to step.
    fn begin(&mut self, bands: &Bands, pass: Pass) -> Result<Unfinished> {
        let mut batch = self.start_batch(bands, bands.list.len());
        self.prepare(bands, &mut batch, bands.side, pass, None)?;
        let plans = if self.kernel.skips { bands.list.len() as u32 } else { 0 };
        self.confirm(bands, batch, Tally { plans, ..Tally::default() })?;
        let mut remaining: Vec<Range<u32>> = bands.list.iter().map(|band| self.tiles_of(band)).collect();
        if self.kernel.skips {
            let dispatches = bands.gpu.read_words(bands.gpu.encoder(), &self.dispatches, 4 * remaining.len())?;
            remaining
                .iter_mut()
                .zip(dispatches.chunks(4))
                .for_each(|(tiles, dispatch)| tiles.end = tiles.start + dispatch[0]);
        }
        Ok(Unfinished { pass, remaining })
    }

    fn resume(&mut self, bands: &mut Bands, mut unfinished: Unfinished) -> Result<u64> {
        let (started, pass) = (Instant::now(), unfinished.pass);
        let affordable = (self.pace.units() / self.tile_cost(pass.depth)).clamp(2, MOST_WORKGROUPS.into()) as u32;
        let mut batch = self.start_batch(bands, 1);
        let mut expected = Tally::default();
        for (band, tiles) in bands.list.iter().zip(&mut unfinished.remaining) {
            let count = (tiles.len() as u32).min(affordable - expected.stepped);
            if count > 0 {
                self.step(&mut batch, band, bands.side, pass, tiles.start..tiles.start + count, Workgroups::Counted)?;
                tiles.start += count;
                expected.stepped += count;
            }
        }
        let stepped = self.confirm(bands, batch, expected)?;
        self.pace.record(stepped * self.tile_cost(pass.depth), started.elapsed());
        if unfinished.remaining.iter().any(|tiles| !tiles.is_empty()) {
            self.unfinished = Some(unfinished);
            return Ok(0);
        }
        self.last = Some(pass);
        bands.side = 1 - bands.side;
        Ok(pass.depth.into())
    }

    fn read_tally(&self, bands: &Bands, encoder: wgpu::CommandEncoder) -> Result<Tally> {
        Ok(bytemuck::cast_slice(&bands.gpu.read_words(encoder, &self.tally, size_of::<Tally>() / 4)?)[0])
    }

    /// Runs a batch, checks that all of it happened, and returns how many tiles it stepped.
    fn confirm(&mut self, bands: &Bands, batch: Batch, expected: Tally) -> Result<u64> {
        let encoder = batch.finish();
        let encoder = if std::mem::take(&mut self.drops_next) { bands.gpu.encoder() } else { encoder };
        let tally = self.read_tally(bands, encoder)?;
        if tally.broken_subgroups != 0 {
            return Err(bands.gpu.fail("the GPU driver changed the subgroup size of the step kernel"));
        }
        if tally.plans != expected.plans || tally.stepped != expected.stepped + tally.planned {
            return Err(bands.gpu.fail("the GPU driver dropped a pass without reporting it"));
        }
        self.tiles_stepped += u64::from(tally.stepped);
        Ok(tally.stepped.into())
    }
}
