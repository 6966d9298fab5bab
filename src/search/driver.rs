//! Runs a search to its end, under a scorer that answers at once.

use super::any::AnySearch;
use super::expand::expand;
use super::frontier::{POLL_NODES, Search};
use crate::heuristic::scorer::{Node, Scorer};
use crate::{Autoplay, Position, Status};

/// How to run a search.
#[derive(Clone, Copy)]
pub(crate) struct Driver {
    pub autoplay: Autoplay,
    pub max_nodes: u64,
}

impl Driver {
    /// Runs a search to its end, which is unknown once `stop` returns true.
    ///
    /// It takes every kind of search as one type, so that it is compiled once for each scorer.
    pub fn run<S: Scorer>(
        self,
        scorer: &mut S,
        search: &mut AnySearch<S::Memo>,
        position: &Position,
        stop: &mut dyn FnMut() -> bool,
    ) -> Status {
        let Self { autoplay, max_nodes } = self;
        crate::support::cpu::accelerated(
            #[inline(always)]
            move || {
                let mut next_poll = POLL_NODES;
                search.start(Node::root(scorer, *position, autoplay), autoplay, max_nodes);
                loop {
                    if let Some(status) = search.advance(scorer) {
                        return status;
                    }
                    let frontier = search.frontier();
                    for (parent, node) in frontier.nodes.iter().enumerate() {
                        let (actions, first) = (frontier.actions(node), frontier.edges.len());
                        let cost =
                            scorer.cost_of(if frontier.counts_steps { node.steps + 1 } else { 0 });
                        expand(scorer, node, parent, actions, autoplay, frontier.edges);
                        for edge in &mut frontier.edges[first..] {
                            *edge = edge.rescored(scorer.add(edge.score(), cost));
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
