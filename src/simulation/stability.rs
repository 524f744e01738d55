//! Finds when a whole universe starts to repeat, without looking at every generation.
//!
//! Fingerprints are taken at a spacing that keeps their cost low. A repeat shows when two are equal,
//! which for a long period may take many periods. So now and then comes a burst: a fingerprint of
//! each generation for one spacing. If the universe had repeated by the burst's start, one of those
//! equals an earlier sample. The exact period and first generation are then found by replay, and
//! confirmed by cells.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Simulation;
use crate::{Error, Result, cells::Tiles, memory};

/// A whole number of passes on every engine, so that sampling wakes no sleeping tile.
const LEAST_SPACING: u64 = 48;

/// The shares of the stepping time that samples and bursts may each take.
const SAMPLE_SHARE: f64 = 0.06;
const BURST_SHARE: f64 = 0.05;

/// Time that may be spent regardless, so that a small universe is watched closely.
const ALLOWANCE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub period: u64,
    pub stable_from: u64,
}

/// Asked between pieces of work, with the generation. If it says no, the search stops where it is.
pub type KeepGoing<'a> = &'a mut dyn FnMut(u64) -> bool;

enum Stop {
    Cancelled,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Watch {
    /// Generations and fingerprints, in order.
    samples: Vec<(u64, u64)>,
    first_seen: FxHashMap<u64, u64>,
    /// The start, and then the latest two that memory allowed.
    snapshots: Vec<(u64, Tiles)>,
    spacing: u64,
    widest_spacing: u64,
    /// The generation at which the burst under way began.
    burst: Option<u64>,
    /// The universe has not repeated by this generation.
    cleared: u64,
    last_observed: Instant,
    stepping: Duration,
    in_bursts: Duration,
}

fn fingerprint(simulation: &Simulation) -> Result<u64> {
    // Under such a rule the same stored cells mean other cells in an odd generation.
    let parity = if simulation.rule().alternates() { simulation.generation() % 2 } else { 0 };
    Ok(simulation.stepper.fingerprint()? ^ parity)
}

fn advance_to(simulation: &mut Simulation, generation: u64, keep_going: KeepGoing) -> Result<(), Stop> {
    if simulation.advance_while(generation - simulation.generation(), keep_going)? {
        Ok(())
    } else {
        Err(Stop::Cancelled)
    }
}

impl Watch {
    pub fn new(simulation: &Simulation, cap: Option<u64>) -> Result<Self> {
        if let Some(bounds) = simulation.census()?.bounds.filter(|_| simulation.topology().grid().is_some()) {
            memory::require(
                3 * bounds.area().min(4096 * u128::from(simulation.population()?)) / 7,
                "waiting for the universe to repeat",
            )?;
        }
        let (start, print) = (simulation.generation(), fingerprint(simulation)?);
        Ok(Self {
            samples: vec![(start, print)],
            first_seen: [(print, start)].into_iter().collect(),
            snapshots: vec![(start, simulation.snapshot()?)],
            spacing: LEAST_SPACING,
            // A cap ends in a burst, which costs as much as the spacing is wide.
            widest_spacing: cap.map_or(1 << 20, |cap| (cap - start).isqrt()),
            burst: None,
            cleared: start,
            last_observed: Instant::now(),
            stepping: Duration::ZERO,
            in_bursts: Duration::ZERO,
        })
    }

    /// The generation at which to call `observe` next.
    pub fn next_stop(&self) -> u64 {
        self.samples[self.samples.len() - 1].0.saturating_add(if self.burst.is_some() { 1 } else { self.spacing })
    }

    pub fn cleared(&self) -> u64 {
        self.cleared
    }

    /// If the universe has repeated, takes it back to the end of its first cycle.
    pub fn observe(&mut self, simulation: &mut Simulation, keep_going: KeepGoing) -> Result<Option<Cycle>> {
        let (stepped, started) = (self.last_observed.elapsed(), Instant::now());
        if let Some(earlier) = self.sample(simulation)? {
            return self
                .rewinding(simulation, |watch, simulation| watch.pin_down(simulation, earlier, keep_going).map(Some));
        }
        let (now, sampling) = (simulation.generation(), started.elapsed());
        if let Some(start) = self.burst {
            self.in_bursts += stepped + sampling;
            if now >= start + self.spacing {
                (self.burst, self.cleared) = (None, start);
            }
        } else {
            self.stepping += stepped;
            // A pass of one generation wakes every tile, and costs about as much as eight in a deep pass.
            let per_generation = self.stepping.div_f64((now - self.samples[0].0) as f64);
            let burst_cost = (sampling + 8 * per_generation).mul_f64(self.spacing as f64);
            let is_due = now - self.cleared >= ((now - self.samples[0].0) / 8).max(4 * self.spacing);
            if is_due && self.in_bursts + burst_cost < self.stepping.mul_f64(BURST_SHARE) + ALLOWANCE {
                self.keep_snapshot(simulation)?;
                self.burst = Some(now);
                self.in_bursts += started.elapsed();
            } else if sampling > stepped.mul_f64(SAMPLE_SHARE)
                && 2 * self.spacing <= self.widest_spacing.min(4 * (now - self.samples[0].0).isqrt())
            {
                self.spacing *= 2;
            }
        }
        self.last_observed = Instant::now();
        Ok(None)
    }

    /// At the cap, decides whether the universe has repeated by now. If not, it stays where it is.
    pub fn conclude(&mut self, simulation: &mut Simulation, keep_going: KeepGoing) -> Result<Option<Cycle>> {
        let cap = simulation.generation();
        let widest_gap = self
            .samples
            .windows(2)
            .map(|pair| pair[1].0 - pair[0].0)
            .fold(cap - self.samples[self.samples.len() - 1].0, u64::max);
        self.rewinding(simulation, |watch, simulation| {
            for generation in cap..=cap.saturating_add(widest_gap) {
                advance_to(simulation, generation, keep_going)?;
                if let Some(earlier) = watch.sample(simulation)? {
                    let cycle = watch.pin_down(simulation, earlier, keep_going)?;
                    return Ok(Some(cycle).filter(|cycle| cycle.stable_from + cycle.period <= cap));
                }
            }
            Ok(None)
        })
    }

    /// Puts the universe back as it was, unless `search` finds a cycle.
    fn rewinding(
        &mut self,
        simulation: &mut Simulation,
        search: impl FnOnce(&mut Self, &mut Simulation) -> Result<Option<Cycle>, Stop>,
    ) -> Result<Option<Cycle>> {
        let (generation, cells) = (simulation.generation(), simulation.snapshot()?);
        match search(self, simulation) {
            Ok(Some(cycle)) => Ok(Some(cycle)),
            Ok(None) | Err(Stop::Cancelled) => simulation.restore(&cells, generation).map(|()| None),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Returns an earlier generation with the same fingerprint.
    fn sample(&mut self, simulation: &Simulation) -> Result<Option<u64>> {
        let (now, print) = (simulation.generation(), fingerprint(simulation)?);
        self.samples.push((now, print));
        Ok(Some(*self.first_seen.entry(print).or_insert(now)).filter(|&first| first < now))
    }

    fn keep_snapshot(&mut self, simulation: &Simulation) -> Result<()> {
        if self.snapshots.len() == 3 {
            self.snapshots.remove(1);
        }
        if memory::require(6 * self.snapshots[self.snapshots.len() - 1].1.bytes() as u128, "").is_ok() {
            self.snapshots.push((simulation.generation(), simulation.snapshot()?));
        }
        Ok(())
    }

    /// The universe is as it was at `earlier`. Leaves it at the end of its first cycle.
    fn pin_down(&self, simulation: &mut Simulation, earlier: u64, keep_going: KeepGoing) -> Result<Cycle, Stop> {
        let period = least_period(simulation, simulation.generation() - earlier, keep_going)?;
        let candidates: Vec<(u64, u64)> =
            self.samples.iter().copied().filter(|&(generation, _)| generation <= earlier).collect();
        // Those that a burst has cleared are not in the cycle, and need not be tried.
        let skipped = candidates.partition_point(|&(generation, _)| generation + period <= self.cleared);
        let first_inside = skipped + first_in_cycle(simulation, &candidates[skipped..], period, keep_going)?;
        let (from, to) = (candidates[first_inside.saturating_sub(1)].0, candidates[first_inside].0);

        let (start, snapshot) =
            self.snapshots.iter().rfind(|(generation, _)| *generation <= from).unwrap_or(&self.snapshots[0]);
        simulation.restore(snapshot, *start)?;
        advance_to(simulation, from, keep_going)?;
        let (before, mut close) = (simulation.snapshot()?, Vec::new());
        for generation in from..=to {
            advance_to(simulation, generation, keep_going)?;
            close.push((generation, fingerprint(simulation)?));
        }
        let stable_from = close[first_in_cycle(simulation, &close, period, keep_going)?].0;

        simulation.restore(&before, from)?;
        advance_to(simulation, stable_from, keep_going)?;
        let first = simulation.snapshot()?;
        advance_to(simulation, stable_from + period, keep_going)?;
        if simulation.snapshot()? == first { Ok(Cycle { period, stable_from }) } else { Err(collision()) }
    }
}

fn collision() -> Stop {
    Error::limit("two different generations had the same 64-bit fingerprint; run again from a later one").into()
}

/// The least divisor of `multiple` after which the cells are the same.
fn least_period(simulation: &mut Simulation, multiple: u64, keep_going: KeepGoing) -> Result<u64, Stop> {
    let (start, print, cells) = (simulation.generation(), fingerprint(simulation)?, simulation.snapshot()?);
    let small: Vec<u64> = (1..=multiple.isqrt()).filter(|&divisor| multiple.is_multiple_of(divisor)).collect();
    for divisor in small.iter().copied().chain(small.iter().rev().map(|divisor| multiple / divisor)) {
        advance_to(simulation, simulation.generation_after(start + divisor - simulation.generation())?, keep_going)?;
        if fingerprint(simulation)? == print && simulation.snapshot()? == cells {
            return Ok(divisor);
        }
    }
    Err(collision())
}

/// Goes once round the cycle that the universe is in, and returns the index of the first of these
/// samples that lies on it. The last one does.
fn first_in_cycle(
    simulation: &mut Simulation,
    samples: &[(u64, u64)],
    period: u64,
    keep_going: KeepGoing,
) -> Result<usize, Stop> {
    let now = simulation.generation();
    let wait = |index: usize| (period - (now - samples[index].0) % period) % period;
    let mut first = samples.len() - 1;
    let mut order: Vec<usize> = (0..first).collect();
    order.sort_by_key(|&index| wait(index));
    let (mut last_outside, mut seen) = (None, None);
    for index in order {
        if index > first || Some(index) < last_outside {
            continue;
        }
        advance_to(simulation, now + wait(index), keep_going)?;
        let print = match seen {
            Some((phase, print)) if phase == wait(index) => print,
            _ => fingerprint(simulation)?,
        };
        seen = Some((wait(index), print));
        if print == samples[index].1 {
            first = index;
        } else {
            last_outside = Some(index);
        }
    }
    Ok(first)
}
