//! Looks for a faster GPU kernel while a long run goes on.
//!
//! Another thread compiles one candidate at a time, checks it against the reference, and loads it with a sample of the
//! run's own cells. The run then pauses while the candidate is timed, with the run's rule and its setting for skipping
//! settled tiles. A candidate wins if it is clearly faster than the best so far and ends on the same cells. The run
//! moves to the winner, and the progress is recorded, so that the next run starts from there.

mod kernels;
mod records;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use gigalife_core::{
    Error, ErrorKind, Point, Rect, Result, Summary, Topology,
    cells::{AsyncCells, Bitmap},
    geometry::Edges,
    memory,
};
use gigalife_cpu::Engine;
use gigalife_gpu::{
    Gpu,
    engine::{KernelConfig, bands},
};
pub use kernels::SIDES;
pub(super) use kernels::{Kernels, LARGEST_TUNED_AREA};
use kernels::{Progress, check, narrowings};
use web_time::Instant;

use super::{
    GpuUse, Settings, Universe,
    forecast::{Load, RuleCost},
    meter::Meter,
    pending::{Cancellation, PendingUniverse},
};

/// Tuning pauses the run for at most this fraction of its stepping time.
const SHARE: f64 = 0.05;

/// A kernel is compiled only if the run is expected to last this much longer. A shorter run has little to gain, and
/// would have to wait for the compiler at its end.
const LONG_RUN: Duration = Duration::from_secs(10);

/// A timed run of steps lasts at least this long, so that the round trip to the device is a small part of it.
const SHORTEST_BATCH: Duration = Duration::from_millis(20);

/// The time that is set aside for trying one kernel: some steps to warm up, some that are timed, and comparing the
/// cells.
const TURN: Duration = Duration::from_millis(100);

/// The generations over which a kernel is timed at first, and the most that this is doubled to. The first is a multiple
/// of the usual numbers of generations in a dispatch.
const FIRST_BATCH: u64 = 120;
const LONGEST_BATCH: u64 = FIRST_BATCH << 12;

/// A kernel must be this many times as fast as the best so far to replace it, so that noise causes no switch.
const MARGIN: f64 = 1.05;

/// Whether a device has failed in this process. Tuning may have been the cause, so there is no more of it.
static HAS_FAULTED: AtomicBool = AtomicBool::new(false);

pub struct Tuner {
    /// The time and the generations that the run itself has stepped on the GPU, not counting tuning.
    run: Meter,
    /// The time for which tuning has paused the run.
    spent: Duration,
    /// Tuning may next pause the run when the run has stepped for this long in all.
    next_turn: Duration,
    contest: Option<Contest>,
    job: Option<(Job, PendingUniverse)>,
}

/// The universe that tuning's background thread is building.
enum Job {
    /// A sample of the run's cells on the best kernel so far, which gives the time to beat.
    Baseline,
    /// A sample of the run's cells on the next kernel to be timed.
    Candidate,
    /// An empty universe on the best kernel, for the run to move to.
    Successor,
}

struct Contest {
    gpu: Arc<Gpu>,
    kernels: Kernels,
    /// The number of cells in the universe when tuning began, which decides the kernels to try.
    cells: u128,
    candidates: Vec<KernelConfig>,
    progress: Progress,
    sample: Arc<Sample>,
    /// The time that the best kernel so far took on the sample of cells, which other kernels have to beat.
    best: Option<Timing>,
    /// Whether a faster kernel has been found, and the run has not been moved to it yet.
    is_run_behind: bool,
}

/// The cells on which kernels are timed: a copy of the run's, or of the middle of them if there are very many.
struct Sample {
    topology: Topology,
    cells: Bitmap,
    generation: u64,
}

#[derive(Clone, Copy)]
struct Timing {
    generations: u64,
    time: Duration,
    /// The population, bounds and digest after the timed steps, on which all kernels must agree.
    summary: Summary,
}

/// Returns the middle of `bounds`, with no more than `cells` cells, and as nearly square as `bounds` allows.
pub(super) fn middle_of(bounds: Rect, cells: u128) -> Rect {
    let cells = u64::try_from(cells).unwrap_or(u64::MAX).max(1);
    let width = bounds.width().min(cells.isqrt().max(cells / bounds.height()));
    let height = bounds.height().min(cells / width);
    let corner = bounds.corner().moved((bounds.width() - width) as i64 / 2, (bounds.height() - height) as i64 / 2);
    Rect::spanning(corner.x..corner.x + width as i64, corner.y..corner.y + height as i64)
}

impl Tuner {
    /// Returns a tuner, which looks for a faster GPU kernel, unless these settings fix the kernel or rule out the GPU.
    /// An MPI rank is never tuned, since all the other ranks would wait for it.
    pub fn new(settings: &Settings) -> Option<Box<Self>> {
        let may_use_gpu = settings.engine == Engine::Gpu || settings.gpu_use != GpuUse::Never;
        (may_use_gpu && settings.gpu.kernel_config.is_none() && settings.cluster.is_none()).then(|| {
            let next_turn = TURN.div_f64(SHARE);
            Box::new(Self { run: Meter::default(), spent: Duration::ZERO, next_turn, contest: None, job: None })
        })
    }

    /// Records that the run stepped `generations` on the GPU in the time `took`.
    pub fn record(&mut self, generations: u64, took: Duration) {
        self.run.add(generations, took);
    }

    /// Whether the run will last long enough to repay compiling another kernel, with `remaining` generations known to
    /// be left. A caller that advances in many short runs is assumed to go on for half as long again as it has.
    fn is_run_long(&self, remaining: u64) -> bool {
        self.run.total().time / 2 >= LONG_RUN || remaining as f64 * self.run.generation_time() >= LONG_RUN.as_secs_f64()
    }
}

impl Drop for Tuner {
    /// A kernel is recorded as tried before it is compiled, in case it crashes. If the run ends before timing it, and
    /// it did no harm, that record is taken back, so that the next run tries it.
    fn drop(&mut self) {
        if let Some(((Job::Candidate, pending), contest)) = self.job.take().zip(self.contest.as_ref())
            && pending.abandon()
            && contest.gpu.check().is_ok()
        {
            contest.kernels.record(contest.cells, contest.progress);
        }
    }
}

impl Settings {
    fn has_faulted(&self) -> &AtomicBool {
        self.rehearsal.as_ref().map_or(&HAS_FAULTED, |rehearsal| &rehearsal.has_faulted)
    }

    /// Ends all tuning in this process if `error` is a device's failure.
    pub(super) fn note_fault(&self, error: &Error) {
        self.has_faulted().fetch_or(error.kind() == ErrorKind::Device, Ordering::Relaxed);
    }
}

impl Universe {
    pub(super) fn is_tuners_turn(&self) -> bool {
        let is_due = |tuner: &Tuner| {
            tuner.run.total().time >= tuner.next_turn && tuner.job.as_ref().is_none_or(|(_, job)| job.is_finished())
        };
        self.engine() == Engine::Gpu && self.tuner.as_deref().is_some_and(is_due)
    }

    /// Does one step of kernel tuning: uses the universe that the background thread has built, and has it build the
    /// next. `end` is the generation that the run is heading for. If this future is dropped, tuning ends.
    pub(super) async fn give_tuner_a_turn(&mut self, end: u64) -> Result<()> {
        let Some((mut tuner, queue)) = self.tuner.take().zip(self.queue().cloned()) else { return Ok(()) };
        let (started, remaining) = (Instant::now(), end.max(self.expected_end) - self.generation());
        let outcome = self.tune(&mut tuner, &queue.gpu, remaining).await;
        self.stepping_time += started.elapsed();
        // If the GPU itself has failed, that is returned below. Any other error, such as a lack of memory, only ends
        // tuning.
        if let Ok(Some(next_pause)) = outcome {
            tuner.spent += self.settings.auto_thresholds.overhead(started.elapsed());
            let affordable = (tuner.spent + next_pause).div_f64(SHARE);
            let is_waiting = tuner.job.is_none();
            tuner.next_turn = affordable.max(tuner.run.total().time.mul_f64(if is_waiting { 1.25 } else { 1.0 }));
            self.tuner = Some(tuner);
        }
        queue.gpu.check().inspect_err(|error| self.settings.note_fault(error))
    }

    /// Does one step of kernel tuning. Returns how long the next step is expected to pause the run, or `None` if tuning
    /// is over.
    async fn tune(&mut self, tuner: &mut Tuner, gpu: &Arc<Gpu>, remaining: u64) -> Result<Option<Duration>> {
        if self.settings.has_faulted().load(Ordering::Relaxed) {
            return Ok(None);
        }
        if let Some(((job, pending), contest)) = tuner.job.take().zip(tuner.contest.as_mut()) {
            tuner.spent += self.use_built(contest, job, pending.finish().ok()).await?;
        }
        if !tuner.is_run_long(remaining) {
            return Ok(Some(TURN));
        }
        if tuner.contest.is_none() {
            tuner.contest = self.begin_contest(gpu).await?;
        }
        // On the plane tuning never ends for good, since the pattern may grow to a size that needs another kernel.
        let afterwards = self.topology().grid().is_none().then_some(TURN);
        let Some(contest) = &mut tuner.contest else { return Ok(afterwards) };
        let settings = Settings { device: Some(Arc::clone(gpu)), ..self.settings.for_engine(Engine::Gpu) };
        let (rule, topology, is_aside) = (self.rule(), self.topology(), settings.may_compile_aside());

        if std::mem::take(&mut contest.is_run_behind) && self.has_room_to_move(gpu).await? {
            let build = async move |_| settings.empty_universe(rule, topology, Load::default()).await;
            tuner.job = Some((Job::Successor, PendingUniverse::start(is_aside, build).await));
            return Ok(Some(RuleCost::of(rule).copying(self.load().await?)));
        }
        let (job, config) = match contest.candidates.get(contest.progress.tried) {
            Some(_) if contest.best.is_none() => (Job::Baseline, contest.progress.best),
            Some(&candidate) => {
                // The kernel is recorded as tried before it is compiled, so that if it crashes the device or the
                // process, no later run tries it again.
                let progress = Progress { tried: contest.progress.tried + 1, ..contest.progress };
                contest.kernels.record(contest.cells, progress);
                (Job::Candidate, candidate)
            }
            None => {
                tuner.contest = None;
                return Ok(afterwards);
            }
        };
        let (sample, gpu, is_new) = (Arc::clone(&contest.sample), Arc::clone(gpu), matches!(job, Job::Candidate));
        let build = async move |cancellation: Cancellation| {
            let mut settings = settings;
            let config = if is_new { sound_version(&gpu, config, !settings.no_skip).await? } else { config };
            cancellation.check()?;
            settings.gpu.kernel_config = Some(config);
            let mut universe = settings.empty_universe(rule, sample.topology, Load::default()).await?;
            universe.set_generation(sample.generation);
            universe.write(&sample.cells).await.map(|()| universe)
        };
        tuner.job = Some((job, PendingUniverse::start(is_aside, build).await));
        Ok(Some(TURN))
    }

    /// Sets up the comparison of kernels for the universe as it is now. Returns `None` if there is nothing to tune, or
    /// if every kernel has been tried already.
    async fn begin_contest(&self, gpu: &Arc<Gpu>) -> Result<Option<Contest>> {
        // Rule tables and long-range rules have a kernel of their own, with nothing to tune. On OpenGL, tuning is off
        // because a background thread cannot safely compile there.
        let has_fixed_kernel = self.kernel_config().is_none_or(|config| config.scan.is_some());
        let Some(queue) = self.queue().filter(|_| !has_fixed_kernel && gpu.adapter.info.backend != wgpu::Backend::Gl)
        else {
            return Ok(None);
        };
        let cells = match self.topology().grid() {
            Some(grid) => grid.area(),
            None => self.load().await?.cells,
        };
        let kernels =
            Kernels::new(&self.settings, queue, self.rule(), self.topology(), Some(cells), &mut Vec::new()).await?;
        let candidates = kernels.candidates_for(cells);
        let is_open = |progress: &Progress| progress.tried < candidates.len() && !kernels.compiles_slowly();
        let Some(progress) = kernels.progress_for(cells).filter(is_open) else { return Ok(None) };
        let Some(sample) = self.sample(gpu).await? else { return Ok(None) };
        let sample = Arc::new(sample);
        Ok(Some(Contest {
            gpu: Arc::clone(gpu),
            kernels,
            cells,
            candidates,
            progress,
            sample,
            best: None,
            is_run_behind: false,
        }))
    }

    async fn sample(&self, gpu: &Gpu) -> Result<Option<Sample>> {
        let (topology, generation) = (self.topology(), self.generation());
        let Some(bounds) = self.rough_bounds().await? else { return Ok(None) };
        let (rect, topology) = match topology.grid() {
            None => (middle_of(bounds, LARGEST_TUNED_AREA), topology),
            Some(grid) if grid.area() <= LARGEST_TUNED_AREA => (grid, topology),
            Some(grid) => {
                let around = bounds.grown(LARGEST_TUNED_AREA.isqrt() as i64).intersection(grid).unwrap_or(grid);
                let rect = middle_of(around, LARGEST_TUNED_AREA);
                let make = if topology.edges() == Edges::Dead { Topology::bounded } else { Topology::torus };
                (rect, make(rect.width(), rect.height())?)
            }
        };
        bands::require_memory(gpu, topology.grid().unwrap_or(rect), 2 * self.rule().planes())?;
        let corner = topology.grid().map_or(rect.corner(), |grid| grid.corner());
        let offset = Point::new(corner.x - rect.left, corner.y - rect.top);
        Ok(Some(Sample { topology, cells: self.fetch(rect).await?.moved(offset), generation }))
    }

    /// Whether the run can be copied to a faster kernel: the card must hold the universe twice with plenty to spare,
    /// and the host once. Otherwise that kernel is used only from the next run on.
    async fn has_room_to_move(&self, gpu: &Gpu) -> Result<bool> {
        let Some(held) = self.topology().grid().or(self.rough_bounds().await?) else { return Ok(false) };
        let on_host = memory::require(2 * self.snapshot_bytes().await, "a snapshot");
        Ok(on_host.and(bands::require_memory(gpu, held, 3 * self.rule().planes())).is_ok())
    }

    /// Uses a universe that the background thread has built: times its kernel, or moves the run to it. Returns the
    /// made-up time that this takes under a test's `Rehearsal`, and otherwise zero.
    async fn use_built(&mut self, contest: &mut Contest, job: Job, built: Option<Box<Self>>) -> Result<Duration> {
        let mut timing = None;
        match (job, built) {
            (Job::Successor, Some(mut successor)) => {
                if successor.restore(&self.snapshot().await?, self.generation()).await.is_ok() {
                    self.swap_engines(&mut successor);
                    if let Some(race) = &mut self.race {
                        race.note_new_kernel(self.backend.stepper.tiles_stepped());
                    }
                }
            }
            (Job::Successor, None) => {}
            (Job::Baseline, built) => {
                let mut sample = built.ok_or_else(|| Error::limit("the sample could not be loaded"))?;
                timing = sample.time_batches(None).await?;
                contest.best = timing;
            }
            (Job::Candidate, built) => {
                if let Some((mut sample, best)) = built.zip(contest.best) {
                    timing = sample.time_batches(Some(best)).await.ok().flatten();
                    let wins = |own: &Timing| own.summary == best.summary && own.time.mul_f64(MARGIN) < best.time;
                    if let Some((own, config)) = timing.filter(wins).zip(sample.settings.gpu.kernel_config) {
                        (contest.best, contest.progress.best, contest.is_run_behind) = (Some(own), config, true);
                    }
                }
                contest.progress.tried += 1;
                contest.kernels.record(contest.cells, contest.progress);
            }
        }
        Ok(timing.filter(|_| self.settings.rehearsal.is_some()).map_or(Duration::ZERO, |timing| 2 * timing.time))
    }

    /// Times this universe's kernel: steps some generations to warm up, and then times as many again. Given `rival`,
    /// the timing to beat, it steps the same generations as that did, and returns `None` if it is too slow to finish.
    /// Otherwise it doubles the number of generations until they take long enough to time.
    async fn time_batches(&mut self, rival: Option<Timing>) -> Result<Option<Timing>> {
        let pretended = self.settings.rehearsal.as_ref().zip(self.settings.gpu.kernel_config);
        let pretended = pretended.map(|(rehearsal, config)| (rehearsal.generation_cost)(config));
        let deadline = rival.filter(|_| pretended.is_none()).map(|rival| Instant::now() + 4 * rival.time + TURN);
        let keep_going = |_| deadline.is_none_or(|deadline| Instant::now() < deadline);
        let mut generations = rival.map_or(FIRST_BATCH, |rival| rival.generations);
        self.advance_while(generations, keep_going).await?;
        loop {
            let started = Instant::now();
            if !self.advance_while(generations, keep_going).await? {
                return Ok(None);
            }
            let time = pretended.map_or(started.elapsed(), |cost| cost * generations as u32);
            if rival.is_some() || time >= SHORTEST_BATCH || generations >= LONGEST_BATCH {
                return Ok(Some(Timing { generations, time, summary: self.fetch_summary().await? }));
            }
            generations *= 2;
        }
    }
}

/// Returns `candidate`, narrowed if need be until the driver runs its workgroup as one subgroup. Fails if the kernel
/// gives other cells than the reference engine, or no width works.
async fn sound_version(gpu: &Arc<Gpu>, candidate: KernelConfig, skips: bool) -> Result<KernelConfig> {
    for config in narrowings(candidate) {
        match check(gpu, config, skips).await? {
            Some(ran) if ran.shuffles == config.shuffles => return Ok(config),
            Some(_) => {}
            None => break,
        }
    }
    Err(Error::invalid("the kernel is wrong, or the driver cannot run it"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_is_square_unless_the_bounds_are_narrow() {
        let middle = |width, height| middle_of(Rect::spanning(0..width, 0..height), 100);
        assert_eq!(middle(30, 50), Rect::spanning(10..20, 20..30));
        assert_eq!(middle(1000, 2), Rect::spanning(475..525, 0..2));
        assert_eq!(middle(2, 1000), Rect::spanning(0..2, 475..525));
        assert_eq!(middle(7, 9), Rect::spanning(0..7, 0..9));
    }
}
