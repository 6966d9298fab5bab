//! Threads for work of some microseconds, such as one step of a batch, that survive a fork.
//!
//! Waking a thread costs as much as a step, so the caller never waits for one. It offers the job,
//! starts on it at once, and then waits only for helpers that are in the middle of a share.
//!
//! Take two threads and 16 shares. The caller begins at share 0, and the helper at share 8. If the
//! helper is asleep, the caller finishes 0 to 7, goes on with 15, 14 and so on, and withdraws the
//! job. If the helper wakes meanwhile, the two meet somewhere between 8 and 15. The helper then
//! spins for a moment, so that it is ready for the next step.
//!
//! Rayon's global pool is never used: a forked child would wait for its threads for ever.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// How long a thread spins before it sleeps. Waking one costs about as much as a whole step.
const SPIN: Duration = Duration::from_micros(100);

/// The calling thread and some helpers, which start on first use.
pub struct StepPool {
    threads: usize,
    helpers: Option<Helpers>,
}

struct Helpers {
    pool: ThreadPool,
    process: u32,
    offer: Arc<JobOffer>,
}

/// Work that any number of threads may join, each with its own number.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Where the caller offers a job. A rayon scope would wait for every helper, which on a busy
/// machine makes a step several times slower than on one thread. This waits only for those at work.
struct JobOffer {
    /// A helper holds the lock for reading while it works.
    job: RwLock<Option<Job<'static>>>,
    /// The number of jobs offered so far.
    count: AtomicUsize,
    /// For each helper, whether it is watching for offers, or has been asked to.
    watching: Box<[AtomicBool]>,
    has_panicked: AtomicBool,
}

impl StepPool {
    /// Up to `threads` threads, the caller's among them.
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.max(1), helpers: None }
    }

    /// The number of threads, the caller's among them.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `work` once on each share, and returns when all are done.
    ///
    /// Each thread starts on its own stretch of the shares, so repeated calls find them in its
    /// cache, and then takes what others have not begun. If no thread can be started, the
    /// caller does all the work.
    pub fn for_each<T: Send>(&mut self, shares: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        let threads = self.threads;
        let Some(helpers) = self.helpers() else {
            return shares.for_each(work);
        };
        let shares: Vec<_> = shares.map(|share| Mutex::new(Some(share))).collect();
        let take_turn = |thread: usize| {
            let (own_start, own_end) =
                (thread * shares.len() / threads, (thread + 1) * shares.len() / threads);
            let others = shares[own_end..].iter().chain(&shares[..own_start]).rev();
            for share in shares[own_start..own_end].iter().chain(others) {
                if let Some(share) = share.try_lock().ok().and_then(|mut share| share.take()) {
                    work(share);
                }
            }
        };
        helpers.run(&take_turn);
    }

    fn helpers(&mut self) -> Option<&Helpers> {
        self.abandon_inherited();
        if self.threads > 1 && self.helpers.is_none() {
            let count = self.threads - 1;
            match ThreadPoolBuilder::new().num_threads(count).build() {
                Ok(pool) => {
                    let offer = Arc::new(JobOffer {
                        job: RwLock::new(None),
                        count: AtomicUsize::new(0),
                        watching: (0..count).map(|_| AtomicBool::new(false)).collect(),
                        has_panicked: AtomicBool::new(false),
                    });
                    self.helpers = Some(Helpers { pool, process: std::process::id(), offer });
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
    /// Runs `job` as thread 0, and on each helper that is ready before that ends.
    fn run(&self, job: Job) {
        struct Withdraw<'a>(&'a JobOffer);

        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                self.0.post(None);
            }
        }

        // A call in which the caller panicked too has left this set.
        self.offer.has_panicked.store(false, Ordering::Relaxed);
        let withdraw = Withdraw(&self.offer);
        // SAFETY: a helper uses the job only under the read lock. However this call ends, dropping
        // `withdraw` first removes the job under the write lock, so no use outlives the borrow.
        self.offer.post(Some(unsafe { std::mem::transmute::<Job, Job<'static>>(job) }));
        self.offer.count.fetch_add(1, Ordering::SeqCst);
        for (helper, watching) in self.offer.watching.iter().enumerate() {
            if !watching.load(Ordering::SeqCst) && !watching.swap(true, Ordering::SeqCst) {
                let offer = Arc::clone(&self.offer);
                self.pool.spawn(move || offer.watch(helper));
            }
        }
        job(0);
        drop(withdraw);
        assert!(!self.offer.has_panicked.load(Ordering::Relaxed), "a helper panicked");
    }
}

impl JobOffer {
    /// Replaces the job, once no helper is at work on it.
    fn post(&self, job: Option<Job<'static>>) {
        let mut free = None;
        spin_until(|| {
            free = self.job.try_write().ok();
            free.is_some()
        });
        *free.unwrap_or_else(|| self.job.write().unwrap_or_else(PoisonError::into_inner)) = job;
    }

    /// Joins each job on offer, until none has come for [`SPIN`].
    fn watch(&self, helper: usize) {
        loop {
            let seen = self.count.load(Ordering::SeqCst);
            if let Ok(offer) = self.job.try_read()
                && let Some(job) = *offer
                && catch_unwind(AssertUnwindSafe(|| job(helper + 1))).is_err()
            {
                self.has_panicked.store(true, Ordering::Relaxed);
            }
            let is_offered = || self.count.load(Ordering::SeqCst) != seen;
            if !spin_until(is_offered) {
                // An offer made before this store did not ask for a new watch.
                self.watching[helper].store(false, Ordering::SeqCst);
                if !is_offered() || self.watching[helper].swap(true, Ordering::SeqCst) {
                    return;
                }
            }
        }
    }
}

/// Whether `condition` came true within [`SPIN`]. Any thread that is waiting for this core gets it.
fn spin_until(mut condition: impl FnMut() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..64 {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() >= SPIN {
            return false;
        }
        std::thread::yield_now();
    }
}

impl Drop for StepPool {
    fn drop(&mut self) {
        self.abandon_inherited();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn each_part_is_done_once_whether_helpers_are_awake_or_asleep() {
        let (mut workers, mut counts) = (StepPool::new(4), [0; 37]);
        for call in 1..=3000 {
            workers.for_each(counts.iter_mut(), |count| *count += 1);
            assert_eq!(counts, [call; 37]);
            if call % 10 == 0 {
                std::thread::sleep(SPIN);
            }
        }
    }

    #[test]
    fn helpers_join_in_and_a_panic_on_any_thread_reaches_the_caller() {
        let (mut workers, barrier) = (StepPool::new(2), Barrier::new(2));
        for failing in [&[0][..], &[1], &[], &[0, 1], &[]] {
            let call = AssertUnwindSafe(|| {
                workers.for_each(0..2, |share| {
                    barrier.wait();
                    assert!(!failing.contains(&share));
                })
            });
            assert_eq!(catch_unwind(call).is_err(), !failing.is_empty());
        }
    }
}
