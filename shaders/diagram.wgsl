// Runs a rule table one cell at a time, by walking its decision diagram. See scan.wgsl.
//
// The walk starts at the node ROOT, and branches on the states of ASKED cells of the neighbourhood in turn. OFFSETS
// gives their places, from the top left of the 3×3 square.

@group(0) @binding(3) var<storage, read> entries: array<u32>;

// The row of cells that this invocation is stepping, with the rows above and below it.
var<private> window: array<array<Row, PLANES>, 3>;

fn load_below(column: u32, y: i32) {
    let place = place_of(y + 1);
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        window[2][plane] = load_row(column, in_plane(place, plane));
    }
}

fn move_down(lane: u32, column: u32, y: i32) {
    window[0] = window[1];
    window[1] = window[2];
}

fn start_scan(column: u32, top: i32) {
    for (var y = top - 2; y < top; y++) {
        load_below(column, y);
        move_down(0u, column, y);
    }
}

// For each of the 32 cells in one channel of a texel, bit `plane` of its neighbour at `offset` in the 3×3 square.
fn word_beside(channel: u32, offset: vec2<u32>, plane: u32) -> u32 {
    let row = window[offset.y][plane];
    let words = array((row[3] << 1u) | (row[HALO] >> 31u), row[0], row[1], row[2], row[3], (row[0] >> 1u) | (row[HALO] << 31u));
    return words[channel + offset.x];
}

fn next_states(column: u32, y: i32, before: States) -> States {
    load_below(column, y);
    var states: States;
    for (var channel = 0u; channel < 4u; channel++) { // unroll
        var around: array<Bits, ASKED>;
        var stirred = 0u;
        for (var cell = 0u; cell < ASKED; cell++) { // unroll
            for (var plane = 0u; plane < PLANES; plane++) { // unroll
                around[cell][plane] = word_beside(channel, OFFSETS[cell], plane);
                stirred |= around[cell][plane];
            }
        }
        // Only cells with a non-zero state in their neighbourhood walk the diagram, since empty space stays empty.
        for (; stirred != 0u; stirred &= stirred - 1u) {
            let bit = firstTrailingBit(stirred);
            var at = ROOT;
            for (var cell = 0u; cell < ASKED; cell++) { // unroll
                for (var plane = 0u; plane < PLANES; plane++) { // unroll
                    at += ((around[cell][plane] >> bit) & 1u) << plane;
                }
                at = entries[at];
            }
            for (var plane = 0u; plane < PLANES; plane++) { // unroll
                states[plane][channel] |= ((at >> plane) & 1u) << bit;
            }
        }
    }
    return states;
}
