//! Writes RLE as Golly does: with `b` and `o` under a two-state rule, and with state letters otherwise.

use std::io::{self, Write};

use crate::{
    cells::{Strip, low_bits},
    error::{Error, Result},
    format::{budget::Order, document::Document, header::Placement, letters, rule_file, runs::LONGEST_RUN, seal::Seal},
    geometry::Point,
};

const LINE_LENGTH: usize = 70;

pub async fn write(document: &Document<'_>, out: &mut dyn Write) -> Result<()> {
    let (header, frame) = (document.header, document.frame());
    let mut top = String::new();
    let position = frame
        .filter(|_| header.placement == Placement::Fixed)
        .map(|frame| format!(" Pos={},{}", frame.left, frame.top));
    let generation = (header.generation > 0).then(|| format!(" Gen={}", header.generation));
    if position.is_some() || generation.is_some() {
        top += &format!("#CXRLE{}{}\n", position.unwrap_or_default(), generation.unwrap_or_default());
    }
    // A checksum line is also written if the grid is narrower than twice the rule's range. When reading a file without
    // one, gigalife follows Golly and enlarges such a grid, so the line preserves the grid's size.
    if document.is_sealed || header.widened_side().is_some() && header.placement == Placement::Fixed {
        top += &format!("#C {}\n", Seal::new(header, document.digest().await?));
    }
    top += &document.comment_lines("#N ", "#C ");
    let (width, height) = frame.map_or((0, 0), |frame| (frame.width(), frame.height()));
    writeln!(out, "{top}x = {width}, y = {height}, rule = {}", header.rule_field()).map_err(Error::write)?;

    let corner = frame.map_or(Point::default(), |frame| frame.corner());
    let has_letters = header.states() > 2;
    let mut encoder = Encoder { out, has_letters, line: Vec::new(), left: corner.x, at: corner, state: 1, held: 0 };
    document.walk(0, Order::Rows, |strip| encoder.strip(strip).map_err(Error::write)).await?;
    encoder.finish().map_err(Error::write)?;
    out.write_all(rule_file::inline_text(header.rule, "").as_bytes()).map_err(Error::write)
}

struct Encoder<'a> {
    out: &'a mut dyn Write,
    has_letters: bool,
    line: Vec<u8>,
    left: i64,
    /// The position just to the right of the last live cell.
    at: Point,
    /// The state of the latest run of cells, which has not been written yet because it may continue. The run is `held`
    /// cells long, and ends at `at`.
    state: u8,
    held: i64,
}

impl Encoder<'_> {
    fn strip(&mut self, strip: &Strip) -> io::Result<()> {
        if self.has_letters {
            strip.live_states().try_for_each(|(cell, state)| self.cells(cell, 1, state))
        } else {
            strip.live_words().try_for_each(|(start, word)| self.word(start, word))
        }
    }

    fn word(&mut self, start: Point, mut word: u64) -> io::Result<()> {
        while word != 0 {
            let first = i64::from(word.trailing_zeros());
            let length = i64::from((word >> first).trailing_ones());
            self.cells(start.moved(first, 0), length, 1)?;
            word &= !low_bits(first + length);
        }
        Ok(())
    }

    #[inline]
    fn cells(&mut self, start: Point, length: i64, state: u8) -> io::Result<()> {
        if start != self.at || state != self.state {
            let held = std::mem::take(&mut self.held);
            self.run(held, self.tag(self.state))?;
            self.run(start.y - self.at.y, *b" $")?;
            self.run(start.x - if start.y == self.at.y { self.at.x } else { self.left }, self.tag(0))?;
        }
        self.state = state;
        self.held += length;
        self.at = start.moved(length, 0);
        Ok(())
    }

    #[inline]
    fn tag(&self, state: u8) -> [u8; 2] {
        match state {
            _ if self.has_letters => letters::encode(state),
            0 => *b" b",
            _ => *b" o",
        }
    }

    fn run(&mut self, mut length: i64, [prefix, letter]: [u8; 2]) -> io::Result<()> {
        while length > 0 {
            let (count, item_start) = (length.min(LONGEST_RUN), self.line.len());
            match count {
                1 => {}
                2..=9 => self.line.push(b'0' + count as u8),
                _ => write!(self.line, "{count}")?,
            }
            if prefix != b' ' {
                self.line.push(prefix);
            }
            self.line.push(letter);
            if self.line.len() > LINE_LENGTH {
                self.line.insert(item_start, b'\n');
                self.out.write_all(&self.line[..=item_start])?;
                self.line.drain(..=item_start);
            }
            length -= count;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.run(self.held, self.tag(self.state))?;
        self.run(1, *b" !")?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}
