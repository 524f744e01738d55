//! Handles ambiguous lines such as `##..`, which are rows if live cells are drawn with `#`, and comments otherwise.
//!
//! Such lines are stored as comments, and also held here until the first live cell or the end of the text shows which
//! they are.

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
    /// Every line that could be a row, from the first such line that starts with `#`.
    lines: Vec<Line>,
    /// The y coordinate that the first held line would have as a row.
    first_row: i64,
    has_prose: bool,
    /// The line and column of the first comment that could be a damaged row.
    ambiguous: Option<(u64, u64)>,
}

impl HashRows {
    /// Whether any ambiguous line is waiting to be classified by the first live cell.
    pub fn is_open(&self) -> bool {
        !self.lines.is_empty() || self.ambiguous.is_some()
    }

    /// Whether the held lines alone form a drawing. Next to prose comments, lines of `#` with no dot are only a
    /// decorative border.
    pub fn is_drawing(&self) -> bool {
        !self.lines.is_empty() && (!self.has_prose || self.lines.iter().any(|line| line.text.contains('.')))
    }

    /// Records a line that starts with `#`, and would be row `y` if it is a row. Call this just before the header
    /// stores the line as a comment.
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

    /// Records a row that does not start with `#`, if ambiguous lines are held above it.
    pub fn add_row(&mut self, text: &str, place: (u64, u64)) {
        if !self.lines.is_empty() {
            self.lines.push(Line { place, text: text.trim_end().into(), comment: None });
        }
    }

    /// Treats the held lines as comments, and returns a warning if one of them looks like a row.
    pub fn into_note(self) -> Option<String> {
        let line = self.lines.iter().find(|line| line.comment.is_some() && line.text.contains('.'))?.place.0;
        Some(format!("line {line} is taken for a comment, since the live cells are not drawn with #"))
    }

    /// Treats the held lines as rows, and removes them from the header's comments. Returns the first row's y
    /// coordinate, and the rows.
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
