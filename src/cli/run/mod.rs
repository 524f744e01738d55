//! `gigalife run` runs a universe with no window, and reports, logs, draws and saves it.

mod camera;
mod checkpoint;
mod columns;
mod driver;
mod earlier;
mod escapes;
mod frames;
mod log;
mod log_check;
mod log_reading;
mod outputs;
mod paths;
mod picture_options;
mod saving;

use std::path::PathBuf;

use clap::Args;
use columns::{Column, Columns};
use gigalife_core::{
    Error, Rect, Result,
    numbers::{parse_fraction, parse_generations},
};
use gigalife_sim::Simulation;
use picture_options::PictureOptions;

use super::{Ending, universe::UniverseOptions};

pub const EXAMPLES: &str = "\
Examples:
  gigalife run acorn -g 5206 --json
  gigalife run --size 65536 -g 10000 --every 100 --log population.csv
  gigalife run acorn -g 5206 --every 1 --log acorn.csv --log-columns population,births,deaths,bounds
  gigalife run --size 512 --until-stable
  gigalife run gosper-gun --size 64x48 -g 120 --every 1 -o gun.gif
  gigalife run acorn -g 5200 --every 8 --colours heat -o acorn.mp4
  gigalife run --size 4096 -g 600 --camera 0:0,0,16 --camera 600:fit -o zoom.webm
  gigalife run --size 512 --from 1000 --until 1100 --frame 1024x1024 -o f%05d.png
  gigalife run --size 65536 --until 1000000 --checkpoint soup.pbm     then, to resume:
  gigalife run soup.pbm --until 1000000 --checkpoint soup.pbm";

const DEFAULT_GENERATIONS: u64 = 100;

#[derive(Args, Clone)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    pub universe: UniverseOptions,

    /// Advance by N generations [default with no window: 100]
    #[arg(short, long, value_name = "N", help_heading = "Stopping", conflicts_with = "until", value_parser = parse_generations)]
    generations: Option<u64>,
    /// Advance until the generation is N; a file starts at its own
    #[arg(long, value_name = "N", help_heading = "Stopping", value_parser = parse_generations)]
    until: Option<u64>,
    /// Stop once the whole universe repeats; -g or --until is then a cap. Gliders that circle a
    /// torus make the period long, and on the unbounded plane one glider means that it never repeats
    #[arg(long, help_heading = "Stopping")]
    until_stable: bool,

    /// Also report, print, log or add a frame at the first generation and at multiples of N [default for the frames
    /// of a video, and numbered ones: 1, or 2 for heat from afar]
    #[arg(long, value_name = "N", help_heading = "Output", value_parser = parse_interval)]
    every: Option<u64>,
    /// By extension: .rle .cells .lif .mc .pbm .pgm .npy, each also with .gz or .zst; .png .gif .mp4 .webm;
    /// f%05d.png or f%05d.npy is a file for each frame; - is RLE on standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Only this rectangle goes to --output or --print
    #[arg(long, value_name = "X,Y,W,H", help_heading = "Output", value_parser = parse_region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Pixels a cell in a picture or a video; below 1, such as 1/16, a pixel shows density
    #[arg(long, help_heading = "Output", requires = "output", value_parser = parse_positive, allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Print the grid as rows of * and ., or of letters for states (the live cells' box if unbounded)
    #[arg(long, help_heading = "Output", conflicts_with = "json")]
    print: bool,
    /// Print a JSON object a line; the last is the result
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Add to the result how often the GPU was given work and waited for, and how many tiles were stepped
    #[arg(long, help_heading = "Output")]
    stats: bool,
    /// Write the generation and the population, or the --log-columns, as CSV; a resumed run continues the file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    log: Option<PathBuf>,
    /// What the log has after the generation, with commas between. Births and deaths are those of one generation, and
    /// bounds are x,y,width,height [default: population]
    #[arg(
        long,
        value_name = "LIST",
        help_heading = "Output",
        requires = "log",
        value_delimiter = ',',
        ignore_case = true
    )]
    log_columns: Vec<Column>,
    /// Save here while running, on interruption and at the end; pass it as PATTERN, with --until, to resume
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    checkpoint: Option<PathBuf>,
    /// The time between checkpoints [default: 600]
    #[arg(long, value_name = "SECONDS", help_heading = "Output", requires = "checkpoint", value_parser = parse_seconds, allow_negative_numbers = true)]
    checkpoint_every: Option<f64>,

    #[command(flatten)]
    pub picture: PictureOptions,
}

fn parse_region(text: &str) -> Result<Rect> {
    let parsed = || match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y, width, height] => {
            Some(Rect::new(x.parse().ok()?, y.parse().ok()?, width.parse().ok()?, height.parse().ok()?))
        }
        _ => None,
    };
    parsed().unwrap_or_else(|| Err(Error::invalid("expected X,Y,W,H in whole cells, such as -50,-50,100,100")))
}

fn parse_interval(text: &str) -> Result<u64> {
    Some(parse_generations(text)?).filter(|&every| every > 0).ok_or_else(|| Error::invalid("expected a number above 0"))
}

fn parse_positive(text: &str) -> Result<f64> {
    parse_fraction(text)
        .filter(|&value| value > 0.0 && value.is_finite())
        .ok_or_else(|| Error::invalid("expected a number above 0"))
}

fn parse_seconds(text: &str) -> Result<f64> {
    text.parse().ok().filter(|&value: &f64| value >= 0.0).ok_or_else(|| Error::invalid("expected a number of seconds"))
}

impl Arguments {
    /// Returns whether the options ask for any output that only a run with no window gives.
    pub fn wants_results(&self) -> bool {
        self.until_stable
            || self.print
            || self.json
            || self.stats
            || self.every.is_some()
            || self.region.is_some()
            || self.files().next().is_some()
            || self.output.is_some()
    }

    /// Drops `--colours` and `--theme`. When no window can open and the program falls back to `run`, they have nothing
    /// to apply to.
    pub fn without_colours(&self) -> Self {
        Self { picture: PictureOptions { colours: None, theme: None, ..self.picture.clone() }, ..self.clone() }
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.output, &self.log, &self.checkpoint].into_iter().flatten().filter(|path| path.as_os_str() != "-")
    }

    /// Returns the generation at which `-g` or `--until` stops the run.
    pub fn stop(&self, simulation: &Simulation) -> Result<Option<u64>> {
        if let Some(until) = self.until.filter(|&until| until < simulation.generation()) {
            return Err(Error::invalid(format!(
                "--until {until} lies before the pattern's own generation, {}",
                simulation.generation()
            )));
        }
        self.generations.map_or(Ok(self.until), |generations| simulation.generation_after(generations).map(Some))
    }
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    Columns::new(&arguments.log_columns)?;
    let claims = paths::claim(arguments)?;
    // The extra states of LifeHistory and LifeSuper slow a run down, so they are kept only if the run will write a
    // checkpoint or an output that can hold them.
    let holds_marks = arguments.checkpoint.is_some()
        || paths::output_of(arguments)?.is_some_and(|output| output.holds_states(&arguments.picture));
    let simulation = arguments.universe.build_keeping_marks(holds_marks)?;
    let stop = match arguments.stop(&simulation)? {
        None if !arguments.until_stable => Some(simulation.generation_after(DEFAULT_GENERATIONS)?),
        stop => stop,
    };
    driver::run(arguments, &claims, simulation, stop)
}
