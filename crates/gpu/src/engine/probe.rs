//! Finds out a device's vendor and its real subgroup size.

use std::sync::Arc;

use gigalife_core::Result;

use super::{Card, Vendor};
use crate::{Batch, Program, Purpose, Queue, Workgroups, wgsl::Source};

pub async fn probe(queue: &Arc<Queue>) -> Result<Card> {
    let (adapter, known) = (&queue.gpu.adapter, &queue.gpu.subgroup_size);
    let size = match known.get() {
        Some(&size) => size,
        None => subgroup_size(queue).await?,
    };
    Ok(Card {
        vendor: Vendor::of(adapter.info.vendor, &adapter.info.name),
        subgroup_size: *known.get_or_init(|| size),
        is_software: adapter.is_software(),
        // On Direct3D, an adapter without subgroups is using the old compiler, FXC.
        compiles_slowly: adapter.info.backend == wgpu::Backend::Dx12 && adapter.subgroup_sizes().is_none(),
    })
}

/// Measures the subgroup size that kernels get, or returns `None` if they cannot use subgroups. An adapter reports only
/// a range of sizes, and Apple's and Intel's cards use less than the largest.
async fn subgroup_size(queue: &Arc<Queue>) -> Result<Option<u32>> {
    let gpu = &queue.gpu;
    let Some((_, greatest)) = gpu.adapter.subgroup_sizes().filter(|_| gpu.has_subgroups()) else { return Ok(None) };
    let source = Source::default().number("INVOCATIONS", greatest).code(include_str!("../../../../shaders/probe.wgsl"));
    let (layout, size) = (queue.dispatch_layout(&[]), gpu.storage("the subgroup size", 4)?);
    let compile = || Program::new(queue, "the subgroup probe", source.finish(), &layout, &[&size], &[]);
    let Ok(program) = gpu.catch_refusal("the subgroup probe", compile).await else {
        // A driver that rejects this test kernel would reject the step kernel's subgroup shuffles too, so use none.
        return gpu.check().map(|()| None);
    };
    let mut batch = Batch::new(queue);
    batch.dispatch(&program, &queue.dispatch_group(&layout, &[]), (), Workgroups::Direct(1))?;
    let size = batch.submit_reading(Purpose::Other, &[(&size, 4)])?.read().await?.words()[0];
    Ok(size.is_power_of_two().then_some(size))
}
