//! Rows in AVX2 and AVX-512 registers.
//!
//! The vector types are private, so their methods run only inside the two functions that enable their instructions.
//! That is why each `unsafe` block here is sound.

use std::{
    arch::x86_64::*,
    ops::{BitAnd, BitOr, BitXor, Not},
};

use super::{
    row::Row,
    vector::{RowSums, SimdTask, Vector, operators},
};

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub fn with_avx2<T: SimdTask>(task: T) -> T::Output {
    task.run::<Avx2>()
}

/// Runs a task with AVX-512. `avx512bw` is for the kernels that store a byte per cell.
#[target_feature(enable = "avx512f,avx512bw,avx2,bmi1,popcnt")]
pub fn with_avx512<T: SimdTask>(task: T) -> T::Output {
    task.run::<Avx512>()
}

macro_rules! enabled {
    ($intrinsics:expr) => {
        // SAFETY: this macro is used only in code that runs inside `with_avx2` or `with_avx512`, which enable the
        // instructions that it needs. Those instructions touch no memory.
        unsafe { $intrinsics }
    };
}

/// A row in two AVX2 registers: the even words in the first, and the odd words in the second.
#[derive(Clone, Copy)]
struct Avx2([__m256i; 2]);

operators!(
    Avx2,
    |a, b| enabled!(_mm256_and_si256(a, b)),
    enabled!(_mm256_or_si256(a, b)),
    enabled!(_mm256_xor_si256(a, b))
);

impl Vector for Avx2 {
    #[inline(always)]
    fn load(row: &Row) -> Self {
        Self(bytemuck::cast(row.0))
    }

    #[inline(always)]
    fn store(self) -> Row {
        Row(bytemuck::cast(self.0))
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([enabled!(_mm256_set1_epi64x(word as i64)); 2])
    }

    #[inline(always)]
    fn is_dead(self) -> bool {
        let either = enabled!(_mm256_or_si256(self.0[0], self.0[1]));
        enabled!(_mm256_testz_si256(either, either)) == 1
    }

    #[inline(always)]
    fn shifted(self, bits: i64) -> Self {
        let (up, down) = (Self::splat(bits.max(0) as u64).0[0], Self::splat((-bits).max(0) as u64).0[0]);
        let [even, odd] = self.0;
        Self(enabled!([
            _mm256_srlv_epi64(_mm256_sllv_epi64(even, up), down),
            _mm256_srlv_epi64(_mm256_sllv_epi64(odd, up), down)
        ]))
    }

    #[inline(always)]
    fn lanes_up(self) -> Self {
        let low = enabled!(_mm256_permute4x64_epi64::<0x93>(self.0[0]));
        let high = enabled!(_mm256_permute4x64_epi64::<0x93>(self.0[1]));
        Self([low, enabled!(_mm256_blend_epi32::<0x03>(high, low))])
    }

    #[inline(always)]
    fn lanes_down(self) -> Self {
        let low = enabled!(_mm256_permute4x64_epi64::<0x39>(self.0[0]));
        let high = enabled!(_mm256_permute4x64_epi64::<0x39>(self.0[1]));
        Self([enabled!(_mm256_blend_epi32::<0xc0>(low, high)), high])
    }

    /// Returns the western and eastern neighbours of a row's cells, which needs the row's words moved by one SIMD lane.
    /// Unaligned loads do that, since AMD's permute instructions are slow enough to stall the stepping loop.
    #[inline(always)]
    fn side_neighbours(row: &Row) -> (Self, Self) {
        let ([even, odd], words) = (Self::load(row).0, &row.0);
        let from = |lane: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[lane..lane + 4]));
        let (last, first) = (Self::splat(words[7]).0[0], Self::splat(words[0]).0[0]);
        let west = enabled!(_mm256_blend_epi32::<0x03>(from(3), _mm256_slli_epi64::<1>(last)));
        // The word that wraps around to the last lane must be shifted by one bit. It is blended into the vector first
        // and shifted afterwards, because in the other order the compiler moves it through a scalar register.
        let east =
            enabled!(_mm256_srlv_epi64(_mm256_blend_epi32::<0xc0>(from(1), first), _mm256_setr_epi64x(0, 0, 0, 1)));
        (Self([west, even]), Self([odd, east]))
    }
}

#[derive(Clone, Copy)]
struct Avx512([__m512i; 1]);

operators!(
    Avx512,
    |a, b| enabled!(_mm512_and_si512(a, b)),
    enabled!(_mm512_or_si512(a, b)),
    enabled!(_mm512_xor_si512(a, b))
);

impl Avx512 {
    /// Any three-input gate, in one instruction. Bit `4a + 2b + c` of `TABLE` is the result for inputs a, b and c.
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self([enabled!(_mm512_ternarylogic_epi64::<TABLE>(a.0[0], b.0[0], c.0[0]))])
    }
}

impl Vector for Avx512 {
    const FITS_A_REGISTER: bool = true;

    #[inline(always)]
    fn load(row: &Row) -> Self {
        Self(bytemuck::cast(row.0))
    }

    #[inline(always)]
    fn store(self) -> Row {
        Row(bytemuck::cast(self.0))
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([enabled!(_mm512_set1_epi64(word as i64))])
    }

    #[inline(always)]
    fn is_dead(self) -> bool {
        enabled!(_mm512_test_epi64_mask(self.0[0], self.0[0])) == 0
    }

    #[inline(always)]
    fn shifted(self, bits: i64) -> Self {
        Self([enabled!(_mm512_rolv_epi64(self.0[0], _mm512_set1_epi64(bits)))])
    }

    #[inline(always)]
    fn lanes_up(self) -> Self {
        Self([enabled!(_mm512_alignr_epi64::<7>(self.0[0], self.0[0]))])
    }

    #[inline(always)]
    fn lanes_down(self) -> Self {
        Self([enabled!(_mm512_alignr_epi64::<1>(self.0[0], self.0[0]))])
    }

    #[inline(always)]
    fn side_neighbours(row: &Row) -> (Self, Self) {
        let [words] = Self::load(row).0;
        let west = enabled!(_mm512_permutexvar_epi64(_mm512_setr_epi64(7, 4, 5, 6, 0, 1, 2, 3), words));
        let east = enabled!(_mm512_permutexvar_epi64(_mm512_setr_epi64(4, 5, 6, 7, 1, 2, 3, 0), words));
        let west = enabled!(_mm512_sllv_epi64(west, _mm512_setr_epi64(1, 0, 0, 0, 0, 0, 0, 0)));
        let east = enabled!(_mm512_srlv_epi64(east, _mm512_setr_epi64(0, 0, 0, 0, 0, 0, 0, 1)));
        (Self([west]), Self([east]))
    }

    #[inline(always)]
    fn sum(a: Self, b: Self, c: Self) -> (Self, Self) {
        (Self::gate::<0x96>(a, b, c), Self::gate::<0xe8>(a, b, c))
    }

    /// Computes Life in nine three-input gates: two for the row's own sum, four to add up three rows, and three to
    /// decide the cell's fate. An exhaustive search found those last three.
    #[inline(always)]
    fn life(above: &RowSums<Self>, middle: &RowSums<Self>, below: &RowSums<Self>) -> Self {
        let (one, carry) = Self::sum(above.ones, middle.ones, below.ones);
        let (two, four) = Self::sum(above.twos, middle.twos, below.twos);
        let first = Self::gate::<0x16>(one, carry, four);
        let three_or_four = Self::gate::<0xd6>(two, four, first);
        Self::gate::<0x54>(one, middle.centre, three_or_four)
    }
}
