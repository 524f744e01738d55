//! Decodes bytes to text, one piece at a time.
//!
//! The output is UTF-8 without a byte-order mark. Every line ends in `\n`, and all other whitespace becomes a space, so
//! no reader has to deal with encodings.

use std::io::{self, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::Input;
use crate::error::{Error, Result};

const PIECE_BYTES: usize = 1 << 16;

pub struct TextDecoder<'a> {
    input: Input<'a>,
    /// The first bytes of a UTF-8 character that continues in the next piece.
    bytes: Vec<u8>,
    /// The number of pending carriage returns, which may turn out to belong to a single line ending.
    held_returns: usize,
    is_finished: bool,
}

impl<'a> TextDecoder<'a> {
    /// Creates a decoder. `magic` is a copy of the input's first four bytes.
    pub fn new(input: Input<'a>, magic: &[u8]) -> Self {
        // Without a byte-order mark, UTF-16 is recognised by the zero byte in each ASCII character.
        let unmarked = match magic {
            [1..=255, 0, 1..=255, 0] => Some(UTF_16LE),
            [0, 1..=255, 0, 1..=255] => Some(UTF_16BE),
            _ => None,
        };
        let input = DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(input);
        Self { input: Box::new(input), bytes: Vec::new(), held_returns: 0, is_finished: false }
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Decodes the next piece of the input, and appends it to `text`.
    pub fn read_piece(&mut self, text: &mut String) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.bytes);
        let count = self.input.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut bytes).map_err(Error::read)?;
        self.is_finished = count < PIECE_BYTES;
        let end = if self.is_finished { bytes.len() } else { end_of_whole_characters(&bytes) };
        match str::from_utf8(&bytes[..end]) {
            Ok(piece) => self.append(piece, text),
            // Old collections have Latin-1 in their comments, some of it beside UTF-8.
            Err(_) => {
                for chunk in bytes[..end].utf8_chunks() {
                    self.append(chunk.valid(), text);
                    self.append(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0, text);
                }
            }
        }
        if self.is_finished {
            self.release_returns(text);
        }
        bytes.drain(..end);
        self.bytes = bytes;
        Ok(())
    }

    /// Reads and discards up to `limit` more bytes.
    pub fn discard(&mut self, limit: u64) -> Result<()> {
        io::copy(&mut self.input.by_ref().take(limit), &mut io::sink()).map_err(Error::read)?;
        Ok(())
    }

    fn append(&mut self, mut piece: &str, text: &mut String) {
        while let Some(first) = piece.chars().next() {
            let length = if self.held_returns > 0 { 0 } else { unchanged_length(piece) };
            if length > 0 {
                text.push_str(&piece[..length]);
                piece = &piece[length..];
            } else {
                self.append_character(first, text);
                piece = &piece[first.len_utf8()..];
            }
        }
    }

    /// Appends a character, normalising whitespace. A line may end in LF, CR, CRLF, or the CRCRLF that results from
    /// converting a file twice.
    fn append_character(&mut self, character: char, text: &mut String) {
        match character {
            '\r' if self.held_returns < 2 => self.held_returns += 1,
            '\r' => text.push('\n'),
            '\n' => {
                self.held_returns = 0;
                text.push('\n');
            }
            _ => {
                self.release_returns(text);
                text.push(if is_blank(character) { ' ' } else { character });
            }
        }
    }

    fn release_returns(&mut self, text: &mut String) {
        text.extend(std::iter::repeat_n('\n', self.held_returns));
        self.held_returns = 0;
    }
}

/// Where to cut so that a UTF-8 character that may go on in the next piece is left whole.
fn end_of_whole_characters(bytes: &[u8]) -> usize {
    let last_three = bytes.len().saturating_sub(3)..bytes.len();
    last_three.rev().find(|&at| bytes[at] >= 0xc0).unwrap_or(bytes.len())
}

/// The number of leading bytes that are printable ASCII or `\n`, and so can be copied unchanged.
fn unchanged_length(text: &str) -> usize {
    let mut length = 0;
    while let Some(b' '..0x80 | b'\n') = text.as_bytes().get(length) {
        length += 1;
    }
    length
}

/// Whether a character is read as a space. That includes stray byte-order marks, zero-width characters and DOS's
/// end-of-file byte.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{2060}' | '\u{1a}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> String {
        let mut decoder = TextDecoder::new(Box::new(bytes), &bytes[..bytes.len().min(4)]);
        let mut text = String::new();
        while !decoder.is_finished() {
            decoder.read_piece(&mut text).unwrap();
        }
        text
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "#C café 🙂\no!";
        for saved in [text.to_owned(), format!("\u{feff}{text}")] {
            assert_eq!(decoded(saved.as_bytes()), text);
            for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<u8> = saved.encode_utf16().flat_map(to_bytes).collect();
                assert_eq!(decoded(&bytes), text);
            }
        }
    }

    #[test]
    fn latin_1_may_stand_beside_utf_8() {
        assert_eq!(decoded(b"caf\xe9 caf\xc3\xa9 \x80\xe2\x82"), "café café €â‚");
    }

    #[test]
    fn line_ends_and_blanks_have_one_form() {
        assert_eq!(decoded(b"a\nb\r\nc\rd\r\r\ne\r\rf\r\r\r\ng\r"), "a\nb\nc\nd\ne\n\nf\n\ng\n");
        assert_eq!(decoded("a\tb\u{a0}c\u{feff}d\u{200b}e\u{2028}f\u{1a}".as_bytes()), "a b c d e f ");
        assert_eq!(decoded(b"a\xa0b"), "a b");
    }

    #[test]
    fn a_piece_may_end_anywhere() {
        let tail = ["🙂€é\r\r\n\r\n\rb".as_bytes(), b"\xe9\xe9c"].concat();
        for overlap in 0..=tail.len() {
            let filler = "a".repeat(PIECE_BYTES - overlap);
            let text = decoded(&[filler.as_bytes(), &tail].concat());
            assert_eq!(text.strip_prefix(&filler), Some("🙂€é\n\n\nbééc"), "{overlap}");
        }
    }
}
