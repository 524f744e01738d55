// Computes a quick hash of a grid's cells. Texels are hashed without being unpacked, which costs little more than
// loading them.

struct FingerprintJob {
    // This dispatch runs `count` invocations, numbered from `first`.
    first: u32,
    count: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
    // The position on the plane of the grid's top-left corner, in texels across and rows down. Only the low 32 bits are
    // given.
    left: u32,
    top: u32,
}

@group(1) @binding(0) var<uniform> job: FingerprintJob;

// The sum is spread over many slots, so that atomic adds do not contend. Each slot holds both halves of the hash.
@group(0) @binding(2) var<storage, read_write> slots: array<array<atomic<u32>, 2>, SLOTS>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_part(id.x, job.count) {
        return;
    }
    let column = (job.first + id.x) % band.columns;
    let top = band.top + (job.first + id.x) / band.columns * GROUP_ROWS;
    let bottom = min(top + GROUP_ROWS, band.top + band.rows);
    if !may_hold_cells(job.side, column, top, bottom) {
        return;
    }
    let key = scramble(SEEDS ^ vec2(job.left + column));

    // A texel's term depends only on its cells and its position, and is 0 if it is empty. So the sum does not depend on
    // how the grid is cut into textures and tiles, nor on which part of the plane it covers.
    var sum = vec2(0u);
    for (var line = 0u; line < (bottom - top) * PLANES; line++) {
        let texel = load_on_grid(current, column, line_of(top) + line);
        let place = scramble(key + (job.top + top) * PLANES + line);
        let half = scramble(place ^ texel.xy);
        let whole = scramble((half + half.yx * vec2(2u, 1u)) ^ texel.zw);
        sum += select(scramble(whole + whole.yx * vec2(2u, 1u)), vec2(0u), merged(texel) == 0u);
    }
    let slot = &slots[id.x % SLOTS];
    atomicAdd(&slot[0], sum.x);
    atomicAdd(&slot[1], sum.y);
}
