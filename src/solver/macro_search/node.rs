//! Positions that know their columns, and single moves on them.
//!
//! A move only ever puts a card where it fits. So each column is one run, lying on **buried** cards
//! that have not moved since the root. A node keeps the runs, and a [`Layout`] knows the rest.

use std::hint::select_unpredictable as select;

use super::score::Weights;
use crate::game::position::Bitboards;
use crate::{Action, Autoplay, Card, CardSet, Position, Rules, Target};

/// A column after the last, which is always empty. The cards in cells count as being there.
pub(super) const CELLS: usize = Rules::COLUMNS.max as usize;

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Node {
    pub bits: Bitboards,
    /// Once no card is buried, autoplay wins.
    pub buried: CardSet,
    /// The cards that go home as soon as nothing covers them.
    due: CardSet,
    /// For each column, the run at its end.
    pub runs: [CardSet; CELLS + 1],
    /// The length of [`Layout::log`] just after the move that led here.
    pub last_move: u32,
    /// The part of the score that is kept up move by move.
    pub running_score: i32,
    /// Each card's column. It may be out of date for those inside a run.
    columns: [u8; 64],
}

impl Node {
    #[inline(always)]
    pub fn column_of(&self, card: Card) -> usize {
        self.columns[card.index() % 64].into()
    }

    /// The first card of each column's run.
    #[inline(always)]
    pub fn heads(&self) -> CardSet {
        let bits = &self.bits;
        CardSet::ALL - (bits.home | bits.in_cell | bits.well_placed() | self.buried)
    }
}

/// The lowest of `cards`, or [`Card::NONE`].
#[inline(always)]
pub(super) fn lowest(cards: CardSet) -> Card {
    Card((cards.0 | 1 << Card::NONE).trailing_zeros() as u8)
}

/// The highest of `cards`, if there are any.
#[inline(always)]
pub(super) fn highest(cards: CardSet) -> Card {
    Card((cards.0 | 1).ilog2() as u8)
}

/// How a card lies in the root.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The cards from it upwards.
    pub above: CardSet,
    /// The run that it lies on without fitting, if any.
    pub covered_run: CardSet,
    /// What that adds to the score.
    burden: i32,
}

/// What all nodes of one search share.
#[derive(Default)]
pub(super) struct Layout {
    pub rules: Rules,
    takes_all: bool,
    pub weights: Weights,
    /// The cards of each column in the root.
    piles: [CardSet; CELLS + 1],
    pub places: Vec<Place>,
    /// Every move made, each with the `last_move` of the node that it was made in.
    pub log: Vec<(u32, Action)>,
}

impl Layout {
    /// Forgets the last search, and gives the node of `root`, with its needless cards home.
    #[inline(always)]
    pub fn start(&mut self, root: &Position, autoplay: Autoplay, weights: &Weights) -> Node {
        (self.rules, self.takes_all) = (root.rules(), autoplay == Autoplay::All);
        (self.weights, self.piles) = (*weights, Default::default());
        self.log.clear();
        self.places.clear();
        self.places.resize(Card::COUNT, Place::default());
        let (bits, mut buried, mut columns) = (*root.bits(), CardSet::EMPTY, [0; _]);
        for (card, &pile) in (0..).map(Card).zip(root.piles()) {
            columns[card.index()] = pile.min(CELLS as u8);
            self.piles[usize::from(columns[card.index()])] |= CardSet::of(card);
        }
        self.piles[CELLS] = CardSet::EMPTY;
        for pile in self.piles {
            let (mut under, mut head) = (pile, None::<Card>);
            for card in std::iter::successors((pile & bits.exposed).first(), |&card| {
                root.card_beneath(card)
            }) {
                under = under - CardSet::of(card);
                self.places[card.index()].above = pile - under;
                if let Some(head) = head {
                    self.places[head.index()].covered_run |= CardSet::of(card);
                }
                if !bits.returnable().contains(card) {
                    self.places[card.index()].burden = weights.of_head(card, under);
                    (head, buried) = (Some(card), buried | under);
                }
            }
        }
        let (due, runs) = (self.due(&bits), self.piles.map(|pile| pile - buried));
        let mut node = Node { bits, buried, due, runs, last_move: 0, running_score: 0, columns };
        self.collect(&mut node);
        // Scores start near 0, in the middle of the queue's range.
        node.running_score -= self.score(&node);
        node
    }

    #[inline(always)]
    fn due(&self, bits: &Bitboards) -> CardSet {
        if self.takes_all { bits.wanted() } else { bits.needless(self.rules.build()) }
    }

    /// Makes a legal move of a card in `column`.
    #[inline(always)]
    pub fn play(&mut self, node: &mut Node, column: usize, action: Action) {
        self.log.push((node.last_move, action));
        node.last_move = self.log.len() as u32;

        // Lift the card and its run. If that was all of the column's, the next run takes its place.
        let (build, own) = (self.rules.build(), CardSet::of(action.card));
        let moved = own | (node.runs[column] & CardSet(own.0 - 1));
        let place = &self.places[action.card.index()];
        let uncovered = place.covered_run & node.buried;
        let rest = (node.runs[column] - moved) | uncovered;
        (node.runs[column], node.buried) = (rest, node.buried - uncovered);
        node.running_score -= select(uncovered.is_empty(), 0, place.burden);
        node.columns[lowest(rest).index()] = column as u8;
        node.bits.apply(build, action, lowest(rest).0);

        let destination = match action.target {
            Target::Foundation => return,
            Target::Cell => CELLS,
            Target::EmptyColumn => node.runs.iter().take_while(|run| !run.is_empty()).count(),
            _ => node.column_of(Card(build.landing_index(action))),
        };
        node.running_score += self.weights.move_cost;
        node.runs[destination] |= moved.when(destination != CELLS);
        node.columns[action.card.index()] = destination as u8;
        node.columns[lowest(moved).index()] = destination as u8;
    }

    /// Sends home the cards that are needless, or that autoplay takes.
    #[inline(always)]
    fn collect(&mut self, node: &mut Node) {
        while let ready = node.due & (node.bits.exposed | node.bits.in_cell)
            && !ready.is_empty()
            && !node.buried.is_empty()
        {
            for card in ready.iter() {
                self.play(node, node.column_of(card), Action::home(card));
            }
            node.due = self.due(&node.bits);
        }
    }

    #[inline(always)]
    pub fn play_and_collect(&mut self, node: &mut Node, column: usize, action: Action) {
        self.play(node, column, action);
        if action.target == Target::Foundation {
            node.due = self.due(&node.bits);
        }
        self.collect(node);
    }

    /// The next step in taking `column` apart. It is the first of these that applies:
    ///
    /// 1. The top card goes home.
    /// 2. The longest part of the run that has an open parent goes there.
    /// 3. The run goes to an empty column, unless a cell serves as well.
    /// 4. The top card goes to a cell.
    #[inline(always)]
    pub fn next_step(&self, node: &Node, column: usize) -> Option<Action> {
        let (bits, rules, run) = (&node.bits, self.rules, node.runs[column]);
        let (top, head) = (run.first()?, highest(run));
        if bits.wanted().contains(top) {
            return Some(Action::home(top));
        }
        let mut fitting = run & rules.build().children_of(bits.exposed);
        if !(fitting - CardSet::of(top)).is_empty() {
            let too_high = (u32::from(top.rank()) + bits.capacity(rules, false)).min(13);
            fitting = fitting & CardSet::below_rank(too_high as u8);
        }
        if !fitting.is_empty() {
            return Some(self.onto_parent(node, highest(fitting)));
        }
        let has_cell = bits.free_cells(rules) > 0;
        if bits.empty_columns(rules) > 0
            && (rules.starters() - bits.bottom).contains(head)
            && run.len() <= bits.capacity(rules, true)
            && (top != head || !has_cell || rules.kings().contains(head))
        {
            return Some(Action { card: head, target: Target::EmptyColumn });
        }
        has_cell.then_some(Action { card: top, target: Target::Cell })
    }

    /// The move of `card` onto an open parent. Of two, it takes the one over fewer buried cards.
    #[inline(always)]
    pub fn onto_parent(&self, node: &Node, card: Card) -> Action {
        let height = |target| {
            let parent = Card(self.rules.build().landing_index(Action { card, target }));
            let height = (self.piles[node.column_of(parent)] & node.buried).len();
            select(node.bits.exposed.contains(parent), height, u32::MAX)
        };
        let is_low = height(Target::LowParent) <= height(Target::HighParent);
        Action { card, target: select(is_low, Target::LowParent, Target::HighParent) }
    }
}
