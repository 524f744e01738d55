// Computes each texel's term in a grid's digest, a sum of hashes of the cells. It must agree with the host's version in
// the core crate.
//
// The digest hashes runs of 32 cells that start at multiples of 32 in Golly's coordinates. So a texel's four runs begin
// up to 31 cells before it, and the last run of a row belongs to the column just past the grid.

// The grid's top-left cell, in Golly's coordinates. Each takes 64 bits, with the low word first.
struct Corner {
    left: vec2<u32>,
    top: vec2<u32>,
}

// The term that the live cells of the texel at this column and row add to the digest. `before` is the texel to its
// left.
fn terms_of_runs(before: vec4<u32>, texel: vec4<u32>, corner: Corner, column: u32, y: u32) -> vec2<u32> {
    let early = corner.left.x % 32u;
    let first_run = vec2((corner.left.x >> 5u) | (corner.left.y << 27u), u32(i32(corner.left.y) >> 5u));
    let key = absorb(SEEDS, corner.top, y);
    var sum = vec2(0u);
    var last_word = deinterleave(before, 3u);
    for (var q = 0u; q < 4u; q++) { // unroll
        let word = deinterleave(texel, q);
        let run = (word << early) | ((last_word >> 1u) >> (31u - early));
        sum += select(scramble(absorb(key, first_run, 4u * column + q) ^ vec2(run)), vec2(0u), run == 0u);
        last_word = word;
    }
    return sum;
}

// The further term that the texel adds to the digest for its cells in states above 1.
fn terms_of_states(states: States, corner: Corner, column: u32, y: u32) -> vec2<u32> {
    let key = absorb(~SEEDS, corner.top, y);
    var sum = vec2(0u);
    for (var channel = 0u; channel < 4u; channel++) { // unroll
        for (var rest = above_one(states)[channel]; rest != 0u; rest &= rest - 1u) {
            let cell = 4u * firstTrailingBit(rest) + channel;
            sum += scramble(absorb(key, corner.left, 128u * column + cell) ^ vec2(state_of(states, cell)));
        }
    }
    return sum;
}
