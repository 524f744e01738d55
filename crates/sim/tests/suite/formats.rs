//! Saving a simulation in each format, and streaming large files into one.

use fastrand::Rng;
use gigalife_sim::{Engine, ErrorKind, Format, Pattern, Simulation};
use gigalife_testing::{
    files::{GLIDER, two_long_rows},
    patterns::written,
    random_rules::random_rule,
    *,
};

pub fn all() -> Vec<Trial> {
    trials![
        every_format_round_trips,
        large_files_stream_into_the_engine,
        any_amount_of_comments_reads_back,
        what_is_written_streams_back_on_the_plane_too,
        apgcodes,
        placement_on_a_grid,
        rows_that_golly_would_split_get_a_note,
        a_small_memory_limit_saves_the_same_cells,
        a_tree_with_too_many_tiles_to_list_is_refused,
        trees_and_strips_write_the_same_cells,
    ]
}

fn every_format_round_trips() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    for round in 0..24 {
        let far = [0, 1_000_000_000_000, -3_000_000_000_000_000_000][round % 3];
        let topology = if far == 0 && round % 2 == 0 { ":K301*,200" } else { "" }.parse().unwrap();
        let area = random_rect(&mut rng, rect(far - 150, -far - 100, 301, 200), 200);
        let cells = if round < 2 { CellSet::new() } else { random_cells(&mut rng, area) };
        let pattern = Pattern::from_cells(cells)
            .unwrap()
            .with_name("Näme\n3o!")
            .with_comment("one\r**")
            .with_comment("gigalife format 9");
        let builder = Simulation::builder()
            .pattern(pattern)
            .topology(topology)
            .rule(random_rule(&mut rng, round).parse().unwrap());
        let mut simulation = builder.engine(Engine::Sparse).build().unwrap();
        simulation.advance(3).unwrap();
        for extension in ["rle", "cells", "lif", "mc", "pbm"] {
            let path = sandbox.path(&format!("a.{extension}{}", ["", ".gz", ".zst", ""][round % 4]));
            let notes = simulation.save(&path).unwrap().join(" ");
            let read = Pattern::open(&path).unwrap();
            assert!(read.notes().is_empty(), "{:?}", read.notes());
            assert_eq!(read.name(), Some("Näme 3o!"), "{extension}");
            assert_eq!(
                read.comments().iter().map(|line| line.trim()).collect::<Vec<_>>(),
                ["one", "**", "gigalife format 9"],
                "{extension}"
            );
            assert_eq!(notes.contains("generation"), read.generation() != 3, "{extension}");
            if extension == "cells" {
                assert!(notes.contains("rule") && notes.contains("position"));
                assert_eq!(at_origin(&set(read.cells())), at_origin(&live(&simulation)));
            } else {
                assert_eq!(
                    (set(read.cells()), read.rule()),
                    (live(&simulation), Some(simulation.rule())),
                    "{extension}"
                );
                assert_eq!(read.topology(), topology.grid().map(|_| topology));
            }
        }
    }
    let spread = Pattern::from_cells([
        (-4_000_000_000_000_000_000, 4_000_000_000_000_000_000),
        (4_000_000_000_000_000_000, -4_000_000_000_000_000_000),
    ])
    .unwrap();
    for format in [Format::Rle, Format::Life106, Format::Macrocell] {
        assert_eq!(
            set(Pattern::read(&written(&spread, format)[..]).unwrap().cells()),
            set(spread.cells()),
            "{format:?}"
        );
    }
    let impostor = Pattern::default().with_comment("gigalife\tformat 1 digest 0 check 0");
    assert_eq!(Pattern::read(&written(&impostor, Format::Rle)[..]).unwrap().comments().len(), 1);
    let corners = Pattern::from_cells([(0, 0), (9_999, 9_999)]).unwrap();
    assert_eq!(set(Pattern::read(&written(&corners, Format::Plaintext)[..]).unwrap().cells()), set(corners.cells()));
    for format in [Format::Plaintext, Format::Pbm] {
        assert_eq!(spread.write(Vec::new(), format).unwrap_err().kind(), ErrorKind::Limit);
    }
}

fn large_files_stream_into_the_engine() {
    let sandbox = Sandbox::new();
    let original = Simulation::builder().torus(16_001, 9_003).soup(0.0005, 1).engine(Engine::Cpu).build().unwrap();
    for name in ["a.pbm", "a.rle", "a.mc"] {
        original.save(sandbox.path(name)).unwrap();
        let loaded = Simulation::builder().file(sandbox.path(name)).engine(Engine::Cpu).build().unwrap();
        assert_eq!(loaded.summary().unwrap(), original.summary().unwrap(), "{name}");
    }
    sandbox.write("liar.rle", "x = 9000, y = 9000, rule = B3/S23:T9000,9000\no9000bo!");
    assert!(
        Simulation::builder()
            .file(sandbox.path("liar.rle"))
            .engine(Engine::Cpu)
            .build()
            .unwrap_err()
            .to_string()
            .contains("outside")
    );
}

fn any_amount_of_comments_reads_back() {
    let glider = Pattern::from_cells(GLIDER).unwrap();
    let long = glider.clone().with_comment("a".repeat(17_000_000));
    let read = Pattern::read(&written(&long, Format::Pbm)[..]).unwrap();
    assert_eq!((set(read.cells()), read.comments().concat().len()), (GLIDER.into(), 17_000_000));

    let mut bytes = Vec::new();
    let notes = glider.with_comment("\n".repeat(2_100_000)).write(&mut bytes, Format::Rle).unwrap();
    assert!(notes[0].contains("the rest are dropped"));
    let read = Pattern::read(&bytes[..]).unwrap();
    assert_eq!((set(read.cells()), read.comments().len()), (GLIDER.into(), 1_990_000));
}

fn what_is_written_streams_back_on_the_plane_too() {
    // The loader hands cells to the engine in batches of 64×64 squares. These cells lie one to a square, and are too
    // many for one batch.
    let (sandbox, cells) = (Sandbox::new(), (0..34_000).map(|n| (n % 200 * 64 - 6400, n / 200 * 64 - 5440)));
    let load = |name: &str| Simulation::builder().file(sandbox.path(name)).engine(Engine::Sparse);
    let pattern = Pattern::from_cells(cells).unwrap().with_name("dots");
    for topology in ["", ":P12800,10880"] {
        let builder = Simulation::builder().pattern(pattern.clone()).rule("highlife".parse().unwrap());
        let original = builder.topology(topology.parse().unwrap()).engine(Engine::Sparse).build().unwrap();
        for name in ["a.rle", "a.lif", "a.mc", "a.pbm"] {
            original.save(sandbox.path(name)).unwrap();
            let loaded = load(name).build().unwrap();
            assert_eq!(loaded.summary().unwrap(), original.summary().unwrap(), "{name}");
            assert_eq!((loaded.rule(), loaded.topology()), (original.rule(), original.topology()), "{name}");
        }
    }
    // The file's last bytes are damaged. Getting a memory error, and not a syntax error, proves that the loader gave
    // cells to the engine before it had read the whole file.
    for format in [Format::Rle, Format::Life106] {
        let mut bytes = written(&pattern, format);
        bytes.splice(bytes.len() - 2.., *b"?");
        sandbox.write("damaged", bytes);
        assert!(load("damaged").memory_limit(10_000).build().unwrap_err().to_string().contains("memory limit"));
    }
    for (header, rule) in [
        ("x = 9000, y = 9000", "B36/S23:T9001,9001"),
        ("x = 9000, y = 9000, rule = Life:T9000,9000", "B3/S23:T9000,9000"),
    ] {
        sandbox.write("late.rle", format!("#CXRLE Pos=-4500,-4500\n{header}\no\n#r 23/36:T9001,9001\n#C late\nbo!"));
        let late = load("late.rle").build().unwrap();
        assert_eq!(format!("{}{}", late.rule(), late.topology()), rule);
        assert_eq!(live(&late), [(-4500, -4500), (-4498, -4500)].into());
    }
    sandbox.write("run.rle", "999999999999999o!");
    assert!(load("run.rle").build().unwrap_err().to_string().contains("the pattern needs"));
}

fn apgcodes() {
    let codes = [
        ("xs4_33", 1, 4),
        ("xp2_7", 2, 3),
        ("xq4_153", 4, 5),
        ("xq4_6frc", 4, 12),
        ("xp15_4r4z4r4", 15, 12),
        ("xp30_w33z8kqrqk8zzzx33", 30, 24),
        ("xs31_0ca178b96z69d1d96", 1, 31),
        ("xs8_33y133", 1, 8),
    ];
    for (code, period, population) in codes {
        let mut simulation = Simulation::builder().pattern(code.parse().unwrap()).build().unwrap();
        let start = at_origin(&live(&simulation));
        simulation.advance(period).unwrap();
        assert_eq!((start.len(), at_origin(&live(&simulation))), (population, start), "{code}");
    }
    assert_eq!("xs8_33y133".parse::<Pattern>().unwrap().bounds(), Some(rect(0, 0, 9, 2)));
}

fn placement_on_a_grid() {
    let place =
        |text: &str| Simulation::builder().pattern(text.parse().unwrap()).torus(10, 8).engine(Engine::Cpu).build();
    assert_eq!(live(&place("O...\n....\n....\n....\n").unwrap()), [(-2, -2)].into());
    assert_eq!(live(&place("3o!").unwrap()), [(-1, 0), (0, 0), (1, 0)].into());
    let moved = place("#CXRLE Pos=4,0\nx = 2, y = 1\n2o!").unwrap();
    assert!(live(&moved) == [(-1, 0), (0, 0)].into() && moved.notes()[0].contains("centred"));
    assert!(place("x = 1, y = 1\n11o!").unwrap_err().to_string().contains("larger than"));
}

fn rows_that_golly_would_split_get_a_note() {
    for (width, is_noted) in [(20_000, false), (20_001, true)] {
        let notes =
            Pattern::from_cells([(0, 0), (width - 1, 0)]).unwrap().write(Vec::new(), Format::Plaintext).unwrap();
        assert_eq!(notes.iter().any(|note| note.contains("Golly splits")), is_noted);
    }
}

/// Under a small memory limit, the file writers must handle long rows a piece at a time, and the macrocell writer must
/// drop its table of nodes already written. The saved cells must be the same as with no limit.
fn a_small_memory_limit_saves_the_same_cells() {
    let sandbox = Sandbox::new();
    let mut rng = Rng::with_seed(2);
    let noise: String = (0..40_000).map(|_| rng.choice(["A", "B", ".", "C", "9."]).unwrap()).collect();
    for (text, names) in [
        (two_long_rows("/2/4", &noise, 25), &["a.rle", "a.mc"][..]),
        (two_long_rows("Life", "o2bo99b", 9000), &["a.rle", "a.lif", "a.mc", "a.pbm"]),
    ] {
        sandbox.write("in.rle", text);
        let load = |name: &str| Simulation::builder().file(sandbox.path(name)).engine(Engine::Sparse);
        let original = load("in.rle").build().unwrap();
        let limited = load("in.rle").memory_limit(16 << 20).build().unwrap();
        for name in names {
            limited.save(sandbox.path(name)).unwrap();
            assert_eq!(load(name).build().unwrap().summary().unwrap(), original.summary().unwrap(), "{name}");
        }
    }
}

fn a_tree_with_too_many_tiles_to_list_is_refused() {
    let sandbox = Sandbox::new();
    let tree = (4..=15).fold("[M2]\n*$\n".to_owned(), |text, level| {
        let (child, other) = (level - 3, if level > 6 { level - 3 } else { 0 });
        format!("{text}{level} {child} {other} {other} {other}\n")
    });
    sandbox.write("a.mc", tree);
    let load = || Simulation::builder().file(sandbox.path("a.mc")).engine(Engine::HashLife);
    let limited = load().memory_limit(1 << 20).build().unwrap();
    let error = limited.save(sandbox.path("a.rle")).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("memory limit"), "{error}");
    limited.save(sandbox.path("b.mc")).unwrap();
    assert_eq!(Pattern::open(sandbox.path("b.mc")).unwrap().population(), 1 << 18);
}

fn trees_and_strips_write_the_same_cells() {
    let (mut rng, sandbox) = (Rng::with_seed(1), Sandbox::new());
    for reach in [3, 40, 70, 300, 1 << 40, 4_000_000_000_000_000_000] {
        let everywhere = rect(-reach, -reach, 2 * reach as u64 + 1, 2 * reach as u64 + 1);
        let mut cells: CellSet = [(-reach, -reach), (reach, reach)].into();
        for _ in 0..4 {
            let patch = random_rect(&mut rng, everywhere, 90);
            cells.extend(random_cells(&mut rng, patch));
        }
        for writer in [Engine::HashLife, Engine::Sparse] {
            Simulation::builder()
                .cells(cells.clone())
                .engine(writer)
                .build()
                .unwrap()
                .save(sandbox.path("a.mc"))
                .unwrap();
            for reader in [Engine::HashLife, Engine::Sparse] {
                assert_eq!(live(&load(&sandbox, "a.mc", reader)), cells, "from {writer} to {reader}");
            }
            let (pattern, mut rle) = (Pattern::open(sandbox.path("a.mc")).unwrap(), Vec::new());
            assert_eq!((set(pattern.cells()), pattern.population()), (cells.clone(), cells.len() as u64));
            assert_eq!(pattern.bounds(), Some(everywhere));
            if reach < 1 << 50 {
                pattern.write(&mut rle, Format::Rle).unwrap();
                assert_eq!(set(Pattern::read(&rle[..]).unwrap().cells()), cells);
            }
        }
    }
}
