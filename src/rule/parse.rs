//! Reads rule strings in Golly's syntax.

use std::str::FromStr;

use base64::{DecodeError, Engine};

use super::{
    Rule, Table, hensel, names,
    spell::BASE64,
    table::{CENTRE, HEXAGONAL, MOORE, VON_NEUMANN},
};
use crate::{Error, ErrorKind, Result, Topology};

/// The parts of a rule as a file gives it, not yet parsed.
pub struct RuleField<'a> {
    rule: &'a str,
    grid: Option<&'a str>,
    /// The cells are LifeHistory or LifeSuper states, of which the odd ones are alive.
    pub by_parity: bool,
}

impl<'a> RuleField<'a> {
    pub fn split(text: &'a str) -> Self {
        let (name, grid) = text.split_once(':').map_or((text, None), |(name, grid)| (name, Some(grid)));
        let name = name.trim();
        let base = ["history", "super"].iter().find_map(|ending| {
            let (base, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
            (end.eq_ignore_ascii_case(ending) && base.parse::<Rule>().is_ok()).then_some(base)
        });
        Self { rule: base.unwrap_or(name), grid, by_parity: base.is_some() }
    }

    pub fn rule(&self) -> Result<Rule> {
        self.rule.parse()
    }

    pub fn topology(&self) -> Result<Option<Topology>> {
        self.grid.map(str::parse).transpose()
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        parse(text).map_err(|reason| {
            let shown: String = text.chars().take(100).collect();
            Error::new(ErrorKind::Rule, format!("cannot use the rule '{}': {reason}", shown.escape_debug()))
        })
    }
}

fn parse(text: &str) -> Result<Rule, String> {
    if text.contains(':') {
        return Err("a grid suffix is a Topology, and is given separately".into());
    }
    if let Some(data) = text.strip_prefix("MAP") {
        return parse_map(data);
    }
    let text: String = text.to_lowercase().split_whitespace().collect();
    if let Some(spelling) = names::spelling(&text) {
        return parse(spelling);
    }
    match unsupported_family(&text) {
        Some(family) => Err(format!("{family} are not supported")),
        None => parse_counts(&text),
    }
}

const GENERATIONS: &str = "multi-state Generations rules";

fn unsupported_family(text: &str) -> Option<&'static str> {
    let numbered =
        |letter: char| text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let lists = text.trim_start_matches(['b', 's']);
    if text.contains(',') && (numbered('r') || text.matches(',').count() == 4) {
        Some("Larger than Life rules")
    } else if numbered('w') {
        Some("one-dimensional Wolfram rules")
    } else if text.matches('/').count() == 2 || numbered('g') {
        Some(GENERATIONS)
    } else if lists.starts_with(|c: char| c.is_ascii_alphabetic()) && !matches!(lists, "h" | "v")
        || lists.len() > 4 && !text.contains(|c: char| c.is_ascii_digit() || c == '/')
    {
        Some("it is no B/S rule or known name, and rule tables and other multi-state rules")
    } else {
        None
    }
}

fn parse_map(data: &str) -> Result<Rule, String> {
    let data = data.trim_end_matches('=');
    let neighbours = match data.len() {
        86 => MOORE,
        22 => HEXAGONAL,
        6 => VON_NEUMANN,
        _ if data.rsplit_once('/').is_some_and(|(_, states)| states.parse::<u16>().is_ok()) => {
            return Err(format!("{GENERATIONS} are not supported"));
        }
        length => return Err(format!("MAP takes 86, 22 or 6 characters, not {length}")),
    };
    let bytes = BASE64.decode(data).map_err(|error| match error {
        DecodeError::InvalidByte(at, _) if let Some(letter) = data.get(at..).and_then(|rest| rest.chars().next()) => {
            format!("{letter:?} is not a base64 character")
        }
        other => format!("it is not base64: {other}"),
    })?;
    let table = Table::from_fn(|index| {
        let counted = (0..9).rev().filter(|bit| (neighbours | CENTRE) >> bit & 1 == 1);
        let entry = counted.fold(0, |entry, bit| entry << 1 | index >> bit & 1);
        bytes[entry / 8] >> (7 - entry % 8) & 1 == 1
    });
    Ok(Rule::of_table(table))
}

fn parse_counts(text: &str) -> Result<Rule, String> {
    let (text, neighbours) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(rest), _) => (rest, HEXAGONAL),
        (_, Some(rest)) => (rest, VON_NEUMANN),
        _ => (text, MOORE),
    };
    let second_letter = text.char_indices().skip(1).find(|&(_, c)| c == 'b' || c == 's');
    let (first, second) = match (text.split_once(['/', '_']), second_letter) {
        (Some(halves), _) => halves,
        (None, Some((at, _))) => text.split_at(at),
        (None, None) if text.starts_with(['b', 's']) => (text, ""),
        (None, None) => return Err("expected counts for birth and survival, such as B3/S23".into()),
    };
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    let birth = parse_list(birth.strip_prefix('b').unwrap_or(birth), neighbours)?;
    let survival = parse_list(survival.strip_prefix('s').unwrap_or(survival), neighbours)?;
    let table = Table::from_fn(|index| if index & CENTRE == 0 { birth.get(index) } else { survival.get(index) });
    Ok(Rule::of_table(table))
}

/// The neighbourhoods that a list such as `2-a34q` takes in.
fn parse_list(mut list: &str, neighbours: usize) -> Result<Table, String> {
    let mut taken = Table::NEVER;
    while let Some(first) = list.chars().next() {
        let count = first.to_digit(10).ok_or(format!("expected a count of neighbours, not {first:?}"))?;
        if count > neighbours.count_ones() {
            return Err(format!("a cell has {} neighbours, not {count}", neighbours.count_ones()));
        }
        let (item, rest) = list[1..].split_at(list[1..].find(|c: char| c.is_ascii_digit()).unwrap_or(list.len() - 1));
        let named = item.strip_prefix('-').unwrap_or(item);
        if let Some(stray) =
            named.chars().find(|&c| neighbours != MOORE || hensel::letters(count).all(|(letter, _)| letter != c))
        {
            return Err(format!("{stray:?} cannot follow the count {count}"));
        }
        if item == "-" {
            return Err("'-' must be followed by letters".into());
        }
        let excludes = item.is_empty() || item.starts_with('-');
        let is_named =
            |cells: usize| !named.is_empty() && hensel::letter_of(cells).is_some_and(|letter| named.contains(letter));
        taken = taken
            | Table::from_fn(|index| (index & neighbours).count_ones() == count && is_named(index & MOORE) != excludes);
        list = rest;
    }
    Ok(taken)
}
