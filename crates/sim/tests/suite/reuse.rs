//! Library features for parameter sweeps: a shared device, refilling, copying, and reading cells as arrays.

use fastrand::Rng;
use gigalife_sim::{Engine, ErrorKind, GridKind, Input, Pattern, Simulation, Topology};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        simulations_share_a_device[Need::Gpu],
        a_refill_is_a_new_simulation[Need::Gpu],
        a_refused_refill_keeps_the_cells,
        a_copy_goes_its_own_way[Need::Gpu],
        arrays_hold_the_live_cells[Need::Gpu],
        bytes_hold_the_whole_universe,
        options_give_a_part_of_the_grid,
        a_stopped_series_ends_on_a_whole_generation,
    ]
}

const ON_GRIDS: [Engine; 4] = [Engine::Gpu, Engine::Cpu, Engine::Sparse, Engine::Reference];

fn simulations_share_a_device() {
    let on = |side| Simulation::builder().torus(side, side).soup(0.5, 1).engine(Engine::Gpu).build().unwrap();
    assert!(share_a_device(&on(64), &on(100)));
}

fn a_refill_is_a_new_simulation() {
    for (engine, rule) in ON_GRIDS.into_iter().flat_map(|engine| ["B3/S23", "B013/S2", "/2/3"].map(|r| (engine, r))) {
        let builder = |engine| Simulation::builder().torus(150, 70).rule_named(rule).engine(engine);
        let mut life = builder(engine).soup(0.5, 1).build().unwrap();
        let acorn = Pattern::builtin("acorn").unwrap();
        life.advance(7).unwrap();
        life.refill_with_soup(0.3, 9).unwrap();
        let mut pair = Pair::of(life, builder(Engine::Reference).soup(0.3, 9).build().unwrap());
        pair.advance(31);
        pair.simulation.refill(acorn.clone()).unwrap();
        *pair.reference() = builder(Engine::Reference).pattern(acorn).build().unwrap();
        pair.advance(30);
        assert_eq!(pair.simulation.generation(), 30);
    }
}

fn a_refused_refill_keeps_the_cells() {
    let mut life = Simulation::builder().torus(8, 8).soup(0.5, 1).engine(Engine::Cpu).build().unwrap();
    let before = live(&life);
    let with_state = Pattern::from_rows(2, 1, &[1, 2]).unwrap();
    for input in [Input::named("gosper-gun").unwrap(), with_state.into(), Input::Bytes(b"x = 1, y = 1\n?!".into())] {
        assert!(life.refill(input).is_err());
    }
    assert_eq!(life.refill_with_soup(1.5, 1).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(live(&life), before);
}

fn a_copy_goes_its_own_way() {
    for engine in ON_GRIDS {
        let builder = |engine| Simulation::builder().rule_named("B013/S2:P90,70").soup(0.4, 2).engine(engine);
        let mut first = Pair::of(builder(engine).build().unwrap(), builder(Engine::Reference).build().unwrap());
        first.advance(5);
        let mut second = Pair::of(first.simulation.try_clone().unwrap(), builder(Engine::Reference).build().unwrap());
        second.reference().advance(5).unwrap();
        second.advance(20);
        first.advance(1);
        assert_eq!((second.simulation.engine(), second.simulation.generation()), (engine, 25));
    }
}

fn arrays_hold_the_live_cells() {
    let mut rng = Rng::with_seed(3);
    for engine in ON_GRIDS {
        let life = Simulation::builder().torus(333, 150).soup(0.4, 2).engine(engine).build().unwrap();
        let cells = live(&life);
        for _ in 0..20 {
            // Some of the random rectangles reach beyond the grid, where cells must read as dead.
            let part = random_rect(&mut rng, rect(-200, -100, 400, 200), 300);
            let states: Vec<u8> = cells_of(part).map(|cell| cells.contains(&cell).into()).collect();
            assert_eq!(life.read_states(part).unwrap(), states);
            let eights = states.chunks(part.width() as usize).flat_map(|row| row.chunks(8));
            let bytes = eights.map(|eight| eight.iter().zip(0..).map(|(state, nth)| state << (7 - nth)).sum());
            assert_eq!(life.read_bits(part).unwrap(), bytes.collect::<Vec<u8>>());
        }
    }
}

fn bytes_hold_the_whole_universe() {
    for (rule, engine) in [
        ("B3/S23:K40*,30", Engine::Cpu),
        ("345/2/4:T1000000,1000000", Engine::Sparse),
        ("LifeHistory", Engine::Sparse),
        ("B36/S23", Engine::HashLife),
    ] {
        let builder = || Simulation::builder().engine(engine).keep_states(true);
        let mut life = builder().rule_named(rule).soup(0.5, 1).soup_size(20, 20).build().unwrap();
        life.advance(9).unwrap();
        let copy = builder().input(Input::Bytes(life.to_bytes().unwrap())).build().unwrap();
        assert_eq!((copy.rule(), copy.topology(), copy.generation()), (life.rule(), life.topology(), 9));
        assert_eq!(states_of(&copy.to_pattern().unwrap()), states_of(&life.to_pattern().unwrap()));
    }
}

fn options_give_a_part_of_the_grid() {
    let file = || Simulation::builder().input(Input::Bytes(b"x = 1, y = 1, rule = B3/S23:P30,20\no!".into()));
    let topology = |builder: gigalife_sim::Builder| builder.engine(Engine::Sparse).build().map(|life| life.topology());
    assert_eq!(topology(file().size(9, 8)).unwrap(), Topology::bounded(9, 8).unwrap());
    assert_eq!(topology(file().grid_kind(GridKind::Torus)).unwrap(), Topology::torus(30, 20).unwrap());
    assert_eq!(topology(file().rule_named("B36/S23:T5,6")).unwrap(), Topology::torus(5, 6).unwrap());
    assert!(topology(file().rule_named("B36/S23:T5,6").size(9, 8)).unwrap_err().to_string().contains("conflicts"));
}

fn a_stopped_series_ends_on_a_whole_generation() {
    let builder = || Simulation::builder().torus(200, 200).soup(0.5, 4).engine(Engine::Cpu);
    let mut life = builder().build().unwrap();
    let series = life.populations_while(1 << 24, 1, |generation| generation < 50).unwrap();
    assert!((50..1 << 24).contains(&life.generation()));
    let mut again = builder().build().unwrap();
    assert_eq!(series, again.populations(life.generation(), 1).unwrap());
    assert_eq!(live(&life), live(&again));
}

fn share_a_device(first: &Simulation, second: &Simulation) -> bool {
    first.queue().zip(second.queue()).is_some_and(|(first, second)| std::sync::Arc::ptr_eq(&first.gpu, &second.gpu))
}
