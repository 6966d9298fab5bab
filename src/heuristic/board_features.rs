//! The named features of a board, each defined once.
//!
//! They come in groups by what they depend on, so that a search can update them move by move.
//! Each group reports its features to `add`, which either counts or weighs them.

use crate::game::position::Bitboards;
use crate::{Build, Card, CardSet, Rules, Suit};

macro_rules! features {
    ($($variant:ident $name:literal,)+) => {
        #[doc = include_str!("board_features.md")]
        #[allow(missing_docs)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $($variant,)+
        }

        impl Feature {
            /// Every feature, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The feature's name.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

features! {
    CardsLeft "cards_left",
    CoveringNext "covering_next",
    CoveringSecond "covering_second",
    CoveringLowest "covering_lowest",
    AceTwoDepth "ace_two_depth",
    Heineman "heineman",
    Blockers "blockers",
    SuitBlockers "suit_blockers",
    BlockingRuns "blocking_runs",
    UnsortedColumns "unsorted_columns",
    TangledColumns "tangled_columns",
    BuriedParents "buried_parents",
    WellPlaced "well_placed",
    WellPlacedRanks "well_placed_ranks",
    SameColour "same_colour",
    OnLowerCard "on_lower_card",
    BottomRanks "bottom_ranks",
    BottomKings "bottom_kings",
    CellRanks "cell_ranks",
    CellKings "cell_kings",
    FreeCells "free_cells",
    EmptyColumns "empty_columns",
    Capacity "capacity",
    NoSpace "no_space",
    SpaceUpToThree "space_up_to_three",
    FoundationSpread "foundation_spread",
    ColourGap "colour_gap",
    CanGoHome "can_go_home",
    CanBuild "can_build",
    CanLeaveCell "can_leave_cell",
    CanBuildNext "can_build_next",
    CanLeaveCellNext "can_leave_cell_next",
}

pub(super) const FEATURES: usize = Feature::ALL.len();

/// The value of every feature, indexed by `Feature as usize`.
pub type FeatureValues = [i16; FEATURES];

/// What a card rests on: the number of a card, [`BOTTOM`] or [`CELL`].
pub(super) type Support = u8;
pub(super) const BOTTOM: Support = Card::NONE;
pub(super) const CELL: Support = Card::NONE + 1;

/// The features that a card gives by resting on `support`.
#[inline(always)]
pub(super) fn of_pair(
    build: Build,
    card: Card,
    support: Support,
    mut add: impl FnMut(Feature, i32),
) {
    let under = Card(support);
    let on_card = support < BOTTOM;
    let fits = i32::from(build.fits(card, under));
    let (rank, is_king) = (i32::from(card.rank()), i32::from(card.rank() == 12));
    let (at_bottom, in_cell) = (i32::from(support == BOTTOM), i32::from(support == CELL));
    add(Feature::CardsLeft, 1);
    add(Feature::WellPlaced, fits);
    add(Feature::WellPlacedRanks, fits * rank);
    add(Feature::SameColour, (on_card & (card.suit().is_red() == under.suit().is_red())).into());
    add(Feature::OnLowerCard, (under.rank() < card.rank()).into());
    add(Feature::BottomRanks, at_bottom * rank);
    add(Feature::BottomKings, at_bottom * is_king);
    add(Feature::CellRanks, in_cell * rank);
    add(Feature::CellKings, in_cell * is_king);
}

/// What a card adds to [`of_pair`] if it lies above a lower rank.
#[inline(always)]
pub(super) fn of_blocker(
    build: Build,
    card: Card,
    support: Support,
    mut add: impl FnMut(Feature, i32),
) {
    add(Feature::Blockers, 1);
    add(Feature::BlockingRuns, (!build.fits(card, Card(support))).into());
}

/// The features that a card gives by lying above `beneath`. Returns whether it is a blocker.
#[inline(always)]
pub(super) fn of_stack(
    build: Build,
    card: Card,
    support: Support,
    beneath: CardSet,
    well_placed: CardSet,
    mut add: impl FnMut(Feature, i32),
) -> bool {
    /// For each card: the lower ranks, those of its suit, and its parents under each build.
    static RELATIVES: [(CardSet, CardSet, [CardSet; 2]); 64] = {
        let mut table = [(CardSet::EMPTY, CardSet::EMPTY, [CardSet::EMPTY; 2]); 64];
        let mut index = 0;
        while let Some(card) = Card::new(index) {
            let (lower, own) = (CardSet::below_rank(card.rank()), CardSet::of(card));
            let parents = [Build::Alternate.parents_of(own), Build::Suit.parents_of(own)];
            table[card.index()] =
                (lower, CardSet(lower.0 & CardSet::of_suit(card.suit()).0), parents);
            index += 1;
        }
        table
    };
    let (lower, lower_in_suit, parents) = RELATIVES[card.index() % 64];
    let parents = parents[build as usize];
    let runs_beneath =
        (beneath - well_placed).when((parents & CardSet(1 << support)).is_empty()).len();
    add(Feature::UnsortedColumns, (runs_beneath == 1).into());
    add(Feature::TangledColumns, (runs_beneath == 2).into());
    add(Feature::SuitBlockers, (!(beneath & lower_in_suit).is_empty()).into());
    add(Feature::BuriedParents, ((beneath & parents) - CardSet(1 << support)).len() as i32);
    !(beneath & lower).is_empty()
}

/// The features that count the cards covering some marked cards.
pub(super) const COVERINGS: [Feature; 4] =
    [Feature::CoveringNext, Feature::CoveringSecond, Feature::CoveringLowest, Feature::AceTwoDepth];

/// The marked cards of each of [`COVERINGS`]. They change only with the foundations.
#[inline(always)]
pub(super) fn marked(bits: &Bitboards) -> [CardSet; 4] {
    let left = CardSet::ALL - bits.home;
    let lowest = left.first().map_or(0, Card::rank);
    let wanted = bits.wanted();
    [
        wanted,
        wanted.successors() & left,
        CardSet::below_rank(lowest + 2) & left,
        CardSet::below_rank(2) & left,
    ]
}

/// The features of the room to move. Returns what `covering_next` is multiplied by in `heineman`.
#[inline(always)]
pub(super) fn of_space(
    rules: Rules,
    free_cells: u32,
    empty_columns: u32,
    mut add: impl FnMut(Feature, i32),
) -> i32 {
    let space = (free_cells + empty_columns) as i32;
    add(Feature::FreeCells, free_cells as i32);
    add(Feature::EmptyColumns, empty_columns as i32);
    add(Feature::Capacity, rules.capacity(free_cells, empty_columns) as i32);
    add(Feature::NoSpace, (space == 0).into());
    add(Feature::SpaceUpToThree, space.min(3));
    1 + i32::from(space == 0)
}

/// The features of the foundations.
#[inline(always)]
pub(super) fn of_foundations(home: CardSet, mut add: impl FnMut(Feature, i32)) {
    let count = |suit| (home & CardSet::of_suit(suit)).len() as i32;
    let (c, d, h, s) =
        (count(Suit::Clubs), count(Suit::Diamonds), count(Suit::Hearts), count(Suit::Spades));
    add(Feature::FoundationSpread, c.max(d).max(h.max(s)) - c.min(d).min(h.min(s)));
    add(Feature::ColourGap, (d + h - c - s).abs());
}

/// The features of the moves at hand. `under_one` has the cards under exactly one card.
#[inline(always)]
pub(super) fn of_mobility(
    build: Build,
    bits: &Bitboards,
    under_one: CardSet,
    mut add: impl FnMut(Feature, i32),
) {
    let fitting = build.children_of(bits.exposed);
    add(Feature::CanGoHome, bits.ready().len() as i32);
    add(Feature::CanBuild, (fitting & (bits.exposed - bits.well_placed())).len() as i32);
    add(Feature::CanLeaveCell, (fitting & bits.in_cell).len() as i32);
    add(Feature::CanBuildNext, (fitting & (under_one - bits.well_placed())).len() as i32);
    add(Feature::CanLeaveCellNext, (build.children_of(under_one) & bits.in_cell).len() as i32);
}
