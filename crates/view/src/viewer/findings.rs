//! What identifying and counting have found, and the visits to a census's examples.

use gigalife_core::{Error, Rect, Result};
use gigalife_sim::{Identity, ObjectCensus, Pattern};

use super::{Request, Viewer, messages::Command};

/// What can be asked about the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    /// Of the selection, or else of the whole pattern.
    Identify,
    Census,
    /// Runs until the ash has settled, and counts then.
    SettledCensus,
}

/// How an analysis stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub text: String,
    /// From 0 to 1, if the end is known.
    pub share: Option<f32>,
}

pub struct IdentityReport {
    pub identity: Identity,
    pub thumbnail: Option<Pattern>,
    /// The selection, unless it is of the whole pattern.
    pub subject: Option<Rect>,
    pub generation: u64,
}

pub struct CensusReport {
    pub census: ObjectCensus,
    /// One for each kind of object.
    pub thumbnails: Vec<Option<Pattern>>,
    /// Why the ash has not settled, if that was waited for.
    pub warning: Option<&'static str>,
    /// How many edits the universe had been through.
    pub edits: u64,
}

pub enum Finding {
    Identity(Box<IdentityReport>),
    Census(CensusReport),
}

/// Of a census's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Object(usize),
    Active,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub row: Row,
    /// Which of the row's places.
    pub example: usize,
}

#[derive(Default)]
pub struct Findings {
    pub identity: Option<IdentityReport>,
    pub census: Option<CensusReport>,
    pub visit: Option<Visit>,
}

/// The cells that a code holds. Those of guns, and of objects too large to spell, hold none.
pub fn thumbnail_of(apgcode: &str) -> Option<Pattern> {
    apgcode.parse().ok()
}

impl CensusReport {
    pub fn places(&self, row: Row) -> &[Rect] {
        match row {
            Row::Object(index) => self.census.objects.get(index).map_or(&[], |object| &object.places),
            Row::Active => &self.census.unsettled.places,
        }
    }
}

impl Findings {
    pub(super) fn add(&mut self, finding: Finding) {
        match finding {
            Finding::Identity(report) => self.identity = Some(*report),
            Finding::Census(report) => {
                self.census = Some(report);
                self.visit = None;
            }
        }
    }
}

impl Viewer {
    pub(super) fn copy_text(&mut self, text: String) {
        self.say(format!("Copied {text}."));
        self.requests.push(Request::SetClipboard(text));
    }

    pub(super) fn copy_apgcode(&mut self) -> Result<()> {
        let report =
            self.findings.identity.as_ref().ok_or_else(|| Error::invalid("identify a pattern first: press I"))?;
        let code = report.identity.apgcode.clone().ok_or_else(|| Error::invalid("this pattern has no apgcode"))?;
        self.copy_text(code);
        Ok(())
    }

    /// Flies to a row's first example, or to its next if it was the last to be visited.
    pub(super) fn visit(&mut self, row: Row) -> Result<()> {
        let report = self.findings.census.as_ref().ok_or_else(|| Error::invalid("take a census first: press O"))?;
        let places = report.places(row);
        let last = self.findings.visit.filter(|visit| visit.row == row);
        let example = last.map_or(0, |visit| (visit.example + 1) % places.len());
        let place = *places.get(example).ok_or_else(|| Error::invalid("the census has no example of that"))?;
        // At another generation the example may be elsewhere, or gone. An edit has made another past.
        if report.edits == self.status.edits {
            self.send(Command::GoTo(report.census.generation));
        }
        self.findings.visit = Some(Visit { row, example });
        self.view.fly_to(place);
        Ok(())
    }

    pub(super) fn close_census(&mut self) {
        self.findings.census = None;
        self.findings.visit = None;
        self.view.mark = None;
    }
}
