//! Files that earlier releases saved must still open.

use gigalife_testing::*;

use crate::pattern::{Pattern, states_of};

pub fn all() -> Vec<Trial> {
    trials![saved_files_still_open, saved_states_of_one_colour_still_open,]
}

/// Each saved file holds a glider after 4 generations, and was written by the release that introduced its format.
fn saved_files_still_open() {
    let folder = test_data("saved");
    for name in [
        "v1.rle",
        "v1.lif",
        "v1.mc",
        "v1.pbm",
        "v1.cells",
        "v1.rle.gz",
        "v1.pbm.zst",
        "v1-bounded.checkpoint",
        "v1-unbounded.checkpoint",
        "v1-tree.checkpoint",
    ] {
        let pattern = Pattern::open(folder.join(name)).unwrap();
        assert_eq!(at_origin(&set(pattern.cells())), [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into(), "{name}");
        assert_eq!((pattern.name(), pattern.comments().len()), (Some("glider"), 1), "{name}");
        if name != "v1.cells" {
            let is_bounded = !["v1-unbounded.checkpoint", "v1-tree.checkpoint"].contains(&name);
            assert_eq!(pattern.bounds(), Some(rect(i64::from(!is_bounded), i64::from(!is_bounded), 3, 3)), "{name}");
            assert_eq!(pattern.topology().map(|grid| grid.to_string()), is_bounded.then(|| ":T10,8".into()), "{name}");
            assert_eq!(
                (pattern.rule().unwrap().to_string(), pattern.generation()),
                ("B36/S23".into(), if name == "v1.lif" { 0 } else { 4 }),
                "{name}"
            );
        }
    }
}

/// Each saved picture shows four states that share one colour. Release 0.2 wrote such states indistinguishably.
fn saved_states_of_one_colour_still_open() {
    let folder = test_data("saved");
    for (name, states, notes) in [("v2-shared-colours.png", [1; 4], 1), ("v3-shared-colours.png", [1, 2, 3, 4], 0)] {
        let pattern = Pattern::open(folder.join(name)).unwrap();
        assert!(states_of(&pattern).iter().map(|cell| cell.2).eq(states), "{name}");
        assert_eq!(pattern.notes().len(), notes, "{name}");
    }
}
