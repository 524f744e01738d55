//! One bit plane of the universe: a hash map of the tiles that exist, and the geometry that places them.

use std::ops::Range;

use gigalife_core::{Point, Rect, Topology, cells::Bitmap, geometry::Edges};
use rustc_hash::FxHashMap;

use super::tile::{Rows, TILE_HEIGHT, Tile};
use crate::simd::{HALO, Row, TILE_WIDTH};

/// The part of a range of coordinates that falls within one tile.
#[derive(Clone, Copy)]
pub struct Segment {
    pub tile: i64,
    /// The first coordinate of this part of the range, relative to the start of the tile that contains it.
    pub offset: i64,
    /// The first coordinate of this part of the range, as the caller gave it. On a torus it may lie off the grid.
    pub start: i64,
    pub length: i64,
}

impl Segment {
    pub fn in_tile(&self) -> Range<i64> {
        self.offset..self.offset + self.length
    }
}

#[derive(Clone, Copy)]
pub struct Axis<const TILE: i64> {
    origin: i64,
    /// The grid's length along this axis, or `None` if the axis is infinite.
    length: Option<i64>,
    wraps: bool,
}

impl<const TILE: i64> Axis<TILE> {
    /// Cuts a range at the borders of tiles. Coordinates past a dead or twisted edge are left out.
    #[inline(always)]
    pub fn pieces(self, mut range: Range<i64>) -> impl Iterator<Item = Segment> + Clone {
        if let Some(length) = self.length.filter(|_| !self.wraps) {
            range = range.start.max(self.origin)..range.end.min(self.origin + length);
        }
        std::iter::from_fn(move || {
            let (start, mut local) = (range.start, range.start - self.origin);
            let mut length = Some(range.end - start).filter(|&left| left > 0)?;
            if let Some(side) = self.length {
                local = if (0..side).contains(&local) { local } else { local.rem_euclid(side) };
                length = length.min(side - local);
            }
            let (tile, offset) = (local.div_euclid(TILE), local.rem_euclid(TILE));
            length = length.min(TILE - offset);
            range.start += length;
            Some(Segment { tile, offset, start, length })
        })
    }
}

pub struct TileMap {
    pub topology: Topology,
    pub across: Axis<TILE_WIDTH>,
    pub down: Axis<TILE_HEIGHT>,
    /// The tiles, keyed by their column and row among tiles.
    pub tiles: FxHashMap<Point, Tile>,
    bytes: usize,
}

impl TileMap {
    pub fn new(topology: Topology) -> Self {
        let (origin, [width, height], wraps) =
            (topology.origin(), topology.sides(), topology.edges() == Edges::Wrapped);
        let across = Axis { origin: origin.x, length: width.map(|side| side as i64), wraps };
        let down = Axis { origin: origin.y, length: height.map(|side| side as i64), wraps };
        Self { topology, across, down, tiles: FxHashMap::default(), bytes: 0 }
    }

    /// The memory that the tiles occupy.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The keys of the tiles that a rectangle touches, as a rectangle in tile coordinates.
    pub fn keys(&self, rect: Rect) -> Rect {
        rect.blocks(self.topology.origin(), TILE_WIDTH, TILE_HEIGHT)
    }

    /// The position of a tile's top left stored cell, which lies in its left halo.
    #[inline(always)]
    pub fn corner(&self, key: Point) -> Point {
        self.topology.origin().moved(key.x * TILE_WIDTH - HALO, key.y * TILE_HEIGHT)
    }

    /// The rectangle of cells that a tile owns, without its halo.
    #[inline(always)]
    pub fn cells_of(&self, key: Point) -> Rect {
        let corner = self.corner(key);
        let whole = Rect::spanning(HALO..HALO + TILE_WIDTH, 0..TILE_HEIGHT).moved(corner.x, corner.y);
        self.topology.within_sides(whole)
    }

    pub fn live_bounds(&self, key: Point, rows: &Rows) -> Option<Rect> {
        let corner = self.corner(key);
        Some(rows.bounds()?.moved(corner.x, corner.y))
    }

    pub fn occupied(&self) -> impl Iterator<Item = Rect> {
        self.tiles.iter().filter_map(|(&key, tile)| self.live_bounds(key, &tile.rows))
    }

    /// The existing tiles that touch a rectangle. A huge rectangle costs no more than a scan of all the tiles.
    pub fn tiles_in(&self, rect: Rect) -> Vec<(Point, &Tile)> {
        let keys = self.keys(rect);
        if keys.area() < self.tiles.len() as u128 {
            keys.cells().filter_map(|key| Some((key, self.tiles.get(&key)?))).collect()
        } else {
            self.tiles.iter().map(|(&key, tile)| (key, tile)).filter(|&(key, _)| keys.contains(key)).collect()
        }
    }

    /// Applies `change` to a tile, creating the tile if it is missing and removing it if it ends up empty.
    pub fn update<T>(&mut self, key: Point, change: impl FnOnce(&mut Tile) -> T) -> T {
        use std::collections::hash_map::Entry;
        let mut entry = match self.tiles.entry(key) {
            Entry::Occupied(entry) => {
                self.bytes -= entry.get().bytes();
                entry
            }
            Entry::Vacant(entry) => entry.insert_entry(Tile::default()),
        };
        let outcome = change(entry.get_mut());
        if entry.get().rows.is_empty() && entry.get().previous.is_none() {
            entry.remove();
        } else {
            self.bytes += entry.get().bytes();
        }
        outcome
    }

    pub fn rows(&self, key: Point) -> &Rows {
        self.tiles.get(&key).map_or(const { &Rows::EMPTY }, |tile| &tile.rows)
    }

    /// Copies a rectangle into a bitmap. The function is inlined so that it uses its caller's instruction set.
    #[inline(always)]
    pub fn read(&self, rect: Rect) -> Bitmap {
        let mut bitmap = Bitmap::new(rect);
        for (key, tile) in self.tiles_in(rect) {
            self.draw(key, &tile.rows, &mut bitmap);
        }
        bitmap
    }

    /// Draws a tile's live cells onto a bitmap.
    #[inline(always)]
    pub fn draw(&self, key: Point, rows: &Rows, bitmap: &mut Bitmap) {
        let (corner, rect) = (self.corner(key), bitmap.rect());
        for (top, rows) in rows.runs((rect.top - corner.y).max(0)..(rect.bottom - corner.y).min(TILE_HEIGHT)) {
            for (row, y) in rows.iter().zip(top..) {
                bitmap.or_words(corner.moved(0, y), row.in_order());
            }
        }
    }

    /// Returns a copy of a tile's rows in which the area that `bitmap` covers is replaced.
    pub fn overwritten(&self, key: Point, bitmap: &Bitmap) -> Rows {
        let corner = self.corner(key);
        let mut rows = [Row::DEAD; TILE_HEIGHT as usize];
        self.tiles
            .get(&key)
            .into_iter()
            .flat_map(|tile| tile.rows.within(0..TILE_HEIGHT))
            .for_each(|(y, row)| rows[y as usize] = *row);
        if let Some(part) = self.cells_of(key).intersection(bitmap.rect()) {
            let part = part.moved(-corner.x, -corner.y);
            let mask = Row::mask(part.columns());
            for y in part.rows() {
                let written =
                    Row::interleaved(std::array::from_fn(|word| bitmap.word(corner.moved(64 * word as i64, y))));
                let row = &mut rows[y as usize];
                *row = row.zip(&row.zip(&written, |a, b| a ^ b).zip(&mask, |a, b| a & b), |a, b| a ^ b);
            }
        }
        let live = || rows.iter().zip(0..).filter(|&(row, _)| *row != Row::DEAD);
        let mut packed = Rows::default();
        packed.reset(live().count());
        live().for_each(|(&row, y)| packed.push(y, row));
        packed
    }
}
