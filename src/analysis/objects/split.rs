//! Splits a cluster that repeats into strict objects, as apgsearch does.
//!
//! Cells that touch, in one generation or in two that follow each other, form islands. The cluster is cut into the
//! fewest groups of islands that each run alone as they do together, and so is each group, until none can be.
//!
//! A cell that is alive, or about to be, sees only one island. So a group runs alone as it does in the cluster unless
//! it would bring to life a dead cell that sees several.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Point, Rect, Rule,
    rule::{Table, neighbour_bit},
};

/// apgsearch tries no more groups than this, and no more ways to deal the islands out.
const MOST_GROUPS: usize = 7;
const MOST_TRIES: u64 = 1 << 20;

/// Nor does it cut a cluster of more islands than this. We try, but give up sooner.
const MANY_ISLANDS: usize = 16;
const MOST_TRIES_AMONG_MANY: u64 = 1 << 14;

/// The cells of each generation of a period, row by row, and then those of the first again, where they have got to.
pub type Phases = Vec<Vec<Point>>;

/// A dead cell that stays dead between islands.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Gap {
    parity: u64,
    /// Each island that it sees, in order, with those of its neighbours that belong to it.
    sides: Vec<(usize, usize)>,
}

/// `parity` is that of the first phase's generation.
pub fn split(phases: &Phases, rule: Rule, parity: u64) -> Vec<Phases> {
    let (islands, count) = islands(phases);
    let groups = groups((0..count).collect(), &gaps(phases, &islands, parity), rule);
    let mut group_of = vec![0; count];
    for (group, members) in groups.iter().enumerate() {
        members.iter().for_each(|&island| group_of[island] = group);
    }
    let mut parts = vec![vec![Vec::new(); phases.len()]; groups.len()];
    for (phase, (cells, islands)) in phases.iter().zip(&islands).enumerate() {
        cells.iter().zip(islands).for_each(|(&cell, &island)| parts[group_of[island]][phase].push(cell));
    }
    parts
}

/// The island of each cell of each phase, and how many there are.
fn islands(phases: &Phases) -> (Vec<Vec<usize>>, usize) {
    const NONE: usize = usize::MAX;
    let last = phases.len() - 1;
    let mut islands: Vec<Vec<usize>> = phases.iter().map(|cells| vec![NONE; cells.len()]).collect();
    let mut count = 0;
    // Every cell has a parent, so every island has a cell in the first phase.
    for seed in 0..phases[0].len() {
        if islands[0][seed] != NONE {
            continue;
        }
        let mut waiting = vec![(0, seed)];
        while let Some((phase, index)) = waiting.pop() {
            if std::mem::replace(&mut islands[phase][index], count) == count {
                continue;
            }
            if phase == 0 || phase == last {
                waiting.push((last - phase, index));
            }
            for other in phase.saturating_sub(1)..=last.min(phase + 1) {
                let touching = Rect::cell(phases[phase][index]).grown(1).cells();
                let found = touching.filter_map(|cell| phases[other].binary_search(&cell).ok());
                waiting.extend(found.filter(|&at| islands[other][at] == NONE).map(|at| (other, at)));
            }
        }
        count += 1;
    }
    (islands, count)
}

fn gaps(phases: &Phases, islands: &[Vec<usize>], parity: u64) -> Vec<Gap> {
    let mut gaps = FxHashSet::default();
    for (phase, (cells, islands)) in phases[..phases.len() - 1].iter().zip(islands).enumerate() {
        let mut seen: FxHashMap<Point, Vec<(usize, usize)>> = FxHashMap::default();
        for (&cell, &island) in cells.iter().zip(islands) {
            for from in Rect::cell(cell).grown(1).cells() {
                let (sides, bit) = (seen.entry(from).or_default(), neighbour_bit(cell.x - from.x, cell.y - from.y));
                match sides.binary_search_by_key(&island, |&(island, _)| island) {
                    Ok(at) => sides[at].1 |= bit,
                    Err(at) => sides.insert(at, (island, bit)),
                }
            }
        }
        let parity = (parity + phase as u64) % 2;
        gaps.extend(seen.into_values().filter(|sides| sides.len() > 1).map(|sides| Gap { parity, sides }));
    }
    gaps.into_iter().collect()
}

/// Cuts a group that runs alone as far as it can be cut.
fn groups(members: Vec<usize>, gaps: &[Gap], rule: Rule) -> Vec<Vec<usize>> {
    // Each gap is kept with the last member that it sees, and names the members by their places in the list.
    let tables = [0, 1].map(|parity| rule.step_table(parity));
    let mut dealer = Dealer { tables, gaps: vec![Vec::new(); members.len()], dealt: Vec::new(), tries: 0 };
    for gap in gaps {
        let own = gap.sides.iter().filter_map(|&(island, bits)| Some((members.binary_search(&island).ok()?, bits)));
        let sides: Vec<_> = own.collect();
        if let [_, .., (last, _)] = sides[..] {
            dealer.gaps[last].push(Gap { parity: gap.parity, sides });
        }
    }
    dealer.dealt = (0..members.len()).collect();
    if (0..members.len()).all(|member| dealer.stays_dead(member)) {
        return members.into_iter().map(|island| vec![island]).collect();
    }
    let Some(count) = (2..=MOST_GROUPS.min(members.len())).find(|&count| dealer.deal(count)) else {
        return vec![members];
    };
    let group =
        |number: usize| (0..members.len()).filter(|&at| dealer.dealt[at] == number).map(|at| members[at]).collect();
    (0..count).flat_map(|number| groups(group(number), gaps, rule)).collect()
}

/// Looks for a way to deal islands out into groups.
struct Dealer {
    /// For even generations and for odd.
    tables: [Table; 2],
    gaps: Vec<Vec<Gap>>,
    /// The group of each island so far.
    dealt: Vec<usize>,
    tries: u64,
}

impl Dealer {
    /// Whether no group gives birth in the gaps that end at this island.
    fn stays_dead(&self, island: usize) -> bool {
        self.gaps[island].iter().all(|gap| {
            let table = &self.tables[gap.parity as usize];
            gap.sides.iter().all(|&(one, _)| {
                let together = gap.sides.iter().filter(|&&(other, _)| self.dealt[other] == self.dealt[one]);
                !table.get(together.map(|&(_, bits)| bits).sum())
            })
        })
    }

    /// Tries each way to fill just so many groups, in order, and stops at the first that works.
    fn deal(&mut self, count: usize) -> bool {
        self.dealt = vec![0];
        while self.tries < if self.gaps.len() > MANY_ISLANDS { MOST_TRIES_AMONG_MANY } else { MOST_TRIES } {
            self.tries += 1;
            let is_sound = self.stays_dead(self.dealt.len() - 1);
            if is_sound && self.dealt.len() < self.gaps.len() {
                self.dealt.push(0);
                continue;
            }
            if is_sound && self.dealt.contains(&(count - 1)) {
                return true;
            }
            // Groups are opened in order, so that no way is tried twice under other numbers.
            loop {
                let Some(group) = self.dealt.pop() else { return false };
                if group + 1 < count && self.dealt.contains(&group) {
                    self.dealt.push(group + 1);
                    break;
                }
            }
        }
        false
    }
}
