// Life as it is usually first written, with one cell to a texel. The benchmark uses it as a baseline.

@group(0) @binding(0) var current: texture_2d<u32>;
@group(0) @binding(1) var next: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = textureDimensions(current);
    var total = 0u;
    for (var dy = 0u; dy < 3u; dy++) {
        for (var dx = 0u; dx < 3u; dx++) {
            total += textureLoad(current, (id.xy + size + vec2(dx, dy) - 1u) % size, 0).x;
        }
    }
    let lives = total == 3u || (total == 4u && textureLoad(current, id.xy, 0).x == 1u);
    textureStore(next, id.xy, vec4(u32(lives)));
}
