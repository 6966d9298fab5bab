//! The scorer for a function that wants large batches.

use super::FeatureValues;
use super::incremental::{Counting, Lifted, Tracked};
use super::scorer::{Node, Score, Scorer};
use crate::{Action, Autoplay, Card, CardSet, Position, Rules};

/// Sets each position aside with its features, and scores it 0 until the real score arrives.
pub(crate) struct Deferred<'a> {
    pub positions: &'a mut Vec<Position>,
    pub features: &'a mut Vec<FeatureValues>,
    pub step_cost: f32,
}

type Counted = Node<Tracked<FeatureValues>>;

impl Scorer for Deferred<'_> {
    type Memo = Tracked<FeatureValues>;
    type Lifted = Lifted<FeatureValues>;

    #[inline(always)]
    fn memo(&self, position: &Position) -> Self::Memo {
        Tracked::of(&Counting, position)
    }

    #[inline(always)]
    fn play(&self, node: &mut Counted, action: Action, autoplay: Autoplay) {
        node.play(&Counting, action, autoplay);
    }

    #[inline(always)]
    fn score(&mut self, node: &Counted) -> Score {
        self.features.push(node.memo.features(&node.position));
        self.positions.push(node.position);
        0
    }

    fn step_cost(&self) -> f32 {
        self.step_cost
    }

    #[inline(always)]
    fn lift(
        &self,
        node: &Counted,
        rules: Rules,
        head: Card,
        due_when_bare: CardSet,
    ) -> Option<Self::Lifted> {
        node.lift(&Counting, rules.build(), head, due_when_bare)
    }

    #[inline(always)]
    fn score_landing(
        &mut self,
        node: &Counted,
        rules: Rules,
        lifted: Self::Lifted,
        action: Action,
    ) -> Score {
        let totals = node.land(&Counting, rules.build(), lifted, action.target);
        self.positions.push(node.position);
        let child = self.positions.last_mut().expect("one was just added");
        child.apply(action);
        self.features.push(totals.placed);
        totals.complete(child, self.features.last_mut().expect("one was just added"));
        0
    }
}
