//! The kernels that fill and sum up a grid where it lies.

use super::{
    bands::Bands,
    job::{Job, Program},
};
use crate::{Census, Digest, Rect, Result, cells::Soup, hash::SEEDS, pace::Pace};

const HASH: &str = include_str!("../../../shaders/hash.wgsl");

const SLOTS: usize = 1024;
/// Rows that one invocation adds up: enough to make its atomics cheap.
const GROUP_ROWS: u32 = 32;

impl Bands {
    pub fn fill(&self, soup: Soup) -> Result<()> {
        let source = self.source().code(HASH).code(include_str!("../../../shaders/soup.wgsl")).finish();
        let program = Program::new(&self.gpu, "the soup kernel", source, &self.writing_layout, &[])?;
        let mut pace = Pace::starting_at(1 << 16);
        self.list.iter().try_for_each(|band| {
            let a = [soup.keys[0], soup.keys[1], soup.threshold, Soup::PRECISION];
            self.sweep(
                &program,
                &band.writing[1 - self.side],
                Job { count: band.job.columns * band.job.rows, a, ..band.job },
                &mut pace,
            )
        })
    }

    /// Runs a kernel that adds texels into slots of `N` words, of which the last counts invocations.
    fn sum_into_slots<const N: usize>(&self, label: &str, code: &str, extra_columns: u32) -> Result<Vec<[u32; N]>> {
        let source = self.source().number("SLOTS", SLOTS as u32).number("GROUP_ROWS", GROUP_ROWS);
        let slots = self.gpu.storage(label, (4 * N * SLOTS) as u64)?;
        let program =
            Program::new(&self.gpu, label, source.code(HASH).code(code).finish(), &self.reading_layout, &[&slots])?;
        let (mut pace, mut invocations) = (Pace::starting_at(1 << 13), 0u32);
        for band in &self.list {
            let count = (band.job.columns + extra_columns) * band.job.rows.div_ceil(GROUP_ROWS);
            let a = [SEEDS[0], SEEDS[1], self.grid.left as u32, self.grid.top as u32];
            self.sweep(&program, &band.reading[self.side], Job { count, a, ..band.job }, &mut pace)?;
            invocations = invocations.wrapping_add(count);
        }
        let sums: Vec<[u32; N]> = self.gpu.read_words(self.gpu.encoder(), &slots, N * SLOTS)?.as_chunks().0.to_vec();
        if sums.iter().map(|slot| slot[N - 1]).fold(0, u32::wrapping_add) != invocations {
            return Err(self.gpu.fail("the GPU driver dropped part of a count without reporting it"));
        }
        Ok(sums)
    }

    pub fn census(&self) -> Result<Census> {
        let of_slot = |[population, first, second, not_left, not_top, right, bottom, _]: [u32; 8]| {
            let bounds = Rect::spanning((!not_left).into()..right.into(), (!not_top).into()..bottom.into());
            let bounds = (population > 0).then(|| bounds.moved(self.grid.left, self.grid.top));
            Census { population: population.into(), bounds, digest: Digest([first, second]) }
        };
        let slots = self.sum_into_slots("the census", include_str!("../../../shaders/census.wgsl"), 1)?;
        Ok(slots.into_iter().map(of_slot).fold(Census::default(), Census::merged))
    }

    pub fn fingerprint(&self) -> Result<u64> {
        let slots = self.sum_into_slots::<3>("a fingerprint", include_str!("../../../shaders/fingerprint.wgsl"), 0)?;
        let half = |index: usize| u64::from(slots.iter().map(|slot| slot[index]).fold(0, u32::wrapping_add));
        Ok(half(0) << 32 | half(1))
    }
}
