//! A number of moves that no win can beat.
//!
//! Every card goes home once, so wins differ only in their **detours**: the moves that do not go
//! to a foundation. Split each column into its longest runs. A run *holds up* a card if a card
//! of that suit, and no higher, lies beneath the run: until the run has left, that card cannot go
//! home. Runs that hold each other up in a cycle cannot all go straight home, and the first detour
//! of any card of a run carries no card of another. So a win needs as many detours as the
//! smallest set of runs that breaks every cycle.
//!
//! ```text
//! AC 9H       9H holds up every club, and so 7C.
//! 2H 7C       7C holds up the hearts from 2H, and so 9H. One of the two must make a detour.
//! 3S 8D 7S    The run 8D 7S holds up its own 7S. It must make a detour too.
//! ```
//!
//! That holds under any rules, as it asks only what covers what. Where a move carries one card,
//! each card that its own run holds up makes a detour of its own, and counts.
//!
//! This adapts Paul and Helmert, "Optimal Solitaire Game Solutions Using A* Search and Deadlock
//! Analysis" (SoCS 2016), who count cards where a supermove makes us count runs.

use crate::game::position::{Bitboards, Key, KeyMap};
use crate::{Action, Card, CardSet, Position, Rules, Supermoves, Target};

/// A larger table of known cuts would outgrow the processor's cache, and old cuts rarely recur.
const MAX_KNOWN: usize = 30_000;

/// Finds lower bounds. It remembers its work, so it is faster on positions from the same deal.
///
/// ```
/// use freecell::heuristic::LowerBound;
/// use freecell::{DealNumber, Position, Rules};
///
/// let deal = Position::from_number(Rules::STANDARD, DealNumber::new(1)?);
/// assert!((53..=81).contains(&LowerBound::default().of(&deal)));
/// # Ok::<(), freecell::OutOfRange>(())
/// ```
#[derive(Clone, Debug)]
pub struct LowerBound {
    rules: Rules,
    /// What lay under each card at the start.
    supports: [u8; Card::COUNT],
    /// For each head, the cards that it holds up. No move puts a card on one that it does not
    /// fit, so a head lies where it lay at the start, and this never changes.
    holds_up: [CardSet; Card::COUNT],
    /// For each card, the heads that hold it up.
    held_up_by: [CardSet; Card::COUNT],
    /// The cut of each set of loose runs met so far.
    known: KeyMap<Cut>,
    max_known: usize,
}

/// The runs that lie on another card, each named by its **head**, the card at its bottom. A run at
/// the bottom of a column holds up nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Runs {
    /// One card stands here for each detour that the knotted runs must make.
    debts: CardSet,
    /// The cards of the runs that hold up a card of their own, and so are a cycle each.
    knotted: CardSet,
    /// The cards of the other runs.
    loose: CardSet,
    /// The fewest loose runs that must make a detour to break the cycles among the loose runs.
    cut: Cut,
}

impl Runs {
    /// The size of the smallest set of runs that breaks every cycle.
    #[inline]
    pub fn detours(&self) -> u32 {
        self.debts.len() + self.cut.size()
    }

    /// The cards of every run that is in some smallest set that breaks every cycle. A detour of any
    /// other card does not lower [`Self::detours`].
    #[inline]
    pub fn worth_moving(&self) -> CardSet {
        self.knotted | self.cut.cards()
    }
}

/// A **cut** is a smallest set of loose runs whose removal breaks every cycle among them. There may
/// be several, so this holds their size, in the high bits, and the cards of all of them together.
#[derive(Clone, Copy, Debug, Default)]
struct Cut(u64);

impl Cut {
    fn new(size: u32, cards: CardSet) -> Self {
        Self(u64::from(size) << Card::COUNT | cards.0)
    }

    #[inline]
    fn size(self) -> u32 {
        (self.0 >> Card::COUNT) as u32
    }

    #[inline]
    fn cards(self) -> CardSet {
        CardSet(self.0) & CardSet::ALL
    }
}

impl Default for LowerBound {
    fn default() -> Self {
        Self::within(usize::MAX)
    }
}

impl LowerBound {
    /// The cards left, and the detours that cycles force: never more than the moves of a win
    /// from `position`, under any autoplay, with autoplayed cards counted.
    pub fn of(&mut self, position: &Position) -> u32 {
        position.bits().cards_left() + self.start_at(position).detours()
    }

    /// A weaker but much faster bound, which counts only the runs that hold up a card of their own.
    pub(crate) fn rough(position: &Position) -> u32 {
        let (bits, build) = (position.bits(), position.rules().build());
        let is_knotted =
            |&head: &Card| !(holds_up(position, head) & bits.run_on(build, head)).is_empty();
        bits.cards_left() + heads(bits).iter().filter(is_knotted).count() as u32
    }

    /// Makes a `LowerBound` whose table of known cuts stays within about this many bytes.
    pub(crate) fn within(bytes: usize) -> Self {
        Self {
            rules: Rules::STANDARD,
            supports: [Card::NONE; _],
            holds_up: [CardSet::EMPTY; _],
            held_up_by: [CardSet::EMPTY; _],
            known: KeyMap::default(),
            max_known: (bytes / 256).min(MAX_KNOWN),
        }
    }

    /// The runs of `start`. [`Self::play`] can then follow any moves from there.
    pub(crate) fn start_at(&mut self, start: &Position) -> Runs {
        let (bits, build, mut runs) = (start.bits(), start.rules().build(), Runs::default());
        (self.supports, self.held_up_by) = (*start.supports(), [CardSet::EMPTY; _]);
        // The known cuts stay true as long as each head holds up the same cards as it did before.
        let mut is_related = std::mem::replace(&mut self.rules, start.rules()).build() == build;
        for head in heads(bits).iter() {
            let cards = holds_up(start, head);
            let before = std::mem::replace(&mut self.holds_up[head.index()], cards);
            is_related &= before == cards || before.is_empty();
            for lowest in (cards - cards.successors()).iter() {
                self.held_up_by[lowest.index()] |= CardSet::of(head);
            }
            self.classify(&mut runs, head, bits.run_on(build, head));
        }
        // A head that holds up a card also holds up the next of its suit, whose index is 4 higher.
        for card in 4..Card::COUNT {
            self.held_up_by[card] |= self.held_up_by[card - 4];
        }
        if !is_related {
            self.known.clear();
        }
        runs.cut = self.cut(bits, runs.loose);
        runs
    }

    /// Plays a legal action, keeping `runs` up to date.
    #[inline(always)]
    pub(crate) fn play(&mut self, bits: &mut Bitboards, runs: &mut Runs, action: Action) {
        let (card, loose, build) = (CardSet::of(action.card), runs.loose, self.rules.build());
        let beneath = bits.beneath(build, action.card, &self.supports);
        let splits_a_knot = !(runs.knotted & card & bits.well_placed()).is_empty();
        let is_single = matches!(action.target, Target::Foundation | Target::Cell);
        let moved = if is_single { card } else { bits.run_on(build, action.card) };
        bits.apply(build, action, beneath);
        (runs.debts, runs.knotted, runs.loose) =
            (runs.debts - moved, runs.knotted - moved, runs.loose - moved);
        // The part of a knotted run that stays behind may no longer hold up a card of its own.
        if splits_a_knot {
            let (head, cards) = self.run_under(bits, Card(beneath));
            self.classify(runs, head, cards);
        }
        // The moved cards join the run that they land on, which they may knot or add a debt to.
        let parent = CardSet::of_index(build.landing_index(action));
        runs.knotted |= moved.when(!(runs.knotted & parent).is_empty());
        let may_change = runs.loose | runs.knotted.when(self.moves_one_card());
        if let Some(parent) = (may_change & parent).first() {
            let (head, cards) = self.run_under(bits, parent);
            self.classify(runs, head, cards | moved);
        }
        // Nothing holds up a card that can go home, so its going changes no cycle.
        if action.target != Target::Foundation
            && (loose.contains(action.card) || runs.loose != loose)
        {
            runs.cut = self.cut(bits, runs.loose);
        }
    }

    #[inline]
    fn moves_one_card(&self) -> bool {
        self.rules.supermoves() == Supermoves::Off
    }

    /// The head of the run that has `card`, and the run's cards from the head up to `card`.
    #[inline(always)]
    fn run_under(&self, bits: &Bitboards, mut card: Card) -> (Card, CardSet) {
        let mut cards = CardSet::of(card);
        while bits.well_placed().contains(card) {
            card = Card(bits.beneath(self.rules.build(), card, &self.supports));
            cards |= CardSet::of(card);
        }
        (card, cards)
    }

    #[inline]
    fn classify(&self, runs: &mut Runs, head: Card, cards: CardSet) {
        let held_up = self.holds_up[head.index()] & cards;
        let is_knotted = !held_up.is_empty();
        let debts =
            if self.moves_one_card() { held_up } else { CardSet::of(head).when(is_knotted) };
        runs.debts = (runs.debts - cards) | debts;
        runs.knotted = (runs.knotted - cards) | cards.when(is_knotted);
        runs.loose = (runs.loose - cards) | cards.when(!is_knotted);
    }

    #[inline]
    fn cut(&mut self, bits: &Bitboards, loose: CardSet) -> Cut {
        match self.known.get(key(bits, loose)) {
            Some(cut) => cut,
            None => self.work_out(*bits, loose),
        }
    }

    #[inline(never)]
    fn work_out(&mut self, bits: Bitboards, loose: CardSet) -> Cut {
        if self.known.len() >= self.max_known {
            self.known.clear();
        }
        let (heads, none) = (loose - bits.well_placed(), [CardSet::EMPTY; Card::COUNT]);
        let mut graph = Graph { bits, cards: none, held_up_by: none };
        for head in heads.iter() {
            graph.cards[head.index()] = bits.run_on(self.rules.build(), head);
            for card in graph.cards[head.index()].iter() {
                graph.held_up_by[head.index()] |= self.held_up_by[card.index()];
            }
        }
        let cut = self.smallest_cut(&graph, heads);
        *self.known.entry(key(&bits, loose)).0 = cut;
        cut
    }

    fn smallest_cut(&mut self, graph: &Graph, heads: CardSet) -> Cut {
        let heads = graph.trimmed(heads);
        if heads.is_empty() {
            return Cut::default();
        }
        let key = key(&graph.bits, graph.cards_of(heads));
        if let Some(cut) = self.known.get(key) {
            return cut;
        }
        // A cut leaves no cycle, so some run is left that no remaining run holds up. Every cut
        // therefore includes all the holders of some run. The loop takes out each run's holders in
        // turn, fewest first, and skips a set that includes one already tried.
        let holders = |head: Card| graph.held_up_by[head.index()] & heads;
        let (mut fewest, mut cards, mut untried) = (u32::MAX, CardSet::EMPTY, heads);
        while let Some(taken) = untried.iter().map(holders).min_by_key(|taken| taken.len()) {
            if taken.len() > fewest {
                break;
            }
            let rest = self.smallest_cut(graph, heads - taken);
            let size = taken.len() + rest.size();
            if size <= fewest {
                cards = cards.when(size == fewest) | graph.cards_of(taken) | rest.cards();
                fewest = size;
            }
            for head in untried.iter() {
                untried = untried - CardSet::of(head).when((taken - holders(head)).is_empty());
            }
        }
        *self.known.entry(key).0 = Cut::new(fewest, cards);
        Cut::new(fewest, cards)
    }
}

/// Which loose runs hold up which. The arrays are indexed by the runs' heads.
struct Graph {
    bits: Bitboards,
    cards: [CardSet; Card::COUNT],
    held_up_by: [CardSet; Card::COUNT],
}

impl Graph {
    fn cards_of(&self, heads: CardSet) -> CardSet {
        heads.iter().fold(CardSet::EMPTY, |cards, head| cards | self.cards[head.index()])
    }

    /// Leaves out each run that holds up no other, or that no other holds up: it is on no cycle.
    fn trimmed(&self, mut heads: CardSet) -> CardSet {
        loop {
            let (mut held, mut holding) = (heads, CardSet::EMPTY);
            for head in heads.iter() {
                let holders = self.held_up_by[head.index()] & held;
                held = held - CardSet::of(head).when(holders.is_empty());
                holding |= holders;
            }
            if held & holding == heads {
                return heads;
            }
            heads = held & holding;
        }
    }
}

#[inline]
fn heads(bits: &Bitboards) -> CardSet {
    CardSet::ALL - bits.home - bits.returnable()
}

fn holds_up(position: &Position, head: Card) -> CardSet {
    let and_higher = |card: Card| CardSet::of_suit(card.suit()) - CardSet::below_rank(card.rank());
    position.pile_from(head).skip(1).fold(CardSet::EMPTY, |cards, card| cards | and_higher(card))
}

/// The key of some whole runs in the table of known cuts: their `cards`, and what each lies on.
#[inline]
fn key(bits: &Bitboards, cards: CardSet) -> Key {
    Key([cards, bits.on_low & cards, bits.on_high & cards])
}
