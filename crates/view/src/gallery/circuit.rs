//! A WireWorld circuit that works out Pascal's triangle, modulo 2.
//!
//! A clock sends one electron into a chain of adders. Each adder outputs the exclusive or of its input and the same
//! input a beat later, which is the triangle's next row, and shows that row on a wide wire to its right.

use gigalife_core::{Point, Rect};

const HEAD: u8 = 1;
const TAIL: u8 = 2;
const WIRE: u8 = 3;

/// The wires of one adder. The signal enters at the top left and takes two paths to an XOR gate. The lower path is
/// longer by `BEAT` generations, so each bit meets the bit before it.
const ADDER: [&str; 9] = [
    "#####......",
    ".#...#.....",
    ".#..####...",
    ".#..#..###.",
    ".#..####.#.",
    ".#...#....#",
    ".#..#......",
    ".#.#.......",
    "..#........",
];

/// The generations between two bits of a signal. It is also the number of rows from one adder to the next, which makes
/// the Pascal's triangle that the circuit shows as wide as it is tall.
const BEAT: i64 = 6;
const ADDER_WIDTH: i64 = 11;

const ROWS: i64 = 16;

/// The column where the adders' output wires end. It is far enough past the last adder for the electrons on those wires
/// to show a whole Pascal's triangle.
const RIGHT_EDGE: i64 = (ADDER_WIDTH + BEAT) * (ROWS - 1) + 5;

/// Returns a loop of wire that touches the origin from the left. Its one electron starts a new Pascal's triangle each
/// time it goes round.
fn clock() -> impl Iterator<Item = (Point, u8)> {
    let radius = BEAT * ROWS / 4;
    let sides = (0..radius).flat_map(move |step| {
        [(-step, step), (-radius - step, radius - step), (step - 2 * radius, -step), (step - radius, step - radius)]
    });
    sides.map(|(x, y)| {
        let state = match (x, y) {
            (-2, -2) => HEAD,
            (-3, -3) => TAIL,
            _ => WIRE,
        };
        (Point::new(x, y), state)
    })
}

pub fn pascals_triangle() -> impl Iterator<Item = (Point, u8)> {
    let wide_wire = |from: Point| Rect::spanning(from.x..RIGHT_EDGE, from.y..from.y + 2).cells();
    let mut wires = vec![Point::new(1, 0), Point::new(2, 0), Point::new(2, 1), Point::new(3, 2)];
    wires.extend(wide_wire(Point::new(3, -1)));
    for adder in 0..ROWS - 1 {
        let corner = Point::new(4 + ADDER_WIDTH * adder, 3 + BEAT * adder);
        for (line, y) in ADDER.iter().zip(0..) {
            wires.extend(line.bytes().zip(0..).filter(|&(mark, _)| mark == b'#').map(|(_, x)| corner.moved(x, y)));
        }
        wires.extend(wide_wire(corner.moved(ADDER_WIDTH - 1, 2)));
    }
    wires.into_iter().map(|cell| (cell, WIRE)).chain(clock())
}

#[cfg(test)]
mod tests {
    use gigalife_cpu::Engine;

    use super::*;
    use crate::gallery::scene;

    #[test]
    fn the_wires_carry_the_odd_binomial_coefficients() {
        let mut simulation = scene("pascal").unwrap().builder(1).unwrap().engine(Engine::Reference).build().unwrap();
        simulation.advance(RIGHT_EDGE as u64 + 1).unwrap();
        let front = (0..RIGHT_EDGE).rfind(|&x| simulation.state((x, 0)).unwrap() == HEAD).unwrap();
        for (row, place) in (0..ROWS).flat_map(|row| (0..ROWS).map(move |place| (row, place))) {
            // By Lucas's theorem, n choose k is odd exactly when every bit of k is set in n.
            let is_odd = place & row == place;
            assert_eq!(simulation.state((front - BEAT * place, BEAT * row)).unwrap() == HEAD, is_odd, "{row}, {place}");
        }
    }
}
