//! Caches the circuits of the most recently used rules, since a search for a circuit is slow.

use std::{num::NonZeroUsize, sync::LazyLock};

use lru::LruCache;
use parking_lot::Mutex;

use super::Table;

/// The cache is bounded, so that a sweep over many rules does not fill the memory.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(32).unwrap();

pub struct Cache<T>(LazyLock<Mutex<LruCache<Table, T>>>);

impl<T: Clone> Cache<T> {
    pub const fn new() -> Self {
        Self(LazyLock::new(|| Mutex::new(LruCache::new(CAPACITY))))
    }

    /// Returns the cached circuit, or searches for one. The search holds no lock, so other threads need not wait.
    pub fn get(&self, table: Table, search: impl FnOnce(Table) -> T) -> T {
        let known = self.0.lock().get(&table).cloned();
        known.unwrap_or_else(|| {
            let found = search(table);
            self.0.lock().put(table, found.clone());
            found
        })
    }
}
