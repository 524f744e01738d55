//! Tests of the GPU engine on universes that are infinite in one direction or both. The engine keeps the cells on a
//! finite grid, which it must replace as they spread. The tests in `plane.rs` run on this engine too.

use fastrand::Rng;
use gigalife_gpu::{Loss, engine::KernelConfig};
use gigalife_sim::{
    Builder, Engine, ErrorKind, Pattern, Rect, Rule, Simulation, Transform, block_on,
    picture::{self, Area, Camera, Colouring, Look, Observer},
    sabotage::sabotage,
};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        light_never_meets_an_edge[Need::Gpu],
        the_grid_follows_a_spaceship_and_shrinks[Need::Gpu],
        a_settled_pattern_reaches_any_generation[Need::Gpu],
        running_out_of_memory_loses_nothing[Need::Gpu],
        a_run_stops_at_the_end_of_the_plane[Need::Gpu],
        snapshots_do_not_depend_on_the_grid[Need::Gpu],
        long_rows_move_between_folded_grids[Need::Gpu],
        soups_start_at_any_cell[Need::Gpu],
        a_pattern_loaded_in_pieces_gets_the_kernel_for_its_size[Need::Gpu],
        pictures_match_those_of_the_host[Need::Gpu],
        a_move_changes_no_cell_in_a_picture[Need::Gpu],
        verify_finds_a_wrong_cell[Need::Gpu],
        a_copy_that_is_lost_in_silence_is_an_error[Need::Gpu],
    ];
    // Shaders compile slowly, so each family of rules is tested on only some of the topologies.
    for (rule, topology) in [
        ("B3/S23", ":T0,37"),
        ("B3/S23", ":P301,0"),
        ("B017/S1", ":T70,0"),
        ("345/2/4", ""),
        ("/2/3", ":P0,50"),
        ("WireWorld", ""),
        ("LifeHistory", ":T90,0"),
        ("R5,C0,M1,S34..58,B34..45,NM", ""),
        ("R3,C5,M0,S6..14,B7..11,NN", ":P0,60"),
    ] {
        let name = format!("{rule}{topology}").replace(|c: char| !c.is_alphanumeric(), "_");
        all.push(trial(format!("gpu_plane::{name}"), &[Need::Gpu], move || states_are_exact(rule, topology)));
    }
    all
}

pub fn subjects() -> [Subject; 2] {
    [usual(), moving()]
}

fn usual() -> Subject {
    Subject { name: "gpu".into(), needs: &[Need::Gpu], ..tweaked(Engine::Gpu, Tweaks::default()) }
}

/// Sets up the GPU engine to copy the cells to a new, barely large enough grid every few generations. The grid is also
/// split over several small textures. Both make rarely used code run all the time.
pub fn moving() -> Subject {
    let tweaks = Tweaks {
        kernel_config: Some(KernelConfig::new(1, 4, 16, 12, false)),
        longest_side: Some(128),
        regrids_every_pass: true,
        ..Tweaks::default()
    };
    Subject { name: "gpu_moving_every_pass".into(), tweaks, ..usual() }
}

fn grid_of(simulation: &Simulation) -> Rect {
    simulation.gpu_plane().unwrap().grid().unwrap()
}

/// Starts with a lone cell at the origin, under a rule that moves it by (`dx`, `dy`) in each generation.
fn light(dx: i32, dy: i32) -> Builder {
    Simulation::builder().rule(Rule::from_fn(|cells| cells.get(-dx, -dy))).cells([(0, 0)])
}

/// Compares a soup of all the rule's states with the reference engine. The soup straddles the coordinate -2^37, so that
/// the shader that hashes the cells must carry between the 32-bit halves of a coordinate.
fn states_are_exact(rule: &str, topology: &str) {
    let (rule, topology): (Rule, _) = (rule.parse().unwrap(), topology.parse().unwrap());
    let mut pair = Pair::new(&moving(), || Simulation::builder().rule(rule).topology(topology));
    let (mut rng, last) = (Rng::with_seed(1), (rule.states() - 1) as u8);
    let [x, y] = topology.sides().map(|side| if side.is_some() { -18 } else { (-1 << 37) - 18 });
    for (shift, generations) in [(0, 1), (0, 26), (300, 13)] {
        let patch = topology.within_sides(rect(x, y, 36, 36).union(rect(x + shift, y + shift / 2, 1, 1)));
        let state = |cell| if rect(x, y, 36, 36).contains(cell) { [0, 1, rng.u8(..=last)][rng.usize(..3)] } else { 0 };
        pair.write_states(patch, &Vec::from_iter(cells_of(patch).map(state)));
        pair.advance(generations);
    }
    assert!(pair.simulation.population().unwrap() > 0);
}

/// Under these rules a ring of live cells round an infinite tube widens at the speed of light. The GPU's finite grid
/// must always be enlarged before the cells reach its ends.
fn light_never_meets_an_edge() {
    for (rule, range, skips) in [("B12345678/S012345678", 1, false), ("R8,C0,M1,S1..289,B1..289,NM", 8, true)] {
        let start = Simulation::builder().rule(rule.parse().unwrap()).topology(":T40,0".parse().unwrap());
        let mut simulation = Subject { skips, ..usual() }.build(start.cells(cells_of(rect(-20, 0, 40, 1))));
        simulation.advance(2400 / range).unwrap();
        let summary = simulation.summary().unwrap();
        assert_eq!((summary.bounds(), summary.population()), (Some(rect(-20, -2400, 40, 4801)), 40 * 4801), "{rule}");
    }
}

fn the_grid_follows_a_spaceship_and_shrinks() {
    let mut simulation = usual().build(light(1, -1));
    let first = grid_of(&simulation);
    let mut grids = Vec::from_iter((0..100).map(|_| simulation.advance(120).map(|()| grid_of(&simulation)).unwrap()));
    grids.dedup();
    assert!((5..=7).contains(&grids.len()), "{grids:?}");
    assert_eq!(live(&simulation), [(12_000, -12_000)].into());
    assert!(grid_of(&simulation).area() <= 2 * first.area(), "{}", grid_of(&simulation));

    // Moving the cells needs an old grid and a new one at once. This memory limit holds only one grid of the usual
    // size, so the engine must use smaller ones.
    let mut cramped = usual().build(light(1, -1).memory_limit(first.area() as u64 / 3));
    cramped.advance(3000).unwrap();
    assert_eq!(live(&cramped), [(3000, -3000)].into());

    // Two distant cells widen the grid and then die. The grid must shrink again, although the oscillator that remains
    // keeps changing and never comes near an edge.
    let mut simulation = usual().build(builtin("pentadecathlon"));
    let cells = live(&simulation);
    [-20_000, 20_000].into_iter().for_each(|x| simulation.set_alive((x, 0), true).unwrap());
    // Setting a distant cell to dead must not enlarge the grid.
    simulation.set_alive((1 << 60, 0), false).unwrap();
    assert!(grid_of(&simulation).width() > 40_000);
    simulation.advance(2400).unwrap();
    assert_eq!(live(&simulation), cells);
    assert!(grid_of(&simulation).area() <= 2 * first.area(), "{}", grid_of(&simulation));
}

fn a_settled_pattern_reaches_any_generation() {
    let mut simulation = usual().build(builtin("pulsar"));
    let pulsar = live(&simulation);
    simulation.advance(3 << 50).unwrap();
    assert_eq!(live(&simulation), pulsar);
    // The engine stopped watching the grid's edges when the pulsar proved periodic. After a glider is added, it must
    // watch them again.
    let glider = set(Pattern::builtin("glider").unwrap().cells());
    let at = |way: i64| CellSet::from_iter(glider.iter().map(|(x, y)| (x + way, y + way)));
    simulation.write_rect(rect(1900, 1900, 3, 3), at(1900)).unwrap();
    simulation.advance(2400).unwrap();
    assert_eq!(live(&simulation), &pulsar | &at(2500));

    let mut empty = usual().build(Simulation::builder());
    assert_eq!(populations_by_generation(&mut empty, 1 << 41, 1 << 40).unwrap(), [(1 << 40, 0), (1 << 41, 0)]);
}

/// Under this rule a cell gives birth on both sides, so the pattern is a row that widens at the speed of light.
fn running_out_of_memory_loses_nothing() {
    let rule = Rule::from_fn(|cells| cells.get(-1, 0) || cells.get(0, 0) || cells.get(1, 0));
    let start = || Simulation::builder().rule(rule).cells([(0, 0)]);
    let row = |generation: u64| CellSet::from_iter((-(generation as i64)..=generation as i64).map(|x| (x, 0)));
    let mut simulation = usual().build(start().memory_limit(1 << 18));
    for _ in 0..2 {
        let error = simulation.advance(1 << 20).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Limit && error.is_outgrown && error.to_string().contains("256.0 KiB"),
            "{error}"
        );
        // The memory error may come only when the row has reached the edge of the largest grid within the limit.
        assert_eq!(simulation.generation() as i64, grid_of(&simulation).right - 1);
        assert_eq!(live(&simulation), row(simulation.generation()));
    }
    for far in [(0, 100_000), (1 << 61, 1 << 61)] {
        assert!(simulation.set_alive(far, true).unwrap_err().is_outgrown);
    }
    let mut sparse = start().engine(Engine::Sparse).build().unwrap();
    restore_from(&mut sparse, &simulation).unwrap();
    sparse.advance(100).unwrap();
    assert_eq!(live(&sparse), row(simulation.generation() + 100));

    let mut gun = builtin("gosper-gun").engine(Engine::HashLife).build().unwrap();
    gun.advance(1 << 40).unwrap();
    let mut glider = usual().build(builtin("glider"));
    assert!(restore_from(&mut glider, &gun).unwrap_err().is_outgrown);
    assert_eq!(glider.population().unwrap(), 5);

    let far_apart = builtin("glider").place(Pattern::builtin("block").unwrap(), (1 << 35, 0), Transform::Identity, 0);
    let error = with_tweaks(far_apart.engine(Engine::Gpu), Tweaks::default()).build().unwrap_err();
    assert!(error.to_string().contains("outgrown the gpu engine"), "{error}");
}

fn a_run_stops_at_the_end_of_the_plane() {
    let last = 4_000_000_000_000_000_000;
    let mut simulation = usual().build(light(1, -1).cells([(last - 50, 0)]));
    let error = simulation.advance(99).unwrap_err();
    assert!(!error.is_outgrown && error.to_string().contains("the end of the plane"), "{error}");
    assert_eq!((simulation.generation(), live(&simulation)), (50, [(last, -50)].into()));
}

/// The GPU engine moves the plane's cells from one finite grid to another. Equal cells must give equal snapshots and
/// hashes on any such grid, or else the search for cycles would miss a repeat.
fn snapshots_do_not_depend_on_the_grid() {
    let (mut travelled, placed) = (moving().build(light(1, -1)), usual().build(light(1, -1).cells([(700, -700)])));
    let (start, first) = (travelled.snapshot().unwrap(), block_on(travelled.fingerprint()).unwrap());
    travelled.advance(700).unwrap();
    assert_ne!(grid_of(&travelled).corner(), grid_of(&placed).corner());
    assert!(travelled.snapshot().unwrap() == placed.snapshot().unwrap() && placed.snapshot().unwrap() != start);
    let [here, there] = [&travelled, &placed].map(|simulation| block_on(simulation.fingerprint()).unwrap());
    assert!(here == there && here != first);

    // The snapshot's cells are so far from the current ones that no grid could cover both, so restoring it must replace
    // the grid and not enlarge it.
    let far = usual().build(light(1, -1).cells([(1 << 50, 5), ((1 << 50) + 5000, -90)]));
    restore_from(&mut travelled, &far).unwrap();
    assert_eq!(travelled.summary().unwrap(), far.summary().unwrap());
    travelled.restore(&start, 0).unwrap();
    travelled.advance(40).unwrap();
    assert_eq!(live(&travelled), [(40, -40)].into());
}

fn long_rows_move_between_folded_grids() {
    let (mut pair, mut rng) = (Pair::new(&moving(), Simulation::builder), Rng::with_seed(2));
    for patch in [rect(0, 0, 40, 9), rect(15_600, -50, 200, 4), rect(-300, 0, 99, 4), rect(16_300, 90, 200, 4)] {
        pair.write(patch, &random_cells(&mut rng, patch));
        pair.advance(13);
    }
}

fn a_pattern_loaded_in_pieces_gets_the_kernel_for_its_size() {
    let soup = |engine| Simulation::builder().soup(0.3, 1).soup_size(1600, 1600).engine(engine).build().unwrap();
    let (mut expected, at_once) = (soup(Engine::Sparse), soup(Engine::Gpu));
    let mut loaded = builtin("block").engine(Engine::Gpu).build().unwrap();
    let (first_kernel, first_grid) = (loaded.kernel_config(), grid_of(&loaded));
    for top in (-800..800).step_by(100) {
        let piece = rect(-800, top, 1600, 100);
        loaded.write_states(piece, &expected.read_states(piece).unwrap()).unwrap();
    }
    assert_eq!((loaded.kernel_config(), grid_of(&loaded)), (at_once.kernel_config(), first_grid));
    assert_ne!(loaded.kernel_config(), first_kernel);
    [&mut loaded, &mut expected].into_iter().for_each(|life| life.advance(30).unwrap());
    assert_eq!(loaded.summary().unwrap(), expected.summary().unwrap());
}

/// The GPU stores 128 cells in a texel. A soup is centred on the origin, so these widths make its left edge fall at
/// different places within a texel.
fn soups_start_at_any_cell() {
    for (width, height, grid) in
        [(16, 16, ""), (256, 9, ""), (449, 150, ""), (1001, 7, ":T0,40"), (590, 99, ":T600,100")]
    {
        let start = || Simulation::builder().topology(grid.parse().unwrap()).soup(0.37, 4).soup_size(width, height);
        Pair::new(&moving(), start).advance(1);
    }
}

/// The GPU engine must draw the same picture as the sparse engine on the CPU. Some views reach past the finite grid
/// that holds the GPU's cells, some miss it, and some are zoomed out until it is smaller than a pixel.
fn pictures_match_those_of_the_host() {
    let blocks = |simulation: &Simulation, centre: (i64, i64), level: i32| {
        let camera = Camera::placed(simulation.topology(), [90, 70], centre.into(), [0.0; 2], 1.3 / 2f64.powi(level));
        let (mut observer, area) = (Observer::default(), Area::around(&camera).unwrap());
        let look = Look::at(simulation, area, Colouring::Heat);
        block_on(observer.look(picture::Subject::Universe(simulation), look)).unwrap();
        block_on(observer.blocks()).unwrap()
    };
    assert!(blocks(&usual().build(Simulation::builder()), (0, 0), 0).iter().all(|&block| block == [0.0; 2]));
    for (topology, x, y) in [("", 0, 0), ("", -5 << 40, 7000), (":T700,0", 0, -9000)] {
        let cells = random_cells(&mut Rng::with_seed(3), rect(x - 300, y - 200, 500, 330));
        let start = || Simulation::builder().topology(topology.parse().unwrap()).cells(cells.clone());
        let (mut ours, mut host) = (moving().build(start()), start().engine(Engine::Sparse).build().unwrap());
        [&mut ours, &mut host].into_iter().for_each(|simulation| simulation.advance(1).unwrap());
        let views = [(0, 0), (-270, 1), (-330, 3), (50, 7), (0, 8), (900, 11), (0, 40), (1 << 20, 2)];
        for (shift, level) in views.into_iter().filter(|&(_, level)| level < 12 || topology.is_empty()) {
            let centre = (x + shift.min(300), y + shift);
            let (found, expected) = (blocks(&ours, centre, level), blocks(&host, centre, level));
            let is_close = |(a, b): (&f32, &f32)| (a - b).abs() < 2e-4 && (*a == 0.0) == (*b == 0.0);
            assert!(found.as_flattened().iter().zip(expected.as_flattened()).all(is_close), "{x} {shift} {level}");
            assert_eq!(found.iter().any(|block| block[0] > 0.0), shift < 1 << 20, "{x} {shift} {level}");
        }
    }
    let start = || Simulation::builder().rule("345/2/4".parse().unwrap()).soup(0.4, 1).soup_size(300, 200);
    let mut pair = Pair::new(&moving(), start);
    pair.advance(3);
    let lights: Vec<[f32; 3]> = (0..4u8).map(|state| [state, state % 2, state / 3].map(f32::from)).collect();
    for level in [1, 4, 9] {
        let tints =
            |simulation: &Simulation| block_colours(simulation, level, rect(-9, -5, 12, 9), lights.clone()).unwrap();
        assert!(tints(&pair.simulation) == tints(pair.reference()), "level {level}");
    }
}

/// Pictures can highlight the cells that have just changed. Copying the cells to a new grid is not a change, so a
/// picture drawn straight after the copy must not highlight still lifes.
fn a_move_changes_no_cell_in_a_picture() {
    let blocks = cells_of(rect(0, 0, 9, 9)).flat_map(|(x, y)| cells_of(rect(130 * x, 50 * y, 2, 2)));
    let subject = tweaked(Engine::Gpu, Tweaks { slices_passes: true, ..moving().tweaks });
    let (mut simulation, mut is_first) = (subject.build(Simulation::builder().cells(blocks)), true);
    simulation.advance(12).unwrap();
    assert!(!simulation.advance_while(12, |_| std::mem::take(&mut is_first)).unwrap());
    assert_eq!(block_counts(&simulation, 11, rect(0, 0, 1, 1)).unwrap(), (vec![4 * 81], vec![0]));
}

fn verify_finds_a_wrong_cell() {
    let mut simulation = moving().build(builtin("acorn"));
    assert_eq!(simulation.verify(100).unwrap().difference(), None);
    sabotage(&mut simulation, 140, (900, 9).into()).unwrap();
    let difference = simulation.verify(40).unwrap().difference().unwrap();
    assert_eq!((difference.generation(), difference.cell()), (140, (900, 9).into()));
}

/// Copying the cells to a new grid takes several GPU submissions. Each is dropped in turn, as a faulty driver might do,
/// and the run must then fail with a device error.
fn a_copy_that_is_lost_in_silence_is_an_error() {
    for lost in 0.. {
        let tweaks = Tweaks { has_own_device: true, longest_side: None, ..moving().tweaks };
        let mut simulation = tweaked(Engine::Gpu, tweaks).build(builtin("glider"));
        let before = simulation.stats().submissions;
        lose_submission(&simulation, Loss::Everything, lost);
        let Err(error) = simulation.advance(1) else {
            assert!(lost >= 4 && simulation.stats().submissions - before == u64::from(lost), "{lost}");
            break;
        };
        assert!(error.kind() == ErrorKind::Device && !error.is_outgrown, "{error}");
    }
}
