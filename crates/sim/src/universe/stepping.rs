//! The loop that runs an engine: it submits steps, polls, and waits when there is nothing else to do.

use std::time::{Duration, Instant};

use gigalife_core::Result;
use gigalife_cpu::{Count, Detail, Progress, Status, Steps};
use gigalife_gpu::FLIGHT_TIME;

use super::Simulation;

/// A guard for steps in flight. However the run ends, even by a caller's panic, the engine is left idle and the
/// simulation's generation matches its cells.
struct Run<'a> {
    simulation: &'a mut Simulation,
    status: Status,
    last_polled: Instant,
}

impl<'a> Run<'a> {
    fn start(simulation: &'a mut Simulation, steps: Steps) -> Self {
        simulation.is_fresh_soup = false;
        simulation.backend.stepper.submit(steps);
        Self { simulation, status: Status::Working, last_polled: Instant::now() }
    }

    fn poll(&mut self) -> Result<Progress> {
        let (backend, started) = (&mut self.simulation.backend, Instant::now());
        let mut meanwhile = Duration::ZERO;
        if std::mem::replace(&mut self.status, Status::Idle) == Status::Blocked {
            // The GPU kept stepping between polls, so that time counts too, up to the length of the queued work.
            meanwhile = (started - self.last_polled).min(FLIGHT_TIME);
            backend.wait()?;
        }
        let progress = backend.stepper.poll()?;
        self.status = progress.status;
        self.last_polled = Instant::now();
        self.simulation.was_stepped |= progress.generation > self.simulation.generation();
        if let Some(race) = &mut self.simulation.race {
            race.record(progress.generation - self.simulation.header.generation, self.last_polled - started);
        }
        self.simulation.header.generation = progress.generation;
        self.simulation.stepping_time += meanwhile + (self.last_polled - started);
        Ok(progress)
    }

    fn cancel(&mut self) {
        self.simulation.backend.stepper.cancel();
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.cancel();
        while self.status != Status::Idle {
            // Only a failed device gives an error here, and every later call will report the same error.
            let _ = self.poll();
        }
    }
}

impl Simulation {
    /// Advances like [`advance_while`](Self::advance_while), and calls `on_count` at each multiple of `count_every`.
    /// The engine does not pause for a count, so if `on_count` fails the simulation may be past that generation.
    #[doc(hidden)]
    pub fn advance_counting(
        &mut self,
        generations: u64,
        count_every: Option<u64>,
        detail: Detail,
        keep_going: &mut dyn FnMut(u64) -> bool,
        on_count: &mut dyn FnMut(Count) -> Result<()>,
    ) -> Result<bool> {
        let to = self.generation_after(generations)?;
        let detail = Detail { only_odd: count_every.is_some() && self.has_marks(), ..detail };
        let mut is_cancelled = false;
        while self.generation() < to && !is_cancelled && keep_going(self.generation()) {
            let steps = Steps { from: self.generation(), to, count_every, detail };
            if self.is_rivals_turn(steps) {
                self.give_rival_a_turn(steps, generations).map_or(Ok(()), &mut *on_count)?;
                continue;
            }
            match self.lead(steps, keep_going, on_count) {
                Ok(goes_on) => is_cancelled = !goes_on,
                Err(error) => self.move_past(error)?,
            }
        }
        Ok(self.generation() == to)
    }

    /// Runs the engine until it is idle or `auto` wants to time the other one. Returns false if `keep_going` stopped
    /// it.
    fn lead(
        &mut self,
        steps: Steps,
        keep_going: &mut dyn FnMut(u64) -> bool,
        on_count: &mut dyn FnMut(Count) -> Result<()>,
    ) -> Result<bool> {
        let (mut run, mut is_cancelled) = (Run::start(self, steps), false);
        while run.status != Status::Idle {
            let Progress { queued, counts, .. } = run.poll()?;
            let is_unfinished = run.status != Status::Idle && queued < steps.to;
            // `keep_going` is given the last queued generation, because that is where a cancelled run would stop.
            is_cancelled = is_cancelled || is_unfinished && !keep_going(queued);
            if is_cancelled || is_unfinished && run.simulation.is_rivals_turn(Steps { from: queued, ..steps }) {
                run.cancel();
            }
            counts.into_iter().try_for_each(&mut *on_count)?;
        }
        Ok(!is_cancelled)
    }
}
