//! A glider on a 10×10 torus, printed for 100 generations. On a terminal, each stays for 100 ms.

use std::{
    io::{IsTerminal, stdout},
    thread::sleep,
    time::Duration,
};

use gigalife::{Engine, Pattern, Simulation};

fn main() -> gigalife::Result<()> {
    let mut life =
        Simulation::builder().pattern(Pattern::builtin("glider")?).torus(10, 10).engine(Engine::Cpu).build()?;
    while life.generation() < 100 {
        life.advance(1)?;
        println!("generation {}", life.generation());
        for y in -5..5 {
            let row = (-5..5).map(|x| Ok(if life.is_alive((x, y))? { '*' } else { '.' }));
            println!("{}", row.collect::<gigalife::Result<String>>()?);
        }
        if stdout().is_terminal() {
            sleep(Duration::from_millis(100));
        }
    }
    Ok(())
}
