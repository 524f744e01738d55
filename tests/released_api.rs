//! A program that uses every public item of release 0.1.0, with its exact signatures and traits.
//!
//! NEVER EDIT THIS FILE. It was written against that release and stands for the programs that depend
//! on it: if it stops building or passing, the change that did that breaks them too. New items are
//! tested elsewhere. It needs no feature and no GPU adapter.

#![allow(clippy::type_complexity, reason = "signatures are spelt out in full")]

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    io,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
    str::FromStr,
};

use gigalife::{
    Builder, Difference, Digest, Engine, Error, ErrorKind, Format, Neighbourhood, Pattern, Point, Rect, Result, Rule,
    Simulation, Summary, Topology, Verification,
};

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
const GLIDER_RLE: &str = "#CXRLE Pos=0,0 Gen=7\n#N glider\n#C small\nx = 3, y = 3, rule = B36/S23:T10,8\nbo$2bo$3o!\n";

/// Builds only if each type has all the traits.
macro_rules! implement {
    ($($type:ty),+ => $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

const _: () = {
    let _ = || {
        implement!(Summary, Difference, Digest, Engine, ErrorKind, Format, Neighbourhood, Pattern, Point, Rect, Rule,
            Topology, Verification => Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
        implement!(Error => std::error::Error + Send + Sync + Unpin + 'static);
        implement!(Builder, Simulation => Debug + Send + Unpin + 'static);
        implement!(Summary, Difference, Digest, Engine, ErrorKind, Format, Neighbourhood, Point, Rect, Rule, Topology
            => Copy + Eq);
        implement!(Verification => Eq);
        implement!(Digest, Engine, ErrorKind, Format, Point, Rect, Rule, Topology => Hash);
        implement!(Builder, Summary, Digest, Pattern, Point, Rule => Default);
        implement!(Difference, Digest, Engine, Error, Point, Rect, Rule, Topology => Display);
        implement!(Engine, Pattern, Rule, Topology => FromStr<Err = Error>);
        implement!(Point => Ord + From<(i64, i64)>);
    };
};

/// The traits of an `impl Iterator` that its signature does not show.
fn with_auto_traits<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(value: T) -> T {
    value
}

fn points(cells: impl IntoIterator<Item = (i64, i64)>) -> Vec<Point> {
    cells.into_iter().map(Point::from).collect()
}

fn sorted(cells: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut cells: Vec<Point> = cells.collect();
    cells.sort();
    cells
}

fn scratch_file(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("released-api-{}-{name}", std::process::id()))
}

fn glider() -> Result<Simulation> {
    Simulation::builder().cells(GLIDER).engine(Engine::Sparse).build()
}

#[test]
fn errors() {
    let _: fn(&Error) -> ErrorKind = Error::kind;
    let _: fn(&Error) -> Option<(u64, u64)> = Error::line_and_column;
    let _: fn(&Error) -> Option<&io::Error> = Error::io_error;
    let _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
    let _: fn(Result<u8, String>) -> std::result::Result<u8, String> = |result| result;

    let kinds = [
        ErrorKind::Pattern,
        ErrorKind::Rule,
        ErrorKind::Invalid,
        ErrorKind::Limit,
        ErrorKind::NoAdapter,
        ErrorKind::Device,
        ErrorKind::Read,
        ErrorKind::Write,
    ];
    assert_eq!(kinds.map(|kind| kind as u8), [0, 1, 2, 3, 4, 5, 6, 7]);

    let error = "x = 3, y = 1\n2o?!".parse::<Pattern>().unwrap_err();
    assert_eq!((error.kind(), error.line_and_column()), (ErrorKind::Pattern, Some((2, 3))));
    assert!(error.io_error().is_none());
    assert!(error.to_string().starts_with("line 2, column 3: "));

    let error = Pattern::open(scratch_file("missing.rle")).unwrap_err();
    assert_eq!((error.kind(), error.line_and_column()), (ErrorKind::Read, None));
    assert_eq!(error.io_error().map(io::Error::kind), Some(io::ErrorKind::NotFound));

    let error = Pattern::default().write(&mut [0; 1][..], Format::Rle).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Write);
}

#[test]
fn points_and_rectangles() -> Result<()> {
    let _: fn(i64, i64) -> Point = Point::new;
    let _: fn(i64, i64, u64, u64) -> Result<Rect> = Rect::new;
    let _: [fn(&Rect) -> i64; 2] = [Rect::x, Rect::y];
    let _: [fn(&Rect) -> u64; 2] = [Rect::width, Rect::height];
    let _: fn(&Rect, Point) -> bool = Rect::contains;
    let _: fn(&Rect, (i64, i64)) -> bool = Rect::contains;

    const CELL: Point = Point::new(3, -1);
    let Point { x, y } = CELL;
    assert_eq!([x, y], [3i64, -1]);
    assert!(matches!(Point { x: 3, y: -1 }, CELL));
    assert_eq!(Point::from((0, 0)), Point::default());
    assert!(Point::new(9, 0) < Point::new(0, 1));
    assert_eq!(CELL.to_string(), "(3, -1)");

    let rect = Rect::new(-5, -4, 10, 8)?;
    assert_eq!((rect.x(), rect.y(), rect.width(), rect.height()), (-5, -4, 10, 8));
    assert!(rect.contains((4, 3)) && !rect.contains(Point::new(5, 3)));
    assert_eq!(rect.to_string(), "10x8 at (-5, -4)");
    assert_eq!(Rect::new(0, 0, 0, 1).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(Rect::new(i64::MAX, 0, 1, 1).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn topologies() -> Result<()> {
    let _: [fn(u64, u64) -> Result<Topology>; 2] = [Topology::torus, Topology::bounded];
    let _: fn(&Topology) -> Option<Rect> = Topology::grid;

    const PLANE: Topology = Topology::UNBOUNDED;
    assert!(matches!("".parse()?, Topology::UNBOUNDED));
    assert_eq!(PLANE.grid(), None);
    assert_eq!(Topology::torus(10, 8)?.to_string(), ":T10,8");
    assert_eq!(Topology::bounded(9, 7)?, ":P9,7".parse()?);
    assert_eq!(":K10*,8".parse::<Topology>()?.grid(), Some(Rect::new(-5, -4, 10, 8)?));
    assert_eq!(Topology::torus(0, 8).unwrap_err().kind(), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn rules() -> Result<()> {
    let _: fn() -> Rule = Rule::life;
    let _: fn(Vec<u8>, [u8; 2]) -> Result<Rule> = Rule::from_counts;
    let _: fn(fn(Neighbourhood) -> bool) -> Rule = Rule::from_fn;
    let _: fn(Neighbourhood) -> bool = Neighbourhood::is_alive;
    let _: fn(Neighbourhood) -> u8 = Neighbourhood::live_neighbours;
    let _: fn(Neighbourhood, i32, i32) -> bool = Neighbourhood::get;

    assert_eq!(Rule::default(), Rule::life());
    assert_eq!(Rule::life().to_string(), "B3/S23");
    assert_eq!(Rule::from_counts([3, 6], 2..=3)?, "23/36".parse()?);
    assert_eq!(Rule::from_counts([9], []).unwrap_err().kind(), ErrorKind::Rule);
    assert_eq!("B9/S".parse::<Rule>().unwrap_err().kind(), ErrorKind::Rule);

    let mut calls = 0;
    let life = Rule::from_fn(|cells| {
        calls += 1;
        assert_eq!((cells.get(0, 0), cells.get(2, 0)), (cells.is_alive(), false));
        cells.live_neighbours() == 3 || cells.is_alive() && cells.live_neighbours() == 2
    });
    assert_eq!((life, calls), (Rule::life(), 512));

    let mut drift = Simulation::builder().cells([(0, 0)]).rule(Rule::from_fn(|cells| cells.get(-1, 1))).build()?;
    drift.advance(3)?;
    assert!(drift.live_cells()?.eq(points([(3, -3)])));
    Ok(())
}

#[test]
fn patterns() -> Result<()> {
    let _: fn(Vec<Point>) -> Result<Pattern> = Pattern::from_cells;
    let _: fn([(i64, i64); 5]) -> Result<Pattern> = Pattern::from_cells;
    let _: fn(&str) -> Result<Pattern> = Pattern::builtin;
    let _: fn(&Pattern) -> u64 = Pattern::population;
    let _: fn(&Pattern) -> Option<Rect> = Pattern::bounds;
    let _: fn(&Pattern) -> Option<Rule> = Pattern::rule;
    let _: fn(&Pattern) -> Option<Topology> = Pattern::topology;
    let _: fn(&Pattern) -> u64 = Pattern::generation;
    let _: fn(&Pattern) -> Option<&str> = Pattern::name;
    let _: [fn(&Pattern) -> &[String]; 2] = [Pattern::comments, Pattern::notes];
    let _: [fn(Pattern, String) -> Pattern; 2] = [Pattern::with_name, Pattern::with_comment];

    let pattern: Pattern = GLIDER_RLE.parse()?;
    assert_eq!(sorted(with_auto_traits(pattern.cells())), points(GLIDER));
    assert_eq!((pattern.population(), pattern.bounds()), (5, Some(Rect::new(0, 0, 3, 3)?)));
    assert_eq!((pattern.rule(), pattern.topology()), (Some("B36/S23".parse()?), Some(Topology::torus(10, 8)?)));
    assert_eq!((pattern.generation(), pattern.name()), (7, Some("glider")));
    assert!(pattern.notes().is_empty());

    let renamed = pattern.with_name("other").with_comment("more");
    assert_eq!(renamed.name(), Some("other"));
    assert_eq!(renamed.comments(), ["small", "more"]);

    assert_eq!(sorted(Pattern::builtin("glider")?.cells()), sorted(Pattern::from_cells(GLIDER)?.cells()));
    assert_eq!(Pattern::builtin("no such pattern").unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(Pattern::from_cells([(i64::MAX, 0)]).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!("x = 3, y = 9\nbo$".parse::<Pattern>()?.notes().len(), 1);

    let empty = Pattern::default();
    assert_eq!((empty.population(), empty.bounds(), empty.rule(), empty.name()), (0, None, None, None));
    Ok(())
}

#[test]
fn files_and_streams() -> Result<()> {
    let _: fn(PathBuf) -> Result<Pattern> = Pattern::open;
    let _: fn(Box<dyn io::Read>) -> Result<Pattern> = Pattern::read;
    let _: fn(&Pattern, PathBuf) -> Result<Vec<String>> = Pattern::save;
    let _: fn(&Pattern, Box<dyn io::Write>, Format) -> Result<Vec<String>> = Pattern::write;

    let formats = [Format::Rle, Format::Plaintext, Format::Life106, Format::Macrocell, Format::Pbm];
    assert_eq!(formats.map(|format| format as u8), [0, 1, 2, 3, 4]);

    let pattern: Pattern = GLIDER_RLE.parse()?;
    for (format, dropped) in formats.into_iter().zip([0, 3, 1, 0, 0]) {
        let mut bytes = Vec::new();
        assert_eq!(pattern.write(&mut bytes, format)?.len(), dropped, "{format:?}");
        assert_eq!(Pattern::read(&bytes[..])?.population(), 5, "{format:?}");
    }

    let path = scratch_file("pattern.rle");
    assert!(pattern.save(&path)?.is_empty());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), GLIDER_RLE);
    assert_eq!(sorted(Pattern::open(path.to_str().unwrap())?.cells()), points(GLIDER));
    std::fs::remove_file(path).unwrap();
    Ok(())
}

#[test]
fn engines() -> Result<()> {
    let engines = [Engine::Gpu, Engine::Cpu, Engine::Sparse, Engine::Reference];
    assert_eq!(engines.map(|engine| engine as u8), [0, 1, 2, 3]);
    for (engine, name) in engines.into_iter().zip(["gpu", "cpu", "sparse", "reference"]) {
        assert_eq!(engine.to_string(), name);
        assert_eq!(name.parse::<Engine>()?, engine);
    }
    assert_eq!("steam".parse::<Engine>().unwrap_err().kind(), ErrorKind::Invalid);

    for engine in [Engine::Cpu, Engine::Sparse, Engine::Reference] {
        let mut life = Simulation::builder().cells(GLIDER).torus(8, 8).engine(engine).build()?;
        life.advance(32)?;
        assert_eq!((life.engine(), life.adapter()), (engine, None));
        assert!(life.live_cells()?.eq(points(GLIDER)), "{engine}");
    }
    Ok(())
}

#[test]
fn builders() -> Result<()> {
    let _: fn() -> Builder = Simulation::builder;
    let _: fn(Builder, Vec<Point>) -> Builder = Builder::cells;
    let _: fn(Builder, Pattern) -> Builder = Builder::pattern;
    let _: fn(Builder, PathBuf) -> Builder = Builder::file;
    let _: fn(Builder, f64, u64) -> Builder = Builder::soup;
    let _: fn(Builder, Rule) -> Builder = Builder::rule;
    let _: fn(Builder, Topology) -> Builder = Builder::topology;
    let _: fn(Builder, u64, u64) -> Builder = Builder::torus;
    let _: fn(Builder, Engine) -> Builder = Builder::engine;
    let _: fn(Builder, String) -> Builder = Builder::adapter;
    let _: fn(Builder, usize) -> Builder = Builder::threads;
    let _: fn(Builder, bool) -> Builder = Builder::skip_settled;
    let _: fn(Builder, u64) -> Builder = Builder::memory_limit;
    let _: fn(Builder) -> Result<Simulation> = Builder::build;

    let empty = Builder::default().build()?;
    assert_eq!((empty.rule(), empty.topology(), empty.population()?), (Rule::life(), Topology::UNBOUNDED, 0));

    let from_file = Simulation::builder().pattern(GLIDER_RLE.parse()?).engine(Engine::Cpu).build()?;
    assert_eq!((from_file.rule(), from_file.topology()), ("B36/S23".parse()?, Topology::torus(10, 8)?));
    assert_eq!(from_file.generation(), 7);

    let overridden = Simulation::builder()
        .pattern(GLIDER_RLE.parse()?)
        .rule(Rule::life())
        .topology(Topology::bounded(3, 3)?)
        .engine(Engine::Cpu)
        .adapter("not used by this engine")
        .threads(2)
        .skip_settled(false)
        .build()?;
    assert_eq!((overridden.rule(), overridden.topology()), (Rule::life(), Topology::bounded(3, 3)?));
    assert!(overridden.notes().iter().any(|note| note.contains("centred")));

    let refusal = |builder: Builder| builder.build().unwrap_err().kind();
    assert_eq!(refusal(Simulation::builder().torus(8, 8).soup(2.0, 1)), ErrorKind::Invalid);
    assert_eq!(refusal(Simulation::builder().threads(0)), ErrorKind::Invalid);

    let growing = Simulation::builder().pattern(Pattern::builtin("gosper-gun")?).engine(Engine::Sparse);
    let outcome = growing.memory_limit(1 << 18).build().and_then(|mut gun| gun.advance(1 << 24));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn stepping() -> Result<()> {
    let _: fn(&mut Simulation, u64) -> Result<()> = Simulation::advance;
    let _: fn(&mut Simulation, u64, Box<dyn FnMut(u64) -> bool>) -> Result<bool> = Simulation::advance_while;
    let _: fn(&Simulation) -> u64 = Simulation::generation;
    let _: fn(&Simulation) -> Rule = Simulation::rule;
    let _: fn(&Simulation) -> Topology = Simulation::topology;
    let _: fn(&Simulation) -> Engine = Simulation::engine;
    let _: fn(&Simulation) -> Option<String> = Simulation::adapter;
    let _: fn(&Simulation) -> &[String] = Simulation::notes;
    fn generations(life: &mut Simulation) -> impl Iterator<Item = Result<Pattern>> + Send + Unpin {
        life.iter_generations()
    }

    let mut life = glider()?;
    life.advance(4)?;
    assert!(life.live_cells()?.eq(points(GLIDER.map(|(x, y)| (x + 1, y + 1)))));

    let mut asked_at = Vec::new();
    let arrived = life.advance_while(100, |generation| {
        asked_at.push(generation);
        false
    })?;
    assert_eq!((arrived, asked_at, life.generation()), (false, vec![4], 4));
    assert!(life.advance_while(4, |_| true)?);

    let seen: Vec<Pattern> = generations(&mut life).take(3).collect::<Result<_>>()?;
    assert!(seen.iter().map(Pattern::generation).eq([8, 9, 10]));
    assert_eq!(life.generation(), 10);
    assert_eq!(life.advance(u64::MAX).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn reading_and_editing_cells() -> Result<()> {
    let _: fn(&Simulation) -> Result<u128> = Simulation::population;
    let _: fn(&Simulation, Point) -> Result<bool> = Simulation::is_alive;
    let _: fn(&mut Simulation, Point, bool) -> Result<()> = Simulation::set_alive;
    let _: fn(&Simulation, Rect) -> Result<Pattern> = Simulation::read_rect;
    let _: fn(&Simulation) -> Result<Pattern> = Simulation::to_pattern;
    let _: fn(&mut Simulation, Rect, Vec<Point>) -> Result<()> = Simulation::write_rect;
    let _: fn(&Simulation, PathBuf) -> Result<Vec<String>> = Simulation::save;
    fn live_cells(life: &Simulation) -> Result<impl Iterator<Item = Point> + use<>> {
        life.live_cells().map(with_auto_traits)
    }

    let mut life = glider()?;
    let before = live_cells(&life)?;
    life.set_alive((-9, 9), true)?;
    life.set_alive((1, 0), false)?;
    assert!(before.eq(points(GLIDER)));
    assert!(life.is_alive((-9, 9))? && !life.is_alive((1, 0))?);

    let bottom_row = Rect::new(0, 2, 3, 1)?;
    assert_eq!(sorted(life.read_rect(bottom_row)?.cells()), points([(0, 2), (1, 2), (2, 2)]));
    assert_eq!(life.write_rect(bottom_row, [(5, 5)]).unwrap_err().kind(), ErrorKind::Invalid);
    life.write_rect(bottom_row, [(1, 2)])?;
    assert_eq!(life.population()?, 3);
    assert_eq!(sorted(life.to_pattern()?.cells()), points([(2, 1), (1, 2), (-9, 9)]));

    let path = scratch_file("simulation.mc.gz");
    assert!(life.save(&path)?.is_empty());
    assert_eq!(Simulation::builder().file(&path).build()?.summary()?, life.summary()?);
    std::fs::remove_file(path).unwrap();
    Ok(())
}

#[test]
fn summaries() -> Result<()> {
    let _: fn(&Simulation) -> Result<Summary> = Simulation::summary;
    let _: fn(&Summary) -> u64 = Summary::population;
    let _: fn(&Summary) -> Option<Rect> = Summary::bounds;
    let _: fn(&Summary) -> Digest = Summary::digest;

    let summary = Simulation::builder().torus(64, 64).soup(0.5, 1).engine(Engine::Cpu).build()?.summary()?;
    assert_eq!((summary.population(), summary.bounds()), (2069, Some(Rect::new(-32, -32, 64, 64)?)));
    assert_eq!(summary.digest().to_string(), "84e113c6a4408dd0");

    let empty = Summary::default();
    assert_eq!((empty.population(), empty.bounds(), empty.digest()), (0, None, Digest::default()));
    assert_eq!(Digest::default().to_string(), "0000000000000000");
    Ok(())
}

#[test]
fn verification() -> Result<()> {
    let _: fn(&mut Simulation, u64) -> Result<Verification> = Simulation::verify;
    let _: fn(&Verification) -> Option<Difference> = Verification::difference;
    let _: fn(&Verification) -> bool = Verification::is_complete;
    let _: fn(&Verification) -> u64 = Verification::cells_checked;
    let _: fn(&Difference) -> u64 = Difference::generation;
    let _: fn(&Difference) -> Point = Difference::cell;
    let _: fn(&Difference) -> bool = Difference::should_be_alive;

    let mut life = Simulation::builder().torus(50, 40).soup(0.5, 1).engine(Engine::Cpu).build()?;
    let outcome = life.verify(20)?;
    assert_eq!((outcome.difference(), outcome.is_complete(), outcome.cells_checked()), (None, true, 2000));
    assert_eq!(life.generation(), 20);
    Ok(())
}
