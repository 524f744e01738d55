//! A patch is the unit of an edit: a rectangle and its new contents.

use gigalife_core::{
    Rect, Result,
    cells::{Bitmap, Cells, Soup, Tiles},
};

use crate::universe::Simulation;

pub enum Paint {
    /// A bitmap of the whole rectangle. This is the cheap kind for edits of many patches, since the other kinds first
    /// query where the universe is occupied.
    Bitmap(Bitmap),
    Cells(Tiles),
    Soup(Soup),
}

pub struct Patch {
    pub rect: Rect,
    pub paint: Paint,
}

/// A soup that fills a rectangle.
struct SoupIn(Soup, Rect);

impl Cells for SoupIn {
    fn occupied(&self) -> Vec<Rect> {
        vec![self.1]
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        let aligned = self.0.bitmap(self.1, rect);
        Ok(Bitmap::from_words(rect, |start| aligned.word(start)))
    }
}

impl Patch {
    pub(super) fn apply(&self, simulation: &mut Simulation) -> Result<()> {
        match &self.paint {
            Paint::Bitmap(bitmap) => simulation.write(bitmap),
            Paint::Cells(cells) => simulation.replace(self.rect, cells),
            &Paint::Soup(soup) if Some(self.rect) == simulation.topology().grid() => simulation.fill(soup),
            &Paint::Soup(soup) => simulation.replace(self.rect, &SoupIn(soup, self.rect)),
        }
    }

    /// Copies the cells that this patch would overwrite. Returns `None` if that takes over `most` cells, except for a
    /// bitmap patch, which is as large as its copy anyway.
    pub(super) fn covered(&self, simulation: &Simulation, most: u128) -> Result<Option<Self>> {
        let rect = self.rect;
        if let Paint::Bitmap(_) = self.paint {
            return Ok(Some(Self { rect, paint: Paint::Bitmap(simulation.read(rect)?) }));
        }
        if rect.area() > most && simulation.occupied_area(rect) > most {
            return Ok(None);
        }
        Ok(Some(Self { rect, paint: Paint::Cells(Tiles::copy_of(simulation, rect)?) }))
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.paint {
            Paint::Bitmap(bitmap) => bitmap.bytes(),
            Paint::Cells(cells) => cells.bytes(),
            Paint::Soup(_) => 0,
        }
    }
}
