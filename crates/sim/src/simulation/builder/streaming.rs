//! Loads a file of any size, with no whole copy of it on the way.
//!
//! A large file's cells go straight to their place if its header says where that is, and under which rule. If
//! not, they wait on the sparse engine's plane, under its memory limit, and are placed once all are known.

use std::path::Path;

use gigalife_core::{
    Error, Point, Rect, Result, Rule, Topology,
    cells::{Bitmap, CellSet, Cells, Moved, OddCells},
    format::{Content, Header, Metadata, Reader, pass_on, stream},
};
use gigalife_cpu::Engine;

use super::Builder;
use crate::{Pattern, Simulation, simulation::Settings};

/// A file that declares no more cells than this is read whole.
const STREAMED_AREA: u128 = 1 << 26;

/// Words of cells in a row that may all be alive already. A reader notices repeats only within a batch.
const MOST_REPEATS: usize = 2_000_000;

/// The engine that a file's cells go to.
struct Receiver {
    simulation: Simulation,
    offset: Point,
    /// Words since the last new cell. They are counted in files of no declared size, which can go back.
    repeats: Option<usize>,
}

impl Receiver {
    fn add(&mut self, bitmap: &Bitmap) -> Result<()> {
        let (placed, grid) = (bitmap.clone().moved(self.offset), self.simulation.topology().extent());
        if !grid.covers(placed.rect())
            && let Some(stray) = placed.live_cells().find(|&cell| !grid.contains(cell))
        {
            return Err(Error::pattern(format!(
                "the cell at {stray} lies outside both the size in the header and the grid"
            )));
        }
        if let Some(repeats) = &mut self.repeats {
            let before = self.simulation.read(placed.rect())?;
            let is_new = placed.live_words().any(|(start, word)| word & !before.word(start) != 0);
            *repeats = if is_new { 0 } else { *repeats + placed.live_words().count() };
            if *repeats > MOST_REPEATS {
                return Err(Error::limit("the input has repeated 2,000,000 cells with no new live cell"));
            }
        }
        self.simulation.add_bitmap(&placed)
    }
}

impl Builder {
    pub(super) fn read(&self, reader: Reader, name: &str, path: Option<&Path>) -> Result<Simulation> {
        let named = |error: Error| error.about(name);
        let header = Header { rule: Some(reader.metadata.rule_in_use()), ..self.header_of(&reader.metadata) };
        let declared = reader.metadata.declared;
        let is_small = declared.is_some_and(|declared| declared.area() <= STREAMED_AREA)
            && (self.settings.cluster.is_none() || reader.metadata.raw_rows.is_none());
        let (mut metadata, body) = match reader {
            Reader { metadata, content: Content::Unread(body), .. } if !is_small => (metadata, body),
            reader => {
                let (metadata, cells) = reader.collect().map_err(named)?;
                return self.load(&Pattern { header: self.header_of(&metadata), cells, notes: metadata.notes });
            }
        };
        let offset = self.known_offset(&header, declared).filter(|_| metadata.is_rule_certain());
        let states = metadata.most_states();
        let start = || -> Result<Receiver> {
            let simulation = if offset.is_some() { self.start(&header) } else { self.start_waiting_plane(states) }?;
            Ok(Receiver { simulation, offset: offset.unwrap_or_default(), repeats: declared.is_none().then_some(0) })
        };
        // A file of no declared size is most likely small, and then needs no receiver.
        let mut receiver = declared.and(offset).map(|_| start()).transpose()?;
        if let Some(path) = path.filter(|_| offset == Some(Point::default()))
            && let Some(mut started) = receiver.take()
        {
            if started.simulation.read_on_ranks(path, &metadata).map_err(named)? {
                return self.finish(started, true, metadata, name);
            }
            receiver = Some(started);
        }
        let is_bounded = receiver.as_ref().is_some_and(|receiver| receiver.simulation.topology().grid().is_some());
        let mut sink = |bitmap: &Bitmap| match &mut receiver {
            Some(receiver) => receiver.add(bitmap),
            None => receiver.insert(start()?).add(bitmap),
        };
        let cells = stream(body, &mut metadata, &mut sink, is_bounded).map_err(named)?;
        let Some(mut receiver) = receiver else {
            let cells = metadata.settle_set(CellSet::Tiles(cells)).map_err(named)?;
            return self.load(&Pattern { header: self.header_of(&metadata), cells, notes: metadata.notes });
        };
        pass_on(&cells, &mut |bitmap| receiver.add(bitmap)).map_err(named)?;
        self.finish(receiver, offset.is_some(), metadata, name)
    }

    /// A file's header, with a bitmap's size for a grid if the options ask for one and give no size.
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

    /// How far the cells move, if they can go straight into the engine that will run them.
    fn known_offset(&self, header: &Header, declared: Option<Rect>) -> Option<Point> {
        let Some(grid) = self.topology_for(header).ok()?.limits() else {
            // The reference engine has no memory limit to end an endless stream.
            let gives_way = |engine: Engine| self.settings.engine_is_preference && !engine.abilities().takes_the_plane;
            let is_sparse = self.settings.engine.is_none_or(|engine| engine.abilities().is_sparse || gives_way(engine));
            return is_sparse.then(Point::default);
        };
        let offset = header.placement.offset_on(Some(grid));
        grid.covers(declared?.moved(offset.x, offset.y)).then_some(offset)
    }

    /// It is never stepped, so any rule with enough states will do.
    fn start_waiting_plane(&self, states: u16) -> Result<Simulation> {
        let settings = Settings { engine: Some(Engine::Sparse), cluster: None, ..self.settings.clone() };
        let rule = if states > 2 { format!("//{states}").parse()? } else { Rule::life() };
        Self { settings, rule: Some(rule), ..Self::default() }.start(&Header::default())
    }

    fn finish(&self, receiver: Receiver, is_in_place: bool, mut metadata: Metadata, name: &str) -> Result<Simulation> {
        let Receiver { mut simulation, offset, .. } = receiver;
        let unmoved = Moved { cells: &simulation, offset: Point::new(-offset.x, -offset.y) };
        let is_by_parity = metadata.settle(&unmoved).map_err(|error| error.about(name))?;
        // A line among the cells may have changed the rule or the grid.
        let header = self.header_of(&metadata);
        let (rule, topology) = (header.rule.unwrap_or_default(), self.topology_for(&header)?);
        if !is_in_place || is_by_parity || (rule, topology) != (simulation.rule(), simulation.topology()) {
            let cells: &dyn Cells = if is_by_parity { &OddCells(&unmoved) } else { &unmoved };
            return self.start_with(&header, cells, cells.census()?.bounds, metadata.notes);
        }
        simulation.header.name = header.name;
        simulation.header.comments = header.comments;
        simulation.notes.splice(0..0, metadata.notes);
        Ok(simulation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_add_up_until_a_cell_is_new() {
        let simulation = Builder::default().start_waiting_plane(2).unwrap();
        let mut receiver = Receiver { simulation, offset: Point::default(), repeats: Some(MOST_REPEATS) };
        let column = Bitmap::from_fn(Rect::spanning(0..1, 0..3), |_| true);
        receiver.add(&column).unwrap();
        receiver.add(&column).unwrap();
        assert_eq!(receiver.repeats, Some(3));
        receiver.repeats = Some(MOST_REPEATS - 2);
        assert!(receiver.add(&column).unwrap_err().to_string().contains("repeated"));
    }
}
