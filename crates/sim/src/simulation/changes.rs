//! How the rest of the crate changes a simulation's cells, other than by stepping.

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{Bitmap, Cells, Moved, Soup, Tiles, Tree, occupied_strips, tree::Side},
    format::Header,
    memory,
};
use gigalife_cpu::Snapshot;

use super::Simulation;

/// Writing this many cells costs less than finding where a large universe is occupied.
const SMALL_REGION: u128 = 64 * 64;

/// A larger region of a tree is cleared by cutting the tree, and not tile by tile.
const LARGE_REGION: u128 = 1 << 26;

impl Simulation {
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

    /// Says which generation the cells are of, once they have been replaced with those of another.
    pub(crate) fn set_generation(&mut self, generation: u64) {
        self.header.generation = generation;
    }

    /// Goes back, or forward, to a snapshot.
    #[doc(hidden)]
    pub fn restore(&mut self, snapshot: &Snapshot, generation: u64) -> Result<()> {
        self.note_change();
        snapshot.tree().map_or(Ok(()), |tree| self.get_ready_for(tree))?;
        let is_remote = matches!(snapshot, Snapshot::Remote(_));
        if is_remote && self.split().is_none() {
            return Err(Error::invalid("the cells of a universe that ranks hold cannot move to one process"));
        }
        if is_remote || self.split().is_none() && snapshot.layout() == self.backend.stepper.layout() {
            self.backend.edit(|engine| engine.restore(snapshot))?;
        } else {
            // Another engine took it, as when the CPU carries on for a GPU that is gone.
            self.replace(Rect::PLANE, &Tiles::default())?;
            snapshot.bitmaps(self.topology()).try_for_each(|bitmap| self.add_bitmap(&bitmap))?;
        }
        self.set_generation(generation);
        Ok(())
    }

    /// Refuses at once a tree that the engine could never hold, unless it may choose another.
    pub(super) fn get_ready_for(&mut self, tree: &Tree) -> Result<()> {
        let (highest, rule) = (tree.highest_state(), self.rule());
        if u16::from(highest) >= rule.states() {
            let last = rule.states() - 1;
            return Err(Error::invalid(format!(
                "a cell is in state {highest}, and the rule {rule} has only the states 0 to {last}"
            )));
        }
        self.choose_engine_for(tree)?;
        let (abilities, summary) = (self.engine().abilities(), tree.summary());
        let (bytes, limit) = match self.topology().grid() {
            _ if abilities.is_tree => return Ok(()),
            // The least that tiles could take.
            _ if abilities.is_sparse => {
                ((4 * u128::from(summary.runs)).max(64 * u128::from(summary.tiles)), self.settings.tiled.memory_limit)
            }
            // The engine has found room for the whole of it.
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

    /// An empty simulation takes the cells, the generation and the comments of another on the same grid.
    #[doc(hidden)]
    pub fn with_cells_of(mut self, other: &Self) -> Result<Self> {
        self.header = Header { rule: self.header.rule, ..other.header.clone() };
        self.restore(&other.snapshot()?, other.generation())?;
        Ok(self)
    }

    /// Goes on with the engine of an empty simulation that has the same rule and grid. After an error this one
    /// is as it was.
    #[doc(hidden)]
    pub fn move_to(&mut self, empty: Self) -> Result<()> {
        let moved = empty.with_cells_of(self)?;
        *self = Self { soup: self.soup, stepping_time: self.stepping_time, earlier_stats: self.stats(), ..moved };
        Ok(())
    }

    /// Replaces all the cells. A soup with no patch needs a bounded grid.
    #[doc(hidden)]
    pub fn fill(&mut self, soup: Soup) -> Result<()> {
        let extent = self.topology().extent();
        let rect = soup.patch.unwrap_or(extent);
        if rect != extent {
            self.replace(extent, &Tiles::default())?;
        }
        self.note_change();
        self.is_fresh_soup = self.soup == Some(soup);
        self.backend.edit(|engine| engine.fill(rect, soup))
    }

    /// Makes `region` hold just those of `cells` that lie in it, with work only where either is occupied.
    #[doc(hidden)]
    pub fn replace(&mut self, region: Rect, cells: &dyn Cells) -> Result<()> {
        let Some(region) = region.intersection(self.topology().extent()) else { return Ok(()) };
        if region.area() <= SMALL_REGION {
            return self.write(&cells.read(region)?);
        }
        if region.area() > LARGE_REGION
            && let Some(tree) = self.tree()?
        {
            let parts = cells.occupied_in(region)?;
            self.restore(&Snapshot::Tree(tree.cut(region, Side::Outside)), self.generation())?;
            return self.copy_from(cells, parts, region);
        }
        let occupied = [self.occupied_in(region)?, cells.occupied_in(region)?].concat();
        self.copy_from(cells, occupied, region)
    }

    /// Loads cells into an empty universe. The offset moves them onto its grid.
    pub(super) fn put(&mut self, cells: &dyn Cells, offset: Point) -> Result<()> {
        match cells.tree()? {
            Some(tree) if offset == Point::default() => self.restore(&Snapshot::Tree(tree), self.generation()),
            Some(tree) => {
                self.get_ready_for(&tree)?;
                tree.bitmaps().try_for_each(|bitmap| self.add_bitmap(&bitmap.moved(offset)))
            }
            None => {
                let moved = Moved { cells, offset };
                self.copy_from(&moved, moved.occupied_in(Rect::PLANE)?, self.topology().extent())
            }
        }
    }

    fn copy_from(&mut self, cells: &dyn Cells, parts: Vec<Rect>, region: Rect) -> Result<()> {
        let rects = occupied_strips(parts, region, 0).into_iter().flat_map(|(_, rects)| rects);
        rects.filter_map(|rect| rect.intersection(region)).try_for_each(|rect| self.write(&cells.read(rect)?))
    }

    /// Brings to life the cells of a bitmap that lie on the grid.
    pub(super) fn add_bitmap(&mut self, bitmap: &Bitmap) -> Result<()> {
        let Some(rect) = bitmap.rect().intersection(self.topology().extent()) else { return Ok(()) };
        let before = self.read(rect)?;
        self.write(&before.overlaid(bitmap))
    }

    /// Replaces a rectangle that lies on the grid.
    pub(super) fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        if bitmap.has_states() {
            let states = self.rule().states();
            let stray = bitmap.live_states().find(|&(_, state)| u16::from(state) >= states);
            stray.map_or(Ok(()), |(cell, state)| self.require_state(cell, state))?;
        }
        self.note_change();
        self.backend.edit(|engine| engine.write(bitmap))
    }

    fn note_change(&mut self) {
        self.is_fresh_soup = false;
        self.was_stepped = false;
        self.race.iter_mut().for_each(|race| race.end_trial());
    }
}
