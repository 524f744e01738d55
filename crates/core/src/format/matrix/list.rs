//! Reads a matrix in brackets: a list of lists in Python or JSON, or an array as NumPy prints it.

use super::Rows;
use crate::{
    error::{Error, Result},
    format::{collector::Collector, fence, metadata::Metadata, scanner::Scanner},
};

/// Whether a list opens on this line, perhaps after code such as `grid = np.array(`.
pub fn starts(line: &str) -> bool {
    let Some((code, list)) = line.split_once('[') else { return false };
    let is_code =
        code.trim_end().ends_with(['=', '(']) && code.chars().all(|c| c.is_alphanumeric() || "_.=( ".contains(c));
    let first = fence::without_closing_fence(list).trim_start_matches([' ', '[']).split([' ', ',', ']']).next();
    (code.is_empty() || is_code) && first.is_none_or(|first| first.is_empty() || super::fields::number(first).is_some())
}

pub(super) fn read(scanner: &mut Scanner, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
    scanner.take_while(|c| c != '[')?;
    let (mut rows, mut depth) = (Rows::default(), 0);
    while let Some(first) = scanner.start_line()? {
        let place = scanner.next_place();
        match first {
            '[' if depth == 2 || rows.is_in_row() => {
                return Err(Error::pattern("a matrix is a list of rows, each a list of numbers").at(place));
            }
            '[' => depth += 1,
            ']' if depth > 0 => {
                depth -= 1;
                if rows.is_in_row() {
                    rows.end_row(collector).map_err(|error| error.at(place))?;
                }
            }
            '\n' | ',' => {}
            '#' => {
                metadata.header.add_comment(&scanner.comment()?[1..]);
                continue;
            }
            // Text after the list is accepted if it closes the surrounding code, as NumPy's "dtype=uint8)" does.
            _ if depth == 0 => {
                let rest = scanner.rest_of_row()?;
                if !rest.trim_end().ends_with([')', ';']) {
                    return Err(Error::pattern("expected nothing more after the list").at(place));
                }
                continue;
            }
            _ => {
                let field = scanner.take_while(|c| !" ,[]".contains(c))?;
                if field == "..." {
                    return Err(Error::pattern("the array was printed with rows or columns left out").at(place));
                }
                if rows.add(field.trim_matches(['"', '\'']), place, metadata, collector)? {
                    scanner.made_progress();
                }
                continue;
            }
        }
        scanner.next()?;
    }
    if depth > 0 {
        return Err(scanner.error("the list is cut off: it ends without its ]"));
    }
    rows.finish(metadata);
    Ok(())
}
