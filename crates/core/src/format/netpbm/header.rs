//! Parses the header of a PBM or PGM file: its size, its highest value and the metadata in its comments.

use std::io::{BufRead, Read, Take};

use crate::{
    error::{Error, Result},
    format::{brightness::BrightnessReader, dense, metadata::Metadata, seal},
    geometry::Rect,
};

/// The comment that identifies a file as written by gigalife. A file with this comment must also have a checksum line.
pub const SIGNATURE: &str = "written by gigalife";

#[derive(Default)]
pub struct Header {
    /// The header's comments, each with its leading `#` and its line and column.
    pub comments: Vec<(String, (u64, u64))>,
    /// The width, the height and, in PGM, the highest value.
    pub numbers: Vec<u64>,
}

/// The size and value range of the pixels that follow a Netpbm header.
#[derive(Clone, Copy)]
pub struct Raster {
    pub rect: Rect,
    pub highest: u16,
    /// Whether the pixel values are certainly cell states, rather than shades of grey.
    pub has_states: bool,
}

impl Raster {
    pub fn brightness(self) -> BrightnessReader {
        BrightnessReader::new(self.rect, self.highest, self.has_states)
    }
}

impl Header {
    /// Reads the header of a binary file, up to the first byte of its cells. `name` is PBM or PGM.
    pub fn read(input: &mut Take<impl BufRead>, name: &str) -> Result<Self> {
        let (mut header, mut word, mut comment) = (Self::default(), Vec::new(), Vec::new());
        let (mut line, mut column, mut word_place, mut comment_place) = (1, 0, (1, 1), (1, 1));
        let (mut last, mut has_crlf, mut has_magic) = (0, false, false);
        while !header.is_complete(name) || !comment.is_empty() {
            if input.limit() == 0 {
                return Err(Error::limit(format!("the {name} header is longer than the limit of 128 MiB")));
            }
            let byte = input.by_ref().bytes().next().transpose().map_err(Error::read)?;
            column += 1;
            let byte =
                byte.ok_or_else(|| seal::damaged(&format!("its {name} header does not end")).at((line, column)))?;
            match byte {
                b'\n' | b'\r' if !comment.is_empty() => {
                    header.comments.push((String::from_utf8_lossy(&comment).into_owned(), comment_place));
                    comment.clear();
                }
                _ if !comment.is_empty() => comment.push(byte),
                b'#' => (comment, comment_place) = (vec![byte], (line, column)),
                _ if byte.is_ascii_whitespace() => {}
                _ => {
                    word_place = if word.is_empty() { (line, column) } else { word_place };
                    word.push(byte);
                    continue;
                }
            }
            if !word.is_empty() && std::mem::replace(&mut has_magic, true) {
                let number = str::from_utf8(&word).ok().and_then(|word| word.parse().ok());
                header.numbers.push(number.ok_or_else(|| header.missing_number().at(word_place))?);
            }
            word.clear();
            has_crlf |= [std::mem::replace(&mut last, byte), byte] == *b"\r\n";
            if byte == b'\n' {
                (line, column) = (line + 1, 0);
            }
        }
        // One whitespace byte ends a Netpbm header, but a file with CRLF line endings has two bytes there.
        if has_crlf && last == b'\r' && input.fill_buf().map_err(Error::read)?.starts_with(b"\n") {
            input.consume(1);
        }
        Ok(header)
    }

    pub fn is_complete(&self, name: &str) -> bool {
        self.numbers.len() == if name == "PBM" { 2 } else { 3 }
    }

    pub fn missing_number(&self) -> Error {
        let what = if self.numbers.len() < 2 { "width and height" } else { "highest value" };
        Error::pattern(format!("expected the picture's {what}"))
    }

    /// Stores a complete header's size and comments in the metadata.
    pub fn declare(self, name: &str, metadata: &mut Metadata) -> Result<Raster> {
        let highest = self.numbers.get(2).copied().unwrap_or(1);
        let Ok(highest @ 1..) = u16::try_from(highest) else {
            return Err(Error::pattern(format!(
                "the PGM's highest value is {highest}, and it must be from 1 to 65535"
            )));
        };
        let is_signature = |comment: &str| comment[1..].trim() == SIGNATURE;
        let is_signed = self.comments.iter().any(|(comment, _)| is_signature(comment));
        // A user may delete the comment that says gigalife wrote the file, in order to edit it without failing its
        // checksum. The file is then still recognised as gigalife's by a `# rule` line followed by a `# generation`
        // line.
        let is_ours = is_signed
            || self.comments.windows(2).any(|pair| {
                let generation = pair[1].0.strip_prefix("# generation ");
                pair[0].0.starts_with("# rule ") && generation.is_some_and(|it| it.trim().parse::<u64>().is_ok())
            });
        let mut position = None;
        for (comment, place) in self.comments.iter().filter(|(comment, _)| !is_signature(comment)) {
            let Err(error) = dense::take_comment(comment, place.0, metadata, &mut position) else { continue };
            if is_ours {
                return Err(error.at(*place));
            }
            // Another program wrote this file, so a comment that starts with a keyword such as `rule` but does not
            // parse is no error. It is kept as an ordinary comment.
            metadata.header.add_comment(&comment[1..]);
            if comment[1..].trim_start().starts_with("rule ") {
                metadata
                    .notes
                    .push(format!("line {} is taken for a comment, since it names no known rule", place.0).into());
            }
        }
        if is_signed && metadata.seal.is_none() {
            return Err(seal::damaged("its digest line is missing"));
        }
        let rect = dense::declare(name, position, self.numbers[0], self.numbers[1], metadata)?;
        let is_highest_state = metadata.header.states() - 1 == highest;
        Ok(Raster { rect, highest, has_states: highest < 256 && (is_ours || is_highest_state || highest == 1) })
    }
}
