// Draws rectangles of the universe: from a band's current texture, from an image, or in one colour.
//
// The host cuts the view at seams and edges, so that a pixel needs little more than one load. What
// it needs comes in flat varyings, since software adapters load a uniform again for every pixel.

// The twin of `Quad` in src/picture/draw.rs, which explains the fields.
struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) start_first: vec4<i32>,
    @location(1) @interpolate(flat) zoom_folds_shift_dim: vec4<u32>,
    @location(2) @interpolate(flat) colours: vec4<u32>,
}

@group(0) @binding(0) var current: texture_2d<u32>;
@group(0) @binding(1) var previous: texture_2d<u32>;

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) corners: vec4<f32>,
    @location(1) start_first: vec4<i32>,
    @location(2) zoom_folds_shift_dim: vec4<u32>,
    @location(3) colours: vec4<u32>,
) -> Quad {
    let position = select(corners.xy, corners.zw, vec2((index & 1u) != 0u, (index & 2u) != 0u));
    return Quad(vec4(position, 0.0, 1.0), start_first, zoom_folds_shift_dim, colours);
}

fn unit_of(quad: Quad) -> vec2<u32> {
    let pixel = vec2<i32>(quad.position.xy) - quad.start_first.xy;
    return vec2<u32>(quad.start_first.zw + (pixel >> vec2(quad.zoom_folds_shift_dim.x)));
}

// See band.wgsl for the layout.
fn is_alive(cells: texture_2d<u32>, quad: Quad, cell: vec2<u32>) -> bool {
    let shift = quad.zoom_folds_shift_dim.z;
    let fold = (cell.x / 128u) >> shift;
    let texel = textureLoad(cells, vec2(cell.x / 128u - (fold << shift), cell.y * quad.zoom_folds_shift_dim.y + fold), 0);
    let pair = select(texel.xy, texel.zw, (cell.x & 2u) != 0u);
    return ((select(pair.x, pair.y, (cell.x & 1u) != 0u) >> (cell.x / 4u % 32u)) & 1u) == 1u;
}

// A repeat of a torus keeps a quarter of its colour.
fn shown(quad: Quad, colour: u32) -> vec4<f32> {
    let backdrop = quad.zoom_folds_shift_dim.w;
    return unpack4x8unorm(select(((colour >> 2u) & 0x3f3f3f3fu) + backdrop, colour, backdrop == 0u));
}

@fragment
fn from_cells(quad: Quad) -> @location(0) vec4<f32> {
    let lives = is_alive(current, quad, unit_of(quad));
    var colours = quad.colours.xy;
    if SHOWS_CHANGES {
        colours = select(colours, quad.colours.zw, lives != is_alive(previous, quad, unit_of(quad)));
    }
    return shown(quad, select(colours.x, colours.y, lives));
}

@fragment
fn from_image(quad: Quad) -> @location(0) vec4<f32> {
    return shown(quad, textureLoad(current, unit_of(quad), 0).x);
}

@fragment
fn solid(quad: Quad) -> @location(0) vec4<f32> {
    return unpack4x8unorm(quad.colours.x);
}
