//! Measures free host memory, and refuses allocations that would not fit.

use std::sync::OnceLock;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};
use unit_prefix::NumberPrefix;

use crate::{Error, Message, Result};

/// The bytes that this process can still allocate within all its limits, or `None` if the system does not say.
pub fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    // On macOS, the "available" figure includes pages that other programs are using.
    let free = if cfg!(target_os = "macos") {
        system.total_memory().saturating_sub(system.used_memory())
    } else {
        system.available_memory()
    };
    [(free > 0).then_some(free), within_limits()].into_iter().flatten().min()
}

/// The bytes left under the limit of a container, a control group or `ulimit`, if there is such a limit.
fn within_limits() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    let _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let groups = [system.cgroup_limits(), system.process(own).and_then(Process::cgroup_limits)];
    let limiting = groups.into_iter().flatten().filter(|group| group.total_memory < system.total_memory());
    // A control group's page cache counts as used but can be reclaimed, so only resident memory is subtracted.
    limiting.map(|group| group.total_memory.saturating_sub(group.rss)).chain(within_rlimits()).min()
}

#[cfg(target_os = "linux")]
fn within_rlimits() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    // `/proc/self/statm` counts pages. Its first field is all mapped memory, and its sixth is data plus stacks.
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let used = |field: usize| sizes.split(' ').nth(field).and_then(|pages| pages.parse::<u64>().ok()).unwrap_or(0);
    let left = |(resource, field)| {
        Some(getrlimit(resource).current?.saturating_sub(used(field) * rustix::param::page_size() as u64))
    };
    [(Resource::As, 0), (Resource::Data, 5)].into_iter().filter_map(left).min()
}

/// macOS does not enforce `ulimit`'s memory limits, and Windows has no such limits.
#[cfg(not(target_os = "linux"))]
fn within_rlimits() -> Option<u64> {
    None
}

/// Whether memory counts against a limit as soon as it is reserved, as under `ulimit`, rather than when it is first
/// touched.
pub fn counts_reserved() -> bool {
    static COUNTS: OnceLock<bool> = OnceLock::new();
    *COUNTS.get_or_init(|| within_rlimits().is_some())
}

/// The memory that an engine may use: the amount asked for, or else half of the free memory. Under a hard limit such as
/// a container's, it is at most half of what the limit leaves, so that the result can still be saved.
pub fn budget(asked: Option<u64>) -> u64 {
    static HALVES: OnceLock<[Option<u64>; 2]> = OnceLock::new();
    let [of_free, of_limits] = *HALVES.get_or_init(|| [available(), within_limits()].map(|bytes| Some(bytes? / 2)));
    asked.or(of_free).unwrap_or(4 << 30).min(of_limits.unwrap_or(u64::MAX))
}

/// Fails if `bytes` exceeds the free memory. `what` names the allocation in the error message.
pub fn require(bytes: u128, what: impl Into<Message>) -> Result<()> {
    // Small requests are not checked, because querying the system costs more than the allocation.
    if bytes < (budget(None) / 8).min(64 << 20).into() {
        return Ok(());
    }
    require_within(bytes, available().unwrap_or(1 << 40), what)
}

/// Fails unless `bytes` can be allocated in addition to the most memory that an engine may take, which is its
/// [`budget`]. Under a hard limit, such as a container's, the engine may take half of the memory that is left, so
/// `bytes` must fit in the other half.
pub fn require_beside_engine(bytes: u128, what: &str) -> Result<()> {
    require_within(bytes, available().unwrap_or(1 << 40).min(budget(Some(u64::MAX))), what)
}

fn require_within(bytes: u128, free: u64, what: impl Into<Message>) -> Result<()> {
    if bytes > u128::from(free) {
        let (needed, free) = (describe(bytes), describe(free.into()));
        return Err(Error::limit(what.into() + format!(" needs {needed} of memory, and {free} is available")));
    }
    Ok(())
}

/// Allocates zeroed bytes, or fails if they exceed the free memory. Pages that are never touched cost nothing.
pub fn zeroed(bytes: u128, what: &str) -> Result<Vec<u8>> {
    require(bytes, what)?;
    let zeros = vec![0; bytes as usize];
    ask_for_large_pages(zeros.as_ptr(), zeros.len());
    Ok(zeros)
}

/// The error that an engine returns when it reaches its memory limit.
pub fn outgrown(limit: u64) -> Error {
    let mut error = Error::limit(format!("the pattern has outgrown the memory limit of {}", describe(limit.into())));
    error.is_outgrown = true;
    error
}

/// Allocates an empty vector for a table with random access, on huge pages if possible. With small pages, most reads
/// would also miss the TLB.
pub fn table_with_capacity<T>(capacity: usize) -> Vec<T> {
    let table = Vec::<T>::with_capacity(capacity);
    ask_for_large_pages(table.as_ptr().cast(), capacity * size_of::<T>());
    table
}

/// Asks for an allocation to be backed by huge pages, which many Linux systems provide only on request.
fn ask_for_large_pages(_start: *const u8, _bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        const LARGE_PAGE: usize = 2 << 20;
        let skipped = _start.align_offset(LARGE_PAGE);
        if let Some(length) = _bytes.checked_sub(skipped).filter(|&length| length >= LARGE_PAGE) {
            let first = _start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: `MADV_HUGEPAGE` does not change the contents of memory, whatever range it is given.
            unsafe { libc::madvise(first, length - length % LARGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
}

/// Prefetches an item into the CPU cache.
#[inline(always)]
pub fn prefetch<T>(_item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the prefetch instruction, and it is only a hint.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::from_ref(_item).cast());
    }
}

/// Formats a number of bytes with a binary unit, such as `1.5 GiB`.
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
