//! Every square that is known, each held once, in a table for each level.

use rustc_hash::FxHashMap;

use super::{
    leaf::{LEAF_LEVEL, Leaf},
    stack::Stack,
    table::{Item, MOST_ITEMS, Table, fold},
};

/// Of the squares that are 64×64 tiles.
pub const TILE_LEVEL: u32 = 6;

/// A root's quarters are whole tiles.
pub const LOWEST_ROOT: u32 = TILE_LEVEL + 1;

/// A root of this level holds the whole plane.
pub const HIGHEST_ROOT: u32 = 63;

/// A jump puts empty space round the highest root.
pub const HIGHEST_LEVEL: u32 = HIGHEST_ROOT + 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    /// Within its level. 0 is the empty square.
    pub number: u32,
    /// Its side is 2 to this power.
    pub level: u32,
}

impl Square {
    pub const EMPTY_ROOT: Self = Self { number: 0, level: LOWEST_ROOT };
}

/// North-west, north-east, south-west and south-east.
pub type Quarters = [u32; 4];

/// A square above the leaves. One read from memory brings both its parts and what HashLife has learnt of it.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Branch {
    pub quarters: Quarters,
    /// Its middle after a quarter as many generations as it is wide, and after a shorter jump.
    pub results: [u32; 2],
    /// Says which shorter jump that was.
    pub short_jump: u64,
}

impl Branch {
    /// A result that has not been worked out.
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

#[derive(Clone)]
pub struct Store {
    pub leaves: Table<Leaf>,
    pub stacks: Table<Stack>,
    /// From [`TILE_LEVEL`] up.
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

    /// Of squares at a level.
    pub fn count(&self, level: u32) -> usize {
        if level == LEAF_LEVEL { self.leaves.items().len() } else { self.branches(level).items().len() }
    }

    /// Whether a level is close to having more squares than can be numbered.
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

    pub fn has_states(&self) -> bool {
        self.stacks.items().len() > 1
    }

    pub fn leaf(&mut self, leaf: &Leaf) -> Square {
        Square { number: self.leaves.number(leaf), level: LEAF_LEVEL }
    }

    /// The square that four of one level make.
    pub fn joined(&mut self, quarters: [Square; 4]) -> Square {
        let level = quarters[0].level + 1;
        Square { number: self.branches_mut(level).number(&quarters.map(|quarter| quarter.number)), level }
    }

    /// Of a branch.
    #[inline]
    pub fn quarters(&self, Square { number, level }: Square) -> [Square; 4] {
        self.branches(level)[number].quarters.map(|number| Square { number, level: level - 1 })
    }

    /// The same cells, with empty space round them.
    pub fn expanded(&mut self, root: Square) -> Square {
        let ([nw, ne, sw, se], e) = (self.quarters(root), Square { number: 0, level: root.level - 1 });
        let quarters = [[e, e, e, nw], [e, e, ne, e], [e, sw, e, e], [se, e, e, e]].map(|four| self.joined(four));
        self.joined(quarters)
    }

    /// The smallest root with the same cells.
    pub fn trimmed(&mut self, mut root: Square) -> Square {
        while root.level > LOWEST_ROOT {
            let parts = self.quarters(root).map(|quarter| self.branches(quarter.level)[quarter.number].quarters);
            let [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]] = parts else { break };
            root = self.joined([nw, ne, sw, se].map(|number| Square { number, level: root.level - 2 }));
        }
        root
    }

    /// Takes in a square of another store. Into empty stores, equal cells go as equal tables.
    pub fn copy(&mut self, from: &Self, square: Square) -> Square {
        self.copy_planes(from, square, 8, &mut FxHashMap::default())
    }

    /// With only so many of the lowest bits of each state.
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
                *copy = self.leaves.number(&from.leaves[leaf]);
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

/// Results are left out.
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
