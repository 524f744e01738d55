//! Tests that the GPU engine agrees with the reference engine under rules with over two states or a range above 1.

use fastrand::Rng;
use gigalife_sim::{Engine, Rect, Rule, Simulation, Topology};
use gigalife_testing::{
    random_rules::{random_general_rules, random_tree, rule_of_file},
    *,
};

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// Each case names a setup of the GPU engine from `subjects()`, a rule and a grid. Shaders compile slowly, so the list
/// covers each code path about once, and not every combination.
const SOUPS: &[(&str, &str, &str)] = &[
    ("gpu", "/2/3", "T256,100"),
    ("gpu", "WireWorld", "P150,97"),
    ("gpu", "345/2/4", "T21,9"),
    ("gpu", "345/2/4", "T21,300"),
    ("gpu", "WireWorld", "P290,97"),
    ("gpu", "23/3/7", "K70*,45"),
    ("gpu_tiny_bands", "345/2/5", "T300,150"),
    ("gpu_tiny_bands", "/2/3", "T8300,70"),
    ("gpu_sums_by_shuffles", "345/2/4", "T130,70"),
    ("gpu_rows_by_memory_in_slices", "2-a3/2ik3/256", "P140,60"),
    ("gpu_deep_no_skip", "34/2/3H", "S40"),
    ("gpu_gl", "345/2/4", "T131,300"),
    ("gpu", "LifeHistory", "T21,9"),
    ("gpu", "a wide tree", "C50,41"),
    ("gpu_tiny_bands", "a tree", "T300,290"),
    ("gpu_deep_no_skip", "a tree", "T256,70"),
    ("gpu_sums_by_shuffles", "a tree", "T140,130"),
    ("gpu_gl", "LifeSuper", "P131,400"),
    ("gpu", BOSCO, "T1152,70"),
    ("gpu", "R3,C5,M0,S6..14,B7..11,NN", "T901,75"),
    ("gpu", "R9,C0,M1,S80..130,B70..95,NN", "T7,5"),
    ("gpu", "R500,C3,M1,S200000..500000,B150000..350000,NM", "T100,37"),
    ("gpu", "a vast diamond", "T130,40"),
    ("gpu_tiny_bands", "R70,C3,M1,S3000..9280,B3500..9250,NM", "T590,520"),
    ("gpu_tiny_bands", "R6,C0,M1,S20..44,B20..33,NN", "P770,250"),
    ("gpu_tiny_bands", "R4,C256,M1,S1..20,B1..4,NC", "T129,230"),
    ("gpu_deep_no_skip", "R2,C2,S6-9,11,B7-8,12,NB", "P77,90"),
    ("gpu_sums_by_shuffles", BOSCO, "T300,70"),
    ("gpu_rows_by_memory_in_slices", "R3,C5,M0,S6..14,B7..11,NN", "P140,75"),
    ("gpu_gl", "R7,C3,M0,S20..50,B25..40,NN", "T140,600"),
];

pub fn all() -> Vec<Trial> {
    let subjects = subjects();
    let case = |name: &str, test: &str, run: Box<dyn FnOnce(&Subject) + Send>| {
        let subject = subjects.iter().find(|subject| subject.name == name).expect(name).clone();
        let test = test.replace(|c: char| !c.is_alphanumeric(), "_");
        trial(format!("gpu_states::{name}::{test}"), subject.needs, move || run(&subject))
    };
    let mut all = Vec::new();
    for &(name, rule, grid) in SOUPS {
        let run = move |subject: &Subject| soups_and_edits_are_exact(subject, rule_named(rule), grid);
        all.push(case(name, &format!("{rule}_{grid}"), Box::new(run)));
    }
    all.push(case("gpu_tiny_bands", "a_wire_sleeps", Box::new(a_wire_sleeps_until_a_signal_comes)));
    all.push(case("gpu", "a_long_range_sleeps", Box::new(a_long_range_wakes_the_tiles_that_it_reaches)));
    all.push(case("gpu_tiny_bands", "colours", Box::new(colours_are_summed_at_every_level)));
    all.push(case("gpu", "random_rules", Box::new(random_rules_are_exact)));
    all.push(case("gpu_tiny_bands", "cycles", Box::new(a_fading_cell_is_no_cycle)));
    all.push(trial("gpu_states::too_many_runs_go_to_the_cpu", &[], too_many_runs_go_to_the_cpu));
    all
}

fn rule_named(name: &str) -> Rule {
    match name {
        "a tree" => rule_of_file(&random_tree(&mut Rng::with_seed(1), true)),
        "a wide tree" => rule_of_file(&wide_tree()),
        // At range 500 all the cells of a soup have similar neighbour counts. The rule switches between birth and no
        // birth every 32 counts, so that even a small miscount changes some cells.
        "a vast diamond" => {
            let births: Vec<String> = (235_000..265_000).step_by(64).map(|at| format!("{at}-{}", at + 31)).collect();
            format!("R500,C2,S0,B{},NN", births.join(",")).parse().unwrap()
        }
        _ => name.parse().unwrap(),
    }
}

/// Returns a rule tree with 256 states, in which the next state is a weighted sum of the five von Neumann cells.
fn wide_tree() -> String {
    let mut text = "@RULE Wide\n@TREE\nnum_states=256\nnum_neighbors=4\nnum_nodes=1025\n".to_owned();
    for node in 0..1025usize {
        let (level, sum) = (node / 256 + 1, node % 256);
        let child = |state: usize| 256 * level.saturating_sub(2) + (sum + (2 * level - 1) * state) % 256;
        text += &format!("{level} {}\n", (0..256).map(|state| child(state).to_string()).collect::<Vec<_>>().join(" "));
    }
    text
}

fn grid_of(pair: &Pair) -> Rect {
    pair.simulation.topology().grid().unwrap()
}

fn states(simulation: &Simulation) -> Vec<u8> {
    simulation.read_states(simulation.topology().grid().unwrap()).unwrap()
}

fn scribble(pair: &mut Pair, rng: &mut Rng, rect: Rect) {
    let last = (pair.simulation.rule().states() - 1) as u8;
    let states: Vec<u8> = cells_of(rect).map(|_| [0, 0, 1, 1, rng.u8(..=last)][rng.usize(..5)]).collect();
    pair.write_states(rect, &states);
}

fn soups_and_edits_are_exact(subject: &Subject, rule: Rule, grid: &str) {
    let topology: Topology = format!(":{grid}").parse().unwrap();
    let (mut pair, mut rng) = (Pair::new(subject, soup(topology, rule, 1)), Rng::with_seed(1));
    let (grid, depth) = (grid_of(&pair), u64::from(pair.simulation.kernel_config().unwrap().depth.min(24)));
    pair.advance(1);

    scribble(&mut pair, &mut rng, grid);
    let before = states(pair.reference());
    pair.advance(1);
    let after = states(pair.reference());
    assert!(before != after && after.contains(&1) && after.contains(&0), "the soup shows too little");
    // The engine counts live and changed cells in 8×8 squares for pictures, and numbers the squares from the grid's
    // top-left corner.
    let whole = rect(0, 0, grid.width(), grid.height());
    let blocks = rect(0, 0, grid.width().div_ceil(8), grid.height().div_ceil(8));
    let counts = |is_counted: &dyn Fn(usize) -> bool| {
        counts_in_blocks(cells_of(whole).enumerate().filter(|&(at, _)| is_counted(at)).map(|(_, cell)| cell), 3, blocks)
    };
    let expected = (counts(&|at| after[at] != 0), counts(&|at| after[at] != before[at]));
    assert!(block_counts(&pair.simulation, 3, blocks).unwrap() == expected);

    for generations in [depth + 1, 2 * depth] {
        let rect = random_rect(&mut rng, grid, 200);
        scribble(&mut pair, &mut rng, rect);
        pair.compare();
        pair.advance(generations);
    }

    // A snapshot must restore both into the same kind of engine and into the reference engine.
    scribble(&mut pair, &mut rng, grid);
    let mut copies = Pair::new(subject, soup(topology, rule, 2));
    restore_from(&mut copies.simulation, &pair.simulation).unwrap();
    restore_from(copies.reference(), &pair.simulation).unwrap();
    let expected = states(pair.reference());
    assert!(states(&copies.simulation) == expected && states(copies.reference()) == expected);

    // Each bit of a cell's state is stored separately. Filling the grid with a two-state soup must also clear the
    // higher bits.
    fill_with_soup(&mut pair.simulation, 0.5, 3).unwrap();
    fill_with_soup(pair.reference(), 0.5, 3).unwrap();
    pair.compare();
}

fn tiles_stepped(pair: &mut Pair, generations: u64) -> u64 {
    let before = pair.simulation.stats().tiles_stepped;
    pair.advance(generations);
    pair.simulation.stats().tiles_stepped - before
}

fn a_wire_sleeps_until_a_signal_comes(subject: &Subject) {
    let builder = || Simulation::builder().torus(300, 150).rule("WireWorld".parse().unwrap());
    let mut pair = Pair::new(subject, builder);
    let grid = grid_of(&pair);
    pair.write_states(rect(grid.x() + 250, grid.y(), 1, 140), &[3; 140]);
    pair.write_states(rect(grid.x() + 251, grid.y() + 100, 40, 1), &[3; 40]);
    pair.advance(12);
    assert_eq!(tiles_stepped(&mut pair, 12), 0);

    pair.write_states(rect(grid.x() + 250, grid.y(), 1, 2), &[2, 1]);
    pair.advance(120);
    assert_eq!(states(&pair.simulation).iter().filter(|&&state| state == 1).count(), 2);
    pair.advance(48);
    assert_eq!(tiles_stepped(&mut pair, 12), 0);
}

/// Every cell within 8 of a live one is born, so the live area grows by 8 cells a generation until it fills the torus.
/// Tiles must be stepped when the growth reaches them, and none once the torus is full.
fn a_long_range_wakes_the_tiles_that_it_reaches(subject: &Subject) {
    let builder = || Simulation::builder().torus(40, 1200).rule("R8,C0,M1,S1..289,B1..289,NM".parse().unwrap());
    let mut pair = Pair::new(subject, builder);
    pair.write_states(rect(3, 500, 1, 1), &[1]);
    pair.advance(1);
    let at_first = tiles_stepped(&mut pair, 1);
    assert!((1..=4).contains(&at_first), "{at_first}");
    pair.advance(60);
    pair.advance(20);
    assert_eq!((pair.simulation.population().unwrap(), tiles_stepped(&mut pair, 5)), (40 * 1200, 0));
}

fn colours_are_summed_at_every_level(subject: &Subject) {
    let mut pair = Pair::new(subject, soup(Topology::torus(300, 150).unwrap(), rule_named("345/2/5"), 1));
    pair.advance(4);
    let lights: Vec<[f32; 3]> = (0..5u8).map(|state| [state, state % 2, state / 3].map(f32::from)).collect();
    for (level, blocks) in
        [(1, rect(60, 7, 99, 70)), (3, rect(3, 2, 40, 15)), (7, rect(-1, 0, 4, 2)), (8, rect(0, 0, 2, 1))]
    {
        let tints = |simulation: &Simulation| block_colours(simulation, level, blocks, lights.clone()).unwrap();
        assert!(
            tints(&pair.simulation) == tints(pair.reference())
                && tints(&pair.simulation).iter().any(|sum| sum[2] > 0.0),
            "level {level}"
        );
    }
}

/// The GPU shader sums a neighbourhood as horizontal runs of cells, and allows only so many runs. In a large
/// chequerboard neighbourhood each cell is a run, so the GPU must refuse the rule and `auto` must use the CPU.
fn too_many_runs_go_to_the_cpu() {
    let builder = || Simulation::builder().torus(9, 9).rule(rule_named("R120,C2,S6-9,B7-8,NB"));
    let error = builder().engine(Engine::Gpu).build().unwrap_err().to_string();
    assert!(error.contains("Engine::Cpu"), "{error}");
    // Naming an adapter, even with an empty name, makes the `auto` engine try the GPU first.
    let simulation = builder().adapter("").build().unwrap();
    assert_eq!(simulation.engine(), Engine::Cpu);
    assert!(simulation.notes().iter().any(|note| note.contains("too many separate runs")));
}

fn random_rules_are_exact(subject: &Subject) {
    let mut rng = Rng::with_seed(5);
    for (index, rule) in random_general_rules(&mut rng).into_iter().enumerate() {
        let topology = [Topology::torus(128, 33), Topology::bounded(67, 45)][index % 2].as_ref().copied().unwrap();
        let mut pair = Pair::new(subject, soup(topology, rule, 1));
        scribble(&mut pair, &mut rng, topology.grid().unwrap());
        pair.advance(2);
        pair.advance(13);
    }
}

fn a_fading_cell_is_no_cycle(subject: &Subject) {
    let mut simulation = subject.build(Simulation::builder().torus(300, 150).rule(rule_named("345/2/5")));
    simulation.set_state((0, 0), 1).unwrap();
    assert_eq!(find_cycle(&mut simulation, 100).unwrap(), Some((1, 4)));
}
