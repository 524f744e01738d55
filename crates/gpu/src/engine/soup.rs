//! Fills a grid with a random soup, on the GPU. See `shaders/soup.wgsl`.

use gigalife_core::{Result, cells::Soup};

use super::{
    bands::{Band, Bands},
    jobs::SoupJob,
    sweep::Sweep,
};

impl Bands {
    pub async fn fill(&self, soup: Soup) -> Result<()> {
        let source = self
            .sweep_source()
            .number("PRECISION", Soup::PRECISION)
            .code(include_str!("../../../../shaders/soup.wgsl"));
        let sweep =
            Sweep { label: "the soup", source, fills: true, input: &[], result_words: 0, least_invocations: 1 << 16 };
        let Soup { keys: [first_key, second_key], threshold, .. } = soup;
        let job = |_: &Band, first, count| SoupJob { first, count, first_key, second_key, threshold };
        self.sweep(sweep, |band| band.info.columns * band.info.rows, job).await.map(drop)
    }
}
