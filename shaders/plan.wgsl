// Lists the tiles that the next pass has to step. The GPU engine's passes/mod.rs says why the rest can be skipped.
//
// A workgroup takes up to PLAN_TILES tiles of one row. So a quiet row costs almost nothing, and the lists come out
// nearly in order, which keeps neighbouring halos in the cache. The workgroup is no larger than the step kernel's,
// since a software adapter runs every lane through the whole kernel, even after a return.

struct PlanJob {
    // The columns of tiles to examine. Workgroups are numbered along those columns, from the grid's top row.
    left: u32,
    right: u32,
    first_workgroup: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
    // The serial number of this search for tiles to step.
    number: u32,
    // Whether this pass differs from the previous one in its number of generations, or in its first generation's
    // parity.
    differs: u32,
    // Whether every tile is examined. The totals are then counted from zero, rather than as differences.
    recounts: u32,
    // Where the results go: the index of the counters in `tallies`, and of the first workgroup count in `dispatches`.
    pass_index: u32,
    first_dispatch: u32,
    // The tiles of each band (a strip of the grid with its own textures) are cut into sections, each small enough for
    // one dispatch.
    band_tiles: u32,
    section_tiles: u32,
    band_sections: u32,
}

@group(1) @binding(0) var<uniform> job: PlanJob;

// The lists of tiles to step, one for each section (a range of tiles). A section's list starts at the index of the
// section's first tile, and its entries are offsets from that tile.
@group(0) @binding(2) var<storage, read_write> awake: array<u32>;

@group(0) @binding(3) var<storage, read_write> dispatches: array<array<atomic<u32>, 3>>;

// Finds the stamp of a row of tiles. The stamp is the serial number of the latest run of this kernel that listed a tile
// for stepping in or beside that row.
fn stamp_index(row: i32) -> u32 {
    return summary_index(2u, u32(row));
}

fn tile_counts() -> vec2<i32> {
    return vec2(i32(band.tiles_across), i32(band.tiles_down));
}

// Wraps the position of a tile that is at most two tiles off the grid.
fn wrapped(at: vec2<i32>) -> vec2<i32> {
    let raised = select(at, at + tile_counts(), at < vec2(0));
    return max(select(raised, raised - tile_counts(), raised >= tile_counts()), vec2(0));
}

// The offset of the farthest earlier tile that can affect this one. The last tile of a row or column may be so thin
// that a change crosses it in one pass, so its neighbours look two tiles away.
fn reach_back(at: vec2<i32>) -> vec2<i32> {
    return select(vec2(-1), vec2(-2), at == vec2(0));
}

fn reach_ahead(at: vec2<i32>) -> vec2<i32> {
    return select(vec2(1), vec2(2), at == tile_counts() - 2);
}

fn facing(offset: i32, if_before: u32, if_after: u32) -> u32 {
    return select(select(0u, if_after, offset > 0), if_before, offset < 0);
}

fn wakes(at: vec2<i32>) -> bool {
    // Across a twisted edge a tile's neighbours can be anywhere, so the tiles whose halo may cross the edge are always
    // stepped. A halo is at most 32 cells deep.
    let halo_end = vec2<u32>(at + 1) * vec2(128u * band.tile_columns, band.tile_rows) + 32u;
    var is_woken = TWISTED && (any(at == vec2(0)) || any(halo_end > vec2(band.width, band.height)));
    let back = reach_back(at);
    let ahead = reach_ahead(at);
    for (var dy = back.y; dy <= ahead.y; dy++) {
        for (var dx = back.x; dx <= ahead.x; dx++) {
            let other = wrapped(at + vec2(dx, dy));
            let summary = atomicLoad(&summaries[summary_index(job.side, u32(other.y) * band.tiles_across + u32(other.x))]);
            let needed = CHANGED | facing(dx, CHANGED_EAST, CHANGED_WEST) | facing(dy, CHANGED_SOUTH, CHANGED_NORTH);
            is_woken |= (summary & needed) == needed || (job.differs != 0u && summary != 0u);
        }
    }
    return is_woken;
}

fn list(tile: u32, at: vec2<i32>) {
    let in_band = tile % job.band_tiles;
    let in_section = in_band % job.section_tiles;
    let section = tile / job.band_tiles * job.band_sections + in_band / job.section_tiles;
    awake[tile - in_section + atomicAdd(&dispatches[job.first_dispatch + section][0], 1u)] = in_section;
    atomicAdd(&tallies[job.pass_index].listed, 1u);
    atomicMax(&tallies[job.pass_index].not_left, ~u32(at.x));
    atomicMax(&tallies[job.pass_index].not_top, ~u32(at.y));
    atomicMax(&tallies[job.pass_index].right, u32(at.x) + 1u);
    atomicMax(&tallies[job.pass_index].bottom, u32(at.y) + 1u);
    for (var dy = reach_back(at).y; dy <= reach_ahead(at).y; dy++) {
        atomicStore(&summaries[stamp_index(wrapped(at + vec2(0, dy)).y)], job.number);
    }
}

fn plan_tile(at: vec2<i32>) {
    let tile = u32(at.y) * band.tiles_across + u32(at.x);
    let population = population_of(atomicLoad(&summaries[summary_index(job.side, tile)]));
    let is_woken = wakes(at);
    atomicStore(&summaries[summary_index(1u - job.side, tile)], select(population << FLAG_BITS, 0u, is_woken));
    if is_woken {
        list(tile, at);
    }
    // The step kernel adds the new population of each tile that it steps to the totals. So subtract a listed tile's old
    // population here. When the totals are recounted from zero, add the populations of the skipped tiles instead.
    let change = i32(job.recounts != 0u) - i32(is_woken);
    if population != 0u && change != 0 {
        add_to_totals(job.pass_index, change, change * i32(population));
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicAdd(&tallies[job.pass_index].planned, 1u);
    }
    let per_row = (job.right - job.left + PLAN_TILES - 1u) / PLAN_TILES;
    let row = i32((job.first_workgroup + group.x) / per_row);
    // If this kernel's previous run listed no tile in or beside this row of tiles, the row has not changed and can be
    // skipped. Its recorded populations are already the same for both textures.
    if job.number - atomicLoad(&summaries[stamp_index(row)]) > 1u && job.recounts == 0u {
        return;
    }
    let first = job.left + (job.first_workgroup + group.x) % per_row * PLAN_TILES;
    for (var across = first + lane; across < min(first + PLAN_TILES, job.right); across += LANES) {
        plan_tile(vec2(i32(across), row));
    }
}
