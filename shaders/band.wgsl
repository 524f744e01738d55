// Defines how cells lie in the textures of a band, which is a horizontal strip of the grid. Every kernel that reads or
// writes cells starts with this file.
//
// A texel holds 128 cells of one row, interleaved over its channels: cell i is bit i / 4 of channel i % 4, so in three
// channels of the four, a cell's left (or right) neighbour is the same bit of another channel, and needs no shift.
// Cells past the grid's width are 0. Coordinates here count from the grid's top-left cell.
//
// A row of cells takes PLANES lines of texels, one for each bit of the states, with the lowest bit first.

// This struct, and each kernel's struct of arguments, must match the Rust structs in the GPU engine's jobs.rs.
struct BandInfo {
    // The size of the whole grid in cells, and not just of the strip that these textures hold.
    width: u32,
    height: u32,
    // The number of texels in a row of cells.
    columns: u32,
    // A row too long for a texture is continued on further lines: `folds` in all, of 2^fold_shift texels each.
    folds: u32,
    fold_shift: u32,
    // These textures hold `rows` rows of the grid from `top`, plus copies of the `halo` rows above and below those.
    top: u32,
    rows: u32,
    halo: u32,
    // The number of tiles across and down the grid, and the size of a tile in texels and rows.
    tiles_across: u32,
    tiles_down: u32,
    tile_columns: u32,
    tile_rows: u32,
    // Under MPI this grid is one rank's rows of a taller grid. These are the number of rows above it, and the full
    // height.
    rows_above: u32,
    whole_height: u32,
}

@group(1) @binding(1) var<uniform> band: BandInfo;
@group(1) @binding(2) var current: texture_2d<u32>;

// The states of 128 cells, as one texel for each bit of a state.
alias States = array<vec4<u32>, PLANES>;

// Returns the texture coordinates of a texel. `line` counts lines of texels from the top of the upper halo rows. A row
// of cells takes PLANES adjacent lines, one for each bit of a state.
fn address(column: u32, line: u32) -> vec2<u32> {
    var at = vec2(column, line);
    if FOLDED {
        let fold = line / PLANES * band.folds + (column >> band.fold_shift);
        at = vec2(column & ((1u << band.fold_shift) - 1u), fold * PLANES + line % PLANES);
    }
    return at;
}

// Loads a texel whose column must be on the grid, since backends disagree about loads that are out of range.
fn load_on_grid(cells: texture_2d<u32>, column: u32, line: u32) -> vec4<u32> {
    return textureLoad(cells, address(column, line), 0);
}

// Loads a texel. Columns off the grid are dead.
fn load(cells: texture_2d<u32>, column: u32, line: u32) -> vec4<u32> {
    return select(vec4(0u), load_on_grid(cells, min(column, band.columns - 1u), line), column < band.columns);
}

fn load_states(cells: texture_2d<u32>, column: u32, line: u32) -> States {
    var states: States;
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        states[plane] = load(cells, column, line + plane);
    }
    return states;
}

// A mask of the cells whose state is above 1.
fn above_one(states: States) -> vec4<u32> {
    var cells = vec4(0u);
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        cells |= select(states[plane], vec4(0u), plane == 0u);
    }
    return cells;
}

// A mask of the cells whose state is not 0.
fn live_in(states: States) -> vec4<u32> {
    return states[0] | above_one(states);
}

fn differing(first: States, second: States) -> vec4<u32> {
    var cells = vec4(0u);
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        cells |= first[plane] ^ second[plane];
    }
    return cells;
}

// The state of one cell, where `cell` counts from the left of the texel.
fn state_of(states: States, cell: u32) -> u32 {
    var state = 0u;
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        let pair = select(states[plane].xy, states[plane].zw, (cell & 2u) != 0u);
        state |= ((select(pair.x, pair.y, (cell & 1u) != 0u) >> (cell / 4u)) & 1u) << plane;
    }
    return state;
}

fn band_row(y: u32) -> u32 {
    return y - band.top + band.halo;
}

// Whether row `y` is on a grid that has dead edges. A negative `y` has wrapped to a large number, and so gives false.
fn is_within_walls(y: u32) -> bool {
    return y + band.rows_above < band.whole_height;
}

// The line of texels that holds the lowest bit of the states in row `y` of the grid.
fn line_of(y: u32) -> u32 {
    return band_row(y) * PLANES;
}

// Swaps the bits under `mask` with the bits `distance` places above them.
fn swap_bits(word: u32, mask: u32, distance: u32) -> u32 {
    let unequal = (word ^ (word >> distance)) & mask;
    return word ^ unequal ^ (unequal << distance);
}

// Unpacks one quarter of a texel's 128 interleaved cells into a word of 32 in order, with the leftmost in the lowest
// bit.
fn deinterleave(texel: vec4<u32>, quarter: u32) -> u32 {
    let bytes = (texel >> vec4(8u * quarter)) & vec4(0xffu);
    // The bytes are joined in the order x, z, y, w, so that three bit swaps are enough to put the 32 cells in order.
    let packed = bytes.x | (bytes.z << 8u) | (bytes.y << 16u) | (bytes.w << 24u);
    return swap_bits(swap_bits(swap_bits(packed, 0x0000f0f0u, 12u), 0x00cc00ccu, 6u), 0x0a0a0a0au, 3u);
}

// Packs 32 cells, given in order, into the low byte of each of a texel's channels: cell i goes to channel i % 4.
fn interleave(cells: u32) -> vec4<u32> {
    let packed = swap_bits(swap_bits(swap_bits(cells, 0x0a0a0a0au, 3u), 0x00cc00ccu, 6u), 0x0000f0f0u, 12u);
    return (vec4(packed) >> vec4(0u, 16u, 8u, 24u)) & vec4(0xffu);
}

fn low_bits(count: i32) -> u32 {
    return select((1u << u32(clamp(count, 0, 31))) - 1u, 0xffffffffu, count >= 32);
}

// A mask of the first `count` cells of a texel.
fn first_cells(count: i32) -> vec4<u32> {
    let counts = (vec4(count) + vec4(3, 2, 1, 0)) >> vec4(2u);
    return vec4(low_bits(counts.x), low_bits(counts.y), low_bits(counts.z), low_bits(counts.w));
}

// A mask of the cells in a column of texels that lie on the grid.
fn on_grid(column: u32) -> vec4<u32> {
    return first_cells(i32(band.width) - i32(column * 128u));
}

// The 32 cells that start `offset` cells (0 to 31) into `left` and continue in `right`.
fn straddling(left: u32, right: u32, offset: u32) -> u32 {
    return (left >> offset) | ((right << 1u) << (31u - offset));
}

fn merged(texel: vec4<u32>) -> u32 {
    return texel.x | texel.y | texel.z | texel.w;
}

fn count_of(texel: vec4<u32>) -> u32 {
    let counts = countOneBits(texel);
    return counts.x + counts.y + counts.z + counts.w;
}
