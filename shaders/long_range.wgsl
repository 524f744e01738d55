// Runs Larger than Life and HROT rules. See scan.wgsl.
//
// Neighbour counts are bit-sliced: one texel holds one bit of 128 cells' counts, so a few gates add them all. The
// neighbourhood is split into horizontal runs of cells. A run costs the same at any length, because from one cell to
// the next the count gains the cell at the run's right end and loses the cell before its left end. A lane (an
// invocation) adds up those differences, called steps, for all the runs, and then takes their running sum along the
// texel.
//
// As a square neighbourhood moves down a row, one run enters it and one leaves. A diamond needs all of its runs only
// for a lane's first two rows (see `move_diamond`). Other shapes need every run in every row.

// The table starts with BOUNDS entries, one for each neighbour count at which birth or survival turns on or off. An
// entry is twice that count, plus 1 for survival. Then come the neighbourhood's RUNS horizontal runs of cells, each as
// its row, its first column and its last column.
@group(0) @binding(3) var<storage, read> table: array<i32>;

// Bit-sliced neighbour counts: element i holds bit i of 128 cells' counts. They wrap around on overflow. `steps` holds
// the signed differences between adjacent cells' counts, in the same form.
alias Counts = array<vec4<u32>, COUNT_BITS>;
var<private> counts: Counts;
var<private> steps: array<vec4<u32>, STEP_BITS>;

// The neighbour count of the cell just left of this invocation's texel, from which the texel's counts are summed.
var<private> first_count: u32;

const REACH = i32(RANGE);

fn change_steps(rises: vec4<u32>, falls: vec4<u32>) {
    var carry = rises ^ falls;
    for (var bit = 0u; bit < STEP_BITS; bit++) { // unroll
        steps[bit] ^= carry;
        carry &= ~steps[bit] ^ falls;
    }
}

fn add_run(x: i32, y: i32, first: i32, last: i32, subtracts: bool) {
    let lost = cells_at(x + first - 1, y);
    let gained = cells_at(x + last, y);
    var count = count_of(lost & first_cells(last + 1 - first));
    if LONG_RUNS {
        for (var start = first + 128; start <= last; start += 128) {
            count += count_of(cells_at(x + start - 1, y) & first_cells(last + 1 - start));
        }
    }
    first_count += select(count, 0u - count, subtracts);
    change_steps(select(gained, lost, subtracts), select(lost, gained, subtracts));
}

fn add_all_runs(x: i32, y: i32) {
    steps = array<vec4<u32>, STEP_BITS>();
    first_count = 0u;
    for (var at = BOUNDS; at < BOUNDS + 3u * RUNS; at += 3u) {
        add_run(x, y + table[at], table[at + 1u], table[at + 2u], false);
    }
}

// A full adder, which returns one bit of the sum and the carry.
fn add_bits(a: u32, b: u32, carry: u32) -> vec2<u32> {
    return vec2(a ^ b ^ carry, (a & b) | (carry & (a ^ b)));
}

fn add_texels(a: vec4<u32>, b: vec4<u32>, carry: ptr<function, vec4<u32>>) -> vec4<u32> {
    let sum = a ^ b ^ *carry;
    *carry = (a & b) | (*carry & (a ^ b));
    return sum;
}

// Turns `steps`, the differences between adjacent cells' neighbour counts, into the counts themselves. This is a
// running sum along the row, first over a texel's four channels and then along the bits of its words.
fn summed_steps() -> Counts {
    var sums: Counts;
    var channel_carries: array<u32, 3>;
    var word_carries: array<u32, 5>;
    var carry = vec4(0u);
    for (var bit = 0u; bit < COUNT_BITS; bit++) { // unroll
        var within = steps[min(bit, STEP_BITS - 1u)];
        for (var channel = 0u; channel < 3u; channel++) { // unroll
            let sum = add_bits(within[channel], within[channel + 1u], channel_carries[channel]);
            within[channel + 1u] = sum.x;
            channel_carries[channel] = sum.y;
        }
        var earlier = (within.w << 1u) | ((first_count >> bit) & 1u);
        for (var doubling = 0u; doubling < 5u; doubling++) { // unroll
            let sum = add_bits(earlier, earlier << (1u << doubling), word_carries[doubling]);
            earlier = sum.x;
            word_carries[doubling] = sum.y;
        }
        sums[bit] = add_texels(within, vec4(earlier), &carry);
    }
    return sums;
}

// Updates the neighbour counts of a diamond (von Neumann) neighbourhood from the row above to row `y`. Here `steps`
// holds the difference from each cell's count to that of the cell below it.
//
// The diamonds of the cells above and below a cell together cover the same cells as the diamonds to its left and right,
// except for two cells at each tip. So the vertical difference changes by as much as the horizontal one does, plus
// those tips. Since this uses the counts at either side, each row invalidates one more of the spare cells beside the
// tile.
fn move_diamond(lane: u32, x: i32, y: i32) {
    var carry = vec4(0u);
    for (var bit = 0u; bit < COUNT_BITS; bit++) { // unroll
        counts[bit] = add_texels(counts[bit], steps[min(bit, STEP_BITS - 1u)], &carry);
    }
    var ends = vec2(0u);
    for (var bit = 0u; bit < STEP_BITS; bit++) { // unroll
        ends |= vec2(counts[bit].x & 1u, counts[bit].w >> 31u) << vec2(bit);
    }
    let beside = exchange(lane, Row(ends.x), Row(ends.y));
    var doubled = vec4(0u);
    var sides_carry = vec4(0u);
    var change_carry = vec4(0xffffffffu);
    var step_carry = vec4(0u);
    for (var bit = 0u; bit < STEP_BITS; bit++) { // unroll
        let middle = counts[bit];
        let west = vec4((middle.w << 1u) | ((beside.north[0] >> bit) & 1u), middle.x, middle.y, middle.z);
        let east = vec4(middle.y, middle.z, middle.w, (middle.x >> 1u) | ((beside.south[0] >> bit) << 31u));
        let change = add_texels(add_texels(west, east, &sides_carry), ~doubled, &change_carry);
        steps[bit] = add_texels(steps[bit], change, &step_carry);
        doubled = middle;
    }
    for (var tip = 0; tip < 4; tip++) {
        let distance = select(-1, 1, tip < 2) * (REACH + (tip & 1));
        change_steps(cells_at(x, y + distance), cells_at(x + distance, y));
    }
}

fn lives(is_alive: vec4<u32>) -> vec4<u32> {
    var cells = vec4(0u);
    for (var at = 0u; at != BOUNDS; at++) {
        let bound = u32(table[at]);
        var reaches = vec4(0xffffffffu);
        for (var bit = 0u; bit < COUNT_BITS; bit++) { // unroll
            let is_clear = vec4(((bound >> (bit + 1u)) & 1u) - 1u);
            reaches = (counts[bit] & reaches) | (is_clear & (counts[bit] | reaches));
        }
        cells ^= reaches & (is_alive ^ vec4((bound & 1u) - 1u));
    }
    return cells;
}

// The next states of cells, given a mask of those that are born or survive. It must agree with `General::aged` in Rust.
fn aged(before: States, is_kept: vec4<u32>) -> States {
    let is_one = is_kept & ~above_one(before);
    var is_last = vec4(0xffffffffu);
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        is_last &= select(~before[plane], before[plane], ((LAST_STATE >> plane) & 1u) == 1u);
    }
    var states: States;
    var carry = live_in(before);
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        states[plane] = (before[plane] ^ carry) & ~(is_last | is_one);
        carry &= before[plane];
    }
    states[0] |= is_one;
    return states;
}

fn start_scan(column: u32, top: i32) {
    let x = i32(128u * column);
    if SQUARE {
        for (var y = top - REACH; y < top + REACH; y++) {
            add_run(x, y, -REACH, REACH, false);
        }
    }
    if DIAMOND {
        add_all_runs(x, top);
        counts = summed_steps();
        add_all_runs(x, top + 1);
        let below = summed_steps();
        var carry = vec4(0xffffffffu);
        for (var bit = 0u; bit < STEP_BITS; bit++) { // unroll
            steps[bit] = add_texels(below[bit], ~counts[bit], &carry);
        }
    }
}

fn next_states(column: u32, y: i32, before: States) -> States {
    if !DIAMOND {
        if SQUARE {
            add_run(i32(128u * column), y + REACH, -REACH, REACH, false);
        }
        if !SQUARE {
            add_all_runs(i32(128u * column), y);
        }
        counts = summed_steps();
    }
    return aged(before, lives(in_state_one(before)));
}

fn move_down(lane: u32, column: u32, y: i32) {
    if SQUARE {
        add_run(i32(128u * column), y - REACH, -REACH, REACH, true);
    }
    if DIAMOND {
        move_diamond(lane, i32(128u * column), y + 1);
    }
}
