//! An engine that errs on purpose, to show that verification would notice.

use gigalife_core::{
    Point, Rect, Result, Summary,
    cells::{Bitmap, Raster, Soup, tree::SquareSummary},
};
use gigalife_cpu::{EngineFuture, Layout, Progress, Snapshot, Status, Stepper, Steps};

use crate::{Universe, block_on};

/// Makes the engine get `cell` wrong whenever it reaches `generation`, to test verification. A cell in state 0 is put
/// in state 1, and any other state is lowered by one.
pub fn sabotage(universe: &mut Universe, generation: u64, cell: Point) -> Result<()> {
    universe.wrap_stepper(|inner| Box::new(Faulty { inner, generation, cell, is_due: false }));
    Ok(())
}

struct Faulty {
    inner: Box<dyn Stepper>,
    generation: u64,
    cell: Point,
    /// Whether the run in progress has been cut short to end at the generation in which the cell is to be corrupted.
    is_due: bool,
}

impl Stepper for Faulty {
    fn make_room(&mut self, generations: u64) -> EngineFuture<'_, ()> {
        self.inner.make_room(generations)
    }

    fn submit(&mut self, steps: Steps) {
        self.is_due = (steps.from + 1..=steps.to).contains(&self.generation);
        self.inner.submit(if self.is_due { Steps { to: self.generation, ..steps } } else { steps });
    }

    fn poll(&mut self) -> Result<Progress> {
        let progress = self.inner.poll()?;
        if progress.status == Status::Idle && progress.generation == self.generation && std::mem::take(&mut self.is_due)
        {
            let before = block_on(self.inner.read(&[Rect::cell(self.cell)]))?.remove(0);
            let wrong = Bitmap::from_state_fn(before.rect(), |cell| before.state(cell).abs_diff(1));
            block_on(self.inner.write(&wrong))?;
        }
        Ok(progress)
    }

    fn cancel(&mut self) {
        self.inner.cancel();
    }

    fn tiles_stepped(&self) -> u64 {
        self.inner.tiles_stepped()
    }

    fn occupied(&self) -> EngineFuture<'_, Vec<Rect>> {
        self.inner.occupied()
    }

    fn read<'a>(&'a self, rects: &'a [Rect]) -> EngineFuture<'a, Vec<Bitmap>> {
        self.inner.read(rects)
    }

    fn population(&self) -> EngineFuture<'_, u128> {
        self.inner.population()
    }

    fn summary(&self) -> EngineFuture<'_, Summary> {
        self.inner.summary()
    }

    fn tree_summary(&self) -> Option<SquareSummary> {
        self.inner.tree_summary()
    }

    fn fingerprint(&self) -> EngineFuture<'_, u64> {
        self.inner.fingerprint()
    }

    fn layout(&self) -> Option<Layout> {
        self.inner.layout()
    }

    fn snapshot(&self) -> EngineFuture<'_, Snapshot> {
        self.inner.snapshot()
    }

    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> EngineFuture<'a, ()> {
        self.inner.write(bitmap)
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> EngineFuture<'_, ()> {
        self.inner.fill(rect, soup)
    }

    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> EngineFuture<'a, ()> {
        self.inner.restore(snapshot)
    }

    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> EngineFuture<'a, ()> {
        self.inner.count_into(raster)
    }
}
