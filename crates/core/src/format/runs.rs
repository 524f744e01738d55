//! Tracks the position in run-length encoded cells, for the RLE and MCell readers.

use crate::{
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
};

/// The longest run that is read. The writer splits longer gaps into several runs.
pub const LONGEST_RUN: i64 = 1_000_000_000_000_000;

/// Appends a decimal digit to a run's count, and fails if the count exceeds the limit.
#[inline]
pub fn with_digit(count: Option<i64>, digit: u32) -> Result<i64> {
    let count = 10 * count.unwrap_or(0) + i64::from(digit);
    if count > LONGEST_RUN { Err(Error::limit("a run is longer than the limit of 10^15 cells")) } else { Ok(count) }
}

/// The position of the next run, and the digits of its count that have been read.
pub struct Cursor {
    start: Point,
    at: Point,
    count: Option<i64>,
    /// The exclusive bottom-right corner of all the runs so far, including dead runs.
    end: Point,
}

impl Cursor {
    pub fn new(start: Point) -> Self {
        Self { start, at: start, count: None, end: start }
    }

    #[inline]
    pub fn add_digit(&mut self, digit: char) -> Result<()> {
        self.count = Some(with_digit(self.count, (digit as u8 - b'0').into())?);
        Ok(())
    }

    pub fn has_count(&self) -> bool {
        self.count.is_some()
    }

    #[inline]
    fn take_count(&mut self) -> Result<i64> {
        match self.count.take() {
            Some(0) => Err(Error::pattern("a run cannot have the length 0")),
            count => Ok(count.unwrap_or(1)),
        }
    }

    /// Returns the start and length of the next run, and moves the cursor past it.
    #[inline]
    pub fn take_run(&mut self) -> Result<(Point, i64)> {
        let (start, length) = (self.at, self.take_count()?);
        self.at.x += length;
        self.end = Point::new(self.end.x.max(self.at.x), self.at.y + 1);
        if self.at.x > Rect::PLANE.right { Err(off_the_plane()) } else { Ok((start, length)) }
    }

    #[inline]
    pub fn end_rows(&mut self) -> Result<()> {
        self.at = Point::new(self.start.x, self.at.y + self.take_count()?);
        if self.at.y > Rect::PLANE.bottom { Err(off_the_plane()) } else { Ok(()) }
    }

    /// The width and height of the area that the runs have covered.
    pub fn size(&self) -> (u64, u64) {
        (self.end.x.abs_diff(self.start.x), self.end.y.max(self.at.y).abs_diff(self.start.y))
    }
}
