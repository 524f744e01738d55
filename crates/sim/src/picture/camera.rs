//! Which cells a viewport shows. The centre is in fixed point, so the view is as sharp far out as at the origin.

use std::ops::Range;

use gigalife_core::{Point, Rect, Topology, geometry::Edges};

use super::lattice::{Lattice, hexagons_round};

/// The closest zoom, in pixels a cell.
const CLOSEST: f64 = 64.0;
const FURTHEST: f64 = 1.0 / (1u64 << 56) as f64;

/// The limits on a view's side and on its area, in pixels. The area is about that of two 8K displays.
const LONGEST_VIEW: u32 = 1 << 15;
const MOST_PIXELS: u32 = 1 << 26;

/// The number of fractional bits in a fixed-point position, whose whole part counts cells.
const FRACTION: u32 = 32;
const CELL: f64 = (1u64 << FRACTION) as f64;

/// A pixel's position, counted from the top-left corner of the viewport.
pub type Pixel = [i64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    topology: Topology,
    pub lattice: Lattice,
    /// Whether the view shows the grid's edges: a torus is drawn repeated, and the space off any other grid is shaded.
    shows_edges: bool,
    /// The middle of the view, in fixed-point cells from the topology's origin.
    centre: [i128; 2],
    /// The zoom, in pixels a cell.
    scale: f64,
    size: [u32; 2],
}

impl Camera {
    pub fn new(topology: Topology, size: [u32; 2]) -> Self {
        let mut camera =
            Self { topology, lattice: Lattice::Square, shows_edges: true, centre: [0; 2], scale: 4.0, size };
        camera.centre_on(topology.grid().unwrap_or(Rect::cell(Point::new(0, 0))));
        camera
    }

    /// Makes a camera whose centre is `offset` cells from the top-left corner of `cell`. `scale`, in pixels a cell, may
    /// exceed the limit on interactive zooming.
    pub fn placed(topology: Topology, size: [u32; 2], cell: Point, offset: [f64; 2], scale: f64) -> Self {
        let mut camera = Self { shows_edges: true, ..Self::without_edges(topology, size, cell, offset, scale) };
        camera.come_home();
        camera
    }

    /// Makes a camera as [`placed`](Self::placed) does, but one that shows everything off the grid as dead cells.
    pub fn without_edges(topology: Topology, size: [u32; 2], cell: Point, offset: [f64; 2], scale: f64) -> Self {
        let mut camera = Self { scale: scale.max(FURTHEST), shows_edges: false, ..Self::new(topology, size) };
        let corner = camera.fixed(cell);
        // The camera's centre is drawn at a pixel's corner. If the view's side is an odd number of pixels, that corner
        // lies half a pixel before the true middle, so the centre is moved to match.
        let short = size.map(|side| camera.fixed_length(f64::from(side % 2) / 2.0));
        camera.centre = [0, 1].map(|axis| corner[axis] + (offset[axis] * CELL) as i128 - short[axis]);
        camera
    }

    /// Rebuilds a camera from values that may come from another process. The centre and the scale are clamped to what
    /// suits the grid. Returns `None` if no display has this size, or the scale is not positive.
    pub fn restored(topology: Topology, size: [u32; 2], fixed_centre: [i128; 2], scale: f64) -> Option<Self> {
        let is_possible = size.iter().all(|side| (1..=LONGEST_VIEW).contains(side)) && size[0] * size[1] <= MOST_PIXELS;
        // The limit used here is looser than that on interactive zooming, since fitting a rectangle into the view can
        // take a camera a little further out.
        let furthest =
            topology.grid().map_or(FURTHEST, |grid| (grid.width().max(grid.height()).max(256) as f64).recip());
        let mut camera = Self { scale: scale.clamp(furthest / 4.0, CLOSEST), ..Self::new(topology, size) };
        let reach = 1 << (64 + FRACTION);
        camera.move_to(fixed_centre.map(|at| at.clamp(-reach, reach)));
        camera.come_home();
        (is_possible && scale > 0.0).then_some(camera)
    }

    /// Returns the middle of the view in fixed-point cells, which is the form that [`restored`](Self::restored) takes.
    pub fn fixed_centre(&self) -> [i128; 2] {
        self.centre
    }

    pub fn shows_edges(&self) -> bool {
        self.shows_edges
    }

    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// Returns the zoom, in pixels a cell.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Returns the log2 of the side of the squares of cells that are each drawn in one colour. They are the smallest
    /// squares with a power-of-two side that are at least a pixel wide.
    pub fn level(&self) -> u32 {
        (-self.scale.log2() - 1e-9).ceil().max(0.0) as u32
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn middle(&self) -> Pixel {
        self.size.map(|side| (side / 2).into())
    }

    /// Returns the size in pixels of the [sheet](super::lattice): the image with square cells that is drawn first, and
    /// then sheared if cells are hexagons. It covers the view, and has the same middle.
    pub fn sheet(&self) -> [u32; 2] {
        if self.lattice == Lattice::Square {
            return self.size;
        }
        // The margins make the image large enough to include every cell whose hexagon reaches into the view.
        let margins = 2.0 * self.scale + 4.0;
        self.lattice.on_sheet(self.size.map(f64::from)).map(|side| (side + margins) as u32)
    }

    /// Converts a position in the image with square cells to one in the viewport, where they may be sheared to
    /// hexagons.
    pub fn in_view(&self, place: [f64; 2]) -> [f64; 2] {
        let sheet = self.sheet();
        let offset = self.lattice.in_view([0, 1].map(|axis| place[axis] - f64::from(sheet[axis] / 2)));
        [0, 1].map(|axis| offset[axis] + self.middle()[axis] as f64)
    }

    /// Returns where the middle of a viewport pixel lies in the image with square cells, before any shear to hexagons.
    pub fn on_sheet(&self, pixel: Pixel) -> [f64; 2] {
        let (sheet, offset) = (self.sheet(), self.pixels_to(pixel));
        [0, 1].map(|axis| offset[axis] + f64::from(sheet[axis] / 2))
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size.map(|side| side.max(1));
    }

    pub fn wraps(&self) -> bool {
        self.shows_edges && self.topology.edges() == Edges::Wrapped
    }

    /// Returns the grid's side in cells, or `None` along an unbounded axis.
    pub fn grid_side(&self, axis: usize) -> Option<i128> {
        self.topology.sides()[axis].filter(|_| self.shows_edges).map(Into::into)
    }

    fn fixed(&self, position: Point) -> [i128; 2] {
        let origin = self.topology.origin();
        [i128::from(position.x) - i128::from(origin.x), i128::from(position.y) - i128::from(origin.y)]
            .map(|offset| offset << FRACTION)
    }

    /// Converts a distance in pixels to fixed-point cells.
    fn fixed_length(&self, pixels: f64) -> i128 {
        (pixels / self.scale * CELL) as i128
    }

    /// Returns the offset in pixels from the camera's centre to the middle of a pixel, with any shear to hexagons
    /// undone.
    fn pixels_to(&self, pixel: Pixel) -> [f64; 2] {
        self.lattice.on_sheet([0, 1].map(|axis| (pixel[axis] - self.middle()[axis]) as f64 + 0.5))
    }

    /// Returns the distance from the camera's centre to the middle of a pixel, in fixed-point cells.
    fn offset_of(&self, pixel: Pixel, axis: usize) -> i128 {
        self.fixed_length(self.pixels_to(pixel)[axis])
    }

    /// Returns the cell under the middle of a pixel, counted from the topology's origin.
    fn cell_under(&self, pixel: Pixel) -> [i128; 2] {
        let square = [0, 1].map(|axis| (self.centre[axis] + self.offset_of(pixel, axis)) >> FRACTION);
        if self.lattice == Lattice::Square || self.level() > 0 {
            return square;
        }
        let within = [0, 1].map(|axis| (self.on_sheet(pixel)[axis] - self.edge(square[axis], axis)) / self.scale);
        let [(nearest, _), ..] = hexagons_round(within);
        [0, 1].map(|axis| square[axis] + i128::from(nearest[axis]))
    }

    /// Returns the columns or rows in view, counted from the topology's origin. The range may reach past the grid.
    pub fn span(&self, axis: usize) -> Range<i128> {
        let side = self.sheet()[axis];
        let cell = |pixel: f64| (self.centre[axis] + self.fixed_length(pixel - f64::from(side / 2) + 0.5)) >> FRACTION;
        cell(-1.0)..cell(side.into()) + 1
    }

    /// Returns the cells in view. On a torus, only the copy of the grid that holds the camera's centre counts.
    pub fn cells(&self) -> Rect {
        let (first, last) = (self.position_at([0, 0]), self.position_at(self.size.map(|side| i64::from(side) - 1)));
        let (view, extent) = (Rect::cell(first).union(Rect::cell(last)), self.topology.extent());
        view.intersection(extent).unwrap_or(Rect::cell(extent.corner()))
    }

    /// Returns the cell position under a pixel, which may lie off the grid.
    pub fn position_at(&self, pixel: Pixel) -> Point {
        let (origin, limit) = (self.topology.origin(), i128::from(Rect::PLANE.right - 1));
        let cell = self.cell_under(pixel);
        let along = |axis: usize, origin: i64| (cell[axis] + i128::from(origin)).clamp(-limit, limit) as i64;
        Point::new(along(0, origin.x), along(1, origin.y))
    }

    /// Returns the cell that is drawn at a position: wrapped round on a torus, and `None` off any other grid.
    pub fn cell_at(&self, position: Point) -> Option<Point> {
        Some(position)
            .filter(|&position| self.wraps() || self.topology.extent().contains(position))
            .and_then(|position| self.topology.resolve(position))
    }

    /// Returns the pixel position at which a column or row of cells starts, before any shear to hexagons. If the
    /// squares drawn are a whole number of pixels wide, the result is rounded to a pixel's edge, so that they look
    /// sharp.
    pub fn edge(&self, cell: i128, axis: usize) -> f64 {
        let exact =
            ((cell << FRACTION) - self.centre[axis]) as f64 / CELL * self.scale + f64::from(self.sheet()[axis] / 2);
        let is_whole = (self.scale * f64::from(self.level()).exp2()).fract() == 0.0;
        if is_whole { (exact - 0.5).ceil() } else { exact }
    }

    /// Returns where a cell's top-left corner is drawn, clamped to a million pixels from the view.
    pub fn place_of(&self, position: Point) -> [f64; 2] {
        let fixed = self.fixed(position);
        self.in_view([0, 1].map(|axis| self.edge(fixed[axis] >> FRACTION, axis).clamp(-1e6, 1e6)))
    }

    /// Returns where the middle of a cell is drawn.
    pub fn middle_of(&self, position: Point) -> [f64; 2] {
        let (corner, half) = (self.place_of(position), self.lattice.in_view([self.scale / 2.0; 2]));
        [0, 1].map(|axis| corner[axis] + half[axis])
    }

    pub fn pan(&mut self, pixels: [f64; 2]) {
        let pixels = self.lattice.on_sheet(pixels);
        self.move_to([0, 1].map(|axis| self.centre[axis] + self.fixed_length(pixels[axis])));
    }

    /// Changes the scale, and keeps the cell under `pixel` in place.
    pub fn zoom_to(&mut self, scale: f64, pixel: Pixel) {
        let furthest = self.topology.grid().map_or(FURTHEST, |grid| (self.fitting_scale(grid) / 2.0).min(1.0));
        let anchor = [0, 1].map(|axis| self.centre[axis] + self.offset_of(pixel, axis));
        self.scale = scale.clamp(furthest.min(self.scale), CLOSEST);
        self.move_to([0, 1].map(|axis| anchor[axis] - self.offset_of(pixel, axis)));
    }

    pub fn centre_on(&mut self, rect: Rect) {
        let (start, end) = (self.fixed(rect.corner()), self.fixed(Point::new(rect.right, rect.bottom)));
        self.move_to([0, 1].map(|axis| (start[axis] + end[axis]) / 2));
    }

    /// Returns the largest scale at which all of `rect` is in view.
    pub fn fitting_scale(&self, rect: Rect) -> f64 {
        let cells = self.lattice.box_round([rect.width() as f64, rect.height() as f64]);
        let [across, down] = [0, 1].map(|axis| f64::from(self.size[axis]) / cells[axis]);
        across.min(down).clamp(FURTHEST, CLOSEST)
    }

    pub fn show(&mut self, rect: Rect, scale: f64) {
        self.scale = scale;
        self.centre_on(rect);
    }

    /// Moves the centre, but keeps it on the grid so that the universe cannot be lost from view. A torus repeats in
    /// every direction, and needs no such limit.
    fn move_to(&mut self, centre: [i128; 2]) {
        let extent = self.topology.extent();
        let (start, end) = (self.fixed(extent.corner()), self.fixed(Point::new(extent.right, extent.bottom)));
        self.centre = [0, 1].map(|axis| match self.grid_side(axis) {
            Some(_) if self.wraps() => centre[axis],
            _ => centre[axis].clamp(start[axis], end[axis]),
        });
    }

    /// Wraps the camera's centre back onto the grid of a torus. The torus is drawn repeated, so the view does not
    /// change. Returns how far the centre moved.
    fn come_home(&mut self) -> [i128; 2] {
        [0, 1].map(|axis| {
            let Some(side) = self.grid_side(axis).filter(|_| self.wraps()) else { return 0 };
            let before = self.centre[axis];
            self.centre[axis] = before.rem_euclid(side << FRACTION);
            self.centre[axis] - before
        })
    }

    /// Eases the camera `share` of the way to `target`, and snaps to it within half a pixel. The point that both
    /// cameras show in the same place stays there, so a zoom at the pointer holds still under the pointer.
    pub fn approach(&mut self, target: &mut Self, share: f64) {
        let zoom = (target.scale / self.scale).ln();
        let scale = self.scale * (zoom * share).exp();
        let remaining = if zoom.abs() < 1e-6 {
            1.0 - share
        } else {
            (scale.recip() - target.scale.recip()) / (self.scale.recip() - target.scale.recip())
        };
        let gap = [0, 1].map(|axis| (self.centre[axis] - target.centre[axis]) as f64 * remaining);
        let pixels_left = gap[0].hypot(gap[1]) / CELL * scale + zoom.abs() * (1.0 - share) * f64::from(self.size[0]);
        if pixels_left < 0.5 {
            *self = *target;
        } else {
            self.scale = scale;
            self.centre = [0, 1].map(|axis| target.centre[axis] + gap[axis] as i128);
        }
        let moved = self.come_home();
        target.centre = [0, 1].map(|axis| target.centre[axis] + moved[axis]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_eased_zoom_holds_the_cell_under_the_pointer() {
        for topology in [Topology::UNBOUNDED, Topology::torus(50, 30).unwrap()] {
            let (mut shown, pointer) = (Camera::new(topology, [1000, 700]), [902, 45]);
            let under_pointer = |camera: &Camera| camera.cell_at(camera.position_at(pointer));
            let (mut target, expected, mut scales) = (shown, under_pointer(&shown), vec![]);
            target.zoom_to(37.3, pointer);
            while shown != target {
                shown.approach(&mut target, 0.2);
                assert_eq!(under_pointer(&shown), expected);
                scales.push(shown.scale);
            }
            assert!(scales.is_sorted() && (20..60).contains(&scales.len()) && shown.scale == 37.3, "{scales:?}");
        }
    }

    #[test]
    fn a_block_is_one_to_two_pixels() {
        let level = |scale| Camera::placed(Topology::UNBOUNDED, [9, 9], Point::new(0, 0), [0.0; 2], scale).level();
        assert_eq!([64.0, 1.0, 0.99, 0.5, 0.49, 1.0 / 1024.0].map(level), [0, 0, 1, 1, 2, 10]);
    }
}
