//! Host memory: how much there is, and refusing what would not fit.

use unit_prefix::NumberPrefix;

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
    match NumberPrefix::binary(bytes as f64) {
        NumberPrefix::Standalone(bytes) => format!("{bytes:.1} bytes"),
        NumberPrefix::Prefixed(prefix, count) => format!("{count:.1} {prefix}B"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_described_in_powers_of_1024() {
        let sizes = [0, 1023, 1024, 1 << 20, 3 << 29, 1 << 40, 1 << 66];
        let expected = ["0.0 bytes", "1023.0 bytes", "1.0 KiB", "1.0 MiB", "1.5 GiB", "1.0 TiB", "64.0 EiB"];
        assert_eq!(sizes.map(describe), expected);
    }
}
