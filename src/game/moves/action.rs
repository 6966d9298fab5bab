//! The 260 indexed actions.

use serde::{Deserialize, Serialize};

use crate::{Card, CardSet, Limits, OutOfRange};

/// Where an action sends its card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Target {
    /// Its foundation.
    Foundation,
    /// The first free cell.
    Cell,
    /// The first empty column.
    EmptyColumn,
    /// The exposed club or diamond that it fits on.
    LowParent,
    /// The exposed heart or spade that it fits on.
    HighParent,
}

impl Target {
    /// The five targets, in order.
    pub const ALL: [Self; 5] =
        [Self::Foundation, Self::Cell, Self::EmptyColumn, Self::LowParent, Self::HighParent];
}

/// A card and where it goes; the run lying on the card goes along. Its index is `52 * target + card`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    /// The card that lands on the target.
    pub card: Card,
    /// Where it lands.
    pub target: Target,
}

impl Action {
    /// The number of actions, under any rules.
    pub const COUNT: usize = 260;
    /// The indices that name an action.
    pub const INDICES: Limits = Limits::new("action", 0, Self::COUNT as u64 - 1);

    /// The action with this index, if it is below 260.
    #[inline]
    pub const fn from_index(index: u16) -> Option<Self> {
        if index as usize >= Self::COUNT {
            return None;
        }
        Some(Self { card: Card((index % 52) as u8), target: Target::ALL[index as usize / 52] })
    }

    /// The action's index.
    #[inline]
    pub const fn index(self) -> u16 {
        52 * self.target as u16 + self.card.0 as u16
    }

    /// The action that sends `card` to its foundation.
    #[inline]
    pub const fn home(card: Card) -> Self {
        Self { card, target: Target::Foundation }
    }
}

impl TryFrom<u16> for Action {
    type Error = OutOfRange;

    fn try_from(index: u16) -> Result<Self, OutOfRange> {
        Self::from_index(index).ok_or_else(|| Self::INDICES.refuse(index))
    }
}

/// A set of actions: for each target, the cards that go there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionSet(pub(crate) [CardSet; 5]);

impl ActionSet {
    /// The cards that go to `target`.
    #[inline]
    pub fn cards(&self, target: Target) -> CardSet {
        self.0[target as usize]
    }

    /// Whether `action` is in the set.
    #[inline]
    pub fn contains(&self, action: Action) -> bool {
        self.cards(action.target).contains(action.card)
    }

    /// Takes `action` out of the set.
    #[inline]
    pub fn remove(&mut self, action: Action) {
        self.0[action.target as usize] = self.cards(action.target) - CardSet::of(action.card);
    }

    /// The number of actions in the set.
    #[inline]
    pub fn len(&self) -> u32 {
        let [a, b, c, d, e] = self.0;
        a.len() + b.len() + c.len() + d.len() + e.len()
    }

    /// Whether the set has no actions.
    #[inline]
    pub fn is_empty(&self) -> bool {
        let [a, b, c, d, e] = self.0;
        (a | b | c | d | e).is_empty()
    }

    /// The actions, by ascending index.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Action> + use<> {
        let mut left = *self;
        std::iter::from_fn(move || {
            let action = left.first()?;
            left.remove(action);
            Some(action)
        })
    }

    /// The action with `n` others before it.
    #[inline(always)]
    pub fn nth(&self, n: u32) -> Option<Action> {
        let (mut target, mut before, mut total) = (0, 0, 0);
        for cards in self.0 {
            total += cards.len();
            target += usize::from(total <= n);
            before = std::hint::select_unpredictable(total <= n, total, before);
        }
        let card = self.0.get(target)?.iter().nth((n - before) as usize)?;
        Some(Action { card, target: Target::ALL[target] })
    }

    #[inline(always)]
    fn first(&self) -> Option<Action> {
        let mut occupied = 0u32;
        for target in Target::ALL {
            occupied |= u32::from(!self.cards(target).is_empty()) << target as u32;
        }
        let target = *Target::ALL.get(occupied.trailing_zeros() as usize)?;
        Some(Action { card: self.cards(target).first()?, target })
    }
}
