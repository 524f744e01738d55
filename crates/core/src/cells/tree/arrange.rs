//! Rotates, moves and overlays whole quadtrees, in time that depends on their nodes and not on their population.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Leaf, MIDDLE, Square, Store, Tree, walk::Placed};
use crate::{
    Point, Rect, Result, Transform,
    cells::{AsyncCells, Bitmap, Strips},
    memory,
};

/// The memory limit is checked only once for this many new quadtree nodes, because adding up the memory in use is slow.
const SQUARES_PER_CHECK: usize = 1 << 10;

/// Each method below fails if it needs more than `limit` bytes of memory.
impl Tree {
    /// Converts any cells to a quadtree. Cells that are already stored as one are not copied.
    pub async fn fetch_from(cells: &dyn AsyncCells, limit: u64) -> Result<Self> {
        if let Some(tree) = cells.fetch_tree().await? {
            return Ok(tree);
        }
        let (mut operation, mut root) = (Operation::new(limit), Square::EMPTY_ROOT);
        let mut strips = Strips::new(cells, Rect::PLANE, MIDDLE.y).await?;
        while let Some(strip) = strips.next().await? {
            root = strip.bitmaps.iter().fold(root, |root, bitmap| operation.store.written(root, bitmap));
            operation.check_memory()?;
        }
        Ok(operation.finish(root))
    }

    /// Returns the tree rotated or flipped about the centre of its root, which lies between cells.
    pub fn turned(&self, transform: Transform, limit: u64) -> Result<Self> {
        if transform == Transform::Identity {
            return Ok(self.clone());
        }
        let mut operation = Operation::new(limit);
        let root = operation.import(self);
        operation.turned(root, transform).map(|root| operation.finish(root))
    }

    /// Returns the tree moved so that its bounding box starts at `corner`. Every cell must stay on the plane.
    pub fn moved_to(&self, corner: Point, limit: u64) -> Result<Self> {
        let Some(bounds) = self.summary.bounds() else { return Ok(self.clone()) };
        let (mut operation, by) = (Operation::new(limit), corner.moved(-bounds.left, -bounds.top));
        let mut root = operation.import(self);
        while !Placed::root(root).rect().covers(bounds.moved(by.x, by.y)) {
            root = operation.store.expanded(root);
        }
        // The moved tree is what a root-sized window shows if it starts on the root and is shifted in the opposite
        // direction. That window lies within a 2×2 block of root-sized squares: the root and three empty ones.
        let mut four = [Square { number: 0, ..root }; 4];
        four[2 * usize::from(by.y > 0) + usize::from(by.x > 0)] = root;
        operation.window(four, [by.x, by.y].map(|by| by.wrapping_neg() as u64)).map(|root| operation.finish(root))
    }

    /// Returns these cells with the live cells of `top` laid over them.
    pub fn overlaid(&self, top: &Self, limit: u64) -> Result<Self> {
        let mut operation = Operation::new(limit);
        let mut roots = [self, top].map(|tree| operation.import(tree));
        let level = self.root.level.max(top.root.level);
        for root in &mut roots {
            while root.level < level {
                *root = operation.store.expanded(*root);
            }
        }
        operation.overlaid(roots).map(|root| operation.finish(root))
    }
}

/// The working memory for one rotation, move or overlay of a quadtree: the nodes made so far, and a memo of the result
/// for each group of input nodes.
struct Operation {
    store: Store,
    memo: FxHashMap<(u32, [u32; 4]), u32>,
    limit: u64,
}

impl Operation {
    fn new(limit: u64) -> Self {
        Self { store: Store::default(), memo: FxHashMap::default(), limit }
    }

    fn import(&mut self, tree: &Tree) -> Square {
        self.store.copy(&tree.store, tree.root)
    }

    fn finish(mut self, root: Square) -> Tree {
        let root = self.store.trimmed(root);
        self.memo = FxHashMap::default();
        Tree::copy_of(&self.store, root)
    }

    /// Fails if the operation has outgrown its memory limit. The size of the operation's own node tables is counted
    /// four times, to allow also for the input tree, the finished copy, and the growth of those tables.
    fn check_memory(&self) -> Result<()> {
        let bytes = 4 * self.store.bytes() + self.memo.capacity() * size_of::<((u32, [u32; 4]), u32)>();
        if bytes as u64 > self.limit { Err(memory::outgrown(self.limit)) } else { Ok(()) }
    }

    /// Returns the result of `make` for a group of up to four quadtree nodes of one level, and caches it so that `make`
    /// runs once for each distinct group. A group of empty nodes gives the empty node.
    fn memoised(&mut self, squares: &[Square], make: impl FnOnce(&mut Self) -> Result<Square>) -> Result<Square> {
        let level = squares[0].level;
        let key = (level, std::array::from_fn(|at| squares.get(at).map_or(0, |square| square.number)));
        if let Some(&number) = self.memo.get(&key).or((key.1 == [0; 4]).then_some(&0)) {
            return Ok(Square { number, level });
        }
        let made = make(self)?;
        self.memo.insert(key, made.number);
        if self.memo.len().is_multiple_of(SQUARES_PER_CHECK) {
            self.check_memory()?;
        }
        Ok(made)
    }

    /// Builds a square from the four quarters that `make` returns, which are numbered row by row.
    fn joined(&mut self, mut make: impl FnMut(&mut Self, usize) -> Result<Square>) -> Result<Square> {
        let quarters = [make(self, 0)?, make(self, 1)?, make(self, 2)?, make(self, 3)?];
        Ok(self.store.joined(quarters))
    }

    fn turned(&mut self, square: Square, transform: Transform) -> Result<Square> {
        // This closure transforms a position within a square of the given side.
        let turn = |at: Point, side: i64| {
            let corner = transform.of_rect(Rect::spanning(0..side, 0..side)).corner();
            transform.of_cell(at).moved(-corner.x, -corner.y)
        };
        self.memoised(&[square], |operation| {
            if square.level == LEAF_LEVEL {
                let cells = operation.store.leaf_bitmap(square.number, Point::default());
                let mut turned = Bitmap::new(cells.rect());
                cells.live_states().for_each(|(cell, state)| turned.set_live(turn(cell, 1 << LEAF_LEVEL), state));
                return Ok(operation.store.leaf_from(&turned, Point::default()));
            }
            let mut quarters = operation.store.quarters(square);
            for (quarter, at) in quarters.into_iter().zip(0..) {
                let to = turn(Point::new(at % 2, at / 2), 2);
                quarters[(2 * to.y + to.x) as usize] = quarter;
            }
            operation.joined(|operation, at| operation.turned(quarters[at], transform))
        })
    }

    /// Cuts one square out of a 2×2 block of squares of the same size. The cut starts `offset` cells right and down
    /// from the block's corner, where the offset is taken modulo a square's side.
    fn window(&mut self, four: [Square; 4], offset: [u64; 2]) -> Result<Square> {
        let level = four[0].level;
        let [across, down] = offset.map(|offset| offset % (1 << level));
        if [across, down] == [0, 0] {
            return Ok(four[0]);
        }
        self.memoised(&four, |operation| {
            if level == LEAF_LEVEL {
                return Ok(operation.store.combined(four.map(|square| square.number), |leaves| {
                    Leaf::from_rows(|y| {
                        let (half, y) = ((y + down as usize) / 32, (y + down as usize) % 32);
                        let [west, east] = [0, 1].map(|side| u64::from(leaves[2 * half + side].row(y)));
                        ((east << 32 | west) >> across) as u32
                    })
                }));
            }
            let sixteen = four.map(|square| operation.store.quarters(square));
            let part = |x: usize, y: usize| sixteen[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
            let [left, top] = [across, down].map(|offset| (offset >> (level - 1)) as usize);
            operation.joined(|operation, at| {
                let (x, y) = (left + at % 2, top + at / 2);
                operation.window([part(x, y), part(x + 1, y), part(x, y + 1), part(x + 1, y + 1)], offset)
            })
        })
    }

    fn overlaid(&mut self, [below, top]: [Square; 2]) -> Result<Square> {
        if below.number == 0 || top.number == 0 {
            return Ok(if top.number == 0 { below } else { top });
        }
        self.memoised(&[below, top], |operation| {
            if top.level == LEAF_LEVEL {
                let [below, top] =
                    [below, top].map(|square| operation.store.leaf_bitmap(square.number, Point::default()));
                return Ok(operation.store.leaf_from(&below.overlaid(&top), Point::default()));
            }
            let [below, top] = [below, top].map(|square| operation.store.quarters(square));
            operation.joined(|operation, at| operation.overlaid([below[at], top[at]]))
        })
    }
}
