//! Predicts how many tiles the GPU's next pass (a few generations of the whole grid) will have to step, and where. The
//! host queues passes ahead, so it knows only the results of older ones.
//!
//! Under a rule of range R, each generation counts here as R generations, since changes travel R times as far.

use std::{collections::VecDeque, ops::Range};

use super::{
    tiling::{TileBox, Tiling},
    work::Activity,
};

/// The most by which a submission may exceed its time budget, as a factor, if all activity spreads at the speed of
/// light. That comes to a third of a second, and drivers' watchdogs allow two seconds.
const WORST_OVERRUN: u64 = 32;

/// Listing the tiles that need stepping takes an extra dispatch. That is taken to cost a card as much time as stepping
/// this many tiles.
const TILES_WORTH_A_PLAN: u64 = 256;

pub struct Forecast {
    tiling: Tiling,
    /// Which tiles were awake and how many held cells, in the latest pass whose result has come back from the device.
    known: Activity,
    /// The number of tiles edited since the last pass whose result has come back.
    edited: u64,
    /// The passes still queued: each one's number of generations, and whether it also steps tiles that have settled. A
    /// pass does that if no list of changing tiles is made for it, or if its generations or starting parity differ from
    /// the pass before.
    ahead: VecDeque<(u32, bool)>,
    generations_ahead: u64,
    waking_ahead: usize,
}

impl Forecast {
    pub fn new(tiling: Tiling) -> Self {
        Self {
            tiling,
            known: Activity::default(),
            edited: 0,
            ahead: VecDeque::new(),
            generations_ahead: 0,
            waking_ahead: 0,
        }
    }

    pub fn edited(&mut self, tiles: u64) {
        self.edited = self.edited.saturating_add(tiles).min(self.tiling.tiles().into());
    }

    pub fn queued(&mut self, depth: u32, wakes_all: bool) {
        self.ahead.push_back((depth, wakes_all));
        self.generations_ahead += u64::from(depth);
        self.waking_ahead += usize::from(wakes_all);
    }

    /// Forgets the oldest queued pass, because it has finished or was abandoned.
    pub fn retire(&mut self) {
        if let Some((depth, wakes_all)) = self.ahead.pop_front() {
            self.generations_ahead -= u64::from(depth);
            self.waking_ahead -= usize::from(wakes_all);
        }
    }

    pub fn confirmed(&mut self, activity: Activity) {
        self.retire();
        self.known = activity;
        self.edited = 0;
    }

    /// An estimate of the number of tiles that hold cells.
    pub fn occupied(&self) -> u64 {
        self.known.occupied + self.edited
    }

    /// Whether the last queued pass is certain to step no tile.
    pub fn is_all_asleep(&self) -> bool {
        self.known.awake == 0 && self.edited == 0 && self.waking_ahead == 0
    }

    /// Whether so few tiles are likely to sleep that it is quicker to step them all than to list the others.
    pub fn is_nearly_all_awake(&self) -> bool {
        let tiles = u64::from(self.tiling.tiles());
        self.edited == 0 && tiles.saturating_sub(self.known.changed) <= TILES_WORTH_A_PLAN.min(tiles / 4)
    }

    /// The box of tiles that the next pass to be queued could wake.
    ///
    /// While all passes have the same number of generations and starting parity, settled tiles stay settled until a
    /// change reaches them, at one cell a generation at most. A change wakes the adjacent tile, or the one beyond it if
    /// the adjacent one is the grid's last tile and thin.
    pub fn reach(&self, wakes_all: bool) -> TileBox {
        if wakes_all || self.waking_ahead > 0 || self.edited > 0 {
            return self.tiling.whole();
        }
        if self.known.awake == 0 {
            return TileBox::default();
        }
        let grown = |known: &Range<u32>, tile_side: u32, tiles: u32| {
            let margin = self.generations_ahead.div_ceil(tile_side.into()) as u32 + 2;
            // Activity that reaches an edge may wrap around to the opposite edge.
            if known.start < margin || known.end + margin > tiles {
                0..tiles
            } else {
                known.start - margin..known.end + margin
            }
        };
        let (bounds, [width, height]) = (&self.known.bounds, self.tiling.size);
        TileBox {
            columns: grown(&bounds.columns, width, self.tiling.across),
            rows: grown(&bounds.rows, height, self.tiling.down),
        }
    }

    /// The number of tiles to allow time for in the next pass to be queued.
    pub fn tiles(&self, depth: u32, wakes_all: bool) -> u64 {
        let all = u64::from(self.tiling.tiles());
        let wakes_occupied = wakes_all || self.waking_ahead > 0;
        let sources = self.known.awake + self.edited + if wakes_occupied { self.known.occupied } else { 0 };
        // A pass that differs from the last in its number of generations or parity must step each occupied tile, and
        // the eight around it.
        let likely = if wakes_all { 9 * sources } else { sources };
        let reach = self.generations_ahead + u64::from(depth);
        let [across, down] = self.tiling.size.map(|side| 2 * reach.div_ceil(side.into()) + 3);
        let worst = sources.saturating_mul(across * down).min(all);
        likely.min(all).max(worst / WORST_OVERRUN)
    }
}

#[cfg(test)]
mod tests {
    use super::{Activity, Forecast, TileBox, Tiling};

    fn after_a_pass(awake: u64, occupied: u64) -> Forecast {
        let tiling = Tiling { across: 300, down: 300, size: [256, 256], band_tiles: 90_000, most_workgroups: 65535 };
        let mut forecast = Forecast::new(tiling);
        forecast.queued(24, true);
        let bounds = TileBox { columns: 3..4, rows: 100..102 };
        forecast.confirmed(Activity { awake, bounds, changed: awake, occupied });
        forecast
    }

    #[test]
    fn sleeping_tiles_count_only_for_a_pass_that_would_wake_them() {
        let forecast = after_a_pass(10, 80_000);
        assert_eq!((forecast.tiles(24, false), forecast.tiles(1, true)), (10, 90_000));
    }

    #[test]
    fn the_further_ahead_the_more_may_have_woken() {
        let mut forecast = after_a_pass(10, 10);
        (0..319).for_each(|_| forecast.queued(24, false));
        // In 7,680 generations each of the ten awake tiles can wake tiles up to 31 away, which is a square of 63×63.
        assert_eq!(forecast.tiles(24, false), 10 * 63 * 63 / 32);
    }

    #[test]
    fn the_box_that_may_wake_grows_at_the_speed_of_light() {
        let mut forecast = after_a_pass(10, 10);
        assert_eq!(forecast.reach(false), TileBox { columns: 1..6, rows: 98..104 });
        assert_eq!(forecast.reach(true), TileBox { columns: 0..300, rows: 0..300 });
        (0..11).for_each(|_| forecast.queued(24, false));
        assert_eq!(forecast.reach(false), TileBox { columns: 0..300, rows: 96..106 });
        (0..1100).for_each(|_| forecast.queued(24, false));
        assert_eq!(forecast.reach(false).rows, 0..300);
    }

    #[test]
    fn an_edit_or_another_pass_ends_the_certainty_of_sleep() {
        let (mut edited, mut stirred) = (after_a_pass(0, 5), after_a_pass(0, 5));
        stirred.queued(24, false);
        assert!(edited.is_all_asleep() && stirred.is_all_asleep());
        edited.edited(1);
        stirred.queued(1, true);
        assert!(!edited.is_all_asleep() && !stirred.is_all_asleep());
    }
}
