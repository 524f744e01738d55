//! Detects the SIMD instruction sets of this CPU, and runs a task with one of them.

use super::vector::{Baseline, SimdTask};

/// An instruction set that this CPU is known to have, because only [`Simd::supported`] can make the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    /// The instruction sets that this CPU has, from the narrowest to the widest.
    pub fn supported() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let wider = {
            let avx2 = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("popcnt");
            let avx512 = avx2 && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
            [(Level::Avx2, avx2), (Level::Avx512, avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let wider: [(Level, bool); 0] = [];
        let wider = wider.into_iter().filter(|&(_, present)| present).map(|(level, _)| level);
        std::iter::once(Level::Baseline).chain(wider).map(Self).collect()
    }

    /// The widest instruction set, or the one that `GIGALIFE_SIMD` names if this CPU has it.
    pub fn best() -> Self {
        let (supported, wanted) = (Self::supported(), std::env::var("GIGALIFE_SIMD").unwrap_or_default());
        let named = supported.iter().find(|simd| simd.name().eq_ignore_ascii_case(&wanted));
        *named.or(supported.last()).unwrap_or(&Self(Level::Baseline))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Baseline if cfg!(target_arch = "aarch64") => "NEON",
            Level::Baseline if cfg!(target_arch = "x86_64") => "SSE2",
            Level::Baseline => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "AVX-512",
        }
    }

    pub fn run<T: SimdTask>(self, task: T) -> T::Output {
        match self.0 {
            Level::Baseline => task.run::<Baseline>(),
            // SAFETY: `Level::Avx2` is made only if `supported` detected AVX2, BMI1 and POPCNT.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { super::x86::with_avx2(task) },
            // SAFETY: `Level::Avx512` is made only if `supported` detected AVX-512F, AVX-512BW and all that AVX2 needs.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { super::x86::with_avx512(task) },
        }
    }
}
