//! Trains the value network of `Heuristic("learned")` by TD(λ) on its own greedy games.
//!
//! ```sh
//! cargo run --release --example train_value_network -- OUTPUT MILLIONS_OF_STEPS [START]
//! ```
//!
//! `START` is a file of weights to go on from. `OUTPUT` is written after each million steps. To
//! ship it, copy it to `src/heuristic/value_network/weights.bin`.

mod learner;
mod player;

use std::error::Error;
use std::ops::Range;

use freecell::heuristic::{FromScratch, ValueNetwork};
use freecell::search::{Method, SearchOptions, Searcher};
use freecell::{Autoplay, Position, Rules, Status};
use learner::{Learner, untrained};
use player::Player;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const VALIDATION_SEEDS: Range<u64> = 500_000_000..500_001_000;
const MILLION: usize = 1_000_000;
/// Batches are drawn from this many of the latest samples.
const REMEMBERED: usize = 300_000;
const BATCH: usize = 1024;
/// How often a sample is drawn, on average. Learning from one is far cheaper than playing for it.
const REUSE: usize = 3;
/// The learning rate falls from this to zero.
const RATE: f32 = 0.002;
/// An untrained network wins only with small decks, so it gains a rank after each this many steps.
const STEPS_FOR_A_RANK: usize = 20_000;

/// The percentage of the validation deals that greedy play wins.
fn validate(network: &ValueNetwork) -> f64 {
    let (method, autoplay) = (Method::Greedy, Autoplay::Safe);
    let options = SearchOptions { method, autoplay, max_nodes: 300, solver_shortcuts: false };
    let mut searcher = Searcher::new(FromScratch::new(network.scorer(), 0.0), options);
    let deals = VALIDATION_SEEDS.map(|seed| Position::from_seed(Rules::STANDARD, seed));
    let wins = deals.filter(|deal| searcher.search(deal, &mut || false).status == Status::Solved);
    100.0 * wins.count() as f64 / VALIDATION_SEEDS.count() as f64
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [output, millions, start @ ..] = arguments.as_slice() else {
        return Err("the arguments are OUTPUT MILLIONS_OF_STEPS [START]".into());
    };
    let millions: usize = millions.parse()?;
    let start = start.first().map(std::fs::read).transpose()?;
    // A run that goes on from another must not meet the same deals again.
    let hash = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(start.as_deref().unwrap_or(&[]));
    let mut random = Pcg64Mcg::seed_from_u64(hash.into());
    let (network, first_ranks) = match start {
        Some(bytes) => (ValueNetwork::from_bytes(&bytes).ok_or("START has no such weights")?, 13),
        None => (untrained(&mut random), 5),
    };

    let mut learner = Learner::new(network);
    let mut player = Player::new(Pcg64Mcg::from_rng(&mut random));
    let (mut samples, mut played, mut drawn) = (Vec::new(), 0, 0);
    for million in 1..=millions {
        while played < million * MILLION {
            let ranks = (first_ranks + played / STEPS_FOR_A_RANK).min(13);
            let deal = player.deal(&learner.network, ranks as u8);
            for sample in player.play(&learner.network, deal) {
                match samples.get_mut(played % REMEMBERED) {
                    Some(oldest) => *oldest = sample,
                    None => samples.push(sample),
                }
                played += 1;
            }
            while drawn + BATCH <= played * REUSE {
                for _ in 0..BATCH {
                    learner.learn(&samples[random.random_range(0..samples.len())]);
                }
                learner.step(RATE * (1.0 - drawn as f32 / (millions * MILLION * REUSE) as f32));
                drawn += BATCH;
            }
        }
        std::fs::write(output, learner.network.to_bytes())?;
        println!("{million} million steps: greedy play wins {:.1}%", validate(&learner.network));
    }
    Ok(())
}
