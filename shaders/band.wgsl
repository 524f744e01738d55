// How cells lie in a band's textures, and what every kernel is told about its job.
//
// A texel is 128 cells of one row, dealt out over its channels: cell i is bit i / 4 of channel
// i % 4, so three neighbours in four are a swizzle away. Cells past the grid's width are 0.
// Coordinates here count from the grid's top-left cell.

// The twin of `Job` in src/engine/gpu/job.rs.
struct Job {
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
    // The share of the kernel's work that this dispatch does.
    first: u32,
    count: u32,
    tiles_across: u32,
    tiles_down: u32,
    // Each kernel says what these are.
    a: vec4<u32>,
    b: vec4<u32>,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var current: texture_2d<u32>;

// `row` counts from the top of the band's halo.
fn address(column: u32, row: u32) -> vec2<u32> {
    var at = vec2(column, row);
    if FOLDED {
        at = vec2(column & ((1u << job.fold_shift) - 1u), row * job.folds + (column >> job.fold_shift));
    }
    return at;
}

// Columns off the grid are dead. Backends disagree about loads out of range, so none is made.
fn load(cells: texture_2d<u32>, column: u32, row: u32) -> vec4<u32> {
    let texel = textureLoad(cells, address(min(column, job.columns - 1u), row), 0);
    return select(vec4(0u), texel, column < job.columns);
}

fn band_row(y: u32) -> u32 {
    return y - job.top + job.halo;
}

// A quarter of a texel as 32 cells in order, the leftmost in the lowest bit.
fn in_order(texel: vec4<u32>, quarter: u32) -> u32 {
    var bits = (texel >> vec4(8u * quarter)) & vec4(0xffu);
    bits = (bits | (bits << vec4(12u))) & vec4(0x000f000fu);
    bits = (bits | (bits << vec4(6u))) & vec4(0x03030303u);
    bits = (bits | (bits << vec4(3u))) & vec4(0x11111111u);
    return bits.x | (bits.y << 1u) | (bits.z << 2u) | (bits.w << 3u);
}

// 32 cells in order as the first quarter of a texel.
fn dealt(cells: u32) -> vec4<u32> {
    var bits = (vec4(cells) >> vec4(0u, 1u, 2u, 3u)) & vec4(0x11111111u);
    bits = (bits | (bits >> vec4(3u))) & vec4(0x03030303u);
    bits = (bits | (bits >> vec4(6u))) & vec4(0x000f000fu);
    return (bits | (bits >> vec4(12u))) & vec4(0xffu);
}

fn low_bits(count: i32) -> u32 {
    return select((1u << u32(clamp(count, 0, 31))) - 1u, 0xffffffffu, count >= 32);
}

// The bits of a texel column that lie on the grid.
fn on_grid(column: u32) -> vec4<u32> {
    let counts = (vec4(i32(job.width) - i32(column * 128u)) + vec4(3, 2, 1, 0)) >> vec4(2u);
    return vec4(low_bits(counts.x), low_bits(counts.y), low_bits(counts.z), low_bits(counts.w));
}

// The 32 cells that start `offset` cells, from 0 to 31, into `left` and go on in `right`.
fn straddling(left: u32, right: u32, offset: u32) -> u32 {
    return (left >> offset) | ((right << 1u) << (31u - offset));
}

fn merged(texel: vec4<u32>) -> u32 {
    return texel.x | texel.y | texel.z | texel.w;
}
