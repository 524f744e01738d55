// What the kernels that step tiles have in common: their job, and their account of a tile.

struct StepJob {
    // The first tile of the section, and where in its list this dispatch starts.
    section: u32,
    first: u32,
    // Which texture is current.
    side: u32,
    generations: u32,
    // Whether the first of them is odd.
    parity: u32,
    // This pass's place in `tallies`.
    pass_index: u32,
    // Whether these tiles are stepped again, with a slab's new halos. They then lie side by side, and in no list.
    again: u32,
}

@group(1) @binding(0) var<uniform> job: StepJob;

@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

// What lanes exchange.
alias Row = array<u32, WORDS>;
struct Beside { north: Row, south: Row }

// A word of each plane: the states of 32 cells.
alias Bits = array<u32, PLANES>;

fn tile_of(workgroup: u32) -> u32 {
    var tile = job.section + job.first + workgroup;
    if SKIPS {
        if job.again == 0u {
            tile = job.section + awake[tile];
        }
    }
    return tile;
}

fn record(tile: u32, summary: u32) {
    let index = summary_index(1u - job.side, tile);
    // What the totals already hold of this tile.
    var counted = 0u;
    if SKIPS & (job.again == 0u) {
        // The plan cleared this word. It is set only if the host has had the tile stepped needlessly, as it
        // may before it knows how long a list is.
        counted = population_of(atomicOr(&summaries[index], summary));
    } else {
        // With no plan, the word is at first that of an earlier pass.
        counted = select(0u, population_of(atomicLoad(&summaries[index])), job.again != 0u);
        atomicStore(&summaries[index], summary);
    }
    let population = population_of(summary);
    if population != counted {
        add_to_totals(job.pass_index, i32(population != 0u) - i32(counted != 0u), i32(population) - i32(counted));
    }
    atomicAdd(&tallies[job.pass_index].stepped, 1u);
}
