//! Bad, hostile and endless input.

use std::io::Read;

use fastrand::Rng;
use gigalife_core::{ErrorKind, Format};
use gigalife_testing::{
    files::{fuzz_rounds, mutated},
    *,
};

use crate::pattern::{Pattern, written};

pub fn all() -> Vec<Trial> {
    trials![
        bad_text_is_an_error_with_its_place,
        excess_is_refused,
        endless_streams_are_refused,
        mutated_files_never_panic,
        only_a_timeline_that_is_cut_off_is_called_so,
    ]
}

fn bad_text_is_an_error_with_its_place() {
    let cases = [
        ("", (1, 1), "no pattern"),
        ("#C only a comment\n", (2, 1), "no pattern"),
        ("Dear all,\nno gliders today.\n", (1, 1), "does not start a pattern"),
        ("A glider\n.O.\n..O\nOOO", (1, 1), "start a title with !"),
        ("x = 3, y = 3\nbo$\n2bk$3o!", (3, 3), "'k'"),
        ("x = 3, y = 3\nbo$2bo$3o\nsome prose", (3, 1), "'s'"),
        ("x = -3, y = 3\no!", (1, 5), "number of cells"),
        ("x = 3\no!", (1, 6), "height"),
        ("x = 3, y = 3, rule = B9/S\no!", (1, 22), "not 9"),
        ("x = 3, y = 3\noC!", (2, 2), "no state 3"),
        ("x = 3, y = 3\nAB!", (2, 2), "states 2 and 15"),
        ("x = 3, y = 3\nB.A!", (2, 2), "states 2 and 15"),
        ("x = 3, y = 3\no3!", (2, 3), "count"),
        ("#CXRLE Pos=1;2\nx = 1, y = 1\no!", (1, 1), "position"),
        (".O.\n.X.\n", (2, 2), "'X'"),
        ("OO  O\n", (1, 1), "blanks"),
        (" O\n  O\nOOO", (2, 3), "blanks"),
        ("#Life 1.06\n1 2\n3\n", (3, 1), "two whole numbers"),
        ("[M2]\n*$\n4 2 0 0 0\n", (3, 1), "not defined"),
        ("[M2]\n*$\n5 1 0 0 0\n", (3, 1), "level"),
        ("[M2]\n*********$\n", (2, 9), "8 rows of 8"),
        ("xs4_3!", (1, 6), "apgcode"),
    ];
    for (text, place, cause) in cases {
        let error = text.parse::<Pattern>().map(|_| ()).expect_err(text);
        assert!(error.line_and_column() == Some(place) && error.to_string().contains(cause), "{text:?}: {error}");
    }
}

fn excess_is_refused() {
    let full_tree = (4..=30)
        .fold("[M2]\n********$\n".to_owned(), |text, level| format!("{text}{level} {0} {0} {0} {0}\n", level - 3));
    for text in [
        "1000000000000000000o!",
        "1000000000000000000b!",
        "x = 1, y = 1\n999999999999o!",
        &full_tree,
        "[M2]\n99 0 0 0 0\n",
        "P4 2000000000 2000000000\n",
        "#CXRLE Pos=99999999999999999999,0\no!",
    ] {
        assert_eq!(text.parse::<Pattern>().unwrap_err().kind(), ErrorKind::Limit, "{text}");
    }
    let empty_tree =
        (4..=60).fold("[M2]\n$\n".to_owned(), |text, level| format!("{text}{level} {0} {0} {0} {0}\n", level - 3));
    assert_eq!(empty_tree.parse::<Pattern>().unwrap().population(), 0);
}

struct Endless(Vec<u8>, usize);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = (&self.0[self.1..]).read(buffer)?;
        self.1 = (self.1 + count) % self.0.len();
        Ok(count)
    }
}

fn endless_streams_are_refused() {
    let empty_gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default()).finish().unwrap();
    let streams: [(&str, &[u8]); 7] = [
        ("", b"\n"),
        ("", b"#C x\n"),
        ("x = 1, y = 1\n", b"b"),
        ("#Life 1.06\n", b"0 0\n"),
        ("", b"\0"),
        ("", &empty_gzip),
        ("P4 1000000 1000000\n", b"\0"),
    ];
    for (start, repeated) in streams {
        assert!(Pattern::read(start.as_bytes().chain(Endless(repeated.repeat(10_000), 0))).is_err());
    }
}

/// Set `GIGALIFE_FUZZ_ROUNDS` to fuzz for longer.
fn mutated_files_never_panic() {
    let mut rng = Rng::with_seed(2);
    let soup: Pattern = "#N soup\n#CXRLE Pos=-12,-10\nx = 24, y = 20, rule = B3/S23:T24+1,20\n2ob3o12bo$obo20bo3$11o$bo2bo9b4o14$3bo17b3o!".parse().unwrap();
    let mut samples: Vec<Vec<u8>> = FORMATS.iter().map(|&format| written(&soup, format)).collect();
    samples.extend(
        [
            "xp30_w33z8kqrqk8zzzx33",
            "#Life 1.05\n#R 23/3\n#P -1 -1\n.*\n***\n",
            "x = 2, y = 1, rule = B2-a/S12History\nApA!",
        ]
        .map(Vec::from),
    );
    let (rounds, mut accepted) = (fuzz_rounds(8000), 0);
    for round in 0..rounds {
        let bytes = mutated(&mut rng, &samples[round % samples.len()]);
        if let Ok(pattern) = Pattern::read(&bytes[..]) {
            accepted += 1;
            let mut rle = Vec::new();
            if pattern.write(&mut rle, Format::Rle).is_ok() {
                assert_eq!(Pattern::read(&rle[..]).unwrap().population(), pattern.population());
            }
        }
    }
    assert!(accepted > rounds / 20 && accepted < rounds);
}

fn only_a_timeline_that_is_cut_off_is_called_so() {
    let whole = include_str!("../../../../tests/cases/timeline.mc");
    let notes = |text: &str| text.parse::<Pattern>().unwrap().notes().join("; ");
    assert_eq!(notes(whole), "only the last node of the file's timeline is read");
    assert!(notes(&whole[..whole.find("#FRAME 4").unwrap()]).contains("cut off: it has 4 of its 6 frames"));
}

const FORMATS: [Format; 5] = [Format::Rle, Format::Plaintext, Format::Life106, Format::Macrocell, Format::Pbm];
