//! Reads rule strings in Golly's syntax.

mod generations;
mod long_range;

use std::str::FromStr;

use base64::{DecodeError, Engine};

use super::{
    Marks, Rule, Table,
    general::wireworld,
    hensel, names,
    spell::BASE64,
    table::{CENTRE, E, HEXAGONAL, MOORE, N, NE, NW, S, SE, SW, VON_NEUMANN, W},
};
use crate::{Error, ErrorKind, Result, Topology};

/// The order in which cells make up the index into a MAP rule's bits, starting from the index's highest bit.
type MapOrder = [usize; 9];

const READING_ORDER: MapOrder = [NW, N, NE, W, CENTRE, E, SW, S, SE];

/// The order of the cells that index a hexagonal MAP rule's bits, as Golly reads a rule that ends with its base64 text.
/// If a number of states, `History` or `Super` follows the text, Golly uses [`READING_ORDER`] instead.
const BOTTOM_ROW_FIRST: MapOrder = [SW, S, SE, W, CENTRE, E, NW, N, NE];

/// The rule field of a pattern file, split into the rule's name and its grid suffix, but not yet parsed.
pub struct RuleField<'a> {
    pub name: &'a str,
    grid: Option<&'a str>,
}

impl<'a> RuleField<'a> {
    pub fn split(text: &'a str) -> Self {
        // The name may be the path of a rule file, and a colon within the path does not start a grid suffix.
        let path_end = text.rfind(".rule").unwrap_or(0);
        match text[path_end..].split_once(':') {
            Some((before, grid)) => Self { name: text[..path_end + before.len()].trim(), grid: Some(grid) },
            None => Self { name: text.trim(), grid: None },
        }
    }

    pub fn topology(&self) -> Result<Option<Topology>> {
        self.grid.map(str::parse).transpose()
    }
}

/// Splits a rule name that ends in `History` or `Super` into its base rule and that ending.
fn split_marks(name: &str) -> Option<(&str, Marks)> {
    [("history", Marks::History), ("super", Marks::Super)].into_iter().find_map(|(ending, marks)| {
        let (base, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (!base.is_empty() && end.eq_ignore_ascii_case(ending)).then(|| (base.trim(), marks))
    })
}

/// Returns the neighbourhood that a valid two-state rule string is written for. The rule may depend on fewer cells.
fn written_neighbours(text: &str) -> usize {
    if let Some(data) = text.strip_prefix("MAP") {
        return map_neighbours(data).or_else(|_| map_neighbours(data.trim_end_matches("/2"))).unwrap_or(MOORE);
    }
    let text = normalised(text);
    match names::spelling(&text).map_or(text, normalised).chars().rfind(char::is_ascii_alphabetic) {
        Some('h') => HEXAGONAL,
        Some('v') => VON_NEUMANN,
        _ => MOORE,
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
    let Some((base, marks)) = split_marks(text) else { return parse_unmarked(text, BOTTOM_ROW_FIRST) };
    match parse_unmarked(base, READING_ORDER) {
        Ok(rule) => rule.with_marks(marks, written_neighbours(base)).map_err(|error| error.to_string()),
        // The base64 text of a MAP rule may end in "super" or "history" by chance.
        Err(reason) => parse_unmarked(text, BOTTOM_ROW_FIRST).map_err(|_| reason),
    }
}

/// Parses a rule with no `History` or `Super` ending. A plain hexagonal MAP rule is read in `hexagonal_order`.
fn parse_unmarked(text: &str, hexagonal_order: MapOrder) -> Result<Rule, String> {
    if text.contains(':') {
        return Err("only the rule is wanted here, with no grid suffix".into());
    }
    if let Some(data) = text.strip_prefix("MAP") {
        return parse_map_rule(data, hexagonal_order);
    }
    let text = normalised(text);
    if let Some(spelling) = names::spelling(&text) {
        parse(spelling)
    } else if text == "wireworld" {
        Ok(wireworld::rule())
    } else if let Some(family) = unsupported_family(&text) {
        Err(format!("{family} are not supported"))
    } else if long_range::is_long_range(&text) {
        long_range::parse(&text)
    } else if let Some(number) = text.strip_prefix('w').filter(|number| is_number(number)) {
        let number = number.parse().ok().filter(|number: &u8| number.is_multiple_of(2));
        Ok(Rule::of_table(Table::wolfram(number.ok_or("a Wolfram rule's number must be even, and at most 254")?)))
    } else if let Some((counts, states)) = generations::split(&text).filter(|(counts, _)| !is_name(counts)) {
        generations::rule(parse_counts(&counts)?, states)
    } else if is_name(&text) {
        Err("it is no rule string or known name, and a rule table needs its file".into())
    } else {
        parse_counts(&text).map(Rule::of_table)
    }
}

/// Returns the text in lower case, without whitespace.
fn normalised(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether the text looks like a rule's name rather than a mistyped B/S string, to choose the error message.
fn is_name(text: &str) -> bool {
    let lists = text.trim_start_matches(['b', 's']);
    lists.starts_with(char::is_alphabetic) && !matches!(lists, "h" | "v")
        || !text.contains('/') && text.contains(['d', 'f', 'l', 'u', 'x'])
}

/// Names the unsupported families that are built into Golly, so that the user is not asked for their rule file.
fn unsupported_family(text: &str) -> Option<&'static str> {
    match text {
        "jvn29" | "jvn-29" | "nobili32" | "hutton32" => Some("the JvN rules (JvN29, Nobili32 and Hutton32)"),
        _ if text.ends_with("investigator") && text != "stateinvestigator" => Some("Investigator rules"),
        _ => None,
    }
}

/// Parses a number of states of at least `least`. The numbers 0 and 1, where allowed, mean two states.
fn parse_states(digits: &str, least: u16) -> Result<u16, String> {
    let states = digits.parse().ok().filter(|states: &u16| (least..=256).contains(states));
    states.map(|states| states.max(2)).ok_or(format!("the number of states must be from {least} to 256"))
}

/// Parses what follows `MAP`. A slash is also a base64 digit, so only the length shows if a number of states follows.
fn parse_map_rule(data: &str, hexagonal_order: MapOrder) -> Result<Rule, String> {
    match data.rsplit_once('/') {
        Some((table, states)) if is_number(states) && map_neighbours(data).is_err() => {
            generations::rule(parse_map(table, READING_ORDER)?, states)
        }
        _ => parse_map(data, hexagonal_order).map(Rule::of_table),
    }
}

fn map_neighbours(data: &str) -> Result<usize, String> {
    match data.trim_end_matches('=').len() {
        86 => Ok(MOORE),
        22 => Ok(HEXAGONAL),
        6 => Ok(VON_NEUMANN),
        length => Err(format!("MAP takes 86, 22 or 6 characters, not {length}")),
    }
}

fn parse_map(data: &str, hexagonal_order: MapOrder) -> Result<Table, String> {
    let neighbours = map_neighbours(data)?;
    let data = data.trim_end_matches('=');
    let bytes = BASE64.decode(data).map_err(|error| match error {
        DecodeError::InvalidByte(at, _) if let Some(letter) = data.get(at..).and_then(|rest| rest.chars().next()) => {
            format!("{letter:?} is not a base64 character")
        }
        other => format!("it is not base64: {other}"),
    })?;
    let order = if neighbours == HEXAGONAL { hexagonal_order } else { READING_ORDER };
    Ok(Table::from_fn(|index| {
        let counted = order.iter().filter(|&cell| (neighbours | CENTRE) & cell != 0);
        let entry = counted.fold(0, |entry, cell| entry << 1 | usize::from(index & cell != 0));
        bytes[entry / 8] >> (7 - entry % 8) & 1 == 1
    }))
}

fn parse_counts(text: &str) -> Result<Table, String> {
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
    Ok(Table::from_fn(|index| if index & CENTRE == 0 { birth.get(index) } else { survival.get(index) }))
}

/// Returns the set of neighbourhoods that a list of counts and letters, such as `2-a34q`, stands for.
fn parse_list(mut list: &str, neighbours: usize) -> Result<Table, String> {
    let mut taken = Table::NEVER;
    while let Some(first) = list.chars().next() {
        let count = first.to_digit(10).ok_or(format!("expected a count of neighbours, not {first:?}"))?;
        if count > neighbours.count_ones() {
            return Err(format!("a cell has {} neighbours, not {count}", neighbours.count_ones()));
        }
        let (item, rest) = list[1..].split_at(list[1..].find(|c: char| c.is_ascii_digit()).unwrap_or(list.len() - 1));
        let named = item.strip_prefix('-').unwrap_or(item);
        let is_letter = |c: char| match neighbours {
            MOORE => hensel::letters(count).any(|(letter, _)| letter == c),
            HEXAGONAL => (2..=4).contains(&count) && "omp".contains(c),
            _ => false,
        };
        if let Some(stray) = named.chars().find(|&c| !is_letter(c)) {
            return Err(format!("{stray:?} cannot follow the count {count}"));
        }
        if item == "-" {
            return Err("'-' must be followed by letters".into());
        }
        let excludes = item.is_empty() || item.starts_with('-');
        let letter_of = if neighbours == HEXAGONAL { hensel::hexagonal_letter_of } else { hensel::letter_of };
        let is_named =
            |cells: usize| !named.is_empty() && letter_of(cells).is_some_and(|letter| named.contains(letter));
        taken = taken
            | Table::from_fn(|index| {
                (index & neighbours).count_ones() == count && is_named(index & neighbours) != excludes
            });
        list = rest;
    }
    Ok(taken)
}
