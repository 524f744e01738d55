//! Reads decoded text by character or by line, and tracks the line and column.
//!
//! Readers get cells from `start_line`, `next_symbol`, `next_in_row` and `rest_of_row`, which never return a code
//! fence. The other methods return the text unchanged, because a comment may contain anything.

use super::{fence, text::TextDecoder};
use crate::{
    Message,
    error::{Error, Result},
};

/// An input is refused after this much text without a new live cell. Otherwise an endless stream would hang the reader.
const IDLE_BYTES: u64 = 64 << 20;
const IDLE_LINES: u64 = 2_000_000;

/// The total memory that comments may use. This stops an endless stream that alternates comments with live cells.
const COMMENT_BYTES: usize = 256 << 20;

/// The number of characters at the start of a line that are examined to classify it.
const LINE_PREVIEW: usize = 1024;

/// Marks the ASCII bytes that cannot start a line end or a code fence. Most bytes of a large file need only this one
/// lookup.
const IS_ORDINARY: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte != b'\n' && !fence::may_start_with(byte);
        byte += 1;
    }
    table
};

pub struct Scanner<'a> {
    decoder: TextDecoder<'a>,
    /// The decoded text. The part from index `at` onwards has not been read.
    buffer: String,
    at: usize,
    line: u64,
    column: u64,
    idle_bytes: u64,
    idle_since_line: u64,
    comment_bytes: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(decoder: TextDecoder<'a>) -> Self {
        Self {
            decoder,
            buffer: String::new(),
            at: 0,
            line: 1,
            column: 0,
            idle_bytes: 0,
            idle_since_line: 1,
            comment_bytes: 0,
        }
    }

    /// The line and column of the character that was read last.
    pub fn place(&self) -> (u64, u64) {
        (self.line, self.column.max(1))
    }

    /// The line and column of the next character.
    pub fn next_place(&self) -> (u64, u64) {
        (self.line, self.column + 1)
    }

    pub fn error(&self, message: impl Into<Message>) -> Error {
        Error::pattern(message).at(self.place())
    }

    /// Records that the input has produced new cells. This restarts the count of bytes read without a new live cell, by
    /// which an endless stream is detected.
    #[inline]
    pub fn made_progress(&mut self) {
        self.idle_bytes = 0;
        self.idle_since_line = self.line;
    }

    /// Returns the unread text, with at least `count` characters unless the input ends sooner.
    #[inline]
    fn ahead(&mut self, count: usize) -> Result<&str> {
        while self.buffer.len() - self.at < count * char::MAX.len_utf8() && !self.decoder.is_finished() {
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
        self.buffer.drain(..self.at);
        self.at = 0;
        self.decoder.read_piece(&mut self.buffer)
    }

    /// Discards the text after the pattern, so that a decompressor verifies its checksum.
    pub fn drain(&mut self) -> Result<()> {
        self.decoder.discard(IDLE_BYTES)
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<char>> {
        match self.buffer.as_bytes().get(self.at) {
            Some(&byte @ ..0x80) => Ok(Some(byte.into())),
            _ => Ok(self.ahead(1)?.chars().next()),
        }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<char>> {
        let Some(character) = self.peek()? else { return Ok(None) };
        self.at += character.len_utf8();
        self.column += 1;
        if character == '\n' {
            self.line += 1;
            self.column = 0;
        }
        Ok(Some(character))
    }

    #[inline]
    fn next_if_ordinary(&mut self) -> Option<char> {
        let byte = *self.buffer.as_bytes().get(self.at)?;
        if !IS_ORDINARY[usize::from(byte)] {
            return None;
        }
        self.at += 1;
        self.column += 1;
        Some(byte.into())
    }

    fn is_at_fence(&mut self) -> Result<bool> {
        let may_be = self.peek()?.is_some_and(|first| u8::try_from(first).is_ok_and(fence::may_start_with));
        Ok(may_be && fence::after(self.ahead(LINE_PREVIEW)?).is_some())
    }

    /// Skips a line's indentation and peeks at its first character. Returns `None` at the end of the input or at a code
    /// fence.
    pub fn start_line(&mut self) -> Result<Option<char>> {
        self.skip_blanks()?;
        if self.is_at_fence()? { Ok(None) } else { self.peek() }
    }

    /// Reads the next character of cells that span lines, as in RLE. Returns `None` at the end of the input or at a
    /// code fence.
    #[inline]
    pub fn next_symbol(&mut self) -> Result<Option<char>> {
        match self.next_if_ordinary() {
            Some(character) => Ok(Some(character)),
            None if self.is_at_fence()? => Ok(None),
            None => self.next(),
        }
    }

    /// Reads the next character of a row of cells. At the end of the line, consumes the line break and returns `None`.
    #[inline]
    pub fn next_in_row(&mut self) -> Result<Option<char>> {
        if let Some(character) = self.next_if_ordinary() {
            return Ok(Some(character));
        }
        while self.skip_closing_fence()? {}
        Ok(self.next()?.filter(|&character| character != '\n'))
    }

    fn skip_closing_fence(&mut self) -> Result<bool> {
        for mark in fence::CLOSING_FENCES {
            if self.skip(mark)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads the rest of a row of cells, without any closing code fence.
    pub fn rest_of_row(&mut self) -> Result<String> {
        let mut line = self.rest_of_line()?;
        line.truncate(fence::without_closing_fence(&line).len());
        Ok(line)
    }

    pub fn skip_blanks(&mut self) -> Result<()> {
        while self.peek()? == Some(' ') {
            self.next()?;
        }
        Ok(())
    }

    /// Reads characters from the current line while `is_wanted` accepts them.
    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> Result<String> {
        let mut text = String::new();
        while self.peek()?.is_some_and(|character| character != '\n' && is_wanted(character)) {
            text.extend(self.next()?);
        }
        Ok(text)
    }

    /// Consumes `text` if it comes next, ignoring ASCII case. `text` must not contain a line break.
    pub fn skip(&mut self, text: &str) -> Result<bool> {
        let matches = self.ahead(text.len())?.get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text));
        if matches {
            self.at += text.len();
            self.column += text.chars().count() as u64;
        }
        Ok(matches)
    }

    pub fn rest_of_line(&mut self) -> Result<String> {
        let mut line = String::new();
        while let Some(character) = self.next()?
            && character != '\n'
        {
            line.push(character);
        }
        Ok(line)
    }

    /// Reads the rest of a comment line, and counts it against the memory limit for comments.
    pub fn comment(&mut self) -> Result<String> {
        let (place, line) = (self.place(), self.rest_of_line()?);
        self.comment_bytes += line.len() + size_of::<String>();
        if self.comment_bytes > COMMENT_BYTES {
            return Err(Error::limit("the comments have passed the limit of 256 MiB").at(place));
        }
        Ok(line)
    }

    /// Peeks at the next `count` characters without consuming them.
    pub fn preview(&mut self, count: usize) -> Result<&str> {
        let ahead = self.ahead(count)?;
        let end = ahead.char_indices().nth(count).map_or(ahead.len(), |(at, _)| at);
        Ok(&ahead[..end])
    }

    /// Peeks at the rest of the current line, up to a length that is enough to classify it.
    pub fn preview_line(&mut self) -> Result<String> {
        self.preview_line_up_to(LINE_PREVIEW)
    }

    pub fn preview_line_up_to(&mut self, count: usize) -> Result<String> {
        let line = self.ahead(count)?.chars().take_while(|&character| character != '\n');
        Ok(line.take(count).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanner(text: &str) -> Scanner<'_> {
        Scanner::new(TextDecoder::new(Box::new(text.as_bytes())))
    }

    #[test]
    fn columns_count_characters_and_no_byte_order_mark() {
        let mut scanner = scanner("\u{feff}é€x\r\n  y");
        assert!(scanner.skip("é€").unwrap());
        assert_eq!((scanner.next().unwrap(), scanner.place()), (Some('x'), (1, 3)));
        assert_eq!(scanner.rest_of_line().unwrap(), "");
        scanner.skip_blanks().unwrap();
        assert_eq!((scanner.peek().unwrap(), scanner.next_place()), (Some('y'), (2, 3)));
    }

    #[test]
    fn a_fence_ends_the_cells_but_not_a_comment() {
        let mut lines = scanner("! use ``` here\n.O[/code]\n1 2[/code]\n  ~~~\nprose");
        assert_eq!(lines.rest_of_line().unwrap(), "! use ``` here");
        let row: String = std::iter::from_fn(|| lines.next_in_row().unwrap()).collect();
        assert_eq!(row, ".O");
        assert_eq!(lines.rest_of_row().unwrap(), "1 2");
        assert_eq!(lines.start_line().unwrap(), None);

        let mut symbols = scanner("2C$\n`o```\nprose");
        let body: String = std::iter::from_fn(|| symbols.next_symbol().unwrap()).collect();
        assert_eq!(body, "2C$\n`o");
    }

    #[test]
    fn comments_add_up_across_cells() {
        let mut scanner = scanner("#C one\n#C two\n");
        scanner.comment_bytes = COMMENT_BYTES - 40;
        assert_eq!(scanner.comment().unwrap(), "#C one");
        scanner.made_progress();
        assert!(scanner.comment().unwrap_err().to_string().contains("256 MiB"));
    }

    #[test]
    fn a_preview_reaches_into_the_next_piece_and_takes_nothing() {
        let text = format!("{}{}", "a".repeat(65_000), "é".repeat(9000));
        let mut scanner = scanner(&text);
        scanner.take_while(|character| character == 'a').unwrap();
        assert_eq!(scanner.preview(8192).unwrap(), "é".repeat(8192));
        assert_eq!(scanner.rest_of_line().unwrap(), "é".repeat(9000));
    }
}
