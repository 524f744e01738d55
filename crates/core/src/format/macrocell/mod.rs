//! Golly's macrocell format: a quadtree in which equal squares are listed once.

mod nodes;
mod write;

use nodes::{Node, Nodes};
pub use write::write;

use super::{
    header::parse_generation,
    metadata::Metadata,
    rule_file,
    scanner::Scanner,
    seal::{self, Seal},
};
use crate::{
    cells::Tree,
    error::{Error, Result},
    memory,
};

/// This first line marks a macrocell file that must contain a checksum comment. When Golly saves an edited pattern, it
/// keeps the comments but replaces the first line. So a checksum in a file without this line is out of date, and is
/// ignored.
const SEALED: &str = "[M2] (gigalife, sealed)";

/// The most nodes that are read from a macrocell file with a checksum. It equals the most nodes that one level of a
/// quadtree can have. That is far above the limit for other macrocell files, because checkpoints must be able to hold
/// large quadtrees.
const MOST_SEALED_NODES: usize = 1 << 30;
const MOST_NODES: usize = 8_000_000;

/// Fails if a macrocell file has more nodes than the limit.
fn require_few_nodes(count: usize, is_sealed: bool) -> Result<()> {
    let most = if is_sealed { MOST_SEALED_NODES } else { MOST_NODES };
    if count > most {
        return Err(Error::limit(format!("the macrocell has more than {most} nodes; PBM suits dense patterns")));
    }
    Ok(())
}

/// The frames of a Golly timeline, each of which has its own root node.
#[derive(Default)]
struct Frames {
    declared: usize,
    roots: Vec<usize>,
}

pub fn is_header(line: &str) -> bool {
    line.starts_with("[M2]")
}

pub fn read(mut scanner: Scanner, metadata: &mut Metadata) -> Result<Tree> {
    if scanner.rest_of_line()?.trim() == SEALED {
        metadata.seal = Some(read_seal(&mut scanner)?);
    }
    let mut nodes = Nodes(vec![Node::Cells { level: 0, cells: 0 }]);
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
                let line = scanner.comment()?;
                let taken = match line.strip_prefix(rule_file::COMMENT_TAG) {
                    Some(text) => metadata.inline_rules.add_comment(text, place.0),
                    None => take_directive(&line, metadata, &mut frames),
                };
                taken.map_err(|error| error.at(place))?;
                continue;
            }
            Some('.' | '*' | '$') => read_leaf(&mut scanner)?,
            Some(_) => nodes.parse_branch(&scanner.rest_of_row()?, place, metadata).map_err(|error| error.at(place))?,
        };
        require_few_nodes(nodes.0.len(), metadata.seal.is_some()).map_err(|error| error.at(place))?;
        // Memory is checked whenever the node list is about to double, allowing also for the quadtree that will be
        // built from it.
        if nodes.0.len().is_power_of_two() {
            memory::require(100 * nodes.0.len() as u128, "the macrocell").map_err(|error| error.at(place))?;
        }
        // To stop endless streams, the scanner refuses input that goes on too long without a live cell. A scattered
        // pattern has millions of nodes in a row that list no cells, so every node counts as progress. The limit on the
        // number of nodes still stops an endless stream.
        scanner.made_progress();
        nodes.0.push(node);
    }
    if frames.roots.len() < frames.declared {
        let (found, declared) = (frames.roots.len(), frames.declared);
        metadata.notes.push(format!("the file may be cut off: it has {found} of its {declared} frames").into());
    } else if nodes.has_orphans(&frames.roots) {
        metadata.notes.push("the file may be cut off: its last node does not hold all the others".into());
    }
    nodes.to_tree()
}

fn read_seal(scanner: &mut Scanner) -> Result<Seal> {
    while scanner.start_line()? == Some('\n') {
        scanner.next()?;
    }
    let seal = Seal::parse(scanner.comment()?.strip_prefix("#C ").unwrap_or_default())?;
    seal.ok_or_else(|| seal::damaged("its digest line is missing"))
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
