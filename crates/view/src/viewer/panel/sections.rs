//! The panel's sections, from top to bottom.

use egui::{RichText, TextEdit, Ui, vec2};
use gigalife_core::numbers::{grouped, parse_generations};
use gigalife_sim::picture::{Colouring, Theme};

use super::{Panel, error_text};
use crate::viewer::{Action, Analysis, Tool, Viewer, messages::UniverseInfo};

fn collapsing_section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(RichText::new(title).strong()).default_open(is_open).show_unindented(ui, contents);
}

impl Panel {
    pub(super) fn sections(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let Some(universe) = &viewer.universe else { return };
        let name = universe.name.as_deref().or(universe.file_name.as_deref()).unwrap_or("Untitled");
        ui.add(
            egui::Label::new(
                RichText::new(format!("{name}{}", if viewer.has_unsaved_edits() { " *" } else { "" }))
                    .heading()
                    .strong(),
            )
            .truncate(),
        );
        ui.horizontal(|ui| {
            self.button(ui, "New", Action::New);
            self.button(ui, "Open", Action::AskToOpen);
            self.button(ui, "Save", Action::AskToSave);
            self.button(ui, "Help", Action::ToggleHelp);
            self.button(ui, "Hide", Action::TogglePanel);
        });
        ui.horizontal(|ui| {
            self.button(ui, "Gallery", Action::ToggleGallery);
            self.choice(ui, viewer.view.is_comparing, "Compare", Action::ToggleComparing);
            self.choice(ui, viewer.is_recording(), "Record", Action::ToggleRecording);
            self.button(ui, "Fit", Action::Fit);
        });
        ui.separator();
        self.playback_controls(ui, viewer);
        ui.separator();
        statistics(ui, viewer, universe, self.frames_per_second);
        self.plot(ui, viewer);
        self.actions.extend(self.minimap.show(ui, viewer));
        ui.separator();
        ui.horizontal(|ui| {
            self.button(ui, "Identify", Action::Analyse(Analysis::Identify));
            self.button(ui, "Count", Action::Analyse(Analysis::Census));
            self.button(ui, "Settle and count", Action::Analyse(Analysis::SettledCensus));
        });
        ui.horizontal(|ui| {
            for (tool, label) in [(Tool::Pan, "Pan"), (Tool::Draw, "Draw"), (Tool::Select, "Select")] {
                self.choice(ui, viewer.editor.tool == tool, label, Action::UseTool(tool));
            }
            self.button_if(ui, viewer.status.can_undo, "Undo", Action::Undo);
            self.button_if(ui, viewer.status.can_redo, "Redo", Action::Redo);
        });
        self.states(ui, viewer, universe.rule);
        self.pasting(ui, viewer);
        collapsing_section(ui, "Edit", false, |ui| self.editing(ui, viewer));
        collapsing_section(ui, "View", false, |ui| self.view(ui, viewer));
        collapsing_section(ui, "Universe", false, |ui| self.settings(ui, viewer, universe));
        if universe.file_name.is_some() || !universe.comments.is_empty() {
            collapsing_section(ui, "About this pattern", true, |ui| {
                universe.file_name.iter().for_each(|name| drop(ui.label(name)));
                universe.comments.iter().for_each(|comment| drop(ui.weak(comment)));
            });
        }
    }

    fn playback_controls(&mut self, ui: &mut Ui, viewer: &Viewer) {
        ui.horizontal(|ui| {
            let label = if viewer.status.is_running || viewer.status.seeking.is_some() { "Pause" } else { "Run" };
            self.emit_if_clicked(
                ui.add(egui::Button::new(label).selected(true).min_size(vec2(66.0, 0.0))),
                Action::ToggleRunning,
            );
            self.button(ui, "Step", Action::Step);
            self.button(ui, "Back", Action::StepBack);
            self.button(ui, "Reset", Action::Reset);
        });
        ui.horizontal(|ui| {
            self.button(ui, "Slower", Action::ChangeSpeed(-1));
            self.button_if(ui, viewer.status.speed.is_some(), "Faster", Action::ChangeSpeed(1));
            ui.label(viewer.describe_speed());
        });
        ui.horizontal(|ui| {
            let label = ui.weak("Go to");
            let field = ui
                .add(TextEdit::singleline(&mut self.generation).hint_text("generation").desired_width(96.0))
                .labelled_by(label.id);
            if ui.button("Go").clicked() || field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
            {
                let generation = parse_generations(&self.generation.replace([',', ' '], "")).ok();
                self.generation_is_wrong = generation.is_none();
                self.actions.extend(generation.map(Action::GoTo));
            }
            self.button(ui, "Check", Action::Check);
        });
        if self.generation_is_wrong {
            ui.label(error_text(ui, "A generation is a whole number."));
        }
    }

    fn view(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let view = &viewer.view;
        ui.horizontal_wrapped(|ui| {
            for colouring in Colouring::ALL {
                let label = if colouring == Colouring::Changes { "births and deaths" } else { colouring.name() };
                self.choice(ui, view.style.colouring == colouring, &capitalised(label), Action::Colour(colouring));
            }
        });
        ui.horizontal_wrapped(|ui| {
            for theme in Theme::ALL {
                self.choice(ui, view.style.theme == theme, &capitalised(theme.name()), Action::UseTheme(theme));
            }
        });
        ui.horizontal_wrapped(|ui| {
            self.choice(ui, view.is_following, "Follow", Action::ToggleFollowing);
            self.choice(ui, view.has_grid_lines, "Grid lines", Action::ToggleGridLines);
            self.choice(ui, !view.is_drawing, "No drawing", Action::ToggleDrawing);
            self.button(ui, "Screenshot", Action::Screenshot);
        });
    }
}

pub(super) fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

fn describe_scale(scale: f64) -> String {
    let short = |value: f64| {
        if value < 100.0 { ((value * 10.0).round() / 10.0).to_string() } else { grouped(value.round() as u64) }
    };
    match scale.recip() {
        ..=1.0 => format!("{} px a cell", short(scale)),
        cells @ ..1e6 => format!("{} cells a px", short(cells)),
        cells => format!("2^{:.0} cells a px", cells.log2()),
    }
}

fn statistics(ui: &mut Ui, viewer: &Viewer, universe: &UniverseInfo, frames_per_second: Option<f64>) {
    let camera = &viewer.view.camera;
    let pointer = viewer.editor.pointer.and_then(|pixel| camera.cell_at(camera.position_at(pixel)));
    let rows = [
        ("Generation", Some(grouped(viewer.status.generation))),
        ("Population", viewer.status.population.map(grouped)),
        ("Rule", Some(universe.rule_field.clone())),
        ("Cell updates/s", viewer.cell_rate()),
        ("Frames/s", frames_per_second.map(|rate| format!("{rate:.0}"))),
        ("Engine", Some(format!("{}{}", universe.engine, if universe.chooses_engine { " (auto)" } else { "" }))),
        ("Adapter", universe.adapter.clone()),
        ("Zoom", Some(describe_scale(camera.scale()))),
        ("Pointer", pointer.map(|cell| format!("{}, {}", cell.x, cell.y))),
    ];
    egui::Grid::new("figures").num_columns(2).spacing([10.0, 2.0]).min_row_height(15.0).show(ui, |ui| {
        for (label, value) in rows {
            ui.weak(label);
            ui.add(egui::Label::new(value.unwrap_or("–".into())).truncate());
            ui.end_row();
        }
    });
    if let Some(file) = &viewer.status.rescue_file {
        ui.weak("If the link is lost after an edit or a minute's run, the remote side saves the universe as");
        ui.add(egui::Label::new(file).wrap());
    }
}
