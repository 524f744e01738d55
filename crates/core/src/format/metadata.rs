//! What a reader learns of an input besides its cells, and which rule and states follow from that.
//!
//! The rule may be known only at the end: an RLE file's own rule file follows its cells, and a wall anywhere
//! keeps LifeHistory's marks. So readers pass on the states as they stand, and [`Metadata::settle`] has the last word.

use std::path::PathBuf;

use super::{
    collector::Collector,
    hash_rows::HashRows,
    header::Header,
    rule_file::{self, InlineRules},
    seal::Seal,
};
use crate::{
    cells::{CellSet, Cells, RunningCensus},
    error::{Error, Result},
    geometry::{Rect, Topology},
    rule::{Rule, RuleField},
};

const WALL: u32 = 6;

/// LifeSuper's, which are also taken under LifeHistory where only the parity counts.
const MARKED_STATES: u16 = 26;

/// What the caller brings to a file.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// It replaces the file's rule, which then need not be one that is understood.
    pub rule: Option<Rule>,
    /// The same, for the grid.
    pub has_grid: bool,
    /// Where to look for a rule file, before an installed Golly.
    pub rule_path: Vec<PathBuf>,
    /// Whether LifeHistory and LifeSuper keep their marks even with no wall.
    pub keeps_marks: bool,
    /// Whether a picture's or an array's live and dead cells are swapped. Any other input is then refused.
    pub inverts: bool,
}

impl ReadOptions {
    /// For cells that have no frame, and so no end to their dead ones.
    pub fn refuse_inverting(&self) -> Result<()> {
        if self.inverts {
            return Err(Error::invalid("only a picture or an array can be inverted: PNG, PGM, PBM, .npy or a matrix"));
        }
        Ok(())
    }
}

/// A rule's name for which a rule file may still follow.
struct AwaitedRule {
    name: String,
    /// What it stands for if none does.
    otherwise: Result<Rule>,
}

/// What has been learnt of an input so far.
#[derive(Default)]
pub struct Metadata {
    /// Its rule is the file's own until [`settle`](Self::settle).
    pub header: Header,
    /// The box that the input declares its cells to lie in.
    pub declared: Option<Rect>,
    /// The width and height of an input that spells out every cell, as PBM and a matrix do.
    pub bitmap_size: Option<(u64, u64)>,
    pub hash_rows: HashRows,
    pub seal: Option<Seal>,
    /// Set if the cells can be read straight from a file, in any order, and then checked by the seal.
    pub raw_rows: Option<super::netpbm::Rows>,
    /// Of the cells as they stand in a sealed file that is read inverted.
    pub before_inverting: Option<RunningCensus>,
    pub notes: Vec<String>,
    pub options: ReadOptions,
    pub inline_rules: InlineRules,
    pub is_compressed: bool,
    /// The pattern stands in a block of Markdown or of a forum.
    pub is_fenced: bool,
    /// A line that starts with `!` stands above the cells.
    pub has_plaintext_comment: bool,
    /// The fields of the last line of words above a matrix, which may be the names of its columns.
    pub heading_fields: usize,
    awaited: Option<AwaitedRule>,
    /// The rule is not one that is understood, so it may have more than two states.
    has_unknown_rule: bool,
    /// Each state that was the highest so far, and where it stood.
    highest_states: Vec<(u8, (u64, u64))>,
    has_wall: bool,
}

impl Metadata {
    pub fn new(options: ReadOptions, is_compressed: bool) -> Self {
        Self { options, is_compressed, ..Self::default() }
    }

    /// Takes a file's rule field.
    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        let field = RuleField::split(text);
        self.take_rule(self.find_rule(field.name))?;
        self.take_grid(&field)
    }

    /// The same, where a rule file may follow the cells.
    pub fn set_rule_for_now(&mut self, text: &str, place: (u64, u64)) -> Result<()> {
        let field = RuleField::split(text);
        let is_two_state = field.name.parse::<Rule>().is_ok_and(|rule| rule.states() == 2);
        if is_two_state || !rule_file::is_name(field.name) {
            return self.set_rule(text).map_err(|error| error.at(place));
        }
        let otherwise = self.find_rule(field.name).map_err(|error| error.at(place));
        self.header.rule = otherwise.as_ref().ok().copied();
        self.awaited = Some(AwaitedRule { name: field.name.into(), otherwise });
        self.take_grid(&field).map_err(|error| error.at(place))
    }

    /// Whether the file has had a rule field, even one that is not understood.
    pub fn names_a_rule(&self) -> bool {
        self.header.rule.is_some() || self.has_unknown_rule || self.awaits_rule_file()
    }

    pub fn awaits_rule_file(&self) -> bool {
        self.awaited.is_some()
    }

    /// For when all the inline rule files have been read.
    pub fn end_waiting(&mut self) -> Result<()> {
        let Some(AwaitedRule { name, otherwise }) = self.awaited.take() else { return Ok(()) };
        let mismatch = self.inline_rules.mismatch(&name).filter(|_| name.parse::<Rule>().is_err());
        self.take_rule(self.inline_rules.find(&name).or(mismatch.map(Err)).unwrap_or(otherwise))
    }

    fn find_rule(&self, name: &str) -> Result<Rule> {
        // A sealed file carries its rule's file, so any other name in it is a built-in one.
        let folders = if self.seal.is_some() { &[][..] } else { &self.options.rule_path };
        self.inline_rules.find(name).unwrap_or_else(|| rule_file::by_name(name, folders))
    }

    /// An error counts only if the caller brings no rule of its own.
    pub fn take_rule(&mut self, rule: Result<Rule>) -> Result<()> {
        self.header.rule = if self.options.rule.is_some() { rule.ok() } else { Some(rule?) };
        self.has_unknown_rule = self.header.rule.is_none();
        self.awaited = None;
        Ok(())
    }

    fn take_grid(&mut self, field: &RuleField) -> Result<()> {
        let topology = if self.options.has_grid { field.topology().ok().flatten() } else { field.topology()? };
        self.header.topology = None;
        topology.map_or(Ok(()), |topology| self.set_grid(topology))
    }

    /// Golly widens a grid that is narrower than two ranges of its rule. A sealed file is ours, and means what it says.
    pub fn set_grid(&mut self, topology: Topology) -> Result<()> {
        self.header.topology = Some(topology);
        if let Some(least) = self.header.widened_side().filter(|_| self.seal.is_none() && !self.options.has_grid) {
            let [width, height] = topology.sides().map(|side| side.unwrap_or(0));
            self.header.topology = Some(topology.resized(width.max(least), height.max(least))?);
            self.notes
                .push(format!("the grid is made at least {least} cells a side, twice the rule's range, as in Golly"));
        }
        Ok(())
    }

    /// The rule that the cells will run under, perhaps without its marks.
    pub fn rule_in_use(&self) -> Rule {
        self.options.rule.or(self.header.rule).unwrap_or_default()
    }

    /// Whether only the parity of the states counts, as far as is known yet.
    pub fn is_by_parity(&self) -> bool {
        let is_marked = |rule: Rule| rule.without_marks().is_some();
        let has_marks = self.header.rule.is_some_and(is_marked);
        if is_marked(self.rule_in_use()) {
            !(self.options.keeps_marks || self.has_wall || has_marks && self.seal.is_some())
        } else {
            has_marks && self.rule_in_use().states() == 2
        }
    }

    /// Whether the cells can go to an engine as they come.
    pub fn is_rule_certain(&self) -> bool {
        !self.awaits_rule_file() && !self.is_by_parity()
    }

    /// How many states a reader may pass on.
    pub fn most_states(&self) -> u16 {
        if self.awaits_rule_file() {
            256
        } else if self.is_by_parity() {
            MARKED_STATES
        } else {
            self.rule_in_use().states()
        }
    }

    /// Whether letters can only mean dead and alive.
    pub fn has_two_states(&self) -> bool {
        !self.has_unknown_rule && self.header.rule.is_none_or(|rule| rule.states() == 2) && self.most_states() == 2
    }

    /// Takes note of a cell's state, and refuses one that the rule in use lacks.
    #[inline]
    pub fn state(&mut self, state: u32, place: (u64, u64)) -> Result<u8> {
        if state > self.highest_states.last().map_or(1, |&(highest, _)| highest.into()) {
            self.require_state(state).map_err(|error| error.at(place))?;
            self.highest_states.push((state as u8, place));
        }
        self.has_wall |= state == WALL;
        Ok(state as u8)
    }

    pub fn require_state(&self, state: u32) -> Result<()> {
        let states = self.most_states();
        if state < states.into() {
            return Ok(());
        }
        let message = match self.header.rule.filter(|_| self.is_by_parity()).unwrap_or(self.rule_in_use()) {
            _ if self.awaits_rule_file() => format!("no rule has a state {state}: the highest is 255"),
            rule => format!("the rule {rule} has no state {state}: its highest is {}", rule.states() - 1),
        };
        Err(Error::pattern(message))
    }

    /// Checks the cells, once all are read, against the seal and the rule, and puts the rule in use into the header.
    /// Returns whether the caller must keep only the odd cells, as live ones.
    pub fn settle(&mut self, cells: &(impl Cells + ?Sized)) -> Result<bool> {
        for &(state, place) in &self.highest_states {
            self.require_state(state.into()).map_err(|error| error.at(place))?;
        }
        match (&self.seal, self.before_inverting.take()) {
            (Some(seal), Some(census)) => seal.require_same(&Seal::new(&self.header, census.finish()?.digest))?,
            (Some(seal), None) => seal.verify(&self.header, cells)?,
            (None, _) => {}
        }
        let is_by_parity = self.is_by_parity();
        if is_by_parity && self.has_wall {
            self.notes.push("state 6 (a wall) is read as dead, so the pattern may not run as it does in Golly".into());
        } else if is_by_parity && !self.highest_states.is_empty() && self.options.rule.is_none() {
            self.notes.push("the marks are left out, and only live cells are read: --keep-states keeps them".into());
        }
        let rule = self.options.rule.or(self.header.rule);
        self.header.rule = rule.map(|rule| rule.without_marks().filter(|_| is_by_parity).unwrap_or(rule));
        Ok(is_by_parity)
    }

    /// The same for cells that are all at hand. Returns those to keep.
    pub fn settle_set(&mut self, cells: CellSet) -> Result<CellSet> {
        let has_states = !self.highest_states.is_empty();
        if self.settle(cells.as_cells())? && has_states { cells.odd_cells() } else { Ok(cells) }
    }
}

/// Reads the rest of an input.
pub type Body<'a> = Box<dyn FnOnce(&mut Metadata, &mut Collector) -> Result<()> + 'a>;
