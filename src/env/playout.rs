//! Playing some deals to their ends, under a policy.

use std::collections::TryReserveError;

use super::episode::Phase;
use super::{Episode, InvalidSettings, OnIllegal, Settings, StepError};
use crate::support::random::{fraction, split_mix};
use crate::{Action, ActionSet, Origin, Position, Record};

/// An action that a playout refused, and the deal that it was for. Nothing has then changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}: {1}")]
pub struct PlayoutError(pub Origin, pub StepError);

/// Episodes that are never reset, and drop out as they end.
#[derive(Clone, Debug)]
pub struct Playout {
    settings: Settings,
    episodes: Vec<Episode>,
    /// The indices of the episodes still in play, ascending.
    live: Vec<usize>,
    /// The number of rows that there were before those.
    earlier_rows: usize,
    draws: Vec<Draws>,
    /// The actions of each episode, if they are kept.
    paths: Option<Vec<Vec<Action>>>,
}

/// One try at a deal.
#[derive(Clone, Copy, Debug)]
pub struct GameToPlay {
    /// The position before autoplay, and what names it.
    pub start: (Position, Origin),
    /// Which try this is, from 0.
    pub repeat: u64,
}

impl GameToPlay {
    /// The seed of all that is random in this game, if `settings` can play it.
    pub(super) fn draws(
        &self,
        settings: &Settings,
        rng_seed: u64,
    ) -> Result<Draws, InvalidSettings> {
        settings.check_start(&self.start.0)?;
        let identity = self.start.0.identity();
        let seed = identity.iter().fold(rng_seed, |seed, &byte| split_mix(seed, byte.into()));
        // The mixed value is 0 for the first try.
        Ok(Draws(seed ^ split_mix(0, self.repeat)))
    }

    /// The episode at its start, with its random numbers.
    pub(super) fn begin(
        &self,
        settings: &Settings,
        rng_seed: u64,
    ) -> Result<(Episode, Draws), InvalidSettings> {
        let draws = self.draws(settings, rng_seed)?;
        let mut episode = Episode::new(settings, draws.0);
        episode.reset(settings, None, Some(&self.start));
        Ok((episode, draws))
    }
}

/// A position in which a policy is to choose.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The position.
    pub position: &'a Position,
    /// The actions to choose among. A search may ask about a position that has none.
    pub legal: ActionSet,
    /// The decisions that led here.
    pub steps: u64,
    /// The index of its game.
    pub game: usize,
    /// The random numbers of its game.
    pub draws: Draws,
}

impl<'a> Row<'a> {
    pub(super) fn of(episode: &'a Episode, game: usize, draws: Draws) -> Self {
        Self {
            position: &episode.position,
            legal: episode.legal,
            steps: episode.steps,
            game,
            draws,
        }
    }
}

/// Random numbers that depend on `rng_seed`, the deal and the repeat, and on nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Draws(u64);

impl Draws {
    /// The number in [0, 1) for a step. Each `stream` is independent of the others.
    pub fn at(self, stream: u8, step: u64) -> f64 {
        // The episode's own generators are seeded from the first few outputs.
        fraction(split_mix(split_mix(self.0, 256 + u64::from(stream)), step))
    }
}

impl Playout {
    /// Starts every deal. Illegal actions are refused, whatever the settings say.
    ///
    /// Random play depends on `rng_seed` and on each deal, not on the deal's place in the list.
    pub fn new(
        mut settings: Settings,
        games: impl IntoIterator<Item = GameToPlay>,
        rng_seed: u64,
        keeps_paths: bool,
    ) -> Result<Self, InvalidSettings> {
        settings.on_illegal = OnIllegal::Raise;
        let (episodes, draws): (Vec<_>, _) = games
            .into_iter()
            .map(|game| game.begin(&settings, rng_seed))
            .collect::<Result<_, _>>()?;
        let live = (0..episodes.len()).filter(|&index| is_live(&episodes[index])).collect();
        let paths = keeps_paths.then(|| vec![Vec::new(); episodes.len()]);
        Ok(Self { settings, episodes, live, earlier_rows: 0, draws, paths })
    }

    /// Makes room to keep `steps` more actions of each episode in play.
    pub fn reserve(&mut self, steps: usize) -> Result<(), TryReserveError> {
        let Some(paths) = &mut self.paths else { return Ok(()) };
        self.live.iter().try_for_each(|&index| paths[index].try_reserve(steps))
    }

    /// The episodes still in play, in the order of their deals.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.live.iter().map(|&index| Row::of(&self.episodes[index], index, self.draws[index]))
    }

    /// Plays one action in each episode of [`Self::rows`]. Returns the parent of each new row, as
    /// its number among all the rows that there have been.
    pub fn step(&mut self, actions: &[i64]) -> Result<Vec<usize>, PlayoutError> {
        let rows = self.live.iter().copied().zip(actions).zip(self.earlier_rows..);
        let rows: Vec<_> = rows.filter(|((index, _), _)| is_live(&self.episodes[*index])).collect();
        for &((index, &action), _) in &rows {
            let episode = &self.episodes[index];
            let checked = episode.check(&self.settings, action);
            checked.map_err(|why| PlayoutError(episode.origin(), why))?;
        }
        self.earlier_rows += self.live.len();
        let going_on = rows.into_iter().filter_map(|((index, &action), row)| {
            self.episodes[index].step_checked(&self.settings, action);
            if let Some(paths) = &mut self.paths {
                paths[index].extend(Action::from_index(action as u16));
            }
            is_live(&self.episodes[index]).then_some((index, row))
        });
        let parents;
        (self.live, parents) = going_on.unzip();
        Ok(parents)
    }

    /// Ends a game as it stands. The next [`Self::step`] passes over its row.
    pub fn stop(&mut self, game: usize) {
        self.episodes[game].phase = Phase::Truncated;
    }

    /// Plays up to `steps` uniformly random legal actions in each episode.
    pub fn step_randomly(&mut self, steps: usize) {
        self.live.retain(|&index| {
            let episode = &mut self.episodes[index];
            (0..steps).all(|_| {
                let action = episode.sample_action();
                episode.step_checked(&self.settings, action.index().into());
                if let Some(paths) = &mut self.paths {
                    paths[index].push(action);
                }
                is_live(episode)
            })
        });
    }

    /// How each deal stands, and its actions if they are kept. They are then kept no more.
    pub fn take_outcomes(&mut self) -> Vec<(Record, Vec<Action>)> {
        let records =
            self.episodes.iter().map(|Episode { position, legal, moves, steps, .. }| {
                Record::of_play(position, legal.is_empty(), *moves, *steps)
            });
        let mut paths = self.paths.take().into_iter().flatten();
        records.map(|record| (record, paths.next().unwrap_or_default())).collect()
    }
}

fn is_live(episode: &Episode) -> bool {
    !episode.has_ended() && !episode.legal_actions().is_empty()
}
