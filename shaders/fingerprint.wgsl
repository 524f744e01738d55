// Hashes the texels as they lie, at little more than the cost of loading them.
//
// job.a.xy: the two seeds.

// Sums are spread over slots, so that they do not contend. A slot is two halves of the hash, and a
// count of invocations.
@group(1) @binding(0) var<storage, read_write> slots: array<array<atomic<u32>, 3>, SLOTS>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let column = (job.first + id.x) % job.columns;
    let top = job.top + (job.first + id.x) / job.columns * GROUP_ROWS;
    let key = scramble(job.a.xy ^ vec2(column));

    // Each texel's term depends only on it and its place, and so not on where the bands are cut.
    var sum = vec2(0u);
    for (var y = top; y < min(top + GROUP_ROWS, job.top + job.rows); y++) {
        let texel = load(current, column, band_row(y));
        let place = scramble(key + y);
        let half = scramble(place ^ texel.xy);
        let whole = scramble((half + half.yx * vec2(2u, 1u)) ^ texel.zw);
        sum += scramble(whole + whole.yx * vec2(2u, 1u));
    }
    let slot = &slots[id.x % SLOTS];
    atomicAdd(&slot[0], sum.x);
    atomicAdd(&slot[1], sum.y);
    atomicAdd(&slot[2], 1u);
}
