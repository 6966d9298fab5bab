//! Long jobs over many deals, on several threads, that the caller can watch and stop.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::memory;

/// The threads to start when `asked` for some, or by default one for each core of this process.
///
/// Results never depend on threads, and more than two a core would only use up memory.
pub fn usable_threads(asked: Option<usize>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    asked.unwrap_or(cores).clamp(1, 2 * cores)
}

const TICK: Duration = Duration::from_millis(50);

/// Puts batches that finish in any order onto the end of a list, in order.
struct InOrder<'a, T> {
    results: &'a mut Vec<T>,
    next: usize,
    early: BTreeMap<usize, Vec<T>>,
}

impl<T> InOrder<'_, T> {
    fn add(&mut self, start: usize, batch: Vec<T>) {
        self.early.insert(start, batch);
        while let Some(batch) = self.early.remove(&self.next) {
            self.next += batch.len();
            self.results.extend(batch);
        }
    }
}

/// Appends `work(state, i, stop)` to `results` for each `i` below `len`, in order. Each thread
/// has its own `new_state()`.
///
/// The calling thread only watches: every 50 ms it passes the number of finished items to
/// `watch`. An error from that makes `stop` return true, and is returned once the threads end.
/// So is [`ErrorKind::OutOfMemory`], once the results have nearly filled the memory.
/// The threads live for this call alone, so a later fork inherits none.
pub fn map_in_order<State, T: Send, E: From<std::io::Error>>(
    results: &mut Vec<T>,
    len: usize,
    threads: usize,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, usize, &mut dyn FnMut() -> bool) -> T + Sync,
    mut watch: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    let threads = threads.clamp(1, len.max(1));
    // Small batches keep all threads busy to the end, even when one deal takes far the longest.
    let batch_size = (len / (64 * threads)).clamp(1, 32);
    let finished = Mutex::new(InOrder { results, next: 0, early: BTreeMap::new() });
    let (taken, done, stopped) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let is_full = AtomicBool::new(false);
    let take_batches = || {
        let mut state = new_state();
        let mut stop = || stopped.load(Relaxed);
        loop {
            let start = taken.fetch_add(batch_size, Relaxed);
            if start >= len || stop() {
                return;
            }
            let indices = start..len.min(start + batch_size);
            if indices.clone().try_for_each(memory::ensure_margin).is_err() {
                is_full.store(true, Relaxed);
                return stopped.store(true, Relaxed);
            }
            let indices = indices.take_while(|_| !stopped.load(Relaxed));
            let batch: Vec<T> = indices.map(|index| work(&mut state, index, &mut stop)).collect();
            done.fetch_add(batch.len(), Relaxed);
            finished.lock().unwrap_or_else(PoisonError::into_inner).add(start, batch);
        }
    };
    std::thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last thread drops its end.
        let (alive, all_ended) = channel::<()>();
        for thread in 0..threads {
            let (alive, take_batches) = (alive.clone(), &take_batches);
            let spawned = std::thread::Builder::new().spawn_scoped(scope, move || {
                take_batches();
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
        if is_full.load(Relaxed) {
            let cause = format!("there is not enough memory for {len} results at once");
            return Err(std::io::Error::new(ErrorKind::OutOfMemory, cause).into());
        }
        Ok(())
    })
}
