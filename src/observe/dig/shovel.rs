//! Finds where the [dig's](super) loose cards go, for eight columns at once, one in each lane.
//!
//! A set of cards is two words. Each has a black suit in its low half and a red suit in its high
//! half, with a bit for each rank. So "one rank down, in the other colour" is one rotation, and the
//! union of the words has a bit for each **kind** of card: a rank and a colour.
//!
//! The two cards of a kind have the same parents and children, so it is enough to count how many
//! of them find a parent. No choice is ever made between suits, which keeps the dig symmetric.
//! When building by suit, each card is a kind of its own.

use fearless_simd::{prelude::*, u8x16, u16x16, u32x8};

use crate::observe::plane::ones;
use crate::observe::table::{Layer, Table};
use crate::{Build, Card, CardSet, Position};

/// A word for each of eight columns.
type Words<S> = u32x8<S>;

/// The result of taking one card off each column, packed into a byte for each column.
#[derive(Clone, Copy)]
pub(super) struct Outcome<S: Simd>(pub Layer<S>);

impl<S: Simd> Outcome<S> {
    /// How many loose cards then need a cell. The count stops at 31, far above any game's room.
    #[inline(always)]
    pub fn cells_needed(self) -> Layer<S> {
        self.0 & 31
    }

    /// 1 if the card, when it was uncovered, had a child among those that needed a cell.
    #[inline(always)]
    pub fn takes_a_child(self) -> Layer<S> {
        (self.0 & 32).min(1)
    }

    /// See [`Dig::fate`](super::Dig::fate).
    #[inline(always)]
    pub fn fate(self) -> Layer<S> {
        self.0 >> 6
    }
}

/// `cards` as two words, in every lane.
#[inline(always)]
fn set_of<S: Simd>(simd: S, cards: CardSet) -> [Words<S>; 2] {
    // A rank is four bits: C, D, H, S. Each step halves the gaps between the ranks of a suit.
    let mut suits = [0; 4];
    for (suit, ranks) in suits.iter_mut().enumerate() {
        let mut bits = cards.0 >> suit & 0x1111_1111_1111_1111;
        bits = (bits | bits >> 3) & 0x0303_0303_0303_0303;
        bits = (bits | bits >> 6) & 0x000f_000f_000f_000f;
        *ranks = (bits.wrapping_mul(0x0001_0010_0100_1000) >> 48) as u32;
    }
    [Words::splat(simd, suits[0] | suits[1] << 16), Words::splat(simd, suits[3] | suits[2] << 16)]
}

/// For each of eight columns from `first` on, the set of its card in `layer`.
#[inline(always)]
fn sets_in<S: Simd>(simd: S, layer: &[u8; 16], first: usize) -> [Words<S>; 2] {
    static SETS: [[u32; 2]; 256] = {
        let (mut sets, mut card) = ([[0; 2]; 256], 0);
        while card < Card::COUNT {
            sets[card][card % 4 / 2] = 1 << (card / 4 + [0, 16, 16, 0][card % 4]);
            card += 1;
        }
        sets
    };
    let mut sets = [[0; 2]; 8];
    for (set, &card) in sets.iter_mut().zip(&layer[first..first + 8]) {
        *set = SETS[usize::from(card)];
    }
    let (low, high) = sets.as_flattened().split_at(8);
    Words::from_slice(simd, low).deinterleave(Words::from_slice(simd, high)).into()
}

/// The kinds that fit on these: one rank down, and perhaps in the other colour.
#[inline(always)]
fn children<S: Simd>(build: Build, kinds: Words<S>) -> Words<S> {
    match build {
        Build::Alternate => kinds >> 17 | kinds << 15,
        Build::Suit => kinds >> 1,
    }
}

/// `placed`, and all of `loose` that can be built down from it. Each step follows chains of loose
/// cards twice as long as the step before did, so four steps cover all thirteen ranks.
#[inline(always)]
fn build_down<S: Simd>(build: Build, mut placed: Words<S>, mut loose: Words<S>) -> Words<S> {
    placed |= loose & children(build, placed);
    loose &= children(build, loose);
    for ranks in [2, 4, 8] {
        placed |= loose & placed >> ranks;
        loose &= loose >> ranks;
    }
    placed
}

/// Turns a set of cards into the kinds that it has at least once, and the kinds that it has twice.
/// When building by suit, each card is its own kind, so the set is returned as it is.
#[inline(always)]
fn counted<S: Simd>(build: Build, [one, other]: [Words<S>; 2]) -> [Words<S>; 2] {
    match build {
        Build::Alternate => [one | other, one & other],
        Build::Suit => [one, other],
    }
}

/// What is left of `loose` once all that can is built on `exposed`. All three are [`counted`].
#[inline(always)]
fn left_over<S: Simd>(build: Build, loose: [Words<S>; 2], exposed: [Words<S>; 2]) -> [Words<S>; 2] {
    let [fit_first, mut fit_second] = [children(build, exposed[0]), children(build, exposed[1])];
    let first = build_down(build, loose[0] & fit_first, loose[0]);
    if build == Build::Alternate {
        // If the first card of a kind can lie on a loose parent that has been placed, then a single
        // exposed parent is left for the second card.
        fit_second |= fit_first & children(build, first);
    }
    [loose[0] ^ first, loose[1] ^ build_down(build, loose[1] & fit_second, loose[1])]
}

/// Gives all ones in each lane where `cards` and the [`counted`] set `kinds` share a kind.
#[inline(always)]
fn is_among<S: Simd>(build: Build, cards: [Words<S>; 2], kinds: [Words<S>; 2]) -> Words<S> {
    let shared = match build {
        Build::Alternate => (cards[0] | cards[1]) & (kinds[0] | kinds[1]),
        Build::Suit => cards[0] & kinds[0] | cards[1] & kinds[1],
    };
    !ones(shared.simd_eq(0))
}

/// The cards of `gone` that cannot go home. Those that can are the unbroken row of bits from each
/// suit's ace up, and adding 1 at the ace carries through exactly that row and clears it.
#[inline(always)]
fn not_home<S: Simd>([one, other]: [Words<S>; 2]) -> [Words<S>; 2] {
    [one & (one + 0x1_0001), other & (other + 0x1_0001)]
}

#[inline(always)]
fn count<S: Simd>([one, other]: [Words<S>; 2]) -> Words<S> {
    let bytes = one.to_bytes().count_ones() + other.to_bytes().count_ones();
    (Words::from_bytes(bytes) * 0x0101_0101) >> 24
}

/// The lowest byte of each word.
#[inline(always)]
fn narrowed<S: Simd>(words: Words<S>) -> [u8; 8] {
    let halves: u16x16<S> = words.relaxed_narrow(words);
    let (low, _) = halves.split();
    let bytes: u8x16<S> = low.relaxed_narrow(low);
    *bytes.first_chunk().expect("eight bytes")
}

/// Digs every column, and writes each card's [`Outcome`] as its first note in `table`. Returns how
/// many cards each column's dig sends home before more than `places` cards first need a cell.
#[inline(always)]
pub(super) fn take_apart<S: Simd>(
    simd: S,
    position: &Position,
    places: u8,
    table: &mut Table<S>,
) -> Layer<S> {
    // Each arm passes a constant, so that its inlined loop never branches on the way of building.
    match position.rules().build() {
        Build::Alternate => take_apart_under(simd, Build::Alternate, position, places, table),
        Build::Suit => take_apart_under(simd, Build::Suit, position, places, table),
    }
}

#[inline(always)]
fn take_apart_under<S: Simd>(
    simd: S,
    build: Build,
    position: &Position,
    places: u8,
    table: &mut Table<S>,
) -> Layer<S> {
    let (bits, mut cards_home) = (position.bits(), [0; 16]);
    let (exposed, in_cell) = (set_of(simd, bits.exposed), set_of(simd, bits.in_cell));
    let home = set_of(simd, position.home());
    for first in [0, 8].into_iter().filter(|&first| first < position.rules().columns().into()) {
        let (tops, _) = table.layers().next().expect("the table has a layer");
        let own = sets_in(simd, tops, first);
        let others = counted(build, [exposed[0] ^ own[0], exposed[1] ^ own[1]]);

        // `gone` has the cards that are home or loose. `reached` follows it while the room lasts.
        let (mut gone, mut reached) = ([home[0] | in_cell[0], home[1] | in_cell[1]], home);
        let mut is_within_reach = Words::splat(simd, u32::MAX);
        let mut needing = counted(build, in_cell);
        for (layer, notes) in table.layers() {
            let card = sets_in(simd, layer, first);
            let its_children = [children(build, card[0]), children(build, card[1])];
            let takes_a_child = is_among(build, its_children, needing);

            gone = [gone[0] | card[0], gone[1] | card[1]];
            let loose = not_home(gone);
            needing = left_over(build, counted(build, loose), others);

            let needed = count(needing).min(31);
            let goes_home = !ones((card[0] & !loose[0] | card[1] & !loose[1]).simd_eq(0));
            // The fate takes the top two bits: 64 is a cell, 128 a parent, and 192 home.
            let fate = ((!is_among(build, card, needing) & 64) + 64) | goes_home & 192;
            notes[0][first..first + 8]
                .copy_from_slice(&narrowed(needed | takes_a_child & 32 | fate));
            is_within_reach &= ones(needed.simd_le(u32::from(places)));
            reached =
                [reached[0] | gone[0] & is_within_reach, reached[1] | gone[1] & is_within_reach];
        }
        let loose = not_home(reached);
        let sent_home = count([reached[0] ^ loose[0] ^ home[0], reached[1] ^ loose[1] ^ home[1]]);
        cards_home[first..first + 8].copy_from_slice(&narrowed(sent_home));
    }
    Layer::load_array(simd, cards_home)
}
