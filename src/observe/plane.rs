//! A byte for each card, worked on with whole vectors.

use crate::support::cpu::Isa;
use crate::{Card, CardSet, Position};

/// A byte for each card, padded to a whole number of vectors.
pub(crate) type Plane = [u8; 64];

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
pub(crate) use per_card;

pub(crate) const RANKS: Plane = {
    let mut ranks = [0; 64];
    let mut card = 0;
    while card < 64 {
        ranks[card] = card as u8 / 4;
        card += 1;
    }
    ranks
};

#[inline(always)]
pub(crate) fn padded<const N: usize>(values: &[u8; N], padding: u8) -> Plane {
    let mut all = [padding; 64];
    all[..N].copy_from_slice(values);
    all
}

/// For each card, the value of its suit.
#[inline(always)]
pub(crate) fn by_suit(values: [u8; 4]) -> Plane {
    *[values; 16].as_flattened().first_chunk().expect("64 bytes")
}

/// For each card, the value of the next card of its suit.
#[inline(always)]
pub(crate) fn rank_above(plane: &Plane) -> Plane {
    padded::<60>(plane.last_chunk().expect("60 bytes"), 0)
}

/// For each card, the value of the card before it in its suit, or 0 for an ace.
#[inline(always)]
pub(crate) fn rank_below(plane: &Plane) -> Plane {
    let mut shifted = [0; 64];
    shifted[4..].copy_from_slice(&plane[..60]);
    shifted
}

/// For each card, the values of the two cards of its rank in the other colour.
#[inline(always)]
pub(crate) fn other_colour(plane: &Plane) -> [Plane; 2] {
    let mut both = [[0; 64]; 2];
    for (to, from) in both[0].as_chunks_mut().0.iter_mut().zip(plane.as_chunks().0) {
        *to = u16::from_le_bytes(*from).to_be_bytes();
    }
    for (to, from) in both[1].as_chunks_mut().0.iter_mut().zip(plane.as_chunks().0) {
        *to = u32::from_le_bytes(*from).rotate_left(16).to_le_bytes();
    }
    both
}

/// For each card, the value of the other card of its rank and colour.
#[inline(always)]
pub(crate) fn twin(plane: &Plane) -> Plane {
    let mut twins = [0; 64];
    for (to, from) in twins.as_chunks_mut().0.iter_mut().zip(plane.as_chunks().0) {
        *to = u32::from_le_bytes(*from).to_be_bytes();
    }
    twins
}

/// For each card, how many of its suit must go home before it can.
#[inline(always)]
pub(crate) fn waits(position: &Position) -> Plane {
    let foundations = by_suit(position.foundations());
    per_card!(card => RANKS[card].saturating_sub(foundations[card]))
}

/// For each card, 1 if it is one of `cards`.
#[inline(always)]
pub(crate) fn members(isa: impl Isa, cards: CardSet) -> Plane {
    let mut members = [0; 64];
    isa.spread(cards.0, &mut members);
    members
}

/// Writes the 32 planes from number `first` on as those columns of `rows`.
#[inline(always)]
pub(super) fn transpose<const WIDTH: usize>(
    isa: impl Isa,
    planes: &[Plane; WIDTH],
    first: usize,
    rows: &mut [[u8; WIDTH]; Card::COUNT],
) {
    /// Four rounds of this transpose the two squares of 16 by 16 bytes.
    #[inline(always)]
    fn shuffle(isa: impl Isa, lines: [[u8; 32]; 16]) -> [[u8; 32]; 16] {
        let mut shuffled = [[0; 32]; 16];
        for line in 0..8 {
            [shuffled[2 * line], shuffled[2 * line + 1]] =
                isa.zip_halves(lines[line], lines[line + 8]);
        }
        shuffled
    }

    /// Sixteen cards from `start`, or as many as are left. Each line comes out as a whole row.
    #[inline(always)]
    fn block<const WIDTH: usize>(
        isa: impl Isa,
        planes: &[Plane; WIDTH],
        first: usize,
        start: usize,
        rows: &mut [[u8; WIDTH]; Card::COUNT],
    ) {
        let mut lines = [[0; 32]; 16];
        for (line, bytes) in lines.iter_mut().enumerate() {
            let part = |plane: usize| planes[first + plane].as_chunks().0[start / 16];
            *bytes = isa.join(part(line), part(line + 16));
        }
        let lines = shuffle(isa, shuffle(isa, shuffle(isa, shuffle(isa, lines))));
        for (row, line) in rows[start..].iter_mut().zip(&lines) {
            row[first..][..32].copy_from_slice(line);
        }
    }

    block(isa, planes, first, 0, rows);
    block(isa, planes, first, 16, rows);
    block(isa, planes, first, 32, rows);
    block(isa, planes, first, 48, rows);
}
