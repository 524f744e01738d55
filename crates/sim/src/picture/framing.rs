//! The cells that a saved picture shows, and its scale, which need not be a power of two.

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{Cells, Raster, Tree, low_bits, set_bits, tree::Side},
    format::{Order, Room},
    memory,
};

use super::{Image, Inks, inks::Light};

const LONGEST_SIDE: u64 = 65535;
const MOST_PIXELS: u64 = 1 << 28;

/// A tree with more tiles in the picture than this is not counted cell by cell.
const MOST_COUNTED_TILES: u64 = 1 << 20;

/// The most that drawing takes for a pixel before the zoom, and for one after it.
const BLOCK_BYTES: u64 = 40;
const PIXEL_BYTES: u64 = 6;

/// What a picture shows, and at what size.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub(super) rect: Rect,
    /// The side of a pixel in cells, and then the side of a cell in pixels. At least one of the two is 1.
    pub(super) block: u64,
    pub(super) zoom: u64,
}

impl Framing {
    /// `scale` is in pixels a cell, and is rounded to a whole number or the inverse of one. With no scale, the
    /// picture's longer side comes to between half of `usual_side` and all of it.
    pub fn new(rect: Rect, scale: Option<f64>, usual_side: u64) -> Result<Self> {
        let side = rect.width().max(rect.height());
        let (block, zoom) = match scale {
            Some(scale) => (((1.0 / scale).round() as u64).clamp(1, side), (scale.round() as u64).max(1)),
            None => (side.div_ceil(usual_side).next_power_of_two(), (usual_side / side).clamp(1, 32)),
        };
        let framing = Self { rect, block, zoom };
        let [width, height] = framing.size();
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            return Err(Error::limit(format!(
                "a picture of {width}x{height} pixels is past the limits of {LONGEST_SIDE} a side and 2^28 in all: use a smaller --scale or --region"
            )));
        }
        Ok(framing)
    }

    /// Returns the picture's width and height in pixels.
    pub fn size(&self) -> [u64; 2] {
        [self.rect.width(), self.rect.height()].map(|side| side.div_ceil(self.block).saturating_mul(self.zoom))
    }

    /// Returns the scale, in pixels a cell.
    pub fn scale(&self) -> f64 {
        self.zoom as f64 / self.block as f64
    }

    /// Returns the live cells' bounding box with a margin, which is what a picture of the unbounded plane shows.
    pub fn around(bounds: Option<Rect>) -> Rect {
        let bounds = bounds.unwrap_or(Rect::cell(Point::new(0, 0)));
        bounds.grown(1 + (bounds.width().max(bounds.height()) / 32) as i64).intersection(Rect::PLANE).unwrap_or(bounds)
    }

    /// Refuses a picture that cannot be held whole.
    pub(super) fn require_memory(&self) -> Result<()> {
        let [width, height] = self.blocks().map(|side| side as u64);
        let bytes = width * height * (size_of::<u32>() as u64 + PIXEL_BYTES * self.zoom * self.zoom);
        memory::require(bytes.into(), "the picture")
    }

    /// The picture in bands of whole rows from the top, each of which can be drawn within the room.
    pub(super) fn bands(self, room: &Room) -> Result<impl Iterator<Item = Self> + use<>> {
        let [width, height] = self.blocks().map(|side| side as u64);
        let row_bytes = width * (BLOCK_BYTES + PIXEL_BYTES * self.zoom * self.zoom);
        room.require(row_bytes, "a row of the picture's cells")?;
        let rows = (room.share(row_bytes * height) / row_bytes).max(1);
        let bands = self
            .rect
            .pieces(self.rect.width() as usize, rows.saturating_mul(self.block).min(self.rect.height()) as usize);
        Ok(bands.map(move |rect| Self { rect, ..self }))
    }

    /// In pixels, before the zoom.
    pub(super) fn blocks(&self) -> [usize; 2] {
        [self.rect.width(), self.rect.height()].map(|side| side.div_ceil(self.block) as usize)
    }

    /// The cells in the picture, if they are a tree that is too large to count cell by cell.
    pub(super) fn large_tree(&self, cells: &dyn Cells, room: &Room) -> Result<Option<Tree>> {
        let is_large = |tree: &Tree| {
            tree.summary().tiles > MOST_COUNTED_TILES || room.require_listing(tree.summary().tiles).is_err()
        };
        Ok(cells.tree()?.filter(is_large).map(|tree| tree.cut(self.rect, Side::Inside)).filter(is_large))
    }

    pub fn image(&self, cells: &dyn Cells, room: &Room) -> Result<Image> {
        let [width, height] = self.blocks();
        if let Some(tree) = self.large_tree(cells, room)? {
            const WHOLE: f32 = (1 << 24) as f32;
            let mut shares = vec![0.0; width * height];
            self.share_out(&tree, None, |pixel, share, _| shares[pixel] += share);
            let counts: Vec<u32> = shares.into_iter().map(|share| (share * WHOLE).ceil() as u32).collect();
            return Ok(Image::shaded(width, &counts, WHOLE).enlarged(self.zoom as usize));
        }
        let (mut counts, block) = (vec![0u32; width * height], self.block as i64);
        room.walk(cells, self.rect, 0, Order::Squares, |strip| {
            for (start, mut word) in strip.live_words() {
                let (row, x) =
                    (&mut counts[((start.y - self.rect.top) / block) as usize * width..], start.x - self.rect.left);
                while let Some(bit) = set_bits(word).next() {
                    let column = (x + bit as i64) / block;
                    let in_block = word & low_bits((column * block - x).saturating_add(block));
                    row[column as usize] = row[column as usize].saturating_add(in_block.count_ones());
                    word &= !in_block;
                }
            }
            Ok(())
        })?;
        Ok(Image::shaded(width, &counts, (self.block as f32).powi(2)).enlarged(self.zoom as usize))
    }

    /// Gives `add` a pixel, a share of it that is alive, and with `inks` the mean light of that. The tree counts
    /// blocks of up to a pixel, and one that straddles pixels is divided among them by area.
    pub(super) fn share_out(&self, tree: &Tree, inks: Option<&Inks>, mut add: impl FnMut(usize, f32, Light)) {
        let (level, [width, height], mut count_into) = (self.block.ilog2(), self.blocks(), tree.counter());
        // The two pixels that a block may touch along an axis, each with the share of its side that is covered.
        let overlaps = |block: i64, start: i64| {
            let (pixel, from) = (i128::from(self.block), (i128::from(block) << level) - i128::from(start));
            let (first, to) = (from.div_euclid(pixel), from + (1 << level));
            let edge = to.min((first + 1) * pixel);
            [(first, edge - from), (first + 1, to - edge)].map(|(at, cells)| (at as usize, cells as f32 / pixel as f32))
        };
        let blocks = self.rect.blocks(Point::new(0, 0), 1 << level, 1 << level);
        let across: Vec<_> = blocks.columns().map(|x| overlaps(x, self.rect.left)).collect();
        for band in blocks.pieces(blocks.width() as usize, 64) {
            let mut raster = Raster::new(Point::new(0, 0), level, band, false);
            raster.tints = inks.map(|inks| inks.tints(raster.live.len()));
            count_into(&mut raster);
            let per_count = (raster.unit as f32 - 2.0 * level as f32).exp2();
            for (line, (y, counts)) in band.rows().zip(raster.live.chunks(across.len())).enumerate() {
                for (row, tall) in overlaps(y, self.rect.top).into_iter().filter(|&(row, _)| row < height) {
                    for (x, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
                        let sum = raster.tints.as_ref().map_or([0.0; 3], |tints| tints.sums[line * across.len() + x]);
                        let light = sum.map(|channel| channel / count as f32);
                        for &(column, wide) in across[x].iter().filter(|&&(column, _)| column < width) {
                            add(row * width + column, count as f32 * per_count * tall * wide, light);
                        }
                    }
                }
            }
        }
    }
}
