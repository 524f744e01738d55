//! Prints, as CSV, the density that a soup has left after 1,000 generations, for each starting density.

use gigalife::Simulation;

const SIDE: u64 = 512;

fn main() -> gigalife::Result<()> {
    println!("initial_density,final_density");
    for percent in (5..100).step_by(5) {
        let density = f64::from(percent) / 100.0;
        let mut life = Simulation::builder().torus(SIDE, SIDE).soup(density, 1).build()?;
        life.advance(1000)?;
        println!("{density:.2},{:.5}", life.population()? as f64 / (SIDE * SIDE) as f64);
    }
    Ok(())
}
