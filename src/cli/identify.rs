//! `gigalife identify` says what kind of object a pattern is.

use clap::Args;
use gigalife_core::{Error, Result, escape, numbers::parse_generations};
use gigalife_cpu::Engine;
use gigalife_sim::{Identity, PatternKind};
use serde_json::json;

use super::{
    Ending,
    console::{self, Progress},
    signals::Signals,
    universe::UniverseOptions,
};

#[derive(Args)]
pub struct Arguments {
    /// Give up after N generations
    #[arg(short, long, value_name = "N", default_value_t = 100_000, value_parser = parse_generations)]
    generations: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    universe: UniverseOptions,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let universe = &arguments.universe;
    let mut builder = universe.builder()?;
    // Identification steps its own copies of the cells on the CPU, so opening a GPU for this simulation would waste
    // time.
    if universe.engine == Engine::Auto {
        builder = builder.engine(Engine::Sparse);
    }
    let simulation = builder.build()?;
    if simulation.began_as_soup() && universe.soup.is_none() && universe.seed.is_none() {
        return Err(Error::invalid(
            "name a pattern to identify: a file, an apgcode, or a built-in name such as acorn. A soup needs a --seed",
        ));
    }
    console::notes(simulation.note_messages());

    let (signals, start) = (Signals::catch(), simulation.generation());
    let mut progress = Progress::new(start, None, "");
    let identity = simulation.identify_while(arguments.generations, |generation| {
        progress.show(generation);
        signals.caught().is_none()
    })?;
    drop(progress);
    let Some(identity) = identity else { return Ok(signals.ending()) };

    if identity.kind == PatternKind::Unknown {
        console::note(if identity.generations_run < arguments.generations {
            "it grew too large or ran too long to follow; a larger -g allows more cells"
        } else {
            "a larger -g looks further"
        });
    }
    if arguments.json {
        let result = json!({
            "kind": identity.kind.to_string(),
            "period": identity.period,
            "displacement": identity.displacement,
            "speed": identity.speed,
            "apgcode": identity.apgcode,
            "name": identity.name,
            "heat": identity.heat,
            "stable_from": identity.stable_from,
            "travels": identity.travels,
            "generations_run": identity.generations_run,
            "rule": simulation.header().rule_field(),
        });
        console::print(escape::in_json(&result.to_string()))?;
    } else {
        console::print(in_words(&identity))?;
    }
    Ok(Ending::Done)
}

fn in_words(identity: &Identity) -> String {
    let details = [
        identity.displacement.filter(|&by| by != (0, 0)).map(|(dx, dy)| format!("displacement  ({dx}, {dy})")),
        identity
            .heat
            .filter(|&heat| heat > 0.0)
            .map(|heat| format!("heat          {}", (heat * 100.0).round() / 100.0)),
        identity.apgcode.as_ref().map(|code| format!("apgcode       {code}")),
    ];
    std::iter::once(identity.to_string()).chain(details.into_iter().flatten()).collect::<Vec<_>>().join("\n")
}
