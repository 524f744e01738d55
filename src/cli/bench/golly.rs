//! Times Golly's `bgolly` on a benchmark's workload.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use gigalife_core::{Error, Result};

use super::{
    Timing,
    workloads::{Workload, in_collection},
};

/// Returns Golly's version, such as "bgolly 3.3", if it is installed.
pub fn version() -> Option<String> {
    let output = Command::new("bgolly").stdin(Stdio::null()).output().ok()?;
    let banner = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Some(banner[banner.find("bgolly")?..].split_whitespace().take(2).collect::<Vec<_>>().join(" "))
}

/// Returns the seconds that bgolly takes to reach a generation, and the population there.
fn run(file: &Path, workload: &Workload, generations: u64) -> Result<(f64, Option<u64>)> {
    let started = Instant::now();
    // With a step above 1, Golly's Larger than Life algorithm overshoots the generation that was asked for.
    let step = if workload.golly_algorithm == "Larger than Life" { 1 } else { generations.max(1) };
    // bgolly needs a slash at the end of the rules folder.
    let rules = in_collection("../Rules").map_or(String::new(), |folder| format!("{}/", folder.display()));
    let arguments = [
        "-a",
        workload.golly_algorithm,
        "-M",
        "4000",
        "-s",
        &rules,
        "-i",
        &step.to_string(),
        "-m",
        &generations.to_string(),
    ];
    let output = Command::new("bgolly").args(arguments).arg(file).stdin(Stdio::null()).output().map_err(Error::read)?;
    let population = String::from_utf8_lossy(&output.stdout)
        .rsplit(':')
        .next()
        .and_then(|count| count.trim().replace(',', "").parse().ok());
    Ok((started.elapsed().as_secs_f64(), population))
}

pub fn time(workload: &Workload) -> Result<Timing> {
    let folder = tempfile::tempdir().map_err(Error::write)?;
    let file = folder.path().join("start.rle");
    workload.builder()?.engine(gigalife_cpu::Engine::Sparse).build()?.save(&file)?;
    let ((loading, _), (total, population)) = (run(&file, workload, 0)?, run(&file, workload, workload.generations)?);
    Ok(Timing {
        generations: workload.generations,
        seconds: (total - loading).max(1e-6),
        is_right: population == Some(workload.population),
        detail: Some(format!("{}, less {loading:.2} s of loading", workload.golly_algorithm)),
    })
}
