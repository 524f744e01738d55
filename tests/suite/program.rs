//! Runs the `gigalife` program in a sandbox. Its arguments are given as one string, separated by spaces.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use gigalife_testing::{Outcome, Sandbox};

pub trait Program {
    fn command(&self, arguments: &str) -> Command;

    fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    fn run_with_input(&self, arguments: &str, input: &[u8]) -> Outcome {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl Program for Sandbox {
    fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_gigalife"), arguments)
    }
}
