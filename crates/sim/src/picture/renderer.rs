//! Draws the frames of a file, with no adapter unless the engine has one.

use std::sync::Arc;

use gigalife_core::{Point, Rect, Result, Rule, Topology, format::png, memory};

use super::{Area, Camera, Colouring, Frame, Layers, Look, Observer, Style, Subject, Theme};
use crate::Simulation;

/// What stays in memory for each block in view, at four bytes each: its heat now and at the last look, its ink, and
/// its colour in this picture, in the last and in one that is fading.
const BYTES_PER_BLOCK: u128 = 24;

/// A frame takes three bytes a pixel, and the hungriest encoder, a GIF's, takes the rest. The counts of the blocks
/// fit in the same room, since they are gone before the frame is made.
const BYTES_PER_PIXEL: u128 = 16;

/// Under a rule with states, an engine counts up to 64 tiles apart before it adds them up. Each of their blocks has
/// two counts and the three channels of a colour.
const BYTES_PER_COUNTED_BLOCK: u128 = 20;
const MOST_COUNTED_BLOCKS: u128 = 1 << 23;

/// Tables of colours, and the buffers of a compressor and a file.
const FIXED_BYTES: u128 = 4 << 20;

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

    /// As [`new`](Self::new), unless the frames might not fit in memory. A run asks this before it steps, so that it
    /// does not lose its work at the first frame.
    pub fn within_memory(style: Style, size: [u32; 2], scale: Option<f64>, rule: Rule) -> Result<Self> {
        // The stacks of the threads that draw count against a limit too, so they are made first.
        rayon::current_num_threads();
        let what = format!("a frame of {}x{} pixels", size[0], size[1]);
        memory::require_beside_engine(Self::bytes_needed(size, scale, rule), &what)?;
        Ok(Self::new(style.colouring, style.theme, size))
    }

    /// The most memory that drawing and encoding frames of this size takes, in any colouring and in any
    /// kind of file. `scale` is in pixels a cell, or `None` if it may change.
    pub fn bytes_needed(size: [u32; 2], scale: Option<f64>, rule: Rule) -> u128 {
        // No scale has more blocks than that of a pixel to a cell.
        let camera = Camera::placed(Topology::UNBOUNDED, size, Point::default(), [0.0; 2], scale.unwrap_or(1.0));
        let blocks = Area::around(&camera).map_or(0, |area| area.size[0] as u128 * area.size[1] as u128);
        let counted = if rule.states() > 2 { blocks.min(MOST_COUNTED_BLOCKS) } else { 0 };
        let pixels = u128::from(size[0]) * u128::from(size[1]);
        FIXED_BYTES + BYTES_PER_BLOCK * blocks + BYTES_PER_COUNTED_BLOCK * counted + BYTES_PER_PIXEL * pixels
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
