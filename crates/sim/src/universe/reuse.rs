//! Reuses a universe's setup, by refilling it with new cells or by cloning it.

use gigalife_core::{
    Error, Rect, Result,
    cells::{CellSet, Soup, Tiles},
    format::{Header, ReadOptions},
};

use super::Universe;
use crate::{Input, Pattern};

impl Universe {
    /// Restarts at generation 0, from the cells that [`Builder::soup`](crate::Builder::soup) would give. If the
    /// simulation was built with a soup size, the new soup has that size too.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::Simulation;
    ///
    /// let mut life = Simulation::builder().torus(64, 64).build()?;
    /// for seed in 0..10 {
    ///     life.refill_with_soup(0.5, seed)?;
    ///     life.advance(100)?;
    ///     println!("{}", life.population()?);
    /// }
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn refill_with_soup(&mut self, density: f64, seed: u64) -> Result<()> {
        let soup = Soup { patch: self.soup.and_then(|soup| soup.patch), ..Soup::new(density, seed)? };
        if soup.patch.or(self.topology().grid()).is_none() {
            return Err(Error::invalid("a soup needs a bounded grid to fill, or a size of its own"));
        }
        self.soup = Some(soup);
        self.describe_as(Header::default());
        self.fill(soup).await
    }

    /// Restarts from a pattern at the pattern's generation, placed as by [`Builder::pattern`](crate::Builder::pattern).
    /// The rule, the grid and the engine stay the same. If the pattern is refused, the cells are unchanged.
    pub async fn refill(&mut self, pattern: impl Into<Input>) -> Result<()> {
        let (input, rule) = (pattern.into(), self.rule());
        let (name, rule_path) = (input.name(), self.settings.rule_path.clone());
        let options = ReadOptions { rule: Some(rule), has_grid: true, rule_path, keeps_marks: true, inverts: false };
        let pattern = input.read(options).map_err(|error| error.about(name))?;
        let drops_marks = pattern.has_marks() && rule.states() == 2;
        let Pattern { header, cells, notes } = pattern;
        let mut notes = notes.messages().to_vec();
        let cells = if drops_marks { cells.odd_cells()? } else { cells };
        let offset = header.placement.fitting_offset(cells.bounds(), self.topology().limits(), &mut notes)?;
        match &cells {
            CellSet::Tree(tree) => self.get_ready_for(tree)?,
            CellSet::Tiles(tiles) if u16::from(tiles.highest_state()) >= rule.states() => {
                let placed = tiles.live_states().map(|(cell, state)| (cell.moved(offset.x, offset.y), state));
                placed.into_iter().try_for_each(|(cell, state)| self.require_state(cell, state))?;
            }
            CellSet::Tiles(_) => {}
        }
        self.replace(Rect::PLANE, &Tiles::default()).await?;
        self.describe_as(header);
        self.notes.extend(notes);
        self.put(cells.as_cells(), offset).await
    }

    fn describe_as(&mut self, Header { name, comments, generation, .. }: Header) {
        self.header = Header { name, comments, generation, ..self.header };
    }

    /// Makes an independent copy with the same options. Fails if there is not enough memory.
    pub async fn try_clone(&self) -> Result<Self> {
        let mut builder = Self::builder().rule(self.rule()).topology(self.topology());
        builder.settings = self.settings.clone();
        let copy = builder.build_universe().await?.with_cells_of(self).await?;
        Ok(Self { soup: self.soup, notes: self.notes.clone(), ..copy })
    }
}
