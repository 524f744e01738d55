//! Saves the universe, or a picture of it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::Runner;
use crate::{
    Error, Pattern, Result,
    format::{ReadOptions, Reader},
    picture::{Frame, Layers, write_frame_png},
    viewer::{messages::Event, new_files},
};

impl Runner {
    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        self.link.set_busy(Some("Saving"));
        let path = if path.extension().is_none() { &path.with_extension("rle") } else { path };
        let notes: String = self.simulation.save(path)?.iter().map(|note| format!(" Note: {note}.")).collect();
        self.file_name = name_of(path);
        // Edits that lie ahead are not in the file.
        self.has_unsaved_edits = self.timeline.next_edit().is_some();
        self.say(format!("Saved {}.{notes}", path.display()));
        self.link.send(Event::Saved { command: self.link.taken, file_name: self.file_name.clone() });
        Ok(())
    }

    pub(super) fn screenshot(&mut self) -> Result<()> {
        let (watch, picture) = self.picture_on_host()?.ok_or_else(|| Error::invalid("nothing is in view yet"))?;
        let mut layers = Layers::default();
        layers.show(Arc::new(picture));
        let frame = Frame::of(&layers, &watch.camera, watch.style);
        let wanted = new_files::usual_path(self.simulation.generation(), ".png");
        let (path, ()) = new_files::write(&wanted, |draft| write_frame_png(draft, &frame))?;
        self.say(format!("Saved {}.", path.display()));
        Ok(())
    }
}

/// With any marks that it has.
pub fn read_clipboard(text: &str, rule_path: &[PathBuf]) -> Result<Pattern> {
    let options = ReadOptions { rule_path: rule_path.to_vec(), keeps_marks: true, ..ReadOptions::default() };
    let pattern = Reader::new(text.as_bytes(), options).and_then(Pattern::from_reader);
    pattern.and_then(Pattern::unless_vast).map_err(|error| error.about("the clipboard"))
}

pub fn name_of(path: &Path) -> Option<String> {
    path.file_name().map(|name| name.to_string_lossy().into_owned())
}
