//! Draws the frames of a file, with no adapter unless the engine has one.

use std::sync::Arc;

use super::{Area, Camera, Colouring, Frame, Layers, Look, Observer, Style, Subject, Theme};
use crate::{Point, Rect, Result, Simulation, format::png};

/// The frame's centre is `offset` cells right of and below the top-left corner of `cell`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub cell: Point,
    pub offset: [f64; 2],
    /// Pixels a cell.
    pub scale: f64,
}

impl Shot {
    pub fn fitting(rect: Rect, size: [u32; 2]) -> Self {
        let (width, height) = (rect.width(), rect.height());
        Self {
            cell: rect.corner().moved((width / 2) as i64, (height / 2) as i64),
            offset: [width, height].map(|side| (side % 2) as f64 / 2.0),
            scale: (f64::from(size[0]) / width as f64).min(f64::from(size[1]) / height as f64),
        }
    }
}

pub struct Renderer {
    style: Style,
    size: [u32; 2],
    observer: Observer,
    layers: Layers,
}

impl Renderer {
    pub fn new(colouring: Colouring, theme: Theme, size: [u32; 2]) -> Self {
        Self { style: Style { colouring, theme }, size, observer: Observer::default(), layers: Layers::default() }
    }

    /// The label of a frame that shows whole cells in plain colours, each once, and nothing else.
    pub fn label(&self, simulation: &Simulation, shot: Shot) -> Option<String> {
        let camera = Camera::placed(simulation.topology(), self.size, shot.cell, shot.offset, shot.scale);
        let (corner, zoom) = (camera.position_at([0, 0]), shot.scale as u32);
        let is_aligned = shot.scale.fract() == 0.0 && camera.place_of(corner) == [0.0; 2];
        if self.style.colouring != Colouring::Plain
            || !is_aligned
            || self.size.iter().any(|side| !side.is_multiple_of(zoom))
        {
            return None;
        }
        let cells = Rect::new(corner.x, corner.y, (self.size[0] / zoom).into(), (self.size[1] / zoom).into()).ok()?;
        simulation.topology().extent().covers(cells).then(|| png::label(simulation.header(), cells, zoom.into()))
    }

    pub fn frame(&mut self, simulation: &Simulation, shot: Shot, seconds_since_last: f64) -> Result<Frame> {
        let camera = Camera::placed(simulation.topology(), self.size, shot.cell, shot.offset, shot.scale);
        let Some(area) = Area::around(&camera) else { return Ok(Frame::of(&Layers::default(), &camera, self.style)) };
        self.observer.look(Subject::Simulation(simulation), Look::at(simulation, area, self.style))?;
        self.observer.adjust(seconds_since_last);
        self.observer.picture(self.style.theme, true)?.into_iter().for_each(|it| self.layers.show(Arc::new(it)));
        self.layers.fade(seconds_since_last);
        Ok(Frame::of(&self.layers, &camera, self.style))
    }
}
