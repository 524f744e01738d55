//! Reads Life 1.05 (blocks of rows), and reads and writes Life 1.06 (a pair of coordinates for each cell).

use std::io::Write;

use super::{
    budget::Order,
    document::Document,
    metadata::{Body, Metadata},
    rows,
    scanner::Scanner,
};
use crate::{
    cells::set_bits,
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
    rule::Rule,
};

fn coordinates(text: &str) -> Option<Point> {
    let mut numbers = text.split([' ', ',']).filter(|word| !word.is_empty()).map(str::parse);
    let point = Point::new(numbers.next()?.ok()?, numbers.next()?.ok()?);
    numbers.next().is_none().then_some(point)
}

pub fn is_coordinates(line: &str) -> bool {
    coordinates(line).is_some()
}

/// Whether `#Life 1.05` or `#Life 1.06` comes next, however it is spaced or capitalised.
pub fn is_at_marker(scanner: &mut Scanner) -> Result<bool> {
    let start = scanner.preview(16)?.replace(' ', "");
    Ok(start.to_ascii_lowercase().starts_with("#life1.0"))
}

/// Whether a Life 1.05 block comes next: a `#P` line above a row of cells. In RLE, a `#P` line has a header below it
/// instead.
pub fn is_at_block(scanner: &mut Scanner) -> Result<bool> {
    if scanner.preview(2)? != "#P" {
        return Ok(false);
    }
    let ahead = scanner.preview(4096)?;
    let mut lines = ahead[2..].lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(lines.next().is_some_and(is_coordinates) && lines.find(|line| !line.starts_with('#')).is_some_and(rows::is_row))
}

pub fn open<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    // The leading `#` lines are read at once, because the caller needs the rule and the grid before the first cell.
    let mut row = Point::new(0, 0);
    while scanner.start_line()? == Some('#') {
        read_directive(&mut scanner, metadata, &mut row)?;
    }
    Ok(Box::new(move |metadata, collector| {
        loop {
            let first = scanner.start_line()?;
            let place = scanner.next_place();
            match first {
                None => return Ok(()),
                Some('\n') => drop(scanner.next()?),
                Some('#') => read_directive(&mut scanner, metadata, &mut row)?,
                Some('.' | '*' | 'O' | 'o') => {
                    if rows::read_row(&mut scanner, collector, row, &mut Some(rows::LiveCharacter::Usual), false)?
                        .has_separators
                    {
                        return Err(Error::pattern("expected a row of . and * alone").at(place));
                    }
                    row.y += 1;
                }
                Some(_) => match coordinates(&scanner.rest_of_row()?) {
                    Some(cell) if collector.word(cell, 1).map_err(|error| error.at(place))? => scanner.made_progress(),
                    Some(_) => {}
                    None => return Err(Error::pattern("expected two whole numbers, or a row of . and *").at(place)),
                },
            }
        }
    }))
}

fn read_directive(scanner: &mut Scanner, metadata: &mut Metadata, row: &mut Point) -> Result<()> {
    let place = scanner.next_place();
    take_directive(&scanner.comment()?, metadata, row).map_err(|error| error.at(place))
}

fn take_directive(line: &str, metadata: &mut Metadata, row: &mut Point) -> Result<()> {
    let (tag, text) = line.split_at_checked(2).unwrap_or(("#", &line[1..]));
    match tag {
        "#P" if text.trim().is_empty() => *row = Point::new(0, 0),
        "#P" => {
            let corner = coordinates(text).ok_or_else(|| Error::pattern("expected two whole numbers after #P"))?;
            if !Rect::PLANE.contains(corner) {
                return Err(off_the_plane());
            }
            *row = corner;
        }
        "#R" => metadata.set_rule(text)?,
        "#N" if text.trim().is_empty() => metadata.header.rule = Some(Rule::life()),
        "#N" => metadata.header.add_comment(&format!("Name:{text}")),
        "#D" | "#C" | "#O" => metadata.header.add_comment(text),
        _ => metadata.header.add_comment(&line[1..]),
    }
    Ok(())
}

pub async fn write(document: &Document<'_>, out: &mut dyn Write) -> Result<()> {
    write!(out, "#Life 1.06\n{}", document.comment_lines("#D Name: ", "#D ")).map_err(Error::write)?;
    // The `#R` rule line is left out for Conway's Life, because strict Life 1.06 readers accept only `#Life 1.06` and
    // coordinates.
    let rule = document.header.rule_field();
    if rule != Rule::life().to_string() {
        writeln!(out, "#R {rule}").map_err(Error::write)?;
    }
    document
        .walk(0, Order::Rows, |strip| {
            for (start, word) in strip.live_words() {
                for bit in set_bits(word) {
                    writeln!(out, "{} {}", start.x + bit as i64, start.y).map_err(Error::write)?;
                }
            }
            Ok(())
        })
        .await
}
