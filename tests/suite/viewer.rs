//! Actions replayed on the viewer with no window, against sets of cells and the reference.

use std::time::{Duration, Instant};

use gigalife::{
    Builder, Engine, Point, Simulation,
    internals::{self, Action, Fault, Form, Request, Tool, Transform, Tweaks, Viewer, keys},
};
use libtest_mimic::Trial;

use crate::{Need, support::*, trial, trials};

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        speed_follows_the_clock,
        time_travel,
        edits_return_with_their_generation,
        undo_and_new_edits_drop_what_lies_ahead,
        edits_that_lie_ahead_are_unsaved,
        a_check_stops_short_of_an_edit,
        failures_leave_the_universe_as_it_was,
        unsaved_edits_are_asked_about,
        the_camera_is_exact_far_out,
        zoomed_out_pictures_follow_pans,
        the_check_key_reports,
        a_lost_device_is_survived[Need::Gpu],
        the_docs_list_every_key,
    ];
    for (engine, needs) in [(Engine::Gpu, &[Need::Gpu][..]), (Engine::Cpu, &[]), (Engine::Sparse, &[])] {
        all.push(trial(format!("viewer::every_edit::{engine}"), needs, move || every_edit(engine)));
    }
    all
}

/// Paused, with its work done.
pub fn paused(builder: Builder) -> Viewer {
    let mut viewer = Viewer::new(builder.build().unwrap(), None).unwrap();
    play(&mut viewer, [Action::Resize([800, 600]), Action::ToggleRunning]);
    viewer
}

pub fn play(viewer: &mut Viewer, actions: impl IntoIterator<Item = Action>) {
    for action in actions {
        viewer.act(action);
        while !viewer.clock.is_running && viewer.tick(Instant::now()).is_some() {}
    }
}

fn point_at(viewer: &Viewer, (x, y): (i64, i64)) -> Action {
    Action::Point(Some(viewer.sight.camera.pixel_of(Point::new(x, y))))
}

fn drag(viewer: &mut Viewer, tool: Tool, from: (i64, i64), to: (i64, i64)) {
    let (from, to) = (point_at(viewer, from), point_at(viewer, to));
    play(viewer, [Action::UseTool(tool), from, Action::Press, to, Action::Release]);
}

fn stepped(viewer: &Viewer, cells: &CellSet, generations: u64) -> CellSet {
    let mut reference = Simulation::builder()
        .cells(cells.clone())
        .topology(viewer.simulation.topology())
        .engine(Engine::Reference)
        .build()
        .unwrap();
    reference.advance(generations).unwrap();
    live(&reference)
}

fn every_edit(engine: Engine) {
    let builder = Simulation::builder().engine(engine);
    let viewer = &mut paused(if engine == Engine::Sparse {
        builder
    } else {
        internals::tweaked(builder.torus(60, 40), Tweaks::default())
    });
    let mut states = vec![(0, CellSet::new(), CellSet::new())];
    let mut expect = |viewer: &Viewer, before: &CellSet, after: CellSet| {
        assert_eq!(live(&viewer.simulation), after, "edit {}", states.len());
        assert_eq!(viewer.figures(), (viewer.simulation.generation(), Some(after.len() as u64)));
        states.push((viewer.simulation.generation(), before.clone(), after.clone()));
        after
    };
    drag(viewer, Tool::Draw, (-10, 0), (10, 0));
    let mut cells = expect(viewer, &CellSet::new(), (-10..=10).map(|x| (x, 0)).collect());
    drag(viewer, Tool::Draw, (-3, -8), (1, -4));
    cells = expect(viewer, &cells, &cells | &(0..5).map(|i| (i - 3, i - 8)).collect());
    drag(viewer, Tool::Draw, (10, 0), (7, 0));
    cells = expect(viewer, &cells, &cells - &(7..=10).map(|x| (x, 0)).collect());

    play(viewer, [Action::GoTo(3)]);
    cells = stepped(viewer, &cells, 3);
    drag(viewer, Tool::Select, (-6, -3), (0, 1));
    type Motion = fn(i64, i64) -> (i64, i64);
    let turns: [(Transform, Motion); 4] = [
        (Transform::FlipLeftRight, |x, y| (-6 - x, y)),
        (Transform::FlipTopBottom, |x, y| (x, -2 - y)),
        (Transform::Clockwise, |x, y| (-4 - y, x + 2)),
        (Transform::Anticlockwise, |x, y| (y - 2, -4 - x)),
    ];
    for (turn, moved) in turns {
        let before = viewer.editor.selection.unwrap();
        play(viewer, [Action::Transform(turn)]);
        let after = viewer.editor.selection.unwrap();
        let place = |&(x, y): &(i64, i64)| {
            if before.contains((x, y)) { Some(moved(x, y)) } else { (!after.contains((x, y))).then_some((x, y)) }
        };
        cells = expect(viewer, &cells, cells.iter().filter_map(place).collect());
    }

    let selection = viewer.editor.selection.unwrap();
    let inside: CellSet = cells.iter().copied().filter(|&cell| selection.contains(cell)).collect();
    play(viewer, [Action::Cut]);
    cells = expect(viewer, &cells, &cells - &inside);
    let Some(Request::SetClipboard(text)) = viewer.requests.pop() else { panic!("nothing was copied") };
    assert_eq!(set(text.parse::<gigalife::Pattern>().unwrap().cells()), at_origin(&inside));

    // On the torus this lands across the corner.
    let corner = point_at(viewer, (29, 19));
    play(
        viewer,
        [
            Action::Paste("bo$2bo$3o!".into()),
            Action::Transform(Transform::FlipLeftRight),
            corner,
            Action::Press,
            Action::Release,
        ],
    );
    let wrap =
        |(x, y): (i64, i64)| if engine == Engine::Sparse { (x, y) } else { ((x + 30) % 60 - 30, (y + 20) % 40 - 20) };
    cells = expect(viewer, &cells, &cells | &[(29, 18), (28, 19), (28, 20), (29, 20), (30, 20)].map(wrap).into());

    play(viewer, [Action::Step, Action::RandomFill]);
    cells = stepped(viewer, &cells, 1);
    let filled: CellSet = live(&viewer.simulation).into_iter().filter(|&cell| selection.contains(cell)).collect();
    assert!((8..28).contains(&filled.len()));
    cells =
        expect(viewer, &cells, &cells.iter().copied().filter(|&cell| !selection.contains(cell)).collect() | &filled);
    play(viewer, [Action::SelectAll, Action::Clear]);
    expect(viewer, &cells, CellSet::new());

    play(viewer, [Action::GoTo(9)]);
    for (generation, before, _) in states[1..].iter().rev() {
        play(viewer, [Action::Undo]);
        assert_eq!((viewer.simulation.generation(), &live(&viewer.simulation)), (*generation, before));
    }
    for (generation, _, after) in &states[1..] {
        play(viewer, [Action::Redo]);
        assert_eq!((viewer.simulation.generation(), &live(&viewer.simulation)), (*generation, after));
    }
    play(viewer, [Action::Reset]);
    assert_eq!(live(&viewer.simulation), states[3].2);
}

fn speed_follows_the_clock() {
    let mut viewer = Viewer::new(builtin("glider").build().unwrap(), Some(500)).unwrap();
    let mut now = Instant::now();
    let mut pass = |viewer: &mut Viewer, milliseconds: u64| {
        for _ in 0..milliseconds {
            while viewer.tick(now) == Some(now) {}
            now += Duration::from_millis(1);
        }
        viewer.simulation.generation()
    };
    assert_eq!(pass(&mut viewer, 2010), 60);
    viewer.act(Action::ChangeSpeed(-99));
    assert_eq!(pass(&mut viewer, 3000), 63);
    viewer.act(Action::ChangeSpeed(99));
    assert_eq!(pass(&mut viewer, 1), 500);
    assert!(viewer.status().contains("generation 500 | population 5 | paused") && viewer.tick(now).is_none());
}

fn time_travel() {
    let soup =
        || Simulation::builder().torus(600, 600).rule("B34/S34".parse().unwrap()).soup(0.5, 9).engine(Engine::Cpu);
    let viewer = &mut paused(soup());
    for (action, generation) in [
        (Action::GoTo(30_000), 30_000),
        (Action::StepBack, 29_999),
        (Action::GoTo(77), 77),
        (Action::Stride, 107),
        (Action::Reset, 0),
        (Action::StepBack, 0),
    ] {
        play(viewer, [action]);
        let mut expected = soup().build().unwrap();
        expected.advance(generation).unwrap();
        assert_eq!(
            (viewer.simulation.generation(), viewer.simulation.census().unwrap()),
            (generation, expected.census().unwrap())
        );
    }
}

/// At generation 10, where a glider has just been pasted beside a block.
fn with_a_pasted_glider() -> Viewer {
    let mut viewer = paused(builtin("block").torus(60, 40).engine(Engine::Cpu));
    let place = point_at(&viewer, (10, 10));
    play(&mut viewer, [Action::GoTo(10), Action::Stamp("glider"), place, Action::Press, Action::Release]);
    viewer
}

/// The generation and the population after these actions.
fn after(viewer: &mut Viewer, actions: impl IntoIterator<Item = Action>) -> (u64, u64) {
    play(viewer, actions);
    (viewer.simulation.generation(), viewer.simulation.population().unwrap())
}

fn edits_return_with_their_generation() {
    let viewer = &mut with_a_pasted_glider();
    let pasted = live(&viewer.simulation);
    assert_eq!(after(viewer, [Action::StepBack]), (9, 4));
    assert_eq!(after(viewer, [Action::Step]), (10, 9));
    assert_eq!(live(&viewer.simulation), pasted);

    play(viewer, [Action::GoTo(14)]);
    drag(viewer, Tool::Draw, (-12, -9), (-10, -9));
    let expected = stepped(viewer, &live(&viewer.simulation), 16);
    for forward in [Action::GoTo(30), Action::Stride] {
        play(viewer, [Action::Reset, forward]);
        assert_eq!((viewer.simulation.generation(), &live(&viewer.simulation)), (30, &expected));
    }
    play(viewer, [Action::Reset, Action::ToggleRunning]);
    let mut now = Instant::now();
    while viewer.simulation.generation() < 30 {
        now += Duration::from_millis(10);
        viewer.tick(now);
    }
    assert_eq!((viewer.simulation.generation(), live(&viewer.simulation)), (30, expected));
}

fn undo_and_new_edits_drop_what_lies_ahead() {
    let viewer = &mut with_a_pasted_glider();
    assert_eq!(after(viewer, [Action::Reset, Action::Undo]), (10, 4));
    assert_eq!(after(viewer, [Action::StepBack, Action::GoTo(20)]), (20, 4));
    assert_eq!(after(viewer, [Action::Reset, Action::Redo]), (10, 9));
    play(viewer, [Action::GoTo(5)]);
    drag(viewer, Tool::Draw, (-12, -9), (-10, -9));
    assert_eq!(after(viewer, [Action::GoTo(20)]), (20, 7));
    assert!(!viewer.can_redo());
}

fn edits_that_lie_ahead_are_unsaved() {
    let (sandbox, viewer) = (Sandbox::new(), &mut with_a_pasted_glider());
    let highlife = Action::Apply(Form { rule: "highlife".into(), ..viewer.form.clone() });
    play(viewer, [Action::Reset, Action::Save(sandbox.path("early.rle")), highlife.clone()]);
    assert_eq!(viewer.question, Some(highlife));
    play(viewer, [Action::Cancel, Action::GoTo(10), Action::Save(sandbox.path("late.rle")), Action::Quit]);
    assert_eq!(viewer.requests, [Request::Quit]);
}

fn a_check_stops_short_of_an_edit() {
    let viewer = &mut with_a_pasted_glider();
    assert_eq!(after(viewer, [Action::Reset, Action::Check]), (9, 4));
    assert!(viewer.message.take().unwrap().text.contains("cells agree"));
    assert_eq!(after(viewer, [Action::Check]), (9, 4));
    assert!(viewer.message.take().unwrap().text.contains("step past"));
}

fn failures_leave_the_universe_as_it_was() {
    let (sandbox, viewer) =
        (Sandbox::new(), &mut paused(builtin("gosper-gun").topology(":P50,20".parse().unwrap()).engine(Engine::Cpu)));
    let (before, form) = (live(&viewer.simulation), viewer.form.clone());
    let edge = point_at(viewer, (24, 9));
    let failures = [
        (vec![Action::Open(sandbox.path("none.rle"))], "cannot read"),
        (vec![Action::Paste("hello".into())], "line 1"),
        (vec![Action::Paste("99o!".into())], "larger than"),
        (vec![Action::Stamp("pulsar"), edge, Action::Press], "off the grid"),
        (vec![Action::Cancel, Action::SelectAll, Action::Transform(Transform::Clockwise)], "off the grid"),
        (vec![Action::Save(sandbox.path("no/a.rle"))], "cannot write"),
        (vec![Action::Apply(Form { size: "9".into(), ..form.clone() })], "larger than"),
        (vec![Action::Soup(Form { size: "2000000000".into(), ..form.clone() })], "is available"),
        (vec![Action::Apply(Form { rule: "B9".into(), ..form.clone() })], "not 9"),
    ];
    for (actions, cause) in failures {
        play(viewer, actions);
        let shown = viewer
            .form_error
            .take()
            .unwrap_or_else(|| viewer.message.take().filter(|message| message.is_error).unwrap().text);
        assert!(shown.contains(cause) && live(&viewer.simulation) == before, "{shown}");
    }
    play(viewer, [Action::Apply(Form { rule: "highlife".into(), topology: String::new(), ..form })]);
    assert_eq!(
        (live(&viewer.simulation), viewer.form.rule.as_str(), viewer.simulation.engine()),
        (before, "B36/S23", Engine::Sparse)
    );
}

fn unsaved_edits_are_asked_about() {
    let (sandbox, viewer) = (Sandbox::new(), &mut paused(builtin("block")));
    drag(viewer, Tool::Draw, (5, 5), (5, 5));
    play(viewer, [Action::Quit, Action::Cancel, Action::OpenBuiltin("acorn")]);
    assert!(viewer.requests.is_empty() && viewer.question.is_some() && live(&viewer.simulation).len() == 5);
    play(viewer, [Action::Save(sandbox.path("mine"))]);
    assert_eq!(
        (gigalife::Pattern::open(sandbox.path("mine.rle")).unwrap().population(), live(&viewer.simulation).len()),
        (5, 7)
    );
    drag(viewer, Tool::Draw, (5, 5), (5, 5));
    play(viewer, [Action::Quit, Action::Discard]);
    assert_eq!(viewer.requests, [Request::Quit]);
}

fn the_camera_is_exact_far_out() {
    let far = 1_000_000_000_000;
    let viewer = &mut paused(Simulation::builder().cells([(far, -far), (far + 2, 1 - far)]));
    play(viewer, [Action::Point(Some([123, 456]))]);
    let under_pointer = viewer.sight.camera.position_at([123, 456]);
    play(viewer, [Action::ZoomAtPointer(-40), Action::ZoomAtPointer(99)]);
    assert_eq!((viewer.sight.camera.zoom(), viewer.sight.camera.position_at([123, 456])), (6, under_pointer));
    play(viewer, [Action::Fit]);
    let (units, image) = (viewer.sight.camera.units(), viewer.sight.image(&viewer.simulation).unwrap());
    let lit: CellSet =
        cells_of(units).zip(&image.pixels).filter(|&(_, &pixel)| pixel != 0).map(|(cell, _)| cell).collect();
    assert_eq!(lit, live(&viewer.simulation));
    play(viewer, [Action::Zoom(-99), Action::Scroll(999, -999), Action::Centre]);
    assert!(viewer.sight.image(&viewer.simulation).unwrap().pixels.iter().any(|&pixel| pixel != 0));
}

/// A pixel is lit just if its block holds a live cell, across the torus's seam and after partial updates.
fn zoomed_out_pictures_follow_pans() {
    let viewer = &mut paused(Simulation::builder().torus(9001, 7003).soup(0.0002, 1).engine(Engine::Cpu));
    let cells = live(&viewer.simulation);
    for action in [
        Action::Zoom(-4),
        Action::Pan([1100, 7]),
        Action::Pan([-13, 90]),
        Action::Zoom(-2),
        Action::Scroll(3, -2),
        Action::Zoom(-1),
    ] {
        play(viewer, [action]);
        let camera = viewer.sight.camera;
        let blocks: CellSet =
            cells.iter().map(|(x, y)| ((x + 4500) >> camera.level(), (y + 3501) >> camera.level())).collect();
        let ([width, height], image) = (camera.period().unwrap(), viewer.sight.image(&viewer.simulation).unwrap());
        assert!(
            cells_of(camera.units())
                .zip(&image.pixels)
                .all(|((x, y), &pixel)| (pixel != 0) == blocks.contains(&(x.rem_euclid(width), y.rem_euclid(height))))
        );
    }
}

fn the_check_key_reports() {
    let viewer = &mut paused(Simulation::builder().torus(80, 80).soup(0.5, 1).engine(Engine::Cpu));
    play(viewer, [Action::Check]);
    assert!(viewer.message.take().unwrap().text.contains("all 6,400 cells agree"));
    internals::sabotage(&mut viewer.simulation, 96, Point::new(3, 4)).unwrap();
    play(viewer, [Action::Check]);
    assert!(viewer.message.take().is_some_and(|message| message.is_error && message.text.contains("(3, 4)")));
}

fn a_lost_device_is_survived() {
    let builder = builtin("acorn").torus(128, 128).engine(Engine::Gpu);
    let viewer =
        &mut paused(internals::tweaked(builder, Tweaks { fault: Some((Fault::LostDevice, 20)), ..Tweaks::default() }));
    play(viewer, [Action::GoTo(20)]);
    drag(viewer, Tool::Draw, (-20, -20), (-18, -20));
    let edited = live(&viewer.simulation);
    play(viewer, [Action::Step]);
    viewer.recover(|| Ok(None)).unwrap();
    assert!(viewer.message.as_ref().unwrap().text.contains("continuing from the snapshot"));
    play(viewer, [Action::GoTo(30)]);
    assert_eq!(live(&viewer.simulation), stepped(viewer, &edited, 10));
}

fn the_docs_list_every_key() {
    let docs = include_str!("../../docs/viewer.md");
    for binding in keys::SECTIONS.iter().flat_map(|section| section.bindings) {
        let row = format!("| `{}` | {} |", binding.keys.join("` `"), binding.help);
        assert!(docs.contains(&row), "{row}");
        let (control, key) = binding.keys[0].strip_prefix("Ctrl+").map_or((false, binding.keys[0]), |key| (true, key));
        assert_eq!(
            keys::action_for(key.trim_start_matches("Shift+"), control, key.starts_with("Shift+"), false),
            Some(binding.action.clone())
        );
    }
}
