//! A running engine, together with its device queue.

use std::{
    ffi::OsString,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use gigalife_core::{Digest, Result, format::netpbm};
use gigalife_cpu::{Engine, EngineFuture, HostEngine, OnHost, Status, Stepper, reference::Reference};
use gigalife_gpu::{
    Queue,
    engine::{GpuEngine, GpuPlane, KernelConfig},
    has_inherited_drivers,
};
use serde::{Deserialize, Serialize};

/// How much work an engine has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    pub submissions: u64,
    pub dispatches: u64,
    /// How often the host waited for the GPU with no further steps queued, which leaves the GPU idle afterwards.
    pub waits: u64,
    pub tiles_stepped: u64,
    /// The bytes that MPI ranks have sent to one another.
    pub bytes_sent: u64,
}

impl std::ops::Add for Stats {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            submissions: self.submissions + other.submissions,
            dispatches: self.dispatches + other.dispatches,
            waits: self.waits + other.waits,
            tiles_stepped: self.tiles_stepped + other.tiles_stepped,
            bytes_sent: self.bytes_sent + other.bytes_sent,
        }
    }
}

/// Any engine. The GPU engines keep their concrete types, since they alone can count cells for a picture on the device.
pub enum AnyStepper {
    Gpu(Box<GpuEngine>),
    Plane(Box<GpuPlane>),
    Other(Box<dyn Stepper>),
}

impl Deref for AnyStepper {
    type Target = dyn Stepper;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Gpu(engine) => &**engine,
            Self::Plane(engine) => &**engine,
            Self::Other(engine) => &**engine,
        }
    }
}

impl DerefMut for AnyStepper {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Gpu(engine) => &mut **engine,
            Self::Plane(engine) => &mut **engine,
            Self::Other(engine) => &mut **engine,
        }
    }
}

/// A universe whose rows are divided among MPI ranks.
pub trait Split: Send + Sync {
    fn ranks(&self) -> usize;

    /// How many machines the ranks run on. Ranks on one machine share its memory.
    fn machines(&self) -> usize;

    /// The name of rank 0's GPU adapter.
    fn adapter(&self) -> Option<String>;

    /// The work done by all the ranks together.
    fn stats(&self) -> Stats;

    /// Makes each rank write its own rows to the file, and returns the digest of all that they wrote.
    fn write_rows(&self, file: RowFile) -> Result<Digest>;

    /// Makes each rank read its own rows from the file. The universe must be empty.
    fn read_rows(&self, file: RowFile) -> Result<()>;
}

/// A PBM or PGM file of the whole grid.
#[derive(Clone)]
#[cfg_attr(any(unix, windows), derive(serde::Serialize, serde::Deserialize))]
pub struct RowFile {
    pub path: OsString,
    pub rows: netpbm::Rows,
}

pub struct Backend {
    pub engine: Engine,
    pub stepper: AnyStepper,
    /// The engine's GPU queue, or `None` for an engine on the CPU.
    pub queue: Option<Arc<Queue>>,
    /// The configuration of the step kernel, if the engine is the GPU one.
    pub kernel_config: Option<KernelConfig>,
    /// The rows at which the GPU engine cuts a large grid into separate textures.
    pub seams: Vec<i64>,
    /// The MPI ranks that hold the cells, if the universe is split over processes.
    pub split: Option<Arc<dyn Split>>,
    /// Whether a cancelled run left steps queued on the GPU. A read is simply queued behind them, but an edit or a new
    /// run must first wait for them to finish.
    pub has_steps_queued: bool,
}

impl Backend {
    pub fn on_host(engine: Engine, stepper: impl HostEngine + 'static) -> Self {
        Self {
            engine,
            stepper: AnyStepper::Other(Box::new(OnHost::new(stepper))),
            queue: None,
            kernel_config: None,
            seams: Vec::new(),
            split: None,
            has_steps_queued: false,
        }
    }

    /// An empty backend, used as a placeholder while the real one is replaced.
    pub fn stand_in() -> Self {
        Self::on_host(Engine::Reference, Reference::default())
    }

    pub async fn ask<'a, T>(&'a self, question: impl FnOnce(&'a dyn Stepper) -> EngineFuture<'a, T>) -> Result<T> {
        self.check_device()?;
        question(&*self.stepper).await
    }

    pub async fn edit<'a>(&'a mut self, edit: impl FnOnce(&'a mut dyn Stepper) -> EngineFuture<'a, ()>) -> Result<()> {
        self.check_device()?;
        self.finish_steps().await?;
        edit(&mut *self.stepper).await
    }

    /// Waits for any steps that a cancelled run left queued on the GPU, until the engine is idle.
    pub async fn finish_steps(&mut self) -> Result<()> {
        while self.has_steps_queued {
            self.wait().await?;
            self.has_steps_queued = self.stepper.poll()?.status != Status::Idle;
        }
        Ok(())
    }

    fn check_device(&self) -> Result<()> {
        self.queue.as_ref().map_or(Ok(()), |queue| queue.gpu.check())
    }

    /// Takes the engine out, and leaves an empty one in its place.
    pub fn take_stepper(&mut self) -> Box<dyn Stepper> {
        match std::mem::replace(&mut self.stepper, AnyStepper::Other(Box::new(OnHost::new(Reference::default())))) {
            AnyStepper::Gpu(engine) => engine,
            AnyStepper::Plane(engine) => engine,
            AnyStepper::Other(engine) => engine,
        }
    }

    pub fn adapter(&self) -> Option<String> {
        let own = || self.queue.as_ref().map(|queue| queue.gpu.adapter.name());
        self.split.as_ref().map_or_else(own, |split| split.adapter())
    }

    pub fn stats(&self) -> Stats {
        if let Some(split) = &self.split {
            return split.stats();
        }
        let queue = self.queue.as_deref();
        Stats {
            submissions: queue.map_or(0, Queue::submissions),
            dispatches: queue.map_or(0, Queue::dispatches),
            waits: queue.map_or(0, Queue::waits),
            tiles_stepped: self.stepper.tiles_stepped(),
            bytes_sent: 0,
        }
    }

    /// Resolves when the device has finished a submission.
    pub async fn wait(&self) -> Result<()> {
        match &self.queue {
            Some(queue) => queue.wait().await,
            None => Ok(()),
        }
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // A forked child must not call its parent's GPU driver, even to free memory, so the engine is leaked.
        if self.queue.is_some() && has_inherited_drivers() {
            std::mem::forget((self.take_stepper(), self.queue.take()));
        }
    }
}
