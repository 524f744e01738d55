// The counters in which the kernels that list and step tiles report to the host.

// The totals of one pass over the grid. The host checks them against the work that it sent, to notice any that a driver
// dropped.
struct Tally {
    // How many workgroups of the kernel that lists the tiles to step have run, and how many tiles they listed.
    planned: atomic<u32>,
    listed: atomic<u32>,
    // The box that the listed tiles span. Left and top have their bits inverted, so that all four edges can start at 0
    // and grow by `atomicMax`.
    not_left: atomic<u32>,
    not_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
    // How many tiles were stepped, and how many of those ended as they began.
    stepped: atomic<u32>,
    unchanged: atomic<u32>,
    // This is not 0 if the step kernel did not get the subgroups that it needs.
    broken_subgroups: atomic<u32>,
    // The signed change in the number of occupied tiles, and the signed 64-bit change in the population.
    occupied: atomic<u32>,
    population_low: atomic<u32>,
    population_high: atomic<u32>,
}

@group(0) @binding(1) var<storage, read_write> tallies: array<Tally>;

fn add_to_totals(pass_index: u32, occupied: i32, population: i32) {
    atomicAdd(&tallies[pass_index].occupied, u32(occupied));
    let before = atomicAdd(&tallies[pass_index].population_low, u32(population));
    let high = u32(population >> 31u) + u32(before + u32(population) < before);
    if high != 0u {
        atomicAdd(&tallies[pass_index].population_high, high);
    }
}
