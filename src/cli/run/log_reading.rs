//! Reads a population log back, as we wrote it or as a spreadsheet has saved it since.

use std::{fs::File, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytes;

use crate::{Error, Result};

/// Spreadsheets choose by the language that they are set to.
const DELIMITERS: [u8; 3] = *b",;\t";

/// Between the thousands of a number that was given a format.
const GROUP_MARKS: [char; 6] = [',', '.', ' ', '\'', '\u{a0}', '\u{202f}'];

/// How many rows of titles may stand above the header.
const MOST_TITLES: usize = 20;

pub type Row = (u64, u128);

#[derive(Debug, Default, PartialEq, Eq)]
pub struct EarlierLog {
    /// Those up to the generation that is resumed.
    pub rows: Vec<Row>,
    /// The first and the last of those after it.
    pub later: Option<[Row; 2]>,
    /// Titles or further columns, which a continued log does not keep.
    pub has_other_content: bool,
}

/// Fails if it is no log, or if its row for generation `start` has another population.
pub fn read(path: &Path, start: u64, population: u128) -> Result<EarlierLog> {
    let mut text = Vec::new();
    File::open(path).and_then(|file| DecodeReaderBytes::new(file).read_to_end(&mut text)).map_err(Error::read)?;
    // A power cut can leave zeros where the last rows were to go.
    parse(String::from_utf8_lossy(&text).trim_end_matches('\0'), start, population)
}

fn parse(text: &str, start: u64, population: u128) -> Result<EarlierLog> {
    for delimiter in DELIMITERS {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let records = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        let mut records = records.filter(|record| record.iter().any(|field| !field.is_empty()));
        let is_header = |record: csv::StringRecord| {
            let names = [record.get(0), record.get(1)].map(|name| name.unwrap_or_default().to_lowercase());
            names == ["generation", "population"]
        };
        if let Some(titles) = records.by_ref().take(MOST_TITLES).position(is_header) {
            let log = parse_rows(records, text.ends_with(['\n', '\r']), start, population)?;
            return Ok(EarlierLog { has_other_content: log.has_other_content || titles > 0, ..log });
        }
    }
    Err(Error::invalid("it has no header generation,population"))
}

fn parse_rows(
    records: impl Iterator<Item = csv::StringRecord>,
    ends_whole: bool,
    start: u64,
    population: u128,
) -> Result<EarlierLog> {
    let (mut log, mut records) = (EarlierLog::default(), records.peekable());
    let mut last = None;
    while let Some(record) = records.next() {
        let line = record.position().map_or(0, csv::Position::line);
        let refuse = |reason: String| Err(Error::invalid(format!("line {line} {reason}")));
        // A full disk or a power cut can leave part of a row.
        let may_be_cut = !ends_whole && records.peek().is_none();
        let [first, second] = [0, 1].map(|column| record.get(column).unwrap_or_default());
        let generation = number(first).and_then(|number| u64::try_from(number).ok());
        let (Some(generation), Some(count)) = (generation, number(second)) else {
            if may_be_cut && generation.is_some() && second.is_empty() {
                break;
            }
            return refuse("is not two whole numbers".into());
        };
        if last.replace(generation) >= Some(generation) {
            return refuse("is out of order".into());
        }
        log.has_other_content |= record.iter().skip(2).any(|field| !field.is_empty());
        if generation == start && count != population {
            if may_be_cut && population.to_string().starts_with(second) {
                break;
            }
            return refuse(format!("has {count} cells at generation {start}, and this universe has {population}"));
        }
        if generation <= start {
            log.rows.push((generation, count));
        } else {
            log.later.get_or_insert([(generation, count); 2])[1] = (generation, count);
        }
    }
    Ok(log)
}

/// A whole number, perhaps with its thousands marked or with one or two decimal zeros.
fn number(field: &str) -> Option<u128> {
    let whole = [".00", ",00", ".0", ",0"].iter().find_map(|zeros| field.strip_suffix(zeros)).unwrap_or(field);
    let groups: Vec<&str> = whole.split(GROUP_MARKS).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() == 1 || is_grouped { groups.concat().parse().ok() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_24(text: &str) -> Result<EarlierLog> {
        parse(text, 24, 1234)
    }

    #[test]
    fn a_spreadsheet_gives_the_same_rows() {
        let texts = [
            "generation,population\n0,7\n24,1234\n",
            "generation,population\r\n\r\n0,7\r\n,\r\n24,1234",
            "generation,population\r0,7\r24,1234\r",
            "\"Generation\";\"Population\";\n0,00;7,00;\n24,00;1.234,00;\n;;\n",
            "generation\tpopulation\n0\t7.0\n 24 \t1\u{202f}234\n",
            "generation,population\n0,7\n24,\"1,234\"\n48,",
        ];
        for text in texts {
            assert_eq!(
                at_24(text).unwrap(),
                EarlierLog { rows: vec![(0, 7), (24, 1234)], ..EarlierLog::default() },
                "{text}"
            );
        }
    }

    #[test]
    fn what_a_continued_log_would_drop_is_noticed() {
        assert!(at_24("My run\ngeneration,population\n0,7\n").unwrap().has_other_content);
        assert!(at_24("generation,population\n0,7,a remark\n").unwrap().has_other_content);
        assert!(at_24("generation,population\n0,7\n48,1\n").unwrap().later == Some([(48, 1); 2]));
        assert_eq!(at_24("generation,population\n0,7\n24,12").unwrap().rows, [(0, 7)]);
    }

    #[test]
    fn what_is_not_this_log_is_refused_with_its_line() {
        let cases = [
            ("0,7\n24,12\n", "line 3 has 12"),
            ("0,1.2E+10\n", "line 2 is not"),
            ("0,7.5\n", "line 2"),
            ("5,1\n5,1\n", "order"),
        ];
        for (rows, cause) in cases {
            let error = at_24(&format!("generation,population\n{rows}")).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert!(at_24("0,7\n").is_err());
    }
}
