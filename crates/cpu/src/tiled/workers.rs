//! The engine's threads, which start only when there is enough work to share.

use std::{num::NonZero, sync::OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

pub struct Workers {
    count: usize,
    /// The thread pool, and the id of the process that started it, since a forked child inherits no threads. In such a
    /// child, or if the system refused the threads, the calling thread does the work.
    pool: OnceLock<Option<(ThreadPool, u32)>>,
}

impl Workers {
    /// Prepares `count` threads, or by default one for each core.
    pub fn new(count: Option<usize>) -> Self {
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        Self { count: count.unwrap_or_else(cores), pool: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn pool(&self, is_parallel: bool) -> Option<&ThreadPool> {
        let start = || Some((ThreadPoolBuilder::new().num_threads(self.count).build().ok()?, std::process::id()));
        let (pool, owner) = (is_parallel && self.count > 1).then(|| self.pool.get_or_init(start).as_ref())??;
        (*owner == std::process::id()).then_some(pool)
    }

    /// Runs `work` inside the pool, so that the pool's threads stay awake between its parallel sections.
    pub fn run_in_pool<T: Send>(&self, is_parallel: bool, work: impl FnOnce() -> T + Send) -> T {
        match self.pool(is_parallel) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    pub fn for_each<T: Send>(&self, is_parallel: bool, items: &mut [T], work: impl Fn(&mut T) + Sync + Send) {
        match self.pool(is_parallel) {
            Some(pool) => pool.install(|| items.par_iter_mut().with_max_len(4).for_each(work)),
            None => items.iter_mut().for_each(work),
        }
    }

    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
        match self.pool(items.len() >= 8) {
            Some(pool) => pool.install(|| items.par_iter().map(work).collect()),
            None => items.iter().map(work).collect(),
        }
    }
}
