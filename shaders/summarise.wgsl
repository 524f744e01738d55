// Adds up a grid's population, bounds and digest. There is one more column of invocations than of texels, since the
// digest hashes runs of 32 cells that need not line up with texels, and a row's last run may spill past the grid.

struct SummaryJob {
    // This dispatch runs `count` invocations, numbered from `first`.
    first: u32,
    count: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
    // The grid's top-left cell, in Golly's coordinates, which take 64 bits each.
    left_low: u32,
    left_high: u32,
    top_low: u32,
    top_high: u32,
}

@group(1) @binding(0) var<uniform> job: SummaryJob;

// Sums are spread over many slots, so that they neither contend nor overflow. The left and top bounds are stored with
// their bits inverted, so that every field can start at 0.
struct Slot {
    population: atomic<u32>,
    digest: array<atomic<u32>, 2>,
    not_left: atomic<u32>,
    not_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
}

@group(0) @binding(2) var<storage, read_write> slots: array<Slot, SLOTS>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_part(id.x, job.count) {
        return;
    }
    let column = (job.first + id.x) % (band.columns + 1u);
    let top = band.top + (job.first + id.x) / (band.columns + 1u) * GROUP_ROWS;
    let bottom = min(top + GROUP_ROWS, band.top + band.rows);
    if !may_hold_cells(job.side, column, top, bottom) && !may_hold_cells(job.side, column - 1u, top, bottom) {
        return;
    }
    let corner = Corner(vec2(job.left_low, job.left_high), vec2(job.top_low, job.top_high));

    var population = 0u;
    var digest = vec2(0u);
    var used_columns = vec4(0u);
    var used_rows = vec2(0u);
    for (var y = top; y < bottom; y++) {
        let states = load_states(current, column, line_of(y));
        let texel = live_in(states);
        if HAS_STATES {
            digest += terms_of_states(states, corner, column, y);
        }
        digest += terms_of_runs(live_in(load_states(current, column - 1u, line_of(y))), texel, corner, column, y);
        for (var q = 0u; q < 4u; q++) { // unroll
            let word = deinterleave(texel, q);
            population += countOneBits(word);
            used_columns[q] |= word;
        }
        used_rows = select(max(used_rows, vec2(~y, y + 1u)), used_rows, merged(texel) == 0u);
    }

    let slot = &slots[id.x % SLOTS];
    atomicAdd(&slot.digest[0], digest.x);
    atomicAdd(&slot.digest[1], digest.y);
    if population != 0u {
        let starts = 128u * column + vec4(0u, 32u, 64u, 96u);
        let unused = used_columns == vec4(0u);
        let not_left = select(~(starts + countTrailingZeros(used_columns)), vec4(0u), unused);
        let right = select(starts + firstLeadingBit(used_columns) + 1u, vec4(0u), unused);
        atomicAdd(&slot.population, population);
        atomicMax(&slot.not_left, max(max(not_left.x, not_left.y), max(not_left.z, not_left.w)));
        atomicMax(&slot.right, max(max(right.x, right.y), max(right.z, right.w)));
        atomicMax(&slot.not_top, used_rows.x);
        atomicMax(&slot.bottom, used_rows.y);
    }
}
