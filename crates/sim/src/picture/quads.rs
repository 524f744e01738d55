//! Cuts a view into the rectangles that the render pass draws.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use gigalife_core::colours::REPEAT_STRENGTH;

use super::{
    Camera, Lattice, Picture,
    layers::{Span, block_pixels, copies, covered, grid_spans, spans},
    shades::Surroundings,
    theme::{Colour, blend, packed},
};

/// Grid lines fade in between these numbers of pixels a cell.
const GRID_LINE_SCALES: [f64; 2] = [5.0, 8.0];

/// The line along a grid's edge is translucent, so that a live cell under it still shows.
const EDGE_OPACITY: u8 = 190;

/// This matches `Quad` in `shaders/draw.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    /// The quad's left, top, right and bottom, from -1 to 1 across the viewport.
    corners: [f32; 4],
    /// The left, top, right and bottom of the part of the picture that the quad shows, in the picture's texels.
    blocks: [f32; 4],
    /// The size of one of the picture's texels in texture coordinates.
    texel: [f32; 2],
    /// The side of one of the picture's texels in screen pixels, but at least 1. It sets how sharp their edges are.
    sharpness: f32,
    /// The picture's weight in a blend with `colour`. It is below 1 for the dimmed copies that are drawn round a torus.
    strength: f32,
    /// A packed colour, whose alpha is the opacity of the whole quad.
    colour: u32,
    /// How far the quad's bottom corners lie to the right of its top corners. Quads are sheared when cells are
    /// hexagons.
    lean: f32,
    /// This is 1 if the grid wraps around. This field and `line`, the packed colour of grid lines, are used only when
    /// cells are hexagons.
    wraps: u32,
    line: u32,
}

pub struct Quads<'a> {
    pub camera: &'a Camera,
    pub colours: Surroundings,
    pub has_grid_lines: bool,
}

impl Quads<'_> {
    fn solid(&self, [x, y]: [Range<u32>; 2], colour: Colour, opacity: u8) -> Quad {
        let corner = |x: u32, y: u32| {
            let place = self.camera.in_view([x.into(), y.into()]);
            [0, 1].map(|axis| 2.0 * place[axis] as f32 / self.camera.size()[axis] as f32 - 1.0)
        };
        let ([left, top], [right, _], [lower_left, bottom]) =
            (corner(x.start, y.start), corner(x.end, y.start), corner(x.start, y.end));
        Quad {
            corners: [left, -top, right, -bottom],
            lean: lower_left - left,
            colour: packed(colour, opacity),
            ..Quad::default()
        }
    }

    /// Returns the quads for the space off the grid, and for the empty grid unless a picture covers it (`is_filling`).
    pub fn background(&self, is_filling: bool) -> Vec<Quad> {
        let ([across, down], size) = ([0, 1].map(|axis| grid_spans(self.camera, axis)), self.camera.sheet());
        let Surroundings { dead, outside, .. } = self.colours;
        let mut quads = Vec::new();
        if [covered(&across), covered(&down)] != size {
            quads.push(self.solid(size.map(|side| 0..side), outside, 255));
        }
        for (across, down) in pairs(&across, &down).filter(|_| !is_filling) {
            let colour = blend(outside, dead, strength(across, down));
            quads.push(self.solid([across.pixels.clone(), down.pixels.clone()], colour, 255));
        }
        quads
    }

    pub fn picture(&self, picture: &Picture, opacity: f32) -> Vec<Quad> {
        let ([across, down], side) =
            ([0, 1].map(|axis| spans(picture, self.camera, axis)), block_pixels(picture, self.camera));
        let end = |span: &Span| span.first_block + span.pixels.len() as f64 / side;
        let quad = |(across, down): (&Span, &Span)| Quad {
            blocks: [across.first_block, down.first_block, end(across), end(down)].map(|block| block as f32),
            texel: picture.area.size.map(|blocks| (blocks as f32).recip()),
            sharpness: side.max(1.0) as f32,
            strength: strength(across, down),
            wraps: self.camera.wraps().into(),
            line: packed(self.colours.grid_line, self.grid_opacity()),
            ..self.solid([across.pixels.clone(), down.pixels.clone()], self.colours.outside, (255.0 * opacity) as u8)
        };
        pairs(&across, &down).map(quad).collect()
    }

    fn grid_opacity(&self) -> u8 {
        let [faint, full] = GRID_LINE_SCALES;
        if self.has_grid_lines { (255.0 * (self.camera.scale() - faint) / (full - faint)) as u8 } else { 0 }
    }

    /// Returns the quads for the lines between square cells, and for the lines along the grid's edges.
    pub fn lines(&self) -> Vec<Quad> {
        let (camera, grid_opacity) = (self.camera, self.grid_opacity());
        let (mut grid_lines, mut edges) = (Vec::new(), Vec::new());
        for axis in 0..2 {
            let others = grid_spans(camera, 1 - axis);
            let Some((first, last)) = others.first().zip(others.last()) else { return Vec::new() };
            let line = |place: f64, colour: Colour, opacity: u8| {
                let at = (place - 0.5).ceil();
                let (width, length) = (at as u32..at as u32 + 1, first.pixels.start..last.pixels.end);
                let pixels = if axis == 0 { [width, length] } else { [length, width] };
                (0.0..camera.sheet()[axis].into()).contains(&at).then(|| self.solid(pixels, colour, opacity))
            };
            let side = camera.grid_side(axis);
            if camera.lattice == Lattice::Square && grid_opacity > 0 {
                let cells =
                    camera.span(axis).filter(|cell| camera.wraps() || side.is_none_or(|side| (0..side).contains(cell)));
                grid_lines.extend(
                    cells.filter_map(|cell| line(camera.edge(cell, axis), self.colours.grid_line, grid_opacity)),
                );
            }
            let places = match side {
                None => Vec::new(),
                Some(_) if camera.wraps() => {
                    copies(camera, axis).iter().map(|&(start, _)| camera.edge(start, axis)).collect()
                }
                Some(side) => vec![camera.edge(0, axis) - 1.0, camera.edge(side, axis)],
            };
            edges.extend(places.into_iter().filter_map(|place| line(place, self.colours.edge, EDGE_OPACITY)));
        }
        [grid_lines, edges].concat()
    }
}

fn pairs<'a>(across: &'a [Span], down: &'a [Span]) -> impl Iterator<Item = (&'a Span, &'a Span)> {
    down.iter().flat_map(move |down| across.iter().map(move |across| (across, down)))
}

fn strength(across: &Span, down: &Span) -> f32 {
    if across.is_repeat || down.is_repeat { REPEAT_STRENGTH } else { 1.0 }
}
