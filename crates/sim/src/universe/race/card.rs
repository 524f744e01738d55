//! The part of `auto` that moves a universe to a graphics card and back. Now and then it gathers facts about the run (a
//! review), and acts on the advice of the `forecast` module.
//!
//! A card is not timed before the move, because it reaches its speed only with many steps queued. If it then proves
//! slower, the CPU is timed against it and takes the universe back. The card's measured speed then prevents a second
//! move.

use std::time::Duration;

use gigalife_core::{Error, ErrorKind, Rect, Result, cells::Soup, memory};
use gigalife_cpu::{Engine, Steps};
use web_time::Instant;

use super::{
    Race,
    trial::{Standing, Trial},
};
use crate::universe::{
    GpuUse, Settings, Universe,
    forecast::{Advice, Facts, Hardware, Load, RuleCost},
    pending::PendingUniverse,
    settings::{host_engine, require_gpu_rule},
    tuning::{LARGEST_TUNED_AREA, middle_of},
};

/// `auto` reconsiders the GPU after a further quarter of the stepping time so far, but within these bounds.
const REVIEW_SPACING: [Duration; 2] = [Duration::from_millis(20), Duration::from_secs(1)];

/// Reconsidering the GPU lists the occupied tiles, which can be slow. So the stepping between two such reviews lasts at
/// least this many times as long as a review does.
const REVIEW_THRIFT: u32 = 50;

/// If the GPU had too little memory, `auto` tries it again after this much stepping. Each further wait is twice as
/// long.
const FIRST_RETRY: Duration = Duration::from_secs(2);

/// `auto` opens a GPU only if the host has this much free memory. Drivers and their shader compilers may abort the
/// process if they run out.
const DRIVER_BYTES: u64 = 1 << 30;

/// The cells in a tile of the `cpu` engine.
const HOST_TILE: f64 = 464.0 * 256.0;

/// What `auto` knows about the graphics card. This is kept when the engine changes.
#[derive(Default)]
pub struct CardState {
    /// Whether `auto` has given up on the GPU: there is none, or it has failed or cannot run this rule.
    pub is_ruled_out: bool,
    /// How long `auto` decided to wait when the GPU last had too little memory, or zero if that has never happened.
    retry_wait: Duration,
    /// Why the GPU could not be used. This is held here until the user has been told.
    pub refusal: Option<Error>,
    /// Whether the viewer is checking the GPU engine against the reference engine, which keeps the universe on the GPU.
    is_compared: bool,
    pending: Option<PendingUniverse>,
    pub measured_on_card: Option<f64>,
    pub measured_on_host: Option<f64>,
}

/// When `auto` next reconsiders the choice between CPU and GPU, and when it may next try each of them. All are measured
/// in the time for which the current engine has stepped.
pub struct Reviews {
    next: Duration,
    next_host_trial: Duration,
    next_card_start: Duration,
    /// The generations and the tiles that the current engine had stepped when `auto` last reconsidered the GPU.
    pub last_work: (u64, u64),
}

impl Reviews {
    pub fn after(tiles_stepped: u64) -> Self {
        Self {
            next: REVIEW_SPACING[0],
            next_host_trial: Duration::ZERO,
            next_card_start: Duration::ZERO,
            last_work: (0, tiles_stepped),
        }
    }
}

impl Race {
    /// Records that the GPU could not take the universe. After a lack of memory it is tried again later, and the user
    /// is told only the first time. Any other error rules it out for good.
    pub(super) fn note_refusal(&mut self, error: Error) {
        let is_full = error.kind() == ErrorKind::Limit;
        if !is_full || self.card.retry_wait.is_zero() {
            self.card.refusal = Some(error);
        }
        if is_full { self.put_off_card() } else { self.card.is_ruled_out = true }
    }

    fn put_off_card(&mut self) {
        self.card.retry_wait = FIRST_RETRY.max(2 * self.card.retry_wait);
        self.reviews.next_card_start = self.schedule.leader.total().time + self.card.retry_wait;
    }
}

impl Universe {
    /// Tells the user why the run goes on without the GPU, unless the machine simply has none.
    pub(super) fn tell_of_refusal(&mut self, error: &Error) {
        if error.kind() != ErrorKind::NoAdapter || self.settings.adapter.is_some() {
            self.tell(error.message().clone() + format!(", so the {} engine is used", self.engine()));
        }
    }

    fn is_on_gpu(&self) -> bool {
        self.engine() == Engine::Gpu
    }

    pub(in crate::universe) async fn load(&self) -> Result<Load> {
        let is_grid = self.topology().grid().is_some();
        match self.tree_summary() {
            Some(tree) => Ok(Load::of_tree(&tree, is_grid)),
            None => Ok(Load::of(&self.occupied().await?, is_grid)),
        }
    }

    fn is_gpu_asked_for(&self, race: &Race) -> bool {
        race.card.is_compared || self.settings.gpu_use(self.topology()) == GpuUse::Always
    }

    /// Whether the universe is on the GPU at the user's wish, so that no other engine is tried.
    pub(super) fn keeps_to_gpu(&self, race: &Race) -> bool {
        self.is_on_gpu() && self.is_gpu_asked_for(race)
    }

    pub(super) fn is_review_due(&self, race: &Race) -> bool {
        let is_open = self.is_on_gpu() || !race.card.is_ruled_out;
        let has_news = race.card.pending.as_ref().is_some_and(PendingUniverse::is_finished);
        let led = race.schedule.leader.total();
        is_open && led.generations > race.reviews.last_work.0 && (has_news || led.time >= race.reviews.next)
    }

    /// Reconsiders whether the CPU or the GPU should run the universe, and starts any move or timing that this calls
    /// for. `stretch` is how many generations the caller requests at a time.
    pub(super) async fn review(&self, race: &mut Race, steps: Steps, stretch: u64) -> Result<()> {
        let started = Instant::now();
        let load = self.load().await?;
        let (led, [least, most]) = (race.schedule.leader.total(), REVIEW_SPACING);
        let thrifty = REVIEW_THRIFT * race.schedule.thresholds.overhead(started.elapsed());
        race.reviews.next = led.time + (led.time / 4).clamp(least, most).max(thrifty);

        let finished = race.card.pending.take_if(|pending| pending.is_finished());
        let ready = finished.and_then(|pending| pending.finish().map_err(|error| race.note_refusal(error)).ok());
        let facts = Facts { is_card_ready: ready.is_some(), ..self.facts(race, load, steps, stretch) };
        race.reviews.last_work = (led.generations, self.backend.stepper.tiles_stepped());
        race.card.is_ruled_out |= facts.hardware == Hardware::NoCard;

        let (advice, may_try_host) = (facts.advice(), led.time >= race.reviews.next_host_trial);
        match (advice, ready) {
            (Advice::PrepareCard, _) if require_gpu_rule(self.rule(), self.topology()).is_err() => {
                race.card.is_ruled_out = true;
            }
            (Advice::PrepareCard, _) if race.card.pending.is_none() && led.time >= race.reviews.next_card_start => {
                race.card.pending = self.prepare_card(load, steps).await?;
            }
            (Advice::MoveToCard, Some(rival)) => {
                race.end_trial();
                match Trial::new(rival, self, Standing::Won).await {
                    Ok(trial) => race.trial = Some(trial),
                    Err(error) => race.note_refusal(error),
                }
            }
            (Advice::LeaveCard, _) if may_try_host => {
                race.reviews.next_host_trial = 2 * led.time;
                self.try_host(race, Standing::Won).await;
            }
            (Advice::TryHost, _) if may_try_host && race.trial.is_none() => {
                race.reviews.next_host_trial = 2 * led.time;
                self.try_host(race, Standing::Urgent).await;
            }
            _ => {}
        }
        Ok(())
    }

    /// Starts to copy the cells to a CPU engine, which is to be timed or to take over, and abandons any other engine
    /// that is being timed. If the copy cannot begin, the current engine simply goes on.
    async fn try_host(&self, race: &mut Race, standing: Standing) {
        race.end_trial();
        if let Ok(rival) = self.empty_on_host() {
            race.trial = Trial::new(rival, self, standing).await.ok();
        }
    }

    fn facts(&self, race: &Race, load: Load, steps: Steps, stretch: u64) -> Facts {
        let (led, (generations, tiles)) = (race.schedule.leader.total(), race.reviews.last_work);
        let between_counts = steps.count_every.unwrap_or(u64::MAX).min(stretch);
        let (tile, depth) = match self.kernel_config() {
            Some(config) => (f64::from(config.tile_width()) * f64::from(config.tile_height()), config.depth.into()),
            None => (HOST_TILE, (self.engine().abilities().stride / self.rule().range() as u64).max(1)),
        };
        let tiles = self.backend.stepper.tiles_stepped().saturating_sub(tiles) as f64;
        let stepped = tiles * tile * depth.min(between_counts) as f64 / (led.generations - generations) as f64;
        let end = self.expected_end.max(steps.to);
        Facts {
            leader: self.engine(),
            hardware: if race.card.is_ruled_out { Hardware::NoCard } else { self.settings.hardware() },
            is_card_ready: false,
            keeps_to_gpu: self.is_gpu_asked_for(race),
            is_drawn_on_card: self.queue().is_some_and(|queue| queue.gpu.draws_frames()),
            may_use_tree: race.may_use_tree,
            threads: self.settings.threads(),
            rule: RuleCost::of(self.rule()),
            load,
            // HashLife does not report how many cells it really steps, so all of its cells count as active.
            awake: if self.is_on_tree() {
                load.cells as f64
            } else {
                stepped.min(self.topology().extent().area() as f64)
            },
            generation_time: race.schedule.leader.generation_time(),
            measured_on_card: race.card.measured_on_card,
            measured_on_host: race.card.measured_on_host,
            spent: led.time.as_secs_f64(),
            remaining: end - steps.from,
            between_counts,
            between_stops: stretch,
        }
    }

    /// Starts to build an empty universe on a hardware GPU, in the background, with every kernel that `steps` needs
    /// compiled.
    async fn prepare_card(&self, load: Load, steps: Steps) -> Result<Option<PendingUniverse>> {
        if memory::available().is_some_and(|bytes| bytes < DRIVER_BYTES) {
            return Ok(None);
        }
        let bounds = if self.topology().grid().is_none() { self.rough_bounds().await? } else { None };
        let (settings, rule, topology) = (self.settings.for_engine(Engine::Gpu), self.rule(), self.topology());
        let pending = PendingUniverse::start(settings.may_compile_aside(), async move |cancellation| {
            settings.require_card(rule, topology).await?;
            cancellation.check()?;
            let settings = Settings { device: Some(settings.open_device().await?), ..settings };
            cancellation.check()?;
            let mut universe = settings.empty_universe(rule, topology, load).await?;
            if let Some(bounds) = bounds {
                // On the plane, the GPU engine sizes its grid by the pattern's bounds, and picks its kernel by the
                // number of cells. So it is given a dummy pattern of the same bounds and size, to compile the right
                // kernel.
                let patch = middle_of(bounds, load.cells.min(LARGEST_TUNED_AREA));
                universe.fill(Soup { patch: Some(patch), ..Soup::new(0.5, 1)? }).await?;
                universe.set_alive(bounds.corner(), true).await?;
                universe.set_alive((bounds.right - 1, bounds.bottom - 1), true).await?;
            }
            cancellation.check()?;
            let count_every = steps.count_every.map(|_| 1);
            universe.advance_counting(1, count_every, steps.detail, &mut |_| true, &mut |_| Ok(())).await?;
            Ok(universe)
        });
        Ok(Some(pending.await))
    }

    pub(super) fn empty_on_host(&self) -> Result<Box<Self>> {
        self.empty_on(host_engine(self.topology()))
    }

    /// Copies the cells to the universe `rival`, and switches to that one's engine. On an error nothing changes.
    async fn move_at_once(&mut self, mut rival: Box<Self>) -> Result<()> {
        self.backend.finish_steps().await?;
        Box::pin(rival.replace(Rect::PLANE, self)).await?;
        rival.set_generation(self.generation());
        self.hand_over(rival);
        Ok(())
    }

    /// Moves the universe to the GPU engine, even on a software adapter. On an error it stays where it is.
    async fn move_to_gpu(&mut self) -> Result<()> {
        let (settings, load) = (self.settings.for_engine(Engine::Gpu), self.load().await?);
        if self.is_on_tree() || load.is_mostly_empty() {
            return Err(Error::invalid("this pattern does not suit the GPU"));
        }
        let rival = settings.empty_universe(self.rule(), self.topology(), load).await?;
        self.move_at_once(Box::new(rival)).await
    }

    /// If `auto` chooses the engine, moves the universe to the GPU, so that the GPU is what gets checked against the
    /// reference engine. If that fails, adds a note that says which engine is checked instead.
    pub(crate) async fn move_to_gpu_for_check(&mut self) {
        let may_move = self.race.is_some() && self.settings.gpu_use != GpuUse::Never && !self.is_on_gpu();
        if may_move && let Err(error) = self.move_to_gpu().await {
            self.add_note(&(error.message().clone() + format!(", so the {} engine is checked instead", self.engine())));
        }
    }

    /// Sets whether the viewer is checking the engine against the reference engine. While it is, `auto` stays on the
    /// GPU.
    #[doc(hidden)]
    pub async fn set_compared(&mut self, is_compared: bool) {
        let Some(race) = self.race.as_mut().filter(|race| race.card.is_compared != is_compared) else { return };
        race.card.is_compared = is_compared;
        race.end_trial();
        if is_compared {
            self.move_to_gpu_for_check().await;
        }
    }

    /// Lets `auto` choose the engine before a search for a cycle, which runs for up to `cap` generations and cannot
    /// change engines on the way.
    pub(crate) async fn choose_engine_for_search(&mut self, cap: u64) -> Result<()> {
        let Some(race) = &self.race else { return Ok(()) };
        match (self.is_on_gpu(), self.topology().grid()) {
            // On the plane, escaping gliders would outgrow the GPU's memory and end the search early, so it runs on the
            // CPU.
            (true, None) if !self.is_gpu_asked_for(race) => {
                let _ = self.move_at_once(self.empty_on_host()?).await;
            }
            (false, Some(_)) if !race.card.is_ruled_out => {
                let (settings, load, rule) = (&self.settings, self.load().await?, RuleCost::of(self.rule()));
                if settings.hardware().is_worth_settling_on(load, rule, settings.threads(), cap)
                    && settings.require_card(self.rule(), self.topology()).await.is_ok()
                    && let Err(error) = self.move_to_gpu().await
                {
                    self.tell_of_refusal(&error);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// If `error` says that the GPU has run out of memory, and the engine was left to `auto`, moves the cells to the
    /// CPU. Otherwise, or if they do not fit there either, returns the error.
    pub(in crate::universe) async fn leave_full_card(&mut self, error: Error) -> Result<()> {
        let is_full = error.is_outgrown && self.is_on_gpu();
        let Some(race) = self.race.as_mut().filter(|_| is_full) else { return Err(error) };
        race.trial = None;
        self.move_at_once(self.empty_on_host()?).await.map_err(|_| error)?;
        if let Some(race) = &mut self.race {
            race.has_moved = true;
            race.put_off_card();
        }
        self.tell("the pattern has outgrown the GPU, so the sparse engine takes over".into());
        Ok(())
    }
}
