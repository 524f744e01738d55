// Advances one tile by up to DEPTH generations without leaving registers.
//
// A lane keeps ROWS rows of TEXELS texels, and the LANES lanes of a workgroup are stacked
// vertically. Each generation spoils one more cell from every side, so the top and bottom DEPTH rows
// and the side halos are loaded but not stored.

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
}

@group(1) @binding(0) var<uniform> job: StepJob;

const KEPT_ROWS = LANES * ROWS - 2u * DEPTH;

// The channels of a row's texels, then its halo. The halo's cells are in order, the eastern ones
// first, so that they close the row into a ring.
alias Row = array<u32, WORDS>;
const HALO = 4u * TEXELS;

struct Beside { north: Row, south: Row }

@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

// This lane's rows, between one row from each neighbouring lane. Every index is a constant once
// functions are inlined, so these are registers.
var<private> rows: array<Row, ROWS + 2u>;

// A word and its neighbours. A rule that alternates has its odd generations flipped.
fn trio(i: u32, word: u32, flip: u32) -> Trio {
    let centre = rows[i][word];
    let before = rows[i][(word + WORDS - 1u) % WORDS];
    let after = rows[i][(word + 1u) % WORDS];
    // Within a texel the neighbours are the next channels. At its ends, and in the halo, they are shifted.
    let is_halo = word >= HALO;
    let west = select(before, (rows[i][select(word | 3u, word, is_halo)] << 1u) | (before >> 31u), is_halo | (word % 4u == 0u));
    let east = select(after, (rows[i][select(word & ~3u, word, is_halo)] >> 1u) | (after << 31u), is_halo | (word % 4u == 3u));
    return trio_of(west ^ flip, centre ^ flip, east ^ flip);
}

// The last row of the lane before, and the first of the lane after.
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
        // The sweep needs these sums too, and the compiler works them out once.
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

fn texel_of(row: Row, t: u32) -> vec4<u32> {
    return vec4(row[4u * t], row[4u * t + 1u], row[4u * t + 2u], row[4u * t + 3u]);
}

// Where a pass changed a lane's rows.
struct Changes {
    // The changed bits of the tile's first and last texel columns, whatever the row or channel.
    west: u32,
    east: u32,
    // The first row that changed, and one past the last. That is 0 if none did.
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

// What they mean for the tiles around. The side margins are 32 cells wide. The last tile of a row may
// end anywhere, so any change in it counts as one in its eastern margin.
fn flags_of(changes: Changes, top: u32, is_last_across: bool) -> u32 {
    let bottom = min(top + KEPT_ROWS, band.height);
    let flags = CHANGED
        | select(0u, CHANGED_NORTH, changes.top < top + DEPTH)
        | select(0u, CHANGED_SOUTH, changes.bottom + DEPTH > bottom)
        | select(0u, CHANGED_WEST, (changes.west & 0xffu) != 0u)
        | select(0u, CHANGED_EAST, ((changes.east >> 24u) != 0u) | is_last_across);
    return select(0u, flags, changes.bottom != 0u);
}

fn record(tile: u32, summary: u32) {
    let index = summary_index(1u - job.side, tile);
    var is_counted = false;
    if SKIPS {
        // The plan cleared this word. It is set only if the host has had the tile stepped needlessly, as it
        // may before it knows how long a list is.
        is_counted = atomicOr(&summaries[index], summary) != 0u;
    }
    if !SKIPS {
        atomicStore(&summaries[index], summary);
    }
    if population_of(summary) != 0u && !is_counted {
        add_to_totals(job.pass_index, 1, i32(population_of(summary)));
    }
    atomicAdd(&tallies[job.pass_index].stepped, 1u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    var tile = job.section + job.first + group.x;
    if SKIPS {
        tile = job.section + awake[tile];
    }
    let column = (tile % band.tiles_across) * TEXELS;
    let top = (tile / band.tiles_across) * KEPT_ROWS;
    let first_y = i32(top + lane * ROWS) - i32(DEPTH);
    let inside = columns_on_grid(column);

    var place = place_of(first_y);
    for (var i = 0u; i < ROWS; i++) { // unroll
        rows[i + 1u] = load_row(column, place);
        place = below(place);
    }
    let loaded = rows;

    for (var generation = 0u; generation < job.generations; generation++) {
        let flip = select(0u, 0u - ((generation + job.parity) & 1u), ALTERNATES);
        meet_neighbours(lane, flip);
        var stepped = rows;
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
                    stepped[i + 1u][sweep + w] = rule(above[w], middle[w], beneath) ^ flip;
                    above[w] = middle[w];
                    middle[w] = beneath;
                }
            }
        }
        rows = stepped;
        if WALLED {
            // Under a branch, most tiles skip this, and no compiler keeps a mask for every word in a register.
            if reaches_off_grid(column, top) {
                for (var i = 0u; i < ROWS; i++) { // unroll
                    let row_mask = select(0u, 0xffffffffu, u32(first_y) + i < band.height);
                    for (var w = 0u; w < WORDS; w++) { // unroll
                        rows[i + 1u][w] &= inside[w] & row_mask;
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
                let cells = texel_of(rows[i + 1u], t) & texel_of(inside, t);
                if WHOLE_TILES | (column + t < band.columns) {
                    textureStore(next, address(column + t, band_row(y)), cells);
                }
                let counts = countOneBits(cells);
                population += counts.x + counts.y + counts.z + counts.w;
                if SKIPS {
                    if KEEPS_LOADED {
                        changes[t] = cells ^ (texel_of(loaded[i + 1u], t) & texel_of(inside, t));
                    }
                    if !KEEPS_LOADED {
                        changes[t] = cells ^ load_column(column + t, band_row(y));
                    }
                }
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
