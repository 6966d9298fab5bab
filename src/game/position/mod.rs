//! A valid arrangement of the cards.

mod bitboards;
mod card_rows;
mod dealing;
mod key;
mod laying;
mod legality;
mod setup;
mod slots;

use std::hint::select_unpredictable as select;

use serde::Deserialize;

pub(crate) use bitboards::Bitboards;
pub(crate) use key::{Key, KeyMap, KeySet};
pub use setup::{InvalidBoard, Setup};

use crate::{Action, ActionSet, Autoplay, Card, CardSet, Refusal, Rules, Slot, Suit, Target};

/// Columns and cells are both piles, numbered with the columns first.
pub(crate) const FIRST_CELL: u8 = 10;
/// The pile number of cards on the foundations. As a pile it always reads as empty.
pub(crate) const HOME: u8 = 20;
/// The pile number of cards that a small deck leaves out.
pub(crate) const ABSENT: u8 = 21;
const PILES: usize = HOME as usize + 1;

/// See [`Position::identity`].
pub type Identity = [u8; Card::COUNT + 3];

/// Where every card is, under some [`Rules`]. Always valid, and 256 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Setup")]
#[repr(C)]
pub struct Position {
    bits: Bitboards,
    /// Bit `i` is set when pile `i` exists and is empty.
    vacant: u32,
    rules: Rules,
    /// For each pile, its last card.
    top: [u8; PILES],
    /// For each pile, its number of cards.
    height: [u8; PILES],
    /// For each card, its pile.
    pile: [u8; Card::COUNT],
    /// For each card, the card that it lies on.
    beneath: [u8; Card::COUNT],
    /// For each card, the number of cards under it.
    level: [u8; Card::COUNT],
}

const _: () = assert!(size_of::<Position>() == 256);

const fn pile_number(slot: Slot) -> u8 {
    match slot {
        Slot::Column(column) => column,
        Slot::Cell(cell) => FIRST_CELL + cell,
        Slot::Foundation => HOME,
    }
}

const fn slot_of_pile(pile: u8) -> Slot {
    match pile {
        ..FIRST_CELL => Slot::Column(pile),
        FIRST_CELL..HOME => Slot::Cell(pile - FIRST_CELL),
        _ => Slot::Foundation,
    }
}

impl Position {
    /// The rules in force.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Whether every card is home.
    #[inline]
    pub fn is_won(&self) -> bool {
        self.bits.is_won()
    }

    /// Whether the game is not won and no action is legal.
    pub fn is_stuck(&self) -> bool {
        !self.is_won() && self.legal_actions().is_empty()
    }

    /// The number of free cells.
    #[inline]
    pub fn free_cells(&self) -> u32 {
        self.bits.free_cells(self.rules)
    }

    /// The number of empty columns.
    #[inline]
    pub fn empty_columns(&self) -> u32 {
        self.bits.empty_columns(self.rules)
    }

    /// The most cards that one move can carry onto a card, or to an empty column (0 if none is).
    #[inline]
    pub fn capacity(&self, to_empty: bool) -> u32 {
        self.bits.capacity(self.rules, to_empty)
    }

    /// The cards on the foundations.
    #[inline]
    pub fn home(&self) -> CardSet {
        self.bits.home & self.rules.deck()
    }

    /// The number of cards on each foundation, in suit order.
    #[inline(always)]
    pub fn foundations(&self) -> [u8; 4] {
        Suit::ALL.map(|suit| (self.home() & CardSet::of_suit(suit)).len() as u8)
    }

    /// Whether the rules have this slot.
    pub fn has_slot(&self, slot: Slot) -> bool {
        match slot {
            Slot::Column(column) => column < self.rules.columns(),
            Slot::Cell(cell) => cell < self.rules.cells(),
            Slot::Foundation => true,
        }
    }

    /// Where `card` is, unless the deck leaves it out.
    pub fn slot_of(&self, card: Card) -> Option<Slot> {
        let pile = self.pile[card.index()];
        (pile != ABSENT).then(|| slot_of_pile(pile))
    }

    /// The exposed card of a column, or the card in a cell.
    pub fn top_of(&self, slot: Slot) -> Option<Card> {
        self.has_slot(slot).then(|| Card::new(self.top[usize::from(pile_number(slot))]))?
    }

    /// The column card that `card` lies on.
    #[inline]
    pub fn card_beneath(&self, card: Card) -> Option<Card> {
        Card::new(self.beneath[card.index()])
    }

    /// How many cards lie above `card` in its column.
    #[inline]
    pub fn cards_covering(&self, card: Card) -> u8 {
        let height = self.height[usize::from(self.pile[card.index()].min(HOME))];
        height.saturating_sub(self.level[card.index()] + 1)
    }

    /// `card` and every card under it, downwards.
    #[inline]
    pub fn pile_from(&self, card: Card) -> impl Iterator<Item = Card> {
        std::iter::successors(Some(card), |&card| self.card_beneath(card))
    }

    /// `card` and the cards under it for as long as they form a run.
    pub fn run_from(&self, card: Card) -> impl Iterator<Item = Card> {
        std::iter::successors(Some(card), move |&card| {
            self.card_beneath(card).filter(|&beneath| self.rules.build().fits(card, beneath))
        })
    }

    /// Bytes, none of them zero, that are equal exactly for positions with the same rules that
    /// differ at most in the order of their columns and cells.
    pub fn identity(&self) -> Identity {
        let mut bytes = [0; _];
        let (cards, rules) = bytes.split_at_mut(Card::COUNT);
        for ((byte, beneath), pile) in cards.iter_mut().zip(self.beneath).zip(self.pile) {
            *byte = 1 + beneath + u8::from(pile >= FIRST_CELL) + u8::from(pile >= HOME);
        }
        rules.copy_from_slice(&self.rules.packed().map(|byte| byte + 1));
        bytes
    }

    /// The actions that can be played.
    #[inline(always)]
    pub fn legal_actions(&self) -> ActionSet {
        self.bits.legal_actions(self.rules)
    }

    /// Plays `action`, or says why not and changes nothing.
    pub fn play(&mut self, action: Action) -> Result<(), Refusal> {
        self.check(action)?;
        self.apply(action);
        Ok(())
    }

    /// The card that `autoplay` sends home next.
    #[inline]
    pub fn next_autoplay(&self, autoplay: Autoplay) -> Option<Card> {
        self.bits.due(self.rules.build(), autoplay).first()
    }

    /// Sends home what `autoplay` takes, and returns the number of cards.
    #[inline(always)]
    pub fn collect(&mut self, autoplay: Autoplay) -> u32 {
        let mut count = 0;
        while let Some(card) = self.next_autoplay(autoplay) {
            self.move_run(Action::home(card), HOME);
            count += 1;
        }
        count
    }

    /// Plays a legal action and then `autoplay`, and returns the number of cards that this took.
    #[inline(always)]
    pub(crate) fn step(&mut self, action: Action, autoplay: Autoplay) -> u32 {
        self.apply(action);
        self.collect(autoplay)
    }

    #[inline]
    pub(crate) fn bits(&self) -> &Bitboards {
        &self.bits
    }

    /// The bitboards of this position or a descendant, after a legal action and `autoplay`.
    #[inline(always)]
    pub(crate) fn after(
        &self,
        mut bits: Bitboards,
        action: Action,
        autoplay: Autoplay,
    ) -> Bitboards {
        let build = self.rules.build();
        bits.apply(build, action, bits.beneath(build, action.card, &self.beneath));
        while let Some(card) = bits.due(build, autoplay).first() {
            bits.apply(build, Action::home(card), bits.beneath(build, card, &self.beneath));
        }
        bits
    }

    /// For each card, its pile number.
    #[inline(always)]
    pub(crate) fn piles(&self) -> &[u8; Card::COUNT] {
        &self.pile
    }

    /// For each card, the number of the card that it lies on, or [`Card::NONE`].
    #[inline(always)]
    pub(crate) fn supports(&self) -> &[u8; Card::COUNT] {
        &self.beneath
    }

    /// For each card, how many cards lie under it in a column.
    #[inline(always)]
    pub(crate) fn levels(&self) -> &[u8; Card::COUNT] {
        &self.level
    }

    /// For each pile, the number of its last card, or [`Card::NONE`].
    #[inline(always)]
    pub(crate) fn tops(&self) -> &[u8; PILES] {
        &self.top
    }

    /// For each pile, how many cards it has.
    #[inline(always)]
    pub(crate) fn heights(&self) -> &[u8; PILES] {
        &self.height
    }

    /// The slot that a legal action fills.
    pub(crate) fn destination(&self, action: Action) -> Slot {
        slot_of_pile(self.destination_pile(action))
    }

    /// Plays an action that is known to be legal.
    #[inline(always)]
    pub(crate) fn apply(&mut self, action: Action) {
        self.move_run(action, self.destination_pile(action));
    }

    /// Plays a move that is known to be legal into a chosen slot.
    pub(crate) fn apply_into(&mut self, action: Action, slot: Slot) {
        self.move_run(action, pile_number(slot));
    }

    #[inline(always)]
    pub(crate) fn destination_pile(&self, action: Action) -> u8 {
        const FIRST_PILE: [u8; 5] = [HOME, FIRST_CELL, 0, 0, 0];
        let first = FIRST_PILE[action.target as usize];
        let vacancy = first + ((self.vacant | 1 << HOME) >> first).trailing_zeros() as u8;
        let of_parent =
            self.pile[usize::from(self.rules.build().landing_index(action).min(Card::NONE - 1))];
        select(action.target as u8 >= Target::LowParent as u8, of_parent, vacancy)
    }

    #[inline(always)]
    fn move_run(&mut self, action: Action, to: u8) {
        let card = action.card.index();
        let (beneath, level) = (self.beneath[card], self.level[card]);
        let (source, destination) = (usize::from(self.pile[card]), usize::from(to));
        let (last, length) = (self.top[source], self.height[source] - level);
        let base = self.height[destination];

        self.bits.apply(self.rules.build(), action, beneath);
        let mut carried = usize::from(last);
        for offset in (1..length).rev() {
            self.pile[carried] = to;
            self.level[carried] = base + offset;
            carried = self.beneath[carried].into();
        }
        self.pile[card] = to;
        self.level[card] = base;
        self.beneath[card] = self.top[destination];

        self.top[source] = beneath;
        self.height[source] = level;
        self.top[destination] = select(to == HOME, Card::NONE, last);
        self.height[destination] = select(to == HOME, 0, base + length);
        self.vacant = (self.vacant | u32::from(level == 0) << source) & !(1 << destination);
    }
}
