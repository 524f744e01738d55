//! The classic patterns that can be opened by name.

pub struct Builtin {
    pub name: &'static str,
    pub description: &'static str,
    pub rle: &'static str,
}

const fn builtin(name: &'static str, description: &'static str, rle: &'static str) -> Builtin {
    Builtin { name, description, rle }
}

pub const BUILTINS: [Builtin; 22] = [
    builtin("block", "The commonest still life.", "2o$2o!"),
    builtin("beehive", "A still life of six cells.", "b2o$o2bo$b2o!"),
    builtin("eater", "A still life that swallows gliders.", "2o$obo$2bo$2b2o!"),
    builtin("blinker", "The commonest oscillator, of period 2.", "3o!"),
    builtin("toad", "An oscillator of period 2.", "b3o$3o!"),
    builtin("beacon", "An oscillator of period 2.", "2o$2o$2b2o$2b2o!"),
    builtin(
        "pulsar",
        "An oscillator of period 3.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    ),
    builtin("figure-eight", "An oscillator of period 8.", "3o$3o$3o$3b3o$3b3o$3b3o!"),
    builtin("pentadecathlon", "An oscillator of period 15.", "2bo4bo$2ob4ob2o$2bo4bo!"),
    builtin("glider", "The smallest spaceship: one cell diagonally in 4 generations.", "bo$2bo$3o!"),
    builtin("lwss", "The lightweight spaceship: two cells in 4 generations.", "bo2bo$o$o3bo$4o!"),
    builtin("mwss", "The middleweight spaceship.", "3bo$bo3bo$o$o4bo$5o!"),
    builtin("hwss", "The heavyweight spaceship.", "3b2o$bo4bo$o$o5bo$6o!"),
    builtin(
        "copperhead",
        "A spaceship that moves one cell in 10 generations.",
        "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!",
    ),
    builtin(
        "gosper-gun",
        "Bill Gosper's gun, which fires a glider every 30 generations.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    ),
    builtin(
        "simkin-gun",
        "Michael Simkin's gun, which fires a glider every 120 generations.",
        "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!",
    ),
    builtin("r-pentomino", "Five cells that take 1,103 generations to settle.", "b2o$2o$bo!"),
    builtin("pi-heptomino", "Seven cells that take 173 generations to settle.", "3o$obo$obo!"),
    builtin("diehard", "Seven cells that vanish at generation 130.", "6bo$2o$bo3b3o!"),
    builtin("acorn", "Seven cells that take 5,206 generations to settle.", "bo$3bo$2o2b3o!"),
    builtin("rabbits", "Nine cells that take 17,331 generations to settle.", "o3b3o$3o2bo$bo!"),
    builtin("switch-engine", "Ten cells that grow for ever, laying blocks.", "6bo$4bob2o$4bobo$4bo$2bo$obo!"),
];

/// Looks up a built-in pattern by name, ignoring case, hyphens, underscores and spaces.
pub fn find(name: &str) -> Option<&'static Builtin> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let wanted = match plain(name).as_str() {
        "gun" | "gosper" | "glidergun" | "gosperglidergun" => "gospergun".to_owned(),
        other => other.to_owned(),
    };
    BUILTINS.iter().find(|builtin| plain(builtin.name) == wanted)
}
