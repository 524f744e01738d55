//! Splits a line of a matrix into fields, and distinguishes rows of numbers from other lines.

use crate::format::fence;

/// The words that programs write for a missing value. A row of them must not be skipped as a title.
const MISSING_VALUES: [&str; 5] = ["nan", "na", "n/a", "null", "none"];

/// Whether a line is digits with nothing between them, each of which is a cell.
pub fn is_unseparated(line: &str) -> bool {
    line.trim_matches([' ', ',', ';']).bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits a line into fields, dropping any empty fields at its end.
pub fn fields(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start_matches(' ').trim_end_matches([' ', ',', ';']);
    // A semicolon is preferred as the separator, because files that use semicolons may write decimals with a comma.
    let separator = [';', ',', ' '].into_iter().find(|&separator| line.contains(separator));
    let is_unseparated = separator.is_none() && is_unseparated(line);
    let digits = is_unseparated.then(|| line.split_inclusive(|_| true));
    let parted = (!is_unseparated).then(|| line.split(separator.unwrap_or(' ')));
    let parted = parted.into_iter().flatten().filter(move |field| !field.is_empty() || separator != Some(' '));
    digits.into_iter().flatten().chain(parted.map(|field| field.trim_matches([' ', '"'])))
}

pub fn number(field: &str) -> Option<f64> {
    match field.as_bytes() {
        [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        // Digits with a leading zero are several unseparated cells, not one number.
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'-', ..] => field.replace(',', ".").parse().ok(),
        _ if field.eq_ignore_ascii_case("true") => Some(1.0),
        _ => field.eq_ignore_ascii_case("false").then_some(0.0),
    }
}

pub fn state(field: &str) -> Option<u8> {
    number(field).and_then(|number| Some(number as u8).filter(|&state| f64::from(state) == number))
}

/// Whether a line starts with numbers. Only the first 16 fields are checked, because the lookahead may end in the
/// middle of a later one.
pub fn is_row(line: &str) -> bool {
    let mut numbers = fields(fence::without_closing_fence(line)).take(16).filter(|field| !field.is_empty()).peekable();
    numbers.peek().is_some() && numbers.all(|field| number(field).is_some())
}

/// Whether a line looks like a matrix row that has a label or a typing mistake.
pub fn is_nearly_a_row(line: &str) -> bool {
    !is_title(line) && fields(line).take(16).any(|field| number(field).is_some())
}

/// Whether a line is empty or mostly words, and so cannot be a matrix row with a mistake.
pub fn is_title(line: &str) -> bool {
    let all: Vec<&str> = fields(line).filter(|field| !field.is_empty()).collect();
    let is_missing = |field: &str| MISSING_VALUES.iter().any(|missing| field.eq_ignore_ascii_case(missing));
    let values = all.iter().filter(|field| number(field).is_some() || is_missing(field)).count();
    let letters = line.chars().filter(|c| c.is_alphabetic()).count();
    match all[..] {
        [] => true,
        [_] => letters > line.matches(['0', '1']).count(),
        _ => letters > 1 && 2 * values <= all.len(),
    }
}

/// Whether a line starts with an empty field, as a table's heading does above a column of row labels.
pub fn has_empty_corner(line: &str) -> bool {
    let mut fields = fields(line);
    fields.next() == Some("") && fields.next().is_some_and(|second| !second.is_empty())
}

/// Whether a line is comma-separated 0s and 1s with an empty field, and so is not a pair of coordinates.
pub fn has_empty_field(line: &str) -> bool {
    line.contains(',') && fields(line).any(str::is_empty) && line.chars().all(|c| "01, ".contains(c))
}

/// Parses a line of exactly two values that are each 0 or 1. Such a line could be cells or coordinates.
pub fn pair(line: &str) -> Option<[u8; 2]> {
    let cells = fields(fence::without_closing_fence(line)).map(|field| state(field).filter(|&state| state < 2));
    cells.collect::<Option<Vec<u8>>>()?.try_into().ok()
}
