// Fills a band with a random soup, one texel for each invocation. It must agree with the core crate's soup.rs.

struct SoupJob {
    // This dispatch runs `count` invocations, numbered from `first`.
    first: u32,
    count: u32,
    first_key: u32,
    second_key: u32,
    // The chance that a cell is alive, in units of 2^-PRECISION.
    threshold: u32,
}

@group(1) @binding(0) var<uniform> job: SoupJob;
@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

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
    let column = (job.first + id.x) % band.columns;
    let y = band.top + (job.first + id.x) / band.columns;
    let left = runs(4u * column + vec2(0u, 1u), band.rows_above + y);
    let right = runs(4u * column + vec2(2u, 3u), band.rows_above + y);
    let texel = interleave(left.x) | (interleave(left.y) << vec4(8u)) | (interleave(right.x) << vec4(16u)) | (interleave(right.y) << vec4(24u));
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        textureStore(next, address(column, line_of(y) + plane), select(vec4(0u), texel & on_grid(column), plane == 0u));
    }
}
