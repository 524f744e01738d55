// Lists the tiles of a band that the next pass has to step.
//
// If a pass changed nothing in a tile or in the margins around it, the same pass again would change
// nothing there either, and both textures hold its cells already.
//
// job.a: the side that is current, whether this pass differs from the last, the slot in `dispatches`,
// and whether the step is dispatched from that slot.
// job.b: the number of this plan, and whether cells were edited since the last.

@group(1) @binding(3) var<storage, read_write> dispatches: array<array<atomic<u32>, 4>>;

fn facing(offset: i32, if_before: u32, if_after: u32) -> u32 {
    return select(select(0u, if_after, offset > 0), if_before, offset < 0);
}

// After the findings comes a word for each row of tiles: the last plan that woke a tile in or beside it.
fn stamp_index(row: i32) -> u32 {
    return findings_index(2u, u32(row));
}

// For a place at most two tiles off the grid.
fn wrapped(at: vec2<i32>, tiles: vec2<i32>) -> vec2<i32> {
    let raised = select(at, at + tiles, at < vec2(0));
    return max(select(raised, raised - tiles, raised >= tiles), vec2(0));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    if id.x == 0u {
        atomicAdd(&tally.plans, 1u);
    }
    let tile = job.first + id.x;
    let tiles = vec2(i32(job.tiles_across), i32(job.tiles_down));
    let at = vec2(i32(tile % job.tiles_across), i32(tile / job.tiles_across));
    // Far from the last pass's work, nothing wakes, and both sides hold the same findings already.
    if job.b.x - atomicLoad(&findings[stamp_index(at.y)]) > 1u && (job.a.y | job.b.y) == 0u {
        return;
    }
    var wakes = TWISTED && (any(at == vec2(0)) || any(at == tiles - 1));

    // The last tile of a row or column may be thinner than a margin, so look past it.
    let nearest = select(vec2(-1), vec2(-2), at == vec2(0));
    let furthest = select(vec2(1), vec2(2), at == tiles - 2);
    for (var dy = nearest.y; dy <= furthest.y; dy++) {
        for (var dx = nearest.x; dx <= furthest.x; dx++) {
            let other = wrapped(at + vec2(dx, dy), tiles);
            let found = atomicLoad(&findings[findings_index(job.a.x, u32(other.y * tiles.x + other.x))]);
            let needed = CHANGED | facing(dx, CHANGED_EAST, CHANGED_WEST) | facing(dy, CHANGED_SOUTH, CHANGED_NORTH);
            wakes |= (found & needed) == needed || (job.a.y != 0u && found != 0u);
        }
    }

    let kept = atomicLoad(&findings[findings_index(job.a.x, tile)]) & OCCUPIED;
    atomicStore(&findings[findings_index(1u - job.a.x, tile)], select(kept, 0u, wakes));
    if wakes {
        awake[job.first + atomicAdd(&dispatches[job.a.z][0], 1u)] = tile;
        atomicAdd(&tally.planned, job.a.w);
        for (var dy = nearest.y; dy <= furthest.y; dy++) {
            atomicStore(&findings[stamp_index(wrapped(at + vec2(0, dy), tiles).y)], job.b.x);
        }
    }
}
