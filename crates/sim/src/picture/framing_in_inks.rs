//! The plain picture of cells that have more than two states, in their rule's colours.

use gigalife_core::{
    Result,
    cells::Cells,
    format::{Order, Room},
    memory,
};

use super::{Colour, Frame, Framing, Inks, inks::Light, palette::enlarged};

/// The live cells of one pixel.
#[derive(Clone, Copy, Default)]
struct Mix {
    /// Of the pixel.
    share: f64,
    /// Each cell's, times its share.
    light: [f64; 3],
}

impl Mix {
    fn add(&mut self, share: f64, light: Light) {
        self.share += share;
        self.light.iter_mut().zip(light).for_each(|(sum, light)| *sum += share * f64::from(light));
    }

    fn colour(self, inks: &Inks) -> Colour {
        if self.share == 0.0 {
            return inks.colours[0];
        }
        let mean = Inks::mean(self.light.map(|sum| (sum / self.share) as f32), 1.0);
        inks.shade(mean, self.share.sqrt() as f32)
    }
}

impl Framing {
    pub fn frame(&self, cells: &dyn Cells, inks: &Inks, room: &Room) -> Result<Frame> {
        let [width, height] = self.blocks();
        let pixels = match self.large_tree(cells, room)? {
            Some(tree) => {
                memory::require((width * height * size_of::<Mix>()) as u128, "the picture")?;
                let mut mixes = vec![Mix::default(); width * height];
                self.share_out(&tree, Some(inks), |pixel, share, light| mixes[pixel].add(share.into(), light));
                mixes.into_iter().map(|mix| mix.colour(inks)).collect()
            }
            None => self.mix_cells(cells, inks, room)?,
        };
        let zoom = self.zoom as usize;
        Ok(Frame { width: width * zoom, height: height * zoom, pixels: enlarged(&pixels, width, zoom) })
    }

    /// The cells come row by row, so one row of pixels is mixed at a time.
    fn mix_cells(&self, cells: &dyn Cells, inks: &Inks, room: &Room) -> Result<Vec<Colour>> {
        let ([width, height], block) = (self.blocks(), self.block as i64);
        let mut pixels = vec![inks.colours[0]; width * height];
        let mut finish = |row: usize, mixes: &mut [Mix]| {
            let line = pixels[row * width..].iter_mut();
            line.zip(mixes).for_each(|(pixel, mix)| *pixel = std::mem::take(mix).colour(inks));
        };
        let (mut row, mut mixes, share) = (0, vec![Mix::default(); width], (block as f64).powi(-2));
        room.walk(cells, self.rect, 0, Order::Rows, |strip| {
            for (cell, state) in strip.live_states() {
                let own_row = ((cell.y - self.rect.top) / block) as usize;
                if own_row != row {
                    finish(std::mem::replace(&mut row, own_row), &mut mixes);
                }
                mixes[((cell.x - self.rect.left) / block) as usize].add(share, inks.lights[usize::from(state)]);
            }
            Ok(())
        })?;
        finish(row, &mut mixes);
        Ok(pixels)
    }
}
