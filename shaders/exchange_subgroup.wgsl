// The lanes (invocations) of a workgroup pass their first and last rows of cells to their neighbours by subgroup
// shuffles.

fn exchange(lane: u32, first: Row, last: Row) -> Beside {
    var beside: Beside;
    for (var word = 0u; word < WORDS; word++) { // unroll
        beside.north[word] = subgroupShuffleUp(last[word], 1u);
        beside.south[word] = subgroupShuffleDown(first[word], 1u);
    }
    return beside;
}

// Checks that the workgroup is one subgroup with its lanes in order. A driver does not have to arrange either.
fn lanes_are_sound(lane: u32) -> bool {
    let together = subgroupAdd(1u) == LANES;
    let before = subgroupShuffleUp(lane, 1u);
    return together && (lane == 0u || before == lane - 1u);
}

// Combines the change flags and populations of all the workgroup's invocations into one word for the whole tile.
fn combine_lanes(lane: u32, flags: u32, population: u32) -> u32 {
    return subgroupOr(flags) | (subgroupAdd(population) << FLAG_BITS);
}
