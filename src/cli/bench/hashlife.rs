//! `gigalife bench --hashlife` compares the CPU time and memory of whole runs of this program and of bgolly.

use std::{
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use gigalife_core::{
    Error, ErrorKind, Result,
    format::{ReadOptions, Reader},
};
use gigalife_cpu::Engine;
use gigalife_sim::{
    Simulation, block_on,
    picture::{Area, Colouring, Look, Observer, Subject, Theme},
};
use serde_json::json;
use wait4::Wait4;

use super::{far_populations::WORKLOADS, workloads::in_collection};
use crate::cli::{Ending, console};

/// Each pattern in Golly's HashLife folder is run for the smallest power of two of generations that takes Golly this
/// many seconds.
const GOLLY_SECONDS: f64 = 2.0;

/// No run goes past generation 2^`FURTHEST`, since a spaceship could then leave the range of coordinates.
const FURTHEST: u32 = 60;

/// The CPU time and peak memory of one process, and the population that it printed.
#[derive(Clone, Copy)]
struct Run {
    seconds: f64,
    megabytes: u64,
    population: Option<u128>,
}

/// Runs a command and measures it. `population` finds the population's digits in the command's output.
fn measure(command: &mut Command, population: fn(&str) -> Option<&str>) -> Result<Run> {
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(Error::read)?;
    let mut output = String::new();
    child.stdout.take().map(|mut pipe| pipe.read_to_string(&mut output)).transpose().map_err(Error::read)?;
    let usage = child.wait4().map_err(Error::read)?.rusage;
    Ok(Run {
        seconds: (usage.utime + usage.stime).as_secs_f64(),
        megabytes: usage.maxrss / 1_000_000,
        population: population(&output).and_then(|digits| digits.trim().replace(',', "").parse().ok()),
    })
}

/// Runs bgolly's HashLife to generation 2^`power` in one jump, which is its fastest way.
fn golly(file: &Path, power: u32) -> Result<Run> {
    let arguments = ["-a", "HashLife", "-M", "4000", "-m", &(1u64 << power).to_string()];
    measure(Command::new("bgolly").args(arguments).arg(file), |output| output.rsplit(':').next())
}

/// Returns a `gigalife run` command. The benchmark leaves all work that takes memory to child processes, since on Linux
/// a child's peak memory starts at its parent's, and a large parent would inflate the measurements.
fn run_command() -> Result<Command> {
    let mut command = crate::cli::own_command()?;
    command.arg("run").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

fn our_command(file: &Path, power: u32, engine: Engine) -> Result<Command> {
    let mut command = run_command()?;
    command.arg(file).args([
        "--topology",
        "unbounded",
        "--threads",
        "1",
        "--engine",
        engine.name(),
        "-g",
        &format!("2^{power}"),
    ]);
    Ok(command)
}

fn ours(file: &Path, power: u32, engine: Engine) -> Result<Run> {
    measure(&mut our_command(file, power, engine)?, |output| {
        output.split_once("population ")?.1.split([',', '\n']).next()
    })
}

/// Returns whether the sparse engine reaches generation 2^`power` within so many seconds.
fn sparse_finishes(file: &Path, power: u32, seconds: f64) -> Result<bool> {
    let mut child = our_command(file, power, Engine::Sparse)?.spawn().map_err(Error::read)?;
    std::thread::sleep(Duration::from_secs_f64(seconds));
    child.kill().and_then(|()| child.wait()).map(|status| status.success()).map_err(Error::read)
}

struct Row {
    golly: Option<Run>,
    hashlife: Run,
    sparse: Option<Run>,
    auto: Run,
    is_right: bool,
}

struct Bench {
    has_golly: bool,
    repeat: u32,
    json: bool,
    is_right: bool,
}

pub fn compare(has_golly: bool, is_full: bool, repeat: u32, json: bool) -> Result<Ending> {
    let mut bench = Bench { has_golly, repeat, json, is_right: true };
    let mut ratios = Vec::new();
    bench.say(format!("\n{:<40}{:>17}{:>17}{:>7}{:>10}{:>10}", "", "bgolly", "hashlife", "times", "sparse", "auto"))?;
    for (name, power, population) in WORKLOADS {
        let row = bench.row(&in_collection(name)?, power, Some(population))?;
        ratios.extend(row.golly.map(|golly| golly.seconds / row.hashlife.seconds));
    }
    if has_golly {
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        bench
            .report(format!("geometric mean: {mean:.1} times as fast as bgolly"), json!({ "geometric_mean": mean }))?;
    }
    bench.soup()?;
    if is_full && has_golly {
        bench.folder()?;
    }
    bench.first_picture()?;
    Ok(if bench.is_right { Ending::Done } else { Ending::Different })
}

impl Bench {
    fn say(&self, text: String) -> Result<()> {
        if self.json { Ok(()) } else { console::print(text) }
    }

    fn report(&self, text: String, fields: serde_json::Value) -> Result<()> {
        console::print(if self.json { fields.to_string() } else { text })
    }

    /// Runs the programs in turn, so that noise affects all of them alike, and keeps the best time of each.
    fn row(&mut self, file: &Path, power: u32, population: Option<u128>) -> Result<Row> {
        let best = |a: Run, b: Run| if a.seconds <= b.seconds { a } else { b };
        let mut row = self.round(file, power, population)?;
        for _ in 1..self.repeat {
            let next = self.round(file, power, population)?;
            row = Row {
                golly: [row.golly, next.golly].into_iter().flatten().reduce(best),
                hashlife: best(row.hashlife, next.hashlife),
                sparse: [row.sparse, next.sparse].into_iter().flatten().reduce(best),
                auto: best(row.auto, next.auto),
                is_right: row.is_right && next.is_right,
            };
        }
        self.is_right &= row.is_right;
        self.print_row(&file.file_name().unwrap_or_default().to_string_lossy(), power, &row).map(|()| row)
    }

    fn round(&self, file: &Path, power: u32, population: Option<u128>) -> Result<Row> {
        let golly = self.has_golly.then(|| golly(file, power)).transpose()?;
        let (hashlife, auto) = (ours(file, power, Engine::HashLife)?, ours(file, power, Engine::Auto)?);
        let sparse =
            sparse_finishes(file, power, hashlife.seconds)?.then(|| ours(file, power, Engine::Sparse)).transpose()?;
        let expected = population.or(hashlife.population);
        let runs = [golly, Some(hashlife), sparse, Some(auto)];
        let is_right = expected.is_some() && runs.iter().flatten().all(|run| run.population == expected);
        Ok(Row { golly, hashlife, sparse, auto, is_right })
    }

    fn print_row(&self, name: &str, power: u32, row: &Row) -> Result<()> {
        let label = format!("{:.33} 2^{power}", name.split('.').next().unwrap_or(name));
        if !row.is_right {
            let fields = json!({ "workload": name, "generations": 1u64 << power, "correct": false });
            return self.report(format!("{label:<40}  WRONG RESULT"), fields);
        }
        let time = |run: Option<Run>| run.map_or("-".into(), |run| format!("{:.2} s", run.seconds));
        let cost = |run: Option<Run>| run.map_or("-".into(), |it| format!("{} {:>4} MB", time(run), it.megabytes));
        let times = row.golly.map_or("-".into(), |golly| format!("{:.1}", golly.seconds / row.hashlife.seconds));
        let (golly, hashlife) = (cost(row.golly), cost(Some(row.hashlife)));
        let text = format!(
            "{label:<40}{golly:>17}{hashlife:>17}{times:>7}{:>10}{:>10}",
            time(row.sparse),
            time(Some(row.auto))
        );
        let mut fields = json!({ "workload": name, "generations": 1u64 << power, "correct": true });
        for (name, run) in
            [("bgolly", row.golly), ("hashlife", Some(row.hashlife)), ("sparse", row.sparse), ("auto", Some(row.auto))]
        {
            fields[name] = json!(run.map(|run| json!({ "cpu_seconds": run.seconds, "megabytes": run.megabytes })));
        }
        self.report(text, fields)
    }

    /// Times a large chaotic soup, on which `auto` should stay with the sparse engine.
    fn soup(&mut self) -> Result<()> {
        let folder = tempfile::tempdir().map_err(Error::write)?;
        let file = folder.path().join("soup-2048.rle");
        run_command()?
            .args(["--size", "2048", "--engine", "cpu", "-g", "0", "-o"])
            .arg(&file)
            .status()
            .map_err(Error::read)?;
        let has_golly = std::mem::take(&mut self.has_golly);
        self.row(&file, 13, None)?;
        self.has_golly = has_golly;
        Ok(())
    }

    /// Times loading a large macrocell file and making its first picture, as the window would.
    fn first_picture(&self) -> Result<()> {
        let (name, started) = ("metapixel-p216-gun.mc.gz", Instant::now());
        let simulation =
            Simulation::builder().file(in_collection(&format!("HashLife/{name}"))?).engine(Engine::Auto).build()?;
        let area = Area::whole(simulation.topology(), simulation.bounds()?.unwrap_or(gigalife_core::Rect::PLANE), 2048);
        let mut observer = Observer::default();
        block_on(observer.look(Subject::Universe(&simulation), Look::at(&simulation, area, Colouring::Heat)))?;
        block_on(observer.picture(Theme::Dark, true))?;
        let seconds = started.elapsed().as_secs_f64();
        self.report(
            format!("{name} is loaded and drawn in {seconds:.2} s"),
            json!({ "workload": name, "first_picture_seconds": seconds }),
        )
    }

    fn folder(&mut self) -> Result<()> {
        let entries = std::fs::read_dir(in_collection("HashLife")?).map_err(Error::read)?;
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        files.sort();
        for file in files.iter().take_while(|_| !console::pipe_is_closed()) {
            if let Err(error) = Reader::open(file, ReadOptions::default()) {
                if error.kind() != ErrorKind::Rule {
                    return Err(error);
                }
                console::note(&format!("{} is left out: {}", file.display(), console::worded(error.message())));
                continue;
            }
            let mut power = 10;
            while power < FURTHEST {
                match golly(file, power)?.seconds {
                    GOLLY_SECONDS.. => break,
                    seconds => power = (power + if seconds < GOLLY_SECONDS / 8.0 { 2 } else { 1 }).min(FURTHEST),
                }
            }
            self.row(file, power, None)?;
        }
        Ok(())
    }
}
