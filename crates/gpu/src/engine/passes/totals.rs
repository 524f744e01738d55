//! Checks the kernels' counts of the tiles that they stepped against the work that was sent, and keeps the running
//! population.

use gigalife_cpu::Count;

use super::{
    tiling::TileBox,
    work::{Activity, TileSelection, Work},
};
use crate::engine::jobs::Tally;

#[derive(Default)]
pub struct Totals {
    /// The generation reached by the last pass whose result has come back.
    pub generation: u64,
    /// The population at `generation`, or `None` after an edit.
    pub population: Option<u128>,
    pub tiles_stepped: u64,
    /// `activity` and `running_population` are added up during a pass, and are complete only when it ends.
    pub activity: Activity,
    running_population: u128,
}

impl Totals {
    /// Checks the kernels' own counts of what they did for `work`, and adds them to the totals. `planned` is how many
    /// workgroups should have run of the kernel that lists the tiles to step. Returns a `Count` if `work` ends at a
    /// generation for which one was requested, or an error that says what the driver did wrong.
    pub fn add(&mut self, work: &Work, tally: &Tally, planned: u32) -> Result<Option<Count>, &'static str> {
        let stepped = match &work.tiles {
            TileSelection::Listed => tally.listed,
            TileSelection::Slices(slices) | TileSelection::Again(slices) => {
                slices.iter().map(|slice| slice.entries.len() as u32).sum()
            }
        };
        if tally.broken_subgroups != 0 {
            return Err("the GPU driver changed the subgroup size of the step kernel");
        }
        if tally.planned != planned || tally.stepped != stepped {
            return Err("the GPU driver dropped a pass without reporting it");
        }
        self.tiles_stepped += u64::from(stepped);

        if let Some(start) = work.start {
            if start.recounts {
                self.activity.occupied = 0;
                self.running_population = 0;
            }
            let listed = TileBox { columns: !tally.not_left..tally.right, rows: !tally.not_top..tally.bottom };
            (self.activity.awake, self.activity.bounds) =
                if work.is_planned { (tally.listed.into(), listed) } else { (work.reach.area(), work.reach.clone()) };
            self.activity.changed = 0;
        }
        self.activity.changed += u64::from(stepped.saturating_sub(tally.unchanged));
        let change = i64::from(tally.population_high as i32) << 32 | i64::from(tally.population_low);
        self.running_population = self.running_population.wrapping_add_signed(change.into());
        self.activity.occupied = self.activity.occupied.wrapping_add_signed((tally.occupied as i32).into());

        let Some(end) = work.end else { return Ok(None) };
        let population = self.running_population;
        self.generation = end.generation;
        self.population = Some(population);
        Ok(end.count.map(|_| Count { generation: end.generation, population, ..Count::default() }))
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::work::{End, Pass, Start},
        *,
    };

    fn whole_pass(recounts: bool) -> Work {
        Work {
            pass: Pass { depth: 1, parity: 0 },
            side: 0,
            is_planned: true,
            start: Some(Start { number: 1, differs: false, recounts }),
            reach: TileBox::default(),
            tiles: TileSelection::Listed,
            end: Some(End { generation: 1, count: Some(Default::default()) }),
        }
    }

    #[test]
    fn changes_of_either_sign_add_up_past_32_bits() {
        let mut totals = Totals::default();
        for (recounts, change, population) in [(true, 9 << 32, 9 << 32), (false, -5i64, (9 << 32) - 5), (true, 7, 7)] {
            let tally =
                Tally { population_low: change as u32, population_high: (change >> 32) as u32, ..Tally::default() };
            let count = Count { generation: 1, population, ..Count::default() };
            assert_eq!(totals.add(&whole_pass(recounts), &tally, 0), Ok(Some(count)));
        }
    }

    #[test]
    fn missing_work_is_a_fault() {
        let sound = Tally { planned: 2, listed: 5, stepped: 5, ..Tally::default() };
        let is_accepted = |tally: Tally| Totals::default().add(&whole_pass(true), &tally, 2).is_ok();
        assert!(is_accepted(sound));
        assert!(!is_accepted(Tally { planned: 1, ..sound }) && !is_accepted(Tally { stepped: 4, ..sound }));
        assert!(!is_accepted(Tally { broken_subgroups: 1, ..sound }));
    }
}
