//! Times Golly's QuickLife on the same cells.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use super::{Timing, workloads::Workload};
use crate::{Error, Result};

/// Such as "bgolly 3.3", if it is installed.
pub fn version() -> Option<String> {
    let output = Command::new("bgolly").stdin(Stdio::null()).output().ok()?;
    let banner = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Some(banner[banner.find("bgolly")?..].split_whitespace().take(2).collect::<Vec<_>>().join(" "))
}

/// The seconds that bgolly takes to reach a generation in one step, and the population there.
fn run(file: &Path, generations: u64) -> Result<(f64, Option<u64>)> {
    let started = Instant::now();
    let arguments = ["-i", &generations.max(1).to_string(), "-m", &generations.to_string()];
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
    workload.builder()?.build()?.save(&file)?;
    let ((loading, _), (total, population)) = (run(&file, 0)?, run(&file, workload.generations)?);
    Ok(Timing {
        generations: workload.generations,
        seconds: (total - loading).max(1e-6),
        is_right: population == Some(workload.population),
        detail: Some(format!("QuickLife, less {loading:.2} s of loading")),
    })
}
