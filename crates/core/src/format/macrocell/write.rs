//! Writes a macrocell file. A quadtree is written node by node, and other cells are read a strip at a time.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::{SEALED, nodes::Node, require_few_nodes};
use crate::{
    Topology,
    cells::{
        Bitmap, low_bits,
        tree::{LEAF_LEVEL, MIDDLE, STACKED, Square, Store},
    },
    error::{Error, Result},
    format::{
        budget::{Order, SaveBudget},
        document::Document,
        rule_file,
        seal::Seal,
    },
    geometry::Point,
};

/// The peak bytes for each entry of the node table while the table doubles, including its empty slots.
const NODE_ENTRY_BYTES: u64 = 4 * size_of::<(Node, u32)>() as u64;

/// The memory needed to remember one 64×64 square's position and node number until its parent nodes are written.
const PLACED_SQUARE_BYTES: u64 = 80;

/// Formats an 8×8 leaf, leaving out trailing dead cells and trailing empty rows.
fn format_leaf(mut cells: u64) -> String {
    let mut line = String::new();
    while cells != 0 {
        let mut row = cells as u8;
        while row != 0 {
            line.push(if row & 1 == 1 { '*' } else { '.' });
            row >>= 1;
        }
        line.push('$');
        cells >>= 8;
    }
    line
}

/// The node number written for each square of a quadtree, or 0 if it is not yet written. This is much smaller than the
/// quadtree, so any quadtree that fits in memory can be saved.
#[derive(Default)]
struct WrittenNodes(FxHashMap<(u32, bool), Vec<u32>>);

impl WrittenNodes {
    fn number_of(&mut self, square: Square) -> &mut u32 {
        let numbers = self.0.entry((square.level, square.number & STACKED != 0)).or_default();
        let index = (square.number & !STACKED) as usize;
        numbers.resize(numbers.len().max(index + 1), 0);
        &mut numbers[index]
    }
}

/// Numbers macrocell nodes, and writes each one when it first occurs.
struct NodeWriter<'a> {
    out: &'a mut dyn Write,
    budget: &'a SaveBudget,
    /// The numbers of the nodes written so far. The table is cleared when it reaches its memory limit, after which
    /// repeated nodes only make the file longer.
    numbers: FxHashMap<Node, u32>,
    count: u32,
    is_sealed: bool,
    /// Whether to write 2×2 leaves of states. Golly's multi-state and long-range algorithms do not accept 8×8 leaves.
    has_states: bool,
}

impl NodeWriter<'_> {
    fn number(&mut self, node: Node) -> Result<u32> {
        if matches!(
            node,
            Node::Cells { cells: 0, .. } | Node::Quarters { quarters: [0, 0, 0, 0], .. } | Node::States([0, 0, 0, 0])
        ) {
            return Ok(0);
        }
        if self.numbers.len() == self.numbers.capacity() {
            let bytes = self.numbers.len() as u64 * NODE_ENTRY_BYTES;
            if self.budget.buffer_size(bytes) < bytes {
                self.numbers.clear();
            }
        }
        let next = self.count + 1;
        let number = *self.numbers.entry(node).or_insert(next);
        if number == next {
            self.count = next;
            require_few_nodes(next as usize, self.is_sealed)?;
            let line = match node {
                Node::Quarters { level, quarters: [nw, ne, sw, se] } => format!("{level} {nw} {ne} {sw} {se}"),
                Node::States([nw, ne, sw, se]) => format!("1 {nw} {ne} {sw} {se}"),
                Node::Cells { cells, .. } => format_leaf(cells),
            };
            writeln!(self.out, "{line}").map_err(Error::write)?;
        }
        Ok(number)
    }

    /// Writes the square of side 2^`level` whose top-left cell is `corner`, and returns its node number. `level` is at
    /// most 6.
    fn square(&mut self, bitmap: &Bitmap, level: u8, corner: Point) -> Result<u32> {
        let row = |y: i64| bitmap.word(corner.moved(0, y)) & low_bits(1 << level);
        if level == 3 && !self.has_states {
            return self.number(Node::Cells {
                level,
                cells: u64::from_le_bytes(std::array::from_fn(|y| row(y as i64) as u8)),
            });
        }
        if level == 1 {
            return self.number(Node::States([0, 1, 2, 3].map(|cell| bitmap.state(corner.moved(cell % 2, cell / 2)))));
        }
        if (0..1 << level).all(|y| row(y) == 0) {
            return Ok(0);
        }
        let mut quarters = [0; 4];
        for (number, quarter) in quarters.iter_mut().zip(0..) {
            *number = self.square(
                bitmap,
                level - 1,
                corner.moved((quarter % 2) << (level - 1), (quarter / 2) << (level - 1)),
            )?;
        }
        self.number(Node::Quarters { level, quarters })
    }

    fn tree(&mut self, store: &Store, square: Square, written: &mut WrittenNodes) -> Result<u32> {
        let number = *written.number_of(square);
        if number > 0 || square.number == 0 {
            return Ok(number);
        }
        let number = if square.level == LEAF_LEVEL {
            self.square(&store.leaf_bitmap(square.number, MIDDLE), LEAF_LEVEL as u8, MIDDLE)?
        } else {
            let mut quarters = [0; 4];
            for (number, quarter) in quarters.iter_mut().zip(store.quarters(square)) {
                *number = self.tree(store, quarter, written)?;
            }
            self.number(Node::Quarters { level: square.level as u8, quarters })?
        };
        *written.number_of(square) = number;
        Ok(number)
    }
}

pub async fn write(document: &Document<'_>, out: &mut dyn Write) -> Result<()> {
    let header = document.header;
    let generation = if header.generation > 0 { format!("#G {}\n", header.generation) } else { String::new() };
    let seal = document.tree().filter(|_| document.is_sealed).map(|tree| Seal::of_tree(header, tree));
    let top = seal.as_ref().map_or("[M2] (gigalife)".into(), |seal| format!("{SEALED}\n#C {seal}"));
    let rule_file = rule_file::as_comments(header.rule);
    let (rule, grid) =
        (header.rule.unwrap_or_default().spelling_for_macrocell(), header.topology.unwrap_or(Topology::UNBOUNDED));
    write!(out, "{top}\n{rule_file}#R {rule}{grid}\n{generation}{}", document.comment_lines("#N ", "#C "))
        .map_err(Error::write)?;
    let has_states = header.rule.is_some_and(|rule| rule.general().is_some());
    let mut writer = NodeWriter {
        out,
        has_states,
        budget: &document.budget,
        numbers: FxHashMap::default(),
        count: 0,
        is_sealed: seal.is_some(),
    };
    match document.tree() {
        Some(tree) => writer.tree(tree.root().store, tree.root().square, &mut WrittenNodes::default()).map(drop),
        None => write_strips(document, &mut writer).await,
    }
}

async fn write_strips(document: &Document<'_>, writer: &mut NodeWriter<'_>) -> Result<()> {
    // Each entry is a square's (row, column) position and its node number.
    let mut squares: Vec<((i64, i64), u32)> = Vec::new();
    document
        .walk(MIDDLE.y, Order::Squares, |strip| {
            for bitmap in &strip.bitmaps {
                for x in bitmap.rect().columns().step_by(64) {
                    let number = writer.square(bitmap, 6, Point::new(x, strip.top))?;
                    squares.extend((number != 0).then_some((((strip.top - MIDDLE.y) >> 6, x >> 6), number)));
                }
            }
            document.budget.require(squares.len() as u64 * PLACED_SQUARE_BYTES, "numbering the macrocell's nodes")
        })
        .await?;
    for level in 7.. {
        // Each round joins 2×2 groups of squares into their parent nodes. The root is centred on the origin, so this
        // round makes the root if every remaining square is one of the four that touch the origin.
        let is_root = squares.iter().all(|&((row, column), _)| (-1..=0).contains(&row) && (-1..=0).contains(&column));
        let mut parents = std::collections::BTreeMap::<(i64, i64), [u32; 4]>::new();
        for ((row, column), number) in squares.drain(..) {
            let (row, column) = (row + i64::from(is_root), column + i64::from(is_root));
            parents.entry((row >> 1, column >> 1)).or_default()[(2 * (row & 1) + (column & 1)) as usize] = number;
        }
        for (key, quarters) in parents {
            squares.push((key, writer.number(Node::Quarters { level, quarters })?));
        }
        if is_root {
            break;
        }
    }
    Ok(())
}
