//! Runs a universe until the whole of it repeats.

use gigalife_core::Result;

use super::cycles::{Cycle, CycleDetector};
use crate::Simulation;

impl Simulation {
    /// Advances to the end of the whole universe's first cycle, which a glider on the plane never reaches. Returns
    /// `None` after `cap` generations, or when `keep_going` returns false, as in
    /// [`advance_while`](Self::advance_while). A universe that is already in its cycle advances by one period.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Simulation};
    ///
    /// let mut glider = Simulation::builder().pattern(Pattern::builtin("glider")?).torus(10, 10).build()?;
    /// assert_eq!(glider.advance_until_stable(1000, |_| true)?.map(|cycle| cycle.period), Some(40));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn advance_until_stable(&mut self, cap: u64, mut keep_going: impl FnMut(u64) -> bool) -> Result<Option<Cycle>> {
        let end = self.generation().saturating_add(cap);
        // Fingerprints from different engines cannot be compared, so `auto` must stay on one engine.
        self.on_one_engine(|simulation| {
            let mut detector = CycleDetector::new(simulation, Some(end))?;
            loop {
                let stop = detector.next_stop().min(end);
                if !simulation.advance_while(stop - simulation.generation(), &mut keep_going)? {
                    return Ok(None);
                }
                if stop == end {
                    return detector.conclude(simulation, &mut keep_going);
                }
                let mut is_wanted = true;
                let cycle = detector.observe(simulation, &mut |generation| {
                    is_wanted = is_wanted && keep_going(generation);
                    is_wanted
                })?;
                if cycle.is_some() || !is_wanted {
                    return Ok(cycle);
                }
            }
        })
    }
}
