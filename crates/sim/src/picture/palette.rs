//! The colours of live, born and dead cells, as one table of 256, and the plain images that files are saved from.

use gigalife_core::ink;

use super::theme::{Colour, Colouring, Theme, blend};

// The ramps of the table. Each rises with the square root of a density, which is close to how the
// eye sees a mix of lit and dark cells.
const DEAD: u8 = 0;
const LIVE: (u8, u8) = (1, 127);
pub const BORN: (u8, u8) = (128, 253);
pub const DIED: u8 = 254;
pub const OUTSIDE: u8 = 255;
const FULL: u8 = LIVE.1;

/// How far towards the live colour a single cell takes a pixel, so that one glider stays visible.
const FAINTEST: f32 = 0.25;

#[derive(Clone, PartialEq, Eq)]
pub struct Palette {
    pub colours: [Colour; 256],
    pub grid_line: Colour,
    pub edge: Colour,
}

impl Palette {
    pub fn new(theme: Theme, colouring: Colouring) -> Self {
        let [dead, live] = ink::plain(theme.is_light());
        let [born, died, warm, hot, grid_line, edge] = match theme.is_light() {
            false => [[74, 222, 128], [170, 52, 64], [244, 96, 36], [255, 236, 120], [36, 41, 50], [86, 140, 220]],
            true => [[22, 163, 74], [248, 168, 168], [250, 130, 40], [200, 20, 30], [226, 228, 232], [60, 110, 200]],
        };
        // Blue and yellow are told apart by people to whom red and green look alike.
        let [born, died] = if theme == Theme::Cividis { [[255, 226, 70], [50, 100, 200]] } else { [born, died] };
        let is_activity = colouring == Colouring::Activity;
        let colours = std::array::from_fn(|index| {
            let along = |(first, last): (u8, u8)| f32::from(index as u8 - first) / f32::from(last - first);
            let strength = |ramp: (u8, u8)| FAINTEST + (1.0 - FAINTEST) * along(ramp);
            match index as u8 {
                DEAD => dead,
                OUTSIDE => ink::off_the_grid(theme.is_light()),
                DIED => {
                    if is_activity {
                        warm
                    } else {
                        died
                    }
                }
                1..=FULL => blend(dead, live, strength(LIVE) * if is_activity { 0.45 } else { 1.0 }),
                _ if is_activity => blend(warm, hot, along(BORN)),
                _ => blend(dead, born, strength(BORN)),
            }
        });
        Self { colours, grid_line, edge }
    }
}

/// Palette indices, row by row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

fn on_ramp((first, last): (u8, u8), count: u32, cells: f32) -> u8 {
    first + (f32::from(last - first) * (count as f32 / cells).min(1.0).sqrt() + 0.5) as u8
}

impl Image {
    /// From counts of live cells, out of `cells` to a pixel.
    pub fn shaded(width: usize, live: &[u32], cells: f32) -> Self {
        let density = |count: u32| if count == 0 { DEAD } else { on_ramp(LIVE, count, cells) };
        // Tabulated as far as that is quicker than shading each pixel.
        let table: Vec<u8> = (0..=(cells as usize).min(live.len() / 4) as u32).map(density).collect();
        let mut pixels: Vec<u8> = live.iter().map(|&count| table[(count as usize).min(table.len() - 1)]).collect();
        if table.len() <= cells as usize {
            let past_the_table = pixels.iter_mut().zip(live).filter(|&(_, &count)| count as usize >= table.len());
            past_the_table.for_each(|(pixel, &count)| *pixel = density(count));
        }
        Self { width, height: live.len() / width, pixels }
    }

    pub fn enlarged(self, factor: usize) -> Self {
        let pixels = enlarged(&self.pixels, self.width, factor);
        Self { width: self.width * factor, height: self.height * factor, pixels }
    }
}

/// Each pixel as a square of them.
pub fn enlarged<T: Copy>(pixels: &[T], width: usize, factor: usize) -> Vec<T> {
    let wide_row =
        |row: &[T]| row.iter().flat_map(|&pixel| std::iter::repeat_n(pixel, factor)).collect::<Vec<T>>().repeat(factor);
    pixels.chunks(width).flat_map(wide_row).collect()
}
