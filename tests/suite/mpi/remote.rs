//! Tests of `--remote` with `mpirun` as its command.

use gigalife_testing::*;

use super::{KILL, MPI, OPTIONS};
use crate::{
    desktop::{Desktop, XDOTOOL, XVFB},
    remote::{assert_kept, draw_and_step, remote_window},
    screen::pixels_are_cells,
};

pub fn all() -> Vec<Trial> {
    trials![
        the_window_shows_remote_ranks[Need::Gpu, MPI, XVFB, XDOTOOL],
        the_ranks_save_when_the_window_dies[Need::Gpu, MPI, XVFB, XDOTOOL, KILL],
    ]
}

fn on_ranks(arguments: &str) -> Desktop {
    Desktop::open_by(|sandbox| {
        let program = shlex::try_quote(env!("CARGO_BIN_EXE_gigalife")).unwrap();
        let mut command =
            remote_window(sandbox, &format!("echo $$ > launcher; exec mpirun {OPTIONS} -n 2 {program}"), arguments);
        command.env("OMPI_MCA_orte_tmpdir_base", sandbox.path("")).env("OMPI_MCA_btl", "self,vader");
        command
    })
}

fn the_window_shows_remote_ranks() {
    pixels_are_cells(on_ranks("--size 1400x1000 -g 5 --engine cpu --mpi"));
}

fn the_ranks_save_when_the_window_dies() {
    for is_window_killed in [false, true] {
        let mut desktop = on_ranks("--size 125x100 --soup 0 --paused --engine cpu");
        draw_and_step(&desktop);
        if is_window_killed {
            desktop.program.0.kill().unwrap();
            let is_kept = |name: &String| name.starts_with("gigalife-remote-");
            let name = eventually("the file", || desktop.sandbox.names().into_iter().find(is_kept));
            assert_eq!(load(&desktop.sandbox, &name, gigalife::Engine::Reference).population().unwrap(), 12);
        } else {
            desktop.output_of("kill", &format!("-USR1 {}", desktop.sandbox.read("launcher")));
            assert_kept(&mut desktop, 3, "stopped by signal");
        }
    }
}
