// Draws the universe, from a band's current texture or from an image of it.

// The twin of `View` in src/picture/draw.rs. A unit is a cell, or zoomed out a pixel's block of cells.
struct View {
    // Added to a pixel's position before it is divided into units.
    offset: vec2<i32>,
    // The first unit shown, and the grid's size in units.
    first: vec2<u32>,
    period: vec2<u32>,
    // Whether the grid is shown more than once along each axis, and which showing is the main one.
    repeats: vec2<u32>,
    main_copy: vec2<u32>,
    zoom: u32,
    // 0 on the unbounded plane, 1 if nothing is drawn past the edges, and 2 on a torus.
    edges: u32,
    has_grid_lines: u32,
    shows_changes: u32,
    image_size: vec2<u32>,
    // For a cell that is dead, alive, just dead and just born.
    cell_colours: array<vec4<f32>, 4>,
    outside: vec4<f32>,
    grid_line: vec4<f32>,
    edge: vec4<f32>,
}

@group(0) @binding(2) var previous: texture_2d<u32>;
@group(1) @binding(0) var<uniform> view: View;
@group(1) @binding(1) var image: texture_2d<u32>;

struct Spot {
    // From the first unit shown, and on the grid.
    shown: vec2<u32>,
    unit: vec2<u32>,
    copy: vec2<u32>,
    // Whether this is its unit's first pixel.
    starts: vec2<bool>,
}

fn spot_at(position: vec4<f32>) -> Spot {
    let pixel = vec2<u32>(vec2<i32>(position.xy) + view.offset);
    let shown = pixel >> vec2(view.zoom);
    let unwrapped = view.first + shown;
    // Integer division is slow on software adapters. A long period is crossed once at most, and
    // a short one is exact in floating point.
    let short = vec2<u32>((vec2<f32>(unwrapped) + 0.5) / vec2<f32>(view.period));
    let copies = select(short, vec2<u32>(unwrapped >= view.period), view.period > vec2(32768u));
    let copy = select(vec2(0u), copies, view.edges == 2u);
    return Spot(shown, unwrapped - copy * view.period, copy, pixel == shown << vec2(view.zoom));
}

fn is_outside(spot: Spot) -> bool {
    return view.edges == 1u && any(spot.unit >= view.period);
}

fn decorated(spot: Spot, colour: vec4<f32>) -> vec4<f32> {
    var result = select(colour, view.grid_line, view.has_grid_lines != 0u && any(spot.starts));
    result = select(result, view.outside, is_outside(spot));
    if any((spot.copy != view.main_copy) & (view.repeats != vec2(0u))) {
        result = mix(view.outside, result, 0.3);
    }
    // The edge runs along the first pixel past it, and never hides a small live cell.
    let at_edge = spot.starts & ((spot.unit == vec2(0u)) | (spot.unit == view.period));
    let is_free = view.zoom >= 3u || all(abs(colour - view.cell_colours[0]) < vec4(0.002)) || is_outside(spot);
    return select(result, view.edge, view.edges != 0u && any(at_edge) && all(spot.unit <= view.period) && is_free);
}

fn cell_in(cells: texture_2d<u32>, x: u32, row: u32) -> bool {
    let texel = load(cells, x / 128u, row);
    let pair = select(texel.xy, texel.zw, (x & 2u) != 0u);
    return ((select(pair.x, pair.y, (x & 1u) != 0u) >> (x / 4u % 32u)) & 1u) == 1u;
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn from_cells(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let spot = spot_at(position);
    if spot.unit.y - job.top >= job.rows && spot.unit.y < job.height {
        discard;
    }
    let row = job.halo + min(spot.unit.y - job.top, job.rows - 1u);
    let is_alive = cell_in(current, spot.unit.x, row);
    var colour = select(view.cell_colours[0], view.cell_colours[1], is_alive);
    if view.shows_changes != 0u && is_alive != cell_in(previous, spot.unit.x, row) {
        colour = select(view.cell_colours[2], view.cell_colours[3], is_alive);
    }
    return decorated(spot, colour);
}

@fragment
fn from_image(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let spot = spot_at(position);
    let packed = textureLoad(image, min(spot.shown, view.image_size - 1u), 0).x;
    return decorated(spot, unpack4x8unorm(packed));
}
