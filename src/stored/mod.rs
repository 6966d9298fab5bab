//! Versioned, checksummed bytes for everything that users store.
//!
//! Each version of a format is a set of types that never change, in a module of its own. To add a
//! field, write the next version's type, raise the version here, and give the reader one more arm.
//! Versions that share a reader differ only in that the later one's rules may have switches.

mod v1;
mod v2;

use std::borrow::Cow;

use serde::Serialize;

use crate::env::{Batch, Episode, Settings};
use crate::game::DealsWithRules;
pub use crate::support::format::{Format, Unreadable, Unwritten};
use crate::{Autoplay, Game, Position};

const GAME: Format = Format { name: "game", tag: *b"FCgm", version: 3 };
const POSITIONS: Format = Format { name: "batch of positions", tag: *b"FCps", version: 2 };
const DEALS: Format = Format { name: "list of deals", tag: *b"FCdl", version: 2 };
const ENV: Format = Format { name: "environment", tag: *b"FCen", version: 3 };
const VECTOR_ENV: Format = Format { name: "vector environment", tag: *b"FCve", version: 3 };

pub fn write_game(game: &Game) -> Unwritten<impl Serialize> {
    Unwritten(GAME, v2::Game::from(game))
}

pub fn read_game(bytes: &[u8]) -> Result<Game, Unreadable> {
    match GAME.open(bytes)? {
        (1, body) => Ok(GAME.parse::<v1::Game>(body)?.into()),
        (_, body) => Ok(GAME.parse::<v2::Game>(body)?.into()),
    }
}

pub fn write_positions(positions: &[Position], autoplay: Autoplay) -> Unwritten<impl Serialize> {
    Unwritten(POSITIONS, v1::Positions { autoplay, positions })
}

/// The autoplay, and the positions one by one, so that the caller can find the room for them.
pub fn read_positions(
    bytes: &[u8],
) -> Result<(Autoplay, impl ExactSizeIterator<Item = Result<Position, Unreadable>>), Unreadable> {
    let mut body = POSITIONS.open(bytes)?.1;
    let (autoplay, len): (_, usize) = POSITIONS.take(&mut body)?;
    Ok((autoplay, (0..len).map(move |_| POSITIONS.take(&mut body))))
}

pub fn write_deals(
    &DealsWithRules { rules, ref deals, first_board }: &DealsWithRules,
) -> Unwritten<impl Serialize> {
    Unwritten(DEALS, v1::DealsWithRules { rules, deals: Cow::Borrowed(deals), first_board })
}

pub fn read_deals(bytes: &[u8]) -> Result<DealsWithRules, Unreadable> {
    Ok(DEALS.parse::<v1::DealsWithRules>(DEALS.open(bytes)?.1)?.into())
}

pub fn write_env(settings: &Settings, episode: &Episode) -> Unwritten<impl Serialize> {
    let env = v1::Env { settings: settings.into(), episode: episode.into() };
    Unwritten(ENV, (env, v2::EnvOptions::from(settings)))
}

pub fn read_env(bytes: &[u8]) -> Result<(Settings, Episode), Unreadable> {
    match ENV.open(bytes)? {
        (1, body) => Ok(ENV.parse::<v1::Env>(body)?.into()),
        (_, body) => {
            let (env, options): (v1::Env, v2::EnvOptions) = ENV.parse(body)?;
            let (mut settings, episode) = env.into();
            options.apply(&mut settings).ok_or(Unreadable::Damaged(ENV.name))?;
            Ok((settings, episode))
        }
    }
}

/// `threads` are those asked for: `None` is all the cores of whichever machine reads this.
pub fn write_vector_env(batch: &Batch, threads: Option<usize>) -> Unwritten<impl Serialize> {
    let env = v1::VectorEnv { batch: batch.into(), threads };
    Unwritten(VECTOR_ENV, (env, v2::EnvOptions::from(batch.settings())))
}

pub fn read_vector_env(bytes: &[u8]) -> Result<(Batch, Option<usize>), Unreadable> {
    match VECTOR_ENV.open(bytes)? {
        (1, body) => Ok(VECTOR_ENV.parse::<v1::VectorEnv>(body)?.into()),
        (_, body) => {
            let (env, options): (v1::VectorEnv, v2::EnvOptions) = VECTOR_ENV.parse(body)?;
            let (mut batch, threads): (Batch, _) = env.into();
            options.apply(&mut batch.settings).ok_or(Unreadable::Damaged(VECTOR_ENV.name))?;
            Ok((batch, threads))
        }
    }
}
