//! Converts pixel brightness to cell states, for pictures that do not say what their values mean.
//!
//! A picture with only two brightness values is read as dead and alive, whatever the values are. That is known only at
//! its end, so pixels are buffered, at two bits each, until a third value appears.

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

use super::{collector::Collector, dense, metadata::Metadata};
use crate::{
    Message, Setting,
    cells::{gathered_bits, spread_bits},
    error::{Error, Result},
    geometry::Rect,
};

/// A pixel's brightness, from 0 to the picture's white, or [`TRANSPARENT`] if it is transparent.
pub type Brightness = u16;

/// The value that stands for a transparent pixel. White in a 16-bit picture is clamped to one below it.
pub const TRANSPARENT: Brightness = Brightness::MAX;

/// The number of pixels that are converted at a time.
pub const PIECE_PIXELS: u64 = 1 << 22;

/// Buffered pixels move to a temporary file once they exceed this many bytes.
const BUFFERED_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// Each pixel's value is its state.
    States,
    /// Pixels at least this bright are alive.
    AliveFrom(Brightness),
    /// Every opaque pixel is alive.
    Opaque,
}

pub struct BrightnessReader {
    picture: Rect,
    white: Brightness,
    meaning: Option<Meaning>,
    /// The first three distinct brightness values among the opaque pixels.
    distinct: Vec<Brightness>,
    lightest: Brightness,
    has_transparency: bool,
    buffered: Vec<Rect>,
    /// The pixels that were read before it was known which brightness means alive. Each rectangle in `buffered` has two
    /// bit masks here: its pixels of brightness `distinct[0]`, and then those of `distinct[1]`.
    buffered_bits: SpooledTempFile,
}

fn buffer_error(cause: io::Error) -> Error {
    Error::write(cause).about(format_args!("the pixels that wait in {}", std::env::temp_dir().display()))
}

impl BrightnessReader {
    /// Creates a converter. `are_states` is true if the file declares that its pixel values are states.
    pub fn new(picture: Rect, white: Brightness, are_states: bool) -> Self {
        Self {
            picture,
            white,
            meaning: are_states.then_some(Meaning::States),
            distinct: Vec::new(),
            lightest: 0,
            has_transparency: false,
            buffered: Vec::new(),
            buffered_bits: SpooledTempFile::new(BUFFERED_BYTES),
        }
    }

    /// The lowest brightness that counts as light.
    fn middle(&self) -> Brightness {
        self.white / 2 + 1
    }

    pub fn add(
        &mut self,
        piece: Rect,
        values: &[Brightness],
        metadata: &mut Metadata,
        collector: &mut Collector,
    ) -> Result<()> {
        let lightest = values.iter().fold(0, |lightest, &value| lightest.max(value.wrapping_add(1)));
        self.lightest = self.lightest.max(lightest.saturating_sub(1));
        self.has_transparency = self.has_transparency || values.contains(&TRANSPARENT);
        while self.meaning.is_none()
            && let Some(value) = self.new_value(values)
        {
            self.distinct.push(value);
            if self.distinct.len() > 2 {
                // The picture has more than two pixel values, which are either cell states or shades of grey. They are
                // taken as states if the file's maximum value is below 255, since image programs use 255 or 65535, or
                // if every value so far is a valid state of the rule.
                let are_states = self.white < 255 || self.lightest < metadata.most_states();
                let meaning = if are_states { Meaning::States } else { Meaning::AliveFrom(self.middle()) };
                self.flush_as(meaning, metadata, collector)?;
            }
        }
        match self.meaning {
            Some(meaning) => self.pass_on(piece, self.states_of(meaning, values, metadata)?, metadata, collector),
            None => self.buffer(piece, values).map_err(buffer_error),
        }
    }

    fn first_two(&self) -> [Brightness; 2] {
        [0, 1].map(|index| self.distinct.get(index).copied().unwrap_or(TRANSPARENT))
    }

    fn new_value(&self, values: &[Brightness]) -> Option<Brightness> {
        let [first, second] = self.first_two();
        let is_new = |value: &&Brightness| (**value != first) & (**value != second) & (**value != TRANSPARENT);
        // The fold has no early exit, so the compiler can vectorise it.
        values
            .chunks(4096)
            .find(|chunk| chunk.iter().fold(false, |any, value| any | is_new(&value)))?
            .iter()
            .find(is_new)
            .copied()
    }

    fn buffer(&mut self, piece: Rect, values: &[Brightness]) -> io::Result<()> {
        self.buffered.push(piece);
        self.first_two().into_iter().try_for_each(|wanted| {
            let mut flags: Vec<u8> =
                values.iter().map(|&value| u8::from((value == wanted) & (value != TRANSPARENT))).collect();
            flags.resize(values.len().next_multiple_of(8), 0);
            let bits = flags.as_chunks().0.iter().map(|&eight| gathered_bits(u64::from_le_bytes(eight)));
            self.buffered_bits.write_all(&bits.collect::<Vec<u8>>())
        })
    }

    /// Records how brightness maps to states, then converts the buffered pixels and passes them to the collector.
    fn flush_as(&mut self, meaning: Meaning, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        self.meaning = Some(meaning);
        self.buffered_bits.rewind().map_err(buffer_error)?;
        let states = self.states_of(meaning, &self.first_two(), metadata)?;
        let [first, second] = [states[0], states[1]].map(u64::from);
        for piece in std::mem::take(&mut self.buffered) {
            let mut bits = vec![0; 2 * (piece.area() as usize).div_ceil(8)];
            self.buffered_bits.read_exact(&mut bits).map_err(buffer_error)?;
            let (of_first, of_second) = bits.split_at(bits.len() / 2);
            let eight = |(&a, &b): (&u8, &u8)| ((spread_bits(a) * first) | (spread_bits(b) * second)).to_le_bytes();
            let mut states = of_first.iter().zip(of_second).map(eight).collect::<Vec<_>>().into_flattened();
            states.truncate(piece.area() as usize);
            self.pass_on(piece, states, metadata, collector)?;
        }
        Ok(())
    }

    fn states_of(&self, meaning: Meaning, values: &[Brightness], metadata: &Metadata) -> Result<Vec<u8>> {
        let inverts = metadata.options.inverts;
        let alive_where = |from: Brightness, swaps: bool| -> Vec<u8> {
            values.iter().map(|&value| u8::from((value != TRANSPARENT) & ((value >= from) != swaps))).collect()
        };
        Ok(match meaning {
            Meaning::Opaque => alive_where(0, false),
            Meaning::AliveFrom(value) => alive_where(value, inverts),
            Meaning::States if inverts => alive_where(1, true),
            Meaning::States => {
                if self.lightest > 255 {
                    metadata.require_state(self.lightest.into()).map_err(|error| error.about("in the picture"))?;
                }
                values.iter().map(|&value| if value == TRANSPARENT { 0 } else { value as u8 }).collect()
            }
        })
    }

    fn pass_on(&self, piece: Rect, states: Vec<u8>, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        if dense::highest(&states) == 0 {
            return Ok(());
        }
        let advised = |error: Error| match self.distinct.len() > 2 && self.white < 255 {
            true => error.with_advice(
                Message::from("give the ")
                    + Setting::Rule
                    + " of the picture's states, or save greys with 255 for white",
            ),
            false => error,
        };
        collector.bitmap(&dense::bitmap_of_states(piece, self.picture, states, metadata).map_err(advised)?)
    }

    /// Flushes any buffered pixels, and adds a note on how brightness was interpreted. Fails if the picture is so dark
    /// that all its cells would be dead.
    pub fn finish(mut self, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        if self.meaning.is_none() {
            let meaning = match self.distinct[..] {
                [_] if self.has_transparency => Meaning::Opaque,
                [_, _] if self.has_transparency && self.lightest < self.middle() => Meaning::Opaque,
                [_, _] | [1] => Meaning::AliveFrom(self.lightest),
                _ => Meaning::AliveFrom(self.middle()),
            };
            self.flush_as(meaning, metadata, collector)?;
        }
        let Some(Meaning::AliveFrom(from @ 2..)) = self.meaning.filter(|_| !metadata.options.inverts) else {
            return Ok(());
        };
        if (1..from).contains(&self.lightest) {
            let cause = Message::from(format!(
                "the picture's lightest value is {}, which is too dark for a live cell, and no state of the rule {}",
                self.lightest,
                metadata.rule_in_use()
            ));
            let advice = Message::from("give ") + Setting::Invert + " for a dark drawing, or the " + Setting::Rule;
            return Err(Error::pattern(cause + ": " + advice + " of its states"));
        }
        let note = Message::from("light pixels are read as live cells, and dark ones as dead: ");
        metadata.notes.push(note + Setting::Invert + " swaps them");
        Ok(())
    }
}
