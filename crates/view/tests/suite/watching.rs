//! Tests of the viewer's camera, its comparison with the reference engine, and its behaviour while the engine is busy.

use std::{sync::Arc, time::Instant};

use gigalife_sim::{
    Engine, Point, Simulation, block_on,
    picture::{Colouring, Frame, Style},
    sabotage::sabotage,
};
use gigalife_testing::*;
use gigalife_view::{
    host::NativeHost,
    viewer::{Action, Form, Request, Rescue, StartOptions, Tool, Viewer},
};

use crate::rig::*;

pub fn all() -> Vec<Trial> {
    trials![
        the_camera_is_exact_far_out,
        fit_fills_the_view,
        zoomed_out_pictures_follow_pans,
        a_screenshot_leaves_the_view_its_picture,
        a_fault_is_marked_in_a_small_universe,
        a_fault_is_marked_in_the_view_of_a_large_one,
        a_sound_engine_agrees_through_pans_and_edits[Need::Gpu],
        a_running_universe_moves_between_engines[Need::Gpu],
        checking_takes_auto_to_the_gpu_and_the_picture_follows[Need::Gpu],
        the_viewer_lives_while_the_runner_is_stuck,
        edits_during_a_load_are_kept_or_asked_about[Need::Program("mkfifo")],
        nothing_is_pictured_that_is_not_shown,
        quitting_waits_for_a_save_and_minds_later_edits,
        a_paste_waits_for_the_copy_before_it,
    ]
}

fn is_lit(frame: &Frame, [x, y]: [f64; 2]) -> bool {
    frame.pixels[y as usize * frame.width + x as usize] != colour_of_cell(false)
}

fn the_camera_is_exact_far_out() {
    let far = 1_000_000_000_000_000_000;
    let rig = &mut paused(Simulation::builder().cells([(far, -far), (far + 2, 1 - far)]));
    play(rig, [Action::Point(Some([123, 456]))]);
    let under_pointer = rig.view.camera.position_at([123, 456]);
    play(rig, [Action::ZoomAtPointer(1e-12), Action::Pinch(3.7), Action::ZoomAtPointer(1e30)]);
    assert_eq!((rig.view.camera.scale(), rig.view.camera.position_at([123, 456])), (64.0, under_pointer));
    play(rig, [Action::Fit]);
    let frame = rig.frame();
    let is_shown =
        |&(x, y): &(i64, i64)| is_lit(&frame, rig.view.camera.place_of(Point::new(x, y)).map(|corner| corner + 9.0));
    assert_eq!(
        cells_of(rect(far - 3, -far - 3, 8, 7)).filter(is_shown).collect::<CellSet>(),
        live(&rig.runner.universe)
    );
    play(rig, [Action::Zoom(-99), Action::Scroll(999, -999), Action::Centre]);
    assert!(rig.frame().pixels.iter().any(|&pixel| pixel != colour_of_cell(false) && pixel[0] > 35));
}

fn fit_fills_the_view() {
    let rig = &mut paused(Simulation::builder().torus(3333, 2777).soup(0.5, 1).engine(Engine::Cpu));
    play(rig, [Action::Resize([300, 200]), Action::FitGrid, Action::Resize([800, 600])]);
    let grid = rig.runner.universe.topology().grid().unwrap();
    let [top, bottom] = [grid.y(), grid.y() + 2777].map(|y| rig.view.camera.place_of(Point::new(0, y))[1]);
    assert!(top.abs() < 0.01 && (bottom - 600.0).abs() < 0.01, "{top} {bottom}");
}

/// A screenshot is requested after the camera has moved, but before the picture for the new view has been made. The
/// window must still get that picture.
fn a_screenshot_leaves_the_view_its_picture() {
    let [mut plain, mut saving] =
        [(); 2].map(|()| paused(Simulation::builder().torus(3333, 2777).soup(0.5, 1).engine(Engine::Cpu)));
    play(&mut plain, [Action::Pan([5000.0, 0.0])]);
    saving.act(Action::Pan([5000.0, 0.0]));
    saving.viewer.update(saving.now);
    play(&mut saving, [Action::Screenshot]);
    let message = &saving.message.as_ref().unwrap().text;
    std::fs::remove_file(message.strip_prefix("Saved ").unwrap().trim_end_matches('.')).unwrap();
    assert!(saving.frame().pixels == plain.frame().pixels);
}

/// When zoomed out, a pixel must be lit exactly when the square of cells that it covers has a live one, also where the
/// torus's edge cuts that square short.
fn zoomed_out_pictures_follow_pans() {
    let rig = &mut paused(Simulation::builder().torus(9001, 7003).soup(0.0002, 1).engine(Engine::Cpu));
    let cells = live(&rig.runner.universe);
    for action in [
        Action::Zoom(-4),
        Action::Pan([1100.0, 7.0]),
        Action::Pan([-13.0, 800.0]),
        Action::Zoom(-1),
        Action::Scroll(3, -2),
    ] {
        play(rig, [action]);
        let (camera, frame) = (rig.view.camera, rig.frame());
        let block = |(x, y): (i64, i64)| ((x + 4500) >> camera.level(), (y + 3501) >> camera.level());
        let blocks: CellSet = cells.iter().copied().map(block).collect();
        let mut lit = 0;
        for (x, y) in cells_of(rect(0, 0, 800, 600)).step_by(7) {
            let cell = camera.cell_at(camera.position_at([x, y])).unwrap();
            assert_eq!(is_lit(&frame, [x as f64, y as f64]), blocks.contains(&block((cell.x, cell.y))), "{x} {y}");
            lit += u32::from(blocks.contains(&block((cell.x, cell.y))));
        }
        assert!(lit > 100);
    }
}

/// Runs at `faster` speed settings above the default, with the engine's `cell` flipped at `generation`. The comparison
/// with the CPU reference must pause the universe at that generation.
fn finds_the_fault(rig: &mut Rig, faster: i32, generation: u64, cell: Point) {
    sabotage(&mut rig.runner.universe, generation, cell).unwrap();
    play(rig, [Action::ToggleComparing, Action::ChangeSpeed(faster), Action::ToggleRunning]);
    while rig.status.is_running {
        rig.now += std::time::Duration::from_millis(100);
        rig.turn();
        assert!(rig.runner.universe.generation() <= generation);
    }
    rig.settle();
    let tally = rig.status.comparison.clone().unwrap();
    assert_eq!((rig.status.generation, rig.status.is_running, tally.differing_cells), (generation, false, vec![cell]));
    assert!(rig.message.as_ref().unwrap().text.contains(&format!("generation {generation}, cell {cell}")));

    // The engine's half of the view and the reference's half must differ only in the flipped cell.
    let view = &rig.view;
    let [engine, reference] =
        [&view.layers, &view.reference_layers].map(|layers| Frame::of(layers, &view.camera, view.style));
    let pixels = cells_of(rect(0, 0, 400, 600)).zip(engine.pixels.iter().zip(&reference.pixels));
    let differing = pixels.filter(|(_, (a, b))| a != b).map(|((x, y), _)| view.camera.position_at([x, y]));
    assert_eq!(set(differing), [(cell.x, cell.y)].into());
}

fn a_fault_is_marked_in_a_small_universe() {
    let rig = &mut paused(Simulation::builder().torus(80, 60).soup(0.5, 1).engine(Engine::Cpu));
    finds_the_fault(rig, 0, 50, Point::new(3, -4));
    assert_eq!(rig.status.comparison.as_ref().unwrap().cells_checked, 50 * 80 * 60);
}

fn a_fault_is_marked_in_the_view_of_a_large_one() {
    let rig = &mut paused(Simulation::builder().torus(3000, 2000).soup(0.5, 1).engine(Engine::Cpu));
    play(rig, [Action::CentreOn(rect(1200, -700, 1, 1))]);
    // At top speed the engine steps many generations at a time. In a large universe the reference engine checks only
    // the region in view, whose trustworthy part shrinks by a cell each generation. So it must copy the region afresh
    // several times in these 120 generations.
    finds_the_fault(rig, 99, 120, Point::new(1210, -650));
}

fn a_sound_engine_agrees_through_pans_and_edits() {
    let builder = Simulation::builder().torus(1400, 1000).soup(0.5, 1).engine(Engine::Gpu);
    let rig = &mut paused(with_tweaks(builder, Tweaks::default()));
    play(rig, [Action::ToggleComparing]);
    let mut checked = 0;
    for action in [
        Action::Pan([2750.0, 1990.0]),
        Action::Zoom(-3),
        Action::Stamp("acorn"),
        Action::Press,
        Action::Reset,
        Action::Undo,
    ] {
        play(rig, [Action::Point(Some([9, 9])), action, Action::Release, Action::Stride, Action::Stride]);
        let tally = rig.status.comparison.clone().unwrap();
        assert!(
            tally.differing == 0 && tally.cells_checked > checked && rig.message.as_ref().is_none_or(|it| !it.is_error)
        );
        checked = tally.cells_checked;
    }
}

fn a_running_universe_moves_between_engines() {
    let soup = || Simulation::builder().torus(130, 70).soup(0.4, 5);
    let rig = &mut paused(with_tweaks(soup().engine(Engine::Cpu), Tweaks::default()));
    rig.act(Action::ToggleRunning);
    let mut expected = soup().engine(Engine::Reference).build().unwrap();
    for engine in [Engine::Gpu, Engine::Reference, Engine::Sparse] {
        play(rig, [Action::UseEngine(engine)]);
        rig.pass(300);
        let simulation = &rig.runner.universe;
        assert!(simulation.engine() == engine && simulation.generation() > expected.generation());
        expected.advance(simulation.generation() - expected.generation()).unwrap();
        assert_eq!(live(simulation), live(&expected));
    }
    play(rig, [Action::Reset]);
    assert_eq!(live(&rig.runner.universe), live(&soup().engine(Engine::Reference).build().unwrap()));
}

fn checking_takes_auto_to_the_gpu_and_the_picture_follows() {
    let soup = || Simulation::builder().torus(130, 70).soup(0.4, 5);
    let shown = |rig: &Rig| rig.universe.as_ref().map(|info| (info.engine, info.adapter.is_some())).unwrap();
    for check in [vec![Action::Check], vec![Action::ToggleComparing, Action::Step, Action::ToggleComparing]] {
        let [auto, on_cpu] = &mut [soup(), soup().engine(Engine::Cpu)].map(paused);
        play(auto, [Action::Step]);
        assert_eq!(shown(auto), (Engine::Cpu, false));
        check.into_iter().for_each(|action| play(auto, [action]));
        assert_eq!(shown(auto), (Engine::Gpu, true));
        (0..auto.runner.universe.generation()).for_each(|_| play(on_cpu, [Action::Step]));
        assert!(auto.frame().pixels == on_cpu.frame().pixels);
    }
}

/// The viewer must take input while the universe is still loading. The universe's task has its own thread here, as it
/// does in the real window.
fn the_viewer_lives_while_the_runner_is_stuck() {
    let (release, held) = std::sync::mpsc::channel();
    let load = async move || {
        held.recv().unwrap();
        Ok((builtin("glider").build_universe().await?, StartOptions { is_paused: true, ..StartOptions::default() }))
    };
    let rescue = Rescue { folders: Vec::new(), report: drop };
    let mut viewer = Viewer::start(NativeHost::new(|| {}), Style::default(), rescue, load);
    for action in [Action::Resize([80, 60]), Action::Step, Action::Step, Action::SelectAll, Action::Copy] {
        viewer.act(action);
        viewer.update(Instant::now());
    }
    assert_eq!(viewer.activity(Instant::now()), Some("Loading"));
    release.send(()).unwrap();
    eventually("the steps", || {
        viewer.update(Instant::now());
        viewer
            .view
            .layers
            .detail
            .as_ref()
            .map(drop)
            .filter(|()| viewer.summary().starts_with("generation 2 | population 5"))
    });
    assert!(matches!(viewer.requests[..], [Request::SetClipboard(_)]));
}

fn edits_during_a_load_are_kept_or_asked_about() {
    let (sandbox, rig) = (Sandbox::new(), &mut paused(builtin("block")));
    assert!(sandbox.program("mkfifo", "slow.rle").status().unwrap().success());
    let draw = |rig: &mut Rig, cell| {
        [Action::UseTool(Tool::Draw), point_at(rig, cell), Action::Press, Action::Release]
            .into_iter()
            .for_each(|it| rig.act(it));
        // The viewer must show the drawn cell at once, before the universe has been edited.
        assert!(rig.editor.pending_cells.len() == 1 && rig.has_unsaved_edits());
    };
    rig.act(Action::Open(sandbox.path("slow.rle")));
    draw(rig, (5, 5));
    rig.pass(50);
    assert_eq!((rig.activity(rig.now), rig.status.population), (Some("Loading slow.rle"), Some(5)));
    assert!(rig.editor.pending_cells.is_empty());
    std::fs::write(sandbox.path("slow.rle"), "3o!").unwrap();
    rig.settle();
    assert_eq!((rig.question.clone(), rig.status.population), (Some(Action::FinishLoading), Some(5)));
    play(rig, [Action::Discard]);
    assert_eq!(rig.status.population, Some(3));

    let form = Form { rule: "highlife".into(), ..rig.universe.as_ref().unwrap().form.clone() };
    rig.act(Action::Apply(form));
    draw(rig, (5, 5));
    rig.settle();
    assert_eq!((rig.universe.as_ref().unwrap().rule_field.as_str(), rig.status.population), ("B36/S23", Some(4)));
}

/// If the viewer draws no frames, as in a hidden window, the universe must keep running but stop making pictures.
fn nothing_is_pictured_that_is_not_shown() {
    let rig = &mut Rig::new(builtin("glider"), Colouring::Heat, StartOptions::default());
    rig.pass(100);
    let mut pictures: Vec<_> = rig.view.layers.detail.iter().cloned().collect();
    for _ in 0..200 {
        rig.now += std::time::Duration::from_millis(10);
        block_on(rig.runner.tick(rig.now));
        rig.viewer.update(rig.now);
        pictures.extend(rig.view.layers.detail.clone());
    }
    pictures.dedup_by(|a, b| Arc::ptr_eq(a, b));
    assert!(pictures.len() <= 2 && rig.status.generation > 45, "{} {}", pictures.len(), rig.status.generation);
}

/// Queues all the actions before any is carried out, as happens when the engine is busy, and then lets them run.
fn at_once(rig: &mut Rig, actions: impl IntoIterator<Item = Action>) {
    actions.into_iter().for_each(|action| rig.act(action));
    assert!(rig.requests.is_empty());
    rig.settle();
}

fn quitting_waits_for_a_save_and_minds_later_edits() {
    let (sandbox, rig) = (Sandbox::new(), &mut paused(builtin("block")));
    at_once(rig, [Action::Save(sandbox.path("no/a.rle")), Action::Quit]);
    assert!(rig.requests.is_empty() && rig.message.as_ref().unwrap().is_error);
    at_once(rig, [Action::Save(sandbox.path("a.rle")), Action::SelectAll, Action::Clear, Action::Quit]);
    assert!(rig.requests.is_empty() && rig.question == Some(Action::Quit));
    at_once(rig, [Action::Cancel, Action::Save(sandbox.path("a.rle")), Action::Quit]);
    assert_eq!(rig.requests, [Request::Quit]);
}

fn a_paste_waits_for_the_copy_before_it() {
    let rig = &mut paused(builtin("block"));
    at_once(rig, [Action::SelectAll, Action::Copy, Action::AskToPaste]);
    assert!(matches!(rig.requests[..], [Request::SetClipboard(_), Request::PasteClipboard]));
}
