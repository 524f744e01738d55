//! The analyses that the viewer offers, and their results.

use std::borrow::Cow;

use gigalife_core::Rect;
use gigalife_sim::{Identity, ObjectCensus, Pattern};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Analysis {
    /// Identifies the selection, or the whole pattern if nothing is selected.
    Identify,
    Census,
    /// Runs a copy of the universe until its ash has settled, then counts the objects.
    SettledCensus,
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

/// A row in the census's list: a kind of object, or the cells that are still active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Object(usize),
    Active,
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
