//! Universes made of parts: a patch of soup, and placed patterns.

use gigalife::{Engine, Simulation, Topology, internals::Tweaks};
use libtest_mimic::Trial;

use crate::{Need, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        a_patch_is_the_soup_of_a_grid_of_its_size,
        the_gpu_fills_a_patch_across_bands[Need::Gpu],
        a_patch_on_the_command_line,
    ]
}

fn soup_of_grid(width: u64, height: u64) -> CellSet {
    live(&Simulation::builder().torus(width, height).soup(0.37, 5).engine(Engine::Reference).build().unwrap())
}

fn patch_on(subject: &Subject, topology: Topology, width: u64, height: u64) -> CellSet {
    live(&subject.build(Simulation::builder().topology(topology).soup_size(width, height).soup(0.37, 5)))
}

fn a_patch_is_the_soup_of_a_grid_of_its_size() {
    let (plane, grid) = (Topology::UNBOUNDED, Topology::bounded(1001, 300).unwrap());
    let cases = [
        (Engine::Sparse, plane),
        (Engine::HashLife, plane),
        (Engine::Reference, plane),
        (Engine::Sparse, ":T0,300".parse().unwrap()),
        (Engine::Cpu, grid),
        (Engine::Reference, grid),
    ];
    for (width, height) in [(16, 16), (3, 300), (1001, 7), (97, 71)] {
        let expected = soup_of_grid(width, height);
        for (engine, topology) in cases {
            let found = patch_on(&tweaked(engine, Tweaks::default()), topology, width, height);
            assert!(found == expected, "{width}x{height} on {engine}");
        }
    }
    assert!(builtin("glider").soup_size(4, 4).build().unwrap_err().to_string().contains("needs a soup"));
}

fn the_gpu_fills_a_patch_across_bands() {
    let subject = subjects().into_iter().find(|subject| subject.name == "gpu_tiny_bands").unwrap();
    for (width, height) in [(171, 131), (900, 150)] {
        assert!(patch_on(&subject, Topology::torus(900, 150).unwrap(), width, height) == soup_of_grid(width, height));
    }
    Pair::new(&subject, || Simulation::builder().torus(900, 150).soup(0.4, 1).soup_size(171, 131)).advance(13);
}

fn a_patch_on_the_command_line() {
    let sandbox = Sandbox::new();
    let run = |arguments: &str| sandbox.run(&format!("run {arguments} -g 0 --engine sparse --json"));
    let digest = run("--size 20x9 --soup 0.3 --seed 4").json()["digest"].clone();
    for (grid, rule) in [("", "B3/S23"), ("--size 64", "B3/S23:T64,64"), ("--topology bounded", "B3/S23:P4096,4096")] {
        let result = run(&format!("--soup-size 20x9 --soup 0.3 --seed 4 {grid}")).json();
        assert_eq!((&result["digest"], result["rule"].as_str()), (&digest, Some(rule)));
    }
    run("--soup-size 65x3 --size 64").refused(2, "larger than the grid");
    run("--soup-size 0x3").refused(2, "the soup's size");
    run("--soup-size 2000000000").refused(2, "memory");
    run("--soup-size 8 glider").refused(2, "cannot be used with");
    run("--soup-size 8 --scene soup").refused(2, "cannot be used with");
}
