//! The results of checking and tuning a card's kernels, kept in `gigalife/kernels.tsv` in the user's cache folder. A
//! line holds the release, the card, its driver, a key and a value, with tabs between them.

use std::{collections::BTreeMap, fs, io::Write, path::PathBuf};

use gigalife_core::{
    Error,
    output::{OutputFile, is_special},
};
use parking_lot::Mutex;

/// The file keeps only this many of its newest lines, so that it stays quick to read.
const MOST_LINES: usize = 1000;

/// The records that could not be written, by their file and key. The lock also stops two threads writing at once.
static UNSAVED: Mutex<BTreeMap<(Option<PathBuf>, String), String>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Records {
    file: Option<PathBuf>,
    prefix: String,
}

impl Records {
    pub fn new(file: Option<PathBuf>, card: &str, driver: &str) -> Self {
        let prefix = format!("{}\t{}\t{}\t", env!("CARGO_PKG_VERSION"), card.escape_debug(), driver.escape_debug());
        Self { file: file.filter(|file| !is_special(file)), prefix }
    }

    fn key(&self, subject: &str) -> String {
        format!("{}{}\t", self.prefix, subject.escape_debug())
    }

    fn text(&self) -> String {
        self.file.as_ref().and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
    }

    pub fn get(&self, subject: &str) -> Option<String> {
        let (key, unsaved) = (self.key(subject), UNSAVED.lock());
        let saved = || self.text().lines().find_map(|line| line.strip_prefix(&key)).map(str::to_owned);
        unsaved.get(&(self.file.clone(), key.clone())).cloned().or_else(saved)
    }

    /// Replaces a record. If the file cannot be written, the record lasts only as long as the process.
    pub fn set(&self, subject: &str, value: &str) {
        let (key, mut unsaved) = (self.key(subject), UNSAVED.lock());
        let text = self.text();
        let others: Vec<&str> = text.lines().filter(|line| !line.starts_with(&key)).collect();
        let kept: String =
            others[others.len().saturating_sub(MOST_LINES - 1)..].iter().flat_map(|&line| [line, "\n"]).collect();
        let is_saved = self.file.as_ref().is_some_and(|file| {
            let _ = file.parent().map(fs::create_dir_all);
            OutputFile::write(file, |out| writeln!(out, "{kept}{key}{value}").map_err(Error::write)).is_ok()
        });
        let place = (self.file.clone(), key);
        if is_saved {
            unsaved.remove(&place);
        } else {
            unsaved.insert(place, value.into());
        }
    }
}
