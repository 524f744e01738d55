//! Keeps an apgcode of another rule from running under Life unnoticed.

use std::path::Path;

use gigalife_core::{Error, Point, Result};
use gigalife_cpu::Engine;
use gigalife_sim::{Input, Pattern, Simulation};

/// An apgcode with a longer period than this is not checked.
const LONGEST_PERIOD: u64 = 1 << 16;

/// Fails if the input is an apgcode whose cells do not behave under Life as its prefix says. An apgcode holds no rule,
/// so this catches a missing `--rule`.
pub fn require_life(name: &Path, input: &Input) -> Result<()> {
    let (Input::Pattern(pattern), Some((prefix, _))) = (input, name.to_str().and_then(|name| name.split_once('_')))
    else {
        return Ok(());
    };
    let (period, moves, what) = match prefix.split_at_checked(2).map(|(kind, number)| (kind, number.parse::<u64>())) {
        Some(("xs", Ok(_))) => (1, false, "still life".to_owned()),
        Some(("xp", Ok(period))) => (period, false, format!("oscillator of period {period}")),
        Some(("xq", Ok(period))) => (period, true, format!("spaceship of period {period}")),
        _ => return Ok(()),
    };
    if period > LONGEST_PERIOD || comes_back(pattern, period, moves)? {
        return Ok(());
    }
    let message = format!("under Life this is no {what}, and an apgcode holds no rule: name its rule with --rule");
    Err(Error::invalid(message).about(name.display()))
}

fn comes_back(pattern: &Pattern, period: u64, moves: bool) -> Result<bool> {
    let mut life = Simulation::builder().pattern(pattern.clone()).engine(Engine::Auto).build()?;
    let before: Vec<Point> = life.live_cells()?.collect();
    life.advance(period)?;
    if life.population()? != before.len() as u128 {
        return Ok(false);
    }
    let moves_of_cells: Vec<Point> =
        life.live_cells()?.zip(before).map(|(to, from)| to.moved(-from.x, -from.y)).collect();
    Ok(moves_of_cells.iter().all(|&by| by == moves_of_cells[0] && moves == (by != Point::default())))
}
