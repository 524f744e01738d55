// What the kernels that step tiles have in common: their arguments, and how they record a tile's population and where
// it changed.

struct StepJob {
    // A section is a range of tiles with its own list of tiles to step. These are the section's first tile, and the
    // index in its list at which this dispatch starts.
    section: u32,
    first: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
    generations: u32,
    // Whether the pass starts on an odd generation.
    parity: u32,
    // Which set of counters in `tallies` this dispatch reports to.
    pass_index: u32,
    // Whether the tiles come from the list that plan.wgsl made. Otherwise the dispatch takes consecutive tiles.
    is_listed: u32,
    // Whether tiles are being stepped a second time, with new halo rows from a neighbouring process.
    again: u32,
}

@group(1) @binding(0) var<uniform> job: StepJob;

// The tiles to step, as plan.wgsl listed them.
@group(0) @binding(2) var<storage, read> awake: array<u32>;

@group(1) @binding(3) var next: texture_storage_2d<rgba32uint, write>;

// One row of a lane's cells, with its halo. Lanes exchange these.
alias Row = array<u32, WORDS>;
struct Beside { north: Row, south: Row }

// The states of 32 cells, as one word from each bit plane.
alias Bits = array<u32, PLANES>;

fn tile_of(workgroup: u32) -> u32 {
    var tile = job.section + job.first + workgroup;
    if SKIPS {
        if job.is_listed != 0u {
            tile = job.section + awake[tile];
        }
    }
    return tile;
}

fn record(tile: u32, summary: u32) {
    let index = summary_index(1u - job.side, tile);
    // This is how much of the tile's population the grid's running total already includes.
    var counted = 0u;
    if SKIPS & (job.is_listed != 0u) {
        // plan.wgsl cleared the word that records this tile's population if it listed the tile for stepping. So the
        // word is non-zero, and already counted, only if the tile is stepped needlessly, which can happen when the host
        // dispatches before it knows how many tiles were listed.
        counted = population_of(atomicOr(&summaries[index], summary));
    } else {
        // Nothing has cleared the word that records this tile's population. That population is in the running total
        // only if the tile is being stepped a second time, with new halo rows. In any other case it is left over from
        // earlier generations.
        counted = select(0u, population_of(atomicLoad(&summaries[index])), job.again != 0u);
        atomicStore(&summaries[index], summary);
    }
    let population = population_of(summary);
    if population != counted {
        add_to_totals(job.pass_index, i32(population != 0u) - i32(counted != 0u), i32(population) - i32(counted));
    }
    atomicAdd(&tallies[job.pass_index].stepped, 1u);
    if SKIPS & ((summary & CHANGED) == 0u) {
        atomicAdd(&tallies[job.pass_index].unchanged, 1u);
    }
}
