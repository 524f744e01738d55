//! Keeps in the host's memory the density and heat (recent change) of each block, or square of cells, in a picture.
//! This serves the engines that have no GPU, and rules with more than two states.

use gigalife_core::{Result, cells::Raster};
use rayon::prelude::*;

use super::{
    Area, Colouring, StateColours,
    contrast::{Contrast, surrounded},
    heat::{Block, Inheritance, Update, fraction},
    shades::{Blending, ColourTable},
    theme::packed,
};
use crate::Universe;

/// A thread gets at least this many of a picture's blocks, since for fewer, waking it costs more than it saves.
const WORTH_SHARING: usize = 1 << 16;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Universe(&'a Universe),
    /// Cells outside any engine, given as a function that adds them to a raster of counts for each square of the
    /// picture.
    Counted(&'a dyn Fn(&mut Raster) -> Result<()>),
}

#[derive(Default)]
pub struct HostMap {
    /// The density and heat of each square of cells in the picture, row by row.
    pub blocks: Vec<Block>,
    /// A second buffer like `blocks`. An update writes its results here, and then swaps the two.
    spare: Vec<Block>,
    /// The packed colour of each square of cells, if the picture shows a multi-state rule by averaging its states'
    /// colours.
    mixed: Option<Vec<u32>>,
}

impl HostMap {
    pub fn of(blocks: Vec<Block>) -> Self {
        Self { blocks, ..Self::default() }
    }

    /// Counts the cells in each block (square of cells) of `area`, and updates its density and its heat or age,
    /// carrying on from the previous update, whose area was `before`.
    pub async fn update(
        &mut self,
        subject: Subject<'_>,
        before: Option<&Area>,
        area: &Area,
        colouring: Colouring,
        update: Update,
        state_colours: Option<&StateColours>,
    ) -> Result<()> {
        let ([width, height], earlier_width) = (area.size, before.map_or(0, |before| before.size[0]));
        self.spare.resize(width * height, Block::default());
        self.mixed = state_colours.map(|state_colours| vec![packed(state_colours.colours[0], 255); width * height]);
        for part in area.parts() {
            let mut counts = Raster::new(area.topology.origin(), area.level, part.blocks, update.has_changes());
            counts.tints = state_colours.map(|state_colours| state_colours.tints(counts.live.len()));
            match subject {
                Subject::Universe(universe) => universe.count_into(&mut counts).await?,
                Subject::Counted(count_into) => count_into(&mut counts)?,
            }
            let update = update.in_units(counts.unit);
            let (inheritance, across) = (Inheritance::new(before, area, &part, &update), part.blocks.width() as usize);
            let update_row = |(y, row): (usize, &mut [Block])| {
                let earlier = inheritance.source(y, 1).map(|y| &self.blocks[y * earlier_width..][..earlier_width]);
                let (live, changed) =
                    (&counts.live[y * across..], counts.changed.as_ref().map(|all| &all[y * across..]));
                for (x, block) in row[part.offset[0]..][..across].iter_mut().enumerate() {
                    let before = earlier.zip(inheritance.source(x, 0)).map(|(row, x)| row[x]);
                    *block = update.block(colouring, before, live[x], changed.map_or(0, |changed| changed[x]));
                }
            };
            let rows = &mut self.spare[part.offset[1] * width..][..part.blocks.height() as usize * width];
            rows.par_chunks_mut(width).enumerate().with_min_len(WORTH_SHARING.div_ceil(width)).for_each(update_row);

            let (Some(state_colours), Some(mixed), Some(tints)) = (state_colours, &mut self.mixed, &counts.tints)
            else {
                continue;
            };
            let mix_row = |(y, row): (usize, &mut [u32])| {
                let counted = counts.live[y * across..][..across].iter().zip(&tints.sums[y * across..]);
                let blocks = &self.spare[(part.offset[1] + y) * width..];
                for (x, (&live, &sum)) in (part.offset[0]..).zip(counted).filter(|&(_, (&live, _))| live > 0) {
                    row[x] = packed(
                        state_colours.shade(StateColours::mean(sum, live as f32), fraction(blocks[x].density)),
                        255,
                    );
                }
            };
            let rows = &mut mixed[part.offset[1] * width..][..part.blocks.height() as usize * width];
            rows.par_chunks_mut(width).enumerate().with_min_len(WORTH_SHARING.div_ceil(width)).for_each(mix_row);
        }
        std::mem::swap(&mut self.blocks, &mut self.spare);
        Ok(())
    }

    pub fn colours(&self, area: &Area, contrast: Contrast, shades: &ColourTable) -> Vec<u32> {
        if let Some(mixed) = &self.mixed {
            return mixed.clone();
        }
        let (width, mut colours) = (area.size[0], vec![0; self.blocks.len()]);
        let row = |y: usize| &self.blocks[y * width..][..width];
        let colour_row = |(y, colours): (usize, &mut [u32])| {
            let (rows, colours) = (area.rows_round(y).map(row), colours.iter_mut());
            let paint = |blending| {
                move |(colour, block): (&mut u32, _)| *colour = shades.table[contrast.index(blending, block)]
            };
            match shades.blending() {
                Blending::None => {
                    colours.zip(rows[1].iter().map(|&block| (block, 0.0))).for_each(paint(Blending::None))
                }
                Blending::Glow => colours.zip(surrounded(rows, |block| block.memory)).for_each(paint(Blending::Glow)),
                Blending::Tint => colours.zip(surrounded(rows, |block| block.density)).for_each(paint(Blending::Tint)),
            }
        };
        colours.par_chunks_mut(width).enumerate().with_min_len(WORTH_SHARING.div_ceil(width)).for_each(colour_row);
        colours
    }
}
