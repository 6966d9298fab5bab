//! Greedy games of the network, as samples to learn from.

use std::ops::Range;

use freecell::heuristic::value_network::{Inputs, Reader, ValueNetwork};
use freecell::{Autoplay, Position, Rules};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use crate::learner::{Sample, chances};

/// Far above `TEST_SEEDS` and the seeds for validation.
const SEEDS: Range<u64> = 1 << 40..1 << 60;
/// For each output, what a win is worth one decision earlier.
const DISCOUNTS: [f32; 2] = [0.9995, 0.985];
const LAMBDA: f32 = 0.5;
/// How often the second best move is played.
const DETOURS: f64 = 0.1;
/// Endgames that are as good as won teach little, so most games stop at this chance of a win.
const SETTLED: f32 = 0.985;
const PLAYED_OUT: f64 = 0.1;
const MAX_STEPS: usize = 150;

pub struct Player {
    random: Pcg64Mcg,
    reader: Reader,
}

/// A position that one move leads to.
struct Child {
    score: f32,
    outputs: [i32; 2],
    position: Position,
}

impl Player {
    pub fn new(random: Pcg64Mcg) -> Self {
        Self { random, reader: Reader::default() }
    }

    /// A deal of at most `most_ranks`. With many cells most are easy, so it is the hardest of a few.
    pub fn deal(&mut self, network: &ValueNetwork, most_ranks: u8) -> Position {
        let random = &mut self.random;
        let (cells, columns, ranks, most_candidates) = match random.random_range(0..100) {
            0..45 => (4, 8, 13, 15),
            45..75 => (3, 8, 13, 5),
            75..90 => (2, 8, 13, 1),
            90..95 => (1, 8, 13, 1),
            _ => {
                let [cells, columns, ranks] =
                    [0..=7, 4..=10, 5..=13].map(|n| random.random_range(n));
                (cells, columns, ranks, 1)
            }
        };
        let rules = Rules::new(cells, columns, most_ranks.min(ranks)).expect("within the limits");
        let deals = (0..random.random_range(1..=most_candidates)).map(|_| {
            let mut deal = Position::from_seed(rules, random.random_range(SEEDS));
            deal.collect(Autoplay::Safe);
            (network.assess(&deal, &mut self.reader).1[0], deal)
        });
        deals.min_by_key(|(log_odds, _)| *log_odds).expect("there is a candidate").1
    }

    /// Plays a game that returns to no position. Gives each position with its λ-return.
    pub fn play(&mut self, network: &ValueNetwork, mut position: Position) -> Vec<Sample> {
        let plays_out = self.random.random_bool(PLAYED_OUT);
        let (mut seen, mut children) = (FxHashSet::default(), Vec::new());
        // Each position, the value of its best child, and whether the game went on from there.
        let mut steps: Vec<(Inputs, [f32; 2], bool)> = Vec::new();
        loop {
            seen.insert(position.identity());
            children.clear();
            for action in position.legal_actions().iter() {
                let mut child = position;
                child.play(action).expect("the action is legal");
                child.collect(Autoplay::Safe);
                if !seen.contains(&child.identity()) {
                    let (score, outputs) = if child.is_won() {
                        (f32::MIN, [i32::MAX; 2])
                    } else {
                        network.assess(&child, &mut self.reader)
                    };
                    children.push(Child { score, outputs, position: child });
                }
            }
            let best = take_best(&mut children);
            let value = best.as_ref().map_or([0.0; 2], |best| chances(best.outputs));
            let is_over = steps.len() == MAX_STEPS || !plays_out && value[0] > SETTLED;
            let next = best.filter(|best| !is_over && !best.position.is_won());
            let detour =
                self.random.random_bool(DETOURS).then(|| take_best(&mut children)).flatten();
            steps.push((
                self.reader.inputs(&position).clone(),
                value,
                next.is_some() && detour.is_none(),
            ));
            let Some(next) = next else { break };
            position = detour.unwrap_or(next).position;
        }

        let mut targets = [0.0; 2];
        let samples = steps.into_iter().rev().map(|(inputs, value, followed)| {
            let lambda = if followed { LAMBDA } else { 0.0 };
            targets = [0, 1].map(|i| DISCOUNTS[i] * (value[i] + lambda * (targets[i] - value[i])));
            Sample { inputs, targets }
        });
        samples.collect()
    }
}

fn take_best(children: &mut Vec<Child>) -> Option<Child> {
    let best = (0..children.len()).min_by(|&a, &b| children[a].score.total_cmp(&children[b].score));
    best.map(|index| children.swap_remove(index))
}
