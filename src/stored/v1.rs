//! Version 1 of every format. The types never change; only their conversions follow the engine.
//!
//! Their fields are plain numbers, or values such as a [`Position`] whose `serde` shape the samples
//! under `tests/data` pin.

use std::borrow::Cow;

use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::env::{self, OnIllegal, Reward, episode::Phase, history};
use crate::game::position::Key;
use crate::observe::View;
use crate::support::memory::list;
use crate::support::random::Random;
use crate::{ActionSet, Autoplay, CardSet, Deals, Origin, Position, Rules, game};

#[derive(Serialize, Deserialize)]
pub struct Game<'a> {
    position: Position,
    origin: Origin,
    moves: u64,
    #[serde(deserialize_with = "list::<_, (Position, u64), _>")]
    history: Cow<'a, [(Position, u64)]>,
}

#[derive(Serialize, Deserialize)]
pub struct Settings<'a> {
    rules: Rules,
    /// Only version 1 reads this. Later versions name the view after the environment.
    view: View,
    autoplay: Autoplay,
    reward: Reward,
    step_penalty: f64,
    loss_penalty: f64,
    on_illegal: OnIllegal,
    mask_repeats: bool,
    max_steps: Option<u64>,
    pool: Option<Cow<'a, Deals>>,
}

/// The state of a vector environment.
#[derive(Serialize, Deserialize)]
pub struct Rows<'a> {
    /// Each is converted to and from an [`Episode`] in turn, so a large batch is never copied.
    #[serde(deserialize_with = "list::<_, env::Episode, _>")]
    pub episodes: Cow<'a, [env::Episode]>,
    pub autoreset: bool,
    pub threads: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Episode {
    position: Position,
    legal: ActionSet,
    steps: u64,
    moves: u64,
    phase: Phase,
    /// The states of the two generators.
    deals: u128,
    sampler: u128,
    origin: Origin,
    history: Option<History>,
}

#[derive(Serialize, Deserialize)]
struct History {
    seen: Vec<[CardSet; 3]>,
    stage: [CardSet; 2],
}

impl Serialize for env::Episode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Episode::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for env::Episode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Episode::deserialize(deserializer).map(Self::from)
    }
}

impl<'a> From<&'a env::Settings> for Settings<'a> {
    fn from(live: &'a env::Settings) -> Self {
        Self {
            rules: live.rules,
            view: View::Features,
            autoplay: live.autoplay,
            reward: live.reward,
            step_penalty: live.step_penalty,
            loss_penalty: live.loss_penalty,
            on_illegal: live.on_illegal,
            mask_repeats: live.mask_repeats,
            max_steps: live.max_steps,
            pool: live.pool.as_ref().map(Cow::Borrowed),
        }
    }
}

impl From<Settings<'_>> for env::Settings {
    fn from(stored: Settings) -> Self {
        Self {
            rules: stored.rules,
            view: stored.view,
            autoplay: stored.autoplay,
            reward: stored.reward,
            step_penalty: stored.step_penalty,
            loss_penalty: stored.loss_penalty,
            on_illegal: stored.on_illegal,
            mask_repeats: stored.mask_repeats,
            max_steps: stored.max_steps,
            pool: stored.pool.map(Cow::into_owned),
            weights: None,
        }
    }
}

impl<'a> From<&'a game::Game> for Game<'a> {
    fn from(game: &'a game::Game) -> Self {
        let history = Cow::Borrowed(&game.history[..]);
        Self { position: *game.position(), origin: game.origin(), moves: game.moves(), history }
    }
}

impl From<Game<'_>> for game::Game {
    fn from(stored: Game) -> Self {
        let mut game = Self::resumed(stored.position, stored.origin, Autoplay::Off, stored.moves);
        game.history = stored.history.into_owned();
        game
    }
}

impl From<&env::Episode> for Episode {
    fn from(live: &env::Episode) -> Self {
        let env::Episode { position, legal, steps, moves, phase, origin, .. } = *live;
        let [deals, sampler] = [&live.deals, &live.sampler].map(|random| random.0.state());
        let history = live.history.as_ref().map(|history| {
            let (stage, keys) = history.to_keys();
            History { seen: keys.map(|key| key.0).collect(), stage }
        });
        Self { position, legal, steps, moves, phase, deals, sampler, origin, history }
    }
}

impl From<Episode> for env::Episode {
    fn from(stored: Episode) -> Self {
        let Episode { position, legal, steps, moves, phase, origin, .. } = stored;
        let [deals, sampler] =
            [stored.deals, stored.sampler].map(|state| Random(Pcg64Mcg::new(state)));
        let history = stored.history.map(|History { seen, stage }| {
            Box::new(history::History::from_keys(stage, seen.into_iter().map(Key)))
        });
        Self { position, legal, steps, moves, phase, deals, sampler, origin, history }
    }
}
