// Draws rectangles of the view: from a picture of the current generation, or in one colour.
//
// The host cuts the view at seams and edges, so that a pixel needs one sample. What it needs comes in
// flat varyings, since software adapters load a uniform again for every pixel.

// The twin of `Quad` in src/picture/draw.rs, which explains the fields.
struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) block: vec2<f32>,
    @location(1) @interpolate(flat) texel_sharpness_strength: vec4<f32>,
    @location(2) @interpolate(flat) colour: vec4<f32>,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) corners: vec4<f32>,
    @location(1) blocks: vec4<f32>,
    @location(2) texel_sharpness_strength: vec4<f32>,
    @location(3) colour: vec4<f32>,
) -> Quad {
    let is_far = vec2((index & 1u) != 0u, (index & 2u) != 0u);
    let position = vec4(select(corners.xy, corners.zw, is_far), 0.0, 1.0);
    return Quad(position, select(blocks.xy, blocks.zw, is_far), texel_sharpness_strength, colour);
}

// Mixes blocks by the area of the pixel that each covers, as src/picture/compose.rs does: the bilinear
// filter's slope from one block to the next is narrowed to one pixel.
@fragment
fn from_picture(quad: Quad) -> @location(0) vec4<f32> {
    let border = floor(quad.block + 0.5);
    let at = border + clamp((quad.block - border) * quad.texel_sharpness_strength.z, vec2(-0.5), vec2(0.5));
    let colour = textureSampleLevel(picture, bilinear, at * quad.texel_sharpness_strength.xy, 0.0);
    return vec4(mix(quad.colour.rgb, colour.rgb, quad.texel_sharpness_strength.w), quad.colour.a);
}

@fragment
fn solid(quad: Quad) -> @location(0) vec4<f32> {
    return quad.colour;
}
