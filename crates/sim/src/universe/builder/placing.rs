//! Places patterns in a universe, each one rotated or flipped, advanced, and moved to its position.
//!
//! A pattern is handled as a quadtree, so a huge HashLife result is expanded only if the target engine needs tiles.

use gigalife_core::{
    Error, Message, Point, Rect, Result, Rule, Topology, Transform,
    cells::{CellSet, Tree},
    format::{Header, ReadOptions},
    geometry::Edges,
    memory,
};
use gigalife_cpu::{Snapshot, tiled};

use super::{Builder, FirstCells};
use crate::{
    Input, Pattern, Universe, block_on,
    universe::{GpuUse, Settings},
};

/// Where a placed pattern goes, and how it is transformed and advanced first.
#[derive(Clone, Copy)]
pub struct Position {
    pub corner: Point,
    pub transform: Transform,
    pub generations: u64,
}

pub(super) struct Placed {
    /// The name by which errors and notes refer to the pattern.
    name: String,
    pattern: Pattern,
    position: Position,
}

impl Builder {
    /// Adds a pattern on top of any other cells. The pattern is rotated or flipped, advanced alone on the plane under
    /// the universe's rule, and moved so that the top left of its bounding box is at `corner`. Its dead cells erase
    /// nothing, and its own position, grid and generation are ignored.
    ///
    /// The pattern wraps around a plain torus, and is refused if it crosses any other edge. Unless the
    /// [`rule`](Self::rule) is set, all patterns that name a rule must name the same one, which the universe adopts.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Simulation, Transform};
    ///
    /// let glider = Pattern::builtin("glider")?;
    /// let mut collision = Simulation::builder()
    ///     .place(glider.clone(), (0, 0), Transform::Identity, 0)
    ///     .place(glider, (10, 10), Transform::HalfTurn, 2)
    ///     .build()?;
    /// assert_eq!(collision.bounds()?, Some(gigalife::Rect::new(0, 0, 13, 13)?));
    /// collision.advance(100)?;
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn place(
        mut self,
        pattern: impl Into<Input>,
        corner: impl Into<Point>,
        transform: Transform,
        generations: u64,
    ) -> Self {
        self.pieces.push((pattern.into(), Position { corner: corner.into(), transform, generations }));
        self
    }

    /// Reads the patterns that were given to `place`. `invert` applies to them only if the initial cells are not from a
    /// file.
    pub(super) fn read_pieces(&mut self, options: &ReadOptions) -> Result<Vec<Placed>> {
        let starts_from_file = self.source.is_unread();
        if !starts_from_file && !self.pieces.iter().any(|(piece, _)| piece.is_unread()) {
            options.refuse_inverting()?;
        }
        let options = ReadOptions { has_grid: true, inverts: options.inverts && !starts_from_file, ..options.clone() };
        let read = |(piece, position): (Input, Position)| {
            let name = format!("{} at {}", piece.name(), position.corner);
            let pattern = piece.read(options.clone());
            Ok(Placed { pattern: pattern.map_err(|error| error.about(&name))?, name, position })
        };
        std::mem::take(&mut self.pieces).into_iter().map(read).collect()
    }

    /// The rule that the placed patterns name, if the initial cells name none. A rule such as LifeHistory takes
    /// precedence over a plain one.
    pub(super) fn rule_of_pieces(&self, pieces: &[Placed]) -> Option<Rule> {
        match &self.source {
            source if source.is_unread() => None,
            FirstCells::Input(Input::Pattern(pattern)) if pattern.rule().is_some() => None,
            _ => {
                pieces.iter().filter_map(|piece| piece.pattern.rule()).min_by_key(|rule| rule.without_marks().is_none())
            }
        }
    }
}

impl Placed {
    /// Writes this pattern into the universe. Set `overrules` if the user's rule is to win over the pattern's own.
    pub(super) async fn add_to(self, universe: &mut Universe, overrules: bool) -> Result<()> {
        let name = self.name.clone();
        let limit = memory::budget(universe.settings.tiled.memory_limit);
        // Each stage of placing gets only part of the memory limit, so an out-of-memory error is reworded to give the
        // whole limit. The GPU engine's error is kept, since it names a limit of the GPU's own.
        let restates = universe.gpu_plane().is_none();
        let with_whole_limit =
            |error: Error| if error.is_outgrown && restates { memory::outgrown(limit) } else { error };
        let notes = self.add(universe, overrules, limit).await.map_err(|error| with_whole_limit(error).about(&name))?;
        universe.notes.extend(notes.into_iter().map(|note| Message::from(format!("{name}: ")) + note));
        Ok(())
    }

    async fn add(self, universe: &mut Universe, overrules: bool, limit: u64) -> Result<Vec<Message>> {
        let (rule, Position { corner, transform, generations }) = (universe.rule(), self.position);
        let drops_marks = self.pattern.has_marks() && rule.states() == 2;
        let Pattern { header, mut cells, notes } = self.pattern;
        let mut notes = notes.messages().to_vec();
        let agrees = |own: Rule| own == rule || own.without_marks() == Some(rule) || rule.without_marks() == Some(own);
        if let Some(own) = header.rule.filter(|&own| !overrules && !agrees(own)) {
            return Err(Error::invalid(format!(
                "its rule is {own}, and the universe's is {rule}: set the rule to use"
            )));
        }
        let parity = header.generation % 2;
        if rule.alternates() && (parity + generations % 2) % 2 != universe.generation() % 2 {
            return Err(Error::invalid(format!(
                "under {rule} the background flashes, and the pattern's would be out of step with the universe's: \
                 advance it by one generation more or less"
            )));
        }
        if drops_marks {
            notes.push(format!("the marks are left out, since the rule is {rule}").into());
            cells = cells.odd_cells()?;
        }
        let mut tree = Tree::fetch_from(cells.as_cells(), limit).await?.turned(transform, limit)?;
        drop(cells);
        if generations > 0 {
            let header = Header { rule: Some(rule), generation: parity, ..Header::default() };
            tree = advanced(tree, header, generations, universe.settings.tiled, limit)?;
        }
        let Some(size) = tree.root_summary().bounds() else {
            notes.push("it has no cells, and adds nothing".into());
            return Ok(notes);
        };
        let target = Rect::new(corner.x, corner.y, size.width(), size.height())?;
        let corners = corners_on(universe.topology(), target)?;
        if universe.keeps_whole(&tree) {
            let joined = Tree::fetch_from(&*universe, limit).await?.overlaid(&tree.moved_to(corner, limit)?, limit)?;
            universe.restore(&Snapshot::Tree(joined), universe.generation()).await?;
            return Ok(notes);
        }
        universe.get_ready_for(&tree)?;
        for bitmap in tree.bitmaps().map(|bitmap| bitmap.moved(Point::new(-size.left, -size.top))) {
            for &corner in &corners {
                universe.add_bitmap(&bitmap.clone().moved(corner)).await?;
            }
        }
        Ok(notes)
    }
}

/// Advances a pattern on an otherwise empty plane. It is centred first, so that it has the most room to grow.
fn advanced(tree: Tree, header: Header, generations: u64, options: tiled::Options, limit: u64) -> Result<Tree> {
    let Some(size) = tree.root_summary().bounds() else { return Ok(tree) };
    let centred = tree.moved_to(Rect::centred(size.width() as i64, size.height() as i64).corner(), limit)?;
    let mut builder =
        Universe::builder().pattern(Pattern { header, cells: CellSet::Tree(centred), notes: Default::default() });
    // Half of the memory limit is kept for copying the result out of the engine.
    let tiled = tiled::Options { memory_limit: Some(limit / 2), ..options };
    builder.settings = Settings { tiled, gpu_use: GpuUse::Never, ..Settings::default() };
    let mut alone = builder.build()?;
    alone.advance(generations)?;
    block_on(Tree::fetch_from(&*alone, limit))
}

/// The positions at which to write a pattern so that it covers `target`. A pattern that wraps around a torus is written
/// at up to four positions, each clipped to the grid.
fn corners_on(topology: Topology, target: Rect) -> Result<Vec<Point>> {
    let extent = topology.extent();
    if target.width() > extent.width() || target.height() > extent.height() {
        let size = format!("{}x{}", target.width(), target.height());
        return Err(Error::invalid(format!("it is {size} cells, larger than the grid {topology}")));
    }
    if extent.covers(target) {
        return Ok(vec![target.corner()]);
    }
    let corner = topology.resolve(target.corner()).filter(|_| topology.edges() == Edges::Wrapped);
    let corner =
        corner.ok_or_else(|| Error::invalid(format!("it is {target}, and reaches off the grid, which is {extent}")))?;
    let [across, down] = topology.sides().map(|side| [Some(0), side.map(|side| -(side as i64))].into_iter().flatten());
    Ok(across.flat_map(|dx| down.clone().map(move |dy| corner.moved(dx, dy))).collect())
}
