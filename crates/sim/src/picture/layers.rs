//! The pictures that make up a view, and where a camera puts them. The window, screenshots and videos are all rendered
//! from these.

use std::{ops::Range, sync::Arc};

use super::{Camera, Picture};

/// When a zoom changes the picture's resolution, the old picture fades out over this many seconds.
const FADE_TIME: f64 = 0.25;

/// A small torus is drawn at most this many times on each side of itself.
const MOST_REPEATS: i128 = 8;

/// The coarse picture of the whole universe is not drawn behind the view if each of its squares would be wider than
/// this many pixels.
const COARSEST_BACKDROP: f64 = 48.0;

#[derive(Clone, Default)]
pub struct Layers {
    /// A coarse picture of the whole universe, which shows where the camera has moved past the detailed picture.
    pub backdrop: Option<Arc<Picture>>,
    pub detail: Option<Arc<Picture>>,
    /// The last picture from before a zoom changed the resolution, and its opacity as it fades out.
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

    /// Advances by so many seconds the cross-fade that follows a change of resolution.
    pub fn fade(&mut self, seconds: f64) {
        self.fading.iter_mut().for_each(|(_, opacity)| *opacity -= seconds / FADE_TIME);
        self.fading.take_if(|(_, opacity)| *opacity <= 0.0);
    }

    pub fn is_fading(&self) -> bool {
        self.fading.is_some()
    }

    /// Returns the pictures to draw, from the bottom up, each with its opacity.
    pub fn visible(&self, camera: &Camera) -> Vec<(&Arc<Picture>, f32)> {
        let is_covered = self.detail.as_ref().is_some_and(|detail| fills(detail, camera));
        let backdrop = self.backdrop.iter().filter(|it| !is_covered && block_pixels(it, camera) <= COARSEST_BACKDROP);
        let opaque = backdrop.chain(&self.detail).map(|picture| (picture, 1.0));
        // After a quick zoom out, the fading old picture may no longer fill the view. It would show as a box, so it is
        // left out.
        let fading = self.fading.iter().filter(|(picture, _)| fills(picture, camera));
        opaque.chain(fading.map(|(picture, opacity)| (picture, *opacity as f32))).collect()
    }
}

pub fn block_pixels(picture: &Picture, camera: &Camera) -> f64 {
    camera.scale() * f64::from(picture.area.level).exp2()
}

/// A range of pixels along one axis that shows an unbroken stretch of a picture, or one copy of the grid.
#[derive(Clone)]
pub struct Span {
    pub pixels: Range<u32>,
    /// The position in the source picture at which this range of screen pixels starts, in the picture's own pixels.
    pub first_block: f64,
    /// Whether these pixels show one of the dimmed copies that are drawn round a torus.
    pub is_repeat: bool,
}

/// Returns the pixels whose middles lie between two positions on an axis.
fn pixels_between(camera: &Camera, axis: usize, places: [f64; 2]) -> Range<u32> {
    let [start, end] = places.map(|place| (place - 0.5).ceil().clamp(0.0, camera.sheet()[axis].into()) as u32);
    start..end
}

/// Returns the first column or row of each copy of the grid in view, and whether that copy is drawn dimmed.
pub fn copies(camera: &Camera, axis: usize) -> Vec<(i128, bool)> {
    let Some(side) = camera.grid_side(axis).filter(|_| camera.wraps()) else { return vec![(0, false)] };
    let (span, laps) = (camera.span(axis), side as f64 * camera.scale() < f64::from(camera.sheet()[axis]) - 0.5);
    let numbers = span.start.div_euclid(side).max(-MOST_REPEATS)..=(span.end - 1).div_euclid(side).min(MOST_REPEATS);
    numbers.map(|copy| (copy * side, laps && copy != 0)).collect()
}

/// Returns the pixels along an axis that lie on the grid. An unbounded axis has one span across the view.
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
            // If the grid's side is not a multiple of the picture's squares of cells, the last square ends at the
            // grid's edge.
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

/// Returns the total number of pixels in the spans.
pub fn covered(spans: &[Span]) -> u32 {
    spans.iter().map(|span| span.pixels.len() as u32).sum()
}

/// Returns whether a picture covers all of the grid that is in view.
pub fn fills(picture: &Picture, camera: &Camera) -> bool {
    (0..2).all(|axis| covered(&spans(picture, camera, axis)) == covered(&grid_spans(camera, axis)))
}
