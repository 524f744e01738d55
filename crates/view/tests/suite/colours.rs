//! How pictures and the viewer show multi-state rules and hexagonal grids.

use gigalife_sim::{
    Builder, Engine, Point, Rect, Simulation, Topology, block_on,
    picture::{Colouring, Frame, Renderer, Shot, Theme},
};
use gigalife_testing::{
    colours::{Colour, STAR_WARS, check_mix, is_near},
    *,
};
use gigalife_view::viewer::{Action, Form, Request, StartOptions, Tool, Transform};

use crate::rig::*;

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        a_lone_cell_shows_from_afar_on_every_theme,
        the_colouring_follows_the_rule_until_one_is_chosen,
        both_halves_of_a_comparison_have_the_states,
        the_pen_draws_erases_and_picks_states,
        moving_cells_keeps_their_states,
        states_that_a_rule_lacks_are_reduced,
        the_form_finds_rule_files_and_keeps_one_that_is_gone,
        six_neighbours_surround_a_hexagon,
        the_pointer_finds_the_hexagon_that_is_drawn,
        a_leaning_grid_is_fitted_whole,
        tubes_and_strips_are_shown_and_kept,
    ];
    for engine in [Engine::Reference, Engine::Cpu, Engine::Sparse, Engine::HashLife, Engine::Gpu] {
        let needs = if engine == Engine::Gpu { &[Need::Gpu][..] } else { &[] };
        all.push(trial(format!("colours::blocks_mix_as_light::{engine}"), needs, move || blocks_mix_as_light(engine)));
    }
    all
}

const PATCH: &str = "x = 3, y = 2, rule = 345/2/4\nABC$C.A!";

const PATCH_STATES: [u8; 6] = [1, 2, 3, 3, 0, 1];

fn under(rule: &str) -> Builder {
    Simulation::builder().rule(rule.parse().unwrap()).engine(Engine::Reference)
}

fn pixel_at(frame: &Frame, [x, y]: [f64; 2]) -> Colour {
    frame.pixels[y as usize * frame.width + x as usize]
}

fn blocks_mix_as_light(engine: Engine) {
    let topology = if engine == Engine::HashLife { Topology::UNBOUNDED } else { Topology::torus(128, 128).unwrap() };
    let mut simulation = under("345/2/4").topology(topology).engine(engine).build().unwrap();
    let mut rng = fastrand::Rng::with_seed(5);
    let states: Vec<u8> = (0..90 * 70).map(|_| rng.u8(..4)).collect();
    simulation.write_states(rect(-50, -30, 90, 70), &states).unwrap();
    simulation.advance(6).unwrap();
    for side in [128, 64, 16, 2] {
        let shot = Shot::fitting(rect(-64, -64, 128, 128), [side; 2]);
        let frame =
            block_on(Renderer::new(Colouring::Plain, Theme::Dark, [side; 2]).frame(&simulation, shot, 0.0)).unwrap();
        check_mix(&frame.pixels, &simulation);
    }
}

fn a_lone_cell_shows_from_afar_on_every_theme() {
    for state in 1..4 {
        let mut simulation = under("WireWorld").build().unwrap();
        simulation.set_state((5, 5), state).unwrap();
        for theme in Theme::ALL {
            let shot = Shot::fitting(rect(-1 << 20, -1 << 20, 1 << 21, 1 << 21), [8, 8]);
            let frame = block_on(Renderer::new(Colouring::Plain, theme, [8, 8]).frame(&simulation, shot, 0.0)).unwrap();
            let (cell, background) = (pixel_at(&frame, [4.0, 4.0]), frame.pixels[0]);
            assert!((0..3).any(|channel| cell[channel].abs_diff(background[channel]) > 24), "{state} on {theme:?}");
        }
    }
}

fn apply(rig: &mut Rig, rule: &str) {
    let form = Form { rule: rule.into(), ..rig.universe.as_ref().unwrap().form.clone() };
    play(rig, [Action::Apply(form), Action::Discard]);
}

fn the_colouring_follows_the_rule_until_one_is_chosen() {
    let opening = StartOptions { is_paused: true, ..StartOptions::default() };
    let mut rig = Rig::new(under("/2/3").torus(20, 20), Colouring::Heat, opening);
    rig.view.colouring_follows_rule = true;
    rig.settle();
    assert_eq!(rig.view.style.colouring, Colouring::Plain);
    apply(&mut rig, "B3/S23");
    assert_eq!(rig.view.style.colouring, Colouring::Heat);
    play(&mut rig, [Action::Colour(Colouring::Age)]);
    apply(&mut rig, "/2/3");
    assert_eq!(rig.view.style.colouring, Colouring::Age);
}

fn both_halves_of_a_comparison_have_the_states() {
    let mut rig = paused(under("345/2/4").torus(40, 40).soup(0.3, 2));
    play(&mut rig, [Action::ToggleComparing, Action::GoTo(5)]);
    let reference = |rig: &Rig| Frame::of(&rig.view.reference_layers, &rig.view.camera, rig.view.style);
    let dark = rig.frame();
    assert!(reference(&rig) == dark);
    assert!(STAR_WARS.iter().all(|&colour| dark.pixels.iter().any(|&pixel| is_near(pixel, colour))));
    // State colours are blended with the theme's background, so a change of theme must redraw both the engine's picture
    // and the reference's.
    play(&mut rig, [Action::ToggleTheme]);
    assert!(reference(&rig) == rig.frame() && !rig.frame().pixels.contains(&STAR_WARS[0]));
}

fn states_in(rig: &Rig, rect: Rect) -> Vec<u8> {
    block_on(rig.runner.universe.read_states(rect)).unwrap()
}

fn the_pen_draws_erases_and_picks_states() {
    let (mut rig, row) = (paused(under("WireWorld").torus(20, 20)), rect(0, 0, 6, 1));
    press(&mut rig, "3");
    drag(&mut rig, Tool::Draw, (0, 0), (5, 0));
    press(&mut rig, ",");
    drag(&mut rig, Tool::Draw, (1, 0), (2, 0));
    assert_eq!(states_in(&rig, row), [3, 2, 2, 3, 3, 3]);
    drag(&mut rig, Tool::Draw, (2, 0), (3, 0));
    assert_eq!(states_in(&rig, row), [3, 2, 0, 0, 3, 3]);
    drag(&mut rig, Tool::Pick, (5, 0), (5, 0));
    assert_eq!((rig.editor.state, rig.editor.tool), (3, Tool::Draw));
    press(&mut rig, "4");
    assert!(rig.editor.state == 3 && rig.message.as_ref().unwrap().text.contains("0 to 3"));
    play(&mut rig, [Action::Undo]);
    assert_eq!(states_in(&rig, row), [3, 2, 2, 3, 3, 3]);
    // Stepping back to generation 0 must restore the edits that were made at that generation.
    play(&mut rig, [Action::GoTo(3), Action::Reset]);
    assert_eq!(states_in(&rig, row), [3, 2, 2, 3, 3, 3]);
}

/// Pastes a 3×2 pattern so that its top-left cell lands on the origin.
fn paste_patch(rig: &mut Rig, text: &str) {
    let pointer = point_at(rig, (1, 1));
    play(rig, [Action::Paste(text.into()), pointer, Action::Press, Action::Release]);
}

fn moving_cells_keeps_their_states() {
    let (mut rig, patch) = (paused(under("345/2/4").torus(20, 20)), rect(0, 0, 3, 2));
    paste_patch(&mut rig, PATCH);
    assert_eq!(states_in(&rig, patch), PATCH_STATES);
    play(&mut rig, [Action::SelectAll, Action::Transform(Transform::Clockwise)]);
    assert_eq!(states_in(&rig, rect(0, 0, 2, 3)), [3, 1, 0, 2, 1, 3]);
    play(&mut rig, [Action::Undo, Action::SelectAll, Action::Cut]);
    assert_eq!(states_in(&rig, patch), [0; 6]);
    let Some(Request::SetClipboard(text)) = rig.requests.pop() else { panic!("nothing was copied") };
    let pointer = point_at(&rig, (1, 1));
    play(&mut rig, [Action::Paste(text), Action::Transform(Transform::FlipLeftRight), pointer, Action::Press]);
    assert_eq!(states_in(&rig, patch), [3, 2, 1, 1, 0, 3]);
    play(&mut rig, [Action::Undo, Action::Undo]);
    assert_eq!(states_in(&rig, patch), PATCH_STATES);
}

fn states_that_a_rule_lacks_are_reduced() {
    let cases = [
        ("345/2/4", "/2/3", [1, 2, 0, 0, 0, 1], "2 went to state 0"),
        ("WireWorld", "B3/S23", [1, 1, 1, 1, 0, 1], "3 went to state 1"),
        ("LifeHistory", "B3/S23", [1, 0, 1, 1, 0, 1], "1 went to state 0 and 2 went to state 1"),
        ("345/2/4", "LifeHistory", PATCH_STATES, ""),
        ("345/2/4", "2/2/25", PATCH_STATES, ""),
    ];
    for (from, to, expected, note) in cases {
        let mut rig = paused(under(from).torus(20, 20));
        paste_patch(&mut rig, &PATCH.replace("345/2/4", from));
        apply(&mut rig, to);
        assert_eq!(rig.runner.universe.rule(), to.parse().unwrap());
        assert_eq!(states_in(&rig, rect(0, 0, 3, 2)), expected, "{from} to {to}");
        assert!(rig.message.as_ref().map_or("", |message| &message.text).contains(note), "{:?}", rig.message);
        play(&mut rig, [Action::SelectAll, Action::Clear]);
        paste_patch(&mut rig, &PATCH.replace("345/2/4", from));
        assert_eq!(states_in(&rig, rect(0, 0, 3, 2)), expected, "pasted from {from} to {to}");
    }
}

fn the_form_finds_rule_files_and_keeps_one_that_is_gone() {
    let sandbox = Sandbox::new();
    let table =
        "@RULE Idle\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n3,3,3,3,3,1\n@COLORS\n3 10 200 90\n";
    std::fs::write(sandbox.path("Idle.rule"), table).unwrap();
    let mut rig = paused(under("B3/S23").torus(20, 20).rule_path(sandbox.path("")));
    apply(&mut rig, "Idle");
    paste_patch(&mut rig, &PATCH.replace("345/2/4", "Idle"));
    assert!(rig.frame().pixels.contains(&[10, 200, 90]));
    std::fs::remove_file(sandbox.path("Idle.rule")).unwrap();
    let form = Form { size: "30x30".into(), ..rig.universe.as_ref().unwrap().form.clone() };
    play(&mut rig, [Action::Apply(form)]);
    assert_eq!(rig.runner.universe.topology(), Topology::torus(30, 30).unwrap());
    assert_eq!(states_in(&rig, rect(0, 0, 3, 2)), PATCH_STATES);
    // Copied cells include their rule's table, so they can be pasted after the rule file is gone.
    play(&mut rig, [Action::SelectAll, Action::Cut]);
    let Some(Request::SetClipboard(text)) = rig.requests.pop() else { panic!("nothing was copied") };
    play(&mut rig, [Action::Paste(text)]);
    assert!(rig.editor.floating.is_some() && !rig.message.as_ref().unwrap().text.contains("made for"));
}

fn six_neighbours_surround_a_hexagon() {
    // Under B1/SH, a lone cell gives birth to exactly its six neighbours.
    let mut rig = paused(under("B1/SH").cells([(0, 0)]));
    play(&mut rig, [Action::Step]);
    let (camera, frame) = (rig.view.camera, rig.frame());
    let [x, y] = camera.middle_of(Point::new(0, 0));
    let is_lit = |cells: f64, degrees: i32| {
        let (distance, angle) = (cells * camera.scale() * 2.0 / 3f64.sqrt(), f64::from(degrees).to_radians());
        pixel_at(&frame, [x + distance * angle.cos(), y + distance * angle.sin()])[0] > 128
    };
    assert!(
        (0..360).step_by(5).all(|degrees| !is_lit(0.35, degrees) && is_lit(0.85, degrees) && !is_lit(1.7, degrees))
    );
    assert!((0..360).step_by(60).all(|degrees| is_lit(1.35, degrees) && !is_lit(1.35, degrees + 30)));
}

fn the_pointer_finds_the_hexagon_that_is_drawn() {
    let mut rig = paused(under("B2/S34H").torus(90, 70).soup(0.5, 3));
    play(&mut rig, [Action::Zoom(2), Action::Pan([517.0, 443.0]), Action::Pinch(1.17)]);
    let (camera, frame, mut sure) = (rig.view.camera, rig.frame(), 0);
    for pixel in (0..600).step_by(3).flat_map(|y| (0..800).step_by(3).map(move |x| [x, y])) {
        let is_alive =
            block_on(rig.runner.universe.is_alive(camera.cell_at(camera.position_at(pixel)).unwrap())).unwrap();
        // A pixel on the border between a live and a dead hexagon is grey, so a middling red is accepted for either
        // state.
        let red = pixel_at(&frame, pixel.map(|at| at as f64))[0];
        assert!(if is_alive { red > 110 } else { red < 130 }, "{pixel:?}");
        sure += usize::from(red == 226 || red == 14);
    }
    assert!(sure > 45_000, "{sure}");
}

fn a_leaning_grid_is_fitted_whole() {
    let mut rig = paused(under("B2/S34H").topology(Topology::bounded(60, 40).unwrap()));
    play(&mut rig, [Action::FitGrid]);
    let [left, right] = [(-30, 20), (30, -20)].map(|corner| rig.view.camera.place_of(corner.into())[0]);
    assert!(left.abs() < 1.0 && (right - 800.0).abs() < 1.0, "{left}, {right}");
}

fn tubes_and_strips_are_shown_and_kept() {
    for suffix in [":T0,20", ":P20,0"] {
        let topology: Topology = suffix.parse().unwrap();
        let mut rig = paused(under("345/2/4").topology(topology).pattern(PATCH.parse().unwrap()));
        let cell = block_on(rig.runner.universe.bounds()).unwrap().map(|live| Point::new(live.x(), live.y())).unwrap();
        let colour_of = |rig: &Rig, cell: Point| pixel_at(&rig.frame(), rig.view.camera.middle_of(cell));
        assert_eq!(colour_of(&rig, cell), STAR_WARS[1]);
        // One circumference away, a tube shows a dimmed copy of the cell, and a strip shows no grid at all.
        let beyond = if suffix == ":T0,20" { (cell.x, cell.y + 20) } else { (cell.x + 20, cell.y) };
        assert_eq!(colour_of(&rig, beyond.into()), if suffix == ":T0,20" { [98, 23, 28] } else { [30, 33, 40] });
        let map = rig.view.layers.backdrop.as_ref().unwrap().area.cells();
        assert_eq!(map.width().min(map.height()), 20);
        apply(&mut rig, "/2/3");
        assert_eq!((rig.runner.universe.topology(), rig.runner.universe.rule().states()), (topology, 3));
        play(&mut rig, [Action::Zoom(-60), Action::Pan([1e6, -1e6]), Action::Fit]);
        assert_eq!(colour_of(&rig, cell), STAR_WARS[1]);
    }
}
