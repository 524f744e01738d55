//! Crate-internal edits of a universe's cells: restoring, filling, replacing and loading.

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{AsyncCells, Bitmap, Moved, Soup, Tiles, Tree, occupied_strips, tree::Side},
    format::Header,
    memory,
};
use gigalife_cpu::Snapshot;

use super::Universe;

/// A region of up to this many cells is simply overwritten, which is cheaper than finding its occupied parts.
const SMALL_REGION: u128 = 64 * 64;

/// On HashLife, a region of more cells than this is cleared by cutting the quadtree instead of tile by tile.
const LARGE_REGION: u128 = 1 << 26;

impl Universe {
    #[doc(hidden)]
    pub fn require_on_grid(&self, rect: Rect) -> Result<()> {
        let grid = self.topology().extent();
        if grid.covers(rect) {
            Ok(())
        } else {
            Err(Error::invalid(format!("the rectangle {rect} reaches off the grid, which is {grid}")))
        }
    }

    pub(super) fn require_state(&self, cell: Point, state: u8) -> Result<()> {
        let rule = self.rule();
        if u16::from(state) < rule.states() {
            return Ok(());
        }
        let last = rule.states() - 1;
        Err(Error::invalid(format!(
            "the cell at {cell} is in state {state}, and the rule {rule} has only the states 0 to {last}"
        )))
    }

    /// Sets the generation number without touching the cells.
    pub(crate) fn set_generation(&mut self, generation: u64) {
        self.header.generation = generation;
    }

    /// Replaces the cells with a snapshot's, and sets the generation.
    #[doc(hidden)]
    pub async fn restore(&mut self, snapshot: &Snapshot, generation: u64) -> Result<()> {
        self.note_change();
        snapshot.tree().map_or(Ok(()), |tree| self.get_ready_for(tree))?;
        let is_remote = matches!(snapshot, Snapshot::Remote(_));
        if is_remote && self.split().is_none() {
            return Err(Error::invalid("the cells of a universe that ranks hold cannot move to one process"));
        }
        if is_remote || self.split().is_none() && snapshot.layout() == self.backend.stepper.layout() {
            if let Err(error) = self.backend.edit(|engine| engine.restore(snapshot)).await {
                self.leave_full_card(error).await?;
                return Box::pin(self.restore(snapshot, generation)).await;
            }
        } else {
            // The snapshot is in another engine's layout, as when the CPU takes over from a lost GPU, so it is copied
            // as bitmaps.
            Box::pin(self.replace(Rect::PLANE, &Tiles::default())).await?;
            for bitmap in snapshot.bitmaps(self.topology()) {
                self.add_bitmap(&bitmap).await?;
            }
        }
        self.set_generation(generation);
        Ok(())
    }

    /// Checks that the engine can hold this quadtree, before any of it is loaded. If the engine is `auto`, it may first
    /// switch to HashLife.
    pub(super) fn get_ready_for(&mut self, tree: &Tree) -> Result<()> {
        let (highest, rule) = (tree.highest_state(), self.rule());
        if u16::from(highest) >= rule.states() {
            let last = rule.states() - 1;
            return Err(Error::invalid(format!(
                "a cell is in state {highest}, and the rule {rule} has only the states 0 to {last}"
            )));
        }
        self.choose_engine_for(tree)?;
        let (abilities, summary) = (self.engine().abilities(), tree.root_summary());
        if let Some(plane) = self.gpu_plane() {
            // `auto` needs no check here, since it moves the cells to the CPU if the GPU runs out of room.
            let bounds = summary.bounds().filter(|_| !self.chooses_engine());
            return bounds.map_or(Ok(()), |bounds| plane.require_room(bounds));
        }
        let (bytes, limit) = match self.topology().grid() {
            _ if abilities.is_tree => return Ok(()),
            // This is a lower bound on the memory that the quadtree needs once it is expanded into the sparse engine's
            // tiles.
            _ if abilities.is_sparse => {
                ((4 * u128::from(summary.runs)).max(64 * u128::from(summary.tiles)), self.settings.tiled.memory_limit)
            }
            // An engine that stores every cell of the grid has already allocated all that it needs.
            Some(_) => return Ok(()),
            None => (summary.population.saturating_mul(size_of::<Point>() as u128), None),
        };
        let limit = memory::budget(limit);
        if bytes <= limit.into() {
            return Ok(());
        }
        Err(Error::limit(format!(
            "the pattern is too large for the {} engine: {}, which needs over {} of memory, and the limit is {}. \
             The hashlife engine keeps it as a tree",
            self.engine(),
            summary.describe_size(),
            memory::describe(bytes),
            memory::describe(limit.into()),
        )))
    }

    /// Copies the cells, generation and comments of `other` into this empty universe, which has the same grid.
    #[doc(hidden)]
    pub async fn with_cells_of(mut self, other: &Self) -> Result<Self> {
        self.header = Header { rule: self.header.rule, ..other.header.clone() };
        self.restore(&other.snapshot().await?, other.generation()).await?;
        Ok(self)
    }

    /// Switches to the engine of `empty`, a universe with the same rule and grid. On an error nothing changes.
    #[doc(hidden)]
    pub async fn move_to(&mut self, empty: Self) -> Result<()> {
        let moved = empty.with_cells_of(self).await?;
        *self = Self { soup: self.soup, stepping_time: self.stepping_time, earlier_stats: self.stats(), ..moved };
        Ok(())
    }

    /// Replaces all the cells with a soup. If the soup has no rectangle of its own, it fills the grid, which must be
    /// finite.
    #[doc(hidden)]
    pub async fn fill(&mut self, soup: Soup) -> Result<()> {
        let extent = self.topology().extent();
        let rect = soup.patch.unwrap_or(extent);
        if rect != extent {
            self.replace(extent, &Tiles::default()).await?;
        }
        self.note_change();
        self.is_fresh_soup = self.soup == Some(soup);
        while let Err(error) = self.backend.edit(|engine| engine.fill(rect, soup)).await {
            self.leave_full_card(error).await?;
        }
        Ok(())
    }

    /// Replaces the contents of `region` with those of `cells`. Parts that are empty in both cost no work.
    pub(crate) async fn replace(&mut self, region: Rect, cells: &dyn AsyncCells) -> Result<()> {
        let Some(region) = region.intersection(self.topology().extent()) else { return Ok(()) };
        if region.area() <= SMALL_REGION {
            return self.write(&cells.fetch(region).await?).await;
        }
        if region.area() > LARGE_REGION
            && let Some(tree) = self.fetch_tree().await?
        {
            let parts = cells.fetch_occupied(region).await?;
            self.restore(&Snapshot::Tree(tree.cut(region, Side::Outside)), self.generation()).await?;
            return self.copy_from(cells, parts, region).await;
        }
        let occupied = [self.fetch_occupied(region).await?, cells.fetch_occupied(region).await?].concat();
        self.copy_from(cells, occupied, region).await
    }

    /// Loads cells into an empty universe, moved by `offset`.
    pub(super) async fn put(&mut self, cells: &dyn AsyncCells, offset: Point) -> Result<()> {
        match cells.fetch_tree().await? {
            Some(tree) if offset == Point::default() => self.restore(&Snapshot::Tree(tree), self.generation()).await,
            Some(tree) => {
                self.get_ready_for(&tree)?;
                for bitmap in tree.bitmaps() {
                    self.add_bitmap(&bitmap.moved(offset)).await?;
                }
                Ok(())
            }
            None => {
                let moved = Moved { cells, offset };
                self.copy_from(&moved, moved.fetch_occupied(Rect::PLANE).await?, self.topology().extent()).await
            }
        }
    }

    async fn copy_from(&mut self, cells: &dyn AsyncCells, parts: Vec<Rect>, region: Rect) -> Result<()> {
        let rects = occupied_strips(parts, region, 0).into_iter().flat_map(|(_, rects)| rects);
        for rect in rects.filter_map(|rect| rect.intersection(region)) {
            self.write(&cells.fetch(rect).await?).await?;
        }
        Ok(())
    }

    /// Overlays the bitmap's live cells on the universe, and ignores any that lie off the grid.
    pub(super) async fn add_bitmap(&mut self, bitmap: &Bitmap) -> Result<()> {
        let Some(rect) = bitmap.rect().intersection(self.topology().extent()) else { return Ok(()) };
        let before = self.fetch(rect).await?;
        self.write(&before.overlaid(bitmap)).await
    }

    /// Overwrites the bitmap's rectangle, which must lie on the grid.
    pub(super) async fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        if bitmap.has_states() {
            let states = self.rule().states();
            let stray = bitmap.live_states().find(|&(_, state)| u16::from(state) >= states);
            stray.map_or(Ok(()), |(cell, state)| self.require_state(cell, state))?;
        }
        self.note_change();
        while let Err(error) = self.backend.edit(|engine| engine.write(bitmap)).await {
            self.leave_full_card(error).await?;
        }
        Ok(())
    }

    fn note_change(&mut self) {
        self.is_fresh_soup = false;
        self.was_stepped = false;
        self.race.iter_mut().for_each(|race| race.end_trial());
    }
}
