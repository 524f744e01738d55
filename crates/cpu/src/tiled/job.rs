//! A job advances one tile by several generations. It copies the tile and its halo into a buffer, steps them within the
//! CPU cache, and keeps only the tile's own cells.

use std::{cell::RefCell, ops::Range};

use gigalife_core::{Point, Rect, cells::set_bits, geometry::Edges};

use super::{
    rim::{self, Patch},
    space::{Segment, TileMap},
    tile::{RowSet, Rows, TILE_HEIGHT, span_of},
};
use crate::{
    general,
    general::Kernel,
    simd::{HALO, Logic, Row, Simd, SimdTask, Vector},
};

pub struct Job {
    pub key: Point,
    /// The rows of the tile that can change in the generations being stepped.
    pub span: Range<i64>,
    /// Before the tile is stepped, this is only a buffer to reuse. Afterwards it holds the tile's new rows, if any cell
    /// changed.
    pub rows: Rows,
    /// Whether the buffer `rows` still holds the tile's cells from before its previous step, which pictures of changes
    /// use. This is meaningful only until the tile is stepped again.
    pub has_previous: bool,
    /// The bounding box of the cells that stepping this tile changed, or `None` if it changed none.
    pub changed: Option<Rect>,
    /// Under a rule with more than two states, this struct covers only the lowest bit of the tile's states. These
    /// entries cover the higher bits, one each.
    pub higher: Vec<Job>,
}

/// The inputs that are the same for every tile while the universe advances by `depth` generations.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The tiles of the universe, with one bit plane for each bit of the states.
    pub planes: &'a [TileMap],
    /// The halo rows received from other MPI ranks, with one plane for each bit of the states. This is empty without
    /// MPI, and while only the tiles far from the other ranks' rows are being stepped.
    pub halos: &'a [TileMap],
    pub kernel: &'a Kernel,
    pub simd: Simd,
    pub generation: u64,
    pub depth: i64,
    /// How many cells a change can spread in the generations being stepped, which is `depth` times the rule's range.
    pub reach: i64,
    pub skips: bool,
}

impl Context<'_> {
    /// Clips a rectangle to the grid if the grid has dead edges.
    #[inline(always)]
    pub fn clip_to_dead_edges(&self, rect: Rect) -> Rect {
        let topology = self.planes[0].topology;
        if topology.edges() == Edges::Dead { topology.within_sides(rect) } else { rect }
    }
}

#[derive(Default)]
pub struct Scratch {
    pub window: Vec<Row>,
    pub wires: Vec<Row>,
    pub bytes: general::Aligned,
    pub general: general::Scratch,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Job {
    pub fn run(&mut self, context: Context) {
        SCRATCH.with_borrow_mut(|scratch| match context.kernel {
            Kernel::TwoState(logic) => context.simd.run(KernelJob { job: self, context, scratch, kernel: logic }),
            Kernel::Planes(kernel) => context.simd.run(KernelJob { job: self, context, scratch, kernel }),
            Kernel::Bytes(kernel) => context.simd.run(KernelJob { job: self, context, scratch, kernel }),
        });
    }

    pub fn planes(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.higher)
    }

    pub fn plane_mut(&mut self, bit: usize) -> &mut Self {
        if bit == 0 { self } else { &mut self.higher[bit - 1] }
    }

    /// The rectangle of cells that must be read to step this tile: the rows that can change, and a halo around them.
    #[inline(always)]
    pub fn needed(&self, context: Context) -> Rect {
        let (top, owned) = (context.planes[0].corner(self.key).y, context.planes[0].cells_of(self.key));
        Rect::spanning(owned.columns(), top + self.span.start..top + self.span.end).grown(context.reach)
    }

    /// Takes the tile's new cells from `window`, which holds the stepped tile and its halo from y = `top` down. Only
    /// the window's rows in `live` are used, since the others are dead or are invalid halo.
    #[inline(always)]
    pub fn store_result<V: Vector>(&mut self, space: &TileMap, window: &mut [Row], top: i64, live: Range<usize>) {
        // Only rows that held live cells before stepping, or hold some now, can have changed.
        let (corner, owned) = (space.corner(self.key), space.cells_of(self.key));
        let (old, shift) = (space.rows(self.key), top - corner.y);
        let alive = self.span.start.max(live.start as i64 + shift)..self.span.end.min(live.end as i64 + shift);
        self.span = hull(alive, old.span_within(self.span.clone()).unwrap_or(0..0));
        if !self.span.is_empty() {
            let stepped = &mut window[(self.span.start - shift) as usize..(self.span.end - shift) as usize];
            store_result::<V>(self, old, stepped, Row::mask(HALO..HALO + owned.width() as i64), corner);
        }
    }
}

/// The task of stepping one tile, paired with the code `K` that runs the rule. This file implements it for two-state
/// rules, and `general_job.rs` for multi-state and long-range rules.
pub struct KernelJob<'a, K> {
    pub job: &'a mut Job,
    pub context: Context<'a>,
    pub scratch: &'a mut Scratch,
    pub kernel: &'a K,
}

impl SimdTask for KernelJob<'_, Logic> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { job, context, scratch, kernel } = self;
        let (space, needed) = (&context.planes[0], job.needed(context));
        scratch.window.clear();
        scratch.window.resize(needed.height() as usize, Row::DEAD);
        let mut window = Window { rows: &mut scratch.window, left: space.corner(job.key).x, needed, live: 0..0 };
        window.gather::<V>(context, 0);
        // Tiles are stepped from left to right, and each reads its left and right neighbours for its halo. So the next
        // tile will read the tile two columns to the right of this one, which is prefetched.
        let upcoming = space.tiles.get(&job.key.moved(2, 0)).map_or(&[][..], |tile| tile.rows.memory());
        window.evolve::<V>(context, kernel, &mut scratch.wires, [upcoming, job.rows.memory()]);
        job.store_result::<V>(space, window.rows, needed.top, window.live);
    }
}

pub struct Window<'a> {
    pub rows: &'a mut [Row],
    /// The x coordinate of each row's first cell.
    pub left: i64,
    /// The rectangle of cells that must be read to step the tile, which includes its halo. `rows[0]` is the top row of
    /// this rectangle.
    pub needed: Rect,
    /// The range of rows that may hold live cells. The other rows are dead, or are halo rows that stepping has made
    /// invalid.
    pub live: Range<usize>,
}

#[inline(always)]
pub fn hull<T: Ord>(a: Range<T>, b: Range<T>) -> Range<T> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

impl Window<'_> {
    #[inline(always)]
    pub fn gather<V: Vector>(&mut self, context: Context, bit: usize) {
        let space = &context.planes[bit];
        for space in std::iter::once(space).chain(context.halos.get(bit)) {
            for down in space.down.pieces(self.needed.rows()) {
                for across in space.across.pieces(self.needed.columns()) {
                    if let Some(tile) = space.tiles.get(&Point::new(across.tile, down.tile)) {
                        self.add::<V>(&tile.rows, across, down);
                    }
                }
            }
        }
        if space.topology.edges() == Edges::Twisted {
            self.add_rim::<V>(space);
        }
    }

    #[inline(always)]
    fn add<V: Vector>(&mut self, source: &Rows, across: Segment, down: Segment) {
        let Some(rows) = source.span_within(down.in_tile()) else { return };
        let start = across.start - self.left;
        let (mask, distance) = (V::load(&Row::mask(start..start + across.length)), start - HALO - across.offset);
        let shift = down.start - down.offset - self.needed.top;
        self.live = hull(self.live.clone(), (rows.start + shift) as usize..(rows.end + shift) as usize);
        for (y, run) in source.runs(rows) {
            let pairs = self.rows[(y + shift) as usize..][..run.len()].iter_mut().zip(run);
            // Cell `i` of a row is bit `i / 8` of word `i % 8`, so moving the cells by a multiple of 8 is just a shift
            // of each word. Other distances are slower, and arise only where a torus wraps around.
            if distance % 8 == 0 {
                for (target, row) in pairs {
                    *target = (V::load(target) | V::load(row).shifted(distance / 8) & mask).store();
                }
            } else {
                for (target, row) in pairs {
                    *target = (V::load(target) | V::load(&row.moved(distance)) & mask).store();
                }
            }
        }
    }

    /// Adds the cells seen across a twisted edge, such as a Klein bottle's.
    #[inline(always)]
    fn add_rim<V: Vector>(&mut self, space: &TileMap) {
        for patch in rim::patches(space.topology, self.needed) {
            for key in space.keys(patch.cells).cells() {
                let corner = space.corner(key);
                let Some(part) = space.cells_of(key).intersection(patch.cells) else { continue };
                let part = part.moved(-corner.x, -corner.y);
                let mask = V::load(&Row::mask(part.columns()));
                for (y, row) in space.rows(key).within(part.rows()) {
                    let cells = V::load(row) & mask;
                    if !cells.is_dead() {
                        self.add_seen(&patch, &cells.store(), corner.moved(0, y));
                    }
                }
            }
        }
    }

    /// Copies the live cells of `row` to the halo positions at which they appear across a twisted edge, such as a Klein
    /// bottle's. They are copied one by one, since the edge may flip or turn them. `start` is the position of the row's
    /// first cell.
    #[inline(always)]
    fn add_seen(&mut self, patch: &Patch, row: &Row, start: Point) {
        for word in 0..8 {
            for bit in set_bits(row.0[Row::lane_of_word(word)]) {
                let position = patch.position_of(start.moved((8 * bit + word) as i64, 0));
                let y = (position.y - self.needed.top) as usize;
                self.rows[y].set(position.x - self.left);
                self.live = hull(self.live.clone(), y..y + 1);
            }
        }
    }

    #[inline(always)]
    fn evolve<V: Vector>(&mut self, context: Context, logic: &Logic, wires: &mut Vec<Row>, to_prefetch: [&[Row]; 2]) {
        let inside = context.clip_to_dead_edges(self.needed).moved(-self.left, -self.needed.top);
        let edge_mask = (inside.width() < self.needed.width()).then(|| Row::mask(inside.columns()));
        let mut live = if context.skips { self.live.clone() } else { 0..self.rows.len() };
        for done in 0..context.depth as usize {
            if context.skips {
                while !live.is_empty() && V::load(&self.rows[live.start]).is_dead() {
                    live.start += 1;
                }
                while !live.is_empty() && V::load(&self.rows[live.end - 1]).is_dead() {
                    live.end -= 1;
                }
            }
            // Each generation invalidates one more halo row at each end, and live cells spread by one row.
            let start = live.start.saturating_sub(1).max(done + 1).max(inside.top as usize);
            let end = (live.end + 1).min(self.rows.len() - done - 1).min(inside.bottom as usize);
            if live.is_empty() || start >= end {
                live = 0..0;
                break;
            }
            live = start..end;
            // Prefetching a few rows in each generation hides memory latency on a grid that does not fit the cache.
            const AHEAD: usize = (TILE_HEIGHT as usize).div_ceil(HALO as usize);
            for rows in to_prefetch {
                rows.iter().skip(done * AHEAD).take(AHEAD).for_each(gigalife_core::memory::prefetch);
            }
            logic.sweep::<V>(&mut self.rows[start - 1..end + 1], context.generation + done as u64, wires);
            if let Some(mask) = &edge_mask {
                for row in &mut self.rows[start..end] {
                    *row = (V::load(row) & V::load(mask)).store();
                }
            }
        }
        self.live = live;
    }
}

/// Compares a tile's stepped rows with its old ones. If any differ, stores the tile's new rows, and the bounding box of
/// the changed cells, in `job`.
#[inline(always)]
fn store_result<V: Vector>(job: &mut Job, old: &Rows, stepped: &mut [Row], owned: Row, corner: Point) {
    let (top, owned) = (job.span.start, V::load(&owned));
    let (mut columns, mut live, mut changed) = (V::splat(0), RowSet::default(), RowSet::default());
    let (mut runs, mut y) = (old.runs(job.span.clone()), top as usize);
    while y < job.span.end as usize {
        // The old tile stores only its non-empty rows. Each iteration compares the new rows first with a gap of empty
        // old rows, and then with the run of stored rows after that gap.
        let (start, run) = runs.next().unwrap_or((job.span.end, &[]));
        let rows = &mut stepped[y - top as usize..];
        let (gap, rest) = rows.split_at_mut(start as usize - y);
        for row in gap {
            let cells = V::load(row) & owned;
            (*row, columns) = (cells.store(), columns | cells);
            let bit = u64::from(!cells.is_dead()) << (y % 64);
            live[y / 64] |= bit;
            changed[y / 64] |= bit;
            y += 1;
        }
        // A run of stored rows never crosses a multiple of 64 rows. So one word can hold a bit for each of its rows
        // that is now non-empty, and another a bit for each that has changed.
        let (mut live_bits, mut changed_bits) = (0, 0);
        for (row, before) in rest[..run.len()].iter_mut().zip(run).rev() {
            let cells = V::load(row) & owned;
            let changes = cells ^ V::load(before);
            (*row, columns) = (cells.store(), columns | changes);
            live_bits = 2 * live_bits + u64::from(!cells.is_dead());
            changed_bits = 2 * changed_bits + u64::from(!changes.is_dead());
        }
        if !run.is_empty() {
            live[y / 64] |= live_bits << (y % 64);
            changed[y / 64] |= changed_bits << (y % 64);
            y += run.len();
        }
    }
    let Some((columns, rows)) = columns.store().live_span().zip(span_of(&changed, 0..TILE_HEIGHT)) else { return };
    job.changed = Some(Rect::spanning(columns, rows).moved(corner.x, corner.y));
    job.rows.splice(old, top, stepped, &live);
}
