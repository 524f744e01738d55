//! Runs the CPU reference beside the engine, and pauses the universe when they differ.

use gigalife_core::{Rect, Result, cells::Raster};
use gigalife_sim::{
    Universe,
    analysis::follower::Follower,
    picture::{Look, Observer, Picture, Subject},
};

use super::Runner;
use crate::viewer::messages::{ComparisonStatus, ViewRequest};

/// The most generations between two comparisons with the reference. It is the most that an engine steps in one batch.
const LONGEST_INTERVAL: u64 = 24;

/// Up to this speed, in generations a second, every generation is compared, so a wrong cell is caught before the error
/// spreads or dies out.
const FASTEST_EXACT: u64 = 60;

/// The reference is too slow to follow a jump of more generations than this, so it restarts where the jump lands.
const LONGEST_FOLLOWED_JUMP: u64 = 120;

#[derive(Default)]
pub struct Comparer {
    follower: Option<Follower>,
    observer: Observer,
    status: ComparisonStatus,
    /// The comparison's results as of the last picture or population count, so that they match the screen.
    pub shown: ComparisonStatus,
}

impl Comparer {
    /// Discards the reference, so that it is next started from the engine's cells.
    pub fn restart(&mut self) {
        self.follower = None;
        self.status = ComparisonStatus { cells_checked: self.status.cells_checked, ..ComparisonStatus::default() };
    }

    pub fn show(&mut self) {
        self.shown = self.status.clone();
    }

    /// Returns a CPU reference simulation that covers the view and, if `steps` is set, can advance at least one more
    /// generation. One that has found a difference is kept even if the view moves, so that the user can inspect it.
    async fn follow(&mut self, universe: &Universe, view: Rect, steps: bool) -> Result<&mut Follower> {
        let is_good = |follower: &Follower| {
            follower.generation() == universe.generation()
                && (follower.reach() > 0 || !steps)
                && (follower.suits(view) || self.status.differing > 0)
        };
        let follower = match self.follower.take().filter(is_good) {
            Some(follower) => follower,
            None => {
                self.restart();
                Follower::begin(universe, view).await?
            }
        };
        self.status.window = Some(follower.window()).filter(|_| !follower.is_whole());
        Ok(self.follower.insert(follower))
    }

    /// Makes a picture of the CPU reference's cells, with the same contrast as the engine's picture in `beside`. If
    /// `look` names an area, the cells there are counted afresh. Otherwise the previous picture's counts are reused.
    pub async fn picture(
        &mut self,
        universe: &Universe,
        request: ViewRequest,
        look: Option<Look>,
        beside: &Observer,
    ) -> Result<Option<Picture>> {
        if let Some(look) = look {
            self.follow(universe, request.camera.cells(), false).await?;
            let count_into = |raster: &mut Raster| {
                self.follower.iter().for_each(|follower| follower.count_into(raster));
                Ok(())
            };
            self.observer.look(Subject::Counted(&count_into), look).await?;
        }
        self.show();
        self.observer.copy_contrast(beside);
        self.observer.picture(request.style.theme, true).await
    }
}

impl Runner {
    /// Prepares the CPU reference for the next step, and returns how many generations may pass before the next
    /// comparison.
    pub(super) async fn limit_for_comparing(&mut self, limit: u64) -> Result<u64> {
        self.universe.set_compared(self.comparer.is_some() || self.check.is_some()).await;
        let jump = self.destination() - self.universe.generation();
        let is_slow = self.pacer.speed().is_some_and(|speed| speed <= FASTEST_EXACT);
        let interval = if is_slow { 1 } else { LONGEST_INTERVAL };
        let Some(comparer) = &mut self.comparer else { return Ok(limit) };
        match self.pictures.view().filter(|_| jump <= LONGEST_FOLLOWED_JUMP) {
            Some(view) => Ok(limit.min(interval).min(comparer.follow(&self.universe, view, true).await?.reach())),
            None => {
                comparer.restart();
                Ok(limit)
            }
        }
    }

    /// Compares the engine with the reference after a step. The first difference pauses the universe.
    pub(super) async fn compare(&mut self) -> Result<()> {
        let Some(Comparer { follower: Some(follower), status, .. }) = &mut self.comparer else { return Ok(()) };
        let last_agreed = follower.generation();
        let comparison = follower.catch_up(&self.universe).await?;
        let had_agreed = status.differing == 0;
        status.cells_checked += comparison.cells_checked;
        status.differing = comparison.differing;
        status.differing_cells = comparison.differing_cells;
        if let Some(difference) = comparison.first.filter(|_| had_agreed) {
            self.seeking = None;
            self.check = None;
            self.pacer.set_running(false);
            let engine = self.universe.engine();
            self.warn(format!("The {engine} engine differs at {difference}. They agreed at generation {last_agreed}."));
        }
        Ok(())
    }
}
