//! Tests that run the real program with no display.

use std::{io::Read, path::Path};

use gigalife::Pattern;
use gigalife_testing::{golly::COLLECTION, patterns::bgolly, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        the_glider_wraps_and_comes_home[Need::Gpu],
        verify_reports_what_it_checked[Need::Gpu],
        engines_fall_back_or_are_refused,
        flags_win_over_the_file,
        flags_win_over_a_scene,
        reports_logs_and_regions,
        a_resumed_search_gives_the_true_start_of_a_cycle_or_none,
        the_card_is_kept_fed[Need::Vulkan],
        bad_requests_are_refused,
        advice_on_rules_and_pictures_names_flags,
        convert_says_what_it_drops,
        pictures,
        a_closed_pipe_ends_quietly,
        shaders_are_valid_wgsl,
        shaders_say_what_a_workgroup_does,
        bench_checks_its_results,
        bench_gives_no_time_for_a_wrong_result,
        bench_checks_gollys_population[Need::Program("install")],
        completions_and_help,
        a_gun_and_a_soup_on_the_gpu[Need::Golly, Need::Gpu],
    ]
}

/// The diehard's last cells vanish at generation 130. A run resumed there or later cannot know when the cycle began.
fn a_resumed_search_gives_the_true_start_of_a_cycle_or_none() {
    for (start, stable_from, words) in
        [(129, Some(130), "130"), (130, None, "130 or earlier"), (500, None, "500 or earlier")]
    {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("run diehard -g {start} --checkpoint state")).ok();
        let text = sandbox.run("run state --until-stable").ok();
        assert!(text.contains(&format!("period 1 from generation {words}\n")), "{text}");
        let result = sandbox.run("run state --until-stable --checkpoint state --json").json();
        assert_eq!([&result["period"], &result["generation"]], [1, start.max(130) + 1]);
        assert_eq!(result.get("stable_from"), Some(&stable_from.into()));
    }
}

fn the_glider_wraps_and_comes_home() {
    let sandbox = Sandbox::new();
    let home = [(3, 1), (3, 2), (3, 3), (2, 3), (1, 2)];
    let board = |shift: usize| -> String {
        let row = |row: usize| {
            (0..10)
                .map(
                    |column| {
                        if home.contains(&((row + 10 - shift) % 10, (column + 10 - shift) % 10)) { '*' } else { '.' }
                    },
                )
                .collect::<String>()
                + "\n"
        };
        (0..10).map(row).collect()
    };
    sandbox.write("glider.cells", board(0));
    for engine in ["gpu", "cpu", "reference"] {
        let printed =
            sandbox.run(&format!("glider.cells --headless --size 10 --engine {engine} -g 40 --every 4 --print")).ok();
        assert_eq!(printed, (0..=10).map(|shift| board(shift % 10)).collect::<Vec<_>>().join("\n"));
    }
}

fn verify_reports_what_it_checked() {
    let sandbox = Sandbox::new();
    let whole = sandbox.run("verify --size 200x99 --json").json();
    assert_eq!(
        (&whole["engine"], &whole["generation"], &whole["cells_checked"], &whole["complete"]),
        (&"gpu".into(), &100.into(), &19800.into(), &true.into())
    );
    assert!(sandbox.run("verify --size 8000 --engine cpu -g 3").ok().contains("of 64,000,000 cells"));
    assert!(sandbox.run("adapters").ok().contains("(default)"));
    sandbox.run("run --size 9 --adapter nonesuch").refused(2, "nonesuch");
}

fn engines_fall_back_or_are_refused() {
    let sandbox = Sandbox::new();
    let without_adapter =
        |arguments: &str| Outcome::from(sandbox.command(arguments).env("WGPU_BACKEND", "noop").output().unwrap());
    let fallback = without_adapter("run --size 16384 --soup 0 -g 0 --json");
    assert!(
        fallback.json()["engine"] == "cpu"
            && fallback.json()["adapter"].is_null()
            && fallback.err.contains("no GPU adapter")
    );
    // A small, short run does not even look for an adapter.
    let small = without_adapter("run --size 64 --json");
    assert_eq!((&small.json()["engine"], small.err.as_str()), (&"cpu".into(), ""));
    without_adapter("run --size 64 --engine gpu").refused(3, "no GPU adapter");
    assert_eq!(sandbox.run("run glider -g 1 --json").json()["engine"], "sparse");
    sandbox.run("run glider --engine cpu").refused(2, "bounded grid");
    if cfg!(target_os = "linux") {
        let bare = without_adapter("--size 64");
        assert!(bare.err.contains("no display") && bare.ok().starts_with("generation 100:"));
    }
}

fn flags_win_over_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "#CXRLE Pos=0,0 Gen=40\nx = 3, y = 1, rule = B36/S23:P10,8\n3o!");
    sandbox.write("tube.rle", "x = 3, y = 1, rule = B3/S23:T0,8\n3o!");
    sandbox.write("glider", "o!");
    let cases = [
        ("tube.rle --rule Life", "B3/S23:T0,8", 100),
        ("tube.rle --size 500x8", "B3/S23:T500,8", 100),
        ("tube.rle --topology unbounded", "B3/S23", 100),
        ("tube.rle --rule Life:P9,8", "B3/S23:P9,8", 100),
        ("a.rle -g 2", "B36/S23:P10,8", 42),
        ("a.rle --until 45 --rule Life", "B3/S23:P10,8", 45),
        ("a.rle --size 20", "B36/S23:P20,20", 140),
        ("a.rle --topology torus", "B36/S23:T10,8", 140),
        ("a.rle --topology unbounded", "B36/S23", 140),
        ("a.rle --rule B2/S:K12*,6 --size 12x6", "B2/S:K12*,6", 140),
        ("--size 7x5 --topology bounded", "B3/S23:P7,5", 100),
        ("xq4_153", "B3/S23", 100),
    ];
    for (arguments, rule, generation) in cases {
        let result = sandbox.run(&format!("run {arguments} --engine sparse --json")).json();
        assert_eq!(
            (result["rule"].as_str(), result["generation"].as_u64()),
            (Some(rule), Some(generation)),
            "{arguments}"
        );
    }
    assert_eq!(sandbox.run("run glider -g 0 --print").ok(), "*\n");
    assert_eq!(
        sandbox.run_with_input("run - --rule Life -g 1 --print", b"x = 3, y = 1, rule = Unheard\n3o!").ok(),
        "*\n*\n*\n"
    );
}

fn flags_win_over_a_scene() {
    let sandbox = Sandbox::new();
    let run = |options: &str| sandbox.run(&format!("run {options} -g 10 --json")).json();
    assert_eq!(run("--scene anneal --engine cpu --threads 1")["rule"], "B4678/S35678:T4096,2560");
    assert_eq!(run("--scene Spacefiller")["rule"], "B3/S23");
    assert_eq!(run("--scene spacefiller --size 99 --engine cpu")["rule"], "B3/S23:T99,99");
    let options = "--size 90x70 --topology bounded --rule B36/S23 --seed 5 --engine cpu";
    assert_eq!(run(&format!("--scene anneal {options}"))["digest"], run(options)["digest"]);
}

fn reports_logs_and_regions() {
    let sandbox = Sandbox::new();
    let lines = sandbox.run("run r-pentomino -g 5 --every 2 --json --log a.csv").ok();
    assert_eq!(lines.lines().count(), 4);
    assert_eq!(sandbox.read("a.csv"), "generation,population\n0,5\n2,7\n4,8\n5,9\n");
    assert_eq!(sandbox.run("run glider -g 4 --region 1,2,4,2 --print").ok(), "..*.\n***.\n");
    assert!(sandbox.run("run glider -g 4 --region -9,3,12,1 -o -").ok().starts_with("#CXRLE Pos=1,3 Gen=4\n#N glider"));
    assert_eq!(sandbox.run("run glider --region 0,0,1,1 -o a.rle --json").json()["population"], 5);
    assert!(sandbox.run("run diehard -g 130 --json").json()["bounds"].is_null());
}

/// The host must queue GPU work ahead, and seldom wait for the queue to empty. The test counts those waits, since
/// unlike the number of submissions they hardly depend on the machine's speed. It needs Vulkan, because software GL
/// does its work during submission and is never waited for.
fn the_card_is_kept_fed() {
    let sandbox = Sandbox::new();
    let stats = |arguments: &str| {
        let outcome = sandbox.run(&format!("run {arguments} --engine gpu --stats"));
        let (_, line) = outcome.err.split_once("stats: ").expect(&outcome.err);
        line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<u64>>()
    };
    for arguments in ["--size 256 -g 2000 --every 1 --log a.csv", "gosper-gun --size 8192 -g 5000"] {
        let [_, waits, tiles, _] = stats(arguments)[..] else { panic!() };
        assert!((1..=40).contains(&waits) && tiles > 200, "{arguments}: {waits} waits, {tiles} tiles");
    }
    sandbox.run("run --size 256 -g 2000 --every 1 --log b.csv --engine cpu").ok();
    assert_eq!(sandbox.read("a.csv"), sandbox.read("b.csv"));
    // This grid is read back in 256 pieces. Saving and snapshotting it must not wait for the GPU once for each piece.
    assert!(stats("--size 64x16384 -g 0 -o a.rle --until-stable")[1] <= 40);
}

fn bad_requests_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.rle", "x = 3, y = 3\nbo$2b?$3o!");
    sandbox.write("late.rle", "#CXRLE Gen=18446744073709551610\no!");
    let cases = [
        ("bad.rle", "bad.rle: line 2, column 6"),
        ("missing.rle", "missing.rle: cannot read"),
        ("glidr", "glider"),
        ("--rule B9", "not 9"),
        ("--size 0", "impossible"),
        ("--size 3000000000", "impossible"),
        ("--size -4", "whole cells"),
        ("--size 2000000000 --engine cpu", "is available"),
        ("--size 2000000000 --engine reference", "is available"),
        ("gosper-gun --size 10", "larger than"),
        ("--soup 1.5", "density"),
        ("--soup NaN", "density"),
        ("--topology unbounded", "bounded grid"),
        ("glider --topology torus", "--size"),
        ("glider --soup 0.5", "cannot be used"),
        ("--scene nothing", "spacefiller"),
        ("glider --scene soup", "cannot be used"),
        ("--scene soup --soup 0.5", "cannot be used"),
        ("--scene spacefiller --seed 2", "no seed"),
        ("--scene guns --topology unbounded --engine sparse", "bounded grid"),
        ("--size 9 --rule B3/S23:T8,8", "conflicts"),
        ("-g 1 --until 2", "cannot be used"),
        ("--json --print", "cannot be used"),
        ("--json -o -", "only one"),
        ("--size 9 --engine cpu --region 0,0,9,9 --print", "off the grid"),
        ("glider -o a.txt", ".rle"),
        ("glider -o a.png --scale 99999", "pixels"),
        ("glider -o a.png --scale 1/0", "above 0"),
        ("glider --threads 0", "threads"),
        ("late.rle --until 5", "before"),
        ("late.rle", "2^64"),
        ("bad.rle --log bad.rle", "overwrite"),
        ("glider -o ./new.rle --checkpoint new.rle", "overwrite"),
    ];
    for (arguments, cause) in cases {
        sandbox.run(&format!("run {arguments}")).refused(2, cause);
    }
    sandbox.run("verify glider --engine reference").refused(2, "itself");
    // These runs would take hours, so the unwritable path has to be refused before the first step.
    for option in ["-o", "--log", "--checkpoint"] {
        sandbox.run(&format!("run gosper-gun -g 999999999999 {option} no/such/a.rle")).refused(3, "no/such/a.rle");
    }
}

fn convert_says_what_it_drops() {
    let (sandbox, original) =
        (Sandbox::new(), "#CXRLE Pos=-7,9 Gen=3\n#N Name\n#C A comment\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n");
    sandbox.write("a.rle", original);
    for step in ["a.rle b.mc.gz", "b.mc.gz c.pbm.zst"] {
        assert_eq!(sandbox.run(&format!("convert {step}")).err, "");
    }
    assert_eq!(sandbox.run("convert c.pbm.zst -").ok(), original);
    sandbox.run("convert a.rle d.cells").refused(0, "cannot hold the rule B36/S23");
    assert_eq!(sandbox.read("d.cells"), "!Name: Name\n!A comment\n.O.\n..O\nOOO\n");
    sandbox.write("bad.rle", "?");
    sandbox.run("convert bad.rle a.rle").refused(2, "line 1");
    assert_eq!(sandbox.read("a.rle"), original);
}

fn pictures() {
    let sandbox = Sandbox::new();
    let png = |arguments: &str| {
        sandbox.run(&format!("run {arguments} --engine sparse -o a.png")).ok();
        let mut decoder =
            png::Decoder::new(std::io::BufReader::new(std::fs::File::open(sandbox.path("a.png")).unwrap()));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        (reader.next_frame(&mut bytes).unwrap().width as usize, bytes.as_chunks::<3>().0.to_vec())
    };
    let colours = [false, true].map(colour_of_cell);
    let colour = |is_alive: bool| colours[usize::from(is_alive)];
    let (width, pixels) = png("glider -g 0 --region 0,0,4,3 --scale 2");
    let expected: Vec<_> = [".*..", "..*.", "***."]
        .iter()
        .flat_map(|row| row.chars().flat_map(|c| [colour(c == '*'); 2]).collect::<Vec<_>>().repeat(2))
        .collect();
    assert_eq!((width, pixels), (8, expected));
    let (width, pixels) = png("glider --size 1000000 -g 8");
    assert_eq!((width, pixels.iter().filter(|&&pixel| pixel != colour(false)).count().min(2)), (1954, 1));
    assert_eq!(png("--size 320 -g 0 --scale 1/16").0, 20);
    let brightness = |density: f64| png(&format!("--size 300 --soup {density} -g 0 --scale 0.01")).1[4][0];
    assert!(
        colour(false)[0] < brightness(0.01) && brightness(0.01) < brightness(0.5) && brightness(1.0) == colour(true)[0]
    );
}

fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for arguments in ["-g 999999999999", "-g 3000 -o a.rle"] {
        let mut child =
            sandbox.command(&format!("run --size 99 --engine cpu --every 1 --print {arguments}")).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.code, outcome.err.as_str()), (Some(0), ""));
    }
    assert!(sandbox.read("a.rle").contains("Gen=3000"));
}

fn shaders_are_valid_wgsl() {
    use wgpu::naga::{front::wgsl, valid};
    for arguments in [
        "0",
        "64",
        "32 --rule B02a/S1:P999,99 --no-skip",
        "16 --rule B36/S23:C50,50 --shape 3",
        "32 --size 9x900",
        "32 --size 9",
        "32 --vendor nvidia --rule B3/S2-i34q",
    ] {
        let source = Sandbox::new().run(&format!("shader --subgroup-size {arguments}")).ok();
        let module = wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module).unwrap();
        assert_eq!(source.contains("subgroupShuffle"), !["0", "32 --size 9"].contains(&arguments));
    }
}

fn shaders_say_what_a_workgroup_does() {
    let sandbox = Sandbox::new();
    for (vendor, lanes) in [("nvidia", 32), ("amd", 64), ("intel", 16), ("Apple", 32)] {
        let json = sandbox.run(&format!("shader --vendor {vendor} --json")).json();
        let source = json["source"].as_str().unwrap();
        assert_eq!(source, sandbox.run(&format!("shader --vendor {vendor}")).ok().trim_end());
        let constant = |name: &str| -> u64 {
            let (_, rest) = source.split_once(&format!("const {name} = ")).unwrap();
            rest.split_once('u').unwrap().0.parse().unwrap()
        };
        let kept_cells = 128 * constant("TEXELS") * (lanes * constant("ROWS") - 2 * constant("DEPTH"));
        let found = ["lanes", "kept_cells", "generations"].map(|field| json[field].as_u64().unwrap());
        assert_eq!((found, constant("LANES")), ([lanes, kept_cells, constant("DEPTH")], lanes));
        assert_eq!(source.contains("3-input gates"), vendor == "nvidia");
    }
}

fn bench_checks_its_results() {
    let outcome = Sandbox::new().run("bench --only acorn --json");
    let lines: Vec<serde_json::Value> = outcome.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines[0]["cpu"].is_string()
            && lines[1]["engine"] == "sparse"
            && lines[1..].iter().all(|line| line["correct"] == true)
    );
}

/// The acorn workload runs for 100,000 generations, so flipping a cell at that generation spoils the final result.
fn bench_gives_no_time_for_a_wrong_result() {
    let sandbox = Sandbox::new();
    let bench = |options: &str| {
        let mut command = sandbox.command(&format!("bench --only acorn {options}"));
        // The empty PATH hides Golly, which would only add time.
        Outcome::from(command.env("GIGALIFE_INJECT", "flip:100000").env("PATH", sandbox.path("")).output().unwrap())
    };
    let (json, table) = (bench("--json"), bench(""));
    assert_eq!([json.code, table.code], [Some(1); 2], "{}", json.err);
    let row = json.json();
    assert!(row["engine"] == "sparse" && row["correct"] == false && row["seconds"].is_null(), "{row}");
    assert!(table.out.trim_end().ends_with("WRONG RESULT"), "{}", table.out);
}

/// A script stands in for bgolly, and reports one cell more than the acorn's 633.
fn bench_checks_gollys_population() {
    let sandbox = Sandbox::new();
    sandbox.write("script", "#!/bin/sh\necho 'This is bgolly 0.0'\necho '100,000: 634'\n");
    assert!(sandbox.program("install", "script bgolly").status().unwrap().success());
    let mut command = sandbox.command("bench --only acorn --json");
    let outcome = Outcome::from(command.env("PATH", sandbox.path("")).output().unwrap());
    let row = outcome.json();
    assert!(outcome.code == Some(1) && row["engine"] == "bgolly" && row["correct"] == false, "{}", outcome.out);
}

fn completions_and_help() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("completions bash").ok().contains("--until-stable"));
    assert!(sandbox.run("--help").ok().contains("Examples:"));
}

fn a_gun_and_a_soup_on_the_gpu() {
    let sandbox = Sandbox::new();
    let gun = std::fs::read_to_string(Path::new(COLLECTION).join("Life/Guns/2c5-spaceship-gun-p416.rle")).unwrap();
    sandbox.write("gun.rle", gun.replace("rule = B3/S23", "rule = B3/S23:T1009,997"));
    sandbox.run("run --size 331x257 --seed 5 -g 0 -o soup.rle").ok();
    for (ours, theirs) in [
        (format!("{COLLECTION}/Life/Guns/2c5-spaceship-gun-p416.rle --size 1009x997"), "gun.rle"),
        ("soup.rle".into(), "soup.rle"),
    ] {
        sandbox.run(&format!("run {ours} --engine gpu -g 1000 -o end.rle")).ok();
        let (ours, theirs) =
            (Pattern::open(sandbox.path("end.rle")).unwrap(), bgolly(&sandbox.path(theirs), 1000, "HashLife"));
        assert!(
            ours.population() > 1000
                && ours.topology() == theirs.topology()
                && set(ours.cells()) == set(theirs.cells())
        );
    }
}

/// The library's notes and errors advise on builder methods, such as `keep_states(true)`. The program must name its own
/// flags instead.
fn advice_on_rules_and_pictures_names_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("marks.rle", "x = 4, y = 1, rule = LifeHistory\nABCD!");
    sandbox.write("dark.pgm", "P2 3 1 255 0 40 90");
    for arguments in ["run marks.rle -g 0", "run --place marks.rle@0,0 -g 0"] {
        assert!(sandbox.run(arguments).err.contains("are read: --keep-states keeps them"), "{arguments}");
    }
    sandbox.run("run dark.pgm -g 0").refused(2, "give --invert for a dark drawing, or the --rule of its states");
    sandbox.run("run glider -g 0 -o a.png --scale 99999").refused(2, "use a smaller --scale or --region");

    let marks = gigalife::Simulation::builder().file(sandbox.path("marks.rle")).build().unwrap();
    assert!(marks.notes()[0].ends_with("are read: keep_states(true) keeps them"));
    let dark = Pattern::open(sandbox.path("dark.pgm")).unwrap_err().to_string();
    assert!(dark.ends_with("give invert(true) for a dark drawing, or the rule of its states"), "{dark}");
}
