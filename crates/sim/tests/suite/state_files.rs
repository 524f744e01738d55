//! Saving and loading simulations whose cells have more than two states.

use fastrand::Rng;
use gigalife_sim::{Engine, ErrorKind, Format, Pattern, Rule, Simulation};
use gigalife_testing::{patterns::written, random_rules::rule, *};

pub fn all() -> Vec<Trial> {
    trials![
        states_round_trip,
        two_state_formats_never_drop_states_silently,
        mcell_rules_are_read_whole,
        mcell_tables_run_as_they_are_defined,
        long_ranges_limit_the_grid,
        large_files_stream_with_their_states,
    ]
}

fn random_pattern(rng: &mut Rng, rule: Rule, area: gigalife_sim::Rect) -> Pattern {
    let mut state = 0;
    let cells = cells_of(area).map(|cell| {
        if rng.u8(..3) == 0 {
            state = rng.u16(..rule.states()) as u8 * rng.u8(..2);
        }
        (cell, state)
    });
    Pattern::from_states(rule, cells).unwrap()
}

fn states_round_trip() {
    assert_eq!(Pattern::from_states(rule("/2/3"), [((0, 0), 3)]).unwrap_err().kind(), ErrorKind::Invalid);
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    for round in 0..20 {
        let rule = rule(["/2/3", "345/2/256", "WireWorld", "R2,C30,M1,S3..9,B4..6,NN", "B36/S23"][round % 5]);
        let far = [0, 0, -3_000_000_000_000_000_000][round % 3];
        let topology = if far == 0 && round % 2 == 0 { ":T301,200" } else { "" }.parse().unwrap();
        let area = random_rect(&mut rng, rect(far - 150, -far - 100, 301, 200), 150);
        let pattern = random_pattern(&mut rng, rule, area).with_name("noise");
        let builder = Simulation::builder().pattern(pattern.clone()).topology(topology);
        let simulation = builder.engine(Engine::Reference).build().unwrap();
        for extension in ["rle", "pgm", "mc"] {
            let path = sandbox.path(&format!("a.{extension}{}", ["", ".gz", ".zst", ""][round % 4]));
            assert_eq!(simulation.save(&path).unwrap(), [""; 0]);
            let read = Pattern::open(&path).unwrap();
            assert!(states_of(&read) == states_of(&pattern), "{round} {extension}");
            assert_eq!((read.rule(), read.name()), (Some(rule), Some("noise")));
            assert_eq!(read.topology(), topology.grid().map(|_| topology));
        }
        assert!(written(&pattern, Format::Rle).split(|&byte| byte == b'\n').all(|line| line.len() <= 70));
    }
}

fn two_state_formats_never_drop_states_silently() {
    let brain: Pattern = "x = 2, y = 1, rule = /2/3\nAB!".parse().unwrap();
    let marked: Pattern = "x = 5, y = 1, rule = LifeHistory\nABC.F!".parse().unwrap();
    for format in [Format::Plaintext, Format::Life106, Format::Pbm] {
        assert!(brain.write(Vec::new(), format).unwrap_err().to_string().contains("holds two states"));
        let mut bytes = Vec::new();
        assert!(marked.write(&mut bytes, format).unwrap().iter().any(|note| note.contains("marks")));
        assert_eq!(states_of(&Pattern::read(&bytes[..]).unwrap()), [(0, 0, 1), (2, 0, 1)]);
    }
}

fn mcell_rules_are_read_whole() {
    let history = "#RULE 1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    let unused = "0,".repeat(10);
    let marks = format!(",0,8,8,3,3,8,8,8,8,8,0,{unused}8,8,5,5,8,8,8,8,8,0,{unused}{unused}8,8,8,5,8,8,8,8,8");
    let wireworld = "#RULE 1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,\n#RULE 0,3,1,1,3,3,3,3,3,3";
    for (text, expected, cells) in [
        (include_str!("../../../../tests/cases/longer-table.mcl").into(), "B3/S2345", "AAA\nAAA\nAAA\n"),
        (include_str!("../../../../tests/cases/wireworld-game.mcl").into(), "WireWorld", "BACCCC\n"),
        (format!("#MCell\n#GAME Rules table\n{wireworld}\n#L ABC"), "WireWorld", "ABC\n"),
        ("#MCell\n#GAME Special rules\n#RULE WireWorld\n#L ABC".into(), "WireWorld", "ABC\n"),
        ("#MCell\n#RULE 2,1,0,0,1,0,0,0,0,0,0,0,0,0,1,0,1\n#L A".into(), "B1/S02V", "A\n"),
        (format!("#MCell\n{history}\n#L AB"), "LifeHistory", "AB\n"),
        (format!("#MCell\n{history}{marks}\n#L ABCEH"), "LifeHistory", "ABECD\n"),
    ] {
        let builder = Simulation::builder().input(gigalife_sim::Input::Bytes(text.clone().into())).keep_states(true);
        let pattern = builder.engine(Engine::Reference).build().unwrap().to_pattern().unwrap();
        let states = cells.bytes().filter(u8::is_ascii_uppercase).map(|letter| letter - b'@');
        assert_eq!(pattern.rule(), Some(rule(expected)), "{text}");
        assert!(states_of(&pattern).iter().map(|cell| cell.2).eq(states), "{text}");
    }
}

/// Runs random rule tables in the format of the program MCell. The expected cells come from this test's own
/// cell-by-cell implementation of such tables.
fn mcell_tables_run_as_they_are_defined() {
    let mut rng = Rng::with_seed(7);
    for flags in 0..8 {
        let (is_moore, counts_middle, odd_fire) = (flags & 1 == 0, flags >> 1 & 1, flags >> 2);
        let entries: Vec<u8> = (0..50).map(|at| if at == 0 { 0 } else { rng.u8(..5) }).collect();
        let listed: String = entries.iter().map(|entry| format!(",{entry}")).collect();
        let text =
            format!("#MCell\n#GAME Rules table\n#RULE {},{counts_middle},{odd_fire}{listed}\n#L A", 1 + flags % 2);
        let saved = written(&text.parse().unwrap(), Format::Rle);
        let builder = Simulation::builder().rule(Pattern::read(&saved[..]).unwrap().rule().unwrap()).torus(16, 16);
        let (mut simulation, grid) = (builder.engine(Engine::Cpu).build().unwrap(), rect(-8, -8, 16, 16));
        let before: Vec<u8> = (0..256).map(|_| rng.u8(..2) + rng.u8(..4) * rng.u8(..2)).collect();
        simulation.write_states(grid, &before).unwrap();
        simulation.advance(1).unwrap();
        let next = |(x, y): (i64, i64)| {
            let state = |dx: i64, dy: i64| before[((y + dy).rem_euclid(16) * 16 + (x + dx).rem_euclid(16)) as usize];
            let counted = cells_of(rect(-1, -1, 3, 3))
                .filter(|&(dx, dy)| if (dx, dy) == (0, 0) { counts_middle == 1 } else { is_moore || dx * dy == 0 });
            let firing = counted.filter(|&(dx, dy)| state(dx, dy) == 1 || odd_fire == 1 && state(dx, dy) == 3);
            entries[10 * usize::from(state(0, 0)) + firing.count()]
        };
        assert_eq!(simulation.read_states(grid).unwrap(), cells_of(rect(0, 0, 16, 16)).map(next).collect::<Vec<_>>());
    }
}

fn long_ranges_limit_the_grid() {
    let bosco = "R5,C0,M1,S34..58,B34..45,NM";
    for (grid, widened) in [(":T4,80", ":T10,80"), (":P9", ":P10,10"), (":P0,80", ":P10,80")] {
        let pattern: Pattern = format!("x = 1, y = 1, rule = {bosco}{grid}\no!").parse().unwrap();
        assert!(pattern.topology() == widened.parse().ok() && pattern.notes()[0].contains("twice"), "{grid}");
    }
    let on = |grid: &str| Simulation::builder().rule(rule(bosco)).topology(grid.parse().unwrap()).engine(Engine::Cpu);
    for grid in [":K40*,40", ":T40+1,40", ":C40,40", ":S40"] {
        assert!(on(grid).build().unwrap_err().to_string().contains("range above 1"), "{grid}");
    }
    let custom = rule(&format!("R60,C0,S2,B3,N@{}", "5".repeat(3660)));
    let rle = written(&Pattern::from_states(custom, [((0, 0), 1)]).unwrap(), Format::Rle);
    assert_eq!(Pattern::read(&rle[..]).unwrap().rule(), Some(custom));
    for grid in [":T8,8", ":T0,40", ":P40,0"] {
        let mut narrow = on(grid).engine(Engine::Sparse).build().unwrap();
        narrow.set_state((2, 3), 1).unwrap();
        let pattern = narrow.to_pattern().unwrap();
        for format in [Format::Pgm, Format::Rle] {
            assert_eq!(Pattern::read(&written(&pattern, format)[..]).unwrap().topology(), grid.parse().ok());
        }
        for format in [Format::Macrocell, Format::Life106] {
            assert!(pattern.write(Vec::new(), format).unwrap()[0].contains("made 10 cells"), "{grid}");
        }
    }
}

/// The files' headers declare patterns so large that the loader passes their cells to the engine in several batches.
/// The states must be the same as when a file is read whole.
fn large_files_stream_with_their_states() {
    let sandbox = Sandbox::new();
    let body = format!("{}64$\n", "ABC61.".repeat(70)).repeat(70);
    for (rule, tail, per_tile) in
        [("/2/4", "", 3), ("/2/4:T9000,9000", "", 3), ("LifeHistory", "", 2), ("LifeHistory", "F", 3)]
    {
        sandbox.write("a.rle", format!("#CXRLE Pos=-4480,-4480\nx = 8900, y = 8900, rule = {rule}\n{body}{tail}!"));
        let streamed = Simulation::builder().file(sandbox.path("a.rle")).engine(Engine::Sparse).build().unwrap();
        let (streamed, whole) = (streamed.to_pattern().unwrap(), Pattern::open(sandbox.path("a.rle")).unwrap());
        assert_eq!(streamed.states().count(), 4900 * per_tile + tail.len(), "{rule}");
        assert!(states_of(&streamed) == states_of(&whole) && streamed.rule() == whole.rule(), "{rule}");
    }
}
