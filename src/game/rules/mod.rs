//! The size of the table and of the deck, the game that is played there, and autoplay.

mod build;

pub use build::Build;
use serde::{Deserialize, Serialize};

use crate::{CardSet, Limits, OutOfRange};

/// What may start an empty column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EmptyColumn {
    /// Any card, with its run.
    Any,
    /// Only a card of the deck's highest rank, with its run.
    Kings,
}

/// How long a run one move may carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Supermoves {
    /// As long as single moves could carry through the free cells and empty columns.
    Capacity,
    /// One card.
    Off,
    /// Any run.
    Unlimited,
}

/// How many cells, columns and ranks a game has, and four switches that make it another game.
///
/// ```
/// use freecell::{Build, Rules};
///
/// let small_bakers_game = Rules::new(4, 8, 7)?.with_build(Build::Suit);
/// assert_eq!(small_bakers_game.deck_size(), 28);
/// # Ok::<(), freecell::OutOfRange>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Packed", into = "Packed")]
pub struct Rules {
    cells: u8,
    columns: u8,
    ranks: u8,
    filled_cells: u8,
    build: Build,
    /// [`EmptyColumn`] plus twice [`Supermoves`]: a position has only one byte left for the two.
    carrying: u8,
}

impl Rules {
    /// Four cells, eight columns and a full deck.
    pub const STANDARD: Self = Self {
        cells: 4,
        columns: 8,
        ranks: 13,
        filled_cells: 0,
        build: Build::Alternate,
        carrying: 0,
    };
    /// The games that have a name.
    pub const GAMES: &[(&str, Self)] = {
        const KINGS: Rules = Rules::STANDARD.with_empty_column(EmptyColumn::Kings);
        &[
            ("freecell", Self::STANDARD),
            ("relaxed-freecell", Self::STANDARD.with_supermoves(Supermoves::Unlimited)),
            ("forecell", Self { filled_cells: 4, ..KINGS }),
            ("bakers-game", Self::STANDARD.with_build(Build::Suit)),
            ("eight-off", Self { cells: 8, filled_cells: 4, build: Build::Suit, ..KINGS }),
            ("seahaven-towers", Self { columns: 10, filled_cells: 2, build: Build::Suit, ..KINGS }),
        ]
    };
    /// How many cells there may be.
    pub const CELLS: Limits = Limits::new("cells", 0, 10);
    /// How many columns there may be.
    pub const COLUMNS: Limits = Limits::new("columns", 4, 10);
    /// How many ranks there may be.
    pub const RANKS: Limits = Limits::new("ranks", 1, 13);

    /// Checks each number against its limits. A smaller deck keeps the lowest ranks.
    pub fn new(cells: u8, columns: u8, ranks: u8) -> Result<Self, OutOfRange> {
        Self { cells, columns, ranks, ..Self::STANDARD }.checked()
    }

    fn checked(self) -> Result<Self, OutOfRange> {
        Self::CELLS.check(self.cells)?;
        Self::COLUMNS.check(self.columns)?;
        Self::RANKS.check(self.ranks)?;
        self.fillable().check(self.filled_cells).map(|_| self)
    }

    /// How many cells the deal may fill.
    pub fn fillable(self) -> Limits {
        Limits::new("filled_cells", 0, self.deck_size().min(self.cells.into()).into())
    }

    /// These rules with another number of cells.
    pub fn with_cells(self, cells: u8) -> Result<Self, OutOfRange> {
        Self { cells, ..self }.checked()
    }

    /// These rules with another number of columns.
    pub fn with_columns(self, columns: u8) -> Result<Self, OutOfRange> {
        Self { columns, ..self }.checked()
    }

    /// These rules with another number of ranks.
    pub fn with_ranks(self, ranks: u8) -> Result<Self, OutOfRange> {
        Self { ranks, ..self }.checked()
    }

    /// These rules with the last cards of the deal going to the first cells.
    pub fn with_filled_cells(self, filled_cells: u8) -> Result<Self, OutOfRange> {
        Self { filled_cells, ..self }.checked()
    }

    /// These rules with another way to build.
    pub const fn with_build(self, build: Build) -> Self {
        Self { build, ..self }
    }

    /// These rules with another rule for empty columns.
    pub const fn with_empty_column(self, empty_column: EmptyColumn) -> Self {
        Self { carrying: self.carrying & !1 | empty_column as u8, ..self }
    }

    /// These rules with another rule for runs.
    pub const fn with_supermoves(self, supermoves: Supermoves) -> Self {
        Self { carrying: self.carrying & 1 | (supermoves as u8) << 1, ..self }
    }

    /// The number of cells that the deal fills.
    #[inline]
    pub const fn filled_cells(self) -> u8 {
        self.filled_cells
    }

    /// How columns are built down.
    #[inline]
    pub const fn build(self) -> Build {
        self.build
    }

    /// What may start an empty column.
    #[inline]
    pub const fn empty_column(self) -> EmptyColumn {
        if self.carrying & 1 == 0 { EmptyColumn::Any } else { EmptyColumn::Kings }
    }

    /// How long a run one move may carry.
    #[inline]
    pub const fn supermoves(self) -> Supermoves {
        match self.carrying >> 1 {
            0 => Supermoves::Capacity,
            1 => Supermoves::Off,
            _ => Supermoves::Unlimited,
        }
    }

    /// These sizes with no switch set.
    #[inline]
    pub(crate) const fn without_switches(self) -> Self {
        Self { cells: self.cells, columns: self.columns, ranks: self.ranks, ..Self::STANDARD }
    }

    /// Whether any switch differs from FreeCell's.
    #[inline]
    pub(crate) fn has_switches(self) -> bool {
        self != self.without_switches()
    }

    /// Whether each empty column doubles the capacity, as in FreeCell.
    #[inline]
    pub(crate) const fn columns_double_capacity(self) -> bool {
        self.carrying == 0
    }

    /// The most cards that one move can carry with this much room beside its destination.
    #[inline]
    pub(crate) const fn capacity(self, free_cells: u32, spare_columns: u32) -> u32 {
        match self.supermoves() {
            _ if self.columns_double_capacity() => (free_cells + 1) << spare_columns,
            Supermoves::Capacity => free_cells + 1,
            Supermoves::Off => 1,
            Supermoves::Unlimited => self.ranks as u32,
        }
    }

    /// The cards that may start an empty column.
    #[inline]
    pub(crate) fn starters(self) -> CardSet {
        match self.empty_column() {
            EmptyColumn::Any => CardSet::ALL,
            EmptyColumn::Kings => self.kings(),
        }
    }

    /// The cards of the deck's highest rank, and those that it leaves out.
    #[inline]
    pub(crate) fn kings(self) -> CardSet {
        CardSet::ALL - CardSet::below_rank(self.ranks - 1)
    }

    /// The sizes in the low halves of three bytes, and the switches in the high halves.
    #[inline]
    pub(crate) fn packed(self) -> [u8; 3] {
        let build = self.build as u8;
        [
            self.cells | self.filled_cells << 4,
            self.columns | build << 4,
            self.ranks | self.carrying << 4,
        ]
    }

    /// The twelve mixes of the named switches, at these sizes.
    #[cfg(test)]
    pub(crate) fn mix(self, number: usize) -> Self {
        Self { build: Build::ALL[number % 2], carrying: (number / 2 % 6) as u8, ..self }
    }

    /// The number of cells.
    #[inline]
    pub const fn cells(self) -> u8 {
        self.cells
    }

    /// The number of columns.
    #[inline]
    pub const fn columns(self) -> u8 {
        self.columns
    }

    /// The number of ranks in each suit.
    #[inline]
    pub const fn ranks(self) -> u8 {
        self.ranks
    }

    /// The cards in play.
    #[inline]
    pub const fn deck(self) -> CardSet {
        CardSet::below_rank(self.ranks)
    }

    /// The number of cards in play.
    #[inline]
    pub const fn deck_size(self) -> u32 {
        4 * self.ranks as u32
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::STANDARD
    }
}

/// The `serde` shape: see [`Rules::packed`].
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Packed([u8; 3]);

impl From<Rules> for Packed {
    fn from(rules: Rules) -> Self {
        Self(rules.packed())
    }
}

impl TryFrom<Packed> for Rules {
    type Error = OutOfRange;

    fn try_from(Packed(bytes): Packed) -> Result<Self, OutOfRange> {
        let [filled_cells, build, carrying] = bytes.map(|byte| byte >> 4);
        let build = Build::ALL[Limits::new("build", 0, 1).check(build)? as usize];
        Limits::new("supermoves", 0, 2).check(carrying >> 1)?;
        let [cells, columns, ranks] = bytes.map(|byte| byte & 15);
        Self { cells, columns, ranks, filled_cells, build, carrying }.checked()
    }
}

/// Which cards go home without being asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Autoplay {
    /// None.
    Off,
    /// Aces, twos, and any card whose children are home. Under any rules this never loses a win:
    /// only an ace could still be put on such a card, and that can go home instead.
    Safe,
    /// Whatever can go. This can lose a win.
    All,
}

impl Autoplay {
    /// The autoplay to search under. The safe one never loses a win or lengthens one, so it serves
    /// a game that has none.
    pub(crate) fn or_safe(self) -> Self {
        if self == Self::Off { Self::Safe } else { self }
    }
}
