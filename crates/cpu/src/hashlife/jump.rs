//! Advances a quadtree square by any number of generations (a jump), and memoises every result on the way.
//!
//! A square of side 2^n determines its centre for up to 2^(n-2) generations, its full step, which is computed in two
//! halves. A jump of `t` generations takes the full step wherever it fits, so `t mod 2^(n-2)` is the only other step
//! size at each level. A node therefore memoises just two results, and changing `t` loses only the second.
//!
//! Nearly all the work is looking squares up in tables far larger than the cache. So each level processes its squares
//! in batches, whose cache misses overlap. The batches are a jump's whole state, so it can pause after any of them.

use gigalife_core::{
    cells::tree::{Branch, LEAF_LEVEL, Leaf, Quarters, Square, Store, TILE_LEVEL},
    memory::prefetch,
};

use super::step::LeafStepper;

/// This value stands in for a node's memoised result while that result is being computed, so that the node is not
/// queued a second time.
pub const PENDING: u32 = Branch::UNKNOWN - 1;

pub fn full_generations(level: u32) -> u64 {
    1u64.checked_shl(level - 2).unwrap_or(u64::MAX)
}

#[inline(always)]
fn quarters_of(branches: &[Branch], [nw, ne, sw, se]: Quarters) -> [Quarters; 4] {
    let of = |number: u32| branches[number as usize].quarters;
    [of(nw), of(ne), of(sw), of(se)]
}

/// A number of generations by which to advance the nodes of one level. It also selects which of a [`Branch`]'s two
/// memoised results applies: the one for the full step of 2^(level-2) generations, or the one for a shorter step.
#[derive(Clone, Copy, Default)]
struct Span {
    generations: u64,
    /// This is `None` for the longest step that a node's level allows, whose result is memoised in `results[0]`. For a
    /// shorter step it encodes the length and starting parity, and a node's `results[1]` applies only if its
    /// [`Branch::short_jump`] is equal.
    short_jump: Option<u64>,
}

impl Span {
    #[inline(always)]
    fn get(self, branch: &Branch) -> u32 {
        match self.short_jump {
            None => branch.results[0],
            Some(jump) => {
                std::hint::select_unpredictable(branch.short_jump == jump, branch.results[1], Branch::UNKNOWN)
            }
        }
    }

    /// Looks up the results of `N` squares. It uses a loop because `array::map` is not always inlined.
    #[inline(always)]
    fn get_all<const N: usize>(self, branches: &[Branch], mut numbers: [u32; N]) -> [u32; N] {
        for number in &mut numbers {
            *number = self.get(&branches[*number as usize]);
        }
        numbers
    }

    #[inline(always)]
    fn set(self, branch: &mut Branch, result: u32) {
        match self.short_jump {
            None => branch.results[0] = result,
            Some(jump) => {
                branch.results[1] = result;
                branch.short_jump = jump;
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    BetweenBatches,
    /// This is the first half of HashLife's recursion, in which the level below advances nine overlapping sub-squares
    /// of each node that this level is working on.
    FirstHalf,
    /// This is the second half of HashLife's recursion, in which the level below advances the four squares assembled
    /// from the first half's nine results.
    SecondHalf,
}

/// The state of HashLife's recursion at one level of the quadtree. It is kept here, rather than on the call stack, so
/// that the recursion can pause.
#[derive(Default)]
struct Level {
    span: Span,
    /// The nodes that the level above needs this level to advance. The first `seen` of them have a result already, or
    /// are being worked on.
    wanted: Vec<u32>,
    seen: usize,
    batch: Vec<u32>,
    stage: Stage,
}

#[derive(Default)]
pub struct Jump {
    /// The state of HashLife's recursion at each level of the quadtree. The recursion started at level `top`, and has
    /// descended to `level`.
    levels: Vec<Level>,
    level: u32,
    top: u32,
    /// The parity of the starting generation, which matters under a B0 rule that steps even and odd generations
    /// differently. A node's main memoised result does not record a parity, so only an advance by a single generation
    /// may start on an odd one.
    first_generation: u64,
    /// `keys`, `leaves` and `numbers` are scratch buffers.
    keys: Vec<Quarters>,
    leaves: Vec<Leaf>,
    numbers: Vec<u32>,
    /// How many times a node's result has been computed rather than found memoised, over all advances so far.
    pub work: u64,
}

impl Jump {
    /// Starts advancing `square` by `generations`. Any earlier advance must have been finished or abandoned.
    pub fn start(&mut self, square: Square, generations: u64, first_generation: u64) {
        self.levels.resize_with(self.levels.len().max(square.level as usize + 1), Level::default);
        self.first_generation = first_generation % 2;
        self.top = square.level;
        self.levels[square.level as usize].wanted = vec![square.number];
        self.descend_to(square.level, generations);
    }

    /// Moves HashLife's recursion down to `level`, to advance the nodes in that level's `wanted` list by `generations`.
    fn descend_to(&mut self, level: u32, generations: u64) {
        let short_jump = (generations != full_generations(level)).then_some(generations << 1 | self.first_generation);
        let work = &mut self.levels[level as usize];
        work.span = Span { generations, short_jump };
        work.seen = 0;
        work.stage = Stage::BetweenBatches;
        self.level = level;
    }

    /// Continues HashLife's recursion until about `work` more nodes have been advanced, taking at most `batch_size`
    /// nodes of a level at a time. Returns the advanced centre of the starting square once the recursion is complete.
    pub fn proceed(
        &mut self,
        store: &mut Store,
        stepper: &mut LeafStepper,
        batch_size: usize,
        work: u64,
    ) -> Option<Square> {
        let end = self.work + work;
        while self.work < end {
            let level = self.level;
            match self.levels[level as usize].stage {
                Stage::BetweenBatches => {
                    if !self.take_batch(store, batch_size) {
                        if level == self.top {
                            let Level { span, wanted, .. } = &self.levels[level as usize];
                            return Some(Square {
                                number: span.get(&store.branches(level)[wanted[0]]),
                                level: level - 1,
                            });
                        }
                        self.level += 1;
                    } else if level == TILE_LEVEL {
                        self.step_leaves(store, stepper);
                    } else {
                        self.begin_first_half(store);
                    }
                }
                Stage::FirstHalf => self.end_first_half(store),
                Stage::SecondHalf => {
                    let (Level { span, wanted, .. }, table) =
                        (&self.levels[level as usize - 1], store.branches(level - 1));
                    self.keys.clear();
                    self.keys.extend(wanted.as_chunks().0.iter().map(|four| span.get_all(table.items(), *four)));
                    store.branches_mut(level - 1).intern_all(&self.keys, &mut self.numbers);
                    self.finish_batch(store);
                }
            }
        }
        None
    }

    /// Picks the next nodes to advance at the current level: up to `batch_size` of the requested nodes that have no
    /// memoised result yet. Returns whether there were any.
    fn take_batch(&mut self, store: &mut Store, batch_size: usize) -> bool {
        let (Level { span, wanted, seen, batch, .. }, table) =
            (&mut self.levels[self.level as usize], store.branches_mut(self.level));
        // Whether a node has a memoised result is unpredictable, so the loop is branchless. It writes every node to the
        // batch, and moves on to the next entry only if the node has no result.
        batch.resize(batch_size.min(wanted.len() - *seen), 0);
        let (span, mut count, mut next) = (*span, 0, *seen);
        while next < wanted.len() && count < batch.len() {
            let (number, result) = (wanted[next], span.get(&table[wanted[next]]));
            let is_unknown = result == Branch::UNKNOWN;
            span.set(&mut table[number], std::hint::select_unpredictable(is_unknown, PENDING, result));
            batch[count] = number;
            count += usize::from(is_unknown);
            next += 1;
        }
        *seen = next;
        batch.truncate(count);
        !batch.is_empty()
    }

    /// Memoises the result of each node that the current level has just advanced. The results are in `self.numbers`.
    fn finish_batch(&mut self, store: &mut Store) {
        let (work, table) = (&mut self.levels[self.level as usize], store.branches_mut(self.level));
        work.batch.iter().zip(&self.numbers).for_each(|(&number, &result)| work.span.set(&mut table[number], result));
        self.work += work.batch.len() as u64;
        work.batch.clear();
        work.stage = Stage::BetweenBatches;
    }

    fn step_leaves(&mut self, store: &mut Store, stepper: &mut LeafStepper) {
        let Level { span, batch, .. } = &self.levels[TILE_LEVEL as usize];
        self.keys.clear();
        self.keys.extend(batch.iter().map(|&number| store.branches(TILE_LEVEL)[number].quarters));
        stepper.step(store, &self.keys, self.first_generation, span.generations, &mut self.numbers);
        self.finish_batch(store);
    }

    fn begin_first_half(&mut self, store: &mut Store) {
        let level = self.level;
        let (lower, upper) = self.levels.split_at_mut(level as usize);
        let (work, wanted) = (&mut upper[0], &mut lower[level as usize - 1].wanted);
        let (squares, parts) = (store.branches(level), store.branches(level - 1));
        work.batch.iter().flat_map(|&number| squares[number].quarters).for_each(|quarter| prefetch(&parts[quarter]));
        self.keys.clear();
        for &number in &work.batch {
            let [a, b, c, d] = quarters_of(parts.items(), squares[number].quarters);
            self.keys.extend([
                [a[1], b[0], a[3], b[2]],
                [a[2], a[3], c[0], c[1]],
                [a[3], b[2], c[1], d[0]],
                [b[2], b[3], d[0], d[1]],
                [c[1], d[0], c[3], d[2]],
            ]);
        }
        store.branches_mut(level - 1).intern_all(&self.keys, &mut self.numbers);
        wanted.clear();
        for (&number, &[north, west, centre, east, south]) in work.batch.iter().zip(self.numbers.as_chunks().0) {
            let [nw, ne, sw, se] = store.branches(level)[number].quarters;
            wanted.extend([nw, north, ne, west, centre, east, sw, south, se]);
        }
        work.stage = Stage::FirstHalf;
        let generations = work.span.generations.min(full_generations(level - 1));
        self.descend_to(level - 1, generations);
    }

    fn end_first_half(&mut self, store: &mut Store) {
        let level = self.level;
        let generations = self.levels[level as usize].span.generations;
        let (Level { span, wanted, .. }, parts) = (&mut self.levels[level as usize - 1], store.branches(level - 1));
        self.keys.clear();
        for nine in wanted.as_chunks::<9>().0 {
            let [nw, n, ne, w, c, e, sw, s, se] = span.get_all(parts.items(), *nine);
            self.keys.extend([[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]);
        }
        let second_half = generations - span.generations;
        if second_half > 0 {
            store.branches_mut(level - 1).intern_all(&self.keys, wanted);
            self.levels[level as usize].stage = Stage::SecondHalf;
            return self.descend_to(level - 1, second_half);
        }
        self.take_middles(store, level - 2);
        store
            .branches_mut(level - 1)
            .intern_all(self.numbers.as_chunks().0, &mut self.levels[level as usize - 1].wanted);
        std::mem::swap(&mut self.numbers, &mut self.levels[level as usize - 1].wanted);
        self.finish_batch(store);
    }

    /// Each entry of `self.keys` is a 2×2 block of nodes of this level. Fills `self.numbers` with the node at the
    /// centre of each block, in the same generation.
    fn take_middles(&mut self, store: &mut Store, level: u32) {
        if level == LEAF_LEVEL && store.has_states() {
            self.numbers.clear();
            return self.numbers.extend(self.keys.iter().map(|&four| store.combined(four, Leaf::middle_of).number));
        }
        if level == LEAF_LEVEL {
            self.leaves.clear();
            self.leaves.extend(self.keys.iter().map(|four| Leaf::middle_of(four.map(|number| &store.leaves[number]))));
            return store.leaves.intern_all(&self.leaves, &mut self.numbers);
        }
        let table = store.branches_mut(level);
        self.keys.as_flattened().iter().for_each(|&number| prefetch(&table[number]));
        for four in &mut self.keys {
            let [nw, ne, sw, se] = quarters_of(table.items(), *four);
            *four = [nw[3], ne[2], sw[1], se[0]];
        }
        table.intern_all(&self.keys, &mut self.numbers);
    }

    /// Cancels the advance that is in progress. Results that are already memoised are kept.
    pub fn abandon(&mut self, store: &mut Store) {
        for (work, level) in self.levels.iter_mut().zip(0..) {
            for number in work.batch.drain(..) {
                work.span.set(&mut store.branches_mut(level)[number], Branch::UNKNOWN);
            }
        }
    }

    /// Returns the nodes that garbage collection must keep for a paused HashLife recursion to resume: those that each
    /// level has been asked to advance, and their results so far.
    pub fn live_squares(&self, store: &Store) -> Vec<Square> {
        let mut squares = Vec::new();
        for level in self.level..=self.top {
            let Level { span, wanted, .. } = &self.levels[level as usize];
            let results = wanted.iter().map(|&number| span.get(&store.branches(level)[number]));
            squares.extend(wanted.iter().map(|&number| Square { number, level }));
            squares
                .extend(results.filter(|&result| result < PENDING).map(|number| Square { number, level: level - 1 }));
        }
        squares
    }

    pub fn renumber(&mut self, new_number: impl Fn(Square) -> u32) {
        for level in self.level..=self.top {
            let Level { wanted, batch, .. } = &mut self.levels[level as usize];
            wanted.iter_mut().chain(batch).for_each(|number| *number = new_number(Square { number: *number, level }));
        }
    }
}
