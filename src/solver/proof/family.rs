//! Many positions as one: those that differ only in which of its two parents a card lies on.
//!
//! The 7♥ on the 8♠ and the 7♥ on the 8♣ allow nearly the same play, yet a plain search visits
//! both, and twice as many again for each further card that has such a choice. A family records
//! only that the 7♥ is well placed, and keeps beside that the set of choices that play has reached:
//! its members.
//!
//! Say that both black eights are open and the 7♥ goes from a cell onto one of them. That gives one
//! family of two members. Moving the 8♠ next is possible only in the member where the 7♥ chose the
//! 8♣, so that child has one member. Once the 7♥ moves on, its choice is forgotten again.
//!
//! A family moves one card at a time. Supermoves within capacity are made of such moves, so they
//! add no wins, whatever may start a column. Unlimited ones are not, so there families are off.

use super::parent_sets::{EMPTY, Pair, ParentSets, Set};
use crate::game::position::Bitboards;
use crate::{Build, Card, CardSet, Position, Suit};

const BUILD: Build = Build::Alternate;

#[derive(Clone, Copy)]
pub(super) struct Family {
    /// Column cards that are exposed, or directly under a card that fits on them.
    open: CardSet,
    home: CardSet,
    in_cell: CardSet,
    bottom: CardSet,
    well_placed: CardSet,
    /// The choice of parents in each member. A pair with no well-placed card is left free.
    pub members: Set,
}

#[inline]
fn is_crossed(card: Card, parent: Card) -> bool {
    let is_high = |card: Card| card.suit() as u8 >= Suit::Hearts as u8;
    is_high(card) != is_high(parent)
}

impl Family {
    /// The family whose only member is `position`.
    pub fn of<C: ParentSets>(position: &Position, sets: &mut C) -> Self {
        let Bitboards { exposed, home, in_cell, bottom, on_low, on_high } = *position.bits();
        let open = exposed | BUILD.under(on_low, on_high);
        let well_placed = on_low | on_high;
        let members = well_placed.iter().fold(C::ALL, |members, card| {
            let parent = Card(position.supports()[card.index()]);
            sets.narrow(members, Pair::of(card), is_crossed(card, parent))
        });
        Self { open, home, in_cell, bottom, well_placed, members }
    }

    /// What all members share: no card is exposed, and the well-placed ones count as `on_low`.
    #[inline]
    pub fn outline(&self) -> Bitboards {
        let Self { home, in_cell, bottom, well_placed, .. } = *self;
        Bitboards { home, in_cell, bottom, on_low: well_placed, ..Bitboards::default() }
    }

    /// The members in which nothing lies on `card`, which is open or in a cell.
    #[inline(always)]
    fn members_exposing(&self, card: Card, sets: &mut impl ParentSets) -> Set {
        let children = BUILD.children_of(CardSet::of(card)) & self.well_placed;
        match children.first().filter(|_| self.open.contains(card)) {
            None => self.members,
            Some(_) if children.len() == 2 => EMPTY,
            Some(child) => sets.narrow(self.members, Pair::of(child), !is_crossed(child, card)),
        }
    }

    /// Takes up `card`, on which nothing lies.
    #[inline(always)]
    fn take(&mut self, card: Card, root: &Position, sets: &mut impl ParentSets) {
        let own = CardSet::of(card);
        let has_not_moved = !self.outline().returnable().contains(card);
        let uncovered = CardSet::of_index(root.supports()[card.index()]).when(has_not_moved);
        if self.well_placed & (own | own.twins()) == own {
            self.members = sets.free(self.members, Pair::of(card));
        }
        self.open = (self.open | uncovered) - own;
        self.in_cell = self.in_cell - own;
        self.bottom = self.bottom - own;
        self.well_placed = self.well_placed - own;
    }

    /// Sends home the `needless` cards on which nothing lies in any member, and those that follow.
    #[inline(always)]
    fn collect(&mut self, mut needless: CardSet, root: &Position, sets: &mut impl ParentSets) {
        while let Some(card) = (needless & (self.open | self.in_cell))
            .iter()
            .find(|&card| self.members_exposing(card, sets) == self.members)
        {
            self.take(card, root, sets);
            self.home |= CardSet::of(card);
            needless = self.outline().needless(BUILD);
        }
    }

    /// Adds what each move leads to from the members that allow it. All descend from `root`.
    #[inline(always)]
    pub fn add_children(
        &self,
        root: &Position,
        sets: &mut impl ParentSets,
        children: &mut Vec<Self>,
    ) {
        let (outline, rules, first) = (self.outline(), root.rules(), children.len());
        let paired = self.well_placed & self.well_placed.twins();
        // A card finds a parent if more of its two are open than its pair has cards on them.
        let one_open = BUILD.children_of(self.open) - (self.well_placed | self.well_placed.twins());
        let to_parent = one_open | (BUILD.children_of(self.open & self.open.twins()) - paired);
        let to_cell = self.open.when(outline.free_cells(rules) > 0);
        let to_column = (rules.starters() - self.bottom).when(outline.empty_columns(rules) > 0);
        // In every member, these have a card on them: two children need both parents, and one
        // child needs the only one that is open.
        let covered =
            BUILD.parents_of(paired) | (BUILD.parents_of(self.well_placed) - self.open.twins());
        let movers = ((self.open - covered) | self.in_cell)
            & (outline.wanted() | to_parent | to_cell | to_column);

        for card in movers.iter() {
            let mut rest = Self { members: self.members_exposing(card, sets), ..*self };
            if rest.members == EMPTY {
                continue;
            }
            rest.take(card, root, sets);
            let own = CardSet::of(card);
            if outline.wanted().contains(card) {
                children.push(Self { home: rest.home | own, ..rest });
            }
            if to_cell.contains(card) {
                children.push(Self { in_cell: rest.in_cell | own, ..rest });
            }
            rest.open |= own;
            if to_column.contains(card) {
                children.push(Self { bottom: rest.bottom | own, ..rest });
            }
            if to_parent.contains(card) {
                let parents = BUILD.parents_of(own) & self.open;
                if let (1, Some(parent)) = (parents.len(), parents.first()) {
                    rest.members =
                        sets.narrow(rest.members, Pair::of(card), is_crossed(card, parent));
                }
                children.push(Self { well_placed: rest.well_placed | own, ..rest });
            }
        }
        let needless = outline.needless(BUILD);
        for child in &mut children[first..] {
            let has_gone_home = child.home != self.home;
            child.collect(
                if has_gone_home { child.outline().needless(BUILD) } else { needless },
                root,
                sets,
            );
        }
    }
}
