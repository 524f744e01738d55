//! Commands must write the same outputs on MPI ranks as in a single process.

use gigalife_testing::*;

use super::{Jobs, MPI, outcome_of, results};
use crate::{
    desktop::{Desktop, XDOTOOL, XVFB},
    program::Program,
    screen::pixels_are_cells,
};

pub fn all() -> Vec<Trial> {
    trials![
        logs_and_files_are_the_same[Need::Gpu, MPI],
        pictures_are_the_same[Need::Gpu, MPI],
        a_video_is_the_same[MPI, Need::Program("ffmpeg")],
        cycles_are_the_same[Need::Gpu, MPI],
        a_census_is_the_same[MPI],
        verify_looks_at_every_seam[Need::Gpu, MPI],
        the_window_shows_all_the_ranks[Need::Gpu, MPI, XVFB, XDOTOOL],
    ]
}

/// Runs `command` in one process and on three ranks, and compares the files with each of the `endings`. Each `@` in the
/// command is replaced by a file name that differs between the two runs.
#[track_caller]
fn compare_files(engine: &str, command: &str, endings: &[&str]) {
    let sandbox = Sandbox::new();
    let alone = sandbox.run(&format!("{} --engine {engine}", command.replace('@', "alone"))).ok();
    let split = sandbox.run_on(3, &format!("{} --engine {engine}", command.replace('@', "split"))).ok();
    assert_eq!(alone.lines().count(), split.lines().count());
    for ending in endings {
        let [alone, split] = ["alone", "split"].map(|stem| sandbox.bytes(&format!("{stem}{ending}")));
        assert!(alone == split, "{ending} of {command} on {engine}");
    }
}

fn logs_and_files_are_the_same() {
    for engine in ["cpu", "gpu"] {
        let columns = "--log @.csv --log-columns population,births,deaths,density,bounds";
        let patch = format!("run --size 515x333 --soup-size 200 -g 100 --every 7 {columns} -o @.rle");
        compare_files(engine, &patch, &[".csv", ".rle"]);
        let states = "run --size 131x77 --rule /2/3 -g 20 --every 1 --log @.csv --region -50,-30,90,60 -o @.npy";
        compare_files(engine, states, &[".csv", ".npy"]);
    }
}

/// In these zoomed-out pictures, some pixels cover cells of two ranks.
fn pictures_are_the_same() {
    for engine in ["cpu", "gpu"] {
        compare_files(engine, "run --size 301x203 -g 30 -o @.png", &[".png"]);
        compare_files(engine, "run --size 1501x1003 -g 30 --scale 0.0625 --colours heat -o @.png", &[".png"]);
        compare_files(engine, "run --size 701x503 -g 9 --scale 0.25 --colours changes -o @.png", &[".png"]);
        compare_files(engine, "run --size 701x503 --rule /2/3 -g 9 --scale 0.5 -o @.png", &[".png"]);
    }
    compare_files("cpu", "run --size 200 -g 40 --every 8 --colours age -o @.gif", &[".gif"]);
}

fn a_video_is_the_same() {
    compare_files("cpu", "run --size 600 -g 24 --every 6 --frame 160x120 --colours heat -o @.mp4", &[".mp4"]);
}

fn cycles_are_the_same() {
    let sandbox = Sandbox::new();
    for engine in ["cpu", "gpu"] {
        let glider = sandbox.run_on(3, &format!("run glider --size 10 --until-stable --engine {engine} --json")).json();
        assert_eq!([&glider["period"], &glider["stable_from"]], [40, 0]);
        let soup = "run --size 151x97 --topology bounded --until-stable --every 100 --json";
        let expected = results(sandbox.run(&format!("{soup} --engine cpu")));
        assert_eq!(results(sandbox.run_on(2, &format!("{soup} --engine {engine}"))), expected);
    }
}

fn a_census_is_the_same() {
    let (sandbox, census) = (Sandbox::new(), "census --size 400x301 --engine cpu --json");
    let (alone, split) = (sandbox.run(census).json(), sandbox.run_on(3, census).json());
    assert!(alone["objects"].as_object().unwrap().len() > 5);
    assert_eq!(alone["objects"], split["objects"]);
}

/// A seam is a boundary between two ranks' rows. `verify` only samples windows of the larger grid, but must find the
/// fault injected at the origin, which lies on a seam.
fn verify_looks_at_every_seam() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run_on(3, "verify --size 301x203 --engine gpu --json").json()["complete"], true);
    assert_eq!(sandbox.run_on(2, "verify --size 301x203 -g 3 --json").json()["engine"], "gpu");
    assert_eq!(sandbox.run_on(2, "run --size 301x203 -g 3 --json").json()["engine"], "cpu");
    let sampled = "verify --size 128x327680 -g 3 --engine cpu --json";
    // `verify` places no random windows on an empty grid, so each seam adds exactly one 128×128 window to the count.
    let cells = |ranks| sandbox.run_on(ranks, &format!("{sampled} --soup 0")).json()["cells_checked"].as_u64().unwrap();
    assert_eq!(cells(5), cells(1) + 4 * 128 * 128);
    let [seamless, faulty] =
        [1, 2].map(|ranks| outcome_of(sandbox.job(ranks, sampled).env("GIGALIFE_INJECT", "flip:3")));
    assert_eq!([seamless.code, faulty.code], [Some(0), Some(1)], "{}", faulty.err);
    let difference = &faulty.json()["difference"];
    assert_eq!([&difference["generation"], &difference["x"], &difference["y"]], [3, 0, 0]);
}

fn the_window_shows_all_the_ranks() {
    pixels_are_cells(Desktop::open_by(|sandbox| sandbox.job(3, "--size 1400x1000 -g 5 --colours plain")));
}
