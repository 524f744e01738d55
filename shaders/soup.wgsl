// Fills a band with a soup, a texel an invocation. The twin of src/cells/soup.rs.
//
// job.a: the two keys, the threshold, and its precision.

@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

// Two runs of 32 cells.
fn runs(columns: vec2<u32>, y: u32) -> vec2<u32> {
    let first = scramble(scramble(vec2(job.a.x ^ y)) ^ columns);
    let second = scramble(scramble(vec2(job.a.y) ^ columns) ^ vec2(y));
    var cells = vec2(0u - (job.a.z >> job.a.w));
    for (var digit = countTrailingZeros(job.a.z); digit < job.a.w; digit++) {
        let random = scramble(scramble(first + digit) ^ second);
        cells = select(cells & random, cells | random, ((job.a.z >> digit) & 1u) == 1u);
    }
    return cells;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let column = (job.first + id.x) % job.columns;
    let y = job.top + (job.first + id.x) / job.columns;
    let left = runs(4u * column + vec2(0u, 1u), y);
    let right = runs(4u * column + vec2(2u, 3u), y);
    let texel = dealt(left.x) | (dealt(left.y) << vec4(8u)) | (dealt(right.x) << vec4(16u)) | (dealt(right.y) << vec4(24u));
    textureStore(next, address(column, band_row(y)), texel & on_grid(column));
}
