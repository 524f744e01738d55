//! Details of the public types that programs rely on: their traits, their text, and the kinds of their errors.

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    panic::{RefUnwindSafe, UnwindSafe},
    str::FromStr,
};

use gigalife_sim::{
    Builder, Difference, Digest, Engine, Error, ErrorKind, Format, Neighbourhood, Pattern, Point, Rect, Rule,
    Simulation, Summary, Topology, Verification,
};
use gigalife_testing::{files::GLIDER, *};

pub fn all() -> Vec<Trial> {
    trials![
        errors_have_kinds_and_places,
        points_and_rectangles,
        rules_come_from_counts_or_functions,
        each_format_says_what_it_drops,
        engines_have_names,
        the_builder_overrides_a_file_or_refuses,
        stepping_can_be_stopped_and_iterated,
        cells_are_read_and_edited,
    ]
}

/// Fails to compile unless every type before the `=>` implements every trait after it.
macro_rules! assert_traits {
    ($($type:ty),+ => $($bounds:tt)+) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

assert_traits!(Summary, Difference, Digest, Engine, ErrorKind, Format, Neighbourhood, Pattern, Point, Rect, Rule,
    Topology, Verification => Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
assert_traits!(Error => std::error::Error + Send + Sync + 'static);
assert_traits!(Builder, Simulation => Debug + Send + 'static);
assert_traits!(Digest, Engine, ErrorKind, Format, Point, Rect, Rule, Topology => Copy + Eq + Hash);
assert_traits!(Difference, Digest, Engine, Point, Rect, Rule, Topology => Display);
assert_traits!(Engine, Pattern, Rule, Topology => FromStr<Err = Error>);

const GLIDER_RLE: &str = "#CXRLE Pos=0,0 Gen=7\n#N glider\n#C small\nx = 3, y = 3, rule = B36/S23:T10,8\nbo$2bo$3o!\n";

fn glider() -> Simulation {
    Simulation::builder().cells(GLIDER).engine(Engine::Sparse).build().unwrap()
}

fn errors_have_kinds_and_places() {
    let error = "x = 3, y = 1\n2o?!".parse::<Pattern>().unwrap_err();
    assert_eq!((error.kind(), error.line_and_column()), (ErrorKind::Pattern, Some((2, 3))));
    assert!(error.io_error().is_none() && error.to_string().starts_with("line 2, column 3: "));

    let error = Pattern::open(Sandbox::new().path("missing.rle")).unwrap_err();
    assert_eq!((error.kind(), error.line_and_column()), (ErrorKind::Read, None));
    assert_eq!(error.io_error().map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));

    assert_eq!(Pattern::default().write(&mut [0; 1][..], Format::Rle).unwrap_err().kind(), ErrorKind::Write);
    assert_eq!(Pattern::builtin("no such pattern").unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!("B9/S".parse::<Rule>().unwrap_err().kind(), ErrorKind::Rule);
    assert_eq!(Topology::torus(0, 8).unwrap_err().kind(), ErrorKind::Invalid);
}

fn points_and_rectangles() {
    assert!(Point::new(9, 0) < Point::new(0, 1));
    assert_eq!([Point::new(3, -1).to_string(), rect(-5, -4, 10, 8).to_string()], ["(3, -1)", "10x8 at (-5, -4)"]);
    assert!(rect(-5, -4, 10, 8).contains((4, 3)) && !rect(-5, -4, 10, 8).contains((5, 3)));
    assert_eq!(Rect::new(0, 0, 0, 1).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(Rect::new(i64::MAX, 0, 1, 1).unwrap_err().kind(), ErrorKind::Limit);
}

fn rules_come_from_counts_or_functions() {
    assert_eq!(Rule::from_counts([3, 6], 2..=3).unwrap(), "23/36".parse().unwrap());
    let mut calls = 0;
    let life = Rule::from_fn(|cells| {
        calls += 1;
        assert_eq!((cells.get(0, 0), cells.get(2, 0)), (cells.is_alive(), false));
        cells.live_neighbours() == 3 || cells.is_alive() && cells.live_neighbours() == 2
    });
    assert_eq!((life, calls), (Rule::default(), 512));
}

fn each_format_says_what_it_drops() {
    let (sandbox, pattern) = (Sandbox::new(), GLIDER_RLE.parse::<Pattern>().unwrap());
    for (format, dropped) in [(Format::Plaintext, 3), (Format::Life106, 1), (Format::Macrocell, 0), (Format::Pbm, 0)] {
        assert_eq!(pattern.write(Vec::new(), format).unwrap().len(), dropped, "{format:?}");
    }
    assert!(pattern.save(sandbox.path("a.rle")).unwrap().is_empty());
    assert_eq!(sandbox.read("a.rle"), GLIDER_RLE);
}

fn engines_have_names() {
    let engines = [Engine::Gpu, Engine::Cpu, Engine::Sparse, Engine::Reference, Engine::HashLife, Engine::Auto];
    for (engine, name) in engines.into_iter().zip(["gpu", "cpu", "sparse", "reference", "hashlife", "auto"]) {
        assert_eq!((engine.to_string().as_str(), name.parse::<Engine>().unwrap()), (name, engine));
    }
    assert_eq!("steam".parse::<Engine>().unwrap_err().kind(), ErrorKind::Invalid);
}

fn the_builder_overrides_a_file_or_refuses() {
    let grid = Topology::bounded(3, 3).unwrap();
    let builder = Simulation::builder().pattern(GLIDER_RLE.parse().unwrap()).rule(Rule::life()).topology(grid);
    let life = builder.engine(Engine::Cpu).adapter("not used by this engine").build().unwrap();
    assert_eq!((life.rule(), life.topology(), life.generation(), life.adapter()), (Rule::life(), grid, 7, None));
    assert!(life.notes().iter().any(|note| note.contains("centred")));

    for builder in [Simulation::builder().torus(8, 8).soup(2.0, 1), Simulation::builder().threads(0)] {
        assert_eq!(builder.build().unwrap_err().kind(), ErrorKind::Invalid);
    }
}

fn stepping_can_be_stopped_and_iterated() {
    let (mut life, mut asked_at) = (glider(), Vec::new());
    assert!(life.advance_while(4, |_| true).unwrap());
    let has_arrived = life.advance_while(100, |generation| {
        asked_at.push(generation);
        false
    });
    assert_eq!((has_arrived.unwrap(), asked_at, life.generation()), (false, vec![4], 4));

    assert!(life.iter_generations().take(3).map(|cells| cells.unwrap().generation()).eq([4, 5, 6]));
    assert_eq!(life.generation(), 6);
    assert_eq!(life.advance(u64::MAX).unwrap_err().kind(), ErrorKind::Limit);
}

fn cells_are_read_and_edited() {
    let mut life = glider();
    let before = life.live_cells().unwrap();
    life.set_alive((-9, 9), true).unwrap();
    life.set_alive((1, 0), false).unwrap();
    assert!(before.eq(GLIDER.map(Point::from)));

    let bottom_row = rect(0, 2, 3, 1);
    assert_eq!(life.write_rect(bottom_row, [(5, 5)]).unwrap_err().kind(), ErrorKind::Invalid);
    life.write_rect(bottom_row, [(1, 2)]).unwrap();
    assert_eq!(live(&life), [(2, 1), (1, 2), (-9, 9)].into());
}
