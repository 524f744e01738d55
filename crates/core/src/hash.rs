//! The integer hash under soups and digests. `shaders/hash.wgsl` is its twin, and neither may change.

/// Chris Wellons's `lowbias32` constants: a permutation of the 32-bit integers.
#[inline]
pub fn mix(mut value: u32) -> u32 {
    value = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    value = (value ^ value >> 15).wrapping_mul(0x846c_a68b);
    value ^ value >> 16
}

/// Folds a 64-bit value into a state, high half first.
#[inline]
pub fn absorb(state: u32, value: u64) -> u32 {
    mix(mix(state ^ (value >> 32) as u32) ^ value as u32)
}

/// The starting states of the two independent chains that soups and digests use.
pub const SEEDS: [u32; 2] = [0x9e37_79b9, 0x85eb_ca6b];
