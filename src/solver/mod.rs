//! Whether a position can be won, and how.
//!
//! ```
//! use freecell::solver::{SolveOptions, Solver};
//! use freecell::{DealNumber, Position, Rules, Status};
//!
//! let deal = Position::from_number(Rules::STANDARD, DealNumber::new(11_982)?);
//! assert_eq!(Solver::default().solve(&deal, &SolveOptions::default()).status, Status::Unsolvable);
//! # Ok::<(), freecell::OutOfRange>(())
//! ```

#[cfg(feature = "python")]
mod hint;
pub mod labels;
pub(crate) mod macro_search;
pub(crate) mod portfolio;
mod proof;
mod shortest;
mod solve;

#[cfg(feature = "python")]
pub(crate) use hint::{BudgetExhausted, Plan};
pub use solve::{Mode, Solution, SolveOptions, Solver};
