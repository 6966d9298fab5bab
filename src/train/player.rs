//! Greedy games of the network, as samples to learn from.

use crate::game::position::KeyMap;
use crate::heuristic::value_network::{FINE, Reader, ValueNetwork};
use crate::support::cpu;
use crate::support::random::{Random, fraction};
use crate::{Action, Autoplay, Position};

/// For each output, what a win is worth one decision earlier.
const DISCOUNTS: [f32; 2] = [0.9995, 0.985];
const LAMBDA: f32 = 0.8;
/// How often the second best move is played.
const DETOURS: f64 = 0.1;
/// Two moves whose scores are closer than this are a close call.
const CLOSE: f32 = 0.4;
/// The decisions for which each move of a close call is followed. More would add only noise.
const TRIAL_STEPS: usize = 4;
/// Endgames that are as good as won teach little, so most games stop at this chance of a win.
const SETTLED: f32 = 0.985;
const PLAYED_OUT: f64 = 0.1;
const MAX_STEPS: usize = 150;

/// A position, and the chances that the two outputs should give it.
pub struct Sample {
    pub position: Position,
    pub targets: [f32; 2],
    /// After a move that was a close call, what the other move led to.
    pub rival: Option<Box<Sample>>,
}

/// The chance that `log_odds` stand for.
#[inline(always)]
pub fn logistic(log_odds: f64) -> f32 {
    // `exp` may round differently on each system, so this is (1 + x / n)^n for n = 2^16.
    let base = 1.0 - log_odds.clamp(-20.0, 20.0) / 65_536.0;
    (1.0 / (1.0 + (0..16).fold(base, |power, _| power * power))) as f32
}

/// The chances that the network's two outputs stand for.
#[inline(always)]
pub fn chances(outputs: [i32; 2]) -> [f32; 2] {
    outputs.map(|output| logistic(f64::from(output) / f64::from(1 << (2 * FINE))))
}

/// How a game finds out about the moves that the network does not prefer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exploration {
    /// It sometimes plays the second best.
    Detours,
    /// It tries both moves of each close call, and then plays the best. That teaches less about
    /// chances and more about choices, which suits a network that has been trained before.
    Trials,
}

/// What is known of a position that the game has visited, or could have.
#[derive(Clone, Copy, Default)]
struct Known {
    score: f32,
    outputs: [i32; 2],
    is_visited: bool,
}

const WON: Known = Known { score: f32::MIN, outputs: [i32::MAX; 2], is_visited: false };

/// Plays a game that returns to no position. Gives each position with its λ-return.
pub fn play(
    network: &ValueNetwork,
    mut position: Position,
    exploration: Exploration,
    random: &mut Random,
) -> Vec<Sample> {
    if position.is_won() {
        return vec![Sample { position, targets: [1.0; 2], rival: None }];
    }
    let plays_out = fraction(random.next()) < PLAYED_OUT;
    let mut player = Player { network, known: KeyMap::default(), reader: Reader::default() };
    let (mut samples, mut lambdas, mut tried) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        let (sample, [best, second]) = player.visit(position);
        let is_over = samples.len() == MAX_STEPS || !plays_out && sample.targets[0] > SETTLED;
        let detour = second
            .filter(|_| exploration == Exploration::Detours && fraction(random.next()) < DETOURS);
        samples.push(sample);
        let Some(best) = best.filter(|best| !is_over && !best.wins()) else { break };
        if exploration == Exploration::Trials
            && let Some(second) = second.filter(|second| second.score() - best.score() < CLOSE)
        {
            let mut trial = player.trial(after(&position, second.0));
            trial[0].rival = Some(Box::new(player.trial(after(&position, best.0)).swap_remove(0)));
            tried.append(&mut trial);
        }
        lambdas.push(match exploration {
            Exploration::Detours => detour.map_or(LAMBDA, |_| 0.0),
            Exploration::Trials => 1.0,
        });
        position = after(&position, detour.unwrap_or(best).0);
    }
    look_back(&mut samples, &lambdas);
    samples.append(&mut tried);
    samples
}

/// Moves each target of a line of play towards the next, by that step's λ, and discounts it.
fn look_back(line: &mut [Sample], lambdas: &[f32]) {
    let mut later = None;
    for (step, Sample { targets, .. }) in line.iter_mut().enumerate().rev() {
        let (next, lambda) = later.map_or((*targets, 0.0), |later| (later, lambdas[step]));
        *targets = [0, 1].map(|i| DISCOUNTS[i] * (targets[i] + lambda * (next[i] - targets[i])));
        later = Some(*targets);
    }
}

/// A move, and what is known of the position after it.
#[derive(Clone, Copy)]
struct Choice(Action, Known);

impl Choice {
    fn score(&self) -> f32 {
        self.1.score
    }

    fn wins(&self) -> bool {
        self.score() == WON.score
    }
}

struct Player<'a> {
    network: &'a ValueNetwork,
    known: KeyMap<Known>,
    reader: Reader,
}

impl Player<'_> {
    /// A sample with the chances of the best child, and the two best moves to new positions.
    fn visit(&mut self, position: Position) -> (Sample, [Option<Choice>; 2]) {
        self.known.entry(position.bits().key()).0.is_visited = true;
        let mut best: [Option<Choice>; 2] = [None; 2];
        cpu::accelerated(
            #[inline(always)]
            || {
                for action in position.legal_actions().iter() {
                    let child = after(&position, action);
                    let (entry, is_new) = self.known.entry(child.bits().key());
                    if child.is_won() {
                        *entry = WON;
                    } else if is_new {
                        (entry.score, entry.outputs) =
                            self.network.assess(&child, &mut self.reader);
                    }
                    let beats =
                        |place: usize| best[place].is_none_or(|old| entry.score < old.score());
                    if !entry.is_visited && beats(1) {
                        let new = Some(Choice(action, *entry));
                        best = if beats(0) { [new, best[0]] } else { [best[0], new] };
                    }
                }
            },
        );
        let targets = best[0].map_or([0.0; 2], |best| chances(best.1.outputs));
        (Sample { position, targets, rival: None }, best)
    }

    /// Plays a few greedy steps from `position`, and takes them back.
    fn trial(&mut self, position: Position) -> Vec<Sample> {
        let (mut line, mut next) = (Vec::new(), Some(position));
        while let Some(position) = next.filter(|_| line.len() < TRIAL_STEPS) {
            let (sample, [best, _]) = self.visit(position);
            line.push(sample);
            next = best.filter(|best| !best.wins()).map(|best| after(&position, best.0));
        }
        for sample in &line {
            self.known.entry(sample.position.bits().key()).0.is_visited = false;
        }
        look_back(&mut line, &[1.0; TRIAL_STEPS]);
        line
    }
}

#[inline(always)]
fn after(position: &Position, action: Action) -> Position {
    let mut child = *position;
    child.step(action, Autoplay::Safe);
    child
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_are_the_logistic_function() {
        for output in (-30..=30).map(|half| half << (2 * FINE - 1)).chain([i32::MIN, i32::MAX]) {
            let exact = 1.0 / (1.0 + (-f64::from(output) / f64::from(1 << (2 * FINE))).exp());
            assert!((f64::from(chances([output; 2])[0]) - exact).abs() < 1e-5);
        }
    }
}
