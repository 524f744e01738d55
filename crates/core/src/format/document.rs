//! The view of the cells that every format's writer is given.

use std::cell::{Cell, RefCell};

use super::{
    header::{Header, Placement},
    room::{Order, Room},
    seal,
};
use crate::{
    cells::{Bitmap, Cells, Census, Digest, RunningCensus, Strip, Tree, tree::Side},
    error::{Error, Result},
    geometry::Rect,
};

/// Golly cuts longer lines, and takes the rest of a comment for cells.
const LONGEST_COMMENT: usize = 4000;

/// Readers take 64 MiB or 2,000,000 lines with no cell for an endless stream, so comments stay below that.
const MOST_COMMENT_BYTES: usize = 63 << 20;
const MOST_COMMENT_LINES: usize = 1_990_000;

/// Cells and their header, ready to be written.
pub struct Document<'a> {
    pub header: &'a Header,
    cells: &'a dyn Cells,
    region: Option<Rect>,
    /// The cells within the region, if they are kept as a tree.
    tree: Option<Tree>,
    /// These two are of the cells within the region. A tree's digest is taken only if it has to be flattened.
    pub bounds: Option<Rect>,
    digest: Cell<Option<Digest>>,
    /// Whether RLE, and macrocell from a tree, get a seal. PBM and PGM always do.
    pub is_sealed: bool,
    pub room: Room,
    /// These two are of the cells that a writer has been handed, in strips and in rectangles.
    strips_handed_out: Cell<Census>,
    rects_handed_out: RefCell<RunningCensus>,
    has_cut_comments: Cell<bool>,
}

impl<'a> Document<'a> {
    pub fn new(header: &'a Header, cells: &'a dyn Cells, region: Option<Rect>) -> Result<Self> {
        Self::within(Room::new(None, header.states()), header, cells, region)
    }

    pub fn within(room: Room, header: &'a Header, cells: &'a dyn Cells, region: Option<Rect>) -> Result<Self> {
        let tree =
            cells.tree()?.map(|tree| region.map_or_else(|| tree.clone(), |region| tree.cut(region, Side::Inside)));
        let (bounds, digest) = match &tree {
            Some(tree) => (tree.summary().bounds(), None),
            None => {
                let census = region.map_or_else(|| cells.census(), |region| census_of(cells, region, &room))?;
                (census.bounds, Some(census.digest))
            }
        };
        Ok(Self {
            header,
            cells,
            region,
            tree,
            bounds,
            digest: Cell::new(digest),
            is_sealed: false,
            room,
            strips_handed_out: Cell::default(),
            rects_handed_out: RefCell::default(),
            has_cut_comments: Cell::new(false),
        })
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref()
    }

    /// The same part of other cells.
    pub fn with_cells<'b>(&self, header: &'b Header, cells: &'b dyn Cells) -> Result<Document<'b>> {
        // With a region, the cells are counted within the room.
        let document = Document::within(self.room.clone(), header, cells, self.region.or(Some(Rect::PLANE)))?;
        Ok(Document { region: self.region, ..document })
    }

    /// Refuses a tree that is too vast to be flattened.
    pub fn digest(&self) -> Result<Digest> {
        let digest = self.digest.get().map_or_else(|| self.source().census().map(|census| census.digest), Ok)?;
        self.digest.set(Some(digest));
        Ok(digest)
    }

    pub fn source(&self) -> &dyn Cells {
        self.tree.as_ref().map_or(self.cells, |tree| tree)
    }

    /// A writer takes each cell once, either this way or by [`read`](Self::read).
    pub fn walk(&self, phase: i64, order: Order, mut visit: impl FnMut(&Strip) -> Result<()>) -> Result<()> {
        let Some(bounds) = self.bounds else { return Ok(()) };
        self.room.require_listing(self.tree.as_ref().map_or(0, |tree| tree.summary().tiles))?;
        self.room.walk(self.source(), bounds, phase, order, |strip| {
            self.strips_handed_out.set(with_strip(self.strips_handed_out.get(), strip));
            visit(strip)
        })
    }

    pub fn read(&self, rect: Rect) -> Result<Bitmap> {
        self.source().read(rect).inspect(|bitmap| self.rects_handed_out.borrow_mut().add(bitmap))
    }

    /// Runs a writer, and checks that the cells which it was handed are those that were counted. A device
    /// takes the census by itself, so a download that went wrong shows here, before it replaces a good file.
    pub fn checking(&self, write: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        self.strips_handed_out.take();
        self.rects_handed_out.take();
        self.digest()?;
        write(self)?;
        self.require_digest(self.rects_handed_out.take().finish()?.merged(self.strips_handed_out.take()).digest)
    }

    /// `found` is that of the cells which were written.
    pub fn require_digest(&self, found: Digest) -> Result<()> {
        let expected = self.digest()?;
        if found != expected {
            return Err(Error::device(format!(
                "the cells that came back from the engine have the digest {found}, not {expected}"
            )));
        }
        Ok(())
    }

    /// The live cells' box, or for a pattern with no position the frame by which a grid centres it.
    pub fn frame(&self) -> Option<Rect> {
        let Placement::Loose { width, height } = self.header.placement else { return self.bounds };
        let frame = Rect::new(0, 0, width, height).unwrap_or(Rect::spanning(0..1, 0..1));
        self.bounds.map(|bounds| bounds.union(frame))
    }

    /// What a format that spells out dead cells should show.
    pub fn board(&self) -> Option<Rect> {
        self.region.or(self.header.grid().filter(|_| self.header.placement == Placement::Fixed)).or(self.frame())
    }

    /// The name and the comments, each line with its prefix. No part of them can start a line of its own.
    pub fn described(&self, name_prefix: &str, comment_prefix: &str) -> String {
        let mut text = String::new();
        if let Some(name) = &self.header.name {
            push_wrapped(&mut text, &name.replace(ends_line, " "), name_prefix, comment_prefix);
        }
        for line in self.header.comments.iter().flat_map(|comment| comment.split(ends_line)) {
            push_wrapped(&mut text, line, comment_prefix, comment_prefix);
        }
        let line_ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let end = line_ends.take(MOST_COMMENT_LINES).take_while(|&end| end <= MOST_COMMENT_BYTES).last().unwrap_or(0);
        self.has_cut_comments.set(end < text.len());
        text.truncate(end);
        text
    }

    /// For after the writing.
    pub fn cut_comments_note(&self) -> Option<String> {
        let note = "a file cannot hold comments past 63 MiB or 1,990,000 lines, so the rest are dropped";
        self.has_cut_comments.get().then(|| note.into())
    }
}

fn with_strip(census: Census, strip: &Strip) -> Census {
    strip.bitmaps.iter().map(Census::of_bitmap).fold(census, Census::merged)
}

fn census_of(cells: &dyn Cells, region: Rect, room: &Room) -> Result<Census> {
    let mut census = Census::default();
    room.walk(cells, region, 0, Order::Squares, |strip| {
        census = with_strip(census, strip);
        Ok(())
    })?;
    Ok(census)
}

fn ends_line(character: char) -> bool {
    character.is_control() && character != '\t' || matches!(character, '\u{2028}' | '\u{2029}')
}

/// Appends `line` to `text`, as several if it is too long.
fn push_wrapped(text: &mut String, line: &str, first_prefix: &str, later_prefix: &str) {
    let mut prefix = first_prefix;
    let mut characters = line.chars();
    loop {
        let part: String = characters.by_ref().take(LONGEST_COMMENT).collect();
        // A blank keeps a comment from passing for a seal.
        let guard = if seal::resembles(&part) { " " } else { "" };
        text.push_str(format!("{prefix}{guard}{part}").trim_end());
        text.push('\n');
        if characters.as_str().is_empty() {
            return;
        }
        prefix = later_prefix;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(line: &str) -> String {
        let mut text = String::new();
        push_wrapped(&mut text, line, "#N ", "#C ");
        text
    }

    #[test]
    fn a_long_name_goes_on_as_a_comment() {
        let full = "é".repeat(LONGEST_COMMENT);
        assert_eq!(wrapped(""), "#N\n");
        assert_eq!(wrapped(&full), format!("#N {full}\n"));
        assert_eq!(wrapped(&format!("{full}x")), format!("#N {full}\n#C x\n"));
    }
}
