//! Times one configuration of the GPU step kernel, and checks it against the reference engine.

use std::{sync::Arc, time::Duration};

use gigalife_core::{Rect, Result, Topology};
use gigalife_cpu::Engine;
use gigalife_gpu::{Gpu, engine::KernelConfig};
use web_time::Instant;

use super::{Builder, Universe};

/// A timed run of steps lasts at least this long, so that the round trip to the device is a small part of it.
const SHORTEST_BATCH: Duration = Duration::from_millis(20);

/// A kernel is timed this many times and the fastest counts, since the GPU's clock speed is still rising at first.
const BATCHES: u32 = 3;

/// A kernel configuration under test. Each result also names the configuration that really ran, which differs if the
/// driver did not provide the subgroup size that was asked for.
pub struct Trial<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub config: KernelConfig,
}

impl Trial<'_> {
    async fn build(&self, builder: Builder, skips: bool) -> Result<Universe> {
        let mut builder = builder.engine(Engine::Gpu).skip_settled(skips);
        builder.settings.device = Some(Arc::clone(self.gpu));
        builder.settings.gpu.kernel_config = Some(self.config);
        builder.build_universe().await
    }

    /// Measures cell updates per second for Life on a square torus. Skipping is off, so the result does not depend on
    /// how far the soup has settled.
    pub async fn rate(&self, side: u32) -> Result<(f64, KernelConfig)> {
        let mut universe = self.build(Universe::builder().torus(side.into(), side.into()).soup(0.5, 1), false).await?;
        let mut generations = u64::from(self.config.depth);
        let (mut best, mut batches) = (0.0f64, 0);
        while batches < BATCHES {
            let started = Instant::now();
            universe.advance(generations).await?;
            let took = started.elapsed();
            if took < SHORTEST_BATCH {
                generations *= 2;
            } else {
                best = best.max(f64::from(side).powi(2) * generations as f64 / took.as_secs_f64());
                batches += 1;
            }
        }
        Ok((best, universe.kernel_config().unwrap_or(self.config)))
    }

    /// Checks the kernel against the reference engine over several dispatches, on a grid of several tiles each way. The
    /// soup starts in a corner of one tile, so that the tiles which are skipped at first have to be woken.
    pub async fn check(&self, skips: bool) -> Result<(bool, KernelConfig)> {
        let topology =
            Topology::torus(2 * u64::from(self.config.tile_width()), u64::from(self.config.tile_height()) + 37)?;
        let start = || Universe::builder().topology(topology);
        let (mut universe, mut reference) =
            (self.build(start(), skips).await?, start().engine(Engine::Reference).build_universe().await?);
        let corner = topology.extent().corner();
        let patch = Rect::spanning(0..100, 0..40).moved(corner.x, corner.y);
        let soup = start().soup(0.4, 1).engine(Engine::Reference).build_universe().await?.read_rect(patch).await?;
        for side in [&mut universe, &mut reference] {
            side.write_rect(patch, soup.cells()).await?;
            side.advance(4 * u64::from(self.config.depth)).await?;
        }
        let is_exact = universe.copy_cells().await? == reference.copy_cells().await?
            && universe.population().await? == reference.population().await?;
        Ok((is_exact, universe.kernel_config().unwrap_or(self.config)))
    }
}
