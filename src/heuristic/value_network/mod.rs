//! A value network in whole numbers, so that it gives the same scores on every processor.
//!
//! 1. A position selects rows of lookup tables: a few for each card and column (see [`Inputs`]).
//! 2. The rows of each column are summed and clipped at zero, and so are those of the cells.
//! 3. The sum and the maximum of these groups feed one hidden layer.
//! 4. Two outputs give the log-odds of a win, and of a win that is discounted for each decision.
//! 5. The `score` is minus a blend of the two, plus a count of the work that is left.
//!
//! The inputs show no suit, and no order of columns or cells. A score is no estimate of the moves
//! to go.

mod forward;
mod inputs;

use std::hash::BuildHasher;
use std::sync::OnceLock;

pub use inputs::{GROUPS, Inputs, Reader, TABLE_ROWS, table_shapes};
use rustc_hash::FxBuildHasher;

use crate::support::format::{Format, Unreadable};
use crate::{CardSet, Identity, Position};

/// The numbers in a row, and the units of the hidden layer.
pub const WIDTH: usize = 32;
/// Numbers are in fixed point. Tables, and their sums, have this many bits after the point. Finer
/// steps win no more games, and weights of one byte halve the loads.
pub const COARSE: u32 = 5;
/// The bits after the point in the dense layers that follow the tables.
pub const FINE: u32 = 9;
/// A group's sum is clipped to this.
pub const CEILING: i16 = 6 << COARSE;

/// The dense rows start with two for each hidden unit: its weights on the sum and the maximum.
/// From here come the weights of the two outputs, a row each.
pub const OUTPUTS: usize = 2 * WIDTH;
/// A row with the biases of the hidden units, and one that starts with those of the outputs.
pub const BIASES: usize = OUTPUTS + 2;
/// The number of dense rows.
pub const DENSE_ROWS: usize = BIASES + 2;

/// The score of a won position, which is far below any that the network gives.
const WON: f32 = -100.0;
/// A search meets up to a fifth of its positions again, so a scorer keeps this many scores.
const REMEMBERED: usize = 1024;

/// A file of weights holds the bytes of the rows, in little-endian order.
const FORMAT: Format = Format { name: "value network", tag: *b"FCvn", version: 4 };
/// Files of version 3 have the same bytes after this line, and no checksum.
const VERSION_3: &[u8] = b"freecell value network 3\n";

/// A row of weights or sums, aligned for vector loads.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
pub struct Row<Number = i16>(pub [Number; WIDTH]);

impl Row {
    const ZERO: Self = Self([0; WIDTH]);
}

/// A value network, such as the heuristic `"learned"`. [`train`](crate::train::train) makes one.
///
/// ```
/// use freecell::heuristic::{FromScratch, ValueNetwork};
/// use freecell::search::{Algorithm, SearchOptions, Searcher};
/// use freecell::{Autoplay, Position, Rules, Status};
///
/// let scorer = FromScratch::new(ValueNetwork::learned().scorer(), 0.0);
/// let (method, autoplay) = (Algorithm::Greedy, Autoplay::Safe);
/// let options = SearchOptions { method, autoplay, max_nodes: 300 };
/// let deal = Position::from_seed(Rules::STANDARD, 7);
/// assert_eq!(Searcher::new(scorer, options).search(&deal, &mut || false).status, Status::Solved);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct ValueNetwork {
    pub(crate) tables: Box<[Row<i8>; TABLE_ROWS]>,
    pub(crate) dense: Box<[Row; DENSE_ROWS]>,
}

/// The score of a position that is not won, given the network's outputs.
///
/// Moves that can be taken back differ by less than the network's error, so on its outputs alone
/// greedy play wanders. A price on the work that is left turns it towards progress.
#[inline(always)]
fn score(position: &Position, [win, discounted_win]: [i32; 2]) -> f32 {
    let bits = position.bits();
    let left = CardSet::ALL - bits.home;
    let (unsorted, places_taken) = (left - bits.returnable(), bits.in_cell | bits.bottom);
    let work = i64::from(9 * left.len() + 32 * unsorted.len() + 20 * places_taken.len());
    let log_odds = 30 * i64::from(win) + 100 * i64::from(discounted_win);
    ((work << (2 * FINE)) - log_odds) as f32 / (100 << (2 * FINE)) as f32
}

impl ValueNetwork {
    /// The step cost with which best-first search won most validation deals within 1,000 nodes.
    pub const STEP_COST: f64 = 0.15;

    /// The network that comes with the crate. It may improve between releases.
    ///
    /// It had 60 million steps on the default mix, and then 100 million with trials.
    pub fn learned() -> &'static Self {
        static LEARNED: OnceLock<ValueNetwork> = OnceLock::new();
        // Built outside the lock, so that a fork from another thread cannot leave it held for long.
        LEARNED.get().unwrap_or_else(|| {
            let network = Self::read(include_bytes!("weights.bin"));
            LEARNED.get_or_init(|| network.expect("the built-in weights fit the network"))
        })
    }

    /// A function that scores positions under any rules. Lower is better.
    pub fn scorer(&self) -> impl FnMut(&Position) -> f32 + Send {
        let mut reader = Reader::default();
        // No position has an identity of zeros.
        let mut remembered: Vec<(Identity, f32)> = vec![([0; _], 0.0); REMEMBERED];
        move |position| {
            if position.is_won() {
                return WON;
            }
            let identity = position.identity();
            let entry = &mut remembered[FxBuildHasher.hash_one(identity) as usize % REMEMBERED];
            if entry.0 != identity {
                *entry = (identity, self.assess(position, &mut reader).0);
            }
            entry.1
        }
    }

    /// [`Self::scorer`] in the one type for which the crate compiles its searches.
    pub(crate) fn boxed_scorer(&self) -> Box<dyn FnMut(&Position) -> f32 + '_> {
        Box::new(self.scorer())
    }

    /// The network in a file of weights, which this release or an earlier one wrote.
    pub fn read(file: &[u8]) -> Result<Self, Unreadable> {
        let network = match file.strip_prefix(VERSION_3) {
            Some(rows) => Self::from_rows(rows),
            None => Self::from_rows(&FORMAT.parse::<Vec<u8>>(FORMAT.open(file)?.1)?),
        };
        network.ok_or(Unreadable::Damaged(FORMAT.name))
    }

    fn from_rows(bytes: &[u8]) -> Option<Self> {
        let (tables, dense) = bytes.split_at_checked(TABLE_ROWS * WIDTH)?;
        let (dense, []) = dense.as_chunks::<{ 2 * WIDTH }>() else { return None };
        let tables = tables.as_chunks().0.iter().map(|row| Row(row.map(u8::cast_signed)));
        let dense = dense.iter().map(|row| {
            Row(std::array::from_fn(|index| i16::from_le_bytes(row.as_chunks().0[index])))
        });
        Some(Self {
            tables: tables.collect::<Box<_>>().try_into().ok()?,
            dense: dense.collect::<Box<_>>().try_into().ok()?,
        })
    }

    /// The file of these weights, with a version and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let tables = self.tables.iter().flat_map(|row| row.0).map(i8::cast_unsigned);
        let dense = self.dense.iter().flat_map(|row| row.0).flat_map(i16::to_le_bytes);
        FORMAT.write(&tables.chain(dense).collect::<Vec<_>>())
    }
}
