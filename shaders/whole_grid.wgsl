// Advances a grid that one workgroup holds whole. It needs no halo, so a dispatch can take any number of generations.
//
// A lane holds whole rows of TEXELS texels, and the lanes are stacked vertically. The first lanes hold ROWS rows each,
// and the others one fewer, so that the grid can have any height. The grid is a single tile.

// A mask of the grid's last column, in the last texel of a row.
var<private> last_cell: vec4<u32>;

// Gives each word of a row its west and east neighbours. `flip` inverts the odd generations of an alternating B0 rule.
fn trios_of(row: Row, flip: u32) -> array<Trio, WORDS> {
    // On a torus, the row's last cell lies to the west of its first, and its first cell to the east of its last.
    let past_west = u32(WRAPPED & (merged(texel_of(row, TEXELS - 1u) & last_cell) != 0u));
    let past_east = select(vec4(0u), last_cell, WRAPPED & ((row[0] & 1u) != 0u));
    var trios: array<Trio, WORDS>;
    for (var w = 0u; w < WORDS; w++) { // unroll
        let before = select(row[(w + WORDS - 1u) % WORDS], past_west << 31u, w == 0u);
        let after = select(row[(w + 1u) % WORDS], 0u, w == WORDS - 1u);
        // A cell's neighbours are the same bit of the adjacent channels, except in a texel's first and last channels.
        let west = select(before, (row[w | 3u] << 1u) | (before >> 31u), w % 4u == 0u);
        let east = select(after, (row[w & ~3u] >> 1u) | (after << 31u), w % 4u == 3u);
        trios[w] = trio_of(west ^ flip, row[w] ^ flip, (east | select(0u, past_east[w % 4u], w + 4u >= WORDS)) ^ flip);
    }
    return trios;
}

// Fills in the rows above and below a lane's own. In a lane with a row fewer, the row below takes the spare place.
fn meet_neighbours(lane: u32, lanes: u32, is_tall: bool) {
    var last: Row;
    for (var w = 0u; w < WORDS; w++) { // unroll
        last[w] = select(rows[ROWS - 1u][w], rows[ROWS][w], is_tall);
    }
    let beside = exchange_among(lanes, lane, rows[1], last);
    for (var w = 0u; w < WORDS; w++) { // unroll
        rows[0][w] = select(beside.north[w], 0u, WALLED & (lane == 0u));
        rows[ROWS + 1u][w] = select(beside.south[w], 0u, WALLED & (lane + 1u == lanes));
        rows[ROWS][w] = select(rows[ROWS + 1u][w], rows[ROWS][w], is_tall);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    let lanes = min(LANES, band.height);
    let tall_lanes = band.height - lanes * (ROWS - 1u);
    let top = lane * (ROWS - 1u) + min(lane, tall_lanes);
    let is_tall = lane < tall_lanes;
    let inside = on_grid(TEXELS - 1u);
    last_cell = inside & ~first_cells(i32((band.width - 1u) % 128u));

    for (var i = 0u; i < ROWS; i++) { // unroll
        for (var t = 0u; t < TEXELS; t++) { // unroll
            let states = load_states(current, t, line_of(min(top + i, band.height - 1u)));
            for (var plane = 0u; plane < PLANES; plane++) { // unroll
                for (var channel = 0u; channel < 4u; channel++) { // unroll
                    planes[plane][i][4u * t + channel] = states[plane][channel];
                }
            }
        }
    }

    for (var generation = 0u; generation < job.generations; generation++) {
        let flip = select(0u, 0u - ((generation + job.parity) & 1u), ALTERNATES);
        show_rows();
        meet_neighbours(lane, lanes, is_tall);
        var above = trios_of(rows[0], flip);
        var middle = trios_of(rows[1], flip);
        for (var i = 0u; i < ROWS; i++) { // unroll
            let beneath = trios_of(rows[i + 2u], flip);
            for (var w = 0u; w < WORDS; w++) { // unroll
                var bits: Bits;
                bits[0] = rule(above[w], middle[w], beneath[w]) ^ flip;
                if GATED {
                    bits = aged(bits_at(i, w), bits[0]);
                }
                for (var plane = 0u; plane < PLANES; plane++) { // unroll
                    planes[plane][i][w] = bits[plane] & select(0xffffffffu, inside[w % 4u], w + 4u >= WORDS);
                }
            }
            above = middle;
            middle = beneath;
        }
    }

    var changes = 0u;
    var population = 0u;
    for (var i = 0u; i < ROWS; i++) { // unroll
        if is_tall | (i + 1u < ROWS) {
            for (var t = 0u; t < TEXELS; t++) { // unroll
                var states: States;
                for (var plane = 0u; plane < PLANES; plane++) { // unroll
                    states[plane] = texel_of(planes[plane][i], t);
                    textureStore(next, address(t, line_of(top + i) + plane), states[plane]);
                }
                changes |= merged(differing(states, load_states(current, t, line_of(top + i))));
                population += count_of(live_in(states));
            }
        }
    }
    let summary = combine_lanes(lane, select(0u, (1u << FLAG_BITS) - 1u, changes != 0u), population);
    if lane == 0u {
        record(0u, summary);
    }
}
