//! What is looked at and how: the camera, the colours, and the counts that pictures are made from.

use std::{collections::VecDeque, time::Instant};

use crate::{
    Point, Rect, Result, Simulation, Topology,
    pace::Pace,
    picture::{Camera, Colouring, Counting, Image, Overview, Palette, Pixel, Scene, SceneCells, Survey, Theme},
};

/// While running, the time between counts of the whole universe is this many times what one takes.
const COUNT_REST: u32 = 6;

const PLOTTED_POINTS: usize = 600;

pub struct Sight {
    pub camera: Camera,
    pub theme: Theme,
    pub colouring: Colouring,
    pub palette: Palette,
    pub has_grid_lines: bool,
    pub has_panel: bool,
    pub has_help: bool,
    pub is_drawing: bool,
    pub is_following: bool,
    /// Generations and populations, oldest first.
    pub plot: VecDeque<(u64, u64)>,
    is_framed: bool,
    /// Counts changes to the cells.
    revision: u64,
    /// The last change was a step, so the engine knows what it changed.
    was_stepped: bool,
    overview: Option<Overview>,
    counting: Option<Counting>,
    next_count: Option<Instant>,
    pace: Pace,
    survey: Survey,
}

impl Sight {
    pub fn new(topology: Topology) -> Self {
        Self {
            camera: Camera::new(topology, [1, 1]),
            theme: Theme::Dark,
            colouring: Colouring::Plain,
            palette: Palette::new(Theme::Dark, Colouring::Plain),
            has_grid_lines: true,
            has_panel: true,
            has_help: false,
            is_drawing: true,
            is_following: false,
            plot: VecDeque::new(),
            is_framed: false,
            revision: 0,
            was_stepped: false,
            overview: None,
            counting: None,
            next_count: None,
            pace: Pace::starting_at(1 << 24),
            survey: Survey::default(),
        }
    }

    /// Turns to another universe. The camera stays if the grid does and `reframes` is not set.
    pub fn replace_universe(&mut self, simulation: &Simulation, reframes: bool) -> Result<()> {
        self.overview = None;
        self.plot.clear();
        self.cells_changed(false);
        if !reframes {
            return Ok(());
        }
        (self.camera, self.is_framed) = (Camera::new(simulation.topology(), self.camera.size()), false);
        self.resize(self.camera.size(), simulation)
    }

    /// The first size also sets the first view: all of a small grid or of a pattern, and a soup close up.
    pub fn resize(&mut self, size: [u32; 2], simulation: &Simulation) -> Result<()> {
        self.camera.resize(size);
        if std::mem::replace(&mut self.is_framed, true) {
            return Ok(());
        }
        match simulation.topology().grid().map(|grid| (grid, self.camera.fitting_zoom(grid))) {
            Some((grid, zoom)) if zoom >= 1 || grid.area() <= u128::from(size[0].min(200)).pow(2) => {
                self.camera.show(grid, zoom)
            }
            Some((grid, _)) if simulation.began_as_soup() => self.camera.show(grid, if size[0] > 500 { 2 } else { 0 }),
            _ => {
                let live = self.live_cells(simulation)?;
                // A small pattern gets room to grow.
                self.camera.show(
                    live,
                    self.camera.fitting_zoom(live).min(self.camera.fitting_zoom(Rect::centred(64, 48)).max(0)),
                );
            }
        }
        Ok(())
    }

    /// The camera, for a move by hand, which ends following.
    pub fn steer(&mut self) -> &mut Camera {
        self.is_following = false;
        &mut self.camera
    }

    pub fn zoom(&mut self, steps: i32, pixel: Option<Pixel>) {
        let pixel = pixel.unwrap_or(self.camera.size().map(|side| (side / 2).into()));
        self.steer().zoom_by(steps, pixel);
    }

    pub fn scroll(&mut self, right: i64, down: i64) {
        let [width, height] = self.camera.size().map(|side| i64::from(side / 8).max(1));
        self.steer().pan([right * width, down * height]);
    }

    pub fn fit(&mut self, rect: Rect) {
        self.camera.show(rect, self.camera.fitting_zoom(rect));
    }

    pub fn toggle_following(&mut self, simulation: &Simulation) -> Result<()> {
        self.is_following ^= true;
        if self.is_following {
            self.follow(self.live_cells(simulation)?);
        }
        Ok(())
    }

    fn follow(&mut self, live: Rect) {
        self.camera.show(live, self.camera.fitting_zoom(live).min(self.camera.zoom()));
    }

    /// Their box, or something to look at if there are none.
    pub fn live_cells(&self, simulation: &Simulation) -> Result<Rect> {
        let live = match &self.overview {
            Some(overview) if self.is_current(overview) || self.was_stepped && self.is_drawing => overview.live,
            _ => simulation.census()?.bounds(),
        };
        Ok(live.or(simulation.topology().grid()).unwrap_or(Rect::cell(Point::new(0, 0)).grown(16)))
    }

    pub fn set_colouring(&mut self, colouring: Colouring) {
        (self.colouring, self.palette) = (colouring, Palette::new(self.theme, colouring));
        self.cells_changed(self.was_stepped);
    }

    pub fn toggle_theme(&mut self) {
        self.theme = if self.theme == Theme::Dark { Theme::Light } else { Theme::Dark };
        self.palette = Palette::new(self.theme, self.colouring);
    }

    pub fn cells_changed(&mut self, by_stepping: bool) {
        (self.revision, self.was_stepped, self.counting) = (self.revision + 1, by_stepping, None);
    }

    fn shows_changes(&self) -> bool {
        self.was_stepped && self.colouring != Colouring::Plain
    }

    pub fn overview(&self) -> Option<&Overview> {
        self.overview.as_ref()
    }

    pub fn is_current(&self, overview: &Overview) -> bool {
        overview.revision == self.revision
    }

    /// Whether a count should be worked on now. One that has begun goes before stepping.
    pub fn wants_count(&self, now: Instant, is_idle: bool) -> bool {
        let is_stale = self.overview.as_ref().is_none_or(|overview| !self.is_current(overview));
        is_stale
            && (is_idle || self.is_drawing && (self.counting.is_some() || self.next_count.is_none_or(|due| now >= due)))
    }

    /// Does a piece of the count, and says whether it is finished.
    pub fn count_some(&mut self, simulation: &Simulation, now: Instant) -> Result<bool> {
        let mut counting =
            self.counting.take().unwrap_or_else(|| Counting::start(simulation, self.revision, self.shows_changes()));
        if !counting.work(simulation, &mut self.pace)? {
            self.counting = Some(counting);
            return Ok(false);
        }
        let overview = counting.finish(simulation)?;
        self.next_count = Some(now + overview.cost * COUNT_REST);
        self.plot.retain(|&(generation, _)| generation < overview.generation);
        self.plot.push_back((overview.generation, overview.population));
        self.plot.drain(..self.plot.len().saturating_sub(PLOTTED_POINTS));
        if let Some(live) = overview.live.filter(|_| self.is_following) {
            self.follow(live);
        }
        self.overview = Some(overview);
        Ok(true)
    }

    pub fn image(&mut self, simulation: &Simulation) -> Result<&Image> {
        let with_changes = self.shows_changes();
        let overview = usable(self.overview.as_ref(), self.revision);
        self.survey.image(simulation, self.revision, overview, &self.camera, with_changes)
    }

    /// Cells on the GPU are drawn from their textures, as long as a pixel is no more than one.
    pub fn scene<'a>(&'a mut self, simulation: &'a Simulation) -> Result<Scene<'a>> {
        let shows_changes = self.shows_changes();
        let source = match simulation.textures().filter(|_| self.camera.zoom() >= 0) {
            Some(bands) => SceneCells::Textures(bands),
            None => {
                let overview = usable(self.overview.as_ref(), self.revision);
                SceneCells::Image(self.survey.image(
                    simulation,
                    self.revision,
                    overview,
                    &self.camera,
                    shows_changes,
                )?)
            }
        };
        Ok(Scene {
            source,
            camera: self.camera,
            palette: &self.palette,
            has_grid_lines: self.has_grid_lines,
            shows_changes,
        })
    }
}

/// An overview of an earlier generation is shown only if a fresh count would hold up the frame.
fn usable(overview: Option<&Overview>, revision: u64) -> Option<&Overview> {
    overview.filter(|overview| overview.revision == revision || overview.cost.as_millis() > 25)
}
