//! Reads and writes rectangles of cells as flat arrays. The work goes strip by strip, to avoid a second full copy.

use gigalife_core::{
    Error, Rect, Result,
    cells::{Bitmap, Strips},
    memory,
};

use super::Universe;

impl Universe {
    /// The states of a rectangle's cells, row by row.
    pub async fn read_states(&self, rect: Rect) -> Result<Vec<u8>> {
        let mut states = memory::zeroed(rect.area(), &format!("an array of the cells of {rect}"))?;
        let mut strips = Strips::new(self, rect, 0).await?;
        while let Some(strip) = strips.next().await? {
            for bitmap in strip.bitmaps {
                let part = bitmap.rect();
                let skipped = (rect.left - part.left).max(0);
                for (row, y) in bitmap.to_states().chunks(part.width() as usize).zip(part.rows()) {
                    let first =
                        (y - rect.top) as usize * rect.width() as usize + (part.left + skipped - rect.left) as usize;
                    let row = &row[skipped as usize..];
                    states[first..][..row.len()].copy_from_slice(row);
                }
            }
        }
        Ok(states)
    }

    /// Packs a rectangle into one bit per cell, set if the cell is alive. Each row starts a new byte, and the leftmost
    /// cell is in the highest bit, as in PBM and in NumPy's `packbits`.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Rect, Simulation};
    ///
    /// let glider = Simulation::builder().pattern(Pattern::builtin("glider")?).build()?;
    /// assert_eq!(glider.read_bits(Rect::new(0, 0, 3, 3)?)?, [0b0100_0000, 0b0010_0000, 0b1110_0000]);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn read_bits(&self, rect: Rect) -> Result<Vec<u8>> {
        let stride = rect.width().div_ceil(8);
        let length = u128::from(stride) * u128::from(rect.height());
        let (mut bytes, stride) =
            (memory::zeroed(length, &format!("an array of the cells of {rect}"))?, stride as usize);
        self.with_live(async |cells| {
            let mut strips = Strips::new(cells, rect, 0).await?;
            while let Some(strip) = strips.next().await? {
                for bitmap in strip.bitmaps {
                    let part = bitmap.rect();
                    let first = (part.left - rect.left).max(0) as usize / 8;
                    let end = ((part.right - rect.left) as usize).div_ceil(8);
                    for y in part.rows() {
                        let row = &mut bytes[(y - rect.top) as usize * stride..][first..end];
                        for (eight, x) in row.chunks_mut(8).zip((rect.left + 8 * first as i64..).step_by(64)) {
                            let word = bitmap.word((x, y).into()).reverse_bits().to_be_bytes();
                            eight.iter_mut().zip(word).for_each(|(byte, bits)| *byte |= bits);
                        }
                    }
                }
            }
            Ok(())
        })
        .await?;
        Ok(bytes)
    }

    /// Overwrites a rectangle with `states`, given row by row. Fails, and changes nothing, if the rectangle reaches off
    /// the grid, if there is not one state for each cell, or if a state does not exist in the rule.
    pub async fn write_states(&mut self, rect: Rect, states: &[u8]) -> Result<()> {
        self.require_on_grid(rect)?;
        if states.len() as u128 != rect.area() {
            return Err(Error::invalid(format!("there are {} states for the rectangle {rect}", states.len())));
        }
        if u16::from(states.iter().copied().fold(0, u8::max)) >= self.rule().states() {
            rect.cells().zip(states).try_for_each(|(cell, &state)| self.require_state(cell, state))?;
        }
        for bitmap in Bitmap::strips_of(rect, states) {
            self.write(&bitmap).await?;
        }
        Ok(())
    }
}
