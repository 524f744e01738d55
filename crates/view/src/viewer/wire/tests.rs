//! Tests that values survive encoding for another process, and that invalid encodings are refused.

use super::*;
use crate::viewer::Action;

fn crossed<T: Wire>(value: &T) -> Option<T> {
    arrived::<T>(&value.sent())
}

fn arrived<T: Wire>(sent: &impl Serialize) -> Option<T> {
    T::received(postcard::from_bytes(&postcard::to_stdvec(sent).unwrap()).ok()?)
}

#[test]
fn every_kind_of_rule_and_grid_comes_back() {
    let table = "@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,1,0,1\n@NAMES\n1 head\n";
    let names =
        ["Life", "B2-a/S12", "B2/S34H", "B0/S1", "/2/3", "WireWorld", "LifeSuper", "R5,C0,M1,S34..58,B34..45,NM"];
    let rules = names.map(|name| name.parse().unwrap()).into_iter().chain(Rule::from_rule_file("Drift", table, None));
    assert_eq!(rules.map(|rule| assert_eq!(crossed(&rule), Some(rule))).count(), names.len() + 1);
    for suffix in ["", ":T5,4", ":P0,9", ":T7,0", ":T8+3,5", ":K6*+1,4", ":C3,4", ":S5"] {
        let topology: Topology = suffix.parse().unwrap();
        assert_eq!(crossed(&topology), Some(topology));
    }
}

#[test]
fn cells_come_back_with_their_states() {
    let (mut random, far) = (fastrand::Rng::with_seed(1), Rect::PLANE.right - 1);
    let mut cells = vec![(Point::new(far, -far), 1), (Point::new(-far, far), 255)];
    cells.extend((0..999).map(|at| {
        (Point::new(random.i64(-99..99) + at / 500 * 999, random.i64(-99..99)), 1 + at as u8 % 3 * (at / 500) as u8)
    }));
    let tiles: Tiles = cells.into_iter().collect();
    assert!((1..tiles.tile_count()).contains(&tiles.state_tile_count()));
    assert_eq!(crossed(&tiles), Some(tiles));
    assert_eq!(crossed(&[Point::new(far + 1, 0)].into_iter().collect::<Tiles>()), None);
}

#[test]
fn text_is_escaped_and_cut() {
    assert_eq!(crossed(&"a\x1b]0;b\x07\u{202e}\tc".to_string()).unwrap(), r"a\u{1b}]0;b\u{7}\u{202e} c");
    assert_eq!(crossed(&"é".repeat(2 * LONGEST_TEXT)), Some("é".repeat(LONGEST_TEXT)));
}

#[test]
fn what_could_mislead_the_viewer_is_refused() {
    assert_eq!(arrived::<Action>(&1usize), Some(Action::FinishEditing));
    assert_eq!(arrived::<Action>(&2usize), None);
    assert_eq!(arrived::<Rule>(&("/etc/some.rule", None::<String>)), None);
    assert_eq!(arrived::<Vec<String>>(&vec![""; 512]).map(|list| list.len()), Some(512));
    assert_eq!(arrived::<Vec<String>>(&vec![""; 513]), None);
    assert_eq!(arrived::<Rect>(&(0i64, 0i64, 0u64, 1u64)), None);
    assert_eq!(arrived::<f64>(&f64::NAN), None);
    assert_eq!(crossed(&Error::new(ErrorKind::NoAdapter, "none")).unwrap().kind(), ErrorKind::Device);
    let camera = |scale: f64, size: [u32; 2]| arrived::<Camera>(&(":T9,9", false, [i128::MAX; 2], scale, size));
    assert!(camera(1.0, [80, 60]).is_some());
    assert!([camera(f64::NAN, [80, 60]), camera(1.0, [0, 60]), camera(1.0, [1 << 15; 2])] == [None; 3]);
}

#[test]
fn every_camera_and_its_area_come_back() {
    let mut random = fastrand::Rng::with_seed(2);
    for suffix in ["", ":T1,1", ":T999,77", ":P300,2000000000", ":T0,50", ":P50,0", ":K64*,64"].repeat(20) {
        let topology: Topology = suffix.parse().unwrap();
        let mut camera = Camera::new(topology, [random.u32(1..4000), random.u32(1..3000)]);
        camera.lattice = if random.bool() { Lattice::Square } else { Lattice::Hexagonal };
        for _ in 0..20 {
            let mut target = camera;
            target.zoom_to(camera.scale() * f64::from(random.i32(-30..20)).exp2(), [random.i64(0..99), 0]);
            target.pan([random.f64() * 1e5 - 5e4, random.f64() * 1e5 - 5e4]);
            camera.approach(&mut target, 1.0);
            assert_eq!(crossed(&camera), Some(camera));
            for area in Area::around(&camera).into_iter().chain([Area::whole(topology, topology.extent(), 512)]) {
                assert_eq!(crossed(&area), Some(area));
            }
        }
    }
}
