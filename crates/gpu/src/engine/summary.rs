//! Computes a grid's population, bounds and hashes on the GPU. See `shaders/summarise.wgsl` and `fingerprint.wgsl`.

use gigalife_core::{Digest, Rect, Result, Summary};

use super::{
    bands::{Band, Bands},
    jobs::{FingerprintJob, SummaryJob},
    sweep::Sweep,
};

const SLOTS: usize = 1024;

/// The number of rows that one invocation adds up. It ends with atomic additions, which cost little over so many rows.
const GROUP_ROWS: u32 = 32;

impl Bands {
    /// Sets up a kernel that adds up figures over the whole grid. To avoid contention, it spreads them over `SLOTS`
    /// partial sums of `slot_words` words each.
    fn summing<'a>(&self, label: &'a str, code: &str, slot_words: usize) -> Sweep<'a> {
        let has_states = self.planes > 1;
        let source = self.sweep_source().number("SLOTS", SLOTS as u32).number("GROUP_ROWS", GROUP_ROWS);
        let source = source.flag("HAS_STATES", has_states).code(code);
        // Multi-state cells are hashed one at a time, which is much slower, so the first submission is smaller.
        let least_invocations = if has_states { 1 << 10 } else { 1 << 14 };
        Sweep { label, source, fills: false, input: &[], result_words: SLOTS * slot_words, least_invocations }
    }

    pub async fn summary(&self) -> Result<Summary> {
        let code =
            [include_str!("../../../../shaders/digest.wgsl"), include_str!("../../../../shaders/summarise.wgsl")];
        let sweep = self.summing("the summary", &code.join("\n"), 7);
        let invocations = |band: &Band| (band.info.columns + 1) * band.info.rows.div_ceil(GROUP_ROWS);
        let [[left_low, left_high], [top_low, top_high]] =
            [self.grid.left, self.grid.top].map(|edge| [edge as u32, (edge >> 32) as u32]);
        let side = self.side as u32;
        let job = |_: &Band, first, count| SummaryJob { first, count, side, left_low, left_high, top_low, top_high };
        let slots = self.sweep(sweep, invocations, job).await?;
        let of_slot = |&[population, first, second, not_left, not_top, right, bottom]: &[u32; 7]| {
            let bounds = Rect::spanning((!not_left).into()..right.into(), (!not_top).into()..bottom.into());
            let bounds = (population > 0).then(|| bounds.moved(self.grid.left, self.grid.top));
            Summary { population: population.into(), bounds, digest: Digest([first, second]) }
        };
        Ok(slots.as_chunks().0.iter().map(of_slot).fold(Summary::default(), Summary::merged))
    }

    pub async fn fingerprint(&self) -> Result<u64> {
        let sweep = self.summing("a fingerprint", include_str!("../../../../shaders/fingerprint.wgsl"), 2);
        let invocations = |band: &Band| band.info.columns * band.info.rows.div_ceil(GROUP_ROWS);
        let (side, left, top) = (self.side as u32, (self.grid.left >> 7) as u32, self.grid.top as u32);
        let job = |_: &Band, first, count| FingerprintJob { first, count, side, left, top };
        let slots = self.sweep(sweep, invocations, job).await?;
        let half = |index: usize| u64::from(slots.chunks(2).map(|slot| slot[index]).fold(0, u32::wrapping_add));
        Ok(half(0) << 32 | half(1))
    }
}
