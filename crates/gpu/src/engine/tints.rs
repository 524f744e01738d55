//! Adds up the colours of the multi-state cells in each block of a picture, which is a square of cells that is drawn in
//! their mean colour. See `shaders/tints.wgsl`.

use gigalife_core::{Point, Rect, Result, cells::Raster};

use super::{
    bands::{Band, Bands},
    density::PIECE_WORDS,
    jobs::TintsJob,
    sweep::Sweep,
};

impl Bands {
    /// Downloads the occupied parts of `cells`, and adds them on the CPU to all that `raster` collects for a picture:
    /// counts of live cells, counts of changed cells, and colours.
    pub async fn count_on_host(&self, raster: &mut Raster, cells: Rect) -> Result<()> {
        let occupied = self.occupied().await?.into_iter().filter_map(|rect| rect.intersection(cells));
        let pieces: Vec<Rect> = occupied.flat_map(|rect| rect.pieces(2048, 256)).collect();
        for pieces in pieces.chunks(64) {
            let changing = if raster.changed.is_some() { pieces } else { &[] };
            let before = self.read(1 - self.side, changing).await?;
            for (index, now) in self.read(self.side, pieces).await?.iter().enumerate() {
                raster.add_states(now, before.get(index));
            }
        }
        Ok(())
    }

    /// If `raster` collects colours for a picture, adds the colour of each cell in `cells` to the sum for its square.
    pub async fn sum_tints(&self, raster: &mut Raster, cells: Rect) -> Result<()> {
        let Some(mut lights) = raster.tints.as_ref().map(|tints| tints.lights.clone()) else { return Ok(()) };
        lights.resize(1 << self.planes, [0.0; 3]);
        let (level, corner) = self.aligned_blocks(raster);
        let (blocks, merge) = (cells.blocks(self.grid.corner(), 1 << level, 1 << level), raster.level - level);
        let across = (blocks.width() as usize).min(1 << 14);
        for piece in blocks.pieces(across, PIECE_WORDS / (3 * across)) {
            let words = self.tints_of(piece, level, &lights).await?;
            for (block, light) in piece.cells().zip(bytemuck::cast_slice::<u32, [f32; 3]>(&words)) {
                let index = raster.index(Point::new((corner.x + block.x) >> merge, (corner.y + block.y) >> merge));
                if let Some((index, tints)) = index.zip(raster.tints.as_mut()) {
                    tints.sums[index].iter_mut().zip(light).for_each(|(sum, light)| *sum += light);
                }
            }
        }
        Ok(())
    }

    async fn tints_of(&self, blocks: Rect, level: u32, lights: &[[f32; 3]]) -> Result<Vec<u32>> {
        let sweep = Sweep {
            label: "a picture's colours",
            source: self.sweep_source().code(include_str!("../../../../shaders/tints.wgsl")),
            fills: false,
            input: bytemuck::cast_slice(lights),
            result_words: 3 * blocks.area() as usize,
            least_invocations: (1 << 22) >> (2 * level),
        };
        let (left, columns, top) = (blocks.left as u32, blocks.width() as u32, blocks.top as u32);
        let first_row = |band: &Band| top.max(band.info.top >> level);
        let end_row = |band: &Band| (blocks.bottom as u32).min(band.rows().end.div_ceil(1 << level));
        let side = self.side as u32;
        let job = |band: &Band, first, count| TintsJob {
            first,
            count,
            left,
            columns,
            top,
            first_in_band: first_row(band),
            level,
            side,
        };
        self.sweep(sweep, |band| columns * end_row(band).saturating_sub(first_row(band)), job).await
    }
}
