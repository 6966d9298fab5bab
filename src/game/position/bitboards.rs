//! The rules of play, on sets of cards.
//!
//! Nothing here knows which column or cell a card is in, so positions that differ only in the
//! order of their columns or cells have the same bitboards.

use super::Key;
use crate::{Action, ActionSet, Autoplay, Build, Card, CardSet, Rules, Target};

/// What each card rests on, and which cards are exposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bitboards {
    /// The last card of each column.
    pub exposed: CardSet,
    /// Cards on the foundations, and cards that a small deck leaves out.
    pub home: CardSet,
    pub in_cell: CardSet,
    /// The first card of each column.
    pub bottom: CardSet,
    /// Cards lying on the club or diamond that they fit.
    pub on_low: CardSet,
    /// Cards lying on the heart or spade that they fit.
    pub on_high: CardSet,
}

/// The runs at the ends of the columns that can move, up to some length, named by their first card.
#[derive(Clone, Copy)]
pub(crate) struct Runs {
    /// Those within the capacity of a move onto a card.
    pub onto_card: CardSet,
    /// Those within the capacity of a move to an empty column.
    to_empty: CardSet,
    /// Those of exactly `length` cards.
    heads: CardSet,
    length: u32,
    capacity: u32,
    capacity_to_empty: u32,
}

impl Bitboards {
    #[inline]
    pub fn is_won(&self) -> bool {
        self.home == CardSet::ALL
    }

    #[inline]
    pub fn cards_left(&self) -> u32 {
        (CardSet::ALL - self.home).len()
    }

    #[inline]
    pub fn free_cells(&self, rules: Rules) -> u32 {
        u32::from(rules.cells()) - self.in_cell.len()
    }

    #[inline]
    pub fn empty_columns(&self, rules: Rules) -> u32 {
        u32::from(rules.columns()) - self.bottom.len()
    }

    /// The most cards that one move can carry.
    #[inline]
    pub fn capacity(&self, rules: Rules, to_empty: bool) -> u32 {
        let (free_cells, empty) = (self.free_cells(rules), self.empty_columns(rules));
        let has_destination = !to_empty | (empty > 0);
        rules.capacity(free_cells, empty.saturating_sub(to_empty.into()))
            * u32::from(has_destination)
    }

    /// The cards that fit the card directly under them.
    #[inline]
    pub fn well_placed(&self) -> CardSet {
        self.on_low | self.on_high
    }

    /// The cards that lie where a move can put a card. No other card has moved since the deal.
    #[inline]
    pub fn returnable(&self) -> CardSet {
        self.well_placed() | self.in_cell | self.bottom
    }

    /// What only a move that cannot be taken back changes.
    #[inline]
    pub fn stage(&self) -> Key {
        Key([self.home, self.returnable(), CardSet::EMPTY])
    }

    /// These sets without the choice of parent: all well-placed cards count as `on_low`.
    #[inline]
    pub fn outline(&self) -> Self {
        Self { on_low: self.well_placed(), on_high: CardSet::EMPTY, ..*self }
    }

    /// `card` and the run that lies on it, whether or not other cards cover that.
    #[inline(always)]
    pub fn run_on(&self, build: Build, card: Card) -> CardSet {
        let (mut run, mut last) = (CardSet::EMPTY, CardSet::of(card));
        while !last.is_empty() {
            run |= last;
            let [of_low, of_high] = build.children_by_side(last);
            last = (of_low & self.on_low) | (of_high & self.on_high);
        }
        run
    }

    /// The next card of each unfinished foundation.
    #[inline]
    pub fn wanted(&self) -> CardSet {
        (self.home.successors() | CardSet::below_rank(1)) - self.home
    }

    /// The cards that can go home now.
    #[inline]
    pub fn ready(&self) -> CardSet {
        self.wanted() & (self.exposed | self.in_cell)
    }

    /// The cards that `autoplay` sends home as soon as nothing covers them.
    #[inline]
    pub fn eligible(&self, build: Build, autoplay: Autoplay) -> CardSet {
        let safe = CardSet::below_rank(2) | build.with_all_children_in(self.home);
        self.wanted()
            & (safe.when(autoplay == Autoplay::Safe) | CardSet::ALL.when(autoplay == Autoplay::All))
    }

    /// The wanted cards that no win needs on the table.
    ///
    /// Those are the safe cards and, by Raymond's rule, any card whose two children can go home
    /// instead of lying on it, if the cards that would lie on those can too. That holds
    /// under any rule for runs and empty columns, as it only takes cards off the table. When
    /// building by suit it adds nothing, since every wanted card is safe.
    #[inline]
    pub fn needless(&self, build: Build) -> CardSet {
        let twin_is_close = self.home.twins().successors().successors().successors();
        let by_rule = Build::Alternate.with_all_children_in(self.home).successors()
            & (twin_is_close | CardSet::below_rank(3));
        self.eligible(build, Autoplay::Safe) | (self.wanted() & by_rule)
    }

    /// The cards that `autoplay` sends home now.
    #[inline]
    pub fn due(&self, build: Build, autoplay: Autoplay) -> CardSet {
        self.eligible(build, autoplay) & (self.exposed | self.in_cell)
    }

    /// The runs of one card.
    #[inline(always)]
    fn single_cards(&self, rules: Rules) -> Runs {
        let (capacity, capacity_to_empty) =
            (self.capacity(rules, false), self.capacity(rules, true));
        let to_empty = self.exposed.when(capacity_to_empty > 0);
        Runs {
            onto_card: self.exposed,
            to_empty,
            heads: self.exposed,
            length: 1,
            capacity,
            capacity_to_empty,
        }
    }

    /// The heads of those longest runs that go on for a further card within capacity.
    #[inline]
    fn extensible(&self, runs: &Runs) -> CardSet {
        (runs.heads & self.well_placed()).when(runs.length < runs.capacity)
    }

    /// Adds the runs that are one card longer.
    #[inline(always)]
    fn extend(&self, build: Build, runs: &mut Runs) {
        let heads = self.extensible(runs);
        runs.heads = build.under(heads & self.on_low, heads & self.on_high);
        runs.length += 1;
        runs.onto_card |= runs.heads;
        runs.to_empty |= runs.heads.when(runs.length <= runs.capacity_to_empty);
    }

    /// Every run within capacity.
    #[inline(always)]
    pub fn movable(&self, rules: Rules) -> Runs {
        let mut runs = self.single_cards(rules);
        // Runs of two are taken before the first test, which then mostly ends the loop.
        loop {
            self.extend(rules.build(), &mut runs);
            if self.extensible(&runs).is_empty() {
                return runs;
            }
        }
    }

    #[inline(always)]
    pub fn legal_actions(&self, rules: Rules) -> ActionSet {
        self.actions_of(self.movable(rules), rules)
    }

    /// Whether `action` is among [`Self::legal_actions`], which is quicker to say of a single card.
    #[inline(always)]
    pub fn allows(&self, rules: Rules, action: Action) -> bool {
        let is_single = (self.exposed | self.in_cell).contains(action.card);
        let runs = if is_single { self.single_cards(rules) } else { self.movable(rules) };
        self.actions_of(runs, rules).contains(action)
    }

    /// The legal actions of up to three cards, without a branch, and a set that is empty if no
    /// longer run can move.
    #[inline(always)]
    pub fn short_actions(&self, rules: Rules) -> (ActionSet, CardSet) {
        let mut runs = self.single_cards(rules);
        self.extend(rules.build(), &mut runs);
        self.extend(rules.build(), &mut runs);
        (self.actions_of(runs, rules), self.extensible(&runs))
    }

    #[inline(always)]
    fn actions_of(&self, Runs { onto_card, to_empty, .. }: Runs, rules: Rules) -> ActionSet {
        let onto_card = onto_card | self.in_cell;
        let to_empty = (to_empty - self.bottom) | self.in_cell.when(self.empty_columns(rules) > 0);
        let [of_low, of_high] = rules.build().children_by_side(self.exposed);
        ActionSet([
            self.ready(),
            self.exposed.when(self.free_cells(rules) > 0),
            to_empty & rules.starters(),
            onto_card & of_low,
            onto_card & of_high,
        ])
    }

    /// Makes a legal move whose card lies on card number `beneath`. Has no branches.
    #[inline(always)]
    pub fn apply(&mut self, build: Build, action: Action, beneath: u8) {
        let card = CardSet::of(action.card);
        let landing = |target| card.when(action.target == target);
        let leaves_columns = landing(Target::Foundation) | landing(Target::Cell);
        let covered = CardSet::of_index(build.landing_index(action));
        let uncovered = CardSet::of_index(beneath);
        self.exposed =
            (self.exposed | uncovered | (self.in_cell & card)) - (leaves_columns | covered);
        self.home |= landing(Target::Foundation);
        self.in_cell = (self.in_cell - card) | landing(Target::Cell);
        self.bottom = (self.bottom - card) | landing(Target::EmptyColumn);
        self.on_low = (self.on_low - card) | landing(Target::LowParent);
        self.on_high = (self.on_high - card) | landing(Target::HighParent);
    }

    /// The number of the card under `card`, given what lay under each card in any ancestor.
    #[inline(always)]
    pub fn beneath(&self, build: Build, card: Card, ancestor: &[u8; Card::COUNT]) -> u8 {
        use std::hint::select_unpredictable as select;
        let parent = |target| build.landing_index(Action { card, target });
        let mut beneath = ancestor[card.index()];
        beneath = select((self.in_cell | self.bottom).contains(card), Card::NONE, beneath);
        beneath = select(self.on_low.contains(card), parent(Target::LowParent), beneath);
        select(self.on_high.contains(card), parent(Target::HighParent), beneath)
    }
}
