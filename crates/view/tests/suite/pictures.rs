//! Heat, age and contrast in pictures, checked on every engine against sums over the reference's cells.

use std::collections::HashMap;

use gigalife_sim::{
    Builder, Engine, Point, Simulation, block_on,
    picture::{Area, Camera, Colouring, Frame, Look, Observer, Pixels, Renderer, Shot, Style, Subject, Theme},
};
use gigalife_testing::*;
use gigalife_view::viewer::Action;

use crate::rig::*;

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        the_device_colours_as_the_host_does[Need::Gpu],
        heat_survives_a_change_of_engine[Need::Gpu],
        ages_count_generations,
        no_zoom_of_a_soup_is_flat,
        blinkers_are_ash_and_gliders_glow,
        one_glider_shows_in_an_empty_universe,
        the_contrast_changes_slowly,
        a_cell_gives_the_same_light_wherever_it_falls,
        live_cells_stand_out_from_trails_in_every_theme,
    ];
    let banded = Tweaks { longest_side: Some(512), ..Tweaks::default() };
    let subjects = [
        ("gpu", Engine::Gpu, Tweaks::default(), &[Need::Gpu][..]),
        ("gpu_in_bands", Engine::Gpu, banded, &[Need::Gpu]),
        ("gpu_on_gl", Engine::Gpu, Tweaks { on_gl: true, ..Tweaks::default() }, &[Need::Gl]),
        ("cpu", Engine::Cpu, Tweaks::default(), &[]),
        ("sparse", Engine::Sparse, Tweaks::default(), &[]),
        ("reference", Engine::Reference, Tweaks::default(), &[]),
    ];
    for (name, engine, tweaks, needs) in subjects {
        let builder = move || soup().engine(engine);
        let builder = move || if engine == Engine::Gpu { with_tweaks(builder(), tweaks) } else { builder() };
        all.push(trial(format!("pictures::heat_matches_its_plain_twin::{name}"), needs, move || {
            heat_matches(builder())
        }));
        let name = format!("pictures::a_picture_shows_the_density_of_every_block::{name}");
        all.push(trial(name, needs, move || density_matches(builder())));
    }
    all
}

const SIZE: [i64; 2] = [701, 603];

/// Returns a sparse soup, of which parts die out. That leaves some tiles empty, so the engines' skipping of them is
/// tested too.
fn soup() -> Builder {
    Simulation::builder().torus(SIZE[0] as u64, SIZE[1] as u64).soup(0.07, 3)
}

/// A series of views that pan, wrap round the torus, and zoom in and out. Each entry holds the generations to step, the
/// view's centre and its zoom level.
const TOUR: [(u64, (i64, i64), u32); 16] = [
    (1, (0, 0), 0),
    (1, (9, -7), 0),
    (0, (40, 0), 0),
    (6, (44, 3), 1),
    (2, (330, 280), 1),
    (6, (-345, -290), 1),
    (6, (-340, -295), 0),
    (0, (0, 0), 2),
    (6, (30, 0), 3),
    (6, (30, 0), 4),
    (12, (0, 0), 5),
    (6, (0, 0), 6),
    (6, (0, 0), 7),
    (6, (0, 0), 8),
    (6, (0, 0), 9),
    (6, (0, 0), 8),
];

const DETOUR: [(u64, (i64, i64), u32); 4] = [(0, (0, 0), 24), (2, (0, 0), 2), (2, (0, 0), 2), (0, (9, 0), 2)];

fn look_at(
    observer: &mut Observer,
    simulation: &Simulation,
    centre: (i64, i64),
    level: u32,
    colouring: Colouring,
) -> Area {
    let camera = Camera::placed(simulation.topology(), [90, 70], centre.into(), [0.0; 2], 1.3 / f64::from(1 << level));
    let area = Area::around(&camera).unwrap();
    block_on(observer.look(Subject::Universe(simulation), Look::at(simulation, area, colouring))).unwrap();
    area
}

/// Checks the heat (a fading record of recent change, used for colouring) of every part of the picture against the
/// formula in docs/viewer.md.
fn heat_matches(builder: Builder) {
    let (mut simulation, mut observer) = (builder.build().unwrap(), Observer::default());
    let mut reference = soup().engine(Engine::Reference).build().unwrap();
    let (mut heat, mut last_level, mut before) = (HashMap::<(i64, i64), f64>::new(), 0, CellSet::new());
    for (generations, centre, level) in TOUR {
        // Heat comes from the cells that changed over the engine's last batch of generations. The reference engine
        // steps one at a time, and the others take all of these few generations as one batch.
        let last_pass = if simulation.engine() == Engine::Reference { generations.min(1) } else { generations };
        reference.advance(generations - last_pass).unwrap();
        if generations > 0 {
            before = live(&reference);
        }
        reference.advance(last_pass).unwrap();
        simulation.advance(generations).unwrap();
        let (now, side) = (live(&reference), f64::from(1 << level));
        let root_shares = |cells: &CellSet| {
            let mut counts = HashMap::<(i64, i64), f64>::new();
            cells.iter().for_each(|(x, y)| {
                *counts.entry(((x + SIZE[0] / 2) >> level, (y + SIZE[1] / 2) >> level)).or_default() += 1.0
            });
            move |block| counts.get(&block).map_or(0.0, |count| count.sqrt() / side)
        };
        let (density, changed) = (root_shares(&now), root_shares(&(&now ^ &before)));
        let decay =
            if generations == 0 { 1.0 } else { 0.5f64.powf(generations as f64 / (7.0 * side)).clamp(0.8, 0.97) };
        let earlier = |(x, y): (i64, i64)| match i64::from(level) - last_level {
            0 => heat.get(&(x, y)),
            1 if generations > 0 => heat.get(&(2 * x, 2 * y)),
            -1 if generations > 0 => heat.get(&(x / 2, y / 2)),
            _ => None,
        };

        let area = look_at(&mut observer, &simulation, centre, level, Colouring::Heat);
        let mut next = HashMap::new();
        for ((x, y), found) in
            cells_of(rect(0, 0, area.size[0] as u64, area.size[1] as u64)).zip(block_on(observer.blocks()).unwrap())
        {
            let wrapped = |at: i64, axis: usize| (area.start[axis] + at) % (((SIZE[axis] - 1) >> level) + 1);
            let block = (wrapped(x, 0), wrapped(y, 1));
            let expected = [density(block), changed(block).max(decay * earlier(block).unwrap_or(&0.0))];
            assert!(
                (0..2).all(|at| (expected[at] - f64::from(found[at])).abs() < 2e-4),
                "{block:?} at level {level}: {found:?}, not {expected:?}"
            );
            next.insert(block, expected[1]);
        }
        assert!(next.len() == area.size[0] * area.size[1] && next.values().any(|&heat| heat > 0.0));
        (heat, last_level) = (next, level.into());
    }
}

/// Checks each pixel's brightness against the number of live cells that it covers. The picture is large enough to be
/// rendered in two parts, one above the other, and its last row and column of pixels reach past the grid.
fn density_matches(builder: Builder) {
    let (width, height) = (4201, 521);
    let simulation = builder.torus(width as u64, height as u64).build().unwrap();
    let cells = simulation.read_states(simulation.topology().extent()).unwrap();
    let picture = simulation.picture(None, Some(0.5)).unwrap();
    assert_eq!((picture.width, picture.height), (2101, 261));
    let mut counts = vec![0.0; picture.pixels.len()];
    for (at, &state) in cells.iter().enumerate() {
        counts[at / width / 2 * picture.width + at % width / 2] += f64::from(state);
    }
    for (at, (count, pixel)) in counts.into_iter().zip(picture.pixels).enumerate() {
        let strength = if count == 0.0 { 0.0 } else { 0.25 + 0.75 * f64::sqrt(count / 4.0) };
        let red = 14.0 + (226.0 - 14.0) * strength;
        assert!((f64::from(pixel[0]) - red).abs() < 1.5, "pixel {at} is {pixel:?} for {count} cells");
    }
}

fn the_device_colours_as_the_host_does() {
    // Also try a lone acorn, which leaves most tiles empty. Zoomed far out, it fills so little of a pixel that its
    // brightness is clamped to the minimum.
    let acorn = || {
        let cells = live(&builtin("acorn").build().unwrap()).into_iter().map(|(x, y)| (x + 330, y + 270));
        soup().cells(cells)
    };
    let universes = Colouring::ALL.map(|colouring| (colouring, soup as fn() -> Builder));
    for (colouring, universe) in universes.into_iter().chain([(Colouring::Heat, acorn as fn() -> Builder)]) {
        let builders = [with_tweaks(universe().engine(Engine::Gpu), Tweaks::default()), universe().engine(Engine::Cpu)];
        let mut both = builders.map(|builder| (builder.build().unwrap(), Observer::default()));
        for (generations, centre, level) in [(0, (0, 0), 0)].into_iter().chain(TOUR).chain(DETOUR) {
            let [device, host] = both.each_mut().map(|(simulation, observer)| {
                simulation.advance(generations).unwrap();
                look_at(observer, simulation, centre, level, colouring);
                observer.adjust(0.1);
                let Pixels::Host(colours) = block_on(observer.picture(Theme::Dark, true)).unwrap().unwrap().pixels
                else {
                    panic!()
                };
                colours.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>()
            });
            // Rounding may make the GPU and the CPU pick neighbouring shades.
            let worst = device.iter().zip(&host).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            assert!(device.len() == host.len() && worst <= 8, "{colouring:?} at level {level} differs by {worst}");
        }
    }
}

/// Heat, the fading record of recent change that colours a picture, must not be lost when the engine changes. One
/// observer records it from the CPU engine throughout. The other switches to a GPU engine, to a second one, and back,
/// and must get the same values.
fn heat_survives_a_change_of_engine() {
    let mut simulations = [Engine::Cpu, Engine::Gpu, Engine::Gpu].map(|engine| soup().engine(engine).build().unwrap());
    let (mut steady, mut moving) = (Observer::default(), Observer::default());
    for watched in [0, 0, 1, 2, 0] {
        simulations.iter_mut().for_each(|simulation| simulation.advance(1).unwrap());
        look_at(&mut steady, &simulations[0], (0, 0), 0, Colouring::Heat);
        look_at(&mut moving, &simulations[watched], (0, 0), 0, Colouring::Heat);
        let [expected, found] = [&steady, &moving].map(|observer| block_on(observer.blocks()).unwrap());
        assert!(expected.iter().zip(&found).all(|(a, b)| (a[1] - b[1]).abs() < 1e-3) && expected.len() == found.len());
    }
}

fn ages_count_generations() {
    // The cells are a block, and a blinker whose ends are born again every second generation.
    let cells = [(0, 0), (1, 0), (0, 1), (1, 1), (9, 0), (10, 0), (11, 0)];
    let (mut simulation, mut observer) = (Simulation::builder().cells(cells).build().unwrap(), Observer::default());
    let area = look_at(&mut observer, &simulation, (0, 0), 0, Colouring::Age);
    for _ in 0..100 {
        simulation.advance(1).unwrap();
        look_at(&mut observer, &simulation, (0, 0), 0, Colouring::Age);
    }
    let blocks = block_on(observer.blocks()).unwrap();
    let age = |(x, y): (i64, i64)| {
        let [_, memory] = blocks[((y - area.start[1]) * area.size[0] as i64 + x - area.start[0]) as usize];
        ((12.0 * memory).exp2() - 2.0).round()
    };
    assert_eq!(cells.map(age), [100.0, 100.0, 100.0, 100.0, 0.0, 100.0, 0.0]);
}

fn lightness(colour: &[u8; 3]) -> f64 {
    0.3 * f64::from(colour[0]) + 0.59 * f64::from(colour[1]) + 0.11 * f64::from(colour[2])
}

fn frame_of(simulation: &Simulation, colouring: Colouring, theme: Theme, scale: f64) -> Frame {
    let shot = Shot { cell: Point::new(0, 0), offset: [0.0; 2], scale };
    block_on(Renderer::new(colouring, theme, [120, 120]).frame(simulation, shot, 0.0)).unwrap()
}

/// Returns the widest range of any colour channel, ignoring the highest and lowest 1% of the pixels.
fn spread(frame: &Frame) -> u8 {
    let range = |channel: usize| {
        let mut values: Vec<u8> = frame.pixels.iter().map(|pixel| pixel[channel]).collect();
        values.sort();
        values[values.len() * 99 / 100] - values[values.len() / 100]
    };
    range(0).max(range(1)).max(range(2))
}

fn no_zoom_of_a_soup_is_flat() {
    let mut simulation = Simulation::builder().torus(4096, 4096).soup(0.5, 1).engine(Engine::Cpu).build().unwrap();
    for generations in [24, 96, 2880] {
        simulation.advance(generations).unwrap();
        for scale in [1.0, 0.3, 0.1, 1.0 / 32.0] {
            for (colouring, theme) in
                [(Colouring::Heat, Theme::Dark), (Colouring::Heat, Theme::Light), (Colouring::Age, Theme::Dark)]
            {
                let spread = spread(&frame_of(&simulation, colouring, theme, scale));
                assert!(
                    spread > 100,
                    "{colouring:?} {theme:?} at {scale} and generation {}: {spread}",
                    simulation.generation()
                );
            }
        }
    }
    assert!(spread(&frame_of(&simulation, Colouring::Plain, Theme::Dark, 1.0 / 32.0)) < 50);
}

fn is_warm(pixel: &[u8; 3]) -> bool {
    pixel[0] > 200 && pixel[0] > pixel[2]
}

fn blinkers_are_ash_and_gliders_glow() {
    for (name, glows) in [("blinker", false), ("pulsar", false), ("glider", true)] {
        let mut rig = paused(builtin(name));
        let actions = [Action::Colour(Colouring::Heat), Action::Zoom(-6), Action::GoTo(31)];
        play(&mut rig, actions);
        assert_eq!(rig.frame().pixels.iter().any(is_warm), glows, "{name}");
    }
}

fn one_glider_shows_in_an_empty_universe() {
    let mut simulation = builtin("glider").build().unwrap();
    for generations in [0, 24] {
        simulation.advance(generations).unwrap();
        for (theme, colouring, scale) in
            Theme::ALL.into_iter().flat_map(|theme| [(theme, Colouring::Heat, 1e-3), (theme, Colouring::Age, 1e-9)])
        {
            let frame = frame_of(&simulation, colouring, theme, scale);
            let contrast = frame
                .pixels
                .iter()
                .map(|pixel| (lightness(pixel) - lightness(&frame.pixels[0])).abs())
                .fold(0.0, f64::max);
            assert!(contrast > 70.0, "{theme:?} {colouring:?} after {generations}: {contrast}");
        }
    }
}

/// When the camera jumps from empty space into a soup, the contrast must adapt over many frames.
fn the_contrast_changes_slowly() {
    let cells =
        Simulation::builder().torus(2400, 2400).soup(0.5, 1).engine(Engine::Cpu).build().unwrap().live_cells().unwrap();
    let mut simulation = Simulation::builder().cells(cells).build().unwrap();
    simulation.advance(24).unwrap();
    let mut renderer = Renderer::new(Colouring::Heat, Theme::Dark, [64, 64]);
    let mut mean = |x: i64| {
        let shot = Shot { cell: Point::new(x, 0), offset: [0.0; 2], scale: 1.0 / 16.0 };
        block_on(renderer.frame(&simulation, shot, 1.0 / 30.0)).unwrap().pixels.iter().map(lightness).sum::<f64>()
            / 4096.0
    };
    mean(1 << 20);
    let means: Vec<f64> = (0..150).map(|_| mean(0)).collect();
    assert!(means.windows(2).all(|pair| (0.0..12.0).contains(&(pair[0] - pair[1]))), "{means:?}");
    assert!(means[0] > means[149] + 50.0 && means[148] == means[149], "{means:?}");
}

fn a_cell_gives_the_same_light_wherever_it_falls() {
    let simulation = Simulation::builder().cells([(0, 0)]).build().unwrap();
    let dead = lightness(&Style::default().surroundings().dead);
    for scale in [7.3, 1.1, 0.37, 0.0123] {
        let light = |step: u32| {
            let shot = Shot {
                cell: Point::new(0, 0),
                offset: [0.13, 0.07].map(|pixels| pixels * f64::from(step) / scale),
                scale,
            };
            let frame =
                block_on(Renderer::new(Colouring::Plain, Theme::Dark, [32, 32]).frame(&simulation, shot, 0.0)).unwrap();
            frame.pixels.iter().map(|pixel| lightness(pixel) - dead).sum::<f64>()
        };
        assert!((1..12).all(|step| (light(step) / light(0) - 1.0).abs() < 0.04), "at {scale}");
    }
}

fn live_cells_stand_out_from_trails_in_every_theme() {
    for (theme, colouring) in
        Theme::ALL.into_iter().flat_map(|theme| [(theme, Colouring::Heat), (theme, Colouring::Age)])
    {
        let mut simulation = Simulation::builder().torus(64, 64).soup(0.4, 2).engine(Engine::Cpu).build().unwrap();
        let mut renderer = Renderer::new(colouring, theme, [64, 64]);
        let mut step = || {
            simulation.advance(1).unwrap();
            block_on(renderer.frame(&simulation, Shot::fitting(rect(-32, -32, 64, 64), [64, 64]), 0.03)).unwrap()
        };
        let frame = std::iter::repeat_with(&mut step).nth(200).unwrap();
        let (cells, mut colours) = (live(&simulation), [std::collections::BTreeSet::new(), Default::default()]);
        for (cell, pixel) in cells_of(rect(-32, -32, 64, 64)).zip(frame.pixels) {
            colours[usize::from(cells.contains(&cell))].insert(pixel);
        }
        let distance = |a: &[u8; 3], b: &[u8; 3]| (0..3).map(|at| a[at].abs_diff(b[at])).max().unwrap();
        let nearest =
            colours[0].iter().flat_map(|dead| colours[1].iter().map(|live| distance(dead, live))).min().unwrap();
        assert!(colours[0].len() > 10 && nearest >= 40, "{theme:?} {colouring:?}: {nearest}");
    }
}
