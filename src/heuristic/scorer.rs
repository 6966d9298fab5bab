//! The one interface between a search and whatever scores its positions.

use crate::{Action, Autoplay, Card, CardSet, Position, Record, Rules, Status};

/// Lower is better. Whole numbers compare quickly, and the same on every processor.
pub type Score = i32;

/// A position within a search.
#[derive(Clone, Copy)]
pub struct Node<Memo> {
    pub position: Position,
    /// What the scorer keeps beside the position.
    pub memo: Memo,
    /// The moves from the start, autoplayed cards included.
    pub moves: u32,
    /// The decisions from the start.
    pub steps: u32,
}

impl<Memo> Node<Memo> {
    /// The start of a search: `position` after `autoplay`.
    #[inline(always)]
    pub fn root(
        scorer: &impl Scorer<Memo = Memo>,
        mut position: Position,
        autoplay: Autoplay,
    ) -> Self {
        let moves = position.collect(autoplay);
        Self { memo: scorer.memo(&position), position, moves, steps: 0 }
    }

    /// Plays a legal action and then `autoplay`, and leaves the memo as it is.
    #[inline(always)]
    pub fn step(&mut self, action: Action, autoplay: Autoplay) {
        self.moves += 1 + self.position.step(action, autoplay);
        self.steps += 1;
    }

    /// This position as the outcome of a search that has not ended yet.
    #[inline]
    pub fn record(&self) -> Record {
        let (moves, steps) = (self.moves.into(), self.steps.into());
        let cards_home = self.position.home().len() as u8;
        Record { status: Status::Unknown, moves, steps, nodes: 0, cards_home }
    }
}

/// Scores the children of a node. Searches run inside [`accelerated`](crate::support::cpu::accelerated),
/// so the methods should be `#[inline(always)]`. The default ones are for scores that [`ordered`] made.
pub trait Scorer {
    /// What is kept beside each position, so that its children are quick to score.
    type Memo: Copy;
    /// A node with one run taken off the table.
    type Lifted: Copy;
    /// Whether a score takes so few instructions that reading the rules' switches adds a tenth.
    const IS_QUICK: bool = false;

    fn memo(&self, position: &Position) -> Self::Memo;

    /// Plays a legal action and then `autoplay`, keeping the counts and any memo up to date.
    #[inline(always)]
    fn play(&self, node: &mut Node<Self::Memo>, action: Action, autoplay: Autoplay) {
        node.step(action, autoplay);
    }

    /// A search disregards the score of a won position.
    fn score(&mut self, node: &Node<Self::Memo>) -> Score;

    /// The number that `score` stands for, which A* takes as the moves to go.
    #[inline]
    fn value(&self, score: Score) -> f32 {
        f32::from_bits(score.unsigned_abs()).copysign(score as f32)
    }

    /// The number that best-first search adds for each step from the start.
    #[inline]
    fn step_cost(&self) -> f32 {
        0.0
    }

    /// What best-first search adds to the score of a position this many steps from the start.
    #[inline]
    fn cost_of(&self, steps: u32) -> Score {
        ordered(self.step_cost() * steps as f32)
    }

    /// The sum of a score and a cost.
    #[inline(always)]
    fn add(&self, score: Score, cost: Score) -> Score {
        ordered(self.value(score) + self.value(cost))
    }

    /// Takes up a card and its run, so that each place where they can go is scored without
    /// playing the move. With `None`, the search plays those moves instead, as it must if that
    /// uncovers a card of the set, which autoplay would send home.
    ///
    /// The rules are the node's own. Given apart from it, they can be constants.
    #[inline]
    fn lift(&self, _: &Node<Self::Memo>, _: Rules, _: Card, _: CardSet) -> Option<Self::Lifted> {
        None
    }

    /// The score after the action, which puts the lifted run in a cell or a column.
    fn score_landing(
        &mut self,
        _: &Node<Self::Memo>,
        _: Rules,
        _: Self::Lifted,
        _: Action,
    ) -> Score {
        unreachable!("a scorer that lifts runs also lands them")
    }
}

/// Scores each position by itself, with a function that never gives NaN. Lower is better.
#[derive(Clone, Copy, Debug)]
pub struct FromScratch<Function> {
    function: Function,
    step_cost: f32,
}

impl<Function: FnMut(&Position) -> f32> FromScratch<Function> {
    /// `step_cost` is as in [`Heuristic::new`](super::Heuristic::new).
    pub fn new(function: Function, step_cost: f32) -> Self {
        Self { function, step_cost }
    }
}

impl<Function: FnMut(&Position) -> f32> Scorer for FromScratch<Function> {
    type Memo = ();
    type Lifted = std::convert::Infallible;

    fn memo(&self, _: &Position) {}

    #[inline(always)]
    fn score(&mut self, node: &Node<()>) -> Score {
        ordered((self.function)(&node.position))
    }

    #[inline]
    fn step_cost(&self) -> f32 {
        self.step_cost
    }
}

/// The score that sorts as `value` does, with both zeros equal.
#[inline]
pub fn ordered(value: f32) -> Score {
    let magnitude = value.abs().to_bits() as Score;
    if value < 0.0 { -magnitude } else { magnitude }
}
