// How cells lie in a band's textures. Every kernel starts with this.
//
// A texel is 128 cells of one row, interleaved over its channels: cell i is bit i / 4 of channel
// i % 4, so three neighbours in four are a swizzle away. Cells past the grid's width are 0.
// Coordinates here count from the grid's top-left cell.

// This and each kernel's job have twins in src/engine/gpu/jobs.rs.
struct BandInfo {
    // Of the whole grid.
    width: u32,
    height: u32,
    // Texels in a row of cells.
    columns: u32,
    // A row too long for a texture is folded into this many, of 2^fold_shift texels each.
    folds: u32,
    fold_shift: u32,
    // The rows that this band owns, and how many of its neighbours' rows it holds on each side.
    top: u32,
    rows: u32,
    halo: u32,
    // The whole grid's tiles, and the size of one.
    tiles_across: u32,
    tiles_down: u32,
    tile_columns: u32,
    tile_rows: u32,
}

@group(0) @binding(0) var<uniform> band: BandInfo;
@group(0) @binding(1) var current: texture_2d<u32>;

// `row` counts from the top of the band's halo.
fn address(column: u32, row: u32) -> vec2<u32> {
    var at = vec2(column, row);
    if FOLDED {
        at = vec2(column & ((1u << band.fold_shift) - 1u), row * band.folds + (column >> band.fold_shift));
    }
    return at;
}

// Backends disagree about loads out of range, so none is made. This column must be on the grid.
fn load_on_grid(cells: texture_2d<u32>, column: u32, row: u32) -> vec4<u32> {
    return textureLoad(cells, address(column, row), 0);
}

// Columns off the grid are dead.
fn load(cells: texture_2d<u32>, column: u32, row: u32) -> vec4<u32> {
    return select(vec4(0u), load_on_grid(cells, min(column, band.columns - 1u), row), column < band.columns);
}

fn band_row(y: u32) -> u32 {
    return y - band.top + band.halo;
}

// Swaps the bits under a mask with those a distance above them.
fn swap_bits(word: u32, mask: u32, distance: u32) -> u32 {
    let differing = (word ^ (word >> distance)) & mask;
    return word ^ differing ^ (differing << distance);
}

// A quarter of a texel as 32 cells in order, the leftmost in the lowest bit.
fn deinterleave(texel: vec4<u32>, quarter: u32) -> u32 {
    let bytes = (texel >> vec4(8u * quarter)) & vec4(0xffu);
    // With the channels in this order, three swaps transpose the 4×8 bits.
    let packed = bytes.x | (bytes.z << 8u) | (bytes.y << 16u) | (bytes.w << 24u);
    return swap_bits(swap_bits(swap_bits(packed, 0x0000f0f0u, 12u), 0x00cc00ccu, 6u), 0x0a0a0a0au, 3u);
}

// 32 cells in order as the first quarter of a texel.
fn interleave(cells: u32) -> vec4<u32> {
    let packed = swap_bits(swap_bits(swap_bits(cells, 0x0a0a0a0au, 3u), 0x00cc00ccu, 6u), 0x0000f0f0u, 12u);
    return (vec4(packed) >> vec4(0u, 16u, 8u, 24u)) & vec4(0xffu);
}

fn low_bits(count: i32) -> u32 {
    return select((1u << u32(clamp(count, 0, 31))) - 1u, 0xffffffffu, count >= 32);
}

// The bits of a texel column that lie on the grid.
fn on_grid(column: u32) -> vec4<u32> {
    let counts = (vec4(i32(band.width) - i32(column * 128u)) + vec4(3, 2, 1, 0)) >> vec4(2u);
    return vec4(low_bits(counts.x), low_bits(counts.y), low_bits(counts.z), low_bits(counts.w));
}

// The 32 cells that start `offset` cells, from 0 to 31, into `left` and go on in `right`.
fn straddling(left: u32, right: u32, offset: u32) -> u32 {
    return (left >> offset) | ((right << 1u) << (31u - offset));
}

fn merged(texel: vec4<u32>) -> u32 {
    return texel.x | texel.y | texel.z | texel.w;
}
