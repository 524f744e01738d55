//! An engine that has been started, and the waiting that engines leave to their callers.

use std::{
    sync::Arc,
    task::{Context, Poll, Waker},
};

use crate::{
    Engine, Result,
    engine::{Answer, HostEngine, OnHost, Stepper, gpu::Shape, reference::Reference},
    gpu::Gpu,
};

/// How much work an engine has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub tiles_stepped: u64,
}

impl std::ops::Add for Stats {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { tiles_stepped: self.tiles_stepped + other.tiles_stepped }
    }
}

pub struct Backend {
    pub engine: Engine,
    pub stepper: Box<dyn Stepper>,
    pub device: Option<Arc<Gpu>>,
    /// Of the GPU engine's kernel.
    pub shape: Option<Shape>,
    /// The rows at which the storage changes from one band to the next.
    pub seams: Vec<i64>,
}

impl Backend {
    pub fn on_host(engine: Engine, stepper: impl HostEngine + 'static) -> Self {
        Self { engine, stepper: Box::new(OnHost::new(stepper)), device: None, shape: None, seams: Vec::new() }
    }

    /// Holds nothing, while the real one is being replaced.
    pub fn stand_in() -> Self {
        Self::on_host(Engine::Reference, Reference::default())
    }

    pub fn ask<'a, T>(&'a self, question: impl FnOnce(&'a dyn Stepper) -> Answer<'a, T>) -> Result<T> {
        wait_for(self.device.as_deref(), question(&*self.stepper))
    }

    pub fn edit<'a>(&'a mut self, edit: impl FnOnce(&'a mut dyn Stepper) -> Answer<'a, ()>) -> Result<()> {
        wait_for(self.device.as_deref(), edit(&mut *self.stepper))
    }

    pub fn stats(&self) -> Stats {
        Stats { tiles_stepped: self.stepper.tiles_stepped() }
    }

    /// Returns when the device has finished something.
    pub fn wait(&self) -> Result<()> {
        self.device.as_deref().map_or(Ok(()), Gpu::wait)
    }
}

/// Blocks until an answer is there. It can only be held up by this device.
pub fn wait_for<T>(device: Option<&Gpu>, answer: impl Future<Output = Result<T>>) -> Result<T> {
    let mut answer = std::pin::pin!(answer);
    loop {
        if let Poll::Ready(result) = answer.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
        device.map_or(Ok(()), Gpu::wait)?;
    }
}
