//! Many environments, stepped in one call.

use super::rows::{Rows, Task};
use super::{Episode, InvalidSettings, OnIllegal, Outputs, Settings, StepError};
use crate::observe::View;
use crate::support::cpu;
use crate::support::random::split_mix;
use crate::support::step_pool::StepPool;
use crate::{Action, Limits, Origin, OutOfRange, Position};

/// Each thread's rows are cut into this many shares, so that a late thread can be relieved.
const SHARES_PER_THREAD: usize = 8;

/// Why a call on a batch was refused. It then changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BatchError {
    #[error(transparent)]
    Size(#[from] OutOfRange),
    #[error("there is not enough memory for num_envs={0}")]
    Memory(usize),
    #[error(transparent)]
    Settings(#[from] InvalidSettings),
    #[error("every array must have one row for each of the {0} environments")]
    Shape(usize),
    #[error("row {row}: {source}")]
    Row { row: usize, source: StepError },
}

/// How to reset one row: see [`Episode::reset`].
#[derive(Clone, Debug, Default)]
pub struct Reset {
    /// Restarts the row's streams.
    pub seed: Option<u64>,
    /// The exact position to start from.
    pub start: Option<Box<(Position, Origin)>>,
}

/// Environments with the same settings. Results never depend on the number of threads.
pub struct Batch {
    pub(crate) settings: Settings,
    pub(crate) episodes: Vec<Episode>,
    /// Whether a step resets the rows that have ended, in place of refusing them.
    pub(crate) autoreset: bool,
    pub(crate) workers: StepPool,
}

impl Batch {
    /// How many environments a batch may have.
    pub const SIZE: Limits = Limits::new("num_envs", 1, 1 << 24);

    /// Environments that await their first reset, on one thread. `entropy` seeds the rows which
    /// that reset does not. With `autoreset`, the step after an episode's end resets its row.
    pub fn new(
        settings: Settings,
        size: usize,
        autoreset: bool,
        entropy: u64,
    ) -> Result<Self, BatchError> {
        Self::SIZE.check(size as u64)?;
        settings.check()?;
        let mut episodes = Vec::new();
        episodes.try_reserve_exact(size).map_err(|_| BatchError::Memory(size))?;
        episodes
            .extend((0..size as u64).map(|row| Episode::new(&settings, split_mix(entropy, row))));
        Ok(Self { settings, episodes, autoreset, workers: StepPool::new(1) })
    }

    /// Allows up to `threads` threads. A batch uses only as many as it can keep busy.
    pub fn set_threads(&mut self, threads: usize) {
        let rows_worth_a_thread = match self.settings.view {
            View::Features | View::Reach => 32,
            View::Counts => 64,
            View::Grid => 128,
            View::Cards => 384,
        };
        self.workers = StepPool::new(threads.min(self.episodes.len() / rows_worth_a_thread));
    }

    /// Restarts each row's streams, as [`Episode::seed`] does, for as long as there are seeds.
    pub fn seed(&mut self, seeds: &[u64]) {
        self.episodes.iter_mut().zip(seeds).for_each(|(episode, &seed)| episode.seed(seed));
    }

    /// The rows.
    pub fn episodes(&self) -> &[Episode] {
        &self.episodes
    }

    /// Does `task` and writes what the rows then show, or refuses the whole batch.
    pub fn run(&mut self, task: Task, mut outputs: Outputs) -> Result<(), BatchError> {
        let size = self.episodes.len();
        match task {
            _ if !outputs.fit(size, self.settings.view) => return Err(BatchError::Shape(size)),
            Task::Reset(requests) if requests.len() == size => self.check_requests(requests)?,
            Task::Step(actions) if actions.len() == size => self.check_actions(actions)?,
            Task::RestartEnded => {}
            _ => return Err(BatchError::Shape(size)),
        }
        let (rows, settings) = (self.rows_per_share(), &self.settings);
        let shares = self.episodes.chunks_mut(rows).enumerate().map(|(index, episodes)| Rows {
            settings,
            task,
            first_row: index * rows,
            outputs: outputs.take_front(episodes.len()),
            episodes,
        });
        self.workers.for_each(shares, |rows| cpu::dispatch!(simd => rows.run(simd)));
        Ok(())
    }

    /// Draws an action for each row, uniformly from its mask.
    pub fn sample_actions(&mut self, actions: &mut [i64]) -> Result<(), BatchError> {
        if actions.len() != self.episodes.len() {
            return Err(BatchError::Shape(self.episodes.len()));
        }
        let rows = self.rows_per_share();
        let shares = self.episodes.chunks_mut(rows).zip(actions.chunks_mut(rows));
        self.workers.for_each(shares, |(episodes, actions)| {
            cpu::accelerated(
                #[inline(always)]
                || {
                    for (episode, action) in episodes.iter_mut().zip(actions) {
                        *action = episode.sample_action().index().into();
                    }
                },
            );
        });
        Ok(())
    }

    fn check_requests(&self, requests: &[Option<Reset>]) -> Result<(), BatchError> {
        for (row, (request, episode)) in requests.iter().zip(&self.episodes).enumerate() {
            match request {
                Some(Reset { start: Some(start), .. }) => self.settings.check_start(&start.0)?,
                None if !episode.has_started() => {
                    return Err(BatchError::Row { row, source: StepError::NotStarted });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_actions(&self, actions: &[i64]) -> Result<(), BatchError> {
        // The first reset starts every row. After it, the usual settings need no look at the rows.
        let tolerant = self.autoreset && self.settings.on_illegal != OnIllegal::Raise;
        let in_range = || {
            cpu::accelerated(
                #[inline(always)]
                || {
                    actions.iter().fold(0, |signs, &index| {
                        signs | index | (Action::COUNT as i64 - 1).wrapping_sub(index)
                    }) >= 0
                },
            )
        };
        if tolerant && self.episodes[0].has_started() && in_range() {
            return Ok(());
        }
        for (row, (episode, &index)) in self.episodes.iter().zip(actions).enumerate() {
            if !(self.autoreset && episode.has_ended()) {
                episode
                    .check(&self.settings, index)
                    .map_err(|source| BatchError::Row { row, source })?;
            }
        }
        Ok(())
    }

    fn rows_per_share(&self) -> usize {
        match self.workers.threads() {
            1 => self.episodes.len(),
            threads => self.episodes.len().div_ceil(threads * SHARES_PER_THREAD),
        }
    }
}
