//! apgsearch's soups: 256 bits from a seed, laid out with a symmetry.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use crate::{Error, Pattern, Point, Result};

/// One of apgsearch's ways to lay out a soup. It parses from, and prints as, its name there.
///
/// ```
/// use gigalife::Symmetry;
///
/// assert_eq!(Symmetry::default().soup("gigalife_a_0").population(), 126);
/// assert_eq!("D2_+2".parse::<Symmetry>()?.soup("gigalife_a_0").population(), 252);
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry(&'static str);

const NAMES: [&str; 20] = [
    "C1", "C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+1", "D4_+2", "D4_+4", "D4_x1",
    "D4_x4", "D8_1", "D8_4", "8x32", "4x64", "2x128", "1x256",
];

impl Symmetry {
    /// All of them, from `C1`, which is a square of 16×16 with no symmetry.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(Self)
    }

    /// The soup that apgsearch makes from this seed. A search's seeds are its prefix followed by 0, 1, 2 and so on.
    pub fn soup(self, seed: &str) -> Pattern {
        Pattern::from_cells(self.cells(seed)).expect("a soup lies near the origin")
    }

    /// Row by row.
    pub(super) fn cells(self, seed: &str) -> Vec<Point> {
        let hash = Sha256::digest(seed);
        let (family, centre) = self.0.split_once('_').unwrap_or((self.0, ""));
        let width = family.split_once('x').and_then(|(_, width)| width.parse().ok()).unwrap_or(16);
        // The mirrors lie along cells or between them.
        let mirror_x = if centre.ends_with('1') { 0 } else { -1 };
        let mirror_y = if centre.ends_with('4') || self.0 == "D2_+2" { -1 } else { 0 };

        let mut cells = Vec::with_capacity(256);
        for bit in (0..256).filter(|&bit| hash[bit as usize / 8] >> (7 - bit % 8) & 1 == 1) {
            let (x, y) = (bit % width, bit / width);
            let mut add = |x: i64, y: i64, images: &[(bool, bool)]| {
                let image = |&(flips_x, flips_y): &(bool, bool)| {
                    Point::new(if flips_x { mirror_x - x } else { x }, if flips_y { mirror_y - y } else { y })
                };
                cells.extend(images.iter().map(image));
            };
            let (same, across, down, opposite) = ((false, false), (true, false), (false, true), (true, true));
            let mut add_with_transpose = |images: &[(bool, bool)]| {
                add(x, y, images);
                add(y, x, images);
            };
            match (family, centre.starts_with('x')) {
                ("D2", true) if x >= y => add_with_transpose(&[same]),
                ("D8", _) if x >= y => add_with_transpose(&[same, across, down, opposite]),
                ("D2", true) | ("D8", _) => {}
                ("D4", true) => {
                    if x >= y {
                        add_with_transpose(&[same, opposite]);
                    }
                    if x <= y {
                        add_with_transpose(&[across, down]);
                    }
                }
                ("D4", false) => add(x, y, &[same, across, down, opposite]),
                ("D2", false) => add(x, y, &[same, down]),
                ("C2", _) if centre == "2" && !seed.starts_with("l_") => add(y, x, &[same, opposite]),
                ("C2", _) => add(x, y, &[same, opposite]),
                ("C4", _) => {
                    add(x, y, &[same, opposite]);
                    add(y, x, &[across, down]);
                }
                _ => add(x, y, &[same]),
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        Self(NAMES[0])
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all()
            .find(|symmetry| symmetry.0.eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| Error::invalid(format!("there is no symmetry '{text}': choose from {}", NAMES.join(", "))))
    }
}
