// What the step and plan kernels share.

// What a pass found in a tile. A margin is as deep as the deepest pass.
const OCCUPIED = 1u;
const CHANGED = 2u;
const CHANGED_NORTH = 4u;
const CHANGED_SOUTH = 8u;
const CHANGED_WEST = 16u;
const CHANGED_EAST = 32u;

// Running totals by which the host notices work that a driver dropped. The twin of `Tally` in
// src/engine/gpu/passes.rs.
struct Tally {
    plans: atomic<u32>,
    planned: atomic<u32>,
    stepped: atomic<u32>,
    broken_subgroups: atomic<u32>,
}

@group(1) @binding(0) var<storage, read_write> tally: Tally;
// One word for each tile and each of the two textures.
@group(1) @binding(1) var<storage, read_write> findings: array<atomic<u32>>;
// The tiles to step. Each band's list starts at the index of its first tile.
@group(1) @binding(2) var<storage, read_write> awake: array<u32>;

fn findings_index(side: u32, tile: u32) -> u32 {
    return side * job.tiles_across * job.tiles_down + tile;
}
