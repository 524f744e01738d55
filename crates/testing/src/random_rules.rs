//! Rules for the tests: seeded random ones of every family, and a small rule file.

use fastrand::Rng;
use gigalife_core::Rule;

/// Each neighbourhood that a Golly rule table can have, with its number of neighbours and the symmetries that it
/// allows.
pub const TABLE_KINDS: [(&str, usize, &str); 4] = [
    ("vonNeumann", 4, "none permute rotate4 rotate4reflect reflect_horizontal"),
    ("Moore", 8, "none permute rotate4 rotate4reflect reflect_horizontal rotate8 rotate8reflect"),
    ("hexagonal", 6, "none permute rotate2 rotate3 rotate6 rotate6reflect"),
    ("oneDimensional", 2, "none permute reflect"),
];

/// Returns a random rule of each multi-state or long-range family: Generations, WireWorld, Larger than Life, HROT,
/// History, Super, rule tables and rule trees.
pub fn random_general_rules(rng: &mut Rng) -> Vec<Rule> {
    let (few, many) = (rng.u16(3..=8), rng.u16(9..=256));
    let strings = [
        random_generations(rng, few),
        random_generations(rng, many),
        "WireWorld".into(),
        random_larger_than_life(rng, 'M'),
        random_larger_than_life(rng, 'N'),
        random_hrot(rng),
        format!("{}History", random_base(rng)),
        format!("{}Super", random_base(rng)),
    ];
    let (neighbourhood, neighbours, symmetries) = TABLE_KINDS[rng.usize(..4)];
    let symmetry = rng.choice(symmetries.split(' ').collect::<Vec<_>>()).unwrap();
    let corners = rng.bool();
    let files =
        [random_table(rng, neighbourhood, neighbours, symmetry), random_gated_table(rng), random_tree(rng, corners)];
    let parsed = strings.map(|text| text.parse().unwrap_or_else(|error| panic!("{error}")));
    parsed.into_iter().chain(files.iter().map(|text| rule_of_file(text))).collect()
}

/// Reads a rule from the text of a rule file that starts with `@RULE name`.
pub fn rule_of_file(text: &str) -> Rule {
    let name = text.split_whitespace().nth(1).unwrap();
    Rule::from_rule_file(name, text, None).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Returns a random two-state rule of any family, with no birth on zero neighbours.
fn random_base(rng: &mut Rng) -> String {
    match rng.choice([0, 0, 3, 4, 5, 6]).unwrap() {
        6 => Rule::from_fn(|cells| cells.live_neighbours() > 0 && rng.u8(..5) < 2).to_string(),
        family => random_rule(rng, family).replace("B0", "B"),
    }
}

pub fn random_generations(rng: &mut Rng, states: u16) -> String {
    let base = random_base(rng);
    match base.strip_suffix(['H', 'V']).filter(|_| !base.starts_with("MAP")) {
        Some(lists) => format!("{lists}/{states}{}", &base[lists.len()..]),
        None => format!("{base}/{states}"),
    }
}

/// Returns a random Larger than Life rule. `shape` is the letter of its neighbourhood: `M` (Moore), `N` (von Neumann)
/// or `C` (circular). Births start at low counts, so that soups do not die out.
pub fn random_larger_than_life(rng: &mut Rng, shape: char) -> String {
    let range = rng.u32(1..=5);
    let cells = if shape == 'M' { 4 * range * (range + 1) } else { 2 * range * (range + 1) };
    let (states, middle) = (rng.choice([0, 0, 3, 4, 7]).unwrap(), rng.u32(..2));
    let mut interval = || {
        let least = rng.u32(1..=cells / 4);
        format!("{least}..{}", least + rng.u32(cells / 8..=cells / 3))
    };
    format!("R{range},C{states},M{middle},S{},B{},N{shape}", interval(), interval())
}

pub fn random_hrot(rng: &mut Rng) -> String {
    let (range, states) = (rng.u32(2..=4), rng.u16(2..=5));
    let shape = match rng.choice("MNC2+X*#BDHA3@@".chars().collect::<Vec<_>>()).unwrap() {
        '@' => format!("@{}", (0..range * (range + 1)).map(|_| format!("{:x}", rng.u8(1..16))).collect::<String>()),
        letter => letter.to_string(),
    };
    // The rule's counts go no higher than this, because every neighbourhood shape has at least this many cells.
    let most = 3 * range;
    let mut list =
        |first: u32| (first..=most).filter(|_| rng.bool()).map(|n| n.to_string()).collect::<Vec<_>>().join(",");
    format!("R{range},C{states},S{},B{},N{shape}", list(0), list(1))
}

fn table_head(rng: &mut Rng, states: usize, neighbourhood: &str, symmetry: &str) -> String {
    let name = format!("Table{}", rng.u32(..));
    format!("@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n")
}

/// Returns the text of a random Golly rule table. Its transitions overlap and repeat variables, which tests that the
/// first match wins and that a repeated variable has one value.
pub fn random_table(rng: &mut Rng, neighbourhood: &str, neighbours: usize, symmetry: &str) -> String {
    let states = rng.usize(3..=5);
    let mut text = table_head(rng, states, neighbourhood, symmetry);
    let mut members: Vec<String> = (0..states).map(|state| state.to_string()).collect();
    for any in 0..=neighbours {
        text += &format!("var any{any}={{{}}}\n", members.join(","));
    }
    let variables = ["q", "b", "m"];
    for name in variables {
        rng.shuffle(&mut members);
        text += &format!("var {name}={{{}}}\n", members[..rng.usize(2..=states)].join(","));
    }
    text += &format!("{}0\n", "0,".repeat(neighbours + 1));
    for _ in 0..12 {
        let mut row: Vec<String> = (0..=neighbours).map(|any| format!("any{any}")).collect();
        // Two cells of each transition get fixed states, so that none matches everything and hides the ones after it.
        for at in [0, rng.usize(1..=neighbours)] {
            row[at] = rng.usize(..states).to_string();
        }
        for _ in 0..rng.usize(1..=4) {
            let entry = if rng.bool() { variables[rng.usize(..3)] } else { &members[rng.usize(..states)] };
            row[rng.usize(..=neighbours)] = entry.into();
        }
        let variable = row.iter().find(|entry| variables.contains(&entry.as_str())).filter(|_| rng.bool());
        text += &format!("{},{}\n", row.join(","), variable.unwrap_or(&members[rng.usize(..states)]));
    }
    text
}

/// Returns a rule table in which a cell's next state depends only on its own state, and on whether exactly one
/// neighbour is in state 2 or 3. Engines run such a table by a faster method than a general one.
fn random_gated_table(rng: &mut Rng) -> String {
    let states = rng.usize(5..=7);
    let mut text = table_head(rng, states, "vonNeumann", "rotate4") + "var seen={2,3}\n";
    let unseen: Vec<String> = [0, 1].into_iter().chain(4..states).map(|state| state.to_string()).collect();
    for at in 0..4 {
        text += &format!("var u{at}={{{}}}\nvar a{at}={{seen,u{at}}}\n", unseen.join(","));
    }
    for state in 0..states {
        let otherwise = if state == 0 { 0 } else { rng.usize(..states) };
        text += &format!("{state},seen,u1,u2,u3,{}\n{state},a0,a1,a2,a3,{otherwise}\n", rng.usize(1..states));
    }
    text
}

pub fn random_tree(rng: &mut Rng, with_corners: bool) -> String {
    const WIDTH: usize = 4;
    let (states, neighbours) = (rng.usize(2..=6), if with_corners { 8 } else { 4 });
    let (name, nodes) = (rng.u32(..), WIDTH * neighbours + 1);
    let mut text =
        format!("@RULE Tree{name}\n@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={nodes}\n");
    for node in 0..nodes {
        let level = node / WIDTH + 1;
        let children = if level == 1 { 0..states } else { WIDTH * (level - 2)..WIDTH * (level - 1) };
        text += &level.to_string();
        for state in 0..states {
            // State 0 of each level's first node leads to the first node of the level below, and finally to state 0.
            // This keeps empty space empty.
            let is_empty = node % WIDTH == 0 && state == 0;
            text += &format!(" {}", if is_empty { children.start } else { rng.usize(children.clone()) });
        }
        text += "\n";
    }
    text
}

/// Returns a random rule string. Successive values of `family` give Life-like rules, B0 rules without and with S8,
/// hexagonal, von Neumann, Hensel and MAP rules.
pub fn random_rule(rng: &mut Rng, family: usize) -> String {
    let mut digits = |range: std::ops::RangeInclusive<u32>| {
        range.filter(|_| rng.u8(..5) < 2).map(|n| n.to_string()).collect::<String>()
    };
    match family % 7 {
        0 => format!("B3{}/S{}", digits(4..=8), digits(0..=8)),
        1 => format!("B0{}/S{}", digits(1..=8), digits(0..=7)),
        2 => format!("B0{}/S{}8", digits(1..=8), digits(0..=7)),
        3 => format!("B2{}/S{}H", digits(3..=6), digits(0..=6)),
        4 => format!("B{}2/S{}V", digits(0..=1), digits(0..=4)),
        5 => {
            let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];
            let mut list = |first: usize| -> String {
                let item =
                    |count: usize| (count, letters[count - 1].chars().filter(|_| rng.u8(..5) < 2).collect::<String>());
                (first..=7)
                    .map(item)
                    .filter(|(_, named)| !named.is_empty())
                    .map(|(count, named)| format!("{count}{}{named}", ["", "-"][count % 2]))
                    .collect()
            };
            format!("B{}/S{}", list(2), list(1))
        }
        _ => Rule::from_fn(|_| rng.u8(..5) < 2).to_string(),
    }
}

pub fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// Returns a rule file in which a lone cell in state 1 changes to `state`, which is also the rule's highest state.
pub fn drift(name: &str, state: u8) -> String {
    let settings = format!("n_states:{}\nneighborhood:vonNeumann\nsymmetries:none", u16::from(state) + 1);
    format!("@RULE {name}\n\nSome ``` words.\n@TABLE\n{settings}\n1,0,0,0,0,{state} # the one change\n")
}

pub const ONE_CELL: &str = "x = 1, y = 1, rule = Drift\nA!\n";
