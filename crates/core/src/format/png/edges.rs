//! Works out how many pixels wide a picture's cells could be, from the positions at which its colours change.

/// Tracks the spacing of colour changes. A cell's side must divide the distance between any two changes along an axis.
/// The picture's borders are ignored, because they may cut through cells.
#[derive(Default)]
pub struct CellSizeDetector {
    /// The first column and the first row at which the colour changed.
    first: [Option<usize>; 2],
    /// The greatest common divisor of the distances between colour changes, or 0 if there are none yet.
    spacing: usize,
    last_row: Vec<u8>,
    rows: usize,
}

impl CellSizeDetector {
    /// Scans the next rows of the picture for colour changes.
    pub fn add(&mut self, states: &[u8], width: usize) {
        for row in states.chunks(width) {
            if self.spacing == 1 {
                return;
            }
            if row != self.last_row {
                (1..width).filter(|&x| row[x] != row[x - 1]).for_each(|x| self.add_change(0, x));
                if self.rows > 0 {
                    self.add_change(1, self.rows);
                }
                row.clone_into(&mut self.last_row);
            }
            self.rows += 1;
        }
    }

    fn add_change(&mut self, axis: usize, at: usize) {
        let distance = at.abs_diff(*self.first[axis].get_or_insert(at));
        self.spacing = num_integer::gcd(self.spacing, distance);
    }

    /// The largest side in pixels that a cell could have, or 0 if nothing limits it.
    pub fn largest_cell(&self) -> usize {
        self.spacing
    }
}
