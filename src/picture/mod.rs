//! Turns cells into pixels: for the window, the terminal and files.

mod camera;
mod draw;
mod files;
mod film;
mod framing;
mod overview;
mod palette;
mod renderer;
mod shots;
mod survey;
mod upload;

pub use camera::{Camera, Pixel};
pub use draw::{Painter, Scene, SceneCells};
pub use files::{Animation, write_png};
pub use film::{Delays, Film, FilmKind, check_frame_size, write_frame_png};
pub use framing::Framing;
pub use overview::{Counting, Overview};
#[cfg(feature = "internals")]
pub use palette::FULL;
pub use palette::{Colouring, Image, Palette, Theme};
pub use renderer::{Frame, Renderer, Shot};
pub use shots::{Aim, CameraPath, Key, check_scale};
pub use survey::Survey;
