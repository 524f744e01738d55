//! Makes the population counts and pictures that the viewer shows, as often as the stepping can afford.

use std::{sync::Arc, time::Duration};

use gigalife_core::{Point, Rect, Result, Topology};
use gigalife_gpu::FLIGHT_TIME;
use gigalife_sim::{
    block_on,
    picture::{Area, Look, Observer, Picture, Subject},
};
use web_time::Instant;

use super::Runner;
use crate::viewer::messages::{Aim, Event, Pictures, Watch};

/// An engine running at full load steps for this many times as long as a picture takes to make.
const STEPPING_PER_PICTURE: f64 = 1.5;

/// The engine steps for this many times as long as the overview takes, which only the minimap and fast zooms show.
const STEPPING_PER_OVERVIEW: u32 = 24;
const OVERVIEW_INTERVAL: Duration = Duration::from_millis(500);

/// After an edit, the overview is delayed by its own cost, up to this limit, in case another edit follows.
const LONGEST_LULL: Duration = Duration::from_secs(1);

/// The overview's resolution, in blocks of cells along a side.
const OVERVIEW_SIDE: u64 = 512;

/// The time between population counts while no picture is shown, as with drawing off or in a hidden window.
const FIGURES_ONLY: Duration = Duration::from_millis(250);

/// The bounds on the time for which each picture's contrast adapts. The upper bound applies only while paused.
const ADJUSTMENT: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(50)];

#[derive(Default)]
pub struct Watcher {
    watch: Option<Watch>,
    /// The request for which the last picture was made.
    pictured: Option<Watch>,
    detail: Observer,
    overview: Observer,
    /// The generation that was last counted, and its population.
    pub figures: Option<(u64, Option<u128>)>,
    /// These flags say whether the population, the picture and the overview are up to date with the cells.
    has_figures: bool,
    has_detail: bool,
    has_overview: bool,
    /// Whether a picture has been sent to the viewer and not drawn yet.
    pub is_unshown: bool,
    last_figures: Option<Instant>,
    last_picture: Option<Instant>,
    next_overview: Option<Instant>,
    /// The time that the last picture, window frame and overview each took away from stepping.
    pub picture_cost: Duration,
    frame_cost: Duration,
    overview_cost: Duration,
}

impl Watcher {
    /// Records the viewer's request, ignoring a camera for another topology, which belongs to the previous universe.
    pub fn watch(&mut self, watch: Watch, topology: Topology) {
        let before = self.watch.take();
        self.has_figures &= !watch.is_following || before.is_some_and(|before| before.is_following);
        if before.is_none_or(|before| before.style != watch.style) {
            self.has_overview = false;
            self.next_overview = None;
        }
        self.watch = Some(watch).filter(|_| watch.camera.topology() == topology);
    }

    pub fn shown(&mut self, cost: Duration) {
        self.is_unshown = false;
        self.frame_cost = cost;
    }

    pub fn drawing(&self) -> Option<Watch> {
        self.watch.filter(|watch| watch.is_drawing)
    }

    /// The cells in view.
    pub fn view(&self) -> Option<Rect> {
        self.watch.map(|watch| watch.camera.cells())
    }

    pub fn cells_changed(&mut self) {
        self.has_figures = false;
        self.has_detail = false;
        self.has_overview = false;
    }

    /// Forgets the previous universe's pictures. The viewer's request is kept only if the camera stays put.
    pub fn restart(&mut self, keeps_view: bool) {
        *self = Self { watch: self.watch.filter(|_| keeps_view), is_unshown: self.is_unshown, ..Self::default() };
    }

    /// How much longer an engine at full load should step before the next picture or population count.
    pub fn time_to_spare(&self, now: Instant) -> Duration {
        let rest =
            self.drawing().map_or(FIGURES_ONLY, |_| self.picture_cost.mul_f64(STEPPING_PER_PICTURE) + self.frame_cost);
        self.last_figures.map_or(Duration::ZERO, |last| (last + rest).saturating_duration_since(now))
    }

    pub fn next_overview(&self) -> Option<Instant> {
        self.next_overview.filter(|_| !self.has_overview && !self.is_unshown && self.drawing().is_some())
    }
}

impl Runner {
    /// Makes the most urgent population count or picture, and returns whether any was needed. `has_time` means that no
    /// generation is due yet, and `is_idle` that the universe is paused.
    pub(super) fn show_something(&mut self, now: Instant, has_time: bool, is_idle: bool) -> Result<bool> {
        let (started, watcher) = (self.host.now(), &mut self.watcher);
        let watch = watcher.drawing().filter(|_| !watcher.is_unshown);
        let is_news_due = match watch {
            // Make the picture slightly early if another slice of stepping would make it later by more.
            Some(_) => has_time || watcher.time_to_spare(now) < FLIGHT_TIME / 2,
            None => is_idle || watcher.last_figures.is_none_or(|last| now >= last + FIGURES_ONLY),
        };
        // The population is free after a step, but after an edit the engine may have to count the whole universe.
        let is_stepped = self.simulation.was_stepped();
        let counts = !watcher.has_figures && is_stepped && is_news_due;

        let suits = |watch: Watch, look: &Look| look.suits(watch.style) && look.area.suits(&watch.camera);
        let looks = watch.is_some_and(|watch| {
            !watcher.detail.last().is_some_and(|look| suits(watch, look))
                || !watcher.has_detail && (is_news_due || !is_stepped)
        });
        let recolours = watch.zip(watcher.pictured).is_some_and(|(watch, pictured)| {
            (watch.style, watch.on_host) != (pictured.style, pictured.on_host)
                || is_idle && !watcher.detail.is_adjusted()
        });
        if counts {
            self.count()?;
        }
        if let Some(watch) = watch.filter(|_| looks || recolours) {
            // Drop the request if making the picture fails, so that it is not retried for ever.
            self.send_pictures(watch, looks, now).inspect_err(|_| self.watcher.watch = None)?;
            self.watcher.picture_cost = self.host.now() - started;
        }
        if counts || looks || recolours {
            // While the universe runs, a picture is always pending, so the overview has to get its turn here.
            if watch.is_some() && !is_idle {
                self.publish_status(now);
                self.show_overview(watch, now, is_idle)?;
            }
            self.watcher.last_figures = Some(now + (self.host.now() - started));
            return Ok(true);
        }
        self.show_overview(watch, now, is_idle)
    }

    fn count(&mut self) -> Result<()> {
        self.link.set_busy(Some("Counting"));
        self.watcher.has_figures = true;
        let (generation, population) = (self.simulation.generation(), self.simulation.population()?);
        self.watcher.figures = Some((generation, Some(population)));
        self.plot(generation, population);
        self.selection_count = None;
        self.count_selection(false)?;
        self.comparer.iter_mut().for_each(|comparer| comparer.show());
        if self.watcher.watch.is_some_and(|watch| watch.is_following) {
            self.locate(Aim::Follow)?;
        }
        Ok(())
    }

    fn send_pictures(&mut self, watch: Watch, looks: bool, now: Instant) -> Result<()> {
        self.link.set_busy(Some("Drawing"));
        let (watcher, simulation) = (&mut self.watcher, &self.simulation);
        // The fallback is not expected to be used, since the camera's centre is always on the grid.
        let area = Area::around(&watch.camera).unwrap_or(Area::whole(simulation.topology(), watch.camera.cells(), 1));
        let look = Look::at(simulation, area, watch.style);
        if looks {
            block_on(watcher.detail.look(Subject::Universe(simulation), look))?;
            watcher.has_detail = true;
        }
        let elapsed = now.saturating_duration_since(watcher.last_picture.replace(now).unwrap_or(now));
        let longest = if self.clock.is_running { Duration::MAX } else { ADJUSTMENT[1] };
        watcher.detail.adjust(elapsed.clamp(ADJUSTMENT[0], longest).as_secs_f64());
        let Some(engine) = block_on(watcher.detail.picture(watch.style.theme, watch.on_host))?.map(Arc::new) else {
            return Ok(());
        };
        let reference = match &mut self.comparer {
            Some(comparer) => comparer.picture(simulation, watch, looks.then_some(look), &watcher.detail)?,
            None => None,
        };
        watcher.pictured = Some(watch);
        watcher.is_unshown = true;
        self.link.send(Event::Pictures(Pictures {
            commands: self.link.taken,
            engine,
            reference: reference.map(Arc::new),
        }));
        Ok(())
    }

    /// Updates the minimap's overview, and the population after an edit. Both are slow scans, so they come last.
    fn show_overview(&mut self, watch: Option<Watch>, now: Instant, is_idle: bool) -> Result<bool> {
        let (started, watcher) = (self.host.now(), &mut self.watcher);
        if is_idle && !watcher.has_overview {
            let after_lull = watcher.last_figures.unwrap_or(now) + watcher.overview_cost.min(LONGEST_LULL);
            watcher.next_overview = Some(after_lull);
        }
        let is_due = watcher.next_overview.is_none_or(|due| now >= due);
        let watch = watch.filter(|_| !watcher.has_overview && is_due);
        // Count the population together with the overview, or at once if the window is hidden and gets no overview.
        let counts = !watcher.has_figures && is_idle && (watch.is_some() || watcher.next_overview().is_none());
        if counts {
            self.count()?;
        }
        let Some(watch) = watch else { return Ok(counts) };
        self.link.set_busy(Some("Drawing the minimap"));
        self.watcher.has_overview = true;
        let topology = self.simulation.topology();
        let cells = match topology.grid() {
            Some(grid) => grid,
            // Add a margin round the live cells, or a lone glider would fill the minimap.
            None => {
                topology.extent_beside(self.live_cells()?.grown(16).intersection(Rect::PLANE).unwrap_or(Rect::PLANE))
            }
        };
        let look = Look::at(&self.simulation, Area::whole(topology, cells, OVERVIEW_SIDE), watch.style);
        let watcher = &mut self.watcher;
        block_on(watcher.overview.look(Subject::Universe(&self.simulation), look))?;
        watcher.overview.adjust(f64::INFINITY);
        let picture = block_on(watcher.overview.picture(watch.style.theme, true))?;
        picture.into_iter().for_each(|picture| self.link.send(Event::Overview(Arc::new(picture))));
        watcher.overview_cost = self.host.now() - started;
        watcher.next_overview = Some(now + OVERVIEW_INTERVAL.max(STEPPING_PER_OVERVIEW * watcher.overview_cost));
        Ok(true)
    }

    /// The live cells' approximate bounding box, or a small box at the origin if there are none.
    pub(super) fn live_cells(&self) -> Result<Rect> {
        let middle = self.simulation.topology().extent_beside(Rect::cell(Point::new(0, 0)).grown(16));
        Ok(self.simulation.rough_bounds()?.unwrap_or(middle))
    }

    pub(super) fn locate(&mut self, aim: Aim) -> Result<()> {
        self.link.send(Event::Located(self.live_cells()?, aim));
        Ok(())
    }

    /// Makes a picture of the current view in main memory, for a screenshot.
    pub(super) fn picture_on_host(&mut self) -> Result<Option<(Watch, Picture)>> {
        let Some(watch) = self.watcher.watch else { return Ok(None) };
        // The screenshot's picture is not sent to the viewer, which may be waiting for one, so force a new picture.
        self.watcher.has_detail = false;
        let detail = &mut self.watcher.detail;
        if let Some(area) = Area::around(&watch.camera) {
            block_on(detail.look(Subject::Universe(&self.simulation), Look::at(&self.simulation, area, watch.style)))?;
        }
        Ok(block_on(detail.picture(watch.style.theme, true))?.map(|picture| (watch, picture)))
    }
}
