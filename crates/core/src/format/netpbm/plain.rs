//! Reads plain PBM (P1) and PGM (P2), whose values are written in decimal.

use super::header::Header;
use crate::{
    error::{Error, Result},
    format::{
        brightness::{PIECE_PIXELS, TRANSPARENT},
        dense,
        metadata::{Body, Metadata},
        scanner::Scanner,
        seal,
    },
};

pub fn is_header(line: &str) -> bool {
    let rest = line.strip_prefix("P1").or(line.strip_prefix("P2"));
    let words = rest.and_then(|rest| rest.split('#').next()).filter(|rest| rest.is_empty() || rest.starts_with(' '));
    words.is_some_and(|words| words.chars().all(|c| c.is_ascii_digit() || c == ' '))
}

pub fn open<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    // Plain PBM values need no separator, so each is read as a single digit.
    let (name, digits) =
        if scanner.skip("P1")? { ("PBM", 1) } else { scanner.skip("P2").map(|_| ("PGM", usize::MAX))? };
    let mut header = Header::default();
    while !header.is_complete(name) {
        let number = next_number(&mut scanner, usize::MAX, &mut header.comments)?;
        header.numbers.push(number.ok_or_else(|| header.missing_number().at(scanner.next_place()))?);
    }
    let raster = header.declare(name, metadata)?;
    Ok(Box::new(move |metadata, collector| {
        let (mut brightness, mut last) = (raster.brightness(), 0);
        for piece in dense::pieces(raster.rect, PIECE_PIXELS) {
            let mut values = Vec::new();
            for cell in piece.cells() {
                let Some(value) = next_number(&mut scanner, digits, &mut Vec::new())? else {
                    let (row, rows) = (cell.y - raster.rect.top + 1, raster.rect.height());
                    return Err(seal::damaged(&format!("it ends in row {row} of {rows}")));
                };
                if value > raster.highest.into() {
                    return Err(scanner.error(format!("{value} is above the highest value, {}", raster.highest)));
                }
                if std::mem::replace(&mut last, value) != value {
                    scanner.made_progress();
                }
                values.push((value as u16).min(TRANSPARENT - 1));
            }
            brightness.add(piece, &values, metadata, collector)?;
        }
        if next_number(&mut scanner, digits, &mut Vec::new())?.is_some() {
            return Err(scanner.error("the picture has more values than its size says"));
        }
        brightness.finish(metadata, collector)
    }))
}

/// Reads the next number, of at most `digits` digits. Any comments before it are appended to `comments`.
fn next_number(scanner: &mut Scanner, digits: usize, comments: &mut Vec<(String, (u64, u64))>) -> Result<Option<u64>> {
    let mut number = loop {
        match scanner.next_symbol()? {
            None => return Ok(None),
            Some(' ' | '\n') => {}
            Some('#') => {
                let place = scanner.place();
                comments.push((format!("#{}", scanner.comment()?), place));
            }
            Some(digit @ '0'..='9') => break u64::from(digit as u8 - b'0'),
            Some(other) => return Err(Error::pattern(format!("expected a number, not {other:?}")).at(scanner.place())),
        }
    };
    for _ in 1..digits {
        let Some(digit) = scanner.peek()?.and_then(|character| character.to_digit(10)) else { break };
        number = number.saturating_mul(10).saturating_add(digit.into());
        scanner.next()?;
    }
    Ok(Some(number))
}
