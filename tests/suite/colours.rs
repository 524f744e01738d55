//! The colours of states in saved pictures, and the memory that frames take.

use gigalife::{Engine, Simulation};
use gigalife_sim::picture::{Colouring, Renderer};
use gigalife_testing::{colours::check_mix, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        saved_pictures_have_the_rules_colours,
        the_command_line_keeps_a_tube,
        frames_that_cannot_fit_are_refused_before_the_run[Need::Program("prlimit")],
        // The test needs GNU time. Only Linux has `prlimit`, so requiring that program rules out other kinds of `time`.
        frames_fit_in_the_memory_that_they_ask_for[Need::Program("time"), Need::Program("prlimit")],
    ]
}

fn saved_pictures_have_the_rules_colours() {
    let sandbox = Sandbox::new();
    let mut simulation =
        Simulation::builder().rule_named("345/2/4:T128,128").soup(0.3, 1).engine(Engine::Reference).build().unwrap();
    simulation.advance(9).unwrap();
    let run = "run --rule 345/2/4 --size 128x128 --soup 0.3 --seed 1 --engine reference --generations 9";
    let save = |options: &str| assert!(sandbox.command(&format!("{run} {options}")).output().unwrap().status.success());
    for scale in ["1", "0.25"] {
        save(&format!("--scale {scale} --output a.png"));
        let file = std::io::Cursor::new(std::fs::read(sandbox.path("a.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        check_mix(bytes.as_chunks().0, &simulation);
    }
    save("--scale 1 --output a.gif");
    let mut decoder = gif::Decoder::new(std::fs::File::open(sandbox.path("a.gif")).unwrap()).unwrap();
    let frame = decoder.read_next_frame().unwrap().unwrap();
    let table = frame.palette.as_ref().unwrap().as_chunks().0;
    check_mix(&frame.buffer.iter().map(|&index| table[usize::from(index)]).collect::<Vec<_>>(), &simulation);
}

fn run_within(sandbox: &Sandbox, bytes: u128, arguments: &str) -> Outcome {
    let mut command = sandbox.program("prlimit", &format!("--data={bytes}"));
    // The threads are limited to two, since each one's stack counts against the memory limit.
    command.env("RAYON_NUM_THREADS", "2").arg(env!("CARGO_BIN_EXE_gigalife"));
    command.args(arguments.split_whitespace()).output().unwrap().into()
}

/// The run would never finish, so the frame size has to be refused before the first step.
fn frames_that_cannot_fit_are_refused_before_the_run() {
    let sandbox = Sandbox::new();
    for colouring in Colouring::ALL.map(Colouring::name) {
        for output in ["a.png", "a.gif", "f%d.png"] {
            let run = format!("run glider --engine sparse -g 1e15 --frame 8192x8192 --colours {colouring} -o {output}");
            run_within(&sandbox, 150_000_000, &run).refused(2, "a frame of 8192x8192 pixels needs");
        }
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

/// Checks the estimate of a frame's memory against the measured peak, in the worst case: frames full of noise, zoomed
/// out so that each pixel covers several cells, and blending two zoom levels.
fn frames_fit_in_the_memory_that_they_ask_for() {
    let zoom = "--size 3200x2400 --engine cpu --threads 2 -g 2 --camera 0:0,0,0.5 --camera 1:0,0,1";
    for (look, output) in [("--colours heat", "a.gif"), ("--rule /2/3", "a.gif"), ("--colours age", "f%d.png")] {
        let rule = look.strip_prefix("--rule ").unwrap_or("Life").parse().unwrap();
        let peak_bytes = |frame: &str| {
            let (sandbox, run) = (Sandbox::new(), format!("run {zoom} {look} --frame {frame} -o {output}"));
            let mut command = sandbox.program("time", "-f %M -o peak");
            Outcome::from(command.arg(env!("CARGO_BIN_EXE_gigalife")).args(run.split(' ')).output().unwrap()).ok();
            1024 * sandbox.read("peak").trim().parse::<u128>().unwrap()
        };
        let (taken, asked) =
            (peak_bytes("1600x1200") - peak_bytes("8x8"), Renderer::bytes_needed([1600, 1200], None, rule));
        assert!((asked / 4..asked).contains(&taken), "{look} in {output} took {taken} bytes, and asked for {asked}");
    }
}

fn the_command_line_keeps_a_tube() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("tube.rle"), "x = 3, y = 2, rule = 345/2/4:T0,20\nABC$C.A!").unwrap();
    for arguments in ["tube.rle", "glider --rule 345/2/4:T0,20"] {
        let outcome = Outcome::from(sandbox.command(&format!("run {arguments} -g 1 --json")).output().unwrap());
        assert!(outcome.out.contains("345/2/4:T0,20"), "{arguments}: {}", outcome.out);
    }
}
