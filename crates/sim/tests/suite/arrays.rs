//! Loading arrays and pictures into a simulation.

use fastrand::Rng;
use gigalife_sim::{Engine, ErrorKind, Format, Pattern, Simulation};
use gigalife_testing::{
    files::{GREY, Png, ROWS, cells_where, grey_png, npy, pgm, plain_npy, shaded},
    patterns::assert_refused,
    *,
};

pub fn all() -> Vec<Trial> {
    trials![
        two_tones_are_dead_and_alive_under_any_rule,
        more_tones_are_states_or_shades,
        tones_are_judged_by_the_whole_picture,
        transparent_pixels_are_dead,
        large_arrays_and_pictures_stream,
        inverting,
        half_precision_floats_hold_states,
    ]
}

fn states_under(rule: &str, file: &[u8]) -> Vec<u8> {
    let builder = Simulation::builder().input(gigalife_sim::Input::Bytes(file.into())).rule(rule.parse().unwrap());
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
    // Red and green are the colours of two of LifeHistory's states. Even under that rule, a picture with only two
    // colours must be read as dead and alive cells.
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
    // A picture with only two grey values is normally read as dead and alive cells. This file's header names a rule, so
    // its values must be read as state numbers.
    let named = [b"P5\n# rule /2/3\n5 3\n2\n", &shaded(0, 2)[..]].concat();
    assert_eq!(states_under("/2/3", &named), shaded(0, 2));
}

/// A picture's grey values may be state numbers, or shades that stand for dead and alive. Here the first 300 rows have
/// a single value, so the reader must see the last row before it decides which they are.
fn tones_are_judged_by_the_whole_picture() {
    let read = |top: u8, last_row: [u8; 3]| {
        let file = [&b"P5 3 301 255\n"[..], &[top; 900], &last_row].concat();
        let builder = Simulation::builder().input(gigalife_sim::Input::Bytes(file)).rule("/2/4".parse().unwrap());
        builder.build().unwrap().read_states(rect(0, 299, 3, 2)).unwrap()
    };
    assert_eq!(read(200, [200, 250, 200]), [0, 0, 0, 0, 1, 0]);
    assert_eq!(read(3, [0, 3, 0]), [1, 1, 1, 0, 1, 0]);
    assert_eq!(read(3, [0, 1, 2]), [3, 3, 3, 0, 1, 2]);
    assert_eq!(read(3, [0, 255, 2]), [0, 0, 0, 0, 1, 0]);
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

fn half_precision_floats_hold_states() {
    let sandbox = Sandbox::new();
    // The eight bytes are the half-precision floats 0, 2, 255 and -0.
    sandbox.write("a.npy", npy("'<f2'", "False", "(2, 2)", &[0, 0, 0, 0x40, 0xf8, 0x5b, 0, 0x80]));
    let simulation = Simulation::builder().file(sandbox.path("a.npy")).rule("/2/256".parse().unwrap()).build().unwrap();
    assert_eq!(states_of(&simulation.to_pattern().unwrap()), [(1, 0, 2), (0, 1, 255)]);
}
