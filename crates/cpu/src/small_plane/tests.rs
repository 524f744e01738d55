use std::collections::BTreeSet;

use gigalife_core::{
    Topology,
    cells::{Cells, Tiles},
};

use super::*;
use crate::reference::Reference;

fn random_cells(random: &mut fastrand::Rng, side: i64, count: usize) -> BTreeSet<Point> {
    let corner = Point::new(random.i64(-100..100), random.i64(-100..100));
    (0..count).map(|_| corner.moved(random.i64(0..side), random.i64(0..side))).collect()
}

#[test]
fn passes_steps_and_edits_agree_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(16);
    for simd in Simd::supported() {
        for rule in ["B3/S23", "B36/S125", "B3/S2-i34q", "B0124/S013", "B2/S"] {
            let rule: Rule = rule.parse().unwrap();
            let mut plane = SmallPlane::with_simd(&rule, simd).unwrap();
            let mut reference = Reference::new(rule, Topology::UNBOUNDED).unwrap();
            for turn in 0..if rule == Rule::life() { 120 } else { 14 } {
                let from = plane.generation();
                match if turn == 0 { 0 } else { random.u8(0..12) } {
                    0 => {
                        let cells = random_cells(&mut random, 12, 60);
                        for &cell in &cells {
                            reference.set(cell, 1 - reference.read(Rect::cell(cell)).unwrap().state(cell));
                        }
                        plane.flip(cells);
                    }
                    1 | 2 => plane.step(),
                    _ => plane.pass(),
                }
                (from..plane.generation()).for_each(|generation| reference.step(generation).unwrap());
                assert!(
                    Tiles::copy_of(&reference, Rect::PLANE).unwrap().into_rows().eq(plane.cells()),
                    "{rule}, {simd:?}, turn {turn}"
                );
                assert_eq!(plane.population(), reference.population().unwrap());
            }
        }
    }
}

#[test]
fn clusters_are_the_groups_of_cells_that_lie_within_two_of_each_other() {
    let mut random = fastrand::Rng::with_seed(17);
    let (mut plane, mut mask, mut wanted) =
        (SmallPlane::new(&Rule::life()).unwrap(), CellMask::default(), CellMask::default());
    for _ in 0..5 {
        let mut cells = random_cells(&mut random, 110, 1400);
        plane.clear(0);
        plane.flip(cells.iter().copied());
        plane.copy_to_mask(&mut mask);
        plane.copy_to_mask(&mut wanted);
        for cluster in plane.take_clusters(&mut mask, Rect::PLANE, &wanted, u64::MAX) {
            let mut expected = vec![cells.take(&cluster.cells[0]).unwrap()];
            let mut at = 0;
            while let Some(&cell) = expected.get(at) {
                expected.extend(Rect::cell(cell).grown(2).cells().filter_map(|near| cells.take(&near)));
                at += 1;
            }
            expected.sort();
            assert_eq!(cluster.cells, expected);
            assert_eq!(Some(cluster.bounds), Rect::around(expected));
        }
        assert!(cells.is_empty());
    }
}
