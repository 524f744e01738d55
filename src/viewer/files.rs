//! Replacing the universe, and saving it. A new one is built in full before the old one goes.

use std::path::Path;

use super::{Form, TIMELINE_BUDGET, Viewer};
use crate::{
    Builder, ErrorKind, Pattern, Result, Simulation,
    picture::write_png,
    rule::RuleField,
    simulation::{SOFTWARE_NOTE, Settings, timeline::Timeline},
};

impl Viewer {
    /// An engine that was named at the start stays, wherever it can run.
    fn build(&self, mut builder: Builder) -> Result<Simulation> {
        builder.settings = Settings { engine_is_preference: true, ..self.simulation.settings().clone() };
        builder.build()
    }

    fn adopt(&mut self, simulation: Simulation, reframes: bool) -> Result<()> {
        self.timeline = Timeline::starting_at(&simulation, TIMELINE_BUDGET)?;
        self.simulation = simulation;
        self.form = Form::describing(&self.simulation, &self.form.density, &self.form.seed);
        (self.seeking, self.stop, self.check, self.form_error, self.message) = (None, None, None, None, None);
        self.editor.selection = None;
        self.editor.release();
        // That one was said at the start, and is no news about this universe.
        let notes: Vec<&str> =
            self.simulation.notes().iter().map(String::as_str).filter(|&note| note != SOFTWARE_NOTE).collect();
        if !notes.is_empty() {
            self.say(format!("Note: {}.", notes.join("; ")));
        }
        self.sight.replace_universe(&self.simulation, reframes)
    }

    fn open_with(&mut self, builder: Builder, file_name: Option<String>) -> Result<()> {
        self.adopt(self.build(builder)?, true)?;
        (self.file_name, self.has_unsaved_edits) = (file_name, false);
        self.clock.set_running(false);
        Ok(())
    }

    pub(super) fn open(&mut self, path: &Path) -> Result<()> {
        self.open_with(Simulation::builder().file(path), name_of(path))
    }

    pub(super) fn open_pattern(&mut self, pattern: Pattern) -> Result<()> {
        self.open_with(Simulation::builder().pattern(pattern), None)
    }

    pub(super) fn new_universe(&mut self) -> Result<()> {
        self.open_with(Simulation::builder().rule(self.simulation.rule()).topology(self.simulation.topology()), None)?;
        self.sight.camera.show(crate::Rect::centred(2, 2), self.sight.camera.zoom().max(4));
        self.editor.tool = super::Tool::Draw;
        Ok(())
    }

    /// A refusal is shown beside the form.
    pub(super) fn apply_form(&mut self, form: &Form, is_soup: bool) -> Result<()> {
        if !is_soup && *form == self.form {
            self.form_error = None;
            return Ok(());
        }
        let build = || {
            let builder = Simulation::builder().rule(RuleField::split(&form.rule).rule()?).topology(form.topology()?);
            let (density, seed) = form.soup()?;
            crate::cells::Soup::new(density, seed)?;
            self.build(if is_soup {
                builder.soup(density, seed)
            } else {
                builder.pattern(self.simulation.to_pattern()?)
            })
        };
        match build() {
            Ok(simulation) => {
                let reframes = simulation.topology() != self.simulation.topology();
                self.form = form.clone();
                if is_soup {
                    (self.file_name, self.has_unsaved_edits) = (None, false);
                }
                self.adopt(simulation, reframes)
            }
            Err(error) if error.kind() == ErrorKind::Device => Err(error),
            Err(error) => {
                self.form_error = Some(error.to_string());
                Ok(())
            }
        }
    }

    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        let path = if path.extension().is_none() { &path.with_extension("rle") } else { path };
        let notes: String = self.simulation.save(path)?.iter().map(|note| format!(" Note: {note}.")).collect();
        self.file_name = name_of(path);
        // Edits that lie ahead are not in the file.
        self.has_unsaved_edits = self.timeline.next_edit().is_some();
        self.say(format!("Saved {}.{notes}", path.display()));
        self.perform(super::Action::Discard)
    }

    /// Saves the cells in view under a name that is free.
    pub(super) fn screenshot(&mut self) -> Result<()> {
        let name = |copy: u32| {
            format!(
                "gigalife-{}{}.png",
                self.simulation.generation(),
                if copy > 1 { format!("-{copy}") } else { String::new() }
            )
        };
        let name = (1..).map(name).find(|name| !Path::new(name).exists()).unwrap_or_default();
        let image = self.sight.image(&self.simulation)?.clone().enlarged(1 << self.sight.camera.zoom().max(0));
        write_png(Path::new(&name), &image, &self.sight.palette)?;
        self.say(format!("Saved {}.", std::path::absolute(&name).unwrap_or(name.into()).display()));
        Ok(())
    }
}

pub fn name_of(path: &Path) -> Option<String> {
    path.file_name().map(|name| name.to_string_lossy().into_owned())
}
