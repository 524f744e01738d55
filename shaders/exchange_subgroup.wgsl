// Lanes pass their outer rows through subgroup shuffles.

fn exchange(lane: u32, first: Row, last: Row) -> Beside {
    var beside: Beside;
    for (var word = 0u; word < WORDS; word++) { // unroll
        beside.north[word] = subgroupShuffleUp(last[word], 1u);
        beside.south[word] = subgroupShuffleDown(first[word], 1u);
    }
    return beside;
}

// A driver picks the subgroup size for each pipeline, and need not keep lanes in order.
fn lanes_are_sound(lane: u32) -> bool {
    let together = subgroupAdd(1u) == LANES;
    let before = subgroupShuffleUp(lane, 1u);
    return together && (lane == 0u || before == lane - 1u);
}

// The whole tile's summary, from each lane's.
fn combine_lanes(lane: u32, flags: u32, population: u32) -> u32 {
    return subgroupOr(flags) | (subgroupAdd(population) << FLAG_BITS);
}
