//! Golly's `bgolly` and its pattern collection, as an independent source of expected cells.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

pub const COLLECTION: &str = "/usr/share/golly/Patterns";

/// Runs a file on bgolly's HashLife, and returns the final population.
pub fn far_in_golly(sandbox: &Sandbox, file: &Path, generations: u64, output: &str) -> u128 {
    let mut command = sandbox.program("bgolly", &format!("-a HashLife -m {generations} {output}"));
    let text = Outcome::from(command.arg(file).output().unwrap()).out;
    let last = text.lines().rfind(|line| line.contains(": ")).unwrap();
    last.split([':', '(']).nth(1).unwrap().trim().replace(',', "").parse().unwrap()
}
