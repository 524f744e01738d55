//! Lines such as `##..`, which are rows if the live cells are drawn with `#`, and comments if not.
//!
//! They are taken for comments, and held until a live cell or the end of the text settles it.

use super::{fence, header::Header, rows};
use crate::error::{Error, Result};

#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub place: (u64, u64),
    pub text: String,
    /// Its index among the header's comments, if it is one of them.
    comment: Option<usize>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct HashRows {
    /// Every possible row from the first that starts with `#`.
    lines: Vec<Line>,
    /// The rows above those.
    first_row: i64,
    has_prose: bool,
    /// The first comment that may be a damaged row.
    doubtful: Option<(u64, u64)>,
}

impl HashRows {
    /// Whether something waits for the first live cell.
    pub fn is_open(&self) -> bool {
        !self.lines.is_empty() || self.doubtful.is_some()
    }

    /// Whether the lines make a drawing by themselves. Beside prose, `#` with no dot is a border.
    pub fn is_drawing(&self) -> bool {
        !self.lines.is_empty() && (!self.has_prose || self.lines.iter().any(|line| line.text.contains('.')))
    }

    /// Takes a line that starts with `#`, just before the header does. As a row it would be row `y`.
    pub fn add_comment(&mut self, line: &str, place: (u64, u64), y: i64, header: &Header) {
        let text = fence::without_closing_marks(line.trim_end());
        if rows::is_drawn(text) {
            if self.lines.is_empty() {
                self.first_row = y;
            }
            self.lines.push(Line { place, text: text.into(), comment: Some(header.comments.len()) });
            return;
        }
        self.has_prose = true;
        if !self.lines.is_empty() || text.trim_start_matches('#').starts_with('.') {
            self.doubtful.get_or_insert(place);
        }
    }

    /// Takes a row that does not start with `#`.
    pub fn add_row(&mut self, text: &str, place: (u64, u64)) {
        if !self.lines.is_empty() {
            self.lines.push(Line { place, text: text.trim_end().into(), comment: None });
        }
    }

    /// Settles on comments, with a note if one of them looks like a row.
    pub fn into_note(self) -> Option<String> {
        let line = self.lines.iter().find(|line| line.comment.is_some() && line.text.contains('.'))?.place.0;
        Some(format!("line {line} is taken for a comment, since the live cells are not drawn with #"))
    }

    /// Settles on rows, and takes them out of the comments. Returns the first one's number too.
    pub fn into_rows(self, header: &mut Header) -> Result<(i64, Vec<Line>)> {
        let is_border = |line: &&Line| {
            let is_other_length = |other: &Line| !other.text.is_empty() && other.text.len() != line.text.len();
            self.has_prose && !line.text.contains('.') && self.lines.iter().any(is_other_length)
        };
        if let Some(place) = self.doubtful.or(self.lines.first().filter(is_border).map(|line| line.place)) {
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
