// Loads a tile's rows with their halo. All that depends on the grid's edges happens here, once a
// pass, and not in the generation loop.

// On a twisted grid, the cells one step outside: see rim.wgsl.
@group(1) @binding(3) var<storage, read_write> rim: array<u32>;

// A row, as the texture holds it and as the grid counts it.
struct Place { row: u32, y: i32 }

fn place_of(y: i32) -> Place {
    // A lone band has no halo, and wraps around by itself.
    let held = job.rows + 2u * job.halo;
    return Place((band_row(u32(y)) + held * select(0u, DEPTH, job.halo == 0u)) % held, y);
}

fn below(place: Place) -> Place {
    return Place(select(place.row + 1u, 0u, place.row + 1u == job.rows + 2u * job.halo), place.y + 1);
}

fn texel_at(column: u32, place: Place) -> vec4<u32> {
    var texel = load(current, column, place.row);
    if !WRAPPED {
        texel = select(vec4(0u), texel, u32(place.y) < job.height);
    }
    if TWISTED {
        let at = 4u * (min(column, job.columns - 1u) + select(job.columns, 0u, place.y < 0));
        let outside = dealt(rim[at]) | (dealt(rim[at + 1u]) << vec4(8u)) | (dealt(rim[at + 2u]) << vec4(16u))
            | (dealt(rim[at + 3u]) << vec4(24u));
        texel = select(texel, outside, ((place.y == -1) | (place.y == i32(job.height))) & (column < job.columns));
    }
    return texel;
}

fn word_at(word: u32, place: Place) -> u32 {
    return in_order(texel_at(word / 4u, place), word % 4u);
}

// Side 0 is the west, and 1 the east.
fn rim_cell(side: u32, y: i32) -> u32 {
    let at = side * (job.height + 2u) + min(u32(y + 1), job.height + 1u);
    return (rim[8u * job.columns + at / 32u] >> (at % 32u)) & 1u;
}

// The 32 cells that follow the grid's last column.
fn past_east_edge(place: Place) -> u32 {
    var cells = word_at(0u, place);
    if TWISTED {
        cells = rim_cell(1u, place.y);
    }
    if NARROW {
        for (var span = job.width; span < 32u; span *= 2u) { cells |= cells << span; }
    }
    return cells;
}

// The 32 cells that come before the grid's first column, given the last word that ends on the grid.
fn past_west_edge(whole_word: u32, place: Place) -> u32 {
    var cells = straddling(whole_word, word_at(job.width / 32u, place), job.width % 32u);
    if TWISTED {
        cells = rim_cell(0u, place.y) << 31u;
    }
    if NARROW {
        for (var span = job.width; span < 32u; span *= 2u) { cells |= cells >> span; }
    }
    return cells;
}

alias Texels = array<vec4<u32>, TEXELS>;

// `west` and `east` are the 32 cells on each side.
fn row_of(west: u32, texels: Texels, east: u32) -> Row {
    var row: Row;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        row[4u * t] = texels[t].x;
        row[4u * t + 1u] = texels[t].y;
        row[4u * t + 2u] = texels[t].z;
        row[4u * t + 3u] = texels[t].w;
    }
    row[HALO] = east;
    row[WORDS - 1u] = select(west, (west & 0xffff0000u) | (east & 0xffffu), WORDS == HALO + 1u);
    return row;
}

// The bits of a tile's rows that lie on the grid.
fn columns_on_grid(column: u32) -> Row {
    var texels: Texels;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        texels[t] = on_grid(column + t);
    }
    let east = low_bits(i32(job.width) - i32((column + TEXELS) * 128u));
    return row_of(select(0xffffffffu, 0u, column == 0u), texels, east);
}

fn load_row(column: u32, place: Place) -> Row {
    var texels: Texels;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        texels[t] = texel_at(column + t, place);
    }
    let after = column + TEXELS;
    var east = word_at(select(4u * after, 0u, WRAPPED & !RAGGED & (after == job.columns)), place);
    var west = word_at(select(4u * column, job.width / 32u, WRAPPED & (column == 0u)) - 1u, place);
    if RAGGED {
        west = select(west, past_west_edge(west, place), column == 0u);
        // The cells past the east edge fall into two words, if the edge is near this tile at all.
        let word = job.width / 32u - 4u * column;
        let past = past_east_edge(place);
        let near = past << (job.width % 32u);
        let far = (past >> 1u) >> (31u - job.width % 32u);
        let near_texel = dealt(near) << vec4(8u * (word % 4u));
        let far_texel = dealt(far) << vec4(8u * ((word + 1u) % 4u));
        for (var t = 0u; t < TEXELS; t++) { // unroll
            texels[t] |= select(vec4(0u), near_texel, word / 4u == t) | select(vec4(0u), far_texel, (word + 1u) / 4u == t);
        }
        east |= select(0u, near, word == HALO) | select(0u, far, word + 1u == HALO);
    }
    return row_of(west, texels, east);
}
