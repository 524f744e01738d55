//! The metadata that a reader gathers from an input, and the rule and valid states that follow from it.
//!
//! The rule may be known only at the end of the input. An RLE file can embed its rule file after the cells. Also, a
//! LifeHistory pattern is normally reduced to two states, but not if it has a wall (a cell in state 6) anywhere.
//! Readers therefore pass states on unchanged, and [`Metadata::finalise`] makes the final decision.

use std::path::PathBuf;

use super::{
    collector::Collector,
    hash_rows::HashRows,
    header::Header,
    raw_rows::Rows,
    rule_file::{self, InlineRules},
    seal::Seal,
};
use crate::{
    Message, Setting,
    cells::{AsyncCells, CellSet, RunningSummary},
    error::{Error, Result},
    geometry::{Rect, Topology},
    rule::{Rule, RuleField},
};

const WALL: u32 = 6;

/// The number of states in LifeSuper. LifeHistory files may use them all too, when they are reduced to live and dead.
const MARKED_STATES: u16 = 26;

/// The caller's options for reading a pattern.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// A rule that overrides the file's rule. The file's rule then need not be a supported one.
    pub rule: Option<Rule>,
    /// Whether the caller overrides the file's grid. The file's grid then need not be valid.
    pub has_grid: bool,
    /// The folders to search for a rule file, before those of an installed Golly.
    pub rule_path: Vec<PathBuf>,
    /// Whether LifeHistory and LifeSuper patterns always keep all their states. Otherwise they are usually reduced to
    /// live and dead, unless they contain a wall (a cell in state 6).
    pub keeps_marks: bool,
    /// Whether to swap the live and dead cells of a picture or an array. Any other input is then refused.
    pub inverts: bool,
}

impl ReadOptions {
    /// Fails if inversion was asked for. Formats that list only live cells call this, since their dead cells have no
    /// bounds.
    pub fn refuse_inverting(&self) -> Result<()> {
        if self.inverts {
            return Err(Error::invalid("only a picture or an array can be inverted: PNG, PGM, PBM, .npy or a matrix"));
        }
        Ok(())
    }
}

/// A rule name whose rule file may still appear later in the input.
struct PendingRule {
    name: String,
    /// The rule that the name stands for, or the error to report, if the input turns out not to embed a rule file of
    /// that name.
    otherwise: Result<Rule>,
}

/// Everything that a reader has learnt about an input so far, apart from its cells.
#[derive(Default)]
pub struct Metadata {
    /// The pattern's header. It has the file's own rule until [`finalise`](Self::finalise) applies the caller's options.
    pub header: Header,
    /// The rectangle that the input's header declares for its cells.
    pub declared: Option<Rect>,
    /// The width and height of an input that stores every cell, as PBM and a matrix do.
    pub bitmap_size: Option<(u64, u64)>,
    pub hash_rows: HashRows,
    pub seal: Option<Seal>,
    /// The layout of the rows in an uncompressed, checksummed PBM or PGM file, which lets each MPI rank read its own
    /// rows.
    pub raw_rows: Option<Rows>,
    /// A summary of the cells as the file stores them, kept when the options swap live and dead cells. The file's
    /// checksum is checked against this, and not against the swapped cells.
    pub before_inverting: Option<RunningSummary>,
    pub notes: Vec<Message>,
    pub options: ReadOptions,
    pub inline_rules: InlineRules,
    pub is_compressed: bool,
    /// Whether the pattern is inside a Markdown or forum code block.
    pub is_fenced: bool,
    /// Whether a plaintext comment, starting with `!`, appeared above the cells.
    pub has_plaintext_comment: bool,
    /// The number of fields in the last line of words above a matrix, which may be its column names.
    pub heading_fields: usize,
    pending_rule: Option<PendingRule>,
    /// Whether the file's rule is unsupported, in which case it may have more than two states.
    has_unknown_rule: bool,
    /// Every state that was higher than all those read before it, with its line and column. Once the rule is known, an
    /// error can then point to the first state that the rule lacks.
    highest_states: Vec<(u8, (u64, u64))>,
    has_wall: bool,
}

impl Metadata {
    pub fn new(options: ReadOptions, is_compressed: bool) -> Self {
        Self { options, is_compressed, ..Self::default() }
    }

    /// Parses a file's rule field, including any grid suffix.
    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        let field = RuleField::split(text);
        self.take_rule(self.find_rule(field.name))?;
        self.take_grid(&field)
    }

    /// Parses a file's rule field provisionally, for a format in which a rule file may follow the cells.
    pub fn set_provisional_rule(&mut self, text: &str, place: (u64, u64)) -> Result<()> {
        let field = RuleField::split(text);
        let is_two_state = field.name.parse::<Rule>().is_ok_and(|rule| rule.states() == 2);
        if is_two_state || !rule_file::is_name(field.name) {
            return self.set_rule(text).map_err(|error| error.at(place));
        }
        let otherwise = self.find_rule(field.name).map_err(|error| error.at(place));
        self.header.rule = otherwise.as_ref().ok().copied();
        self.pending_rule = Some(PendingRule { name: field.name.into(), otherwise });
        self.take_grid(&field).map_err(|error| error.at(place))
    }

    /// Whether the file has named a rule, even an unsupported one.
    pub fn names_a_rule(&self) -> bool {
        self.header.rule.is_some() || self.has_unknown_rule || self.awaits_rule_file()
    }

    pub fn awaits_rule_file(&self) -> bool {
        self.pending_rule.is_some()
    }

    /// Resolves a provisional rule name. Call this once all the embedded rule files have been read.
    pub fn resolve_pending_rule(&mut self) -> Result<()> {
        let Some(PendingRule { name, otherwise }) = self.pending_rule.take() else { return Ok(()) };
        let mismatch = self.inline_rules.mismatch(&name).filter(|_| name.parse::<Rule>().is_err());
        self.take_rule(self.inline_rules.find(&name).or(mismatch.map(Err)).unwrap_or(otherwise))
    }

    fn find_rule(&self, name: &str) -> Result<Rule> {
        // A file with a checksum embeds any rule file that it needs, so no folder is searched for one.
        let folders = if self.seal.is_some() { &[][..] } else { &self.options.rule_path };
        self.inline_rules.find(name).unwrap_or_else(|| rule_file::by_name(name, folders))
    }

    /// Stores the file's rule. An invalid rule is an error only if the caller has not overridden it.
    pub fn take_rule(&mut self, rule: Result<Rule>) -> Result<()> {
        self.header.rule = if self.options.rule.is_some() { rule.ok() } else { Some(rule?) };
        self.has_unknown_rule = self.header.rule.is_none();
        self.pending_rule = None;
        Ok(())
    }

    fn take_grid(&mut self, field: &RuleField) -> Result<()> {
        let topology = if self.options.has_grid { field.topology().ok().flatten() } else { field.topology()? };
        self.header.topology = None;
        topology.map_or(Ok(()), |topology| self.set_grid(topology))
    }

    /// Stores the file's grid. As in Golly, a side shorter than twice the rule's range is enlarged, except in a
    /// checksummed file, which gigalife wrote with its exact grid.
    pub fn set_grid(&mut self, topology: Topology) -> Result<()> {
        self.header.topology = Some(topology);
        if let Some(least) = self.header.widened_side().filter(|_| self.seal.is_none() && !self.options.has_grid) {
            let [width, height] = topology.sides().map(|side| side.unwrap_or(0));
            self.header.topology = Some(topology.resized(width.max(least), height.max(least))?);
            self.notes.push(
                format!("the grid is made at least {least} cells a side, twice the rule's range, as in Golly").into(),
            );
        }
        Ok(())
    }

    /// The caller's rule, or else the file's. LifeHistory and LifeSuper may later be reduced to their base rule.
    pub fn rule_in_use(&self) -> Rule {
        self.options.rule.or(self.header.rule).unwrap_or_default()
    }

    /// Whether the pattern has LifeHistory or LifeSuper states that will be reduced to two, with odd states alive and
    /// even ones dead. The answer is based only on the input read so far.
    pub fn is_reduced_to_parity(&self) -> bool {
        let is_marked = |rule: Rule| rule.without_marks().is_some();
        let has_marks = self.header.rule.is_some_and(is_marked);
        if is_marked(self.rule_in_use()) {
            !(self.options.keeps_marks || self.has_wall || has_marks && self.seal.is_some())
        } else {
            has_marks && self.rule_in_use().states() == 2
        }
    }

    /// Whether the rule is final, so that cells can be streamed to an engine as they are read.
    pub fn is_rule_certain(&self) -> bool {
        !self.awaits_rule_file() && !self.is_reduced_to_parity()
    }

    /// The number of states that a reader may accept at this point in the input.
    pub fn most_states(&self) -> u16 {
        if self.awaits_rule_file() {
            256
        } else if self.is_reduced_to_parity() {
            MARKED_STATES
        } else {
            self.rule_in_use().states()
        }
    }

    /// Whether the pattern is known to have two states, so that RLE's letters can only mean dead or alive.
    pub fn has_two_states(&self) -> bool {
        !self.has_unknown_rule && self.header.rule.is_none_or(|rule| rule.states() == 2) && self.most_states() == 2
    }

    /// Records that a state occurs in the input, and fails if the rule lacks that state.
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
        let message = match self.header.rule.filter(|_| self.is_reduced_to_parity()).unwrap_or(self.rule_in_use()) {
            _ if self.awaits_rule_file() => format!("no rule has a state {state}: the highest is 255"),
            rule => format!("the rule {rule} has no state {state}: its highest is {}", rule.states() - 1),
        };
        Err(Error::pattern(message))
    }

    /// Checks all the cells against the file's checksum and the rule, and stores the final rule in the header. Returns
    /// whether the caller must reduce the cells to two states, with odd states alive.
    pub async fn finalise(&mut self, cells: &dyn AsyncCells) -> Result<bool> {
        for &(state, place) in &self.highest_states {
            self.require_state(state.into()).map_err(|error| error.at(place))?;
        }
        match (&self.seal, self.before_inverting.take()) {
            (Some(seal), Some(summary)) => seal.require_same(&Seal::new(&self.header, summary.finish()?.digest))?,
            (Some(seal), None) => seal.verify(&self.header, cells).await?,
            (None, _) => {}
        }
        let is_reduced_to_parity = self.is_reduced_to_parity();
        if is_reduced_to_parity && self.has_wall {
            self.notes.push("state 6 (a wall) is read as dead, so the pattern may not run as it does in Golly".into());
        } else if is_reduced_to_parity && !self.highest_states.is_empty() && self.options.rule.is_none() {
            let note = Message::from("the marks are left out, and only live cells are read: ");
            self.notes.push(note + Setting::KeepStates + " keeps them");
        }
        let rule = self.options.rule.or(self.header.rule);
        self.header.rule = rule.map(|rule| rule.without_marks().filter(|_| is_reduced_to_parity).unwrap_or(rule));
        Ok(is_reduced_to_parity)
    }

    /// Calls [`finalise`](Self::finalise) on cells in memory, and reduces them to two states if necessary.
    pub fn finalise_set(&mut self, cells: CellSet) -> Result<CellSet> {
        let has_states = !self.highest_states.is_empty();
        if pollster::block_on(self.finalise(cells.as_cells()))? && has_states { cells.odd_cells() } else { Ok(cells) }
    }
}

/// A function that reads the cells of an input, to be called once its header has been read.
pub type Body<'a> = Box<dyn FnOnce(&mut Metadata, &mut Collector) -> Result<()> + 'a>;
