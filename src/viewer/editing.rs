//! The tools: drawing, selecting, the floating pattern, and what can be done to a selection.

use super::{Action, Request, Tool, Transform, Viewer};
use crate::{
    Error, Format, Pattern, Point, Rect, Result,
    cells::{Bitmap, Cells, Soup, Tiles, occupied_strips},
    format::{Document, Header, Placement},
    memory,
    numbers::grouped,
    picture::Pixel,
    simulation::timeline::{Paint, Patch},
};

/// Live cells that can be copied, pasted, flipped or rotated at once.
const MOST_MOVED: u64 = 50_000_000;

enum Drag {
    Panning,
    /// The last position, and whether cells come to life or die.
    Drawing {
        last: Point,
        alive: bool,
    },
    Selecting {
        anchor: Point,
    },
}

/// A pattern that follows the pointer until it is put down.
pub struct Floating {
    pub cells: Tiles,
    pub rect: Rect,
}

pub struct Editor {
    pub tool: Tool,
    pub pointer: Option<Pixel>,
    pub selection: Option<Rect>,
    pub floating: Option<Floating>,
    drag: Option<Drag>,
    /// Makes each random fill differ from the last.
    fills: u64,
}

impl Editor {
    pub fn new() -> Self {
        Self { tool: Tool::Pan, pointer: None, selection: None, floating: None, drag: None, fills: 0 }
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self.drag, Some(Drag::Drawing { .. }))
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn grab(&mut self) {
        self.drag = Some(Drag::Panning);
    }

    pub fn release(&mut self) {
        self.drag = None;
    }
}

/// Every position from one to the other, each touching the last.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let steps = (to.x - from.x).abs().max((to.y - from.y).abs()).max(1);
    let along = move |distance: i64, step: i64| (2 * distance * step + steps).div_euclid(2 * steps);
    (0..=steps).map(move |step| from.moved(along(to.x - from.x, step), along(to.y - from.y, step)))
}

impl Transform {
    /// The cells of a rectangle, and the rectangle, turned about its middle.
    fn apply(self, cells: &Tiles, rect: Rect) -> (Tiles, Rect) {
        let (width, height) = (rect.width() as i64, rect.height() as i64);
        let turned = match self {
            Self::FlipLeftRight | Self::FlipTopBottom => rect,
            // Dividing towards zero makes two quarter turns come back to the same rectangle.
            _ => Rect::spanning(0..height, 0..width)
                .moved(rect.left + (width - height) / 2, rect.top + (height - width) / 2),
        };
        let place = |cell: Point| {
            let (x, y) = (cell.x - rect.left, cell.y - rect.top);
            let (x, y) = match self {
                Self::FlipLeftRight => (width - 1 - x, y),
                Self::FlipTopBottom => (x, height - 1 - y),
                Self::Clockwise => (height - 1 - y, x),
                Self::Anticlockwise => (y, width - 1 - x),
            };
            turned.corner().moved(x, y)
        };
        (cells.live_cells().map(place).collect(), turned)
    }
}

impl Viewer {
    /// How far the floating pattern is from its own coordinates, with its middle under the pointer.
    pub fn floating_offset(&self) -> Option<Point> {
        let rect = self.editor.floating.as_ref()?.rect;
        let middle = self
            .sight
            .camera
            .position_at(self.editor.pointer.unwrap_or(self.sight.camera.size().map(|side| (side / 2).into())));
        Some(Point::new(middle.x - rect.width() as i64 / 2 - rect.left, middle.y - rect.height() as i64 / 2 - rect.top))
    }

    pub(super) fn press(&mut self) -> Result<()> {
        let Some(pixel) = self.editor.pointer else { return Ok(()) };
        if self.editor.floating.is_some() {
            return self.put_down();
        }
        let camera = self.sight.camera;
        let position = camera.position_at(pixel);
        match (self.editor.tool, camera.cell_at(position)) {
            (Tool::Pan, _) => self.editor.grab(),
            (Tool::Select, _) => {
                (self.editor.selection, self.editor.drag) = (None, Some(Drag::Selecting { anchor: position }))
            }
            (Tool::Draw, _) if camera.zoom() < 0 => {
                return Err(Error::invalid("zoom in to draw: a pixel is more than one cell"));
            }
            (Tool::Draw, None) => {}
            (Tool::Draw, Some(cell)) => {
                let alive = !self.simulation.is_alive(cell)?;
                self.paint(&[cell].into_iter().collect(), alive, false)?;
                self.editor.drag = Some(Drag::Drawing { last: position, alive });
            }
        }
        Ok(())
    }

    pub(super) fn point(&mut self, pixel: Option<Pixel>) -> Result<()> {
        let before = std::mem::replace(&mut self.editor.pointer, pixel);
        let Some((before, pixel)) = before.zip(pixel) else { return Ok(()) };
        let camera = self.sight.camera;
        let position = camera.position_at(pixel);
        match &mut self.editor.drag {
            None => {}
            Some(Drag::Panning) => self.act(Action::Pan([before[0] - pixel[0], before[1] - pixel[1]])),
            Some(Drag::Drawing { last, alive }) => {
                let (from, alive) = (std::mem::replace(last, position), *alive);
                // A zoom or a jump of the camera in mid-stroke lifts the pen.
                if from != position && from == camera.position_at(before) && camera.zoom() >= 0 {
                    self.paint(
                        &line(from, position).filter_map(|position| camera.cell_at(position)).collect(),
                        alive,
                        true,
                    )?;
                }
            }
            Some(Drag::Selecting { anchor }) => {
                // On a torus the drag may have begun in any copy of the grid.
                let home = camera.cell_at(*anchor).unwrap_or(*anchor);
                let block = |corner: Point| {
                    Rect::spanning(0..1 << camera.level(), 0..1 << camera.level()).moved(corner.x, corner.y)
                };
                let dragged = block(*anchor).union(block(position)).moved(home.x - anchor.x, home.y - anchor.y);
                self.editor.selection = dragged.intersection(self.simulation.topology().extent());
            }
        }
        Ok(())
    }

    fn edit(&mut self, patches: Vec<Patch>, continues: bool) -> Result<()> {
        // An edit on the way to another generation would be overtaken by it, so the journey ends here.
        (self.check, self.seeking) = (None, None);
        self.sight.cells_changed(false);
        self.timeline.edit(&mut self.simulation, patches, continues)?;
        self.has_unsaved_edits = true;
        Ok(())
    }

    /// Brings these cells to life or kills them, and leaves the others.
    fn paint(&mut self, cells: &Tiles, alive: bool, continues: bool) -> Result<()> {
        let extent = self.simulation.topology().extent();
        let rects: Vec<Rect> = occupied_strips(cells.occupied(), extent, 0)
            .into_iter()
            .flat_map(|(_, rects)| rects)
            .filter_map(|rect| rect.intersection(extent))
            .collect();
        let patch = |before: Bitmap| {
            let (rect, brush) = (before.rect(), cells.read(before.rect())?);
            let after = Bitmap::from_words(rect, |at| {
                if alive { before.word(at) | brush.word(at) } else { before.word(at) & !brush.word(at) }
            });
            Ok(Patch { rect, paint: Paint::Bitmap(after) })
        };
        let patches = self.simulation.read_all(&rects)?.into_iter().map(patch).collect::<Result<_>>()?;
        self.edit(patches, continues)
    }

    pub(super) fn float(&mut self, pattern: Pattern) -> Result<()> {
        let rect = pattern.bounds().ok_or_else(|| Error::invalid("there is no live cell to paste"))?;
        require_movable(pattern.population())?;
        // This refuses what is larger than the grid.
        Placement::Fixed.fitting_offset(Some(rect), self.simulation.topology().grid(), &mut Vec::new())?;
        let rule = pattern
            .rule()
            .filter(|&rule| rule != self.simulation.rule())
            .map(|rule| format!(" It was made for {rule}."));
        let notes: String = pattern.notes().iter().map(|note| format!(" Note: {note}.")).collect();
        self.say(format!(
            "Click to place it. X, Y, < and > turn it, and Escape drops it.{}{notes}",
            rule.unwrap_or_default()
        ));
        self.editor.floating = Some(Floating { cells: pattern.cells, rect });
        Ok(())
    }

    fn put_down(&mut self) -> Result<()> {
        let Some((floating, offset)) = self.editor.floating.as_ref().zip(self.floating_offset()) else { return Ok(()) };
        let placed = |cell: Point| self.sight.camera.cell_at(cell.moved(offset.x, offset.y));
        let cells: Option<Tiles> = floating.cells.live_cells().map(placed).collect();
        self.paint(&cells.ok_or_else(|| Error::invalid("the pattern would reach off the grid there"))?, true, false)?;
        (self.editor.floating, self.message) = (None, None);
        Ok(())
    }

    fn selection(&self) -> Result<Rect> {
        self.editor
            .selection
            .ok_or_else(|| Error::invalid("nothing is selected: drag with the Select tool (F4), or press Ctrl+A"))
    }

    fn selected_cells(&self) -> Result<Tiles> {
        let (mut cells, mut population) = (Tiles::default(), 0);
        for strip in crate::cells::strips(&self.simulation, self.selection()?, 0) {
            let strip = strip?;
            population += strip.live_words().map(|(_, word)| u64::from(word.count_ones())).sum::<u64>();
            require_movable(population)?;
            strip.bitmaps.iter().for_each(|bitmap| cells.or_bitmap(bitmap));
        }
        Ok(cells)
    }

    pub(super) fn copy(&mut self) -> Result<()> {
        let (rect, cells) = (self.selection()?, self.selected_cells()?);
        let bounds = cells.bounds().unwrap_or(rect);
        let header = Header {
            rule: Some(self.simulation.rule()),
            placement: Placement::Loose { width: 0, height: 0 },
            ..Header::default()
        };
        let moved = crate::cells::Moved { cells: &cells, offset: Point::new(-bounds.left, -bounds.top) };
        let mut text = Vec::new();
        Document::new(&header, &moved, None)?.write(Format::Rle, &mut text)?;
        self.requests.push(Request::SetClipboard(String::from_utf8_lossy(&text).into_owned()));
        self.say(format!("Copied {} cells as RLE.", grouped(cells.count())));
        Ok(())
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        self.edit(vec![Patch { rect: self.selection()?, paint: Paint::Cells(Tiles::default()) }], false)
    }

    pub(super) fn random_fill(&mut self) -> Result<()> {
        let (rect, (density, seed)) = (self.selection()?, self.form.soup()?);
        if self.simulation.engine().abilities().is_sparse {
            memory::require(rect.area() / 2 + 256 * u128::from(rect.height()), &format!("filling {rect}"))?;
        }
        self.editor.fills += 1;
        self.edit(
            vec![Patch { rect, paint: Paint::Soup(Soup::new(density, seed.wrapping_add(self.editor.fills))?) }],
            false,
        )
    }

    /// Turns the floating pattern, or else the selection.
    pub(super) fn transform(&mut self, transform: Transform) -> Result<()> {
        if let Some(floating) = &mut self.editor.floating {
            (floating.cells, floating.rect) = transform.apply(&floating.cells, floating.rect);
            return Ok(());
        }
        let rect = self.selection()?;
        let (cells, turned) = transform.apply(&self.selected_cells()?, rect);
        self.simulation.require_on_grid(turned).map_err(|error| error.about("cannot rotate"))?;
        self.edit(
            vec![
                Patch { rect, paint: Paint::Cells(Tiles::default()) },
                Patch { rect: turned, paint: Paint::Cells(cells) },
            ],
            false,
        )?;
        self.editor.selection = Some(turned);
        Ok(())
    }
}

fn require_movable(population: u64) -> Result<()> {
    if population > MOST_MOVED {
        return Err(Error::limit(format!(
            "at most {} live cells can be copied, pasted or turned at once",
            grouped(MOST_MOVED)
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{
        sync::{
            Arc,
            atomic::{AtomicUsize, Ordering},
        },
        time::Instant,
    };

    use super::{Action, Viewer};
    use crate::{
        Pattern, Rect, Result, Simulation,
        cells::{Bitmap, Cells, Raster},
        engine::{HostEngine, Layout, OnHost, Snapshot, tiled::TiledEngine},
    };

    /// Counts the occupied rectangles that it is made to list, which is work in proportion to the whole universe.
    struct Counting(TiledEngine, Arc<AtomicUsize>);

    impl Cells for Counting {
        fn occupied(&self) -> Vec<Rect> {
            let rects = self.0.occupied();
            self.1.fetch_add(rects.len(), Ordering::Relaxed);
            rects
        }

        fn read(&self, rect: Rect) -> Result<Bitmap> {
            self.0.read(rect)
        }
    }

    impl HostEngine for Counting {
        fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64> {
            self.0.advance_some(generation, limit)
        }

        fn count_into(&self, raster: &mut Raster) -> Result<()> {
            self.0.count_into(raster)
        }

        fn layout(&self) -> Layout {
            self.0.layout()
        }

        fn snapshot(&self) -> Result<Snapshot> {
            self.0.snapshot()
        }

        fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
            self.0.write(bitmap)
        }

        fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
            self.0.restore(snapshot)
        }
    }

    const BLOCKS: usize = 1000;

    fn counted_plane() -> (Simulation, Arc<AtomicUsize>) {
        let mut simulation = Simulation::builder().build().unwrap();
        let engine = TiledEngine::new(simulation.rule(), simulation.topology(), true, Default::default()).unwrap();
        let listed = Arc::default();
        simulation.wrap_stepper(|_| Box::new(OnHost::new(Counting(engine, Arc::clone(&listed)))));
        (simulation, listed)
    }

    fn diagonal_of_blocks() -> impl Iterator<Item = (i64, i64)> {
        (0..BLOCKS as i64).flat_map(|i| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (1000 * i + x, 1000 * i + y)))
    }

    #[test]
    fn a_scattered_paste_takes_linear_work() {
        let (simulation, listed) = counted_plane();
        let mut viewer = Viewer::new(simulation, None).unwrap();
        viewer.float(Pattern::from_cells(diagonal_of_blocks()).unwrap()).unwrap();
        viewer.act(Action::Point(Some([0, 0])));
        for (action, blocks) in [
            (Action::GoTo(1), 0),
            (Action::Press, BLOCKS),
            (Action::Undo, 0),
            (Action::Redo, BLOCKS),
            (Action::StepBack, 0),
            (Action::Step, BLOCKS),
        ] {
            viewer.act(action.clone());
            while viewer.tick(Instant::now()).is_some() {}
            assert_eq!(viewer.simulation.population().unwrap(), 4 * blocks as u64, "{action:?}");
            let listed = listed.swap(0, Ordering::Relaxed);
            assert!(listed <= 20 * BLOCKS, "{action:?} listed {listed} rectangles");
        }
    }

    #[test]
    fn setting_a_cell_does_not_visit_the_others() {
        let (mut simulation, listed) = counted_plane();
        diagonal_of_blocks().for_each(|cell| simulation.set_alive(cell, true).unwrap());
        assert_eq!(listed.load(Ordering::Relaxed), 0);
        assert_eq!(simulation.population().unwrap(), 4 * BLOCKS as u64);
    }
}
