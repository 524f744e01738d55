//! Runs a soup on the GPU, and checks it against the CPU reference engine.

use std::process::ExitCode;

use gigalife::{Engine, Simulation};

fn main() -> gigalife::Result<ExitCode> {
    let mut life = Simulation::builder().torus(1021, 769).soup(0.5, 1).engine(Engine::Gpu).build()?;
    let verification = life.verify(200)?;
    if let Some(difference) = verification.difference() {
        println!("wrong at {difference}");
        return Ok(ExitCode::FAILURE);
    }
    println!("{} agrees on all {} cells", life.adapter().unwrap_or_default(), verification.cells_checked());
    Ok(ExitCode::SUCCESS)
}
