//! apgcodes, by which Catagolue names still lifes, oscillators and spaceships.

use super::{header::Placement, metadata::Body, scanner::Scanner};
use crate::{
    error::{Error, Result},
    geometry::Point,
};

/// Codes with these prefixes name a behaviour, and hold no cells.
const WITHOUT_CELLS: [&str; 6] = ["yl", "ov_", "zz_", "methuselah_", "megasized_", "PATHOLOGICAL"];

pub fn looks_like(text: &str) -> bool {
    let is_numbered = |prefix: &str| prefix.len() > 2 && prefix.bytes().skip(2).all(|byte| byte.is_ascii_digit());
    let has_cells = text.split_once('_').is_some_and(|(prefix, _)| {
        ["xs", "xp", "xq", "yl"].iter().any(|kind| prefix.starts_with(kind)) && is_numbered(prefix)
    });
    !text.contains([' ', '.', '/']) && (has_cells || WITHOUT_CELLS[1..].iter().any(|prefix| text.starts_with(prefix)))
}

pub fn open<'a>(mut scanner: Scanner<'a>) -> Result<Body<'a>> {
    Ok(Box::new(move |metadata, collector| {
        let place = scanner.next_place();
        let name = scanner.preview_line()?.trim_end().to_owned();
        if WITHOUT_CELLS.iter().any(|prefix| name.starts_with(prefix)) {
            return Err(Error::pattern("only apgcodes that start with xs, xp or xq hold cells").at(place));
        }
        let prefix = scanner.take_while(|c| c != '_')?;
        scanner.next()?;
        let (mut at, mut width, mut height, mut population) = (Point::new(0, 0), 0, 0, 0u64);
        while let Some(character) = scanner.next()?.filter(|&c| c != ' ' && c != '\n') {
            let value =
                |character: char| character.to_digit(36).filter(|_| !character.is_ascii_uppercase()).map(i64::from);
            match value(character) {
                Some(column @ 0..32) => {
                    for row in (0..5).filter(|row| column >> row & 1 == 1) {
                        collector.word(at.moved(0, row), 1)?;
                        (width, height, population) = (width.max(at.x + 1), height.max(at.y + row + 1), population + 1);
                    }
                    at.x += 1;
                }
                Some(gap @ (32 | 33)) => at.x += gap - 30,
                Some(34) => {
                    at.x += 4 + scanner
                        .next()?
                        .and_then(value)
                        .ok_or_else(|| scanner.error("y must be followed by a digit or a letter"))?
                }
                Some(_) => at = Point::new(0, at.y + 5),
                None if character == '_' => return Err(scanner.error("multi-state apgcodes are not supported")),
                None => return Err(scanner.error(format!("{character:?} cannot stand in an apgcode"))),
            }
        }
        if prefix.strip_prefix("xs").is_some_and(|count| count.parse() != Ok(population)) {
            metadata.notes.push(format!("the apgcode starts with {prefix} but holds {population} cells"));
        }
        metadata.header.name.get_or_insert(name);
        metadata.header.placement = Placement::Loose { width: width as u64, height: height as u64 };
        Ok(())
    }))
}
