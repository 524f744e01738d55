//! Arrays and pictures as input and output. The inputs are put together here, as their specifications say.

use std::io::Write;

use fastrand::Rng;
use gigalife::{Engine, ErrorKind, Format, Pattern, Simulation};
use libtest_mimic::Trial;

use crate::{support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        every_kind_of_array_is_read,
        bad_arrays_are_refused,
        a_bad_value_is_named_by_its_place,
        arrays_are_written_as_numpy_writes_them,
        large_arrays_and_pictures_stream,
        every_kind_of_png_is_read,
        bad_pngs_are_refused,
        a_picture_has_states_or_shades,
        sixteen_bits_may_hold_small_values,
        transparent_pixels_are_dead,
        our_pngs_read_back,
        our_pngs_read_back_without_their_label,
        inverting,
        only_pictures_and_arrays_invert,
        mutated_arrays_and_pictures_never_panic,
    ]
}

/// Five columns and three rows, with no symmetry.
const ROWS: [[u8; 5]; 3] = [[0, 1, 0, 0, 1], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0]];

fn cells_where(state: u8) -> CellSet {
    cells_of(rect(0, 0, 5, 3)).filter(|&(x, y)| ROWS[y as usize][x as usize] == state).collect()
}

fn read(bytes: &[u8]) -> CellSet {
    set(Pattern::read(bytes).unwrap().cells())
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = Pattern::read(bytes).unwrap_err().to_string();
    assert!(error.contains(cause), "not '{cause}': {error}");
}

fn npy_with_header(version: u8, header: &str, values: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32 + 1).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), b"\n", values]
        .concat()
}

fn npy(descr: &str, order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    npy_with_header(1, &format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}  "), values)
}

fn plain_npy() -> Vec<u8> {
    npy("'|u1'", "False", "(3, 5)", ROWS.as_flattened())
}

fn pgm(highest: u8, values: &[u8]) -> Vec<u8> {
    [format!("P5\n5 3\n{highest}\n").as_bytes(), values].concat()
}

fn shaded(dead: u8, live: u8) -> Vec<u8> {
    ROWS.as_flattened().iter().map(|&state| if state == 0 { dead } else { live }).collect()
}

type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

#[derive(Clone, Copy)]
struct Png<'a> {
    size: [u32; 2],
    colour_type: u8,
    depth: u8,
    is_interlaced: bool,
    extra: &'a [Chunk<'a>],
}

const GREY: Png = Png { size: [5, 3], colour_type: 0, depth: 8, is_interlaced: false, extra: &[] };

impl Png<'_> {
    /// `samples` gives those of the pixel in a column and a row.
    fn of<S: AsRef<[u16]>>(self, samples: impl Fn(usize, usize) -> S) -> Vec<u8> {
        let adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)];
        let ([width, height], depth) = (self.size.map(|side| side as usize), usize::from(self.depth));
        let mut data = Vec::new();
        for &(left, top, across, down) in if self.is_interlaced { &adam7[..] } else { &[(0, 0, 1, 1)] } {
            for y in (top..height).step_by(down).filter(|_| left < width) {
                let mut row = Vec::new();
                (left..width).step_by(across).for_each(|x| row.extend_from_slice(samples(x, y).as_ref()));
                // No filter.
                data.push(0);
                if depth == 16 {
                    data.extend(row.iter().flat_map(|sample| sample.to_be_bytes()));
                    continue;
                }
                for group in row.chunks(8 / depth) {
                    data.push(group.iter().zip(1..).map(|(&sample, nth)| (sample as u8) << (8 - nth * depth)).sum());
                }
            }
        }
        self.with_data(&data)
    }

    fn with_data(self, data: &[u8]) -> Vec<u8> {
        let fields = [self.depth, self.colour_type, 0, 0, self.is_interlaced.into()];
        let header = [self.size.map(u32::to_be_bytes).as_flattened(), &fields].concat();
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(data).unwrap();
        let (compressed, mut file) = (encoder.finish().unwrap(), b"\x89PNG\r\n\x1a\n".to_vec());
        for (name, data) in [&[(b"IHDR", &header[..])], self.extra, &[(b"IDAT", &compressed), (b"IEND", &[])]].concat()
        {
            let (named, mut crc) = ([name, data].concat(), flate2::Crc::new());
            crc.update(&named);
            file.extend([&(data.len() as u32).to_be_bytes(), &named[..], &crc.sum().to_be_bytes()].concat());
        }
        file
    }
}

fn grey_png(values: &[u8]) -> Vec<u8> {
    GREY.of(|x, y| [values[5 * y + x].into()])
}

/// A label as an international text chunk, with no compression or language.
fn labelled_png(label: &str) -> Vec<u8> {
    let text = format!("gigalife\0\0\0\0\0{label}");
    Png { extra: &[(b"iTXt", text.as_bytes())], ..GREY }.of(|x, y| [255 * u16::from(ROWS[y][x])])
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

fn every_kind_of_array_is_read() {
    let mut ones: Vec<(String, Vec<u8>)> = vec![("b1".into(), vec![1]), ("f2".into(), vec![0, 0x3c])];
    ones.extend([("f4".into(), 1f32.to_le_bytes().into()), ("f8".into(), 1f64.to_le_bytes().into())]);
    for (kind, size) in [1, 2, 4, 8].into_iter().flat_map(|size| [('i', size), ('u', size)]) {
        ones.push((format!("{kind}{size}"), 1u64.to_le_bytes()[..size].into()));
    }
    let by_columns: Vec<u8> = (0..15).map(|index| ROWS[index % 3][index / 3]).collect();
    for ((kind, mut one), version) in ones.into_iter().zip((1..=3).cycle()) {
        for end in ['<', '>'] {
            for (order, states) in [("False", ROWS.as_flattened()), ("True", &by_columns)] {
                let values: Vec<u8> =
                    states.iter().flat_map(|state| one.iter().map(move |byte| byte * state)).collect();
                let header = format!("{{'shape': (3,5), \"descr\": '{end}{kind}', 'fortran_order': {order}}}");
                assert_eq!(read(&npy_with_header(version, &header, &values)), cells_where(1), "{header}");
            }
            one.reverse();
        }
    }
    let sandbox = Sandbox::new();
    for file in [plain_npy(), grey_png(&shaded(0, 255)), pgm(255, &shaded(0, 255))] {
        let packed = zstd::encode_all(&file[..], 0).unwrap();
        let printed = sandbox.run_with_input("run - --topology torus --engine cpu -g 0 --print", &packed).ok();
        assert_eq!(printed, ".*..*\n..*..\n***..\n");
    }
    // 0, 2, 255 and -0.
    sandbox.write("a.npy", npy("'<f2'", "False", "(2, 2)", &[0, 0, 0, 0x40, 0xf8, 0x5b, 0, 0x80]));
    let simulation = Simulation::builder().file(sandbox.path("a.npy")).rule("/2/256".parse().unwrap()).build().unwrap();
    assert_eq!(states_of(&simulation.to_pattern().unwrap()), [(1, 0, 2), (0, 1, 255)]);
}

fn bad_arrays_are_refused() {
    for (descr, shape, cause) in [
        ("'|u1'", "(4,)", "shape is [4], and it must have two dimensions"),
        ("'|u1'", "()", "two dimensions"),
        ("'|u1'", "(1, 2, 2)", "two dimensions"),
        ("'|u1'", "(0, 2)", "empty"),
        ("'|u1'", "(-2, 2)", "header"),
        ("'|u1'", "(3, 2)", "fewer values"),
        ("'<i8'", "(1000000, 1000000)", "fewer values"),
        ("'|u1'", "(2000000, 2000000)", "too large"),
        ("'|u1'", "(1099511627776, 1099511627776)", "too large"),
        ("'|u1'", "(99999999999999999999999, 1)", "too large"),
        ("'|u1'", &format!("{}2{}", "(".repeat(4000), ",)".repeat(2000)), "header"),
        ("'|O'", "(2, 2)", "Python objects"),
        ("'<c8'", "(2, 2)", "complex numbers"),
        ("'<U1'", "(2, 2)", "'<U1'"),
        ("[('x', '<i4'), ('y', '<i4')]", "(2, 2)", "records"),
    ] {
        assert_refused(&npy(descr, "False", shape, &[0; 4]), cause);
    }
    assert_refused(b"\x93NUMPY\x02\0\xff\xff\xff\xff{", "longer than the limit");
    assert_refused(&npy_with_header(4, "{}", &[]), "version");
    assert_refused(b"PK\x03\x04", ".npz");
    let whole = plain_npy();
    (4..whole.len()).for_each(|length| assert_refused(&whole[..length], "cut off"));
}

fn a_bad_value_is_named_by_its_place() {
    for (descr, value, cause) in [
        ("'|u1'", &[2][..], "the rule B3/S23 has no state 2"),
        ("'|i1'", &[255], "-1 is no state"),
        ("'<u2'", &[1, 1], "257 is no state"),
        ("'>i4'", &[255, 255, 255, 0], "-256 is no state"),
        ("'<f4'", &0.5f32.to_le_bytes(), "0.5 is no state"),
        ("'<f8'", &f64::NAN.to_le_bytes(), "NaN is no state"),
        ("'<f2'", &[0, 0x7c], "inf is no state"),
    ] {
        // It lies past the first piece.
        let mut values = vec![0; 300 * 400 * value.len()];
        values[(290 * 400 + 7) * value.len()..][..value.len()].copy_from_slice(value);
        for (order, shape, place) in
            [("False", "(300, 400)", "row 290, column 7"), ("True", "(400, 300)", "row 7, column 290")]
        {
            assert_refused(
                &npy(descr, order, shape, &values),
                &format!("{place} of the array, counted from 0: {cause}"),
            );
        }
    }
}

fn arrays_are_written_as_numpy_writes_them() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "#CXRLE Pos=-1,0 Gen=7\nx = 3, y = 1, rule = /2/4\nA.C!");
    for (options, shape, values, dropped) in [
        ("", "(1, 3)", &[1, 0, 3][..], &["the rule /2/4", "the position", "the generation 7"][..]),
        ("--region 0,0,2,2", "(2, 2)", &[0, 3, 0, 0], &["the rule /2/4", "the position", "the generation 7"]),
        ("--size 4x2 --engine cpu", "(2, 4)", &[0, 0, 0, 0, 0, 1, 0, 3], &["the rule /2/4:T4,2", "the generation 7"]),
    ] {
        let outcome = sandbox.run(&format!("run a.rle {options} -g 0 -o a.npy"));
        let notes: Vec<_> = outcome.err.lines().filter_map(|line| line.split_once(".npy cannot hold ")).collect();
        assert!(notes.iter().map(|note| note.1.trim_end_matches(", so it is dropped")).eq(dropped.iter().copied()));
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}, }}");
        assert_eq!(std::fs::read(sandbox.path("a.npy")).unwrap(), npy_with_header(1, &format!("{header:117}"), values));
    }
    let mut bytes = Vec::new();
    assert!(Pattern::read(&plain_npy()[..]).unwrap().write(&mut bytes, Format::Npy).unwrap().is_empty());
    assert_eq!(&bytes[128..], ROWS.as_flattened());
}

fn large_arrays_and_pictures_stream() {
    let (sandbox, [width, height]) = (Sandbox::new(), [8300, 8200]);
    let mut rng = Rng::with_seed(4);
    let places: Vec<_> = (0..3000).map(|_| (rng.usize(..width), rng.usize(..height))).collect();
    let expected: CellSet = places.iter().map(|&(x, y)| (x as i64 - 4150, y as i64 - 4100)).collect();
    let values = |length: usize, index: &dyn Fn(usize, usize) -> usize| {
        let mut values = vec![0; length];
        places.iter().for_each(|&(x, y)| values[index(x, y)] = 1);
        values
    };
    let picture = Png { size: [width as u32, height as u32], ..GREY };
    for file in [
        &(|| npy("'|b1'", "False", "(8200, 8300)", &values(width * height, &|x, y| y * width + x))) as &dyn Fn() -> _,
        &|| npy("'|b1'", "True", "(8200, 8300)", &values(width * height, &|x, y| x * height + y)),
        &|| picture.with_data(&values((width + 1) * height, &|x, y| y * (width + 1) + 1 + x)),
    ] {
        sandbox.write("a", file());
        let builder = Simulation::builder().file(sandbox.path("a")).torus(width as u64, height as u64);
        assert!(live(&builder.engine(Engine::Cpu).build().unwrap()) == expected);
    }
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

fn inverting() {
    let sandbox = Sandbox::new();
    let mut sealed = Vec::new();
    Pattern::read(&plain_npy()[..]).unwrap().write(&mut sealed, Format::Pbm).unwrap();
    let text = b"01001\n00100\n11100\n".to_vec();
    for file in
        [plain_npy(), grey_png(&shaded(0, 255)), pgm(1, &shaded(0, 1)), pgm(255, &shaded(9, 200)), text, sealed.clone()]
    {
        sandbox.write("a", file);
        assert_eq!(live(&Simulation::builder().file(sandbox.path("a")).invert(true).build().unwrap()), cells_where(0));
    }
    for arguments in ["convert a - --invert", "run a --invert -g 0 -o -", "run --place a@0,0 --invert -g 0 -o -"] {
        assert_eq!(read(sandbox.run(arguments).ok().as_bytes()), cells_where(0), "{arguments}");
    }
    sandbox.write("dot.rle", "o!");
    assert_eq!(sandbox.run("run a --invert --place dot.rle@9,9 -g 0 --json").json()["population"], 10);
    for blank in [npy("'|u1'", "False", "(3, 5)", &[0; 15]), grey_png(&[0; 15]), pgm(1, &[0; 15])] {
        assert_eq!(sandbox.run_with_input("run - --invert -g 0 --json", &blank).json()["population"], 15);
    }
    *sealed.last_mut().unwrap() ^= 0x80;
    sandbox.run_with_input("convert - - --invert", &sealed).refused(2, "digest");
    sandbox.run("run a --invert --checkpoint a").refused(2, "at every resume");
}

fn only_pictures_and_arrays_invert() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "3o!");
    for arguments in [
        "run a.rle",
        "run glider",
        "run --size 8",
        "run --place glider@0,0",
        "identify a.rle",
        "census a.rle",
        "verify a.rle",
        "convert a.rle -",
        "convert glider -",
    ] {
        sandbox.run(&format!("{arguments} --invert")).refused(2, "only a picture or an array");
    }
    assert_eq!(builtin("glider").invert(true).build().unwrap_err().kind(), ErrorKind::Invalid);
}

/// `GIGALIFE_FUZZ_ROUNDS` makes this a longer hunt. A PNG's parts are mutated inside their checksums too.
fn mutated_arrays_and_pictures_never_panic() {
    let mut rng = Rng::with_seed(6);
    let samples = [
        plain_npy(),
        npy("'>f2'", "True", "(2, 2)", &[0x3c, 0, 0, 0, 0, 0, 0x3c, 0]),
        grey_png(&shaded(0, 255)),
        pgm(255, &shaded(9, 200)),
    ];
    let (rounds, mut accepted) = (fuzz_rounds(6000), 0);
    for round in 0..rounds {
        let file = match round % 6 {
            4 => {
                let label =
                    mutated(&mut rng, b"# cells 5x3 scale 1\n# rule /2/3:T9,9\n# generation 4\n# position -2,1\n");
                labelled_png(&String::from_utf8_lossy(&label))
            }
            5 => {
                let palette = mutated(&mut rng, &[14, 17, 22, 226, 236, 244]);
                let (size, extra) = ([rng.u32(..6), rng.u32(..6)], &[(b"PLTE", &palette[..])]);
                Png { size, colour_type: rng.u8(..7), depth: 1 << rng.u8(..5), is_interlaced: rng.bool(), extra }
                    .with_data(&mutated(&mut rng, &[1; 200]))
            }
            sample => mutated(&mut rng, &samples[sample]),
        };
        accepted += usize::from(Pattern::read(&file[..]).is_ok());
    }
    assert!(accepted > rounds / 50 && accepted < rounds);
}
