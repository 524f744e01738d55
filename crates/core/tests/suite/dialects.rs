//! The many ways in which files write the same cells.

use std::io::Write;

use gigalife_testing::{files::GLIDER, *};

use crate::pattern::Pattern;

pub fn all() -> Vec<Trial> {
    trials![
        files_as_people_save_them,
        rules_are_found_wherever_they_stand,
        warnings,
        history_states_count_by_parity,
        rle_cells_may_be_other_letters,
        long_zstd_windows_open,
        a_macrocell_may_have_millions_of_branches_in_a_row,
        drawings_may_use_any_usual_character,
        dblife_pictures_have_counts,
        a_matrix_of_0_and_1_is_cells,
        a_matrix_may_have_titles_labels_or_brackets,
    ]
}

fn files_as_people_save_them() {
    let samples = [
        "#N Glider\n#C café\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
        "!Name: Glider\n!café\n.O.\n..O\nOOO\n",
        "#Life 1.06\n#D café\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#Life 1.05\n#D café\n#N\n#P 0 0\n.*\n..*\n***\n",
        "[M2] (golly 3.3)\n#R B3/S23\n#C café\n.*$..*$***$\n4 0 0 0 1\n",
    ];
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for text in samples {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(text.as_bytes()).unwrap();
        let texts = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("  {}", text.replace('\n', " \n\t  ")),
            text.replace(' ', "\u{a0}"),
            text.replace(' ', "\t"),
            format!("\n\n{text}\n\n"),
            text.trim_end().to_owned(),
            format!("A glider I found\n\n{text}"),
            format!("Look:\n```rle\n{text}```\nNice, no?\n"),
            format!("[code]{}[/code]", text.trim_end()),
        ];
        let binary = [
            utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
            gzip.finish().unwrap(),
        ];
        let latin_1 = Pattern::read(&text.chars().map(|c| c as u8).collect::<Vec<u8>>()[..]).unwrap();
        assert_eq!((at_origin(&set(latin_1.cells())), &*latin_1.comments()[0]), (GLIDER.into(), "caf\u{fffd}"));
        assert!(Pattern::read(&utf16(text, u16::to_le_bytes)[..]).is_err(), "UTF-16 needs its byte-order mark");
        for bytes in texts.map(String::into_bytes).into_iter().chain(binary) {
            let shown = String::from_utf8_lossy(&bytes);
            let pattern = Pattern::read(&bytes[..]).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
            assert_eq!(
                (at_origin(&set(pattern.cells())), pattern.comments()),
                (GLIDER.into(), &["café".to_owned()][..]),
                "{shown:?}"
            );
        }
    }
    let gliders = [
        "X = 3, Y = 3, Rule = b3/s23\nbo$2bo$3o!",
        "x=3,y=3\nbo$2bo$3o",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x = 3, y = 3, h = 0, rule = Life, v = 2\n\nb o $ 2b o $\n#C between\n\n3 o ! and oo$oo text",
        "bob\nx = 3, y = 3\n.A$2.A$3A!",
        "#P 5 5\nx = 3, y = 3\nbo$2bo$3o!",
        "bo$2bo$3o!",
        "bo$\n2bo$3o",
        ".*.\n..*\n***",
        "!\n.o\n..o\nooo",
        ". O .\n. . O\nO O O",
        "#P 0 0\n.*\n..*\n***",
        "1 0\n2 1\n0 2\n1 2\n+2 2",
        "P4 3 3\n@ \u{e0}",
    ];
    for text in gliders {
        let pattern = Pattern::read(&text.chars().map(|c| c as u8).collect::<Vec<u8>>()[..])
            .unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((set(pattern.cells()), pattern.notes()), (GLIDER.into(), &[][..]), "{text:?}");
    }
    assert_eq!(
        format!("#C {}\nx = 0, y = 0\n{}!", "o".repeat(200_000), "bo".repeat(200_000))
            .parse::<Pattern>()
            .unwrap()
            .population(),
        200_000
    );
    assert_eq!(
        "x = 1, y = 1, Rule = Day & Night:T9,9\no!".parse::<Pattern>().unwrap().rule().unwrap().to_string(),
        "B3678/S34678"
    );
}

fn rules_are_found_wherever_they_stand() {
    let cases = [
        "```x = 2, y = 2, rule = B36/S23\n2o$2o!```",
        "[code=rle]x = 2, y = 2, rule = B36/S23\n2o$2o![/code]",
        "Code: Select all x = 2, y = 2, rule = B36/S23 2o$2o! period=1, x=2",
        "x = 2, y = 2\n#r 23/36\n2o$2o!",
        "x = 2, y = 2, rule = HighLife\n#r 23/3\n2o$2o!",
        "#r 23/3\nx = 2, y = 2, rule = HighLife\n2o$2o!",
        "#R 23/36\n#P 0 0\n#D a block\n**\n**",
        "#r 23/36\noo\noo\n!a block",
    ];
    for text in cases {
        let pattern: Pattern = text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            (set(pattern.cells()), pattern.rule()),
            (cells_of(rect(0, 0, 2, 2)).collect(), "highlife".parse().ok()),
            "{text:?}"
        );
    }
}

fn warnings() {
    for (text, note) in [("x = 3, y = 9\nbo$2bo$3", "cut off"), ("[M2]\n*$\n.*$\n4 1 0 0 0\n", "cut off")] {
        assert!(text.parse::<Pattern>().unwrap().notes()[0].contains(note), "{text}");
    }
}

fn history_states_count_by_parity() {
    let pattern: Pattern = "x = 8, y = 1, rule = B36/S23Super\nABCDE.XpA!".parse().unwrap();
    assert_eq!(
        (set(pattern.cells()), pattern.rule().unwrap().to_string()),
        ([(0, 0), (2, 0), (4, 0), (7, 0)].into(), "B36/S23".into())
    );
    let tree: Pattern = "[M2]\n#R LifeHistory\n1 1 2 0 3\n2 0 0 0 1\n".parse().unwrap();
    assert_eq!(set(tree.cells()), [(0, 1), (1, 2)].into());
}

fn rle_cells_may_be_other_letters() {
    for text in ["x = 3, y = 3\nBO$2BO$3O!", "x = 3, y = 3\nbx$2by$3z!", "x = 3, y = 3\nBxB$2Bz$yOo!", "BO$2BO$3O!"] {
        assert_eq!(set(text.parse::<Pattern>().unwrap().cells()), GLIDER.into(), "{text:?}");
    }
}

fn long_zstd_windows_open() {
    // Builds a zstd frame by hand, from a header with the window size and one uncompressed block.
    let frame = |window_log: u8| {
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, (window_log - 10) << 3, 10 << 3 | 1, 0, 0], &b"bo$2bo$3o!"[..]].concat()
    };
    assert_eq!(set(Pattern::read(&frame(30)[..]).unwrap().cells()), GLIDER.into());
    assert!(Pattern::read(&frame(32)[..]).unwrap_err().to_string().contains("damaged"));
}

fn a_macrocell_may_have_millions_of_branches_in_a_row() {
    let text = format!("[M2]\n*$\n{}", "4 0 0 0 1\n".repeat(2_100_000));
    assert_eq!(set(text.parse::<Pattern>().unwrap().cells()), [(0, 1)].into());
}

fn drawings_may_use_any_usual_character() {
    let drawn = ["....\n##..\n.#.#\n", "##..\n\n#..#\n", "###\n#.#\n###\n", "##\n##\n", "#..\n...\n.#.\n"];
    for (text, live) in drawn.into_iter().flat_map(|text| ["#", "X", "x", "O", "*"].map(|live| (text, live))) {
        let expected: CellSet = (text.lines().zip(0..))
            .flat_map(|(row, y)| row.match_indices('#').map(move |(x, _)| (x as i64, y)))
            .collect();
        let text = text.replace('#', live);
        let parted = |by: &str| {
            text.lines()
                .map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(by) + "\n")
                .collect::<String>()
        };
        let mut forms = vec![text.clone(), format!("```\n{text}```\nprose"), format!("!Name: a\n{text}")];
        if text.contains('.') {
            forms.extend([parted(" "), parted("\t"), parted(","), parted("; "), format!("#N a\n{text}")]);
        }
        for form in forms {
            let pattern: Pattern = form.parse().unwrap_or_else(|error| panic!("{form:?}: {error}"));
            assert_eq!(set(pattern.cells()), expected, "{form:?}");
            assert!(pattern.comments().is_empty() && pattern.notes().is_empty(), "{form:?}");
        }
    }
    // When a pattern in another notation follows, lines that start with # are comments and not rows of cells.
    for cells in [".O.\n..O\nOOO", "bo$2bo$3o!", "x = 3, y = 3\nbo$2bo$3o!", "1 0\n2 1\n0 2\n1 2\n2 2"] {
        let pattern: Pattern = format!("#####\n# a\n#\n\n{cells}").parse().unwrap();
        assert_eq!((set(pattern.cells()), pattern.comments().len(), pattern.notes()), (GLIDER.into(), 3, &[][..]));
    }
    assert!("#..#\n.O".parse::<Pattern>().unwrap().notes()[0].contains("line 1 is taken for a comment"));
    for (text, line, cause) in [
        ("###\n# title\n###\n.#.", 2, "a row or a comment"),
        ("# title\n#\n.#.", 2, "a row or a comment"),
        ("#.?\n.#.", 1, "a row or a comment"),
        ("# title\n#\n", 3, "no pattern"),
        (".#.\n.O.", 2, "'O'"),
        ("#  #\n####", 1, "blanks"),
        ("X,.,X\nX,,.", 2, "empty field"),
    ] {
        let error = text.parse::<Pattern>().map(|_| ()).expect_err(text);
        assert!(error.line_and_column().unwrap().0 == line && error.to_string().contains(cause), "{text:?}: {error}");
    }
}

/// The expected positions are those that bgolly gives for the same files.
fn dblife_pictures_have_counts() {
    let cells = |text: &str| set(text.parse::<Pattern>().unwrap().cells());
    let glider = GLIDER.into_iter().map(|(x, y)| (x, y + 1));
    assert_eq!(
        cells(include_str!("../../../../tests/cases/counted-picture.l")),
        glider.chain(cells_of(rect(5, 5, 2, 2))).collect()
    );
    assert_eq!(cells("!\n3.\n100.70O.O"), cells_of(rect(100, 1, 70, 1)).chain([(171, 1)]).collect());
    for (text, cause) in [
        ("!\n.O\n3k@!\n.O", "only above the cells"),
        ("!\n.O\n.1.", "'1' is not a cell"),
        ("!\n.O\n.O2", "ends in a count"),
        (".O\n2.O", "'2' is not a cell"),
    ] {
        let error = text.parse::<Pattern>().map(drop).expect_err(text);
        assert!(error.to_string().contains(cause), "{text:?}: {error}");
    }
}

fn a_matrix_of_0_and_1_is_cells() {
    let save = |dead: &str, alive: &str, by: &str| {
        let row = |y| (0..3).map(|x| if GLIDER.contains(&(x, y)) { alive } else { dead }).collect::<Vec<_>>().join(by);
        (0..3).map(|y| row(y) + "\n").collect::<String>()
    };
    let mut texts = Vec::from(["", " ", "  ", "\t", ",", ", ", ";"].map(|by| save("0", "1", by)));
    texts.extend([
        format!("# from numpy\n{}", save("0.000000000000000000e+00", "1.000000000000000000e+00", " ")),
        save("0.0", "1.0", ","),
        format!("sep=;\n{}", save("0", "1", ";")),
        save("0,00", "1,00", ";"),
        save("\"0\"", "\"1\"", ","),
        save("FALSE", "TRUE", ","),
        "0,1,0,,\n0,0,1,,\n1,1,1,,\n,,,,\n".into(),
        "[[0 1 0]\n [0 0 1]\n [1 1 1]]".into(),
    ]);
    for text in texts {
        let pattern: Pattern = text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((set(pattern.cells()), pattern.notes()), (GLIDER.into(), &[][..]), "{text:?}");
    }
    for split_count in ["1\n0o!", "1\n0A!"] {
        assert_eq!(split_count.parse::<Pattern>().unwrap().population(), 10);
    }
    assert!("#N/A,1,0\n0,0,1".parse::<Pattern>().unwrap_err().to_string().contains("field 1 is '#N/A'"));
    for (text, cells, note) in [("1 1\n1 1", 4, "as rows"), ("0 0\n0 1\n1 0", 3, "as coordinates")] {
        let pattern: Pattern = text.parse().unwrap();
        assert!(pattern.population() == cells && pattern.notes()[0].contains(note), "{text:?}");
    }
    for (text, line, cause) in [
        ("0,2,1\n0,0,1", 1, "field 2 is '2': the rule B3/S23 has no state 2"),
        ("O,1,0\n0,0,1", 1, "field 1 is 'O'"),
        ("NaN,NaN,NaN\n0,0,1", 1, "field 1 is 'NaN'"),
        ("a,b,c,Remarks\n0,0,1,fine", 2, "field 4 is 'fine'"),
        ("a,b,c\n-,-,-\n0,0,1", 2, "field 1 is '-'"),
        ("O100\n0010", 1, "field 1 is 'O100'"),
        (",0,1\n1,1,0\n1,0,0", 1, "field 1 is ''"),
        ("[[0, 1, 0],\n [0, 0]]", 2, "has 2 cells"),
        ("[[0, 1, 0],\n [0, 0, 1]", 2, "cut off"),
        ("[[0 1 ... 0]]", 1, "left out"),
        ("[[[0, 1]]]", 1, "a list of rows"),
        ("[[0, 1]]\nwords", 2, "nothing more"),
        ("1,,1\n1,1,1", 1, "field 2 is ''"),
        ("0 1 0\n0 0.5 1", 2, "'0.5'"),
        ("0\t1\t1\n1\t\t1", 2, "has 2 cells"),
        ("1\t1\t\t1\n1\t\t1\t1", 1, "blanks"),
        ("010\n\n111", 2, "empty line"),
    ] {
        let error = text.parse::<Pattern>().map(|_| ()).expect_err(text);
        assert!(error.line_and_column().unwrap().0 == line && error.to_string().contains(cause), "{text:?}: {error}");
    }
}

fn a_matrix_may_have_titles_labels_or_brackets() {
    for (text, labels) in [
        // The first five tables are written by pandas, with its row index, its column header, or both.
        (",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n", "row and the first column"),
        ("0,1,2\n0,1,0\n0,0,1\n1,1,1\n", "row is"),
        ("0,0,1,0\n1,0,0,1\n2,1,1,1\n", "column is"),
        ("\t0\t1\t2\n0\t0\t1\t0\n1\t0\t0\t1\n2\t1\t1\t1\n", "row and the first column"),
        ("   0  1  2\n0  0  1  0\n1  0  0  1\n2  1  1  1", "row and the first column"),
        ("y,0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n", "row and the first column"),
        ("A glider\n,a,b,c\nr7,0,1,0\nr3,0,0,1\nr9,1,1,1\n", "row and the first column"),
        ("\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,1\n", "row and the first column"),
        (",10,11,12\n10,0,1,0\n11,0,0,1\n12,1,1,1\n", "row and the first column"),
        ("c0,c1,c2\n0,1,0\n0,0,1\n1,1,1\n", ""),
        ("Glider,,\nat generation 0,,\n,,\n0,1,0\n0,0,1\n1,1,1\n", ""),
        ("Generation 0\n\n010\n001\n111", ""),
        ("[[0, 1, 0], [0, 0, 1], [1, 1, 1]]", ""),
        ("x = [\n  [0, 1, 0],  # top\n  [0, 0, 1],\n  [1, 1, 1],\n]\n", ""),
        ("array([[False,  True, False],\n       [False, False,\n True],\n [True, True, True]], dtype=bool)", ""),
        ("A glider:\n[0. 1. 0.]\n[0. 0. 1.]\n[1. 1. 1.]", ""),
        ("[code]\n[[0,1,0],[0,0,1],[1,1,1]][/code]", ""),
    ] {
        let pattern: Pattern = text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"));
        let notes = pattern.notes().join("; ");
        assert_eq!(set(pattern.cells()), GLIDER.into(), "{text:?}");
        assert!(notes.contains(labels) && notes.is_empty() == labels.is_empty(), "{text:?}: {notes}");
    }
}
