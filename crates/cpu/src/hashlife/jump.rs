//! Advances a square by any number of generations, remembering every result on the way.
//!
//! A square of level `n` gives its middle up to 2^(n-2) generations on, in two halves. A jump of `t` uses the full
//! number wherever it fits, which leaves `t mod 2^(n-2)` as the only other number at each level. So a branch needs
//! just two results, and a change of stride loses only the second.
//!
//! Nearly all the work is looking squares up in tables far larger than the cache. So each level takes its squares
//! in batches, whose lookups wait for memory together. The batches are all the state that there is, which lets
//! a jump pause after any of them.

use gigalife_core::{
    cells::tree::{Branch, LEAF_LEVEL, Leaf, Quarters, Square, Store, TILE_LEVEL},
    memory::prefetch,
};

use super::step::LeafStepper;

/// The result of a square that is in a batch. It keeps the square from being taken twice.
pub const PENDING: u32 = Branch::UNKNOWN - 1;

pub fn full_generations(level: u32) -> u64 {
    1u64.checked_shl(level - 2).unwrap_or(u64::MAX)
}

#[inline(always)]
fn quarters_of(branches: &[Branch], [nw, ne, sw, se]: Quarters) -> [Quarters; 4] {
    let of = |number: u32| branches[number as usize].quarters;
    [of(nw), of(ne), of(sw), of(se)]
}

/// Which of a branch's results is meant.
#[derive(Clone, Copy, Default)]
struct Span {
    generations: u64,
    /// For [`Branch::short_jump`], unless the span is the full one.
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

    /// Of `N` squares. A loop, since `map` is not always inlined.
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
    /// The level below is advancing nine overlapping parts of each square in the batch.
    FirstHalf,
    /// It is advancing the four squares that their results make.
    SecondHalf,
}

/// The work at one level.
#[derive(Default)]
struct Level {
    span: Span,
    /// The squares whose results the level above is waiting for, and how many have been looked at.
    wanted: Vec<u32>,
    seen: usize,
    batch: Vec<u32>,
    stage: Stage,
}

#[derive(Default)]
pub struct Jump {
    /// By level. Those from `level` to `top` are at work.
    levels: Vec<Level>,
    level: u32,
    top: u32,
    /// Only its parity counts. It is even unless the jump is a single generation, since full results do not say.
    first_generation: u64,
    /// Scratch space.
    keys: Vec<Quarters>,
    leaves: Vec<Leaf>,
    numbers: Vec<u32>,
    /// The results that have been worked out, in this jump and the earlier ones.
    pub work: u64,
}

impl Jump {
    /// Any earlier jump has been finished or abandoned.
    pub fn start(&mut self, square: Square, generations: u64, first_generation: u64) {
        self.levels.resize_with(self.levels.len().max(square.level as usize + 1), Level::default);
        self.first_generation = first_generation % 2;
        self.top = square.level;
        self.levels[square.level as usize].wanted = vec![square.number];
        self.descend_to(square.level, generations);
    }

    /// Sets a level going on the squares that are wanted of it.
    fn descend_to(&mut self, level: u32, generations: u64) {
        let short_jump = (generations != full_generations(level)).then_some(generations << 1 | self.first_generation);
        let work = &mut self.levels[level as usize];
        work.span = Span { generations, short_jump };
        work.seen = 0;
        work.stage = Stage::BetweenBatches;
        self.level = level;
    }

    /// Works out about `work` more results, in batches of at most `batch_size`. At the end of the jump it returns
    /// the middle of the square.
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
                    store.branches_mut(level - 1).number_all(&self.keys, &mut self.numbers);
                    self.finish_batch(store);
                }
            }
        }
        None
    }

    /// Takes the next of the wanted squares that have no result, and says whether there were any.
    fn take_batch(&mut self, store: &mut Store, batch_size: usize) -> bool {
        let (Level { span, wanted, seen, batch, .. }, table) =
            (&mut self.levels[self.level as usize], store.branches_mut(self.level));
        // Which are known is too random for a branch, so each is written and only some are kept.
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

    /// Gives each square of the batch its result, from `numbers`.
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
        store.branches_mut(level - 1).number_all(&self.keys, &mut self.numbers);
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
            store.branches_mut(level - 1).number_all(&self.keys, wanted);
            self.levels[level as usize].stage = Stage::SecondHalf;
            return self.descend_to(level - 1, second_half);
        }
        self.take_middles(store, level - 2);
        store
            .branches_mut(level - 1)
            .number_all(self.numbers.as_chunks().0, &mut self.levels[level as usize - 1].wanted);
        std::mem::swap(&mut self.numbers, &mut self.levels[level as usize - 1].wanted);
        self.finish_batch(store);
    }

    /// Fills `numbers` with the middle of each four squares in `keys`, as it is now.
    fn take_middles(&mut self, store: &mut Store, level: u32) {
        if level == LEAF_LEVEL && store.has_states() {
            self.numbers.clear();
            return self.numbers.extend(self.keys.iter().map(|&four| store.combined(four, Leaf::middle_of).number));
        }
        if level == LEAF_LEVEL {
            self.leaves.clear();
            self.leaves.extend(self.keys.iter().map(|four| Leaf::middle_of(four.map(|number| &store.leaves[number]))));
            return store.leaves.number_all(&self.leaves, &mut self.numbers);
        }
        let table = store.branches_mut(level);
        self.keys.as_flattened().iter().for_each(|&number| prefetch(&table[number]));
        for four in &mut self.keys {
            let [nw, ne, sw, se] = quarters_of(table.items(), *four);
            *four = [nw[3], ne[2], sw[1], se[0]];
        }
        table.number_all(&self.keys, &mut self.numbers);
    }

    /// Gives up a jump that is under way. The results so far stay.
    pub fn abandon(&mut self, store: &mut Store) {
        for (work, level) in self.levels.iter_mut().zip(0..) {
            for number in work.batch.drain(..) {
                work.span.set(&mut store.branches_mut(level)[number], Branch::UNKNOWN);
            }
        }
    }

    /// What a jump that is under way cannot do without: the squares in hand, and their results so far.
    pub fn in_hand(&self, store: &Store) -> Vec<Square> {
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
