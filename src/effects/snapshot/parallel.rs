//! This module spreads a list of similar jobs over the cores. A thread pool would add its start-up time to every hook.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// More threads than this only queue for the kernel's locks.
const MAX_THREADS: usize = 8;

/// Returns the results, in no order. Fewer than `worth_a_thread` items are worked through on this thread.
pub fn map<T: Send, R: Send>(items: Vec<T>, worth_a_thread: usize, job: impl Fn(T) -> R + Sync) -> Vec<R> {
    if items.len() < worth_a_thread {
        return items.into_iter().map(job).collect();
    }
    let items = Mutex::new(items.into_iter());
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let mut results = Vec::new();
        while let Some(item) = next() {
            results.push(job(item));
        }
        results
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let others: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let mut results = work();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
