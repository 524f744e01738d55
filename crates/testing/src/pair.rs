//! Compares an engine with the reference engine, and computes each of the reference's results only once.
//!
//! Many subjects are given the same start and the same changes. The reference's result is therefore cached under a
//! hash of that history, and a pair's own reference only catches up when the cache has no result for it.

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

    /// Applies the change to the reference. If it is an advance with `count_every`, returns the generation and
    /// population at each multiple of that.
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
    /// The generations and populations counted during the last change, if it was an advance with `count_every`.
    populations: Vec<(u64, u64)>,
}

/// An engine under test and the reference engine, which are stepped and edited together.
pub struct Pair {
    pub simulation: Simulation,
    reference: Simulation,
    /// The changes that the reference has not been given yet.
    backlog: Vec<Change>,
    /// A hash of the start and of every change since. It is `None` once a test has borrowed the reference engine, since
    /// the test may have changed it.
    history: Option<DefaultHasher>,
}

impl Pair {
    #[track_caller]
    pub fn new(subject: &Subject, builder: impl Fn() -> Builder) -> Self {
        let mut pair = Self::of(subject.build(builder()), builder().engine(Engine::Reference).build().unwrap());
        pair.compare();
        pair
    }

    pub fn of(simulation: Simulation, reference: Simulation) -> Self {
        Self { simulation, reference, backlog: Vec::new(), history: None }
    }

    /// Brings the reference up to date, and lends it out.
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

    /// Asserts that the engine has the reference's state in every cell, and its population, bounds and digest.
    #[track_caller]
    pub fn compare(&mut self) {
        let (expected, simulation) = (self.expected(), &self.simulation);
        let found = simulation.to_pattern().unwrap();
        // A quadtree lists its cells in another order than tiles do, so unequal lists may still be equal sets.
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

    /// Returns the reference's result for the history so far.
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
