//! Any of the searches, as one type.

use super::a_star::AStar;
use super::beam::Beam;
use super::best_first::BestFirst;
use super::frontier::{Frontier, Search, Trail};
use crate::heuristic::scorer::{Node, Scorer};
use crate::{Autoplay, Status};

pub(crate) enum AnySearch<Memo> {
    BestFirst(BestFirst<Memo>),
    Beam(Beam<Memo>),
    AStar(AStar<Memo>),
}

macro_rules! on_any {
    ($any:expr, $search:ident => $call:expr) => {
        match $any {
            AnySearch::BestFirst($search) => $call,
            AnySearch::Beam($search) => $call,
            AnySearch::AStar($search) => $call,
        }
    };
}

impl<Memo: Copy> Search<Memo> for AnySearch<Memo> {
    #[inline(always)]
    fn start(&mut self, root: Node<Memo>, autoplay: Autoplay, max_nodes: u64) {
        on_any!(self, search => search.start(root, autoplay, max_nodes));
    }

    #[inline(always)]
    fn advance(&mut self, scorer: &impl Scorer<Memo = Memo>) -> Option<Status> {
        on_any!(self, search => search.advance(scorer))
    }

    #[inline(always)]
    fn frontier(&mut self) -> Frontier<'_, Memo> {
        on_any!(self, search => search.frontier())
    }

    fn trail(&self) -> &Trail {
        on_any!(self, search => search.trail())
    }
}
