// Counts the live cells in square blocks of side 2^LEVEL, up to 128. An invocation counts the blocks across one texel,
// and packs the counts into WORDS words: block f * WORDS + w is field f of word w, and a field has FIELD bits. If
// WITH_CHANGES is set, another WORDS words follow, which count the cells that the last batch of generations changed.

struct DensityJob {
    // This dispatch runs `count` invocations, numbered from `first`.
    first: u32,
    count: u32,
    // The first column of texels to count, the number of columns, and the first row of square blocks to count.
    left: u32,
    columns: u32,
    top: u32,
    // The first of the requested rows of square blocks that overlaps the strip of the grid in these textures.
    first_in_band: u32,
    // An invocation counts at most 128×128 cells. For larger blocks, 2^merge by 2^merge invocations add to the same
    // count.
    merge: u32,
    // The index in `counts` of the first texel's results, and the length of a row there. Both are in groups: the words
    // that one invocation writes.
    first_group: u32,
    groups_across: u32,
    // For blocks over 128 cells wide, many invocations add to one count. These say how many columns and rows of
    // invocations into its block the first invocation lies.
    columns_before: u32,
    rows_before: u32,
    // Which of the two cell textures, 0 or 1, holds the current generation.
    side: u32,
}

@group(1) @binding(0) var<uniform> job: DensityJob;

const SIDE = 1u << LEVEL;

// A texel interleaves its cells over four channels, so one row of a block of cells takes BITS bits in each of CHANNELS.
const BITS = max(SIDE / 4u, 1u);
const CHANNELS = min(SIDE, 4u);

// A word packs several counts, of FIELD bits each. This is a mask of the lowest BITS bits of each count.
const MASK = 0xffffffffu / (0xffffffffu >> (32u - FIELD)) * (0xffffffffu >> (32u - BITS));

@group(1) @binding(3) var previous: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

// Splits each word into fields of BITS bits, and replaces each field with the number of its bits that are set.
fn summed(texel: vec4<u32>) -> vec4<u32> {
    var sums = texel;
    for (var stage = 0u; stage < STAGES; stage++) { // unroll
        let width = 1u << stage;
        let mask = vec4(0xffffffffu / ((1u << width) + 1u));
        sums = (sums & mask) + ((sums >> vec4(width)) & mask);
    }
    return sums;
}

fn word_of(sums: vec4<u32>, word: u32) -> u32 {
    let fields = (sums >> vec4(word * CHANNELS / 4u * BITS)) & vec4(MASK);
    let taken = select(vec4(0u), fields, vec4(0u, 1u, 2u, 3u) / CHANNELS == vec4(word % (4u / CHANNELS)));
    return taken.x + taken.y + taken.z + taken.w;
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_part(id.x, job.count) {
        return;
    }
    let across = (job.first + id.x) % job.columns;
    let block_row = job.first_in_band + (job.first + id.x) / job.columns;
    let top = max(block_row * SIDE, band.top);
    let bottom = min((block_row + 1u) * SIDE, band.top + band.rows);
    // Skip empty tiles. A tile whose cells have only just died is not skipped, since its change flags are still set.
    if !may_hold_cells(job.side, job.left + across, top, bottom) {
        return;
    }
    var live: array<u32, WORDS>;
    var changed: array<u32, WORDS>;
    for (var y = top; y < bottom; y++) {
        let states = load_states(current, job.left + across, line_of(y));
        let sums = summed(live_in(states));
        for (var w = 0u; w < WORDS; w++) { // unroll
            live[w] += word_of(sums, w);
        }
        if WITH_CHANGES {
            let changes = summed(differing(states, load_states(previous, job.left + across, line_of(y))));
            for (var w = 0u; w < WORDS; w++) { // unroll
                changed[w] += word_of(changes, w);
            }
        }
    }
    // The adds are atomic, since a block of cells may span several invocations, or two of the grid's textures.
    let square = vec2(job.columns_before + across, job.rows_before + block_row - job.top) >> vec2(job.merge);
    let group = job.first_group + square.y * job.groups_across + square.x;
    let first = group * WORDS * select(1u, 2u, WITH_CHANGES);
    for (var w = 0u; w < WORDS; w++) { // unroll
        atomicAdd(&counts[first + w], live[w]);
        if WITH_CHANGES {
            atomicAdd(&counts[first + WORDS + w], changed[w]);
        }
    }
}
