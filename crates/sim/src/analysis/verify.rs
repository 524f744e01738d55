//! Steps an engine beside the simple reference engine, and finds the first cell on which they differ.

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{AsyncCells, Tiles},
};
use gigalife_cpu::Engine;

use super::{
    Difference,
    checker::{Checker, cuts_cones},
};
use crate::Universe;

/// Every cell of a grid up to this area is checked against the reference engine. A larger grid is checked only in
/// sample rectangles.
pub const WHOLE_GRID: u128 = 1 << 25;

/// The generations between successive comparisons with the reference engine, used in turn. The fast engines step up to
/// 24 generations at once, and skip unchanged tiles only in the second such batch in a row. Comparing after every
/// generation would test neither.
const STRIDES: [u64; 5] = [1, 72, 2, 25, 48];

/// Besides short runs between comparisons, HashLife is tested with a long jump now and then. The first has this length,
/// and each later one doubles. Every second jump is lengthened a little, so that it is not a power of two.
const FIRST_DEEP_STRIDE: u64 = 256;

/// A sample rectangle of a large universe is checked over at most this many generations at a time, because the cost of
/// running its light cone grows with the cube of that number.
const DEEPEST_CONE: u64 = 259;
const FEWEST_WINDOWS: u32 = 3;

/// Under a long-range rule, the light cone of a rectangle being checked reaches at most this many cells past the
/// rectangle, or one range if that is more.
const LONG_RANGE_MARGIN: u64 = 128;

const WINDOW_SIDE: i64 = 128;
const RANDOM_WINDOWS: u32 = 32;

/// The outcome of [`Universe::verify`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verification {
    cells_checked: u64,
    is_complete: bool,
    difference: Option<Difference>,
}

impl Verification {
    /// The first cell that the engine got wrong, or `None` if it agreed with the reference engine.
    pub fn difference(&self) -> Option<Difference> {
        self.difference
    }

    /// Whether every cell was checked, and not only sample rectangles.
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

/// Finds the first generation that is wrong, given a difference `seen` later. The universe is reset to the cells that
/// `start` copied and advanced by 1 generation, then reset and advanced by 2, and so on.
async fn earliest_difference(universe: &mut Universe, start: &Checker, seen: Difference) -> Result<Difference> {
    let mut checker = start.clone();
    for generation in start.generation + 1..seen.generation() {
        for (region, cells) in &start.sources {
            universe.replace(*region, cells).await?;
        }
        universe.set_generation(start.generation);
        universe.advance(generation - start.generation).await?;
        checker.step()?;
        if let Some(difference) = checker.difference(universe).await? {
            return Ok(difference);
        }
    }
    Ok(seen)
}

/// One comparison of an engine with the reference engine, over a stretch of generations. The caller begins the check,
/// advances the universe to `end`, and then compares.
pub struct StrideCheck {
    pub end: u64,
    pub is_whole: bool,
    checkers: Vec<Checker>,
}

impl StrideCheck {
    /// Copies the cells that the reference engine needs to check the next `stride` generations. A grid of up to
    /// `whole_grid` cells is copied whole, as is a plane with a 128th as many live cells. Anything larger is sampled,
    /// and perhaps for fewer generations. Both limits are divided by the rule's range, since the reference's cost grows
    /// with it.
    pub async fn begin(universe: &Universe, stride: u64, whole_grid: u128) -> Result<Self> {
        let (topology, range) = (universe.topology(), universe.rule().range() as u64);
        let size = match topology.grid() {
            Some(grid) => grid.area(),
            // On the plane, a live cell costs the reference engine about as much as 128 cells of a grid. Under a
            // long-range rule, even a single cell makes it step a square whose side is four times the range.
            None => universe.count_with_marks().await?.saturating_mul(128).max(16 * u128::from(range * range - 1)),
        };
        let is_whole = size.saturating_mul(range.into()) <= whole_grid;
        let deepest_cone = match range {
            _ if cuts_cones(universe) => 1,
            1 => DEEPEST_CONE,
            _ => (LONG_RANGE_MARGIN / range).max(1),
        };
        let stride = if is_whole { stride } else { stride.min(deepest_cone) };
        let mut checkers = Vec::new();
        if is_whole {
            checkers.push(Checker::of_whole(universe).await?);
        } else {
            let count = if stride < FIRST_DEEP_STRIDE { RANDOM_WINDOWS / range as u32 } else { 0 };
            for window in windows(universe, count.max(FEWEST_WINDOWS)).await? {
                checkers.push(Checker::of_window(universe, window, stride).await?);
            }
        }
        Ok(Self { end: universe.generation_after(stride)?, is_whole, checkers })
    }

    /// Steps each of the reference engine's copies to `end`, and returns those that differ from the universe, each with
    /// a wrong cell. Returns `None` if `keep_going` stopped the work.
    async fn failures(
        &self,
        universe: &Universe,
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
            failures.extend(checker.difference(universe).await?.map(|seen| (start, seen)));
        }
        Ok(Some(failures))
    }

    /// Returns a cell on which the universe, now at generation `end`, differs from the reference engine. It does not
    /// search for the first wrong generation, and so leaves the universe unchanged.
    pub async fn difference(&self, universe: &Universe) -> Result<Option<Difference>> {
        Ok(self.failures(universe, &mut |_| true).await?.and_then(|failures| Some(failures.first()?.1)))
    }

    pub async fn cells_checked(&self, universe: &Universe) -> Result<u64> {
        match universe.topology().grid() {
            _ if !self.is_whole => {
                Ok(self.checkers.iter().flat_map(|checker| checker.window.cells()).collect::<Tiles>().count())
            }
            Some(grid) => Ok(grid.area() as u64),
            None => Ok(universe.count_with_marks().await? as u64),
        }
    }
}

/// Verifies the universe's engine against the reference engine. A grid of more than `whole_grid` cells is checked only
/// in sample rectangles.
pub async fn verify(
    universe: &mut Universe,
    generations: u64,
    whole_grid: u128,
    keep_going: &mut dyn FnMut(u64) -> bool,
) -> Result<Verification> {
    if universe.engine() == Engine::Reference {
        return Err(Error::invalid("the reference cannot be verified against itself: choose another engine"));
    }
    // If the engine is chosen automatically, the GPU is the one to check, since the user's graphics driver is the part
    // that this project cannot test.
    universe.move_to_gpu_for_check().await;
    // An automatically chosen engine must not be switched half way, or the result would describe neither engine.
    universe.on_one_engine(async |universe| verify_engine(universe, generations, whole_grid, keep_going).await).await
}

async fn verify_engine(
    universe: &mut Universe,
    generations: u64,
    whole_grid: u128,
    keep_going: &mut dyn FnMut(u64) -> bool,
) -> Result<Verification> {
    let end = universe.generation_after(generations)?;
    let mut outcome = Verification { cells_checked: 0, is_complete: true, difference: None };
    for stride in strides(universe.engine()) {
        let check = StrideCheck::begin(universe, stride.min(end - universe.generation()), whole_grid).await?;
        let start = universe.generation();
        if !universe.advance_while(check.end - start, |_| keep_going(start)).await? {
            break;
        }
        let Some(failures) = check.failures(universe, keep_going).await? else { break };
        outcome.is_complete &= check.is_whole;
        outcome.cells_checked = check.cells_checked(universe).await?;
        // One fault may make many of the sample rectangles fail. Replaying four of them is enough to find where it
        // began.
        let mut earliest = Vec::new();
        for (checker, seen) in failures.into_iter().take(4) {
            earliest.push(earliest_difference(universe, checker, seen).await?);
        }
        outcome.difference = earliest.into_iter().min_by_key(|found| (found.generation(), found.cell()));
        if outcome.difference.is_some() || check.end == end {
            break;
        }
    }
    Ok(outcome)
}

/// Chooses the rectangles to check in a large universe: at the grid's corners and edges, on the rows where the engine's
/// storage is divided, and at `count` random places among the live cells.
async fn windows(universe: &Universe, count: u32) -> Result<Vec<Rect>> {
    let (extent, live) = (universe.topology().extent(), universe.bounds_with_marks().await?);
    let mut rng = fastrand::Rng::with_seed(universe.generation());
    let mut random = |count: u64| rng.u64(..count) as i64;
    let mut centres = Vec::new();
    if let Some(grid) = universe.topology().grid() {
        for y in [grid.top, grid.bottom].into_iter().chain(universe.seams().iter().copied()) {
            centres.extend([grid.left, grid.left + random(grid.width()), grid.right].map(|x| Point::new(x, y)));
        }
        centres.extend([grid.left, grid.right].map(|x| Point::new(x, grid.top + random(grid.height()))));
    }
    let parts = match universe.fetch_tree().await? {
        Some(tree) => tree.random_tiles(4 * count, |most| random(most) as u64),
        None => universe.occupied().await?,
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
