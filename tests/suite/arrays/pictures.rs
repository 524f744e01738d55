//! PNG and PGM.

use super::*;

pub fn all() -> Vec<Trial> {
    trials![
        every_kind_of_png_is_read,
        bad_pngs_are_refused,
        two_tones_are_dead_and_alive_under_any_rule,
        more_tones_are_states_or_shades,
        tones_are_judged_by_the_whole_picture,
        every_kind_of_netpbm_is_read,
        bad_netpbm_is_refused,
        sixteen_bits_may_hold_small_values,
        transparent_pixels_are_dead,
        our_pngs_read_back,
        any_plain_view_reads_back,
        states_of_one_colour_read_back,
        our_pngs_read_back_without_their_label,
        without_a_label_a_doubtful_picture_is_refused,
        a_labelled_picture_may_be_drawn_on
    ]
}

/// Re-encodes a PNG as an image editor might: with 16-bit RGBA samples, interlaced, and without text chunks.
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
            // Dead and live cells are dark and light grey in a greyscale PNG, and blue and yellow in a colour PNG.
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

fn states_under(rule: &str, file: &[u8]) -> Vec<u8> {
    let builder = Simulation::builder().input(gigalife::Input::Bytes(file.into())).rule(rule.parse().unwrap());
    builder.build().unwrap().read_states(rect(0, 0, 5, 3)).unwrap()
}

fn two_tones_are_dead_and_alive_under_any_rule() {
    for picture in [grey_png, |values: &[u8]| pgm(255, values), |values: &[u8]| pgm(254, values)] {
        for (dead, alive) in [(0, 1), (0, 2), (0, 254), (127, 128), (10, 20), (200, 250)] {
            let file = picture(&shaded(dead, alive));
            assert_eq!(Pattern::read(&file[..]).unwrap().notes().len(), usize::from(alive > 1));
            for rule in ["Life", "/2/3", "/2/256"] {
                assert_eq!(states_under(rule, &file), ROWS.as_flattened(), "{dead} and {alive} under {rule}");
            }
        }
    }
    assert_eq!(states_under("/2/256", &grey_png(&shaded(0, 255))), ROWS.as_flattened());
    assert_eq!(states_under("/2/256", &grey_png(&[255; 15])), [1; 15]);
    // Red and green are also LifeHistory's colours, but a two-colour picture still means dead and alive.
    let red_and_green = Png { colour_type: 2, ..GREY }.of(|x, y| [[255, 0, 0], [0, 255, 0]][usize::from(ROWS[y][x])]);
    assert_eq!(states_under("LifeHistory", &red_and_green), ROWS.as_flattened());
}

fn more_tones_are_states_or_shades() {
    let (states, shades) = ([0, 2, 1, 0, 2].repeat(3), [0, 200, 128, 127, 255].repeat(3));
    for picture in [grey_png, |values: &[u8]| pgm(255, values)] {
        assert_eq!(states_under("/2/3", &picture(&states)), states);
        assert_eq!(states_under("/2/3", &picture(&shades)), [0, 1, 1, 0, 1].repeat(3));
        assert_refused(&picture(&states), "lightest value is 2");
    }
    assert_refused(&pgm(254, &states), "has no state 2: its highest is 1; give the rule");
    // If a picture names its rule, its values are read as states even when there are only two distinct values.
    let named = [b"P5\n# rule /2/3\n5 3\n2\n", &shaded(0, 2)[..]].concat();
    assert_eq!(states_under("/2/3", &named), shaded(0, 2));
}

/// The top 300 rows all have one value, so only the last row tells the reader what the values mean.
fn tones_are_judged_by_the_whole_picture() {
    let read = |top: u8, last_row: [u8; 3]| {
        let file = [&b"P5 3 301 255\n"[..], &[top; 900], &last_row].concat();
        let builder = Simulation::builder().input(gigalife::Input::Bytes(file)).rule("/2/4".parse().unwrap());
        builder.build().unwrap().read_states(rect(0, 299, 3, 2)).unwrap()
    };
    assert_eq!(read(200, [200, 250, 200]), [0, 0, 0, 0, 1, 0]);
    assert_eq!(read(3, [0, 3, 0]), [1, 1, 1, 0, 1, 0]);
    assert_eq!(read(3, [0, 1, 2]), [3, 3, 3, 0, 1, 2]);
    assert_eq!(read(3, [0, 255, 2]), [0, 0, 0, 0, 1, 0]);
}

fn every_kind_of_netpbm_is_read() {
    let mut files: Vec<Vec<u8>> = Vec::from(
        [
            "P1\n5 3\n0 1 0 0 1\n0 0 1 0 0\n1 1 1 0 0\n",
            "P1 5 3 010010010011100",
            "\u{feff}P1\r\n# a\r\n5 # b\r\n3\r\n01001 # c\r\n00100\r\n11100\r\n",
        ]
        .map(Vec::from),
    );
    files.push([b"P5\r\n# a\r\n5 3\r\n255\r\n", &shaded(0, 255)[..]].concat());
    files.push([b"P5#a\r5\t3\r1#b\n", &shaded(0, 1)[..]].concat());
    for (highest, alive) in [(1, 1), (15, 15), (100, 60), (255, 255), (256, 256), (1023, 1), (65535, 65535u16)] {
        let values = || ROWS.as_flattened().iter().map(|&state| u16::from(state) * alive);
        let bytes = values().flat_map(|value| value.to_be_bytes().into_iter().skip(usize::from(highest < 256)));
        files.push(format!("P5\n5 3\n{highest}\n").bytes().chain(bytes).collect());
        files.push(format!("P2\n5 3\n{highest}\n{}", values().map(|it| format!("{it} ")).collect::<String>()).into());
    }
    for comment in ["rule of thumb", "rule 30", "generation by hand", "position unknown", "gigalife format x", "@ a"] {
        files.push([format!("P5\n# {comment}\n5 3\n255\n").as_bytes(), &shaded(0, 255)].concat());
    }
    for file in files {
        assert_eq!(read(&file), cells_where(1), "{:?}", String::from_utf8_lossy(&file));
    }
}

fn bad_netpbm_is_refused() {
    for (text, cause) in [
        ("P1\n2 2\n0 1 0", "ends in row 2 of 2"),
        ("P1\n2 1\n0 1 0", "more values than its size"),
        ("P1\n2 1\n0 2", "line 3, column 3: 2 is above the highest value"),
        ("P2\n2 1\n9\n0 x", "line 4, column 3: expected a number"),
        ("P2\n2 1\n", "highest value"),
        ("P3\n1 1\n255\n0 0 0", "in colour"),
        // This is a PGM as gigalife writes it, with the checksum line removed and an invalid rule.
        ("P5\n# rule B9/S\n# generation 4\n1 1\n1\n\0", "not 9"),
    ] {
        assert_refused(text.as_bytes(), cause);
    }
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
    let uneven_ink = Png { colour_type: 4, ..GREY }.of(|x, y| [3 * (y as u16 % 2), 255 * u16::from(ROWS[y][x])]);
    for (file, invert) in
        [(on_nothing(255), false), (on_nothing(0), false), (on_nothing(0), true), (keyed, false), (uneven_ink, false)]
    {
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

/// A picture must read back even if its scale is fractional, its frame cuts cells, or it shows more than the grid.
fn any_plain_view_reads_back() {
    let sandbox = Sandbox::new();
    for (universe, look) in [
        ("glider", "--theme light"),
        ("acorn", "--frame 101x77 --theme ice"),
        ("--size 40x30 --rule 345/2/9", "--frame 57x57"),
        ("--size 40x30 --topology bounded", "--frame 200x90 --theme light"),
        ("--size 40x30", "--frame 64x48 --camera 0:19,-15,1.25"),
        ("--size 20 --rule LifeHistory --keep-states", "--frame 90x50"),
    ] {
        sandbox.run(&format!("run {universe} -g 9 --engine sparse {look} -o a.png")).ok();
        let expected = sandbox.run(&format!("run {universe} -g 9 --engine sparse -o -")).ok();
        let cells = |rle: &str| {
            rle.lines().filter(|line| !line.starts_with("#C ") && !line.starts_with("#N")).collect::<String>()
        };
        assert_eq!(cells(&sandbox.run("convert a.png -").ok()), cells(&expected), "{universe} {look}");
    }
    // The cells that are out of view stay out of the file.
    sandbox.run("run --place glider@0,0 --place block@500,0 -g 0 --frame 99x99 --camera 0:0,0,2.5 -o a.png").ok();
    assert_eq!(Pattern::open(sandbox.path("a.png")).unwrap().population(), 5);

    let file = std::fs::read(sandbox.path("a.png")).unwrap();
    let info = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().info().clone();
    assert_refused(&labelled_png(&info.utf8_text[0].get_text().unwrap()), "has been changed");
}

fn states_of_one_colour_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("Same.rule", crate::rule_lookup::drift("Same", 255) + "@COLORS\n255 255 255 255 255 255\n");
    let same = gigalife::Rule::open(sandbox.path("Same.rule")).unwrap();
    for rule in [same, "/2/256".parse().unwrap()] {
        let pattern = Pattern::from_states(rule, cells_of(rect(0, 0, 16, 16)).zip(0..=255)).unwrap();
        pattern.save(sandbox.path("a.rle")).unwrap();
        for theme in ["", "--theme dark", "--theme light"] {
            sandbox.run(&format!("run a.rle -g 0 --region 0,0,16,16 --scale 2 {theme} -o a.png")).ok();
            let read = Pattern::open(sandbox.path("a.png")).unwrap();
            assert!(states_of(&read) == states_of(&pattern) && read.notes().is_empty(), "{rule} {theme}");
        }
    }
}

fn our_pngs_read_back_without_their_label() {
    let sandbox = Sandbox::new();
    for rule in ["Life", "345/2/9"] {
        for theme in ["", "--theme light"] {
            let options = format!("--rule {rule} --engine cpu --print");
            let saved = sandbox.run(&format!("run --size 37x20 --soup 0.4 {options} -g 9 --scale 1 {theme} -o a.png"));
            let picture = resaved(&std::fs::read(sandbox.path("a.png")).unwrap());
            let outcome = sandbox.run_with_input(&format!("run - --topology torus {options} -g 0"), &picture);
            assert_eq!((outcome.err.as_str(), outcome.out), ("", saved.ok()), "{rule} {theme}");
        }
    }
}

fn without_a_label_a_doubtful_picture_is_refused() {
    let sandbox = Sandbox::new();
    for (options, cause) in [
        ("glider", "up to 32 pixels a side"),
        ("glider --theme light --frame 101x77 --scale 7", "up to 7 pixels a side"),
        ("--size 8 --soup 1 --rule B/S012345678 --scale 3", "of any size"),
        ("--size 40 --frame 57x57", "not whole cells"),
        ("--size 40 --frame 1280x720 --scale 2", "has a margin"),
        ("--size 40 --frame 1280x720 --scale 2 --theme light", "has a margin"),
        ("--size 64 --scale 0.5", "not whole cells"),
        ("--size 40 --rule 345/2/9 --scale 1", "needs its rule"),
    ] {
        sandbox.run(&format!("run {options} -g 4 --engine sparse -o a.png")).ok();
        assert_refused(&resaved(&std::fs::read(sandbox.path("a.png")).unwrap()), cause);
    }
}

fn a_labelled_picture_may_be_drawn_on() {
    // The picture has the light theme's two colours, and one row that a user has redrawn in pure white and black.
    let colours = [[252, 252, 250], [24, 30, 40], [255; 3], [0; 3]];
    let edited = Png { colour_type: 2, extra: &[(b"tEXt", b"gigalife\0# cells 5x3 scale 1\n")], ..GREY }
        .of(|x, y| colours[usize::from(ROWS[y][x]) + if y == 1 { 2 } else { 0 }]);
    let pattern = Pattern::read(&edited[..]).unwrap();
    assert!(set(pattern.cells()) == cells_where(1) && pattern.notes()[0].contains("nearest"));
}
