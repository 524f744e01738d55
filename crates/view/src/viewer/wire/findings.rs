//! How the results of analyses are encoded. Names and thumbnails are not sent, but made again from the apgcodes.

use std::borrow::Cow;

use gigalife_core::{Rect, Rule, format::apgcode};
use gigalife_sim::{Identity, ObjectCensus, ObjectCount, Pattern, PatternKind, analysis::name_of};
use serde::{Deserialize, Serialize};

use super::{List, Wire, position, wire};
use crate::viewer::reports::{CensusReport, IdentityReport, thumbnail_of};

/// Thumbnails are drawn for a received census until its apgcodes add up to this many bytes. That bounds the memory,
/// since a thumbnail can be 200 times the size of its code.
const MOST_DRAWN_BYTES: usize = 1 << 20;

const KINDS: [PatternKind; 8] = {
    use PatternKind::*;
    [Unknown, StillLife, Oscillator, Spaceship, Gun, Puffer, Dies, Settles]
};

/// An apgcode, and whether it has a common name.
#[derive(Serialize, Deserialize)]
pub struct Code(String, bool);

impl Code {
    /// Returns the received apgcode and its common name, or `None` if the code is too long or not printable. Unlike
    /// other received text it is never cut short, since the user may copy it.
    fn checked(self) -> Option<(String, Option<&'static str>)> {
        let Self(code, is_named) = self;
        let name = name_of(&code, Rule::life()).filter(|_| is_named);
        (code.len() <= MOST_DRAWN_BYTES && code.bytes().all(|c| c.is_ascii_graphic())).then_some((code, name))
    }
}

/// Decodes a received apgcode's cells. Any other text is refused: a pattern in another format could name a rule file,
/// and so make this machine read its disk.
fn thumbnail(code: &str) -> Option<Pattern> {
    let is_plain = code.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    (is_plain && apgcode::looks_like(code)).then(|| thumbnail_of(code))?
}

#[derive(Serialize, Deserialize)]
pub struct SentIdentity {
    kind: usize,
    period: Option<u64>,
    displacement: Option<(i64, i64)>,
    #[serde(with = "super")]
    speed: Option<String>,
    #[serde(with = "super")]
    heat: Option<f64>,
    code: Option<Code>,
    stable_from: Option<u64>,
    travels: bool,
    generations_run: u64,
    #[serde(with = "super")]
    subject: Option<Rect>,
    generation: u64,
}

wire!(Box<IdentityReport> as SentIdentity;
|report| {
    let IdentityReport { ref identity, subject, generation, .. } = **report;
    let Identity { period, displacement, heat, stable_from, travels, generations_run, .. } = *identity;
    let (kind, speed) = (position(&identity.kind, &KINDS), identity.speed.clone());
    let code = identity.apgcode.clone().map(|code| Code(code, identity.name.is_some()));
    SentIdentity {
        kind, period, displacement, speed, heat, code, stable_from, travels, generations_run, subject, generation,
    }
};
|sent| {
    let mut identity = Identity::default();
    identity.kind = *KINDS.get(sent.kind)?;
    identity.period = sent.period;
    identity.displacement = sent.displacement;
    identity.speed = sent.speed;
    identity.heat = sent.heat;
    identity.stable_from = sent.stable_from;
    identity.travels = sent.travels;
    identity.generations_run = sent.generations_run;
    if let Some(code) = sent.code {
        (identity.apgcode, identity.name) = code.checked().map(|(code, name)| (Some(code), name))?;
    }
    let thumbnail = identity.apgcode.as_deref().and_then(thumbnail);
    Some(Box::new(IdentityReport { identity, thumbnail, subject: sent.subject, generation: sent.generation }))
});

wire!(ObjectCount as (Code, u64, u64, List<Rect>), most 1 << 20;
|object| (Code(object.apgcode.clone(), object.name.is_some()), object.count, object.cells, object.places.sent());
|(code, count, cells, places)| {
    let mut object = ObjectCount::default();
    (object.apgcode, object.name) = code.checked()?;
    (object.count, object.cells, object.places) = (count, cells, Wire::received(places)?);
    Some(object)
});

#[derive(Serialize, Deserialize)]
pub struct SentCensus {
    generation: u64,
    objects: List<ObjectCount>,
    unsettled: (u64, List<Rect>),
    #[serde(with = "super")]
    warning: Option<Cow<'static, str>>,
    edits: u64,
}

wire!(CensusReport as SentCensus;
|report| {
    let CensusReport { census, warning, edits, .. } = report;
    let (objects, unsettled) = (census.objects.sent(), (census.unsettled.cells, census.unsettled.places.sent()));
    SentCensus { generation: census.generation, objects, unsettled, warning: warning.clone(), edits: *edits }
};
|SentCensus { generation, objects, unsettled, warning, edits }| {
    let mut census = ObjectCensus::default();
    (census.generation, census.objects) = (generation, Wire::received(objects)?);
    (census.unsettled.cells, census.unsettled.places) = (unsettled.0, Wire::received(unsettled.1)?);
    // Refuse counts whose sum overflows, since the panel adds them up.
    census.objects.iter().try_fold(0u64, |sum, object| sum.checked_add(object.count))?;
    let mut bytes = 0;
    let thumbnails = census.objects.iter().map(|object| {
        bytes += object.apgcode.len();
        (bytes <= MOST_DRAWN_BYTES).then(|| thumbnail(&object.apgcode))?
    });
    Some(CensusReport { thumbnails: thumbnails.collect(), census, warning, edits })
});
