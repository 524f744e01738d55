//! The integer hash behind random soups and digests. `shaders/hash.wgsl` computes the same hash on the GPU. Neither may
//! change, or seeds and saved digests would change meaning.

/// Scrambles a 32-bit integer with Chris Wellons's `lowbias32` hash, which is a permutation.
#[inline]
pub fn mix(mut value: u32) -> u32 {
    value = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    value = (value ^ value >> 15).wrapping_mul(0x846c_a68b);
    value ^ value >> 16
}

/// Mixes a 64-bit value into a hash state, high half first.
#[inline]
pub fn absorb(state: u32, value: u64) -> u32 {
    mix(mix(state ^ (value >> 32) as u32) ^ value as u32)
}

/// The initial states of the two independent 32-bit hashes that soups and digests use.
pub const SEEDS: [u32; 2] = [0x9e37_79b9, 0x85eb_ca6b];
