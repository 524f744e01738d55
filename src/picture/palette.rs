//! The colours of the window and of saved pictures. A pixel is an index into one table of 256.

use crate::cells::Raster;

pub type Colour = [u8; 3];

// The ramps of the table. Each rises with the square root of a density, which is close to how the
// eye sees a mix of lit and dark cells.
const DEAD: u8 = 0;
const LIVE: (u8, u8) = (1, 127);
const BORN: (u8, u8) = (128, 253);
pub const DIED: u8 = 254;
pub const OUTSIDE: u8 = 255;
pub const FULL: u8 = LIVE.1;
pub const FULLY_BORN: u8 = BORN.1;

/// How far towards the live colour a single cell takes a pixel, so that one glider stays visible.
const FAINTEST: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Dark,
    Light,
}

impl Theme {
    pub const ALL: [Self; 2] = [Self::Dark, Self::Light];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dark => "dark",
            Self::Light => "light",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Plain,
    Heat,
    Age,
    /// What the last generation changed.
    Changes,
    /// What the last pass changed, which leaves out the common oscillators.
    Activity,
}

impl Colouring {
    pub const ALL: [Self; 5] = [Self::Plain, Self::Heat, Self::Age, Self::Changes, Self::Activity];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Heat => "heat",
            Self::Age => "age",
            Self::Changes => "changes",
            Self::Activity => "activity",
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Palette {
    pub colours: [Colour; 256],
    pub grid_line: Colour,
    pub edge: Colour,
}

/// As the draw shader takes a colour.
pub fn packed([red, green, blue]: Colour, opacity: u8) -> u32 {
    u32::from_le_bytes([red, green, blue, opacity])
}

fn blend(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share).round() as u8)
}

impl Palette {
    pub fn new(theme: Theme, colouring: Colouring) -> Self {
        let [dead, live, outside, born, died, warm, hot, grid_line, edge] = match theme {
            Theme::Dark => [
                [14, 17, 22],
                [226, 236, 244],
                [30, 33, 40],
                [74, 222, 128],
                [170, 52, 64],
                [244, 96, 36],
                [255, 236, 120],
                [36, 41, 50],
                [86, 140, 220],
            ],
            Theme::Light => [
                [252, 252, 250],
                [24, 30, 40],
                [222, 224, 228],
                [22, 163, 74],
                [248, 168, 168],
                [250, 130, 40],
                [200, 20, 30],
                [226, 228, 232],
                [60, 110, 200],
            ],
        };
        let is_activity = colouring == Colouring::Activity;
        let colours = std::array::from_fn(|index| {
            let along = |(first, last): (u8, u8)| f32::from(index as u8 - first) / f32::from(last - first);
            let strength = |ramp: (u8, u8)| FAINTEST + (1.0 - FAINTEST) * along(ramp);
            match index as u8 {
                DEAD => dead,
                OUTSIDE => outside,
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
    /// From counts of live cells, and perhaps of changed ones, out of `cells` to a pixel.
    pub fn shaded(width: usize, live: &[u32], changed: Option<&[u32]>, cells: f32) -> Self {
        let density = |count: u32| if count == 0 { DEAD } else { on_ramp(LIVE, count, cells) };
        // Tabulated as far as that is quicker than shading each pixel.
        let table: Vec<u8> = (0..=(cells as usize).min(live.len() / 4) as u32).map(density).collect();
        let mut pixels: Vec<u8> = live.iter().map(|&count| table[(count as usize).min(table.len() - 1)]).collect();
        if table.len() <= cells as usize {
            let past_the_table = pixels.iter_mut().zip(live).filter(|&(_, &count)| count as usize >= table.len());
            past_the_table.for_each(|(pixel, &count)| *pixel = density(count));
        }
        for (pixel, &count) in pixels.iter_mut().zip(changed.unwrap_or_default()).filter(|&(_, &count)| count > 0) {
            *pixel = if *pixel == DEAD { DIED } else { on_ramp(BORN, count, cells) };
        }
        Self { width, height: live.len() / width, pixels }
    }

    pub fn of(raster: &Raster) -> Self {
        Self::shaded(
            raster.blocks.width() as usize,
            &raster.live,
            raster.changed.as_deref(),
            4f32.powi(raster.level as i32),
        )
    }

    /// From 0, where no cell is alive, to 1.
    pub fn brightness(pixel: u8) -> f32 {
        match pixel {
            DEAD | DIED | OUTSIDE => 0.0,
            _ => f32::from(pixel.min(FULL)) / f32::from(FULL),
        }
    }

    pub fn enlarged(self, factor: usize) -> Self {
        let wide_row = |row: &[u8]| {
            row.iter().flat_map(|&pixel| std::iter::repeat_n(pixel, factor)).collect::<Vec<u8>>().repeat(factor)
        };
        Self {
            width: self.width * factor,
            height: self.height * factor,
            pixels: self.pixels.chunks(self.width).flat_map(wide_row).collect(),
        }
    }
}
