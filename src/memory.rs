//! Host memory: how much there is, and refusing what would not fit.

use crate::{Error, Result};

/// Bytes that can still be allocated, within any container limit. `None` if the system does not say.
pub fn available() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    // A container's page cache counts as used but can be reclaimed, so only its resident set is taken off.
    let contained = system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    let free = system.available_memory().min(contained.unwrap_or(u64::MAX));
    (free > 0).then_some(free)
}

/// Refuses `what` if it needs more memory than is free.
pub fn require(bytes: u128, what: &str) -> Result<()> {
    // Asking the system costs more than a small allocation does.
    if bytes < 64 << 20 {
        return Ok(());
    }
    let free = available().unwrap_or(1 << 40);
    if bytes > u128::from(free) {
        let (needed, free) = (describe(bytes), describe(free.into()));
        return Err(Error::limit(format!("{what} needs {needed} of memory, and {free} is available")));
    }
    Ok(())
}

/// A number of bytes, as a person would write it.
pub fn describe(bytes: u128) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let unit = (bytes.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
    format!("{:.1} {}", bytes as f64 / (1u64 << (10 * unit)) as f64, UNITS[unit])
}
