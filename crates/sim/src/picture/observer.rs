//! Looks at a universe again and again, and makes pictures that remember what it has seen.

use std::sync::Arc;

use gigalife_core::{Result, Rule, cells::Raster};

use super::{
    Area, Colouring, Inks, Style, Theme,
    contrast::{Contrast, surrounded},
    device_map::DeviceMap,
    heat::{Block, Update},
    host_map::HostMap,
    shades::Shades,
};
use crate::Simulation;

/// The contrast is set by about this many rows of blocks.
const SAMPLED_ROWS: usize = 32;

/// A colour for each block of an area.
pub struct Picture {
    pub area: Area,
    pub style: Style,
    pub pixels: Pixels,
}

pub enum Pixels {
    /// Packed, row by row.
    Host(Vec<u32>),
    Device(Arc<wgpu::Texture>),
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Simulation(&'a Simulation),
    /// Cells outside any engine, which add themselves to a raster.
    Counted(&'a dyn Fn(&mut Raster) -> Result<()>),
}

/// What one look takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Look {
    pub area: Area,
    pub colouring: Colouring,
    /// Where the states show: their rule, and the theme that their colours have to suit.
    pub inks: Option<(Rule, Theme)>,
    pub generation: u64,
    /// The cells were last changed by a step, so the subject knows what that changed.
    pub was_stepped: bool,
}

impl Look {
    pub fn at(simulation: &Simulation, area: Area, style: impl Into<Style>) -> Self {
        let (Style { colouring, theme }, rule) = (style.into(), simulation.rule());
        let inks = Inks::are_shown(rule, colouring).then_some((rule, theme));
        Self { area, colouring, inks, generation: simulation.generation(), was_stepped: simulation.was_stepped() }
    }

    /// Whether a picture in this style can be made with no new look.
    pub fn suits(&self, style: Style) -> bool {
        self.colouring == style.colouring && self.inks.is_none_or(|(_, theme)| theme == style.theme)
    }
}

enum Map {
    Host(HostMap),
    Device(Box<DeviceMap>),
}

/// Its memory follows the area that it looks at, and not the universe.
pub struct Observer {
    map: Map,
    last: Option<Look>,
    contrast: Contrast,
    /// What the last look called for.
    wanted_contrast: Contrast,
    shades: Option<Shades>,
}

impl Default for Observer {
    fn default() -> Self {
        let map = Map::Host(HostMap::default());
        Self { map, last: None, contrast: Contrast::TRUE, wanted_contrast: Contrast::TRUE, shades: None }
    }
}

impl Observer {
    pub fn last(&self) -> Option<&Look> {
        self.last.as_ref()
    }

    /// Heat lives where the cells do, but a device counts only two states. Moving to another engine starts it afresh.
    fn move_to(&mut self, subject: Subject) -> Result<()> {
        let queue = match subject {
            Subject::Simulation(simulation) => simulation.queue().filter(|_| simulation.rule().states() == 2),
            Subject::Counted(_) => None,
        };
        self.map = match (&self.map, queue) {
            (Map::Host(_), None) => return Ok(()),
            (Map::Device(map), Some(queue)) if Arc::ptr_eq(&map.queue, queue) => return Ok(()),
            (_, None) => Map::Host(HostMap::default()),
            (_, Some(queue)) => Map::Device(Box::new(DeviceMap::new(queue)?)),
        };
        self.last = None;
        Ok(())
    }

    pub fn look(&mut self, subject: Subject, look: Look) -> Result<()> {
        self.move_to(subject)?;
        let Look { area, colouring, inks, generation, was_stepped } = look;
        let inks = inks.and_then(|(rule, theme)| Inks::of(rule, theme));
        let last = self.last.take().filter(|last| last.colouring == colouring && last.area.topology == area.topology);
        // What lies in the future is no memory.
        let past = last.filter(|last| last.generation <= generation);
        let generations = past.map_or(0, |past| generation - past.generation);
        let update = Update::new(area.level, generations, was_stepped && colouring != Colouring::Plain);
        let before = past.as_ref().map(|past| &past.area);

        let [width, height] = area.size;
        let rows: Vec<usize> =
            (0..height).step_by(height.div_ceil(SAMPLED_ROWS)).flat_map(|row| area.rows_round(row)).collect();
        let on_host = |map: &mut HostMap, count_into: &dyn Fn(&mut Raster) -> Result<()>| {
            map.update(count_into, before, &area, colouring, update, inks.as_ref())?;
            Ok(rows.iter().flat_map(|row| &map.blocks[row * width..][..width]).copied().collect())
        };
        let sample: Result<Vec<Block>> = match (&mut self.map, subject) {
            (Map::Device(map), Subject::Simulation(simulation)) => {
                map.update(simulation, before, &area, colouring, update, &rows)
            }
            (Map::Host(map), Subject::Simulation(simulation)) => on_host(map, &|raster| simulation.count_into(raster)),
            (Map::Host(map), Subject::Counted(count_into)) => on_host(map, count_into),
            (Map::Device(_), Subject::Counted(_)) => unreachable!("the map has just moved to the host"),
        };
        let sample = sample?;
        let triples = sample.chunks(3 * width).map(|rows| [0, 1, 2].map(|row| &rows[row * width..][..width]));
        let sample: Vec<_> = triples.flat_map(|rows| surrounded(rows, |block| block.memory)).collect();
        self.wanted_contrast = Contrast::of(&sample, area.level, colouring);
        // Blocks of another size have another range, and the pictures fade into each other instead.
        if last.is_none_or(|last| last.area.level != area.level) {
            self.contrast = self.wanted_contrast;
        }
        self.last = Some(look);
        Ok(())
    }

    /// For tests: the density and the memory of each block of the last look, row by row.
    pub fn blocks(&self) -> Result<Vec<[f32; 2]>> {
        let blocks = match (&self.map, &self.last) {
            (Map::Host(map), _) => map.blocks.clone(),
            (Map::Device(map), Some(last)) => {
                map.rows(gigalife_gpu::Batch::new(&map.queue), &last.area, &Vec::from_iter(0..last.area.size[1]))?
            }
            (Map::Device(_), None) => Vec::new(),
        };
        Ok(blocks.iter().map(|block| [block.density, block.memory].map(super::heat::fraction)).collect())
    }

    /// Lets the contrast follow the last look for so many seconds.
    pub fn adjust(&mut self, seconds: f64) {
        self.contrast.approach(self.wanted_contrast, seconds as f32);
    }

    pub fn is_adjusted(&self) -> bool {
        self.contrast == self.wanted_contrast
    }

    /// So that two pictures side by side can be compared.
    pub fn copy_contrast(&mut self, other: &Self) {
        self.contrast = other.contrast;
    }

    /// Of the last look, if there was one. Unless it is wanted `on_host`, it stays where the blocks are.
    pub fn picture(&mut self, theme: Theme, on_host: bool) -> Result<Option<Picture>> {
        let Some(Look { area, colouring, .. }) = self.last else { return Ok(None) };
        let (style, is_close) = (Style { colouring, theme }, area.level == 0);
        self.shades.take_if(|shades| shades.style != style || shades.is_close != is_close);
        let shades = self.shades.get_or_insert_with(|| Shades::new(style, is_close));
        let pixels = match &mut self.map {
            Map::Host(map) => Pixels::Host(map.colours(&area, self.contrast, shades)),
            Map::Device(map) if on_host => Pixels::Host(map.colours(&area, self.contrast, shades)?),
            Map::Device(map) => Pixels::Device(map.texture(&area, self.contrast, shades)?),
        };
        Ok(Some(Picture { area, style, pixels }))
    }
}
