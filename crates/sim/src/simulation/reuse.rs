//! Another universe from one that is set up already: by refilling it, or by copying it.

use gigalife_core::{
    Error, Rect, Result,
    cells::{CellSet, Soup, Tiles},
    format::{Header, ReadOptions},
};

use super::Simulation;
use crate::{Input, Pattern};

impl Simulation {
    /// Starts again at generation 0, from the cells that [`Builder::soup`](crate::Builder::soup) would give. If it
    /// was built with a soup's size, the soup keeps to that.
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
    pub fn refill_with_soup(&mut self, density: f64, seed: u64) -> Result<()> {
        let soup = Soup { patch: self.soup.and_then(|soup| soup.patch), ..Soup::new(density, seed)? };
        if soup.patch.or(self.topology().grid()).is_none() {
            return Err(Error::invalid("a soup needs a bounded grid to fill, or a size of its own"));
        }
        self.soup = Some(soup);
        self.describe_as(Header::default());
        self.fill(soup)
    }

    /// Starts again from a pattern, at its generation, placed as [`Builder::pattern`](crate::Builder::pattern) places
    /// it. The rule, the grid and the engine stay. If the pattern is refused, so do the cells.
    pub fn refill(&mut self, pattern: impl Into<Input>) -> Result<()> {
        let (input, rule) = (pattern.into(), self.rule());
        let (name, rule_path) = (input.name(), self.settings.rule_path.clone());
        let options = ReadOptions { rule: Some(rule), has_grid: true, rule_path, keeps_marks: true, inverts: false };
        let pattern = input.read(options).map_err(|error| error.about(name))?;
        let drops_marks = pattern.has_marks() && rule.states() == 2;
        let Pattern { header, cells, mut notes } = pattern;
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
        self.replace(Rect::PLANE, &Tiles::default())?;
        self.describe_as(header);
        self.notes.extend(notes);
        self.put(cells.as_cells(), offset)
    }

    fn describe_as(&mut self, Header { name, comments, generation, .. }: Header) {
        self.header = Header { name, comments, generation, ..self.header };
    }

    /// A copy with the same options, which goes its own way. It fails if there is no room for one.
    pub fn try_clone(&self) -> Result<Self> {
        let mut builder = Self::builder().rule(self.rule()).topology(self.topology());
        builder.settings = self.settings.clone();
        let copy = builder.build()?.with_cells_of(self)?;
        Ok(Self { soup: self.soup, notes: self.notes.clone(), ..copy })
    }
}
