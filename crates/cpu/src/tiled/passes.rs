//! Runs passes, each of which advances the whole universe by up to 24 generations. This module chooses which rows of
//! which tiles to step, divides them among threads, and stores the results.
//!
//! Settled areas are skipped. If one pass changed nothing near enough to a cell to affect it, then another pass of the
//! same length and starting parity leaves that cell unchanged too.

use std::{ops::Range, time::Duration};

use gigalife_core::{
    Point, Rect, Result, Rule, Topology,
    batching::BatchSizer,
    geometry::{Edges, off_the_plane},
};
use rustc_hash::FxHashMap;
use web_time::Instant;

use super::{
    check_memory,
    job::{Context, Job},
    rim,
    slab::SlabHalos,
    space::TileMap,
    tile::{Rows, TILE_HEIGHT, Tile},
    workers::Workers,
};
use crate::{
    general::Kernel,
    simd::{HALO, Row, Simd},
};

/// A call to `advance_some` starts no more work after running for this long, so that the caller can draw or cancel the
/// run.
const TIME_SLICE: Duration = Duration::from_millis(20);

/// A batch of tiles is stepped on one thread if its rows × generations come to less than this, since waking the other
/// threads would cost more.
const PARALLEL_THRESHOLD: u64 = 60_000;

/// A kernel that stores a byte per cell takes about this many times as long per row as a bit-sliced one.
const BYTE_WEIGHT: u64 = 40;

/// The size of a tile with no empty row, which is the most memory that stepping a tile can add to one bit plane.
const FULL_TILE_BYTES: u64 = TILE_HEIGHT as u64 * size_of::<Row>() as u64;

/// At least this many tiles are stepped between two checks of the memory limit, even when the limit is near.
const MIN_JOBS: u64 = 32;

pub fn bytes_of_planes(planes: &[TileMap]) -> usize {
    planes.iter().map(TileMap::bytes).sum()
}

fn bytes_of(jobs: &[Job]) -> usize {
    jobs.iter().flat_map(Job::planes).map(|job| size_of::<Job>() + job.rows.bytes()).sum()
}

/// Records in `spans`, for each tile, that the rows which `rect` covers must be stepped. Rows outside the rectangle
/// `own`, which this engine is responsible for, are left out.
fn wake(spans: &mut FxHashMap<Point, Range<i64>>, space: &TileMap, own: Rect, rect: Rect) {
    let mut list = |rect: Rect| {
        for down in space.down.pieces(rect.rows()) {
            let top = space.corner(Point::new(0, down.tile)).y;
            let rows = down.offset.max(own.top - top)..down.in_tile().end.min(own.bottom - top);
            if rows.is_empty() {
                continue;
            }
            for across in space.across.pieces(rect.columns()) {
                let span = spans.entry(Point::new(across.tile, down.tile)).or_insert(rows.clone());
                *span = span.start.min(rows.start)..span.end.max(rows.end);
            }
        }
    };
    list(rect);
    if space.topology.edges() == Edges::Twisted {
        // Where `rect` extends past a twisted edge, such as a Klein bottle's, it stands for cells elsewhere on the
        // grid. Being neighbours is mutual even across such an edge, so the change can affect those cells, and they
        // must be stepped too.
        rim::patches(space.topology, rect).into_iter().for_each(|patch| list(patch.cells));
    }
}

fn max_depth(rule: &Rule, topology: Topology) -> u64 {
    let (deepest, grid) = ((HALO / rule.range()).max(1) as u64, topology.extent());
    match topology.edges() {
        // Across a twisted edge, a tile's halo is filled from flipped or turned copies of the grid. Each copy takes
        // time, so the halo is kept no deeper than the grid's shorter side.
        Edges::Twisted if topology.unfolds_under(rule) => deepest.min(grid.width()).min(grid.height()),
        // The rule may not be symmetric under the edges' flips and turns, so cells copied into a halo across an edge
        // could evolve differently from their originals. They must be copied afresh in every generation.
        Edges::Twisted => 1,
        _ => deepest,
    }
}

/// The length in generations, and the starting parity, of one step of the whole universe. A tile that one step left
/// unchanged can be skipped in the next only if both steps have the same parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pass {
    depth: u64,
    is_odd: bool,
}

pub struct Passes {
    kernel: Kernel,
    range: i64,
    /// The most generations that a tile can advance before its halo must be copied from its neighbours again.
    pub max_depth: u64,
    alternates: bool,
    skips: bool,
    pub simd: Simd,
    /// The rectangles in which cells were changed by the latest step of the universe, or by edits since. Only the cells
    /// near them need to be stepped next.
    changed: Vec<Rect>,
    last: Option<Pass>,
    /// If a step of the whole universe is paused part way, this holds its parameters and how many of the tiles in
    /// `jobs` have been stepped.
    unfinished: Option<(Pass, usize)>,
    jobs: Vec<Job>,
    /// The memory that `jobs` holds, which is mostly the new cells of the tiles being stepped.
    job_bytes: usize,
    spans: FxHashMap<Point, Range<i64>>,
    /// Estimates, from measured speed, how many tiles to step before the clock is next checked.
    pace: BatchSizer,
    was_parallel: bool,
    pub tiles_stepped: u64,
    pub slab: Option<SlabHalos>,
}

impl Passes {
    pub fn new(rule: &Rule, topology: Topology, skips: bool, simd: Simd) -> Result<Self> {
        Ok(Self {
            kernel: Kernel::new(rule)?,
            range: rule.range(),
            max_depth: max_depth(rule, topology),
            alternates: rule.alternates(),
            skips,
            simd,
            changed: Vec::new(),
            last: None,
            unfinished: None,
            jobs: Vec::new(),
            job_bytes: 0,
            spans: FxHashMap::default(),
            pace: BatchSizer::starting_at(32),
            was_parallel: false,
            tiles_stepped: 0,
            slab: None,
        })
    }

    pub fn was_parallel(&self) -> bool {
        self.was_parallel
    }

    /// The rectangle of cells that this engine steps. Under MPI it is this rank's rows. Otherwise it is the whole
    /// coordinate range plus a margin, so that a pattern that leaves the range is detected.
    pub fn own_rows(&self) -> Rect {
        self.slab.as_ref().map_or(Rect::PLANE.grown(1 << 20), |slab| slab.rows)
    }

    fn defers_edges(&self) -> bool {
        self.slab.as_ref().is_some_and(|slab| slab.defers_edges)
    }

    pub fn awaits_halos(&self) -> bool {
        self.defers_edges() && self.unfinished.is_some_and(|(_, done)| done == self.jobs.len())
    }

    /// Returns the rows to compare with a tile's current rows, to draw its changes while a step of the universe is
    /// paused part way. They are the tile's previous rows if it has not been stepped yet, and its next rows if it has.
    /// Returns `None` if they equal the current rows.
    pub fn adjacent_rows(&self, key: Point, bit: usize) -> Option<&Rows> {
        self.unfinished?;
        self.adjacent_rows_of_job(self.jobs.binary_search_by_key(&key, |job| job.key).ok()?, bit)
    }

    pub fn all_adjacent_rows(&self) -> impl Iterator<Item = (Point, &Rows)> {
        self.jobs.iter().enumerate().filter_map(|(index, job)| Some((job.key, self.adjacent_rows_of_job(index, 0)?)))
    }

    fn adjacent_rows_of_job(&self, index: usize, bit: usize) -> Option<&Rows> {
        let ((_, done), job) = (self.unfinished?, self.jobs[index].planes().nth(bit)?);
        let differs = if index < done { job.changed.is_some() } else { job.has_previous };
        differs.then_some(&job.rows)
    }

    /// Starts a step of the universe, but pauses it after the first `jobs` tiles. Returns the position of the last tile
    /// that was stepped.
    #[cfg(test)]
    pub fn begin_pass(&mut self, planes: &mut [TileMap], generation: u64, jobs: usize) -> Point {
        self.pace = BatchSizer::starting_at(jobs as u64);
        assert_eq!(self.work(planes, &Workers::new(Some(1)), generation, HALO as u64, None).unwrap(), 0);
        self.jobs[jobs - 1].key
    }

    pub fn edited(&mut self, rect: Rect) {
        self.unfinished = None;
        self.changed.push(rect);
    }

    /// Forgets which tiles have settled, so that every occupied tile is stepped next time.
    pub fn wake_all(&mut self) {
        (self.last, self.unfinished) = (None, None);
        self.changed.clear();
    }

    pub fn advance_some(
        &mut self,
        planes: &mut [TileMap],
        workers: &Workers,
        generation: u64,
        limit: u64,
        memory_limit: Option<u64>,
    ) -> Result<u64> {
        let (started, mut done) = (Instant::now(), 0);
        while done < limit && started.elapsed() < TIME_SLICE && !self.awaits_halos() {
            match self.work(planes, workers, generation + done, limit - done, memory_limit) {
                Ok(generations) => done += generations,
                // Some generations were completed before the error, so they are reported first. The next call will meet
                // the same error, and return it.
                Err(_) if done > 0 => break,
                Err(error) => return Err(error),
            }
        }
        Ok(done)
    }

    fn work(
        &mut self,
        planes: &mut [TileMap],
        workers: &Workers,
        generation: u64,
        limit: u64,
        memory_limit: Option<u64>,
    ) -> Result<u64> {
        let (pass, first) = match self.unfinished.take().filter(|(pass, _)| pass.depth <= limit) {
            Some(unfinished) => unfinished,
            None => {
                check_memory(bytes_of_planes(planes), memory_limit)?;
                let pass = Pass { depth: limit.min(self.max_depth), is_odd: self.alternates && generation % 2 == 1 };
                self.plan(planes, pass);
                (pass, 0)
            }
        };
        if self.jobs.is_empty() && self.defers_edges() {
            self.unfinished = Some((pass, 0));
            return Ok(0);
        }
        if self.jobs.is_empty() {
            // No tile needs stepping, so the universe repeats every `pass.depth` generations. It can skip ahead by any
            // multiple of that at once.
            return Ok(limit - limit % pass.depth);
        }
        // A few generations can multiply the memory that a scattered pattern takes, so the limit is checked before each
        // batch of tiles, and not only once all the tiles have been stepped.
        let used = bytes_of_planes(planes) + self.job_bytes;
        if let Err(error) = check_memory(used, memory_limit) {
            self.jobs = Vec::new();
            return Err(error);
        }
        let job_growth = FULL_TILE_BYTES * planes.len() as u64;
        let room = memory_limit.map_or(u64::MAX, |limit| (limit - used as u64) / job_growth).max(MIN_JOBS);
        let (started, end) = (Instant::now(), self.jobs.len().min(first + self.pace.units().min(room) as usize));
        let context = Context {
            planes,
            halos: self.slab.as_ref().filter(|slab| !slab.defers_edges).map_or(&[], |slab| &slab.halos),
            kernel: &self.kernel,
            reach: pass.depth as i64 * self.range,
            simd: self.simd,
            generation,
            depth: pass.depth as i64,
            skips: self.skips,
        };
        let jobs = &mut self.jobs[first..end];
        let rows: u64 = jobs.iter().map(|job| job.span.end.abs_diff(job.span.start)).sum();
        let weight = if matches!(self.kernel, Kernel::Bytes(_)) { BYTE_WEIGHT } else { planes.len() as u64 };
        self.was_parallel = jobs.len() > 1 && rows * (pass.depth + 4) * weight > PARALLEL_THRESHOLD;
        self.job_bytes -= bytes_of(jobs);
        workers.for_each(self.was_parallel, jobs, |job| job.run(context));
        self.job_bytes += bytes_of(jobs);
        self.tiles_stepped += jobs.len() as u64;
        // The speed estimate counts tiles advanced by the most generations possible, so a tile advanced by fewer counts
        // as a fraction of one. Otherwise short steps would inflate the estimate, and a later batch of long steps would
        // overrun its time slice.
        self.pace
            .record(jobs.len() as u64 * (context.reach.min(HALO) as u64 + 4) / (HALO as u64 + 4), started.elapsed());
        if end < self.jobs.len() || self.defers_edges() {
            self.unfinished = Some((pass, end));
            return Ok(0);
        }
        self.commit(planes, pass)?;
        Ok(pass.depth)
    }

    fn plan(&mut self, planes: &mut [TileMap], pass: Pass) {
        let (space, own, reach) = (&planes[0], self.own_rows(), pass.depth as i64 * self.range);
        let mut wake = |rect: Rect| wake(&mut self.spans, space, own, rect.grown(reach));
        self.changed.iter().copied().for_each(&mut wake);
        match space.topology.grid() {
            Some(grid) if !self.skips => wake(grid),
            _ if !self.skips || self.last != Some(pass) => {
                planes.iter().flat_map(TileMap::occupied).for_each(&mut wake)
            }
            _ => {}
        }
        self.jobs.clear();
        self.slab.iter_mut().for_each(|slab| slab.defers_edges = true);
        self.add_jobs(planes, reach);
    }

    /// Under MPI, queues the tiles along the top and bottom of this rank's rows for stepping. They had to wait for the
    /// other ranks' halo rows, of which the parts in `changed` are new.
    pub fn plan_edges(&mut self, planes: &mut [TileMap], changed: &[Rect]) {
        let Some(((pass, _), slab)) = self.unfinished.zip(self.slab.as_mut()) else { return };
        let reach = pass.depth as i64 * self.range;
        changed.iter().for_each(|rect| wake(&mut self.spans, &planes[0], slab.rows, rect.grown(reach)));
        slab.defers_edges = false;
        self.add_jobs(planes, reach);
    }

    /// Queues a [`Job`] for each tile that has rows to step. Under MPI, the tiles along the top and bottom of this
    /// rank's rows are left out until the other ranks' halo rows have arrived.
    fn add_jobs(&mut self, planes: &mut [TileMap], reach: i64) {
        let (first, deferring) = (self.jobs.len(), self.slab.as_ref().filter(|slab| slab.defers_edges));
        for (key, span) in self.spans.extract_if(|&key, _| !deferring.is_some_and(|slab| slab.is_at_edge(key, reach))) {
            let mut jobs = planes.iter_mut().map(|space| {
                let spare = space.tiles.contains_key(&key).then(|| space.update(key, |tile| tile.previous.take()));
                let previous = spare.flatten();
                let (has_previous, rows) = (previous.is_some(), previous.unwrap_or_default());
                Job { key, span: span.clone(), rows, has_previous, changed: None, higher: Vec::new() }
            });
            self.jobs.extend(jobs.next().map(|first| Job { higher: jobs.collect(), ..first }));
        }
        // Sorting by position makes neighbouring tiles be stepped one after another, while the rows that they both read
        // are still in the CPU cache.
        self.jobs[first..].sort_unstable_by_key(|job| job.key);
        self.job_bytes = bytes_of(&self.jobs);
        // Draining a hash map takes time in proportion to its capacity, so the map is kept small.
        self.spans.shrink_to(4 * self.jobs.len());
    }

    fn commit(&mut self, planes: &mut [TileMap], pass: Pass) -> Result<()> {
        let changed = |job: &Job| job.planes().filter_map(|job| job.changed).reduce(|a, b| a.union(b));
        if self.jobs.iter().filter_map(changed).any(|changed| !Rect::PLANE.covers(changed)) {
            return Err(off_the_plane());
        }
        self.changed.clear();
        for mut first in self.jobs.drain(..) {
            self.changed.extend(changed(&first));
            let higher = std::mem::take(&mut first.higher);
            for (job, space) in std::iter::once(first).chain(higher).zip(&mut *planes) {
                if job.changed.is_some() {
                    space.update(job.key, |tile| *tile = Tile::new(job.rows, Some(std::mem::take(&mut tile.rows))));
                }
            }
        }
        self.last = Some(pass);
        Ok(())
    }
}
