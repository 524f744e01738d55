//! Handles ambiguous lines such as `##..`, which are rows if live cells are drawn with `#`, and comments otherwise.
//!
//! Such lines are stored as comments in the pattern's header, and a copy is kept here. The character used for the first
//! live cell, or else the end of the text, then decides whether they are rows or comments.

use super::{fence, header::Header, rows};
use crate::error::{Error, Result};

#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub place: (u64, u64),
    pub text: String,
    /// The line's index in the header's comments, if it was stored there.
    comment: Option<usize>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct HashRows {
    /// Every line that could be a row of cells, beginning with the first one that starts with `#`.
    lines: Vec<Line>,
    /// The y coordinate of the first recorded line, which is needed if lines such as `##..` turn out to be rows of
    /// cells rather than comments.
    first_row: i64,
    has_prose: bool,
    /// The line and column of the first `#` line that was read as a comment, but might be a mistyped row of cells drawn
    /// with `#`.
    ambiguous: Option<(u64, u64)>,
}

impl HashRows {
    /// Whether any line has been recorded that could be either a comment or a row of cells drawn with `#`.
    pub fn is_open(&self) -> bool {
        !self.lines.is_empty() || self.ambiguous.is_some()
    }

    /// Whether the recorded lines, such as `##..`, are a pattern drawn with `#` even if no other cells follow. In a
    /// file that also has comments in words, lines of only `#` are probably a decorative border, so at least one line
    /// must then contain a `.`.
    pub fn is_drawing(&self) -> bool {
        !self.lines.is_empty() && (!self.has_prose || self.lines.iter().any(|line| line.text.contains('.')))
    }

    /// Records a line that starts with `#`, and so may be either a comment or row `y` of the cells. Call this just
    /// before the line is added to the comments in `header`.
    pub fn add_comment(&mut self, line: &str, place: (u64, u64), y: i64, header: &Header) {
        let text = fence::without_closing_fence(line.trim_end());
        if rows::is_drawn(text) {
            if self.lines.is_empty() {
                self.first_row = y;
            }
            self.lines.push(Line { place, text: text.into(), comment: Some(header.comments.len()) });
            return;
        }
        self.has_prose = true;
        if !self.lines.is_empty() || text.trim_start_matches('#').starts_with('.') {
            self.ambiguous.get_or_insert(place);
        }
    }

    /// Records a row of cells that does not start with `#`. This is done only after an earlier line such as `##..` has
    /// been recorded, since the rows must be read again in order if that line turns out to be cells.
    pub fn add_row(&mut self, text: &str, place: (u64, u64)) {
        if !self.lines.is_empty() {
            self.lines.push(Line { place, text: text.trim_end().into(), comment: None });
        }
    }

    /// Decides that the recorded `#` lines are comments, and returns a warning if one of them looks like a row.
    pub fn into_note(self) -> Option<String> {
        let line = self.lines.iter().find(|line| line.comment.is_some() && line.text.contains('.'))?.place.0;
        Some(format!("line {line} is taken for a comment, since the live cells are not drawn with #"))
    }

    /// Decides that the recorded lines are rows of cells, and removes them from the header's comments. Returns the
    /// first row's y coordinate, and the rows.
    pub fn into_rows(self, header: &mut Header) -> Result<(i64, Vec<Line>)> {
        let is_border = |line: &&Line| {
            let is_other_length = |other: &Line| !other.text.is_empty() && other.text.len() != line.text.len();
            self.has_prose && !line.text.contains('.') && self.lines.iter().any(is_other_length)
        };
        if let Some(place) = self.ambiguous.or(self.lines.first().filter(is_border).map(|line| line.place)) {
            let message = "where # is a live cell, this line may be a row or a comment: start comments with !";
            return Err(Error::pattern(message).at(place));
        }
        let mut rows = self.lines.iter().filter_map(|line| line.comment).peekable();
        let comments = std::mem::take(&mut header.comments).into_iter().enumerate();
        header.comments =
            comments.filter(|(index, _)| rows.next_if_eq(index).is_none()).map(|(_, text)| text).collect();
        Ok((self.first_row, self.lines))
    }
}
