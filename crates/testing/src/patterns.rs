//! Shorthands for reading and writing patterns.

use std::path::Path;

use gigalife_core::Format;
use gigalife_sim::Pattern;

use crate::{
    cells::{CellSet, set},
    sandbox::{Outcome, Sandbox},
};

pub fn read(bytes: &[u8]) -> CellSet {
    set(Pattern::read(bytes).unwrap().cells())
}

#[track_caller]
pub fn assert_refused(bytes: &[u8], cause: &str) {
    let error = Pattern::read(bytes).unwrap_err().to_string();
    assert!(error.contains(cause), "not '{cause}': {error}");
}

pub fn pattern(rle: &str) -> Pattern {
    rle.parse().unwrap()
}

pub fn written(pattern: &Pattern, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    pattern.write(&mut bytes, format).unwrap();
    bytes
}

/// Runs a file in bgolly up to `generation`. Only HashLife's macrocell output keeps the pattern's position.
pub fn bgolly(file: &Path, generation: u64, algorithm: &str) -> Pattern {
    let sandbox = Sandbox::new();
    let output = if algorithm == "HashLife" { "out.mc" } else { "out.rle" };
    let arguments = format!("-q -q -a {algorithm} -s /usr/share/golly/Rules/ -i 1 -m {generation} -o {output}");
    let outcome: Outcome = sandbox.program("bgolly", &arguments).arg(file).output().unwrap().into();
    Pattern::open(sandbox.path(output)).unwrap_or_else(|error| panic!("{}: {error}: {}", file.display(), outcome.out))
}
