//! A weighted sum of features, scored for a move without building its position.

use super::board_features::{self, CELL, COVERINGS, FEATURES, Feature, Support};
use super::incremental::{Fitting, Lifted, Measure, Totals, Tracked};
use super::scorer::{Node, Score, Scorer};
use crate::game::position::Bitboards;
use crate::{Action, Autoplay, Build, Card, CardSet, Position, Rules};

/// Weights become integers below 2^17, which makes sums exact on every processor. The features
/// of a position that is not won add up to less than 2^14, so a score fits 32 bits.
const WEIGHT_BITS: i32 = 16;
const SUPPORTS: usize = CELL as usize + 1;

/// For each build, card and support: what the pair gives, and what a blocker adds to that.
type Pairs = [[[[i32; 2]; SUPPORTS]; Card::COUNT]; 2];

/// Why weights make no heuristic.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum InvalidWeights {
    #[error("unknown feature {name:?}; did you mean {:?}?", nearest.name())]
    UnknownFeature { name: String, nearest: Feature },
    #[error("the weight of {:?} must be finite, not {weight}", feature.name())]
    NotFinite { feature: Feature, weight: f64 },
    #[error("step_cost must be finite and at least 0, not {0}")]
    StepCost(f64),
}

impl std::str::FromStr for Feature {
    type Err = InvalidWeights;

    fn from_str(name: &str) -> Result<Self, InvalidWeights> {
        let likeness = |feature: &&Self| {
            (1e6 * strsim::jaro_winkler(&name.to_lowercase(), feature.name())) as u32
        };
        Self::ALL.iter().copied().find(|feature| feature.name() == name).ok_or_else(|| {
            let nearest = *Self::ALL.iter().max_by_key(likeness).expect("there are features");
            InvalidWeights::UnknownFeature { name: name.into(), nearest }
        })
    }
}

/// A weighted sum of board features. Lower is better.
///
/// Weights are rounded to 16 bits below the largest of them.
#[derive(Clone, Debug)]
pub struct Heuristic {
    pub(crate) weights: [i32; FEATURES],
    step_cost: i32,
    /// What a score of 1 stands for.
    grain: f64,
    pairs: Box<Pairs>,
    /// For each number of free cells and empty columns: what that room gives in FreeCell, and the weight of
    /// `covering_next` with `heineman` folded in.
    spaces: [[[i32; 2]; 11]; 11],
}

impl Heuristic {
    /// A heuristic with these weights. Other features weigh nothing.
    ///
    /// Best-first search adds `step_cost` to a score for each step that leads to the position,
    /// which makes it back out of a long dead end sooner.
    pub fn new(
        weighted: impl IntoIterator<Item = (Feature, f64)>,
        step_cost: f64,
    ) -> Result<Self, InvalidWeights> {
        if !(0.0..f64::INFINITY).contains(&step_cost) {
            return Err(InvalidWeights::StepCost(step_cost));
        }
        let mut exact = [0.0; FEATURES];
        for (feature, weight) in weighted {
            if !weight.is_finite() {
                return Err(InvalidWeights::NotFinite { feature, weight });
            }
            exact[feature as usize] = weight;
        }
        // Dividing by a power of two keeps ties between sums of round weights.
        let largest = exact
            .iter()
            .fold(step_cost.max(f64::MIN_POSITIVE), |largest, weight| largest.max(weight.abs()));
        let unit = f64::from_bits(largest.to_bits() >> 52 << 52);
        let rounded = |weight: f64| (weight / unit * 2f64.powi(WEIGHT_BITS)).round() as i32;
        let grain = unit / 2f64.powi(WEIGHT_BITS);
        let (weights, step_cost) = (exact.map(rounded), rounded(step_cost));
        let weigh = |total: &mut i32, feature: Feature, value: i32| {
            *total = total.wrapping_add(weights[feature as usize].wrapping_mul(value))
        };
        let pair = |build, card: usize, support: usize| {
            let (card, support, mut totals) = (Card(card as u8), support as u8, [0; 2]);
            board_features::of_pair(build, card, support, |feature, value| {
                weigh(&mut totals[0], feature, value)
            });
            board_features::of_blocker(build, card, support, |feature, value| {
                weigh(&mut totals[1], feature, value)
            });
            totals
        };
        let space = |cells: usize, columns: usize| {
            let mut total = 0;
            let doubling = board_features::of_space(
                Rules::STANDARD,
                cells as u32,
                columns as u32,
                |feature, value| weigh(&mut total, feature, value),
            );
            [
                total,
                weights[Feature::CoveringNext as usize]
                    + doubling * weights[Feature::Heineman as usize],
            ]
        };
        let mut pairs: Box<Pairs> = vec![[[[0; 2]; _]; _]; 2].try_into().expect("two builds");
        for (build, of_build) in Build::ALL.into_iter().zip(pairs.iter_mut()) {
            for (card, of_card) in of_build.iter_mut().enumerate() {
                for (support, totals) in of_card.iter_mut().enumerate() {
                    *totals = pair(build, card, support);
                }
            }
        }
        Ok(Self {
            weights,
            step_cost,
            grain,
            pairs,
            spaces: std::array::from_fn(|cells| {
                std::array::from_fn(|columns| space(cells, columns))
            }),
        })
    }

    #[inline]
    fn weigh(&self, feature: Feature, value: i32) -> i32 {
        self.weights[feature as usize] * value
    }

    #[inline]
    fn foundation_score(&self, home: CardSet) -> i32 {
        let mut score = 0;
        board_features::of_foundations(home, |feature, value| score += self.weigh(feature, value));
        score
    }

    /// The score of a position with these totals.
    #[inline(always)]
    fn total(
        &self,
        Totals { placed, foundations, coverings, under_one }: Totals<i32>,
        bits: &Bitboards,
        rules: Rules,
    ) -> i32 {
        let (cells, columns) = (bits.free_cells(rules), bits.empty_columns(rules));
        let [space, covering_next] = self.spaces[cells as usize][columns as usize];
        let mut score = placed + foundations + space + covering_next * coverings[0];
        if !rules.columns_double_capacity() {
            let [own, usual] = [rules, Rules::STANDARD].map(|rules| rules.capacity(cells, columns));
            score += self.weigh(Feature::Capacity, own as i32 - usual as i32);
        }
        for index in 1..COVERINGS.len() {
            score += self.weigh(COVERINGS[index], coverings[index]);
        }
        board_features::of_mobility(rules.build(), bits, under_one, |feature, value| {
            score += self.weigh(feature, value)
        });
        score
    }
}

type Weighed = Node<Tracked<i32>>;

impl Scorer for &Heuristic {
    type Memo = Tracked<i32>;
    type Lifted = Lifted<i32>;
    const IS_QUICK: bool = true;

    #[inline(always)]
    fn memo(&self, position: &Position) -> Self::Memo {
        let mut memo = Tracked::of(*self, position);
        memo.totals.foundations = self.foundation_score(position.home());
        memo
    }

    #[inline(always)]
    fn play(&self, node: &mut Weighed, action: Action, autoplay: Autoplay) {
        let before = node.position.home();
        node.play(*self, action, autoplay);
        let after = node.position.home();
        if after != before {
            node.memo.totals.foundations = self.foundation_score(after);
        }
    }

    #[inline(always)]
    fn score(&mut self, node: &Weighed) -> Score {
        let position = &node.position;
        if position.is_won() {
            return Score::MIN; // Its capacity could overflow the sum.
        }
        self.total(node.memo.totals, position.bits(), position.rules())
    }

    #[inline]
    fn value(&self, score: Score) -> f32 {
        (f64::from(score) * self.grain) as f32
    }

    #[inline(always)]
    fn add(&self, score: Score, cost: Score) -> Score {
        score.saturating_add(cost)
    }

    #[inline]
    fn cost_of(&self, steps: u32) -> Score {
        self.step_cost.saturating_mul(steps as i32)
    }

    #[inline(always)]
    fn lift(
        &self,
        node: &Weighed,
        rules: Rules,
        head: Card,
        due_when_bare: CardSet,
    ) -> Option<Self::Lifted> {
        node.lift(*self, rules.build(), head, due_when_bare)
    }

    #[inline(always)]
    fn score_landing(
        &mut self,
        node: &Weighed,
        rules: Rules,
        lifted: Self::Lifted,
        action: Action,
    ) -> Score {
        let mut bits = *node.position.bits();
        let totals = node.land(*self, rules.build(), lifted, action.target);
        bits.apply(rules.build(), action, lifted.origin.support);
        self.total(totals, &bits, rules)
    }
}

impl Measure for Heuristic {
    type Total = i32;

    #[inline(always)]
    fn tally(
        &self,
        total: &mut i32,
        sign: i32,
        card: Card,
        support: Support,
        beneath: CardSet,
        (build, well_placed): Fitting,
    ) {
        let [mut score, as_blocker] =
            self.pairs[build as usize][card.index()][usize::from(support)];
        let blocks = board_features::of_stack(
            build,
            card,
            support,
            beneath,
            well_placed,
            |feature, value| score += self.weigh(feature, value),
        );
        *total += sign * (score + as_blocker * i32::from(blocks));
    }
}
