//! The built-in heuristics.

use std::sync::OnceLock;

use super::{Feature, Heuristic};

/// A row for each feature and a column for each set of weights, written by `tools/tune.py`.
const TUNED: &str = include_str!("tuned_weights.txt");

fn tuned(column: &str) -> Vec<(Feature, f64)> {
    let mut rows = TUNED.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let index = rows.next().and_then(|header| header.iter().position(|&name| name == column));
    let weight = |row: Vec<&str>| Some((row[0].parse().ok()?, row[index?].parse().ok()?));
    rows.map(weight).collect::<Option<_>>().expect("the table of weights is well formed")
}

impl Heuristic {
    /// The names that [`Self::builtin_weights`] knows.
    pub const BUILTIN: [&str; 3] = ["heineman", "tips", "tuned"];

    /// The weights of a built-in heuristic. They may improve between releases.
    pub fn builtin_weights(name: &str) -> Option<Vec<(Feature, f64)>> {
        match name {
            "heineman" => Some(vec![(Feature::Heineman, 1.0)]),
            "tips" => Some(vec![
                (Feature::CardsLeft, 2.0),
                (Feature::AceTwoDepth, 1.0),
                (Feature::FreeCells, -2.0),
                (Feature::EmptyColumns, -4.0),
                (Feature::SameColour, 1.0),
            ]),
            "tuned" => Some(tuned("steady")),
            _ => None,
        }
    }
}

/// The solver's heuristics.
pub(super) struct Portfolio {
    /// For best-first search. Each was tuned on the deals that those before it find hard.
    pub fast: [Heuristic; 3],
    /// For the beam that looks for short solutions.
    pub short: Heuristic,
}

impl Portfolio {
    pub fn get() -> &'static Self {
        static PORTFOLIO: OnceLock<Portfolio> = OnceLock::new();
        // Built outside the lock, so that a fork from another thread cannot leave it held for long.
        PORTFOLIO.get().unwrap_or_else(|| {
            let load = |column| Heuristic::new(tuned(column)).expect("tuned weights are finite");
            let portfolio =
                Self { fast: ["first", "second", "third"].map(load), short: load("short") };
            PORTFOLIO.get_or_init(|| portfolio)
        })
    }
}
