//! Reading PNG and Netpbm pictures.

use fastrand::Rng;
use gigalife_testing::{
    files::{
        Chunk, GREY, Png, ROWS, cells_where, fuzz_rounds, grey_png, labelled_png, mutated, npy, pgm, plain_npy, shaded,
    },
    *,
};

use crate::pattern::{Pattern, assert_refused, read};

pub fn all() -> Vec<Trial> {
    trials![
        mutated_arrays_and_pictures_never_panic,
        every_kind_of_png_is_read,
        bad_pngs_are_refused,
        every_kind_of_netpbm_is_read,
        bad_netpbm_is_refused,
        sixteen_bits_may_hold_small_values,
        a_labelled_picture_may_be_drawn_on,
    ]
}

/// Set `GIGALIFE_FUZZ_ROUNDS` to fuzz for longer. Some PNG chunks are mutated before their checksums are computed, so
/// that the mutation reaches the decoder.
fn mutated_arrays_and_pictures_never_panic() {
    let mut rng = Rng::with_seed(6);
    let samples = [
        plain_npy(),
        npy("'>f2'", "True", "(2, 2)", &[0x3c, 0, 0, 0, 0, 0, 0x3c, 0]),
        grey_png(&shaded(0, 255)),
        pgm(255, &shaded(9, 200)),
        b"P2\n# a\n3 2\n300\n0 300 0\n7 0 0\n".to_vec(),
        b"A title\n,0,1,2\n0,0,1,0\n1,0,0,1\n".to_vec(),
        b"a = [[0, 1], [1, 1]]".to_vec(),
    ];
    let (rounds, mut accepted) = (fuzz_rounds(6000), 0);
    for round in 0..rounds {
        let file = match round % 9 {
            7 => {
                let label =
                    mutated(&mut rng, b"# cells 5x3 scale 1\n# rule /2/3:T9,9\n# generation 4\n# position -2,1\n");
                labelled_png(&String::from_utf8_lossy(&label))
            }
            8 => {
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

fn a_labelled_picture_may_be_drawn_on() {
    // The picture has the light theme's two colours, and one row that a user has redrawn in pure white and black.
    let colours = [[252, 252, 250], [24, 30, 40], [255; 3], [0; 3]];
    let edited = Png { colour_type: 2, extra: &[(b"tEXt", b"gigalife\0# cells 5x3 scale 1\n")], ..GREY }
        .of(|x, y| colours[usize::from(ROWS[y][x]) + if y == 1 { 2 } else { 0 }]);
    let pattern = Pattern::read(&edited[..]).unwrap();
    assert!(set(pattern.cells()) == cells_where(1) && pattern.notes()[0].contains("nearest"));
}
