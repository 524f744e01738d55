//! The input to every format's writer: the cells to save, and their header.

use std::cell::{Cell, RefCell};

use super::{
    budget::{Order, SaveBudget},
    header::{Header, Placement},
    seal,
};
use crate::{
    cells::{AsyncCells, Bitmap, Digest, RunningSummary, Strip, Summary, Tree, tree::Side},
    error::{Error, Result},
    geometry::Rect,
};

/// Comments are wrapped at this many characters, because Golly splits very long lines and reads the remainder as cells.
const LONGEST_COMMENT: usize = 4000;

/// Written comments are capped, because the readers refuse 64 MiB or 2,000,000 lines without a cell as an endless
/// stream.
const MOST_COMMENT_BYTES: usize = 63 << 20;
const MOST_COMMENT_LINES: usize = 1_990_000;

/// Cells and their header, ready to be written.
pub struct Document<'a> {
    pub header: &'a Header,
    cells: &'a dyn AsyncCells,
    region: Option<Rect>,
    /// The cells to save as a quadtree, cut to `region`. This is `None` unless `cells` stores a quadtree.
    tree: Option<Tree>,
    /// The bounding box of the live cells to save, or `None` if there are none.
    pub bounds: Option<Rect>,
    digest: Cell<Option<Digest>>,
    /// Whether an RLE file, or a macrocell file written from a quadtree, gets a checksum line. PBM and PGM files always
    /// get one.
    pub is_sealed: bool,
    pub budget: SaveBudget,
    /// The population, bounds and digest of the cells that the format's writer has fetched so far, through `walk` and
    /// through `read`. After writing, their digest is compared with the engine's own, to catch a faulty download from
    /// the GPU.
    written_strips: Cell<Summary>,
    written_rects: RefCell<RunningSummary>,
    has_cut_comments: Cell<bool>,
}

impl<'a> Document<'a> {
    pub async fn new(header: &'a Header, cells: &'a dyn AsyncCells, region: Option<Rect>) -> Result<Self> {
        Self::within(SaveBudget::new(None, header.states()), header, cells, region).await
    }

    pub async fn within(
        budget: SaveBudget,
        header: &'a Header,
        cells: &'a dyn AsyncCells,
        region: Option<Rect>,
    ) -> Result<Self> {
        let tree = cells
            .fetch_tree()
            .await?
            .map(|tree| region.map_or_else(|| tree.clone(), |region| tree.cut(region, Side::Inside)));
        let (bounds, digest) = match &tree {
            Some(tree) => (tree.root_summary().bounds(), None),
            None => {
                let summary = match region {
                    Some(region) => summary_of(cells, region, &budget).await?,
                    None => cells.fetch_summary().await?,
                };
                (summary.bounds, Some(summary.digest))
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
            budget,
            written_strips: Cell::default(),
            written_rects: RefCell::default(),
            has_cut_comments: Cell::new(false),
        })
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref()
    }

    /// Creates a document for the same region of different cells.
    pub async fn with_cells<'b>(&self, header: &'b Header, cells: &'b dyn AsyncCells) -> Result<Document<'b>> {
        // The whole plane is passed as the region if there is none. Given a region, `Document::within` computes the
        // population and bounds 64 rows at a time, and so stays within the memory that a save may use.
        let document = Document::within(self.budget.clone(), header, cells, self.region.or(Some(Rect::PLANE))).await?;
        Ok(Document { region: self.region, ..document })
    }

    /// The digest of the cells to save. Fails for a quadtree with too many cells to visit.
    pub async fn digest(&self) -> Result<Digest> {
        let digest = match self.digest.get() {
            Some(digest) => digest,
            None => self.source().fetch_summary().await?.digest,
        };
        self.digest.set(Some(digest));
        Ok(digest)
    }

    pub fn source(&self) -> &dyn AsyncCells {
        self.tree.as_ref().map_or(self.cells, |tree| tree)
    }

    /// Visits the cells in strips, from the top down. A writer must get each cell exactly once, either from here or
    /// from [`read`](Self::read).
    pub async fn walk(&self, phase: i64, order: Order, mut visit: impl FnMut(&Strip) -> Result<()>) -> Result<()> {
        let Some(bounds) = self.bounds else { return Ok(()) };
        self.budget.require_listing(self.tree.as_ref().map_or(0, |tree| tree.root_summary().tiles))?;
        self.budget
            .walk(self.source(), bounds, phase, order, |strip| {
                self.written_strips.set(with_strip(self.written_strips.get(), strip));
                visit(strip)
            })
            .await
    }

    pub async fn read(&self, rect: Rect) -> Result<Bitmap> {
        self.source().fetch(rect).await.inspect(|bitmap| self.written_rects.borrow_mut().add(bitmap))
    }

    /// Runs a writer, then checks that the cells it was given have the expected digest. A GPU computes that digest on
    /// the device, so a faulty download is caught before it replaces a good file.
    pub async fn check_writer(&self, write: impl Future<Output = Result<()>>) -> Result<()> {
        self.written_strips.take();
        self.written_rects.take();
        self.digest().await?;
        write.await?;
        self.require_digest(self.written_rects.take().finish()?.merged(self.written_strips.take()).digest).await
    }

    /// Fails unless `found`, the digest of the cells that were written, matches the engine's digest.
    pub async fn require_digest(&self, found: Digest) -> Result<()> {
        let expected = self.digest().await?;
        if found != expected {
            return Err(Error::device(format!(
                "the cells that came back from the engine have the digest {found}, not {expected}"
            )));
        }
        Ok(())
    }

    /// The bounding box of the live cells. If the pattern has no position, the box is extended to the width and height
    /// that its file declared, because that size determines how the pattern is centred on a grid.
    pub fn frame(&self) -> Option<Rect> {
        let Placement::Unpositioned { width, height } = self.header.placement else { return self.bounds };
        let frame = Rect::new(0, 0, width, height).unwrap_or(Rect::spanning(0..1, 0..1));
        self.bounds.map(|bounds| bounds.union(frame))
    }

    /// The rectangle to write in a format that stores every cell, such as PBM. It is the region that the user chose, or
    /// else the grid, or else the box around the pattern.
    pub fn dense_rect(&self) -> Option<Rect> {
        self.region.or(self.header.grid().filter(|_| self.header.placement == Placement::Fixed)).or(self.frame())
    }

    /// Formats the name and the comments as prefixed lines. Line breaks inside them cannot produce a line without a
    /// prefix.
    pub fn comment_lines(&self, name_prefix: &str, comment_prefix: &str) -> String {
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

    /// Returns a warning if some comments were dropped because they were too long. Call this after writing the file.
    pub fn cut_comments_note(&self) -> Option<String> {
        let note = "a file cannot hold comments past 63 MiB or 1,990,000 lines, so the rest are dropped";
        self.has_cut_comments.get().then(|| note.into())
    }
}

fn with_strip(summary: Summary, strip: &Strip) -> Summary {
    strip.bitmaps.iter().map(Summary::of_bitmap).fold(summary, Summary::merged)
}

async fn summary_of(cells: &dyn AsyncCells, region: Rect, budget: &SaveBudget) -> Result<Summary> {
    let mut summary = Summary::default();
    budget
        .walk(cells, region, 0, Order::Squares, |strip| {
            summary = with_strip(summary, strip);
            Ok(())
        })
        .await?;
    Ok(summary)
}

fn ends_line(character: char) -> bool {
    character.is_control() && character != '\t' || matches!(character, '\u{2028}' | '\u{2029}')
}

/// Appends a prefixed comment line to `text`, wrapping it if it is too long.
fn push_wrapped(text: &mut String, line: &str, first_prefix: &str, later_prefix: &str) {
    let mut prefix = first_prefix;
    let mut characters = line.chars();
    loop {
        let part: String = characters.by_ref().take(LONGEST_COMMENT).collect();
        // If a user's comment looks like the checksum line that gigalife writes, a space is put in front of it, so that
        // it is not taken for a checksum when the file is read back.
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
