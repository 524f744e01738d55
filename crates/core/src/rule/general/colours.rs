//! The colours that Golly gives to states.

pub type Colour = [u8; 3];

pub const EMPTY: Colour = [48, 48, 48];
pub const RED: Colour = [255, 0, 0];
pub const YELLOW: Colour = [255, 255, 0];

/// Returns a colour for each state: [`EMPTY`] for state 0, and then an even gradient from `first` to `last`.
pub fn gradient(states: u16, first: Colour, last: Colour) -> Vec<Colour> {
    let steps = f64::from(states - 2).max(1.0);
    let colour = |step: u16| {
        std::array::from_fn(|channel| {
            let (first, last) = (f64::from(first[channel]), f64::from(last[channel]));
            (first + f64::from(step) * (last - first) / steps).round() as u8
        })
    };
    [EMPTY].into_iter().chain((0..states - 1).map(colour)).collect()
}
