//! The gallery of scenes, and the viewer that a window, a terminal or a page shows.

pub mod gallery;
pub mod host;
pub mod viewer;
