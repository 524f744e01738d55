//! Groups a grid's tiles, which are numbered row by row, into sections that each fit one dispatch.

use std::ops::Range;

use crate::engine::jobs::BandInfo;

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub across: u32,
    pub down: u32,
    /// The width and height of one tile, in cells.
    pub size: [u32; 2],
    /// The number of tiles in each band, which is a horizontal strip of the grid with its own textures. The last band
    /// may have fewer.
    pub band_tiles: u32,
    /// The most workgroups in one dispatch. Each steps one tile.
    pub most_workgroups: u32,
}

/// A rectangle of tiles, which may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TileBox {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl TileBox {
    pub fn area(&self) -> u64 {
        self.columns.len() as u64 * self.rows.len() as u64
    }
}

/// A range of tiles that lie in one texture, few enough for one dispatch to step.
#[derive(Debug, PartialEq, Eq)]
pub struct Section {
    pub band: usize,
    pub tiles: Range<u32>,
}

impl Tiling {
    pub fn new(first_band: BandInfo, most_workgroups: u32) -> Self {
        Self {
            across: first_band.tiles_across,
            down: first_band.tiles_down,
            size: [128 * first_band.tile_columns, first_band.tile_rows],
            band_tiles: first_band.rows.div_ceil(first_band.tile_rows) * first_band.tiles_across,
            most_workgroups,
        }
    }

    pub fn tiles(&self) -> u32 {
        self.across * self.down
    }

    pub fn whole(&self) -> TileBox {
        TileBox { columns: 0..self.across, rows: 0..self.down }
    }

    pub fn band_sections(&self) -> u32 {
        self.band_tiles.div_ceil(self.most_workgroups)
    }

    pub fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        for (band, top) in (0..self.tiles()).step_by(self.band_tiles as usize).enumerate() {
            let end = self.tiles().min(top + self.band_tiles);
            for first in (top..end).step_by(self.most_workgroups as usize) {
                sections.push(Section { band, tiles: first..end.min(first + self.most_workgroups) });
            }
        }
        sections
    }
}

#[cfg(test)]
mod tests {
    use super::Tiling;

    #[test]
    fn sections_end_at_bands_and_at_the_dispatch_limit() {
        let tiling = Tiling { across: 5, down: 5, size: [128, 40], band_tiles: 10, most_workgroups: 8 };
        let sections: Vec<_> = tiling.sections().into_iter().map(|section| (section.band, section.tiles)).collect();
        assert_eq!(sections, [(0, 0..8), (0, 8..10), (1, 10..18), (1, 18..20), (2, 20..25)]);
    }
}
