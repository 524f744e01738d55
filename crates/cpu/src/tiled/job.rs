//! One tile's share of a pass: gather its rows with their halo, step them in cache, and keep the middle.

use std::{cell::RefCell, ops::Range};

use gigalife_core::{Point, Rect, geometry::Edges};

use super::{
    rim,
    space::{Piece, Space},
    tile::{Presence, Rows, TILE_HEIGHT, span_of},
};
use crate::{
    general,
    general::Kernel,
    simd::{HALO, Logic, Row, Simd, Task, Vector},
};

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
    /// The same for each further bit of the states.
    pub higher: Vec<Job>,
}

/// What all the jobs of a pass share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// One for each bit of the states.
    pub planes: &'a [Space],
    /// The same for the rows around a slab, if these jobs can see any.
    pub halos: &'a [Space],
    pub kernel: &'a Kernel,
    pub simd: Simd,
    pub generation: u64,
    pub depth: i64,
    /// How far a change can spread in the pass.
    pub reach: i64,
    pub skips: bool,
}

impl Context<'_> {
    /// The part of a rectangle that does not lie past a dead edge.
    #[inline(always)]
    pub fn within_walls(&self, rect: Rect) -> Rect {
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
            Kernel::TwoState(logic) => context.simd.run(Work { job: self, context, scratch, kernel: logic }),
            Kernel::Planes(kernel) => context.simd.run(Work { job: self, context, scratch, kernel }),
            Kernel::Bytes(kernel) => context.simd.run(Work { job: self, context, scratch, kernel }),
        });
    }

    pub fn planes(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.higher)
    }

    pub fn plane_mut(&mut self, bit: usize) -> &mut Self {
        if bit == 0 { self } else { &mut self.higher[bit - 1] }
    }

    /// The cells that can affect the result.
    #[inline(always)]
    pub fn needed(&self, context: Context) -> Rect {
        let (top, owned) = (context.planes[0].corner(self.key).y, context.planes[0].cells_of(self.key));
        Rect::spanning(owned.columns(), top + self.span.start..top + self.span.end).grown(context.reach)
    }

    /// Takes the result from a window whose first row is `top`, and whose rows outside `live` are dead or spoilt.
    #[inline(always)]
    pub fn keep<V: Vector>(&mut self, space: &Space, window: &mut [Row], top: i64, live: Range<usize>) {
        // Only rows that were alive, or are now, can have changed.
        let (corner, owned) = (space.corner(self.key), space.cells_of(self.key));
        let (old, shift) = (space.rows(self.key), top - corner.y);
        let alive = self.span.start.max(live.start as i64 + shift)..self.span.end.min(live.end as i64 + shift);
        self.span = hull(alive, old.span_within(self.span.clone()).unwrap_or(0..0));
        if !self.span.is_empty() {
            let stepped = &mut window[(self.span.start - shift) as usize..(self.span.end - shift) as usize];
            keep::<V>(self, old, stepped, Row::mask(HALO..HALO + owned.width() as i64), corner);
        }
    }
}

/// A job with one kind of kernel. `general_job.rs` has those of the general rules.
pub struct Work<'a, K> {
    pub job: &'a mut Job,
    pub context: Context<'a>,
    pub scratch: &'a mut Scratch,
    pub kernel: &'a K,
}

impl Task for Work<'_, Logic> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { job, context, scratch, kernel } = self;
        let (space, needed) = (&context.planes[0], job.needed(context));
        scratch.window.clear();
        scratch.window.resize(needed.height() as usize, Row::DEAD);
        let mut window = Window { rows: &mut scratch.window, left: space.corner(job.key).x, needed, live: 0..0 };
        window.gather::<V>(context, 0);
        // Jobs go from left to right, so the next one's only new tile is two along.
        let upcoming = space.tiles.get(&job.key.moved(2, 0)).map_or(&[][..], |tile| tile.rows.memory());
        window.evolve::<V>(context, kernel, &mut scratch.wires, [upcoming, job.rows.memory()]);
        job.keep::<V>(space, window.rows, needed.top, window.live);
    }
}

pub struct Window<'a> {
    pub rows: &'a mut [Row],
    /// The column of each row's first cell.
    pub left: i64,
    /// The cells that can affect the result. The first row is its top one.
    pub needed: Rect,
    /// The rows outside this are dead, or spoilt.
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
    fn evolve<V: Vector>(&mut self, context: Context, logic: &Logic, wires: &mut Vec<Row>, needed_soon: [&[Row]; 2]) {
        let inside = context.within_walls(self.needed).moved(-self.left, -self.needed.top);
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
                rows.iter().skip(done * AHEAD).take(AHEAD).for_each(gigalife_core::memory::prefetch);
            }
            logic.sweep::<V>(&mut self.rows[start - 1..end + 1], context.generation + done as u64, wires);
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
