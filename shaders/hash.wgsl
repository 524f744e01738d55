// The twin of src/hash.rs, on both chains at once.

const SEEDS = vec2(FIRST_SEED, SECOND_SEED);

fn scramble(input: vec2<u32>) -> vec2<u32> {
    var value = (input ^ (input >> vec2(16u))) * 0x7feb352du;
    value = (value ^ (value >> vec2(15u))) * 0x846ca68bu;
    return value ^ (value >> vec2(16u));
}

// `value` is widened to 64 bits with its sign.
fn absorb(state: vec2<u32>, value: i32) -> vec2<u32> {
    return scramble(scramble(state ^ vec2(u32(value >> 31u))) ^ vec2(u32(value)));
}
