//! Stores the cells in view in a PNG's text label, so that it opens as a pattern even if pixels and cells misalign.

use std::ops::Range;

use gigalife_core::{
    Format, Rect, Result,
    cells::{Strips, Tiles},
    format::{Document, Header, png},
};

use super::{Camera, Colouring, Frame};
use crate::Universe;

impl Frame {
    /// Returns a PNG label with the cells in view, if the frame is in plain colours and a cell is at least a pixel
    /// wide.
    #[doc(hidden)]
    pub async fn view_label(
        &self,
        universe: &Universe,
        camera: &Camera,
        colouring: Colouring,
    ) -> Result<Option<String>> {
        if colouring != Colouring::Plain || camera.level() > 0 {
            return Ok(None);
        }
        let mut cells = Tiles::default();
        for part in cells_in_view(camera) {
            let mut strips = Strips::new(universe, part, 0).await?;
            while let Some(strip) = strips.next().await? {
                strip.bitmaps.iter().for_each(|bitmap| cells.or_bitmap(bitmap));
            }
        }
        // A picture does not show a pattern's name or comments, so its label leaves them out too.
        let header = Header { name: None, comments: Vec::new(), ..universe.header().clone() };
        let mut rle = Vec::new();
        Document::new(&header, &cells, None).await?.write(Format::Rle, &mut rle).await?;
        Ok(Some(png::view_label(&self.pixels, &String::from_utf8_lossy(&rle))))
    }
}

/// Returns the cells in view. A view that crosses the edges of a torus has up to four rectangles.
fn cells_in_view(camera: &Camera) -> Vec<Rect> {
    let ([right, bottom], extent) = (camera.size().map(|side| i64::from(side) - 1), camera.topology().extent());
    let corners = [[0, 0], [right, 0], [0, bottom], [right, bottom]].map(|pixel| camera.position_at(pixel));
    let Some(view) = Rect::around(corners) else { return Vec::new() };
    let along = |axis: usize, seen: Range<i64>, grid: Range<i64>| {
        let Some(side) = camera.grid_side(axis).filter(|_| camera.wraps()).map(|side| side as i64) else {
            return vec![seen];
        };
        let start = grid.start + (seen.start - grid.start).rem_euclid(side);
        let end = start + (seen.end - seen.start).min(side);
        vec![start..end, start - side..end - side]
    };
    let (across, down) = (along(0, view.columns(), extent.columns()), along(1, view.rows(), extent.rows()));
    let parts = down.iter().flat_map(|rows| across.iter().map(|columns| Rect::spanning(columns.clone(), rows.clone())));
    parts.filter_map(|part| part.intersection(extent)).collect()
}
