//! A sparse set of cells.

use std::collections::BTreeMap;

use super::{AsyncCells, Bitmap, Cells, Strips, Summary, set_bits};
use crate::{Point, Rect, Result};

type Tile = [u64; 64];

/// A set of cells in tiles of 64×64. Empty tiles are never stored, so equal sets compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tiles {
    /// The key is the tile's (row, column).
    tiles: BTreeMap<(i64, i64), Box<Tile>>,
    /// This map has a state byte for each cell of every tile that contains a state above 1. States 0 and 1 are both
    /// stored as 0, and `tiles` tells them apart.
    states: BTreeMap<(i64, i64), Box<[u8; 4096]>>,
}

impl Tiles {
    pub fn copy_of(cells: &(impl Cells + ?Sized), region: Rect) -> Result<Self> {
        pollster::block_on(Self::fetch_from(cells, region))
    }

    /// Copies the cells inside `region` from a source that may be on a GPU.
    pub async fn fetch_from(cells: &(impl AsyncCells + ?Sized), region: Rect) -> Result<Self> {
        let (mut copy, mut strips) = (Self::default(), Strips::new(cells, region, 0).await?);
        while let Some(strip) = strips.next().await? {
            strip.bitmaps.iter().for_each(|bitmap| copy.or_bitmap(bitmap));
        }
        Ok(copy)
    }

    /// Estimates the memory that the tiles take, including the overhead of the map.
    pub fn bytes(&self) -> usize {
        self.tiles.len() * (size_of::<Tile>() + 48) + self.states.len() * 4096
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Returns how many tiles have a cell in a state above 1.
    pub fn state_tile_count(&self) -> usize {
        self.states.len()
    }

    /// ORs a word into the 64 cells from `start` rightwards, and returns whether any cell came to life.
    #[inline]
    pub fn or_word(&mut self, start: Point, word: u64) -> bool {
        let spread = u128::from(word) << (start.x & 63);
        let mut added = false;
        for (column, part) in [(start.x >> 6, spread as u64), ((start.x >> 6) + 1, (spread >> 64) as u64)] {
            if part != 0 {
                let row = &mut self.tile_mut(start.y >> 6, column)[(start.y & 63) as usize];
                added |= part & !*row != 0;
                *row |= part;
            }
        }
        added
    }

    pub fn or_bitmap(&mut self, bitmap: &Bitmap) {
        for block in bitmap.rect().blocks(Point::new(0, 0), 64, 64).cells() {
            let words: Tile =
                std::array::from_fn(|row| bitmap.word(Point::new(block.x * 64, block.y * 64 + row as i64)));
            if words != [0; 64] {
                self.tile_mut(block.y, block.x).iter_mut().zip(words).for_each(|(row, word)| *row |= word);
            }
        }
        if bitmap.has_states() {
            bitmap.live_states().for_each(|(cell, state)| self.raise_state(cell, state));
        }
    }

    /// Sets a horizontal run of cells, which must lie within one tile, to a state above 1.
    pub fn set_run(&mut self, start: Point, length: i64, state: u8) {
        self.or_word(start, super::low_bits(length));
        let states = self.states.entry((start.y >> 6, start.x >> 6)).or_insert_with(|| Box::new([0; 4096]));
        states[(64 * (start.y & 63) + (start.x & 63)) as usize..][..length as usize].fill(state);
    }

    fn raise_state(&mut self, cell: Point, state: u8) {
        if state > 1 {
            let states = self.states.entry((cell.y >> 6, cell.x >> 6)).or_insert_with(|| Box::new([0; 4096]));
            let stored = &mut states[(64 * (cell.y & 63) + (cell.x & 63)) as usize];
            *stored = state.max(*stored);
        }
    }

    pub fn state(&self, cell: Point) -> u8 {
        let (key, x, y) = ((cell.y >> 6, cell.x >> 6), (cell.x & 63) as usize, (cell.y & 63) as usize);
        let bit = self.tiles.get(&key).map_or(0, |tile| (tile[y] >> x & 1) as u8);
        self.states.get(&key).map_or(bit, |states| states[64 * y + x].max(bit))
    }

    /// Returns the live cells with their states, tile by tile.
    pub fn live_states(&self) -> impl Iterator<Item = (Point, u8)> {
        self.tiles.iter().flat_map(|(&key, tile)| {
            let states = self.states.get(&key);
            let cells = Self::words_of(key, tile)
                .flat_map(|(start, word)| set_bits(word).map(move |bit| start.moved(bit as i64, 0)));
            cells.map(move |cell| {
                (cell, states.map_or(1, |states| states[(64 * (cell.y & 63) + (cell.x & 63)) as usize].max(1)))
            })
        })
    }

    /// Returns the highest state of any cell, or 1 if the set is empty.
    pub fn highest_state(&self) -> u8 {
        self.states.values().flat_map(|states| states.iter().copied()).fold(1, u8::max)
    }

    fn higher_states((row, column): (i64, i64), states: &[u8; 4096]) -> impl Iterator<Item = (Point, u8)> {
        let cells = Rect::spanning(0..64, 0..64).moved(64 * column, 64 * row).cells();
        cells.zip(states.iter().copied()).filter(|&(_, state)| state > 1)
    }

    fn tile_mut(&mut self, row: i64, column: i64) -> &mut Tile {
        self.tiles.entry((row, column)).or_insert_with(|| Box::new([0; 64]))
    }

    fn words_of(key: (i64, i64), tile: &Tile) -> impl Iterator<Item = (Point, u64)> {
        let words = tile.iter().zip(key.0 * 64..).map(move |(&word, y)| (Point::new(key.1 * 64, y), word));
        words.filter(|&(_, word)| word != 0)
    }

    /// Returns the non-zero words with their positions, tile by tile.
    pub fn live_words(&self) -> impl Iterator<Item = (Point, u64)> {
        self.tiles.iter().flat_map(|(&key, tile)| Self::words_of(key, tile))
    }

    pub fn live_cells(&self) -> impl Iterator<Item = Point> {
        self.live_words().flat_map(|(start, word)| set_bits(word).map(move |bit| start.moved(bit as i64, 0)))
    }

    /// Returns the live cells row by row, and frees the tiles as it goes.
    pub fn into_rows(self) -> impl Iterator<Item = Point> {
        let mut tiles = self.tiles.into_iter().peekable();
        let strip = move || {
            let row = tiles.peek()?.0.0;
            Some(std::iter::from_fn(|| tiles.next_if(|(key, _)| key.0 == row)).collect::<Vec<_>>())
        };
        std::iter::from_fn(strip).flat_map(|strip| {
            (0..64).flat_map(move |y| {
                let cells = |&((row, column), ref tile): &((i64, i64), Box<Tile>)| {
                    set_bits(tile[y]).map(move |x| Point::new(64 * column + x as i64, 64 * row + y as i64))
                };
                strip.iter().flat_map(cells).collect::<Vec<_>>()
            })
        })
    }

    pub fn count(&self) -> u64 {
        self.live_words().map(|(_, word)| u64::from(word.count_ones())).sum()
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.occupied().into_iter().reduce(|a, b| a.union(b))
    }
}

impl Cells for Tiles {
    fn occupied(&self) -> Vec<Rect> {
        let bounds = |(row, column): (i64, i64), tile: &Tile| {
            let columns = tile.iter().fold(0, |all, word| all | word);
            let (top, bottom) = (tile.iter().position(|&word| word != 0)?, tile.iter().rposition(|&word| word != 0)?);
            let inside = Rect::spanning(
                columns.trailing_zeros().into()..64 - i64::from(columns.leading_zeros()),
                top as i64..bottom as i64 + 1,
            );
            Some(inside.moved(column * 64, row * 64))
        };
        self.tiles.iter().filter_map(|(&key, tile)| bounds(key, tile)).collect()
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(rect);
        let blocks = rect.blocks(Point::new(0, 0), 64, 64);
        for row in blocks.rows() {
            for (&key, tile) in self.tiles.range((row, blocks.left)..(row, blocks.right)) {
                Self::words_of(key, tile).for_each(|(start, word)| bitmap.or_word(start, word));
            }
            for (&key, states) in self.states.range((row, blocks.left)..(row, blocks.right)) {
                Self::higher_states(key, states).for_each(|(cell, state)| bitmap.set_live(cell, state));
            }
        }
        Ok(bitmap)
    }

    fn summary(&self) -> Result<Summary> {
        let mut summary = Summary::default();
        self.live_words().for_each(|(start, word)| summary.add_row(start, &[word]));
        self.states.iter().for_each(|(&key, states)| summary.digest.add_states(Self::higher_states(key, states)));
        Ok(summary)
    }
}

impl FromIterator<Point> for Tiles {
    fn from_iter<I: IntoIterator<Item = Point>>(cells: I) -> Self {
        let mut tiles = Self::default();
        for cell in cells {
            tiles.or_word(cell, 1);
        }
        tiles
    }
}

impl FromIterator<(Point, u8)> for Tiles {
    fn from_iter<I: IntoIterator<Item = (Point, u8)>>(cells: I) -> Self {
        let mut tiles = Self::default();
        for (cell, state) in cells.into_iter().filter(|&(_, state)| state > 0) {
            tiles.or_word(cell, 1);
            tiles.raise_state(cell, state);
        }
        tiles
    }
}
