//! Decides how much work goes into each submission to the GPU. A pass advances the grid's changing ("awake") tiles by
//! several generations. A submission holds many passes if few tiles are awake, or a slice of one pass if many are.
//!
//! Cost is counted in cell updates.

use std::collections::BTreeSet;

use gigalife_cpu::Steps;

use super::{
    forecast::Forecast,
    tiling::{Section, TileBox, Tiling},
    work::{Activity, End, Pass, Slice, Start, TileSelection, Work},
};

/// Loading and storing a tile costs about as much as stepping it this many generations.
const TILE_OVERHEAD: u64 = 8;

/// Before tiles are stepped, halos are copied between textures and the tiles to step are listed. That costs about as
/// much as stepping one tile out of every this many.
const PASS_OVERHEAD: u64 = 4000;

/// The fixed cost of a pass over the grid is reckoned as if the pass had at most this many generations. Without the
/// cap, a pass of thousands of generations that steps no tile would count as much work done in no time, and later
/// submissions would be sized for a far faster device.
const OVERHEAD_DEPTH: u32 = 24;

/// The most passes in one submission.
pub const MOST_PASSES: usize = 256;

/// The most step dispatches in one submission, unless a single pass needs more.
pub const MOST_DISPATCHES: usize = 2048;

/// A pass that is being queued in slices, over several submissions.
struct Sliced {
    pass: Pass,
    is_planned: bool,
    number: u32,
    /// For each section (a range of tiles that fits one dispatch), how many of its awake tiles have been queued.
    queued: Vec<u32>,
    /// Whether the device has reported how many tiles this pass must step. Until then, the previous pass's numbers are
    /// used as a guess.
    has_lists: bool,
    /// Every tile that needs stepping is queued, and the pass waits only for the border rows from other MPI ranks.
    awaits_halos: bool,
    /// The tiles that remain to be stepped a second time, because they lie beside changed rows from other MPI ranks.
    again: Option<Vec<Slice>>,
}

pub struct Scheduler {
    /// The steps that remain to be queued.
    pub steps: Steps,
    /// The engine holds only one MPI rank's rows of the grid. Every pass is then split over submissions, so that its
    /// last part can wait for the neighbouring ranks' border rows.
    pub is_slab: bool,
    /// A pass of up to this many cell updates is never split over submissions, however slow the device is.
    pub unsliced_cost: u64,
    tiling: Tiling,
    deepest: u32,
    /// The range of the rule's neighbourhood, which is how far a change can travel in a generation.
    range: u32,
    alternates: bool,
    skips: bool,
    /// The number of tiles in each section, which is a range of tiles that fits one dispatch.
    sections: Vec<u32>,
    /// The number of tiles that need stepping in each dispatch's range of tiles, as the device last reported it.
    lists: Vec<u32>,
    forecast: Forecast,
    side: usize,
    /// The last pass queued in full, or `None` if a later one has started but not ended. Tiles that it left unchanged
    /// can be skipped only if the next pass has as many generations, and starts on the same parity.
    last: Option<Pass>,
    plans: u32,
    /// Tiles were changed without being on the device's list of tiles to step, for example by an edit. So the kernel
    /// that makes the next list has to examine every tile.
    has_unlisted_changes: bool,
    sliced: Option<Sliced>,
}

impl Scheduler {
    pub fn new(tiling: Tiling, deepest: u32, range: u32, alternates: bool, skips: bool) -> Self {
        let sections: Vec<u32> = tiling.sections().iter().map(|section| section.tiles.len() as u32).collect();
        Self {
            steps: Steps::default(),
            is_slab: false,
            unsliced_cost: 0,
            tiling,
            deepest,
            range,
            alternates,
            skips,
            lists: vec![0; sections.len()],
            sections,
            forecast: Forecast::new(tiling),
            side: 0,
            last: None,
            plans: 0,
            has_unlisted_changes: false,
            sliced: None,
        }
    }

    /// Which texture of each pair will hold the current generation, once all the queued work has run.
    pub fn side(&self) -> usize {
        self.side
    }

    pub fn edited(&mut self, tiles: u64) {
        self.abandon_sliced();
        self.has_unlisted_changes = true;
        self.forecast.edited(tiles);
    }

    fn abandon_sliced(&mut self) {
        if self.sliced.take().is_some() {
            self.forecast.retire();
        }
    }

    /// Notes that the oldest queued pass has finished.
    pub fn confirmed(&mut self, activity: Activity) {
        self.forecast.confirmed(activity);
    }

    /// Notes how many tiles need stepping in each dispatch's range of tiles, as the device found for the pass with this
    /// serial `number`.
    pub fn lists_arrived(&mut self, number: u32, lists: Vec<u32>) {
        self.lists = lists;
        self.sliced.iter_mut().for_each(|sliced| sliced.has_lists |= sliced.number == number);
    }

    fn tile_cost(&self, pass: Pass) -> u64 {
        let [width, height] = self.tiling.size.map(u64::from);
        width * (height + 2 * height.min(self.deepest.into())) * (u64::from(pass.depth) + TILE_OVERHEAD)
    }

    /// The cost of a pass, in cell updates. `reach` is the box of tiles that may change. If it is empty the pass costs
    /// nothing: it finishes at once, so giving it a cost would inflate the device's measured speed.
    fn pass_cost(&self, pass: Pass, tiles: u64, reach: &TileBox) -> u64 {
        let on_whole_grid = self.sections.len() as u64 + u64::from(self.tiling.tiles()) / PASS_OVERHEAD;
        let overhead = (on_whole_grid * reach.rows.len() as u64).div_ceil(self.tiling.down.into());
        tiles * self.tile_cost(pass) + overhead * self.tile_cost(Pass { depth: pass.depth.min(OVERHEAD_DEPTH), ..pass })
    }

    /// The cost of finished work that stepped this many tiles.
    pub fn cost(&self, work: &Work, tiles: u64) -> u64 {
        if work.start.is_some() {
            self.pass_cost(work.pass, tiles, &work.reach)
        } else {
            tiles * self.tile_cost(work.pass)
        }
    }

    /// The cost of running the measuring kernel, which reads every tile's summary and the cells of this many tiles.
    pub fn measure_cost(&self, tiles: u64) -> u64 {
        self.pass_cost(Pass { depth: 0, parity: 0 }, tiles, &self.tiling.whole())
    }

    fn next_pass(&self) -> Pass {
        let depth = (self.steps.next_stop() - self.steps.from).min(self.deepest.into()) as u32;
        Pass { depth, parity: u32::from(self.alternates && self.steps.from % 2 == 1) }
    }

    fn plans_next_pass(&self) -> bool {
        self.skips && (self.is_slab || !self.forecast.is_nearly_all_awake())
    }

    /// Chooses work that costs about `budget`. There is none if all the steps are queued, or if the rest must wait for
    /// results from the device.
    pub fn next_submission(&mut self, budget: u64) -> Vec<Work> {
        if self.steps.from == self.steps.to {
            return Vec::new();
        }
        let next = self.next_pass();
        if self
            .sliced
            .as_ref()
            .is_some_and(|sliced| sliced.pass.depth > next.depth || sliced.pass.parity != next.parity)
        {
            self.abandon_sliced();
        }
        if self.sliced.as_ref().is_some_and(|sliced| sliced.awaits_halos || sliced.again.is_some()) {
            return self.slice_again(budget).into_iter().collect();
        }
        let whole = if self.sliced.is_none() && !self.is_slab { self.whole_passes(budget) } else { Vec::new() };
        if whole.is_empty() { self.slice(budget).into_iter().collect() } else { whole }
    }

    fn whole_passes(&mut self, budget: u64) -> Vec<Work> {
        let most = (MOST_DISPATCHES / self.sections.len()).clamp(1, MOST_PASSES);
        let (mut works, mut spent, is_planned) = (Vec::new(), 0, self.plans_next_pass());
        while self.steps.from < self.steps.to && works.len() < most {
            let pass = self.next_pass();
            let differs = self.last != Some(pass);
            let tiles = if is_planned {
                self.forecast.tiles(pass.depth * self.range, differs)
            } else {
                self.tiling.tiles().into()
            };
            let reach = if is_planned { self.forecast.reach(differs) } else { self.tiling.whole() };
            spent += self.pass_cost(pass, tiles, &reach);
            // A submission's first pass may take up to twice the budget, which is more efficient than cutting it in
            // two.
            if spent > if works.is_empty() { self.unsliced_cost.max(2 * budget) } else { budget } {
                break;
            }
            // If every tile is asleep nothing can change, so one pass is run in place of all those up to the next
            // population count, or to the end of the request.
            let is_idle = is_planned && !differs && self.forecast.is_all_asleep();
            let repeats = if is_idle { (self.steps.next_stop() - self.steps.from) / u64::from(pass.depth) } else { 1 };
            let whole = |(section, &tiles): (usize, &u32)| Slice { section, entries: 0..tiles };
            let tiles = if is_planned {
                TileSelection::Listed
            } else {
                TileSelection::Slices(self.sections.iter().enumerate().map(whole).collect())
            };
            let (side, start) = (self.side, self.start(pass, is_planned));
            let work =
                Work { pass, side, is_planned, start: Some(start), reach, tiles, end: Some(self.end(pass, repeats)) };
            // The measuring kernel is never split between submissions, so it may exceed the budget. If it does, no
            // further pass joins this submission.
            spent += work.detail().map_or(0, |_| self.measure_cost(self.forecast.occupied()));
            works.push(work);
        }
        works
    }

    /// Queues the next slice of a pass that is too long for one submission. The device makes a list of the tiles to
    /// step for each range of tiles, and until the lengths of those lists come back, the previous pass's lengths are
    /// used. That may overshoot a list's end, but the old entries there still name tiles of the same range, and
    /// stepping them does no harm.
    fn slice(&mut self, budget: u64) -> Option<Work> {
        let (mut sliced, start) = match self.sliced.take() {
            Some(sliced) => (sliced, None),
            None => {
                let (pass, is_planned) = (self.next_pass(), self.plans_next_pass());
                let start = self.start(pass, is_planned);
                let queued = vec![0; self.sections.len()];
                (
                    Sliced {
                        pass,
                        is_planned,
                        number: start.number,
                        queued,
                        has_lists: false,
                        awaits_halos: false,
                        again: None,
                    },
                    Some(start),
                )
            }
        };
        let (pass, side, is_planned) = (sliced.pass, self.side, sliced.is_planned);
        let lengths = if is_planned { &self.lists } else { &self.sections };
        let mut room = (budget / self.tile_cost(pass)).clamp(2, u32::MAX.into()) as u32;
        let mut slices = Vec::new();
        for (section, (queued, &length)) in sliced.queued.iter_mut().zip(lengths).enumerate() {
            let count = length.saturating_sub(*queued).min(room);
            if count > 0 {
                slices.push(Slice { section, entries: *queued..*queued + count });
                *queued += count;
                room -= count;
            }
        }
        let needed = if sliced.has_lists { lengths } else { &self.sections };
        let is_queued = sliced.queued.iter().zip(needed).all(|(queued, needed)| queued >= needed);
        sliced.awaits_halos = is_queued && self.is_slab;
        let is_complete = is_queued && !self.is_slab;
        let end = is_complete.then(|| self.end(pass, 1));
        self.sliced = (!is_complete).then_some(sliced);
        let has_work = start.is_some() || end.is_some() || !slices.is_empty();
        has_work.then_some(Work {
            pass,
            side,
            is_planned,
            start,
            reach: self.tiling.whole(),
            tiles: TileSelection::Slices(slices),
            end,
        })
    }

    pub fn awaits_halos(&self) -> bool {
        self.sliced.as_ref().is_some_and(|sliced| sliced.awaits_halos)
    }

    pub fn step_again(&mut self, tiles: &BTreeSet<u32>) {
        let Some(sliced) = &mut self.sliced else { return };
        let mut slices = Vec::new();
        for (section, Section { tiles: own, .. }) in self.tiling.sections().into_iter().enumerate() {
            let entries: Vec<u32> = tiles.range(own.clone()).map(|tile| tile - own.start).collect();
            for run in entries.chunk_by(|left, right| left + 1 == *right) {
                slices.push(Slice { section, entries: run[0]..run[0] + run.len() as u32 });
            }
        }
        sliced.awaits_halos = false;
        sliced.again = Some(slices);
        self.has_unlisted_changes |= !tiles.is_empty();
    }

    fn slice_again(&mut self, budget: u64) -> Option<Work> {
        let (pass, side) = (self.sliced.as_ref()?.pass, self.side);
        let mut room = (budget / self.tile_cost(pass)).clamp(2, u32::MAX.into()) as u32;
        let (rest, mut slices) = (self.sliced.as_mut()?.again.as_mut()?, Vec::new());
        while let Some(Slice { section, entries }) = rest.pop_if(|_| room > 0 && slices.len() < MOST_DISPATCHES) {
            let end = entries.end.min(entries.start.saturating_add(room));
            room -= end - entries.start;
            slices.push(Slice { section, entries: entries.start..end });
            rest.extend((end < entries.end).then_some(Slice { section, entries: end..entries.end }));
        }
        let end = rest.is_empty().then(|| {
            self.sliced = None;
            self.end(pass, 1)
        });
        let (reach, tiles) = (self.tiling.whole(), TileSelection::Again(slices));
        Some(Work { pass, side, is_planned: self.skips, start: None, reach, tiles, end })
    }

    fn start(&mut self, pass: Pass, is_planned: bool) -> Start {
        // The record of the last pass stays empty until this pass ends. If an edit interrupts this pass, the next then
        // skips no occupied tile.
        let differs = self.last.take() != Some(pass);
        let has_unlisted_changes = std::mem::replace(&mut self.has_unlisted_changes, !is_planned);
        self.plans = self.plans.wrapping_add(1);
        self.forecast.queued(pass.depth * self.range, differs || !is_planned);
        Start { number: self.plans, differs, recounts: differs || has_unlisted_changes || !is_planned }
    }

    fn end(&mut self, pass: Pass, repeats: u64) -> End {
        self.last = Some(pass);
        self.side = 1 - self.side;
        self.steps.from += repeats * u64::from(pass.depth);
        let generation = self.steps.from;
        End { generation, count: self.steps.wants_count_at(generation).then_some(self.steps.detail) }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    /// The cost of one tile in a pass of 24 generations.
    const TILE: u64 = 256 * 256 * 32;

    /// A scheduler for 90,000 tiles, which take two dispatches. Its last pass stepped `awake` tiles in each.
    fn running(awake: u32, to: u64, count_every: Option<u64>) -> Scheduler {
        let tiling = Tiling { across: 300, down: 300, size: [256, 208], band_tiles: 90_000, most_workgroups: 65535 };
        let mut scheduler = Scheduler::new(tiling, 24, 1, false, true);
        scheduler.steps = Steps { to: 24, ..Steps::default() };
        scheduler.next_submission(100 * TILE);
        scheduler.confirmed(Activity {
            awake: 2 * u64::from(awake),
            bounds: tiling.whole(),
            changed: 2 * u64::from(awake),
            occupied: 2 * u64::from(awake),
        });
        scheduler.lists_arrived(1, vec![awake; 2]);
        scheduler.steps = Steps { from: 24, to, count_every, ..Steps::default() };
        scheduler
    }

    fn ends(works: &[Work]) -> Vec<(u64, bool)> {
        works.iter().filter_map(|work| work.end).map(|end| (end.generation, end.count.is_some())).collect()
    }

    fn slices(works: &[Work]) -> Vec<(usize, Range<u32>)> {
        let [Work { tiles: TileSelection::Slices(slices), .. }] = works else { panic!("{works:?}") };
        slices.iter().map(|slice| (slice.section, slice.entries.clone())).collect()
    }

    #[test]
    fn few_awake_tiles_on_a_large_grid_share_a_submission() {
        let works = running(5, 1 << 40, None).next_submission(1000 * TILE);
        assert!((20..=30).contains(&works.len()), "{}", works.len());
    }

    #[test]
    fn passes_have_no_plan_while_nearly_every_tile_changes() {
        let plans = |works: &[Work]| works.iter().map(|work| work.is_planned).collect::<Vec<_>>();
        assert_eq!(plans(&running(44_800, 48, None).next_submission(100_000 * TILE)), [true]);
        let mut scheduler = running(44_900, 1 << 40, None);
        assert_eq!(plans(&scheduler.next_submission(100_000 * TILE)), [false]);
        assert_eq!(plans(&scheduler.next_submission(100_000 * TILE)), [false]);

        // The grid calms down while a pass that steps every tile is still queued. That pass may change any tile, so the
        // next search for tiles to step must examine them all.
        let bounds = TileBox { columns: 9..10, rows: 9..10 };
        scheduler.confirmed(Activity { awake: 1, bounds, changed: 1, occupied: 1 });
        let work = scheduler.next_submission(100 * TILE).remove(0);
        assert!(work.is_planned && work.start.unwrap().recounts && work.reach.area() == 90_000);
    }

    #[test]
    fn a_deep_pass_that_steps_nothing_costs_little() {
        let tiling = Tiling { across: 1, down: 1, size: [256, 256], band_tiles: 1, most_workgroups: 65535 };
        let mut scheduler = Scheduler::new(tiling, 2520, 1, false, true);
        scheduler.steps = Steps { to: 2520, ..Steps::default() };
        let work = scheduler.next_submission(1 << 40).remove(0);
        assert!(50 * scheduler.cost(&work, 0) < scheduler.cost(&work, 1));
    }

    #[test]
    fn passes_end_at_each_count() {
        let works = running(5, 110, Some(50)).next_submission(100_000 * TILE);
        assert_eq!(ends(&works), [(48, false), (50, true), (74, false), (98, false), (100, true), (110, false)]);
    }

    #[test]
    fn a_sleeping_universe_takes_one_pass_to_any_generation() {
        let mut scheduler = running(0, 24_000_000_001, None);
        let works = scheduler.next_submission(1000 * TILE);
        assert_eq!(scheduler.cost(&works[0], 0), 0);
        assert_eq!(ends(&works), [(24_000_000_000, false), (24_000_000_001, false)]);
    }

    #[test]
    fn slices_follow_the_last_lists_until_their_own_arrive() {
        let mut scheduler = running(150, 48, None);
        assert_eq!(slices(&scheduler.next_submission(100 * TILE)), [(0, 0..100)]);
        assert_eq!(slices(&scheduler.next_submission(200 * TILE)), [(0, 100..150), (1, 0..150)]);
        assert!(scheduler.next_submission(100 * TILE).is_empty());
        scheduler.lists_arrived(2, vec![120, 160]);
        let last = scheduler.next_submission(100 * TILE);
        assert_eq!((slices(&last), ends(&last)), (vec![(1, 150..160)], vec![(48, false)]));
    }

    #[test]
    fn the_pass_after_an_abandoned_one_wakes_everything() {
        let mut scheduler = running(150, 48, None);
        scheduler.next_submission(100 * TILE);
        scheduler.edited(1);
        let works = scheduler.next_submission(100 * TILE);
        assert!(works[0].start.is_some_and(|start| start.differs && start.recounts));
    }
}
