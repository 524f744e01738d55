//! Turns winit's events into actions, or hands them to egui.

use winit::{
    event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{Key, ModifiersState, PhysicalKey},
};

use super::graphics::{Area, Graphics};
use crate::viewer::{Action, Viewer, keys, panel::Panel};

/// How far a touchpad scrolls for one step of zoom.
const PIXELS_PER_STEP: f64 = 60.0;

#[derive(Default)]
pub struct Input {
    pub area: Area,
    modifiers: ModifiersState,
    /// Zoom that has not yet come to a whole step.
    zoom: f64,
    is_over_universe: bool,
}

impl Input {
    /// Returns whether the window should be drawn again.
    pub fn take(&mut self, event: &WindowEvent, graphics: &mut Graphics, viewer: &mut Viewer, panel: &Panel) -> bool {
        let context = graphics.egui.egui_ctx().clone();
        let is_typing = context.text_edit_focused() || panel.prompt.is_some();
        let has_dialog = viewer.question.is_some() || viewer.sight.has_help || panel.prompt.is_some();
        let action = match event {
            // egui gets keys only for typing, or Tab and Enter would work its buttons too.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !is_typing && event.state.is_pressed() => {
                let is_allowed =
                    |action: &Action| viewer.question.is_none() || matches!(action, Action::Cancel | Action::AskToSave);
                let Some(action) = self.action_for(event).filter(is_allowed).filter(|_| !is_synthetic) else {
                    return false;
                };
                if action != Action::Cancel && viewer.editor.floating.is_none() {
                    viewer.message = None;
                }
                viewer.act(action);
                return true;
            }
            // As in any program, this one key works in a text field too.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                self.action_for(event).filter(|action| *action == Action::Quit)
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let pixel = [position.x as i64 - i64::from(self.area.corner[0]), position.y as i64];
                let layer =
                    context.layer_id_at(egui::pos2(position.x as f32, position.y as f32) / context.pixels_per_point());
                let is_covered = has_dialog || layer.is_some_and(|layer| layer.order == egui::Order::Foreground);
                self.is_over_universe = pixel[0] >= 0 && !is_covered;
                Some(Action::Point((self.is_over_universe || viewer.editor.is_dragging()).then_some(pixel)))
            }
            WindowEvent::CursorLeft { .. } if !viewer.editor.is_dragging() => Some(Action::Point(None)),
            WindowEvent::MouseInput { state: ElementState::Released, .. } | WindowEvent::Focused(false) => {
                Some(Action::Release)
            }
            WindowEvent::MouseInput { button, .. } => {
                viewer.message = None;
                (self.is_over_universe && !has_dialog).then_some(if *button == MouseButton::Left {
                    Action::Press
                } else {
                    Action::Grab
                })
            }
            WindowEvent::MouseWheel { delta, .. } if self.is_over_universe && !has_dialog => self.zoomed(match delta {
                MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_STEP,
            }),
            WindowEvent::PinchGesture { delta, .. } if self.is_over_universe && delta.is_finite() => {
                self.zoomed(3.0 * delta)
            }
            WindowEvent::DroppedFile(path) => Some(Action::Open(path.clone())),
            WindowEvent::CloseRequested => Some(Action::Quit),
            WindowEvent::Destroyed => {
                viewer.requests.push(crate::viewer::Request::Quit);
                return false;
            }
            _ => None,
        };
        action.into_iter().for_each(|action| viewer.act(action));
        graphics.egui.on_window_event(&graphics.surface.window, event).repaint
    }

    fn zoomed(&mut self, steps: f64) -> Option<Action> {
        let whole = (self.zoom + steps).trunc();
        self.zoom += steps - whole;
        (whole != 0.0).then_some(Action::ZoomAtPointer(whole as i32))
    }

    fn action_for(&self, event: &KeyEvent) -> Option<Action> {
        let name = match (&event.logical_key, event.physical_key) {
            (Key::Named(named), _) => format!("{named:?}").replace("Arrow", ""),
            (Key::Character(text), _) if text.is_ascii() => text.to_string(),
            // On a layout with no Latin letters, keys go by their place.
            (_, PhysicalKey::Code(code)) => format!("{code:?}").replace("Key", ""),
            _ => return None,
        };
        // AltGr, which types brackets on many layouts, comes as Ctrl and Alt on Windows.
        let control = if cfg!(target_os = "macos") {
            self.modifiers.super_key()
        } else {
            self.modifiers.control_key() && !self.modifiers.alt_key()
        };
        keys::action_for(&name, control, self.modifiers.shift_key(), false)
    }
}
