//! The built-in heuristics.

use std::sync::OnceLock;

use super::{Feature, Heuristic};

/// A row for each feature, then one for the step cost, and a column for each heuristic.
/// `tools/tune.py` writes it.
const TUNED: &str = include_str!("tuned_weights.txt");

/// Weights, and the cost of a step.
type Weights = (Vec<(Feature, f64)>, f64);

fn tuned(column: &str) -> Weights {
    let rows: Vec<Vec<_>> = TUNED.lines().map(|line| line.split_whitespace().collect()).collect();
    let read = || {
        let [header, features @ .., step_cost] = rows.as_slice() else { return None };
        let index = header.iter().position(|&name| name == column)?;
        let weight = |row: &Vec<&str>| Some((row[0].parse().ok()?, row[index].parse().ok()?));
        Some((features.iter().map(weight).collect::<Option<_>>()?, step_cost[index].parse().ok()?))
    };
    read().expect("the table of weights is well formed")
}

impl Heuristic {
    /// The names that [`Self::builtin_weights`] knows.
    pub const BUILTIN: [&str; 3] = ["heineman", "tips", "tuned"];

    /// The weights and step cost of a built-in heuristic. They may improve between releases.
    pub fn builtin_weights(name: &str) -> Option<Weights> {
        let tips = [
            (Feature::CardsLeft, 2.0),
            (Feature::AceTwoDepth, 1.0),
            (Feature::FreeCells, -2.0),
            (Feature::EmptyColumns, -4.0),
            (Feature::SameColour, 1.0),
        ];
        match name {
            "heineman" => Some((vec![(Feature::Heineman, 1.0)], 0.0)),
            "tips" => Some((tips.into(), 0.0)),
            "tuned" => Some(tuned("steady")),
            _ => None,
        }
    }
}

/// The solver's heuristics.
pub(crate) struct SolverWeights {
    /// For best-first search. Each was tuned on the deals that those before it find hard.
    pub fast: [Heuristic; 3],
    /// For the beam that looks for short solutions.
    pub short: Heuristic,
}

impl SolverWeights {
    pub fn get() -> &'static Self {
        static WEIGHTS: OnceLock<SolverWeights> = OnceLock::new();
        // Built outside the lock, so that a fork from another thread cannot leave it held for long.
        WEIGHTS.get().unwrap_or_else(|| {
            let load = |column| {
                let (weights, step_cost) = tuned(column);
                Heuristic::new(weights, step_cost).expect("tuned weights are finite")
            };
            let weights =
                Self { fast: ["first", "second", "third"].map(load), short: load("short") };
            WEIGHTS.get_or_init(|| weights)
        })
    }
}
