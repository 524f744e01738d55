//! The selection and the floating pattern, drawn over the universe.

use egui::{Color32, Stroke, StrokeKind, Ui};

use crate::{Point, Rect, viewer::Viewer};

const SELECTION: Color32 = Color32::from_rgb(80, 200, 120);
const FLOATING: Color32 = Color32::from_rgb(250, 170, 50);

/// A larger floating pattern is shown by a sample of its cells.
const PREVIEWED_CELLS: usize = 20_000;

pub fn show(ui: &Ui, viewer: &Viewer, area: egui::Rect) {
    let (painter, camera) = (ui.painter_at(area), &viewer.sight.camera);
    if !viewer.sight.is_drawing {
        let text = "Drawing is off, so that stepping has all the time.\nPress D to see the universe.";
        painter.text(
            area.center(),
            egui::Align2::CENTER_CENTER,
            text,
            egui::FontId::proportional(16.0),
            ui.visuals().weak_text_color(),
        );
        return;
    }
    let on_screen = |cells: Rect| {
        let corner = |cell: Point| {
            area.min + egui::Vec2::from(camera.pixel_of(cell).map(|pixels| pixels as f32)) / ui.pixels_per_point()
        };
        let rect = egui::Rect::from_min_max(corner(cells.corner()), corner(Point::new(cells.right, cells.bottom)));
        egui::Rect::from_min_size(rect.min, rect.size().max(egui::Vec2::splat(1.0))).intersect(area.expand(4.0))
    };
    if let Some(selection) = viewer.editor.selection {
        let grid = viewer.simulation.topology().grid().filter(|_| camera.wraps());
        let copies = Rect::cell(Point::new(0, 0)).grown(grid.is_some().into()).cells();
        let (width, height) = grid.map_or((0, 0), |grid| (grid.width() as i64, grid.height() as i64));
        for rect in copies
            .map(|copy| on_screen(selection.moved(copy.x * width, copy.y * height)))
            .filter(egui::Rect::is_positive)
        {
            painter.rect(rect, 0.0, SELECTION.gamma_multiply(0.16), Stroke::new(1.0, SELECTION), StrokeKind::Outside);
        }
    }
    if let Some((floating, offset)) = viewer.editor.floating.as_ref().zip(viewer.floating_offset()) {
        painter.rect_stroke(
            on_screen(floating.rect.moved(offset.x, offset.y)),
            0.0,
            Stroke::new(1.0, FLOATING),
            StrokeKind::Outside,
        );
        let stride = (floating.cells.count() as usize).div_ceil(PREVIEWED_CELLS);
        for cell in floating.cells.live_cells().step_by(stride) {
            painter.rect_filled(
                on_screen(Rect::cell(cell.moved(offset.x, offset.y))),
                0.0,
                FLOATING.gamma_multiply(0.85),
            );
        }
    }
}
