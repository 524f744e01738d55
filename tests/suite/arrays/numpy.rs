//! NumPy's `.npy` files.

use super::*;

pub fn all() -> Vec<Trial> {
    trials![
        every_kind_of_array_is_read,
        compressed_arrays_and_pictures_are_read_from_a_pipe,
        half_precision_floats_hold_states,
        headers_may_be_as_other_writers_spell_them,
        bad_arrays_are_refused,
        a_bad_value_is_named_by_its_place,
        arrays_are_written_as_numpy_writes_them,
        an_output_past_the_limit_is_refused
    ]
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
}

fn compressed_arrays_and_pictures_are_read_from_a_pipe() {
    let sandbox = Sandbox::new();
    for file in [plain_npy(), grey_png(&shaded(0, 255)), pgm(255, &shaded(0, 255))] {
        let packed = zstd::encode_all(&file[..], 0).unwrap();
        let printed = sandbox.run_with_input("run - --topology torus --engine cpu -g 0 --print", &packed).ok();
        assert_eq!(printed, ".*..*\n..*..\n***..\n");
    }
}

fn half_precision_floats_hold_states() {
    let sandbox = Sandbox::new();
    // These half-precision floats are 0, 2, 255 and -0.
    sandbox.write("a.npy", npy("'<f2'", "False", "(2, 2)", &[0, 0, 0, 0x40, 0xf8, 0x5b, 0, 0x80]));
    let simulation = Simulation::builder().file(sandbox.path("a.npy")).rule("/2/256".parse().unwrap()).build().unwrap();
    assert_eq!(states_of(&simulation.to_pattern().unwrap()), [(1, 0, 2), (0, 1, 255)]);
}

/// NumPy itself loads every spelling of the type and shape that is tried here.
fn headers_may_be_as_other_writers_spell_them() {
    let (byte, short, int) = (&[1][..], 1u16.to_ne_bytes(), 1i32.to_ne_bytes());
    for (descr, one) in [
        ("=i4", &int[..]),
        ("i", &int),
        ("u1", byte),
        ("<u1", byte),
        ("?", &[7]),
        ("|?", byte),
        ("B", byte),
        ("bool", byte),
        ("uint16", &short),
        (">H", &[0, 1]),
        ("float64", &1f64.to_ne_bytes()),
    ] {
        let values: Vec<u8> =
            ROWS.as_flattened().iter().flat_map(|state| one.iter().map(move |it| it * state)).collect();
        for shape in ["(3, 5)", "(3L, 5L)", "(3, 5, 1)", "(1, 3, 5)"] {
            assert_eq!(read(&npy(&format!("'{descr}'"), "False", shape, &values)), cells_where(1), "{descr} {shape}");
        }
    }
}

fn bad_arrays_are_refused() {
    for (descr, shape, cause) in [
        ("'|u1'", "(4,)", "shape is [4], and it must have two dimensions"),
        ("'|u1'", "()", "two dimensions"),
        ("'|u1'", "(2, 2, 3)", "one channel"),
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
        // The bad value is placed beyond the first piece that the reader takes from the file.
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

fn an_output_past_the_limit_is_refused() {
    for name in ["a.npy", "a.pbm", "a.pgm"] {
        for frame in ["--size 2000000", "--region 0,0,2000000,2000000"] {
            let sandbox = Sandbox::new();
            sandbox.run(&format!("run glider {frame} --engine sparse -g 0 -o {name}")).refused(2, "2^40 cells");
            assert!(!sandbox.path(name).exists(), "{name} {frame}");
        }
    }
}
