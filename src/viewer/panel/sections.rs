//! The panel's sections, from top to bottom.

use egui::{Color32, RichText, Sense, Stroke, StrokeKind, TextEdit, Ui, vec2};

use super::{Panel, colour, error_text};
use crate::{
    Point, Rect,
    numbers::grouped,
    pattern::builtin::BUILTINS,
    picture::{Colouring, Overview},
    viewer::{Action, Tool, Transform, Viewer},
};

const MINIMAP_HEIGHT: f32 = 132.0;

fn folded(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(RichText::new(title).strong()).default_open(is_open).show_unindented(ui, contents);
}

/// A labelled field in a grid. True if Enter was pressed in it.
fn field(ui: &mut Ui, label: &str, text: &mut String) -> bool {
    let label = ui.weak(label);
    let response = ui.add(TextEdit::singleline(text).desired_width(170.0)).labelled_by(label.id);
    ui.end_row();
    response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

impl Panel {
    pub(super) fn sections(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let header = viewer.simulation.header();
        let untitled = if viewer.simulation.began_as_soup() { "Random soup" } else { "Untitled" };
        let name = header.name.as_deref().or(viewer.file_name.as_deref()).unwrap_or(untitled);
        ui.add(
            egui::Label::new(
                RichText::new(format!("{name}{}", if viewer.has_unsaved_edits { " *" } else { "" })).heading().strong(),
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
        ui.separator();
        self.transport(ui, viewer);
        ui.separator();
        figures(ui, viewer, self.frames_per_second);
        plot(ui, viewer);
        if let Some(overview) = viewer.sight.overview() {
            self.minimap(ui, viewer, overview);
        }
        ui.separator();
        ui.horizontal(|ui| {
            for (tool, label) in [(Tool::Pan, "Pan"), (Tool::Draw, "Draw"), (Tool::Select, "Select")] {
                self.choice(ui, viewer.editor.tool == tool, label, Action::UseTool(tool));
            }
            self.button_if(ui, viewer.can_undo(), "Undo", Action::Undo);
            self.button_if(ui, viewer.can_redo(), "Redo", Action::Redo);
        });
        folded(ui, "Edit", false, |ui| self.editing(ui, viewer));
        folded(ui, "View", false, |ui| self.view(ui, viewer));
        folded(ui, "Universe", false, |ui| self.universe(ui, viewer));
        folded(ui, "Patterns", false, |ui| self.patterns(ui));
        if viewer.file_name.is_some() || !header.comments.is_empty() {
            folded(ui, "About this pattern", true, |ui| {
                viewer.file_name.iter().for_each(|name| drop(ui.label(name)));
                header.comments.iter().take(300).for_each(|comment| drop(ui.weak(comment)));
            });
        }
    }

    fn transport(&mut self, ui: &mut Ui, viewer: &Viewer) {
        ui.horizontal(|ui| {
            let label = if viewer.clock.is_running || viewer.seeking.is_some() { "Pause" } else { "Run" };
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
            self.button_if(ui, viewer.clock.speed().is_some(), "Faster", Action::ChangeSpeed(1));
            ui.label(viewer.clock.describe_speed());
        });
        ui.horizontal(|ui| {
            let label = ui.weak("Go to");
            let field = ui
                .add(TextEdit::singleline(&mut self.generation).hint_text("generation").desired_width(96.0))
                .labelled_by(label.id);
            if ui.button("Go").clicked() || field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
            {
                let generation = self.generation.replace([',', ' ', '_'], "").parse().ok();
                self.generation_is_wrong = generation.is_none();
                self.actions.extend(generation.map(Action::GoTo));
            }
            self.button(ui, "Check", Action::Check);
        });
        if self.generation_is_wrong {
            ui.label(error_text(ui, "A generation is a whole number."));
        }
    }

    fn minimap(&mut self, ui: &mut Ui, viewer: &Viewer, overview: &Overview) {
        let (palette, image, cells) = (&viewer.sight.palette, &overview.minimap, overview.minimap_area);
        self.minimap.take_if(|(revision, colours, _)| *revision != overview.revision || colours != palette);
        let (_, _, texture) = self.minimap.get_or_insert_with(|| {
            let pixels = image.pixels.iter().map(|&index| colour(palette.colours[usize::from(index)])).collect();
            (
                overview.revision,
                palette.clone(),
                ui.ctx().load_texture(
                    "minimap",
                    egui::ColorImage::new([image.width, image.height], pixels),
                    egui::TextureOptions::NEAREST,
                ),
            )
        });
        let (frame, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), MINIMAP_HEIGHT), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Minimap"));
        let size = vec2(image.width as f32, image.height as f32);
        let map =
            egui::Rect::from_center_size(frame.center(), (size * (frame.size() / size).min_elem()).max(vec2(4.0, 4.0)));
        let painter = ui.painter_at(map.expand(1.0));
        painter.image(
            texture.id(),
            map,
            egui::Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        painter.rect_stroke(map, 0.0, ui.visuals().widgets.noninteractive.bg_stroke, StrokeKind::Outside);

        let camera = &viewer.sight.camera;
        let on_map = |cell: Point| {
            let share =
                |at: i64, start: i64, length: u64| ((at - start) as f64 / length as f64).clamp(-0.1, 1.1) as f32;
            map.lerp_inside(vec2(share(cell.x, cells.left, cells.width()), share(cell.y, cells.top, cells.height())))
        };
        let view = egui::Rect::from_min_max(
            on_map(camera.position_at([0, 0])),
            on_map(camera.position_at(camera.size().map(i64::from))),
        );
        let view = egui::Rect::from_center_size(view.center(), view.size().max(vec2(5.0, 5.0)));
        painter.rect_stroke(view, 0.0, Stroke::new(1.5, colour(palette.edge)), StrokeKind::Middle);
        if let Some(pointer) = response.interact_pointer_pos() {
            let share = (map.clamp(pointer) - map.min) / map.size();
            let along = |share: f32, length: u64| ((f64::from(share) * length as f64) as i64).min(length as i64 - 1);
            self.actions.push(Action::CentreOn(Rect::cell(
                cells.corner().moved(along(share.x, cells.width()), along(share.y, cells.height())),
            )));
        }
    }

    fn editing(&mut self, ui: &mut Ui, viewer: &Viewer) {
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

    fn view(&mut self, ui: &mut Ui, viewer: &Viewer) {
        let sight = &viewer.sight;
        ui.horizontal(|ui| {
            for (colouring, label) in [
                (Colouring::Plain, "Plain"),
                (Colouring::Changes, "Births and deaths"),
                (Colouring::Activity, "Activity"),
            ] {
                self.choice(ui, sight.colouring == colouring, label, Action::Colour(colouring));
            }
        });
        ui.horizontal_wrapped(|ui| {
            self.button(ui, "Fit", Action::Fit);
            self.choice(ui, sight.is_following, "Follow", Action::ToggleFollowing);
            self.choice(ui, sight.has_grid_lines, "Grid lines", Action::ToggleGridLines);
            self.choice(ui, sight.theme == crate::picture::Theme::Light, "Light", Action::ToggleTheme);
            self.choice(ui, !sight.is_drawing, "No drawing", Action::ToggleDrawing);
            self.button(ui, "Screenshot", Action::Screenshot);
        });
    }

    fn universe(&mut self, ui: &mut Ui, viewer: &Viewer) {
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
        if let Some(error) = &viewer.form_error {
            ui.label(error_text(ui, error));
        }
    }

    fn patterns(&mut self, ui: &mut Ui) {
        egui::Grid::new("patterns").num_columns(3).show(ui, |ui| {
            for builtin in &BUILTINS {
                ui.label(builtin.name).on_hover_text(builtin.description);
                for (label, action) in
                    [("Open", Action::OpenBuiltin(builtin.name)), ("Stamp", Action::Stamp(builtin.name))]
                {
                    let response = ui.small_button(label);
                    response.widget_info(|| {
                        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{label} {}", builtin.name))
                    });
                    self.emit_if_clicked(response, action);
                }
                ui.end_row();
            }
        });
    }
}

fn figures(ui: &mut Ui, viewer: &Viewer, frames_per_second: Option<f64>) {
    let ((generation, population), camera) = (viewer.figures(), &viewer.sight.camera);
    let pointer = viewer.editor.pointer.and_then(|pixel| camera.cell_at(camera.position_at(pixel)));
    let zoom = match camera.zoom() {
        zoom @ 0.. => format!("{} px a cell", 1 << zoom),
        zoom @ -16.. => format!("{} cells a px", grouped(1 << -zoom)),
        zoom => format!("2^{} cells a px", -zoom),
    };
    let rows = [
        ("Generation", Some(grouped(generation))),
        ("Population", population.map(grouped)),
        ("Rule", Some(viewer.simulation.header().rule_field())),
        ("Cell updates/s", viewer.cell_rate()),
        ("Frames/s", frames_per_second.map(|rate| format!("{rate:.0}"))),
        ("Engine", Some(viewer.simulation.engine().to_string())),
        ("Adapter", viewer.simulation.adapter()),
        ("Zoom", Some(zoom)),
        ("Pointer", pointer.map(|cell| format!("{}, {}", cell.x, cell.y))),
    ];
    egui::Grid::new("figures").num_columns(2).spacing([10.0, 2.0]).min_row_height(15.0).show(ui, |ui| {
        for (label, value) in rows {
            ui.weak(label);
            ui.add(egui::Label::new(value.unwrap_or("–".into())).truncate());
            ui.end_row();
        }
    });
}

fn plot(ui: &mut Ui, viewer: &Viewer) {
    let points: Vec<[f64; 2]> =
        viewer.sight.plot.iter().map(|&(generation, population)| [generation as f64, population as f64]).collect();
    let line = egui_plot::Line::new("population", points).color(colour(viewer.sight.palette.edge)).width(1.5);
    let plot = egui_plot::Plot::new("population")
        .height(58.0)
        .show_axes(false)
        .show_grid(false)
        .include_y(0.0)
        .show_background(false);
    let still = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_double_click_reset(false);
    let frame = still.show(ui, |plot| plot.line(line)).response.rect;
    ui.painter().rect_stroke(frame, 2.0, ui.visuals().widgets.noninteractive.bg_stroke, StrokeKind::Inside);
    let caption = frame.left_bottom() + vec2(5.0, -3.0);
    ui.painter().text(
        caption,
        egui::Align2::LEFT_BOTTOM,
        "population",
        egui::FontId::proportional(10.0),
        ui.visuals().weak_text_color(),
    );
}
