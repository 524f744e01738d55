//! Macrocell files are loaded, cropped, saved and checked as quadtrees, in time proportional to their number of nodes.

use fastrand::Rng;
use gigalife::{Engine, Pattern, Simulation};
use gigalife_testing::{files::blocks, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_vast_file_converts_and_runs,
        a_vast_file_is_never_flattened,
        large_rectangles_are_cut_from_the_tree,
        a_damaged_tree_checkpoint_is_refused,
        populations_past_64_bits_are_printed_whole,
        a_vast_picture_is_as_bright_as_a_small_one,
        a_region_of_a_tree_keeps_its_states,
    ]
}

fn a_vast_file_converts_and_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mc", blocks(50));
    sandbox.run("convert a.mc b.mc.gz").ok();
    sandbox.run("run b.mc.gz --engine hashlife -g 1e15 -o c.mc").ok();
    let simulation = load(&sandbox, "c.mc", Engine::HashLife);
    assert_eq!((simulation.population().unwrap(), simulation.generation()), (1 << 96, 10u64.pow(15)));
    assert_eq!(simulation.bounds().unwrap(), Some(rect(-1 << 49, 1 - (1 << 49), (1 << 50) - 6, (1 << 50) - 6)));
    assert!(sandbox.read("c.mc").lines().count() < 60);
}

fn a_vast_file_is_never_flattened() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mc", blocks(30));
    for command in [
        "convert a.mc b.rle",
        "convert a.mc -",
        "run a.mc --engine hashlife -o b.pbm",
        "run a.mc --engine hashlife --print",
        "run a.mc --engine sparse",
        "run a.mc --engine reference",
    ] {
        let outcome = sandbox.run(command);
        assert!(
            outcome.code != Some(0) && outcome.err.contains("its 72,057,594,037,927,936 cells"),
            "{command}: {}",
            outcome.err
        );
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);

    // A result that has grown too large for its format is saved as macrocell instead.
    let outcome = sandbox.run("run gosper-gun --engine hashlife -g 3e15 -o gun.rle");
    assert!(outcome.code != Some(0) && outcome.err.contains("gun.rle.mc"), "{}", outcome.err);
    assert_eq!(load(&sandbox, "gun.rle.mc", Engine::HashLife).population().unwrap(), 500_000_000_000_036);
}

fn large_rectangles_are_cut_from_the_tree() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mc", blocks(40));
    // The pattern is a lattice of 2×2 blocks. The region's first column and first row cut some of them in half.
    let (region, inside) = (rect(-7, -14, 1 << 33, 1 << 30), (2u128 << 30) * (2 << 27));
    sandbox.run(&format!("run a.mc --engine hashlife -g 0 --region -7,-14,{},{} -o b.mc", 1u64 << 33, 1 << 30)).ok();
    let part = load(&sandbox, "b.mc", Engine::HashLife);
    assert_eq!((part.population().unwrap(), part.bounds().unwrap()), (inside, Some(region)));

    let mut whole = load(&sandbox, "a.mc", Engine::HashLife);
    whole.write_rect(region, [(4, 4)]).unwrap();
    assert_eq!(whole.population().unwrap(), (1 << 76) - inside + 1);
    let corner = [(-8, -15), (-7, -15), (-8, -14)];
    assert_eq!(set(whole.read_rect(rect(-9, -16, 5, 5)).unwrap().cells()), corner.into());
}

fn a_damaged_tree_checkpoint_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("run gosper-gun --engine hashlife -g 1e12 --checkpoint state").ok();
    let whole = sandbox.read("state");
    let read = |text: &str| {
        sandbox.write("copy", text);
        Simulation::builder().file(sandbox.path("copy")).engine(Engine::HashLife).build()
    };
    assert_eq!(read(&whole.replace('\n', "\r\n")).unwrap().generation(), 10u64.pow(12));
    for (end, _) in whole.trim_end().match_indices('\n') {
        assert!(read(&whole[..=end]).unwrap_err().to_string().contains("damaged"), "{}", &whole[..end]);
    }
    for (good, bad) in [("#G 1", "#G 2"), ("B3/", "B36/"), (".*$", "*.$"), ("format 1", "formats")] {
        assert!(read(&whole.replacen(good, bad, 1)).unwrap_err().to_string().contains("damaged"), "{bad}");
    }
    // When Golly saves a later generation of a checkpoint, it keeps the comments, and so a checksum that no longer
    // matches. Such a file must not be refused as damaged.
    assert_eq!(
        read(&whole.replace("gigalife, sealed", "golly").replace("#G 1", "#G 2")).unwrap().generation(),
        2 * 10u64.pow(12)
    );
}

fn populations_past_64_bits_are_printed_whole() {
    let (sandbox, population) = (Sandbox::new(), (1u128 << 76).to_string());
    sandbox.write("a.mc", blocks(40));
    let options = "--engine hashlife --every 2^40 --log log.csv --checkpoint state";
    let lines = sandbox.run(&format!("run a.mc {options} --until 2^41 --json")).ok();
    assert_eq!(lines.matches(&format!(r#""population":{population},"#)).count(), 3, "{lines}");
    let summary = sandbox.run(&format!("run state {options} --until 2^42")).ok();
    assert!(summary.contains(&format!("population {population}\n")), "{summary}");
    let rows: String = (0..=4u64).map(|step| format!("{},{population}\n", step << 40)).collect();
    assert_eq!(sandbox.read("log.csv"), format!("generation,population\n{rows}"));
}

/// The pattern has one live cell in 16 at every size, so its picture must be equally bright at every size.
fn a_vast_picture_is_as_bright_as_a_small_one() {
    let sandbox = Sandbox::new();
    for options in ["", "--frame 90x90"] {
        let middle = |level| {
            sandbox.write("a.mc", blocks(level));
            let scale =
                if options.is_empty() { format!("--scale {:e}", 2f64.powi(6 - level as i32)) } else { String::new() };
            sandbox.run(&format!("run a.mc -g 0 -o a.png {options} {scale}")).ok();
            let mut decoder = png::Decoder::new(std::io::Cursor::new(std::fs::read(sandbox.path("a.png")).unwrap()));
            decoder.set_transformations(png::Transformations::EXPAND);
            let mut reader = decoder.read_info().unwrap();
            let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
            let frame = reader.next_frame(&mut pixels).unwrap();
            [pixels[frame.height as usize / 2 * frame.line_size + 3 * (frame.width as usize / 2)], pixels[0]]
        };
        let [small, dead] = middle(12);
        for level in [22, 40, 60] {
            assert!(middle(level)[0].abs_diff(small) <= 2 && small > dead + 30, "level {level} {options}");
        }
    }
}

fn a_region_of_a_tree_keeps_its_states() {
    let (mut rng, sandbox) = (Rng::with_seed(5), Sandbox::new());
    for states in [4, 256] {
        let cells = cells_of(rect(-70, -3, 150, 90)).map(|cell| (cell, rng.u16(..states) as u8));
        let pattern = Pattern::from_states(format!("3/2/{states}").parse().unwrap(), cells).unwrap();
        pattern.save(sandbox.path("a.mc")).unwrap();
        sandbox.run("run a.mc --engine hashlife -g 0 --region -9,5,50,41 -o b.mc").ok();
        let [whole, part] =
            ["a.mc", "b.mc"].map(|name| Simulation::builder().file(sandbox.path(name)).build().unwrap());
        assert_eq!(part.read_states(rect(-9, 5, 50, 41)).unwrap(), whole.read_states(rect(-9, 5, 50, 41)).unwrap());
        assert_eq!(part.bounds().unwrap(), Some(rect(-9, 5, 50, 41)));
    }
}
