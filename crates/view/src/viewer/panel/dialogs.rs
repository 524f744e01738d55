//! Shows the message, the help, and the modal dialogs.

use egui::{Align2, Context, Id, RichText, Ui};
use gigalife_core::numbers::grouped;

use super::{Panel, Prompt, error_text};
use crate::viewer::{Action, Viewer, keys};

impl Panel {
    pub(super) fn dialogs(&mut self, context: &Context, viewer: &Viewer, area: egui::Rect) {
        let hint = (!viewer.view.has_panel && viewer.editor.pointer.is_some_and(|[x, _]| x < 24))
            .then_some("Press P to show the panel.");
        if let Some(text) = viewer.message.as_ref().map(|message| message.text.as_str()).or(hint) {
            let toast = egui::Area::new(Id::unique("message"))
                .pivot(Align2::CENTER_BOTTOM)
                .fixed_pos(area.center_bottom() - egui::vec2(0.0, 14.0));
            toast.interactable(false).show(context, |ui| {
                ui.set_max_width((area.width() - 60.0).clamp(120.0, 720.0));
                let is_error = viewer.message.as_ref().is_some_and(|message| message.is_error);
                egui::Frame::popup(ui.style())
                    .inner_margin(9)
                    .show(ui, |ui| ui.label(if is_error { error_text(ui, text) } else { text.into() }));
            });
        }
        if let Some(prompt) = self.prompt {
            egui::Modal::new(Id::unique("path")).show(context, |ui| self.ask_for_path(ui, viewer, prompt));
        } else if let Some(question) = &viewer.question {
            egui::Modal::new(Id::unique("question")).show(context, |ui| {
                ui.heading("Save your edits?");
                ui.set_max_width(380.0);
                if *question == Action::FinishEditing {
                    ui.label("An edit here drops those of later generations.");
                }
                ui.label(describe_unsaved(&viewer.status.unsaved));
                ui.horizontal(|ui| {
                    self.button(ui, "Save them", Action::AskToSave);
                    self.button(ui, "Discard them", Action::Discard);
                    self.button(ui, "Cancel", Action::Cancel);
                });
            });
        } else if viewer.view.asks_for_cell {
            egui::Modal::new(Id::unique("cell")).show(context, |ui| self.ask_for_cell(ui, viewer));
        } else if viewer.view.has_gallery {
            if egui::Modal::new(Id::unique("gallery"))
                .show(context, |ui| self.gallery(ui, viewer))
                .backdrop_response
                .clicked()
            {
                self.actions.push(Action::ToggleGallery);
            }
        } else if viewer.view.has_help
            && egui::Modal::new(Id::unique("help")).show(context, help).backdrop_response.clicked()
        {
            self.actions.push(Action::ToggleHelp);
        }
    }

    fn ask_for_path(&mut self, ui: &mut Ui, viewer: &Viewer, prompt: Prompt) {
        let (title, hint) = if prompt == Prompt::Open {
            ("Open a file", "a pattern's path")
        } else {
            ("Save as", "name.rle, .cells, .lif, .mc, .pbm, .pgm or .npy")
        };
        let label = ui.heading(title);
        if viewer.is_remote {
            let advice =
                if prompt == Prompt::Open { " To open a file of this machine, drop it on the window." } else { "" };
            ui.label(format!("The path is on the remote side.{advice}"));
        }
        let field = ui
            .add(egui::TextEdit::singleline(&mut self.path).hint_text(hint).desired_width(380.0))
            .labelled_by(label.id);
        field.request_focus();
        let path = std::path::PathBuf::from(self.path.trim());
        let may_replace = prompt == Prompt::Save && path.extension().is_some();
        let exists = if may_replace { viewer.file_exists(&path) } else { Some(false) };
        let replaces = exists == Some(true);
        // If the user confirmed the path before learning that a file would be replaced, they must confirm again.
        self.confirmed_path.take_if(|confirmed| replaces || *confirmed != path);
        if replaces {
            ui.label(error_text(ui, "That file exists, and would be replaced."));
        }
        ui.horizontal(|ui| {
            let is_pressed = |ui: &Ui, key: egui::Key| ui.input(|input| input.key_pressed(key));
            if ui.button(if replaces { "Replace" } else { "OK" }).clicked() || is_pressed(ui, egui::Key::Enter) {
                self.confirmed_path = Some(path);
            }
            if ui.button("Cancel").clicked() || is_pressed(ui, egui::Key::Escape) {
                (self.prompt, self.confirmed_path) = (None, None);
            }
        });
        if let Some(path) = self.confirmed_path.take_if(|_| exists.is_some()) {
            self.actions.push(if prompt == Prompt::Open { Action::Open(path) } else { Action::Save(path) });
            self.prompt = None;
        }
        if self.prompt.is_none() {
            viewer.forget_found_file();
        }
    }
}

fn describe_unsaved(generations: &[u64]) -> String {
    match generations {
        [] => "This universe has edits that are not saved.".into(),
        [only] => format!("Generation {} has edits that are not saved. Saving writes that generation.", grouped(*only)),
        [first, .., last] => format!(
            "{} generations, from {} to {}, have edits that are not saved. Saving writes the first under the name that \
             you choose, and each of the others beside it, with its generation in the name.",
            grouped(generations.len() as u64),
            grouped(*first),
            grouped(*last)
        ),
    }
}

fn help(ui: &mut Ui) {
    let room = ui.ctx().content_rect().size() - egui::vec2(40.0, 90.0);
    ui.set_width(room.x.min(1000.0));
    ui.heading("Keys");
    ui.label("Drag to use the tool, or with another button to pan. The wheel or a pinch zooms. Drop a file to open it. Escape closes this.");
    ui.separator();
    egui::ScrollArea::both().min_scrolled_height(room.y.min(660.0)).max_height(room.y).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for (column, sections) in [&[0, 1, 2][..], &[4, 5], &[6, 7, 3, 8]].into_iter().enumerate() {
                egui::Grid::new(column).spacing([12.0, 1.0]).show(ui, |ui| {
                    for section in sections.iter().map(|&index| &keys::SECTIONS[index]) {
                        ui.label(RichText::new(section.title).strong().size(15.0));
                        ui.end_row();
                        for binding in section.bindings {
                            ui.label(RichText::new(binding.label()).monospace().color(ui.visuals().hyperlink_color));
                            ui.label(binding.help);
                            ui.end_row();
                        }
                        ui.end_row();
                    }
                });
                ui.add_space(20.0);
            }
        });
    });
}
