// Loads a tile's rows with their halo, the cells just beyond the tile. Wrap-around and odd widths are handled here,
// once a dispatch, and not in the loop over generations.

// On a twisted grid, the cells just outside the grid. See rim.wgsl.
@group(0) @binding(RIM_BINDING) var<storage, read> rim: array<vec4<u32>>;

// The index in a `Row` at which the halo cells start, after the channels of the row's texels. Halo cells are not
// interleaved. The eastern ones come first and the western ones last, so that the `Row` can be read as a ring.
const HALO = 4u * TEXELS;

// One bit plane of a row: its line in the texture, and its row number in the grid.
struct Place { line: u32, y: i32 }

fn place_of(y: i32) -> Place {
    // A grid that fits one texture has no halo rows, so its row numbers wrap around instead.
    let held = band.rows + 2u * band.halo;
    return Place((band_row(u32(y)) + held * select(0u, DEPTH, band.halo == 0u)) % held * PLANES, y);
}

fn below(place: Place) -> Place {
    let line = place.line + PLANES;
    return Place(select(line, 0u, line == (band.rows + 2u * band.halo) * PLANES), place.y + 1);
}

// Moves from a row's lowest bit plane to another of its planes.
fn in_plane(place: Place, plane: u32) -> Place {
    return Place(place.line + plane, place.y);
}

fn rim_entry(index: u32, place: Place) -> vec4<u32> {
    return rim[index * PLANES + place.line % PLANES];
}

// Loads a texel. On a torus of whole tiles no column is off the grid, which saves a select for each word.
fn load_column(column: u32, line: u32) -> vec4<u32> {
    var texel: vec4<u32>;
    if WHOLE_TILES {
        texel = load_on_grid(current, column, line);
    }
    if !WHOLE_TILES {
        texel = load(current, column, line);
    }
    return texel;
}

fn texel_at(column: u32, place: Place) -> vec4<u32> {
    var texel = load_column(column, place.line);
    if !WRAPPED {
        texel = select(vec4(0u), texel, is_within_walls(u32(place.y)));
    }
    if TWISTED {
        let row = select(DEPTH + min(u32(place.y) - band.height, DEPTH - 1u), u32(place.y) + DEPTH, place.y < 0);
        let outside = rim_entry(row * band.columns + min(column, band.columns - 1u), place);
        texel = select(texel, outside, (u32(place.y) >= band.height) & (column < band.columns));
    }
    return texel;
}

fn word_at(word: u32, place: Place) -> u32 {
    return deinterleave(texel_at(word / 4u, place), word % 4u);
}

// The 32 cells to the west of a twisted grid in this row, and the 32 to its east.
fn rim_sides(place: Place) -> vec2<u32> {
    return rim_entry(2u * DEPTH * band.columns + min(u32(place.y) + DEPTH, band.height + 2u * DEPTH - 1u), place).xy;
}

// The 32 cells that follow the grid's last column.
fn past_east_edge(place: Place) -> u32 {
    var cells: u32;
    if !TWISTED {
        cells = word_at(0u, place);
    }
    if TWISTED {
        cells = rim_sides(place).y;
    }
    if NARROW {
        for (var span = band.width; span < 32u; span *= 2u) { cells |= cells << span; }
    }
    return cells;
}

// The 32 cells that come before the grid's first column. `whole_word` is the last word that is all on the grid.
fn past_west_edge(whole_word: u32, place: Place) -> u32 {
    var cells: u32;
    if !TWISTED {
        cells = straddling(whole_word, word_at(band.width / 32u, place), band.width % 32u);
    }
    if TWISTED {
        cells = rim_sides(place).x;
    }
    if NARROW {
        for (var span = band.width; span < 32u; span *= 2u) { cells |= cells >> span; }
    }
    return cells;
}

alias Texels = array<vec4<u32>, TEXELS>;

// Assembles a row from its texels and the 32 cells on each side of them.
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

// A mask of the cells in a tile's rows that lie on the grid.
fn columns_on_grid(column: u32) -> Row {
    var texels: Texels;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        texels[t] = select(on_grid(column + t), vec4(0xffffffffu), WHOLE_TILES);
    }
    let east = low_bits(i32(band.width) - i32((column + TEXELS) * 128u));
    return row_of(select(0xffffffffu, 0u, column == 0u), texels, east);
}

// Whether any of a tile's halo lies past an edge of the grid.
fn reaches_off_grid(column: u32, top: u32) -> bool {
    let at_a_side = (column == 0u) | ((column + TEXELS) * 128u + DEPTH > band.width);
    return at_a_side | (top == 0u) | (top + KEPT_ROWS + DEPTH > band.height);
}

fn load_row(column: u32, place: Place) -> Row {
    var texels: Texels;
    for (var t = 0u; t < TEXELS; t++) { // unroll
        texels[t] = texel_at(column + t, place);
    }
    let after = column + TEXELS;
    var east = word_at(select(4u * after, 0u, WHOLE_TILES & (after == band.columns)), place);
    var west = word_at(select(4u * column, band.width / 32u, WRAPPED & (column == 0u)) - 1u, place);
    if RAGGED {
        west = select(west, past_west_edge(west, place), column == 0u);
        // The 32 cells past the grid's east edge straddle two words. Merge them into whichever of those this row holds.
        let word = band.width / 32u - 4u * column;
        let past = past_east_edge(place);
        let near = past << (band.width % 32u);
        let far = (past >> 1u) >> (31u - band.width % 32u);
        let near_texel = interleave(near) << vec4(8u * (word % 4u));
        let far_texel = interleave(far) << vec4(8u * ((word + 1u) % 4u));
        for (var t = 0u; t < TEXELS; t++) { // unroll
            texels[t] |= select(vec4(0u), near_texel, word / 4u == t) | select(vec4(0u), far_texel, (word + 1u) / 4u == t);
        }
        east |= select(0u, near, word == HALO) | select(0u, far, word + 1u == HALO);
    }
    return row_of(west, texels, east);
}
