//! The operations that the separator needs from a plane, and their implementation on the small plane.

use gigalife_core::{Point, Rect, Result, cells::Bitmap};
use gigalife_cpu::small_plane::{Cluster, SmallPlane, Stencil};

/// An unbounded plane under a rule of two states. A pass is [`DEPTH`](gigalife_cpu::small_plane::DEPTH) generations.
pub trait Plane {
    /// A record of the cells that were alive when recording began, and of their envelope: every cell alive since then.
    type Marks: Default;

    fn generation(&self) -> u64;

    fn population(&self) -> u64;

    /// Returns the live cells in reading order.
    fn cells(&self) -> Vec<Point>;

    /// Replaces the cells and the generation.
    fn start(&mut self, cells: &[Point], generation: u64);

    fn start_from_bitmap(&mut self, cells: &Bitmap, generation: u64);

    fn step(&mut self);

    fn pass(&mut self);

    fn begin_marking(&self, marks: &mut Self::Marks);

    /// Advances by `passes`, and adds every cell that is alive on the way to the envelope.
    fn record(&mut self, passes: u64, marks: &mut Self::Marks);

    /// Returns the envelope's clusters that reach into `zone`, and perhaps some near it. No cell neighbours two
    /// clusters. Each cluster lists the cells that it began with, unless it is more than `widest` across.
    fn clusters_in(&self, zone: Rect, marks: &mut Self::Marks, widest: u64) -> Vec<Cluster>;

    /// Returns the envelope's clusters that hold any of `seeds`. This may erase them from the envelope.
    fn clusters_at(&self, seeds: &[Point], marks: &mut Self::Marks, widest: u64) -> Vec<Cluster>;

    /// Fails if the plane has reached a limit since the last check. Its answers since that check are then invalid.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Stencils {
    first: Stencil,
    covered: Stencil,
    /// A scratch copy of the envelope, from which a flood fill erases each cluster.
    unvisited: Stencil,
}

impl Plane for SmallPlane {
    type Marks = Stencils;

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

    fn begin_marking(&self, marks: &mut Stencils) {
        self.mark_cells(&mut marks.first);
        self.mark_cells(&mut marks.covered);
    }

    fn record(&mut self, passes: u64, marks: &mut Stencils) {
        self.record(passes, &mut marks.covered);
    }

    fn clusters_in(&self, zone: Rect, marks: &mut Stencils, widest: u64) -> Vec<Cluster> {
        marks.unvisited.copy_from(&marks.covered);
        self.take_clusters(&mut marks.unvisited, zone, &marks.first, widest)
    }

    fn clusters_at(&self, seeds: &[Point], marks: &mut Stencils, widest: u64) -> Vec<Cluster> {
        seeds.iter().filter_map(|&seed| self.take_cluster_at(&mut marks.covered, seed, &marks.first, widest)).collect()
    }
}
