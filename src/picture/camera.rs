//! Which cells a viewport shows. All of it is integer, so it is as sharp far out as at the origin.

use std::ops::Range;

use crate::{Point, Rect, Topology, geometry::Edges};

/// Zooms are powers of two, so that a pixel is a whole block of cells and there is no moiré.
const CLOSEST: i32 = 6;
const FURTHEST: i32 = -56;

/// Pixels from the top-left corner of the viewport.
pub type Pixel = [i64; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Camera {
    topology: Topology,
    /// In 64ths of a cell from the topology's origin.
    centre: [i128; 2],
    /// A cell is 2^`zoom` pixels wide.
    zoom: i32,
    size: [u32; 2],
}

impl Camera {
    pub fn new(topology: Topology, size: [u32; 2]) -> Self {
        let mut camera = Self { topology, centre: [0; 2], zoom: 2, size };
        camera.centre_on(topology.grid().unwrap_or(Rect::cell(Point::new(0, 0))));
        camera
    }

    pub fn zoom(&self) -> i32 {
        self.zoom
    }

    /// A pixel's side is 2^`level` cells, or less than one.
    pub fn level(&self) -> u32 {
        (-self.zoom).max(0) as u32
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size.map(|side| side.max(1));
    }

    pub fn wraps(&self) -> bool {
        self.topology.edges() == Edges::Wrapped
    }

    /// The grid's size in units: cells, or zoomed out the blocks that are pixels.
    pub fn period(&self) -> Option<[i64; 2]> {
        self.topology
            .grid()
            .map(|grid| [grid.width(), grid.height()].map(|side| side.div_ceil(1 << self.level()) as i64))
    }

    fn pixel_shift(&self) -> i32 {
        CLOSEST - self.zoom
    }

    /// The viewport's corner, in pixels from the origin.
    fn corner(&self, axis: usize) -> i128 {
        (self.centre[axis] >> self.pixel_shift()) - i128::from(self.size[axis] / 2)
    }

    /// How many pixels of the first unit are cut off.
    pub fn cut_off(&self) -> [i32; 2] {
        [0, 1].map(|axis| self.corner(axis).rem_euclid(1 << self.zoom.max(0)) as i32)
    }

    /// The units in view, counted from the origin. On a torus they may reach past the grid.
    pub fn units(&self) -> Rect {
        let span = |axis: usize| {
            let unit = |pixel: i128| (pixel >> self.zoom.max(0)) as i64;
            unit(self.corner(axis))..unit(self.corner(axis) + i128::from(self.size[axis]) - 1) + 1
        };
        Rect::spanning(span(0), span(1))
    }

    /// Splits a range of units along an axis at the grid's edges: the start of each part, and where
    /// the part lies on the grid.
    pub fn parts(&self, range: Range<i64>, axis: usize) -> Vec<(i64, Range<i64>)> {
        let Some(period) = self.period().map(|period| period[axis]) else { return vec![(range.start, range)] };
        let copies =
            if self.wraps() { range.start.div_euclid(period)..(range.end - 1).div_euclid(period) + 1 } else { 0..1 };
        let part = |copy: i64| {
            let on_grid = (range.start - copy * period).max(0)..(range.end - copy * period).min(period);
            (!on_grid.is_empty()).then(|| (on_grid.start + copy * period, on_grid))
        };
        copies.filter_map(part).collect()
    }

    /// The position under a pixel, which may lie off the grid.
    pub fn position_at(&self, pixel: Pixel) -> Point {
        let (origin, limit) = (self.topology.origin(), i128::from(Rect::PLANE.right - 1));
        let along = |axis: usize, origin: i64| {
            let offset = (self.corner(axis) + i128::from(pixel[axis])) << self.pixel_shift() >> CLOSEST;
            (offset + i128::from(origin)).clamp(-limit, limit) as i64
        };
        Point::new(along(0, origin.x), along(1, origin.y))
    }

    /// The cell that is drawn at a position.
    pub fn cell_at(&self, position: Point) -> Option<Point> {
        Some(position)
            .filter(|&position| self.wraps() || self.topology.extent().contains(position))
            .and_then(|position| self.topology.resolve(position))
    }

    /// Where a position's top-left corner is drawn, at most a long way out of view.
    pub fn pixel_of(&self, position: Point) -> Pixel {
        let fine = self.fine(position);
        [0, 1].map(|axis| ((fine[axis] >> self.pixel_shift()) - self.corner(axis)).clamp(-1 << 20, 1 << 20) as i64)
    }

    fn fine(&self, position: Point) -> [i128; 2] {
        let origin = self.topology.origin();
        [i128::from(position.x) - i128::from(origin.x), i128::from(position.y) - i128::from(origin.y)]
            .map(|offset| offset << CLOSEST)
    }

    pub fn pan(&mut self, pixels: Pixel) {
        self.move_to([0, 1].map(|axis| self.centre[axis] + (i128::from(pixels[axis]) << self.pixel_shift())));
    }

    /// Keeps what is under `pixel` there.
    pub fn zoom_by(&mut self, steps: i32, pixel: Pixel) {
        let furthest = self.topology.grid().map_or(FURTHEST, |grid| (self.fitting_zoom(grid) - 1).min(0));
        let (before, zoom) =
            (self.pixel_shift(), self.zoom.saturating_add(steps).clamp(furthest.min(self.zoom), CLOSEST));
        self.zoom = zoom;
        let from_centre = |axis: usize| i128::from(pixel[axis]) - i128::from(self.size[axis] / 2);
        self.move_to(
            [0, 1].map(|axis| {
                self.centre[axis] + (from_centre(axis) << before) - (from_centre(axis) << self.pixel_shift())
            }),
        );
    }

    pub fn centre_on(&mut self, rect: Rect) {
        let (start, end) = (self.fine(rect.corner()), self.fine(Point::new(rect.right, rect.bottom)));
        self.move_to([0, 1].map(|axis| (start[axis] + end[axis]) / 2));
    }

    /// The closest zoom at which all of `rect` shows.
    pub fn fitting_zoom(&self, rect: Rect) -> i32 {
        let fits = |zoom: &i32| {
            let mut sides = [rect.width(), rect.height()].into_iter().zip(self.size);
            sides.all(|(cells, pixels)| (u128::from(cells) << CLOSEST).div_ceil(1 << (CLOSEST - zoom)) <= pixels.into())
        };
        (FURTHEST..=CLOSEST).rev().find(fits).unwrap_or(FURTHEST)
    }

    pub fn show(&mut self, rect: Rect, zoom: i32) {
        self.zoom = zoom;
        self.centre_on(rect);
    }

    /// The centre stays on the grid, so the universe cannot be lost from view.
    fn move_to(&mut self, centre: [i128; 2]) {
        let extent = self.topology.extent();
        let (start, end) = (self.fine(extent.corner()), self.fine(Point::new(extent.right, extent.bottom)));
        self.centre = [0, 1].map(|axis| {
            if self.wraps() { centre[axis].rem_euclid(end[axis]) } else { centre[axis].clamp(start[axis], end[axis]) }
        });
    }
}
