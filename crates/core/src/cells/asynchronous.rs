//! Reads cells without blocking, from a source that may have to download them from a GPU.

use std::{future::ready, pin::Pin};

use super::{Bitmap, Cells, Summary, Tree};
use crate::{Point, Rect, Result};

/// The result of a read, once it arrives. It is not `Send`, because a browser's GPU handles are not.
pub type CellFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// A source of cells whose reads are futures. Every [`Cells`] is also such a source, and answers at once.
pub trait AsyncCells {
    /// Lists rectangles that cover the live cells of `region`. They may overlap, and may lie outside it.
    fn fetch_occupied(&self, region: Rect) -> CellFuture<'_, Vec<Rect>>;

    /// Reads several rectangles, which on a GPU takes one round trip.
    fn fetch_all<'a>(&'a self, rects: &'a [Rect]) -> CellFuture<'a, Vec<Bitmap>>;

    /// Reads one rectangle, which must be small enough to hold as a bitmap.
    fn fetch(&self, rect: Rect) -> CellFuture<'_, Bitmap> {
        Box::pin(async move { Ok(self.fetch_all(&[rect]).await?.remove(0)) })
    }

    /// Computes the population, bounds and digest of all the cells.
    fn fetch_summary(&self) -> CellFuture<'_, Summary>;

    /// Returns all the cells as a quadtree, if the source stores them as one.
    fn fetch_tree(&self) -> CellFuture<'_, Option<Tree>> {
        Box::pin(ready(Ok(None)))
    }
}

impl<T: Cells> AsyncCells for T {
    fn fetch_occupied(&self, region: Rect) -> CellFuture<'_, Vec<Rect>> {
        Box::pin(ready(self.occupied_in(region)))
    }

    fn fetch_all<'a>(&'a self, rects: &'a [Rect]) -> CellFuture<'a, Vec<Bitmap>> {
        Box::pin(ready(self.read_all(rects)))
    }

    fn fetch_summary(&self) -> CellFuture<'_, Summary> {
        Box::pin(ready(self.summary()))
    }

    fn fetch_tree(&self) -> CellFuture<'_, Option<Tree>> {
        Box::pin(ready(self.tree()))
    }
}

/// A view of a source of cells in which every cell is moved by `offset`.
pub struct Moved<'a> {
    pub cells: &'a dyn AsyncCells,
    pub offset: Point,
}

impl Moved<'_> {
    fn is_in_place(&self) -> bool {
        self.offset == Point::new(0, 0)
    }
}

impl AsyncCells for Moved<'_> {
    fn fetch_occupied(&self, region: Rect) -> CellFuture<'_, Vec<Rect>> {
        Box::pin(async move {
            // Translating `region` to the source's coordinates could overflow, so with a non-zero offset the source is
            // asked about the whole plane.
            let occupied = self.cells.fetch_occupied(if self.is_in_place() { region } else { Rect::PLANE }).await?;
            Ok(occupied.into_iter().map(|rect| rect.moved(self.offset.x, self.offset.y)).collect())
        })
    }

    fn fetch_all<'a>(&'a self, rects: &'a [Rect]) -> CellFuture<'a, Vec<Bitmap>> {
        Box::pin(async move {
            let unmoved: Vec<Rect> = rects.iter().map(|rect| rect.moved(-self.offset.x, -self.offset.y)).collect();
            Ok(self.cells.fetch_all(&unmoved).await?.into_iter().map(|bitmap| bitmap.moved(self.offset)).collect())
        })
    }

    fn fetch_summary(&self) -> CellFuture<'_, Summary> {
        if self.is_in_place() { self.cells.fetch_summary() } else { Box::pin(Summary::fetch_from(self, Rect::PLANE)) }
    }

    fn fetch_tree(&self) -> CellFuture<'_, Option<Tree>> {
        if self.is_in_place() { self.cells.fetch_tree() } else { Box::pin(ready(Ok(None))) }
    }
}

/// A two-state view of LifeHistory or LifeSuper cells, in which the odd states are alive.
pub struct OddCells<'a>(pub &'a dyn AsyncCells);

impl AsyncCells for OddCells<'_> {
    fn fetch_occupied(&self, region: Rect) -> CellFuture<'_, Vec<Rect>> {
        self.0.fetch_occupied(region)
    }

    fn fetch_all<'a>(&'a self, rects: &'a [Rect]) -> CellFuture<'a, Vec<Bitmap>> {
        Box::pin(async { Ok(self.0.fetch_all(rects).await?.iter().map(|all| all.plane(0).into_owned()).collect()) })
    }

    fn fetch_summary(&self) -> CellFuture<'_, Summary> {
        Box::pin(Summary::fetch_from(self, Rect::PLANE))
    }
}
