//! Tests that compare gigalife with Golly, cell for cell.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use gigalife_sim::{Engine, Pattern, Rule, Simulation, Topology};
use gigalife_testing::{golly::COLLECTION, patterns::bgolly, random_rules::random_rule, *};

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        golly_opens_what_we_write[Need::Golly],
        rle_lands_where_golly_puts_it[Need::Golly],
        the_collection[Need::Golly],
        the_collection_on_the_gpu[Need::Golly, Need::Gpu],
    ];
    for (engine, needs) in [
        (Engine::Gpu, &[Need::Golly, Need::Gpu][..]),
        (Engine::Cpu, &[Need::Golly]),
        (Engine::Sparse, &[Need::Golly]),
        (Engine::Reference, &[Need::Golly]),
    ] {
        all.push(trial(format!("golly::random_rules_on_every_grid::{engine}"), needs, move || {
            random_rules_on_every_grid(engine)
        }));
    }
    all
}

fn same_shape(ours: &Simulation, theirs: Pattern) -> bool {
    let theirs = Simulation::builder().pattern(theirs).topology(Topology::UNBOUNDED).build().unwrap();
    let from_corner = |simulation: &Simulation| {
        let (x, y) = simulation.summary().unwrap().bounds().map_or((0, 0), |bounds| (bounds.x(), bounds.y()));
        simulation.live_cells().unwrap().map(move |cell| (cell.x - x, cell.y - y))
    };
    from_corner(ours).eq(from_corner(&theirs))
}

fn golly_opens_what_we_write() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    for (grid, corner) in [("", (-70, 1000)), ("", (3, -2)), (":T200,90", (-100, -45))] {
        let cells = random_cells(&mut rng, rect(corner.0, corner.1, 140, 70));
        let pattern = Pattern::from_cells(cells.clone())
            .unwrap()
            .with_name("two\nlines")
            .with_comment(format!("3o$3o!\nOOO{}", "o".repeat(30_000)));
        let simulation = Simulation::builder()
            .pattern(pattern)
            .rule("B36/S23".parse().unwrap())
            .topology(grid.parse().unwrap())
            .engine(Engine::Sparse)
            .build()
            .unwrap();
        for name in ["a.rle", "a.rle.gz", "a.lif", "a.mc", "a.cells"] {
            simulation.save(sandbox.path(name)).unwrap();
            let seen = bgolly(&sandbox.path(name), 0, "HashLife");
            if name == "a.cells" {
                assert_eq!(at_origin(&set(seen.cells())), at_origin(&cells));
            } else {
                assert_eq!((set(seen.cells()), seen.rule()), (cells.clone(), Some(simulation.rule())), "{name} {grid}");
                assert_eq!(seen.topology().unwrap_or(Topology::UNBOUNDED), simulation.topology(), "{name}");
            }
        }
    }
}

fn rle_lands_where_golly_puts_it() {
    let sandbox = Sandbox::new();
    for grid in ["", ":T10,8", ":P9,7"] {
        for top in [
            "x = 3, y = 3",
            "x = 4, y = 6",
            "x = 0, y = 0",
            "x = 30, y = 3",
            "#CXRLE Pos=-2,1 Gen=0\nx = 3, y = 3",
            "#C late\n#CXRLE Pos=1,1\nx = 3, y = 3",
        ] {
            sandbox.write("a.rle", format!("{top}, rule = B3/S23{grid}\nbo$2bo$3o!\n"));
            let ours = Simulation::builder().file(sandbox.path("a.rle")).engine(Engine::Sparse).build().unwrap();
            assert_eq!(live(&ours), set(bgolly(&sandbox.path("a.rle"), 0, "HashLife").cells()), "{top} {grid}");
        }
    }
}

fn random_rules_on_every_grid(engine: Engine) {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(7));
    let grids = [
        ":T46,38",
        ":P46,38",
        ":T46+7,38",
        ":T46,38-5",
        ":K46*,38",
        ":K46,38*",
        ":K46*+1,38",
        ":K46,38*+1",
        ":C46,38",
        ":S40",
        "",
    ];
    for family in 0..if engine == Engine::Gpu { 7 } else { 21 } {
        let rule = random_rule(&mut rng, family);
        // The GPU compiles one shader for a rule's twisted grids, and another for each of the other three. To save
        // time, the rules take those three in turn.
        let untwisted = [grids[0], grids[1], ""];
        let is_run = |grid: &&str| match engine {
            Engine::Gpu => !untwisted.contains(grid) || *grid == untwisted[family % 3],
            Engine::Cpu => !grid.is_empty(),
            _ => true,
        };
        for grid in grids.into_iter().filter(is_run) {
            let soup = Simulation::builder()
                .topology(if grid.is_empty() { ":T20" } else { grid }.parse().unwrap())
                .soup(0.4, rng.u64(..))
                .engine(Engine::Cpu);
            soup.build().unwrap().save(sandbox.path("a.rle")).unwrap();
            // A saved file has gigalife's own spelling of the rule. The original spelling is put back for Golly, or
            // else a mistake in gigalife's spelling would mislead both programs alike.
            let text = sandbox.read("a.rle");
            let field = text.lines().find_map(|line| line.split_once("rule = ")).unwrap().1;
            sandbox.write("a.rle", text.replace(field, &format!("{rule}{grid}")));
            let builder = Simulation::builder().file(sandbox.path("a.rle")).engine(engine);
            let mut ours =
                if engine == Engine::Gpu { with_tweaks(builder, Default::default()) } else { builder }.build().unwrap();
            ours.advance(rng.u64(8..20)).unwrap();
            assert!(
                same_shape(&ours, bgolly(&sandbox.path("a.rle"), ours.generation(), "QuickLife")),
                "{rule}{grid} at {}",
                ours.generation()
            );
        }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Returns the name of the Golly algorithm that runs this file, and whether that algorithm can save a macrocell file.
/// Unlike Golly's RLE output, a macrocell file records the pattern's position.
fn algorithm_for(file: &Path, rule: Rule) -> (&'static str, bool) {
    let name = rule.to_string();
    match name.matches('/').count() {
        _ if name.contains(",C") => ("Larger than Life", false),
        0 if rule.states() > 2 || name.parse::<Rule>().is_err() => ("RuleLoader", true),
        2 => ("Generations", true),
        _ if file.to_string_lossy().contains(".mc") => ("HashLife", true),
        _ => ("QuickLife", false),
    }
}

/// Whether two universes have the same cells in the same states. Without `has_position`, one may be shifted.
fn agree(ours: &Simulation, theirs: &Simulation, has_position: bool) -> bool {
    if has_position && ours.engine() == Engine::HashLife {
        let [ours, theirs] = [ours, theirs].map(|simulation| {
            let sandbox = Sandbox::new();
            simulation.save(sandbox.path("a.mc")).unwrap();
            sandbox.read("a.mc").lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
        });
        return ours == theirs;
    }
    let [ours, theirs] = [ours, theirs].map(|simulation| {
        let cells = states_of(&simulation.to_pattern().unwrap());
        let (left, top, _) = cells.first().copied().filter(|_| !has_position).unwrap_or_default();
        cells.into_iter().map(move |(x, y, state)| (x - left, y - top, state))
    });
    ours.eq(theirs)
}

fn is_macrocell(file: &Path) -> bool {
    file.to_string_lossy().trim_end_matches(".gz").ends_with(".mc")
}

/// Runs a pattern file in gigalife and in Golly, and returns whether the results agree. Unless `subject` names the GPU
/// engine, gigalife uses HashLife for a macrocell file and the sparse engine for any other.
fn agrees_with_golly(file: &Path, subject: &Subject) -> gigalife_sim::Result<bool> {
    let is_tree = is_macrocell(file);
    let engine = if is_tree { Engine::HashLife } else { Engine::Sparse };
    let load = |path: &Path| Simulation::builder().file(path).keep_states(true).engine(engine);
    let mut ours = match subject.engine {
        Engine::Gpu => with_tweaks(load(file).engine(Engine::Gpu), subject.tweaks).build()?,
        _ => load(file).build()?,
    };
    let (algorithm, has_position) = algorithm_for(file, ours.rule());
    let start = ours.generation();
    ours.advance(match algorithm {
        "Larger than Life" => 4,
        _ if is_tree => 16,
        _ => 60,
    })?;
    let (sandbox, output) = (Sandbox::new(), if has_position { "out.mc" } else { "out.rle" });
    // Golly is told to run the file in one jump, because its algorithms with a hash table are slow at single steps.
    let stride = ours.generation() - start;
    let arguments = format!("-q -q -s /usr/share/golly/Rules/ -i {stride} -m {} -o {output} -a", ours.generation());
    sandbox.program("bgolly", &arguments).arg(algorithm).arg(file).output().unwrap();
    Ok(agree(&ours, &load(&sandbox.path(output)).topology(Topology::UNBOUNDED).build()?, has_position))
}

/// Every pattern that ships with Golly is run in both programs, and each cell must end in the same state.
fn the_collection() {
    all_agree(files_under(Path::new(COLLECTION)), &tweaked(Engine::Sparse, Tweaks::default()), 323);
}

/// Compares the GPU engine with Golly on Golly's own patterns. Each rule needs a shader compiled, which is slow, so
/// only some Life patterns are run unless `GIGALIFE_WHOLE_COLLECTION` is set.
fn the_collection_on_the_gpu() {
    let is_whole = std::env::var_os("GIGALIFE_WHOLE_COLLECTION").is_some();
    let (folder, step, least) = if is_whole { ("", 1, 295) } else { ("Life", 8, 12) };
    let mut files = files_under(&Path::new(COLLECTION).join(folder));
    // The switch-engine file is left out because its bounding box of 39 billion cells is too large for the GPU.
    files.retain(|file| !is_macrocell(file) && !file.ends_with("switch-engine-ping-pong.rle"));
    files.sort();
    let subject = tweaked(Engine::Gpu, Tweaks { regrids_every_pass: true, ..Tweaks::default() });
    all_agree(files.into_iter().step_by(step).collect(), &subject, least);
}

/// Asserts that gigalife and Golly agree on at least `least` of the files, and differ on none. A file may fail to load
/// only if it is a script, or if the error says that JvN rules or ZIP archives are not supported.
fn all_agree(files: Vec<PathBuf>, subject: &Subject, least: usize) {
    let (mut agreed, mut problems) = (0, Vec::new());
    for file in files {
        let name = file.display().to_string();
        match agrees_with_golly(&file, subject) {
            Ok(true) => agreed += 1,
            Ok(false) => problems.push(format!("{name} differs")),
            Err(_) if name.ends_with(".lua") || name.ends_with(".py") => {}
            Err(error)
                if error.to_string().contains("the JvN rules") || error.to_string().contains("a ZIP archive") => {}
            Err(error) => problems.push(format!("{name}: {error}")),
        }
    }
    assert!(problems.is_empty() && agreed >= least, "{agreed} agreed; {problems:#?}");
}
