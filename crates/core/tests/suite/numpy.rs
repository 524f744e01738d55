//! NumPy's `.npy` files.

use gigalife_testing::{
    files::{ROWS, cells_where, npy, npy_with_header, plain_npy},
    *,
};

use crate::pattern::{assert_refused, read};

pub fn all() -> Vec<Trial> {
    trials![
        every_kind_of_array_is_read,
        headers_may_be_as_other_writers_spell_them,
        bad_arrays_are_refused,
        a_bad_value_is_named_by_its_place,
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
        // The array is too large for the reader to take in one piece. The bad value is put in a later piece, to check
        // that the error still gives the right row and column.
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
