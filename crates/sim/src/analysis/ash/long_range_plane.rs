//! Lets ash be separated into objects under long-range rules, by stepping it on the general `sparse` engine. The
//! quicker `SmallPlane`, which other rules use, handles only a range of 1.

use std::cell::Cell;

use gigalife_core::{
    Error, Point, Rect, Result, Rule,
    cells::{Bitmap, Tiles},
};
use gigalife_cpu::{
    Engine,
    small_plane::{Cluster, DEPTH},
};

use super::{envelope::Envelope, plane::Plane};
use crate::Simulation;

pub struct LongRangePlane {
    simulation: Simulation,
    /// The engine's latest error, kept until `check` is called. The `Plane` trait's steps return no errors, because its
    /// other implementation cannot fail.
    error: Cell<Option<Error>>,
}

impl LongRangePlane {
    pub fn new(rule: Rule) -> Result<Self> {
        let simulation = Simulation::builder().rule(rule).engine(Engine::Sparse).threads(1).build()?;
        Ok(Self { simulation, error: Cell::new(None) })
    }

    fn keeping_error<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.map_err(|error| self.error.set(Some(error))).unwrap_or_default()
    }

    fn tiles(&self) -> Tiles {
        self.keeping_error(self.simulation.copy_cells())
    }

    fn load(&mut self, cells: &Tiles, generation: u64) {
        let outcome = self.simulation.replace(Rect::PLANE, cells);
        self.keeping_error(outcome);
        self.simulation.set_generation(generation);
    }

    fn advance(&mut self, generations: u64) {
        let outcome = self.simulation.advance(generations);
        self.keeping_error(outcome);
    }

    fn clusters(&self, envelope: &Envelope, widest: u64) -> impl Iterator<Item = Cluster> {
        envelope.parts(self.simulation.rule().range()).map(move |part| {
            let is_narrow = part.bounds.width().max(part.bounds.height()) <= widest;
            let mut cells: Vec<Point> = part.first.iter().filter(|_| is_narrow).map(|&(cell, _)| cell).collect();
            cells.sort_unstable();
            Cluster { bounds: part.bounds, cells }
        })
    }
}

impl Plane for LongRangePlane {
    type Envelope = Envelope;

    fn generation(&self) -> u64 {
        self.simulation.generation()
    }

    fn population(&self) -> u64 {
        self.keeping_error(self.simulation.count_with_marks()) as u64
    }

    fn cells(&self) -> Vec<Point> {
        self.tiles().into_rows().collect()
    }

    fn start(&mut self, cells: &[Point], generation: u64) {
        self.load(&cells.iter().copied().collect(), generation);
    }

    fn start_from_bitmap(&mut self, cells: &Bitmap, generation: u64) {
        let mut tiles = Tiles::default();
        tiles.or_bitmap(cells);
        self.load(&tiles, generation);
    }

    fn step(&mut self) {
        self.advance(1);
    }

    fn pass(&mut self) {
        self.advance(DEPTH);
    }

    fn begin_envelope(&self, envelope: &mut Envelope) {
        *envelope = Envelope::starting_with(self.tiles());
    }

    fn record(&mut self, passes: u64, envelope: &mut Envelope) {
        for _ in 0..passes * DEPTH {
            self.step();
            envelope.add(&self.tiles());
        }
    }

    fn clusters_in(&self, zone: Rect, envelope: &mut Envelope, widest: u64) -> Vec<Cluster> {
        self.clusters(envelope, widest).filter(|cluster| cluster.bounds.intersection(zone).is_some()).collect()
    }

    fn clusters_at(&self, seeds: &[Point], envelope: &mut Envelope, widest: u64) -> Vec<Cluster> {
        let seeds: Tiles = seeds.iter().copied().collect();
        self.clusters(envelope, widest)
            .filter(|cluster| cluster.cells.iter().any(|&cell| seeds.state(cell) > 0))
            .collect()
    }

    fn check(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }
}
