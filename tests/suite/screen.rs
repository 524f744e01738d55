//! The real window under Xvfb, and the terminal view under tmux.

use std::{
    io::{BufRead, BufReader},
    process::Child,
};

use gigalife::{Engine, Pattern, Simulation, internals::colour_of_cell};
use libtest_mimic::Trial;

use crate::{Need, support::*, trials};

const XVFB: Need = Need::Program("Xvfb");
const XDOTOOL: Need = Need::Program("xdotool");

pub fn all() -> Vec<Trial> {
    trials![
        the_pixels_are_the_cells[Need::Gpu, XVFB, XDOTOOL],
        a_drawn_glider_runs_and_is_copied[Need::Gpu, XVFB, XDOTOOL, Need::Program("xclip")],
        the_window_runs_on_under_a_file_dialog[Need::Gpu, XVFB, XDOTOOL],
        a_path_is_typed_where_there_is_no_dialog[Need::Gpu, XVFB, XDOTOOL],
        the_quit_key_works_while_typing[Need::Gpu, XVFB, XDOTOOL],
        the_window_survives_a_lost_device[Need::Gpu, XVFB, XDOTOOL],
        the_window_takes_the_next_adapter_that_can_present[Need::Vulkan, Need::Gl, XVFB, XDOTOOL],
        a_surface_that_stays_refused_is_reported[Need::Vulkan, XVFB, XDOTOOL],
        the_terminal_view[Need::Program("tmux")],
        a_terminal_may_claim_any_size[Need::Program("tmux")],
    ]
}

struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

const WIDTH: i64 = 1280;
const HEIGHT: i64 = 800;

/// gigalife on a screen of its own, with the panel hidden, so the middle of the screen is the camera's.
struct Desktop {
    program: Stopped,
    _server: Stopped,
    sandbox: Sandbox,
    display: String,
    window: String,
}

impl Desktop {
    fn open(arguments: &str, fault: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut server = Stopped(
            sandbox
                .program("Xvfb", &format!("-displayfd 1 -noreset -nolisten tcp -screen 0 {WIDTH}x{HEIGHT}x24 -fbdir ."))
                .spawn()
                .unwrap(),
        );
        let display =
            format!(":{}", BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap());
        let mut command = sandbox.command(arguments);
        command
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("GIGALIFE_INJECT", fault)
            // The only file dialog is one that a test puts in the sandbox.
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
            .env("PATH", sandbox.path(""))
            .stderr(std::fs::File::create(sandbox.path("errors")).unwrap());
        let mut desktop = Self {
            program: Stopped(command.spawn().unwrap()),
            _server: server,
            sandbox,
            display,
            window: String::new(),
        };
        desktop.window = eventually("the window", || {
            Some(desktop.xdotool("search --name gigalife..").trim().to_owned()).filter(|id| !id.is_empty())
        });
        desktop.xdotool(&format!("windowmove {0} 0 0 windowfocus --sync {0} mousemove 900 700 key p", desktop.window));
        desktop
    }

    fn output_of(&self, program: &str, arguments: &str) -> String {
        Outcome::from(self.sandbox.program(program, arguments).env("DISPLAY", &self.display).output().unwrap()).out
    }

    fn xdotool(&self, arguments: &str) -> String {
        self.output_of("xdotool", arguments)
    }

    #[track_caller]
    fn await_title(&self, text: &str) {
        eventually(text, || self.xdotool(&format!("getwindowname {}", self.window)).contains(text).then_some(()));
    }

    /// Waits until the screen passes a check, which gets the colour at any offset from the middle.
    #[track_caller]
    fn await_screen(&self, what: &str, check: impl Fn(&dyn Fn(i64, i64) -> [u8; 3]) -> bool) {
        eventually(what, || {
            let dump = std::fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
            let pixels = &dump[dump.len() - (4 * WIDTH * HEIGHT) as usize..];
            let colour = |x: i64, y: i64| {
                [2, 1, 0].map(|channel| pixels[4 * ((y + HEIGHT / 2) * WIDTH + x + WIDTH / 2) as usize + channel])
            };
            check(&colour).then_some(())
        });
    }

    /// With the corner of the cell `centre` in the middle of the screen, and cells of this many pixels.
    #[track_caller]
    fn await_cells(&self, expected: &Simulation, centre: (i64, i64), size: i64) {
        let (cells, grid) = (live(expected), expected.topology().grid().unwrap());
        let wrap = |at: i64, start: i64, side: u64| (at - start).rem_euclid(side as i64) + start;
        self.await_screen("the cells", |colour| {
            cells_of(rect(-600 / size, -380 / size, (1200 / size) as u64, (760 / size) as u64)).all(|(x, y)| {
                let cell = (wrap(centre.0 + x, grid.x(), grid.width()), wrap(centre.1 + y, grid.y(), grid.height()));
                // The middle of a cell is clear of grid lines, and of the line along the seam unless the cell is one pixel.
                let is_on_seam = size == 1 && (cell.0 == grid.x() || cell.1 == grid.y());
                is_on_seam || colour(x * size + size / 2, y * size + size / 2) == colour_of_cell(cells.contains(&cell))
            })
        });
    }

    fn await_exit(&mut self) {
        assert!(eventually("the exit", || self.program.0.try_wait().unwrap()).success());
    }
}

fn the_pixels_are_the_cells() {
    let mut desktop = Desktop::open("--size 1400x1000 -g 5", "");
    let mut expected = Simulation::builder().torus(1400, 1000).soup(0.5, 1).engine(Engine::Reference).build().unwrap();
    expected.advance(5).unwrap();
    desktop.await_title("gigalife | generation 5 |");
    desktop.await_cells(&expected, (0, 0), 4);

    desktop.xdotool("key space");
    expected.advance(1).unwrap();
    desktop.await_title(&format!(
        "generation 6 | population {},{:03} | paused",
        expected.population().unwrap() / 1000,
        expected.population().unwrap() % 1000
    ));
    desktop.xdotool("mousemove 700 500 mousedown 1 mousemove 300 420 mouseup 1");
    desktop.await_cells(&expected, (100, 20), 4);
    // winit takes both the press and the release of a simulated wheel for a notch.
    desktop.xdotool("mousemove 800 400 click 4");
    // The cell 40 to the right of the middle stays under the pointer.
    desktop.await_cells(&expected, (130, 20), 16);
    desktop.xdotool("key bracketleft bracketleft bracketleft bracketleft Right Right Down");
    desktop.await_cells(&expected, (450, 120), 1);

    desktop.xdotool("key f");
    let cells = live(&expected);
    desktop.await_screen("true density", |colour| {
        let mut shades = std::collections::BTreeMap::new();
        for (x, y) in cells_of(rect(-340, -240, 680, 480)) {
            let count = cells_of(rect(2 * x, 2 * y, 2, 2)).filter(|cell| cells.contains(cell)).count();
            if *shades.entry(count).or_insert(colour(x, y)) != colour(x, y) {
                return false;
            }
        }
        shades.values().is_sorted_by(|a, b| a < b)
            && shades[&0] == colour_of_cell(false)
            && shades[&4] == colour_of_cell(true)
    });

    desktop.xdotool(&format!(
        "windowsize {0} 400 300 windowunmap --sync {0} windowmap --sync {0} windowfocus --sync {0} key plus Return",
        desktop.window
    ));
    eventually("running", || {
        (!desktop.xdotool(&format!("getwindowname {}", desktop.window)).contains("generation 6 ")).then_some(())
    });
    desktop.xdotool("key Return");
    desktop.await_title("paused, 60 gen/s");
    desktop.xdotool("key ctrl+q");
    desktop.await_exit();
}

fn a_drawn_glider_runs_and_is_copied() {
    let desktop = Desktop::open("--size 64x40 --soup 0 -g 0", "");
    desktop.await_title("population 0 | paused");
    desktop.xdotool("key F2");
    desktop.await_screen("the panel gone", |colour| colour(-252, 4) == colour_of_cell(false));
    desktop.xdotool(
        "mousemove 652 404 click 1 mousemove 660 412 click 1 mousemove 644 420 mousedown 1 mousemove 660 420 mouseup 1",
    );
    desktop.await_title("population 5");
    desktop.xdotool("key space space");
    desktop.await_title("generation 2 ");
    desktop.xdotool("key F4 mousemove 600 380 mousedown 1 mousemove 760 520 mouseup 1 key ctrl+c");
    let copied = eventually("the clipboard", || {
        Some(desktop.output_of("xclip", "-o -selection clipboard")).filter(|text| !text.is_empty())
    });
    assert_eq!(copied, "x = 3, y = 3, rule = B3/S23\n2bo$obo$b2o!\n");
    desktop.xdotool("key ctrl+v mousemove 300 200 click 1 key F12");
    desktop.await_title("population 10");
    eventually("the screenshot", || desktop.sandbox.path("gigalife-2.png").exists().then_some(()));
    assert_eq!(copied.parse::<Pattern>().unwrap().population(), 5);
}

fn the_window_runs_on_under_a_file_dialog() {
    let desktop = Desktop::open("glider --size 64x40 -g 0", "");
    let script = "#!/bin/sh\necho >> shown\nwhile [ -f zenity ] && [ ! -f answered ]; do /bin/sleep 0.1; done\necho chosen.rle\n";
    std::fs::write(desktop.sandbox.path("zenity"), script).unwrap();
    desktop.output_of("chmod", "+x zenity");
    desktop.await_title("generation 0 | population 5 | paused");
    desktop.xdotool("key ctrl+s");
    eventually("the dialog", || desktop.sandbox.path("shown").exists().then_some(()));
    desktop.xdotool("key ctrl+s space space");
    desktop.await_title("generation 2 ");
    // No input follows, so the answer itself has to wake the window.
    std::fs::write(desktop.sandbox.path("answered"), "").unwrap();
    let saved = eventually("the file", || Simulation::builder().file(desktop.sandbox.path("chosen.rle")).build().ok());
    assert_eq!((saved.generation(), saved.population().unwrap()), (2, 5));
    assert_eq!(desktop.sandbox.read("shown"), "\n");
}

/// With the field for a path to save to, which dims the empty grid.
fn asking_for_a_path() -> Desktop {
    let desktop = Desktop::open("--size 64x40 --soup 0 -g 0", "");
    desktop.await_screen("the panel gone", |colour| colour(-252, 4) == colour_of_cell(false));
    desktop.xdotool("key ctrl+s");
    desktop.await_screen("the field", |colour| colour(-252, 4) != colour_of_cell(false));
    desktop
}

fn a_path_is_typed_where_there_is_no_dialog() {
    let desktop = asking_for_a_path();
    desktop.xdotool("key --delay 200 Shift_L a b Return");
    eventually("the file", || desktop.sandbox.path("ab.rle").exists().then_some(()));
}

fn the_quit_key_works_while_typing() {
    let mut desktop = asking_for_a_path();
    desktop.xdotool("key ctrl+q");
    desktop.await_exit();
}

fn shows_generation_40(desktop: &Desktop) {
    let mut expected = Simulation::builder().torus(1400, 1000).soup(0.5, 1).engine(Engine::Cpu).build().unwrap();
    expected.advance(40).unwrap();
    desktop.await_title("generation 40 |");
    desktop.xdotool("key Escape");
    desktop.await_cells(&expected, (0, 0), 4);
}

fn the_window_survives_a_lost_device() {
    for fault in ["lose:10", "lose-in-frame:10"] {
        shows_generation_40(&Desktop::open("--size 1400x1000 -g 40", fault));
    }
}

fn the_window_takes_the_next_adapter_that_can_present() {
    let desktop = Desktop::open("--size 1400x1000 -g 40", "refuse-surface:0");
    shows_generation_40(&desktop);
    let notes = desktop.sandbox.read("errors");
    assert!(notes.contains("Vulkan cannot draw in the window") && notes.contains("on Gl is used"), "{notes}");
}

fn a_surface_that_stays_refused_is_reported() {
    let mut desktop = Desktop::open("--size 64 --adapter vulkan", "refuse-surface:1");
    desktop.xdotool(&format!("windowsize {} 900 700", desktop.window));
    assert_eq!(eventually("the exit", || desktop.program.0.try_wait().unwrap()).code(), Some(3));
    assert!(desktop.sandbox.read("errors").contains("error: the GPU refused the window's surface"));
}

fn tmux_in(sandbox: &Sandbox, arguments: &str, last: &[&str]) -> String {
    let mut command = sandbox.program("tmux", &format!("-u -S socket -f /dev/null {arguments}"));
    Outcome::from(command.args(last).output().unwrap()).out
}

fn a_terminal_may_claim_any_size() {
    let sandbox = Sandbox::new();
    let program = env!("CARGO_BIN_EXE_gigalife");
    let script = format!("stty rows 65535 cols 65535; '{program}' glider -g 4 --terminal; echo ended $?; read line");
    tmux_in(&sandbox, "new-session -d -x 90 -y 20 timeout --foreground 300 sh -c", &[&script]);
    let screen = eventually("the view or its end", || {
        Some(tmux_in(&sandbox, "capture-pane -p", &[]))
            .filter(|screen| screen.contains("generation 4 | population 5") || screen.contains("ended"))
    });
    tmux_in(&sandbox, "kill-server", &[]);
    assert!(!screen.contains("ended"), "{screen}");
}

fn the_terminal_view() {
    let sandbox = Sandbox::new();
    let tmux = |arguments: &str, last: &[&str]| tmux_in(&sandbox, arguments, last);
    let await_text =
        |text: &str| eventually(text, || Some(tmux("capture-pane -p", &[])).filter(|screen| screen.contains(text)));
    let program = env!("CARGO_BIN_EXE_gigalife");
    // The second has no display, and so falls back on the terminal. `timeout` ends both if the test fails.
    let script = format!(
        "before=$(stty -g); '{program}' glider --size 8x6 --engine cpu -g 4 --terminal; echo first $?; '{program}' --size 999 --engine cpu -g 2; \
         echo second $?; [ $(stty -g) = $before ] && echo restored; read line"
    );
    tmux("new-session -d -x 90 -y 20 timeout --foreground 300 sh -c", &[&script]);
    assert!(
        await_text("generation 4 | population 5 | paused")
            .starts_with("........\n........\n........\n.....*..\n......*.\n....***.\n")
    );
    tmux("send-keys Space + h", &[]);
    await_text("generation 5 | population 5 | paused, 60 gen/s");
    await_text("Zoom out");
    tmux("send-keys q", &[]);
    assert!(await_text("generation 2 |").chars().filter(|c| ('\u{2801}'..='\u{28ff}').contains(c)).count() > 1000);
    tmux("send-keys C-c", &[]);
    let screen = await_text("restored");
    assert!(screen.contains("first 0") && screen.contains("no display") && screen.contains("second 130"), "{screen}");
    tmux("send-keys Enter", &[]);
}
