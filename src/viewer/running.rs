//! Moves the universe through time, a short piece of work at a time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Message, Viewer};
use crate::{
    Error, ErrorKind, Result, Simulation,
    analysis::verify::Check,
    gpu::Gpu,
    numbers::grouped,
    picture::Colouring,
    simulation::{Fallback, timeline::Timeline},
};

/// Two deep passes, so that the check meets skipping too.
const CHECKED_GENERATIONS: u64 = 48;

/// The reference takes a fraction of a second over this many cells.
const CHECKED_WHOLE: u128 = 1 << 20;

/// A replay this short is not shown, or stepping back would flicker.
const UNSHOWN_REPLAY: Duration = Duration::from_millis(500);

/// Stepping time between snapshots, and so about the longest that stepping back takes.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(300);

/// A fault this long after the last is counted as the first.
const FAULT_MEMORY: Duration = Duration::from_secs(60);

impl Viewer {
    /// Does one short piece of work, and returns when there will be more. `None` is not until an action.
    pub fn tick(&mut self, now: Instant) -> Option<Instant> {
        if self.fault.is_some() {
            return None;
        }
        self.work(now).unwrap_or_else(|error| {
            self.seeking = None;
            if error.kind() != ErrorKind::Device {
                self.clock.set_running(false);
            }
            self.report(error);
            None
        })
    }

    /// Whether the generation in hand is only on the way to the one that should be shown.
    pub fn is_catching_up(&self, now: Instant) -> bool {
        self.seeking.is_some_and(|(_, since)| since.is_none_or(|since| now < since + UNSHOWN_REPLAY))
    }

    fn work(&mut self, now: Instant) -> Result<Option<Instant>> {
        self.note_arrival()?;
        if let Some((_, since)) = &mut self.seeking {
            since.get_or_insert(now);
        }
        // A stroke lands in one generation.
        let is_idle = self.seeking.is_none() && (!self.clock.is_running || self.editor.is_drawing());
        if !self.is_catching_up(now) && self.sight.wants_count(now, is_idle) {
            self.needs_showing |= self.sight.count_some(&self.simulation, now)?;
            return Ok(Some(now));
        }
        if is_idle {
            return Ok(None);
        }
        let generation = self.simulation.generation();
        // Oscillators of periods 2 and 3 count as still over 6 generations.
        let quantum = if self.sight.colouring == Colouring::Activity { 6 } else { 1 };
        let stride = self.simulation.engine().abilities().stride;
        let due = self.seeking.map_or_else(|| self.clock.due(now, quantum, stride), |(target, _)| target - generation);
        if due == 0 {
            return Ok(Some(now + self.clock.wait(quantum)));
        }
        let pauses = [self.stop, self.timeline.next_edit()]
            .into_iter()
            .flatten()
            .filter_map(|pause| pause.checked_sub(generation));
        let mut limit = pauses.filter(|&distance| distance > 0).fold(due, u64::min);
        if self.sight.colouring == Colouring::Changes && self.sight.is_drawing {
            // Births and deaths are those of the last pass, so whatever is shown must end in a single step.
            limit = if self.seeking.is_some() { (limit - 1).max(1) } else { 1 };
        }
        let started = Instant::now();
        let done = self.simulation.advance_some(limit)?;
        self.clock.paid(done, now + started.elapsed());
        if done > 0 {
            self.timeline.advanced(&mut self.simulation, SNAPSHOT_INTERVAL)?;
            self.sight.cells_changed(true);
            self.needs_showing = true;
            self.note_arrival()?;
        }
        Ok(Some(now))
    }

    fn note_arrival(&mut self) -> Result<()> {
        let generation = self.simulation.generation();
        if self.stop.take_if(|stop| *stop <= generation).is_some() {
            self.clock.set_running(false);
            self.needs_showing = true;
        }
        self.needs_showing |= self.seeking.take_if(|(target, _)| *target == generation).is_some();
        let Some(check) = self.check.take_if(|check| check.end == generation) else { return Ok(()) };
        let cells = format!(
            "{}{} cells",
            if check.is_whole { "all " } else { "a sample of " },
            grouped(check.cells_checked(&self.simulation)?)
        );
        self.message = Some(match check.difference(&self.simulation)? {
            None => Message {
                text: format!("Checked: {cells} agree with the CPU reference at generation {}.", grouped(generation)),
                is_error: false,
            },
            Some(difference) => Message { text: format!("The check failed at {difference}."), is_error: true },
        });
        Ok(())
    }

    /// The generation that the universe is at, or on its way to.
    pub(super) fn destination(&self) -> u64 {
        self.seeking.map_or(self.simulation.generation(), |(target, _)| target)
    }

    pub(super) fn toggle_running(&mut self) {
        self.check = None;
        let was_moving = self.seeking.take().is_some() || self.clock.is_running;
        self.clock.set_running(!was_moving);
    }

    /// As in Golly, a step while running just stops.
    pub(super) fn step_by(&mut self, generations: u64) -> Result<()> {
        let step = if self.clock.is_running { 0 } else { generations };
        self.go_to(self.destination().saturating_add(step))
    }

    pub(super) fn go_to(&mut self, generation: u64) -> Result<()> {
        if generation < self.timeline.start() {
            return Err(Error::invalid(format!(
                "this universe starts at generation {}",
                grouped(self.timeline.start())
            )));
        }
        self.clock.set_running(false);
        (self.check, self.seeking) = (None, Some((generation, None)));
        if generation < self.simulation.generation() {
            self.sight.cells_changed(false);
            self.timeline.go_back(&mut self.simulation, generation)?;
        }
        Ok(())
    }

    /// Undoes or redoes an edit, at the generation in which it was made.
    pub(super) fn travel(
        &mut self,
        go: fn(&mut Timeline, &mut Simulation) -> Result<Option<u64>>,
        otherwise: &str,
    ) -> Result<()> {
        let generation = go(&mut self.timeline, &mut self.simulation)?.ok_or_else(|| Error::invalid(otherwise))?;
        self.sight.cells_changed(false);
        self.has_unsaved_edits = true;
        self.go_to(generation)
    }

    pub(super) fn begin_check(&mut self) -> Result<()> {
        if self.seeking.is_some() {
            return Err(Error::invalid("a check has to wait until the generation is reached"));
        }
        // The reference knows nothing of an edit that lies ahead.
        let to_edit = self.timeline.next_edit().map_or(u64::MAX, |edit| edit - self.simulation.generation());
        if to_edit <= 1 {
            return Err(Error::invalid("the next generation has an edit: step past it, and then check"));
        }
        let check = Check::begin(&self.simulation, CHECKED_GENERATIONS.min(to_edit - 1), CHECKED_WHOLE)?;
        self.say("Checking against the CPU reference...");
        (self.seeking, self.check) = (Some((check.end, None)), Some(check));
        Ok(())
    }

    /// After a fault, replays from the last snapshot on the device that `open_device` gives, or else on
    /// one that the engine opens.
    pub fn recover(&mut self, open_device: impl FnOnce() -> Result<Option<Arc<Gpu>>>) -> Result<()> {
        let Some(fault) = self.fault.take() else { return Ok(()) };
        if self.last_fault.replace(Instant::now()).is_some_and(|last| last.elapsed() > FAULT_MEMORY) {
            self.recovery.note_progress();
        }
        let generation = self.destination();
        let fallback = Fallback::Timeline(&mut self.timeline, generation);
        let text = self.recovery.recover(&mut self.simulation, fault, fallback, open_device)?;
        self.sight.cells_changed(false);
        self.check = None;
        self.seeking = Some((generation, None));
        self.message = Some(Message { text, is_error: true });
        Ok(())
    }
}
