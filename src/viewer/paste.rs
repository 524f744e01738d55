//! A pasted pattern, from when it floats until it is put down.

use super::{Transform, Viewer, messages::Command, reduce::reduce};
use crate::{
    Error, Pattern, Point, Rect, Result,
    cells::{Tiles, require_movable},
    format::Placement,
};

/// A pattern that follows the pointer until it is put down.
pub struct Floating {
    pub cells: Tiles,
    pub rect: Rect,
}

impl Viewer {
    /// How far the floating pattern is from its own coordinates, with its middle under the pointer.
    pub fn floating_offset(&self) -> Option<Point> {
        let (rect, camera) = (self.editor.floating.as_ref()?.rect, &self.view.camera);
        let middle = camera.position_at(self.editor.pointer.unwrap_or(camera.middle()));
        Some(Point::new(middle.x - rect.width() as i64 / 2 - rect.left, middle.y - rect.height() as i64 / 2 - rect.top))
    }

    pub(super) fn float(&mut self, pattern: Pattern) -> Result<()> {
        let rect = pattern.bounds().ok_or_else(|| Error::invalid("there is no live cell to paste"))?;
        require_movable(pattern.population())?;
        // This refuses what is larger than the grid.
        Placement::Fixed.fitting_offset(Some(rect), self.view.camera.topology().limits(), &mut Vec::new())?;
        let made_for = pattern.rule().filter(|&rule| rule != self.rule());
        let (mut notes, mut cells) = (pattern.notes, pattern.cells.into_tiles()?);
        notes.extend(reduce(&mut cells, made_for, self.rule()));
        let notes: String = notes.iter().map(|note| format!(" Note: {note}.")).collect();
        if cells.tile_count() == 0 {
            return Err(Error::invalid(format!("no cell is left to paste.{notes}")));
        }
        let rule = made_for.map_or(String::new(), |rule| format!(" It was made for {rule}."));
        self.say(format!("Click to place it. X, Y, < and > turn it, and Escape drops it.{rule}{notes}"));
        self.editor.floating = Some(Floating { cells, rect });
        self.view.has_gallery = false;
        Ok(())
    }

    pub(super) fn put_down(&mut self) -> Result<()> {
        let Some((floating, offset)) = self.editor.floating.as_ref().zip(self.floating_offset()) else { return Ok(()) };
        let placed =
            |(cell, state): (Point, u8)| Some((self.view.camera.cell_at(cell.moved(offset.x, offset.y))?, state));
        let cells: Option<Tiles> = floating.cells.live_states().map(placed).collect();
        self.send(Command::Place(cells.ok_or_else(|| Error::invalid("the pattern would reach off the grid there"))?));
        self.editor.floating = None;
        self.message = None;
        Ok(())
    }

    /// Turns the floating pattern, or else the selection.
    pub(super) fn transform(&mut self, transform: Transform) {
        match &mut self.editor.floating {
            Some(floating) => (floating.cells, floating.rect) = transform.apply(&floating.cells, floating.rect),
            None => self.send(Command::Transform(transform)),
        }
    }
}
