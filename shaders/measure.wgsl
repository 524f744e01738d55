// Measures a grid after a batch of generations: its bounds and digest, and by comparing the current and previous
// textures, its births and deaths.
//
// A tile is read only if its stored population and change flags show that it can affect the result. Each workgroup
// takes several tiles.

struct MeasureJob {
    // The range of tiles to measure, and the number of workgroups that share it.
    first: u32,
    end: u32,
    workgroups: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
    // The index in `measures` at which this measurement's results go.
    pass_index: u32,
    // These four flags say what to measure: births and deaths, bounds, the digest, and whether only odd states are
    // alive.
    changes: u32,
    bounds: u32,
    digest: u32,
    only_odd: u32,
    // Whether each tile has a valid flag for whether it changed. It has none when the skipping of settled tiles is off.
    has_flags: u32,
    // The grid's top-left cell in Golly's coordinates, each in two halves.
    left_low: u32,
    left_high: u32,
    top_low: u32,
    top_high: u32,
}

// The results for one measured generation. Each 64-bit sum is in two halves. The left and top bounds are stored with
// their bits inverted, so that every field can start at 0 and all four bounds grow by `atomicMax`.
struct Measure {
    // The number of workgroups that ran. The host compares it with what it dispatched, to notice work that a driver
    // dropped.
    workgroups: atomic<u32>,
    tiles_read: atomic<u32>,
    births_low: atomic<u32>,
    births_high: atomic<u32>,
    deaths_low: atomic<u32>,
    deaths_high: atomic<u32>,
    // The population of the tiles that were read. It is the whole population when only odd states count as alive, since
    // every occupied tile is then read.
    population_low: atomic<u32>,
    population_high: atomic<u32>,
    not_left: atomic<u32>,
    not_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
    digest_first: atomic<u32>,
    digest_second: atomic<u32>,
}

@group(1) @binding(3) var previous: texture_2d<u32>;
@group(1) @binding(0) var<uniform> job: MeasureJob;
@group(0) @binding(1) var<storage, read_write> measures: array<Measure>;

// One invocation's births, deaths and population, the four edges of its bounding box, and its part of the digest.
var<private> sums: vec3<u32>;
var<private> edges: vec4<u32>;
var<private> digest: vec2<u32>;

// The workgroup's births, deaths and population, followed by the four edges of its bounding box and its digest.
var<workgroup> totals: array<atomic<u32>, 9>;

fn summary_of(tile: u32) -> u32 {
    return atomicLoad(&summaries[summary_index(job.side, tile)]);
}

// Whether all four adjacent tiles hold live cells, in which case this tile cannot affect the bounds.
fn is_surrounded(tile: u32) -> bool {
    let at = vec2(tile % band.tiles_across, tile / band.tiles_across);
    if any(at == vec2(0u)) || any(at + 1u == vec2(band.tiles_across, band.tiles_down)) {
        return false;
    }
    let beside = min(summary_of(tile - 1u), summary_of(tile + 1u));
    let above_and_below = min(summary_of(tile - band.tiles_across), summary_of(tile + band.tiles_across));
    return population_of(min(beside, above_and_below)) != 0u;
}

fn alive(states: States) -> vec4<u32> {
    return select(live_in(states), states[0], job.only_odd != 0u);
}

fn read_tile(tile: u32, lane: u32, compares: bool) {
    let left = tile % band.tiles_across * band.tile_columns;
    let top = tile / band.tiles_across * band.tile_rows;
    // The digest hashes runs of 32 cells that need not line up with texels, so a row's last run may belong to the
    // column just past the grid. That column is read too, and its cells are dead.
    let is_last = left + band.tile_columns >= band.columns;
    let columns = select(band.tile_columns, band.columns - left + job.digest, is_last);
    for (var index = lane; index < columns * min(band.tile_rows, band.height - top); index += INVOCATIONS) {
        let column = left + index % columns;
        let y = top + index / columns;
        let states = load_states(current, column, line_of(y));
        let now = alive(states);
        if job.digest != 0u {
            let corner = Corner(vec2(job.left_low, job.left_high), vec2(job.top_low, job.top_high));
            digest += terms_of_runs(alive(load_states(current, column - 1u, line_of(y))), now, corner, column, y);
            if PLANES > 1u && job.only_odd == 0u {
                digest += terms_of_states(states, corner, column, y);
            }
        }
        var before = now;
        if compares {
            before = alive(load_states(previous, column, line_of(y)));
        }
        sums += vec3(count_of(now & ~before), count_of(before & ~now), count_of(now));
        if merged(now) != 0u {
            let first_cells_of_channels = 128u * column + vec4(0u, 1u, 2u, 3u);
            let is_empty = now == vec4(0u);
            let not_left = select(~(first_cells_of_channels + 4u * firstTrailingBit(now)), vec4(0u), is_empty);
            let right = select(first_cells_of_channels + 4u * firstLeadingBit(now) + 1u, vec4(0u), is_empty);
            edges = max(edges, vec4(greatest(not_left), ~y, greatest(right), y + 1u));
        }
    }
}

// Whether a tile can add to the digest. An empty tile can if the tile to its left has cells, since the digest hashes
// runs of 32 cells, and a tile's first run in each row may begin in that neighbour.
fn adds_to_digest(tile: u32) -> bool {
    let beside = tile - u32(tile % band.tiles_across != 0u);
    return population_of(summary_of(tile) | summary_of(beside)) != 0u;
}

fn greatest(four: vec4<u32>) -> u32 {
    return max(max(four.x, four.y), max(four.z, four.w));
}

// The carry out of the 32-bit sum `before + added`.
fn carry(before: u32, added: u32) -> u32 {
    return u32(before + added < before);
}

fn report(tiles_read: u32) {
    let measure = &measures[job.pass_index];
    atomicAdd(&measure.workgroups, 1u);
    if tiles_read == 0u {
        return;
    }
    let births = atomicLoad(&totals[0]);
    let deaths = atomicLoad(&totals[1]);
    let population = atomicLoad(&totals[2]);
    atomicAdd(&measure.tiles_read, tiles_read);
    atomicAdd(&measure.births_high, carry(atomicAdd(&measure.births_low, births), births));
    atomicAdd(&measure.deaths_high, carry(atomicAdd(&measure.deaths_low, deaths), deaths));
    atomicAdd(&measure.population_high, carry(atomicAdd(&measure.population_low, population), population));
    atomicMax(&measure.not_left, atomicLoad(&totals[3]));
    atomicMax(&measure.not_top, atomicLoad(&totals[4]));
    atomicMax(&measure.right, atomicLoad(&totals[5]));
    atomicMax(&measure.bottom, atomicLoad(&totals[6]));
    atomicAdd(&measure.digest_first, atomicLoad(&totals[7]));
    atomicAdd(&measure.digest_second, atomicLoad(&totals[8]));
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if lane < 9u {
        atomicStore(&totals[lane], 0u);
    }
    workgroupBarrier();

    var tiles_read = 0u;
    for (var tile = job.first + group.x; tile < job.end; tile += job.workgroups) {
        let summary = summary_of(tile);
        let compares = job.changes != 0u && (job.has_flags == 0u || (summary & CHANGED) != 0u);
        var matters = compares || (job.digest != 0u && adds_to_digest(tile));
        if !matters && population_of(summary) != 0u {
            matters = job.only_odd != 0u || (job.bounds != 0u && !is_surrounded(tile));
        }
        if matters {
            read_tile(tile, lane, compares);
            tiles_read++;
        }
    }
    if tiles_read != 0u {
        for (var i = 0u; i < 3u; i++) { // unroll
            atomicAdd(&totals[i], sums[i]);
        }
        for (var i = 0u; i < 4u; i++) { // unroll
            atomicMax(&totals[3u + i], edges[i]);
        }
        atomicAdd(&totals[7], digest.x);
        atomicAdd(&totals[8], digest.y);
    }
    workgroupBarrier();
    if lane == 0u {
        report(tiles_read);
    }
}
