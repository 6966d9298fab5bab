//! How good a node looks, as a weighted sum. Lower is better, and only differences matter.

use std::sync::OnceLock;

use super::node::{Layout, Node};
use crate::heuristic::builtin::tuned_column;
use crate::{Build, Card, CardSet, EmptyColumn, Rules};

macro_rules! weights {
    ($($name:ident),+) => {
        /// The rows of `weights.txt`, which `tools/tune.py` writes.
        #[derive(Clone, Copy, Default)]
        pub(crate) struct Weights { $(pub(super) $name: i32),+ }

        impl Weights {
            /// These weights, each replaced by what `change` makes of its name and value.
            pub fn map(&self, mut change: impl FnMut(&str, i32) -> i32) -> Self {
                Self { $($name: change(stringify!($name), self.$name)),+ }
            }
        }
    };
}

weights! {
    // What the score counts, as the functions below show.
    cards_home, covering_next, blockers, heads, head_ranks, over_own_suit, bottom_kings,
    cells_above_four, cell_kings, free_cells, empty_columns, no_room, room_of_one, room_of_two,
    can_build, colour_gap,
    // The cost of a move that does not go home, of a macro move, and of each doubling of a stage.
    move_cost, step_cost, lookalikes,
    // How much worse than its parent a child is still good enough, and what that parent then loses.
    tolerance, resume_cost
}

impl Weights {
    /// The weights that were tuned on the game most like `rules`.
    pub fn tuned_for(rules: Rules, is_hasty: bool) -> &'static Self {
        const COLUMNS: [&str; 5] = ["hasty", "thorough", "kings", "suit", "suit_kings"];
        static TUNED: OnceLock<[Weights; 5]> = OnceLock::new();
        // Read outside the lock, so that a fork from another thread cannot leave it held for long.
        let tuned = TUNED.get().unwrap_or_else(|| {
            let tuned = COLUMNS.map(|column| {
                let rows = tuned_column(include_str!("weights.txt"), column);
                let row =
                    |name: &str| rows.iter().find(|row| row.0 == name).expect("each has a row");
                Self::default().map(|name, _| row(name).1 as i32)
            });
            TUNED.get_or_init(|| tuned)
        });
        let [hasty, thorough, kings, suit, suit_kings] = tuned;
        match (rules.build(), rules.empty_column()) {
            (Build::Alternate, EmptyColumn::Any) if is_hasty => hasty,
            (Build::Alternate, EmptyColumn::Any) => thorough,
            (Build::Alternate, EmptyColumn::Kings) => kings,
            (Build::Suit, EmptyColumn::Any) => suit,
            (Build::Suit, EmptyColumn::Kings) => suit_kings,
        }
    }

    /// What `head` adds by lying on the cards `under` it, of which it does not fit the first.
    #[inline(always)]
    pub(super) fn of_head(&self, head: Card, under: CardSet) -> i32 {
        let lower = under & CardSet::below_rank(head.rank());
        self.heads
            + self.head_ranks * i32::from(head.rank())
            + self.blockers * i32::from(!lower.is_empty())
            + self.over_own_suit * i32::from(!(lower & CardSet::of_suit(head.suit())).is_empty())
    }
}

impl Layout {
    #[inline(always)]
    pub fn score(&self, node: &Node) -> i32 {
        let (weights, bits, rules) = (&self.weights, &node.bits, self.rules);
        let count = |cards: CardSet| cards.len() as i32;
        let mut covering_next = 0;
        for card in bits.wanted().iter() {
            let above =
                (self.places[card.index()].above & node.buried) | node.runs[node.column_of(card)];
            covering_next += count(above.when(node.buried.contains(card)));
        }
        let (free, empty) = (bits.free_cells(rules) as i32, bits.empty_columns(rules) as i32);
        let by_room = [weights.no_room, weights.room_of_one, weights.room_of_two, 0];
        node.running_score
            + weights.cards_home * count(bits.home)
            + weights.covering_next * covering_next
            + weights.bottom_kings * count(bits.bottom & rules.kings())
            + weights.cells_above_four * count(bits.in_cell - CardSet::below_rank(4))
            + weights.cell_kings * count(bits.in_cell & rules.kings())
            + weights.free_cells * free
            + weights.empty_columns * empty
            + by_room[(free + empty).min(3) as usize]
            + weights.can_build * count(rules.build().children_of(bits.exposed) & node.heads())
            + weights.colour_gap * (2 * count(bits.home & CardSet::RED) - count(bits.home)).abs()
    }
}
