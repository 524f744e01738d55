//! A matrix of 0 and 1, as numpy or a spreadsheet saves it.

use super::{
    collector::{Collector, RunBuffer},
    fence,
    header::Placement,
    metadata::{Body, Metadata},
    scanner::Scanner,
};
use crate::{
    error::{Error, Result},
    geometry::Point,
};

/// A line's fields, without the brackets of a printed array and the empty fields at its end.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start_matches([' ', '[']).trim_end_matches([' ', ']', ',', ';']);
    // Where semicolons part the fields, a comma is the decimal mark.
    let separator = [';', ',', ' '].into_iter().find(|&separator| line.contains(separator));
    let is_bare = separator.is_none() && line.bytes().all(|byte| byte.is_ascii_digit());
    let digits = is_bare.then(|| line.split_inclusive(|_| true));
    let parted = (!is_bare).then(|| line.split(separator.unwrap_or(' ')));
    let parted = parted.into_iter().flatten().filter(move |field| !field.is_empty() || separator != Some(' '));
    digits.into_iter().flatten().chain(parted.map(|field| field.trim_matches([' ', '"'])))
}

fn number(field: &str) -> Option<f64> {
    match field.as_bytes() {
        [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        // Several cells with nothing between them.
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'-', ..] => field.replace(',', ".").parse().ok(),
        _ if field.eq_ignore_ascii_case("true") => Some(1.0),
        _ => field.eq_ignore_ascii_case("false").then_some(0.0),
    }
}

fn is_alive(field: &str) -> Option<bool> {
    number(field).filter(|&number| number == 0.0 || number == 1.0).map(|number| number == 1.0)
}

/// Whether a line starts with numbers. A preview may end in the middle of one, so only a few are looked at.
pub fn is_row(line: &str) -> bool {
    let mut numbers = fields(fence::without_closing_marks(line)).take(16).filter(|field| !field.is_empty()).peekable();
    numbers.peek().is_some() && numbers.all(|field| number(field).is_some())
}

/// Whether a line is 0 and 1 with a field left empty, and so no pair of coordinates.
pub fn has_empty_field(line: &str) -> bool {
    line.contains(',') && fields(line).any(str::is_empty) && line.chars().all(|c| "01, ".contains(c))
}

/// Whether a row starts with a spreadsheet's failed formula, which would pass for a comment.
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

/// The cells of a line that holds just two, which could be coordinates as well.
pub fn pair(line: &str) -> Option<[bool; 2]> {
    let cells: Option<Vec<bool>> = fields(fence::without_closing_marks(line)).map(is_alive).collect();
    cells?.try_into().ok()
}

pub fn open<'a>(mut scanner: Scanner<'a>) -> Result<Body<'a>> {
    Ok(Box::new(move |metadata, collector| read(&mut scanner, metadata, collector)))
}

fn read(scanner: &mut Scanner, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
    let (mut width, mut height, mut gap) = (None, 0, None);
    let (mut has_dead_cells, mut first_uneven_row, mut indent) = (false, None, None);
    while let Some(first) = scanner.start_line()? {
        let place = scanner.next_place();
        if matches!(first, '!' | '#') && !is_at_failed_formula(scanner)? {
            metadata.header.add_comment(&scanner.comment()?[1..]);
            continue;
        }
        let line = scanner.rest_of_row()?;
        let (length, is_new) =
            read_row(&line, height, metadata.options.inverts, collector).map_err(|error| error.at(place))?;
        if is_new {
            scanner.made_progress();
        }
        if length == 0 {
            gap.get_or_insert(place);
            continue;
        }
        if let Some(gap) = gap {
            return Err(Error::pattern("an empty line parts the rows: delete it, or write a row of 0").at(gap));
        }
        let width = *width.get_or_insert(length);
        if length != width {
            let message = format!("this row has {length} cells, and the first has {width}: write 0 for a dead cell");
            return Err(Error::pattern(message).at(place));
        }
        has_dead_cells = has_dead_cells || fields(&line).any(|field| is_alive(field) == Some(false));
        if line.trim_end().contains("  ") || place.1 != *indent.get_or_insert(place.1) {
            first_uneven_row.get_or_insert(place);
        }
        height += 1;
    }
    // With no 0 anywhere, the blanks may be empty fields between tabs.
    if let Some(place) = first_uneven_row.filter(|_| !has_dead_cells) {
        return Err(Error::pattern("this row has blanks among its cells: write 0 for a dead cell").at(place));
    }
    let (width, height) = (width.unwrap_or(0) as u64, height as u64);
    metadata.bitmap_size = Some((width, height));
    metadata.header.placement = Placement::Loose { width, height };
    Ok(())
}

/// Returns the row's length, and whether the collector got a new cell.
fn read_row(line: &str, y: i64, inverts: bool, collector: &mut Collector) -> Result<(i64, bool)> {
    let (mut runs, mut x, mut is_new) = (RunBuffer::default(), 0, false);
    for field in fields(line) {
        let Some(is_alive) = is_alive(field) else {
            let message = format!("field {} is '{field:.30}': expected 0 or 1, with no row or column labels", x + 1);
            return Err(Error::pattern(message));
        };
        is_new |= is_alive != inverts && runs.add(collector, Point::new(x, y), 1)?;
        x += 1;
    }
    Ok((x, runs.flush(collector)? || is_new))
}
