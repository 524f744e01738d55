//! Defines the columns of a run's CSV log, and fills in its rows.

use std::fmt;

use clap::ValueEnum;
use gigalife_core::{Error, Rect, Result, Topology};
use gigalife_cpu::{Count, Detail};
use gigalife_sim::{Simulation, universe::density};

/// A resumed run checks the old log's densities against its own to this relative tolerance, since a spreadsheet that
/// has saved the log keeps only about six digits.
const DENSITY_TOLERANCE: f64 = 1e-5;

/// A column that `--log-columns` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Column {
    Population,
    Births,
    Deaths,
    Density,
    Bounds,
}

impl Column {
    fn name(self) -> &'static str {
        if self == Self::Bounds { "bounds" } else { self.headings()[0] }
    }

    fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Population => &["population"],
            Self::Births => &["births"],
            Self::Deaths => &["deaths"],
            Self::Density => &["density"],
            Self::Bounds => &["x", "y", "width", "height"],
        }
    }

    fn is_change(self) -> bool {
        matches!(self, Self::Births | Self::Deaths)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// An empty field, for births or deaths that are not known, or for the bounds of an empty universe.
    Blank,
    Whole(i128),
    Fraction(f64),
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => Ok(()),
            Self::Whole(number) => write!(f, "{number}"),
            Self::Fraction(number) => write!(f, "{number}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub generation: u64,
    /// The row's values, one for each of the log's headings after `generation`.
    pub fields: Vec<Field>,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.generation)?;
        self.fields.iter().try_for_each(|field| write!(f, ",{field}"))
    }
}

/// The columns of a log that follow the generation, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns(Vec<Column>);

impl Columns {
    /// If no column is named, the log has only the population.
    pub fn new(named: &[Column]) -> Result<Self> {
        if let Some((_, twice)) = named.iter().enumerate().find(|&(index, column)| named[..index].contains(column)) {
            return Err(Error::invalid(format!("--log-columns names {} twice", twice.name())));
        }
        Ok(Self(if named.is_empty() { vec![Column::Population] } else { named.to_vec() }))
    }

    /// Returns the columns that a CSV header starts with, or `None` if it is not a log's header.
    pub fn of_header(header: &[String]) -> Option<Self> {
        let (_, mut rest) = header.split_first().filter(|(first, _)| *first == "generation")?;
        let mut columns = Vec::new();
        while let Some(&column) = Column::value_variants().iter().find(|column| {
            !columns.contains(*column)
                && rest.get(..column.headings().len()).is_some_and(|next| next == column.headings())
        }) {
            columns.push(column);
            rest = &rest[column.headings().len()..];
        }
        (!columns.is_empty()).then_some(Self(columns))
    }

    /// Returns the column and the heading of each field of a row.
    pub fn fields(&self) -> impl Iterator<Item = (Column, &'static str)> {
        self.0.iter().flat_map(|&column| column.headings().iter().map(move |&heading| (column, heading)))
    }

    pub fn header(&self) -> String {
        self.fields().fold("generation".into(), |header, (_, heading)| header + "," + heading)
    }

    /// Returns what the engine has to count to fill these columns.
    pub fn detail(&self, topology: Topology) -> Detail {
        let needs_bounds =
            |&column: &Column| column == Column::Bounds || column == Column::Density && topology.grid().is_none();
        Detail {
            changes: self.0.iter().any(|column| column.is_change()),
            bounds: self.0.iter().any(needs_bounds),
            ..Detail::default()
        }
    }

    /// Makes a row from the engine's figures for one generation, which must include all that [`detail`](Self::detail)
    /// asks for.
    pub fn row(&self, count: &Count, topology: Topology) -> Row {
        // The plane has fewer than 2^127 cells, so a count fits an `i128`.
        let whole = |cells: u128| Field::Whole(cells as i128);
        let sides = |rect: Rect| [rect.x().into(), rect.y().into(), rect.width().into(), rect.height().into()];
        let mut fields = Vec::new();
        for column in &self.0 {
            match column {
                Column::Population => fields.push(whole(count.population)),
                Column::Births => fields.push(whole(count.births)),
                Column::Deaths => fields.push(whole(count.deaths)),
                Column::Density => fields.push(Field::Fraction(density(count, topology))),
                Column::Bounds => {
                    fields.extend(count.bounds.map_or([Field::Blank; 4], |rect| sides(rect).map(Field::Whole)))
                }
            }
        }
        Row { generation: count.generation, fields }
    }

    /// Makes a row by examining the present cells, for when the engine did not count them as it stepped. Births and
    /// deaths are then unknown and left blank, except at generation 0, where they are 0.
    pub fn row_of_cells(&self, simulation: &Simulation, population: u128) -> Result<Row> {
        let (generation, topology) = (simulation.generation(), simulation.topology());
        let bounds = if self.detail(topology).bounds { simulation.bounds()? } else { None };
        let mut row = self.row(&Count { generation, population, bounds, ..Count::default() }, topology);
        for (field, (column, _)) in row.fields.iter_mut().zip(self.fields()) {
            if column.is_change() && generation > 0 {
                *field = Field::Blank;
            }
        }
        Ok(row)
    }

    /// Describes how a logged row differs from this universe's row for the same generation, if it does.
    pub fn disagreement(&self, logged: &Row, own: &Row) -> Option<String> {
        let differs = |&((column, _), fields): &((Column, &str), (&Field, &Field))| match fields {
            (Field::Blank, _) | (_, Field::Blank) if column.is_change() => false,
            (Field::Fraction(logged), Field::Fraction(own)) => (logged - own).abs() > DENSITY_TOLERANCE * own,
            (logged, own) => logged != own,
        };
        let ((column, heading), (logged, ours)) =
            self.fields().zip(logged.fields.iter().zip(&own.fields)).find(differs)?;
        let describe = |field: &Field| if *field == Field::Blank { "none".into() } else { field.to_string() };
        let found = match column {
            Column::Population => format!("{logged} cells"),
            _ => format!("{} for {heading}", describe(logged)),
        };
        Some(format!("has {found} at generation {}, and this universe has {}", own.generation, describe(ours)))
    }
}

/// Writes the columns as `--log-columns` takes them.
impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|column| column.name()).collect::<Vec<_>>().join(","))
    }
}
