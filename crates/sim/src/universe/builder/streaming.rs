//! Streams a pattern file of any size into an engine, without holding a second full copy.
//!
//! If a large file's header gives its position and rule, its cells go straight into the final engine. Otherwise they
//! are collected on a sparse plane, under the memory limit, and placed when the file has been read.

use std::path::Path;

use gigalife_core::{
    Error, Point, Rect, Result, Rule, Topology,
    cells::{AsyncCells, Bitmap, CellSet, Moved, OddCells},
    format::{Content, Header, Metadata, Reader, pass_on, stream},
};
use gigalife_cpu::Engine;

use super::{Builder, Load};
use crate::{Pattern, Universe, block_on, universe::Settings};

/// A file whose header declares at most this many cells is read into memory, not streamed.
const STREAMED_AREA: u128 = 1 << 26;

/// A stream is refused after this many consecutive 64-cell words that add no live cell, so that an endless input ends.
const MOST_REPEATS: usize = 2_000_000;

/// The universe that receives a file's cells as they are parsed.
struct Receiver {
    universe: Universe,
    offset: Point,
    /// The number of 64-cell words read since the last new live cell, which is limited so that an endless input ends.
    /// It is `None` if the file declares its size, and so cannot be endless.
    repeats: Option<usize>,
}

impl Receiver {
    async fn add(&mut self, bitmap: &Bitmap) -> Result<()> {
        let (placed, grid) = (bitmap.clone().moved(self.offset), self.universe.topology().extent());
        if !grid.covers(placed.rect())
            && let Some(stray) = placed.live_cells().find(|&cell| !grid.contains(cell))
        {
            return Err(Error::pattern(format!(
                "the cell at {stray} lies outside both the size in the header and the grid"
            )));
        }
        if let Some(repeats) = &mut self.repeats {
            let before = self.universe.fetch(placed.rect()).await?;
            let is_new = placed.live_words().any(|(start, word)| word & !before.word(start) != 0);
            *repeats = if is_new { 0 } else { *repeats + placed.live_words().count() };
            if *repeats > MOST_REPEATS {
                return Err(Error::limit("the input has repeated over 2,000,000 cells with no new live cell"));
            }
        }
        self.universe.add_bitmap(&placed).await
    }
}

impl Builder {
    pub(super) async fn read(&self, reader: Reader<'_>, name: &str, path: Option<&Path>) -> Result<Universe> {
        let named = |error: Error| error.about(name);
        let header = Header { rule: Some(reader.metadata.rule_in_use()), ..self.header_of(&reader.metadata) };
        let declared = reader.metadata.declared;
        let is_small = declared.is_some_and(|declared| declared.area() <= STREAMED_AREA)
            && (self.settings.cluster.is_none() || reader.metadata.raw_rows.is_none());
        let (mut metadata, body) = match reader {
            Reader { metadata, content: Content::Unread(body), .. } if !is_small => (metadata, body),
            reader => {
                let (metadata, cells) = reader.collect().map_err(named)?;
                return self
                    .load(&Pattern { header: self.header_of(&metadata), cells, notes: metadata.notes.into() })
                    .await;
            }
        };
        let offset = self.known_offset(&header, declared).filter(|_| metadata.is_rule_certain());
        let states = metadata.most_states();
        // `load` estimates the cells to come, for the choice of engine. On the plane, only a bitmap's declared size is
        // a guide to that, since a file in another format may be nearly empty.
        let is_grid = self.topology_for(&header).is_ok_and(|topology| topology.grid().is_some());
        let load = Load::of(declared.as_slice(), is_grid);
        let load = if is_grid || metadata.bitmap_size.is_some() { load } else { Load { cells: 0, ..load } };
        let start = async || -> Result<Receiver> {
            let universe = if offset.is_some() {
                self.start(&header, Some(load)).await
            } else {
                self.start_waiting_plane(states).await
            }?;
            Ok(Receiver { universe, offset: offset.unwrap_or_default(), repeats: declared.is_none().then_some(0) })
        };
        // A file that declares no size is usually small enough to be read whole. So an engine is started for it only
        // once the parser begins to hand over cells.
        let mut receiver = if declared.and(offset).is_some() { Some(start().await?) } else { None };
        if let Some(path) = path.filter(|_| offset == Some(Point::default()))
            && let Some(mut started) = receiver.take()
        {
            if started.universe.read_on_ranks(path, &metadata).map_err(named)? {
                return self.finish(started, true, metadata, name).await;
            }
            receiver = Some(started);
        }
        let is_bounded = receiver.as_ref().is_some_and(|receiver| receiver.universe.topology().grid().is_some());
        let mut sink = |bitmap: &Bitmap| match &mut receiver {
            Some(receiver) => block_on(receiver.add(bitmap)),
            None => block_on(receiver.insert(block_on(start())?).add(bitmap)),
        };
        let cells = stream(body, &mut metadata, &mut sink, is_bounded).map_err(named)?;
        let Some(mut receiver) = receiver else {
            let cells = metadata.finalise_set(CellSet::Tiles(cells)).map_err(named)?;
            return self
                .load(&Pattern { header: self.header_of(&metadata), cells, notes: metadata.notes.into() })
                .await;
        };
        pass_on(&cells, &mut |bitmap| block_on(receiver.add(bitmap))).map_err(named)?;
        self.finish(receiver, offset.is_some(), metadata, name).await
    }

    /// Returns the file's header. If the options ask for a grid but give no size, a bitmap's dimensions are used.
    fn header_of(&self, metadata: &Metadata) -> Header {
        let mut header = metadata.header.clone();
        if let Some((width, height)) = metadata.bitmap_size
            && header.grid().is_none()
            && self.topology_for(&header).is_err()
        {
            header.topology = Topology::torus(width, height).ok();
        }
        header
    }

    /// How far the file's cells must be moved to lie on the grid, if that is known early enough to stream them straight
    /// into the final engine.
    fn known_offset(&self, header: &Header, declared: Option<Rect>) -> Option<Point> {
        let Some(grid) = self.topology_for(header).ok()?.limits() else {
            // On the plane, only stream into an engine with a memory limit. The reference engine has none, so a huge
            // file would exhaust the memory.
            let abilities = self.settings.engine.abilities();
            let gives_way = self.settings.engine_is_preference && !abilities.takes_the_plane;
            return (abilities.is_sparse || gives_way).then(Point::default);
        };
        let offset = header.placement.offset_on(Some(grid));
        (self.may_block && grid.covers(declared?.moved(offset.x, offset.y))).then_some(offset)
    }

    /// Starts a sparse plane on which to collect a file's cells until their final place is known. It is never stepped,
    /// so any rule with enough states will do.
    async fn start_waiting_plane(&self, states: u16) -> Result<Universe> {
        let settings = Settings { engine: Engine::Sparse, cluster: None, ..self.settings.clone() };
        let rule = if states > 2 { format!("//{states}").parse()? } else { Rule::life() };
        Self { settings, rule: Some(rule), ..Self::default() }.start(&Header::default(), None).await
    }

    async fn finish(
        &self,
        receiver: Receiver,
        is_in_place: bool,
        mut metadata: Metadata,
        name: &str,
    ) -> Result<Universe> {
        let Receiver { mut universe, offset, .. } = receiver;
        let unmoved = Moved { cells: &universe, offset: Point::new(-offset.x, -offset.y) };
        let is_reduced_to_parity = metadata.finalise(&unmoved).await.map_err(|error| error.about(name))?;
        // A line in the middle of the file may have changed the rule or the grid, so the header is worked out again.
        let header = self.header_of(&metadata);
        let (rule, topology) = (header.rule.unwrap_or_default(), self.topology_for(&header)?);
        if !is_in_place || is_reduced_to_parity || (rule, topology) != (universe.rule(), universe.topology()) {
            let cells: &dyn AsyncCells = if is_reduced_to_parity { &OddCells(&unmoved) } else { &unmoved };
            return self.start_with(&header, cells, cells.fetch_summary().await?.bounds, metadata.notes).await;
        }
        universe.header.name = header.name;
        universe.header.comments = header.comments;
        universe.notes.prepend(metadata.notes);
        Ok(universe)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_add_up_until_a_cell_is_new() {
        let universe = block_on(Builder::default().start_waiting_plane(2)).unwrap();
        let mut receiver = Receiver { universe, offset: Point::default(), repeats: Some(MOST_REPEATS) };
        let column = Bitmap::from_fn(Rect::spanning(0..1, 0..3), |_| true);
        block_on(receiver.add(&column)).unwrap();
        block_on(receiver.add(&column)).unwrap();
        assert_eq!(receiver.repeats, Some(3));
        receiver.repeats = Some(MOST_REPEATS - 2);
        assert!(block_on(receiver.add(&column)).unwrap_err().to_string().contains("repeated"));
    }
}
