//! Keeps the device busy with passes, each of which advances the grid by several generations.
//!
//! # Which tiles a pass steps
//!
//! The invariant is that a skipped tile holds the same cells in both textures, and that the pass would leave those
//! cells as they are.
//!
//! Given its depth (its number of generations) and its parity (which matters to B0 rules), a pass is a function of the
//! cells. A tile's result depends only on its own cells and on the facing margins of its eight neighbours, since a
//! margin is as deep as any pass.
//!
//! Suppose that the last pass changed none of those cells. Then it had the same inputs for the tile as this pass has,
//! and left the tile unchanged. A pass of the same depth and parity would too, and the other texture already holds that
//! result. So the tile can sleep, which means that it is skipped.
//!
//! The argument fails in four cases:
//! - An edit changes only one texture. So it sets every change flag of the tiles that it touches.
//! - A pass of another depth or parity is another function. So it wakes every tile whose summary, or a neighbour's, is
//!   not 0. The other tiles are empty in both textures, and stay empty.
//! - An abandoned pass has written to part of the other texture. So the next pass counts as one of another depth, which
//!   wakes every tile that the abandoned pass could have written.
//! - Across a twisted edge, a tile's neighbours can be anywhere. So tiles on such an edge never sleep.
//!
//! Stepping a tile that could have slept, or stepping one twice, does no harm. So while nearly every tile changes,
//! passes make no list of tiles (no "plan") and step them all, which takes one dispatch instead of two.
//!
//! # Who does what
//!
//! The [`Scheduler`] decides what each submission holds, the [`Recorder`] turns that into dispatches, and the
//! [`Totals`] checks and adds up the results. The host hears of a pass only after later passes are queued, so a plan
//! kernel on the device lists the tiles to step.

mod forecast;
mod measurer;
mod recorder;
mod scheduler;
mod tiling;
mod totals;
mod work;

use std::{collections::BTreeSet, time::Duration};

use gigalife_core::{Result, Topology, batching::BatchSizer};
use gigalife_cpu::{Count, Progress, Status, Steps};
use recorder::{Recorder, Results};
use scheduler::Scheduler;
use tiling::Tiling;
use totals::Totals;
use work::Work;

use super::{Kernel, Options, bands::Bands};
use crate::{InFlight, Workgroups};

/// A software adapter has no watchdog, and its threads wait for each other at the end of every dispatch. So a pass of
/// up to this many cell updates, which takes it some tens of milliseconds, is not split over submissions.
const SOFTWARE_PASS: u64 = 1 << 30;

pub struct Passes {
    scheduler: Scheduler,
    recorder: Recorder,
    totals: Totals,
    in_flight: InFlight<Vec<Work>>,
    /// The device's measured speed, which says how many cell updates to put in a submission.
    pace: BatchSizer,
}

impl Passes {
    /// Compiles and warms up the kernels. Returns `None` if the driver does not give them the subgroups they need.
    pub async fn new(bands: &Bands, topology: &Topology, kernel: &Kernel, options: Options) -> Result<Option<Self>> {
        let tiling = Tiling::new(bands.info(), options.most_workgroups.unwrap_or(Workgroups::MOST));
        let compile = || Recorder::new(bands, topology, kernel, tiling);
        let recorder = bands.queue.gpu.catch_refusal("the step kernel", compile).await?;
        if !recorder.warm_up(bands).await? {
            return Ok(None);
        }
        let mut scheduler =
            Scheduler::new(tiling, kernel.config.depth, kernel.config.range(), kernel.alternates, kernel.skips);
        scheduler.is_slab = bands.whole.is_some();
        if bands.queue.gpu.adapter.is_software() && !options.slices_passes {
            scheduler.unsliced_cost = SOFTWARE_PASS / kernel.weight();
        }
        Ok(Some(Self {
            scheduler,
            recorder,
            totals: Totals::default(),
            in_flight: InFlight::default(),
            pace: if options.slices_passes {
                BatchSizer::starting_at(1).with_duration(Duration::ZERO)
            } else {
                BatchSizer::starting_at((1 << 24) / kernel.weight()).with_duration(bands.queue.gpu.submission_time())
            },
        }))
    }

    pub fn submit(&mut self, steps: Steps) {
        self.totals.generation = steps.from;
        self.scheduler.steps = steps;
    }

    pub fn cancel(&mut self) {
        self.scheduler.steps.to = self.scheduler.steps.from;
    }

    /// The generation from which the next submission would start, or `None` if all the steps are queued.
    pub fn next_generation(&self) -> Option<u64> {
        let Steps { from, to, .. } = self.scheduler.steps;
        (from < to).then_some(from)
    }

    /// Notes that the cells of this many tiles were replaced.
    pub fn edited(&mut self, tiles: u64) {
        self.scheduler.edited(tiles);
        self.totals.population = None;
    }

    pub fn awaits_halos(&self) -> bool {
        self.scheduler.awaits_halos()
    }

    /// Ends a pass over an MPI rank's part of the grid by stepping these tiles again, now that the other ranks' rows
    /// have arrived.
    pub fn step_again(&mut self, tiles: BTreeSet<u32>) {
        self.scheduler.step_again(&tiles);
    }

    /// The population that the last pass counted, or `None` if an edit or a further pass has been queued since.
    pub fn population(&self) -> Option<u128> {
        self.totals.population.filter(|_| self.in_flight.is_empty())
    }

    pub fn tiles_stepped(&self) -> u64 {
        self.totals.tiles_stepped
    }

    pub fn poll(&mut self, bands: &mut Bands) -> Result<Progress> {
        bands.queue.gpu.check()?;
        if self.next_generation().is_some() && !self.scheduler.steps.detail.is_plain() {
            self.recorder.compile_measurer(bands)?;
        }
        let counts = self.confirm_finished(bands)?;
        while !self.in_flight.is_full() {
            let submission = self.scheduler.next_submission(self.pace.units());
            if submission.is_empty() {
                break;
            }
            // The scheduler already counts this work as queued and cannot take it back, so any failure to submit it
            // marks the device as failed.
            let submitted =
                self.recorder.submit(bands, &submission).map_err(|error| bands.queue.gpu.fail(&error.to_string()))?;
            self.in_flight.push(submitted, submission);
            bands.side = self.scheduler.side();
        }
        let status = if self.in_flight.is_empty() { Status::Idle } else { Status::Blocked };
        Ok(Progress { generation: self.totals.generation, queued: self.scheduler.steps.from, counts, status })
    }

    fn confirm_finished(&mut self, bands: &Bands) -> Result<Vec<Count>> {
        let finished = self.in_flight.take_finished()?;
        let (mut counts, mut cost) = (Vec::new(), 0);
        let fail = |fault: &str| bands.queue.gpu.fail(fault);
        for (readback, submission) in &finished.results {
            let Results { tallies, lists, measures } = self.recorder.results(readback, submission);
            for (index, (work, tally)) in submission.iter().zip(tallies).enumerate() {
                let planned = self.recorder.plan_workgroups(work).len() as u32;
                let mut count = self.totals.add(work, tally, planned).map_err(fail)?;
                if let (Some(count), Some(detail), Some(measurer)) =
                    (&mut count, work.detail(), &self.recorder.measurer)
                {
                    *count = measurer.complete(*count, detail, &measures[index], bands.grid).map_err(fail)?;
                    cost += self.scheduler.measure_cost(measures[index].tiles_read.into());
                }
                counts.extend(count);
                cost += self.scheduler.cost(work, tally.stepped.into());
                if work.end.is_some() {
                    self.scheduler.confirmed(self.totals.activity.clone());
                }
            }
            if let Some(start) = submission.last().filter(|work| work.is_planned).and_then(|work| work.start) {
                self.scheduler.lists_arrived(start.number, lists);
            }
        }
        if cost > 0 {
            self.pace.record(cost, finished.took);
        }
        Ok(counts)
    }
}
