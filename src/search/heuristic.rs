//! A weighted sum of features, scored for a move without building its position.

use super::features::{self, CELL, COVERINGS, FEATURES, Feature, Support};
use super::frontier::Edge;
use super::node::{Measure, Node, Placement, Totals};
use crate::position::Bitboards;
use crate::{Action, ActionSet, Autoplay, Card, CardSet, Position, Target};

/// Weights become integers below 2^17, which makes sums exact on every processor. The features
/// of a position that is not won add up to less than 2^14, so a score fits 32 bits.
const WEIGHT_BITS: i32 = 16;
const SUPPORTS: usize = CELL as usize + 1;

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
    weights: [i32; FEATURES],
    step_cost: i32,
    /// For each card and support: what the pair gives, and what a blocker adds to that.
    pairs: Box<[[[i32; 2]; SUPPORTS]; Card::COUNT]>,
    /// For each number of free cells and empty columns: what that room gives, and the weight of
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
        Ok(Self::from_integers(exact.map(rounded), rounded(step_cost)))
    }

    fn from_integers(weights: [i32; FEATURES], step_cost: i32) -> Self {
        let weigh = |total: &mut i32, feature: Feature, value: i32| {
            *total = total.wrapping_add(weights[feature as usize].wrapping_mul(value))
        };
        let pair = |card: usize, support: usize| {
            let (card, support, mut totals) = (Card(card as u8), support as u8, [0; 2]);
            features::of_pair(card, support, |feature, value| {
                weigh(&mut totals[0], feature, value)
            });
            features::of_blocker(card, support, |feature, value| {
                weigh(&mut totals[1], feature, value)
            });
            totals
        };
        let space = |cells: usize, columns: usize| {
            let mut total = 0;
            let doubling = features::of_space(cells as u32, columns as u32, |feature, value| {
                weigh(&mut total, feature, value)
            });
            [
                total,
                weights[Feature::CoveringNext as usize]
                    + doubling * weights[Feature::Heineman as usize],
            ]
        };
        Self {
            weights,
            step_cost,
            pairs: Box::new(std::array::from_fn(|card| {
                std::array::from_fn(|support| pair(card, support))
            })),
            spaces: std::array::from_fn(|cells| {
                std::array::from_fn(|columns| space(cells, columns))
            }),
        }
    }

    /// This heuristic with each weight multiplied by a factor from `factor`, at most 2.
    pub(super) fn scaled(&self, mut factor: impl FnMut() -> f64) -> Self {
        Self::from_integers(
            self.weights.map(|weight| (f64::from(weight) * factor() / 2.0) as i32),
            self.step_cost / 2,
        )
    }

    /// What best-first search adds to the score of a position this many steps from the start.
    #[inline(always)]
    pub(super) fn cost_of(&self, steps: u32) -> i32 {
        self.step_cost.saturating_mul(steps as i32)
    }

    #[inline(always)]
    fn weigh(&self, feature: Feature, value: i32) -> i32 {
        self.weights[feature as usize] * value
    }

    #[inline(always)]
    fn foundation_score(&self, position: &Position) -> i32 {
        let mut score = 0;
        features::of_foundations(position.home(), |feature, value| {
            score += self.weigh(feature, value)
        });
        score
    }

    /// The score of a position, less that of its foundations.
    #[inline(always)]
    fn table_score(
        &self,
        Totals { placed, coverings, near }: Totals<i32>,
        bits: &Bitboards,
        cells: u32,
        columns: u32,
    ) -> i32 {
        let [space, covering_next] = self.spaces[cells as usize][columns as usize];
        let mut score = placed + space + covering_next * coverings[0];
        for index in 1..COVERINGS.len() {
            score += self.weigh(COVERINGS[index], coverings[index]);
        }
        features::of_mobility(bits, near, |feature, value| score += self.weigh(feature, value));
        score
    }

    #[inline(always)]
    pub(super) fn score(&self, node: &Node<i32>) -> i32 {
        let position = &node.position;
        if position.is_won() {
            return Edge::WIN;
        }
        let totals = node.totals;
        self.foundation_score(position)
            + self.table_score(
                totals,
                position.bits(),
                position.free_cells(),
                position.empty_columns(),
            )
    }

    /// [`Self::table_score`] after a move that sends no card home, from the totals without its cards.
    #[inline(always)]
    fn landed(
        &self,
        node: &Node<i32>,
        origin: Placement,
        mut totals: Totals<i32>,
        action: Action,
    ) -> i32 {
        let (mut bits, rules) = (*node.position.bits(), node.position.rules());
        node.tally(self, &mut totals, 1, node.landing(origin, action.target));
        bits.apply(action, origin.support);
        self.table_score(totals, &bits, bits.free_cells(rules), bits.empty_columns(rules))
    }

    /// Adds an edge for each of `actions`, with the score of the position that it leads to.
    ///
    /// Only a move that sends a card home is really played. For any other, the cards are lifted
    /// once and weighed at each place that they can go.
    #[inline(always)]
    pub(super) fn score_children(
        &self,
        node: &Node<i32>,
        parent: usize,
        actions: ActionSet,
        autoplay: Autoplay,
        edges: &mut Vec<Edge>,
    ) {
        let position = &node.position;
        let foundations = self.foundation_score(position);
        let eager = position.bits().eligible(autoplay);
        let [mut to_play, movers @ ..] = actions.0;
        let mut played = ActionSet::default();
        played.0[0] = std::mem::take(&mut to_play);

        for head in (movers[0] | movers[1] | movers[2] | movers[3]).iter() {
            let Some((origin, lifted)) = node.lift(self, head, eager) else {
                to_play |= CardSet::of(head);
                continue;
            };
            // Spelled out, so that each call is compiled for its own target.
            macro_rules! offer {
                ($($target:ident),+) => {$(
                    if actions.cards(Target::$target).contains(head) {
                        let action = Action { card: head, target: Target::$target };
                        edges.push(Edge::new(foundations + self.landed(node, origin, lifted, action), parent, action));
                    }
                )+};
            }
            offer!(Cell, EmptyColumn, LowParent, HighParent);
        }

        for (cards, movers) in played.0[1..].iter_mut().zip(movers) {
            *cards = movers & to_play;
        }
        for action in played.iter() {
            let mut child = *node;
            child.play(self, action, autoplay);
            edges.push(Edge::new(self.score(&child), parent, action));
        }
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
        well_placed: CardSet,
    ) {
        let [mut score, as_blocker] = self.pairs[card.index()][usize::from(support)];
        let blocks = features::of_stack(card, support, beneath, well_placed, |feature, value| {
            score += self.weigh(feature, value)
        });
        *total += sign * (score + as_blocker * i32::from(blocks));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::node::Counting;
    use super::*;
    use crate::Rules;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn scores_kept_move_by_move_equal_scores_from_scratch(
            rules in (0..=10u8, 4..=10u8, 1..=13u8),
            seed: u64,
            autoplay in prop::sample::select(vec![Autoplay::Off, Autoplay::Safe, Autoplay::All]),
            weights in prop::array::uniform::<_, FEATURES>(-9.0..9.0),
            choices in prop::collection::vec(0..1000u32, 80),
        ) {
            let heuristic = Heuristic::new(Feature::ALL.iter().copied().zip(weights), 0.0).unwrap();
            let start = Position::from_seed(Rules::new(rules.0, rules.1, rules.2).unwrap(), seed);
            let mut node = Node::root(&heuristic, start, autoplay);
            let mut counted = Node::root(&Counting, start, autoplay);
            for choice in choices {
                let (actions, mut edges) = (node.position.legal_actions(), Vec::new());
                heuristic.score_children(&node, 0, actions, autoplay, &mut edges);
                let mut expected: Vec<_> = actions.iter().map(|action| {
                    let mut child = node.position;
                    child.play(action).unwrap();
                    child.collect(autoplay);
                    let terms = Feature::values(&child).into_iter().zip(heuristic.weights);
                    let score = if child.is_won() { Edge::WIN } else { terms.map(|(value, weight)| i32::from(value) * weight).sum() };
                    Edge::new(score, 0, action)
                }).collect();
                edges.sort();
                expected.sort();
                prop_assert_eq!(edges, expected);
                prop_assert_eq!(counted.features(), Feature::values(&node.position));
                let Some(action) = actions.nth(choice % actions.len().max(1)) else { break };
                node.play(&heuristic, action, autoplay);
                counted.play(&Counting, action, autoplay);
            }
        }
    }
}
