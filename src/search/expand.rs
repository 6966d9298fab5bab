//! The one place where a node's children are made and scored.

use super::frontier::Edge;
use crate::heuristic::scorer::{Node, Scorer};
use crate::{Action, ActionSet, Autoplay, CardSet, Rules, Target};

/// Adds an edge for each of `actions`, with the score of the position that it leads to.
///
/// Where the scorer can, a run is lifted once and scored at each place that it can go. The other
/// moves, among them all that send a card home, are really played.
#[inline(always)]
pub(crate) fn expand<S: Scorer>(
    scorer: &mut S,
    node: &Node<S::Memo>,
    parent: usize,
    actions: ActionSet,
    autoplay: Autoplay,
    edges: &mut Vec<Edge>,
) {
    let rules = node.position.rules();
    if S::IS_QUICK && !rules.has_switches() {
        // Here the switches are constants, so this call is compiled for FreeCell alone.
        add_edges(scorer, node, rules.without_switches(), parent, actions, autoplay, edges);
    } else {
        add_edges(scorer, node, rules, parent, actions, autoplay, edges);
    }
}

#[inline(always)]
fn add_edges<S: Scorer>(
    scorer: &mut S,
    node: &Node<S::Memo>,
    rules: Rules,
    parent: usize,
    actions: ActionSet,
    autoplay: Autoplay,
    edges: &mut Vec<Edge>,
) {
    let [home, cell, column, low, high] = actions.0;
    let due_when_bare = node.position.bits().eligible(rules.build(), autoplay);
    let mut not_lifted = CardSet::EMPTY;
    for head in (cell | column | low | high).iter() {
        let Some(lifted) = scorer.lift(node, rules, head, due_when_bare) else {
            not_lifted |= CardSet::of(head);
            continue;
        };
        // Spelled out, so that each call is compiled for its own target.
        macro_rules! land_on {
            ($($target:ident),+) => {$(
                let action = Action { card: head, target: Target::$target };
                if actions.contains(action) {
                    edges.push(Edge::new(scorer.score_landing(node, rules, lifted, action), parent, action));
                }
            )+};
        }
        land_on!(Cell, EmptyColumn, LowParent, HighParent);
    }

    let mut to_play = ActionSet(actions.0.map(|cards| cards & not_lifted));
    to_play.0[Target::Foundation as usize] = home;
    for action in to_play.iter() {
        let mut child = *node;
        scorer.play(&mut child, action, autoplay);
        let score = scorer.score(&child);
        let score = if child.position.is_won() { Edge::WIN } else { score };
        edges.push(Edge::new(score, parent, action));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Position;
    use crate::heuristic::{Deferred, Feature, Heuristic};

    const FEATURES: usize = Feature::ALL.len();

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn scores_kept_move_by_move_equal_scores_from_scratch(
            rules in (0..=10u8, 4..=10u8, 1..=13u8),
            mix in 0..12usize,
            seed: u64,
            autoplay in prop::sample::select(vec![Autoplay::Off, Autoplay::Safe, Autoplay::All]),
            weights in prop::array::uniform::<_, FEATURES>(-9.0..9.0),
            choices in prop::collection::vec(0..1000u32, 80),
        ) {
            let mut heuristic = &Heuristic::new(Feature::ALL.iter().copied().zip(weights), 0.0).unwrap();
            let start = Position::from_seed(Rules::new(rules.0, rules.1, rules.2).unwrap().mix(mix), seed);
            let mut node = Node::root(&heuristic, start, autoplay);
            let mut deferred = Deferred { positions: &mut Vec::new(), features: &mut Vec::new(), step_cost: 0.0 };
            let mut counted = Node::root(&deferred, start, autoplay);
            for choice in choices {
                let (actions, mut edges) = (node.position.legal_actions(), Vec::new());
                expand(&mut heuristic, &node, 0, actions, autoplay, &mut edges);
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
                expand(&mut deferred, &counted, 0, actions, autoplay, &mut Vec::new());
                prop_assert_eq!(deferred.positions.len(), actions.len() as usize);
                for (child, features) in deferred.positions.drain(..).zip(deferred.features.drain(..)) {
                    prop_assert_eq!(features, Feature::values(&child));
                }
                let Some(action) = actions.nth(choice % actions.len().max(1)) else { break };
                heuristic.play(&mut node, action, autoplay);
                deferred.play(&mut counted, action, autoplay);
            }
        }
    }
}
