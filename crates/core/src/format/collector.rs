//! Collects the cells that a format's reader produces, either all in memory or in batches that go to an engine.

use pollster::block_on;

use crate::{
    cells::{Bitmap, Strips, Tiles, low_bits},
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
    memory,
};

/// A pattern in memory has at most this many 64×64 tiles. That is about 2.6 GiB, and a full 131072² grid fits.
const MOST_TILES: u64 = 5_000_000;

/// When streaming, this many tiles (16 MiB) are gathered before they are passed to the engine.
const BATCH_TILES: u64 = 1 << 15;

/// A multi-state tile takes as much memory as this many two-state tiles.
const STATE_TILE_WEIGHT: u64 = 8;

/// A callback that adds a bitmap's live cells to an engine.
pub type Sink<'a> = &'a mut dyn FnMut(&Bitmap) -> Result<()>;

#[derive(Default)]
pub struct Collector<'a> {
    tiles: Tiles,
    sink: Option<Sink<'a>>,
    /// Whether the cells go to a bounded grid, whose memory has already been checked.
    is_bounded: bool,
}

impl<'a> Collector<'a> {
    pub fn streaming(sink: Sink<'a>, is_bounded: bool) -> Self {
        Self { tiles: Tiles::default(), sink: Some(sink), is_bounded }
    }

    /// Fails early if cells that are about to be read would not fit in memory. They fill `tiles` tiles of 64×64, and
    /// take `bytes` bytes at one bit a cell.
    pub fn expect(&self, tiles: u64, bytes: u64) -> Result<()> {
        match self.sink {
            None if tiles > MOST_TILES => Err(Error::limit(format!(
                "the pattern is too large: it needs the room of at least {tiles} tiles of 64x64 two-state cells, and the limit is {MOST_TILES}"
            ))),
            // An unbounded universe needs at least one 64-bit word for each non-empty tile, so the estimate is never
            // less than 8 bytes a tile.
            Some(_) if !self.is_bounded => memory::require(u128::from(bytes).max(8 * u128::from(tiles)), "the pattern"),
            _ => Ok(()),
        }
    }

    /// Adds up to 64 live cells of a row, given as the bits of `word`. Returns whether any of them was dead before.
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
        self.flush_if_full()?;
        Ok(is_new)
    }

    pub fn run(&mut self, start: Point, length: i64) -> Result<()> {
        self.expect(length as u64 / 64, length as u64 / 8)?;
        for done in (0..length).step_by(64) {
            self.word(start.moved(done, 0), low_bits(length - done))?;
        }
        Ok(())
    }

    pub fn cell(&mut self, cell: Point, state: u8) -> Result<()> {
        if state > 1 { self.run_of_state(cell, 1, state) } else { self.word(cell, state.into()).map(drop) }
    }

    /// Adds a horizontal run of cells in a state above 1.
    fn run_of_state(&mut self, start: Point, length: i64, state: u8) -> Result<()> {
        if length > 64 {
            self.expect(length as u64 / 64 * STATE_TILE_WEIGHT, length as u64 / 8)?;
        }
        if !Rect::PLANE.contains(start) || !Rect::PLANE.contains(start.moved(length - 1, 0)) {
            return Err(off_the_plane());
        }
        let (mut x, end) = (start.x, start.x + length);
        while x < end {
            let in_tile = (64 - (x & 63)).min(end - x);
            self.tiles.set_run(Point::new(x, start.y), in_tile, state);
            self.flush_if_full()?;
            x += in_tile;
        }
        Ok(())
    }

    pub fn bitmap(&mut self, bitmap: &Bitmap) -> Result<()> {
        match &mut self.sink {
            Some(sink) => sink(bitmap),
            None => {
                self.tiles.or_bitmap(bitmap);
                self.flush_if_full()
            }
        }
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        let weight = self.tiles.tile_count() as u64 + (STATE_TILE_WEIGHT - 1) * self.tiles.state_tile_count() as u64;
        if weight < BATCH_TILES {
            return Ok(());
        }
        match &mut self.sink {
            Some(sink) => pass_on(&std::mem::take(&mut self.tiles), sink),
            None => self.expect(weight, 0),
        }
    }

    /// Returns the cells that have not been passed to an engine.
    pub fn finish(self) -> Tiles {
        self.tiles
    }
}

pub fn pass_on(tiles: &Tiles, sink: Sink) -> Result<()> {
    let mut strips = block_on(Strips::new(tiles, Rect::PLANE, 0))?;
    while let Some(strip) = block_on(strips.next())? {
        strip.bitmaps.iter().filter_map(live_rows).try_for_each(|bitmap| sink(&bitmap))?;
    }
    Ok(())
}

/// Crops the empty rows from a bitmap's top and bottom, because an engine takes as long to load them as live rows.
fn live_rows(bitmap: &Bitmap) -> Option<Bitmap> {
    let mut rows = bitmap.rect().rows().filter(|&y| bitmap.row(y).iter().any(|&word| word != 0));
    let top = rows.next()?;
    let rect = Rect::spanning(bitmap.rect().columns(), top..rows.next_back().unwrap_or(top) + 1);
    Some(bitmap.cropped(rect))
}

/// Merges nearby runs of live cells into 64-bit words, so that the collector is called less often.
#[derive(Default)]
pub struct RunBuffer {
    start: Point,
    word: u64,
}

impl RunBuffer {
    /// Adds a horizontal run of live cells, which may wait in this buffer until a later call. Returns true only if this
    /// call passed a cell on to `collector` that was not already alive there.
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

    /// Adds a horizontal run of cells in any state. Returns true if this call passed a cell on to `collector` that was
    /// not already alive there.
    #[inline]
    pub fn add_state(&mut self, collector: &mut Collector, start: Point, length: i64, state: u8) -> Result<bool> {
        match state {
            0 => Ok(false),
            1 => self.add(collector, start, length),
            _ => collector.run_of_state(start, length, state).map(|()| true),
        }
    }

    pub fn flush(&mut self, collector: &mut Collector) -> Result<bool> {
        collector.word(self.start, std::mem::take(&mut self.word))
    }
}
