//! Reads a log back, as gigalife wrote it or as a spreadsheet has saved it since.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytes;
use gigalife_core::{Error, Result};

use super::columns::{Column, Columns, Field, Row};

/// Spreadsheets choose the CSV delimiter by their locale.
const DELIMITERS: [u8; 3] = *b",;\t";

/// The thousands separators that a spreadsheet may have put in a number.
const GROUP_MARKS: [char; 6] = [',', '.', ' ', '\'', '\u{a0}', '\u{202f}'];

/// The header is looked for in this many rows, since a user may have added titles above it.
const MOST_TITLES: usize = 20;

#[derive(Debug, Default, PartialEq)]
pub struct EarlierLog {
    /// The rows up to the generation at which the run resumes.
    pub rows: Vec<Row>,
    /// The first and the last of the rows after the generation at which the run resumes.
    pub later: Option<[Row; 2]>,
    /// Whether the file has titles or extra columns, which a continued log does not keep.
    pub has_other_content: bool,
}

/// A log file whose header has been read.
pub struct LogFile {
    pub columns: Columns,
    /// The CSV records that follow the header.
    records: Box<dyn Iterator<Item = csv::StringRecord>>,
    has_titles: bool,
    ends_whole: bool,
}

impl LogFile {
    /// Reads the file's header. Fails if the file is not a log.
    pub fn open(path: &Path) -> Result<Self> {
        let mut text = Vec::new();
        File::open(path).and_then(|file| DecodeReaderBytes::new(file).read_to_end(&mut text)).map_err(Error::read)?;
        // A power cut can leave zero bytes in place of the file's last rows, so strip them.
        Self::of_text(String::from_utf8_lossy(&text).trim_end_matches('\0'))
    }

    fn of_text(text: &str) -> Result<Self> {
        for delimiter in DELIMITERS {
            let mut builder = csv::ReaderBuilder::new();
            let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
            let records = reader.from_reader(Cursor::new(text.to_owned())).into_records().map_while(Result::ok);
            let mut records = records.filter(|record| record.iter().any(|field| !field.is_empty()));
            let header = |(titles, record): (usize, csv::StringRecord)| {
                Some((titles, Columns::of_header(&record.iter().map(str::to_lowercase).collect::<Vec<_>>())?))
            };
            if let Some((titles, columns)) = records.by_ref().take(MOST_TITLES).enumerate().find_map(header) {
                let ends_whole = text.ends_with(['\n', '\r']);
                return Ok(Self { columns, records: Box::new(records), has_titles: titles > 0, ends_whole });
            }
        }
        Err(Error::invalid("it has no header such as generation,population"))
    }

    /// Reads the rows. `own` is the row for this universe as it is now. Fails if the log has a different row for that
    /// generation.
    pub fn read(self, own: &Row) -> Result<EarlierLog> {
        let mut log = EarlierLog { has_other_content: self.has_titles, ..EarlierLog::default() };
        let (mut records, mut last) = (self.records.peekable(), None);
        while let Some(record) = records.next() {
            let line = record.position().map_or(0, csv::Position::line);
            let refuse = |reason: String| Err(Error::invalid(format!("line {line} {reason}")));
            // A full disk or a power cut can leave the last row incomplete. Such a row is dropped, and is no error.
            let may_be_cut = !self.ends_whole && records.peek().is_none();
            let is_short = record.len() <= own.fields.len() || ["", "-"].contains(&&record[record.len() - 1]);
            let row = match parse_row(&record, &self.columns) {
                Some(row) if !(may_be_cut && record.len() <= own.fields.len()) => row,
                _ if may_be_cut && is_short && number(&record[0]).is_some() => break,
                _ => return refuse(format!("is not a row of numbers for {}", self.columns.header())),
            };
            if last.replace(row.generation) >= Some(row.generation) {
                return refuse("is out of order".into());
            }
            log.has_other_content |= record.iter().skip(1 + row.fields.len()).any(|field| !field.is_empty());
            if row.generation == own.generation
                && let Some(disagreement) = self.columns.disagreement(&row, own)
            {
                let last_field = own.fields.last().map(Field::to_string).unwrap_or_default();
                if may_be_cut && last_field.starts_with(&record[row.fields.len()]) {
                    break;
                }
                return refuse(disagreement);
            }
            if row.generation <= own.generation {
                log.rows.push(row);
            } else if let Some([_, latest]) = &mut log.later {
                *latest = row;
            } else {
                log.later = Some([row.clone(), row]);
            }
        }
        Ok(log)
    }
}

fn parse_row(record: &csv::StringRecord, columns: &Columns) -> Option<Row> {
    let field =
        |(index, (column, _)): (usize, (Column, &str))| match (column, record.get(1 + index).unwrap_or_default()) {
            (Column::Births | Column::Deaths | Column::Bounds, "") => Some(Field::Blank),
            (Column::Density, text) => {
                text.replace(',', ".").parse().ok().filter(|density| (0.0..=1.0).contains(density)).map(Field::Fraction)
            }
            (Column::Bounds, text) if text.starts_with('-') => Some(Field::Whole(-number(&text[1..])?)),
            (_, text) => number(text).map(Field::Whole),
        };
    let fields = columns.fields().enumerate().map(field).collect::<Option<_>>()?;
    Some(Row { generation: number(&record[0])?.try_into().ok()?, fields })
}

/// Parses a whole number, which may have thousands separators or end in one or two decimal zeros.
fn number(field: &str) -> Option<i128> {
    let whole = [".00", ",00", ".0", ",0"].iter().find_map(|zeros| field.strip_suffix(zeros)).unwrap_or(field);
    let groups: Vec<&str> = whole.split(GROUP_MARKS).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() == 1 || is_grouped { groups.concat().parse().ok().filter(|&number| number >= 0) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_24(text: &str) -> Result<EarlierLog> {
        LogFile::of_text(text)?.read(&row(24, 1234))
    }

    fn row(generation: u64, population: i128) -> Row {
        Row { generation, fields: vec![Field::Whole(population)] }
    }

    #[test]
    fn a_spreadsheet_gives_the_same_fractions_and_bounds() {
        let mut fields = vec![Field::Blank, Field::Fraction(1.0 / 3.0)];
        fields.extend([-1200, 0, 3, 1].map(Field::Whole));
        let text = "Generation;Births;Density;X;Y;Width;Height\n0;0;0;;;;\n24;5;0,333333333;-1.200;0;3;1\n48;5;1E-09;-";
        let log = LogFile::of_text(text).unwrap().read(&Row { generation: 24, fields }).unwrap();
        let rows: Vec<String> = log.rows.iter().map(Row::to_string).collect();
        assert_eq!((rows, log.later), (vec!["0,0,0,,,,".into(), "24,5,0.333333333,-1200,0,3,1".into()], None));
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
                EarlierLog { rows: vec![row(0, 7), row(24, 1234)], ..EarlierLog::default() },
                "{text}"
            );
        }
    }

    #[test]
    fn what_a_continued_log_would_drop_is_noticed() {
        assert!(at_24("My run\ngeneration,population\n0,7\n").unwrap().has_other_content);
        assert!(at_24("generation,population\n0,7,a remark\n").unwrap().has_other_content);
        assert!(at_24("generation,population\n0,7\n48,1\n").unwrap().later == Some([row(48, 1), row(48, 1)]));
        assert_eq!(at_24("generation,population\n0,7\n24,12").unwrap().rows, [row(0, 7)]);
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
