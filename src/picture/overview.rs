//! Counts of the whole universe, made a strip at a time so that the window stays responsive.

use std::time::{Duration, Instant};

use super::Image;
use crate::{
    Census, Point, Rect, Result, Simulation,
    cells::{Cells, Raster},
    pace::Pace,
};

/// Blocks along the longer side, at most. Closer views are counted directly, at a cost that this bounds.
const MOST_BLOCKS: u64 = 2048;
const FINEST_LEVEL: u32 = 4;
const MINIMAP_SIDE: u64 = 128;

/// Up to this many cells, exact bounds are cheap enough to find for every overview.
const EXACT_BOUNDS: u128 = 1 << 22;

/// An overview being counted. The universe must not change meanwhile.
pub struct Counting {
    revision: u64,
    area: Rect,
    raster: Raster,
    next_row: i64,
    cost: Duration,
}

pub struct Overview {
    /// The viewer's count of changes when this was made.
    pub revision: u64,
    pub generation: u64,
    pub population: u64,
    /// Holds the live cells: exactly if they are near one another, or else to within a block.
    pub live: Option<Rect>,
    pub cost: Duration,
    pub minimap: Image,
    /// The cells that the minimap spans.
    pub minimap_area: Rect,
    /// Each twice as coarse as the one before.
    pyramid: Vec<Raster>,
}

impl Counting {
    pub fn start(simulation: &Simulation, revision: u64, with_changes: bool) -> Self {
        let topology = simulation.topology();
        let live = || simulation.occupied().into_iter().reduce(|a, b| a.union(b));
        let area = topology.grid().or_else(live).unwrap_or(Rect::cell(Point::new(0, 0)));
        let side = area.width().max(area.height());
        let coarsening = |most: u64| side.div_ceil(most).next_power_of_two().ilog2();
        let level = coarsening(MOST_BLOCKS).max(FINEST_LEVEL.min(coarsening(MINIMAP_SIDE)));
        let blocks = area.blocks(topology.origin(), 1 << level, 1 << level);
        let raster = Raster::new(topology.origin(), level, blocks, with_changes);
        Self { revision, area, raster, next_row: blocks.top, cost: Duration::ZERO }
    }

    /// Counts one more strip, and says whether that was the last. `pace` is in cells.
    pub fn work(&mut self, simulation: &Simulation, pace: &mut Pace) -> Result<bool> {
        let (started, &Raster { origin, level, blocks, .. }) = (Instant::now(), &self.raster);
        // The sparse engine's work follows its tiles, however large the area.
        let cells_per_row = if simulation.engine().abilities().is_sparse {
            1 << 20
        } else {
            self.area.width().saturating_mul(self.area.height().min(1 << level))
        };
        let rows = (pace.units() / cells_per_row).clamp(1, blocks.bottom.abs_diff(self.next_row));
        let mut strip = Raster::new(
            origin,
            level,
            Rect::spanning(blocks.columns(), self.next_row..self.next_row + rows as i64),
            self.raster.changed.is_some(),
        );
        simulation.count_into(&mut strip)?;
        self.raster.add_raster(&strip);
        self.next_row += rows as i64;
        pace.record(rows.saturating_mul(cells_per_row), started.elapsed());
        self.cost += started.elapsed();
        Ok(self.next_row == blocks.bottom)
    }

    pub fn finish(self, simulation: &Simulation) -> Result<Overview> {
        let (started, extent) = (Instant::now(), simulation.topology().extent());
        let mut live = self.raster.live_bounds(extent).and_then(|live| live.intersection(self.area));
        if let Some(rough) = live.filter(|live| simulation.topology().grid().is_some() && live.area() <= EXACT_BOUNDS) {
            live = Census::of_region(simulation, rough)?.bounds;
        }
        let population = self.raster.live.iter().map(|&count| u64::from(count)).sum();
        let mut pyramid = vec![self.raster];
        while let Some(finer) =
            pyramid.last().filter(|raster| raster.blocks.width().max(raster.blocks.height()) > MINIMAP_SIDE)
        {
            let mut coarser = Raster::new(
                finer.origin,
                finer.level + 1,
                finer.blocks.blocks(Point::new(0, 0), 2, 2),
                finer.changed.is_some(),
            );
            coarser.add_raster(finer);
            pyramid.push(coarser);
        }
        let coarsest = &pyramid[pyramid.len() - 1];
        let (minimap, minimap_area) = (Image::of(coarsest), coarsest.cells_within(Rect::PLANE).unwrap_or(self.area));
        let cost = self.cost + started.elapsed();
        Ok(Overview {
            revision: self.revision,
            generation: simulation.generation(),
            population,
            live,
            cost,
            minimap,
            minimap_area,
            pyramid,
        })
    }
}

impl Overview {
    /// The counts from which those of this level can be added up.
    pub fn source_for(&self, level: u32, with_changes: bool) -> Option<&Raster> {
        self.pyramid.iter().rfind(|raster| raster.level <= level && (raster.changed.is_some() || !with_changes))
    }
}
