// What each texel adds to a grid's digest. It must agree with the host's version in the core crate.
//
// The digest hashes runs of 32 cells that start at multiples of 32 in Golly's coordinates. So a texel's four runs begin
// up to 31 cells before it, and the last run of a row belongs to the column just past the grid.

// A 64-bit coordinate, with its low half first.
alias Wide = vec2<u32>;

fn plus(start: Wide, offset: u32) -> Wide {
    let low = start.x + offset;
    return Wide(low, start.y + u32(low < offset));
}

fn absorb_wide(state: vec2<u32>, value: Wide) -> vec2<u32> {
    return scramble(scramble(state ^ vec2(value.y)) ^ vec2(value.x));
}

// What a texel's live cells add. It starts at (x, y) in Golly's coordinates, and `before` is the texel to its left.
fn terms_of_runs(before: vec4<u32>, texel: vec4<u32>, x: Wide, y: Wide) -> vec2<u32> {
    let early = x.x % 32u;
    let first_run = Wide((x.x >> 5u) | (x.y << 27u), u32(i32(x.y) >> 5u));
    let key = absorb_wide(SEEDS, y);
    var sum = vec2(0u);
    var last_word = deinterleave(before, 3u);
    for (var q = 0u; q < 4u; q++) { // unroll
        let word = deinterleave(texel, q);
        let run = (word << early) | ((last_word >> 1u) >> (31u - early));
        sum += select(scramble(absorb_wide(key, plus(first_run, q)) ^ vec2(run)), vec2(0u), run == 0u);
        last_word = word;
    }
    return sum;
}

// What the cells in states above 1 add as well, for the texel that starts at (x, y).
fn terms_of_states(states: States, x: Wide, y: Wide) -> vec2<u32> {
    let key = absorb_wide(~SEEDS, y);
    var sum = vec2(0u);
    for (var channel = 0u; channel < 4u; channel++) { // unroll
        for (var rest = above_one(states)[channel]; rest != 0u; rest &= rest - 1u) {
            let cell = 4u * firstTrailingBit(rest) + channel;
            sum += scramble(absorb_wide(key, plus(x, cell)) ^ vec2(state_of(states, cell)));
        }
    }
    return sum;
}
