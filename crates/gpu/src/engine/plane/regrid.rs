//! Moves the cells of the plane to another grid. The old grid is given up only once the new one holds them all, so a
//! move that fails, or whose future is dropped, loses nothing.

use std::sync::Arc;

use gigalife_core::{Error, ErrorKind, Message, Rect, Result, Topology, geometry::Edges, memory};
use gigalife_cpu::Stepper;

use super::GpuPlane;
use crate::engine::{
    GpuEngine, Options,
    bands::{require_memory, texture_bytes},
};

/// The memory that a card is taken to have if its driver does not say, and no limit is set.
const MODEST_CARD: u64 = 4 << 30;

/// Whether the cells on the old grid go to the new one, or are about to be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OldCells {
    Kept,
    Dropped,
}

/// Rewords an error about a grid that is too large, to say that the pattern has outgrown this engine. Another engine
/// may still be able to hold it.
fn outgrown(cause: Error) -> Error {
    if cause.kind() != ErrorKind::Limit {
        return cause;
    }
    let mut error = Error::limit(Message::from("the pattern has outgrown the gpu engine: ") + cause.message().clone())
        .with_advice("the sparse engine needs no memory for empty space");
    error.is_outgrown = true;
    error
}

impl GpuPlane {
    /// Refuses up front a pattern whose bounding box is known not to fit.
    pub fn require_room(&self, bounds: Rect) -> Result<()> {
        let tightest = self.sizing.grids_for(self.topology.within_sides(bounds)).last().unwrap_or(bounds);
        self.checked_topology(tightest, 0).map(drop).map_err(outgrown)
    }

    /// The most bytes that an old grid and a new one may take together.
    fn texture_limit(&self) -> u128 {
        let adapter = &self.queue.gpu.adapter;
        if adapter.uses_host_memory() {
            return memory::budget(self.memory_limit).into();
        }
        adapter.memory().into_iter().chain(self.memory_limit).min().unwrap_or(MODEST_CARD).into()
    }

    /// The topology with which a grid engine stands in for this part of the plane. It is refused if its textures would
    /// not fit beside `held` bytes of others.
    fn checked_topology(&self, grid: Rect, held: u128) -> Result<Topology> {
        // Where the universe is unbounded, no cell ever reaches the edge of the grid that holds it, so that edge may
        // wrap or be dead. A torus has the fastest kernel, and only a strip with dead sides needs dead edges.
        let is_strip = self.topology != Topology::UNBOUNDED && self.topology.edges() == Edges::Dead;
        let of_size = if is_strip { Topology::bounded } else { Topology::torus };
        let topology = of_size(grid.width(), grid.height()).map_err(|error| Error::limit(error.message().clone()))?;

        let (planes, limit) = (self.rule.planes(), self.texture_limit());
        let bytes = texture_bytes(grid, planes);
        if held + bytes > limit {
            let [needed, held_bytes, limit] = [bytes, held, limit].map(memory::describe);
            let beside = if held > 0 { format!(" beside the old grid's {held_bytes}") } else { String::new() };
            let (width, height) = (grid.width(), grid.height());
            return Err(Error::limit(format!(
                "a {width}x{height} grid needs {needed} of memory{beside}, and the limit is {limit}"
            )));
        }
        require_memory(&self.queue.gpu, grid, planes)?;
        Ok(topology.cut_to(grid))
    }

    /// Moves to the roomiest grid round `cells` that fits in memory, unless the present grid suits them about as well.
    /// `added` is the number of cells that an edit is about to write.
    pub(super) async fn regrid(&mut self, cells: Rect, added: u128, old_cells: OldCells) -> Result<()> {
        let mut grids: Vec<Rect> = self.sizing.grids_for(cells).collect();
        // Moving needs the old grid and the new in memory together. So a grid that takes over half of the memory could
        // never be left for another of its size, and is a last resort.
        let (half, planes) = (self.texture_limit() / 2, self.rule.planes());
        let first_small = grids.iter().position(|&grid| texture_bytes(grid, planes) <= half);
        grids.drain(..first_small.unwrap_or(0));
        if self.options.regrids_every_pass {
            grids.drain(..grids.len() - 1);
        } else if let Some(present) = self.grid() {
            let worthwhile = grids.iter().take_while(|&&grid| self.sizing.is_worth_moving(present, grid, cells));
            grids.truncate(worthwhile.count());
        }
        let mut outcome = Ok(());
        for grid in grids {
            outcome = self.move_to(grid, added, old_cells).await.map_err(outgrown);
            if !outcome.as_ref().is_err_and(|error| error.is_outgrown) {
                break;
            }
        }
        outcome
    }

    /// Changes to the kernel that suits the cells once an edit has written `added` more, if that is another one. A
    /// pattern is loaded in pieces, and would otherwise keep the kernel for small grids that its first piece was given.
    pub(super) async fn refit_kernel(&mut self, added: u128) -> Result<()> {
        let suits = |plane: &Self, cells| plane.chosen_config == Some((plane.config_for)(cells));
        self.filled = self.filled.saturating_add(added);
        let Some(grid) = self.grid().filter(|_| !suits(self, self.filled)) else { return Ok(()) };
        // Edits may overlap, so the cells are counted before a move is made for them.
        self.filled = added + self.occupied().await?.iter().map(Rect::area).sum::<u128>();
        if suits(self, self.filled) {
            return Ok(());
        }
        // A change of kernel needs a second grid. If there is no room for one, the present kernel will do.
        self.chosen_config = Some((self.config_for)(self.filled));
        match self.move_to(grid, added, OldCells::Kept).await {
            Err(error) if error.kind() == ErrorKind::Limit => Ok(()),
            moved => moved,
        }
    }

    async fn move_to(&mut self, grid: Rect, added: u128, old_cells: OldCells) -> Result<()> {
        let held = self.grid().map_or(0, |old| texture_bytes(old, self.rule.planes()));
        let topology = self.checked_topology(grid, held)?;
        let source = self.engine.as_ref().filter(|_| old_cells == OldCells::Kept);
        let mut occupied = Vec::new();
        if let Some(source) = source {
            occupied.extend(source.occupied().await?.iter().filter_map(|rect| rect.intersection(grid)));
        }
        let filled = added + occupied.iter().map(Rect::area).sum::<u128>();
        let config = (self.config_for)(filled);
        let options =
            Options { fault: self.engine.as_ref().map_or(self.options.fault, |old| old.fault), ..self.options };
        let mut new = GpuEngine::new(Arc::clone(&self.queue), self.rule, topology, self.skips, config, options).await?;
        if let Some(source) = source {
            new.passes.edited(occupied.iter().map(|&rect| new.bands.flag_edited(rect)).sum());
            new.bands.copy_from(&source.bands, &occupied).await?;
        }
        self.earlier_tiles = self.tiles_stepped();
        (self.engine, self.chosen_config, self.filled) = (Some(new), Some(config), filled);
        Ok(())
    }
}
