//! One tile's share of a pass: gather its rows with their halo, step them in cache, and keep the middle.

use std::{cell::RefCell, ops::Range};

use super::{
    logic::Logic,
    rim,
    row::{HALO, Row},
    space::{Piece, Space},
    tile::{Presence, Rows, TILE_HEIGHT, span_of},
    vector::{Simd, Task, Vector},
};
use crate::{Point, Rect, geometry::Edges};

pub struct Job {
    pub key: Point,
    /// The rows of the tile that can change.
    pub span: Range<i64>,
    /// Spare memory before, and all of the tile's rows afterwards if any changed.
    pub rows: Rows,
    /// Until the job is run, `rows` are what the tile held before the last pass.
    pub has_previous: bool,
    /// The bounds of the cells that changed.
    pub changed: Option<Rect>,
}

/// What all the jobs of a pass share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub space: &'a Space,
    pub logic: &'a Logic,
    pub simd: Simd,
    pub generation: u64,
    pub depth: i64,
    pub skips: bool,
}

#[derive(Default)]
struct Scratch {
    window: Vec<Row>,
    wires: Vec<Row>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Job {
    pub fn run(&mut self, context: Context) {
        SCRATCH.with_borrow_mut(|scratch| context.simd.run(Work { job: self, context, scratch }));
    }
}

struct Work<'a> {
    job: &'a mut Job,
    context: Context<'a>,
    scratch: &'a mut Scratch,
}

impl Task for Work<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { job, context, scratch } = self;
        let (corner, owned) = (context.space.corner(job.key), context.space.cells_of(job.key));
        let needed =
            Rect::spanning(owned.columns(), corner.y + job.span.start..corner.y + job.span.end).grown(context.depth);
        scratch.window.clear();
        scratch.window.resize(needed.height() as usize, Row::DEAD);
        let mut window = Window { rows: &mut scratch.window, left: corner.x, needed, live: 0..0 };
        window.gather::<V>(context.space);
        // Jobs go from left to right, so the next one's only new tile is two along.
        let upcoming = context.space.tiles.get(&job.key.moved(2, 0)).map_or(&[][..], |tile| tile.rows.memory());
        window.evolve::<V>(context, &mut scratch.wires, [upcoming, job.rows.memory()]);

        // Only rows that were alive, or are now, can have changed.
        let (absent, shift) = (Rows::default(), needed.top - corner.y);
        let old = context.space.tiles.get(&job.key).map_or(&absent, |tile| &tile.rows);
        let alive =
            job.span.start.max(window.live.start as i64 + shift)..job.span.end.min(window.live.end as i64 + shift);
        job.span = hull(alive, old.span_within(job.span.clone()).unwrap_or(0..0));
        if !job.span.is_empty() {
            let stepped = &mut window.rows[(job.span.start - shift) as usize..(job.span.end - shift) as usize];
            keep::<V>(job, old, stepped, Row::mask(HALO..HALO + owned.width() as i64), corner);
        }
    }
}

struct Window<'a> {
    rows: &'a mut [Row],
    /// The column of each row's first cell.
    left: i64,
    /// The cells that can affect the result. The first row is its top one.
    needed: Rect,
    /// The rows outside this are dead, or spoilt.
    live: Range<usize>,
}

#[inline(always)]
fn hull<T: Ord>(a: Range<T>, b: Range<T>) -> Range<T> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

impl Window<'_> {
    #[inline(always)]
    fn gather<V: Vector>(&mut self, space: &Space) {
        for down in space.down.pieces(self.needed.rows()) {
            for across in space.across.pieces(self.needed.columns()) {
                if let Some(tile) = space.tiles.get(&Point::new(across.tile, down.tile)) {
                    self.add::<V>(&tile.rows, across, down);
                }
            }
        }
        if space.topology.edges() == Edges::Twisted {
            self.add_rim(space);
        }
    }

    #[inline(always)]
    fn add<V: Vector>(&mut self, source: &Rows, across: Piece, down: Piece) {
        let Some(rows) = source.span_within(down.in_tile()) else { return };
        let start = across.start - self.left;
        let (mask, distance) = (V::load(&Row::mask(start..start + across.length)), start - HALO - across.offset);
        let shift = down.start - down.offset - self.needed.top;
        self.live = hull(self.live.clone(), (rows.start + shift) as usize..(rows.end + shift) as usize);
        for (y, run) in source.runs(rows) {
            let pairs = self.rows[(y + shift) as usize..][..run.len()].iter_mut().zip(run);
            // Only across the seam of a torus do cells change words, which is the slower way to move.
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

    /// On a twisted grid a pass is one generation deep, so only the window's own border can be off the grid.
    fn add_rim(&mut self, space: &Space) {
        let (needed, grid) = (self.needed, space.topology.extent());
        self.live = 0..self.rows.len();
        for position in rim::positions_within(grid, needed) {
            if space.topology.resolve(position).is_some_and(|cell| space.get(cell)) {
                self.rows[(position.y - needed.top) as usize].set(position.x - self.left);
            }
        }
    }

    #[inline(always)]
    fn evolve<V: Vector>(&mut self, context: Context, wires: &mut Vec<Row>, needed_soon: [&[Row]; 2]) {
        let topology = context.space.topology;
        let walls =
            topology.grid().filter(|_| topology.edges() == Edges::Dead).and_then(|grid| grid.intersection(self.needed));
        let inside = walls.unwrap_or(self.needed).moved(-self.left, -self.needed.top);
        let wall_mask = (inside.width() < self.needed.width()).then(|| Row::mask(inside.columns()));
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
            // Each generation spoils a row at either end, and life spreads by a row.
            let start = live.start.saturating_sub(1).max(done + 1).max(inside.top as usize);
            let end = (live.end + 1).min(self.rows.len() - done - 1).min(inside.bottom as usize);
            if live.is_empty() || start >= end {
                live = 0..0;
                break;
            }
            live = start..end;
            // A little each generation, which hides the memory's latency on a grid that is out of cache.
            const AHEAD: usize = (TILE_HEIGHT as usize).div_ceil(HALO as usize);
            for rows in needed_soon {
                rows.iter().skip(done * AHEAD).take(AHEAD).for_each(crate::memory::prefetch);
            }
            context.logic.sweep::<V>(&mut self.rows[start - 1..end + 1], context.generation + done as u64, wires);
            if let Some(mask) = &wall_mask {
                for row in &mut self.rows[start..end] {
                    *row = (V::load(row) & V::load(mask)).store();
                }
            }
        }
        self.live = live;
    }
}

/// Compares the stepped rows with the tile's, and puts the new tile in the job if they differ.
#[inline(always)]
fn keep<V: Vector>(job: &mut Job, old: &Rows, stepped: &mut [Row], owned: Row, corner: Point) {
    let (top, owned) = (job.span.start, V::load(&owned));
    let (mut columns, mut live, mut changed) = (V::splat(0), Presence::default(), Presence::default());
    let (mut runs, mut y) = (old.runs(job.span.clone()), top as usize);
    while y < job.span.end as usize {
        // Each turn takes a gap in the old rows, and then a run of them.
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
        // A run lies within one word of bits.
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
