//! Makes successive pictures of a universe, and carries the cells' heat (recent change) and age from each to the next.

use std::sync::Arc;

use gigalife_core::{Result, Rule};

use super::{
    Area, Colouring, StateColours, Style, Theme,
    contrast::{Contrast, surrounded},
    device_map::DeviceMap,
    heat::{Block, Update},
    host_map::{HostMap, Subject},
    shades::ColourTable,
};
use crate::Universe;

/// The contrast is chosen from a sample of about this many of the picture's rows.
const SAMPLED_ROWS: usize = 32;

/// An image of an area of the universe, with one colour for each square of 2^`area.level` cells a side.
pub struct Picture {
    pub area: Area,
    pub style: Style,
    pub pixels: Pixels,
}

pub enum Pixels {
    /// The colours as packed RGBA, row by row.
    Host(Vec<u32>),
    Device(Arc<wgpu::Texture>),
}

/// A request for a picture: which cells are to be counted, and how they are to be coloured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Look {
    pub area: Area,
    pub colouring: Colouring,
    /// The rule and the theme that decide the colours, if each of the rule's states is shown in its own colour.
    pub state_colours: Option<(Rule, Theme)>,
    pub generation: u64,
    /// Whether a step, and not an edit, last changed the cells. Only then are the changed cells known.
    pub was_stepped: bool,
}

impl Look {
    /// Describes a picture of cells that have never been stepped, so that none is shown as changed.
    pub fn new(rule: Rule, area: Area, Style { colouring, theme }: Style) -> Self {
        let state_colours = StateColours::are_shown(rule, colouring).then_some((rule, theme));
        Self { area, colouring, state_colours, generation: 0, was_stepped: false }
    }

    pub fn at(universe: &Universe, area: Area, style: impl Into<Style>) -> Self {
        let (generation, was_stepped) = (universe.generation(), universe.was_stepped());
        Self { generation, was_stepped, ..Self::new(universe.rule(), area, style.into()) }
    }

    /// Returns whether the cell counts that were made for this request can also be drawn in `style`, without a recount.
    pub fn suits(&self, style: Style) -> bool {
        self.colouring == style.colouring && self.state_colours.is_none_or(|(_, theme)| theme == style.theme)
    }
}

enum Map {
    Host(HostMap),
    Device(Box<DeviceMap>),
}

/// Makes the pictures of one view. For each block (square of cells) in view it keeps the density, and the heat (recent
/// change) or age. Its memory grows with the view, and not with the universe.
pub struct Observer {
    map: Map,
    last: Option<Look>,
    contrast: Contrast,
    /// The contrast that suits the latest picture. `contrast` moves towards it gradually, to avoid flicker.
    wanted_contrast: Contrast,
    shades: Option<ColourTable>,
}

impl Default for Observer {
    fn default() -> Self {
        let map = Map::Host(HostMap::default());
        Self { map, last: None, contrast: Contrast::NEUTRAL, wanted_contrast: Contrast::NEUTRAL, shades: None }
    }
}

impl Observer {
    pub fn last(&self) -> Option<&Look> {
        self.last.as_ref()
    }

    /// Moves the picture's densities and heat to where they are now to be updated: the engine's GPU if it has one and
    /// the rule has two states, and otherwise the host. The picture therefore does not jump when the engine changes.
    async fn move_to(&mut self, subject: Subject<'_>) -> Result<()> {
        let queue = match subject {
            Subject::Universe(universe) => universe.queue().filter(|_| universe.rule().states() == 2),
            Subject::Counted(_) => None,
        };
        match (&self.map, queue) {
            (Map::Host(_), None) => return Ok(()),
            (Map::Device(map), Some(queue)) if Arc::ptr_eq(&map.queue, queue) => return Ok(()),
            _ => {}
        }
        // If the old GPU has been lost, reading from it fails, and the picture starts again with no heat.
        let blocks = self.read_blocks().await.unwrap_or_default();
        self.last.take_if(|_| blocks.is_empty());
        self.map = match queue {
            None => Map::Host(HostMap::of(blocks)),
            Some(queue) => {
                let mut map = DeviceMap::new(queue)?;
                self.last.iter().try_for_each(|last| map.write(&last.area, &blocks))?;
                Map::Device(Box::new(map))
            }
        };
        Ok(())
    }

    /// Returns the density and the heat or age of each square of cells in the last picture, row by row.
    async fn read_blocks(&self) -> Result<Vec<Block>> {
        match (&self.map, &self.last) {
            (_, None) => Ok(Vec::new()),
            (Map::Host(map), _) => Ok(map.blocks.clone()),
            (Map::Device(map), Some(last)) => {
                let rows = Vec::from_iter(0..last.area.size[1]);
                map.rows(gigalife_gpu::Batch::new(&map.queue), &last.area, &rows).await
            }
        }
    }

    pub async fn look(&mut self, subject: Subject<'_>, look: Look) -> Result<()> {
        self.move_to(subject).await?;
        let Look { area, colouring, state_colours, generation, was_stepped } = look;
        let state_colours = state_colours.and_then(|(rule, theme)| StateColours::of(rule, theme));
        let last = self.last.take().filter(|last| last.colouring == colouring && last.area.topology == area.topology);
        // If the universe has gone back in time, the last picture's heat and age belong to the future, and are dropped.
        let past = last.filter(|last| last.generation <= generation);
        let generations = past.map_or(0, |past| generation - past.generation);
        let update = Update::new(area.level, generations, was_stepped && colouring != Colouring::Plain);
        let before = past.as_ref().map(|past| &past.area);

        let [width, height] = area.size;
        let rows: Vec<usize> =
            (0..height).step_by(height.div_ceil(SAMPLED_ROWS)).flat_map(|row| area.rows_round(row)).collect();
        let sample: Vec<Block> = match (&mut self.map, subject) {
            (Map::Device(map), Subject::Universe(universe)) => {
                map.update(universe, before, &area, colouring, update, &rows).await?
            }
            (Map::Device(_), Subject::Counted(_)) => unreachable!("the map has just moved to the host"),
            (Map::Host(map), _) => {
                map.update(subject, before, &area, colouring, update, state_colours.as_ref()).await?;
                rows.iter().flat_map(|row| &map.blocks[row * width..][..width]).copied().collect()
            }
        };
        let triples = sample.chunks(3 * width).map(|rows| [0, 1, 2].map(|row| &rows[row * width..][..width]));
        let sample: Vec<_> = triples.flat_map(|rows| surrounded(rows, |block| block.memory)).collect();
        self.wanted_contrast = Contrast::of(&sample, area.level, colouring);
        // After a zoom to a new resolution the densities have a different range, so the contrast is set at once instead
        // of gradually. The jump is hidden, because the old picture fades out over the new one.
        if last.is_none_or(|last| last.area.level != area.level) {
            self.contrast = self.wanted_contrast;
        }
        self.last = Some(look);
        Ok(())
    }

    /// Returns the density and the heat or age of each square of cells in the picture, row by row, for tests.
    pub async fn blocks(&self) -> Result<Vec<[f32; 2]>> {
        let blocks = self.read_blocks().await?;
        Ok(blocks.iter().map(|block| [block.density, block.memory].map(super::heat::fraction)).collect())
    }

    /// Moves the contrast towards the one that suits the latest picture, by as much as it changes in so many seconds.
    pub fn adjust(&mut self, seconds: f64) {
        self.contrast.approach(self.wanted_contrast, seconds as f32);
    }

    pub fn is_adjusted(&self) -> bool {
        self.contrast == self.wanted_contrast
    }

    /// Takes the contrast from another view, so that the two views' pictures can be compared side by side.
    pub fn copy_contrast(&mut self, other: &Self) {
        self.contrast = other.contrast;
    }

    /// Makes a picture from the latest cell counts, if there are any. Counts that are on a GPU give a texture, unless
    /// `on_host` is set.
    pub async fn picture(&mut self, theme: Theme, on_host: bool) -> Result<Option<Picture>> {
        let Some(Look { area, colouring, .. }) = self.last else { return Ok(None) };
        let (style, is_close) = (Style { colouring, theme }, area.level == 0);
        self.shades.take_if(|shades| shades.style != style || shades.is_close != is_close);
        let shades = self.shades.get_or_insert_with(|| ColourTable::new(style, is_close));
        let pixels = match &mut self.map {
            Map::Host(map) => Pixels::Host(map.colours(&area, self.contrast, shades)),
            Map::Device(map) if on_host => Pixels::Host(map.colours(&area, self.contrast, shades).await?),
            Map::Device(map) => Pixels::Device(map.texture(&area, self.contrast, shades).await?),
        };
        Ok(Some(Picture { area, style, pixels }))
    }
}
