//! Tests that gigalife's reference engine gives the same cells as Golly, under each family of rules that Golly 3.3
//! runs.

use fastrand::Rng;
use gigalife_sim::{Engine, Pattern, Rule, Simulation, Topology};
use gigalife_testing::{
    random_rules::{TABLE_KINDS, random_generations, random_larger_than_life, random_table, random_tree, rule_of_file},
    *,
};

pub fn all() -> Vec<Trial> {
    trials![
        generations[Need::Golly],
        larger_than_life[Need::Golly],
        wolfram[Need::Golly],
        map_rules_of_each_length[Need::Golly],
        tables_of_every_symmetry[Need::Golly],
        trees[Need::Golly],
        built_in_tables[Need::Golly],
        installed_rule_files[Need::Golly],
    ]
}

const INSTALLED: &str = "/usr/share/golly/Rules";

const GENERATIONS: u64 = 6;

/// Lists the cells that are not in state 0, relative to their bounding box, because Golly's RLE has no position.
fn shape(simulation: &Simulation) -> Vec<(i64, i64, u8)> {
    let all = rect(-100, -100, 200, 200);
    let cells: Vec<_> = cells_of(all).zip(simulation.read_states(all).unwrap()).filter(|cell| cell.1 > 0).collect();
    let left = cells.iter().map(|((x, _), _)| *x).min().unwrap_or(0);
    cells.iter().map(|&((x, y), state)| (x - left, y - cells[0].0.1, state)).collect()
}

/// Runs a soup under `rule` on the reference engine and in Golly, and asserts that they agree. Golly is given
/// `spelling` as the rule's name, and `file` as the text of its rule file. Returns whether any cell survived.
fn agrees(rng: &mut Rng, rule: Rule, spelling: &str, algorithm: &str, file: Option<&str>) -> bool {
    let start = || Simulation::builder().rule(rule).engine(Engine::Reference);
    let (mut ours, sandbox) = (start().build().unwrap(), Sandbox::new());
    let mut state = || if rng.bool() { rng.u8(..2) } else { rng.u16(..rule.states()) as u8 * rng.u8(..2) };
    let states: Vec<u8> = (0..30 * 30).map(|_| state()).collect();
    ours.write_states(rect(-15, -15, 30, 30), &states).unwrap();
    ours.save(sandbox.path("ours.rle")).unwrap();
    sandbox.write("in.rle", sandbox.read("ours.rle").replace(&format!("rule = {rule}"), &format!("rule = {spelling}")));
    file.inspect(|text| sandbox.write(&format!("{spelling}.rule"), text));

    let mut golly = sandbox.program("bgolly", &format!("-q -q -s ./ -i 1 -m {GENERATIONS} -o out.rle"));
    let outcome: Outcome = golly.args(["-a", algorithm, "in.rle"]).output().unwrap().into();
    assert!(sandbox.path("out.rle").exists(), "{spelling}: {}", outcome.out);
    let theirs = start().file(sandbox.path("out.rle")).topology(Topology::UNBOUNDED).build().unwrap();
    ours.advance(GENERATIONS).unwrap();
    let expected = shape(&theirs);
    assert!(shape(&ours) == expected, "{spelling}\n{}", file.unwrap_or(""));
    if algorithm != "RuleLoader" {
        assert_eq!(Pattern::open(sandbox.path("out.rle")).unwrap().rule(), Some(rule), "as Golly spells {spelling}");
    }
    !expected.is_empty()
}

fn string_agrees(rng: &mut Rng, text: &str, algorithm: &str) -> bool {
    let rule: Rule = text.parse().unwrap();
    agrees(rng, rule, &rule.to_string(), algorithm, None)
}

fn file_agrees(rng: &mut Rng, text: &str) -> bool {
    let rule = rule_of_file(text);
    agrees(rng, rule, &rule.to_string(), "RuleLoader", Some(text))
}

fn generations() {
    let mut rng = Rng::with_seed(1);
    for states in (3..=16).chain([25, 49, 255, 256]) {
        let text = random_generations(&mut rng, states);
        assert!(string_agrees(&mut rng, &text, "Generations"), "{text}");
    }
    assert!(string_agrees(&mut rng, "B2o/S2m34/4H", "Generations"));
}

fn larger_than_life() {
    let mut rng = Rng::with_seed(2);
    let texts: Vec<String> = "MNC".repeat(6).chars().map(|shape| random_larger_than_life(&mut rng, shape)).collect();
    assert!(texts.iter().filter(|text| string_agrees(&mut rng, text, "Larger than Life")).count() > 12);
}

fn wolfram() {
    let mut rng = Rng::with_seed(3);
    for text in ["W22", "W30", "W110", "W184"] {
        assert!(agrees(&mut rng, text.parse().unwrap(), text, "QuickLife", None));
        assert!(string_agrees(&mut rng, text, "QuickLife"));
    }
}

fn map_rules_of_each_length() {
    let mut rng = Rng::with_seed(8);
    for length in [6, 22, 22, 86] {
        // A MAP rule is its transition table in base64. A first digit of B makes the table's first bit 0, so that empty
        // space stays empty.
        let data: String = std::iter::once('B').chain((2..length).map(|_| rng.alphanumeric())).collect();
        for (ending, algorithm) in [("", "QuickLife"), ("", "HashLife"), ("/3", "Generations")] {
            let text = format!("MAP{data}w{ending}");
            assert!(agrees(&mut rng, text.parse().unwrap(), &text, algorithm, None), "{text}");
        }
    }
}

fn tables_of_every_symmetry() {
    let mut rng = Rng::with_seed(4);
    for (neighbourhood, neighbours, symmetries) in TABLE_KINDS {
        for symmetry in symmetries.split(' ') {
            let texts = [0; 3].map(|_| random_table(&mut rng, neighbourhood, neighbours, symmetry));
            assert!(texts.iter().filter(|text| file_agrees(&mut rng, text)).count() > 1, "{neighbourhood} {symmetry}");
        }
    }
}

fn trees() {
    let mut rng = Rng::with_seed(5);
    for with_corners in [false, true].repeat(3) {
        let text = random_tree(&mut rng, with_corners);
        assert!(file_agrees(&mut rng, &text), "{text}");
    }
}

fn built_in_tables() {
    let mut rng = Rng::with_seed(6);
    for name in ["WireWorld", "LifeHistory"] {
        let text = std::fs::read_to_string(format!("{INSTALLED}/{name}.rule")).unwrap();
        assert!(agrees(&mut rng, name.parse().unwrap(), name, "RuleLoader", Some(&text)));
    }
}

fn installed_rule_files() {
    let (mut rng, mut count) = (Rng::with_seed(7), 0);
    let mut paths: Vec<_> = std::fs::read_dir(INSTALLED).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "rule")) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        let rule = Rule::from_rule_file(name, &text, None).unwrap_or_else(|error| panic!("{name}: {error}"));
        count += usize::from(agrees(&mut rng, rule, name, "RuleLoader", Some(&text)));
    }
    assert!(count > 45, "{count}");
}
