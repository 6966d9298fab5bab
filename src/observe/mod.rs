//! Positions and masks as arrays.
//!
//! ```
//! use freecell::observe::{Canvas, View};
//! use freecell::{Position, Rules};
//!
//! let mut cards = [0; View::Cards.size()];
//! Canvas::bytes(View::Cards, &mut cards).write([&Position::from_seed(Rules::STANDARD, 7)]);
//! assert!(cards.chunks(2).all(|card| card[0] < 8), "every card is in a column");
//! ```

mod canvas;
pub(crate) mod card_features;
pub(crate) mod dig;
pub(crate) mod grid;
mod mask;
pub(crate) mod plane;
mod reach;
pub(crate) mod table;
mod transpose;

pub use canvas::Canvas;
pub use card_features::{CARD_FEATURES, feature_scales};
pub use grid::TooTall;
pub use mask::write_mask;
pub(crate) use mask::write_mask_with;
pub use reach::REACH_FEATURES;

use crate::{Card, Position};

/// A way to show a position as a two-dimensional array. Stored environments rely on the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum View {
    /// For each card, the floats named in [`CARD_FEATURES`].
    Features,
    /// For each card, a byte for where it is and a byte for what it lies on.
    Cards,
    /// The table as it is laid out, in bytes.
    Grid,
    /// For each card, the bytes that [`feature_scales`] turn into [`Self::Features`].
    Counts,
    /// For each card, the bytes named in [`REACH_FEATURES`]: its counts, and how far it can be dug.
    Reach,
}

impl View {
    /// Every view, with its name.
    pub const NAMED: &[(&str, Self)] = &[
        ("features", Self::Features),
        ("cards", Self::Cards),
        ("grid", Self::Grid),
        ("counts", Self::Counts),
        ("reach", Self::Reach),
    ];

    /// The rows and columns of the array, under any rules.
    pub const fn shape(self) -> [usize; 2] {
        match self {
            Self::Features | Self::Counts => [Card::COUNT, CARD_FEATURES.len()],
            Self::Reach => [Card::COUNT, REACH_FEATURES.len()],
            Self::Cards => [Card::COUNT, 2],
            Self::Grid => grid::SHAPE,
        }
    }

    /// The number of values in the array.
    pub const fn size(self) -> usize {
        self.shape()[0] * self.shape()[1]
    }

    /// Checks that `position`, and all that can follow it, can be shown.
    pub fn check(self, position: &Position) -> Result<(), TooTall> {
        if self == Self::Grid { grid::check(position) } else { Ok(()) }
    }
}
