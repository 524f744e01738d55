// Counts the cells in blocks 2^LEVEL square, up to 128. An invocation does one texel's width of
// blocks. A count has the live cells in its low half, and those that the last pass changed above.
//
// job.a: the first texel column, the number of them, and the first row of blocks in `counts`.
// job.b.x: the first row of blocks that this band reaches.

const SIDE = 1u << LEVEL;

@group(0) @binding(2) var previous: texture_2d<u32>;
@group(1) @binding(0) var<storage, read_write> counts: array<u32>;

fn count_in(texel: vec4<u32>, block: u32) -> u32 {
    let bits = (texel >> vec4(block * SIDE / 4u)) & vec4(low_bits(i32(max(SIDE / 4u, 1u))));
    let first = block * SIDE % 4u;
    let of_some_channels = bits[first] + select(0u, bits[first | 1u], SIDE == 2u);
    let of_bytes = countOneBits(merged(bits << vec4(0u, 8u, 16u, 24u)));
    return select(select(dot(countOneBits(bits), vec4(1u)), of_bytes, SIDE <= 32u), of_some_channels, SIDE < 4u);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let across = (job.first + id.x) % job.a.y;
    let block_row = job.b.x + (job.first + id.x) / job.a.y;
    var sums: array<u32, BLOCKS>;
    for (var y = max(block_row * SIDE, job.top); y < min((block_row + 1u) * SIDE, job.top + job.rows); y++) {
        let live = load(current, job.a.x + across, band_row(y));
        var changed = vec4(0u);
        if WITH_CHANGES {
            changed = live ^ load(previous, job.a.x + across, band_row(y));
        }
        for (var b = 0u; b < BLOCKS; b++) { // unroll
            sums[b] += count_in(live, b) | (count_in(changed, b) << 16u);
        }
    }
    // A block that a seam cuts gets a share from each band.
    let first = ((block_row - job.a.z) * job.a.y + across) * BLOCKS;
    for (var b = 0u; b < BLOCKS; b++) { // unroll
        counts[first + b] += sums[b];
    }
}
