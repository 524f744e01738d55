//! Detects an input's format from its content.
//!
//! A text format is recognised by the first line that is not a comment, a title or a code fence. The comments above
//! that line go into the metadata, and the line itself is left for the format's reader.

use super::{
    apgcode, fence, life, macrocell, matrix, metadata::Metadata, netpbm, rle, rows, scanner::Scanner, seal::Seal,
};
use crate::{
    Message,
    error::{Error, Result},
    geometry::Point,
};

/// The number of characters that detection looks ahead to find a pattern's header below a title.
const LOOKAHEAD: usize = 8192;

/// The number of characters that detection looks ahead to find a matrix below its heading, which may name every column.
const HEADING_LOOKAHEAD: usize = 1 << 20;

const MOST_TITLE_LINES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryFormat {
    Netpbm,
    Npy,
    Png,
}

/// A detected text format, with whatever its reader needs from the lines that detection consumed.
#[derive(Debug, PartialEq, Eq)]
pub enum TextFormat {
    Rle { position: Option<Point>, has_header: bool },
    Plaintext { empty_rows: i64 },
    Life,
    Macrocell,
    MCell,
    Matrix,
    PlainNetpbm,
    Apgcode,
}

/// The facts gathered from the comment lines at the top of a text file.
#[derive(Default)]
struct Preamble {
    position: Option<Point>,
    /// Whether a `#` comment has been seen. Golly ignores a `#CXRLE` line that comes after any other `#` line.
    has_hash_comment: bool,
    /// The number of empty lines that followed a `!` comment. If the file turns out to be in the plaintext format, each
    /// of them is an empty row of cells.
    empty_rows: i64,
}

/// Detects a binary format from an input's first four bytes, or returns `None` for text. Known but unsupported formats,
/// such as ZIP and GIF, get an error that names them.
pub fn binary_format(magic: &[u8]) -> Result<Option<BinaryFormat>> {
    let kind = match magic {
        [b'P', b'4' | b'5', b'\n' | b'\r' | b' ' | b'\t', b'#' | b'\n' | b'\r' | b' ' | b'\t' | b'0'..=b'9']
        | [b'P', b'4' | b'5', b'#', _] => {
            return Ok(Some(BinaryFormat::Netpbm));
        }
        b"\x93NUM" => return Ok(Some(BinaryFormat::Npy)),
        b"\x89PNG" => return Ok(Some(BinaryFormat::Png)),
        [b'P', b'3' | b'6', b'\n', b'#' | b'0'..=b'9'] | b"P7\nW" => "a Netpbm picture in colour (PPM or PAM)",
        [b'P', b'K', 3, 4] => "a ZIP archive or NumPy's .npz",
        [b'G', b'I', b'F', b'8'] | [0xff, 0xd8, 0xff, _] => "a picture other than PNG, PBM or PGM",
        _ => return Ok(None),
    };
    Err(Error::pattern(format!("this is {kind}, which is not a supported pattern format")))
}

pub fn text_format(scanner: &mut Scanner, metadata: &mut Metadata) -> Result<TextFormat> {
    let mut preamble = Preamble::default();
    loop {
        scanner.skip_blanks()?;
        let place = scanner.next_place();
        match scanner.peek()? {
            // Lines such as `##..` may be cells drawn with `#`. But an input that is a single `#` (and so ends at
            // column 2) is taken for a checkpoint file that was cut off, not for one live cell.
            None if metadata.has_plaintext_comment || metadata.hash_rows.is_drawing() && place != (1, 2) => {
                return Ok(TextFormat::Plaintext { empty_rows: 0 });
            }
            None => return Err(Error::pattern("the input holds no pattern").at(place)),
            Some('\n') => {
                scanner.next()?;
                metadata.hash_rows.add_row("", place);
                preamble.empty_rows += i64::from(metadata.has_plaintext_comment);
            }
            Some('!') => {
                metadata.header.add_comment(&scanner.rest_of_line()?[1..]);
                metadata.has_plaintext_comment = true;
            }
            Some('#') if scanner.skip("#MCell")? => {
                scanner.rest_of_line()?;
                return Ok(TextFormat::MCell);
            }
            Some('#') if life::is_at_marker(scanner)? => {
                scanner.rest_of_line()?;
                return Ok(TextFormat::Life);
            }
            Some('#') if life::is_at_block(scanner)? => return Ok(TextFormat::Life),
            Some('#') if matrix::is_at_failed_formula(scanner)? => return Ok(TextFormat::Matrix),
            Some('#') => {
                let line = scanner.rest_of_line()?;
                metadata.hash_rows.add_comment(&line, place, preamble.empty_rows, &metadata.header);
                preamble.take_comment(&line, metadata).map_err(|error| error.at(place))?;
            }
            Some(_) if metadata.is_fenced && metadata.hash_rows.is_drawing() && scanner.start_line()?.is_none() => {
                return Ok(TextFormat::Plaintext { empty_rows: 0 });
            }
            Some(_) => {
                if let Some(format) = preamble.classify_line(scanner, metadata)? {
                    return Ok(format);
                }
            }
        }
    }
}

impl Preamble {
    fn take_comment(&mut self, line: &str, metadata: &mut Metadata) -> Result<()> {
        if let Some(fields) = line.strip_prefix("#CXRLE") {
            if self.has_hash_comment {
                let note = "the #CXRLE line is ignored, as in Golly, because another comment stands above it";
                metadata.notes.push(note.into());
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

    /// Detects the format that starts on the next line. If that line is a code fence or a title, skips it and returns
    /// `None`.
    fn classify_line(&self, scanner: &mut Scanner, metadata: &mut Metadata) -> Result<Option<TextFormat>> {
        let line = scanner.preview_line()?;
        let line = line.trim_end();
        if rle::is_header(line) && !matrix::list::starts(line) {
            return Ok(Some(TextFormat::Rle { position: self.position, has_header: true }));
        }
        if macrocell::is_header(line) {
            return Ok(Some(TextFormat::Macrocell));
        }
        if let Some(rest) = fence::after(line) {
            metadata.is_fenced = !metadata.is_fenced;
            // A single word after a code fence names a language, as in Markdown. Anything else is the start of the
            // pattern.
            let is_language =
                rest.chars().all(|c| c.is_ascii_alphabetic()) && !rows::is_row(rest) && !rows::is_drawn(rest);
            scanner.skip(if is_language { line } else { &line[..line.len() - rest.len()] })?;
            return Ok(None);
        }
        let ahead = scanner.preview(LOOKAHEAD)?;
        if is_title(line, ahead) || matrix::is_separator_hint(line) {
            scanner.rest_of_line()?;
            return Ok(None);
        }
        if netpbm::plain::is_header(line) {
            return Ok(Some(TextFormat::PlainNetpbm));
        }
        if let Some(format) = self.headerless_format(line, ahead, metadata) {
            return Ok(Some(format));
        }
        classify_by_context(line, scanner, metadata)
    }

    fn headerless_format(&self, line: &str, ahead: &str, metadata: &mut Metadata) -> Option<TextFormat> {
        if metadata.has_plaintext_comment && rows::is_counted(line) && data_lines(ahead).any(|row| row.contains('O')) {
            // Plaintext with repeat counts is tested before coordinate lists and matrices, because a row such as "3."
            // (three dead cells) also parses as a number.
            Some(TextFormat::Plaintext { empty_rows: self.empty_rows })
        } else if life::is_coordinates(line) && !matrix::has_empty_field(line) {
            Some(format_of_pairs(ahead, &mut metadata.notes))
        } else if is_matrix(line, ahead) || matrix::list::starts(line) {
            Some(TextFormat::Matrix)
        } else if is_headerless_rle(line, ahead) || rle::is_body_in_other_letters(line) {
            Some(TextFormat::Rle { position: self.position, has_header: false })
        } else if apgcode::looks_like(line) {
            Some(TextFormat::Apgcode)
        } else if metadata.has_plaintext_comment
            || line.starts_with(['.', '*'])
            || rows::is_row(line)
            || rows::is_drawn(line)
        {
            Some(TextFormat::Plaintext { empty_rows: self.empty_rows })
        } else {
            None
        }
    }
}

/// Classifies a line that starts no known format by looking at the lines below it. A title above a matrix or a plain
/// PBM is skipped.
fn classify_by_context(line: &str, scanner: &mut Scanner, metadata: &mut Metadata) -> Result<Option<TextFormat>> {
    let place = scanner.next_place();
    let has_numbers = |row: &str| {
        netpbm::plain::is_header(row)
            || matrix::is_row(row)
            || matrix::list::starts(row)
            || matrix::has_empty_corner(row)
    };
    let is_drawing = |row: &str| rows::is_drawn(row) || rle::is_body(row);
    let below = data_lines(scanner.preview(HEADING_LOOKAHEAD)?)
        .skip(1)
        .take(MOST_TITLE_LINES)
        .find(|row| has_numbers(row) || is_drawing(row) || matrix::is_nearly_a_row(row));
    let cause = match below {
        Some(row) if has_numbers(row) || matrix::is_nearly_a_row(row) => {
            if matrix::is_title(line) && !matrix::has_empty_corner(line) {
                metadata.heading_fields = matrix::fields(line).count();
                return scanner.rest_of_line().map(|_| None);
            }
            // The line is either a matrix's column names or a damaged row of it. The matrix reader will decide which.
            return Ok(Some(TextFormat::Matrix));
        }
        Some(row) if is_drawing(row) => "stands above cells, and may be a title or a damaged row: start a title with !",
        _ if matrix::is_nearly_a_row(line) => return Ok(Some(TextFormat::Matrix)),
        _ => {
            "does not start a pattern in RLE, plaintext, Life 1.0x, macrocell, MCell, PBM, PGM, PNG or .npy, a matrix, \
             or an apgcode"
        }
    };
    let start: String = line.chars().take(24).flat_map(char::escape_debug).collect();
    Err(Error::pattern(format!("'{start}' {cause}")).at(place))
}

/// Lists the lines before the next code fence, leaving out empty lines and `#` comments.
fn data_lines(ahead: &str) -> impl Iterator<Item = &str> {
    let lines = ahead.lines().map(str::trim).take_while(|line| fence::after(line).is_none());
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Decides whether lines of two numbers are Life 1.06 coordinates or a matrix. They are a matrix only if all the
/// numbers are 0 or 1 and a pair repeats.
fn format_of_pairs(ahead: &str, notes: &mut Vec<Message>) -> TextFormat {
    // If the lookahead buffer is full, its last line may be incomplete.
    let whole_lines = ahead.rsplit_once('\n').filter(|_| ahead.len() >= LOOKAHEAD).map_or(ahead, |(lines, _)| lines);
    let Some(pairs) = data_lines(whole_lines).map(matrix::pair).collect::<Option<Vec<_>>>() else {
        return TextFormat::Life;
    };
    if (1..pairs.len()).any(|index| pairs[..index].contains(&pairs[index])) {
        notes.push("two columns of 0 and 1 are read as rows of cells; for coordinates, start with #Life 1.06".into());
        return TextFormat::Matrix;
    }
    notes.push("two columns of 0 and 1 are read as coordinates; for rows of cells, write 01 for 0 1".into());
    TextFormat::Life
}

/// Whether the text is a matrix of numbers. A first line of digits could also be an RLE count that continues on the
/// next line, so the text is not a matrix if RLE follows its rows of numbers.
fn is_matrix(first: &str, ahead: &str) -> bool {
    let is_rle = |line: &str| {
        !line.starts_with('!') && (line.contains(['$', '!']) || rle::is_body(line) && line.contains(['b', 'o']))
    };
    matrix::is_row(first)
        && !is_rle(first)
        && !data_lines(ahead).find(|line| !matrix::is_row(line) || is_rle(line)).is_some_and(is_rle)
}

/// Whether a line is a plaintext comment. A lone `!` does not count, because it may be the end of RLE.
fn is_plaintext_comment(line: &str) -> bool {
    line.starts_with('!') && line.len() > 1
}

/// Whether the text is RLE without a header. Lines of only `o` could be plaintext too, so a count, a `$` or a `!` must
/// appear.
fn is_headerless_rle(first: &str, ahead: &str) -> bool {
    if !rle::is_body(first) {
        return false;
    }
    for line in ahead.lines() {
        if !rle::is_body(line) || is_plaintext_comment(line) && rows::is_row(first) {
            return false;
        }
        if line.contains(|c: char| c.is_ascii_digit() || c == '$' || c == '!') {
            return true;
        }
    }
    false
}

/// Whether a line is unmistakably the header of a pattern format.
fn is_header(line: &str) -> bool {
    rle::is_header(fence::after(line).unwrap_or(line))
        || macrocell::is_header(line)
        || line.starts_with("#Life 1.0")
        || line.starts_with("#MCell")
}

/// Whether a line is a title to skip. A line counts as a title only if a pattern clearly starts below it, so that a
/// damaged row is never skipped as prose.
fn is_title(line: &str, ahead: &str) -> bool {
    let lines = ahead.lines().skip(1).map(str::trim);
    let mut below = lines.filter(|line| !line.is_empty());
    if rows::is_row(line) || rle::is_body(line) || life::is_coordinates(line) || apgcode::looks_like(line) {
        // This line parses as cells, but so may a title: "bob" is valid RLE, and so is a year. The line therefore
        // counts as a title only if it has no RLE or plaintext punctuation, and a pattern's header comes next.
        let is_word = !line.contains(['$', '!', '.', '*']);
        return is_word && below.find(|line| !line.starts_with('#')).is_some_and(is_header);
    }
    let Some(next) = below.next() else { return false };
    let letters = line.chars().filter(|&c| c.is_alphabetic() && !"oOb".contains(c)).count();
    let is_prose = letters > line.matches(['.', '*', '$']).count() && !rows::is_drawn(line);
    let opens_pattern = is_plaintext_comment(next) || fence::after(next).is_some();
    is_prose && opens_pattern || is_header(next) || below.any(is_header)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::text::TextDecoder;

    /// Returns the detected format, and the first line that is left for its reader.
    fn detected(text: &str) -> Result<(TextFormat, String)> {
        let mut scanner = Scanner::new(TextDecoder::new(Box::new(text.as_bytes())));
        let format = text_format(&mut scanner, &mut Metadata::default())?;
        Ok((format, scanner.rest_of_line()?))
    }

    #[test]
    fn each_format_is_told_and_left_at_its_first_line() {
        let rle = |position, has_header| TextFormat::Rle { position, has_header };
        let cases = [
            ("#CXRLE Pos=1,2\nx = 1, y = 1\no!", rle(Some(Point::new(1, 2)), true), "x = 1, y = 1"),
            ("#C first\n#CXRLE Pos=1,2\no!", rle(None, false), "o!"),
            ("oo\noo\n!", rle(None, false), "oo"),
            ("oo\noo\n!a block", TextFormat::Plaintext { empty_rows: 0 }, "oo"),
            ("\n!name\n\n\n.O", TextFormat::Plaintext { empty_rows: 2 }, ".O"),
            ("# life 1.06\n1 2", TextFormat::Life, "1 2"),
            ("#P 0 0\n**", TextFormat::Life, "#P 0 0"),
            ("#P 0 0\nx = 1, y = 1", rle(None, true), "x = 1, y = 1"),
            ("[M2]\n*$", TextFormat::Macrocell, "[M2]"),
            ("xs4_33", TextFormat::Apgcode, "xs4_33"),
            ("```rle\n3o!", rle(None, false), "3o!"),
            ("```OO\nOO", TextFormat::Plaintext { empty_rows: 0 }, "OO"),
            ("Two lines\nof title\n[M2]", TextFormat::Macrocell, "[M2]"),
            ("A title\n\n!name\nO", TextFormat::Plaintext { empty_rows: 0 }, "O"),
            ("1970\n#C a year\nx = 1, y = 1", rle(None, true), "x = 1, y = 1"),
        ];
        for (text, format, line) in cases {
            assert_eq!(detected(text).unwrap(), (format, line.to_owned()), "{text:?}");
        }
    }

    #[test]
    fn a_damaged_row_is_not_taken_for_a_title() {
        assert_eq!(detected("X..O..\n!comment\n.O.").unwrap_err().line_and_column(), Some((1, 1)));
        assert_eq!(detected("Some prose\n.O.").unwrap_err().line_and_column(), Some((1, 1)));
    }

    #[test]
    fn binary_files_are_told_by_their_first_bytes() {
        assert_eq!(binary_format(b"P4\n#").unwrap(), Some(BinaryFormat::Netpbm));
        assert!(binary_format(b"P46 ").unwrap().is_none() && binary_format(b"").unwrap().is_none());
        for (magic, kind) in [(b"P6\n3", "Netpbm"), (b"PK\x03\x04", "ZIP"), (b"GIF8", "picture")] {
            assert!(binary_format(magic).unwrap_err().to_string().contains(kind));
        }
    }
}
