//! Reading and writing files.

mod dialects;
mod memory;
mod refusals;
mod round_trips;

use std::io::{Read, Write};

use fastrand::Rng;
use gigalife::{Engine, ErrorKind, Format, Pattern, Simulation};
use libtest_mimic::Trial;

use crate::{support::*, trials};

pub fn all() -> Vec<Trial> {
    [dialects::all(), memory::all(), refusals::all(), round_trips::all()].into_iter().flatten().collect()
}

const FORMATS: [Format; 5] = [Format::Rle, Format::Plaintext, Format::Life106, Format::Macrocell, Format::Pbm];
const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

pub fn written(pattern: &Pattern, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    pattern.write(&mut bytes, format).unwrap();
    bytes
}
