//! Identifies patterns and counts objects in the background, on a copy of the cells, so the universe stays usable.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use gigalife_core::{Error, Result, Topology, memory, numbers::grouped};
use gigalife_cpu::{Engine, Snapshot};
use gigalife_sim::{
    Builder, Simulation,
    analysis::{identify::require_few, objects::rule_of_objects},
    universe::Settings,
};
use parking_lot::Mutex;

use super::Runner;
use crate::{
    host::{Host, Task},
    viewer::{
        advance::pattern_of,
        findings::{Analysis, CensusReport, Finding, IdentityReport, Progress, thumbnail_of},
        messages::Event,
    },
};

/// The most generations for which to run a pattern when identifying it, and when waiting for ash to settle.
const IDENTIFYING_CAP: u64 = 100_000;
const SETTLING_CAP: u64 = 1_000_000;

/// The state shared between a background analysis and the runner.
struct SharedProgress {
    is_cancelled: AtomicBool,
    progress: Mutex<Progress>,
}

impl SharedProgress {
    /// Records the analysis's progress, and returns false if it has been cancelled.
    fn keep_going(&self, text: String, fraction: Option<f32>) -> bool {
        *self.progress.lock() = Progress { text, fraction };
        !self.is_cancelled.load(Ordering::Relaxed)
    }
}

struct Outcome {
    finding: Finding,
    /// The settled cells, if the census ran the universe until it settled.
    settled: Option<Snapshot>,
}

/// A background analysis, whose result is `None` if it was cancelled.
type AnalysisTask = Task<Option<Outcome>>;

#[derive(Default)]
pub struct Analysing {
    job: Option<(AnalysisTask, Arc<SharedProgress>)>,
    /// Cancelled analyses that have not stopped yet.
    cancelled: Vec<AnalysisTask>,
}

impl Analysing {
    pub fn progress(&self) -> Option<Progress> {
        Some(self.job.as_ref()?.1.progress.lock().clone())
    }

    pub fn is_under_way(&self) -> bool {
        self.job.is_some() || !self.cancelled.is_empty()
    }

    pub fn cancel(&mut self) {
        if let Some((task, control)) = self.job.take() {
            control.is_cancelled.store(true, Ordering::Relaxed);
            self.cancelled.push(task);
        }
    }

    fn start(
        &mut self,
        host: &Arc<dyn Host>,
        text: &str,
        work: impl AsyncFnOnce(&SharedProgress) -> Result<Option<Outcome>> + Send + 'static,
    ) {
        self.cancel();
        let progress = Mutex::new(Progress { text: text.into(), fraction: None });
        let control = Arc::new(SharedProgress { is_cancelled: AtomicBool::new(false), progress });
        let shared = Arc::clone(&control);
        self.job = Some((Task::spawn(host, async move || work(&shared).await), control));
    }
}

impl Drop for Analysing {
    /// Cancels the analysis, since dropping its task may wait for it to end.
    fn drop(&mut self) {
        self.cancel();
    }
}

fn take_census(mut copy: Simulation, settles: bool, edits: u64, control: &SharedProgress) -> Result<Option<Outcome>> {
    let keep_settling =
        |generation| control.keep_going(format!("Settling, at generation {}", grouped(generation)), None);
    let end = copy.generation().saturating_add(SETTLING_CAP);
    let warning = if !settles || copy.settle(SETTLING_CAP, keep_settling)? {
        None
    } else if copy.generation() == end {
        Some("The ash had not settled by then.")
    } else {
        Some("It grows steadily, so it will never settle.")
    };
    let text = format!("Counting generation {}", grouped(copy.generation()));
    if !control.keep_going(text.clone(), Some(0.0)) {
        return Ok(None);
    }
    let census = copy.count_objects_while(|fraction| control.keep_going(text.clone(), Some(fraction as f32)))?;
    let Some(census) = census else { return Ok(None) };
    let thumbnails = census.objects.iter().map(|object| thumbnail_of(&object.apgcode)).collect();
    let finding = Finding::Census(CensusReport { census, thumbnails, warning, edits });
    Ok(Some(Outcome { finding, settled: settles.then(|| copy.snapshot()).transpose()? }))
}

impl Runner {
    pub(super) fn begin_analysis(&mut self, analysis: Analysis) -> Result<()> {
        self.link.set_busy(Some("Copying the cells"));
        match analysis {
            Analysis::Identify => self.begin_identifying().map_err(|error| error.about("cannot identify")),
            Analysis::Census => self.begin_census(false),
            Analysis::SettledCensus => self.begin_census(true),
        }
    }

    fn begin_identifying(&mut self) -> Result<()> {
        let simulation = &self.simulation;
        let generation = simulation.generation();
        let subject = self.selection.filter(|&selection| selection != simulation.topology().extent());
        let pattern = if subject.is_some() {
            pattern_of(self.selected_cells()?, simulation.rule(), Topology::UNBOUNDED, generation)
        } else {
            require_few(simulation.count_with_marks()?)?;
            simulation.to_pattern()?
        };
        self.analysing.start(&self.host, "Identifying", async move |control| {
            let describe =
                |reached: u64| format!("Identifying, {} generations on", grouped(reached.saturating_sub(generation)));
            let identity =
                pattern.identify_while(IDENTIFYING_CAP, |reached| control.keep_going(describe(reached), None))?;
            Ok(identity.map(|identity| {
                let thumbnail = identity.apgcode.as_deref().and_then(thumbnail_of);
                let finding = Finding::Identity(Box::new(IdentityReport { identity, thumbnail, subject, generation }));
                Outcome { finding, settled: None }
            }))
        });
        Ok(())
    }

    /// A builder for an empty copy of the universe. Objects are counted on the CPU, so the copy uses the GPU only if it
    /// has to be stepped first.
    fn builder_of_copy(&self, runs: bool) -> Builder {
        let simulation = &self.simulation;
        // On OpenGL all devices share one context, and wgpu panics if a thread waits too long for it.
        let card = simulation
            .queue()
            .map(|queue| Arc::clone(&queue.gpu))
            .filter(|gpu| runs && !gpu.adapter.is_software() && gpu.adapter.info.backend != wgpu::Backend::Gl);
        let engine = match simulation.engine() {
            Engine::Gpu if card.is_some() || simulation.split().is_some() => Engine::Gpu,
            Engine::Gpu | Engine::Reference => Engine::Sparse,
            engine => engine,
        };
        let mut builder = Simulation::builder().rule(simulation.rule()).topology(simulation.topology());
        builder.settings = Settings { engine, device: card, no_skip: false, ..simulation.settings().clone() };
        builder
    }

    fn begin_census(&mut self, settles: bool) -> Result<()> {
        // Refuse an unsupported rule now, rather than after the wait for the ash to settle.
        rule_of_objects(&self.simulation)?;
        if settles && let Some(edit) = self.timeline.next_edit() {
            return Err(Error::invalid(format!(
                "an edit lies ahead, at generation {}: go there, and then let the ash settle",
                grouped(edit)
            )));
        }
        memory::require(2 * self.simulation.snapshot_bytes(), "a copy of the universe to count")?;
        let (snapshot, generation) = (self.simulation.snapshot()?, self.simulation.generation());
        let (builder, edits) = (self.builder_of_copy(settles), self.edits);
        if settles {
            self.go_to(generation)?;
        }
        self.analysing.start(&self.host, "Copying the cells", async move |control| {
            let mut copy = builder.build()?;
            copy.restore(&snapshot, generation)?;
            drop(snapshot);
            take_census(copy, settles, edits, control)
        });
        Ok(())
    }

    /// Sends a finished analysis's result to the viewer. If the analysis failed, the universe keeps running.
    pub(super) fn finish_analysis(&mut self) -> Result<()> {
        let analysing = &mut self.analysing;
        analysing.cancelled.retain_mut(|task| !task.is_finished());
        let Some(result) = analysing.job.as_mut().and_then(|(task, _)| task.take_result()) else { return Ok(()) };
        analysing.job = None;
        match result {
            Ok(None) => {}
            Ok(Some(Outcome { finding, settled })) => {
                if let (Finding::Census(report), Some(cells)) = (&finding, &settled) {
                    self.catch_up_with(report, cells)?;
                }
                self.link.send(Event::Found(finding));
            }
            Err(error) => self.report(error),
        }
        self.fault.take().map_or(Ok(()), Err)
    }

    /// Jumps to the settled cells that the census computed, if running the universe would reach the same cells.
    fn catch_up_with(&mut self, report: &CensusReport, cells: &Snapshot) -> Result<()> {
        let generation = report.census.generation;
        if report.edits != self.edits
            || self.timeline.next_edit().is_some()
            || self.simulation.generation() >= generation
        {
            return Ok(());
        }
        self.link.set_busy(Some("Moving the cells"));
        self.cells_replaced();
        self.simulation.restore(cells, generation)?;
        gigalife_sim::block_on(self.timeline.take_snapshot(&self.simulation))?;
        self.go_to(generation)
    }
}
