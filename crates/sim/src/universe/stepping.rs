//! The loop that runs an engine: it submits steps, polls, and waits when there is nothing else to do.

use std::time::Duration;

use futures_lite::future::yield_now;
use gigalife_core::Result;
use gigalife_cpu::{Count, Detail, Engine, Progress, Status, Steps};
use gigalife_gpu::FLIGHT_TIME;
use web_time::Instant;

use super::Universe;
use crate::block_on;

/// A guard for steps in flight. However the run ends, even by a caller's panic or by the future being dropped, the
/// universe's generation matches its cells.
struct Run<'a> {
    universe: &'a mut Universe,
    status: Status,
    /// The generation that the cells will have reached once the queued steps have run.
    queued: u64,
    last_polled: Instant,
}

impl<'a> Run<'a> {
    fn start(universe: &'a mut Universe, steps: Steps) -> Self {
        universe.is_fresh_soup = false;
        universe.backend.stepper.submit(steps);
        Self { universe, status: Status::Working, queued: steps.from, last_polled: Instant::now() }
    }

    async fn poll(&mut self) -> Result<Progress> {
        let (backend, started) = (&mut self.universe.backend, Instant::now());
        let mut meanwhile = Duration::ZERO;
        let mut waited = Ok(());
        if self.status == Status::Blocked {
            // The GPU went on stepping while the caller worked between polls, so that counts as stepping time too, up
            // to the longest that the queued steps can have taken.
            meanwhile = (started - self.last_polled).min(FLIGHT_TIME);
            waited = backend.wait().await;
        }
        let progress = waited.and_then(|()| backend.stepper.poll()).inspect_err(|_| self.status = Status::Idle)?;
        (self.status, self.queued) = (progress.status, progress.queued);
        self.last_polled = Instant::now();
        self.universe.was_stepped |= progress.generation > self.universe.generation();
        let (engine, generations) = (self.universe.engine(), progress.generation - self.universe.generation());
        let took = self.universe.settings.auto_thresholds.time(engine, generations, self.last_polled - started);
        if let Some(race) = &mut self.universe.race {
            race.record(engine, generations, took);
        }
        if let Some(tuner) = self.universe.tuner.as_mut().filter(|_| engine == Engine::Gpu) {
            tuner.record(generations, took);
        }
        self.universe.header.generation = progress.generation;
        self.universe.stepping_time += meanwhile + (self.last_polled - started);
        Ok(progress)
    }

    fn cancel(&mut self) {
        self.universe.backend.stepper.cancel();
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.cancel();
        if self.status != Status::Idle {
            self.universe.was_stepped |= self.queued > self.universe.generation();
            self.universe.header.generation = self.queued;
            self.universe.backend.has_steps_queued = true;
            // A native driver may drop queued steps without an error, so wait for them and check them before any cell
            // is read. That takes a few tens of milliseconds at most. A web page cannot wait, but its browser reports
            // such faults.
            if cfg!(not(target_family = "wasm")) {
                // The error can be ignored: only a failed device gives one, and every later call will report it again.
                let _ = block_on(self.universe.backend.finish_steps());
            }
        }
    }
}

impl Universe {
    /// Advances like [`advance_while`](Self::advance_while), and calls `on_count` at each multiple of `count_every`.
    /// The engine does not pause for a count, so if `on_count` fails the universe may be past that generation.
    ///
    /// A run that asks for digests (hashes of the cells) ends early if `auto` changes the engine, since the new one may
    /// be unable to compute them while it steps.
    #[doc(hidden)]
    pub async fn advance_counting(
        &mut self,
        generations: u64,
        count_every: Option<u64>,
        detail: Detail,
        keep_going: &mut dyn FnMut(u64) -> bool,
        on_count: &mut dyn FnMut(Count) -> Result<()>,
    ) -> Result<bool> {
        let to = self.generation_after(generations)?;
        let detail = Detail { only_odd: count_every.is_some() && self.has_marks(), ..detail };
        self.backend.finish_steps().await?;
        let (mut is_cancelled, first_engine) = (false, self.engine());
        while self.generation() < to && !is_cancelled && keep_going(self.generation()) {
            if detail.digest && self.engine() != first_engine {
                break;
            }
            let steps = Steps { from: self.generation(), to, count_every, detail };
            // `auto` and the kernel tuner each call this function on universes of their own, and a recursive future
            // must be boxed.
            if self.is_rivals_turn(steps) {
                Box::pin(self.give_rival_a_turn(steps, generations)).await?.map_or(Ok(()), &mut *on_count)?;
                yield_now().await;
                continue;
            }
            if self.is_tuners_turn() {
                Box::pin(self.give_tuner_a_turn(to)).await?;
                continue;
            }
            match self.lead(steps, keep_going, on_count).await {
                Ok(goes_on) => is_cancelled = !goes_on,
                Err(error) => {
                    self.settings.note_fault(&error);
                    Box::pin(self.move_past(error)).await?;
                }
            }
        }
        Ok(self.generation() == to)
    }

    /// Steps the current engine until it has finished, or until it must pause so that another engine or kernel can be
    /// timed. Returns false if `keep_going` stopped the run.
    async fn lead(
        &mut self,
        steps: Steps,
        keep_going: &mut dyn FnMut(u64) -> bool,
        on_count: &mut dyn FnMut(Count) -> Result<()>,
    ) -> Result<bool> {
        let started = Instant::now();
        self.backend.edit(|engine| engine.make_room(steps.to - steps.from)).await?;
        self.stepping_time += started.elapsed();
        let (mut run, mut is_cancelled) = (Run::start(self, steps), false);
        while run.status != Status::Idle {
            let Progress { queued, counts, .. } = run.poll().await?;
            let is_unfinished = run.status != Status::Idle && queued < steps.to;
            // `keep_going` is given the last generation queued on the engine, because that is where a cancelled run
            // would stop.
            is_cancelled = is_cancelled || is_unfinished && !keep_going(queued);
            let must_pause =
                || run.universe.is_rivals_turn(Steps { from: queued, ..steps }) || run.universe.is_tuners_turn();
            if is_cancelled || is_unfinished && must_pause() {
                run.cancel();
            }
            let stepping_time = run.universe.stepping_time;
            counts.into_iter().try_for_each(|count| on_count(Count { stepping_time, ..count }))?;
            // A CPU engine never has to wait for anything, so without this yield a long run would starve the executor's
            // other tasks.
            yield_now().await;
        }
        Ok(!is_cancelled)
    }
}
