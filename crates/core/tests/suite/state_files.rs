//! Files whose cells have more than two states.

use fastrand::Rng;
use gigalife_core::{ErrorKind, Format, Rule};
use gigalife_testing::{
    files::{fuzz_rounds, mutated},
    random_rules::{drift, rule},
    *,
};

use crate::pattern::{Pattern, states_of, written};

pub fn all() -> Vec<Trial> {
    trials![
        rle_is_written_as_golly_writes_it,
        a_state_that_the_rule_lacks_is_placed,
        mcell_is_placed_as_in_golly,
        bad_mcell_is_an_error_with_its_place,
        a_damaged_pgm_is_refused,
        mutated_files_never_panic,
    ]
}

/// The expected RLE is what bgolly writes for the same input.
fn rle_is_written_as_golly_writes_it() {
    let pattern: Pattern = "x = 7, y = 4, rule = B2/S/256\nAoX2pAbqA3$2.3yOB!".parse().unwrap();
    assert_eq!(states_of(&pattern)[..4], [(0, 0, 1), (1, 0, 1), (2, 0, 24), (3, 0, 25)]);
    assert_eq!(states_of(&pattern)[5..7], [(6, 0, 49), (2, 3, 255)]);
    assert_eq!(written(&pattern, Format::Rle), b"x = 7, y = 4, rule = /2/256\n2AX2pA.qA3$2.3yOB!\n");
    let two: Pattern = "x = 3, y = 1, rule = R2,C0,M1,S2..3,B3..3,NM\nA.A!".parse().unwrap();
    assert!(written(&two, Format::Rle).ends_with(b"\nobo!\n"));
}

fn a_state_that_the_rule_lacks_is_placed() {
    for (text, place, cause) in [
        ("x = 3, y = 2, rule = /2/3\nAB$\nBC!", (3, 2), "/2/3 has no state 3"),
        ("x = 3, y = 2, rule = WireWorld\nABC$\n2DE!", (3, 2), "WireWorld has no state 4"),
        ("x = 3, y = 2, rule = /2/256\nyOyP!", (2, 4), "no state 256"),
        ("x = 3, y = 2, rule = WireWorld\nyP!", (2, 2), "256"),
        ("x = 3, y = 1, rule = LifeHistory\nAGF!", (2, 2), "LifeHistory has no state 7"),
        ("x = 3, y = 1, rule = /2/3\nAZ!", (2, 2), "a state from A"),
        ("P5 2 2 3\n\0\x01\x01\x02", (2, 2), "B3/S23 has no state 2"),
    ] {
        let error = text.parse::<Pattern>().map(drop).expect_err(text);
        assert!(error.line_and_column() == Some(place) && error.to_string().contains(cause), "{text:?}: {error}");
    }
    assert_eq!("x = 1, y = 1, rule = /2/3\n999999999999B!".parse::<Pattern>().unwrap_err().kind(), ErrorKind::Limit);
}

/// The expected positions are those that bgolly gives for the same file.
fn mcell_is_placed_as_in_golly() {
    let text =
        "#MCell 4.00\n#GAME Generations\n#RULE 345/2/30\n#BOARD 10x7\n#WRAP 1\n#D a note\n#L A.aA$\n#L 2\n#L B\n";
    let pattern: Pattern = text.parse().unwrap();
    assert_eq!(states_of(&pattern), [(-1, 0, 1), (1, 0, 25), (-1, 1, 2), (0, 1, 2)]);
    assert_eq!((pattern.rule(), pattern.topology()), (Some(rule("345/2/30")), ":T10,7".parse().ok()));
    assert_eq!(pattern.comments(), ["a note"]);

    let wire: Pattern = "#MCell\n#GOLLY WireWorld\n#RULE 1,0,0,0,0,0,0\n#L .CD".parse().unwrap();
    assert_eq!((states_of(&wire), wire.topology()), (vec![(1, 0, 3), (2, 0, 1)], None));
    assert!(wire.notes()[0].contains("read as state 1"));
    let life: Pattern = "#MCell\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1\n#BOARD 4x4\n#L 3A".parse().unwrap();
    assert_eq!((life.rule(), life.topology()), (Some(Rule::life()), ":P4,4".parse().ok()));
}

fn bad_mcell_is_an_error_with_its_place() {
    for (text, place, cause) in [
        ("#MCell\n#RULE 1,0,0,3,3,3,3,2\n#L A", (2, 1), "changes empty space"),
        ("#MCell\n#GAME Rules table\n#RULE 23/3\n#L A", (3, 1), "expected a table"),
        ("#MCell\n#GAME 1-D totalistic\n#RULE R2,C0,M1,S2,B2\n#L A", (3, 1), "game '1-D totalistic'"),
        ("#MCell\n#GAME Margolus\n#L A", (2, 1), "needs a #RULE"),
        ("#MCell\n#BOARD 10\n#L A", (2, 1), "200x100"),
        ("#MCell\n#L A\n#L 2A?", (3, 6), "'?'"),
        ("#MCell\n#L A\nAAA", (3, 1), "#L"),
        ("#MCell\n#L A\n#WRAP 1", (3, 1), "above the cells"),
    ] {
        let error = text.parse::<Pattern>().map(drop).expect_err(text);
        assert!(error.line_and_column() == Some(place) && error.to_string().contains(cause), "{text:?}: {error}");
    }
}

fn a_damaged_pgm_is_refused() {
    let whole = written(&"x = 3, y = 1, rule = /2/4\nABC!".parse().unwrap(), Format::Pgm);
    assert!(whole.starts_with(b"P5\n") && whole.ends_with(b"\n3 1\n3\n\x01\x02\x03"));
    let cut = &whole[..whole.len() - 1];
    for (bytes, cause) in [
        (cut.to_vec(), "ends in row 1"),
        ([cut, &[2]].concat(), "digest"),
        ([&whole[..], &[0]].concat(), "past its last row"),
        (b"P5 1 1 65536\n\0\0".to_vec(), "from 1 to 65535"),
        (String::from_utf8_lossy(&whole).replace("format 2", "format 3").into(), "version 3"),
    ] {
        let error = Pattern::read(&bytes[..]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Set `GIGALIFE_FUZZ_ROUNDS` to fuzz for longer.
fn mutated_files_never_panic() {
    let mut rng = Rng::with_seed(3);
    let noise: Pattern =
        "#CXRLE Pos=-5,-4\nx = 12, y = 9, rule = 345/2/60\n3A.pB2qK$X5.2C3$2B3pA.qA4$.9D!".parse().unwrap();
    let inline = format!("x = 3, y = 1, rule = Drift:T9,9\nABA!\n{}", drift("Drift", 2));
    let mut samples = vec![written(&inline.parse().unwrap(), Format::Pgm), inline.into()];
    samples.extend([Format::Rle, Format::Pgm, Format::Macrocell].map(|format| written(&noise, format)));
    samples.extend(
        [
            "#MCell 4\n#RULE 345/2/60\n#BOARD 20x10\n#WRAP 1\n#D text\n#L 3A.aB2$\n#L bC12.D\n",
            "x = 9, y = 2, rule = LifeSuper:P20,20\nABCDEF$2pA3X!",
            "P5\n# rule /2/256\n3 2\n255\nabcdef",
        ]
        .map(Vec::from),
    );
    let rounds = fuzz_rounds(6000);
    let mut accepted = 0;
    for round in 0..rounds {
        let Ok(pattern) = Pattern::read(&mutated(&mut rng, &samples[round % samples.len()])[..]) else { continue };
        accepted += 1;
        let mut rle = Vec::new();
        if pattern.write(&mut rle, Format::Rle).is_ok() {
            assert_eq!(Pattern::read(&rle[..]).unwrap().population(), pattern.population());
        }
    }
    assert!(accepted > rounds / 20 && accepted < rounds);
}
