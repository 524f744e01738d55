//! Reads text a character at a time, however it was saved, and knows the line and column.

use std::io::Read;

use super::source::Input;
use crate::error::{Error, Result};

const CHUNK: u64 = 1 << 16;

/// How much text may go by with no new live cell. Without a limit, an endless stream would hang.
const IDLE_BYTES: u64 = 64 << 20;
const IDLE_LINES: u64 = 2_000_000;

/// Every line ends in `\n` and every kind of blank is a space. A byte that is not UTF-8 is Windows Latin-1.
pub struct Scanner<'a> {
    input: Input<'a>,
    buffer: Vec<u8>,
    at: usize,
    is_exhausted: bool,
    line: u64,
    column: u64,
    idle_bytes: u64,
    idle_since_line: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self {
            input,
            buffer: Vec::new(),
            at: 0,
            is_exhausted: false,
            line: 1,
            column: 0,
            idle_bytes: 0,
            idle_since_line: 1,
        }
    }

    /// The line and column of the last character.
    pub fn place(&self) -> (u64, u64) {
        (self.line, self.column.max(1))
    }

    /// The line and column of the next character.
    pub fn next_place(&self) -> (u64, u64) {
        (self.line, self.column + 1)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::pattern(message).at(self.place())
    }

    /// Notes that the text has yielded something.
    #[inline]
    pub fn made_progress(&mut self) {
        (self.idle_bytes, self.idle_since_line) = (0, self.line);
    }

    /// The bytes to come: at least `count`, unless the text ends sooner.
    #[inline]
    pub fn ahead(&mut self, count: usize) -> Result<&[u8]> {
        if self.buffer.len() - self.at < count && !self.is_exhausted {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..])
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.idle_bytes += self.at as u64;
        if self.idle_bytes > IDLE_BYTES || self.line - self.idle_since_line > IDLE_LINES {
            return Err(Error::limit("the input has gone on for 64 MiB or 2,000,000 lines with no new live cell")
                .at(self.place()));
        }
        self.buffer.drain(..std::mem::take(&mut self.at));
        let read = self.input.by_ref().take(CHUNK).read_to_end(&mut self.buffer).map_err(Error::read)?;
        self.is_exhausted = (read as u64) < CHUNK;
        Ok(())
    }

    /// Skips what follows the pattern, so that a decompressor reaches its checksum.
    pub fn drain(&mut self) -> Result<()> {
        std::io::copy(&mut self.input.by_ref().take(IDLE_BYTES), &mut std::io::sink()).map(drop).map_err(Error::read)
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<char>> {
        Ok(decode(self.ahead(4)?).map(|(character, _)| character))
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<char>> {
        let Some((character, length)) = decode(self.ahead(4)?) else { return Ok(None) };
        self.at += length;
        self.column += 1;
        if character == '\n' {
            (self.line, self.column) = (self.line + 1, 0);
        }
        Ok(Some(character))
    }

    /// The next character of this line, taking its end too.
    #[inline]
    pub fn next_in_line(&mut self) -> Result<Option<char>> {
        Ok(self.next()?.filter(|&character| character != '\n'))
    }

    /// A byte-order mark takes no column.
    pub fn skip_mark(&mut self) -> Result<()> {
        self.skip("\u{feff}").map(|_| self.column = 0)
    }

    pub fn skip_blanks(&mut self) -> Result<()> {
        while self.peek()? == Some(' ') {
            self.next()?;
        }
        Ok(())
    }

    /// Takes characters of this line for as long as they are wanted.
    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> Result<String> {
        let mut text = String::new();
        while self.peek()?.is_some_and(|character| character != '\n' && is_wanted(character)) {
            text.extend(self.next()?);
        }
        Ok(text)
    }

    /// Takes `text` if it comes next, in either case.
    pub fn skip(&mut self, text: &str) -> Result<bool> {
        let matches =
            self.ahead(text.len())?.get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text.as_bytes()));
        if matches {
            self.at += text.len();
            self.column += text.len() as u64;
        }
        Ok(matches)
    }

    pub fn rest_of_line(&mut self) -> Result<String> {
        let mut line = String::new();
        while let Some(character) = self.next_in_line()? {
            line.push(character);
        }
        Ok(line)
    }

    /// The characters in the next `count` bytes, which stay to be read.
    pub fn preview(&mut self, count: usize) -> Result<impl Iterator<Item = char>> {
        let ahead = self.ahead(count)?;
        let mut bytes = &ahead[..count.min(ahead.len())];
        Ok(std::iter::from_fn(move || {
            let (character, length) = decode(bytes)?;
            bytes = &bytes[length..];
            Some(character)
        }))
    }

    /// The start of the rest of this line, which stays to be read.
    pub fn preview_line(&mut self) -> Result<String> {
        Ok(self.preview(1024)?.take_while(|&character| character != '\n').collect())
    }
}

/// The first character of `bytes`, and its length.
#[inline]
fn decode(bytes: &[u8]) -> Option<(char, usize)> {
    Some(match *bytes {
        [] => return None,
        [byte @ b' '..0x80, ..] => (byte.into(), 1),
        [b'\r', b'\r', b'\n', ..] => ('\n', 3),
        [b'\r', b'\n', ..] => ('\n', 2),
        [b'\r' | b'\n', ..] => ('\n', 1),
        _ => decode_unusual(bytes),
    })
}

fn decode_unusual(bytes: &[u8]) -> (char, usize) {
    let utf8 = bytes[..bytes.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    let latin = || encoding_rs::WINDOWS_1252.decode_without_bom_handling(&bytes[..1]).0.chars().next().unwrap_or(' ');
    let (character, length) = utf8.map_or_else(|| (latin(), 1), |character| (character, character.len_utf8()));
    // Byte-order marks, zero-width characters and DOS's end-of-file mark count as blanks.
    let is_blank = character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{2060}' | '\u{1a}');
    (if is_blank { ' ' } else { character }, length)
}
