//! Records the dispatches that advance the grid: of the plan kernel, which lists the tiles that may change, and of the
//! step kernel, which steps them.

use std::ops::Range;

use gigalife_core::{Result, Topology, geometry::Edges};

use super::{
    measurer::Measurer,
    scheduler::{MOST_DISPATCHES, MOST_PASSES},
    tiling::{Section, TileBox, Tiling},
    work::{Pass, Slice, Start, TileSelection, Work},
};
use crate::{
    Batch, InFlight, Program, Purpose, Readback, Submission, Workgroups,
    engine::{
        Kernel,
        bands::Bands,
        jobs::{Measure, PlanJob, StepJob, Tally},
        kernel::PLAN_TILES,
        rim::Rim,
    },
};

/// The initial workgroup counts (x, y, z) of an indirect dispatch. A kernel adds the number of tiles that need stepping
/// to x.
const EMPTY_DISPATCH: [u32; 3] = [0, 1, 1];
const DISPATCH_BYTES: u64 = size_of_val(&EMPTY_DISPATCH) as u64;

/// The data read back from a submission.
pub struct Results<'a> {
    /// The kernels' own counts of the tiles that they stepped and of the population, for each pass of the submission.
    pub tallies: &'a [Tally],
    /// The number of tiles found to need stepping in each dispatch's range of tiles. It means something only if the
    /// submission's last pass made such a search.
    pub lists: Vec<u32>,
    /// The births, deaths, bounds and digest after each pass of the submission. It is empty if none were asked for.
    pub measures: &'a [Measure],
}

pub struct Recorder {
    tiling: Tiling,
    sections: Vec<Section>,
    step: Program,
    /// The plan kernel, which lists the tiles that a pass must step. It is needed only if settled tiles are skipped.
    plan: Option<Program>,
    rim: Option<Rim>,
    /// The kernel that finds births, deaths, bounds and digests. It is compiled when first needed.
    pub measurer: Option<Measurer>,
    /// The counters in which the kernels report what they did, one set for each pass of a submission.
    tallies: wgpu::Buffer,
    /// The workgroup counts of the indirect dispatches that step tiles, for each range of tiles in each pass of a
    /// submission.
    dispatches: wgpu::Buffer,
}

impl Recorder {
    pub fn new(bands: &Bands, topology: &Topology, kernel: &Kernel, tiling: Tiling) -> Result<Self> {
        let (queue, gpu, sections) = (&bands.queue, &bands.queue.gpu, tiling.sections());
        let tallies = gpu.storage("the tallies", (MOST_PASSES * size_of::<Tally>()) as u64)?;
        let awake = gpu.storage("the list of tiles", 4 * if kernel.skips { tiling.tiles().into() } else { 1 })?;
        let dispatches = gpu.storage("the dispatches", DISPATCH_BYTES * MOST_DISPATCHES.max(sections.len()) as u64)?;
        let rim =
            (kernel.edges == Edges::Twisted).then(|| Rim::new(bands, topology, kernel.config.depth)).transpose()?;

        let table = kernel.table().map(|words| gpu.storage_of("the rule", words)).transpose()?;
        let read: Vec<_> = [&awake].into_iter().chain(&table).chain(rim.as_ref().map(|rim| &rim.cells)).collect();
        let step = Program::new(
            queue,
            "the step kernel",
            kernel.step_source(bands.source()),
            &bands.writing_layout,
            &[&bands.summaries, &tallies],
            &read,
        )?;
        let buffers = [&bands.summaries, &tallies, &awake, &dispatches];
        let plan = || {
            Program::new(
                queue,
                "the plan kernel",
                kernel.plan_source(bands.source()),
                &bands.reading_layout,
                &buffers,
                &[],
            )
        };
        let plan = kernel.skips.then(plan).transpose()?;
        Ok(Self { tiling, sections, step, plan, rim, measurer: None, tallies, dispatches })
    }

    /// Compiles the kernel that finds births, deaths, bounds and digests. Call this before submitting any work that
    /// [asks for them](Work::detail).
    pub fn compile_measurer(&mut self, bands: &Bands) -> Result<()> {
        if self.measurer.is_none() {
            self.measurer = Some(Measurer::new(bands, self.tiling.sections(), self.plan.is_some())?);
        }
        Ok(())
    }

    /// Steps one tile of each of the grid's textures by zero generations. Drivers compile kernels and zero textures on
    /// first use, which must not be timed or fall into one long submission. Returns false if the kernel did not get the
    /// subgroups that it needs.
    pub async fn warm_up(&self, bands: &Bands) -> Result<bool> {
        let mut sections = (0..self.sections.len()).step_by(self.tiling.band_sections() as usize).peekable();
        let mut in_flight = InFlight::default();
        let mut has_subgroups = true;
        while sections.peek().is_some() || !in_flight.is_empty() {
            while let Some(section) = sections.next_if(|_| !in_flight.is_full()) {
                let work = [Work {
                    pass: Pass { depth: 0, parity: 0 },
                    side: 0,
                    is_planned: self.plan.is_some(),
                    // Only the final submission copies halo rows between the grid's textures. Doing so earlier would
                    // make the driver zero all the still unused textures in a single submission.
                    start: sections.peek().is_none().then_some(Start { number: 0, differs: false, recounts: false }),
                    reach: TileBox { columns: 0..1, rows: 0..1 },
                    tiles: TileSelection::Slices(vec![Slice { section, entries: 0..1 }]),
                    end: None,
                }];
                in_flight.push(self.submit(bands, &work)?, work);
            }
            for (readback, work) in in_flight.next_finished().await?.results {
                has_subgroups &= self.results(&readback, &work).tallies[0].broken_subgroups == 0;
            }
        }
        Ok(has_subgroups)
    }

    pub fn submit(&self, bands: &Bands, works: &[Work]) -> Result<Submission> {
        let mut batch = bands.batch();
        if works.iter().any(|work| work.is_planned) {
            bands.queue.gpu.write(&self.dispatches, 0, &vec![EMPTY_DISPATCH; works.len() * self.sections.len()]);
        }
        let measurer = self.measurer.as_ref().filter(|_| works.iter().any(|work| work.detail().is_some()));
        for (index, work) in works.iter().enumerate() {
            if let Some(start) = work.start {
                self.record_start(bands, &mut batch, index, work, start)?;
            }
            self.record_steps(bands, &mut batch, index, work)?;
            measurer.map_or(Ok(()), |measurer| measurer.record(bands, &mut batch, index, work))?;
        }
        let tallies_size = (works.len() * size_of::<Tally>()) as u64;
        let lists_size = DISPATCH_BYTES * self.sections.len() as u64;
        let measures_size = measurer.map_or(0, |_| works.len() * size_of::<Measure>()) as u64;
        batch.submit(Purpose::Steps, tallies_size + lists_size + measures_size, |encoder, target| {
            // The counters are zeroed here for the next submission, which spares that one an upload. Zeroing them before
            // its dispatches would be unsafe: a driver that dropped both would leave old counts that look right.
            let mut take = |counters, offset, size| {
                encoder.copy_buffer_to_buffer(counters, 0, target, offset, size);
                encoder.clear_buffer(counters, 0, Some(size));
            };
            take(&self.tallies, 0, tallies_size);
            if let Some(measurer) = measurer {
                take(&measurer.measures, tallies_size + lists_size, measures_size);
            }
            if works.last().is_some_and(|work| work.is_planned) {
                let last = (works.len() as u64 - 1) * lists_size;
                encoder.copy_buffer_to_buffer(&self.dispatches, last, target, tallies_size, lists_size);
            }
        })
    }

    pub fn results<'a>(&self, readback: &'a Readback, works: &[Work]) -> Results<'a> {
        let (tallies, rest) = readback.words().split_at(works.len() * size_of::<Tally>() / 4);
        let (dispatches, measures) = rest.split_at(self.sections.len() * EMPTY_DISPATCH.len());
        Results {
            tallies: bytemuck::cast_slice(tallies),
            lists: dispatches.iter().step_by(EMPTY_DISPATCH.len()).copied().collect(),
            measures: bytemuck::cast_slice(measures),
        }
    }

    /// The range of workgroups that this work runs of the kernel that lists the tiles to step.
    pub fn plan_workgroups(&self, work: &Work) -> Range<u32> {
        let per_row = if work.is_planned && work.start.is_some() {
            (work.reach.columns.len() as u32).div_ceil(PLAN_TILES)
        } else {
            0
        };
        work.reach.rows.start * per_row..work.reach.rows.end * per_row
    }

    /// Records what must come before tiles are stepped: copying halo rows between the grid's textures, gathering the
    /// cells seen across twisted edges, and listing the tiles that may change.
    fn record_start(&self, bands: &Bands, batch: &mut Batch, index: usize, work: &Work, start: Start) -> Result<()> {
        let (side, tile_rows) = (work.side, self.tiling.size[1]);
        bands.refresh_halos(batch, side, work.reach.rows.start * tile_rows..work.reach.rows.end * tile_rows);
        self.rim.iter().try_for_each(|rim| rim.gather(bands, batch, side))?;
        let Some(plan) = &self.plan else { return Ok(()) };
        let (workgroups, most) = (self.plan_workgroups(work), self.tiling.most_workgroups);
        for first_workgroup in workgroups.clone().step_by(most as usize) {
            let job = PlanJob {
                left: work.reach.columns.start,
                right: work.reach.columns.end,
                first_workgroup,
                side: side as u32,
                number: start.number,
                differs: start.differs.into(),
                recounts: start.recounts.into(),
                pass_index: index as u32,
                first_dispatch: (index * self.sections.len()) as u32,
                band_tiles: self.tiling.band_tiles,
                section_tiles: most,
                band_sections: self.tiling.band_sections(),
            };
            batch.dispatch(
                plan,
                &bands.list[0].reading[side],
                job,
                Workgroups::Direct(most.min(workgroups.end - first_workgroup)),
            )?;
        }
        Ok(())
    }

    fn record_steps(&self, bands: &Bands, batch: &mut Batch, index: usize, work: &Work) -> Result<()> {
        let again = matches!(work.tiles, TileSelection::Again(_));
        let mut step = |section: &Section, first: u32, workgroups: Workgroups| {
            let job = StepJob {
                section: section.tiles.start,
                first,
                side: work.side as u32,
                generations: work.pass.depth,
                parity: work.pass.parity,
                pass_index: index as u32,
                is_listed: (work.is_planned && !again).into(),
                again: again.into(),
            };
            batch.dispatch(&self.step, &bands.list[section.band].writing[work.side], job, workgroups)
        };
        match &work.tiles {
            TileSelection::Listed => {
                let tiles = work.reach.rows.start * self.tiling.across..work.reach.rows.end * self.tiling.across;
                for (section, slot) in self.sections.iter().zip(index * self.sections.len()..) {
                    if section.tiles.start < tiles.end && tiles.start < section.tiles.end {
                        step(section, 0, Workgroups::Indirect(&self.dispatches, DISPATCH_BYTES * slot as u64))?;
                    }
                }
                Ok(())
            }
            TileSelection::Slices(slices) | TileSelection::Again(slices) => {
                slices.iter().try_for_each(|Slice { section, entries }| {
                    step(&self.sections[*section], entries.start, Workgroups::Direct(entries.len() as u32))
                })
            }
        }
    }
}
