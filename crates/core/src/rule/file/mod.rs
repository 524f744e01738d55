//! Reads Golly's rule files.

mod table;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::RangeInclusive;

use super::{
    Rule,
    general::{Colour, Compiled, Definition, General, colours},
};
use crate::{Error, ErrorKind, Message, Result};

const DEFINING_SECTIONS: [&str; 2] = ["@TABLE", "@TREE"];

/// A line of a rule file, with its comment and surrounding whitespace removed.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: u64,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn error(&self, message: impl Into<Message>) -> Error {
        Error::new(ErrorKind::Rule, message).at((self.number, 1))
    }

    /// Splits the line at whitespace and at any of the `separators`.
    fn words(&self, separators: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split(move |c: char| c.is_whitespace() || separators.contains(c)).filter(|word| !word.is_empty())
    }

    fn parse(&self, word: &str, what: &str, allowed: RangeInclusive<u32>) -> Result<u32> {
        word.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
            self.error(format!("expected {what} from {} to {}, not {}", allowed.start(), allowed.end(), quoted(word)))
        })
    }
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.chars().take(40).collect::<String>().escape_debug())
}

/// Finds the first section with one of these headings, and returns its heading line and its non-blank lines.
fn section<'a>(text: &'a str, headings: &[&str]) -> Option<(Line<'a>, Vec<Line<'a>>)> {
    let line = |(number, text): (u64, &'a str)| Line { number, text: text.split('#').next().unwrap_or("").trim() };
    let mut lines = (1..).zip(text.lines()).map(line);
    let heading = lines.find(|line| headings.contains(&line.text))?;
    Some((heading, lines.take_while(|line| !line.text.starts_with('@')).filter(|line| !line.text.is_empty()).collect()))
}

impl Rule {
    /// Returns whether a rule file defines transitions, rather than only colours, names or icons.
    pub(crate) fn is_defined_by(text: &str) -> bool {
        section(text, &DEFINING_SECTIONS).is_some()
    }

    /// Returns whether this rule, read from a rule file, has the same transitions as a built-in rule. The built-in
    /// rules that a file can express all see each neighbour as just alive or dead. So the answer is false unless this
    /// rule also compiles to that form, [`Compiled::Gated`].
    pub(crate) fn behaves_as(self, built_in: Self) -> bool {
        let Some(Ok(Compiled::Gated(gated))) = self.general.map(General::compiled) else { return false };
        let next_state = |state_at: &dyn Fn(i64, i64) -> u8| match built_in.general {
            Some(general) => general.next_state(state_at),
            None => built_in.table.of_cells(|dx, dy| state_at(dx, dy) == 1).into(),
        };
        (built_in.states(), built_in.range()) == (self.states(), 1)
            && !built_in.alternates()
            && gated.seen.value(1) == 1
            && gated.agrees_with(self.states(), next_state)
    }

    /// Parses a rule file. `shared` is the text of `Foo-shared.rule`, from which `Foo-bar.rule` takes its colours and
    /// state names if it has none of its own.
    #[doc(hidden)]
    pub fn from_rule_file(name: &str, text: &str, shared: Option<&str>) -> Result<Self> {
        if name.is_empty() || name.contains(|c: char| c.is_control() || c == ':') {
            return Err(Error::new(ErrorKind::Rule, format!("{} cannot be the name of a rule", quoted(name))));
        }
        let source = with_shared(text, shared.unwrap_or(""));
        let (states, family) = match section(text, &DEFINING_SECTIONS) {
            Some((heading, lines)) if heading.text == "@TABLE" => table::read(heading, &lines)?,
            Some((heading, lines)) => tree::read(heading, &lines)?,
            None => return Err(Error::new(ErrorKind::Rule, "a rule file needs a @TABLE or a @TREE section")),
        };
        let (colours, state_names) = (read_colours(&source, states), read_names(&source, states));
        let definition = Definition { name: name.into(), states, family, colours, state_names, source: Some(source) };
        General::intern_compiled(definition).map(Self::of_general)
    }
}

/// Appends the sections that a rule file takes from its shared file, so that the text is self-contained.
fn with_shared(text: &str, shared: &str) -> String {
    let mut source = text.to_string();
    for heading in ["@COLORS", "@NAMES"] {
        if let (None, Some((heading, lines))) = (section(text, &[heading]), section(shared, &[heading])) {
            source.extend([heading].iter().chain(&lines).flat_map(|line| ["\n", line.text]));
            source.push('\n');
        }
    }
    source
}

fn lines_of<'a>(text: &'a str, heading: &str) -> Vec<Line<'a>> {
    section(text, &[heading]).map_or(Vec::new(), |(_, lines)| lines)
}

/// Reads the `@COLORS` section. Malformed lines are ignored, as in Golly.
fn read_colours(text: &str, states: u16) -> Vec<Colour> {
    let mut colours = colours::gradient(states, colours::RED, colours::YELLOW);
    for line in lines_of(text, "@COLORS") {
        let numbers: Vec<u8> = line.words(",").map_while(|word| word.parse::<u8>().ok()).collect();
        match numbers[..] {
            [r, g, b, last_r, last_g, last_b, ..] => {
                colours[1..].copy_from_slice(&colours::gradient(states, [r, g, b], [last_r, last_g, last_b])[1..]);
            }
            [state, r, g, b, ..] if u16::from(state) < states => colours[usize::from(state)] = [r, g, b],
            _ => {}
        }
    }
    colours
}

fn read_names(text: &str, states: u16) -> Vec<String> {
    let mut names = vec![String::new(); states.into()];
    for line in lines_of(text, "@NAMES") {
        if let Some((state, name)) = line.text.split_once(char::is_whitespace)
            && let Some(slot) = state.parse().ok().and_then(|state: usize| names.get_mut(state))
        {
            *slot = name.trim().replace(char::is_control, " ");
        }
    }
    names
}

fn fills_empty_space(line: Line, state: u8) -> Error {
    line.error(format!("empty space turns to state {state}, and such rules are not supported"))
}
