//! Reads apgcodes, the names that Catagolue gives to still lifes, oscillators and spaceships.

mod write;

pub use write::{Orientation, SQUARE_ORIENTATIONS, ShortestCode, canonical};

use super::{
    collector::Collector,
    header::Placement,
    metadata::{Body, Metadata},
    scanner::Scanner,
};
use crate::{
    error::{Error, Result},
    geometry::Point,
};

/// An apgcode with one of these prefixes names a behaviour, and does not encode any cells.
const WITHOUT_CELLS: [&str; 6] = ["yl", "ov_", "zz_", "methuselah_", "megasized_", "PATHOLOGICAL"];

pub fn looks_like(text: &str) -> bool {
    if text.contains([' ', '.', '/']) {
        return false;
    }
    let is_numbered = text.split_once('_').is_some_and(|(prefix, _)| is_numbered_prefix(prefix));
    // The apgcode prefixes in `WITHOUT_CELLS` match whatever follows them, except for "yl" (linear growth). That one
    // needs a number after it, or ordinary words that start with "yl" would be taken for apgcodes.
    is_numbered || WITHOUT_CELLS.iter().any(|&prefix| prefix != "yl" && text.starts_with(prefix))
}

fn is_numbered_prefix(prefix: &str) -> bool {
    let Some((kind, number)) = prefix.split_at_checked(2) else { return false };
    matches!(kind, "xs" | "xp" | "xq" | "yl") && !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn open<'a>(mut scanner: Scanner<'a>) -> Result<Body<'a>> {
    Ok(Box::new(move |metadata, collector| read(&mut scanner, metadata, collector)))
}

fn read(scanner: &mut Scanner, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
    let name = scanner.preview_line()?.trim_end().to_owned();
    if WITHOUT_CELLS.iter().any(|prefix| name.starts_with(prefix)) {
        return Err(Error::pattern("only apgcodes that start with xs, xp or xq hold cells").at(scanner.next_place()));
    }
    let prefix = scanner.take_while(|c| c != '_')?;
    scanner.next()?;

    // An apgcode lists its cells in strips five rows high, one column to a character.
    let mut at = Point::new(0, 0);
    let (mut width, mut height, mut population) = (0, 0, 0u64);
    while let Some(character) = scanner.next()? {
        match character {
            ' ' | '\n' => break,
            'w' => at.x += 2,
            'x' => at.x += 3,
            'y' => {
                let gap = scanner.next()?.and_then(digit);
                at.x += 4 + gap.ok_or_else(|| scanner.error("y must be followed by a digit or a letter"))?;
            }
            'z' => at = Point::new(0, at.y + 5),
            '_' => return Err(scanner.error("multi-state apgcodes are not supported")),
            _ => {
                let Some(column) = digit(character) else {
                    return Err(scanner.error(format!("{character:?} cannot stand in an apgcode")));
                };
                for row in (0..5).filter(|row| column >> row & 1 == 1) {
                    collector.word(at.moved(0, row), 1)?;
                    width = width.max(at.x + 1);
                    height = height.max(at.y + row + 1);
                    population += 1;
                }
                at.x += 1;
            }
        }
    }
    if prefix.strip_prefix("xs").is_some_and(|count| count.parse() != Ok(population)) {
        metadata.notes.push(format!("the apgcode starts with {prefix} but holds {population} cells").into());
    }
    metadata.header.name.get_or_insert(name);
    metadata.header.placement = Placement::Unpositioned { width: width as u64, height: height as u64 };
    Ok(())
}

/// The value of a base-36 digit: `0` to `9`, then lower-case `a` to `z`.
fn digit(character: char) -> Option<i64> {
    if character.is_ascii_uppercase() { None } else { character.to_digit(36).map(i64::from) }
}
