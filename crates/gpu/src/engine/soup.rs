//! Fills a grid, or a patch of it, with a random soup, on the GPU. See `shaders/soup.wgsl`.

use gigalife_core::{Rect, Result, cells::Soup};

use super::{
    bands::{Band, Bands},
    jobs::SoupJob,
    sweep::Sweep,
};

impl Bands {
    /// Fills the rectangle `part`, which must lie on the grid, with its share of a random soup that covers `whole`.
    pub async fn fill(&self, whole: Rect, part: Rect, soup: Soup) -> Result<()> {
        // The kernel writes whole texels. Those at the left and right ends of `part` also hold cells that must be kept,
        // so the host fills those ends.
        let texel_start = |x: i64| x - (x - self.grid.left) % 128;
        let left = texel_start(part.left + 127).min(part.right);
        let right = if part.right == self.grid.right { part.right } else { texel_start(part.right).max(left) };
        for side in [part.left..left, right..part.right].into_iter().filter(|side| !side.is_empty()) {
            for piece in Rect::spanning(side, part.rows()).pieces(128, 1 << 14) {
                self.write(&soup.bitmap(whole, piece)).await?;
            }
        }
        if left < right { self.fill_texels(whole, Rect { left, right, ..part }, soup).await } else { Ok(()) }
    }

    async fn fill_texels(&self, whole: Rect, part: Rect, soup: Soup) -> Result<()> {
        let source = self
            .sweep_source()
            .number("PRECISION", Soup::PRECISION)
            .code(include_str!("../../../../shaders/soup.wgsl"));
        let sweep =
            Sweep { label: "the soup", source, fills: true, input: &[], result_words: 0, least_invocations: 1 << 16 };
        let Soup { keys: [first_key, second_key], threshold, .. } = soup;
        let texels = part.blocks(self.grid.corner(), 128, 1);
        let (left, columns) = (texels.left as u32, texels.width() as u32);
        let rows = |band: &Band| band.info.top.max(texels.top as u32)..band.rows().end.min(texels.bottom as u32);
        let job = |band: &Band, first, count| {
            let top = rows(band).start;
            let (soup_x, soup_y) =
                ((part.left - whole.left) as u32, (self.grid.top + i64::from(top) - whole.top) as u32);
            SoupJob { first, count, first_key, second_key, threshold, left, columns, top, soup_x, soup_y }
        };
        self.sweep(sweep, |band| columns * rows(band).len() as u32, job).await.map(drop)
    }
}
