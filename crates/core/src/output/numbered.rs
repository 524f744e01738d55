//! Expands a template such as `f%05d.png` into the names of numbered files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{folder_of, is_same, resolve_links};
use crate::{Error, Result};

/// The number of digits in the largest `u64`.
const MOST_DIGITS: usize = 20;

/// A file name, split at each `%d` or `%05d` field.
struct Pieces {
    /// The literal text around the number fields, so there is one more entry than there are fields.
    texts: Vec<String>,
    digits: Vec<usize>,
}

impl Pieces {
    fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (mut texts, mut digits, mut text) = (Vec::new(), Vec::new(), String::new());
        let mut rest = &*name;
        while let Some((before, after)) = rest.split_once('%') {
            text += before;
            let (width, after_width) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
            // In a number field such as `%05d`, a width of two or more digits must start with 0. Otherwise the `%20d`
            // in a URL-encoded name such as my%20design.rle would be taken for a number field.
            let is_width = width.len() < 2 || width.starts_with('0');
            if let Some(after_number) = after_width.strip_prefix('d').filter(|_| is_width) {
                texts.push(std::mem::take(&mut text));
                digits.push(if width.is_empty() { 1 } else { width.parse().unwrap_or(usize::MAX) });
                rest = after_number;
            } else {
                text.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
            }
        }
        texts.push(text + rest);
        Self { texts, digits }
    }
}

pub struct Numbered {
    pattern: PathBuf,
    before: String,
    digits: usize,
    after: String,
    /// The number of the next file. Numbers start at 0 and have no gaps, as video tools expect.
    pub next: u64,
}

impl Numbered {
    pub fn is_pattern(path: &Path) -> bool {
        !Pieces::of(path).digits.is_empty()
    }

    pub fn new(pattern: &Path) -> Result<Self> {
        let refuse = |reason: &str| Err(Error::invalid(reason).about(pattern.display()));
        let Pieces { texts, digits } = Pieces::of(pattern);
        let ([before, after], &[digits]) = (&texts[..], &digits[..]) else {
            return refuse("the name of numbered frames takes one %d, and %% stands for a percent sign");
        };
        if digits > MOST_DIGITS {
            return refuse(&format!("a frame's number has at most {MOST_DIGITS} digits"));
        }
        if pattern.file_name().is_some_and(|name| name.to_str().is_none()) {
            return refuse("the name of numbered frames must be valid Unicode");
        }
        Ok(Self { pattern: pattern.to_owned(), before: before.clone(), digits, after: after.clone(), next: 0 })
    }

    pub fn path(&self, number: u64) -> PathBuf {
        let Self { before, digits, after, .. } = self;
        self.pattern.with_file_name(format!("{before}{number:0digits$}{after}"))
    }

    pub fn next_path(&self) -> PathBuf {
        self.path(self.next)
    }

    /// Extracts the number from a file name, if the template could have produced that name.
    fn number_of(&self, path: &Path) -> Option<u64> {
        let digits = path.file_name()?.to_str()?.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        digits.parse().ok().filter(|&number| self.path(number).file_name() == path.file_name())
    }

    /// Lists the existing files that later writes would overwrite.
    pub fn existing(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder_of(&self.pattern)).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
        let numbers = files.filter_map(|entry| self.number_of(&entry.path()));
        numbers.filter(|&number| number >= self.next).map(|number| self.path(number)).collect()
    }

    /// Whether writing any of the numbered files would write to `path`, which need not exist yet.
    pub fn includes(&self, path: &Path) -> bool {
        let named = resolve_links(path).ok().and_then(|path| self.number_of(&path)).map(|number| self.path(number));
        let links = self.existing().into_iter().filter(|file| file.is_symlink());
        named.into_iter().chain(links).any(|file| is_same(&file, path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_takes_the_place_of_its_field() {
        for (pattern, name) in [
            ("f%05d.png", "f00012.png"),
            ("%d.png", "12.png"),
            ("é%3dé.png", "é012é.png"),
            ("50%%d-%d.png", "50%d-12.png"),
            ("5%-%%%01d%.png", "5%-%12%.png"),
            ("%d/%d.png", "%d/12.png"),
        ] {
            assert_eq!(
                Numbered { next: 12, ..Numbered::new(Path::new(pattern)).unwrap() }.next_path(),
                Path::new(name)
            );
        }
    }

    #[test]
    fn a_name_with_no_field_is_no_pattern() {
        for name in ["a.png", "100%.png", "a%%d.png", "%5.png", "my%20design.rle", "%d/a.png"] {
            assert!(!Numbered::is_pattern(Path::new(name)), "{name}");
        }
    }
}
