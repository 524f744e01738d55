//! Works out an MCell file's rule from its `#GAME` and `#RULE` lines.

use crate::{
    Error, ErrorKind, Result, Rule,
    hash::{SEEDS, absorb},
};

const WIREWORLD: &str = "1,0,0, 0,0,0,0,0,0,0,0,0,0, 2,2,2,2,2,2,2,2,2,0, 3,3,3,3,3,3,3,3,3,0, 3,1,1,3,3,3,3,3,3";

/// MCell's table for Life with history, in which state 2 is a cell that was once alive.
const HISTORY: &str = "1,0,1, 0,0,0,1,0,0,0,0,0,0, 2,2,1,1,2,2,2,2,2,0, 2,2,2,1,2,2,2,2,2";

/// The rows that extend the `HISTORY` table with LifeHistory's marked states. They use MCell's state numbers, which
/// `HISTORY_STATES` maps to Golly's.
const MARKED_ROWS: &str = "8,8,3,3,8,8,8,8,8,0, 0,0,0,0,0,0,0,0,0,0, 8,8,5,5,8,8,8,8,8,0, \
                           0,0,0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0,0,0, 8,8,8,5,8,8,8,8,8";

/// Maps each state of MCell's extended history table to a LifeHistory state. Unused states map to 1.
pub const HISTORY_STATES: [u32; 9] = [0, 1, 2, 5, 1, 3, 1, 1, 4];

pub enum Meaning {
    /// The `#RULE` text is a rule string in Golly's syntax.
    RuleString,
    Rule(Rule),
    /// The rule is LifeHistory, with its states numbered as in [`HISTORY_STATES`].
    RenumberedHistory,
}

/// Interprets the `#RULE` text according to `game`, which names MCell's family of rules. Either may be empty.
pub fn meaning(game: &str, text: &str) -> Result<Meaning> {
    let is_table = text.split(',').take(6).filter(|entry| entry.trim().parse::<u8>().is_ok()).count() == 6;
    match (&*game.to_lowercase().replace(' ', ""), text) {
        ("wireworld", "") => "WireWorld".parse().map(Meaning::Rule),
        ("" | "life", "") => Ok(Meaning::Rule(Rule::life())),
        (_, "") => Err(refusal(format!("the MCell game '{game:.40}' needs a #RULE line"))),
        ("rulestable" | "rulestables", _) => Table::parse(text)?.meaning(),
        ("" | "wireworld", _) if is_table => Table::parse(text)?.meaning(),
        ("specialrules" | "wireworld", _) if text.eq_ignore_ascii_case("wireworld") => Ok(Meaning::RuleString),
        ("" | "life" | "generations" | "largerthanlife", _) => Ok(Meaning::RuleString),
        _ => Err(refusal(format!("the rules of the MCell game '{game:.40}' are not supported"))),
    }
}

fn refusal(cause: String) -> Error {
    Error::new(ErrorKind::Rule, format!("{cause}: name a rule on a #GOLLY line above the others"))
}

/// MCell's "Rules table", which gives a cell's next state from its own state and its number of firing (live)
/// neighbours.
#[derive(PartialEq, Eq)]
struct Table {
    neighbours: usize,
    /// Whether every odd state counts as a live neighbour, rather than only state 1.
    odd_states_fire: bool,
    /// The next state, indexed by the current state and then by the number of live neighbours, not counting the cell
    /// itself.
    next: Vec<Vec<u8>>,
}

impl Table {
    /// Parses an MCell table. Its first three numbers give the neighbourhood, whether the centre cell counts, and
    /// whether odd states count as live. Ten entries follow for each state, with trailing zeros left out.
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
            _ if is(&format!("{HISTORY},0,{MARKED_ROWS}")) => return Ok(Meaning::RenumberedHistory),
            _ => self.as_rule_file(),
        };
        rule.map(Meaning::Rule)
    }

    /// Converts the table to a Golly rule file, so that saved patterns can embed it. The rule's name includes a hash of
    /// the table.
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
