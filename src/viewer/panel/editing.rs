//! The panel's section for editing.

use egui::Ui;

use super::Panel;
use crate::viewer::{Action, Transform, Viewer};

impl Panel {
    pub(super) fn editing(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let has_selection = viewer.editor.selection.is_some();
        ui.horizontal_wrapped(|ui| {
            self.button(ui, "Select all", Action::SelectAll);
            self.button(ui, "Paste", Action::AskToPaste);
            for (label, action) in [
                ("Cut", Action::Cut),
                ("Copy", Action::Copy),
                ("Clear", Action::Clear),
                ("Random fill", Action::RandomFill),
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
    }
}
