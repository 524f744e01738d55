//! Runs a set of cells on the unbounded plane, under a rule given by closures for birth and survival.

use gigalife::{Rule, Simulation};

fn main() -> gigalife::Result<()> {
    let is_born = |neighbours: u8| neighbours == 3 || neighbours == 6;
    let survives = |neighbours: u8| (2..=3).contains(&neighbours);
    let rule =
        Rule::from_fn(
            |cell| if cell.is_alive() { survives(cell.live_neighbours()) } else { is_born(cell.live_neighbours()) },
        );

    // Under this rule, these six cells grow into a pattern that copies itself.
    let seed = [(1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3)];
    let mut life = Simulation::builder().cells(seed).rule(rule).build()?;
    println!("{rule}");
    for pattern in life.iter_generations().take(13) {
        let pattern = pattern?;
        let cells: Vec<String> = pattern.cells().map(|cell| cell.to_string()).collect();
        println!("generation {}: {}", pattern.generation(), cells.join(" "));
    }
    Ok(())
}
