//! Behaviour that NumPy arrays and picture files have in common.

use super::*;

pub fn all() -> Vec<Trial> {
    trials![
        large_arrays_and_pictures_stream,
        inverting,
        every_command_inverts,
        only_pictures_and_arrays_invert,
        mutated_arrays_and_pictures_never_panic
    ]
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

fn inverting() {
    let sandbox = Sandbox::new();
    let mut sealed = Vec::new();
    Pattern::read(&plain_npy()[..]).unwrap().write(&mut sealed, Format::Pbm).unwrap();
    let text = b"01001\n00100\n11100\n".to_vec();
    for file in [plain_npy(), grey_png(&shaded(0, 255)), pgm(1, &shaded(0, 1)), pgm(255, &shaded(9, 200)), text, sealed]
    {
        sandbox.write("a", file);
        assert_eq!(live(&Simulation::builder().file(sandbox.path("a")).invert(true).build().unwrap()), cells_where(0));
    }
    assert_eq!(builtin("glider").invert(true).build().unwrap_err().kind(), ErrorKind::Invalid);
}

fn every_command_inverts() {
    let sandbox = Sandbox::new();
    let mut sealed = Vec::new();
    Pattern::read(&plain_npy()[..]).unwrap().write(&mut sealed, Format::Pbm).unwrap();
    sandbox.write("a", &sealed);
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
