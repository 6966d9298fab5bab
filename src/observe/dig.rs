//! The dig: how far each column can be taken apart with the room at hand.
//!
//! Each column is dug alone, from the top, one card at a time. The cards taken off so far and
//! those in cells are *loose*. After each card, all loose cards are put away afresh: home if they
//! can go; else onto a parent that is exposed in another column, or has itself been put on one;
//! else in a cell. *Room* is the cells and empty columns that this leaves, and may be negative.
//!
//! Take a column that ends `AH 6C 5D`, with `7H` exposed elsewhere and a room of 1. `5D` needs a
//! cell, which leaves 0. `6C` goes on `7H` and `5D` follows it, so the room is 1 again. `AH` is
//! thus uncovered with a room of 1, and the least room on the way there is 0.
//!
//! The two cards of a rank and colour have the same parents and children, so it is enough to count
//! how many of them find a parent. No choice is ever made between suits, which keeps the dig
//! exactly symmetric. The counts are bit sets, and eight columns are dug at once, a lane each.

use super::plane::{
    Plane, by_suit, members, other_colour, padded, per_card, rank_above, rank_below,
};
use super::table::{COLUMNS, LANES, Place, Table};
use crate::game::position::{FIRST_CELL, HOME};
use crate::support::cpu::Isa;
use crate::{CardSet, Position};

/// A room is shown with this added, within 1 to [`MOST`]. 0 then stands for "does not apply".
pub(crate) const NO_ROOM: u8 = 8;
/// The highest value of anything that the dig shows.
pub(crate) const MOST: u8 = 15;

/// What the digs of all columns find.
pub(crate) struct Dig {
    /// The room when a card is uncovered, plus one if a child in a cell could land on it.
    pub room: Plane,
    /// The least room on the way to uncovering a card.
    pub least_room: Plane,
    /// The room once a card is taken off.
    pub room_after: Plane,
    /// Where a card goes when it is taken off: 1 to a cell, 2 onto a parent, 3 home.
    pub fate: Plane,
    /// For each column, the most room that is won at any depth that can be reached.
    pub gain: [u8; COLUMNS],
    /// For each column, the least room on the way to emptying it.
    pub emptying: [u8; COLUMNS],
    /// For each column, the least room on the way to its first card that goes home.
    pub first_home: [u8; COLUMNS],
    /// For each column, the cards that go home before the room first falls below zero.
    pub cards_home: [u8; COLUMNS],
}

/// `cards` in the form of [`Place::set`].
#[inline(always)]
fn set_of(cards: CardSet) -> [u32; 2] {
    // A rank is four bits: C, D, H, S. Each step halves the gaps between the ranks of a suit.
    let mut suits = [0; 4];
    for (suit, ranks) in suits.iter_mut().enumerate() {
        let mut bits = cards.0 >> suit & 0x1111_1111_1111_1111;
        bits = (bits | bits >> 3) & 0x0303_0303_0303_0303;
        bits = (bits | bits >> 6) & 0x000f_000f_000f_000f;
        *ranks = (bits.wrapping_mul(0x0001_0010_0100_1000) >> 48) as u32;
    }
    [suits[0] | suits[1] << 16, suits[3] | suits[2] << 16]
}

/// One rank down, in the other colour.
#[inline(always)]
fn children(cards: u32) -> u32 {
    cards.rotate_right(17)
}

/// `placed`, and all of `loose` that can be built down from it. Each step doubles the reach.
#[inline(always)]
fn build_down(mut placed: u32, mut loose: u32) -> u32 {
    placed |= loose & children(placed);
    loose &= children(loose);
    for ranks in [2, 4, 8] {
        placed |= loose & placed >> ranks;
        loose &= loose >> ranks;
    }
    placed
}

#[inline(always)]
fn shown(room: i32) -> u32 {
    (room + i32::from(NO_ROOM)).clamp(1, MOST.into()) as u32
}

/// The dig of eight columns, down to some depth.
struct Shovel {
    /// The room with every cell free.
    places: i32,
    /// The ranks and colours with at least one, and with two, parents exposed in other columns.
    parents: [[u32; LANES]; 2],
    /// The cards that are home or loose.
    gone: [[u32; LANES]; 2],
    /// The cards home before the room first fell below zero.
    home: [[u32; LANES]; 2],
    /// The ranks and colours with a card in a cell.
    in_cell: [u32; LANES],
    room: [i32; LANES],
    least_room: [i32; LANES],
    best_room: [i32; LANES],
    first_home: [u32; LANES],
}

impl Shovel {
    /// Takes off a card of each column. Gives the four bytes of each card.
    #[inline(always)]
    fn step(&mut self, places: &[Place; LANES]) -> [u32; LANES] {
        let mut words = [0; LANES];
        for lane in 0..LANES {
            let card = places[lane].set();
            let kind = card[0] | card[1];
            let least = self.least_room[lane];
            let uncovered = self.room[lane] + i32::from(children(kind) & self.in_cell[lane] != 0);

            let gone = [self.gone[0][lane] | card[0], self.gone[1][lane] | card[1]];
            // The carry clears each suit's unbroken sequence from the ace, which is home.
            let loose = [gone[0] & (gone[0] + 0x1_0001), gone[1] & (gone[1] + 0x1_0001)];
            let (one, two) = (loose[0] | loose[1], loose[0] & loose[1]);
            let (one_parent, two_parents) = (self.parents[0][lane], self.parents[1][lane]);
            let one_placed = build_down(one & one_parent, one);
            let two_placed =
                build_down(two & (two_parents | one_parent & children(one_placed)), two);
            let in_cells = [one ^ one_placed, two ^ two_placed];
            let room = self.places - (in_cells[0].count_ones() + in_cells[1].count_ones()) as i32;
            let in_cell = in_cells[0] | in_cells[1];

            let all_if = |condition: bool| u32::from(condition).wrapping_neg();
            let goes_home = all_if(card[0] & !loose[0] | card[1] & !loose[1] != 0);
            let fate = (1 + u32::from(kind & in_cell == 0)) | goes_home & 3;
            words[lane] = shown(uncovered) | shown(least) << 8 | shown(room) << 16 | fate << 24;

            let within_reach = all_if(least.min(room) >= 0);
            for half in 0..2 {
                self.gone[half][lane] = gone[half];
                self.home[half][lane] |= (gone[half] ^ loose[half]) & within_reach;
            }
            self.first_home[lane] = self.first_home[lane].max(shown(least) & goes_home);
            self.best_room[lane] = self.best_room[lane].max(uncovered & all_if(least >= 0) as i32);
            self.least_room[lane] = least.min(room);
            (self.room[lane], self.in_cell[lane]) = (room, in_cell);
        }
        words
    }
}

impl Dig {
    /// Digs the position that is laid out on `table`.
    #[inline(always)]
    pub fn of(isa: impl Isa, position: &Position, table: &mut Table) -> Self {
        let exposed = set_of(position.bits().exposed);
        let in_cell = set_of(position.bits().in_cell);
        let home = set_of(position.home());
        let room = (position.free_cells() + position.empty_columns()) as i32;
        let mut columns = [[0; COLUMNS]; 4];
        for batch in Table::batches(position) {
            let mut shovel = Shovel {
                places: i32::from(position.rules().cells()) + position.empty_columns() as i32,
                parents: [[0; LANES]; 2],
                gone: [[home[0] | in_cell[0]; LANES], [home[1] | in_cell[1]; LANES]],
                home: [[home[0]; LANES], [home[1]; LANES]],
                in_cell: [in_cell[0] | in_cell[1]; LANES],
                room: [room; LANES],
                least_room: [room; LANES],
                best_room: [room; LANES],
                first_home: [0; LANES],
            };
            let (tops, _) = table.depths(batch).next().expect("the table has a depth");
            for (lane, top) in tops.iter().enumerate() {
                let own = top.set();
                let others = [exposed[0] ^ own[0], exposed[1] ^ own[1]];
                shovel.parents[0][lane] = children(others[0] | others[1]);
                shovel.parents[1][lane] = children(others[0] & others[1]);
            }
            for (places, found) in table.depths(batch) {
                *found = shovel.step(places);
            }
            for lane in 0..LANES {
                let (column, least) = (batch * LANES + lane, shovel.least_room[lane]);
                let emptied = if least >= 0 { shovel.room[lane] + 1 } else { 0 };
                let cards_home = (shovel.home[0][lane] ^ home[0]).count_ones()
                    + (shovel.home[1][lane] ^ home[1]).count_ones();
                columns[0][column] = (shovel.best_room[lane].max(emptied) - room) as u8;
                columns[1][column] = shown(least) as u8;
                columns[2][column] = shovel.first_home[lane] as u8;
                columns[3][column] = cards_home.min(MOST.into()) as u8;
            }
        }
        let [uncovered, least_room, room_after, fate] = table.found(isa);
        let in_cell = members(isa, position.bits().in_cell);
        let least_room =
            per_card!(card => least_room[card] | in_cell[card].wrapping_neg() & shown(room) as u8);
        let [gain, emptying, first_home, cards_home] = columns;
        Self {
            room: uncovered,
            least_room,
            room_after,
            fate,
            gain,
            emptying,
            first_home,
            cards_home,
        }
    }

    /// For each card, the least room on the way to its cheaper parent in another column, its
    /// cheaper child outside its column, the card before it in its suit, and its suit's next card.
    #[inline(always)]
    pub fn relatives(&self, position: &Position) -> [Plane; 4] {
        let piles = padded(position.piles(), u8::MAX);
        let in_column =
            per_card!(card => self.least_room[card] * u8::from(piles[card] < FIRST_CELL));
        let wanted = position.foundations();
        let next: [u8; 4] = std::array::from_fn(|suit| {
            self.least_room[(4 * usize::from(wanted[suit]) + suit) % 64]
        });
        let next = by_suit(next);
        let planes = [
            cheaper(&piles, &rank_above(&piles), &rank_above(&in_column)),
            cheaper(&piles, &rank_below(&piles), &rank_below(&self.least_room)),
            rank_below(&self.least_room),
            next,
        ];
        let mut in_play = [[0; 64]; 4];
        for (in_play, plane) in in_play.iter_mut().zip(planes) {
            *in_play = per_card!(card => plane[card] & u8::from(piles[card] < HOME).wrapping_neg());
        }
        in_play
    }
}

/// For each card, the higher of `rooms` for the two of the other colour that are in other piles.
#[inline(always)]
fn cheaper(piles: &Plane, their_piles: &Plane, rooms: &Plane) -> Plane {
    let (their_piles, rooms) = (other_colour(their_piles), other_colour(rooms));
    let room = |which: usize, card: usize| {
        rooms[which][card] & u8::from(their_piles[which][card] != piles[card]).wrapping_neg()
    };
    per_card!(card => room(0, card).max(room(1, card)))
}
