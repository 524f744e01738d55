//! The `auto` engine on the plane, which races `sparse` against HashLife.
//!
//! The engine in use is the leader. Now and then the other engine, the rival, is timed on a copy of the cells, in short
//! turns between the leader's. Both must halt at the same generations, or stops: where a population is to be counted,
//! and at the end of the run. The rival takes over if it is clearly faster. Both are exact, so the cells never depend
//! on which one wins.
//!
//! Both engines run on the CPU, so their futures never wait, and this module runs them to their end at once.

mod schedule;

use std::time::Duration;

use gigalife_core::{
    Error, Result,
    cells::{AsyncCells, Bitmap, Tiles, Tree},
    geometry::Rect,
    memory,
};
use gigalife_cpu::{Count, Engine, Steps};
pub use schedule::Terms;
use schedule::{Meter, Schedule};
use web_time::Instant;

use super::{Settings, Universe};
use crate::{Simulation, block_on};

const TURN: Duration = Duration::from_millis(20);

/// The approximate time to copy a tile of 64×64 cells from one engine to the other.
const COPYING_A_TILE: Duration = Duration::from_micros(2);

/// `auto` loads a quadtree straight into HashLife if it has more tiles than this, and each distinct tile occurs more
/// than `FEWEST_REPEATS` times on average.
const QUICKLY_FLATTENED: u64 = 1 << 13;
const FEWEST_REPEATS: u64 = 4;

/// The memory that an engine on trial may use, on top of four times the size of the cells.
const RIVAL_BYTES: u64 = 256 << 20;

pub struct Race {
    schedule: Schedule,
    trial: Option<Trial>,
    /// The HashLife engine between its trials, kept so that its memoised results survive.
    resting: Option<Box<Simulation>>,
    has_moved: bool,
    /// Whether the engine in use has hit the memory limit, which makes the next switch of engines final.
    is_last: bool,
}

struct Trial {
    rival: Box<Simulation>,
    /// The cells that have yet to be copied into the engine on trial.
    uncopied: Option<Box<dyn Iterator<Item = Bitmap> + Send>>,
    /// Whether the engine on trial proved faster while it was still behind the engine in use. If so, stepping pauses
    /// until the current cells have been copied into the winner.
    has_won: bool,
    meter: Meter,
    /// The most recent population count from the engine on trial.
    count: Option<Count>,
}

/// Gives a universe its race back when dropped, so that `auto` goes on even if a future is dropped half way.
struct Paused<'a> {
    universe: &'a mut Universe,
    race: Option<Box<Race>>,
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        self.universe.race = self.race.take();
    }
}

impl Race {
    pub fn new(terms: Terms) -> Self {
        Self { schedule: Schedule::new(terms), trial: None, resting: None, has_moved: false, is_last: false }
    }

    /// Records that the engine in use stepped `generations` in the time `took`.
    pub fn record(&mut self, engine: Engine, generations: u64, took: Duration) {
        self.schedule.leader.add(generations, self.schedule.terms.time(engine, generations, took));
    }

    /// Abandons the current trial, as is necessary when an edit makes its copy of the cells stale.
    pub fn end_trial(&mut self) {
        if let Some(Trial { rival, .. }) = self.trial.take() {
            self.resting = Some(rival).filter(|rival| rival.is_on_tree());
        }
    }
}

impl Universe {
    fn is_on_tree(&self) -> bool {
        self.engine().abilities().is_tree
    }

    /// Stops `auto` from switching engines from now on.
    #[doc(hidden)]
    pub fn keep_engine(&mut self) {
        self.race = None;
    }

    /// Runs `work` with `auto`'s switching of engines suspended.
    #[doc(hidden)]
    pub async fn on_one_engine<T>(&mut self, work: impl AsyncFnOnce(&mut Self) -> T) -> T {
        let mut race = self.race.take();
        race.iter_mut().for_each(|race| race.end_trial());
        let paused = &mut Paused { universe: self, race };
        work(paused.universe).await
    }

    #[doc(hidden)]
    pub fn chooses_engine(&self) -> bool {
        self.race.is_some()
    }

    /// Whether the engine on trial should get a turn before the engine in use continues with `steps`.
    pub(super) fn is_rivals_turn(&self, steps: Steps) -> bool {
        let Some(race) = &self.race else { return false };
        // Only HashLife can be faster by orders of magnitude, so only it earns extra time when the run is long.
        let remaining = if self.is_on_tree() { 0 } else { steps.to - steps.from };
        match &race.trial {
            Some(trial) if trial.has_won => true,
            Some(trial) => trial.rival.generation() < steps.next_stop() && race.schedule.owes_rival(remaining),
            None => race.schedule.is_trial_due() && race.schedule.owes_rival(remaining),
        }
    }

    /// Gives the engine on trial one turn. If it takes over, the universe may advance as far as `steps.next_stop()`,
    /// and any population count due there is returned. `stretch` is how many generations the caller requests at a time.
    pub(super) fn give_rival_a_turn(&mut self, steps: Steps, stretch: u64) -> Option<Count> {
        let mut race = self.race.take()?;
        let started = Instant::now();
        // If the engine on trial fails, perhaps on its smaller memory limit, it has merely lost the trial.
        let has_won = self.try_rival(&mut race, steps, stretch).unwrap_or_else(|_| {
            race.trial = None;
            race.schedule.note_loss(0.0);
            false
        });
        race.schedule.charge_rival(started.elapsed());
        self.stepping_time += started.elapsed();
        let winner = race.trial.take_if(|_| has_won);
        self.race = Some(race);
        let Trial { rival, count, .. } = winner?;
        if let Some(note) = self.hand_over(rival) {
            self.settings.on_move.inspect(|tell| tell(&note));
        }
        count.filter(|count| count.generation > steps.from && count.generation == self.generation())
    }

    /// Does one turn of a trial, and returns whether the engine on trial is ready to take over.
    fn try_rival(&self, race: &mut Race, steps: Steps, stretch: u64) -> Result<bool> {
        let deadline = Instant::now() + TURN;
        let Some(trial) = &mut race.trial else {
            race.trial = self.begin_trial(race)?;
            return Ok(false);
        };
        if let Some(bitmaps) = &mut trial.uncopied {
            for bitmap in bitmaps {
                block_on(trial.rival.write(&bitmap))?;
                if Instant::now() > deadline {
                    return Ok(false);
                }
            }
            trial.uncopied = None;
            return Ok(trial.has_won);
        }

        let (rival, stop) = (&mut trial.rival, steps.next_stop());
        let (from, started) = (rival.generation(), Instant::now());
        let mut outcome = Ok(());
        while rival.generation() < stop && Instant::now() < deadline && outcome.is_ok() {
            // For a fair timing, the engine on trial stops and counts as often as the engine in use must.
            let (generations, mut keep_going) = (stretch.min(stop - rival.generation()), |_| Instant::now() < deadline);
            let mut on_count = |count| {
                trial.count = Some(count);
                Ok(())
            };
            outcome = rival
                .advance_counting(generations, steps.count_every, steps.detail, &mut keep_going, &mut on_count)
                .map(drop);
        }
        let generations = rival.generation() - from;
        trial.meter.add(generations, race.schedule.terms.time(rival.engine(), generations, started.elapsed()));

        let lead = rival.generation().checked_sub(self.generation());
        // An error counts as finishing: the pattern may have hit the limit of the plane's coordinates, where the slower
        // engine would fail too, only much later.
        let has_stopped = rival.generation() == stop || outcome.is_err();
        if has_stopped && lead.is_some_and(|lead| race.schedule.is_far_for_leader(lead)) {
            return Ok(true);
        }
        outcome?;
        if race.schedule.is_won_by(&trial.meter) {
            if lead.is_none() {
                trial.has_won = true;
                self.begin_copy(trial)?;
            }
            return Ok(lead.is_some());
        }
        if race.schedule.is_trial_over(&trial.meter) {
            race.schedule.note_loss(trial.meter.rate());
            race.end_trial();
        }
        Ok(false)
    }

    /// Starts a trial of the other engine, unless copying the cells would take too much time or memory.
    fn begin_trial(&self, race: &mut Race) -> Result<Option<Trial>> {
        let tiles = self
            .tree_summary()
            .map_or_else(|| block_on(self.occupied_area(Rect::PLANE)) / 4096, |tree| tree.tiles.into());
        let (bytes, most) = (512 * tiles, memory::budget(self.settings.tiled.memory_limit) / 4);
        let copying = COPYING_A_TILE.saturating_mul(tiles.try_into().unwrap_or(u32::MAX));
        if bytes > most.into() || !race.schedule.affords_copy(copying, !self.is_on_tree()) {
            race.schedule.postpone();
            return Ok(None);
        }
        let mut rival = race.resting.take().map_or_else(|| self.empty_rival(), Ok)?;
        rival.backend.stepper.limit_memory(most.min(RIVAL_BYTES + 4 * bytes as u64));
        let mut trial = Trial { rival, uncopied: None, has_won: false, meter: Meter::default(), count: None };
        self.begin_copy(&mut trial).map(|()| Some(trial))
    }

    fn begin_copy(&self, trial: &mut Trial) -> Result<()> {
        trial.rival.replace(Rect::PLANE, &Tiles::default())?;
        trial.rival.set_generation(self.generation());
        trial.uncopied = Some(block_on(self.snapshot())?.into_bitmaps(self.topology()));
        Ok(())
    }

    fn empty_rival(&self) -> Result<Box<Simulation>> {
        let mut builder = Self::builder().rule(self.rule());
        let engine = if self.is_on_tree() { Engine::Sparse } else { Engine::HashLife };
        builder.settings = Settings { engine, ..self.settings.clone() };
        builder.build().map(Box::new)
    }

    /// Switches to the rival's engine and cells. The first switch returns a note for the user.
    fn hand_over(&mut self, mut rival: Box<Simulation>) -> Option<String> {
        self.earlier_stats = self.stats();
        std::mem::swap(&mut self.backend, &mut rival.backend);
        self.earlier_stats.tiles_stepped =
            self.earlier_stats.tiles_stepped.saturating_sub(self.backend.stats().tiles_stepped);
        self.backend.stepper.limit_memory(memory::budget(self.settings.tiled.memory_limit));
        self.header.generation = rival.generation();
        self.was_stepped = rival.was_stepped;
        let note =
            format!("the {} engine suits this pattern better, and is used for as long as it does", self.engine());
        let race = self.race.as_mut()?;
        let (had_moved, is_last) = (race.has_moved, race.is_last);
        **race = Race {
            resting: Some(rival).filter(|rival| rival.is_on_tree()),
            has_moved: true,
            ..Race::new(self.settings.race_terms)
        };
        self.race.take_if(|_| is_last);
        if had_moved {
            return None;
        }
        self.notes.push(note.as_str().into());
        Some(note)
    }

    /// Whether this quadtree would be loaded unexpanded: the engine is HashLife, or `auto` would move there for it.
    pub(super) fn keeps_whole(&self, tree: &Tree) -> bool {
        let suits_tree = tree.root_summary().tiles > QUICKLY_FLATTENED.max(FEWEST_REPEATS * tree.distinct_tiles());
        self.is_on_tree() || self.chooses_engine() && suits_tree
    }

    /// Lets `auto` switch to HashLife before a large, repetitive quadtree is loaded.
    pub(super) fn choose_engine_for(&mut self, tree: &Tree) -> Result<()> {
        if !self.is_on_tree() && self.keeps_whole(tree) {
            let mut rival = self.empty_rival()?;
            rival.set_generation(self.generation());
            self.hand_over(rival);
        }
        Ok(())
    }

    /// Handles a memory-limit error by moving the cells to the other engine. If they do not fit there either, the
    /// engine in use hits the limit again, and that error is final.
    pub(super) fn move_past(&mut self, error: Error) -> Result<()> {
        let Some(mut race) = self.race.take_if(|race| error.is_outgrown && !race.is_last) else { return Err(error) };
        race.is_last = true;
        race.resting = None;
        race.trial = None;
        race.trial = self.begin_last_trial().ok();
        let goes_on = race.trial.is_some();
        self.race = Some(race);
        if goes_on { Ok(()) } else { Err(error) }
    }

    fn begin_last_trial(&self) -> Result<Trial> {
        let (mut rival, room) = (self.empty_rival()?, memory::budget(self.settings.tiled.memory_limit) / 2);
        memory::require(u128::from(room) + block_on(self.snapshot_bytes()).min(room.into()), "a copy of the cells")?;
        rival.settings.tiled.memory_limit = Some(room);
        rival.backend.stepper.limit_memory(room);
        block_on(self.fetch_tree())?.map_or(Ok(()), |tree| rival.get_ready_for(&tree))?;
        let mut trial = Trial { rival, uncopied: None, has_won: true, meter: Meter::default(), count: None };
        self.begin_copy(&mut trial).map(|()| trial)
    }
}
