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

/// A pixel's brightness, from 0 to the picture's white, or [`CLEAR`] if it is transparent.
pub type Tone = u16;

/// The value that stands for a transparent pixel. White in a 16-bit picture is clamped to one below it.
pub const CLEAR: Tone = Tone::MAX;

/// The number of pixels that are converted at a time.
pub const PIECE_PIXELS: u64 = 1 << 22;

/// Buffered pixels move to a temporary file once they exceed this many bytes.
const WAITING_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// Each pixel's value is its state.
    States,
    /// Pixels at least this bright are alive.
    AliveFrom(Tone),
    /// Every opaque pixel is alive.
    Ink,
}

pub struct Tones {
    picture: Rect,
    white: Tone,
    meaning: Option<Meaning>,
    /// The first three distinct brightness values among the opaque pixels.
    met: Vec<Tone>,
    lightest: Tone,
    has_clear: bool,
    waiting: Vec<Rect>,
    /// Two bit masks for each buffered piece: the pixels with the first brightness value, then those with the second.
    waiting_bits: SpooledTempFile,
}

fn failed_to_wait(cause: io::Error) -> Error {
    Error::write(cause).about(format_args!("the pixels that wait in {}", std::env::temp_dir().display()))
}

impl Tones {
    /// Creates a converter. `are_states` is true if the file declares that its pixel values are states.
    pub fn new(picture: Rect, white: Tone, are_states: bool) -> Self {
        Self {
            picture,
            white,
            meaning: are_states.then_some(Meaning::States),
            met: Vec::new(),
            lightest: 0,
            has_clear: false,
            waiting: Vec::new(),
            waiting_bits: SpooledTempFile::new(WAITING_BYTES),
        }
    }

    /// The lowest brightness that counts as light.
    fn middle(&self) -> Tone {
        self.white / 2 + 1
    }

    pub fn add(
        &mut self,
        piece: Rect,
        tones: &[Tone],
        metadata: &mut Metadata,
        collector: &mut Collector,
    ) -> Result<()> {
        let lightest = tones.iter().fold(0, |lightest, &tone| lightest.max(tone.wrapping_add(1)));
        self.lightest = self.lightest.max(lightest.saturating_sub(1));
        self.has_clear = self.has_clear || tones.contains(&CLEAR);
        while self.meaning.is_none()
            && let Some(tone) = self.new_tone(tones)
        {
            self.met.push(tone);
            if self.met.len() > 2 {
                // Image programs use 255 or 65535 for white. A lower maximum probably is a rule's highest state, so the
                // values are not read as greys.
                let are_states = self.white < 255 || self.lightest < metadata.most_states();
                let meaning = if are_states { Meaning::States } else { Meaning::AliveFrom(self.middle()) };
                self.settle(meaning, metadata, collector)?;
            }
        }
        match self.meaning {
            Some(meaning) => self.pass_on(piece, self.states_of(meaning, tones, metadata)?, metadata, collector),
            None => self.keep_waiting(piece, tones).map_err(failed_to_wait),
        }
    }

    fn first_two(&self) -> [Tone; 2] {
        [0, 1].map(|index| self.met.get(index).copied().unwrap_or(CLEAR))
    }

    fn new_tone(&self, tones: &[Tone]) -> Option<Tone> {
        let [first, second] = self.first_two();
        let is_new = |tone: &&Tone| (**tone != first) & (**tone != second) & (**tone != CLEAR);
        // The fold has no early exit, so the compiler can vectorise it.
        tones
            .chunks(4096)
            .find(|chunk| chunk.iter().fold(false, |any, tone| any | is_new(&tone)))?
            .iter()
            .find(is_new)
            .copied()
    }

    fn keep_waiting(&mut self, piece: Rect, tones: &[Tone]) -> io::Result<()> {
        self.waiting.push(piece);
        self.first_two().into_iter().try_for_each(|wanted| {
            let mut flags: Vec<u8> = tones.iter().map(|&tone| u8::from((tone == wanted) & (tone != CLEAR))).collect();
            flags.resize(tones.len().next_multiple_of(8), 0);
            let bits = flags.as_chunks().0.iter().map(|&eight| gathered_bits(u64::from_le_bytes(eight)));
            self.waiting_bits.write_all(&bits.collect::<Vec<u8>>())
        })
    }

    /// Fixes what the pixel values mean, and passes the buffered pixels to the collector.
    fn settle(&mut self, meaning: Meaning, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        self.meaning = Some(meaning);
        self.waiting_bits.rewind().map_err(failed_to_wait)?;
        let states = self.states_of(meaning, &self.first_two(), metadata)?;
        let [first, second] = [states[0], states[1]].map(u64::from);
        for piece in std::mem::take(&mut self.waiting) {
            let mut bits = vec![0; 2 * (piece.area() as usize).div_ceil(8)];
            self.waiting_bits.read_exact(&mut bits).map_err(failed_to_wait)?;
            let (of_first, of_second) = bits.split_at(bits.len() / 2);
            let eight = |(&a, &b): (&u8, &u8)| ((spread_bits(a) * first) | (spread_bits(b) * second)).to_le_bytes();
            let mut states = of_first.iter().zip(of_second).map(eight).collect::<Vec<_>>().into_flattened();
            states.truncate(piece.area() as usize);
            self.pass_on(piece, states, metadata, collector)?;
        }
        Ok(())
    }

    fn states_of(&self, meaning: Meaning, tones: &[Tone], metadata: &Metadata) -> Result<Vec<u8>> {
        let inverts = metadata.options.inverts;
        let alive_where = |from: Tone, swaps: bool| -> Vec<u8> {
            tones.iter().map(|&tone| u8::from((tone != CLEAR) & ((tone >= from) != swaps))).collect()
        };
        Ok(match meaning {
            Meaning::Ink => alive_where(0, false),
            Meaning::AliveFrom(tone) => alive_where(tone, inverts),
            Meaning::States if inverts => alive_where(1, true),
            Meaning::States => {
                if self.lightest > 255 {
                    metadata.require_state(self.lightest.into()).map_err(|error| error.about("in the picture"))?;
                }
                tones.iter().map(|&tone| if tone == CLEAR { 0 } else { tone as u8 }).collect()
            }
        })
    }

    fn pass_on(&self, piece: Rect, states: Vec<u8>, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        if dense::highest(&states) == 0 {
            return Ok(());
        }
        let advised = |error: Error| match self.met.len() > 2 && self.white < 255 {
            true => error.followed_by(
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
            let meaning = match self.met[..] {
                [_] if self.has_clear => Meaning::Ink,
                [_, _] if self.has_clear && self.lightest < self.middle() => Meaning::Ink,
                [_, _] | [1] => Meaning::AliveFrom(self.lightest),
                _ => Meaning::AliveFrom(self.middle()),
            };
            self.settle(meaning, metadata, collector)?;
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
