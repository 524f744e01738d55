//! Computes an object's canonical apgcode, which is the same for all its phases and orientations.

use crate::geometry::{Point, Rect};

/// Catagolue skips a phase whose bounding box, with a border of one cell, has more cells than this.
const LARGEST_BOX: u128 = 40_000;

/// Catagolue skips a phase whose encoding has more characters than this.
const LONGEST_CODE: usize = 1280;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// A rotation or reflection of the lattice, as a 2×2 matrix listed row by row.
pub type Orientation = [[i64; 2]; 2];

pub const SQUARE_ORIENTATIONS: [Orientation; 8] = [
    [[1, 0], [0, 1]],
    [[-1, 0], [0, 1]],
    [[1, 0], [0, -1]],
    [[-1, 0], [0, -1]],
    [[0, 1], [1, 0]],
    [[0, -1], [1, 0]],
    [[0, 1], [-1, 0]],
    [[0, -1], [-1, 0]],
];

/// The canonical apgcode of an object, given every phase of its period, under a rule with all eight symmetries of the
/// square.
pub fn canonical(phases: &[Vec<Point>], moves: bool) -> String {
    let mut code = ShortestCode::among(&SQUARE_ORIENTATIONS);
    phases.iter().for_each(|cells| code.add_phase(cells));
    code.finish(phases.len() as u64, phases.first().map_or(0, Vec::len) as u64, moves)
}

/// Tracks the shortest encoding over an object's phases and the orientations that its rule allows.
pub struct ShortestCode<'a> {
    orientations: &'a [Orientation],
    best: Option<String>,
}

impl<'a> ShortestCode<'a> {
    pub fn among(orientations: &'a [Orientation]) -> Self {
        Self { orientations, best: None }
    }

    /// Whether a phase with this population might be short enough to encode. One character holds at most five cells.
    pub fn could_hold(population: u128) -> bool {
        population <= 5 * LONGEST_CODE as u128
    }

    pub fn add_phase(&mut self, cells: &[Point]) {
        let encodings = self.orientations.iter().filter_map(|&orientation| encode(cells, orientation));
        self.best = encodings.chain(self.best.take()).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    }

    pub fn finish(self, period: u64, population: u64, moves: bool) -> String {
        let (letter, number) = match period {
            _ if moves => ('q', period),
            1 => ('s', population),
            _ => ('p', period),
        };
        match self.best {
            Some(best) => format!("x{letter}{number}_{best}"),
            None => format!("ov_{letter}{number}"),
        }
    }
}

/// Encodes cells in one orientation as the part of an apgcode after its prefix. Returns `None` if they exceed
/// Catagolue's limits.
fn encode(cells: &[Point], [[xx, xy], [yx, yy]]: Orientation) -> Option<String> {
    let Some(&origin) = cells.first() else { return Some("0".into()) };
    let offsets = cells.iter().map(|cell| cell.moved(-origin.x, -origin.y));
    // Cells this far apart exceed the size limit anyway, and transforming their offsets could overflow.
    if offsets.clone().any(|offset| offset.x.abs().max(offset.y.abs()) > LARGEST_BOX as i64) {
        return None;
    }
    let turned = offsets.map(|Point { x, y }| Point::new(xx * x + xy * y, yx * x + yy * y));
    let bounds = Rect::around(turned.clone())?;
    if bounds.grown(1).area() > LARGEST_BOX {
        return None;
    }

    let width = bounds.width() as usize;
    let mut columns = vec![0u8; width * bounds.height().div_ceil(5) as usize];
    for cell in turned {
        let (x, y) = ((cell.x - bounds.left) as usize, (cell.y - bounds.top) as usize);
        columns[y / 5 * width + x] |= 1 << (y % 5);
    }
    let mut code = String::new();
    for (index, strip) in columns.chunks(width).enumerate() {
        if index > 0 {
            code.push('z');
        }
        let mut gap = 0;
        for &column in strip {
            if column == 0 {
                gap += 1;
            } else {
                push_gap(&mut code, std::mem::take(&mut gap));
                code.push(DIGITS[usize::from(column)].into());
            }
        }
    }
    (code.len() <= LONGEST_CODE).then_some(code)
}

fn push_gap(code: &mut String, mut columns: usize) {
    while columns >= 40 {
        code.push_str("yz");
        columns -= 39;
    }
    match columns {
        0 => {}
        1 => code.push('0'),
        2 => code.push('w'),
        3 => code.push('x'),
        _ => code.extend(['y', DIGITS[columns - 4].into()]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        cells::Tiles,
        format::{ReadOptions, Reader},
    };

    fn code_of(cells: impl IntoIterator<Item = (i64, i64)>) -> String {
        canonical(&[cells.into_iter().map(Point::from).collect()], false)
    }

    #[test]
    fn gaps_of_every_length_are_encoded_as_catagolue_does() {
        let in_a_row = |gap: i64| encode(&[Point::new(0, 0), Point::new(gap + 1, 0)], SQUARE_ORIENTATIONS[0]).unwrap();
        let encoded = [0, 1, 2, 3, 4, 39, 40, 43, 78, 79].map(in_a_row);
        assert_eq!(encoded, ["11", "101", "1w1", "1x1", "1y01", "1yz1", "1yz01", "1yzy01", "1yzyz1", "1yzyz01"]);
    }

    #[test]
    fn a_code_is_read_back_as_cells_with_the_same_code() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..200 {
            let (width, height) = (random.i64(1..120), random.i64(1..30));
            let cells: Tiles =
                (0..random.usize(1..40)).map(|_| Point::new(random.i64(0..width), random.i64(0..height))).collect();
            let code = code_of(cells.live_cells().map(|cell| (cell.x, cell.y)));
            let (metadata, read) = Reader::new(code.as_bytes(), ReadOptions::default()).unwrap().collect().unwrap();
            assert_eq!((read.population(), metadata.notes), (cells.count().into(), vec![]), "{code}");
            assert_eq!(code_of(read.live_cells().map(|cell| (7 - cell.y, cell.x))), code);
        }
    }

    #[test]
    fn what_is_too_large_has_only_a_prefix() {
        assert!(code_of([(0, 0), (197, 197)]).starts_with("xs2_"));
        assert_eq!(code_of([(0, 0), (197, 198)]), "ov_s2");
        assert_eq!(code_of(Rect::spanning(0..100, 0..100).cells().map(|cell| (cell.x, cell.y))), "ov_s10000");
        assert_eq!(code_of([(i64::MIN / 4, 0), (i64::MAX / 4, 0)]), "ov_s2");
    }
}
