//! Holds a macrocell file's nodes in file order, and builds a quadtree from them.

use crate::{
    cells::{
        Bitmap, Tree, set_bits,
        tree::{HIGHEST_ROOT, LEAF_LEVEL, LOWEST_ROOT, Leaf, MIDDLE, Square, Stack, Store},
    },
    error::{Error, Result},
    format::metadata::Metadata,
    geometry::{Rect, off_the_plane},
};

/// A square of side 2^64 holds the whole plane.
const HIGHEST_LEVEL: u32 = 64;

/// A macrocell node. An empty square, or a two-state square of up to 8×8, holds its cells directly, one byte to a row.
/// Other squares hold the node numbers of their quarters, down to 2×2 squares of states.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Cells { level: u8, cells: u64 },
    Quarters { level: u8, quarters: [u32; 4] },
    States([u8; 4]),
}

impl Node {
    fn level(&self) -> u32 {
        match *self {
            Self::Cells { level, .. } | Self::Quarters { level, .. } => level.into(),
            Self::States(_) => 1,
        }
    }
}

/// A file's nodes, indexed by number. Node 0 is an empty square of any size, and the last node is the root.
pub struct Nodes(pub Vec<Node>);

impl Nodes {
    pub fn parse_branch(&self, line: &str, place: (u64, u64), metadata: &mut Metadata) -> Result<Node> {
        let numbers: Option<Vec<u32>> = line.split_whitespace().take(6).map(|word| word.parse().ok()).collect();
        let Some(&[level @ 1..=u32::MAX, nw, ne, sw, se]) = numbers.as_deref() else {
            return Err(Error::pattern("expected a leaf, or a level and four node numbers"));
        };
        if level > HIGHEST_LEVEL {
            return Err(Error::limit(format!(
                "a node of level {level} is wider than the plane; the limit is {HIGHEST_LEVEL}"
            )));
        }
        let (quarters, mut cells, mut are_cells) = ([nw, ne, sw, se], 0, level <= 3);
        if level == 1 && quarters.iter().any(|&state| state > 1) {
            quarters.iter().try_for_each(|&state| metadata.state(state, place).map(drop))?;
            return Ok(Node::States(quarters.map(|state| state as u8)));
        }
        for (quarter, number) in quarters.into_iter().enumerate() {
            let part = match self.0.get(number as usize) {
                _ if level == 1 => number.into(),
                None => return Err(Error::pattern(format!("node {number} is not defined above this line"))),
                Some(node) if number != 0 && node.level() != level - 1 => {
                    return Err(Error::pattern(format!(
                        "node {number} has level {}, and a level {level} node needs {}",
                        node.level(),
                        level - 1
                    )));
                }
                Some(&Node::Cells { cells, .. }) if level <= 3 => cells,
                Some(_) => {
                    are_cells = false;
                    continue;
                }
            };
            cells |= part << ((quarter % 2 + 8 * (quarter / 2)) << (level - 1));
        }
        // A branch with four empty quarters is stored as an empty square, so that nothing recurses into it.
        let is_empty = level > 3 && quarters.iter().all(|&number| self.is_empty(number));
        Ok(if are_cells || is_empty {
            Node::Cells { level: level as u8, cells }
        } else {
            Node::Quarters { level: level as u8, quarters }
        })
    }

    pub fn has_orphans(&self, roots: &[usize]) -> bool {
        let mut is_used = vec![false; self.0.len()];
        roots.iter().filter(|&&root| root < self.0.len()).for_each(|&root| is_used[root] = true);
        for node in &self.0 {
            if let Node::Quarters { quarters, .. } = node {
                quarters.iter().for_each(|&number| is_used[number as usize] = true);
            }
        }
        (1..self.0.len() - 1).any(|number| !is_used[number] && self.0[number].level() >= 3)
    }

    pub fn to_tree(&self) -> Result<Tree> {
        let (last, mut store) = (self.0.len() - 1, Store::default());
        let level = self.0[last].level().max(1);
        let root = if level < LOWEST_ROOT {
            let (mut planes, half) = (Vec::new(), 1 << (level - 1));
            self.draw(last, 0, 0, &mut planes);
            let bitmap =
                |rows: &[u64; 64]| Bitmap::from_words(Rect::spanning(0..64, 0..64), |start| rows[start.y as usize]);
            let cells = Bitmap::from_planes(planes.iter().chain([&[0; 64]]).map(bitmap).collect());
            store.written(Square::EMPTY_ROOT, &cells.moved(MIDDLE.moved(-half, -half)))
        } else {
            let root = self.square(last, level, &mut store, &mut vec![0; self.0.len()]);
            store.trimmed(root)
        };
        let tree = (root.level <= HIGHEST_ROOT).then(|| Tree::copy_of(&store, root));
        tree.filter(|tree| tree.root_summary().bounds().is_none_or(|bounds| Rect::PLANE.covers(bounds)))
            .ok_or_else(off_the_plane)
    }

    /// Adds a macrocell node and its descendants to the quadtree that is being built. `numbers` caches the quadtree's
    /// index for each of the file's nodes, or 0 if the node has not been added yet.
    fn square(&self, node: usize, level: u32, store: &mut Store, numbers: &mut [u32]) -> Square {
        let (Node::Quarters { quarters, .. }, 0) = (self.0[node], numbers[node]) else {
            return Square { number: numbers[node], level };
        };
        let square = if level == LEAF_LEVEL {
            let (mut planes, mut stack) = (Vec::new(), Stack([0; 8]));
            self.draw(node, 0, 0, &mut planes);
            for (number, rows) in stack.0.iter_mut().zip(&planes) {
                *number = store.leaf(&Leaf::from_rows(|y| rows[y] as u32)).number;
            }
            store.stacked(stack)
        } else {
            let quarters = quarters.map(|quarter| self.square(quarter as usize, level - 1, store, numbers));
            store.joined(quarters)
        };
        numbers[node] = square.number;
        square
    }

    /// Draws a node at (x, y) into bit planes, one for each bit of the state. Planes are added as needed.
    fn draw(&self, number: usize, x: usize, y: usize, planes: &mut Vec<[u64; 64]>) {
        match self.0[number] {
            Node::Cells { cells, .. } => {
                planes.resize(planes.len().max(1), [0; 64]);
                planes[0][y..]
                    .iter_mut()
                    .zip(cells.to_le_bytes())
                    .for_each(|(row, cells)| *row |= u64::from(cells) << x);
            }
            Node::States(states) => {
                for (quarter, state) in states.into_iter().enumerate() {
                    for bit in set_bits(state.into()) {
                        planes.resize(planes.len().max(bit + 1), [0; 64]);
                        planes[bit][y + quarter / 2] |= 1 << (x + quarter % 2);
                    }
                }
            }
            Node::Quarters { level, quarters } => {
                let half = 1 << (level - 1);
                for quarter in (0..4).filter(|&quarter| quarters[quarter] != 0) {
                    self.draw(quarters[quarter] as usize, x + quarter % 2 * half, y + quarter / 2 * half, planes);
                }
            }
        }
    }

    fn is_empty(&self, number: u32) -> bool {
        matches!(self.0[number as usize], Node::Cells { cells: 0, .. })
    }
}
