//! Best-first search, beam search and A*, each written once, over any scorer.
//!
//! ```
//! use freecell::heuristic::FromScratch;
//! use freecell::search::{Algorithm, SearchOptions, Searcher};
//! use freecell::{Autoplay, Position, Rules, Status};
//!
//! let fewer_home = FromScratch::new(|position| -(position.home().len() as f32), 0.0);
//! let (method, autoplay) = (Algorithm::BestFirst, Autoplay::Safe);
//! let options = SearchOptions { method, autoplay, max_nodes: 10_000 };
//! let mut searcher = Searcher::new(fewer_home, options);
//! let record = searcher.search(&Position::from_seed(Rules::new(4, 8, 6)?, 7), &mut || false);
//! assert_eq!((record.status, record.steps), (Status::Solved, searcher.path().len() as u64));
//! # Ok::<(), freecell::OutOfRange>(())
//! ```

mod a_star;
mod any;
mod batched;
pub(crate) mod beam;
pub(crate) mod best_first;
pub(crate) mod expand;
pub(crate) mod frontier;
mod searcher;

pub use any::Algorithm;
pub use batched::Batched;
pub use searcher::{SearchOptions, Searcher};
