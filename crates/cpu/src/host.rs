//! Adapts the engines that work on the caller's thread to the [`Stepper`] trait.

use gigalife_core::{
    Rect, Result, Summary,
    cells::{Bitmap, Cells, Raster, Soup, tree::SquareSummary},
};

use super::{Count, Detail, EngineFuture, Layout, Progress, Slab, Snapshot, Status, Stepper, Steps, ready};

/// An engine that runs on the CPU. Its methods match those of [`Stepper`], but return results rather than futures.
pub trait HostEngine: Cells + Send {
    /// Works for about 20 ms on advancing from `generation` by at most `limit`, and returns the number of generations
    /// finished. It returns 0 if the generations in progress need further calls to finish.
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64>;

    fn tiles_stepped(&self) -> u64 {
        0
    }

    fn whole_population(&self) -> Result<u128> {
        self.population().map(u128::from)
    }

    /// Counts the live cells, and the births and deaths during the last call of `advance_some` that advanced at all.
    /// The caller sets the result's generation.
    fn count(&self, detail: Detail) -> Result<Count>;

    fn tree_summary(&self) -> Option<SquareSummary> {
        None
    }

    fn fingerprint(&self) -> Result<u64> {
        Ok(self.summary()?.digest.to_bits())
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()>;

    fn layout(&self) -> Option<Layout>;

    fn snapshot(&self) -> Result<Snapshot>;

    fn write(&mut self, bitmap: &Bitmap) -> Result<()>;

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        soup.bitmaps(rect, rect).try_for_each(|bitmap| self.write(&bitmap))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()>;

    fn limit_memory(&mut self, _bytes: u64) {}

    fn as_slab(&mut self) -> Option<&mut dyn Slab> {
        None
    }
}

pub struct OnHost<E> {
    engine: E,
    /// The part of the last submitted request for steps that is still to be done.
    steps: Steps,
}

impl<E> OnHost<E> {
    pub fn new(engine: E) -> Self {
        Self { engine, steps: Steps::default() }
    }
}

impl<E: HostEngine> Stepper for OnHost<E> {
    fn submit(&mut self, steps: Steps) {
        self.steps = steps;
    }

    fn poll(&mut self) -> Result<Progress> {
        let mut counts = Vec::new();
        if self.steps.from < self.steps.to {
            let limit = self.steps.next_stop() - self.steps.from;
            let done = self.engine.advance_some(self.steps.from, limit).inspect_err(|_| self.cancel())?;
            self.steps.from += done;
            if done > 0 && self.steps.wants_count_at(self.steps.from) {
                counts.push(Count { generation: self.steps.from, ..self.engine.count(self.steps.detail)? });
            }
        }
        let status = if self.steps.from < self.steps.to { Status::Working } else { Status::Idle };
        Ok(Progress { generation: self.steps.from, queued: self.steps.from, counts, status })
    }

    fn cancel(&mut self) {
        self.steps.to = self.steps.from;
    }

    fn tiles_stepped(&self) -> u64 {
        self.engine.tiles_stepped()
    }

    fn occupied(&self) -> EngineFuture<'_, Vec<Rect>> {
        ready(Ok(self.engine.occupied()))
    }

    fn occupied_in(&self, region: Rect) -> EngineFuture<'_, Vec<Rect>> {
        ready(self.engine.occupied_in(region))
    }

    fn tree_summary(&self) -> Option<SquareSummary> {
        self.engine.tree_summary()
    }

    fn read<'a>(&'a self, rects: &'a [Rect]) -> EngineFuture<'a, Vec<Bitmap>> {
        ready(self.engine.read_all(rects))
    }

    fn population(&self) -> EngineFuture<'_, u128> {
        ready(self.engine.whole_population())
    }

    fn summary(&self) -> EngineFuture<'_, Summary> {
        ready(self.engine.summary())
    }

    fn fingerprint(&self) -> EngineFuture<'_, u64> {
        ready(self.engine.fingerprint())
    }

    fn layout(&self) -> Option<Layout> {
        self.engine.layout()
    }

    fn snapshot(&self) -> EngineFuture<'_, Snapshot> {
        ready(self.engine.snapshot())
    }

    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> EngineFuture<'a, ()> {
        ready(self.engine.write(bitmap))
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> EngineFuture<'_, ()> {
        ready(self.engine.fill(rect, soup))
    }

    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> EngineFuture<'a, ()> {
        ready(self.engine.restore(snapshot))
    }

    fn limit_memory(&mut self, bytes: u64) {
        self.engine.limit_memory(bytes);
    }

    fn as_slab(&mut self) -> Option<&mut dyn Slab> {
        self.engine.as_slab()
    }

    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> EngineFuture<'a, ()> {
        ready(self.engine.count_into(raster))
    }
}
