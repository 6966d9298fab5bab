//! The built-in heuristics.

use std::sync::OnceLock;

use super::{Feature, Heuristic};

/// A row for each feature, then one for the step cost, and a column for each heuristic.
/// `tools/tune.py` writes it.
const TUNED: &str = include_str!("tuned_weights.txt");

/// Weights, and the cost of a step.
type Weights = (Vec<(Feature, f64)>, f64);

/// The numbers in one column of a table of weights, each with the name of its row.
pub(crate) fn tuned_column<'a>(table: &'a str, column: &str) -> Vec<(&'a str, f64)> {
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    let read = || {
        let index = rows[0].iter().position(|&name| name == column)?;
        rows[1..].iter().map(|row| Some((row[0], row[index].parse().ok()?))).collect::<Option<_>>()
    };
    read().expect("the table of weights is well formed")
}

fn tuned(column: &str) -> Weights {
    let mut rows = tuned_column(TUNED, column);
    let (_, step_cost) = rows.pop().expect("the last row is the step cost");
    let feature = |name: &str| name.parse().expect("each other row is a feature");
    (rows.into_iter().map(|(name, weight)| (feature(name), weight)).collect(), step_cost)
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

    /// The heuristic of the solver's beam.
    pub(crate) fn for_short_wins() -> &'static Self {
        static SHORT: OnceLock<Heuristic> = OnceLock::new();
        // Built outside the lock, so that a fork from another thread cannot leave it held for long.
        SHORT.get().unwrap_or_else(|| {
            let (weights, step_cost) = tuned("short");
            let heuristic = Self::new(weights, step_cost).expect("tuned weights are finite");
            SHORT.get_or_init(|| heuristic)
        })
    }
}
