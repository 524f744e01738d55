//! The store of a quadtree's squares. Each distinct square is held once, in a hash table for its level.

use rustc_hash::FxHashMap;

use super::{
    leaf::{LEAF_LEVEL, Leaf},
    table::{Item, MOST_ITEMS, Table, fold},
};

/// A square of this level is a tile of 64×64 cells.
pub const TILE_LEVEL: u32 = 6;

/// No root is smaller than this level, so that a root's quarters are whole tiles.
pub const LOWEST_ROOT: u32 = TILE_LEVEL + 1;

/// A root of this level holds the whole plane.
pub const HIGHEST_ROOT: u32 = 63;

/// The highest level of any quadtree node. It is three above the highest root's level, because HashLife surrounds a
/// root with empty space before advancing it.
pub const HIGHEST_LEVEL: u32 = HIGHEST_ROOT + 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    /// This is the square's index within its level. Number 0 is the empty square.
    pub number: u32,
    /// The square's side is 2 to this power.
    pub level: u32,
}

impl Square {
    pub const EMPTY_ROOT: Self = Self { number: 0, level: LOWEST_ROOT };
}

/// The numbers of a square's quarters: north-west, north-east, south-west and south-east.
pub type Quarters = [u32; 4];

/// A quadtree node above the leaves. Its children and its memoised HashLife results share one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Branch {
    pub quarters: Quarters,
    /// HashLife's two memoised results, each the index of the node that this node's centre becomes. The first is after
    /// the full step of side ÷ 4 generations, and the second after the shorter step that `short_jump` records.
    pub results: [u32; 2],
    /// The step whose HashLife result is memoised in `results[1]`. It is stored as twice the step's number of
    /// generations, plus the parity of the generation that it starts from.
    pub short_jump: u64,
}

impl Branch {
    /// This value marks an entry of `results` that HashLife has not computed yet.
    pub const UNKNOWN: u32 = u32::MAX;
}

impl Item for Branch {
    type Key = Quarters;

    #[inline(always)]
    fn new(quarters: &Quarters) -> Self {
        Self { quarters: *quarters, results: [Self::UNKNOWN; 2], short_jump: 0 }
    }

    #[inline(always)]
    fn key(&self) -> &Quarters {
        &self.quarters
    }

    #[inline(always)]
    fn hash(quarters: &Quarters) -> u64 {
        let [north, south] = bytemuck::cast(*quarters);
        fold(fold(north, south), 0)
    }
}

/// At [`LEAF_LEVEL`], a square's number refers to a stack if it has this bit, and otherwise to a two-state
/// leaf. So two-state trees have no stacks, and pay nothing for them.
pub const STACKED: u32 = MOST_ITEMS as u32;

/// A multi-state square of 32×32 cells. For each bit of the state, lowest first, it holds the index of the two-state
/// leaf that has that bit of every cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stack(pub [u32; 8]);

impl Item for Stack {
    type Key = Self;

    fn new(key: &Self) -> Self {
        *key
    }

    fn key(&self) -> &Self {
        self
    }

    fn hash(key: &Self) -> u64 {
        let [a, b, c, d] = bytemuck::cast(key.0);
        fold(fold(a, b), fold(c, d))
    }
}

#[derive(Clone)]
pub struct Store {
    pub leaves: Table<Leaf>,
    pub stacks: Table<Stack>,
    /// The first table is for [`TILE_LEVEL`], and each later one is for the next level up.
    branches: Vec<Table<Branch>>,
}

impl Default for Store {
    fn default() -> Self {
        let branches = (TILE_LEVEL..=HIGHEST_LEVEL).map(|_| Table::starting_with(Branch::new(&[0; 4]))).collect();
        Self { leaves: Table::starting_with(Leaf::EMPTY), stacks: Table::starting_with(Stack([0; 8])), branches }
    }
}

impl Store {
    pub fn bytes(&self) -> usize {
        self.leaves.bytes() + self.stacks.bytes() + self.branches.iter().map(Table::bytes).sum::<usize>()
    }

    /// Returns how many distinct quadtree nodes of this level are stored.
    pub fn count(&self, level: u32) -> usize {
        if level == LEAF_LEVEL { self.leaves.items().len() } else { self.branches(level).items().len() }
    }

    /// Returns whether any level of the quadtree has used over 7/8 of the node indices that its hash table can give
    /// out.
    pub fn is_short_of_numbers(&self) -> bool {
        let counts = (LEAF_LEVEL..=HIGHEST_LEVEL).map(|level| self.count(level));
        counts.chain([self.stacks.items().len()]).any(|count| count > MOST_ITEMS / 8 * 7)
    }

    #[inline(always)]
    pub fn branches(&self, level: u32) -> &Table<Branch> {
        &self.branches[(level - TILE_LEVEL) as usize]
    }

    #[inline(always)]
    pub fn branches_mut(&mut self, level: u32) -> &mut Table<Branch> {
        &mut self.branches[(level - TILE_LEVEL) as usize]
    }

    /// Returns the bit planes of a square at [`LEAF_LEVEL`]. A two-state square has only the first plane.
    #[inline]
    pub fn stack(&self, number: u32) -> Stack {
        if number & STACKED == 0 { Stack([number, 0, 0, 0, 0, 0, 0, 0]) } else { self.stacks[number - STACKED] }
    }

    /// Returns the 32×32 square whose states have the given two-state leaves as their bit planes.
    pub fn stacked(&mut self, stack: Stack) -> Square {
        let number = if stack.0[1..] == [0; 7] { stack.0[0] } else { STACKED + self.stacks.intern(&stack) };
        Square { number, level: LEAF_LEVEL }
    }

    pub fn has_states(&self) -> bool {
        self.stacks.items().len() > 1
    }

    pub fn leaf(&mut self, leaf: &Leaf) -> Square {
        Square { number: self.leaves.intern(leaf), level: LEAF_LEVEL }
    }

    /// Returns the square that has these four squares as its quarters.
    pub fn joined(&mut self, quarters: [Square; 4]) -> Square {
        let level = quarters[0].level + 1;
        Square { number: self.branches_mut(level).intern(&quarters.map(|quarter| quarter.number)), level }
    }

    /// Returns the quarters of a square, which must be above the leaf level.
    #[inline]
    pub fn quarters(&self, Square { number, level }: Square) -> [Square; 4] {
        self.branches(level)[number].quarters.map(|number| Square { number, level: level - 1 })
    }

    /// Returns a root of twice the side, with the same cells and empty space around them.
    pub fn expanded(&mut self, root: Square) -> Square {
        let ([nw, ne, sw, se], e) = (self.quarters(root), Square { number: 0, level: root.level - 1 });
        let quarters = [[e, e, e, nw], [e, e, ne, e], [e, sw, e, e], [se, e, e, e]].map(|four| self.joined(four));
        self.joined(quarters)
    }

    /// Returns the smallest root that holds the same cells.
    pub fn trimmed(&mut self, mut root: Square) -> Square {
        while root.level > LOWEST_ROOT {
            let parts = self.quarters(root).map(|quarter| self.branches(quarter.level)[quarter.number].quarters);
            let [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]] = parts else { break };
            root = self.joined([nw, ne, sw, se].map(|number| Square { number, level: root.level - 2 }));
        }
        root
    }

    /// Copies a quadtree node and its descendants from another [`Store`]. The copies are numbered in a fixed order, so
    /// copying equal patterns into two empty stores gives equal stores.
    pub fn copy(&mut self, from: &Self, square: Square) -> Square {
        self.copy_planes(from, square, 8, &mut FxHashMap::default())
    }

    /// Copies a quadtree node and its descendants from another [`Store`], keeping only the lowest `planes` bits of each
    /// cell's state.
    pub(super) fn copy_planes(
        &mut self,
        from: &Self,
        square: Square,
        planes: usize,
        copies: &mut FxHashMap<Square, u32>,
    ) -> Square {
        if let Some(&number) = copies.get(&square).or((square.number == 0).then_some(&0)) {
            return Square { number, ..square };
        }
        let copy = if square.level == LEAF_LEVEL {
            let mut stack = Stack([0; 8]);
            for (copy, leaf) in
                stack.0[..planes].iter_mut().zip(from.stack(square.number).0).filter(|&(_, leaf)| leaf != 0)
            {
                *copy = self.leaves.intern(&from.leaves[leaf]);
            }
            self.stacked(stack)
        } else {
            let quarters = from.quarters(square).map(|quarter| self.copy_planes(from, quarter, planes, copies));
            self.joined(quarters)
        };
        copies.insert(square, copy.number);
        copy
    }
}

/// Stores are compared by their squares alone. Memoised HashLife results are ignored.
impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        let are_equal = |(a, b): (&Table<Branch>, &Table<Branch>)| {
            a.items().iter().map(Branch::key).eq(b.items().iter().map(Branch::key))
        };
        self.leaves.items() == other.leaves.items()
            && self.stacks.items() == other.stacks.items()
            && self.branches.iter().zip(&other.branches).all(are_equal)
    }
}
