//! Deals to work through once, as a solver or an evaluation does.

use std::ops::Range;

use crate::{Deals, Origin, Position, Rules};

/// Checked deals with their rules, no more than fit a `usize`. A slice keeps each deal's name.
#[derive(Clone, Debug)]
pub struct DealsWithRules {
    pub rules: Rules,
    pub deals: Deals,
    /// The index that the first board had before slicing.
    pub first_board: u64,
}

impl DealsWithRules {
    pub fn len(&self) -> usize {
        self.deals.len() as usize
    }

    /// The seed, number or index of a deal.
    pub fn id(&self, index: usize) -> u64 {
        match &self.deals {
            Deals::Seeds(values) | Deals::Numbers(values) => values.get(index as u64),
            Deals::Boards(_) => self.first_board + index as u64,
        }
    }

    pub fn get(&self, index: usize) -> (Position, Origin) {
        match self.deals.get(self.rules, index as u64) {
            (position, Origin::BoardIndex(_)) => (position, Origin::BoardIndex(self.id(index))),
            start => start,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Position, Origin)> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The deals at those of these indices that are in bounds.
    pub fn slice(&self, indices: Range<usize>) -> Self {
        let end = indices.end.min(self.len());
        let start = indices.start.min(end);
        let first_board = self.first_board + start as u64;
        Self { rules: self.rules, deals: self.deals.slice(start..end), first_board }
    }
}
