//! The rules of play, on sets of cards.
//!
//! Nothing here knows which column or cell a card is in, so positions that differ only in the
//! order of their columns or cells have the same bitboards.

use serde::{Deserialize, Serialize};

use crate::{Action, ActionSet, Autoplay, Card, CardSet, Rules, Target};

/// What each card rests on, and which cards are exposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bitboards {
    /// The last card of each column.
    pub exposed: CardSet,
    /// Cards on the foundations, and cards that a small deck leaves out.
    pub home: CardSet,
    pub in_cell: CardSet,
    /// The first card of each column.
    pub bottom: CardSet,
    /// Cards lying on the club or diamond that they fit.
    pub on_low: CardSet,
    /// Cards lying on the heart or spade that they fit.
    pub on_high: CardSet,
}

/// Identifies a position exactly, up to the order of columns and cells, among the descendants
/// of any one position.
///
/// Three bits a card say whether it is home, in a cell, at the bottom, on either parent, or none
/// of these. In that last case it has not left the card that it lay on in the common ancestor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Key(pub [u64; 3]);

impl Key {
    #[inline(always)]
    pub fn digest(&self) -> u64 {
        #[inline(always)]
        fn fold(a: u64, b: u64) -> u64 {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        }
        let [a, b, c] = self.0;
        let pair = fold(a ^ 0x9e37_79b9_7f4a_7c15, b ^ 0xbf58_476d_1ce4_e5b9);
        fold(pair ^ c, 0x94d0_49bb_1331_11eb)
    }
}

impl std::hash::Hash for Key {
    #[inline(always)]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest());
    }
}

impl Bitboards {
    #[inline(always)]
    pub fn key(&self) -> Key {
        let planes = [
            self.on_low | self.in_cell,
            self.on_high | self.in_cell | self.bottom,
            self.home | self.bottom,
        ];
        Key([planes[0].0, planes[1].0, planes[2].0])
    }

    #[inline(always)]
    pub fn is_won(&self) -> bool {
        self.home == CardSet::ALL
    }

    #[inline(always)]
    pub fn free_cells(&self, rules: Rules) -> u32 {
        u32::from(rules.cells()) - self.in_cell.len()
    }

    #[inline(always)]
    pub fn empty_columns(&self, rules: Rules) -> u32 {
        u32::from(rules.columns()) - self.bottom.len()
    }

    /// The most cards that one move can carry with this much room beside its destination.
    #[inline(always)]
    pub const fn capacity_with(free_cells: u32, empty_columns: u32) -> u32 {
        (free_cells + 1) << empty_columns
    }

    /// The most cards that one move can carry.
    #[inline(always)]
    pub fn capacity(&self, rules: Rules, to_empty: bool) -> u32 {
        let empty = self.empty_columns(rules);
        let onto_card = Self::capacity_with(self.free_cells(rules), empty);
        if to_empty { onto_card / 2 * u32::from(empty > 0) } else { onto_card }
    }

    /// The cards that fit the card directly under them.
    #[inline(always)]
    pub fn well_placed(&self) -> CardSet {
        self.on_low | self.on_high
    }

    /// The next card of each unfinished foundation.
    #[inline(always)]
    pub fn wanted(&self) -> CardSet {
        (self.home.successors() | CardSet::below_rank(1)) - self.home
    }

    /// The cards that can go home now.
    #[inline(always)]
    pub fn ready(&self) -> CardSet {
        self.wanted() & (self.exposed | self.in_cell)
    }

    /// The cards that `autoplay` sends home as soon as nothing covers them.
    #[inline(always)]
    pub fn eligible(&self, autoplay: Autoplay) -> CardSet {
        match autoplay {
            Autoplay::Off => CardSet::EMPTY,
            Autoplay::Safe => {
                self.wanted() & (CardSet::below_rank(2) | self.home.parents_of_pairs())
            }
            Autoplay::All => self.wanted(),
        }
    }

    /// The cards that `autoplay` sends home now.
    #[inline(always)]
    pub fn due(&self, autoplay: Autoplay) -> CardSet {
        self.eligible(autoplay) & (self.exposed | self.in_cell)
    }

    /// The cards directly beneath `cards` that continue their runs.
    #[inline(always)]
    pub fn run_step(&self, cards: CardSet) -> CardSet {
        (cards & self.on_low).low_parents() | (cards & self.on_high).high_parents()
    }

    /// The column cards that head a run within capacity: onto a card, and to an empty column.
    #[inline(always)]
    pub fn movable(&self, rules: Rules) -> (CardSet, CardSet) {
        let (capacity, capacity_to_empty) =
            (self.capacity(rules, false), self.capacity(rules, true));
        let mut onto_card = self.exposed;
        let mut to_empty = self.exposed.when(capacity_to_empty > 0);
        let mut heads = self.exposed;
        let mut length = 2;
        // Runs of two are taken before the first test: the loop then mostly runs once.
        loop {
            heads = self.run_step(heads).when(length <= capacity);
            onto_card |= heads;
            to_empty |= heads.when(length <= capacity_to_empty);
            length += 1;
            if (heads & self.well_placed()).when(length <= capacity).is_empty() {
                return (onto_card, to_empty);
            }
        }
    }

    #[inline(always)]
    pub fn legal_actions(&self, rules: Rules) -> ActionSet {
        let (onto_card, to_empty) = self.movable(rules);
        let onto_card = onto_card | self.in_cell;
        ActionSet([
            self.ready(),
            self.exposed.when(self.free_cells(rules) > 0),
            (to_empty - self.bottom) | self.in_cell.when(self.empty_columns(rules) > 0),
            onto_card & self.exposed.children_of_low(),
            onto_card & self.exposed.children_of_high(),
        ])
    }

    /// Makes a legal move whose card lies on card number `beneath`. Has no branches.
    #[inline(always)]
    pub fn apply(&mut self, action: Action, beneath: u8) {
        let card = CardSet::of(action.card);
        let landing = |target| card.when(action.target == target);
        let leaves_columns = landing(Target::Foundation) | landing(Target::Cell);
        let covered = CardSet::of_index(action.parent_index());
        let uncovered = CardSet::of_index(beneath);
        self.exposed =
            (self.exposed | uncovered | (self.in_cell & card)) - (leaves_columns | covered);
        self.home |= landing(Target::Foundation);
        self.in_cell = (self.in_cell - card) | landing(Target::Cell);
        self.bottom = (self.bottom - card) | landing(Target::EmptyColumn);
        self.on_low = (self.on_low - card) | landing(Target::LowParent);
        self.on_high = (self.on_high - card) | landing(Target::HighParent);
    }

    /// The number of the card under `card`, given what lay under each card in any ancestor.
    #[inline(always)]
    fn beneath(&self, card: Card, ancestor: &[u8; Card::COUNT]) -> u8 {
        use std::hint::select_unpredictable as select;
        let parent = |target| Action { card, target }.parent_index();
        let mut beneath = ancestor[card.index()];
        beneath = select((self.in_cell | self.bottom).contains(card), Card::NONE, beneath);
        beneath = select(self.on_low.contains(card), parent(Target::LowParent), beneath);
        select(self.on_high.contains(card), parent(Target::HighParent), beneath)
    }

    /// The bitboards after a legal action and `autoplay`, given what lay under each card in
    /// this position or any ancestor of it.
    #[inline(always)]
    pub fn after(
        mut self,
        action: Action,
        autoplay: Autoplay,
        ancestor: &[u8; Card::COUNT],
    ) -> Self {
        self.apply(action, self.beneath(action.card, ancestor));
        while let Some(card) = self.due(autoplay).first() {
            self.apply(Action::home(card), self.beneath(card, ancestor));
        }
        self
    }
}
