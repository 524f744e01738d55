//! The reference, kept in step with a running simulation so that the two can be shown side by side.
//!
//! It knows nothing of edits. After one, or a step back, or a change of rule, begin another.

use std::ops::Range;

use super::light_cone::LightCone;
use crate::{
    Difference, Error, Point, Rect, Result, Simulation,
    cells::{Bitmap, Cells, Moved, Raster, low_bits, set_bits},
    engine::reference::Reference,
    geometry::Edges,
};

/// The most cells that the reference steps in a few milliseconds.
const WHOLE_GRID: u128 = 1 << 20;

const WINDOW_WIDTH: u64 = 1024;
const WINDOW_HEIGHT: u64 = 768;

/// Two of the deepest passes: the second is the first that can skip tiles.
const CONE_DEPTH: u64 = 48;

const MOST_MARKS: usize = 1000;

pub struct Follower {
    reference: Reference,
    /// Turns the universe's coordinates into the reference's.
    offset: Point,
    /// Of the simulation's topology.
    extent: Rect,
    generation: u64,
    /// `None` if the whole grid is followed.
    reach: Option<u64>,
    /// The reference's cells of the window, in the universe's coordinates.
    cells: Bitmap,
    /// The same, before the last `catch_up` that advanced.
    previous: Bitmap,
}

/// How a simulation's cells stand beside the reference's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    pub cells_checked: u64,
    pub differing: u64,
    /// Its generation is the one that was compared. The fault may be older.
    pub first: Option<Difference>,
    /// The first 1,000 cells that differ, row by row.
    pub marks: Vec<Point>,
}

impl Follower {
    /// Follows a small grid whole and for ever, and otherwise the middle of `view` for a while.
    pub fn begin(simulation: &Simulation, view: Rect) -> Result<Self> {
        let topology = simulation.topology();
        let (extent, generation) = (topology.extent(), simulation.generation());
        let (reference, offset, window, reach) = if extent.area() <= WHOLE_GRID {
            let mut reference = Reference::new(simulation.rule(), topology)?;
            simulation.read(extent)?.live_states().for_each(|(cell, state)| reference.set(cell, state));
            (reference, Point::new(0, 0), extent, None)
        } else {
            let window = window_for(view, extent);
            // Across a twisted edge, only the first cell outwards is defined.
            let is_cut = topology.edges() == Edges::Twisted && !extent.covers(window.grown(CONE_DEPTH as i64));
            let depth = if is_cut { 1 } else { CONE_DEPTH };
            let cone = LightCone::of(simulation, window, depth)?;
            (cone.reference, cone.offset, window, Some(depth))
        };
        let cells = read_window(&reference, offset, window)?;
        Ok(Self { reference, offset, extent, generation, reach, previous: cells.clone(), cells })
    }

    /// The cells that are followed.
    pub fn window(&self) -> Rect {
        self.cells.rect()
    }

    pub fn is_whole(&self) -> bool {
        self.reach.is_none()
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How many more generations it can follow.
    pub fn reach(&self) -> u64 {
        self.reach.unwrap_or(u64::MAX)
    }

    /// Whether it has every cell that a new follower of this view would have.
    pub fn suits(&self, view: Rect) -> bool {
        self.window().covers(window_for(view, self.extent))
    }

    /// Steps the reference to the simulation's generation, and compares every cell of the window.
    /// Fails, and changes nothing, if that generation is behind or out of reach.
    pub fn catch_up(&mut self, simulation: &Simulation) -> Result<Comparison> {
        let target = simulation.generation();
        let Some(steps) = target.checked_sub(self.generation).filter(|&steps| steps <= self.reach()) else {
            return Err(Error::invalid(format!(
                "the reference is at generation {}, and cannot follow to generation {target}",
                self.generation
            )));
        };
        if steps > 0 {
            (self.generation..target).try_for_each(|generation| self.reference.step(generation))?;
            self.generation = target;
            self.reach = self.reach.map(|reach| reach - steps);
            let cells = read_window(&self.reference, self.offset, self.window())?;
            self.previous = std::mem::replace(&mut self.cells, cells);
        }

        let found = simulation.read(self.window())?;
        let wrong = Bitmap::from_words(self.window(), |start| found.word(start) ^ self.cells.word(start));
        let marks: Vec<Point> = wrong.live_cells().take(MOST_MARKS).collect();
        Ok(Comparison {
            cells_checked: self.window().area() as u64,
            differing: wrong.live_words().map(|(_, word)| u64::from(word.count_ones())).sum(),
            first: marks.first().map(|&cell| Difference::new(target, cell, self.cells.get(cell))),
            marks,
        })
    }

    /// Adds the reference's cells to the counts of the blocks that the raster covers.
    pub fn count_into(&self, raster: &mut Raster) {
        if raster.tints.is_some() || self.cells.has_states() || self.previous.has_states() {
            return raster.add_states(&self.cells, Some(&self.previous));
        }
        let Some(shown) = raster.cells_within(self.window()) else { return };
        for y in shown.rows() {
            for start in shown.columns().step_by(64).map(|x| Point::new(x, y)) {
                let inside = low_bits(shown.right - start.x);
                let live = self.cells.word(start) & inside;
                let changed = live ^ (self.previous.word(start) & inside);
                match raster.index(start.moved(-raster.origin.x, -raster.origin.y)).filter(|_| raster.level == 0) {
                    // Where blocks are cells, the word's bits are counts side by side.
                    Some(first) => {
                        add_bits(&mut raster.live[first..], live);
                        raster.changed.iter_mut().for_each(|counts| add_bits(&mut counts[first..], changed));
                    }
                    None => raster.add_word(start, live, changed),
                }
            }
        }
    }
}

fn add_bits(counts: &mut [u32], word: u64) {
    set_bits(word).for_each(|bit| counts[bit] = counts[bit].saturating_add(1));
}

fn read_window(reference: &Reference, offset: Point, window: Rect) -> Result<Bitmap> {
    Moved { cells: reference, offset: Point::new(-offset.x, -offset.y) }.read(window)
}

/// The part of a view that is followed. For a view that misses the extent, it is the nearest edge.
fn window_for(view: Rect, extent: Rect) -> Rect {
    let cut = |view: Range<i64>, extent: Range<i64>, longest: u64| {
        let start = view.start.clamp(extent.start, extent.end - 1);
        let end = view.end.clamp(start + 1, extent.end);
        let length = end.abs_diff(start).min(longest) as i64;
        let first = view.start.midpoint(view.end).saturating_sub(length / 2).clamp(start, end - length);
        first..first + length
    };
    Rect::spanning(cut(view.columns(), extent.columns(), WINDOW_WIDTH), cut(view.rows(), extent.rows(), WINDOW_HEIGHT))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Engine, ErrorKind, cells::Soup};

    fn soup(grid: &str, rule: &str) -> Simulation {
        let builder = Simulation::builder().topology(grid.parse().unwrap()).rule(rule.parse().unwrap());
        builder.soup(0.4, 7).engine(Engine::Cpu).build().unwrap()
    }

    /// Advances by each of `steps` in turn, and expects the engine to agree each time.
    fn follow(simulation: &mut Simulation, view: Rect, steps: &[u64]) -> Follower {
        let mut follower = Follower::begin(simulation, view).unwrap();
        let agreed = Comparison { cells_checked: follower.window().area() as u64, ..Comparison::default() };
        for &step in steps {
            simulation.advance(step).unwrap();
            assert_eq!(follower.catch_up(simulation).unwrap(), agreed, "{simulation:?}, {view}");
        }
        assert!(follower.cells.live_cells().next().is_some());
        follower
    }

    fn corners(grid: Rect) -> [Rect; 4] {
        let Rect { left, top, right, bottom } = grid;
        [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| Rect::centred(150, 90).moved(x, y))
    }

    #[test]
    fn a_small_grid_is_followed_whole() {
        for grid in [":T90,70", ":P90,70", ":K90*,70", ":S60"] {
            let follower = follow(&mut soup(grid, "B3/S23"), Rect::centred(4, 4), &[0, 1, 24, 100]);
            assert_eq!(Some(follower.window()), grid.parse::<crate::Topology>().unwrap().grid());
            assert_eq!((follower.is_whole(), follower.reach(), follower.generation()), (true, u64::MAX, 125));
            assert!(follower.suits(Rect::PLANE));
        }
    }

    #[test]
    fn a_cone_is_exact_at_seams_and_dead_edges_to_the_end_of_its_reach() {
        // Under the replicator rule a wrong cell spreads at the speed of light.
        for grid in [":T1301,900", ":P1301,900", ":T30,40000"] {
            let mut simulation = soup(grid, "B1357/S1357");
            for view in corners(simulation.topology().extent()) {
                let follower = follow(&mut simulation, view, &[1, 23, 24]);
                assert_eq!(Some(follower.window()), view.intersection(simulation.topology().extent()));
                assert_eq!((follower.is_whole(), follower.reach()), (false, 0));
            }
        }
    }

    #[test]
    fn a_twisted_edge_cuts_the_reach_to_one() {
        for grid in [":K1200*+1,900", ":T1200+31,900", ":C1200,900", ":S1100"] {
            let mut simulation = soup(grid, "B1357/S1357");
            for view in corners(simulation.topology().extent()) {
                assert_eq!(follow(&mut simulation, view, &[1]).reach(), 0);
            }
            assert_eq!(follow(&mut simulation, Rect::centred(60, 60), &[40]).reach(), 8);
        }
    }

    #[test]
    fn the_plane_is_followed_far_from_the_origin() {
        let patch = Rect::centred(300, 300).moved(1 << 60, -1 << 59);
        let cells = Soup::new(0.4, 1).unwrap().bitmap(patch, patch);
        let mut simulation = Simulation::builder().cells(cells.live_cells()).build().unwrap();
        follow(&mut simulation, patch.moved(170, -200), &[24, 24]);
    }

    #[test]
    fn birth_on_zero_is_followed_from_an_odd_generation() {
        for grid in [":T90,70", ":T1301,900", ":P1301,900"] {
            let mut simulation = soup(grid, "B03/S23");
            simulation.advance(3).unwrap();
            let view = corners(simulation.topology().extent())[0];
            follow(&mut simulation, view, &[1, 2, 25, 20]);
        }
    }

    #[cfg(feature = "internals")]
    #[test]
    fn a_flipped_cell_is_named() {
        for grid in [":T90,70", ":T1301,900"] {
            let (mut faulty, mut sound, cell) = (soup(grid, "B3/S23"), soup(grid, "B3/S23"), Point::new(-33, 11));
            crate::internals::sabotage(&mut faulty, 30, cell).unwrap();
            let mut follower = follow(&mut faulty, Rect::centred(200, 100), &[29]);
            faulty.advance(1).unwrap();
            sound.advance(30).unwrap();
            let comparison = follower.catch_up(&faulty).unwrap();
            assert_eq!((comparison.differing, comparison.marks), (1, vec![cell]));
            assert_eq!(comparison.first, Some(Difference::new(30, cell, sound.is_alive(cell).unwrap())));
        }
    }

    #[test]
    fn every_difference_is_counted_and_the_first_are_marked() {
        let mut simulation = soup(":T200,100", "B3/S23");
        let grid = simulation.topology().extent();
        let mut follower = Follower::begin(&simulation, grid).unwrap();
        let live: Vec<Point> = simulation.live_cells().unwrap().collect();
        simulation.write_rect(grid, [(0, 0); 0]).unwrap();
        let comparison = follower.catch_up(&simulation).unwrap();
        assert_eq!((comparison.differing, &comparison.marks[..]), (live.len() as u64, &live[..1000]));
    }

    #[test]
    fn a_generation_out_of_reach_is_refused() {
        let mut simulation = soup(":T1301,900", "B3/S23");
        let mut follower = follow(&mut simulation, Rect::centred(20, 20), &[10]);
        simulation.advance(39).unwrap();
        for other in [simulation, soup(":T1301,900", "B3/S23")] {
            assert_eq!(follower.catch_up(&other).unwrap_err().kind(), ErrorKind::Invalid);
        }
        assert_eq!((follower.generation(), follower.reach()), (10, 38));
    }

    #[test]
    fn the_window_is_the_middle_of_the_view_on_the_grid() {
        let grid = Rect::centred(4000, 3000);
        let everything = Rect::spanning(i64::MIN..i64::MAX, i64::MIN..i64::MAX);
        assert_eq!(window_for(everything, Rect::PLANE), Rect::centred(1024, 768));
        assert_eq!(window_for(Rect::spanning(0..9000, 0..100), grid), Rect::spanning(976..2000, 0..100));
        assert_eq!(window_for(Rect::spanning(5000..5100, -9000..-8000), grid), Rect::cell(Point::new(1999, -1500)));

        let follower = Follower::begin(&soup(":T1301,900", "B3/S23"), Rect::centred(100, 100)).unwrap();
        assert!(follower.suits(Rect::centred(100, 100)) && follower.suits(Rect::centred(50, 50).moved(25, 0)));
        assert!(!follower.suits(Rect::centred(100, 100).moved(1, 0)));
    }

    #[test]
    fn counts_are_of_the_window_and_of_the_last_advance() {
        let (mut simulation, window) = (soup(":T1301,900", "B3/S23"), Rect::spanning(-203..10, 101..190));
        let mut follower = follow(&mut simulation, window, &[5]);
        let before = simulation.read(window).unwrap();
        simulation.advance(6).unwrap();
        let after = simulation.read(window).unwrap();
        for _ in 0..2 {
            follower.catch_up(&simulation).unwrap();
        }
        let origin = simulation.topology().origin();
        for (level, dx) in [(0, 37), (0, -37), (2, 37), (7, 0)] {
            let blocks = window.moved(dx, -20).blocks(origin, 1 << level, 1 << level);
            let [mut found, mut expected] = [0; 2].map(|_| Raster::new(origin, level, blocks, true));
            follower.count_into(&mut found);
            for cell in window.cells() {
                let block = Point::new((cell.x - origin.x) >> level, (cell.y - origin.y) >> level);
                expected.add(block, after.get(cell).into(), (after.get(cell) != before.get(cell)).into());
            }
            assert!(found == expected, "level {level}");
        }
    }
}
