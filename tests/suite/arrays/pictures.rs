//! PNG and PGM.

use super::*;

pub fn all() -> Vec<Trial> {
    trials![
        every_kind_of_png_is_read,
        bad_pngs_are_refused,
        a_picture_has_states_or_shades,
        sixteen_bits_may_hold_small_values,
        transparent_pixels_are_dead,
        our_pngs_read_back,
        our_pngs_read_back_without_their_label
    ]
}

/// As an editor would: in other samples, interlaced, and with no text.
fn resaved(file: &[u8]) -> Vec<u8> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let png::OutputInfo { width, height, .. } = reader.next_frame(&mut pixels).unwrap();
    Png { size: [width, height], colour_type: 6, depth: 16, is_interlaced: true, extra: &[] }.of(|x, y| {
        let [red, green, blue] = pixels.as_chunks().0[y * width as usize + x];
        [red, green, blue, 255].map(|sample| 257 * u16::from(sample))
    })
}

fn every_kind_of_png_is_read() {
    let cells = random_cells(&mut Rng::with_seed(5), rect(0, 0, 19, 11));
    for (colour_type, depths) in
        [(0, &[1, 2, 4, 8, 16][..]), (2, &[8, 16]), (3, &[1, 2, 4, 8]), (4, &[8, 16]), (6, &[8, 16])]
    {
        for (&depth, is_interlaced) in depths.iter().flat_map(|depth| [(depth, false), (depth, true)]) {
            let full = u16::MAX >> (16 - depth);
            // A dark grey and a light one, or blue and yellow.
            let [dead, alive] = match colour_type {
                0 => [vec![full / 2], vec![full / 2 + 1]],
                2 => [vec![0, 0, full], vec![full, full, 0]],
                3 => [vec![1], vec![0]],
                4 => [vec![full / 2, full], vec![full / 2 + 1, full]],
                _ => [vec![0, 0, full, full], vec![full, full, 0, full]],
            };
            let extra: &[Chunk] = if colour_type == 3 { &[(b"PLTE", &[255, 255, 0, 0, 0, 255])] } else { &[] };
            let file = Png { size: [19, 11], colour_type, depth, is_interlaced, extra }
                .of(|x, y| if cells.contains(&(x as i64, y as i64)) { &alive } else { &dead });
            assert_eq!(read(&file), cells, "type {colour_type}, {depth} bits, interlaced: {is_interlaced}");
        }
    }
}

fn bad_pngs_are_refused() {
    let mut file = grey_png(&shaded(0, 255));
    (4..file.len()).for_each(|length| assert_refused(&file[..length], "cut off"));
    file[45] ^= 1;
    assert_refused(&file, "damaged");
    assert_refused(&Png { size: [1_000_000; 2], ..GREY }.with_data(&[0; 9]), "cut off");
    for (size, is_interlaced) in [([i32::MAX as u32, 1], false), ([1 << 21; 2], false), ([20_000; 2], true)] {
        assert_refused(&Png { size, is_interlaced, ..GREY }.with_data(&[0; 9]), "too large");
    }
    assert_refused(&labelled_png("# cells 5x3 scale 1\n# generation x\n"), "the PNG's label");
    for size in ["10x6 scale 1", "5x3 scale 0", "2x1 scale 2"] {
        let resized = Pattern::read(&labelled_png(&format!("# cells {size}\n# position 9,9\n"))[..]).unwrap();
        assert!(set(resized.cells()) == cells_where(1) && resized.notes()[0].contains("another size"));
    }
}

fn a_picture_has_states_or_shades() {
    let sandbox = Sandbox::new();
    for picture in [grey_png, |values: &[u8]| pgm(255, values)] {
        for (dead, alive, notes) in [(0, 1, 0), (0, 255, 1), (127, 128, 1)] {
            let pattern = Pattern::read(&picture(&shaded(dead, alive))[..]).unwrap();
            assert_eq!((set(pattern.cells()), pattern.notes().len()), (cells_where(1), notes));
        }
        assert_refused(&picture(&shaded(0, 2)), "lightest value is 2");
        for (alive, row) in [(2, "BBB"), (255, "AAA")] {
            let printed = sandbox.run_with_input("run - --rule /2/3 -g 0 --print", &picture(&shaded(0, alive))).ok();
            assert!(printed.contains(row), "{printed}");
        }
    }
    assert_refused(&pgm(254, &shaded(0, 254)), "has no state 254");
}

fn sixteen_bits_may_hold_small_values() {
    for (dead, live) in [(0, 1), (0, 255), (200, 65_000)] {
        let file = Png { depth: 16, ..GREY }.of(|x, y| [if ROWS[y][x] == 1 { live } else { dead }]);
        assert_eq!(set(Pattern::read(&file[..]).unwrap().cells()), cells_where(1), "{dead} and {live}");
    }
}

fn transparent_pixels_are_dead() {
    let sandbox = Sandbox::new();
    let on_nothing = |grey| Png { colour_type: 4, ..GREY }.of(|x, y| [grey, 255 * u16::from(ROWS[y][x])]);
    let keyed = Png { extra: &[(b"tRNS", &[0, 200])], ..GREY }.of(|x, y| [200 + u16::from(ROWS[y][x])]);
    for (file, invert) in [(on_nothing(255), false), (on_nothing(0), true), (keyed, false)] {
        sandbox.write("a.png", file);
        assert_eq!(
            live(&Simulation::builder().file(sandbox.path("a.png")).invert(invert).build().unwrap()),
            cells_where(1)
        );
    }
}

const THEMES: [&str; 7] =
    ["", "--theme dark", "--theme light", "--theme ice", "--theme viridis", "--theme magma", "--theme cividis"];

fn our_pngs_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("Drift.rule", crate::rule_lookup::drift("Drift", 2));
    std::fs::create_dir(sandbox.path("elsewhere")).unwrap();
    let check = |universe: &str, look: &str| {
        let saved =
            sandbox.run(&format!("run {universe} {look} -g 9 --engine sparse --json -o elsewhere/a.png")).json();
        let outcome = sandbox.run("run elsewhere/a.png -g 0 --engine sparse --json");
        assert_eq!(outcome.err, "", "{universe} {look}");
        for field in ["generation", "population", "bounds", "digest", "rule"] {
            assert_eq!(outcome.json()[field], saved[field], "{universe} {look}");
        }
    };
    for theme in THEMES {
        check("--size 71x40 --rule HighLife", &format!("--scale 1 {theme}"));
    }
    for universe in ["--place acorn@-1000000000000,7", "--size 33x50 --rule 345/2/9", "--size 20 --rule Drift.rule"] {
        ["--scale 1", "--scale 1 --theme light", ""].iter().for_each(|look| check(universe, look));
    }
    check("--size 31x20 --rule B2/S34H --topology bounded", "--scale 3 --theme ice");
    check("--size 16 --rule B0/S --soup 0", "--scale 1");
    check("glider --size 30", "--scale 1 --region -5,-4,12,13");
}

fn our_pngs_read_back_without_their_label() {
    let sandbox = Sandbox::new();
    for (rule, soup) in [("Life", 0.4), ("B/S012345678", 1.0), ("345/2/9", 0.4)] {
        for theme in ["", "--theme light"] {
            let options = format!("--rule {rule} --engine cpu --print");
            let saved =
                sandbox.run(&format!("run --size 37x20 --soup {soup} {options} -g 9 --scale 1 {theme} -o a.png"));
            let picture = resaved(&std::fs::read(sandbox.path("a.png")).unwrap());
            let outcome = sandbox.run_with_input(&format!("run - --topology torus {options} -g 0"), &picture);
            assert_eq!((outcome.err.as_str(), outcome.out), ("", saved.ok()), "{rule} {theme}");
        }
    }
    // White is drawn on the light theme's paper, and then black.
    let colours = [[252, 252, 250], [24, 30, 40], [255; 3], [0; 3]];
    let edited =
        Png { colour_type: 2, ..GREY }.of(|x, y| colours[usize::from(ROWS[y][x]) + if y == 1 { 2 } else { 0 }]);
    let pattern = Pattern::read(&edited[..]).unwrap();
    assert!(set(pattern.cells()) == cells_where(1) && pattern.notes()[0].contains("nearest"));
}
