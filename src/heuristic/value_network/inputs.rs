//! What the value network sees: the rows of its tables that a position selects.
//!
//! A table has a row for each combination of a few small numbers. The first table of cards, for
//! one, has a row for "a nine, waits for 2, blocks its own suit, is on no parent, has one exposed".
//! No table knows a suit or the number of a column or cell.

use crate::game::position::FIRST_CELL;
use crate::observe::card_features::{Scan, scan};
use crate::observe::dig::{Dig, NO_ROOM};
use crate::observe::plane::{self, RANKS, padded, per_card};
use crate::observe::table::Table;
use crate::support::cpu::{self, Isa, Kernel};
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

const fn up_to(input: usize, high: u8) -> Axis {
    Axis { input, low: 0, high }
}

const fn room(input: usize, low: i8, high: u8) -> Axis {
    Axis { input, low: NO_ROOM.saturating_add_signed(low), high: NO_ROOM + high }
}

macro_rules! numbered {
    ($($name:ident),+) => { numbered!(0; $($name),+); };
    ($number:expr; $name:ident $(, $rest:ident)*) => {
        const $name: usize = $number;
        numbered!($number + 1; $($rest),*);
    };
    ($number:expr;) => {};
}

// From `ROOM` on, these are the dig's. From `PARENT` on, each is the least room on the way to that
// card: `PREVIOUS` and `NEXT` are beside it in its suit, and `TWIN` has its rank and colour.
#[rustfmt::skip]
numbered!(
    RANK, WAIT, COVERING, STANDING, ON_PARENT, UNDER_WAIT, PARENT_COVERING, FREE,
    ROOM, LEAST, AFTER, FATE, UNDER_FATE, PARENT, CHILD, PREVIOUS, NEXT_HOME, NEXT, TWIN
);
#[rustfmt::skip]
const OF_CARD: [&[Axis]; 6] = [
    &[up_to(RANK, 12), up_to(WAIT, 6), up_to(STANDING, 4), up_to(ON_PARENT, 1), up_to(PARENT_COVERING, 2)],
    &[up_to(WAIT, 7), up_to(UNDER_WAIT, 7), up_to(FATE, 3), up_to(COVERING, 2), up_to(UNDER_FATE, 3)],
    &[room(PARENT, -3, 3), room(CHILD, -2, 2), room(LEAST, -3, 2), up_to(FATE, 3), up_to(ON_PARENT, 1)],
    &[up_to(WAIT, 5), room(PREVIOUS, -4, 2), room(NEXT_HOME, -4, 2), room(LEAST, -3, 1)],
    &[up_to(FREE, 4), up_to(COVERING, 4), room(ROOM, -3, 3), room(AFTER, -3, 3), up_to(ON_PARENT, 1)],
    &[room(TWIN, -3, 1), room(NEXT, -3, 1), room(LEAST, -3, 1), up_to(WAIT, 3), up_to(ON_PARENT, 1), up_to(STANDING, 2)],
];

// A column and the position both start with the free cells and the empty columns.
numbered!(FREE_CELLS, EMPTY_COLUMNS, HEIGHT, GAIN, EMPTYING, FIRST_HOME, CARDS_HOME, OTHER_GAINS);
#[rustfmt::skip]
const OF_COLUMN: [&[Axis]; 2] = [
    &[up_to(FREE_CELLS, 5), up_to(EMPTY_COLUMNS, 3), up_to(HEIGHT, 12), up_to(GAIN, 2)],
    &[up_to(GAIN, 3), room(EMPTYING, -4, 3), room(FIRST_HOME, -3, 2), up_to(CARDS_HOME, 3), up_to(OTHER_GAINS, 2)],
];

numbered!(2; RANKS_LEFT, BUILDS, READY, GAINS, ALL_FREE);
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

/// For each of `N` cards or groups, its row in a table.
#[inline(always)]
fn rows_in<const N: usize>(axes: &[Axis], first: u16, values: &[&[u8; N]]) -> [u16; N] {
    // Bytes are twice as fast as words. Neither half of the axes has over 256 combinations.
    let (outer, inner) = axes.split_at(axes.len() / 2);
    let mut rows = [0; N];
    for (lane, row) in rows.iter_mut().enumerate() {
        let place = |axes: &[Axis]| {
            let mut place = 0u8;
            for axis in axes {
                place = place * axis.len()
                    + values[axis.input][lane].min(axis.high).saturating_sub(axis.low);
            }
            u16::from(place)
        };
        *row = first + place(outer) * size(inner) + place(inner);
    }
    rows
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

    #[inline(always)]
    pub(super) fn read(&mut self, isa: impl Isa, position: &Position, table: &mut Table) {
        table.measure(isa, position);
        table.lay_out();
        let Scan { blocks_rank, blocks_suit, .. } = scan(isa, position, table);
        let dig = Dig::of(isa, position, table);
        let [parent, child, previous, next_home] = dig.relatives(position);
        let (waits, under) = (plane::waits(position), padded(position.supports(), 0));
        // 0 in a cell, 1 at the bottom, 2 higher up, 3 as a blocker, and 4 as one of its own suit.
        let standing = per_card!(card => (table.inside[card] & 1)
            + u8::from(under[card] != Card::NONE) + blocks_rank[card] + blocks_suit[card]);
        let on_parent = plane::members(isa, position.bits().well_placed());
        // Nothing under a card counts as the longest wait.
        let mut as_under = waits;
        as_under[usize::from(Card::NONE)] = u8::MAX;
        let under_wait = isa.look_up(&as_under, &under);
        let under_fate = isa.look_up(&dig.fate, &under);
        // A parent that is in no column counts as buried.
        let depths = per_card!(card => table.covering[card] | !table.inside[card]);
        let [one, other] = plane::other_colour(&plane::rank_above(&depths));
        let parent_covering = per_card!(card => one[card].min(other[card]));
        let (cells, empty) = (position.free_cells() as u8, position.empty_columns() as u8);
        #[rustfmt::skip]
        let cards = [
            &RANKS, &waits, &table.covering, &standing, &on_parent, &under_wait, &parent_covering,
            &[cells + empty; 64], &dig.room, &dig.least_room, &dig.room_after, &dig.fate, &under_fate,
            &parent, &child, &previous, &next_home, &plane::rank_above(&dig.least_room),
            &plane::twin(&dig.least_room),
        ];
        let heights: [u8; 16] =
            *position.heights().first_chunk().expect("there are more piles than columns");
        let gain: [u8; 16] = std::array::from_fn(|column| {
            dig.gain[column] * u8::from((column < CELLS) & (heights[column] > 0))
        });
        let gains = gain.iter().sum::<u8>();
        #[rustfmt::skip]
        let columns = [
            &[cells; 16], &[empty; 16], &heights, &gain, &dig.emptying, &dig.first_home,
            &dig.cards_home, &gain.map(|own| gains - own),
        ];
        let (legal, in_play) = (position.legal_actions(), CardSet::ALL - position.bits().home);
        let builds = legal.cards(Target::LowParent) | legal.cards(Target::HighParent);
        let ready = legal.cards(Target::Foundation);
        #[rustfmt::skip]
        let whole = [
            &[cells], &[empty], &[in_play.len() as u8 / 4], &[builds.len() as u8],
            &[ready.len() as u8], &[gains], &[cells + empty],
        ];

        // Spelled out, so that each table's loop is compiled for its own axes.
        macro_rules! rows_in {
            ($tables:ident, $rows:ident, $values:ident => $out:expr; $($table:literal)+) => {
                $($out[$table] = rows_in($tables[$table], $rows.0[$table], &$values);)+
            };
        }
        let mut of_position = [[0]; 2];
        rows_in!(OF_CARD, CARD_ROWS, cards => self.of_card; 0 1 2 3 4 5);
        rows_in!(OF_COLUMN, COLUMN_ROWS, columns => self.of_group; 0 1);
        rows_in!(OF_POSITION, POSITION_ROWS, whole => of_position; 0 1);
        [[self.of_group[0][CELLS]], [self.of_group[1][CELLS]]] = of_position;

        (self.first, self.next) = ([Card::NONE; GROUPS], under);
        self.first[..CELLS].copy_from_slice(&position.tops()[..CELLS]);
        for card in position.bits().in_cell.iter().map(Card::index) {
            self.next[card] = std::mem::replace(&mut self.first[CELLS], card as u8);
        }
    }
}

/// Finds the inputs of one position after another.
pub struct Reader(Box<(Table, Inputs)>);

impl Default for Reader {
    fn default() -> Self {
        Self(Box::new((Table::EMPTY, Inputs::EMPTY)))
    }
}

impl Reader {
    /// The rows that `position` selects.
    pub fn inputs(&mut self, position: &Position) -> &Inputs {
        cpu::dispatch(Read(position, self));
        &self.0.1
    }
}

struct Read<'a>(&'a Position, &'a mut Reader);

impl Kernel for Read<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, isa: impl Isa) {
        let (table, inputs) = &mut *self.1.0;
        inputs.read(isa, self.0, table);
    }
}
