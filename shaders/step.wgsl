// Advances one tile by up to DEPTH generations without leaving registers.
//
// A lane keeps ROWS rows of TEXELS texels, and the LANES lanes of a workgroup are stacked
// vertically. Each generation spoils one more cell from every side, so the top and bottom DEPTH rows
// and the side halos are loaded but not stored.
//
// job.a: the side that is current, the generations to advance, and the first one's parity.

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
    let cells = vec3(west, centre, east) ^ vec3(flip);
    let either = cells.x ^ cells.z;
    return Trio(cells.x, cells.y, cells.z, either ^ cells.y, (either & cells.y) | (cells.x & cells.z));
}

fn texel_of(row: Row, t: u32) -> vec4<u32> {
    return vec4(row[4u * t], row[4u * t + 1u], row[4u * t + 2u], row[4u * t + 3u]);
}

// What the changes in one kept row mean for the tiles around.
fn margins_of(changes: Texels, y: u32, top: u32, is_last_across: bool) -> u32 {
    var anywhere = 0u;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        anywhere |= merged(changes[t]);
    }
    let bottom = min(top + KEPT_ROWS, job.height);
    let margins = CHANGED | select(0u, CHANGED_NORTH, y < top + DEPTH) | select(0u, CHANGED_SOUTH, y + DEPTH >= bottom)
        | select(0u, CHANGED_WEST, (merged(changes[0]) & 0xffu) != 0u)
        | select(0u, CHANGED_EAST, ((merged(changes[TEXELS - 1u]) >> 24u) != 0u) | is_last_across);
    return select(0u, margins, anywhere != 0u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    var tile = job.first + group.x;
    if SKIPS {
        tile = awake[tile];
    }
    let column = (tile % job.tiles_across) * TEXELS;
    let top = (tile / job.tiles_across) * KEPT_ROWS;
    let first_y = i32(top + lane * ROWS) - i32(DEPTH);
    let inside = columns_on_grid(column);

    var place = place_of(first_y);
    for (var i = 0u; i < ROWS; i++) { // unroll
        rows[i + 1u] = load_row(column, place);
        place = below(place);
    }
    let loaded = rows;

    for (var generation = 0u; generation < job.a.y; generation++) {
        let flip = select(0u, 0u - ((generation + job.a.z) & 1u), ALTERNATES);
        let beside = exchange(lane, rows[1], rows[ROWS]);
        rows[0] = beside.north;
        rows[ROWS + 1u] = beside.south;
        var stepped = rows;
        for (var sweep = 0u; sweep < SWEEPS; sweep++) { // unroll
            var above: array<Trio, SWEEP_WORDS>;
            var middle: array<Trio, SWEEP_WORDS>;
            for (var w = 0u; w < SWEEP_WORDS; w++) { // unroll
                above[w] = trio(0u, sweep + w, flip);
                middle[w] = trio(1u, sweep + w, flip);
            }
            for (var i = 0u; i < ROWS; i++) { // unroll
                for (var w = 0u; w < SWEEP_WORDS; w++) { // unroll
                    let beneath = trio(i + 2u, sweep + w, flip);
                    stepped[i + 1u][sweep + w] = rule(above[w], middle[w], beneath) ^ flip;
                    if WALLED {
                        stepped[i + 1u][sweep + w] &= select(0u, inside[sweep + w], u32(first_y) + i < job.height);
                    }
                    above[w] = middle[w];
                    middle[w] = beneath;
                }
            }
        }
        rows = stepped;
    }

    var found = 0u;
    for (var i = 0u; i < ROWS; i++) { // unroll
        let y = u32(first_y) + i;
        if (y - top < KEPT_ROWS) & (y < job.height) {
            var changes: Texels;
            for (var t = 0u; t < TEXELS; t++) { // unroll
                let cells = texel_of(rows[i + 1u], t) & texel_of(inside, t);
                if column + t < job.columns {
                    textureStore(next, address(column + t, band_row(y)), cells);
                }
                if SKIPS {
                    if KEEPS_LOADED {
                        changes[t] = cells ^ (texel_of(loaded[i + 1u], t) & texel_of(inside, t));
                    }
                    if !KEEPS_LOADED {
                        changes[t] = cells ^ load(current, column + t, band_row(y));
                    }
                    found |= select(0u, OCCUPIED, merged(cells) != 0u);
                }
            }
            if SKIPS {
                found |= margins_of(changes, y, top, column + TEXELS >= job.columns);
            }
        }
    }
    if SKIPS && found != 0u {
        atomicOr(&findings[findings_index(1u - job.a.x, tile)], found);
    }
    if !lanes_are_sound(lane) {
        atomicStore(&tally.broken_subgroups, 1u);
    }
    if lane == 0u {
        atomicAdd(&tally.stepped, 1u);
    }
}
