// Gathers the rim, the ring of cells just outside a twisted grid. Each band fills in the cells that it owns.
//
// The rim is a string of bits. The rows above and below the grid come first, each padded to whole texels, and then the
// columns to the west and east, each with its two corners. Each word is repeated for every bit plane.

struct RimJob {
    // The number of words in the rim.
    count: u32,
}

@group(1) @binding(0) var<uniform> job: RimJob;

// For each bit of the rim, the position of the grid cell that appears there.
@group(1) @binding(1) var<storage, read_write> sources: array<vec2<u32>>;
@group(1) @binding(2) var<storage, read_write> rim: array<u32>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    var word = rim[id.x];
    for (var bit = 0u; bit < 32u; bit++) {
        let cell = sources[32u * (id.x / PLANES) + bit];
        if cell.y - band.top < band.rows {
            let cells = deinterleave(load(current, cell.x / 128u, line_of(cell.y) + id.x % PLANES), cell.x / 32u % 4u);
            word = (word & ~(1u << bit)) | (((cells >> (cell.x % 32u)) & 1u) << bit);
        }
    }
    rim[id.x] = word;
}
