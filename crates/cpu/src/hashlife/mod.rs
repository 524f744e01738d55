//! The `hashlife` engine. The plane is a quadtree that stores equal squares once, and memoises the future of each.
//!
//! Leaves are 32×32 cells, and are stepped by the `cpu` engine's SIMD code. The engine advances in jumps of many
//! generations. A jump pauses every 20 ms, and cancelling it leaves the cells as they were before the jump. Population,
//! bounds, hashes and pictures are computed once for each distinct square. Only the digest, which hashes the live
//! cells' coordinates, has to visit every copy of a leaf.

mod changes;
mod collect;
mod jump;
mod step;
mod stride;
mod thrashing;

use std::{cell::RefCell, time::Duration};

use changes::Changes;
use collect::Survivors;
use gigalife_core::{
    Error, Point, Rect, Result, Rule, Summary,
    cells::{
        Bitmap, Cells, Raster, Tree, tree,
        tree::{HIGHEST_ROOT, Leaf, LeafDigest, Root, Square, SquareSummary, Store, Summaries},
    },
    geometry::off_the_plane,
    memory,
};
use jump::{Jump, full_generations};
use step::LeafStepper;
use stride::Stride;
use thrashing::{MAX_REPEATS, ThrashDetector};
use web_time::Instant;

use super::{Count, Detail, HostEngine, Layout, Snapshot};
use crate::simd::{Simd, SimdTask, Vector};

/// A call to `advance_some` pauses HashLife's recursion and returns after this long, so that the caller can draw or
/// cancel the run.
const TIME_SLICE: Duration = Duration::from_millis(20);

/// HashLife advances the nodes of a level in batches, so that their cache misses overlap. Batches larger than this gain
/// nothing, since they no longer stay in the CPU cache.
const LARGEST_BATCH: usize = 128;

/// HashLife advances nodes in batches, and cannot garbage collect a batch while working on it. So the size of a batch
/// is at most the memory limit divided by this number.
const BYTES_PER_BATCHED_SQUARE: usize = 256 << 10;

/// Garbage is first collected when the nodes take this many bytes, however high the memory limit is. The threshold
/// doubles only if it is reached again within `FILLING_TIME`, so a slow run does not end up holding every node that it
/// ever made.
const FIRST_COLLECTION: usize = 256 << 20;
const FILLING_TIME: Duration = Duration::from_secs(30);

/// An advance by many generations that HashLife has started and not yet finished.
struct ActiveJump {
    generations: u64,
    spent: Duration,
}

pub struct HashLife {
    store: Store,
    /// The smallest centred square that holds all the cells.
    root: Square,
    /// The quadtree's root after the latest advance, and its root before it, padded to the same size. Comparing the two
    /// gives the births and deaths for counts and pictures.
    last_jump: [Square; 2],
    summaries: RefCell<Summaries>,
    jump: Jump,
    active_jump: Option<ActiveJump>,
    stride: Stride,
    stepper: LeafStepper,
    alternates: bool,
    memory_limit: u64,
    collection_threshold: usize,
    last_collected: Instant,
    thrash_detector: ThrashDetector,
}

impl HashLife {
    pub fn new(rule: Rule, simd: Option<Simd>, memory_limit: u64) -> Result<Self> {
        Ok(Self {
            store: Store::default(),
            root: Square::EMPTY_ROOT,
            last_jump: [Square::EMPTY_ROOT; 2],
            summaries: RefCell::default(),
            jump: Jump::default(),
            active_jump: None,
            stride: Stride::default(),
            stepper: LeafStepper::new(&rule, simd.unwrap_or_else(Simd::best))?,
            alternates: rule.alternates(),
            memory_limit,
            collection_threshold: FIRST_COLLECTION,
            last_collected: Instant::now(),
            thrash_detector: ThrashDetector::default(),
        })
    }

    /// The most memory that the quadtree's nodes may use. The rest of the engine's limit is for cached totals such as
    /// populations, and for the copy that a hash table makes when it grows. Under `ulimit` the nodes' share is smaller,
    /// since reserved memory counts too, and a growing table reserves three times its size.
    fn store_limit(&self) -> usize {
        let most = if memory::counts_reserved() { self.memory_limit / 4 } else { self.memory_limit / 3 * 2 };
        usize::try_from(most).unwrap_or(usize::MAX)
    }

    /// Collects garbage if the store is full. Memoised results are kept too, if they fit. Fails if too little is freed,
    /// or if the same results keep being forgotten and recomputed.
    fn collect_if_full(&mut self) -> Result<()> {
        let most = self.store_limit();
        if self.store.bytes() <= most.min(self.collection_threshold) && !self.store.is_short_of_numbers() {
            return Ok(());
        }
        if self.collection_threshold < most && self.last_collected.elapsed() < FILLING_TIME {
            self.collection_threshold = self.collection_threshold.saturating_mul(2);
        }
        let is_thrashing = self.store.bytes() > most && self.thrash_detector.is_thrashing(&self.store, self.jump.work);
        let mut roots = vec![self.root, self.last_jump[0], self.last_jump[1]];
        roots.extend(self.active_jump.iter().flat_map(|_| self.jump.live_squares(&self.store)));
        let mut survivors = Survivors::mark(&self.store, &roots, true);
        if survivors.bytes > most / 3 {
            survivors = Survivors::mark(&self.store, &roots, false);
        }
        survivors.sweep(&mut self.store);
        self.last_jump.iter_mut().chain([&mut self.root]).for_each(|root| root.number = survivors.new_number(*root));
        if self.active_jump.is_some() {
            self.jump.renumber(|square| survivors.new_number(square));
        }
        self.summaries.take();
        self.collection_threshold = self.collection_threshold.max(self.store.bytes().saturating_mul(2));
        self.last_collected = Instant::now();
        if self.store.bytes() > most / 8 * 7 || self.store.is_short_of_numbers() {
            return Err(memory::outgrown(self.memory_limit));
        }
        if is_thrashing {
            return Err(memory::outgrown(self.memory_limit).with_advice(format!(
                "hashlife has no room to remember its results, and has worked each out over {MAX_REPEATS} times"
            )));
        }
        Ok(())
    }

    fn begin_jump(&mut self, generation: u64, limit: u64) -> ActiveJump {
        // Under a B0 rule that steps even and odd generations differently, HashLife's memoised results assume an even
        // starting generation. So from an odd generation the engine advances by just one.
        let is_odd = self.alternates && generation % 2 == 1;
        let generations = if is_odd { 1 } else { self.stride.next(generation, limit) };
        // HashLife computes only the centre of a square. So the root is padded with empty space until the pattern
        // cannot grow out of that centre in these generations.
        let mut padded = self.store.expanded(self.root);
        while full_generations(padded.level) < generations {
            padded = self.store.expanded(padded);
        }
        self.jump.start(self.store.expanded(padded), generations, is_odd.into());
        ActiveJump { generations, spent: Duration::ZERO }
    }

    /// Continues the advance that is in progress until the deadline, and returns the quadtree's new root if it
    /// finishes.
    fn continue_jump(&mut self, deadline: Instant) -> Result<Option<Square>> {
        let batch_size = (self.store_limit() / BYTES_PER_BATCHED_SQUARE).clamp(1, LARGEST_BATCH);
        loop {
            if let Some(root) =
                self.jump.proceed(&mut self.store, &mut self.stepper, batch_size, 16 * batch_size as u64)
            {
                return Ok(Some(self.store.trimmed(root)));
            }
            self.collect_if_full()?;
            if Instant::now() > deadline {
                return Ok(None);
            }
        }
    }

    fn abandon_jump(&mut self) {
        if self.active_jump.take().is_some() {
            self.jump.abandon(&mut self.store);
        }
    }

    fn is_on_the_plane(&self, root: Square) -> bool {
        let fits = || self.summary_of(root).bounds().is_none_or(|bounds| Rect::PLANE.covers(bounds));
        root.level < HIGHEST_ROOT || root.level == HIGHEST_ROOT && fits()
    }

    fn step_to(&mut self, root: Square) {
        self.last_jump = [root, self.root];
        let level = root.level.max(self.root.level);
        for square in &mut self.last_jump {
            while square.level < level {
                *square = self.store.expanded(*square);
            }
        }
        self.root = root;
    }

    /// Edits the cells, by replacing the quadtree's root with the one that `replace` returns. The new pattern may be
    /// far less regular, so the engine goes back to advancing only a few generations at a time.
    fn replace_root(&mut self, replace: impl FnOnce(&mut Store, Square) -> Square) -> Result<()> {
        self.abandon_jump();
        self.thrash_detector = ThrashDetector::default();
        self.collect_if_full()?;
        self.root = replace(&mut self.store, self.root);
        self.last_jump = [self.root; 2];
        self.stride = Stride::default();
        Ok(())
    }

    fn summary_of(&self, root: Square) -> SquareSummary {
        self.summaries.borrow_mut().of_root(&self.store, root)
    }

    fn root(&self) -> Root<'_> {
        Root { store: &self.store, square: self.root, summary: self.summary_of(self.root) }
    }
}

struct AddToDigest<'a>(&'a mut LeafDigest, Point, &'a Leaf);

impl SimdTask for AddToDigest<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        self.0.add(self.1, self.2);
    }
}

impl Cells for HashLife {
    fn occupied(&self) -> Vec<Rect> {
        self.root().occupied()
    }

    fn occupied_in(&self, region: Rect) -> Result<Vec<Rect>> {
        self.root().tiles_in(region)
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        Ok(self.store.read(self.root, rect))
    }

    fn summary(&self) -> Result<Summary> {
        let simd = self.stepper.simd;
        self.root().summary(|digest, corner, leaf| simd.run(AddToDigest(digest, corner, leaf)))
    }
}

impl HostEngine for HashLife {
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64> {
        let started = Instant::now();
        if self.active_jump.as_ref().is_some_and(|jump| jump.generations > limit) {
            self.abandon_jump();
        }
        self.collect_if_full().inspect_err(|_| self.abandon_jump())?;
        let ActiveJump { generations, spent } =
            self.active_jump.take().unwrap_or_else(|| self.begin_jump(generation, limit));
        self.active_jump = Some(ActiveJump { generations, spent });
        let root = self.continue_jump(started + TIME_SLICE).inspect_err(|_| self.abandon_jump())?;
        let spent = spent + started.elapsed();
        self.active_jump = root.is_none().then_some(ActiveJump { generations, spent });
        match root {
            None if self.stride.gives_up(generations, spent) => self.abandon_jump(),
            None => {}
            Some(root) if self.is_on_the_plane(root) => {
                self.step_to(root);
                self.stride.record(generations, limit, spent);
                return Ok(generations);
            }
            Some(_) if generations == 1 => return Err(off_the_plane()),
            // The pattern crossed the plane's coordinate limit within these generations, so the result is dropped.
            // Retrying with ever fewer generations finds the last one that fits.
            Some(_) => self.stride.stay_below(generations),
        }
        Ok(0)
    }

    /// HashLife has no tiles, so it reports how many squares' results it has computed.
    fn tiles_stepped(&self) -> u64 {
        self.jump.work
    }

    fn whole_population(&self) -> Result<u128> {
        Ok(self.summary_of(self.root).population)
    }

    fn count(&self, detail: Detail) -> Result<Count> {
        let live = if detail.only_odd {
            *Tree::copy_of(&self.store, self.root).odd_cells().root_summary()
        } else {
            self.summary_of(self.root)
        };
        let [now, before] = self.last_jump;
        let [births, deaths] =
            if detail.changes { Changes::new(&self.store, detail.only_odd).between(now, before) } else { [0; 2] };
        let bounds = live.bounds().filter(|_| detail.bounds);
        Ok(Count { population: live.population, births, deaths, bounds, ..Count::default() })
    }

    fn tree_summary(&self) -> Option<SquareSummary> {
        Some(self.summary_of(self.root))
    }

    fn fingerprint(&self) -> Result<u64> {
        Ok(self.summary_of(self.root).hash.to_bits())
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        // The result is not needed. The call lets the cache of node populations drop its entries for earlier
        // generations, which would otherwise pile up as pictures are drawn.
        self.summary_of(self.root);
        tree::count_into(&self.store, &mut self.summaries.borrow_mut(), self.last_jump, raster);
        Ok(())
    }

    fn layout(&self) -> Option<Layout> {
        None
    }

    fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot::Tree(Tree::copy_of(&self.store, self.root)))
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        self.replace_root(|store, root| store.written(root, bitmap))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Some(tree) = snapshot.tree().map(Tree::root) else { return Err(Error::invalid("the snapshot is no tree")) };
        self.replace_root(|store, _| store.copy(tree.store, tree.square))
    }

    fn limit_memory(&mut self, bytes: u64) {
        self.memory_limit = bytes;
        self.thrash_detector = ThrashDetector::default();
    }
}
