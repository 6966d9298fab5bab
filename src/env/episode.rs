//! One environment: its position, its step count and its random streams.

use super::history::History;
use super::{OnIllegal, Reward, Settings};
use crate::support::random::{Purpose, Random};
use crate::{
    Action, ActionSet, Card, CardSet, Game, Origin, OutOfRange, Position, Refusal, Target,
};

/// An environment's own seeds stay clear of small seeds, which people use for testing, and fit
/// in a signed integer.
const STREAM_SEEDS: std::ops::Range<u64> = 1 << 32..1 << 63;

#[inline]
fn draw_seed(random: &mut Random) -> u64 {
    STREAM_SEEDS.start + random.below(STREAM_SEEDS.end - STREAM_SEEDS.start)
}

/// The first seed of the stream that `entropy` starts: from 2^32 to 2^63 - 1.
pub fn stream_seed(entropy: u64) -> u64 {
    draw_seed(&mut Random::new(entropy, Purpose::Episodes))
}

/// `actions`, or action 0 alone if there are none: samplers turn an empty mask into NaN.
#[inline(always)]
pub(crate) fn as_mask(actions: ActionSet) -> ActionSet {
    let none = CardSet::EMPTY;
    if actions.is_empty() {
        ActionSet([CardSet::of(Card(0)), none, none, none, none])
    } else {
        actions
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Phase {
    /// Also an episode that is over at reset: it has no legal action, and one step to take.
    Running,
    Terminated,
    Truncated,
    NotStarted,
}

/// What a step led to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The reward, less penalties.
    pub reward: f64,
    /// The game was won, or no action is legal, or an illegal action ended it.
    pub terminated: bool,
    /// The step limit was reached.
    pub truncated: bool,
    /// The action was illegal.
    pub illegal: bool,
}

/// The number of cards that a step has sent home, or `None` if it played no action.
pub(super) type Played = Option<u8>;

/// Why a step was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum StepError {
    #[error("the environment has not been reset yet")]
    NotStarted,
    #[error("the episode has ended; reset it first")]
    Ended,
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    #[error("action {} is illegal: {reason}", action.index())]
    Illegal { action: Action, reason: Refusal },
}

/// The state of one environment. Every call takes the same [`Settings`].
#[derive(Clone, Debug)]
// What every step touches comes first, in five cache lines.
#[repr(C, align(64))]
pub struct Episode {
    pub(crate) position: Position,
    pub(crate) legal: ActionSet,
    pub(crate) steps: u64,
    pub(crate) moves: u64,
    pub(crate) phase: Phase,
    pub(crate) deals: Random,
    pub(crate) sampler: Random,
    pub(crate) origin: Origin,
    pub(crate) history: Option<Box<History>>,
}

const _: () = assert!(size_of::<Episode>() == 384);

impl Episode {
    /// An environment that awaits its first reset. `entropy` seeds it if that reset does not.
    pub fn new(settings: &Settings, entropy: u64) -> Self {
        Self {
            position: Position::finished(settings.rules),
            legal: ActionSet::default(),
            steps: 0,
            moves: 0,
            phase: Phase::NotStarted,
            history: None,
            deals: Random::new(entropy, Purpose::Episodes),
            sampler: Random::new(entropy, Purpose::Actions),
            origin: Origin::Board,
        }
    }

    /// Restarts the streams of deals and of sampled actions.
    pub fn seed(&mut self, seed: u64) {
        self.deals = Random::new(seed, Purpose::Episodes);
        self.sampler = Random::new(seed, Purpose::Actions);
    }

    /// Starts an episode: from `start` if given, else from the pool, else from the deal of
    /// `seed`, else from the environment's own stream. `seed` also restarts the streams.
    #[inline(always)]
    pub fn reset(
        &mut self,
        settings: &Settings,
        seed: Option<u64>,
        start: Option<&(Position, Origin)>,
    ) {
        if let Some(seed) = seed {
            self.seed(seed);
        }
        (self.position, self.origin) = match (start, &settings.pool) {
            (Some(start), _) => *start,
            (None, Some(pool)) => match &settings.weights {
                Some(weights) => pool.get(settings.rules, weights.draw(&mut self.deals)),
                None => pool.draw(settings.rules, &mut self.deals),
            },
            (None, None) => {
                let seed = seed.unwrap_or_else(|| draw_seed(&mut self.deals));
                (Position::from_seed(settings.rules, seed), Origin::Seed(seed))
            }
        };
        self.moves = self.position.collect(settings.autoplay).into();
        self.steps = 0;
        self.phase = Phase::Running;
        if let Some(history) = &mut self.history {
            history.clear();
        }
        self.legal = self.position.legal_actions();
        if settings.mask_repeats {
            self.mask_repeats();
        }
    }

    /// Takes one step, or says why not and changes nothing.
    pub fn step(&mut self, settings: &Settings, index: i64) -> Result<Outcome, StepError> {
        self.check(settings, index)?;
        Ok(self.step_checked(settings, index))
    }

    /// Whether [`Self::step`] would accept this action.
    pub(super) fn check(&self, settings: &Settings, index: i64) -> Result<(), StepError> {
        match self.phase {
            Phase::NotStarted => Err(StepError::NotStarted),
            Phase::Terminated | Phase::Truncated => Err(StepError::Ended),
            Phase::Running if self.legal.is_empty() => Ok(()),
            Phase::Running => {
                let action = Action::try_from(Action::INDICES.check(index)? as u16)?;
                if settings.on_illegal != OnIllegal::Raise || self.legal.contains(action) {
                    return Ok(());
                }
                let reason = self.position.check(action).err().unwrap_or(Refusal::Repeats);
                Err(StepError::Illegal { action, reason })
            }
        }
    }

    /// A step that [`Self::check`] has passed.
    #[inline(always)]
    pub(super) fn step_checked(&mut self, settings: &Settings, index: i64) -> Outcome {
        let played = self.play(index);
        let played = self.settle(settings, played);
        if settings.mask_repeats && played.is_some() {
            self.mask_repeats();
        }
        self.conclude(settings, played)
    }

    /// The first part of a step: the action itself.
    #[inline(always)]
    pub(super) fn play(&mut self, index: i64) -> Played {
        let action =
            Action::from_index(index as u16).filter(|&action| self.legal.contains(action))?;
        self.position.apply(action);
        self.moves += 1;
        Some(u8::from(action.target == Target::Foundation))
    }

    /// The second part of a step: autoplay, and the next legal actions.
    #[inline(always)]
    pub(super) fn settle(&mut self, settings: &Settings, played: Played) -> Played {
        let sent_home = played?;
        let collected = self.position.collect(settings.autoplay);
        self.moves += u64::from(collected);
        self.legal = self.position.legal_actions();
        Some(sent_home + collected as u8)
    }

    /// The last part of a step: the reward, and whether the episode ends.
    #[inline(always)]
    pub(super) fn conclude(&mut self, settings: &Settings, played: Played) -> Outcome {
        let mut outcome = Outcome { reward: 0.0 - settings.step_penalty, ..Outcome::default() };
        match played {
            Some(sent_home) if settings.reward == Reward::Progress => {
                outcome.reward += f64::from(sent_home) / f64::from(settings.rules.deck_size());
            }
            Some(_) => {}
            None => {
                outcome.illegal = !self.legal.is_empty();
                outcome.terminated = settings.on_illegal == OnIllegal::Terminate;
            }
        }
        self.steps += 1;
        outcome.terminated |= self.legal.is_empty();
        // Like Gymnasium's `TimeLimit`, this does not ask whether the step also terminated.
        outcome.truncated = settings.max_steps.is_some_and(|limit| self.steps >= limit);
        if outcome.terminated {
            outcome.reward += if self.position.is_won() { 1.0 } else { -settings.loss_penalty };
            self.phase = Phase::Terminated;
        } else if outcome.truncated {
            self.phase = Phase::Truncated;
        }
        outcome
    }

    /// Starts loading what [`Self::mask_repeats`] reads.
    #[inline]
    pub(super) fn prefetch_history(&self) {
        if let Some(history) = &self.history {
            history.prefetch();
        }
    }

    /// Remembers a new position, and takes from its legal actions those that return to an old one.
    #[inline(always)]
    pub(super) fn mask_repeats(&mut self) {
        self.history.get_or_insert_default().visit(&self.position, &mut self.legal);
    }

    /// The position now.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// What brings this episode's deal back.
    #[inline]
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The steps taken in this episode.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The position, autoplay and move count as a game, without a history to undo.
    pub fn game(&self, settings: &Settings) -> Game {
        Game::resumed(self.position, self.origin, settings.autoplay, self.moves)
    }

    /// Whether there has been a reset.
    pub fn has_started(&self) -> bool {
        self.phase != Phase::NotStarted
    }

    /// Whether the last step terminated or truncated the episode.
    #[inline]
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Terminated | Phase::Truncated)
    }

    /// The actions that are legal, less repeats under `mask_repeats`.
    pub fn legal_actions(&self) -> ActionSet {
        self.legal
    }

    /// The legal actions, or action 0 alone once there is nothing to choose.
    #[inline(always)]
    pub fn mask(&self) -> ActionSet {
        as_mask(if self.phase == Phase::Terminated { ActionSet::default() } else { self.legal })
    }

    /// A uniform draw from [`Self::mask`], on a stream that leaves the deals alone.
    #[inline(always)]
    pub fn sample_action(&mut self) -> Action {
        let mask = self.mask();
        mask.nth(self.sampler.below(mask.len().into()) as u32).expect("a mask is never empty")
    }
}
