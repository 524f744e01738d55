//! The thresholds by which `auto` decides when to time another engine, and when to switch to it.

use std::time::Duration;

use gigalife_cpu::Engine;

use super::meter::WINDOW;

#[derive(Clone, Copy)]
pub struct AutoThresholds {
    /// How long the current engine runs before another is first timed. A shorter run has nothing to gain from
    /// switching.
    pub(super) first_trial: Duration,
    /// Timing an alternative engine may always take this fraction of the time that the current engine has had.
    pub(super) share: f64,
    /// To take over, an engine must be this many times as fast as the current one for at least `least_timed`, so that
    /// noise causes no switch.
    pub(super) margin: f64,
    pub(super) least_timed: Duration,
    /// Tests give each engine a fixed time per generation here, so that `auto`'s choices do not depend on the real
    /// clock.
    pub generation_cost: Option<fn(Engine) -> Duration>,
    /// Tests set this to have `auto` treat a software adapter as a hardware GPU.
    pub pretends_card: bool,
    /// Whether kernels are compiled on a background thread. Tests turn this off, so that no choice depends on its
    /// timing.
    pub compiles_aside: bool,
}

impl AutoThresholds {
    /// Thresholds for tests, under which every engine that `auto` times takes over, so that the engines alternate.
    pub const RIGGED: Self = Self {
        first_trial: Duration::ZERO,
        share: 4.0,
        margin: 0.0,
        least_timed: Duration::ZERO,
        generation_cost: Some(|_| Duration::from_millis(1)),
        pretends_card: false,
        compiles_aside: false,
    };

    /// Returns the time that `auto` charges `engine` for `generations`: the `measured` time, or in tests a fixed cost.
    pub(crate) fn time(&self, engine: Engine, generations: u64, measured: Duration) -> Duration {
        self.generation_cost.map_or(measured, |cost| cost(engine) * generations.try_into().unwrap_or(u32::MAX))
    }

    /// Returns the time that `auto` charges for work other than stepping: the `measured` time, or in tests zero.
    pub(crate) fn overhead(&self, measured: Duration) -> Duration {
        if self.generation_cost.is_some() { Duration::ZERO } else { measured }
    }
}

impl Default for AutoThresholds {
    fn default() -> Self {
        Self {
            first_trial: Duration::from_millis(60),
            share: 0.08,
            margin: 1.4,
            least_timed: WINDOW,
            generation_cost: None,
            pretends_card: false,
            compiles_aside: true,
        }
    }
}
