//! A position with a move count and undo.

use crate::{Action, Autoplay, Move, Origin, Position, Refusal};

/// A game in progress. Without an autoplay, nothing goes home unless it is asked to.
///
/// ```
/// use freecell::{Autoplay, DealNumber, Game, Origin, Position, Rules, notation};
///
/// let number = DealNumber::new(1)?;
/// let start = Position::from_number(Rules::STANDARD, number);
/// let mut game = Game::new(start, Origin::Number(number), Autoplay::Safe);
/// game.play_move(notation::read_move("6a")?)?;
/// game.play_move(notation::read_move("6b")?)?;
/// assert_eq!(game.moves(), 5, "three cards went home");
/// game.undo()?;
/// assert_eq!(game.moves(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    position: Position,
    origin: Origin,
    moves: u64,
    /// No card is ever due under it, here or in the history.
    pub(crate) autoplay: Autoplay,
    /// The position and move count before each step that can be undone.
    pub(crate) history: Vec<(Position, u64)>,
}

impl Game {
    /// A game in which `autoplay` applies at once, which cannot be undone, and after every move.
    pub fn new(mut position: Position, origin: Origin, autoplay: Autoplay) -> Self {
        let moves = position.collect(autoplay).into();
        Self::resumed(position, origin, autoplay, moves)
    }

    /// A game that reached `position` in `moves` moves, which cannot be undone. No card may be due.
    pub(crate) fn resumed(
        position: Position,
        origin: Origin,
        autoplay: Autoplay,
        moves: u64,
    ) -> Self {
        Self { position, origin, moves, autoplay, history: Vec::new() }
    }

    /// The position now.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Where the game started.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// What goes home after each move.
    pub fn autoplay(&self) -> Autoplay {
        self.autoplay
    }

    /// The moves made: one for a supermove, and one for each card collected.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Plays an action, or says why not and changes nothing.
    pub fn play(&mut self, action: Action) -> Result<(), Refusal> {
        let mut next = self.position;
        next.play(action)?;
        self.advance(next, 1);
        Ok(())
    }

    /// Plays a move between named slots, or says why not and changes nothing.
    pub fn play_move(&mut self, written: Move) -> Result<(), Refusal> {
        let mut next = self.position;
        next.play_move(written)?;
        self.advance(next, 1);
        Ok(())
    }

    /// Sends home what `autoplay` takes, as one undo step, and returns the number of cards.
    pub fn collect(&mut self, autoplay: Autoplay) -> u32 {
        let mut next = self.position;
        let count = next.collect(autoplay);
        if count > 0 {
            self.advance(next, count);
        }
        count
    }

    /// Takes back one play with its autoplay, or one whole collect.
    pub fn undo(&mut self) -> Result<(), Refusal> {
        (self.position, self.moves) = self.history.pop().ok_or(Refusal::NothingToUndo)?;
        Ok(())
    }

    fn advance(&mut self, next: Position, moves: u32) {
        self.history.push((self.position, self.moves));
        self.position = next;
        self.moves += u64::from(moves + self.position.collect(self.autoplay));
    }
}
