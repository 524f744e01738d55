//! The soup search, checked against apgluxe, Golly and gigalife's other engines.

use std::collections::BTreeMap;

use gigalife_sim::{Engine, ErrorKind, Pattern, Rule, Search, Simulation, Symmetry};
use gigalife_testing::*;

use crate::census::counts;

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
    ]
}

/// In each of these soups apgluxe counts one boat as a glider. It takes a shortcut, and names a five-cell object only
/// by how many cells it has recently covered. With that shortcut taken out, it agrees with gigalife.
const BOATS_TAKEN_FOR_GLIDERS: [u64; 5] = [225, 477, 1265, 1423, 1910];

fn search(rule: &str, symmetry: &str, prefix: &str, soups: u64) -> Search {
    let mut search = Search::new(rule.parse().unwrap(), symmetry.parse().unwrap(), prefix).unwrap();
    search.run(soups).unwrap();
    search
}

fn totals(search: &Search) -> BTreeMap<String, u64> {
    search.objects().into_iter().map(|object| (object.apgcode, object.count)).collect()
}

/// Runs one more soup, and returns the number of objects that it adds under each apgcode.
fn next_soup(search: &mut Search) -> BTreeMap<String, u64> {
    let before = totals(search);
    search.run(search.soups() + 1).unwrap();
    let gains = totals(search).into_iter().map(|(code, count)| (count - before.get(&code).unwrap_or(&0), code));
    gains.filter(|&(gain, _)| gain > 0).map(|(gain, code)| (code, gain)).collect()
}

fn apgluxes_soups() -> Vec<BTreeMap<String, u64>> {
    let object = |text: &str| text.split_once(':').map(|(code, count)| (code.to_owned(), count.parse().unwrap()));
    let soups = include_str!("../../../../tests/cases/apgsearch-c1.tsv").lines();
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
    // The expected codes are those of the switch engines that apgluxe finds in the same soups.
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
    let mut saved = Search::open(test_data("saved/v2-search.json")).unwrap();
    assert_eq!((saved.rule(), saved.prefix(), saved.soups()), ("B36/S23".parse::<Rule>().unwrap(), "saved_", 12));
    saved.run(20).unwrap();
    let unbroken = search("B36/S23", "D2_+1", "saved_", 20);
    assert_eq!((saved.objects(), saved.longest_lived()), (unbroken.objects(), unbroken.longest_lived()));
}
