//! Trains a [`ValueNetwork`] by TD(λ) on its own greedy games.
//!
//! Training goes in rounds: play a fixed number of games, then learn from batches of the latest
//! positions. Each game and each batch has its own random numbers, and sums are taken in a fixed
//! order, so the weights are the same on any number of threads and on any processor.
//!
//! A network that predicts its own wins as well as it can still often picks the worse of two close
//! moves. So a run that goes on from a network also learns from *trials*: it plays both moves of a
//! close call for a few steps, and is pushed towards the one that ends with the better chances.
//!
//! The constants were chosen on the validation seeds.
//!
//! ```
//! use freecell::train::{TrainOptions, train};
//!
//! let rules = Some(vec![freecell::Rules::new(4, 8, 6)?]);
//! let options = TrainOptions { steps: 5000, rules, ..TrainOptions::default() };
//! let network = train(&options, |_| Ok(()), |steps, _, win_rate| {
//!     println!("after {steps} steps, greedy play wins {win_rate}");
//!     Ok::<(), Box<dyn std::error::Error>>(())
//! })?;
//! let file = network.to_bytes();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dealer;
mod gradient;
mod learner;
mod player;

use std::ops::Range;

use dealer::Dealer;
use learner::Learner;
use player::{Exploration, Sample};

use crate::heuristic::value_network::TABLE_ROWS;
use crate::heuristic::{FromScratch, ValueNetwork};
use crate::search::{Algorithm, SearchOptions, Searcher};
use crate::support::parallel::{map_in_order, usable_threads};
use crate::support::random::{Purpose, Random, split_mix};
use crate::support::step_pool::StepPool;
use crate::{Autoplay, Integers, Position, Rules, Status};

/// The deals of the learning curve, which are apart from the test seeds.
const VALIDATION_SEEDS: Range<u64> = 500_000_000..500_000_500;
const GAMES_IN_A_ROUND: usize = 64;
/// Batches are drawn from this many of the latest samples. Older ones have stale targets.
const REMEMBERED: u64 = 25_000;
const BATCH: u64 = 2048;
/// How often a sample is drawn, on average. Learning from one is cheaper than playing for it.
const REUSE: u64 = 2;
/// The learning rate of a new network falls from this to zero.
const RATE: f64 = 0.003;
/// The same for a network that has been trained before, and has more to lose.
const LATER_RATE: f64 = 0.0008;
/// The steps over which that rate fell for [`ValueNetwork::learned`].
const LEARNED_STEPS: f64 = 1e8;

/// What to train on, and for how long.
#[derive(Clone)]
pub struct TrainOptions {
    /// The decisions to play and learn from. By default a million.
    pub steps: u64,
    /// The rules to mix evenly. `None` is the mix that made [`ValueNetwork::learned`].
    pub rules: Option<Vec<Rules>>,
    /// The seeds to draw deals from, evenly. `None` is seeds from 2^40 up.
    pub seeds: Option<Integers>,
    /// The seed of all random choices.
    pub rng_seed: u64,
    /// A network to go on from. It then also learns by trying both moves of each close call.
    pub start: Option<ValueNetwork>,
    /// `None` is one for each core. The weights do not depend on it.
    pub threads: Option<usize>,
}

impl TrainOptions {
    /// The learning rate at step 0.
    ///
    /// On its own games, the built-in network has little left to learn. A run that is shorter than
    /// its last one adds more noise than it has time to settle, unless it also takes smaller steps.
    fn first_rate(&self) -> f64 {
        let Some(start) = &self.start else { return RATE };
        let rows = start.tables.iter().zip(ValueNetwork::learned().tables.iter());
        let is_near_learned = rows.filter(|(own, other)| own == other).count() > TABLE_ROWS / 2;
        let is_its_game = |rules: &Rules| Rules::new(rules.cells(), 8, 13) == Ok(*rules);
        if is_near_learned && self.rules.iter().flatten().all(is_its_game) {
            LATER_RATE * (self.steps as f64 / LEARNED_STEPS).min(1.0).sqrt()
        } else {
            LATER_RATE
        }
    }
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self { steps: 1_000_000, rules: None, seeds: None, rng_seed: 0, start: None, threads: None }
    }
}

/// Training did not start, because this option is an empty list.
#[derive(Debug, thiserror::Error)]
#[error("{0} is empty, so there is nothing to train on")]
pub struct EmptyOption(&'static str);

/// Trains a network. Both functions are called on this thread, and an error ends the training.
///
/// `progress` gets the steps done, many times a second. `point` gets them for each point of the
/// learning curve, with the network and the share of 500 fixed deals that it wins in greedy play
/// under the first of the rules. There are about ten points, and at least one in a million steps.
/// The first is at step 0, and the last has the final network.
pub fn train<E: From<EmptyOption> + From<std::io::Error>>(
    options: &TrainOptions,
    mut progress: impl FnMut(u64) -> Result<(), E>,
    mut point: impl FnMut(u64, &ValueNetwork, f64) -> Result<(), E>,
) -> Result<ValueNetwork, E> {
    let mut trainer = Trainer::new(options)?;
    let interval = options.steps.div_ceil(10).clamp(50_000, 1_000_000);
    let earlier_points = (0..options.steps).step_by(interval as usize);
    for steps in earlier_points.chain([options.steps]) {
        while trainer.played < steps {
            trainer.play(steps);
            trainer.learn();
            progress(trainer.played)?;
        }
        let win_rate = trainer.validate(|_| progress(steps))?;
        point(steps, &trainer.learner.network, win_rate)?;
    }
    Ok(trainer.learner.network)
}

struct Trainer<'a> {
    options: &'a TrainOptions,
    dealer: Dealer<'a>,
    learner: Learner,
    pool: StepPool,
    rate: f64,
    random: Random,
    samples: Vec<Sample>,
    /// The samples made so far, which are the steps, and those drawn to learn from.
    played: u64,
    drawn: u64,
}

impl<'a> Trainer<'a> {
    fn new(options: &'a TrainOptions) -> Result<Self, EmptyOption> {
        // A run that goes on from another must not meet the same deals again.
        let start = options.start.iter().flat_map(ValueNetwork::to_bytes);
        let seed = start.fold(options.rng_seed, |seed, byte| split_mix(seed, byte.into()));
        let mut random = Random::new(seed, Purpose::Episodes);
        let network = options.start.clone().unwrap_or_else(|| learner::untrained(&mut random));
        Ok(Self {
            options,
            dealer: Dealer::new(options)?,
            learner: Learner::new(network),
            pool: StepPool::new(usable_threads(options.threads)),
            rate: options.first_rate(),
            random,
            samples: Vec::new(),
            played: 0,
            drawn: 0,
        })
    }

    /// Plays a round of games, and keeps their samples until there have been `most`.
    fn play(&mut self, most: u64) {
        let mut games: [_; GAMES_IN_A_ROUND] =
            std::array::from_fn(|_| (self.random.next(), Vec::new()));
        let network = &self.learner.network;
        let is_trained = self.options.start.is_some();
        let exploration = if is_trained { Exploration::Trials } else { Exploration::Detours };
        self.pool.for_each(games.iter_mut(), |(seed, samples)| {
            let mut random = Random::new(*seed, Purpose::Actions);
            let deal = self.dealer.deal(network, self.played, &mut random);
            *samples = player::play(network, deal, exploration, &mut random);
        });
        for sample in games.into_iter().flat_map(|game| game.1).take((most - self.played) as usize)
        {
            match self.samples.get_mut((self.played % REMEMBERED) as usize) {
                Some(oldest) => *oldest = sample,
                None => self.samples.push(sample),
            }
            self.played += 1;
        }
    }

    /// Learns from as many batches as the samples so far have earned.
    fn learn(&mut self) {
        while self.drawn + BATCH <= self.played * REUSE {
            let left = 1.0 - self.drawn as f64 / (self.options.steps * REUSE) as f64;
            let draw = |_| &self.samples[self.random.below(self.samples.len() as u64) as usize];
            let batch: Vec<_> = (0..BATCH).map(draw).collect();
            self.learner.learn(&mut self.pool, &batch, (self.rate * left) as f32);
            self.drawn += BATCH;
        }
    }

    /// The share of the validation deals that greedy play wins, within the suites' 300 steps.
    fn validate<E: From<std::io::Error>>(
        &self,
        watch: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<f64, E> {
        let (method, autoplay) = (Algorithm::Greedy, Autoplay::Safe);
        let options = SearchOptions { method, autoplay, max_nodes: 300 };
        let (network, rules, mut won) = (&self.learner.network, self.dealer.first(), Vec::new());
        map_in_order(
            &mut won,
            VALIDATION_SEEDS.count(),
            self.pool.threads(),
            || Searcher::new(FromScratch::new(network.boxed_scorer(), 0.0), options),
            |searcher, index, stop| {
                let deal = Position::from_seed(rules, VALIDATION_SEEDS.start + index as u64);
                searcher.search(&deal, stop).status == Status::Solved
            },
            watch,
        )?;
        Ok(won.iter().filter(|&&won| won).count() as f64 / won.len() as f64)
    }
}

#[test]
fn only_the_built_in_network_on_its_own_games_goes_on_gently() {
    let rate = |start: &ValueNetwork, rules: Rules| {
        let (start, rules) = (Some(start.clone()), Some(vec![rules]));
        TrainOptions { start, rules, ..TrainOptions::default() }.first_rate()
    };
    let (learned, two_cells) = (ValueNetwork::learned(), Rules::new(2, 8, 13).unwrap());
    assert!(rate(learned, two_cells) < LATER_RATE / 9.0);
    assert_eq!(rate(learned, Rules::new(2, 6, 9).unwrap()), LATER_RATE);
    assert_eq!(
        rate(&learner::untrained(&mut Random::new(0, Purpose::Episodes)), two_cells),
        LATER_RATE
    );
}
