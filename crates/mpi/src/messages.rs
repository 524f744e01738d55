//! The messages between MPI ranks. Public types are mirrored here, so that their encoding is not part of the API.

use gigalife_core::{Digest, Error, ErrorKind, Message, Point, Rect, Result, Summary, cells::Bitmap};
use gigalife_cpu::{Count, Steps};
use gigalife_sim::universe::RowFile;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every message has a known length")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| Error::device(format!("a rank sent nonsense ({cause}): all must run the same release")))
}

/// A request from rank 0. Universes and snapshots are identified by number.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    SetFailureHint(String),
    /// Checks that the ranks on one machine have enough memory between them for a universe.
    Check(Setup),
    Open(u64, Setup),
    /// Frees a universe or a snapshot.
    Forget(u64),
    /// Asks whether two snapshots hold the same cells.
    Compare(u64, u64),
    Of(u64, Task),
}

/// An operation on one rank's rows of a universe. Most mirror a method of [`Stepper`](gigalife_cpu::Stepper).
#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// Sets up the halo exchange, with this many rows in each halo.
    Connect(i64),
    /// Exchanges halos, and steps one batch of generations. A halo is normally sent only if it has changed. With
    /// `renews`, every halo that is not empty is sent. That is needed after an edit, or if this batch differs from the
    /// last in length or in the parity of its first generation.
    Pass {
        steps: Steps,
        renews: bool,
    },
    Stats,
    Occupied,
    Read(Vec<Area>),
    Population,
    Summary,
    Fingerprint,
    Snapshot(u64),
    Restore(u64),
    Write(Piece),
    Fill {
        rect: Area,
        threshold: u32,
        keys: [u32; 2],
    },
    CountBlocks(Blocks),
    WriteRows(RowFile),
    ReadRows(RowFile),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    /// An empty pattern in RLE, which holds the grid, the rule and the rule's file.
    pub universe: ByteBuf,
    pub engine: String,
    /// Whether the `auto` engine must take the GPU even where the CPU would be faster.
    pub keeps_to_gpu: bool,
    pub adapter: Option<String>,
    pub threads: Option<usize>,
    pub no_skip: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Opened {
    pub engine: String,
    pub adapter: Option<String>,
    pub deepest_pass: u64,
    pub seams: Vec<i64>,
    pub notes: Vec<Message>,
}

#[derive(Serialize, Deserialize)]
pub struct Passed {
    /// Whether the rank could skip every tile in this batch of generations.
    pub was_idle: bool,
    /// The population, births, deaths and bounding box of the rank's rows, if the request asked for a count.
    count: Option<([u128; 3], Option<Area>)>,
}

impl Passed {
    pub fn new(was_idle: bool, count: Option<Count>) -> Self {
        let twin = |count: Count| ([count.population, count.births, count.deaths], count.bounds.map(Area::from));
        Self { was_idle, count: count.map(twin) }
    }

    pub fn add_to(&self, total: &mut Count) {
        let Some(([population, births, deaths], bounds)) = self.count else { return };
        total.population += population;
        total.births += births;
        total.deaths += deaths;
        total.bounds = total.bounds.into_iter().chain(bounds.map(Rect::from)).reduce(|a, b| a.union(b));
    }
}

/// Describes the squares of cells (blocks) whose live cells a rank should count for a picture. It mirrors
/// [`Raster`](crate::cells::Raster).
#[derive(Clone, Serialize, Deserialize)]
pub struct Blocks {
    pub origin: (i64, i64),
    pub level: u32,
    pub blocks: Area,
    pub with_changes: bool,
    pub lights: Option<Vec<[f32; 3]>>,
}

/// A rank's cell counts for each square of cells in a picture. A list that was not asked for is empty.
#[derive(Serialize, Deserialize)]
pub struct BlockCounts {
    pub live: Vec<u32>,
    pub changed: Vec<u32>,
    pub tints: Vec<[f32; 3]>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Area([i64; 4]);

impl From<Rect> for Area {
    fn from(Rect { left, top, right, bottom }: Rect) -> Self {
        Self([left, top, right, bottom])
    }
}

impl From<Area> for Rect {
    fn from(Area([left, top, right, bottom]): Area) -> Self {
        Self { left, top, right, bottom }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Tally(u64, Option<Area>, [u32; 2]);

impl From<Summary> for Tally {
    fn from(summary: Summary) -> Self {
        Self(summary.population, summary.bounds.map(Area::from), summary.digest.0)
    }
}

pub fn total(tallies: Vec<Tally>) -> Summary {
    let summary = |Tally(population, bounds, digest)| Summary {
        population,
        bounds: bounds.map(Rect::from),
        digest: Digest(digest),
    };
    tallies.into_iter().map(summary).fold(Summary::default(), Summary::merged)
}

/// A bitmap encoded for sending. Equal cells always encode alike, so comparing two pieces compares their cells.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    area: Area,
    /// One bit plane for each bit of the states. Trailing planes that are all zero are left out.
    planes: Vec<ByteBuf>,
}

impl Piece {
    pub fn empty(rect: Rect) -> Self {
        Self { area: rect.into(), planes: Vec::new() }
    }

    /// Encodes a bitmap. `planes` is the number of bits in a state of the rule.
    pub fn of(bitmap: &Bitmap, planes: usize) -> Self {
        let mut piece = Self::empty(bitmap.rect());
        for bit in 0..if bitmap.has_states() { planes } else { 1 } {
            let (plane, mut words) = (bitmap.plane(bit), Vec::new());
            bitmap.rect().rows().for_each(|y| words.extend(plane.row(y).iter().map(|word| word.to_le_bytes())));
            piece.planes.push(ByteBuf::from(words.into_flattened()));
        }
        while piece.planes.pop_if(|plane| plane.iter().all(|&byte| byte == 0)).is_some() {}
        piece
    }

    pub fn is_empty(&self) -> bool {
        self.planes.is_empty()
    }

    pub fn to_bitmap(&self) -> Bitmap {
        let plane = |bytes: &ByteBuf| {
            let mut words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
            Bitmap::from_words(self.area.into(), |_: Point| words.next().unwrap_or(0))
        };
        if self.is_empty() {
            Bitmap::new(self.area.into())
        } else {
            Bitmap::from_planes(self.planes.iter().map(plane).collect())
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub kind: ErrorKind,
    pub message: Message,
    /// The rank that failed, and its host name.
    pub source: String,
}

/// A rank's encoded answer, or its failure.
pub type Reply = Result<ByteBuf, Failure>;

/// Returns all the answers, or the first failure. The error names the failing rank, unless every rank failed alike and
/// no device was at fault.
pub fn answers(replies: Vec<Reply>) -> Result<Vec<ByteBuf>> {
    let Some(first) = replies.iter().find_map(|reply| reply.as_ref().err()) else {
        return Ok(replies.into_iter().flatten().collect());
    };
    let is_common = replies.iter().all(|reply| reply.as_ref().is_err_and(|other| other.message == first.message));
    let error = Error::new(first.kind, first.message.clone());
    Err(if is_common && first.kind != ErrorKind::Device { error } else { error.about(&first.source) })
}
