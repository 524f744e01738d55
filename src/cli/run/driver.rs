//! The main loop of a run. It steps to the next generation at which a report, frame or checkpoint is due, and makes it.

use std::cell::{Cell, RefCell};

use gigalife_core::{ErrorKind, Result};
use gigalife_cpu::Count;
use gigalife_sim::{
    Simulation,
    analysis::cycles::{Cycle, CycleDetector},
    block_on,
    universe::{Fallback, Recovery},
};

use super::{
    Arguments,
    checkpoint::Checkpoint,
    earlier,
    frames::Bookmark,
    outputs::{Outputs, ReportKind},
    paths,
};
use crate::cli::{Ending, claims::Claims, console, console::Progress, run::escapes::EscapeDetector, signals::Signals};

const WAITING: &str = "(waiting for the whole universe to repeat, moving gliders included)";

struct Driver<'a> {
    arguments: &'a Arguments,
    stop: Option<u64>,
    outputs: Outputs<'a>,
    checkpoint: Option<Checkpoint>,
    detector: Option<CycleDetector>,
    escapes: EscapeDetector,
    signals: Signals,
    progress: Progress,
    /// The last generation that was reported. After a GPU fault the run goes back to its checkpoint, and must not
    /// report the same generations twice.
    reported: Option<u64>,
    recovery: Recovery,
}

pub fn run(arguments: &Arguments, claims: &Claims, mut simulation: Simulation, stop: Option<u64>) -> Result<Ending> {
    if arguments.until_stable {
        // `--until-stable` detects a repeat by comparing hashes, which depend on the engine's layout of cells, so
        // `auto` must not switch engines during the run.
        let cap = stop.unwrap_or(u64::MAX) - simulation.generation();
        block_on(simulation.keep_engine(cap))?;
    }
    simulation.expect_to_reach(stop.unwrap_or(u64::MAX));
    let mut driver = Driver {
        arguments,
        stop,
        outputs: Outputs::new(arguments, &mut simulation, stop)?,
        checkpoint: arguments.checkpoint.as_deref().map(|path| Checkpoint::new(path, arguments.checkpoint_every)),
        detector: arguments.until_stable.then(|| block_on(CycleDetector::new(&simulation, stop))).transpose()?,
        escapes: EscapeDetector::new(&simulation),
        signals: Signals::catch(),
        progress: Progress::new(simulation.generation(), stop, if arguments.until_stable { WAITING } else { "" }),
        reported: None,
        recovery: Recovery::default(),
    };
    let keep_going = &mut |_| driver.signals.caught().is_none();
    earlier::take_over(arguments, claims, &mut driver.outputs, &mut simulation, stop, keep_going)?;
    // If the input had the checkpoint's path but was not a real checkpoint, `take_over` has just renamed it. So a file
    // that is still at that path is one that the run can reload after a GPU fault.
    if let Some(checkpoint) = driver.checkpoint.as_mut().filter(|own| paths::resumes(arguments) && own.path.exists()) {
        checkpoint.note_good(simulation.generation());
    }
    driver.recovery.keeps_engine = driver.detector.is_some();
    let outcome = loop {
        match (driver.drive(&mut simulation), &driver.checkpoint) {
            (Err(fault), Some(checkpoint)) if fault.kind() == ErrorKind::Device => {
                let fallback = Fallback::Checkpoint(&checkpoint.path);
                let note = block_on(driver.recovery.recover(&mut simulation, fault, fallback, async || Ok(None)))?;
                // The reloaded checkpoint records how many frames had been written when it was saved. Discard that
                // record, since more may have been written since.
                Bookmark::take_from(&mut simulation);
                driver.progress.aside(|| console::remark("note", note));
            }
            (outcome, _) => break outcome,
        }
    };
    driver.finish(&mut simulation, outcome)
}

fn is_cancelled(signals: &Signals, arguments: &Arguments) -> bool {
    signals.caught().is_some() || console::pipe_is_closed() && arguments.files().next().is_none()
}

/// Returns whether a report has to be held back. Under `--until-stable` the run ends where the universe first repeats,
/// which the cycle search finds only later, so this generation may turn out to lie past the end.
fn is_held(detector: Option<&CycleDetector>, generation: u64) -> bool {
    detector.is_some_and(|detector| generation > detector.cleared())
}

impl Driver<'_> {
    /// Runs until the last generation, the universe's first repeat (under `--until-stable`), or a cancellation.
    fn drive(&mut self, simulation: &mut Simulation) -> Result<Option<Cycle>> {
        loop {
            let now = simulation.generation();
            if is_cancelled(&self.signals, self.arguments) {
                return Ok(None);
            }
            // The last generation's frame is normally drawn after the final checkpoint is saved. Under `--until-stable`
            // it is drawn now, since looking for a repeat steps past that generation, which would spoil the colours
            // that show recent changes.
            if Some(now) != self.stop || self.detector.is_some() {
                self.outputs.take_frame_if_due(simulation, is_held(self.detector.as_ref(), now))?;
            }
            if let Some(detector) =
                self.detector.as_mut().filter(|detector| now == detector.next_stop() || Some(now) == self.stop)
            {
                detector.backlog = self.outputs.backlog();
                let mut keep_going = |generation: u64| {
                    self.progress.show(generation);
                    self.signals.caught().is_none()
                };
                let cycle = if Some(now) == self.stop {
                    block_on(detector.conclude(simulation, &mut keep_going))?
                } else {
                    block_on(detector.observe(simulation, &mut keep_going))?
                };
                if cycle.is_some() {
                    // The detector found the first repeated generation by replaying, without counting births or deaths.
                    // The log's last row needs those counts, so the last step is redone.
                    if self.outputs.lacks_changes_at(simulation.generation()) {
                        block_on(detector.step_back(simulation))?;
                        let detail = self.outputs.detail();
                        simulation.advance_counting(1, Some(1), detail, &mut |_| true, &mut |count| {
                            self.outputs.count = Some(count);
                            Ok(())
                        })?;
                    }
                    return Ok(cycle);
                }
                self.progress.aside(|| self.outputs.release(detector.cleared().saturating_add(1)))?;
            }
            let check = if Some(now) == self.stop { EscapeDetector::check_at_cap } else { EscapeDetector::check };
            if self.detector.is_some()
                && let Some(note) = check(&mut self.escapes, simulation, &self.signals)
            {
                self.progress.aside(|| console::note(&note));
            }
            if Some(now) == self.stop {
                return Ok(None);
            }
            self.report_if_due(simulation)?;
            self.save_if_due(simulation)?;

            self.advance(simulation)?;
        }
    }

    /// Steps to the next generation at which the cells are needed. A cancellation or a due checkpoint stops it early.
    fn advance(&mut self, simulation: &mut Simulation) -> Result<()> {
        let now = simulation.generation();
        // If reports need only figures such as the population, and not the cells, they are made while the engine runs,
        // without stopping it.
        let (every, mut detail) = (self.outputs.report_every(), self.outputs.detail());
        let json = self.outputs.json_for_counts(simulation);
        detail.digest = json.is_some();
        detail.bounds |= json.is_some();
        let reports_on_the_way = self.outputs.needs_only_counts() || json.is_some();
        let mut count_every = every.filter(|_| reports_on_the_way || !detail.is_plain());
        let next_report = every.filter(|_| !reports_on_the_way).map(|every| now.saturating_add(every - now % every));
        // The log's last row needs births and deaths too, even if its generation is no multiple of `--every`.
        let before_last = self.stop.filter(|_| detail.changes).map(|stop| stop - 1);
        if before_last == Some(now) {
            count_every = Some(1);
        }
        let stops = [
            self.stop,
            before_last.filter(|&at| at > now),
            next_report,
            self.detector.as_ref().map(CycleDetector::next_stop),
        ];
        let target = self.outputs.next_stop(now, stops.into_iter().flatten().min().unwrap_or(u64::MAX));
        simulation.generation_after(1)?;

        let progress = RefCell::new(&mut self.progress);
        let end = Cell::new(target);
        let mut keep_going = |generation: u64| {
            progress.borrow_mut().show(generation);
            let pauses_to_save = generation > now && self.checkpoint.as_ref().is_some_and(Checkpoint::is_due);
            let stops = pauses_to_save || is_cancelled(&self.signals, self.arguments);
            end.set(if stops { generation } else { target });
            !stops
        };
        let mut on_count = |count: Count| {
            let generation = count.generation;
            self.outputs.count = Some(count);
            // The generation where stepping stops is reported later, since it may be the end of the run. A count that
            // lacks the digest for `--json` is left for later too. Such a count comes when `auto` has just changed to
            // an engine that cannot hash as it steps, and stepping stops there.
            let is_stop = generation == end.get() || detail.digest && count.digest.is_none();
            if !reports_on_the_way || is_stop || Some(generation) <= self.reported {
                return Ok(());
            }
            self.reported = Some(generation);
            let holds = is_held(self.detector.as_ref(), generation);
            progress.borrow().aside(|| self.outputs.report_count(count, json.as_ref(), holds))
        };
        simulation.advance_counting(target - now, count_every, detail, &mut keep_going, &mut on_count).map(drop)
    }

    fn report_if_due(&mut self, simulation: &Simulation) -> Result<()> {
        let now = simulation.generation();
        let kind = match self.outputs.report_every() {
            Some(every) if now.is_multiple_of(every) && Some(now) > self.reported => ReportKind::Periodic,
            Some(_) if self.reported.is_none() => ReportKind::Start,
            _ => return Ok(()),
        };
        let holds = is_held(self.detector.as_ref(), now);
        self.progress.aside(|| self.outputs.report(simulation, kind, holds))?;
        self.reported = Some(now);
        Ok(())
    }

    fn save_if_due(&mut self, simulation: &mut Simulation) -> Result<()> {
        let Some(checkpoint) = self
            .checkpoint
            .as_mut()
            .filter(|checkpoint| checkpoint.is_due() && !checkpoint.holds(simulation.generation()))
        else {
            return Ok(());
        };
        self.outputs.sync_log();
        checkpoint.save(simulation, self.outputs.bookmark())?;
        self.recovery.note_progress();
        Ok(())
    }

    fn finish(mut self, simulation: &mut Simulation, outcome: Result<Option<Cycle>>) -> Result<Ending> {
        drop(self.progress);
        let now = simulation.generation();
        let (cycle, failure) = match outcome {
            Ok(cycle) => (cycle, None),
            // If the run hit a limit, such as memory, or failed to write a file, the cells are still valid and worth
            // saving.
            Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Write) => {
                (None, Some(error.about(format_args!("stopped at generation {now}"))))
            }
            Err(error) => return Err(error),
        };
        let is_complete = cycle.is_some() || Some(now) == self.stop;
        let is_due = self.arguments.every.is_some_and(|every| now.is_multiple_of(every));
        let framed =
            self.checkpoint.as_ref().map_or(Ok(()), |_| self.outputs.end_numbered_frames(simulation, is_complete));
        // The checkpoint is saved first, in case the process is killed while the slower outputs are written.
        self.outputs.sync_log();
        // The GPU engine keeps stepping after a log row fails to be written, so the log may lack rows. Keep the older
        // checkpoint then, since a run resumed from this generation would never write those rows.
        if self.outputs.log_lacks_rows_before(now) && self.checkpoint.take().is_some() {
            console::note("the checkpoint is left as it was, so that a resumed run fills in the rest of the log");
        }
        let saved = self
            .checkpoint
            .as_mut()
            .filter(|checkpoint| !checkpoint.holds(now))
            .map_or(Ok(()), |checkpoint| checkpoint.save(simulation, self.outputs.bookmark()));
        let reported = self.outputs.finish(
            simulation,
            if is_complete || is_due { ReportKind::End } else { ReportKind::Interruption },
            cycle,
        );
        let reported = framed.and(reported);
        if let (Err(error), Err(_)) = (&saved, &reported) {
            console::remark("error", error);
        }
        reported.and(saved)?;
        match (failure, self.signals.caught()) {
            (Some(error), _) => Err(error),
            (None, Some(signal)) => {
                console::remark("note", format_args!("interrupted at generation {now}"));
                Ok(Ending::Signalled(signal))
            }
            (None, None) => Ok(Ending::Done),
        }
    }
}
