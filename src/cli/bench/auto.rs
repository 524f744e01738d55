//! `gigalife bench --auto` times `auto` beside each engine that it could have chosen, on every workload.

use std::{ffi::OsString, time::Duration};

use gigalife_core::{Error, Result};
use gigalife_cpu::Engine;
use serde_json::{Value, json};

use super::{
    Arguments, far_populations, process,
    workloads::{WORKLOADS, in_collection},
};
use crate::cli::{Ending, console};

/// The engines to time. `auto` comes first, so that an engine which takes far longer than it did can be stopped early.
const ENGINES: [Engine; 5] = [Engine::Auto, Engine::Cpu, Engine::Sparse, Engine::HashLife, Engine::Gpu];

struct Row {
    options: Vec<OsString>,
    is_on_plane: bool,
    /// The name of a field in the run's JSON result, and its correct value.
    expected: (&'static str, Value),
}

pub fn compare(arguments: &Arguments) -> Result<Ending> {
    let folder = tempfile::tempdir().map_err(Error::write)?;
    let workloads = WORKLOADS.iter().filter(|workload| arguments.chooses(workload.name)).map(|workload| {
        let (is_on_plane, expected) = (workload.is_on_plane(), ("digest", workload.digest.into()));
        (workload.name, workload.options(folder.path()).map(|options| Row { options, is_on_plane, expected }))
    });
    let far = far_populations::WORKLOADS.into_iter().filter(|_| arguments.only.is_empty()).map(
        |(file, power, population)| {
            let options = ["--topology=unbounded".into(), format!("--generations=2^{power}").into()];
            let expected = ("population", json!(population));
            let row = |path: OsString| Row { options: [&[path], &options[..]].concat(), is_on_plane: true, expected };
            let name = file.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(file);
            (name, in_collection(file).map(|path| row(path.into())))
        },
    );
    if !arguments.json {
        let heads: String = ENGINES.iter().map(|engine| format!("{:>9}", engine.name())).collect();
        console::print(format_args!(
            "Times are the seconds of a whole process. An engine with none refused the work, or was far behind.\n\
             auto is within bounds if it takes at most 1.3 times as long as the best engine, plus 0.2 s.\n\n\
             {:<32}{heads}  ends on",
            ""
        ))?;
    }
    let mut ending = Ending::Done;
    for (name, row) in workloads.chain(far).take_while(|_| !console::pipe_is_closed()) {
        match row {
            Ok(row) if row.report(name, arguments)? => {}
            Ok(_) => ending = Ending::Different,
            Err(error) => console::note(&format!("{name} was left out: {}", console::worded(error.message()))),
        }
    }
    Ok(ending)
}

impl Row {
    /// Times the engines in turn, prints the best time of each, and returns whether every result was right.
    fn report(&self, name: &str, arguments: &Arguments) -> Result<bool> {
        let (mut times, mut chosen, mut is_right) = ([None::<f64>; ENGINES.len()], Value::Null, true);
        // On a grid, `sparse` is the same engine as `cpu`.
        let left_out: &[Engine] = if self.is_on_plane { &[Engine::Cpu] } else { &[Engine::Sparse, Engine::HashLife] };
        let engines = ENGINES.into_iter().enumerate().filter(|(_, engine)| !left_out.contains(engine));
        for (column, engine) in (0..arguments.repeat).flat_map(|_| engines.clone()) {
            let patience = least(&times).map_or(Duration::MAX, |best| Duration::from_secs_f64(2.0 * best + 1.0));
            let patience = if engine == Engine::Auto { Duration::MAX } else { patience };
            let Some(run) = process::run(&self.options, engine, patience)? else {
                is_right &= engine != Engine::Auto;
                continue;
            };
            let result = run.reports.last().unwrap_or(&Value::Null);
            is_right &= result[self.expected.0] == self.expected.1;
            times[column] = least(&[times[column], Some(run.seconds)]);
            if engine == Engine::Auto {
                chosen = result["engine"].clone();
            }
        }
        let is_within = times[0].is_some_and(|auto| least(&times[1..]).is_none_or(|best| auto <= 1.3 * best + 0.2));
        console::print(if arguments.json {
            let mut fields = json!({ "workload": name, "correct": is_right });
            if is_right {
                fields["seconds"] = ENGINES.map(Engine::name).into_iter().zip(times).collect();
                fields["ends_on"] = chosen;
                fields["within_bounds"] = is_within.into();
            }
            fields.to_string()
        } else if is_right {
            let times = times.map(|time| time.map_or(format!("{:>9}", "-"), |time| format!("{time:>9.2}"))).concat();
            let verdict = if is_within { "" } else { ", OUT OF BOUNDS" };
            format!("{name:<32}{times}  {}{verdict}", chosen.as_str().unwrap_or("-"))
        } else {
            format!("{name:<32}  WRONG RESULT")
        })?;
        Ok(is_right)
    }
}

fn least(times: &[Option<f64>]) -> Option<f64> {
    times.iter().flatten().copied().reduce(f64::min)
}
