//! Many positions as one, where they differ only in which of its two parents a card lies on.
//!
//! A blurred position allows every single-card move that any of its positions allows, and
//! supermoves are made of those. So if no win can be reached from it, none can from them.

use crate::position::{Bitboards, Key};
use crate::{Card, CardSet, Position, Rules};

/// What stays the same throughout a search.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    rules: Rules,
    /// What lay under each card at the start.
    supports: [u8; Card::COUNT],
    /// The cards, in whole ranks, whose two parents are told apart.
    sharp: CardSet,
}

impl Lens {
    /// Tells parents apart for cards of at least this rank.
    pub fn new(root: &Position, lowest_sharp_rank: u8) -> Self {
        let sharp = CardSet::ALL - CardSet::below_rank(lowest_sharp_rank);
        Self { rules: root.rules(), supports: *root.supports(), sharp }
    }
}

/// The cards that may lie on their low parent, and those that may lie on their high parent.
pub(super) type Parents = [CardSet; 2];

#[derive(Clone, Copy)]
pub(super) struct Blurred {
    /// Column cards that are exposed, or directly under a card that fits on them.
    open: CardSet,
    home: CardSet,
    in_cell: CardSet,
    bottom: CardSet,
    pub parents: Parents,
}

impl Blurred {
    pub fn of(position: &Position) -> Self {
        let Bitboards { exposed, home, in_cell, bottom, on_low, on_high } = *position.bits();
        let open = exposed | on_low.low_parents() | on_high.high_parents();
        Self { open, home, in_cell, bottom, parents: [on_low, on_high] }
    }

    #[inline(always)]
    pub fn is_won(&self) -> bool {
        self.home == CardSet::ALL
    }

    /// Equal for positions that differ only in the parents of cards that are not sharp.
    #[inline(always)]
    pub fn key(&self, lens: &Lens) -> Key {
        let [low, high] = self.parents;
        let (on_low, on_high) = (low | (high - lens.sharp), high & lens.sharp);
        Bitboards { on_low, on_high, ..self.places() }.key()
    }

    /// Lower for positions with fewer cards out of order and more room, so that wins come early.
    #[inline(always)]
    pub fn priority(&self) -> usize {
        let [on_low, on_high] = self.parents;
        super::exhaustive::priority(&Bitboards { on_low, on_high, ..self.places() })
    }

    /// The cards that are home, in a cell or at the bottom, and nothing else.
    #[inline(always)]
    fn places(&self) -> Bitboards {
        let Self { home, in_cell, bottom, .. } = *self;
        Bitboards { home, in_cell, bottom, ..Bitboards::default() }
    }

    /// The cards that are exposed in at least one of the positions.
    #[inline(always)]
    fn maybe_exposed(&self) -> CardSet {
        let [low, high] = self.parents;
        // Twins that are both well placed cover both parents, whichever way round they lie.
        let paired = (low | high) & (low | high).twins();
        self.open - (((low - high) | paired).low_parents() | ((high - low) | paired).high_parents())
    }

    /// Takes up `card`, keeping only the positions in which it could move.
    #[inline(always)]
    fn without(mut self, card: Card, lens: &Lens) -> Self {
        let ([low, high], own) = (self.parents, CardSet::of(card));
        let has_not_moved = !(self.in_cell | self.bottom | low | high).contains(card);
        let uncovered = CardSet::of_index(lens.supports[card.index()]).when(has_not_moved);
        self.open = (self.open | uncovered) - own;
        self.in_cell = self.in_cell - own;
        self.bottom = self.bottom - own;
        self.parents = [low - (own | own.children_of_low()), high - (own | own.children_of_high())];
        self
    }

    /// Lays a card that has been taken up on its low parent, its high one, or either.
    #[inline(always)]
    fn built(mut self, own: CardSet, on_low: bool, on_high: bool) -> Self {
        let ([low, high], twin) = (self.parents, own.twins());
        self.open |= own;
        self.parents = [
            (low | own.when(on_low)) - twin.when(!on_high),
            (high | own.when(on_high)) - twin.when(!on_low),
        ];
        self
    }

    /// Sends home the cards that no win needs, where all the positions have them free.
    #[inline(always)]
    fn collected(mut self, lens: &Lens) -> Self {
        loop {
            let [low, high] = self.parents;
            let free = (self.open - (low.low_parents() | high.high_parents())) | self.in_cell;
            let Some(card) = (self.places().needless() & free).first() else { return self };
            self = self.without(card, lens);
            self.home |= CardSet::of(card);
        }
    }

    /// Adds what each move of one card leads to.
    #[inline(always)]
    pub fn add_children(&self, lens: &Lens, children: &mut Vec<Self>) {
        let places = self.places();
        let has_cell = places.free_cells(lens.rules) > 0;
        let has_column = places.empty_columns(lens.rules) > 0;
        let first = children.len();
        for card in (self.maybe_exposed() | self.in_cell).iter() {
            let (rest, own) = (self.without(card, lens), CardSet::of(card));
            if places.wanted().contains(card) {
                children.push(Self { home: rest.home | own, ..rest });
            }
            if has_cell && !self.in_cell.contains(card) {
                children.push(Self { in_cell: rest.in_cell | own, ..rest });
            }
            if has_column && !self.bottom.contains(card) {
                children.push(Self { bottom: rest.bottom | own, open: rest.open | own, ..rest });
            }
            let exposed = rest.maybe_exposed();
            let on_low = exposed.children_of_low().contains(card);
            let on_high = exposed.children_of_high().contains(card);
            if on_low && on_high && lens.sharp.contains(card) {
                children.extend([rest.built(own, true, false), rest.built(own, false, true)]);
            } else if on_low || on_high {
                children.push(rest.built(own, on_low, on_high));
            }
        }
        for child in &mut children[first..] {
            *child = child.collected(lens);
        }
    }
}
