//! The `Plane` trait, which lists what separating ash into objects needs from a stepper, and its implementation for
//! `SmallPlane`, the quick stepper for small patterns.

use gigalife_core::{Point, Rect, Result, cells::Bitmap};
use gigalife_cpu::small_plane::{CellMask, Cluster, SmallPlane};

/// An unbounded plane under a rule of two states. A pass is [`DEPTH`](gigalife_cpu::small_plane::DEPTH) generations.
pub trait Plane {
    /// A record of the cells that were alive when recording began, and of their envelope: every cell alive since then.
    type Envelope: Default;

    fn generation(&self) -> u64;

    fn population(&self) -> u64;

    /// Returns the live cells in reading order.
    fn cells(&self) -> Vec<Point>;

    /// Replaces the cells and the generation.
    fn start(&mut self, cells: &[Point], generation: u64);

    fn start_from_bitmap(&mut self, cells: &Bitmap, generation: u64);

    fn step(&mut self);

    fn pass(&mut self);

    fn begin_envelope(&self, envelope: &mut Self::Envelope);

    /// Advances by `passes` times 8 generations, and adds every cell that is alive on the way to `envelope`.
    fn record(&mut self, passes: u64, envelope: &mut Self::Envelope);

    /// Divides `envelope`, the cells that were ever alive, into clusters so far apart that no cell neighbours two.
    /// Returns those that reach into `zone`, and perhaps some near it. Each cluster lists the cells that it began with,
    /// unless it is more than `widest` across.
    fn clusters_in(&self, zone: Rect, envelope: &mut Self::Envelope, widest: u64) -> Vec<Cluster>;

    /// Returns the clusters of `envelope` that hold any of the cells `seeds`, and may erase those clusters from it.
    fn clusters_at(&self, seeds: &[Point], envelope: &mut Self::Envelope, widest: u64) -> Vec<Cluster>;

    /// Fails if stepping has hit a limit, such as on memory, since the last check. Whatever the plane has returned
    /// since that check is then invalid.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct EnvelopeMasks {
    first: CellMask,
    covered: CellMask,
    /// A scratch copy of the cells that were ever alive. A flood fill erases each cluster from it as it finds the
    /// cluster.
    unvisited: CellMask,
}

impl Plane for SmallPlane {
    type Envelope = EnvelopeMasks;

    fn generation(&self) -> u64 {
        self.generation()
    }

    fn population(&self) -> u64 {
        self.population()
    }

    fn cells(&self) -> Vec<Point> {
        self.cells()
    }

    fn start(&mut self, cells: &[Point], generation: u64) {
        self.clear(generation);
        self.flip(cells.iter().copied());
    }

    fn start_from_bitmap(&mut self, cells: &Bitmap, generation: u64) {
        self.clear(generation);
        self.add(cells);
    }

    fn step(&mut self) {
        self.step();
    }

    fn pass(&mut self) {
        self.pass();
    }

    fn begin_envelope(&self, envelope: &mut EnvelopeMasks) {
        self.copy_to_mask(&mut envelope.first);
        self.copy_to_mask(&mut envelope.covered);
    }

    fn record(&mut self, passes: u64, envelope: &mut EnvelopeMasks) {
        self.record(passes, &mut envelope.covered);
    }

    fn clusters_in(&self, zone: Rect, envelope: &mut EnvelopeMasks, widest: u64) -> Vec<Cluster> {
        envelope.unvisited.copy_from(&envelope.covered);
        self.take_clusters(&mut envelope.unvisited, zone, &envelope.first, widest)
    }

    fn clusters_at(&self, seeds: &[Point], envelope: &mut EnvelopeMasks, widest: u64) -> Vec<Cluster> {
        seeds
            .iter()
            .filter_map(|&seed| self.take_cluster_at(&mut envelope.covered, seed, &envelope.first, widest))
            .collect()
    }
}
