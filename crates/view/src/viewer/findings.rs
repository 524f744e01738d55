//! Holds the results of identifying a pattern and of counting objects, and moves the camera to the objects found.

use std::borrow::Cow;

use gigalife_core::{Error, Rect, Result};
use gigalife_sim::{Identity, ObjectCensus, Pattern};
use serde::{Deserialize, Serialize};

use super::{Request, Viewer, messages::Command, wire};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Analysis {
    /// Identifies the selection, or the whole pattern if nothing is selected.
    Identify,
    Census,
    /// Runs a copy of the universe until its ash has settled, then counts the objects.
    SettledCensus,
}

/// How far an analysis has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    #[serde(with = "wire")]
    pub text: String,
    /// The fraction of the work that is done, if the total is known.
    #[serde(with = "wire")]
    pub fraction: Option<f32>,
}

pub struct IdentityReport {
    pub identity: Identity,
    pub thumbnail: Option<Pattern>,
    /// The selection that was identified, or `None` if the whole pattern was.
    pub subject: Option<Rect>,
    pub generation: u64,
}

pub struct CensusReport {
    pub census: ObjectCensus,
    /// A thumbnail for each kind of object, in the census's order.
    pub thumbnails: Vec<Option<Pattern>>,
    /// A warning that the ash had not settled when it was counted, although the user asked to wait until it had.
    pub warning: Option<Cow<'static, str>>,
    /// How many edits the user had made when the census began. A different number now means that the census is stale.
    pub edits: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Finding {
    Identity(#[serde(with = "wire")] Box<IdentityReport>),
    Census(#[serde(with = "wire")] CensusReport),
}

/// A row in the census's list: a kind of object, or the cells that are still active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Object(usize),
    Active,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub row: Row,
    /// Which of this row's objects the camera is showing, as an index into the sample locations that the census kept.
    pub example: usize,
}

#[derive(Default)]
pub struct Findings {
    pub identity: Option<IdentityReport>,
    pub census: Option<CensusReport>,
    pub visit: Option<Visit>,
}

/// Decodes an apgcode's cells. The codes of guns and of very large objects do not spell out any cells.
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
        self.show_message(format!("Copied {text}."));
        self.requests.push(Request::SetClipboard(text));
    }

    pub(super) fn copy_apgcode(&mut self) -> Result<()> {
        let report =
            self.findings.identity.as_ref().ok_or_else(|| Error::invalid("identify a pattern first: press I"))?;
        let code = report.identity.apgcode.clone().ok_or_else(|| Error::invalid("this pattern has no apgcode"))?;
        self.copy_text(code);
        Ok(())
    }

    /// Moves the camera to the first example of a census row, or to the next example on a repeated click.
    pub(super) fn visit(&mut self, row: Row) -> Result<()> {
        let report = self.findings.census.as_ref().ok_or_else(|| Error::invalid("take a census first: press O"))?;
        let places = report.places(row);
        let last = self.findings.visit.filter(|visit| visit.row == row);
        let example = last.map_or(0, |visit| (visit.example + 1) % places.len());
        let place = *places.get(example).ok_or_else(|| Error::invalid("the census has no example of that"))?;
        // The examples' positions hold only at the census's generation, so go to that generation, unless the cells have
        // been edited since the census.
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
        self.view.highlight = None;
    }
}
