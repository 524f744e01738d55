// The hash of the core crate's hash.rs, computed for both of its seeds at once.

const SEEDS = vec2(FIRST_SEED, SECOND_SEED);

fn scramble(input: vec2<u32>) -> vec2<u32> {
    var value = (input ^ (input >> vec2(16u))) * 0x7feb352du;
    value = (value ^ (value >> vec2(15u))) * 0x846ca68bu;
    return value ^ (value >> vec2(16u));
}

// Mixes `value` into the hash, sign-extended to 64 bits as it is on the host.
fn absorb(state: vec2<u32>, value: i32) -> vec2<u32> {
    return scramble(scramble(state ^ vec2(u32(value >> 31u))) ^ vec2(u32(value)));
}
