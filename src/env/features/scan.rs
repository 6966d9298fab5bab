//! The features that depend on all the cards beneath a card.

use std::hint::select_unpredictable as select;

use super::{
    BENEATH_BLOCKERS, BENEATH_NEED, BENEATH_WAIT, BLOCKS_RANK, BLOCKS_SUIT, LOW_BLOCKERS,
    LOW_IN_COLUMN, LOW_WAIT, PerCard, RANKS, padded,
};
use crate::cpu::Isa;
use crate::position::{ABSENT, FIRST_CELL};
use crate::{Card, CardSet, Position};

const NO_WAIT: u8 = BENEATH_WAIT.full as u8;

/// What a pass up each column finds. All is zero for a card that is in no column.
pub(super) struct Scan {
    /// The `blocks_` fields of word 1.
    pub blocks: PerCard<u8>,
    /// Word 2.
    pub beneath: PerCard<u32>,
    /// What the card's column gives to the low half of word 3, with its height in the top byte.
    pub of_column: PerCard<u32>,
}

/// `beneath_need` one card further up: `need * 3 / 4 + nearness`, up to 255.
#[inline(always)]
fn need_above(need: u8, nearness: u8) -> u8 {
    (need - (need >> 2) - (need & 3).min(1)).saturating_add(nearness)
}

const NEARNESS: PerCard<u8> = {
    let mut by_wait = [0; 64];
    let mut wait = 0;
    while wait < 8 {
        by_wait[wait] = 128 >> wait;
        wait += 1;
    }
    by_wait
};

#[inline(always)]
fn blocks_fields(rank: bool, suit: bool) -> u8 {
    u8::from(rank) << BLOCKS_RANK.shift | u8::from(suit) << BLOCKS_SUIT.shift
}

#[inline(always)]
fn beneath_word(support: u8, least_wait: u8, blockers: u8, need: u8) -> u32 {
    u32::from(support)
        | BENEATH_WAIT.pack(least_wait)
        | BENEATH_BLOCKERS.pack(blockers)
        | BENEATH_NEED.pack(need)
}

#[inline(always)]
fn column_word(height: u8, least_wait: u8, blockers: u8) -> u32 {
    LOW_IN_COLUMN.pack(true)
        | LOW_WAIT.pack(least_wait)
        | LOW_BLOCKERS.pack(blockers)
        | u32::from(height) << 24
}

/// `as_support` has the byte of word 2 that each card gives to the card lying on it.
#[inline(always)]
pub(super) fn scan<I: Isa>(
    isa: I,
    position: &Position,
    waits: &PerCard<u8>,
    as_support: &PerCard<u8>,
) -> Scan {
    if I::HAS_LOOK_UP {
        all_at_once(isa, position, waits, as_support)
    } else {
        card_by_card(position, waits, as_support)
    }
}

#[inline(always)]
fn card_by_card(position: &Position, waits: &PerCard<u8>, as_support: &PerCard<u8>) -> Scan {
    // One loop over all columns, end to end, spares a mispredicted exit for each of them.
    let (mut starts, mut in_columns) = ([Card::NONE; 32], 0);
    for (start, height) in starts.iter_mut().zip(&position.heights()[..FIRST_CELL.into()]) {
        *start = in_columns;
        in_columns += height;
    }
    let mut order = [0u8; 64];
    for (card, (&pile, &level)) in position.piles().iter().zip(position.levels()).enumerate() {
        order[usize::from(starts[usize::from(pile % 32)] + level) % 64] = card as u8;
    }

    let mut scan = Scan { blocks: [0; 64], beneath: [0; 64], of_column: [0; 64] };
    let mut columns = [0; 32];
    let (mut beneath, mut least_wait, mut blockers, mut need, mut support) =
        (CardSet::EMPTY, 0, 0, 0, 0);
    for card in order[..in_columns.into()].iter().map(|&card| Card(card)) {
        let (index, goes_on) = (card.index(), !position.bits().bottom.contains(card));
        let keep = u8::from(goes_on).wrapping_neg();
        (blockers, need, support) = (blockers & keep, need & keep, support & keep);
        least_wait = select(goes_on, least_wait, NO_WAIT);
        beneath = beneath.when(goes_on);

        let lower = beneath & CardSet::below_rank(card.rank());
        scan.blocks[index] =
            blocks_fields(!lower.is_empty(), !(lower & CardSet::of_suit(card.suit())).is_empty());
        scan.beneath[index] = beneath_word(support, least_wait, blockers, need);

        beneath |= CardSet::of(card);
        least_wait = least_wait.min(waits[index]);
        blockers += u8::from(!lower.is_empty());
        need = need_above(need, NEARNESS[usize::from(waits[index] % 64)]);
        support = as_support[index];
        columns[usize::from(position.piles()[index] % 32)] =
            column_word(position.levels()[index] + 1, least_wait, blockers);
    }
    for (word, &pile) in scan.of_column.iter_mut().zip(position.piles()) {
        *word = columns[usize::from(pile % 32)];
    }
    scan
}

/// A value for each card, as a loop that vectorises.
macro_rules! per_card {
    ($card:ident => $value:expr) => {{
        let mut values = [0; 64];
        #[allow(clippy::needless_range_loop)]
        for $card in 0..64 {
            values[$card] = $value;
        }
        values
    }};
}

/// Every card updates itself from the card under it, until the tallest column has settled.
#[inline(always)]
fn all_at_once(
    isa: impl Isa,
    position: &Position,
    waits: &PerCard<u8>,
    as_support: &PerCard<u8>,
) -> Scan {
    let (under, piles) =
        (padded(position.supports(), Card::NONE), padded(position.piles(), ABSENT));
    // Lanes outside the columns hold neutral values, so looking under a bottom card finds nothing.
    let inside = per_card!(card => u8::from(piles[card] < FIRST_CELL).wrapping_neg());
    let wait = per_card!(card => (waits[card] | !inside[card]).min(NO_WAIT));
    let nearness = isa.look_up(&NEARNESS, &wait);
    let rank = per_card!(card => RANKS[card] | !inside[card]);
    let is_suit = const {
        let mut is_suit = [[0u8; 64]; 4];
        let mut card = 0;
        while card < 64 {
            is_suit[card % 4][card] = u8::MAX;
            card += 1;
        }
        is_suit
    };

    // These cover each card itself and all beneath it.
    let mut lowest = [[u8::MAX; 64]; 4];
    let (mut least_wait, mut blockers, mut need) = (wait, [0; 64], [0; 64]);
    let mut blocks_rank = [0; 64];
    for _ in 0..position.heights().iter().copied().fold(0, u8::max) {
        let mut lowest_beneath = [u8::MAX; 64];
        for (lowest, is_suit) in lowest.iter_mut().zip(&is_suit) {
            let beneath = isa.look_up(lowest, &under);
            lowest_beneath = per_card!(card => lowest_beneath[card].min(beneath[card]));
            *lowest = per_card!(card => beneath[card].min(rank[card] | !is_suit[card]));
        }
        blocks_rank = per_card!(card => u8::from(lowest_beneath[card] < rank[card]));
        let beneath = (
            isa.look_up(&least_wait, &under),
            isa.look_up(&blockers, &under),
            isa.look_up(&need, &under),
        );
        least_wait = per_card!(card => beneath.0[card].min(wait[card]));
        blockers = per_card!(card => beneath.1[card] + blocks_rank[card]);
        need = per_card!(card => need_above(beneath.2[card], nearness[card]));
    }

    let mut lowest_in_suit = [0; 64];
    for (lowest, is_suit) in lowest.iter().zip(&is_suit) {
        lowest_in_suit = per_card!(card => lowest_in_suit[card] | lowest[card] & is_suit[card]);
    }
    let support = isa.look_up(&per_card!(card => as_support[card] & inside[card]), &under);
    let beneath = (
        isa.look_up(&least_wait, &under),
        isa.look_up(&blockers, &under),
        isa.look_up(&need, &under),
    );
    let top = isa.look_up(&padded(position.tops(), Card::NONE), &piles);
    let column = (
        isa.look_up(&padded(position.heights(), 0), &piles),
        isa.look_up(&least_wait, &top),
        isa.look_up(&blockers, &top),
    );
    let if_inside = |card: usize| inside[card] as i8 as u32;
    Scan {
        blocks: per_card!(card => blocks_fields(blocks_rank[card] != 0, lowest_in_suit[card] < rank[card])),
        beneath: per_card!(card => beneath_word(support[card], beneath.0[card], beneath.1[card], beneath.2[card]) & if_inside(card)),
        of_column: per_card!(card => column_word(column.0[card], column.1[card], column.2[card]) & if_inside(card)),
    }
}
