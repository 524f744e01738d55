use gigalife_core::{ErrorKind, cells::Soup};
use gigalife_cpu::Engine;

use super::*;
use crate::{Difference, Simulation, block_on};

fn soup(grid: &str, rule: &str) -> Simulation {
    let builder = Simulation::builder().topology(grid.parse().unwrap()).rule(rule.parse().unwrap());
    builder.soup(0.4, 7).engine(Engine::Cpu).build().unwrap()
}

/// Advances by each of `steps` in turn, and asserts each time that the engine agrees with the reference.
fn follow(simulation: &mut Simulation, view: Rect, steps: &[u64]) -> Follower {
    let mut follower = block_on(Follower::begin(simulation, view)).unwrap();
    let agreed = Comparison { cells_checked: follower.window().area() as u64, ..Comparison::default() };
    for &step in steps {
        simulation.advance(step).unwrap();
        assert_eq!(block_on(follower.catch_up(simulation)).unwrap(), agreed, "{simulation:?}, {view}");
    }
    assert!(follower.cells.live_cells().next().is_some());
    follower
}

fn corners(grid: Rect) -> [Rect; 4] {
    let Rect { left, top, right, bottom } = grid;
    [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| Rect::centred(150, 90).moved(x, y))
}

#[test]
fn a_small_grid_is_followed_whole() {
    for grid in [":T90,70", ":P90,70", ":K90*,70", ":S60"] {
        let follower = follow(&mut soup(grid, "B3/S23"), Rect::centred(4, 4), &[0, 1, 24, 100]);
        assert_eq!(Some(follower.window()), grid.parse::<gigalife_core::Topology>().unwrap().grid());
        assert_eq!((follower.is_whole(), follower.reach(), follower.generation()), (true, u64::MAX, 125));
        assert!(follower.suits(Rect::PLANE));
    }
}

#[test]
fn a_cone_is_exact_at_seams_and_dead_edges_to_the_end_of_its_reach() {
    // Under the Replicator rule a wrong cell spreads at the speed of light, so a light cone that is too small would
    // show.
    for grid in [":T1301,900", ":P1301,900", ":T30,40000"] {
        let mut simulation = soup(grid, "B1357/S1357");
        for view in corners(simulation.topology().extent()) {
            let follower = follow(&mut simulation, view, &[1, 23, 24]);
            assert_eq!(Some(follower.window()), view.intersection(simulation.topology().extent()));
            assert_eq!((follower.is_whole(), follower.reach()), (false, 0));
        }
    }
}

#[test]
fn a_twisted_edge_cuts_the_reach_to_one_unless_the_rule_is_symmetric() {
    for grid in [":K1200*+1,900", ":T1200+31,900", ":C1200,900", ":S1100"] {
        let mut simulation = soup(grid, "B1357/S1357");
        for view in corners(simulation.topology().extent()) {
            assert_eq!(follow(&mut simulation, view, &[1, 47]).reach(), 0);
        }
    }
    let mut hexagonal = soup(":K1200*+1,900", "B135/S135H");
    for view in corners(hexagonal.topology().extent()) {
        assert_eq!(follow(&mut hexagonal, view, &[1]).reach(), 0);
    }
    assert_eq!(follow(&mut hexagonal, Rect::centred(60, 60), &[40]).reach(), 8);
}

#[test]
fn the_plane_is_followed_far_from_the_origin() {
    let patch = Rect::centred(300, 300).moved(1 << 60, -1 << 59);
    let cells = Soup::new(0.4, 1).unwrap().bitmap(patch, patch);
    let mut simulation = Simulation::builder().cells(cells.live_cells()).build().unwrap();
    follow(&mut simulation, patch.moved(170, -200), &[24, 24]);
}

#[test]
fn birth_on_zero_is_followed_from_an_odd_generation() {
    for grid in [":T90,70", ":T1301,900", ":P1301,900"] {
        let mut simulation = soup(grid, "B03/S23");
        simulation.advance(3).unwrap();
        let view = corners(simulation.topology().extent())[0];
        follow(&mut simulation, view, &[1, 2, 25, 20]);
    }
}

#[test]
fn a_flipped_cell_is_named() {
    for grid in [":T90,70", ":T1301,900"] {
        let (mut faulty, mut sound, cell) = (soup(grid, "B3/S23"), soup(grid, "B3/S23"), Point::new(-33, 11));
        crate::sabotage::sabotage(&mut faulty, 30, cell).unwrap();
        let mut follower = follow(&mut faulty, Rect::centred(200, 100), &[29]);
        faulty.advance(1).unwrap();
        sound.advance(30).unwrap();
        let comparison = block_on(follower.catch_up(&faulty)).unwrap();
        assert_eq!((comparison.differing, comparison.differing_cells), (1, vec![cell]));
        let state = sound.state(cell).unwrap();
        assert_eq!(comparison.first, Some(Difference::new(&sound, cell, 1 - state, state)));
    }
}

#[test]
fn a_wrong_state_of_a_live_cell_is_a_difference() {
    let mut simulation = soup(":T60,50", "Star Wars");
    let mut follower = follow(&mut simulation, Rect::PLANE, &[1, 4]);
    let (cell, _) = follower.cells.live_states().find(|&(_, state)| state == 3).unwrap();
    simulation.set_state(cell, 2).unwrap();
    let comparison = block_on(follower.catch_up(&simulation)).unwrap();
    assert_eq!(comparison.differing_cells, [cell]);
    assert!(comparison.first.unwrap().to_string().ends_with("state 2, but state 3 in the reference"));
}

#[test]
fn a_longer_range_has_a_shorter_reach() {
    for grid in [":T601,500", ":P601,500"] {
        let mut simulation = soup(grid, "R12,C3,M1,S100..260,B100..250,NM");
        let view = corners(simulation.topology().extent())[1];
        assert_eq!(follow(&mut simulation, view, &[1, 3]).reach(), 0);
    }
}

#[test]
fn every_difference_is_counted_and_the_first_are_listed() {
    let mut simulation = soup(":T200,100", "B3/S23");
    let grid = simulation.topology().extent();
    let mut follower = block_on(Follower::begin(&simulation, grid)).unwrap();
    let live: Vec<Point> = simulation.live_cells().unwrap().collect();
    simulation.write_rect(grid, [(0, 0); 0]).unwrap();
    let comparison = block_on(follower.catch_up(&simulation)).unwrap();
    assert_eq!((comparison.differing, &comparison.differing_cells[..]), (live.len() as u64, &live[..1000]));
}

#[test]
fn a_generation_out_of_reach_is_refused() {
    let mut simulation = soup(":T1301,900", "B3/S23");
    let mut follower = follow(&mut simulation, Rect::centred(20, 20), &[10]);
    simulation.advance(39).unwrap();
    for other in [simulation, soup(":T1301,900", "B3/S23")] {
        assert_eq!(block_on(follower.catch_up(&other)).unwrap_err().kind(), ErrorKind::Invalid);
    }
    assert_eq!((follower.generation(), follower.reach()), (10, 38));
}

#[test]
fn the_window_is_the_middle_of_the_view_on_the_grid() {
    let grid = Rect::centred(4000, 3000);
    let everything = Rect::spanning(i64::MIN..i64::MAX, i64::MIN..i64::MAX);
    assert_eq!(window_for(everything, Rect::PLANE, 1), Rect::centred(1024, 768));
    assert_eq!(window_for(Rect::spanning(0..9000, 0..100), grid, 1), Rect::spanning(976..2000, 0..100));
    assert_eq!(window_for(Rect::spanning(5000..5100, -9000..-8000), grid, 1), Rect::cell(Point::new(1999, -1500)));

    let follower = block_on(Follower::begin(&soup(":T1301,900", "B3/S23"), Rect::centred(100, 100))).unwrap();
    assert!(follower.suits(Rect::centred(100, 100)) && follower.suits(Rect::centred(50, 50).moved(25, 0)));
    assert!(!follower.suits(Rect::centred(100, 100).moved(1, 0)));
}

#[test]
fn counts_are_of_the_window_and_of_the_last_advance() {
    let (mut simulation, window) = (soup(":T1301,900", "B3/S23"), Rect::spanning(-203..10, 101..190));
    let mut follower = follow(&mut simulation, window, &[5]);
    let before = simulation.read(window).unwrap();
    simulation.advance(6).unwrap();
    let after = simulation.read(window).unwrap();
    for _ in 0..2 {
        block_on(follower.catch_up(&simulation)).unwrap();
    }
    let origin = simulation.topology().origin();
    for (level, dx) in [(0, 37), (0, -37), (2, 37), (7, 0)] {
        let blocks = window.moved(dx, -20).blocks(origin, 1 << level, 1 << level);
        let [mut found, mut expected] = [0; 2].map(|_| Raster::new(origin, level, blocks, true));
        follower.count_into(&mut found);
        for cell in window.cells() {
            let block = Point::new((cell.x - origin.x) >> level, (cell.y - origin.y) >> level);
            expected.add(block, after.get(cell).into(), (after.get(cell) != before.get(cell)).into());
        }
        assert!(found == expected, "level {level}");
    }
}
