//! `gigalife verify` compares an engine with the CPU reference.

use clap::Args;
use gigalife_core::{
    Result,
    numbers::{grouped, parse_generations},
};
use serde_json::json;

use super::{
    Ending,
    console::{self, Progress},
    fields::Fields,
    signals::Signals,
    universe::UniverseOptions,
};

#[derive(Args)]
pub struct Arguments {
    /// How many generations to compare
    #[arg(short, long, value_name = "N", default_value_t = 100, value_parser = parse_generations)]
    generations: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    universe: UniverseOptions,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let mut simulation = arguments.universe.for_checking().build()?;
    #[cfg(feature = "fault-injection")]
    crate::inject::inject_wrong_cell(&mut simulation)?;
    let (signals, end) = (Signals::catch(), simulation.generation_after(arguments.generations)?);
    let mut progress = Progress::new(simulation.generation(), Some(end), "");
    let verification = simulation.verify_while(arguments.generations, |generation| {
        progress.show(generation);
        signals.caught().is_none()
    })?;
    drop(progress);
    if let Some(signal) = signals.caught() {
        return Ok(Ending::Signalled(signal));
    }
    let difference = verification.difference();
    if arguments.json {
        let mut result = Fields::of(&simulation)?;
        result.add("cells_checked", verification.cells_checked());
        result.add("complete", verification.is_complete());
        result.add("difference", difference.map(|found| {
            let mut fields = json!({ "generation": found.generation(), "x": found.cell().x, "y": found.cell().y, "should_be_alive": found.should_be_alive() });
            if simulation.rule().states() > 2 {
                fields["expected_state"] = found.expected_state().into();
                fields["found_state"] = found.found_state().into();
            }
            fields
        }));
        console::print(result)?;
    } else {
        let engine = simulation.adapter().map_or(simulation.engine().to_string(), |adapter| format!("gpu ({adapter})"));
        let cells = grouped(verification.cells_checked());
        let extent = match simulation.topology().grid() {
            Some(_) if verification.is_complete() => format!("all {cells} cells"),
            None if verification.is_complete() => format!("the whole plane, with {cells} live cells"),
            Some(grid) => format!(
                "{cells} of {} cells, in windows at the corners, at seams and at random",
                grouped(grid.area() as u64)
            ),
            None => format!("{cells} cells, in windows at random among the live ones"),
        };
        console::print(match difference {
            Some(difference) => format!("{engine} differs at {difference}"),
            None => format!("ok: {engine} agrees with the reference up to generation {end}; checked {extent}"),
        })?;
    }
    Ok(difference.map_or(Ending::Done, |_| Ending::Different))
}
