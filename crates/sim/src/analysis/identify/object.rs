//! Works out the heat, the apgcode and the name of a still life, an oscillator or a spaceship.

use gigalife_core::{Point, Topology, cells::Tiles, format::apgcode::ShortestCode};
use gigalife_cpu::Engine;

use super::{
    Identity, PatternKind,
    scratch::{CLUSTERED_CELL_BYTES, ScratchSimulations},
    shape::Shape,
};
use crate::{
    analysis::{names::name_of, symmetries::symmetries},
    universe::timeline::Stop,
};

/// Describes cells that are known to recur after this least period, moved by `displacement`.
pub fn describe(
    scratch: &mut ScratchSimulations,
    cells: &Tiles,
    generation: u64,
    period: u64,
    displacement: Point,
) -> Result<Identity, Stop> {
    let (rule, moves) = (scratch.rule, displacement != Point::default());
    let kind = match period {
        _ if moves => PatternKind::Spaceship,
        1 => PatternKind::StillLife,
        _ => PatternKind::Oscillator,
    };
    let mut identity = Identity::repeating(kind, period, Some(displacement), rule);
    if rule.states() == 2 {
        // Under a B0 rule that flips the whole background in every generation, the heat (cells changed per generation)
        // is infinite.
        identity.heat = (!rule.alternates()).then(|| heat(scratch, cells, generation, period)).transpose()?;
        identity.apgcode = apgcode(scratch, cells, generation, period, moves)?;
        identity.name = identity.apgcode.as_deref().and_then(|code| name_of(code, rule));
    }
    Ok(identity)
}

fn heat(scratch: &mut ScratchSimulations, cells: &Tiles, generation: u64, period: u64) -> Result<f64, Stop> {
    let mut copy = scratch.start(cells, generation)?;
    let (mut before, mut changes) = (cells.clone(), 0);
    for _ in 0..period {
        scratch.advance(&mut copy, 1)?;
        let (after, population) = (copy.copy_cells()?, before.count());
        after.live_words().for_each(|(start, word)| _ = before.or_word(start, word));
        // `before` now holds the union of the two generations. Its count less the earlier population is the births, and
        // its count less the later population is the deaths.
        changes += 2 * before.count() - population - after.count();
        before = after;
    }
    Ok(changes as f64 / period as f64)
}

/// Returns the object's apgcode. An apgcode describes cells on the plane, so an object that works only on its own
/// finite grid has none.
fn apgcode(
    scratch: &mut ScratchSimulations,
    cells: &Tiles,
    generation: u64,
    period: u64,
    moves: bool,
) -> Result<Option<String>, Stop> {
    scratch.require_list(cells.count(), CLUSTERED_CELL_BYTES)?;
    let whole = match Shape::new(cells.live_states(), scratch.topology, scratch.rule.range()) {
        shape if shape.can_move => shape.to_tiles(),
        _ => cells.clone(),
    };
    let mut copy = scratch.start_on(Engine::Sparse, Topology::UNBOUNDED, &whole, generation)?;
    let orientations = symmetries(scratch.rule);
    let mut code = ShortestCode::among(&orientations);
    for _ in 0..period {
        // An apgcode stands for cells at generation 0. Under a B0 rule that flips the background, odd generations are
        // stored inverted, so only the even ones may give the code.
        if scratch.can_be_period(copy.generation()) && ShortestCode::could_hold(copy.population()?) {
            code.add_phase(&copy.copy_cells()?.live_cells().collect::<Vec<_>>());
        }
        scratch.advance(&mut copy, 1)?;
    }
    let [before, after] = [&whole, &copy.copy_cells()?].map(|cells| Shape::on_the_plane(cells.live_states()));
    let does_the_same = before.move_to(&after).is_some_and(|by| moves == (by != Point::default()));
    Ok(does_the_same.then(|| code.finish(period, whole.count(), moves)))
}
