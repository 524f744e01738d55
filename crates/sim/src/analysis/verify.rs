//! Steps an engine beside the reference, and finds the first cell on which they differ.

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{Cells, Tiles},
    geometry::Edges,
    hash::mix,
};
use gigalife_cpu::Engine;

use super::{Difference, checker::Checker};
use crate::Simulation;

/// The reference checks every cell of a grid up to this area. A larger grid is checked in sampled windows.
pub const WHOLE_GRID: u128 = 1 << 25;

/// Successive comparisons are this many generations apart. Comparing after every generation would never exercise a deep
/// pass, nor two equal passes in a row, which is when engines skip tiles.
const STRIDES: [u64; 5] = [1, 72, 2, 25, 48];

/// HashLife also gets one long jump in each round of strides, which starts at this length and doubles each round. Every
/// second jump is lengthened a little, so that it is not a power of two.
const FIRST_DEEP_STRIDE: u64 = 256;

/// A light cone costs the cube of its depth, so a sampled window is checked over at most this many generations.
const DEEPEST_CONE: u64 = 259;
const FEWEST_WINDOWS: u32 = 3;

/// Under a long-range rule, a light cone reaches at most this many cells past its window, or one range if that is more.
const LONG_RANGE_MARGIN: u64 = 128;

const WINDOW_SIDE: i64 = 128;
const RANDOM_WINDOWS: u32 = 32;

/// The outcome of [`Simulation::verify`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verification {
    cells_checked: u64,
    is_complete: bool,
    difference: Option<Difference>,
}

impl Verification {
    /// The first difference, or `None` if the engine agreed with the reference.
    pub fn difference(&self) -> Option<Difference> {
        self.difference
    }

    /// Whether every cell was checked, and not only sampled windows.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The number of cells that the last comparison covered. A complete check of the unbounded plane counts live cells.
    pub fn cells_checked(&self) -> u64 {
        self.cells_checked
    }
}

fn strides(engine: Engine) -> impl Iterator<Item = u64> {
    let deep =
        move |round: u64| engine.abilities().is_tree.then(|| (FIRST_DEEP_STRIDE << round.min(40)) + round % 2 * 37);
    (0..).flat_map(move |round| STRIDES.into_iter().chain(deep(round)))
}

/// Replays a stride from the cells that `start` copied, one generation longer each time, to find the first generation
/// that is wrong.
fn earliest_difference(simulation: &mut Simulation, start: &Checker, seen: Difference) -> Result<Difference> {
    let mut checker = start.clone();
    for generation in start.generation + 1..seen.generation() {
        start.sources.iter().try_for_each(|(region, cells)| simulation.replace(*region, cells))?;
        simulation.set_generation(start.generation);
        simulation.advance(generation - start.generation)?;
        checker.step()?;
        if let Some(difference) = checker.difference(simulation)? {
            return Ok(difference);
        }
    }
    Ok(seen)
}

/// One stride of a verification. The caller begins the check, advances the universe to `end`, and then compares.
pub struct StrideCheck {
    pub end: u64,
    pub is_whole: bool,
    checkers: Vec<Checker>,
}

impl StrideCheck {
    /// A grid of up to `whole_grid` cells is checked whole, as is a plane with a 128th as many live cells. The
    /// reference's cost grows with the rule's range, so both limits are divided by the range.
    pub fn begin(simulation: &Simulation, stride: u64, whole_grid: u128) -> Result<Self> {
        let (topology, range) = (simulation.topology(), simulation.rule().range() as u64);
        let size = match topology.grid() {
            Some(grid) => grid.area(),
            // On the plane, even one cell makes the reference step a square of four times the range.
            None => simulation.count_with_marks()?.saturating_mul(128).max(16 * u128::from(range * range - 1)),
        };
        let is_whole = size.saturating_mul(range.into()) <= whole_grid;
        let deepest_cone = match range {
            // Beyond a twisted edge only the first ring of cells is defined, so a cone can be only one generation deep.
            _ if topology.edges() == Edges::Twisted => 1,
            1 => DEEPEST_CONE,
            _ => (LONG_RANGE_MARGIN / range).max(1),
        };
        let stride = if is_whole { stride } else { stride.min(deepest_cone) };
        let checkers = if is_whole {
            vec![Checker::of_whole(simulation)?]
        } else {
            let count = if stride < FIRST_DEEP_STRIDE { RANDOM_WINDOWS / range as u32 } else { 0 };
            simulation
                .windows(count.max(FEWEST_WINDOWS))?
                .into_iter()
                .map(|window| Checker::of_window(simulation, window, stride))
                .collect::<Result<_>>()?
        };
        Ok(Self { end: simulation.generation_after(stride)?, is_whole, checkers })
    }

    /// Returns the checkers that found a difference, or `None` if `keep_going` stopped the reference.
    fn failures(
        &self,
        simulation: &Simulation,
        keep_going: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Option<Vec<(&Checker, Difference)>>> {
        let mut failures = Vec::new();
        for start in &self.checkers {
            let mut checker = start.clone();
            while checker.generation < self.end {
                if !keep_going(checker.generation) {
                    return Ok(None);
                }
                checker.step()?;
            }
            failures.extend(checker.difference(simulation)?.map(|seen| (start, seen)));
        }
        Ok(Some(failures))
    }

    /// Returns a cell that is wrong at the end of the stride, without replaying or changing the simulation.
    pub fn difference(&self, simulation: &Simulation) -> Result<Option<Difference>> {
        Ok(self.failures(simulation, &mut |_| true)?.and_then(|failures| Some(failures.first()?.1)))
    }

    pub fn cells_checked(&self, simulation: &Simulation) -> Result<u64> {
        match simulation.topology().grid() {
            _ if !self.is_whole => {
                Ok(self.checkers.iter().flat_map(|checker| checker.window.cells()).collect::<Tiles>().count())
            }
            Some(grid) => Ok(grid.area() as u64),
            None => Cells::population(simulation),
        }
    }
}

impl Simulation {
    /// Advances by this many generations beside the CPU reference, and compares the cells.
    ///
    /// Past 2²⁵ cells, or 2¹⁸ live ones on the unbounded plane, it checks windows through their
    /// light cones: the corners, every seam of the storage, and random places. Under a long-range rule
    /// those limits are divided by the range. After a difference the simulation's cells mean nothing.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// let mut life = gigalife::Simulation::builder().torus(100, 80).soup(0.5, 1).build()?;
    /// let verification = life.verify(50)?;
    /// assert!(verification.is_complete() && verification.difference().is_none());
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn verify(&mut self, generations: u64) -> Result<Verification> {
        self.verify_while(generations, |_| true)
    }

    /// Verifies as [`verify`](Self::verify) does, and often calls `keep_going` with the generation that the reference
    /// has reached. If `keep_going` returns false, the result covers only the comparisons that were finished.
    pub fn verify_while(&mut self, generations: u64, mut keep_going: impl FnMut(u64) -> bool) -> Result<Verification> {
        self.verify_whole_up_to(generations, WHOLE_GRID, &mut keep_going)
    }

    #[doc(hidden)]
    pub fn verify_whole_up_to(
        &mut self,
        generations: u64,
        whole_grid: u128,
        keep_going: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Verification> {
        if self.engine() == Engine::Reference {
            return Err(Error::invalid("the reference cannot be verified against itself: choose another engine"));
        }
        // `auto` must not change engines half way, or the result would describe neither engine.
        self.on_one_engine(|simulation| simulation.verify_engine(generations, whole_grid, keep_going))
    }

    fn verify_engine(
        &mut self,
        generations: u64,
        whole_grid: u128,
        keep_going: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Verification> {
        let end = self.generation_after(generations)?;
        let mut outcome = Verification { cells_checked: 0, is_complete: true, difference: None };
        for stride in strides(self.engine()) {
            let check = StrideCheck::begin(self, stride.min(end - self.generation()), whole_grid)?;
            let start = self.generation();
            if !self.advance_while(check.end - start, |_| keep_going(start))? {
                break;
            }
            let Some(failures) = check.failures(self, keep_going)? else { break };
            outcome.is_complete &= check.is_whole;
            outcome.cells_checked = check.cells_checked(self)?;
            // A fault spreads to several windows, and a few are enough to find its source.
            let earliest = failures
                .into_iter()
                .take(4)
                .map(|(checker, seen)| earliest_difference(self, checker, seen))
                .collect::<Result<Vec<_>>>()?;
            outcome.difference = earliest.into_iter().min_by_key(|found| (found.generation(), found.cell()));
            if outcome.difference.is_some() || check.end == end {
                break;
            }
        }
        Ok(outcome)
    }

    fn windows(&self, count: u32) -> Result<Vec<Rect>> {
        let (extent, live) = (self.topology().extent(), self.bounds_with_marks()?);
        let mut draws = (self.generation() as u32).wrapping_mul(1 << 12);
        let mut random = |count: u64| {
            draws = draws.wrapping_add(2);
            ((u64::from(mix(draws)) << 32 | u64::from(mix(draws + 1))) % count) as i64
        };
        let mut centres = Vec::new();
        if let Some(grid) = self.topology().grid() {
            for y in [grid.top, grid.bottom].into_iter().chain(self.seams().iter().copied()) {
                centres.extend([grid.left, grid.left + random(grid.width()), grid.right].map(|x| Point::new(x, y)));
            }
            centres.extend([grid.left, grid.right].map(|x| Point::new(x, grid.top + random(grid.height()))));
        }
        let parts = match self.tree()? {
            Some(tree) => tree.random_tiles(4 * count, |most| random(most) as u64),
            None => self.occupied(),
        };
        let occupied: Vec<Rect> = parts.iter().filter_map(|rect| rect.intersection(live?)).collect();
        for _ in (0..count).filter(|_| !occupied.is_empty()) {
            let rect = occupied[random(occupied.len() as u64) as usize];
            centres.push(rect.corner().moved(random(rect.width()), random(rect.height())));
        }
        Ok(centres
            .iter()
            .filter_map(|centre| Rect::centred(WINDOW_SIDE, WINDOW_SIDE).moved(centre.x, centre.y).intersection(extent))
            .collect())
    }
}
