//! The panel's section for the universe: its engine, its rule and its grid.

use egui::{TextEdit, Ui};
use gigalife_cpu::Engine;

use super::{Panel, error_text};
use crate::viewer::{Action, Viewer, messages::UniverseInfo};

/// Adds a labelled text field to an egui grid layout, and returns whether Enter was pressed in the field.
fn field(ui: &mut Ui, label: &str, text: &mut String) -> bool {
    let label = ui.weak(label);
    let response = ui.add(TextEdit::singleline(text).desired_width(170.0)).labelled_by(label.id);
    ui.end_row();
    response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

impl Panel {
    pub(super) fn settings(&mut self, ui: &mut Ui, viewer: &Viewer, universe: &UniverseInfo) {
        ui.horizontal_wrapped(|ui| {
            for engine in Engine::ALL {
                let fits = engine.takes(universe.topology);
                let can_run = fits && (engine.splits() || !universe.is_split);
                let obstacle = if fits {
                    "This engine cannot split a grid over MPI ranks"
                } else {
                    "This engine does not take this topology"
                };
                let is_chosen =
                    if universe.chooses_engine { engine == Engine::Auto } else { engine == universe.engine };
                let button = ui.add_enabled(can_run, egui::Button::new(engine.name()).selected(is_chosen));
                let button = button.on_hover_text("Move the universe to this engine").on_disabled_hover_text(obstacle);
                button.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, can_run, format!("Move to {engine}"))
                });
                self.emit_if_clicked(button, Action::UseEngine(engine));
            }
        });
        // Show the error above the fields, since the space below them is often off the bottom of the window.
        let is_new = std::mem::replace(&mut self.shown_form_error, viewer.form_error.clone()) != viewer.form_error;
        if let Some(error) = &viewer.form_error {
            let label = ui.label(error_text(ui, error));
            if is_new {
                label.scroll_to_me_animation(Some(egui::Align::Center), egui::style::ScrollAnimation::none());
            }
        }
        let form = &mut self.form;
        let (mut applies, mut fills) = (false, false);
        egui::Grid::new("universe").num_columns(2).show(ui, |ui| {
            applies |= field(ui, "Rule", &mut form.rule);
            let kinds = [("T", "Torus"), ("P", "Dead edges"), ("", "Unbounded")];
            let shown = kinds
                .iter()
                .find(|(kind, _)| *kind == form.topology)
                .map_or(form.topology.clone(), |(_, name)| (*name).into());
            let label = ui.weak("Topology");
            let menu = egui::ComboBox::from_id_salt("topology").width(178.0).selected_text(shown).show_ui(ui, |ui| {
                kinds.iter().for_each(|&(kind, name)| drop(ui.selectable_value(&mut form.topology, kind.into(), name)));
            });
            menu.response.labelled_by(label.id);
            ui.end_row();
            if !form.topology.is_empty() {
                applies |= field(ui, "Size", &mut form.size);
            }
            fills |= field(ui, "Density", &mut form.density);
            fills |= field(ui, "Seed", &mut form.seed);
        });
        ui.horizontal(|ui| {
            applies |= ui.button("Apply").on_hover_text("Keep the cells, under this rule and on this grid").clicked();
            fills |= ui.button("New soup").on_hover_text("Fill this grid at random").clicked();
        });
        self.actions.extend(applies.then(|| Action::Apply(form.clone())).or(fills.then(|| Action::Soup(form.clone()))));
    }
}
