// Advances one tile by up to DEPTH generations, keeping its cells in registers throughout.
//
// A lane holds ROWS rows of TEXELS texels, and the LANES lanes of a workgroup are stacked vertically. Each generation
// makes one more cell invalid on every side, so the top and bottom DEPTH rows and the side halos are loaded but not
// stored.

// A word of cells with its west and east neighbours. `flip` inverts the odd generations of an alternating B0 rule.
fn trio(i: u32, word: u32, flip: u32) -> Trio {
    let centre = rows[i][word];
    let before = rows[i][(word + WORDS - 1u) % WORDS];
    let after = rows[i][(word + 1u) % WORDS];
    // A cell's neighbours are the same bit of the adjacent channels. In a texel's first and last channels and in the
    // halo, a neighbour is at another bit, and so needs a shift.
    let is_halo = word >= HALO;
    let west = select(before, (rows[i][select(word | 3u, word, is_halo)] << 1u) | (before >> 31u), is_halo | (word % 4u == 0u));
    let east = select(after, (rows[i][select(word & ~3u, word, is_halo)] >> 1u) | (after << 31u), is_halo | (word % 4u == 3u));
    return trio_of(west ^ flip, centre ^ flip, east ^ flip);
}

// The last row of the lane above, and the first row of the lane below.
var<private> north: array<Trio, WORDS>;
var<private> south: array<Trio, WORDS>;

fn meet_neighbours(lane: u32, flip: u32) {
    if !PASSES_SUMS {
        let beside = exchange(lane, rows[1], rows[ROWS]);
        rows[0] = beside.north;
        rows[ROWS + 1u] = beside.south;
        for (var w = 0u; w < WORDS; w++) { // unroll
            north[w] = trio(0u, w, flip);
            south[w] = trio(ROWS + 1u, w, flip);
        }
    }
    if PASSES_SUMS {
        // Exchange the horizontal sums of the lane's first and last rows, instead of their cells. The main loop needs
        // the same sums, and the compiler computes them only once.
        var ones: Beside;
        var twos: Beside;
        for (var w = 0u; w < WORDS; w++) { // unroll
            let first = trio(1u, w, flip);
            let last = trio(ROWS, w, flip);
            ones.north[w] = first.ones;
            twos.north[w] = first.twos;
            ones.south[w] = last.ones;
            twos.south[w] = last.twos;
        }
        ones = exchange(lane, ones.north, ones.south);
        twos = exchange(lane, twos.north, twos.south);
        for (var w = 0u; w < WORDS; w++) { // unroll
            north[w] = Trio(0u, 0u, 0u, ones.north[w], twos.north[w]);
            south[w] = Trio(0u, 0u, 0u, ones.south[w], twos.south[w]);
        }
    }
}

// Where a pass changed a lane's rows.
struct Changes {
    // The changed bits in the tile's first and last columns of texels, ORed over all rows and channels.
    west: u32,
    east: u32,
    // The first row that changed, and one past the last. `bottom` is 0 if no row changed.
    top: u32,
    bottom: u32,
}

fn with_row(so_far: Changes, changes: Texels, y: u32) -> Changes {
    var anywhere = 0u;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        anywhere |= merged(changes[t]);
    }
    let top = select(so_far.top, min(so_far.top, y), anywhere != 0u);
    let bottom = select(so_far.bottom, y + 1u, anywhere != 0u);
    return Changes(so_far.west | merged(changes[0]), so_far.east | merged(changes[TEXELS - 1u]), top, bottom);
}

// Turns a lane's changes into flags that say whether the tile changed, and near which of its four edges. The side
// margins are 32 cells wide. The last tile of a row may end anywhere, so any change in it counts as a change in its
// eastern margin.
fn flags_of(changes: Changes, top: u32, is_last_across: bool) -> u32 {
    let bottom = min(top + KEPT_ROWS, band.height);
    let flags = CHANGED
        | select(0u, CHANGED_NORTH, changes.top < top + DEPTH)
        | select(0u, CHANGED_SOUTH, changes.bottom + DEPTH > bottom)
        | select(0u, CHANGED_WEST, (changes.west & 0xffu) != 0u)
        | select(0u, CHANGED_EAST, ((changes.east >> 24u) != 0u) | is_last_across);
    return select(0u, flags, changes.bottom != 0u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = tile_of(group.x);
    let column = (tile % band.tiles_across) * TEXELS;
    let top = (tile / band.tiles_across) * KEPT_ROWS;
    let first_y = i32(top + lane * ROWS) - i32(DEPTH);
    let inside = columns_on_grid(column);

    var place = place_of(first_y);
    for (var i = 0u; i < ROWS; i++) { // unroll
        for (var plane = 0u; plane < PLANES; plane++) { // unroll
            planes[plane][i] = load_row(column, in_plane(place, plane));
        }
        place = below(place);
    }
    let loaded = planes;

    for (var generation = 0u; generation < job.generations; generation++) {
        let flip = select(0u, 0u - ((generation + job.parity) & 1u), ALTERNATES);
        show_rows();
        meet_neighbours(lane, flip);
        for (var sweep = 0u; sweep < SWEEPS; sweep++) { // unroll
            var above: array<Trio, SWEEP_WORDS>;
            var middle: array<Trio, SWEEP_WORDS>;
            for (var w = 0u; w < SWEEP_WORDS; w++) { // unroll
                above[w] = north[sweep + w];
                middle[w] = trio(1u, sweep + w, flip);
            }
            for (var i = 0u; i < ROWS; i++) { // unroll
                for (var w = 0u; w < SWEEP_WORDS; w++) { // unroll
                    var beneath = south[sweep + w];
                    if i + 1u < ROWS {
                        beneath = trio(i + 2u, sweep + w, flip);
                    }
                    let lives = rule(above[w], middle[w], beneath) ^ flip;
                    if !GATED {
                        planes[0][i][sweep + w] = lives;
                    }
                    if GATED {
                        let bits = aged(bits_at(i, sweep + w), lives);
                        for (var plane = 0u; plane < PLANES; plane++) { // unroll
                            planes[plane][i][sweep + w] = bits[plane];
                        }
                    }
                    above[w] = middle[w];
                    middle[w] = beneath;
                }
            }
        }
        if WALLED {
            // Clear the cells beyond the grid's dead edges. The branch lets most tiles skip this masking, and stops
            // compilers from keeping every word's mask in a register.
            if reaches_off_grid(column, top) {
                for (var i = 0u; i < ROWS; i++) { // unroll
                    let row_mask = select(0u, 0xffffffffu, is_within_walls(u32(first_y) + i));
                    for (var w = 0u; w < WORDS; w++) { // unroll
                        for (var plane = 0u; plane < PLANES; plane++) { // unroll
                            planes[plane][i][w] &= inside[w] & row_mask;
                        }
                    }
                }
            }
        }
    }

    var changed = Changes(0u, 0u, 0xffffffffu, 0u);
    var population = 0u;
    for (var i = 0u; i < ROWS; i++) { // unroll
        let y = u32(first_y) + i;
        if (y - top < KEPT_ROWS) & (y < band.height) {
            var changes: Texels;
            for (var t = 0u; t < TEXELS; t++) { // unroll
                var live = vec4(0u);
                changes[t] = vec4(0u);
                for (var plane = 0u; plane < PLANES; plane++) { // unroll
                    let cells = texel_of(planes[plane][i], t) & texel_of(inside, t);
                    if WHOLE_TILES | (column + t < band.columns) {
                        textureStore(next, address(column + t, line_of(y) + plane), cells);
                    }
                    live |= cells;
                    if SKIPS {
                        if KEEPS_LOADED {
                            changes[t] |= cells ^ (texel_of(loaded[plane][i], t) & texel_of(inside, t));
                        }
                        if !KEEPS_LOADED {
                            changes[t] |= cells ^ load_column(column + t, line_of(y) + plane);
                        }
                    }
                }
                population += count_of(live);
            }
            if SKIPS {
                changed = with_row(changed, changes, y);
            }
        }
    }
    let summary = combine_lanes(lane, flags_of(changed, top, column + TEXELS >= band.columns), population);
    if !lanes_are_sound(lane) {
        atomicStore(&tallies[job.pass_index].broken_subgroups, 1u);
    }
    if lane == 0u {
        record(tile, summary);
    }
}
