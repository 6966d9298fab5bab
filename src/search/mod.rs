//! Board features, heuristics, searches and the solver.

mod agenda;
mod batched;
mod beam;
mod best_first;
mod builtin;
mod choices;
mod crowds;
mod evaluate;
mod exhaustive;
mod family;
mod features;
mod frontier;
mod heuristic;
mod hint;
mod native;
mod node;
mod refutation;
mod solver;

pub use batched::Batched;
pub use evaluate::{Evaluator, Method, SearchOptions};
pub use features::{Feature, FeatureValues};
pub use heuristic::{Heuristic, InvalidWeights};
pub use hint::{BudgetExhausted, Plan};
pub use solver::{Mode, Solution, SolveOptions, Solver};
