//! `auto`: the engine in use leads, and now and then the other one is timed on a copy of the cells.
//!
//! The rival works in short turns between the leader's, and takes over if it proves clearly faster. Both are
//! exact, so the cells never depend on which has won.

mod schedule;

use std::time::{Duration, Instant};

use gigalife_core::{
    Error, Result,
    cells::{Bitmap, Cells, Tiles, Tree},
    geometry::Rect,
    memory,
};
use gigalife_cpu::{Count, Engine, Steps};
pub use schedule::Terms;
use schedule::{Meter, Schedule};

use super::{Settings, Simulation};

const TURN: Duration = Duration::from_millis(20);

/// About what it takes to copy a tile of 64×64 cells from one engine to the other.
const COPYING_A_TILE: Duration = Duration::from_micros(2);

/// A tree is not taken apart to start on `sparse` if it has more tiles than this, and each comes so many times.
const QUICKLY_FLATTENED: u64 = 1 << 13;
const FEWEST_REPEATS: u64 = 4;

/// The memory of a rival, besides a few times that of the cells.
const RIVAL_BYTES: u64 = 256 << 20;

pub struct Race {
    schedule: Schedule,
    trial: Option<Trial>,
    /// HashLife while it neither leads nor is on trial. It keeps what it has learnt.
    resting: Option<Box<Simulation>>,
    has_moved: bool,
    /// The leader has reached the memory limit, so a move is for good.
    is_last: bool,
}

struct Trial {
    rival: Box<Simulation>,
    /// Cells that have still to be copied.
    uncopied: Option<Box<dyn Iterator<Item = Bitmap> + Send>>,
    /// It has won from behind, and takes over when it has a fresh copy. The leader waits for that.
    has_won: bool,
    meter: Meter,
    /// The last that the rival took.
    count: Option<Count>,
}

impl Race {
    pub fn new(terms: Terms) -> Self {
        Self { schedule: Schedule::new(terms), trial: None, resting: None, has_moved: false, is_last: false }
    }

    /// The leader has advanced.
    pub fn record(&mut self, generations: u64, took: Duration) {
        self.schedule.leader.add(generations, took);
    }

    /// A copy of the cells is of no use once they are edited.
    pub fn end_trial(&mut self) {
        if let Some(Trial { rival, .. }) = self.trial.take() {
            self.resting = Some(rival).filter(|rival| rival.is_on_tree());
        }
    }
}

impl Simulation {
    fn is_on_tree(&self) -> bool {
        self.engine().abilities().is_tree
    }

    /// From now on it stays on the engine that it has.
    #[doc(hidden)]
    pub fn keep_engine(&mut self) {
        self.race = None;
    }

    /// It stays on the engine that it has until `work` is done.
    pub(crate) fn on_one_engine<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut race = self.race.take();
        race.iter_mut().for_each(|race| race.end_trial());
        let result = work(self);
        self.race = race;
        result
    }

    #[doc(hidden)]
    pub fn chooses_engine(&self) -> bool {
        self.race.is_some()
    }

    /// Whether the rival should have a turn before the leader goes on with these steps.
    pub(super) fn is_rivals_turn(&self, steps: Steps) -> bool {
        let Some(race) = &self.race else { return false };
        // Only HashLife can be so much faster that a long way to go is a reason to try harder.
        let remaining = if self.is_on_tree() { 0 } else { steps.to - steps.from };
        match &race.trial {
            Some(trial) if trial.has_won => true,
            Some(trial) => trial.rival.generation() < steps.next_stop() && race.schedule.owes_rival(remaining),
            None => race.schedule.is_trial_due() && race.schedule.owes_rival(remaining),
        }
    }

    /// The generation may advance, as far as the next stop, and the count is returned if one is due there.
    /// `stretch` is how far the caller asks to go at a time.
    pub(super) fn give_rival_a_turn(&mut self, steps: Steps, stretch: u64) -> Option<Count> {
        let mut race = self.race.take()?;
        let started = Instant::now();
        // A rival that fails, as it may on its smaller memory, has only lost.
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

    /// Says whether the rival is ready to take over.
    fn try_rival(&self, race: &mut Race, steps: Steps, stretch: u64) -> Result<bool> {
        let deadline = Instant::now() + TURN;
        let Some(trial) = &mut race.trial else {
            race.trial = self.begin_trial(race)?;
            return Ok(false);
        };
        if let Some(bitmaps) = &mut trial.uncopied {
            for bitmap in bitmaps {
                trial.rival.write(&bitmap)?;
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
            // It stops and counts as often as the leader has to, since that decides which is faster.
            let (generations, mut keep_going) = (stretch.min(stop - rival.generation()), |_| Instant::now() < deadline);
            let mut on_count = |count| {
                trial.count = Some(count);
                Ok(())
            };
            outcome = rival
                .advance_counting(generations, steps.count_every, steps.detail, &mut keep_going, &mut on_count)
                .map(drop);
        }
        trial.meter.add(rival.generation() - from, started.elapsed());

        let lead = rival.generation().checked_sub(self.generation());
        // It may have stopped at the end of the plane, which the leader would only reach much later.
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

    /// There is none if the cells would take too long to copy, or too much memory.
    fn begin_trial(&self, race: &mut Race) -> Result<Option<Trial>> {
        let tiles =
            self.tree_summary().map_or_else(|| self.occupied_area(Rect::PLANE) / 4096, |tree| tree.tiles.into());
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
        trial.uncopied = Some(self.snapshot()?.into_bitmaps(self.topology()));
        Ok(())
    }

    fn empty_rival(&self) -> Result<Box<Self>> {
        let mut builder = Self::builder().rule(self.rule());
        let engine = Some(if self.is_on_tree() { Engine::Sparse } else { Engine::HashLife });
        builder.settings = Settings { engine, ..self.settings.clone() };
        builder.build().map(Box::new)
    }

    /// Goes on with the rival's engine and cells. The first time, it returns a note that says so.
    fn hand_over(&mut self, mut rival: Box<Self>) -> Option<String> {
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
        self.notes.push(note.clone());
        Some(note)
    }

    /// Whether it is on HashLife, or would move there for this tree, as `auto` does for one that is large and regular.
    pub(super) fn keeps_whole(&self, tree: &Tree) -> bool {
        let suits_tree = tree.summary().tiles > QUICKLY_FLATTENED.max(FEWEST_REPEATS * tree.distinct_tiles());
        self.is_on_tree() || self.chooses_engine() && suits_tree
    }

    /// Moves to HashLife if that suits this tree, which is about to replace the cells.
    pub(super) fn choose_engine_for(&mut self, tree: &Tree) -> Result<()> {
        if !self.is_on_tree() && self.keeps_whole(tree) {
            let mut rival = self.empty_rival()?;
            rival.set_generation(self.generation());
            self.hand_over(rival);
        }
        Ok(())
    }

    /// After the leader has reached the memory limit, the other engine gets the cells and carries on. If it cannot
    /// hold them, the leader meets the limit again, and that is the end.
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
        memory::require(u128::from(room) + self.snapshot_bytes().min(room.into()), "a copy of the cells")?;
        rival.settings.tiled.memory_limit = Some(room);
        rival.backend.stepper.limit_memory(room);
        self.tree()?.map_or(Ok(()), |tree| rival.get_ready_for(&tree))?;
        let mut trial = Trial { rival, uncopied: None, has_won: true, meter: Meter::default(), count: None };
        self.begin_copy(&mut trial).map(|()| trial)
    }
}
