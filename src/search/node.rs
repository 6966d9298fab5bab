//! A position whose features are kept up to date move by move.

use super::features::{self, BOTTOM, CELL, COVERINGS, FEATURES, Feature, FeatureValues, Support};
use crate::position::FIRST_CELL;
use crate::{Action, Autoplay, Card, CardSet, Position, Record, Status, Target};

/// A way to total the features that each card gives by where it lies.
pub(super) trait Measure {
    type Total: Copy + Default + Send;

    /// Adds, or with `sign` -1 takes away, what `card` gives on `support` and above `beneath`.
    fn tally(
        &self,
        total: &mut Self::Total,
        sign: i32,
        card: Card,
        support: Support,
        beneath: CardSet,
        well_placed: CardSet,
    );

    /// [`Self::tally`] for a card that a move carries along. It stays on its parent, so what the
    /// two give as a pair may be left out.
    #[inline(always)]
    fn tally_carried(
        &self,
        total: &mut Self::Total,
        sign: i32,
        card: Card,
        parent: Support,
        beneath: CardSet,
        well_placed: CardSet,
    ) {
        self.tally(total, sign, card, parent, beneath, well_placed);
    }
}

/// Keeps each feature apart.
pub(super) struct Counting;

impl Measure for Counting {
    type Total = FeatureValues;

    #[inline(always)]
    fn tally(
        &self,
        total: &mut FeatureValues,
        sign: i32,
        card: Card,
        support: Support,
        beneath: CardSet,
        well_placed: CardSet,
    ) {
        features::of_pair(card, support, adding_to(total, sign));
        self.tally_carried(total, sign, card, support, beneath, well_placed);
    }

    #[inline(always)]
    fn tally_carried(
        &self,
        total: &mut FeatureValues,
        sign: i32,
        card: Card,
        parent: Support,
        beneath: CardSet,
        well_placed: CardSet,
    ) {
        let mut add = adding_to(total, sign);
        let blocks = i32::from(features::of_stack(card, parent, beneath, well_placed, &mut add));
        features::of_blocker(card, parent, |feature, value| add(feature, value * blocks));
    }
}

#[inline(always)]
fn adding_to(total: &mut FeatureValues, sign: i32) -> impl FnMut(Feature, i32) {
    move |feature, value| total[feature as usize] += (sign * value) as i16
}

const _: () = assert!(FEATURES <= 32, "`FeatureValues` needs `Default`");

/// The index in [`Node::columns`] that all other piles share. It stays empty.
const NO_COLUMN: u8 = FIRST_CELL;

#[derive(Clone, Copy)]
pub(super) struct Node<T> {
    pub position: Position,
    /// The cards of each column.
    columns: [CardSet; NO_COLUMN as usize + 1],
    /// The cards counted by each of [`COVERINGS`].
    pub marked: [CardSet; 4],
    pub totals: Totals<T>,
    pub moves: u32,
    pub steps: u32,
}

/// What a node keeps up to date as cards are lifted and put down.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals<T> {
    /// What the cards give by where they lie.
    pub placed: T,
    /// The value of each of [`COVERINGS`].
    pub coverings: [i32; 4],
    /// The cards under exactly one card.
    pub near: CardSet,
}

/// Some cards that move together, and the place that they leave or take.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub head: Card,
    pub run: CardSet,
    pub support: Support,
    pub beneath: CardSet,
}

impl<T: Copy + Default> Node<T> {
    /// The start of a search: `position` after `autoplay`.
    #[inline(always)]
    pub fn root(
        measure: &impl Measure<Total = T>,
        mut position: Position,
        autoplay: Autoplay,
    ) -> Self {
        let moves = position.collect(autoplay);
        let mut columns = [CardSet::EMPTY; _];
        let (mut totals, well_placed) = (Totals::default(), position.bits().well_placed());
        for (column, &top) in columns[..NO_COLUMN.into()].iter_mut().zip(position.tops()) {
            let Some(top) = Card::new(top) else { continue };
            *column = position
                .pile_from(top)
                .fold(CardSet::EMPTY, |cards, card| cards | CardSet::of(card));
            totals.near |= CardSet::of_index(position.supports()[top.index()]);
            let mut beneath = *column;
            for card in position.pile_from(top) {
                beneath = beneath - CardSet::of(card);
                measure.tally(
                    &mut totals.placed,
                    1,
                    card,
                    position.supports()[card.index()],
                    beneath,
                    well_placed,
                );
            }
        }
        for card in position.bits().in_cell.iter() {
            measure.tally(&mut totals.placed, 1, card, CELL, CardSet::EMPTY, well_placed);
        }
        let mut node =
            Self { position, columns, marked: [CardSet::EMPTY; 4], totals, moves, steps: 0 };
        node.recount_coverings();
        node
    }

    #[inline(always)]
    fn column_of(&self, card: Card) -> usize {
        self.position.piles()[card.index()].min(NO_COLUMN).into()
    }

    /// Where `head` and the run on it lie now.
    #[inline(always)]
    fn origin(&self, head: Card) -> Placement {
        let column = self.column_of(head);
        let mut run = CardSet::of(head);
        if !(self.position.bits().exposed | self.position.bits().in_cell).contains(head) {
            let above = self.position.pile_from(Card(self.position.tops()[column]));
            above.take_while(|&card| card != head).for_each(|card| run |= CardSet::of(card));
        }
        let support =
            self.position.supports()[head.index()] + u8::from(column == usize::from(NO_COLUMN));
        const _: () = assert!(CELL == BOTTOM + 1);
        Placement { head, run, support, beneath: self.columns[column] - run }
    }

    /// Where the cards of `origin` lie after going to `target`, which is not the foundation.
    #[inline(always)]
    pub fn landing(&self, origin: Placement, target: Target) -> Placement {
        let (support, beneath) = match target {
            Target::Foundation | Target::Cell => (CELL, CardSet::EMPTY),
            Target::EmptyColumn => (BOTTOM, CardSet::EMPTY),
            Target::LowParent | Target::HighParent => {
                let parent = Action { card: origin.head, target }.parent_index();
                (parent, self.columns[self.column_of(Card(parent))])
            }
        };
        Placement { support, beneath, ..origin }
    }

    /// Adds, or with `sign` -1 takes away, all that some cards give by lying at `place`.
    #[inline(always)]
    pub fn tally(
        &self,
        measure: &impl Measure<Total = T>,
        totals: &mut Totals<T>,
        sign: i32,
        place: Placement,
    ) {
        let Placement { head, run, support, beneath } = place;
        let well_placed = self.position.bits().well_placed();
        measure.tally(&mut totals.placed, sign, head, support, beneath, well_placed);
        // Lifting and putting down both switch the same two cards in or out of `near`.
        let under_support = self.position.supports()[usize::from(support.min(BOTTOM - 1))];
        totals.near.0 ^= (CardSet::of_index(support).when(run == CardSet::of(head))
            | CardSet::of_index(under_support).when(support < BOTTOM))
        .0;
        let mut carried = run - CardSet::of(head);
        while let Some(card) = carried.first() {
            carried = carried - CardSet::of(card);
            let beneath = beneath | carried | CardSet::of(head);
            measure.tally_carried(
                &mut totals.placed,
                sign,
                card,
                self.position.supports()[card.index()],
                beneath,
                well_placed,
            );
        }
        for (covering, marked) in totals.coverings.iter_mut().zip(self.marked) {
            *covering += sign * (run.len() * (beneath & marked).len()) as i32;
        }
    }

    /// Where `head` and its run lie, and the totals without them, unless lifting them uncovers
    /// one of the `eager` cards that autoplay would send home.
    #[inline(always)]
    pub fn lift(
        &self,
        measure: &impl Measure<Total = T>,
        head: Card,
        eager: CardSet,
    ) -> Option<(Placement, Totals<T>)> {
        let origin = self.origin(head);
        if !(CardSet::of_index(origin.support) & eager).is_empty() {
            return None;
        }
        let mut lifted = self.totals;
        self.tally(measure, &mut lifted, -1, origin);
        Some((origin, lifted))
    }

    /// Plays a legal action, then `autoplay`.
    #[inline(always)]
    pub fn play(&mut self, measure: &impl Measure<Total = T>, action: Action, autoplay: Autoplay) {
        let home = self.position.bits().home;
        self.steps += 1;
        if action.target == Target::Foundation {
            self.send_home(measure, action.card);
        } else {
            let origin = self.origin(action.card);
            let landing = self.landing(origin, action.target);
            let mut totals = self.totals;
            self.tally(measure, &mut totals, -1, origin);
            self.tally(measure, &mut totals, 1, landing);
            self.totals = totals;
            self.columns[self.column_of(action.card)] = origin.beneath;
            self.position.apply(action);
            self.columns[self.column_of(action.card)] = landing.beneath | landing.run;
            self.columns[usize::from(NO_COLUMN)] = CardSet::EMPTY;
            self.moves += 1;
        }
        while let Some(card) = self.position.next_autoplay(autoplay) {
            self.send_home(measure, card);
        }
        if self.position.bits().home != home {
            self.recount_coverings();
        }
    }

    #[inline(always)]
    fn send_home(&mut self, measure: &impl Measure<Total = T>, card: Card) {
        let origin = self.origin(card);
        let mut totals = self.totals;
        self.tally(measure, &mut totals, -1, Placement { run: CardSet::of(card), ..origin });
        (self.totals.placed, self.totals.near) = (totals.placed, totals.near);
        self.columns[self.column_of(card)] = origin.beneath;
        self.position.apply(Action::home(card));
        self.moves += 1;
    }

    #[inline(always)]
    fn recount_coverings(&mut self) {
        self.marked = features::marked(self.position.bits());
        for (covering, marked) in self.totals.coverings.iter_mut().zip(self.marked) {
            *covering = 0;
            for card in marked.iter() {
                *covering += i32::from(self.position.cards_covering(card));
            }
        }
    }

    /// This position as the outcome of a search that has not ended yet.
    #[inline(always)]
    pub fn record(&self) -> Record {
        let cards_home = self.position.home().len() as u8;
        Record {
            status: Status::Unknown,
            moves: self.moves.into(),
            steps: self.steps.into(),
            nodes: 0,
            cards_home,
        }
    }
}

impl Node<FeatureValues> {
    #[inline(always)]
    pub fn features(&self) -> FeatureValues {
        let mut values = self.totals.placed;
        self.totals.complete(&self.position, &mut values);
        values
    }
}

impl Totals<FeatureValues> {
    /// Adds the other features to a copy of [`Self::placed`]. Doing that where they are to be
    /// stored avoids a stall on copying values that have just been written.
    #[inline(always)]
    pub fn complete(&self, position: &Position, values: &mut FeatureValues) {
        let mut add = |feature: Feature, value: i32| values[feature as usize] = value as i16;
        let doubling =
            features::of_space(position.free_cells(), position.empty_columns(), &mut add);
        features::of_foundations(position.home(), &mut add);
        features::of_mobility(position.bits(), self.near, &mut add);
        add(Feature::Heineman, doubling * self.coverings[0]);
        COVERINGS.into_iter().zip(self.coverings).for_each(|(feature, value)| add(feature, value));
    }
}

impl Feature {
    /// The value of every feature in `position`.
    pub fn values(position: &Position) -> FeatureValues {
        crate::cpu::accelerated(
            #[inline(always)]
            || Node::root(&Counting, *position, Autoplay::Off).features(),
        )
    }
}
