//! Tests of the stepping shader with the tile sizes and other settings that it is given on real graphics cards.

use gigalife_core::Result;
use gigalife_gpu::engine::{Card, KernelConfig, Vendor};
use gigalife_sim::{Engine, Rule, Topology};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        a_kernel_wider_than_its_subgroup_falls_back[Need::Subgroups],
        a_rejected_shader_leaves_the_device_usable[Need::Gl],
    ];
    // All the shader configurations that are tried on NVIDIA cards are tested, since they cover every tile size and
    // both ways of compiling a rule to logic gates. For other makers only the defaults are tested.
    let card = |vendor, subgroup_size| Card { vendor: Some(vendor), subgroup_size, ..Card::default() };
    let mut configs = card(Vendor::Nvidia, subgroup_size()).candidates();
    for vendor in Vendor::ALL {
        for card in [card(vendor, subgroup_size()), card(vendor, None)] {
            configs.extend([card.candidates()[0], card.small()]);
        }
    }
    for (index, &config) in configs.iter().enumerate().filter(|&(index, config)| !configs[..index].contains(config)) {
        let name = format!("kernels::candidate_{index}::{}", config.to_string().replace(',', "").replace(' ', "_"));
        all.push(trial(name, &[Need::Gpu], move || a_candidate_is_exact_and_lets_tiles_sleep(config)));
    }
    all
}

fn configured(config: KernelConfig) -> Subject {
    tweaked(Engine::Gpu, Tweaks { kernel_config: Some(config), ..Tweaks::default() })
}

fn a_candidate_is_exact_and_lets_tiles_sleep(config: KernelConfig) {
    let topology = Topology::torus(2 * u64::from(config.tile_width()), u64::from(config.tile_height()) + 37).unwrap();
    let (mut pair, grid) = (Pair::new(&configured(config), soup(topology, Rule::life(), 1)), topology.grid().unwrap());
    assert_eq!(pair.simulation.kernel_config(), Some(config));
    let depth = u64::from(config.depth);
    pair.advance(3 * depth + 1);

    // A glider leaves the torus at its top-left corner. It must wake the empty tile in the opposite corner.
    let glider = [(1, 2), (0, 1), (2, 0), (1, 0), (0, 0)].map(|(x, y)| (grid.x() + 14 + x, grid.y() + 14 + y));
    pair.write(grid, &glider.into());
    pair.advance(96);

    pair.write(grid, &[(0, 0), (1, 0), (2, 0)].into());
    pair.advance(2 * depth);
    let stepped = pair.simulation.stats().tiles_stepped;
    pair.advance(2 * depth);
    assert_eq!(pair.simulation.stats().tiles_stepped, stepped);
}

fn too_wide() -> KernelConfig {
    KernelConfig::new(1, 4, 2 * subgroup_size().expect("the adapter has subgroups"), 6, true)
}

fn a_kernel_wider_than_its_subgroup_falls_back() {
    let mut pair = Pair::new(&configured(too_wide()), soup(Topology::torus(128, 90).unwrap(), Rule::life(), 1));
    assert_eq!(pair.simulation.kernel_config(), Some(too_wide().without_shuffles()));
    pair.advance(20);
}

/// The test's shader is valid WGSL, but the GL backend rejects it because GLSL cannot sample one texture with two
/// samplers. The same device must still run a simulation afterwards.
fn a_rejected_shader_leaves_the_device_usable() {
    let source = "
        @group(0) @binding(0) var picture: texture_2d<f32>;
        @group(0) @binding(1) var first: sampler;
        @group(0) @binding(2) var second: sampler;
        @group(0) @binding(3) var<storage, read_write> sum: vec4<f32>;
        @compute @workgroup_size(1)
        fn main() {
            sum = textureSampleLevel(picture, first, vec2(0.0), 0.0) + textureSampleLevel(picture, second, vec2(0.0), 0.0);
        }";
    let error = compile_on_gl(source).unwrap_err().to_string();
    assert!(error.contains("refused") && error.contains("Internal"), "{error}");
    let on_gl = tweaked(Engine::Gpu, Tweaks { on_gl: true, ..Tweaks::default() });
    Pair::new(&on_gl, soup(Topology::torus(150, 97).unwrap(), Rule::life(), 1)).advance(5);
}

fn compile_on_gl(source: &str) -> Result<()> {
    let gpu = shared_device(true).ok_or_else(|| gigalife_core::Error::invalid("there is no GL adapter"))?;
    let compiled = gpu.allocate("a kernel", |device| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &gpu.shader("a kernel", source),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    });
    compiled.map(drop)
}
