//! Versioned, checksummed bytes for everything that users store.
//!
//! A format is a row of values whose types never change, and each version adds to the end of the
//! row. To add a field, raise the version here, and let the reader take it from that version on.
//! Versions that share a reader differ only in that the later one's rules may have switches.

mod v1;
mod v2;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::env::{Batch, Episode, Settings};
use crate::game::DealsWithRules;
pub use crate::support::format::{Format, Unreadable, Unwritten};
use crate::support::step_pool::StepPool;
use crate::{Autoplay, Game, Position};

const GAME: Format = Format { name: "game", tag: *b"FCgm", version: 3 };
const POSITIONS: Format = Format { name: "batch of positions", tag: *b"FCps", version: 2 };
const DEALS: Format = Format { name: "list of deals", tag: *b"FCdl", version: 2 };
const ENV: Format = Format { name: "environment", tag: *b"FCen", version: 3 };
const VECTOR_ENV: Format = Format { name: "vector environment", tag: *b"FCve", version: 3 };

pub fn write_game(game: &Game) -> Unwritten<impl Serialize> {
    Unwritten(GAME, (v1::Game::from(game), game.autoplay))
}

pub fn read_game(bytes: &[u8]) -> Result<Game, Unreadable> {
    let (version, mut body) = GAME.open(bytes)?;
    let mut game = Game::from(GAME.take::<v1::Game>(&mut body)?);
    if version > 1 {
        game.autoplay = GAME.parse(body)?;
    }
    Ok(game)
}

pub fn write_positions(positions: &[Position], autoplay: Autoplay) -> Unwritten<impl Serialize> {
    Unwritten(POSITIONS, (autoplay, positions))
}

/// The autoplay, and the positions one by one, so that the caller can find the room for them.
pub fn read_positions(
    bytes: &[u8],
) -> Result<(Autoplay, impl ExactSizeIterator<Item = Result<Position, Unreadable>>), Unreadable> {
    let mut body = POSITIONS.open(bytes)?.1;
    let (autoplay, len): (_, usize) = POSITIONS.take(&mut body)?;
    Ok((autoplay, (0..len).map(move |_| POSITIONS.take(&mut body))))
}

pub fn write_deals(list: &DealsWithRules) -> Unwritten<impl Serialize> {
    Unwritten(DEALS, (list.rules, &list.deals, list.first_board))
}

pub fn read_deals(bytes: &[u8]) -> Result<DealsWithRules, Unreadable> {
    let (rules, deals, first_board) = DEALS.parse(DEALS.open(bytes)?.1)?;
    Ok(DealsWithRules { rules, deals, first_board })
}

pub fn write_env(settings: &Settings, episode: &Episode) -> Unwritten<impl Serialize> {
    Unwritten(ENV, (v1::Settings::from(settings), episode, v2::EnvOptions::from(settings)))
}

pub fn read_env(bytes: &[u8]) -> Result<(Settings, Episode), Unreadable> {
    read_settings_and_state(ENV, bytes)
}

/// `threads` are those asked for: `None` is all the cores of whichever machine reads this.
pub fn write_vector_env(batch: &Batch, threads: Option<usize>) -> Unwritten<impl Serialize> {
    let Batch { settings, episodes, autoreset, .. } = batch;
    let rows = v1::Rows { episodes: episodes.into(), autoreset: *autoreset, threads };
    Unwritten(VECTOR_ENV, (v1::Settings::from(settings), rows, v2::EnvOptions::from(settings)))
}

pub fn read_vector_env(bytes: &[u8]) -> Result<(Batch, Option<usize>), Unreadable> {
    let (settings, rows) = read_settings_and_state(VECTOR_ENV, bytes)?;
    let v1::Rows { episodes, autoreset, threads } = rows;
    let (episodes, workers) = (episodes.into_owned(), StepPool::new(1));
    Ok((Batch { settings, episodes, autoreset, workers }, threads))
}

/// Both environments store their settings, then their state, and from version 2 further options.
fn read_settings_and_state<State: DeserializeOwned>(
    format: Format,
    bytes: &[u8],
) -> Result<(Settings, State), Unreadable> {
    let (version, mut body) = format.open(bytes)?;
    let (settings, state): (v1::Settings, _) = format.take(&mut body)?;
    let mut settings = settings.into();
    if version > 1 {
        let options: v2::EnvOptions = format.parse(body)?;
        options.apply(&mut settings).ok_or(Unreadable::Damaged(format.name))?;
    }
    Ok((settings, state))
}
