//! Caches the circuits of the most recently used rules, since a search for a circuit is slow.

use std::sync::{Mutex, PoisonError};

use super::Table;

/// The cache is bounded, so that a sweep over many rules does not fill the memory.
const CAPACITY: usize = 32;

/// The entries are in order of last use, the latest at the end.
pub struct Cache<T>(Mutex<Vec<(Table, T)>>);

impl<T: Clone> Cache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Returns the cached circuit, or searches for one. The search holds no lock, so other threads need not wait.
    pub fn get(&self, table: Table, search: impl FnOnce(Table) -> T) -> T {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries().iter().find(|entry| entry.0 == table).map(|entry| entry.1.clone());
        let found = known.unwrap_or_else(|| search(table));

        let mut entries = entries();
        entries.retain(|entry| entry.0 != table);
        if entries.len() == CAPACITY {
            entries.remove(0);
        }
        entries.push((table, found.clone()));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forgets_only_the_table_that_was_used_longest_ago() {
        let table = |number: usize| Table::from_fn(|index| index == number);
        let cache = Cache::new();
        for number in 0..CAPACITY {
            cache.get(table(number), |_| "old");
        }
        assert_eq!(cache.get(table(0), |_| "new"), "old");
        cache.get(table(CAPACITY), |_| "new");
        assert_eq!(cache.get(table(0), |_| "new"), "old");
        assert_eq!(cache.get(table(2), |_| "new"), "old");
        assert_eq!(cache.get(table(1), |_| "new"), "new");
    }
}
