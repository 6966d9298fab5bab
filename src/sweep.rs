//! Long jobs over many deals, on several threads, that the caller can watch and stop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(50);

/// Puts parts that finish in any order onto the end of a list, in order.
struct InOrder<'a, T> {
    results: &'a mut Vec<T>,
    next: usize,
    early: BTreeMap<usize, Vec<T>>,
}

impl<T> InOrder<'_, T> {
    fn add(&mut self, start: usize, part: Vec<T>) {
        self.early.insert(start, part);
        while let Some(part) = self.early.remove(&self.next) {
            self.next += part.len();
            self.results.extend(part);
        }
    }
}

/// Appends `work(state, i, stop)` to `results` for each `i` below `len`, in order. Each thread
/// has its own `new_state()`.
///
/// The calling thread only watches: every 50 ms it passes the number of finished items to
/// `watch`. An error from that makes `stop` return true, and is returned once the threads end.
/// The threads live for this call alone, so a later fork inherits none.
pub fn sweep<State, T: Send, E: From<std::io::Error>>(
    results: &mut Vec<T>,
    len: usize,
    threads: usize,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, usize, &mut dyn FnMut() -> bool) -> T + Sync,
    mut watch: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    let threads = threads.clamp(1, len.max(1));
    // Small parts keep all threads busy to the end, even when one deal takes far the longest.
    let part_size = (len / (64 * threads)).clamp(1, 32);
    let finished = Mutex::new(InOrder { results, next: 0, early: BTreeMap::new() });
    let (taken, done, stopped) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let take_parts = || {
        let mut state = new_state();
        let mut stop = || stopped.load(Relaxed);
        loop {
            let start = taken.fetch_add(part_size, Relaxed);
            if start >= len || stop() {
                return;
            }
            let indices =
                (start..len.min(start + part_size)).take_while(|_| !stopped.load(Relaxed));
            let part: Vec<T> = indices.map(|index| work(&mut state, index, &mut stop)).collect();
            done.fetch_add(part.len(), Relaxed);
            finished.lock().unwrap_or_else(PoisonError::into_inner).add(start, part);
        }
    };
    std::thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last thread drops its end.
        let (alive, all_ended) = channel::<()>();
        for thread in 0..threads {
            let (alive, take_parts) = (alive.clone(), &take_parts);
            let spawned = std::thread::Builder::new().spawn_scoped(scope, move || {
                take_parts();
                drop(alive);
            });
            match spawned {
                Ok(_) => {}
                Err(error) if thread == 0 => return Err(error.into()),
                Err(_) => break,
            }
        }
        drop(alive);
        while all_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            watch(done.load(Relaxed)).inspect_err(|_| stopped.store(true, Relaxed))?;
        }
        Ok(())
    })
}
