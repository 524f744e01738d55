//! Turns winit's events into actions, or hands them to egui.

use gigalife_view::viewer::{Action, Viewer, keys, panel::Panel};
use winit::{
    event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{Key, ModifiersState, PhysicalKey},
};

use super::graphics::{Area, Graphics};

/// How many pixels a touchpad must scroll, with Ctrl held, to double the zoom.
const PIXELS_PER_DOUBLING: f64 = 120.0;

/// How many notches a mouse wheel must turn to double the zoom.
const NOTCHES_PER_DOUBLING: f64 = 2.0;

#[derive(Default)]
pub struct Input {
    pub area: Area,
    modifiers: ModifiersState,
    is_button_down: bool,
    /// The left pixel column of the pane under the pointer, since a comparison shows two panes.
    pane_left: i64,
    is_over_universe: bool,
}

impl Input {
    /// Whether this event is the pointer moving with no button down.
    pub fn is_hovering(&self, event: &WindowEvent) -> bool {
        matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::AxisMotion { .. }) && !self.is_button_down
    }

    /// Handles a window event, and returns whether the window should be redrawn.
    pub fn take(&mut self, event: &WindowEvent, graphics: &mut Graphics, viewer: &mut Viewer, panel: &Panel) -> bool {
        let context = graphics.egui.egui_ctx().clone();
        let is_typing = context.text_edit_focused() || panel.prompt.is_some() || viewer.view.asks_for_cell;
        let has_dialog = viewer.question.is_some() || viewer.view.has_dialog() || panel.prompt.is_some();
        if let WindowEvent::MouseInput { state, .. } = event {
            self.is_button_down = state.is_pressed();
        }
        let action = match event {
            // egui gets keys only while the user is typing, or Tab and Enter would also operate its buttons.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !is_typing && event.state.is_pressed() => {
                let is_allowed =
                    |action: &Action| viewer.question.is_none() || matches!(action, Action::Cancel | Action::AskToSave);
                let Some(action) = self.action_for(event, viewer).filter(is_allowed).filter(|_| !is_synthetic) else {
                    return false;
                };
                if action != Action::Cancel && viewer.editor.floating.is_none() {
                    viewer.message = None;
                }
                viewer.act(action);
                return true;
            }
            // The key for Quit works even in a text field, as in other programs.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                self.action_for(event, viewer).filter(|action| *action == Action::Quit)
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let x = position.x as i64 - i64::from(self.area.corner[0]);
                // Both halves of a comparison show the same cells, so a drag stays with the half in which it began.
                if !viewer.editor.is_dragging() {
                    let lefts = viewer.view.panes().into_iter().map(|(left, _)| i64::from(left));
                    self.pane_left = lefts.filter(|&left| left <= x).max().unwrap_or(0);
                }
                let pixel = [x - self.pane_left, position.y as i64];
                let layer =
                    context.layer_id_at(egui::pos2(position.x as f32, position.y as f32) / context.pixels_per_point());
                let is_covered = has_dialog || layer.is_some_and(|layer| layer.order == egui::Order::Foreground);
                self.is_over_universe = (0..i64::from(self.area.size[0])).contains(&x) && !is_covered;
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
            WindowEvent::MouseWheel { delta, .. } if self.is_over_universe && !has_dialog => {
                Some(scrolled(*delta, self.modifiers.control_key()))
            }
            WindowEvent::PinchGesture { delta, .. } if self.is_over_universe && delta.is_finite() => {
                Some(Action::Pinch(delta.exp()))
            }
            WindowEvent::DroppedFile(path) => Some(Action::OpenLocal(path.clone())),
            WindowEvent::CloseRequested => Some(Action::Quit),
            WindowEvent::Destroyed => {
                viewer.requests.push(gigalife_view::viewer::Request::Quit);
                return false;
            }
            _ => None,
        };
        action.into_iter().for_each(|action| viewer.act(action));
        graphics.egui.on_window_event(&graphics.surface.window, event).repaint
    }

    fn action_for(&self, event: &KeyEvent, viewer: &Viewer) -> Option<Action> {
        let name = match (&event.logical_key, event.physical_key) {
            (Key::Named(named), _) => format!("{named:?}").replace("Arrow", ""),
            (Key::Character(text), _) if text.is_ascii() => text.to_string(),
            // On a keyboard layout with no Latin letters, keys are matched by their physical position.
            (_, PhysicalKey::Code(code)) => format!("{code:?}").replace("Key", ""),
            _ => return None,
        };
        // Ctrl with Alt does not count as Ctrl, because Windows reports AltGr that way, and AltGr types brackets.
        let control = if cfg!(target_os = "macos") {
            self.modifiers.super_key()
        } else {
            self.modifiers.control_key() && !self.modifiers.alt_key()
        };
        let scope = if viewer.editor.floating.is_some() { keys::Scope::Paste } else { keys::Scope::Window };
        keys::action_for(&name, control, self.modifiers.shift_key(), scope)
    }
}

/// A mouse wheel zooms, and a touchpad pans. Windows and browsers report a pinch as scrolling with Ctrl held.
fn scrolled(delta: MouseScrollDelta, has_control: bool) -> Action {
    match delta {
        MouseScrollDelta::LineDelta(right, 0.0) => Action::Pan([-40.0 * f64::from(right), 0.0]),
        MouseScrollDelta::LineDelta(_, lines) => {
            Action::ZoomAtPointer((f64::from(lines) / NOTCHES_PER_DOUBLING).exp2())
        }
        MouseScrollDelta::PixelDelta(pixels) if has_control => Action::Pinch((pixels.y / PIXELS_PER_DOUBLING).exp2()),
        MouseScrollDelta::PixelDelta(pixels) => Action::Pan([-pixels.x, -pixels.y]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wheel_zooms_and_a_touchpad_pans() {
        let touch = MouseScrollDelta::PixelDelta((7.0, 120.0).into());
        assert_eq!(scrolled(MouseScrollDelta::LineDelta(0.0, -2.0), false), Action::ZoomAtPointer(0.5));
        assert_eq!([scrolled(touch, false), scrolled(touch, true)], [Action::Pan([-7.0, -120.0]), Action::Pinch(2.0)]);
    }
}
