//! Reads the comments at the top of a text, and tells its format from the first line that is none.

use super::{
    apgcode, fence, life, macrocell,
    metadata::{Body, Metadata},
    plaintext, rle, rows,
    scanner::Scanner,
    seal::Seal,
};
use crate::{
    error::{Error, Result},
    geometry::Point,
};

/// How far a title may stand above the line that shows the format.
const LOOKAHEAD: usize = 8192;

#[derive(Default)]
struct Preamble {
    position: Option<Point>,
    /// Golly obeys `#CXRLE` only above every other `#` line.
    has_hash_comment: bool,
    has_plaintext_comment: bool,
    /// Below a plaintext comment, an empty line is a row.
    empty_rows: i64,
}

/// Tells PBM from text by an input's first four bytes, and refuses by name what is neither.
pub fn is_pbm(magic: &[u8]) -> Result<bool> {
    let kind = match magic {
        [b'P', b'4', b'\n' | b'\r' | b' ' | b'\t', b'#' | b'\n' | b' ' | b'0'..=b'9'] => return Ok(true),
        [b'P', b'1'..=b'6', b'\n', b'#' | b'0'..=b'9'] => "a Netpbm picture other than binary PBM (P4)",
        [b'P', b'K', 3, 4] => "a ZIP archive",
        [0x89, b'P', b'N', b'G'] | [b'G', b'I', b'F', b'8'] | [0xff, 0xd8, 0xff, _] => "a picture",
        _ => return Ok(false),
    };
    Err(Error::pattern(format!("this is {kind}, which is not a supported pattern format")))
}

pub fn open<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    let mut preamble = Preamble::default();
    loop {
        scanner.skip_blanks()?;
        let place = scanner.next_place();
        match scanner.peek()? {
            None if preamble.has_plaintext_comment => return plaintext::open(scanner, 0),
            None => return Err(Error::pattern("the input holds no pattern").at(place)),
            Some('\n') => {
                scanner.next()?;
                preamble.empty_rows += i64::from(preamble.has_plaintext_comment);
            }
            Some('!') => {
                metadata.header.add_comment(&scanner.rest_of_line()?[1..]);
                preamble.has_plaintext_comment = true;
            }
            Some('#') if scanner.skip("#MCell")? => {
                return Err(Error::pattern("MCell files are not supported").at(place));
            }
            Some('#') if is_life_marker(&mut scanner)? => {
                scanner.rest_of_line()?;
                return life::open(scanner);
            }
            Some('#') if life::starts_block(&mut scanner)? => return life::open(scanner),
            Some('#') => preamble.take_comment(&scanner.rest_of_line()?, metadata).map_err(|error| error.at(place))?,
            Some(_) => {
                let line = scanner.preview_line()?;
                let line = line.trim_end();
                if rle::is_header(line) {
                    return rle::open(scanner, metadata, preamble.position, true);
                } else if line.starts_with("[M2]") {
                    return macrocell::open(scanner, metadata);
                } else if let Some(rest) = fence::after(line) {
                    // A single word after the fence names a language. Anything else starts the pattern.
                    let is_language = rest.chars().all(|c| c.is_ascii_alphabetic()) && !rows::is_row(rest);
                    scanner.skip(if is_language { line } else { &line[..line.len() - rest.len()] })?;
                } else if is_title(line, &mut scanner)? {
                    scanner.rest_of_line()?;
                } else {
                    return preamble.open_unmarked(scanner, line, metadata);
                }
            }
        }
    }
}

fn is_life_marker(scanner: &mut Scanner) -> Result<bool> {
    let start = scanner.preview(16)?.replace(' ', "");
    Ok(start.to_ascii_lowercase().starts_with("#life1.0"))
}

/// Prose is skipped only above a line that leaves no doubt, so that a damaged row is never taken for it.
fn is_title(line: &str, scanner: &mut Scanner) -> Result<bool> {
    let ahead = scanner.preview(LOOKAHEAD)?;
    let below = || ahead.lines().skip(1).map(str::trim);
    let is_cells = rows::is_row(line) || rle::is_body(line) || life::is_coordinates(line) || apgcode::looks_like(line);
    let is_marked = |line: &str| {
        rle::is_header(fence::after(line).unwrap_or(line)) || line.starts_with("[M2]") || line.starts_with("#Life 1.0")
    };
    if is_cells {
        // A word such as "bob", or a year, directly above a header.
        return Ok(!line.contains(['$', '!', '.', '*'])
            && below().find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(is_marked));
    }
    let is_prose = line.chars().filter(|c| c.is_alphabetic() && !"oOb".contains(*c)).count()
        > line.matches(['.', '*', '$']).count();
    let opens_pattern = |line: &str| line.starts_with('!') && line.len() > 1 || fence::after(line).is_some();
    Ok(below().any(is_marked) || is_prose && below().find(|line| !line.is_empty()).is_some_and(opens_pattern))
}

impl Preamble {
    fn take_comment(&mut self, line: &str, metadata: &mut Metadata) -> Result<()> {
        if let Some(fields) = line.strip_prefix("#CXRLE") {
            if self.has_hash_comment {
                metadata
                    .notes
                    .push("the #CXRLE line is ignored, as in Golly, because another comment stands above it".into());
                return Ok(());
            }
            return rle::take_extension(fields, &mut self.position, &mut metadata.header.generation);
        }
        self.has_hash_comment = true;
        let (tag, text) = line.split_at_checked(2).unwrap_or(("#", &line[1..]));
        match (tag, Seal::parse(text.strip_prefix(' ').unwrap_or(text))?) {
            ("#C", Some(seal)) => metadata.seal = Some(seal),
            ("#N", _) if metadata.header.name.is_none() => {
                metadata.header.name = Some(text.trim().to_owned()).filter(|name| !name.is_empty())
            }
            ("#r", _) if text.starts_with(' ') => metadata.set_rule(text)?,
            ("#P" | "#R", _) if life::is_coordinates(text) => {}
            ("#R", _) if text.contains('/') && !text.trim().contains(' ') => metadata.set_rule(text)?,
            ("#C" | "#c" | "#D" | "#O" | "#N", _) if text.is_empty() || text.starts_with(' ') => {
                metadata.header.add_comment(text)
            }
            _ => metadata.header.add_comment(&line[1..]),
        }
        Ok(())
    }

    /// The formats that have no header, by the look of their first line.
    fn open_unmarked<'a>(self, mut scanner: Scanner<'a>, line: &str, metadata: &mut Metadata) -> Result<Body<'a>> {
        let ahead = scanner.preview(LOOKAHEAD)?;
        let has_rle_marks = ahead
            .lines()
            .take_while(|next| rle::is_body(next) && !(next.starts_with('!') && next.len() > 1 && rows::is_row(line)))
            .any(|line| line.contains(|c: char| c.is_ascii_digit() || "$!".contains(c)));
        if life::is_coordinates(line) {
            life::open(scanner)
        } else if rle::is_body(line) && has_rle_marks {
            rle::open(scanner, metadata, self.position, false)
        } else if apgcode::looks_like(line) {
            apgcode::open(scanner)
        } else if self.has_plaintext_comment || line.starts_with(['.', '*']) || rows::is_row(line) {
            plaintext::open(scanner, self.empty_rows)
        } else {
            let start: String = line.chars().take(24).flat_map(char::escape_debug).collect();
            let message = format!(
                "'{start}' does not start a pattern in RLE, plaintext, Life 1.0x, macrocell or PBM, or an apgcode"
            );
            Err(Error::pattern(message).at(scanner.next_place()))
        }
    }
}
