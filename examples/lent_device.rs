//! Steps a universe on the program's own wgpu device, and draws it into the program's own texture.
//!
//! Run it with `cargo run --example lent_device --features wgpu`.

use gigalife::{Colouring, Simulation, TextureRenderer, Theme, wgpu};

async fn run() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&gigalife::device_descriptor(&adapter)).await?;
    // This example draws into an offscreen texture, but a window's surface texture would work too.
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("Life"),
        size: wgpu::Extent3d { width: 512, height: 512, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });

    let builder = Simulation::builder().device(&adapter, &device, &queue).torus(1024, 1024).soup(0.35, 1);
    let mut universe = builder.build_universe().await?;
    let mut renderer = TextureRenderer::new(Colouring::Heat, Theme::Dark);
    for _ in 0..10 {
        universe.advance(6).await?;
        renderer.render(&universe, &texture, None).await?;
        // The program's own render passes can sample the texture from here on.
    }
    println!("drew generation {}, with {} live cells", universe.generation(), universe.population().await?);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    pollster::block_on(run())
}
