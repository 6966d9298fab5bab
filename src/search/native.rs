//! Drives a search with a native heuristic.

use super::frontier::{POLL_NODES, Search};
use super::heuristic::Heuristic;
use super::node::Node;
use crate::position::Bitboards;
use crate::{ActionSet, Autoplay, CardSet, Position, Status, Target};

/// A heuristic, and how to use it.
#[derive(Clone, Copy)]
pub(super) struct Native<'a> {
    pub heuristic: &'a Heuristic,
    pub autoplay: Autoplay,
    /// Whether to prune the moves to cells and empty columns, which are most of all moves, and to
    /// leave them out wherever another move reaches the best score yet. This proves nothing.
    pub hasty: bool,
}

/// The actions that go home or onto a card, and the promising ones that take up a cell or a column.
#[inline(always)]
fn split(actions: ActionSet, bits: &Bitboards) -> [ActionSet; 2] {
    let [home, cell, column, low, high] = Target::ALL.map(|target| actions.cards(target));
    let none = CardSet::EMPTY;
    // A card that can be built somewhere rarely needs a cell, and a low card rarely deserves a
    // column to itself while a cell is free.
    let cell = cell - ((low | high | home) - bits.well_placed());
    let column =
        column - ((bits.exposed | bits.in_cell) & CardSet::below_rank(10)).when(!cell.is_empty());
    [ActionSet([home, none, none, low, high]), ActionSet([none, cell, column, none, none])]
}

impl Native<'_> {
    /// Runs a search to its end, which is unknown once `stop` returns true.
    pub fn run(
        self,
        search: &mut impl Search<i32>,
        position: &Position,
        max_nodes: u64,
        stop: &mut dyn FnMut() -> bool,
    ) -> Status {
        let Self { heuristic, autoplay, hasty } = self;
        crate::cpu::accelerated(
            #[inline(always)]
            || {
                let root = Node::root(heuristic, *position, autoplay);
                let (mut best_score, mut next_poll) = (heuristic.score(&root), POLL_NODES);
                search.start(root, autoplay, max_nodes);
                loop {
                    match search.advance(heuristic) {
                        Some(Status::Unsolvable) if hasty => return Status::Stuck,
                        Some(status) => return status,
                        None => {}
                    }
                    let frontier = search.frontier();
                    for (parent, node) in frontier.nodes.iter().enumerate() {
                        let actions = frontier.actions(node);
                        let cost = if frontier.counts_steps {
                            heuristic.cost_of(node.steps + 1)
                        } else {
                            0
                        };
                        let stages = if hasty {
                            split(actions, node.position.bits())
                        } else {
                            [actions, ActionSet::default()]
                        };
                        for actions in stages.into_iter().filter(|actions| !actions.is_empty()) {
                            let (first, best_before) = (frontier.edges.len(), best_score);
                            heuristic.score_children(
                                node,
                                parent,
                                actions,
                                autoplay,
                                frontier.edges,
                            );
                            for edge in &mut frontier.edges[first..] {
                                best_score = best_score.min(edge.score());
                                *edge = edge.dearer(cost);
                            }
                            if best_score < best_before {
                                break;
                            }
                        }
                        next_poll -= 1;
                        if next_poll == 0 {
                            if stop() {
                                return Status::Unknown;
                            }
                            next_poll = POLL_NODES;
                        }
                    }
                }
            },
        )
    }
}
