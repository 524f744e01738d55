// Advances one tile by one generation, under a rule too large for step.wgsl to run in registers.
//
// A lane goes down ROWS rows of one column of texels. The rule's own file defines `start_scan`, and also `next_states`
// and `move_down`, which every lane calls for each of its rows. ACROSS lanes lie side by side, and the SPARE lanes at
// each end only help their neighbours.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = tile_of(group.x);
    let across = lane % ACROSS - SPARE;
    let column = (tile % band.tiles_across) * TEXELS + across;
    let top = (tile / band.tiles_across) * KEPT_ROWS + lane / ACROSS * ROWS;
    let inside = on_grid(column);

    start_scan(column, i32(top));
    var changes = 0u;
    var population = 0u;
    for (var row = 0u; row < ROWS; row++) {
        let y = top + row;
        let before = load_states(current, column, line_of(min(y, band.top + band.rows - 1u)));
        var states = next_states(column, i32(y), before);
        if (across < TEXELS) & (column < band.columns) & (y < band.height) {
            for (var plane = 0u; plane < PLANES; plane++) { // unroll
                states[plane] &= inside;
                textureStore(next, address(column, line_of(y) + plane), states[plane]);
            }
            changes |= merged(differing(states, before));
            population += count_of(live_in(states));
        }
        move_down(lane, column, i32(y));
    }
    // A change anywhere in the tile sets every margin's flag, and so wakes all eight neighbouring tiles.
    let summary = combine_lanes(lane, select(0u, (1u << FLAG_BITS) - 1u, changes != 0u), population);
    if lane == 0u {
        record(tile, summary);
    }
}
