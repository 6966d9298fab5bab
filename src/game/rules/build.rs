//! The parent relation: which card may lie on which.
//!
//! A card has a **low** parent, a club or diamond, and a **high** one, a heart or spade. Under
//! [`Build::Suit`] only one of the two exists. [`Build::parents`] says which they are, and all else
//! is derived from that, or is the same relation for whole sets of cards and is tested against it.

use crate::{Action, Card, CardSet, Suit, Target};

const CLUBS: u64 = CardSet::of_suit(Suit::Clubs).0;
const DIAMONDS: u64 = CLUBS << 1;
const HEARTS: u64 = CLUBS << 2;
const SPADES: u64 = CLUBS << 3;
const LOW: u64 = CLUBS | DIAMONDS;
const HIGH: u64 = HEARTS | SPADES;

/// How columns are built down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Build {
    /// A card's two parents are one rank higher and of the other colour.
    Alternate,
    /// A card's one parent is the next higher card of its suit.
    Suit,
}

/// For each build, target and card, the card that it lands on, or [`Card::NONE`].
static LANDINGS: [[[u8; 64]; 8]; 2] = {
    let (mut table, mut entry) = ([[[Card::NONE; 64]; 8]; 2], 0);
    while entry < 2 * 2 * Card::COUNT {
        let (build, side, card) = (entry % 2, entry / 2 % 2, entry / 4);
        if let Some(parent) = Build::ALL[build].parents(Card(card as u8))[side] {
            table[build][Target::LowParent as usize + side][card] = parent.0;
        }
        entry += 1;
    }
    table
};

impl Build {
    pub(crate) const ALL: [Self; 2] = [Self::Alternate, Self::Suit];

    /// The club or diamond that `card` fits on, and the heart or spade.
    pub const fn parents(self, card: Card) -> [Option<Card>; 2] {
        let above = card.rank() + 1;
        match (self, card.suit()) {
            (Self::Alternate, Suit::Clubs | Suit::Spades) => {
                [Card::of(above, Suit::Diamonds), Card::of(above, Suit::Hearts)]
            }
            (Self::Alternate, _) => [Card::of(above, Suit::Clubs), Card::of(above, Suit::Spades)],
            (Self::Suit, suit @ (Suit::Clubs | Suit::Diamonds)) => [Card::of(above, suit), None],
            (Self::Suit, suit) => [None, Card::of(above, suit)],
        }
    }

    /// Whether `card` may lie on `parent`.
    #[inline]
    pub const fn fits(self, card: Card, parent: Card) -> bool {
        self.parents_of(CardSet::of(card)).contains(parent)
    }

    /// The card that `action` builds on, if it builds on one.
    #[inline]
    pub fn landing(self, action: Action) -> Option<Card> {
        Card::new(self.landing_index(action))
    }

    #[inline]
    pub(crate) fn landing_index(self, action: Action) -> u8 {
        LANDINGS[self as usize][action.target as usize][action.card.index() % 64]
    }

    /// [`Self::landing_index`] for every card.
    #[inline]
    pub(crate) fn landing_indices(self, target: Target) -> &'static [u8; Card::COUNT] {
        LANDINGS[self as usize][target as usize].first_chunk().expect("a row covers the deck")
    }

    /// The action that puts `card` on `parent`, if it fits.
    pub(crate) fn action_onto(self, card: Card, parent: Card) -> Option<Action> {
        let actions = [Target::LowParent, Target::HighParent].map(|target| Action { card, target });
        actions.into_iter().find(|&action| self.landing(action) == Some(parent))
    }

    /// The low parents of the first set, and the high parents of the second.
    #[inline]
    pub(crate) const fn under(self, CardSet(low): CardSet, CardSet(high): CardSet) -> CardSet {
        let parents = match self {
            Self::Alternate => {
                ((low & CLUBS) << 5 | (low & DIAMONDS) << 3 | (low & HIGH) << 2)
                    | ((high & LOW) << 6 | (high & HEARTS) << 5 | (high & SPADES) << 3)
            }
            Self::Suit => (low & LOW | high & HIGH) << 4,
        };
        CardSet(parents & CardSet::ALL.0)
    }

    /// The cards that any of `cards` fits on.
    #[inline]
    pub(crate) const fn parents_of(self, cards: CardSet) -> CardSet {
        CardSet(self.partners(cards) << 4 & CardSet::ALL.0)
    }

    /// The cards that fit on any of `cards`.
    #[inline]
    pub(crate) const fn children_of(self, cards: CardSet) -> CardSet {
        CardSet(self.partners(cards) >> 4)
    }

    /// The cards that fit on a club or diamond of `cards`, and those that fit on a heart or spade.
    #[inline]
    pub(crate) const fn children_by_side(self, CardSet(set): CardSet) -> [CardSet; 2] {
        match self {
            Self::Alternate => [
                CardSet((set & DIAMONDS) >> 5 | (set & CLUBS) >> 3 | (set & LOW) >> 2),
                CardSet((set & HIGH) >> 6 | (set & SPADES) >> 5 | (set & HEARTS) >> 3),
            ],
            Self::Suit => [CardSet((set & LOW) >> 4), CardSet((set & HIGH) >> 4)],
        }
    }

    /// The cards above an ace whose children are all among `cards`.
    #[inline]
    pub(crate) const fn with_all_children_in(self, CardSet(set): CardSet) -> CardSet {
        let partners = match self {
            Self::Alternate => other_colours(set & set >> 3, set >> 1 & set >> 2),
            Self::Suit => set,
        };
        CardSet(partners << 4 & CardSet::ALL.0)
    }

    /// For each of `cards`, the cards of its rank in the suits that it builds with.
    #[inline]
    const fn partners(self, CardSet(set): CardSet) -> u64 {
        match self {
            Self::Alternate => other_colours(set | set >> 3, set >> 1 | set >> 2),
            Self::Suit => set,
        }
    }
}

/// The red cards of the ranks whose club is in `black`, and the black ones of those in `red`.
#[inline]
const fn other_colours(black: u64, red: u64) -> u64 {
    ((red & CLUBS) * 0b1001) | ((black & CLUBS) * 0b0110)
}

#[test]
fn the_sets_agree_with_each_card_s_parents() {
    for (build, card) in
        Build::ALL.into_iter().flat_map(|b| CardSet::ALL.iter().map(move |c| (b, c)))
    {
        let (own, none) = (CardSet::of(card), CardSet::EMPTY);
        let [low, high] = build.parents(card).map(|parent| parent.map_or(none, CardSet::of));
        assert_eq!([build.under(own, none), build.under(none, own)], [low, high]);
        assert_eq!(build.parents_of(own), low | high);
        for other in CardSet::ALL.iter() {
            let sides = build.children_by_side(CardSet::of(other)).map(|set| set.contains(card));
            assert_eq!(sides, [low.contains(other), high.contains(other)]);
            assert_eq!(build.children_of(CardSet::of(other)).contains(card), sides[0] | sides[1]);
            let lacks_a_child = !build.with_all_children_in(CardSet::ALL - own).contains(other);
            assert_eq!(lacks_a_child, sides[0] | sides[1] | (other.rank() == 0));
        }
    }
}
