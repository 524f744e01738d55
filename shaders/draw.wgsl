// Draws rectangles of the view, either from a picture of the current generation or in one colour.
//
// The host cuts the view wherever it meets an edge of the grid, so that a pixel needs only one texture sample.
// Parameters come in flat varyings, since software adapters load a uniform again for every pixel.

// The vertex shader's output. Its fields come from `Quad` in picture/quads.rs, which documents them.
struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) block: vec2<f32>,
    @location(1) @interpolate(flat) texel_sharpness_strength: vec4<f32>,
    @location(2) @interpolate(flat) colour: vec4<f32>,
    @location(3) @interpolate(flat) wraps: u32,
    @location(4) @interpolate(flat) line: vec4<f32>,
}

// The width of a hexagon, in units of the height of a row.
const HEXAGON_WIDTH = 2.0 / sqrt(3.0);

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) corners: vec4<f32>,
    @location(1) blocks: vec4<f32>,
    @location(2) texel_sharpness_strength: vec4<f32>,
    @location(3) colour: vec4<f32>,
    @location(4) lean: f32,
    @location(5) wraps: u32,
    @location(6) line: vec4<f32>,
) -> Quad {
    let is_far = vec2((index & 1u) != 0u, (index & 2u) != 0u);
    let position = vec4(select(corners.xy, corners.zw, is_far) + vec2(select(0.0, lean, is_far.y), 0.0), 0.0, 1.0);
    return Quad(position, select(blocks.xy, blocks.zw, is_far), texel_sharpness_strength, colour, wraps, line);
}

// Mixes the picture's texels by how much of the screen pixel each covers, as picture/compose.rs does on the host. To do
// so, the bilinear filter's ramp from one texel to the next is narrowed to the width of one pixel.
@fragment
fn from_picture(quad: Quad) -> @location(0) vec4<f32> {
    let border = floor(quad.block + 0.5);
    let at = border + clamp((quad.block - border) * quad.texel_sharpness_strength.z, vec2(-0.5), vec2(0.5));
    let colour = textureSampleLevel(picture, bilinear, at * quad.texel_sharpness_strength.xy, 0.0);
    return vec4(mix(quad.colour.rgb, colour.rgb, quad.texel_sharpness_strength.w), quad.colour.a);
}

fn cell_colour(quad: Quad, cell: vec2<f32>) -> vec3<f32> {
    let at = (cell + 0.5) * quad.texel_sharpness_strength.xy;
    return textureSampleLevel(picture, bilinear, select(at, fract(at), quad.wraps != 0u), 0.0).rgb;
}

// Draws cells as hexagons. A pixel takes the colour of the nearest cell, mixed at a border with the second nearest, as
// in picture/lattice.rs. `above`, `beside` and `below` are the three nearest cells, each as its position and a weight
// that rises with nearness.
@fragment
fn in_hexagons(quad: Quad) -> @location(0) vec4<f32> {
    let base = floor(quad.block - 0.5);
    let within = quad.block - 0.5 - base;
    let above = vec3(base, 1.0 - max(within.x, within.y));
    let beside = vec3(base + select(vec2(0.0, 1.0), vec2(1.0, 0.0), within.x > within.y), abs(within.x - within.y));
    let below = vec3(base + 1.0, min(within.x, within.y));
    let nearer = select(below, above, above.z > below.z);
    let further = select(above, below, above.z > below.z);
    let first = select(beside, nearer, nearer.z > beside.z);
    let second = select(nearer, select(further, beside, beside.z > further.z), nearer.z > beside.z);

    let pixels_to_border = (first.z - second.z) / 2.0 * HEXAGON_WIDTH * quad.texel_sharpness_strength.z;
    let cells = mix(cell_colour(quad, first.xy), cell_colour(quad, second.xy), max(0.5 - pixels_to_border, 0.0));
    let colour = mix(quad.colour.rgb, cells, quad.texel_sharpness_strength.w);
    return vec4(mix(colour, quad.line.rgb, quad.line.a * saturate(1.0 - pixels_to_border)), quad.colour.a);
}

@fragment
fn solid(quad: Quad) -> @location(0) vec4<f32> {
    return quad.colour;
}
