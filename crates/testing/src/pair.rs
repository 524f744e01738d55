//! Compares an engine with the slow reference engine, whose results are computed only once.
//!
//! Many tests give different engines the same start, edits and advances. The reference engine's result is therefore
//! cached under a hash of that history, and the reference engine is run only when the cache has no result.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
    sync::OnceLock,
};

use gigalife_sim::{Builder, Engine, Pattern, Rect, Simulation, Summary};
use parking_lot::Mutex;

use crate::{CellSet, Subject, populations_by_generation};

static RESULTS: Mutex<BTreeMap<u64, &OnceLock<Expected>>> = Mutex::new(BTreeMap::new());

#[derive(Hash)]
enum Change {
    Advance { generations: u64, count_every: Option<u64> },
    Cells(Rect, CellSet),
    States(Rect, Vec<u8>),
}

impl Change {
    fn apply(&self, simulation: &mut Simulation) {
        match self {
            Self::Advance { generations, .. } => simulation.advance(*generations),
            Self::Cells(rect, cells) => simulation.write_rect(*rect, cells.iter().copied()),
            Self::States(rect, states) => simulation.write_states(*rect, states),
        }
        .unwrap();
    }

    /// Applies this edit or advance to the reference engine. For an advance with `count_every`, returns the generation
    /// and the population at each multiple of `count_every`.
    fn apply_counting(&self, reference: &mut Simulation) -> Vec<(u64, u64)> {
        let &Self::Advance { generations, count_every: Some(every) } = self else {
            self.apply(reference);
            return Vec::new();
        };
        let step = |_| {
            reference.advance(1).unwrap();
            let generation = reference.generation();
            generation.is_multiple_of(every).then(|| (generation, reference.population().unwrap() as u64))
        };
        (0..generations).filter_map(step).collect()
    }
}

struct Expected {
    cells: Pattern,
    summary: Summary,
    /// The generations and populations that the reference engine reported during the last advance, if the test asked
    /// for any.
    populations: Vec<(u64, u64)>,
}

/// An engine under test and the reference engine, which are stepped and edited together.
pub struct Pair {
    pub simulation: Simulation,
    reference: Simulation,
    /// The edits and advances that the tested engine has had, but the reference engine not yet, because its results
    /// were found in the cache.
    backlog: Vec<Change>,
    /// A hash of the starting cells and of every edit and advance since, which is the key to the cache of expected
    /// results. It is reset to `None` when a test borrows the reference engine, since the test may change its cells.
    history: Option<DefaultHasher>,
}

impl Pair {
    #[track_caller]
    pub fn new(subject: &Subject, builder: impl Fn() -> Builder) -> Self {
        let mut pair = Self::of(subject.build(builder()), builder().engine(Engine::Reference).build().unwrap());
        pair.compare();
        pair
    }

    /// Takes the expected cells from the CPU engine, stepping every tile, in place of the slow reference engine. This
    /// suits tests of which tiles an engine skips, which need large grids.
    pub fn against_cpu(subject: &Subject, builder: impl Fn() -> Builder) -> Self {
        Self::of(subject.build(builder()), builder().engine(Engine::Cpu).skip_settled(false).build().unwrap())
    }

    pub fn of(simulation: Simulation, reference: Simulation) -> Self {
        Self { simulation, reference, backlog: Vec::new(), history: None }
    }

    /// Applies any outstanding edits and advances to the reference engine, and returns that engine.
    pub fn reference(&mut self) -> &mut Simulation {
        self.backlog.drain(..).for_each(|change| change.apply(&mut self.reference));
        self.history = None;
        &mut self.reference
    }

    #[track_caller]
    pub fn advance(&mut self, generations: u64) {
        self.change(Change::Advance { generations, count_every: None });
        self.compare();
    }

    /// Advances, and also compares the populations that the engine reports at each multiple of `every`.
    #[track_caller]
    pub fn advance_counting(&mut self, generations: u64, every: u64) {
        let found = populations_by_generation(&mut self.simulation, generations, every).unwrap();
        self.record(Change::Advance { generations, count_every: Some(every) });
        assert_eq!(found, self.expected().populations, "every {every} on {:?}", self.simulation);
        self.compare();
    }

    pub fn write(&mut self, rect: Rect, cells: &CellSet) {
        self.change(Change::Cells(rect, cells.clone()));
    }

    pub fn write_states(&mut self, rect: Rect, states: &[u8]) {
        self.change(Change::States(rect, states.to_vec()));
    }

    /// Asserts that the tested engine and the reference engine have the same cells, population, bounds and hash.
    #[track_caller]
    pub fn compare(&mut self) {
        let (expected, simulation) = (self.expected(), &self.simulation);
        let found = simulation.to_pattern().unwrap();
        // HashLife lists its cells in a different order from other engines, so lists that differ are compared again as
        // sets.
        if !found.states().eq(expected.cells.states()) {
            let [found, expected] = [&found, &expected.cells].map(|cells| cells.states().collect::<BTreeSet<_>>());
            assert_eq!(found.symmetric_difference(&expected).next(), None, "the first wrong cell of {simulation:?}");
        }
        assert_eq!(simulation.summary().unwrap(), expected.summary, "{simulation:?}");
        assert_eq!(simulation.population().unwrap(), expected.cells.population().into(), "{simulation:?}");
    }

    fn change(&mut self, change: Change) {
        change.apply(&mut self.simulation);
        self.record(change);
    }

    fn record(&mut self, change: Change) {
        change.hash(self.history());
        self.backlog.push(change);
    }

    fn history(&mut self) -> &mut DefaultHasher {
        self.history.get_or_insert_with(|| {
            let (mut hasher, start) = (DefaultHasher::new(), &self.reference);
            let cells: Vec<_> = start.to_pattern().unwrap().states().collect();
            (start.engine(), start.rule(), start.topology(), start.generation(), cells).hash(&mut hasher);
            hasher
        })
    }

    /// Returns the cells that the reference engine has after all the edits and advances so far, from the cache if
    /// possible.
    fn expected(&mut self) -> &'static Expected {
        let key = self.history().finish();
        let result = *RESULTS.lock().entry(key).or_insert_with(|| Box::leak(Box::default()));
        result.get_or_init(|| {
            let reference = &mut self.reference;
            let mut populations = Vec::new();
            for change in self.backlog.drain(..) {
                populations = change.apply_counting(reference);
            }
            Expected { cells: reference.to_pattern().unwrap(), summary: reference.summary().unwrap(), populations }
        })
    }
}
