//! The population plot must show only generations that were counted, and every count in it must be right.

use gigalife_sim::{Builder, Engine, Simulation, picture::Colouring};
use gigalife_testing::*;
use gigalife_view::viewer::{Action, Form, StartOptions, Tool};

use super::form_of;
use crate::rig::*;

pub fn all() -> Vec<Trial> {
    trials![
        a_jump_is_counted_on_the_way,
        a_jump_of_a_tree_is_counted_on_the_way,
        generations_that_were_not_counted_are_not_joined,
        counting_leaves_blinkers_cold_from_afar,
        the_plot_follows_the_past,
        thinning_keeps_peaks_and_swings,
    ]
}

fn strokes(rig: &Rig) -> Vec<Vec<(u64, u128)>> {
    rig.view.plot.segments().map(<[_]>::to_vec).collect()
}

#[track_caller]
fn assert_true_counts(rig: &Rig, start: Builder) {
    let mut reference = start.engine(Engine::Reference).build().unwrap();
    for (generation, population) in strokes(rig).concat() {
        reference.advance(generation - reference.generation()).unwrap();
        assert_eq!(population, reference.population().unwrap(), "generation {generation}");
    }
}

/// The R-pentomino starts with 5 cells, peaks at 319, and ends with 116 at generation 1103.
fn a_jump_is_counted_on_the_way() {
    let rig = &mut paused(builtin("r-pentomino"));
    play(rig, [Action::GoTo(1103)]);
    let [line] = &strokes(rig)[..] else { panic!("{:?}", strokes(rig)) };
    assert_eq!([line[0], line[line.len() - 1]], [(0, 5), (1103, 116)]);
    assert!(line.windows(2).all(|pair| pair[1].0 - pair[0].0 <= 8) && line.iter().any(|count| count.1 > 300));
    assert_true_counts(rig, builtin("r-pentomino"));
}

/// Tests the plot under HashLife. Gosper's gun has 36 to 66 cells, and adds a glider of 5 every 30 generations, so the
/// population is near a sixth of the generation.
fn a_jump_of_a_tree_is_counted_on_the_way() {
    let rig = &mut paused(builtin("gosper-gun").engine(Engine::HashLife));
    play(rig, [Action::GoTo(30 << 40)]);
    let [line] = &strokes(rig)[..] else { panic!("{:?}", strokes(rig)) };
    assert_eq!(line.last(), Some(&(30 << 40, 36 + (5 << 40))));
    assert!(line.len() > 128 && line.iter().all(|&(at, count)| count.abs_diff((at / 6).into()) < 80));
}

fn generations_that_were_not_counted_are_not_joined() {
    // The engine steps 24 generations at a time. During a jump, a universe this large has its population counted only
    // between those batches.
    let rig = &mut paused(Simulation::builder().torus(800, 600).soup(0.5, 1).engine(Engine::Cpu));
    play(rig, [Action::Step, Action::GoTo(50), Action::Step]);
    let generations = |stroke: Vec<(u64, u128)>| Vec::from_iter(stroke.into_iter().map(|count| count.0));
    assert_eq!(Vec::from_iter(strokes(rig).into_iter().map(generations)), [&[0, 1][..], &[24], &[48], &[50, 51]]);
    assert_eq!(rig.view.plot.nearest(30).map(|count| count.0), Some(24));
}

fn counting_leaves_blinkers_cold_from_afar() {
    let frame_after = |jumps: &[u64]| {
        let opening = StartOptions { is_paused: true, ..StartOptions::default() };
        let rig = &mut Rig::new(builtin("blinker"), Colouring::Activity, opening);
        rig.settle();
        play(rig, jumps.iter().map(|&generation| Action::GoTo(generation)));
        rig.frame()
    };
    // A jump forward stops often to count the population for the plot, which must not change the colours. Going back
    // from generation 200 reaches 101 without such stops, so it gives the frame to compare with.
    assert!(frame_after(&[101]) == frame_after(&[200, 101]));
}

fn the_plot_follows_the_past() {
    let rig = &mut paused(builtin("r-pentomino").torus(64, 64).engine(Engine::Cpu));
    play(rig, [Action::GoTo(60), Action::StepBack]);
    assert!(strokes(rig).concat().into_iter().map(|count| count.0).eq(0..=59));

    play(rig, [Action::Reset]);
    drag(rig, Tool::Draw, (-8, -8), (-6, -8));
    let drawn = live(&rig.runner.universe);
    play(rig, [Action::GoTo(40)]);
    assert_eq!(strokes(rig).concat().len(), 41);
    assert_true_counts(rig, Simulation::builder().torus(64, 64).cells(drawn));

    // When a new soup replaces a running universe, it takes a step before its population is first plotted. The count
    // must still go with the right generation.
    let soup = Action::Soup(Form { seed: "7".into(), ..form_of(rig) });
    play(rig, [Action::ToggleRunning, soup, Action::Discard]);
    rig.pass(200);
    assert!(!strokes(rig).is_empty());
    assert_true_counts(rig, Simulation::builder().torus(64, 64).soup(0.5, 7));
}

fn thinning_keeps_peaks_and_swings() {
    let rig = &mut paused(builtin("block"));
    let population = |generation: u64| if generation == 31_337 { 99 } else { 6 + 2 * u128::from(generation % 2) };
    (0..100_000).for_each(|generation| rig.view.plot.add(generation, population(generation)));
    let [line] = &strokes(rig)[..] else { panic!("the line is broken") };
    assert!(line.len() < 2000 && line[0].0 == 0 && line[line.len() - 1].0 == 99_999 && line.contains(&(31_337, 99)));
    assert!(line.iter().all(|&(generation, count)| count == population(generation)));
    assert!(line.chunks_exact(6).all(|counts| counts.iter().any(|count| count.1 != counts[0].1)));
}
