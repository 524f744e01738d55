//! The panel's editing controls, and the dialog for a cell's coordinates.

use egui::{Key, TextEdit, Ui};
use gigalife_core::Point;

use super::{Panel, error_text, sections::capitalised};
use crate::viewer::{Action, PasteMode, Transform, Viewer};

/// Parses a cell's coordinates: two integers separated by a comma or spaces, optionally in parentheses.
fn parse_cell(text: &str) -> Option<Point> {
    let text = text.trim().trim_start_matches('(').trim_end_matches(')').trim();
    let (x, y) = text.split_once(',').or_else(|| text.split_once(' '))?;
    Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?))
}

impl Panel {
    pub(super) fn editing(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let has_selection = viewer.editor.selection.is_some();
        ui.horizontal_wrapped(|ui| {
            self.button(ui, "Select all", Action::SelectAll);
            self.button(ui, "Paste", Action::AskToPaste);
            self.button(ui, "Go to cell", Action::AskForCell);
            for (label, action) in [
                ("Cut", Action::Cut),
                ("Copy", Action::Copy),
                ("Clear", Action::Clear),
                ("Random fill", Action::RandomFill),
                ("Shrink", Action::ShrinkSelection),
                ("Advance", Action::AdvanceSelection),
            ] {
                self.button_if(ui, has_selection, label, action);
            }
            let turns = [
                ("Flip X", Transform::FlipLeftRight),
                ("Flip Y", Transform::FlipTopBottom),
                ("Rotate left", Transform::Anticlockwise),
                ("Rotate right", Transform::Clockwise),
            ];
            for (label, turn) in turns {
                self.button_if(ui, has_selection || viewer.editor.floating.is_some(), label, Action::Transform(turn));
            }
        });
        if viewer.editor.floating.is_none() {
            self.paste_modes(ui, viewer);
        }
    }

    fn paste_modes(&mut self, ui: &mut Ui, viewer: &Viewer) {
        ui.horizontal(|ui| {
            ui.weak("Paste mode");
            for mode in PasteMode::ALL {
                let button = egui::Button::new(capitalised(mode.name())).selected(viewer.editor.paste_mode == mode);
                let meaning = match mode {
                    PasteMode::Or => "Add the pasted cells to those under them",
                    PasteMode::Xor => "Cancel the cells that both have",
                    PasteMode::Copy => "Replace all that is in the paste's box",
                };
                let button = ui.add(button).on_hover_text(format!("{meaning} (Shift+M)"));
                let label = format!("Paste mode {}", mode.name());
                button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
                self.emit_if_clicked(button, Action::UsePasteMode(mode));
            }
        });
    }

    /// Shows the controls for a pasted pattern that has not been placed yet. It shows nothing if there is none.
    pub(super) fn pasting(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let Some(floating) = &viewer.editor.floating else { return };
        ui.separator();
        ui.horizontal(|ui| {
            ui.weak("Nudge");
            let cells = if ui.input(|input| input.modifiers.shift) { 10 } else { 1 };
            for (label, right, down) in [("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)] {
                if ui.button(label).on_hover_text(format!("By a cell, or by 10 with Shift ({label})")).clicked() {
                    self.actions.push(Action::Nudge(right * cells, down * cells));
                }
            }
        });
        ui.horizontal(|ui| {
            ui.weak("Phase");
            self.button_if(ui, floating.is_past_first_phase(), "Earlier", Action::PreviousPhase);
            self.button(ui, "Later", Action::NextPhase);
        });
        self.paste_modes(ui, viewer);
        ui.horizontal(|ui| {
            self.choice(ui, true, "Place", Action::PlacePaste);
            self.choice(ui, floating.pinned.is_some(), "Pin", Action::TogglePin);
            self.button(ui, "Drop", Action::Cancel);
        });
        ui.separator();
    }

    pub(super) fn ask_for_cell(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let label = ui.heading("Go to a cell");
        if viewer.editor.floating.is_some() {
            ui.label("The paste's top left goes there too.");
        }
        let field = ui.add(TextEdit::singleline(&mut self.cell).hint_text("x, y").desired_width(300.0));
        field.labelled_by(label.id).request_focus();
        if self.cell_is_wrong {
            ui.label(error_text(ui, "A cell is two whole numbers, such as 120, -45."));
        }
        ui.horizontal(|ui| {
            let mut answer = None;
            if ui.button("OK").clicked() || ui.input(|input| input.key_pressed(Key::Enter)) {
                answer = parse_cell(&self.cell).map(Action::GoToCell);
                self.cell_is_wrong = answer.is_none();
            }
            if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
                answer = Some(Action::AskForCell);
            }
            if let Some(action) = answer {
                self.actions.push(action);
                self.cell.clear();
                self.cell_is_wrong = false;
            }
        });
    }
}
