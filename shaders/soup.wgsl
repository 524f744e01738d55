// Fills a rectangle of texels with a random soup. Each invocation fills one texel. It must agree with the core crate's
// soup.rs.

struct SoupJob {
    // This dispatch runs `count` invocations, numbered from `first`.
    first: u32,
    count: u32,
    first_key: u32,
    second_key: u32,
    // The chance that a cell is alive, in units of 2^-PRECISION.
    threshold: u32,
    // The first column of texels to fill, the number of columns, and the first row to fill in these textures.
    left: u32,
    columns: u32,
    top: u32,
    // Where the first cell to fill lies, counted from the soup's top-left corner.
    soup_x: u32,
    soup_y: u32,
}

@group(1) @binding(0) var<uniform> job: SoupJob;
@group(1) @binding(3) var next: texture_storage_2d<rgba32uint, write>;

// Generates two runs of 32 random cells in row `y`.
fn runs(columns: vec2<u32>, y: u32) -> vec2<u32> {
    let first = scramble(scramble(vec2(job.first_key ^ y)) ^ columns);
    let second = scramble(scramble(vec2(job.second_key) ^ columns) ^ vec2(y));
    var cells = vec2(0u - (job.threshold >> PRECISION));
    for (var digit = countTrailingZeros(job.threshold); digit < PRECISION; digit++) {
        let random = scramble(scramble(first + digit) ^ second);
        cells = select(cells & random, cells | random, ((job.threshold >> digit) & 1u) == 1u);
    }
    return cells;
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_part(id.x, job.count) {
        return;
    }
    let across = (job.first + id.x) % job.columns;
    let down = (job.first + id.x) / job.columns;
    let run = job.soup_x / 32u + 4u * across;
    var cells = vec4(runs(run + vec2(0u, 1u), job.soup_y + down), runs(run + vec2(2u, 3u), job.soup_y + down));
    // The soup is generated in runs of 32 cells. A texel's 128 cells overlap a fifth run if they start within one.
    let offset = job.soup_x % 32u;
    if offset != 0u {
        let following = vec4(cells.yzw, runs(vec2(run + 4u), job.soup_y + down).x);
        cells = (cells >> vec4(offset)) | (following << vec4(32u - offset));
    }
    let texel = interleave(cells.x) | (interleave(cells.y) << vec4(8u)) | (interleave(cells.z) << vec4(16u)) | (interleave(cells.w) << vec4(24u));
    let column = job.left + across;
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        textureStore(next, address(column, line_of(job.top + down) + plane), select(vec4(0u), texel & on_grid(column), plane == 0u));
    }
}
