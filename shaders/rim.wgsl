// Gathers the rim: the cells just outside a twisted grid, whose edges join with a shift or a flip. It is as many cells
// deep as the generations stepped at once. If the grid takes several textures, each fills in the cells that it holds.
//
// The rim starts with the texels of the rows above the grid, and then those of the rows below it. Then comes an entry
// for each row from the rim's top to its bottom, with the 32 cells to the west in x, and the 32 to the east in y. Each
// texel and entry is repeated for every bit of a state.

struct RimJob {
    // This dispatch fills `count` entries of the output buffer, from `first` on.
    first: u32,
    count: u32,
    depth: u32,
}

// One of the 3×3 copies of the grid, shifted, flipped or turned, that appear when its joined edges are unfolded.
struct Copy {
    // The cell of the real grid that appears at the top-left corner of this shifted or flipped copy of it.
    corner: vec2<u32>,
    // The step through the real grid that matches one cell to the right in this copy of it, and one cell down.
    across: vec2<i32>,
    down: vec2<i32>,
}

@group(1) @binding(0) var<uniform> job: RimJob;
@group(0) @binding(1) var<storage, read> copies: array<Copy, 9>;
@group(0) @binding(0) var<storage, read_write> rim: array<vec4<u32>>;

// Up to 32 cells of a row, and a mask of those that were found in the strip of the grid that these textures hold.
struct Gathered { cells: u32, owned: u32 }

// Gathers up to 32 cells eastwards from `start`, which may be off the grid. Each turn of the loop takes those that lie
// in the same word of the grid.
fn gather(start: vec2<i32>, count: u32, plane: u32) -> Gathered {
    let size = vec2(band.width, band.height);
    var gathered = Gathered(0u, 0u);
    var done = 0u;
    while done < count {
        let at = start + vec2(i32(done), 0);
        let which = vec2<i32>(at >= vec2<i32>(size)) - vec2<i32>(at < vec2(0));
        let within = at - which * vec2<i32>(size);
        let copy = copies[3 * which.y + which.x + 4];
        let offset = copy.across * within.x + copy.down * within.y;
        let unwrapped = copy.corner + vec2<u32>(offset) + select(vec2(0u), size, offset < vec2(0));
        let cell = select(unwrapped, unwrapped - size, unwrapped >= size);

        // Beyond an edge, a row continues forwards or backwards along a row of the grid, or on a sphere along a column.
        let bit = cell.x % 32u;
        let is_backwards = copy.across.x < 0;
        let in_word = select(min(32u - bit, band.width - cell.x), bit + 1u, is_backwards);
        let run = select(min(in_word, min(count - done, band.width - u32(within.x))), 1u, copy.across.x == 0);
        if cell.y - band.top < band.rows {
            let word = deinterleave(load_on_grid(current, cell.x / 128u, line_of(cell.y) + plane), cell.x / 32u % 4u);
            let mask = low_bits(i32(run));
            gathered.cells |= (select(word >> bit, reverseBits(word) >> (31u - bit), is_backwards) & mask) << done;
            gathered.owned |= mask << done;
        }
        done += run;
    }
    return gathered;
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let entry = (job.first + id.x) / PLANES;
    let plane = (job.first + id.x) % PLANES;
    let texels = 2u * job.depth * band.columns;
    var cells = vec4(0u);
    var owned = vec4(0u);
    if entry < texels {
        let row = entry / band.columns;
        let y = i32(row + select(band.height, 0u, row < job.depth) - job.depth);
        for (var quarter = 0u; quarter < 4u; quarter++) {
            let x = entry % band.columns * 128u + 32u * quarter;
            let word = gather(vec2(i32(x), y), min(32u, band.width - min(x, band.width)), plane);
            cells |= interleave(word.cells) << vec4(8u * quarter);
            owned |= interleave(word.owned) << vec4(8u * quarter);
        }
    } else {
        let y = i32(entry - texels - job.depth);
        let west = gather(vec2(-i32(job.depth), y), job.depth, plane);
        let east = gather(vec2(i32(band.width), y), job.depth, plane);
        cells = vec4(west.cells << (32u - job.depth), east.cells, 0u, 0u);
        owned = vec4(west.owned << (32u - job.depth), east.owned, 0u, 0u);
    }
    rim[job.first + id.x] = (rim[job.first + id.x] & ~owned) | cells;
}
