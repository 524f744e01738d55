//! Golly's macrocell format: a quadtree in which equal squares are listed once.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::{
    collector::Collector,
    document::Document,
    header::parse_generation,
    metadata::{Body, Metadata},
    scanner::Scanner,
};
use crate::{
    cells::{Bitmap, set_bits},
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
};

const MOST_NODES: usize = 8_000_000;

/// A square of side 2^64 holds the whole plane.
const HIGHEST_LEVEL: u32 = 64;

/// Up to 8×8 or if empty, the cells themselves, a byte to a row. Above that, the numbers of the four quarters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Cells { level: u8, cells: u64 },
    Quarters { level: u8, quarters: [u32; 4] },
}

impl Node {
    fn level(&self) -> u32 {
        let (Self::Cells { level, .. } | Self::Quarters { level, .. }) = *self;
        level.into()
    }
}

fn too_many_nodes() -> Error {
    Error::limit(format!("the macrocell has more than {MOST_NODES} nodes; PBM suits dense patterns"))
}

/// Node 0 is an empty square of any size, and the last is the root.
struct Tree(Vec<Node>);

/// The generations that Golly recorded, each a tree of its own.
#[derive(Default)]
struct Frames {
    declared: usize,
    roots: Vec<usize>,
}

pub fn is_header(line: &str) -> bool {
    line.starts_with("[M2]")
}

pub fn open<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    scanner.rest_of_line()?;
    let mut tree = Tree(vec![Node::Cells { level: 0, cells: 0 }]);
    let mut frames = Frames::default();
    loop {
        let first = scanner.start_line()?;
        let place = scanner.next_place();
        let node = match first {
            None => break,
            Some('\n') => {
                scanner.next()?;
                continue;
            }
            Some('#') => {
                take_directive(&scanner.comment()?, metadata, &mut frames).map_err(|error| error.at(place))?;
                continue;
            }
            Some('.' | '*' | '$') => read_leaf(&mut scanner)?,
            Some(_) => tree.parse_branch(&scanner.rest_of_row()?, metadata).map_err(|error| error.at(place))?,
        };
        if tree.0.len() > MOST_NODES {
            return Err(too_many_nodes().at(place));
        }
        // A scattered pattern has millions of branches in a row. The limit on nodes ends an endless stream.
        scanner.made_progress();
        tree.0.push(node);
    }
    metadata.declared = tree.bounds()?;
    if frames.roots.len() < frames.declared {
        let (found, declared) = (frames.roots.len(), frames.declared);
        metadata.notes.push(format!("the file may be cut off: it has {found} of its {declared} frames"));
    } else if tree.has_orphans(&frames.roots) {
        metadata.notes.push("the file may be cut off: its last node does not hold all the others".into());
    }
    Ok(Box::new(move |_, collector| {
        collector.expect(tree.tile_count(), tree.byte_count())?;
        tree.expand(tree.0.len() - 1, tree.corner(), collector)
    }))
}

fn take_directive(line: &str, metadata: &mut Metadata, frames: &mut Frames) -> Result<()> {
    let number = |fields: &str, index: usize| fields.split_whitespace().nth(index)?.parse::<usize>().ok();
    match line.split_once(' ').unwrap_or((line, "")) {
        ("#R", rule) => metadata.set_rule(rule)?,
        ("#G", generation) => metadata.header.generation = parse_generation(generation)?,
        ("#N", name) if metadata.header.name.is_none() => metadata.header.name = Some(name.trim().to_owned()),
        ("#FRAMES", fields) => {
            frames.declared = number(fields, 0).unwrap_or(0);
            metadata.notes.push("only the last node of the file's timeline is read".into());
        }
        ("#FRAME", fields) => frames.roots.extend(number(fields, 1)),
        ("#C" | "#D" | "#O" | "#N", _) => metadata.header.add_comment(&line[2..]),
        _ => metadata.header.add_comment(&line[1..]),
    }
    Ok(())
}

fn read_leaf(scanner: &mut Scanner) -> Result<Node> {
    let (mut cells, mut x, mut y) = (0, 0, 0);
    while let Some(character) = scanner.next_in_row()? {
        match character {
            ' ' => {}
            '.' | '*' | '$' if y == 8 || x == 8 && character != '$' => {
                return Err(scanner.error("a leaf has at most 8 rows of 8 cells"));
            }
            '$' => {
                x = 0;
                y += 1;
            }
            '.' | '*' => {
                cells |= u64::from(character == '*') << (8 * y + x);
                x += 1;
            }
            _ => return Err(scanner.error(format!("{character:?} cannot stand in a leaf: expected ., * or $"))),
        }
    }
    Ok(Node::Cells { level: 3, cells })
}

impl Tree {
    fn parse_branch(&self, line: &str, metadata: &mut Metadata) -> Result<Node> {
        let numbers: Option<Vec<u32>> = line.split_whitespace().take(6).map(|word| word.parse().ok()).collect();
        let Some(&[level @ 1..=u32::MAX, nw, ne, sw, se]) = numbers.as_deref() else {
            return Err(Error::pattern("expected a leaf, or a level and four node numbers"));
        };
        if level > HIGHEST_LEVEL {
            return Err(Error::limit(format!(
                "a node of level {level} is wider than the plane; the limit is {HIGHEST_LEVEL}"
            )));
        }
        let (quarters, mut cells) = ([nw, ne, sw, se], 0);
        for (quarter, number) in quarters.into_iter().enumerate() {
            let part = match self.0.get(number as usize) {
                _ if level == 1 => metadata.is_alive(number)?.into(),
                None => return Err(Error::pattern(format!("node {number} is not defined above this line"))),
                Some(node) if number != 0 && node.level() != level - 1 => {
                    return Err(Error::pattern(format!(
                        "node {number} has level {}, and a level {level} node needs {}",
                        node.level(),
                        level - 1
                    )));
                }
                Some(&Node::Cells { cells, .. }) if level <= 3 => cells,
                Some(_) => continue,
            };
            cells |= part << ((quarter % 2 + 8 * (quarter / 2)) << (level - 1));
        }
        // An empty square is never descended into, however it was spelt.
        let is_empty = level > 3 && quarters.iter().all(|&number| self.is_empty(number));
        Ok(if level <= 3 || is_empty {
            Node::Cells { level: level as u8, cells }
        } else {
            Node::Quarters { level: level as u8, quarters }
        })
    }

    /// Works out a value for every node from those of its quarters, and returns the root's.
    fn summarise<T: Copy>(&self, of_cells: impl Fn(u64) -> T, of_quarters: impl Fn(u32, [T; 4]) -> T) -> T {
        let mut values: Vec<T> = Vec::with_capacity(self.0.len());
        for node in &self.0 {
            values.push(match *node {
                Node::Cells { cells, .. } => of_cells(cells),
                Node::Quarters { quarters, .. } => {
                    of_quarters(node.level(), quarters.map(|number| values[number as usize]))
                }
            });
        }
        values[values.len() - 1]
    }

    /// The 64×64 squares that hold a cell.
    fn tile_count(&self) -> u64 {
        self.summarise(
            |cells| u64::from(cells != 0),
            |level, counts| counts.into_iter().fold(0, u64::saturating_add).min(if level <= 6 { 1 } else { u64::MAX }),
        )
    }

    /// The rows of 8 cells that hold a cell.
    fn byte_count(&self) -> u64 {
        self.summarise(
            |cells| cells.to_le_bytes().iter().filter(|&&row| row != 0).count() as u64,
            |_, counts| counts.into_iter().fold(0, u64::saturating_add),
        )
    }

    fn has_orphans(&self, roots: &[usize]) -> bool {
        let mut is_used = vec![false; self.0.len()];
        roots.iter().filter(|&&root| root < self.0.len()).for_each(|&root| is_used[root] = true);
        for node in &self.0 {
            if let Node::Quarters { quarters, .. } = node {
                quarters.iter().for_each(|&number| is_used[number as usize] = true);
            }
        }
        (1..self.0.len() - 1).any(|number| !is_used[number] && self.0[number].level() >= 3)
    }

    /// The root's top-left cell. Golly puts it a row lower than centring would.
    fn corner(&self) -> (i128, i128) {
        let half = 1 << self.0[self.0.len() - 1].level().max(1) >> 1;
        (-half, 1 - half)
    }

    fn bounds(&self) -> Result<Option<Rect>> {
        // The least or greatest offset of a live cell along the axis that `bit` of a quarter's number means.
        let extreme = |bit: usize, pick: fn(u64, u64) -> u64| {
            let of_cells = |cells: u64| set_bits(cells).map(|at| (at as u64 >> (3 * bit)) % 8).reduce(pick);
            let of_quarters = |level: u32, offsets: [Option<u64>; 4]| {
                (0..4)
                    .filter_map(|quarter| Some(offsets[quarter]? + ((quarter as u64 >> bit & 1) << (level - 1))))
                    .reduce(pick)
            };
            self.summarise(of_cells, of_quarters)
        };
        let span = |bit: usize, corner: i128| {
            Some((corner + i128::from(extreme(bit, u64::min)?), corner + i128::from(extreme(bit, u64::max)?)))
        };
        let Some(((left, right), (top, bottom))) = span(0, self.corner().0).zip(span(1, self.corner().1)) else {
            return Ok(None);
        };
        let narrowed = || {
            Some((
                left.try_into().ok()?,
                top.try_into().ok()?,
                (right - left + 1).try_into().ok()?,
                (bottom - top + 1).try_into().ok()?,
            ))
        };
        let (x, y, width, height) = narrowed().ok_or_else(off_the_plane)?;
        Rect::new(x, y, width, height).map(Some)
    }

    /// Passes on squares of 64×64, so that the collector is visited once for each.
    fn expand(&self, number: usize, (x, y): (i128, i128), collector: &mut Collector) -> Result<()> {
        match self.0[number] {
            Node::Cells { cells: 0, .. } => Ok(()),
            Node::Quarters { level: level @ 7.., quarters } => (0..4).try_for_each(|quarter| {
                let offset = |bit: usize| (quarter as i128 >> bit & 1) << (level - 1);
                self.expand(quarters[quarter] as usize, (x + offset(0), y + offset(1)), collector)
            }),
            _ => {
                let (mut rows, corner) = ([0; 64], Point::new(x as i64, y as i64));
                self.draw(number, 0, &mut rows);
                collector.small_bitmap(
                    &Bitmap::from_words(Rect::spanning(0..64, 0..64), |start| rows[start.y as usize]).moved(corner),
                )
            }
        }
    }

    fn draw(&self, number: usize, x: usize, rows: &mut [u64]) {
        match self.0[number] {
            Node::Cells { cells, .. } => {
                rows.iter_mut().zip(cells.to_le_bytes()).for_each(|(row, cells)| *row |= u64::from(cells) << x)
            }
            Node::Quarters { level, quarters } => {
                (0..4).filter(|&quarter| quarters[quarter] != 0).for_each(|quarter| {
                    let half = 1 << (level - 1);
                    self.draw(quarters[quarter] as usize, x + quarter % 2 * half, &mut rows[quarter / 2 * half..]);
                })
            }
        }
    }

    fn is_empty(&self, number: u32) -> bool {
        matches!(self.0[number as usize], Node::Cells { cells: 0, .. })
    }
}

/// Dead cells at the end of a row, and empty rows at the end of the leaf, are left out.
fn spell_leaf(mut cells: u64) -> String {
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

/// Writes each node when it first turns up.
struct Numbering<'a> {
    out: &'a mut dyn Write,
    numbers: FxHashMap<Node, u32>,
}

impl Numbering<'_> {
    fn number(&mut self, node: Node) -> Result<u32> {
        if matches!(node, Node::Cells { cells: 0, .. } | Node::Quarters { quarters: [0, 0, 0, 0], .. }) {
            return Ok(0);
        }
        let next = self.numbers.len() as u32 + 1;
        let number = *self.numbers.entry(node).or_insert(next);
        if number == next {
            if next as usize > MOST_NODES {
                return Err(too_many_nodes());
            }
            let line = match node {
                Node::Quarters { level, quarters: [nw, ne, sw, se] } => format!("{level} {nw} {ne} {sw} {se}"),
                Node::Cells { cells, .. } => spell_leaf(cells),
            };
            writeln!(self.out, "{line}").map_err(Error::write)?;
        }
        Ok(number)
    }

    /// The square of this level at (`x`, `y`) in 64 rows of 64 cells.
    fn square(&mut self, rows: &[u64; 64], level: u8, x: usize, y: usize) -> Result<u32> {
        if level == 3 {
            return self.number(Node::Cells {
                level,
                cells: u64::from_le_bytes(std::array::from_fn(|row| (rows[y + row] >> x) as u8)),
            });
        }
        let mut quarters = [0; 4];
        for (quarter, number) in quarters.iter_mut().enumerate() {
            *number =
                self.square(rows, level - 1, x + ((quarter % 2) << (level - 1)), y + ((quarter / 2) << (level - 1)))?;
        }
        self.number(Node::Quarters { level, quarters })
    }
}

pub fn write(document: &Document, out: &mut dyn Write) -> Result<()> {
    let header = document.header;
    let generation = if header.generation > 0 { format!("#G {}\n", header.generation) } else { String::new() };
    write!(out, "[M2] (gigalife)\n#R {}\n{generation}{}", header.rule_field(), document.described("#N ", "#C "))
        .map_err(Error::write)?;
    let mut numbering = Numbering { out, numbers: FxHashMap::default() };

    // Squares by (row, column). The tree's grid starts at y = 1.
    let mut squares: Vec<((i64, i64), u32)> = Vec::new();
    for strip in document.strips(1) {
        let strip = strip?;
        for bitmap in &strip.bitmaps {
            for x in bitmap.rect().columns().step_by(64) {
                let rows = std::array::from_fn(|row| bitmap.word(Point::new(x, strip.top + row as i64)));
                squares.push((((strip.top - 1) >> 6, x >> 6), numbering.square(&rows, 6, 0, 0)?));
            }
        }
    }
    squares.retain(|&(_, number)| number != 0);
    for level in 7.. {
        // The root is centred on the origin, so it holds the four squares around it.
        let is_root = squares.iter().all(|&((row, column), _)| (-1..=0).contains(&row) && (-1..=0).contains(&column));
        let mut parents = std::collections::BTreeMap::<(i64, i64), [u32; 4]>::new();
        for ((row, column), number) in squares.drain(..) {
            let (row, column) = (row + i64::from(is_root), column + i64::from(is_root));
            parents.entry((row >> 1, column >> 1)).or_default()[(2 * (row & 1) + (column & 1)) as usize] = number;
        }
        for (key, quarters) in parents {
            squares.push((key, numbering.number(Node::Quarters { level, quarters })?));
        }
        if is_root {
            break;
        }
    }
    Ok(())
}
