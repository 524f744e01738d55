//! Parsing rules with more states or a longer range.

use fastrand::Rng;
use gigalife_core::Rule;
use gigalife_testing::{
    random_rules::{random_general_rules, random_table, random_tree, rule},
    *,
};

pub fn all() -> Vec<Trial> {
    trials![
        spellings,
        refusals,
        random_spellings_round_trip,
        mutated_strings_are_refused_or_round_trip,
        mutated_rule_files_are_refused_or_compile,
    ]
}

fn spellings() {
    let cases = [
        ("345/2/4", "b2/s345/4 B2/345/4 345/B2/4 2/S345/4 543/2/004 B2/S345/C4 B2/S345/G4 g4b2s345 b2s345g4 StarWars"),
        ("/2/3", "B2/S/3 Brian'sBrain"),
        ("//3", "B/S/3"),
        ("12/2-a/3", "B2-a/S12/3 12_2-a_3"),
        ("34/2/4V", "34/2/4v g4b2s34v"),
        ("34/2/256H", "B2/S34H/256 B2omp/S34/256H"),
        ("MAPAAD//w/3", "MAPAAD//w==/3"),
        ("B3/S23", "23/3/2"),
        ("R5,C0,M1,S34..58,B34..45,NM", "5,34,45,34,58 r5,c2,m1,s34..58,b34..45,nm r5b34t45s34t58 Bosco"),
        ("R2,C3,M1,S4..5,B2..3,NM", "g3r2b2t3s4t5"),
        ("R2,C3,S5,7-9,B8,10-11", "R2,C3,S9,7-8,5,B11,8,10,NM"),
        ("R2,C0,S,B3,N#", "R2,C2,S,B3,N#"),
        ("R1,C0,S2-3,B3,N@a5", "r1,c1,s2,3,b3,n@A5"),
        ("R1,C0,S2,B0,3,N@dbH", "r1,c2,s2,b3,0,n@DBh"),
        ("WireWorld", "wireworld"),
        ("LifeHistory", "B3/S23History lifehistory"),
        ("B36/S23Super", "HighLifeSuper"),
        ("B2/S34HHistory", "34/2hhistory HexagonalLifeHistory"),
        ("B/S0123456HHistory", "0123456/hHistory"),
        ("B/S01234VSuper", "MAPDw8PDwSuper"),
    ];
    for (canonical, others) in cases {
        for text in others.split(' ').chain([canonical]) {
            assert_eq!((rule(text).to_string().as_str(), rule(text)), (canonical, rule(canonical)), "{text}");
        }
    }
    assert_eq!(rule("23/3/2"), Rule::life());
    assert_eq!(["/2/3", "Bosco", "LifeHistory", "LifeSuper"].map(|text| rule(text).states()), [3, 2, 7, 26]);
}

fn refusals() {
    let cases = [
        ("23/3/1", "from 2 to 256"),
        ("23/3/257", "from 2 to 256"),
        ("23/03/3", "B0"),
        ("29/3/3", "not 9"),
        ("R501,C0,S1,B1", "from 1 to 500"),
        ("R0,C0,S1,B1", "from 1 to 500"),
        ("R2,C257,S1,B1", "to 256"),
        ("R2,C3,S1,B0-1", "B0"),
        ("R2,C0,S1,B1,N@ffffffL", "triangular"),
        ("R2,C0,S25,B1", "24 cells"),
        ("R2,C0,M1,S1..14,B1..2,NN", "13 cells"),
        ("R2,C0,M2,S1..2,B1..2,NM", "0 or 1"),
        ("R2,C0,S5-3,B1", "backwards"),
        ("R2,C0,B1,S1", "in that order"),
        ("R2,C0,S1,B1,NL", "triangular"),
        ("R2,C0,S1,B1,NG", "Gaussian"),
        ("R1,C3,S1,B1,NW111101111,012", "weighted"),
        ("R2,C0,S1,B1,N@ff", "6 hex digits"),
        ("R2,C0,S1,B1,NQ", "one of"),
        ("B03/S23History", "B0"),
        ("R2,C0,S1,B1,N@ffffffHistory", "History needs a two-state rule of range 1"),
        ("345/2/4Super", "Super needs a two-state rule of range 1"),
        ("B9/SHistory", "not 9"),
        ("LifeInvestigator", "Investigator"),
        ("JvN29", "JvN"),
        ("Nobili32", "JvN"),
        ("Hutton32", "JvN"),
    ];
    for (text, cause) in cases {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.rsplit_once("': ").unwrap().1.contains(cause), "{message}");
    }
}

/// Returns the strings of some random general rules, leaving out those that need a rule file.
fn random_spellings(rng: &mut Rng) -> Vec<String> {
    let texts = random_general_rules(rng).into_iter().map(|rule| rule.to_string());
    texts.filter(|text| !text.starts_with('T')).collect()
}

fn random_spellings_round_trip() {
    let mut rng = Rng::with_seed(1);
    for text in (0..10).flat_map(|_| random_spellings(&mut rng)) {
        assert_eq!(rule(&text).to_string(), text);
    }
}

fn mutated(rng: &mut Rng, text: &str) -> String {
    const PIECES: &str = "0 1 2 9 256 4294967295 99999999999 , / - . .. _ = : { } @ # \n é b s g h r N MAP var Super";
    let (mut letters, pieces): (Vec<char>, Vec<&str>) = (text.chars().collect(), PIECES.split(' ').collect());
    for _ in 0..rng.usize(1..=2) {
        let start = rng.usize(..=letters.len());
        let end = letters.len().min(start + rng.usize(..3));
        let piece = if rng.u8(..4) == 0 { "" } else { pieces[rng.usize(..pieces.len())] };
        letters.splice(start..end, piece.chars());
    }
    letters.into_iter().collect()
}

fn mutated_strings_are_refused_or_round_trip() {
    let mut rng = Rng::with_seed(2);
    let mut texts = random_spellings(&mut rng);
    texts.extend(["g3r2b2t3s4t5", "2,3,4,3,5", "g4b2s345", "W30", "B2o/S2m34H", "MAPAAD//w/3"].map(String::from));
    let mut accepted = 0;
    for text in texts.iter().cycle().take(4000) {
        if let Ok(parsed) = mutated(&mut rng, text).parse::<Rule>() {
            assert_eq!(rule(&parsed.to_string()), parsed);
            accepted += 1;
        }
    }
    assert!((100..3000).contains(&accepted), "{accepted}");
}

/// Reading a rule file also compiles it, and checks the compiled form against the file's table or tree.
fn mutated_rule_files_are_refused_or_compile() {
    let (mut rng, mut accepted) = (Rng::with_seed(3), 0);
    let texts = [
        random_table(&mut rng, "vonNeumann", 4, "permute"),
        random_table(&mut rng, "oneDimensional", 2, "reflect") + "@COLORS\n1 2 3 4\n0 0 0 9 9 9\n@NAMES\n1 one\n",
        random_tree(&mut rng, false),
    ];
    for text in texts.iter().cycle().take(900) {
        match Rule::from_rule_file("Mutant", &mutated(&mut rng, text), None) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.line_and_column().is_some() || error.to_string().contains("@TREE"), "{error}"),
        }
    }
    assert!((50..800).contains(&accepted), "{accepted}");
}
