//! Episodes, observations and rewards, one at a time or in a batch.

mod batch;
mod episode;
mod features;
mod history;
mod lanes;
mod observation;
mod outputs;
mod part;
mod playout;
mod settings;

pub use batch::{Batch, BatchError, Reset};
pub use episode::{Episode, Outcome, StepError, stream_seed};
pub use features::CARD_FEATURES;
pub use observation::{Observation, Observations, TooTall, write_mask};
pub use outputs::Outputs;
pub use playout::{Playout, PlayoutError};
pub use settings::{InvalidSettings, OnIllegal, Reward, Settings};
