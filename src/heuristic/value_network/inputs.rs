//! What the value network sees: the rows of its lookup tables that a position selects.
//!
//! Each card in play is described by 19 small numbers. A table takes four to six of them as its
//! **axes**, and has a row of weights for each combination, laid out as in a many-dimensional array.
//! So a card selects one row in each of six tables. Each column selects two rows in the same way,
//! and so does the position as a whole. No table knows a suit or the number of a column or cell.
//!
//! Take a column that ends `AH 6C 5D`, with `7H` exposed elsewhere and nothing home. In the first
//! table, `6C` is:
//!
//! | axis              | values | here | because                                       |
//! |-------------------|--------|------|-----------------------------------------------|
//! | `RANK`            | 13     | 5    | ranks count from 0                            |
//! | `WAIT`            | 7      | 5    | five clubs must go home first                 |
//! | `STANDING`        | 5      | 3    | it covers a lower card, but none of its suit  |
//! | `ON_PARENT`       | 2      | 0    | `AH` is no parent of it                       |
//! | `PARENT_COVERING` | 3      | 0    | no card covers `7H`                           |
//!
//! That is row (((5 × 7 + 5) × 5 + 3) × 2 + 0) × 3 + 0 = 1,218. [`Inputs::read`] does this
//! arithmetic for all cards at once, in a vector lane each.
//!
//! Many of the numbers come from the [`Dig`], which takes each column apart in thought. Its *room*
//! is the cells and empty columns left, and is negative if they are too few. Of two cards, the
//! *cheaper* has more room on the way to it.

use fearless_simd::prelude::*;

use crate::game::position::FIRST_CELL;
use crate::observe::card_features::note_blockers;
use crate::observe::dig::{Dig, SHOWN_ZERO};
use crate::observe::plane::{self, Plane, members, ones, plane};
use crate::observe::table::{Layer, Scratch, Table};
use crate::support::cpu::dispatch;
use crate::{Card, CardSet, Position, Target};

/// A number that indexes a table, and the range to which it is clamped there.
#[derive(Clone, Copy)]
struct Axis {
    /// Its place among the numbers of a card, a column or the position.
    input: usize,
    low: u8,
    high: u8,
}

impl Axis {
    const fn len(&self) -> u8 {
        self.high - self.low + 1
    }
}

/// The combinations of `axes`.
#[inline(always)]
const fn size(mut axes: &[Axis]) -> u16 {
    let mut size = 1;
    while let [axis, rest @ ..] = axes {
        (size, axes) = (size * axis.len() as u16, rest);
    }
    size
}

/// An axis for a count, of which all from `high` up share a row.
const fn up_to(input: usize, high: u8) -> Axis {
    Axis { input, low: 0, high }
}

/// An axis for one of the dig's rooms, which may be negative and so have [`SHOWN_ZERO`] added.
const fn room(input: usize, low: i8, high: u8) -> Axis {
    Axis { input, low: SHOWN_ZERO.saturating_add_signed(low), high: SHOWN_ZERO + high }
}

/// Makes each name a constant, counting up from 0 or from the number before `;`.
macro_rules! numbered {
    ($($name:ident),+) => { numbered!(0; $($name),+); };
    ($number:expr; $name:ident $(, $rest:ident)*) => {
        const $name: usize = $number;
        numbered!($number + 1; $($rest),*);
    };
    ($number:expr;) => {};
}

// The numbers of a card, in the order in which `card_numbers` gives them.
#[rustfmt::skip]
numbered!(
    RANK,
    WAIT,            // The cards of its suit that must go home before it can.
    COVERING,        // The cards on top of it.
    STANDING,        // 0 in a cell, 1 at the bottom, 2 higher up, 3 over a lower card, 4 if of its suit.
    ON_PARENT,       // Whether it lies on a parent.
    UNDER_WAIT,      // `WAIT` of the card under it.
    PARENT_COVERING, // `COVERING` of its less buried parent.
    FREE,            // The free cells and empty columns.
    ROOM,            // The dig's room when it is uncovered.
    LEAST,           // The least room on the way there.
    AFTER,           // The room once it is taken off.
    FATE,            // Where the dig puts it.
    UNDER_FATE,      // `FATE` of the card under it.
    PARENT_LEAST,    // `LEAST` of its cheaper parent in another column.
    CHILD_LEAST,     // `LEAST` of its cheaper child outside its column.
    PREVIOUS_LEAST,  // `LEAST` of the card before it in its suit.
    NEXT_HOME_LEAST, // `LEAST` of the next card of its suit to go home.
    NEXT_LEAST,      // `LEAST` of the card after it in its suit.
    TWIN_LEAST       // `LEAST` of the other card of its rank and colour.
);
#[rustfmt::skip]
const OF_CARD: [&[Axis]; 6] = [
    &[up_to(RANK, 12), up_to(WAIT, 6), up_to(STANDING, 4), up_to(ON_PARENT, 1), up_to(PARENT_COVERING, 2)],
    &[up_to(WAIT, 7), up_to(UNDER_WAIT, 7), up_to(FATE, 3), up_to(COVERING, 2), up_to(UNDER_FATE, 3)],
    &[room(PARENT_LEAST, -3, 3), room(CHILD_LEAST, -2, 2), room(LEAST, -3, 2), up_to(FATE, 3), up_to(ON_PARENT, 1)],
    &[up_to(WAIT, 5), room(PREVIOUS_LEAST, -4, 2), room(NEXT_HOME_LEAST, -4, 2), room(LEAST, -3, 1)],
    &[up_to(FREE, 4), up_to(COVERING, 4), room(ROOM, -3, 3), room(AFTER, -3, 3), up_to(ON_PARENT, 1)],
    &[room(TWIN_LEAST, -3, 1), room(NEXT_LEAST, -3, 1), room(LEAST, -3, 1), up_to(WAIT, 3), up_to(ON_PARENT, 1), up_to(STANDING, 2)],
];

// The numbers of a column. From `GAIN` to `CARDS_HOME` they are the fields of `Dig`, and
// `OTHER_GAINS` is the gains of the other columns together.
numbered!(FREE_CELLS, EMPTY_COLUMNS, HEIGHT, GAIN, EMPTYING, FIRST_HOME, CARDS_HOME, OTHER_GAINS);
#[rustfmt::skip]
const OF_COLUMN: [&[Axis]; 2] = [
    &[up_to(FREE_CELLS, 5), up_to(EMPTY_COLUMNS, 3), up_to(HEIGHT, 12), up_to(GAIN, 2)],
    &[up_to(GAIN, 3), room(EMPTYING, -4, 3), room(FIRST_HOME, -3, 2), up_to(CARDS_HOME, 3), up_to(OTHER_GAINS, 2)],
];

// The numbers of the position, which start with `FREE_CELLS` and `EMPTY_COLUMNS` too.
#[rustfmt::skip]
numbered!(2;
    RANKS_LEFT, // A quarter of the cards in play.
    BUILDS,     // The cards that can move onto a parent.
    READY,      // The cards that can go home.
    GAINS,      // The gains of all columns.
    ALL_FREE    // The free cells and empty columns.
);
const OF_POSITION: [&[Axis]; 2] = [
    &[up_to(FREE_CELLS, 5), up_to(EMPTY_COLUMNS, 3), up_to(RANKS_LEFT, 13)],
    &[up_to(GAINS, 3), up_to(ALL_FREE, 3), up_to(BUILDS, 5), up_to(READY, 2)],
];

/// The first row of each of `tables`, laid out from row `first` on, and the row after them.
const fn lay_out<const N: usize>(tables: [&[Axis]; N], mut first: u16) -> ([u16; N], u16) {
    let (mut firsts, mut table) = ([0; N], 0);
    while table < N {
        (firsts[table], first, table) = (first, first + size(tables[table]), table + 1);
    }
    (firsts, first)
}

const CARD_ROWS: ([u16; 6], u16) = lay_out(OF_CARD, 0);
const COLUMN_ROWS: ([u16; 2], u16) = lay_out(OF_COLUMN, CARD_ROWS.1);
const POSITION_ROWS: ([u16; 2], u16) = lay_out(OF_POSITION, COLUMN_ROWS.1);

/// The rows of all tables together.
pub const TABLE_ROWS: usize = POSITION_ROWS.1 as usize;
/// The group of the cells, which follows those of the columns.
const CELLS: usize = FIRST_CELL as usize;
/// The most groups.
pub const GROUPS: usize = CELLS + 1;

/// The length of each axis of each table, in the order of their rows.
pub fn table_shapes() -> impl Iterator<Item = Vec<usize>> {
    let tables = OF_CARD.into_iter().chain(OF_COLUMN).chain(OF_POSITION);
    tables.map(|axes| axes.iter().map(|axis| axis.len().into()).collect())
}

/// For each lane, its place among the combinations of `axes`, of which there are at most 256.
#[inline(always)]
fn place<S: Simd, Bytes>(simd: S, axes: &[Axis], values: &[Bytes]) -> Bytes
where
    Bytes: SimdIntWiden<S, Element = u8, ByteVector = Bytes>,
    Bytes::Widened: SimdBase<S, Element = u16, ByteVector = Bytes>,
{
    let mut place = Bytes::splat(simd, 0);
    for axis in axes {
        // No product leaves its byte, so two are multiplied as one word, which is quicker.
        place = (place.bitcast::<Bytes::Widened>() * u16::from(axis.len())).bitcast();
        place += values[axis.input].min(axis.high).saturating_sub(axis.low);
    }
    place
}

/// The rows that a position selects. They fall into a group for each column, and one for the cells.
#[derive(Clone)]
pub struct Inputs {
    of_card: [[u16; 64]; OF_CARD.len()],
    of_group: [[u16; 16]; 2],
    /// Each group is a chain: its first card, and for each card the next, until [`Card::NONE`].
    first: [u8; GROUPS],
    next: [u8; 64],
}

impl Inputs {
    pub(super) const EMPTY: Self = Self {
        of_card: [[0; _]; _],
        of_group: [[0; _]; _],
        first: [Card::NONE; _],
        next: [Card::NONE; _],
    };

    /// The cells, and each column that has cards, with the rows that it selects as a whole.
    #[inline(always)]
    pub fn groups(&self) -> impl Iterator<Item = (usize, [u16; 2])> {
        let groups = (0..GROUPS).filter(|&group| group == CELLS || self.first[group] != Card::NONE);
        groups.map(|group| (group, [self.of_group[0][group], self.of_group[1][group]]))
    }

    /// The rows of each card in `group`.
    #[inline(always)]
    pub fn cards(&self, group: usize) -> impl Iterator<Item = [u16; OF_CARD.len()]> {
        let some = |card: u8| (card != Card::NONE).then_some(usize::from(card % 64));
        let cards =
            std::iter::successors(some(self.first[group]), move |&card| some(self.next[card]));
        cards.map(|card| std::array::from_fn(|table| self.of_card[table][card]))
    }

    /// Finds the rows of each card, of each column and of the position, and chains the groups.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, position: &Position, scratch: &mut Scratch) {
        /// Fills `out` with each lane's row in one table. A macro, so that the axes are constants.
        macro_rules! select {
            ($out:expr, $tables:ident, $rows:ident, $values:expr; $($table:literal)+) => {$(
                // A row's number needs 16 bits, so each half of the axes is done in bytes first.
                let (outer, inner) = $tables[$table].split_at($tables[$table].len() / 2);
                let (low, high) = place(simd, outer, &$values).widen();
                let (inner_low, inner_high) = place(simd, inner, &$values).widen();
                let (front, back) = $out[$table].split_at_mut(low.len());
                (low * size(inner) + inner_low + $rows.0[$table]).store_slice(front);
                (high * size(inner) + inner_high + $rows.0[$table]).store_slice(back);
            )+};
        }

        let mut table = Table::new(simd, position, scratch);
        note_blockers(simd, &mut table);
        let [blocks] = table.found();
        let dig = Dig::of(simd, position, &mut table);
        let (cells, empty) = (position.free_cells() as u8, position.empty_columns() as u8);
        let cards = card_numbers(position, &table, &dig, blocks);
        select!(self.of_card, OF_CARD, CARD_ROWS, cards; 0 1 2 3 4 5);

        let (all, gains) = (|number| Layer::splat(simd, number), dig.gain.reduce_sum());
        #[rustfmt::skip]
        let columns = [
            all(cells), all(empty), table.heights, dig.gain, dig.emptying, dig.first_home,
            dig.cards_home, all(gains) - dig.gain,
        ];
        select!(self.of_group, OF_COLUMN, COLUMN_ROWS, columns; 0 1);

        let (legal, in_play) = (position.legal_actions(), CardSet::ALL - position.bits().home);
        let builds = legal.cards(Target::LowParent) | legal.cards(Target::HighParent);
        let ready = legal.cards(Target::Foundation);
        #[rustfmt::skip]
        let whole = [
            all(cells), all(empty), all(in_play.len() as u8 / 4), all(builds.len() as u8),
            all(ready.len() as u8), all(gains), all(cells + empty),
        ];
        // The position's rows count with the cells, which are a group even when they are all free.
        let mut of_position = [[0; 16]; 2];
        select!(of_position, OF_POSITION, POSITION_ROWS, whole; 0 1);
        [self.of_group[0][CELLS], self.of_group[1][CELLS]] = of_position.map(|rows| rows[0]);

        self.next[..Card::COUNT].copy_from_slice(position.supports());
        self.first[..CELLS].copy_from_slice(&position.tops()[..CELLS]);
        self.first[CELLS] = Card::NONE;
        for card in position.bits().in_cell.iter().map(Card::index) {
            self.next[card] = std::mem::replace(&mut self.first[CELLS], card as u8);
        }
    }
}

/// The numbers of each card, from [`RANK`] to [`TWIN_LEAST`].
#[inline(always)]
fn card_numbers<S: Simd>(
    position: &Position,
    table: &Table<S>,
    dig: &Dig<S>,
    blocks: Plane<S>,
) -> [Plane<S>; TWIN_LEAST + 1] {
    let simd = blocks.simd;
    let [parent, child, previous, next_home] = dig.relatives(position, table);
    let (waits, under) = (plane::waits(simd, position), plane(simd, position.supports(), 0));
    // `blocks` is 1 over a lower card, and 2 over a lower card of its suit.
    let standing = table.height.min(2) + blocks;
    let on_parent = members(simd, position.bits().well_placed()) & 1;
    // One look-up fetches the wait and the fate of the card under it. Without one, the wait is 255.
    let of_under = (waits | dig.fate << 4).swizzle_dyn(under);
    let under_wait = of_under & 15 | ones(under.simd_eq(Card::NONE));
    // A parent that is in no column counts as buried.
    let depths = plane::rank_above(table.covering | !table.inside);
    let [one, other] = plane::partners(position.rules().build(), depths, u8::MAX);
    let free = Plane::splat(simd, (position.free_cells() + position.empty_columns()) as u8);
    #[rustfmt::skip]
    let numbers = [
        plane::ranks(simd), waits, table.covering, standing, on_parent, under_wait, one.min(other),
        free, dig.room, dig.least_room, dig.room_after, dig.fate, of_under >> 4,
        parent, child, previous, next_home, plane::rank_above(dig.least_room),
        plane::twin(dig.least_room),
    ];
    numbers
}

/// Finds the inputs of one position after another.
pub struct Reader(Box<(Scratch, Inputs)>);

impl Default for Reader {
    fn default() -> Self {
        Self(Box::new((Scratch::NEW, Inputs::EMPTY)))
    }
}

impl Reader {
    /// The rows that `position` selects.
    pub fn inputs(&mut self, position: &Position) -> &Inputs {
        let (scratch, inputs) = &mut *self.0;
        dispatch!(simd => inputs.read(simd, position, scratch));
        inputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;
    use crate::notation::read_board;

    #[test]
    fn the_worked_example_selects_its_row() {
        let board = "AH 6C 5D\n7H\nAC 2C 3C 4C 5C 7C 2H 3H 4H 5H 6H\n\
                     AD 2D 3D 4D 6D 7D AS 2S 3S 4S 5S 6S 7S";
        let position = read_board(board.as_bytes(), Rules::new(4, 4, 7).unwrap(), None).unwrap();
        let rows = Reader::default().inputs(&position).cards(0).nth(1).unwrap();
        assert_eq!(rows[0], 1218);
    }
}
