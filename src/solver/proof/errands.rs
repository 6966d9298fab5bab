//! Errands: moves that use the cells only on the way to something else.
//!
//! With four free cells, eight columns can fill them in 495 ways, and a plain search visits each.
//! An errand is one move to a foundation, a parent or an empty column, or the emptying of a column.
//! Just before it, the cards in its way go to cells. After it, every card in a cell that has an
//! open parent goes there. So to put 5H on 6H, with 9C on the one and KD on the other, it plays 9C
//! and KD to cells, then 5H, and then 4H if that was waiting in a cell.
//!
//! Errands miss no win. Follow any win of single moves, and leave out its moves to cells. The
//! position then differs from the win's own only in cards that lie on the columns where the win has
//! them in cells. So there are cells enough to take them off, whenever they are in the way.

use crate::game::position::Bitboards;
use crate::{Action, ActionSet, Autoplay, Build, Card, CardSet, Position, Supermoves, Target};

/// The errands from one position.
pub(super) struct Errands<'a> {
    root: &'a Position,
    bits: Bitboards,
    /// The cards on top of each card that the free cells can uncover. [`Card::NONE`] has none.
    covers: [CardSet; 64],
    /// Each errand's main move. One to a cell takes the last card out of a column.
    pub actions: ActionSet,
}

impl<'a> Errands<'a> {
    /// Whether errands miss no win. Single moves cannot imitate unlimited supermoves, and a card
    /// that is uncovered later may meet an autoplay that loses, which by suit none does.
    pub fn serve(root: &Position, autoplay: Autoplay) -> bool {
        root.rules().supermoves() != Supermoves::Unlimited
            && (autoplay != Autoplay::All || root.rules().build() == Build::Suit)
    }

    /// The errands from `bits`, which descends from `root`.
    #[inline(always)]
    pub fn of(root: &'a Position, bits: Bitboards) -> Self {
        let rules = root.rules();
        let (build, free) = (rules.build(), bits.free_cells(rules));
        let (mut covers, mut in_columns) = ([CardSet::EMPTY; 64], CardSet::EMPTY);
        for top in bits.exposed.iter() {
            let (mut next, mut above) = (Some(top), CardSet::EMPTY);
            while let Some(card) = next.filter(|_| above.len() <= free) {
                covers[card.index()] = above;
                above |= CardSet::of(card);
                next = Card::new(bits.beneath(build, card, root.supports()));
            }
            in_columns |= above;
        }

        let in_reach = in_columns | bits.in_cell;
        let mut actions = ActionSet::default();
        actions.0[Target::Foundation as usize] = in_reach & bits.wanted();
        actions.0[Target::EmptyColumn as usize] =
            ((in_reach - bits.bottom) & rules.starters()).when(bits.empty_columns(rules) > 0);
        for card in (in_columns & bits.bottom).iter() {
            actions.0[Target::Cell as usize] |=
                CardSet::of(card).when(covers[card.index()].len() < free);
        }
        let [of_low, of_high] = build.children_by_side(in_columns);
        for (target, children) in [
            (Target::LowParent, of_low - bits.on_low),
            (Target::HighParent, of_high - bits.on_high),
        ] {
            for card in (children & in_reach).iter() {
                let parent = Card(build.landing_index(Action { card, target }));
                let in_the_way = covers[card.index()] | covers[parent.index()];
                let is_possible = in_the_way.len() <= free && !in_the_way.contains(parent);
                actions.0[target as usize] |= CardSet::of(card).when(is_possible);
            }
        }
        Self { root, bits, covers, actions }
    }

    /// The position after the errand for `action`. `note` gets each move.
    ///
    /// If autoplay takes a card on the way, the errand is given up, as it may no longer be legal.
    #[inline(always)]
    pub fn run(
        &self,
        action: Action,
        autoplay: Autoplay,
        mut note: impl FnMut(Action),
    ) -> Bitboards {
        let (build, mut bits) = (self.root.rules().build(), self.bits);
        let mut play = |bits, action| {
            note(action);
            self.root.after(bits, action, autoplay)
        };
        let parent = usize::from(build.landing_index(action));
        let in_the_way = self.covers[action.card.index()] | self.covers[parent];
        while bits.home == self.bits.home {
            let Some(card) = (in_the_way & bits.exposed).first() else {
                bits = play(bits, action);
                break;
            };
            bits = play(bits, Action { card, target: Target::Cell });
        }
        loop {
            let [of_low, of_high] = build.children_by_side(bits.exposed);
            let Some(card) = ((of_low | of_high) & bits.in_cell).first() else { return bits };
            let target = if of_low.contains(card) { Target::LowParent } else { Target::HighParent };
            bits = play(bits, Action { card, target });
        }
    }

    /// The moves of the errands in `path`. One errand may undo part of another.
    pub fn moves(root: &Position, path: &[Action], autoplay: Autoplay) -> Vec<Action> {
        let (mut bits, mut moves) = (*root.bits(), Vec::new());
        for &errand in path {
            bits = Errands::of(root, bits).run(errand, autoplay, |action| moves.push(action));
        }
        moves
    }
}

#[cfg(test)]
mod tests {
    use super::super::Exhaustive;
    use crate::game::spell_out;
    use crate::support::random::{Purpose, Random};
    use crate::{Autoplay, Position, Rules, Status};

    #[test]
    fn errands_win_what_plain_moves_win_under_any_rules_and_autoplay() {
        let (mut random, mut wins) = (Random::new(0, Purpose::Actions), 0);
        for seed in 0..7200 {
            let (cells, columns, ranks) =
                [(0, 8, 6), (1, 6, 6), (2, 6, 8), (3, 5, 8), (4, 4, 7)][seed % 5];
            let rules = Rules::new(cells, columns, ranks).unwrap().mix(seed / 5 % 12);
            let autoplay = [Autoplay::Off, Autoplay::Safe, Autoplay::All][seed / 60 % 3];
            let mut root = Position::from_seed(rules, seed as u64);
            for _ in 0..random.below(6) {
                let legal = root.legal_actions();
                if let Some(action) = legal.nth(random.below(legal.len().max(1).into()) as u32) {
                    root.apply(action);
                }
            }
            root.collect(autoplay);
            let search = |by_errands| Exhaustive::new(root, autoplay, &[], by_errands, usize::MAX);
            let [plain, (status, win)] =
                [false, true].map(|by_errands| search(by_errands).resume(u64::MAX, &mut || false));
            assert_eq!(status, plain.0, "seed {seed}");
            if status == Status::Solved {
                assert!(spell_out(&root, &win, autoplay).unwrap().1.is_won(), "seed {seed}");
                wins += 1;
            }
        }
        assert!((1000..6200).contains(&wins), "{wins}");
    }
}
