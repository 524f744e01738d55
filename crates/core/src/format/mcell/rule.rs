//! The rule of an MCell file, from its `#GAME` and its `#RULE` lines.

use crate::{
    Error, ErrorKind, Result, Rule,
    hash::{SEEDS, absorb},
};

const WIREWORLD: &str = "1,0,0, 0,0,0,0,0,0,0,0,0,0, 2,2,2,2,2,2,2,2,2,0, 3,3,3,3,3,3,3,3,3,0, 3,1,1,3,3,3,3,3,3";

/// Life, with state 2 for the cells that were once alive.
const HISTORY: &str = "1,0,1, 0,0,0,1,0,0,0,0,0,0, 2,2,1,1,2,2,2,2,2,0, 2,2,2,1,2,2,2,2,2";

/// The rows that extend that table with LifeHistory's marks, in the order of `OWN_MARKS`.
const MARKED_ROWS: &str = "8,8,3,3,8,8,8,8,8,0, 0,0,0,0,0,0,0,0,0,0, 8,8,5,5,8,8,8,8,8,0, \
                           0,0,0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0,0,0, 8,8,8,5,8,8,8,8,8";

/// LifeHistory's state for each of the extended table's. States that it does not use are read as 1.
pub const OWN_MARKS: [u32; 9] = [0, 1, 2, 5, 1, 3, 1, 1, 4];

pub enum Meaning {
    /// The text is a rule in Golly's syntax.
    Spelling,
    Rule(Rule),
    /// LifeHistory, with its states numbered as in [`OWN_MARKS`].
    OwnMarks,
}

/// `game` is the family of rules, which says how to read `text`. Either may be empty.
pub fn meaning(game: &str, text: &str) -> Result<Meaning> {
    let is_table = text.split(',').take(6).filter(|entry| entry.trim().parse::<u8>().is_ok()).count() == 6;
    match (&*game.to_lowercase().replace(' ', ""), text) {
        ("wireworld", "") => "WireWorld".parse().map(Meaning::Rule),
        ("" | "life", "") => Ok(Meaning::Rule(Rule::life())),
        (_, "") => Err(refusal(format!("the MCell game '{game:.40}' needs a #RULE line"))),
        ("rulestable" | "rulestables", _) => Table::parse(text)?.meaning(),
        ("" | "wireworld", _) if is_table => Table::parse(text)?.meaning(),
        ("specialrules" | "wireworld", _) if text.eq_ignore_ascii_case("wireworld") => Ok(Meaning::Spelling),
        ("" | "life" | "generations" | "largerthanlife", _) => Ok(Meaning::Spelling),
        _ => Err(refusal(format!("the rules of the MCell game '{game:.40}' are not supported"))),
    }
}

fn refusal(cause: String) -> Error {
    Error::new(ErrorKind::Rule, format!("{cause}: name a rule on a #GOLLY line above the others"))
}

/// MCell's "Rules table": the next state, by a cell's own state and the number of its neighbours that fire.
#[derive(PartialEq, Eq)]
struct Table {
    neighbours: usize,
    /// Whether every odd state fires, and not only state 1.
    odd_states_fire: bool,
    /// For each state, an entry for each count of neighbours from 0. The cell itself is not counted.
    next: Vec<Vec<u8>>,
}

impl Table {
    /// The text has the neighbourhood, whether the middle cell counts, and whether odd states fire. Ten entries
    /// follow for each state, and zeros at the end are left out.
    fn parse(text: &str) -> Result<Self> {
        let numbers: Option<Vec<u8>> =
            text.trim_end_matches(',').split(',').map(|it| it.trim().parse::<u8>().ok()).collect();
        let Some([kind @ (1 | 2), middle @ (0 | 1), odd @ (0 | 1), entries @ ..]) = numbers.as_deref() else {
            return Err(refusal("expected a table: 1 or 2, two flags of 0 or 1, and then states".into()));
        };
        let used = entries.iter().rposition(|&state| state > 0).map_or(0, |last| last / 10 + 1);
        let states = used.max(usize::from(entries.iter().copied().fold(1, u8::max)) + 1);
        if states > 256 {
            return Err(refusal(format!("the table has {states} states, and the limit is 256")));
        }
        let mut table = Self { neighbours: if *kind == 1 { 8 } else { 4 }, odd_states_fire: *odd == 1, next: vec![] };
        for state in 0..states {
            let first = 10 * state + usize::from(*middle == 1 && table.fires(state));
            table.next.push((first..=first + table.neighbours).map(|at| *entries.get(at).unwrap_or(&0)).collect());
        }
        Ok(table)
    }

    fn fires(&self, state: usize) -> bool {
        state == 1 || self.odd_states_fire && state % 2 == 1
    }

    fn meaning(&self) -> Result<Meaning> {
        let is = |text: &str| Self::parse(text).is_ok_and(|known| known == *self);
        let rule = match &self.next[..] {
            [empty, ..] if empty[0] > 0 => return Err(refusal("the table changes empty space".into())),
            [dead, live] => {
                let counts = |row: &[u8]| -> String {
                    (0..row.len()).filter(|&count| row[count] == 1).map(|count| count.to_string()).collect()
                };
                format!("B{}/S{}{}", counts(dead), counts(live), if self.neighbours == 4 { "V" } else { "" }).parse()
            }
            _ if is(WIREWORLD) => "WireWorld".parse(),
            _ if is(HISTORY) => "LifeHistory".parse(),
            _ if is(&format!("{HISTORY},0,{MARKED_ROWS}")) => return Ok(Meaning::OwnMarks),
            _ => self.as_rule_file(),
        };
        rule.map(Meaning::Rule)
    }

    /// Saved files then carry the table, as they do any rule file. Different tables get different names.
    fn as_rule_file(&self) -> Result<Rule> {
        let states = self.next.len();
        let neighbourhood = if self.neighbours == 4 { "vonNeumann" } else { "Moore" };
        let mut table = format!("@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:permute\n");
        for (name, fires) in [("on", true), ("off", false)] {
            let members: Vec<_> = (0..states).filter(|&it| self.fires(it) == fires).map(|it| it.to_string()).collect();
            table.extend((0..self.neighbours).map(|at| format!("var {name}{at}={{{}}}\n", members.join(","))));
        }
        for (state, row) in self.next.iter().enumerate() {
            for (count, &next) in row.iter().enumerate().filter(|&(_, &next)| usize::from(next) != state) {
                let around = (0..self.neighbours).map(|at| format!("{}{at}", if at < count { "on" } else { "off" }));
                table += &format!("{state},{},{next}\n", around.collect::<Vec<_>>().join(","));
            }
        }
        let name = format!("MCell-{:08x}", table.bytes().fold(SEEDS[0], |hash, byte| absorb(hash, byte.into())));
        Rule::from_rule_file(&name, &format!("@RULE {name}\n{table}"), None)
    }
}
