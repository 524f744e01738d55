//! Reads the `@TREE` section of a rule file.

use super::{Line, fills_empty_space, quoted};
use crate::{
    Result,
    rule::general::{Family, Tree},
};

/// A rule tree reads the cells in this order. A tree with four neighbours skips the four corners.
const OFFSETS: [(i64, i64); 9] = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];

pub fn read(heading: Line, lines: &[Line]) -> Result<(u16, Family)> {
    let (settings, lines) = lines.split_at(lines.iter().take_while(|line| line.text.contains('=')).count());
    let setting = |key: &str, allowed| {
        let line = settings.iter().find(|line| line.words("=").next() == Some(key));
        let line = line.ok_or_else(|| heading.error(format!("the tree lacks {key}=")))?;
        line.parse(line.words("=").nth(1).unwrap_or(""), key, allowed).map(|number| (line, number))
    };
    let (_, states) = setting("num_states", 2..=256)?;
    let offsets = match setting("num_neighbors", 4..=8)? {
        (_, 4) => &OFFSETS[4..],
        (_, 8) => &OFFSETS,
        (line, other) => return Err(line.error(format!("a tree has 4 or 8 neighbours, not {other}"))),
    };
    let (line, count) = setting("num_nodes", 1..=u32::MAX)?;
    if count as usize != lines.len() {
        return Err(line.error(format!("the tree has {} nodes, not {count}", lines.len())));
    }

    let (mut levels, mut nodes) = (Vec::new(), Vec::new());
    for line in lines {
        let words: Vec<&str> = line.words("").collect();
        if words.len() != 1 + states as usize {
            return Err(line.error(format!("a node is a level and {states} numbers")));
        }
        let level = line.parse(words[0], "a level", 1..=offsets.len() as u32)?;
        let child = |word: &&str| match word.parse::<u32>() {
            _ if level == 1 => line.parse(word, "a state", 0..=states - 1),
            Ok(node) if levels.get(node as usize) == Some(&(level - 1)) => Ok(node),
            _ => Err(line.error(format!("{} is no earlier node of level {}", quoted(word), level - 1))),
        };
        nodes.push(words[1..].iter().map(child).collect::<Result<_>>()?);
        levels.push(level);
    }
    let root = lines[lines.len() - 1];
    if levels.last() != Some(&(offsets.len() as u32)) {
        return Err(root.error(format!("the last node must be of level {}", offsets.len())));
    }
    let tree = Tree { offsets: offsets.into(), nodes };
    match tree.next_state(|_, _| 0) {
        0 => Ok((states as u16, Family::Tree(tree))),
        state => Err(fills_empty_space(root, state)),
    }
}
