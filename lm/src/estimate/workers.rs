//! Sharing shards among threads that each keep large tables of their own.

use crate::Result;

/// Runs `work` on each item, on all threads, and keeps the results in order. Each thread makes
/// its state once, where rayon's `map_init` would make it for every split of the work.
pub(super) fn map_with_state<T: Send, S, R: Send>(
    items: Vec<T>,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let queue = std::sync::Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().ok()?.next();
    let done = rayon::broadcast(|_| {
        let mut state = state();
        std::iter::from_fn(next)
            .map(|(at, item)| Ok((at, work(&mut state, item)?)))
            .collect::<Result<Vec<_>>>()
    });
    let mut results: Vec<_> =
        done.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    results.sort_by_key(|(at, _)| *at);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
