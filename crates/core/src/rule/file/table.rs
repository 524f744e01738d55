//! Reads the `@TABLE` section of a rule file.

use rustc_hash::FxHashMap;

use super::{Line, fills_empty_space, quoted};
use crate::{
    Result,
    rule::general::{
        Family,
        rows::{Input, Output, Row, Rows, States, Symmetry},
    },
};

struct Neighbourhood {
    name: &'static str,
    /// The neighbours' offsets are listed clockwise from the north.
    offsets: &'static [(i64, i64)],
    /// Each symmetry is given as its name, its number of rotations, and whether it includes reflections.
    symmetries: &'static [(&'static str, usize, bool)],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    Neighbourhood {
        name: "vonNeumann",
        offsets: &[(0, -1), (1, 0), (0, 1), (-1, 0)],
        symmetries: &[("rotate4", 4, false), ("rotate4reflect", 4, true), ("reflect_horizontal", 1, true)],
    },
    Neighbourhood {
        name: "Moore",
        offsets: &[(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate4reflect", 4, true),
            ("rotate8", 8, false),
            ("rotate8reflect", 8, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    Neighbourhood {
        name: "hexagonal",
        offsets: &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        symmetries: &[("rotate2", 2, false), ("rotate3", 3, false), ("rotate6", 6, false), ("rotate6reflect", 6, true)],
    },
    // The one-dimensional neighbourhood lists the west neighbour and then the east one. Reflecting swaps the two, which
    // is the same as rotating the list by half a turn, so `reflect` is defined as that rotation.
    Neighbourhood { name: "oneDimensional", offsets: &[(-1, 0), (1, 0)], symmetries: &[("reflect", 2, false)] },
];

impl Neighbourhood {
    fn symmetry(&self, name: &str) -> Option<Symmetry> {
        let (turns, reflects) = match &*name.to_lowercase() {
            "permute" => return Some(Symmetry::AnyOrder),
            "none" => (1, false),
            name => self.symmetries.iter().find(|known| known.0 == name).map(|known| (known.1, known.2))?,
        };
        let count = self.offsets.len();
        let mut orders = Vec::new();
        for shift in (0..count).step_by(count / turns) {
            orders.push((0..count).map(|at| (shift + at) % count).collect());
            if reflects {
                orders.push((0..count).map(|at| (shift + count - at) % count).collect());
            }
        }
        Some(Symmetry::Orders(orders))
    }
}

fn is_setting(line: &Line) -> bool {
    line.words("").next() != Some("var") && line.text.contains(':')
}

pub fn read(heading: Line, lines: &[Line]) -> Result<(u16, Family)> {
    let setting = |key: &str| {
        let has_key = |line: &&Line| line.words(":").next().is_some_and(|word| word.eq_ignore_ascii_case(key));
        let line = lines.iter().take_while(|line| is_setting(line)).filter(has_key).last();
        let line = line.ok_or_else(|| heading.error(format!("the table must start with a line for {key}:")))?;
        Result::<_>::Ok((line, line.words(":").nth(1).unwrap_or("")))
    };
    let (line, states) = setting("n_states")?;
    let states = line.parse(states, "a number of states", 2..=256)?;
    let (line, name) = setting("neighborhood")?;
    let neighbourhood = NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        line.error(format!("expected vonNeumann, Moore, hexagonal or oneDimensional, not {}", quoted(name)))
    })?;
    let (line, name) = setting("symmetries")?;
    let symmetry = neighbourhood.symmetry(name).ok_or_else(|| {
        let known: Vec<&str> = neighbourhood.symmetries.iter().map(|known| known.0).collect();
        line.error(format!("expected none, {} or permute, not {}", known.join(", "), quoted(name)))
    })?;

    let offsets = [&[(0, 0)], neighbourhood.offsets].concat();
    let mut reader = Reader { states, inputs: offsets.len(), variables: FxHashMap::default() };
    let mut rows = Vec::new();
    for line in lines.iter().skip_while(|line| is_setting(line)) {
        match line.words("").next() {
            Some("var") => reader.define(line)?,
            _ if is_setting(line) => return Err(line.error("settings must come before all variables and rows")),
            _ => rows.push(reader.row(line)?),
        }
    }
    let table = Rows { offsets, symmetry, rows };
    match table.first_match(&vec![0; reader.inputs]) {
        Some((row, state @ 1..)) => Err(fills_empty_space(Line { number: row.line, text: "" }, state)),
        _ => Ok((states as u16, Family::Rows(table))),
    }
}

struct Reader<'a> {
    states: u32,
    inputs: usize,
    variables: FxHashMap<&'a str, Vec<u8>>,
}

impl<'a> Reader<'a> {
    /// Returns the states that a variable or a state number stands for. If a variable's name is itself a number, the
    /// word means the variable and not the state.
    fn members(&self, line: &Line, word: &str) -> Result<Vec<u8>> {
        match self.variables.get(word) {
            Some(members) => Ok(members.clone()),
            None => Ok(vec![line.parse(word, "a variable, or a state", 0..=self.states - 1)? as u8]),
        }
    }

    fn define(&mut self, line: &Line<'a>) -> Result<()> {
        let mut words = line.words("={,}").skip(1);
        let (name, mut members) = (words.next(), Vec::new());
        let mut is_member = [false; 256];
        for word in words {
            let is_new = |&state: &u8| !std::mem::replace(&mut is_member[usize::from(state)], true);
            members.extend(self.members(line, word)?.into_iter().filter(is_new));
        }
        let name = name.filter(|_| !members.is_empty());
        self.variables
            .insert(name.ok_or_else(|| line.error("expected a name and states, as in var a={0,1}"))?, members);
        Ok(())
    }

    fn row(&self, line: &Line) -> Result<Row> {
        let is_compact = self.states <= 10 && self.variables.is_empty() && !line.text.contains(',');
        let words: Vec<&str> = match is_compact {
            true => line.text.matches(|c: char| !c.is_whitespace()).take(self.inputs + 1).collect(),
            false => line.words(",").take(self.inputs + 1).collect(),
        };
        if words.len() <= self.inputs {
            return Err(line.error(format!("a row has {} entries, not {}", self.inputs + 1, words.len())));
        }
        let mut bound = words.clone();
        bound.retain(|word| {
            self.variables.contains_key(word) && words.iter().filter(|other| *other == word).count() > 1
        });
        bound.sort_unstable();
        bound.dedup();
        let bound_index = |word: &str| bound.iter().position(|name| *name == word);

        let input = |word: &&str| match bound_index(word) {
            Some(variable) => Ok(Input::Bound(variable)),
            None => self.members(line, word).map(|members| Input::AnyOf(States::of(&members))),
        };
        let inputs = words[..self.inputs].iter().map(input).collect::<Result<_>>()?;
        let last = words[self.inputs];
        let output = match (bound_index(last), &self.members(line, last)?[..]) {
            (Some(variable), _) => Output::Bound(variable),
            (None, &[state]) => Output::State(state),
            (None, _) => {
                return Err(line.error(format!("the new state {} is not among the row's inputs", quoted(last))));
            }
        };
        Ok(Row {
            line: line.number,
            inputs,
            output,
            bound: bound.iter().map(|name| self.variables[name].clone()).collect(),
        })
    }
}
