// The hash function of the core crate's hash.rs. It is run with two seeds at once, one in each half of a `vec2`.

const SEEDS = vec2(FIRST_SEED, SECOND_SEED);

fn scramble(input: vec2<u32>) -> vec2<u32> {
    var value = (input ^ (input >> vec2(16u))) * 0x7feb352du;
    value = (value ^ (value >> vec2(15u))) * 0x846ca68bu;
    return value ^ (value >> vec2(16u));
}

// Mixes `start + offset` into the hash. `start` is a 64-bit number, given as its low word and its high word.
fn absorb(state: vec2<u32>, start: vec2<u32>, offset: u32) -> vec2<u32> {
    let low = start.x + offset;
    return scramble(scramble(state ^ vec2(start.y + u32(low < offset))) ^ vec2(low));
}
