//! Reads a text matrix of states, as NumPy, pandas, Python or a spreadsheet writes it.

mod fields;
mod labels;
pub mod list;

pub use fields::{fields, has_empty_corner, has_empty_field, is_nearly_a_row, is_row, is_title, pair};
use labels::Labels;

use super::{
    collector::{Collector, RunBuffer},
    header::Placement,
    metadata::{Body, Metadata},
    scanner::Scanner,
};
use crate::{
    error::{Error, Result},
    geometry::Point,
};

/// Whether the next row starts with a spreadsheet error such as `#REF!`, which would otherwise be read as a comment.
pub fn is_at_failed_formula(scanner: &mut Scanner) -> Result<bool> {
    let ahead = scanner.preview(12)?;
    let mut values = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"].into_iter();
    let Some(rest) = values.find_map(|value| ahead.strip_prefix(value)) else { return Ok(false) };
    Ok(rest.trim_start_matches([',', ';', ' ']).starts_with(['0', '1']))
}

/// Whether a line is the `sep=;` that some programs write for Excel.
pub fn is_separator_hint(line: &str) -> bool {
    matches!(line, "sep=" | "sep=," | "sep=;")
}

pub fn open<'a>(mut scanner: Scanner<'a>) -> Result<Body<'a>> {
    let read = if list::starts(&scanner.preview_line()?) { list::read } else { read_lines };
    Ok(Box::new(move |metadata, collector| read(&mut scanner, metadata, collector)))
}

/// Builds a matrix's rows of cells, one field at a time.
#[derive(Default)]
struct Rows {
    next: Point,
    width: Option<i64>,
    runs: RunBuffer,
    has_dead_cells: bool,
}

impl Rows {
    fn is_in_row(&self) -> bool {
        self.next.x > 0
    }

    /// Adds one field as the next cell of the row, and returns whether the cell is alive.
    #[inline]
    fn add(
        &mut self,
        field: &str,
        place: (u64, u64),
        metadata: &mut Metadata,
        collector: &mut Collector,
    ) -> Result<bool> {
        let cell = self.next;
        self.next.x += 1;
        let state = match fields::state(field) {
            Some(state) if u16::from(state) < metadata.most_states() => state,
            state => {
                let cause = state.and_then(|state| metadata.require_state(state.into()).err());
                let cause = cause.unwrap_or_else(|| Error::pattern("expected a state, such as 0 or 1"));
                return Err(cause.about(format_args!("field {} is '{field:.30}'", self.next.x)).at(place));
            }
        };
        self.has_dead_cells |= state == 0;
        let state = if metadata.options.inverts { (state == 0).into() } else { metadata.state(state.into(), place)? };
        self.runs.add_state(collector, cell, 1, state).map(|_| state > 0)
    }

    fn end_row(&mut self, collector: &mut Collector) -> Result<()> {
        let (length, width) = (self.next.x, *self.width.get_or_insert(self.next.x));
        if length != width {
            let message = format!("this row has {length} cells, and the first has {width}: write 0 for a dead cell");
            return Err(Error::pattern(message));
        }
        self.next = Point::new(0, self.next.y + 1);
        self.runs.flush(collector).map(drop)
    }

    fn finish(self, metadata: &mut Metadata) {
        let (width, height) = (self.width.unwrap_or(0) as u64, self.next.y as u64);
        metadata.bitmap_size = Some((width, height));
        metadata.header.placement = Placement::Unpositioned { width, height };
    }
}

struct Line {
    text: String,
    place: (u64, u64),
}

/// Reads the next line that has fields. Comments go into the metadata, and empty lines are allowed only at the end of
/// the matrix.
fn next_line(scanner: &mut Scanner, metadata: &mut Metadata) -> Result<Option<Line>> {
    let mut gap = None;
    while let Some(first) = scanner.start_line()? {
        let place = scanner.next_place();
        if matches!(first, '!' | '#') && !is_at_failed_formula(scanner)? {
            metadata.header.add_comment(&scanner.comment()?[1..]);
            continue;
        }
        let text = scanner.rest_of_row()?;
        if fields::fields(&text).next().is_none() {
            gap.get_or_insert(place);
        } else if let Some(gap) = gap {
            return Err(Error::pattern("an empty line parts the rows: delete it, or write a row of 0").at(gap));
        } else {
            return Ok(Some(Line { text, place }));
        }
    }
    Ok(None)
}

fn read_lines(scanner: &mut Scanner, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
    let mut first_lines = Vec::new();
    while first_lines.len() < usize::from(metadata.most_states()) + 2
        && let Some(line) = next_line(scanner, metadata)?
    {
        first_lines.push(line);
        scanner.made_progress();
    }
    let texts: Vec<&str> = first_lines.iter().map(|line| &*line.text).collect();
    let labels = Labels::of(&texts, metadata.heading_fields, metadata.most_states());
    if let Some(first) = first_lines.first().filter(|first| !labels.above && has_empty_corner(&first.text)) {
        let message = "field 1 is '': write 0 for a dead cell. If this is a heading, its labels must be names or count \
                       up, and each row needs a label of its own";
        return Err(Error::pattern(message).at(first.place));
    }
    metadata.notes.extend(labels.note().map(Into::into));
    let mut first_lines = first_lines.into_iter().skip(labels.above.into());
    let (mut rows, mut first_uneven_row, mut indent) = (Rows::default(), None, None);
    while let Some(Line { text, place }) =
        first_lines.next().map_or_else(|| next_line(scanner, metadata), |it| Ok(Some(it)))?
    {
        for field in fields::fields(&text).skip(labels.beside.into()) {
            if rows.add(field, place, metadata, collector)? {
                scanner.made_progress();
            }
        }
        rows.end_row(collector).map_err(|error| error.at(place))?;
        if text.trim_end().contains("  ") || place.1 != *indent.get_or_insert(place.1) {
            first_uneven_row.get_or_insert(place);
        }
    }
    // If the matrix has no 0 and its spacing is uneven, its dead cells may have been left as empty tab-separated
    // fields. Skipping those would shift the live cells, so the matrix is refused.
    if let Some(place) = first_uneven_row.filter(|_| !rows.has_dead_cells) {
        return Err(Error::pattern("this row has blanks among its cells: write 0 for a dead cell").at(place));
    }
    rows.finish(metadata);
    Ok(())
}
