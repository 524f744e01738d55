//! Where readers put cells: into a set, or on towards an engine as the set fills.

use crate::{
    cells::{Bitmap, Tiles, low_bits, strips},
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
};

/// A pattern in memory has at most this many 64×64 tiles, about 2.6 GiB: a full 131072² grid fits.
const MOST_TILES: u64 = 5_000_000;

/// Tiles that are gathered before they are passed on: 16 MiB.
const BATCH_TILES: usize = 1 << 15;

/// Brings a bitmap's live cells to life.
pub type Sink<'a> = &'a mut dyn FnMut(&Bitmap) -> Result<()>;

#[derive(Default)]
pub struct Collector<'a> {
    tiles: Tiles,
    sink: Option<Sink<'a>>,
}

impl<'a> Collector<'a> {
    pub fn streaming(sink: Sink<'a>) -> Self {
        Self { tiles: Tiles::default(), sink: Some(sink) }
    }

    /// Refuses, before any work, cells that are known to need too many tiles.
    pub fn expect_tiles(&self, count: u64) -> Result<()> {
        if self.sink.is_none() && count > MOST_TILES {
            return Err(Error::limit(format!(
                "the pattern is too large: it needs at least {count} tiles of 64x64 cells, and the limit is {MOST_TILES}"
            )));
        }
        Ok(())
    }

    /// True if any of the cells is new.
    #[inline]
    pub fn word(&mut self, start: Point, word: u64) -> Result<bool> {
        if word == 0 {
            return Ok(false);
        }
        let end = |bit: u32| Point::new(start.x.saturating_add(bit.into()), start.y);
        if !Rect::PLANE.contains(end(word.trailing_zeros())) || !Rect::PLANE.contains(end(word.ilog2())) {
            return Err(off_the_plane());
        }
        let is_new = self.tiles.or_word(start, word);
        self.make_room()?;
        Ok(is_new)
    }

    pub fn run(&mut self, start: Point, length: i64) -> Result<()> {
        self.expect_tiles(length as u64 / 64)?;
        for done in (0..length).step_by(64) {
            self.word(start.moved(done, 0), low_bits(length - done))?;
        }
        Ok(())
    }

    pub fn bitmap(&mut self, bitmap: &Bitmap) -> Result<()> {
        match &mut self.sink {
            Some(sink) => sink(bitmap),
            None => self.small_bitmap(bitmap),
        }
    }

    /// For one that is not worth passing on by itself.
    pub fn small_bitmap(&mut self, bitmap: &Bitmap) -> Result<()> {
        self.tiles.or_bitmap(bitmap);
        self.make_room()
    }

    #[inline]
    fn make_room(&mut self) -> Result<()> {
        if self.tiles.tile_count() < BATCH_TILES {
            return Ok(());
        }
        self.expect_tiles(self.tiles.tile_count() as u64)?;
        self.pass_on()
    }

    fn pass_on(&mut self) -> Result<()> {
        let Some(sink) = &mut self.sink else { return Ok(()) };
        let tiles = std::mem::take(&mut self.tiles);
        for strip in strips(&tiles, Rect::PLANE, 0) {
            for bitmap in &strip?.bitmaps {
                sink(bitmap)?;
            }
        }
        Ok(())
    }

    /// The cells that were not passed on.
    pub fn finish(mut self) -> Result<Tiles> {
        self.pass_on().map(|()| self.tiles)
    }
}

/// Gathers neighbouring cells into words, so that the collector is visited once for many.
#[derive(Default)]
pub struct RunBuffer {
    start: Point,
    word: u64,
}

impl RunBuffer {
    /// True if the collector got a new cell.
    #[inline]
    pub fn add(&mut self, collector: &mut Collector, start: Point, length: i64) -> Result<bool> {
        let offset = start.x.wrapping_sub(self.start.x);
        if start.y == self.start.y && (0..64).contains(&offset) && offset + length <= 64 {
            self.word |= low_bits(length) << offset;
            return Ok(false);
        }
        let is_new = self.flush(collector)?;
        if length > 64 {
            return collector.run(start, length).map(|()| true);
        }
        self.start = start;
        self.word = low_bits(length);
        Ok(is_new)
    }

    pub fn flush(&mut self, collector: &mut Collector) -> Result<bool> {
        collector.word(self.start, std::mem::take(&mut self.word))
    }
}
