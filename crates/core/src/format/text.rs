//! Decodes bytes to text, one piece at a time.
//!
//! The output is UTF-8 without a byte-order mark. Every line ends in `\n`, and all other whitespace becomes a space, so
//! no reader has to deal with encodings.

use std::io::{self, Read};

use encoding_rs::{Decoder, UTF_8};

use super::compression::Input;
use crate::error::{Error, Result};

const PIECE_BYTES: usize = 1 << 16;

pub struct TextDecoder<'a> {
    input: Input<'a>,
    decoder: Decoder,
    /// The number of pending carriage returns, which may turn out to belong to a single line ending.
    held_returns: usize,
    is_finished: bool,
}

impl<'a> TextDecoder<'a> {
    /// Reads UTF-8, or UTF-16 after a byte-order mark. An invalid byte, as in a Latin-1 comment, becomes U+FFFD.
    pub fn new(input: Input<'a>) -> Self {
        Self { input, decoder: UTF_8.new_decoder(), held_returns: 0, is_finished: false }
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Decodes the next piece of the input, and appends it to `text`.
    pub fn read_piece(&mut self, text: &mut String) -> Result<()> {
        let mut bytes = Vec::with_capacity(PIECE_BYTES);
        let count = self.input.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut bytes).map_err(Error::read)?;
        self.is_finished = count < PIECE_BYTES;
        let mut piece = String::with_capacity(self.decoder.max_utf8_buffer_length(count).expect("a piece is small"));
        // `piece` has room for the longest possible output, so the decoder consumes all the bytes and its status can be
        // ignored.
        let _ = self.decoder.decode_to_string(&bytes, &mut piece, self.is_finished);
        self.append(&piece, text);
        if self.is_finished {
            self.release_returns(text);
        }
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
        let mut decoder = TextDecoder::new(Box::new(bytes));
        let mut text = String::new();
        while !decoder.is_finished() {
            decoder.read_piece(&mut text).unwrap();
        }
        text
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "#C café 🙂\no!";
        let marked = format!("\u{feff}{text}");
        assert_eq!([decoded(text.as_bytes()), decoded(marked.as_bytes())], [text; 2]);
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(decoded(&marked.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()), text);
        }
    }

    #[test]
    fn bytes_that_are_not_utf_8_are_replaced() {
        assert_eq!(decoded(b"caf\xe9 caf\xc3\xa9 \x80\xe2\x82"), "caf\u{fffd} café \u{fffd}\u{fffd}");
    }

    #[test]
    fn line_ends_and_blanks_have_one_form() {
        assert_eq!(decoded(b"a\nb\r\nc\rd\r\r\ne\r\rf\r\r\r\ng\r"), "a\nb\nc\nd\ne\n\nf\n\ng\n");
        assert_eq!(decoded("a\tb\u{a0}c\u{feff}d\u{200b}e\u{2028}f\u{1a}".as_bytes()), "a b c d e f ");
    }

    #[test]
    fn a_piece_may_end_anywhere() {
        let tail = ["🙂€é\r\r\n\r\n\rb".as_bytes(), b"\xe9\xe9c"].concat();
        for overlap in 0..=tail.len() {
            let filler = "a".repeat(PIECE_BYTES - overlap);
            let text = decoded(&[filler.as_bytes(), &tail].concat());
            assert_eq!(text.strip_prefix(&filler), Some("🙂€é\n\n\nb\u{fffd}\u{fffd}c"), "{overlap}");
        }
    }
}
