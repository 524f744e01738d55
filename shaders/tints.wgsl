// Adds up the colours of the cells in blocks of 2^level cells a side, up to 128. Each invocation sums one block.

struct TintsJob {
    // This dispatch runs `count` invocations, numbered from `first`.
    first: u32,
    count: u32,
    // The squares of cells whose colours go into `sums`: their first column, the number of columns, and their first
    // row.
    left: u32,
    columns: u32,
    top: u32,
    // The first of the requested rows of square blocks that overlaps the strip of the grid in these textures.
    first_in_band: u32,
    level: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
}

@group(1) @binding(0) var<uniform> job: TintsJob;

// `sums` receives the total red, green and blue of each square of cells. `lights` gives those three for each state.
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;
@group(0) @binding(3) var<storage, read> lights: array<f32>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_part(id.x, job.count) {
        return;
    }
    let across = (job.first + id.x) % job.columns;
    let block_row = job.first_in_band + (job.first + id.x) / job.columns;
    let top = max(block_row << job.level, band.top);
    let bottom = min((block_row + 1u) << job.level, band.top + band.rows);
    let x = (job.left + across) << job.level;
    if !may_hold_cells(job.side, x / 128u, top, bottom) {
        return;
    }
    let in_block = first_cells(i32(x % 128u + (1u << job.level))) & ~first_cells(i32(x % 128u));
    var sum = vec3(0.0);
    for (var y = top; y < bottom; y++) {
        let states = load_states(current, x / 128u, line_of(y));
        let live = live_in(states) & in_block;
        // Each row is summed separately, so that little is lost to floating-point rounding.
        var row_sum = vec3(0.0);
        for (var channel = 0u; channel < 4u; channel++) { // unroll
            for (var rest = live[channel]; rest != 0u; rest &= rest - 1u) {
                let at = 3u * state_of(states, 4u * firstTrailingBit(rest) + channel);
                row_sum += vec3(lights[at], lights[at + 1u], lights[at + 2u]);
            }
        }
        sum += row_sum;
    }
    // A block of cells that spans two of the grid's textures gets part of its sum from each. Those are separate
    // dispatches, so the add needs no atomics.
    let at = 3u * ((block_row - job.top) * job.columns + across);
    for (var colour = 0u; colour < 3u; colour++) { // unroll
        sums[at + colour] += sum[colour];
    }
}
