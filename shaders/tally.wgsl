// What the plan and step kernels tell each other, and the host.

// One pass's account. The host checks the work against it, to notice any that a driver dropped.
struct Tally {
    // Workgroups of the plan kernel that ran, and the tiles that they listed.
    planned: atomic<u32>,
    listed: atomic<u32>,
    // The box that those span. Left and top are kept inverted, so that every field starts at 0.
    not_left: atomic<u32>,
    not_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
    stepped: atomic<u32>,
    // Not 0 if the step kernel did not get the subgroups that it needs.
    broken_subgroups: atomic<u32>,
    // Signed changes to the number of tiles that hold cells, and in two halves to the population.
    occupied: atomic<u32>,
    population_low: atomic<u32>,
    population_high: atomic<u32>,
}

@group(1) @binding(2) var<storage, read_write> tallies: array<Tally>;

// The tiles to step. A section of tiles has its list at the index of its first, and counts from that one.
@group(1) @binding(3) var<storage, read_write> awake: array<u32>;

fn add_to_totals(pass_index: u32, occupied: i32, population: i32) {
    atomicAdd(&tallies[pass_index].occupied, u32(occupied));
    let before = atomicAdd(&tallies[pass_index].population_low, u32(population));
    let high = u32(population >> 31u) + u32(before + u32(population) < before);
    if high != 0u {
        atomicAdd(&tallies[pass_index].population_high, high);
    }
}
