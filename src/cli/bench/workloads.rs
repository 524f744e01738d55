//! The workloads that `gigalife bench` runs, with their correct results.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use gigalife_core::{Error, Result, Rule, Topology, hash::mix, numbers::grouped};
use gigalife_cpu::Engine;
use gigalife_sim::{Builder, Pattern, Simulation};
use gigalife_view::gallery::golly_patterns;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Gpu,
    /// The textbook shader, which stores one cell in each texel.
    Textbook,
    OneThread,
    Cpu,
    Sparse,
    Auto,
    Golly,
}

impl Runner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "gpu",
            Self::Textbook => "textbook",
            Self::OneThread | Self::Cpu => "cpu",
            Self::Sparse => "sparse",
            Self::Auto => "auto",
            Self::Golly => "bgolly",
        }
    }
}

#[derive(Clone, Copy)]
enum Start {
    /// A 50% soup with seed 1 that fills a torus of this width and height.
    Soup(u64, u64),
    /// A 50% soup that fills a square Klein bottle with this side.
    Klein(u64),
    /// A soup of all of the rule's states, on a square torus with this side.
    States(u64),
    /// A square 50% soup with this side on the unbounded plane, where Golly is fastest.
    OpenSoup(u64),
    /// A built-in pattern, on a torus of this side or on the plane.
    Builtin(&'static str, Option<u64>),
    /// A file in Golly's pattern collection. The workload is left out if Golly is not installed.
    Collection(&'static str),
}

pub struct Workload {
    pub name: &'static str,
    start: Start,
    rule: &'static str,
    pub generations: u64,
    pub skips: bool,
    /// Whether the workload takes a software adapter or Golly more than a few seconds.
    pub is_long: bool,
    pub runners: &'static [Runner],
    /// The digest (a hash of the cells) that a correct run ends on. On a torus the GPU and CPU engines, which share no
    /// stepping code, agree on it.
    pub digest: &'static str,
    /// The population that bgolly ends on.
    pub population: u64,
    pub golly_algorithm: &'static str,
}

const SOUP: Workload = Workload {
    name: "soup",
    start: Start::Soup(4096, 4096),
    rule: "B3/S23",
    generations: 1024,
    skips: false,
    is_long: false,
    runners: &[Runner::Gpu, Runner::OneThread, Runner::Cpu, Runner::Textbook],
    digest: "a2f54dd67ce15da8",
    population: 0,
    golly_algorithm: "QuickLife",
};
const ON_TORUS: Workload = Workload { runners: &[Runner::Gpu, Runner::Cpu], ..SOUP };
const ON_PLANE: Workload =
    Workload { start: Start::OpenSoup(4096), skips: true, runners: &[Runner::Sparse, Runner::Golly], ..SOUP };

const WITH_STATES: Workload = Workload { generations: 480, ..ON_TORUS };
const LONG_RANGE: Workload =
    Workload { start: Start::Soup(1024, 1024), generations: 100, golly_algorithm: "Larger than Life", ..ON_TORUS };
pub const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

pub static WORKLOADS: [Workload; 24] = [
    SOUP,
    Workload { name: "soup-skipping", skips: true, ..ON_TORUS },
    Workload {
        name: "soup-unbounded",
        runners: &[Runner::Gpu, Runner::Sparse, Runner::Golly],
        digest: "1ab45cf496fed50b",
        population: 743_946,
        ..ON_PLANE
    },
    Workload { name: "long", generations: 20480, skips: true, is_long: true, digest: "c212c428d031edd1", ..ON_TORUS },
    Workload {
        name: "long-unbounded",
        generations: 20480,
        is_long: true,
        digest: "fdc7ac55a4cbb574",
        population: 503_362,
        ..ON_PLANE
    },
    Workload { name: "size-odd", start: Start::Soup(4099, 4093), digest: "8ea05fe6a1a5fc1e", ..ON_TORUS },
    Workload {
        name: "size-16384",
        start: Start::Soup(16384, 16384),
        generations: 192,
        digest: "92484ca121000b97",
        ..ON_TORUS
    },
    Workload {
        name: "size-65536",
        start: Start::Soup(65536, 65536),
        generations: 96,
        is_long: true,
        digest: "3ee71360ee8ecd2f",
        ..ON_TORUS
    },
    Workload { name: "klein", start: Start::Klein(4096), digest: "feb20011a6394faa", ..ON_TORUS },
    Workload { name: "rule-highlife", rule: "B36/S23", digest: "eaa4da7de01e1699", ..ON_TORUS },
    Workload { name: "rule-day-night", rule: "B3678/S34678", digest: "fcb4262faaa73f03", ..ON_TORUS },
    Workload { name: "rule-just-friends", rule: "B2-a/S12", is_long: true, digest: "4a6e9fbb765fbc6c", ..ON_TORUS },
    Workload { name: "rule-tlife", rule: "B3/S2-i34q", is_long: true, digest: "64456c38792e2547", ..ON_TORUS },
    Workload { name: "brians-brain", rule: "/2/3", digest: "f176f51626f4b8e9", ..WITH_STATES },
    Workload { name: "star-wars", rule: "345/2/4", digest: "5a8ebf13f90c6672", ..WITH_STATES },
    Workload {
        name: "wireworld",
        start: Start::States(4096),
        rule: "WireWorld",
        digest: "b60d662d2f4e6c39",
        ..WITH_STATES
    },
    Workload { name: "range-5", rule: BOSCO, digest: "65fb3e439ec8d711", ..LONG_RANGE },
    Workload {
        name: "range-50",
        rule: "R50,C0,M1,S5101..10201,B5101..10201,NM",
        digest: "70d5ebbb24be3c02",
        ..LONG_RANGE
    },
    Workload {
        name: "bosco",
        rule: BOSCO,
        generations: 1000,
        skips: true,
        runners: &[Runner::Gpu, Runner::Cpu, Runner::Golly],
        digest: "34f98de77adf2751",
        population: 4088,
        ..LONG_RANGE
    },
    Workload {
        name: "langtons-loops",
        start: Start::States(1024),
        rule: "Langtons-Loops",
        generations: 100,
        skips: true,
        runners: &[Runner::Gpu, Runner::Cpu, Runner::Golly],
        digest: "0d77667ca9d00c28",
        population: 920_013,
        golly_algorithm: "RuleLoader",
        ..SOUP
    },
    Workload {
        name: "primes",
        start: Start::Collection("WireWorld/primes.mc"),
        rule: "WireWorld",
        generations: 1_000_000,
        runners: &[Runner::Auto, Runner::Golly],
        digest: "26c18756d4794ddc",
        population: 62_037,
        golly_algorithm: "RuleLoader",
        ..ON_PLANE
    },
    Workload {
        name: "gun",
        start: Start::Builtin("gosper-gun", Some(65536)),
        generations: 10000,
        skips: true,
        digest: "abc7cfa58eb2ed07",
        ..ON_TORUS
    },
    Workload {
        name: "acorn",
        start: Start::Builtin("acorn", None),
        generations: 100_000,
        digest: "c177871efedbbdf4",
        population: 633,
        ..ON_PLANE
    },
    Workload {
        name: "breeder",
        start: Start::Collection("Life/Breeders/breeder.lif"),
        generations: 10000,
        digest: "2828df4d1ec96f9f",
        population: 142_528,
        ..ON_PLANE
    },
];

/// Returns the path of a file or a folder in Golly's pattern collection.
pub fn in_collection(name: &str) -> Result<PathBuf> {
    let path = golly_patterns().map(|folder| folder.join(name)).filter(|path| path.exists());
    path.ok_or_else(|| Error::invalid("Golly's patterns are not installed"))
}

impl Workload {
    pub fn builder(&self) -> Result<Builder> {
        let rule = Rule::find(self.rule, &[])?;
        let builder = Simulation::builder().rule(rule).skip_settled(self.skips);
        Ok(match self.start {
            Start::Soup(width, height) => builder.torus(width, height).soup(0.5, 1),
            Start::Klein(side) => builder.topology(format!(":K{side}*,{side}").parse()?).soup(0.5, 1),
            Start::States(side) => {
                let mut soup = Simulation::builder().rule(rule).torus(side, side).engine(Engine::Cpu).build()?;
                let states: Vec<u8> =
                    (0..(side * side) as u32).map(|cell| (mix(cell) % u32::from(rule.states())) as u8).collect();
                soup.write_states(soup.topology().extent(), &states)?;
                builder.pattern(soup.to_pattern()?)
            }
            Start::OpenSoup(side) => {
                let soup =
                    Simulation::builder().torus(side, side).soup(0.5, 1).engine(Engine::Cpu).build()?.to_pattern()?;
                builder.pattern(soup).topology(Topology::UNBOUNDED)
            }
            Start::Builtin(name, Some(side)) => builder.pattern(Pattern::builtin(name)?).torus(side, side),
            Start::Builtin(name, None) => builder.pattern(Pattern::builtin(name)?),
            Start::Collection(name) => builder.file(in_collection(name)?),
        })
    }

    /// Returns the options that make `gigalife run` do the workload. If options alone cannot describe its first cells,
    /// those are saved to a file in `folder`.
    pub fn options(&self, folder: &Path) -> Result<Vec<OsString>> {
        let mut rule = format!("--rule={}", self.rule);
        let mut options: Vec<OsString> = match self.start {
            Start::Soup(width, height) => vec![format!("--size={width}x{height}").into()],
            Start::Klein(side) => {
                rule += &format!(":K{side}*,{side}");
                Vec::new()
            }
            Start::States(_) => {
                let file = folder.join(format!("{}.pgm", self.name));
                self.builder()?.engine(Engine::Cpu).build()?.save(&file)?;
                vec![file.into()]
            }
            Start::OpenSoup(side) => vec![format!("--soup-size={side}").into()],
            Start::Builtin(name, Some(side)) => vec![name.into(), format!("--size={side}").into()],
            Start::Builtin(name, None) => vec![name.into()],
            Start::Collection(name) => vec![in_collection(name)?.into()],
        };
        options.extend([rule.into(), format!("--generations={}", self.generations).into()]);
        options.extend((!self.skips).then(|| "--no-skip".into()));
        Ok(options)
    }

    pub fn is_on_plane(&self) -> bool {
        matches!(self.start, Start::OpenSoup(_) | Start::Builtin(_, None) | Start::Collection(_))
    }

    /// Returns the workload's area in cells, if it has a fixed one. A rate counts that many cell updates a generation.
    pub fn cells(&self) -> Option<f64> {
        match self.start {
            Start::Soup(width, height) => Some((width * height) as f64),
            Start::Klein(side) | Start::States(side) | Start::OpenSoup(side) | Start::Builtin(_, Some(side)) => {
                Some((side * side) as f64)
            }
            Start::Builtin(_, None) | Start::Collection(_) => None,
        }
    }

    pub fn description(&self) -> String {
        let start = match self.start {
            Start::Soup(width, height) => format!("a soup on a {width}x{height} torus"),
            Start::Klein(side) => format!("a soup on a {side}x{side} Klein bottle"),
            Start::States(side) => format!("a soup of all states on a {side}x{side} torus"),
            Start::OpenSoup(side) => format!("a {side}x{side} soup on the plane"),
            Start::Builtin(name, Some(side)) => format!("{name} on a {side}x{side} torus"),
            Start::Builtin(name, None) | Start::Collection(name) => format!("{name} on the plane"),
        };
        format!(
            "{start}, {}, {} generations{}",
            self.rule,
            grouped(self.generations),
            if self.skips { "" } else { ", --no-skip" }
        )
    }
}
