//! Threads that survive a fork, and that start fast enough for work of some microseconds.
//!
//! Rayon's global pool is never used: a forked child would wait for its threads for ever.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Limits;

/// The thread counts that may be asked for.
pub const THREADS: Limits = Limits::new("threads", 1, 1024);

/// How long a thread spins before it sleeps. Waking one costs about as much as a whole step.
const SPIN: Duration = Duration::from_micros(100);

/// The threads to start when `asked` for some, or by default one for each core of this process.
///
/// Results never depend on threads, and more than two a core would only use up memory.
pub fn usable(asked: Option<usize>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    asked.unwrap_or(cores).clamp(1, 2 * cores)
}

/// The calling thread and some helpers, which start on first use.
#[derive(Debug)]
pub struct Workers {
    threads: usize,
    helpers: Option<Helpers>,
}

#[derive(Debug)]
struct Helpers {
    pool: ThreadPool,
    process: u32,
    lingering: Arc<[AtomicBool]>,
}

impl Workers {
    /// Up to `threads` threads, the caller's among them.
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.max(1), helpers: None }
    }

    /// The number of threads, the caller's among them.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `work` once on each part, and returns when all are done.
    ///
    /// Each thread starts on its own share of the parts, so repeated calls find them in its
    /// cache, and then takes what others have not begun. If no thread can be started, the
    /// caller does all the work.
    pub fn for_each<T: Send>(&mut self, parts: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        let threads = self.threads;
        let Some(helpers) = self.helpers() else {
            return parts.for_each(work);
        };
        let parts: Vec<_> = parts.map(|part| Mutex::new(Some(part))).collect();
        let take_turn = |thread: usize| {
            let (own_start, own_end) =
                (thread * parts.len() / threads, (thread + 1) * parts.len() / threads);
            let others = parts[own_end..].iter().chain(&parts[..own_start]).rev();
            for part in parts[own_start..own_end].iter().chain(others) {
                if let Some(part) = part.try_lock().ok().and_then(|mut part| part.take()) {
                    work(part);
                }
            }
        };
        let busy = AtomicUsize::new(threads - 1);
        helpers.pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, context| {
                take_turn(context.index() + 1);
                busy.fetch_sub(1, Ordering::Release);
            });
            take_turn(0);
            helpers.linger();
            let start = Instant::now();
            while busy.load(Ordering::Acquire) > 0 && start.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        });
    }

    fn helpers(&mut self) -> Option<&Helpers> {
        self.abandon_inherited();
        if self.threads > 1 && self.helpers.is_none() {
            let count = self.threads - 1;
            match ThreadPoolBuilder::new().num_threads(count).build() {
                Ok(pool) => {
                    let lingering = (0..count).map(|_| AtomicBool::new(false)).collect();
                    self.helpers = Some(Helpers { pool, process: std::process::id(), lingering });
                }
                Err(_) => self.threads = 1,
            }
        }
        self.helpers.as_ref()
    }

    /// A pool copied by fork has no threads, and its locks may be held: even dropping it can hang.
    fn abandon_inherited(&mut self) {
        std::mem::forget(self.helpers.take_if(|helpers| helpers.process != std::process::id()));
    }
}

impl Helpers {
    /// Keeps the helpers awake, and taking work, until none has come for [`SPIN`].
    fn linger(&self) {
        if self.lingering.iter().all(|flag| flag.load(Ordering::Relaxed)) {
            return;
        }
        let lingering = Arc::clone(&self.lingering);
        self.pool.spawn_broadcast(move |context| {
            let flag = &lingering[context.index()];
            if flag.swap(true, Ordering::Relaxed) {
                return;
            }
            let mut idle_since = Instant::now();
            while idle_since.elapsed() < SPIN {
                match rayon::yield_local() {
                    Some(rayon::Yield::Executed) => idle_since = Instant::now(),
                    _ => std::hint::spin_loop(),
                }
            }
            flag.store(false, Ordering::Relaxed);
        });
    }
}

impl Default for Workers {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Clone for Workers {
    fn clone(&self) -> Self {
        Self::new(self.threads)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.abandon_inherited();
    }
}
