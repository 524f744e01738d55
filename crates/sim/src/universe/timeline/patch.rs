//! A patch is the unit of an edit: a rectangle and its new contents.

use gigalife_core::{
    Rect, Result,
    cells::{AsyncCells, Bitmap, Cells, Soup, Tiles},
};

use crate::universe::Universe;

pub enum Paint {
    /// A bitmap of the whole rectangle. Prefer this for an edit of many rectangles, since applying any other `Paint`
    /// first asks the engine which parts of the universe are occupied.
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
    pub(super) async fn apply(&self, universe: &mut Universe) -> Result<()> {
        match &self.paint {
            Paint::Bitmap(bitmap) => universe.write(bitmap).await,
            Paint::Cells(cells) => universe.replace(self.rect, cells).await,
            &Paint::Soup(soup) if Some(self.rect) == universe.topology().grid() => universe.fill(soup).await,
            &Paint::Soup(soup) => universe.replace(self.rect, &SoupIn(soup, self.rect)).await,
        }
    }

    /// Copies the cells that this rectangle of an edit would overwrite, for undo. Returns `None` if the copy would
    /// exceed `most` cells, unless the edit is a bitmap, which is as large as its copy anyway.
    pub(super) async fn covered(&self, universe: &Universe, most: u128) -> Result<Option<Self>> {
        let rect = self.rect;
        if let Paint::Bitmap(_) = self.paint {
            return Ok(Some(Self { rect, paint: Paint::Bitmap(universe.fetch(rect).await?) }));
        }
        if rect.area() > most && universe.occupied_area(rect).await > most {
            return Ok(None);
        }
        Ok(Some(Self { rect, paint: Paint::Cells(Tiles::fetch_from(universe, rect).await?) }))
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.paint {
            Paint::Bitmap(bitmap) => bitmap.bytes(),
            Paint::Cells(cells) => cells.bytes(),
            Paint::Soup(_) => 0,
        }
    }
}
