//! The pictures that make up a view, and where a camera puts them. The window and the files both draw from this.

use std::{ops::Range, sync::Arc};

use super::{Camera, Picture};

/// Seconds in which a picture gives way to one with blocks of another size.
const FADE_TIME: f64 = 0.25;

/// How often a small torus is repeated on each side of itself.
const MOST_REPEATS: i128 = 8;

/// A picture whose blocks are more pixels than this says nothing about the view.
const COARSEST_BACKDROP: f64 = 48.0;

#[derive(Clone, Default)]
pub struct Layers {
    /// The whole universe, coarsely. It shows where the camera has outrun the detail.
    pub backdrop: Option<Arc<Picture>>,
    pub detail: Option<Arc<Picture>>,
    /// The detail at the last level, with its opacity.
    fading: Option<(Arc<Picture>, f64)>,
}

impl Layers {
    pub fn show(&mut self, picture: Arc<Picture>) {
        let (level, style) = (picture.area.level, picture.style);
        match self.detail.replace(picture) {
            Some(last) if last.style != style => self.fading = None,
            Some(last) if last.area.level != level => self.fading = Some((last, 1.0)),
            _ => {}
        }
    }

    /// Lets time pass.
    pub fn fade(&mut self, seconds: f64) {
        self.fading.iter_mut().for_each(|(_, opacity)| *opacity -= seconds / FADE_TIME);
        self.fading.take_if(|(_, opacity)| *opacity <= 0.0);
    }

    pub fn is_fading(&self) -> bool {
        self.fading.is_some()
    }

    /// From the bottom up, each with its opacity.
    pub fn visible(&self, camera: &Camera) -> Vec<(&Arc<Picture>, f32)> {
        let is_covered = self.detail.as_ref().is_some_and(|detail| fills(detail, camera));
        let backdrop = self.backdrop.iter().filter(|it| !is_covered && block_pixels(it, camera) <= COARSEST_BACKDROP);
        let opaque = backdrop.chain(&self.detail).map(|picture| (picture, 1.0));
        // One that a quick zoom has left too small would show as a box.
        let fading = self.fading.iter().filter(|(picture, _)| fills(picture, camera));
        opaque.chain(fading.map(|(picture, opacity)| (picture, *opacity as f32))).collect()
    }
}

pub fn block_pixels(picture: &Picture, camera: &Camera) -> f64 {
    camera.scale() * f64::from(picture.area.level).exp2()
}

/// Pixels along one axis of the sheet that show one stretch of a picture, or one copy of the grid.
#[derive(Clone)]
pub struct Span {
    pub pixels: Range<u32>,
    /// Where in the picture the first pixel starts, in blocks.
    pub first_block: f64,
    /// It shows cells that are in view elsewhere too.
    pub is_repeat: bool,
}

/// The pixels whose middles lie between two places.
fn pixels_between(camera: &Camera, axis: usize, places: [f64; 2]) -> Range<u32> {
    let [start, end] = places.map(|place| (place - 0.5).ceil().clamp(0.0, camera.sheet()[axis].into()) as u32);
    start..end
}

/// Each copy of the grid in view, by its first cell, and whether it is a repeat.
pub fn copies(camera: &Camera, axis: usize) -> Vec<(i128, bool)> {
    let Some(side) = camera.grid_side(axis).filter(|_| camera.wraps()) else { return vec![(0, false)] };
    let (span, laps) = (camera.span(axis), side as f64 * camera.scale() < f64::from(camera.sheet()[axis]) - 0.5);
    let numbers = span.start.div_euclid(side).max(-MOST_REPEATS)..=(span.end - 1).div_euclid(side).min(MOST_REPEATS);
    numbers.map(|copy| (copy * side, laps && copy != 0)).collect()
}

/// Where the grid shows, or the plane.
pub fn grid_spans(camera: &Camera, axis: usize) -> Vec<Span> {
    let span = |(start, is_repeat): (i128, bool)| {
        let places = match camera.grid_side(axis) {
            Some(side) => [camera.edge(start, axis), camera.edge(start + side, axis)],
            None => [0.0, f64::INFINITY],
        };
        Span { pixels: pixels_between(camera, axis, places), first_block: 0.0, is_repeat }
    };
    copies(camera, axis).into_iter().map(span).filter(|span| !span.pixels.is_empty()).collect()
}

pub fn spans(picture: &Picture, camera: &Camera, axis: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    for (copy, is_repeat) in copies(camera, axis) {
        for run in picture.area.runs(axis) {
            // The grid's edge may cut its last block short.
            let cell =
                |block: i64| (i128::from(block) << picture.area.level).min(camera.grid_side(axis).unwrap_or(i128::MAX));
            let places = [run.blocks.start, run.blocks.end].map(|block| camera.edge(copy + cell(block), axis));
            let pixels = pixels_between(camera, axis, places);
            let first_block = run.offset as f64 + (f64::from(pixels.start) - places[0]) / block_pixels(picture, camera);
            spans.push(Span { pixels, first_block, is_repeat });
        }
    }
    spans.retain(|span| !span.pixels.is_empty());
    spans
}

/// The pixels along an axis that these spans cover.
pub fn covered(spans: &[Span]) -> u32 {
    spans.iter().map(|span| span.pixels.len() as u32).sum()
}

/// Whether a picture covers all of the grid that is in view.
pub fn fills(picture: &Picture, camera: &Camera) -> bool {
    (0..2).all(|axis| covered(&spans(picture, camera, axis)) == covered(&grid_spans(camera, axis)))
}
