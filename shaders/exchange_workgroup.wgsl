// The lanes (invocations) of a workgroup pass their first and last rows of cells to their neighbours through workgroup
// memory.

var<workgroup> first_rows: array<array<u32, LANES>, WORDS>;
var<workgroup> last_rows: array<array<u32, LANES>, WORDS>;

fn exchange(lane: u32, first: Row, last: Row) -> Beside {
    return exchange_among(LANES, lane, first, last);
}

// Exchanges edge rows among the first `lanes` invocations, which form a ring. Any others must call this too, because of
// its barriers, and must ignore the result.
fn exchange_among(lanes: u32, lane: u32, first: Row, last: Row) -> Beside {
    for (var word = 0u; word < WORDS; word++) { // unroll
        first_rows[word][lane] = first[word];
        last_rows[word][lane] = last[word];
    }
    workgroupBarrier();
    var beside: Beside;
    for (var word = 0u; word < WORDS; word++) { // unroll
        beside.north[word] = last_rows[word][select(lane, lanes, lane == 0u) - 1u];
        beside.south[word] = first_rows[word][select(0u, lane + 1u, lane + 1u < lanes)];
    }
    workgroupBarrier();
    return beside;
}

fn lanes_are_sound(lane: u32) -> bool {
    return true;
}

var<workgroup> tile_summary: atomic<u32>;

// Combines the change flags and populations of all the workgroup's invocations into one word for the whole tile.
fn combine_lanes(lane: u32, flags: u32, population: u32) -> u32 {
    if lane == 0u {
        atomicStore(&tile_summary, 0u);
    }
    workgroupBarrier();
    atomicOr(&tile_summary, flags);
    atomicAdd(&tile_summary, population << FLAG_BITS);
    workgroupBarrier();
    return atomicLoad(&tile_summary);
}
