//! Draws frames for files, in plain colours.

use super::{Colouring, Image, Palette, Theme};
use crate::{Point, Rect, Result, Simulation, cells::Raster};

pub struct Frame {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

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
    palette: Palette,
    size: [u32; 2],
}

impl Renderer {
    pub fn new(colouring: Colouring, theme: Theme, size: [u32; 2]) -> Self {
        Self { palette: Palette::new(theme, colouring), size }
    }

    pub fn frame(&mut self, simulation: &Simulation, shot: Shot, _seconds_since_last: f64) -> Result<Frame> {
        let (origin, level) = (simulation.topology().origin(), (-shot.scale.log2()).ceil().clamp(0.0, 60.0) as u32);
        let blocks_along = |axis: usize, centre: i64| -> Vec<i64> {
            let block = |pixel: u32| {
                let cells = (f64::from(pixel) + 0.5 - f64::from(self.size[axis]) / 2.0) / shot.scale;
                ((i128::from(centre) + (cells + shot.offset[axis]).floor() as i128) >> level) as i64
            };
            (0..self.size[axis]).map(block).collect()
        };
        let (columns, rows) = (blocks_along(0, shot.cell.x - origin.x), blocks_along(1, shot.cell.y - origin.y));
        let blocks = Rect::spanning(columns[0]..columns[columns.len() - 1] + 1, rows[0]..rows[rows.len() - 1] + 1);
        let mut raster = Raster::new(origin, level, blocks, false);
        simulation.count_into(&mut raster)?;
        let image = Image::of(&raster);
        let mut pixels = Vec::with_capacity(columns.len() * rows.len());
        for y in &rows {
            let row = &image.pixels[(y - blocks.top) as usize * image.width..];
            pixels.extend(columns.iter().map(|x| self.palette.colours[usize::from(row[(x - blocks.left) as usize])]));
        }
        Ok(Frame { width: columns.len(), height: rows.len(), pixels })
    }
}
