//! Decides how much time `auto` gives to the engine on trial (the rival), and when it has beaten the one in use (the
//! leader).

use std::time::Duration;

use gigalife_cpu::Engine;

use crate::universe::{
    AutoThresholds,
    meter::{Meter, WINDOW},
};

/// HashLife starts slowly, so timing it may take up to this fraction of the estimated time to finish the run, but at
/// most `MOST_AHEAD` times the time spent so far. The fraction is scaled by how close HashLife came to winning last
/// time. It must stay small, because the estimate can be over twice too long for a soup that is settling.
const SHARE_OF_REMAINING: f64 = 0.1;
const MOST_AHEAD: f64 = 4.0;

/// HashLife is slow while its cache is empty. So until it has been timed for this long in all, timing it may take
/// `SHARE_TO_WARM_UP` of the estimated time to finish the run, even if it has lost so far.
const WARMING_UP: Duration = Duration::from_millis(300);
const SHARE_TO_WARM_UP: f64 = 0.5;

/// An engine that is being timed takes over at once if it reaches the next population count, or the end of the run,
/// while the current engine still needs this long to get there.
const FAR: Duration = Duration::from_millis(50);

/// When the GPU is the current engine, other engines are timed for only this fraction of the usual time. The GPU is
/// idle meanwhile, and it is given only busy patterns, on which HashLife seldom wins.
const SHARE_BESIDE_CARD: f64 = 0.25;

/// Decides when `auto` times an alternative engine, and for how long. It starts afresh whenever the engine changes.
pub struct Schedule {
    pub thresholds: AutoThresholds,
    pub leader: Meter,
    rival_time: Duration,
    /// An alternative engine is next timed when the current engine has stepped for this long in all.
    next_trial: Duration,
    trial_length: Duration,
    /// How close the alternative engine came to beating the current one when it was last timed, from 0 to 1.
    promise: f64,
}

impl Schedule {
    pub fn new(mut thresholds: AutoThresholds, leader: Engine) -> Self {
        if leader == Engine::Gpu {
            thresholds.share *= SHARE_BESIDE_CARD;
        }
        let (leader, next_trial) = (Meter::default(), thresholds.first_trial);
        Self { thresholds, leader, rival_time: Duration::ZERO, next_trial, trial_length: 2 * WINDOW, promise: 1.0 }
    }

    pub fn is_trial_due(&self) -> bool {
        self.leader.total().time >= self.next_trial
    }

    /// Whether the alternative engine that `auto` is timing has had less than its share of the time, with `remaining`
    /// generations left in the run.
    pub fn owes_rival(&self, remaining: u64) -> bool {
        let led = self.leader.total().time.as_secs_f64();
        let to_finish = remaining as f64 / self.leader.rate().max(1e-3);
        let to_warm_up = (SHARE_TO_WARM_UP * to_finish).min(WARMING_UP.as_secs_f64());
        let extra = (SHARE_OF_REMAINING * to_finish * self.promise).max(to_warm_up).min(MOST_AHEAD * led);
        self.rival_time.as_secs_f64() < (self.thresholds.share * led).max(extra)
    }

    pub fn charge_rival(&mut self, time: Duration) {
        self.rival_time += self.thresholds.overhead(time);
    }

    /// Whether timing another engine is worth the time to copy the cells to it. A copy from `sparse` to HashLife
    /// (`is_for_tree`) may take longer, since HashLife can be faster by orders of magnitude.
    pub fn affords_copy(&self, copying: Duration, is_for_tree: bool) -> bool {
        copying <= self.leader.total().time.mul_f64(if is_for_tree { MOST_AHEAD } else { self.thresholds.share })
    }

    pub fn postpone(&mut self) {
        self.next_trial = self.leader.total().time.mul_f64(1.5);
    }

    pub fn is_far_for_leader(&self, generations: u64) -> bool {
        generations as f64 > self.leader.rate() * FAR.as_secs_f64()
    }

    pub fn is_won_by(&self, rival: &Meter) -> bool {
        let is_measured =
            rival.total().time >= self.thresholds.least_timed || self.is_far_for_leader(rival.total().generations);
        is_measured && rival.rate() > self.thresholds.margin * self.leader.rate()
    }

    pub fn is_trial_over(&self, rival: &Meter) -> bool {
        rival.total().time >= self.trial_length
    }

    /// Records that the alternative engine lost, at `rate` generations a second. It is timed for twice as long next
    /// time.
    pub fn note_loss(&mut self, rate: f64) {
        self.promise = (2.0 * rate / self.leader.rate().max(1e-3)).clamp(0.01, 1.0);
        self.trial_length = self.trial_length.saturating_mul(2).min(self.leader.total().time.mul_f64(MOST_AHEAD));
        self.postpone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Simulates a run in which `auto` times a second engine, and returns the seconds that it took and whether the
    /// second engine won. The first steps 1,000 generations a second. `rate` gives the second's speed from the seconds
    /// it has run.
    fn race(generations: u64, rate: impl Fn(f64) -> f64) -> (f64, bool) {
        let (mut schedule, mut trial, mut done) = (Schedule::new(AutoThresholds::default(), Engine::Sparse), None, 0);
        loop {
            let seconds = (schedule.leader.total().time + schedule.rival_time).as_secs_f64();
            if done >= generations || trial.as_ref().is_some_and(|trial| schedule.is_won_by(trial)) {
                return (seconds, done < generations);
            }
            if let Some(lost) = trial.take_if(|trial| schedule.is_trial_over(trial)) {
                schedule.note_loss(lost.rate());
            }
            if (trial.is_some() || schedule.is_trial_due()) && schedule.owes_rival(generations - done) {
                let made = rate(schedule.rival_time.as_secs_f64()) * WINDOW.as_secs_f64();
                trial.get_or_insert_default().add(made as u64, WINDOW);
                schedule.charge_rival(WINDOW);
            } else {
                schedule.leader.add(20, WINDOW);
                done += 20;
            }
        }
    }

    #[test]
    fn a_slower_rival_costs_little() {
        for rate in [0.0, 100.0, 1200.0] {
            let (seconds, has_won) = race(100_000, |_| rate);
            assert!(!has_won && (107.0..116.0).contains(&seconds), "{seconds} s at {rate}");
        }
    }

    #[test]
    fn a_rival_has_time_to_warm_up_in_a_short_run() {
        let (seconds, has_won) = race(1200, |seconds| if seconds < 0.2 { 100.0 } else { 1e6 });
        assert!(has_won && seconds < 0.6, "{seconds} s");
        let (seconds, has_won) = race(1200, |_| 100.0);
        assert!(!has_won && seconds < 1.2 + 0.35, "{seconds} s");
    }

    #[test]
    fn a_rival_that_starts_slowly_gets_most_of_the_time_if_the_way_is_long() {
        let (seconds, has_won) = race(1 << 30, |seconds| if seconds < 3.0 { 100.0 } else { 1e6 });
        assert!(has_won && seconds < 1.5 * 3.0 + 0.5, "{seconds} s");
    }
}
