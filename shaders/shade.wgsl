// Colours each block (square of cells) of a picture. It must agree with the CPU's version in picture/contrast.rs.

struct Contrast {
    density_low: f32,
    density_slope: f32,
    brightness: f32,
    memory_low: f32,
    memory_slope: f32,
    crowding: f32,
}

struct ShadeJob {
    first: u32,
    end: u32,
    // The width and height of the picture, which has one word for each square of cells. Rows are `stride` words apart.
    width: u32,
    height: u32,
    stride: u32,
    @align(16) contrast: Contrast,
}

@group(1) @binding(0) var<uniform> job: ShadeJob;
@group(0) @binding(0) var<storage, read_write> blocks: array<u32>;
@group(0) @binding(1) var<storage, read_write> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> colours: array<u32>;

fn shade(is_none: bool, share: f32, shades: u32) -> u32 {
    return select(1u + u32(share * f32(shades - 2u) + 0.5), 0u, is_none);
}

// The value at (x, y) that is averaged with its neighbours: the heat (recent change) if GLOWS is set, or else the
// density.
fn field_at(x: u32, y: u32) -> u32 {
    return (blocks[y * job.stride + x] >> select(0u, 16u, GLOWS)) & 0xffffu;
}

// The weighted mean of `field_at` over a position in the picture and its eight neighbours.
fn mean_round(at: vec2<u32>) -> f32 {
    let low = max(at, vec2(1u)) - 1u;
    let high = min(at + 1u, vec2(job.width, job.height) - 1u);
    let sides = field_at(low.x, at.y) + field_at(high.x, at.y) + field_at(at.x, low.y) + field_at(at.x, high.y);
    let corners = field_at(low.x, low.y) + field_at(high.x, low.y) + field_at(low.x, high.y) + field_at(high.x, high.y);
    return f32(4u * field_at(at.x, at.y) + 2u * sides + corners) / (16.0 * 65535.0);
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = job.first + id.x;
    let at = vec2(index % job.stride, index / job.stride);
    if index >= job.end || at.x >= job.width {
        return;
    }
    let contrast = job.contrast;
    let block = blocks[index];
    var memory = f32(block >> 16u) / 65535.0;
    if GLOWS {
        let mean = mean_round(at);
        memory = mix(max(memory, HALO * mean), mean, contrast.crowding);
    }
    var density = f32(block & 0xffffu) / 65535.0;
    if TINTS {
        if density > 0.0 {
            density = mean_round(at);
        }
    }
    density = saturate((density - contrast.density_low) * contrast.density_slope);
    let stretched = saturate((memory - contrast.memory_low) * contrast.memory_slope);
    let row = shade((block & 0xffffu) == 0u, density * contrast.brightness, DENSITIES);
    colours[index] = table[row * MEMORIES + shade(memory == 0.0, stretched, MEMORIES)];
}
