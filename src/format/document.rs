//! The view of the cells that every format's writer is given.

use super::{
    header::{Header, Placement},
    seal,
};
use crate::{
    cells::{Cells, Census, Strip, strips},
    error::Result,
    geometry::Rect,
};

/// Golly cuts longer lines, and takes the rest of a comment for cells.
const LONGEST_COMMENT: usize = 4000;

/// Cells and their header, ready to be written.
pub struct Document<'a> {
    pub header: &'a Header,
    pub cells: &'a dyn Cells,
    region: Option<Rect>,
    /// Of the cells within the region.
    pub census: Census,
    /// Whether RLE gets a seal. PBM always does.
    pub is_sealed: bool,
}

impl<'a> Document<'a> {
    pub fn new(header: &'a Header, cells: &'a dyn Cells, region: Option<Rect>) -> Result<Self> {
        let census = region.map_or_else(|| cells.census(), |region| Census::of_region(cells, region))?;
        Ok(Self { header, cells, region, census, is_sealed: false })
    }

    pub fn strips(&self, phase: i64) -> impl Iterator<Item = Result<Strip>> {
        self.census.bounds.into_iter().flat_map(move |bounds| strips(self.cells, bounds, phase))
    }

    /// The live cells' box, or for a pattern with no position the frame by which a grid centres it.
    pub fn frame(&self) -> Option<Rect> {
        let Placement::Loose { width, height } = self.header.placement else { return self.census.bounds };
        let frame = Rect::new(0, 0, width, height).unwrap_or(Rect::spanning(0..1, 0..1));
        self.census.bounds.map(|bounds| bounds.union(frame))
    }

    /// What a format that spells out dead cells should show, if that is not too much.
    pub fn board(&self) -> Option<Rect> {
        self.region.or(self.header.grid().filter(|_| self.header.placement == Placement::Fixed)).or(self.frame())
    }

    /// The name and the comments, each line with its prefix. No part of them can start a line of its own.
    pub fn described(&self, name_prefix: &str, comment_prefix: &str) -> String {
        let ends_line = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
        let name = self.header.name.iter().map(|name| (name_prefix, name.replace(ends_line, " ")));
        let comments = self
            .header
            .comments
            .iter()
            .flat_map(|comment| comment.split(ends_line))
            .map(|line| (comment_prefix, line.to_owned()));
        let mut text = String::new();
        for (mut prefix, line) in name.chain(comments) {
            let characters: Vec<char> = line.chars().collect();
            for part in characters.chunks(LONGEST_COMMENT).chain(characters.is_empty().then_some(&[][..])) {
                let part: String = part.iter().collect();
                // A blank keeps a comment from passing for a seal.
                text += format!("{prefix}{}{part}", if seal::resembles(&part) { " " } else { "" }).trim_end();
                text.push('\n');
                prefix = comment_prefix;
            }
        }
        text
    }
}
