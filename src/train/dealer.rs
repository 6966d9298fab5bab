//! The deals to train on.

use super::{EmptyOption, TrainOptions};
use crate::heuristic::value_network::{Reader, ValueNetwork};
use crate::support::random::Random;
use crate::{Autoplay, Deals, Position, Rules};

/// Far above the seeds for tests and for validation.
const SEEDS: std::ops::Range<u64> = 1 << 40..1 << 60;
/// An untrained network wins only with small decks. It starts with this many ranks.
const FIRST_RANKS: u64 = 5;
const STEPS_FOR_A_RANK: u64 = 20_000;

pub struct Dealer<'a> {
    options: &'a TrainOptions,
    deals: Deals,
}

impl<'a> Dealer<'a> {
    pub fn new(options: &'a TrainOptions) -> Result<Self, EmptyOption> {
        let deals = Deals::Seeds(options.seeds.clone().unwrap_or(SEEDS.into()));
        if deals.is_empty() {
            return Err(EmptyOption("seeds"));
        }
        if options.rules.as_ref().is_some_and(Vec::is_empty) {
            return Err(EmptyOption("rules"));
        }
        Ok(Self { options, deals })
    }

    /// The rules to validate under.
    pub fn first(&self) -> Rules {
        self.options.rules.as_ref().map_or(Rules::STANDARD, |rules| rules[0])
    }

    /// A deal for when `played` steps are done.
    ///
    /// Deals that are as good as won or lost teach little, so this is the most open of a few. A
    /// pool is drawn from evenly, or its size would not mean what it says.
    pub fn deal(&self, network: &ValueNetwork, played: u64, random: &mut Random) -> Position {
        let rules = self.rules(random);
        let ranks = self.most_ranks(played).min(rules.ranks().into()) as u8;
        let rules = rules.with_ranks(ranks).expect("five ranks fill any cells");
        let candidates = if self.options.seeds.is_some() { 1 } else { 1 + random.below(15) };
        let mut reader = Reader::default();
        let deals = (0..candidates).map(|_| {
            let mut deal = self.deals.draw(rules, random).0;
            deal.collect(Autoplay::Safe);
            (network.assess(&deal, &mut reader).1[0].unsigned_abs(), deal)
        });
        deals.min_by_key(|(certainty, _)| *certainty).expect("there is a candidate").1
    }

    fn rules(&self, random: &mut Random) -> Rules {
        if let Some(rules) = &self.options.rules {
            return rules[random.below(rules.len() as u64) as usize];
        }
        let mut between = |low: u8, high: u8| low + random.below((high - low + 1).into()) as u8;
        let (cells, columns, ranks) = match between(1, 100) {
            ..=45 => (4, 8, 13),
            46..=75 => (3, 8, 13),
            76..=90 => (2, 8, 13),
            91..=95 => (1, 8, 13),
            _ => (between(0, 7), between(4, 10), between(5, 13)),
        };
        Rules::new(cells, columns, ranks).expect("these are within the limits")
    }

    fn most_ranks(&self, played: u64) -> u64 {
        if self.options.start.is_some() {
            return Rules::RANKS.max;
        }
        // Even a short run spends most of its steps on the whole deck.
        FIRST_RANKS + played / STEPS_FOR_A_RANK.min(self.options.steps.div_ceil(20))
    }
}
