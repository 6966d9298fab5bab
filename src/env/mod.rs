//! Episodes and rewards, one at a time or in a batch.
//!
//! ```
//! use freecell::env::{Episode, Settings};
//!
//! let settings = Settings::default();
//! let mut episode = Episode::new(&settings, 0);
//! episode.reset(&settings, Some(7), None);
//! let action = episode.sample_action();
//! assert!(!episode.step(&settings, action.index().into())?.illegal);
//! # Ok::<(), freecell::env::StepError>(())
//! ```

mod batch;
pub(crate) mod episode;
pub(crate) mod history;
mod illegal_runs;
mod lanes;
mod outputs;
mod playout;
mod policy_beam;
mod policy_best_first;
mod policy_search;
mod pool;
mod recorded;
mod rows;
mod settings;

pub use batch::{Batch, BatchError, Reset};
pub use episode::{Episode, Outcome, StepError, stream_seed};
pub use illegal_runs::IllegalRuns;
pub use outputs::Outputs;
pub use playout::{Draws, GameToPlay, Playout, PlayoutError, Row};
pub use policy_beam::PolicyBeam;
pub use policy_best_first::{LineOrder, PolicyBestFirst};
pub use policy_search::{PolicySearch, Scores, choose};
pub use pool::PoolWeights;
pub use recorded::{judge, step_through};
pub use rows::Task;
pub use settings::{InvalidSettings, OnIllegal, Reward, Settings};
