//! Files whose cells have more than two states.

use fastrand::Rng;
use gigalife::{Builder, Engine, ErrorKind, Format, Pattern, Rule, Simulation};
use libtest_mimic::Trial;

use crate::{formats::written, general_rules::rule, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        rle_is_written_as_golly_writes_it,
        states_round_trip,
        a_state_that_the_rule_lacks_is_placed,
        the_rule_option_decides_which_states_exist,
        two_state_formats_never_drop_states_silently,
        a_two_state_output_is_refused_before_the_run,
        printed_states_are_letters,
        mcell_is_placed_as_in_golly,
        mcell_rules_are_read_whole,
        the_rule_option_replaces_an_unknown_mcell_game,
        mcell_tables_run_as_they_are_defined,
        bad_mcell_is_an_error_with_its_place,
        long_ranges_limit_the_grid,
        a_damaged_pgm_is_refused,
        checkpoints_have_the_lowest_version_that_holds_them,
        marks_are_kept_when_asked_for_or_needed,
        every_format_with_states_keeps_marks,
        large_files_stream_with_their_states,
        mutated_files_never_panic,
    ]
}

/// The expected RLE is what bgolly writes for the same input.
fn rle_is_written_as_golly_writes_it() {
    let pattern: Pattern = "x = 7, y = 4, rule = B2/S/256\nAoX2pAbqA3$2.3yOB!".parse().unwrap();
    assert_eq!(states_of(&pattern)[..4], [(0, 0, 1), (1, 0, 1), (2, 0, 24), (3, 0, 25)]);
    assert_eq!(states_of(&pattern)[5..7], [(6, 0, 49), (2, 3, 255)]);
    assert_eq!(written(&pattern, Format::Rle), b"x = 7, y = 4, rule = /2/256\n2AX2pA.qA3$2.3yOB!\n");
    let two: Pattern = "x = 3, y = 1, rule = R2,C0,M1,S2..3,B3..3,NM\nA.A!".parse().unwrap();
    assert!(written(&two, Format::Rle).ends_with(b"\nobo!\n"));
}

fn random_pattern(rng: &mut Rng, rule: Rule, area: gigalife::Rect) -> Pattern {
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

fn a_state_that_the_rule_lacks_is_placed() {
    for (text, place, cause) in [
        ("x = 3, y = 2, rule = /2/3\nAB$\nBC!", (3, 2), "/2/3 has no state 3"),
        ("x = 3, y = 2, rule = WireWorld\nABC$\n2DE!", (3, 2), "WireWorld has no state 4"),
        ("x = 3, y = 2, rule = /2/256\nyOyP!", (2, 4), "no state 256"),
        ("x = 3, y = 2, rule = WireWorld\nyP!", (2, 2), "256"),
        ("x = 3, y = 1, rule = LifeHistory\nAGF!", (2, 2), "LifeHistory has no state 7"),
        ("x = 3, y = 1, rule = /2/3\nAZ!", (2, 2), "a state from A"),
        ("P5 2 2 3\n\0\x01\x01\x02", (2, 2), "B3/S23 has no state 2"),
    ] {
        let error = text.parse::<Pattern>().map(drop).expect_err(text);
        assert!(error.line_and_column() == Some(place) && error.to_string().contains(cause), "{text:?}: {error}");
    }
    assert_eq!("x = 1, y = 1, rule = /2/3\n999999999999B!".parse::<Pattern>().unwrap_err().kind(), ErrorKind::Limit);
}

fn the_rule_option_decides_which_states_exist() {
    let sandbox = Sandbox::new();
    for header in ["", ", rule = Life", ", rule = /2/3", ", rule = Unheard-of", ", rule = JvN29"] {
        sandbox.write("a.rle", format!("x = 3, y = 1{header}\nABC!"));
        assert_eq!(sandbox.run("run a.rle --rule WireWorld -g 0 --print").ok(), "ABC\n", "{header}");
        sandbox.run("run a.rle --rule 3/2/3").refused(2, "line 2, column 3: the rule 3/2/3 has no state 3");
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

fn a_two_state_output_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.run("run --rule /2/3 --size 8 --engine cpu -g 2^60 -o a.pbm").refused(2, "use .rle, .mc or .pgm");
}

fn printed_states_are_letters() {
    let sandbox = Sandbox::new();
    let printed = |rle: &str| sandbox.run_with_input("run - -g 0 --print", rle.as_bytes()).ok();
    assert_eq!(printed("x = 0, y = 0, rule = /2/25\nA.X$.B!"), "A.X\n.B.\n");
    assert_eq!(printed("x = 0, y = 0, rule = /2/26\nA.pA$.B!"), " A .pA\n . B .\n");
}

/// The expected positions are those that bgolly gives for the same file.
fn mcell_is_placed_as_in_golly() {
    let text =
        "#MCell 4.00\n#GAME Generations\n#RULE 345/2/30\n#BOARD 10x7\n#WRAP 1\n#D a note\n#L A.aA$\n#L 2\n#L B\n";
    let pattern: Pattern = text.parse().unwrap();
    assert_eq!(states_of(&pattern), [(-1, 0, 1), (1, 0, 25), (-1, 1, 2), (0, 1, 2)]);
    assert_eq!((pattern.rule(), pattern.topology()), (Some(rule("345/2/30")), ":T10,7".parse().ok()));
    assert_eq!(pattern.comments(), ["a note"]);

    let wire: Pattern = "#MCell\n#GOLLY WireWorld\n#RULE 1,0,0,0,0,0,0\n#L .CD".parse().unwrap();
    assert_eq!((states_of(&wire), wire.topology()), (vec![(1, 0, 3), (2, 0, 1)], None));
    assert!(wire.notes()[0].contains("read as state 1"));
    let life: Pattern = "#MCell\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1\n#BOARD 4x4\n#L 3A".parse().unwrap();
    assert_eq!((life.rule(), life.topology()), (Some(Rule::life()), ":P4,4".parse().ok()));
}

fn mcell_rules_are_read_whole() {
    let history = "#RULE 1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    let unused = "0,".repeat(10);
    let marks = format!(",0,8,8,3,3,8,8,8,8,8,0,{unused}8,8,5,5,8,8,8,8,8,0,{unused}{unused}8,8,8,5,8,8,8,8,8");
    let wireworld = "#RULE 1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,\n#RULE 0,3,1,1,3,3,3,3,3,3";
    for (text, expected, cells) in [
        (include_str!("../cases/longer-table.mcl").into(), "B3/S2345", "AAA\nAAA\nAAA\n"),
        (include_str!("../cases/wireworld-game.mcl").into(), "WireWorld", "BACCCC\n"),
        (format!("#MCell\n#GAME Rules table\n{wireworld}\n#L ABC"), "WireWorld", "ABC\n"),
        ("#MCell\n#GAME Special rules\n#RULE WireWorld\n#L ABC".into(), "WireWorld", "ABC\n"),
        ("#MCell\n#RULE 2,1,0,0,1,0,0,0,0,0,0,0,0,0,1,0,1\n#L A".into(), "B1/S02V", "A\n"),
        (format!("#MCell\n{history}\n#L AB"), "LifeHistory", "AB\n"),
        (format!("#MCell\n{history}{marks}\n#L ABCEH"), "LifeHistory", "ABECD\n"),
    ] {
        let builder = Simulation::builder().input(gigalife::Input::Bytes(text.clone().into())).keep_states(true);
        let pattern = builder.engine(Engine::Reference).build().unwrap().to_pattern().unwrap();
        let states = cells.bytes().filter(u8::is_ascii_uppercase).map(|letter| letter - b'@');
        assert_eq!(pattern.rule(), Some(rule(expected)), "{text}");
        assert!(states_of(&pattern).iter().map(|cell| cell.2).eq(states), "{text}");
    }
}

fn the_rule_option_replaces_an_unknown_mcell_game() {
    let unknown = b"#MCell\n#GAME Margolus\n#RULE MS,D0\n#L 3A";
    assert_eq!(Sandbox::new().run_with_input("run - --rule Life -g 0 --print", unknown).ok(), "***\n");
}

/// The expected cells come from applying each table here, a cell at a time, as MCell defines it.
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

fn bad_mcell_is_an_error_with_its_place() {
    for (text, place, cause) in [
        ("#MCell\n#RULE 1,0,0,3,3,3,3,2\n#L A", (2, 1), "changes empty space"),
        ("#MCell\n#GAME Rules table\n#RULE 23/3\n#L A", (3, 1), "expected a table"),
        ("#MCell\n#GAME 1-D totalistic\n#RULE R2,C0,M1,S2,B2\n#L A", (3, 1), "game '1-D totalistic'"),
        ("#MCell\n#GAME Margolus\n#L A", (2, 1), "needs a #RULE"),
        ("#MCell\n#BOARD 10\n#L A", (2, 1), "200x100"),
        ("#MCell\n#L A\n#L 2A?", (3, 6), "'?'"),
        ("#MCell\n#L A\nAAA", (3, 1), "#L"),
        ("#MCell\n#L A\n#WRAP 1", (3, 1), "above the cells"),
    ] {
        let error = text.parse::<Pattern>().map(drop).expect_err(text);
        assert!(error.line_and_column() == Some(place) && error.to_string().contains(cause), "{text:?}: {error}");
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

fn a_damaged_pgm_is_refused() {
    let whole = written(&"x = 3, y = 1, rule = /2/4\nABC!".parse().unwrap(), Format::Pgm);
    assert!(whole.starts_with(b"P5\n") && whole.ends_with(b"\n3 1\n3\n\x01\x02\x03"));
    let cut = &whole[..whole.len() - 1];
    for (bytes, cause) in [
        (cut.to_vec(), "ends in row 1"),
        ([cut, &[2]].concat(), "digest"),
        ([&whole[..], &[0]].concat(), "past its last row"),
        (b"P5 1 1 65536\n\0\0".to_vec(), "from 1 to 65535"),
        (String::from_utf8_lossy(&whole).replace("format 2", "format 3").into(), "version 3"),
    ] {
        let error = Pattern::read(&bytes[..]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

fn checkpoints_have_the_lowest_version_that_holds_them() {
    let sandbox = Sandbox::new();
    sandbox.write("plane.rle", "x = 4, y = 2, rule = /2/3\n.2A$A2BA!");
    for (index, (universe, start, seal)) in [
        ("--size 40 --rule HighLife --engine cpu", "P4", "format 1 digest"),
        ("--size 40 --rule 345/2/4 --engine cpu", "P5", "format 2 digest"),
        ("--size 40 --rule R2,C0,M1,S6..11,B7..9,NM --engine cpu", "P5", "format 2 digest"),
        ("--size 40 --rule LifeHistory --keep-states --engine cpu", "P5", "format 2 digest"),
        ("plane.rle --engine sparse", "#CXRLE", "format 2 digest"),
        ("plane.rle --engine hashlife", "[M2]", "format 2 tree"),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.run(&format!("run {universe} -g 7 --checkpoint {index}")).ok();
        let text = String::from_utf8_lossy(&std::fs::read(sandbox.path(&index.to_string())).unwrap()).into_owned();
        assert!(text.starts_with(start) && text.contains(seal), "{universe}");
        let resumed = sandbox.run(&format!("run {index} --until 20 --engine sparse --checkpoint {index} -o a.pgm"));
        assert!(resumed.code == Some(0) && !resumed.err.contains("kept as"), "{}", resumed.err);
        sandbox.run(&format!("run {universe} -g 20 -o b.pgm")).ok();
        assert!(std::fs::read(sandbox.path("a.pgm")).unwrap() == std::fs::read(sandbox.path("b.pgm")).unwrap());
    }
    let soup = |text: &str| Simulation::builder().torus(70, 9).soup(0.4, 3).rule(rule(text)).engine(Engine::Cpu);
    assert_eq!(soup("345/2/4").build().unwrap().census().unwrap(), soup("Life").build().unwrap().census().unwrap());
}

fn marks_are_kept_when_asked_for_or_needed() {
    let sandbox = Sandbox::new();
    sandbox.write("marks.rle", "x = 4, y = 1, rule = LifeHistory\nABCD!");
    sandbox.write("wall.rle", "x = 6, y = 1, rule = LifeHistory\nABCD.F!");
    sandbox.write("plain.rle", "x = 3, y = 1, rule = B3/S23\nobo!");
    for (option, rule) in [("", "B3/S23"), ("-o a.cells", "B3/S23"), ("--keep-states", "LifeHistory")] {
        let outcome = sandbox.run(&format!("run marks.rle -g 0 --json {option}"));
        assert_eq!(outcome.json()["rule"], rule);
        assert_eq!(outcome.err.contains("marks are left out"), rule == "B3/S23", "{option}");
    }
    for (arguments, rule, cells) in [
        ("run marks.rle -g 0 -o -", "LifeHistory", "ABCD!"),
        ("run marks.rle --rule LifeSuper -g 0 -o -", "LifeSuper", "ABCD!"),
        ("run marks.rle --rule B3/S23 -g 0 -o -", "B3/S23", "obo!"),
        ("run marks.rle --keep-states --rule HighLife -g 0 -o -", "B36/S23", "obo!"),
        ("run wall.rle -g 0 -o -", "LifeHistory", "ABCD.F!"),
        ("run wall.rle --rule B36/S23History -g 0 -o -", "B36/S23History", "ABCD.F!"),
        ("run wall.rle --rule Life -g 0 -o -", "B3/S23", "obo!"),
        ("run plain.rle --rule LifeHistory -g 0 -o -", "LifeHistory", "A.A!"),
        ("convert marks.rle -", "LifeHistory", "ABCD!"),
    ] {
        let outcome = sandbox.run(arguments);
        assert_eq!(outcome.err.contains("state 6"), arguments.contains("wall.rle --rule Life "), "{arguments}");
        assert!(!outcome.err.contains("marks are left out"), "{arguments}");
        let out = outcome.ok();
        assert!(out.ends_with(&format!("rule = {rule}\n{cells}\n")), "{arguments}: {out}");
    }
    let wall = Pattern::open(sandbox.path("wall.rle")).unwrap();
    assert_eq!((wall.population(), wall.bounds(), wall.states().count()), (2, Some(rect(0, 0, 3, 1)), 5));
    assert_eq!(set(wall.cells()), [(0, 0), (2, 0)].into());
    let states = |builder: Builder| states_of(&builder.build().unwrap().to_pattern().unwrap());
    assert_eq!(states(Simulation::builder().pattern(wall).rule(Rule::life())), [(0, 0, 1), (2, 0, 1)]);
    assert_eq!(states(Simulation::builder().file(sandbox.path("marks.rle")).keep_states(true)).len(), 4);
    assert_eq!(states(Simulation::builder().file(sandbox.path("marks.rle")).rule(rule("LifeSuper"))).len(), 4);
}

/// Keeping LifeHistory's marker states must not change the population, bounds or digest of the result.
fn every_format_with_states_keeps_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("in.rle", "x = 6, y = 3, rule = LifeHistory\n.A2.BC$2.A.D$3A.E!");
    let plain = sandbox.run("run in.rle -g 3 --json").json();
    for name in ["a.rle", "a.rle.gz", "a.mc", "a.pgm", "a.npy", "a.png"] {
        let marked = sandbox.run(&format!("run in.rle -g 3 --keep-states --json -o {name}")).json();
        assert!(["population", "bounds", "digest"].iter().all(|&field| marked[field] == plain[field]), "{name}");
        // The expected cells are those that bgolly gives for the same file.
        let read = sandbox.run(&format!("run {name} --rule LifeHistory --keep-states -g 0 -o -")).ok();
        assert!(read.ends_with("\n.B2.BD$B.2BD$2BABD$.B!\n"), "{name}: {read}");
    }
}

/// These files declare a size that is too large to read whole, and have more tiles than the loader's batch holds.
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

/// Set `GIGALIFE_FUZZ_ROUNDS` to fuzz for longer.
fn mutated_files_never_panic() {
    let mut rng = Rng::with_seed(3);
    let noise: Pattern =
        "#CXRLE Pos=-5,-4\nx = 12, y = 9, rule = 345/2/60\n3A.pB2qK$X5.2C3$2B3pA.qA4$.9D!".parse().unwrap();
    let inline = format!("x = 3, y = 1, rule = Drift:T9,9\nABA!\n{}", crate::rule_lookup::drift("Drift", 2));
    let mut samples = vec![written(&inline.parse().unwrap(), Format::Pgm), inline.into()];
    samples.extend([Format::Rle, Format::Pgm, Format::Macrocell].map(|format| written(&noise, format)));
    samples.extend(
        [
            "#MCell 4\n#RULE 345/2/60\n#BOARD 20x10\n#WRAP 1\n#D text\n#L 3A.aB2$\n#L bC12.D\n",
            "x = 9, y = 2, rule = LifeSuper:P20,20\nABCDEF$2pA3X!",
            "P5\n# rule /2/256\n3 2\n255\nabcdef",
        ]
        .map(Vec::from),
    );
    let rounds = fuzz_rounds(6000);
    let mut accepted = 0;
    for round in 0..rounds {
        let Ok(pattern) = Pattern::read(&mutated(&mut rng, &samples[round % samples.len()])[..]) else { continue };
        accepted += 1;
        let mut rle = Vec::new();
        if pattern.write(&mut rle, Format::Rle).is_ok() {
            assert_eq!(Pattern::read(&rle[..]).unwrap().population(), pattern.population());
        }
    }
    assert!(accepted > rounds / 20 && accepted < rounds);
}
