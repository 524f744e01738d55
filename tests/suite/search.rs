//! The soup search, checked against apgluxe, Golly and gigalife's other engines.

use std::collections::BTreeMap;

use gigalife::{Engine, ErrorKind, Pattern, Rule, Search, Simulation, Symmetry};
use libtest_mimic::Trial;

use crate::{Need, census::counts, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        two_thousand_soups_agree_with_apgluxe,
        golly_sees_the_boats_that_apgluxe_takes_for_gliders[Need::Golly],
        another_prefix_gives_apgluxes_totals,
        each_symmetry_is_laid_out_as_in_lifelib,
        other_rules_and_symmetries_agree_with_a_plain_run,
        threads_and_pauses_change_nothing,
        lifespans_are_those_of_the_population,
        growth_is_classed_and_explosions_are_reported,
        a_saved_search_still_opens,
        the_command_prints_a_table_json_or_csv,
        what_is_printed_runs_as_printed,
        a_hexagonal_rule_keeps_its_letters,
        an_apgcode_of_another_rule_needs_that_rule,
        a_prefix_stays_text,
        an_interrupted_search_resumes[Need::Program("kill")],
        bad_searches_are_refused,
    ]
}

/// In each of these soups apgluxe counts one boat as a glider. It names a cluster of five cells by the size of its
/// history alone, and agrees with us once that shortcut is taken out.
const BOATS_TAKEN_FOR_GLIDERS: [u64; 5] = [225, 477, 1265, 1423, 1910];

fn search(rule: &str, symmetry: &str, prefix: &str, soups: u64) -> Search {
    let mut search = Search::new(rule.parse().unwrap(), symmetry.parse().unwrap(), prefix).unwrap();
    search.run(soups).unwrap();
    search
}

fn totals(search: &Search) -> BTreeMap<String, u64> {
    search.objects().into_iter().map(|object| (object.apgcode, object.count)).collect()
}

/// What the next soup adds.
fn next_soup(search: &mut Search) -> BTreeMap<String, u64> {
    let before = totals(search);
    search.run(search.soups() + 1).unwrap();
    let gains = totals(search).into_iter().map(|(code, count)| (count - before.get(&code).unwrap_or(&0), code));
    gains.filter(|&(gain, _)| gain > 0).map(|(gain, code)| (code, gain)).collect()
}

fn apgluxes_soups() -> Vec<BTreeMap<String, u64>> {
    let object = |text: &str| text.split_once(':').map(|(code, count)| (code.to_owned(), count.parse().unwrap()));
    let soups = include_str!("../cases/apgsearch-c1.tsv").lines();
    soups.map(|line| line.split_whitespace().filter_map(object).collect()).collect()
}

fn two_thousand_soups_agree_with_apgluxe() {
    let (mut search, mut first_soups) = (search("Life", "C1", "gigalife_a_", 0), BTreeMap::<_, Vec<_>>::new());
    for (soup, mut expected) in (0..).zip(apgluxes_soups()) {
        if BOATS_TAKEN_FOR_GLIDERS.contains(&soup) {
            *expected.entry("xs5_253".into()).or_default() += 1;
            *expected.get_mut("xq4_153").unwrap() -= 1;
            expected.retain(|_, count| *count > 0);
        }
        assert_eq!(next_soup(&mut search), expected, "soup {soup}");
        expected.into_keys().for_each(|code| first_soups.entry(code).or_default().push(format!("gigalife_a_{soup}")));
    }
    assert_eq!(search.soups(), 2000);
    for object in search.objects() {
        assert!(first_soups[&object.apgcode].iter().take(10).eq(&object.samples), "{}", object.apgcode);
    }
}

/// By generation 60,000 every glider is far from the ash, so the distant cells give the number of gliders.
fn golly_sees_the_boats_that_apgluxe_takes_for_gliders() {
    let (sandbox, apgluxe) = (Sandbox::new(), apgluxes_soups());
    for soup in BOATS_TAKEN_FOR_GLIDERS {
        Symmetry::default().soup(&format!("gigalife_a_{soup}")).save(sandbox.path("soup.rle")).unwrap();
        let cells_at = |generation: u64| {
            let arguments = format!("-a HashLife -q -q -m {generation} -o ash.mc soup.rle");
            assert!(sandbox.program("bgolly", &arguments).output().unwrap().status.success());
            set(Pattern::open(sandbox.path("ash.mc")).unwrap().cells())
        };
        let far = cells_at(60_000).into_iter().filter(|&(x, y)| x.abs().max(y.abs()) > 5000).count() as u64;
        assert_eq!(far, 5 * (apgluxe[soup as usize]["xq4_153"] - 1), "soup {soup}");
    }
}

/// apgluxe counts 7 more gliders and 7 fewer boats in these soups, because it takes some boats for gliders.
fn another_prefix_gives_apgluxes_totals() {
    let totals = totals(&search("Life", "C1", "gigalife_b_", 2000));
    assert_eq!((totals.values().sum::<u64>(), totals.len()), (43_369, 30));
    let commonest = ["xs4_33", "xp2_7", "xs6_696", "xq4_153", "xs7_2596", "xs5_253", "xs6_356"];
    assert_eq!(commonest.map(|code| totals[code]), [13_339, 12_402, 7105, 3939 - 7, 2082, 1895 + 7, 1362]);
}

/// The expected figures come from lifelib. They are the population and the sum of squared distances between cells,
/// which a flip or a translation does not change.
fn each_symmetry_is_laid_out_as_in_lifelib() {
    let expected = [
        ("C1", 126, 1293818),
        ("C2_1", 251, 18424404),
        ("C2_2", 252, 19450872),
        ("C2_4", 252, 20400912),
        ("C4_1", 481, 69560296),
        ("C4_4", 504, 81603648),
        ("D2_+1", 241, 11238264),
        ("D2_+2", 252, 12811504),
        ("D2_x", 129, 1317800),
        ("D4_+1", 467, 65901172),
        ("D4_+2", 482, 72674514),
        ("D4_+4", 504, 81603648),
        ("D4_x1", 481, 69560296),
        ("D4_x4", 504, 81603648),
        ("D8_1", 473, 69213144),
        ("D8_4", 516, 86954256),
        ("8x32", 126, 2881540),
        ("4x64", 126, 12012092),
        ("2x128", 126, 46265122),
        ("1x256", 126, 167278642),
    ];
    assert_eq!(Symmetry::all().count(), expected.len());
    for (symmetry, (name, population, spread)) in Symmetry::all().zip(expected) {
        let cells = set(symmetry.soup("gigalife_a_0").cells());
        let squares = cells.iter().flat_map(|a| cells.iter().map(|b| (a.0 - b.0).pow(2) + (a.1 - b.1).pow(2)));
        assert_eq!((&*symmetry.to_string(), cells.len(), squares.sum::<i64>()), (name, population, spread));
    }
    let top_row = Symmetry::default()
        .soup("gigalife_a_0")
        .cells()
        .filter(|cell| cell.y == 0)
        .map(|cell| cell.x)
        .collect::<Vec<_>>();
    assert_eq!(top_row, [0, 2, 4, 5, 6, 7, 8, 10, 11, 13, 15]);
}

/// The soup search removes escaping spaceships and stops early. A plain run does neither, so it can check both.
fn other_rules_and_symmetries_agree_with_a_plain_run() {
    let mut compared = 0;
    for (rule, symmetry) in [
        ("B3/S23", "D8_1"),
        ("B3/S23", "C2_2"),
        ("B3/S23", "D2_+1"),
        ("B3/S23", "2x128"),
        ("B36/S23", "C1"),
        ("B368/S245", "C4_4"),
        ("B3/S2-i34q", "C1"),
        ("B3678/S34678", "D4_x1"),
        ("B2/S34H", "C1"),
        ("B0134/S0134", "C1"),
    ] {
        let mut search = search(rule, symmetry, "plain_", 0);
        for soup in 0..25 {
            let found = next_soup(&mut search);
            if found.keys().all(|code| code.starts_with('x')) {
                let pattern = search.symmetry().soup(&format!("plain_{soup}"));
                let mut life = Simulation::builder().pattern(pattern).rule(search.rule()).build().unwrap();
                life.advance(24_000).unwrap();
                assert_eq!(found, counts(&life.count_objects().unwrap()), "{rule}, {symmetry}, soup {soup}");
                compared += 1;
            }
        }
    }
    assert!(compared > 240, "{compared}");
}

fn threads_and_pauses_change_nothing() {
    let (whole, sandbox) = (search("Life", "D2_x", "t", 600), Sandbox::new());
    for threads in [1, 5] {
        let mut first = search("Life", "D2_x", "t", 0).threads(threads);
        assert!(!first.run_while(600, |search| search.soups() < 100).unwrap());
        first.save(sandbox.path("s.json")).unwrap();
        let mut resumed = Search::open(sandbox.path("s.json")).unwrap().threads(threads);
        assert!((100..600).contains(&resumed.soups()));
        resumed.run(600).unwrap();
        assert_eq!((resumed.objects(), resumed.longest_lived()), (whole.objects(), whole.longest_lived()));
    }
}

fn lifespans_are_those_of_the_population() {
    let lifespan = |soup: u64| {
        let pattern = Symmetry::default().soup(&format!("gigalife_a_{soup}"));
        let mut life = Simulation::builder().pattern(pattern).engine(Engine::Sparse).build().unwrap();
        let populations = life.populations(7000, 1).unwrap();
        (0..6000).rfind(|&at| populations[at] != populations[at + 120]).map_or(0, |at| at as u64 + 2)
    };
    let mut expected: Vec<_> = (0..40).map(|soup| (lifespan(soup), format!("gigalife_a_{soup}"))).collect();
    expected.sort_by_key(|&(generations, _)| std::cmp::Reverse(generations));
    let found = search("Life", "C1", "gigalife_a_", 40).longest_lived();
    assert_eq!(found.into_iter().map(|soup| (soup.generations, soup.seed)).collect::<Vec<_>>(), expected[..10]);
}

fn growth_is_classed_and_explosions_are_reported() {
    // apgluxe finds the same switch engines in these soups.
    let sandbox = Sandbox::new();
    for (soup, code) in [
        (34_880, "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        (602_189, "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
    ] {
        search("Life", "C1", "gigalife_a_", 0).save(sandbox.path("s.json")).unwrap();
        sandbox.write("s.json", sandbox.read("s.json").replace("\"soups\":0", &format!("\"soups\":{soup}")));
        assert_eq!(next_soup(&mut Search::open(sandbox.path("s.json")).unwrap()), [(code.to_owned(), 1)].into());
    }
    let mut seeds = search("B2/S", "C1", "x", 0);
    let error = seeds.run(1_000_000).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("explodes"), "{error}");
    assert_eq!(totals(&seeds), [("zz_QUADRATIC".to_owned(), 4)].into());
}

fn a_saved_search_still_opens() {
    let mut saved = Search::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved/v2-search.json")).unwrap();
    assert_eq!((saved.rule(), saved.prefix(), saved.soups()), ("B36/S23".parse::<Rule>().unwrap(), "saved_", 12));
    saved.run(20).unwrap();
    let unbroken = search("B36/S23", "D2_+1", "saved_", 20);
    assert_eq!((saved.objects(), saved.longest_lived()), (unbroken.objects(), unbroken.longest_lived()));
}

fn the_command_prints_a_table_json_or_csv() {
    let (sandbox, command) = (Sandbox::new(), "search --soups 4 --prefix gigalife_a_");
    let json = sandbox.run(&format!("{command} --json")).json();
    assert_eq!((&json["soups"], &json["objects"]["xs4_33"]), (&4.into(), &71.into()));
    assert_eq!(json["samples"]["xp2_318c"], serde_json::json!(["gigalife_a_3"]));
    assert!(json["seconds"].is_f64() && json["longest_lived"][0]["seed"] == "gigalife_a_3");
    assert!(sandbox.run(&format!("{command} --csv")).ok().contains("\nxp2_318c,beacon,1,soup:C1:gigalife_a_3\n"));
    let table = sandbox.run(command).ok();
    let beacon = table.lines().find(|line| line.contains("beacon")).unwrap();
    let soup = beacon.split_whitespace().last().unwrap();
    assert_eq!(sandbox.run(&format!("census {soup} --json")).json()["objects"]["xp2_318c"], 1);
    assert!(!sandbox.run("search --soups 1 --prefix \x1b[2J").ok().contains('\x1b'));
}

fn what_is_printed_runs_as_printed() {
    let sandbox = Sandbox::new();
    for (rule, prefix) in [("B368/S245", "p"), ("B2o/S2m34H", "p"), ("B3/S23", "é $HOME:50%,\x1b"), ("B36/S23", "C1:")]
    {
        let mut command = sandbox.command(&format!("search --soups 30 --rule {rule} --csv --prefix"));
        let csv = Outcome::from(command.arg(prefix).output().unwrap()).ok();
        let rarest: Vec<&str> = csv.lines().last().unwrap().split(',').collect();
        let [code, _, _, soup] = rarest[..] else { panic!("{csv}") };
        assert!(soup.chars().all(|c| c.is_ascii_alphanumeric() || ":/%_".contains(c)), "{soup}");
        sandbox.run(&format!("convert {soup} soup.rle")).ok();
        assert_eq!(Pattern::open(sandbox.path("soup.rle")).unwrap().rule(), Some(rule.parse().unwrap()));
        assert!(sandbox.run(&format!("census {soup} --json")).json()["objects"][code].is_u64(), "{code} in {soup}");
    }
    // A soup name without a rule does not percent-decode its seed. `--rule` overrides the rule in a name.
    let digest = |arguments: &str| sandbox.run(&format!("run {arguments} -g 9 --json")).json()["digest"].clone();
    assert_eq!(digest("soup:C1:a%41:b"), digest("soup:B36/S23:C1:a%2541%3Ab --rule Life"));
}

fn a_hexagonal_rule_keeps_its_letters() {
    let sandbox = Sandbox::new();
    for rule in ["B2o/S2m34H", "B2op3m4o/S12m3op6H", "B02p/S4mpH", "B013o/S2o56H", "B2/S34H"] {
        assert!(
            sandbox.run(&format!("search --soups 0 --rule {rule}")).ok().starts_with(&format!("0 soups of {rule} in"))
        );
        assert_eq!(sandbox.run(&format!("search --soups 0 --rule {rule} --json")).json()["rule"], rule);
    }
}

fn an_apgcode_of_another_rule_needs_that_rule() {
    let sandbox = Sandbox::new();
    let (code, rule) = ("xq3_2fae", "R2,C2,S4,6-9,B6-8,N@03ddef");
    sandbox.run(&format!("convert {code} ship.rle")).refused(2, "under Life this is no spaceship of period 3");
    sandbox.run(&format!("run {code}")).refused(2, "--rule");
    sandbox.run(&format!("run glider --place {code}@9,9")).refused(2, "--rule");
    sandbox.run("identify xp4_153").refused(2, "no oscillator of period 4");
    assert!(!sandbox.path("ship.rle").exists());
    sandbox.run(&format!("convert {code} ship.rle --rule {rule}")).ok();
    assert_eq!(sandbox.run("identify ship.rle --json").json()["apgcode"], code);
    sandbox.run(&format!("run {code} --rule Life")).ok();
    for code in ["xs4_33", "xp2_7", "xq4_153"] {
        assert!(sandbox.run(&format!("convert {code} -")).ok().contains("B3/S23"));
    }
    assert!(sandbox.run("convert ship.rle - --rule HighLife").ok().contains("B36/S23"));
}

fn a_prefix_stays_text() {
    let (sandbox, prefix) = (Sandbox::new(), "\x1b[2J\x7f\u{9b}\u{202e}");
    for style in ["", "--csv", "--json"] {
        let outcome = sandbox.run(&format!("search --soups 3 --prefix {prefix} {style}"));
        assert!(style != "--json" || outcome.json()["prefix"] == prefix);
        let text = outcome.ok();
        assert!(text.contains("2J") && text.chars().all(|c| c.is_ascii_graphic() || " \n".contains(c)), "{text:?}");
    }
}

fn an_interrupted_search_resumes() {
    let sandbox = Sandbox::new();
    sandbox.run("search --soups 10 --symmetry 8x32 --prefix p --checkpoint s.json").ok();
    let mut child = sandbox.command("search --soups 1e12 --checkpoint s.json --json").spawn().unwrap();
    let mut note = String::new();
    std::io::BufRead::read_line(&mut std::io::BufReader::new(child.stderr.as_mut().unwrap()), &mut note).unwrap();
    assert!(note.contains("going on after 10 soups"), "{note}");
    sandbox.run("search --checkpoint s.json").refused(2, "another run is using this file");
    assert!(sandbox.program("kill", &format!("-INT {}", child.id())).status().unwrap().success());
    let stopped = Outcome::from(child.wait_with_output().unwrap());
    stopped.refused(130, "the same command goes on from here");

    let soups = stopped.json()["soups"].as_u64().unwrap() + 50;
    let resumed = sandbox.run(&format!("search --soups {soups} --checkpoint s.json --json")).json();
    let unbroken = sandbox.run(&format!("search --soups {soups} --symmetry 8x32 --prefix p --json")).json();
    assert_eq!(resumed["soups_run"], 50);
    assert!(["objects", "samples", "longest_lived"].iter().all(|field| resumed[field] == unbroken[field]));
}

fn bad_searches_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("search --soups 1 --checkpoint s.json").ok();
    sandbox.write("glider.rle", "bo$2bo$3o!");
    sandbox.write("later.json", sandbox.read("s.json").replace("search\":1", "search\":2"));
    sandbox.write("formula.json", sandbox.read("s.json").replace("xs4_33", "=1+1"));
    sandbox.write("escape.json", sandbox.read("s.json").replace("xs4_33", "xs4_\\u001b"));
    for (arguments, cause) in [
        ("search --rule /2/3", "two states"),
        ("search --rule W30", "isotropic"),
        ("search --rule B2/S", "explodes"),
        ("search --symmetry C3", "D8_4"),
        ("search --checkpoint s.json --prefix other", "holds another search"),
        ("search --checkpoint glider.rle", "glider.rle: this is no saved search"),
        ("search --checkpoint later.json", "format 2"),
        ("search --checkpoint formula.json --csv", "formula.json: the object '=1+1' is no apgcode"),
        ("search --checkpoint escape.json", "is no apgcode"),
        ("run soup:B9/S:C1:seed", "B9/S"),
        ("run soup:Life:C1:50%FF", "not UTF-8"),
        ("run soup:C3:seed", "D8_4"),
        ("run soup:seed", "soup:SYMMETRY:SEED"),
    ] {
        sandbox.run(arguments).refused(2, cause);
    }
    assert_eq!(sandbox.read("glider.rle"), "bo$2bo$3o!");
}
