//! Decision diagrams, and how they are built.

use std::{
    collections::hash_map::Entry,
    hash::{BuildHasher, Hash},
};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Error, Result, memory};

/// Compiling gives up after making this many diagram entries, which takes about a second.
const MAX_WORK: usize = 1 << 25;
/// Building a decision diagram is abandoned once its cost exceeds [`MAX_WORK`]. Each node costs this much, plus 1 for
/// each of its children.
const NODE_WORK: usize = 8;
/// This value takes the place of the next state for a neighbourhood that no row of the rule table has matched.
const UNDECIDED: u32 = 256;

/// A rule of range 1 as a decision diagram, which branches on the state of each cell of the neighbourhood in turn.
/// Equivalent nodes are merged.
pub struct Diagram {
    /// The diagram reads the cells at these offsets, in this order. The centre cell is one of them.
    pub offsets: Vec<(i64, i64)>,
    /// The children of every node. To evaluate the rule, start with `at = root`, and set `at = entries[at + state]` for
    /// the state of each cell in `offsets`. The final value of `at` is the centre cell's next state.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl Diagram {
    /// Builds a decision diagram from a fold over the cells of the neighbourhood. The accumulator begins as `start`,
    /// and `step(accumulator, depth, state)` updates it with the state of the cell at `offsets[depth]`. `finish` turns
    /// the final accumulator into the centre cell's next state.
    pub fn from_fold<T: Copy + Eq + Hash>(
        offsets: Vec<(i64, i64)>,
        states: u16,
        start: T,
        step: impl Fn(T, usize, u8) -> T,
        finish: impl Fn(T) -> u8,
    ) -> Result<Self> {
        let mut builder = Builder::new(offsets, states);
        let root = builder.fold(start, 0, &step, &finish, &mut FxHashMap::default())?;
        builder.finish(root)
    }

    pub fn next_state(&self, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        self.offsets.iter().fold(self.root, |at, &(dx, dy)| self.child(at, state_at(dx, dy))) as u8
    }

    pub fn child(&self, at: u32, state: u8) -> u32 {
        self.entries[at as usize + usize::from(state)]
    }

    /// Returns the diagram's nodes, grouped by the cell that they branch on.
    pub fn levels(&self, states: u16) -> Vec<Vec<u32>> {
        let mut levels = vec![vec![self.root]];
        for depth in 1..self.offsets.len() {
            let children = |&at: &u32| &self.entries[at as usize..][..states.into()];
            let mut level = levels[depth - 1].iter().map(children).collect::<Vec<_>>().concat();
            level.sort_unstable();
            level.dedup();
            level.shrink_to_fit();
            levels.push(level);
        }
        levels
    }

    /// Returns a random neighbourhood. All distinct children of a node are equally likely, so rare cases come up too.
    pub fn sample(&self, states: u16, seed: usize) -> Vec<u8> {
        let mut at = self.root;
        let mut choose = |depth: usize| {
            let shuffled = |item: u32| FxBuildHasher.hash_one(FxBuildHasher.hash_one((seed, depth, item)));
            let order = |&state: &u8| (shuffled(self.child(at, state)), shuffled(state.into()));
            let state = (0..states).map(|state| state as u8).min_by_key(order).unwrap_or(0);
            at = self.child(at, state);
            state
        };
        (0..self.offsets.len()).map(&mut choose).collect()
    }
}

/// Builds decision diagrams that share their nodes. A node is identified by its depth and its index in `entries`. While
/// building, a node may leave some neighbourhoods undecided, which means that it gives them no next state.
pub struct Builder {
    offsets: Vec<(i64, i64)>,
    states: usize,
    entries: Vec<u32>,
    /// This map finds an existing diagram node by the hash of its children. If two nodes have the same hash, the later
    /// one takes the next unused key.
    places: FxHashMap<u64, u32>,
    /// For each depth of the decision diagram, this holds the node that stands for "no row of the rule table has
    /// matched", whatever the remaining cells are.
    undecided: Vec<u32>,
    overlays: FxHashMap<(usize, u32, u32), u32>,
    work: usize,
}

impl Builder {
    pub fn new(offsets: Vec<(i64, i64)>, states: u16) -> Self {
        let mut builder = Self {
            undecided: vec![UNDECIDED; offsets.len() + 1],
            offsets,
            states: states.into(),
            entries: Vec::new(),
            places: FxHashMap::default(),
            overlays: FxHashMap::default(),
            work: 0,
        };
        for depth in (0..builder.offsets.len()).rev() {
            builder.undecided[depth] = builder.place(vec![builder.undecided[depth + 1]; builder.states]);
        }
        builder
    }

    pub fn undecided(&self, depth: usize) -> u32 {
        self.undecided[depth]
    }

    fn place(&mut self, children: Vec<u32>) -> u32 {
        let mut key = FxBuildHasher.hash_one(&children);
        loop {
            match self.places.entry(key) {
                Entry::Occupied(at) if self.entries[*at.get() as usize..][..self.states] == children => {
                    return *at.get();
                }
                Entry::Occupied(_) => key = key.wrapping_add(1),
                Entry::Vacant(free) => {
                    self.entries.extend(children);
                    return *free.insert((self.entries.len() - self.states) as u32);
                }
            }
        }
    }

    /// Returns the node whose child for each state is given by `child`, and adds the node if it is new.
    pub fn node(&mut self, mut child: impl FnMut(&mut Self, u8) -> Result<u32>) -> Result<u32> {
        self.work += self.states + NODE_WORK;
        if self.work > MAX_WORK {
            return Err(Error::limit(format!("the rule is too complex: compiling it takes over {MAX_WORK} steps")));
        }
        let mut children = Vec::with_capacity(self.states);
        for state in 0..self.states {
            children.push(child(self, state as u8)?);
        }
        self.require_room()?;
        Ok(self.place(children))
    }

    /// Fails if adding a node would make one of the builder's tables grow past the available memory.
    fn require_room(&self) -> Result<()> {
        // A full vector or hash map doubles when it grows, and a hash map also has some overhead. So growing is assumed
        // to need three times the present size.
        let growth = |length: usize, capacity: usize, entry_bytes: usize| {
            usize::from(length >= capacity) * 3 * length * entry_bytes
        };
        let bytes = growth(self.entries.len() + self.states - 1, self.entries.capacity(), size_of::<u32>())
            + growth(self.places.len(), self.places.capacity(), size_of::<(u64, u32)>())
            + growth(self.overlays.len(), self.overlays.capacity(), size_of::<((usize, u32, u32), u32)>());
        if bytes == 0 { Ok(()) } else { memory::require(bytes as u128, "compiling the rule") }
    }

    /// Returns a diagram node that leads to `child` for the states that `is_taken` accepts. For the other states it
    /// gives no next state, so that a later row of the rule table can supply one.
    pub fn only(&mut self, depth: usize, is_taken: impl Fn(u8) -> bool, child: u32) -> Result<u32> {
        let undecided = self.undecided[depth + 1];
        self.node(|_, state| Ok(if is_taken(state) { child } else { undecided }))
    }

    /// Merges two diagrams. `first` wins wherever it decides the next state, and `second` fills in the rest.
    pub fn overlay(&mut self, depth: usize, first: u32, second: u32) -> Result<u32> {
        if first == self.undecided[depth] {
            return Ok(second);
        }
        if second == self.undecided[depth] || first == second || depth == self.offsets.len() {
            return Ok(first);
        }
        if let Some(&known) = self.overlays.get(&(depth, first, second)) {
            return Ok(known);
        }
        let node = self.node(|builder, state| {
            let [first, second] = [first, second].map(|at| builder.entries[at as usize + usize::from(state)]);
            builder.overlay(depth + 1, first, second)
        })?;
        self.overlays.insert((depth, first, second), node);
        Ok(node)
    }

    fn fold<T: Copy + Eq + Hash>(
        &mut self,
        summary: T,
        depth: usize,
        step: &impl Fn(T, usize, u8) -> T,
        finish: &impl Fn(T) -> u8,
        known: &mut FxHashMap<(usize, T), u32>,
    ) -> Result<u32> {
        if depth == self.offsets.len() {
            return Ok(finish(summary).into());
        }
        if let Some(&node) = known.get(&(depth, summary)) {
            return Ok(node);
        }
        let node =
            self.node(|builder, state| builder.fold(step(summary, depth, state), depth + 1, step, finish, known))?;
        known.insert((depth, summary), node);
        Ok(node)
    }

    /// Returns the finished decision diagram, with the nodes reachable from `root` stored level by level. `root` must
    /// give a next state for every neighbourhood.
    pub fn finish(self, root: u32) -> Result<Diagram> {
        drop((self.places, self.overlays));
        // Twice the memory of the diagram's nodes is needed: once for the finished copy, and once for the temporary
        // list of one level's children.
        memory::require(2 * size_of_val(&self.entries[..]) as u128, "compiling the rule")?;
        let all = Diagram { offsets: self.offsets, entries: self.entries, root };
        let levels = all.levels(self.states as u16);
        let (mut entries, mut nodes) =
            (Vec::with_capacity(levels.iter().map(Vec::len).sum::<usize>() * self.states), 0);
        for (depth, level) in levels.iter().enumerate() {
            nodes += level.len();
            let moved = |&child: &u32| match levels.get(depth + 1) {
                Some(below) => ((nodes + below.partition_point(|&at| at < child)) * self.states) as u32,
                None => child,
            };
            entries.extend(level.iter().flat_map(|&at| &all.entries[at as usize..][..self.states]).map(moved));
        }
        Ok(Diagram { offsets: all.offsets, entries, root: 0 })
    }
}
