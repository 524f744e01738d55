//! An engine that has been started.

use std::sync::Arc;

use crate::{
    Engine,
    engine::{Stepper, gpu::Shape, reference::Reference},
    gpu::Gpu,
};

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
    pub fn on_host(engine: Engine, stepper: impl Stepper + 'static) -> Self {
        Self { engine, stepper: Box::new(stepper), device: None, shape: None, seams: Vec::new() }
    }

    /// Holds nothing, while the real one is being replaced.
    pub fn stand_in() -> Self {
        Self::on_host(Engine::Reference, Reference::default())
    }
}
