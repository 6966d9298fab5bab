//! The search for a shortest win: depth-first, with a limit that rises by one each round.
//!
//! Wins differ only in their [detours](crate::heuristic::lower_bound). A round visits every
//! position where the detours made, plus those that cycles still force, are within the limit. So a
//! round without a win proves that a win needs more, and a round with one has found a shortest.
//! A position's **slack** is the limit less those detours.
//!
//! The search prunes in three ways, each of which keeps at least one shortest win:
//!
//! 1. **It parks late.** To park a card is to move it to a cell. That can wait until a move needs
//!    the card gone, since a free cell never lowers capacity. So a **step** is one move, after
//!    parking just the cards that cover its run and its parent. With two free cells,
//!
//!    ```text
//!    .. 8D KS
//!    .. 9C 4H      "park KS, park 4H, 8D onto 9C" is a step, and "park KS" is not.
//!    ```
//!
//!    Parking that empties a column or sets off autoplay is a step of its own. A run is never
//!    shortened by parking before it moves, except under rules that move one card at a time.
//! 2. **It sends home a card that nothing will lie on.** See [`Shortest::due`].
//! 3. **It skips a position** that it has reached in fewer detours, or as many in the same round.

use crate::game::position::{Bitboards, KeyMap};
use crate::heuristic::lower_bound::{LowerBound, Runs};
use crate::search::frontier::POLL_NODES;
use crate::{Action, ActionSet, Autoplay, Card, CardSet, Position, Status, Supermoves, Target};

#[derive(Clone, Copy, Default)]
struct Node {
    bits: Bitboards,
    runs: Runs,
    /// The detours made so far.
    detours: u32,
}

/// The way from one node to the next.
#[derive(Clone, Copy)]
struct Step {
    /// The cards in cells just before the action.
    parked: CardSet,
    /// `None` for the step to the root.
    action: Option<Action>,
    /// Where the action leads, once the cards that are due have gone home.
    node: Node,
    /// The steps before this one.
    depth: usize,
}

/// The best way into a position so far.
#[derive(Clone, Copy, Default)]
struct Visit {
    detours: u16,
    /// The detours made, plus those that cycles still force.
    total: u16,
    /// The limit of the last round that came this way.
    limit: u16,
}

pub(super) struct Shortest {
    root: Position,
    autoplay: Autoplay,
    bound: LowerBound,
    visits: KeyMap<Visit>,
    max_bytes: usize,
    /// For each card that parking can uncover, the current node with all on top of the card parked.
    uncovered: [Node; Card::COUNT],
    /// The steps still to take.
    stack: Vec<Step>,
    /// The limit of the next round. No win has fewer detours.
    pub limit: u32,
    /// The nodes expanded.
    pub nodes: u64,
}

#[inline]
fn park(card: Card) -> Action {
    Action { card, target: Target::Cell }
}

impl Shortest {
    /// Autoplay must already have sent home all that it would from `root`.
    pub fn new(root: Position, autoplay: Autoplay, max_memory: usize) -> Self {
        let mut bound = LowerBound::within(max_memory / 16);
        Self {
            root,
            autoplay,
            limit: bound.start_at(&root).detours(),
            bound,
            visits: KeyMap::default(),
            max_bytes: max_memory / 8 * 7,
            uncovered: [Node::default(); _],
            stack: Vec::new(),
            nodes: 0,
        }
    }

    /// Looks for a win within the limit, and gives its actions. "Unsolvable" says that there is
    /// none, and raises the limit. After any other answer the search is over.
    pub fn round(
        &mut self,
        max_nodes: u64,
        stop: &mut dyn FnMut() -> bool,
    ) -> (Status, Vec<Action>) {
        let runs = self.bound.start_at(&self.root);
        let last_node = self.nodes.saturating_add(max_nodes);
        let mut line = Vec::new();
        self.push(Node { bits: *self.root.bits(), runs, detours: 0 }, 0, CardSet::EMPTY, None);
        let status = crate::support::cpu::accelerated(
            #[inline(always)]
            || {
                while let Some(step) = self.stack.pop() {
                    if !self.visit(&step.node, stop) {
                        continue;
                    }
                    line.truncate(step.depth);
                    line.push((step.parked, step.action, step.node.bits.home));
                    if step.node.bits.is_won() {
                        return Status::Solved;
                    }
                    if self.nodes == last_node || (self.nodes.is_multiple_of(POLL_NODES) && stop())
                    {
                        return Status::Unknown;
                    }
                    self.nodes += 1;
                    self.expand(&step.node, step.depth + 1);
                }
                self.limit += 1;
                Status::Unsolvable
            },
        );
        (status, if status == Status::Solved { self.actions(&line) } else { Vec::new() })
    }

    /// Spells out a line of steps, without the moves of autoplay. Each step is given as the cards
    /// in cells before its action, that action, and the cards that are home after it.
    fn actions(&self, line: &[(CardSet, Option<Action>, CardSet)]) -> Vec<Action> {
        let (mut position, mut actions) = (self.root, Vec::new());
        for &(parked, mut action, home) in line {
            while let Some(next) = (parked & position.bits().exposed)
                .first()
                .filter(|_| action.is_some())
                .map(park)
                .or_else(|| action.take())
                .or_else(|| (home & position.bits().ready()).first().map(Action::home))
            {
                position.step(next, self.autoplay);
                actions.push(next);
            }
        }
        actions
    }

    /// Notes the way into `node`, and says whether it must be expanded.
    #[inline(always)]
    fn visit(&mut self, node: &Node, stop: &mut dyn FnMut() -> bool) -> bool {
        if self.visits.spare() == 0 {
            self.make_room(stop);
        }
        let [detours, total, limit] =
            [node.detours, node.detours + node.runs.detours(), self.limit]
                .map(|count| count as u16);
        let now = Visit { detours, total, limit };
        let (best, is_new) = self.visits.entry(node.bits.key());
        let is_needed = is_new
            || now.detours < best.detours
            || (now.detours == best.detours && now.limit > best.limit);
        if is_needed {
            *best = now;
        }
        is_needed
    }

    /// Doubles the table of visits, if the old and the new fit in memory together. Otherwise it
    /// keeps only the positions with the most slack, which would take longest to search again.
    #[cold]
    fn make_room(&mut self, stop: &mut dyn FnMut() -> bool) {
        if self.visits.bytes() <= self.max_bytes / 3 && self.visits.try_grow(stop) {
            return;
        }
        let (mut kept, most) = (Vec::new(), self.visits.len() / 3);
        if !stop() && kept.try_reserve_exact(most).is_ok() {
            let mut totals = vec![0; self.limit as usize + 1];
            self.visits.entries().for_each(|(_, visit)| totals[usize::from(visit.total)] += 1);
            let fits = |&bound: &usize| totals[..bound].iter().sum::<usize>() <= most;
            let bound = (0..totals.len()).rfind(fits).unwrap_or(0);
            kept.extend(
                self.visits.entries().filter(|(_, visit)| usize::from(visit.total) < bound),
            );
        }
        self.visits.clear();
        for entries in kept.chunks(1 << 18).take_while(|_| !stop()) {
            entries.iter().for_each(|&(key, visit)| *self.visits.entry(key).0 = visit);
        }
    }

    /// Stacks the steps from `node` that stay within the limit. Those to a foundation are stacked
    /// last, and so are taken first.
    #[inline(always)]
    fn expand(&mut self, node: &Node, depth: usize) {
        let (bits, rules) = (&node.bits, self.root.rules());
        let (parents, mut ends) = self.uncover(node, depth);
        // A buried run may move from any of its cards, once its last card is uncovered.
        let mut movers = ends | bits.in_cell | parents.when(self.moves_one_card());
        while !(ends & bits.well_placed()).is_empty() && !self.moves_one_card() {
            ends = rules.build().under(ends & bits.on_low, ends & bits.on_high);
            movers |= ends;
        }
        let movers = movers & self.affordable(node);
        let [of_low, of_high] = rules.build().children_by_side(parents);
        let actions = ActionSet([
            CardSet::EMPTY,
            CardSet::EMPTY,
            ((movers & rules.starters()) - bits.bottom).when(bits.empty_columns(rules) > 0),
            (movers - bits.on_low) & of_low,
            (movers - bits.on_high) & of_high,
        ]);
        for action in actions.iter() {
            self.build(node, depth, action);
        }
        for card in bits.ready().iter() {
            self.push_home(*node, depth, card);
        }
    }

    /// Parks the cards of each column in turn, while cells and slack last, and fills `uncovered`.
    /// It stacks the steps that end in a cell or at home. Returns the cards that are exposed or can
    /// be uncovered, and those of them that end a run.
    #[inline(always)]
    fn uncover(&mut self, node: &Node, depth: usize) -> (CardSet, CardSet) {
        let bits = &node.bits;
        let (mut parents, mut ends) = (bits.exposed, bits.exposed);
        let free_cells = bits.free_cells(self.root.rules());
        for mut card in (bits.exposed & self.affordable(node)).when(free_cells > 0).iter() {
            let mut dug = *node;
            for _ in 0..free_cells {
                let (beneath, parked) = (
                    bits.beneath(self.root.rules().build(), card, self.root.supports()),
                    dug.bits.in_cell,
                );
                if !self.detour(&mut dug, park(card)) {
                    break;
                }
                let Some(next) = Card::new(beneath).filter(|_| self.forced(&dug.bits).is_empty())
                else {
                    self.push(dug, depth, parked, Some(park(card)));
                    break;
                };
                if bits.wanted().contains(next) {
                    self.push_home(dug, depth, next);
                }
                parents |= CardSet::of(next);
                ends |= CardSet::of(next).when(!bits.well_placed().contains(card));
                self.uncovered[next.index()] = dug;
                card = next;
            }
        }
        (parents, ends)
    }

    /// Stacks the step that ends in `action`, a move to a column. The caller knows that the cells
    /// suffice to uncover its run, and to uncover its parent. This checks for both at once.
    #[inline(always)]
    fn build(&mut self, node: &Node, depth: usize, action: Action) {
        let rules = self.root.rules();
        let parent = CardSet::of_index(rules.build().landing_index(action));
        let buried_parent = (parent - node.bits.exposed).first();
        let mut child = *buried_parent.map_or(node, |parent| &self.uncovered[parent.index()]);
        // Uncovering the parent may have parked the card itself, and then it moves from its cell.
        let run = match self.moves_one_card() {
            true => CardSet::of(action.card),
            false => child.bits.run_on(rules.build(), action.card),
        };
        let end = run.first().expect("a run has a card");
        if !(child.bits.exposed | child.bits.in_cell).contains(end) {
            let cover = self.uncovered[end.index()].bits.in_cell - node.bits.in_cell;
            if cover.len() > child.bits.free_cells(rules) || !(cover & parent).is_empty() {
                return;
            }
            if buried_parent.is_none() {
                child = self.uncovered[end.index()];
            }
            while let Some(card) = (cover & child.bits.exposed).first() {
                if !self.detour(&mut child, park(card)) {
                    return;
                }
            }
        }
        let parked = child.bits.in_cell;
        if run.len() <= child.bits.capacity(rules, parent.is_empty())
            && self.detour(&mut child, action)
        {
            self.push(child, depth, parked, Some(action));
        }
    }

    #[inline(always)]
    fn slack(&self, node: &Node) -> i32 {
        self.limit as i32 - (node.detours + node.runs.detours()) as i32
    }

    #[inline]
    fn moves_one_card(&self) -> bool {
        self.root.rules().supermoves() == Supermoves::Off
    }

    /// The cards that can make a detour within the limit: any card while there is slack, and
    /// otherwise only those whose detour may break a cycle.
    #[inline(always)]
    fn affordable(&self, node: &Node) -> CardSet {
        node.runs.worth_moving() | CardSet::ALL.when(self.slack(node) > 0)
    }

    /// Makes a detour, and says whether `node` is still within the limit. If it is not, it must be
    /// dropped: each further detour lowers the bound by one at most, and so wins no slack back.
    #[inline(always)]
    fn detour(&mut self, node: &mut Node, action: Action) -> bool {
        if !self.affordable(node).contains(action.card) {
            return false;
        }
        node.detours += 1;
        self.bound.play(&mut node.bits, &mut node.runs, action);
        self.slack(node) >= 0
    }

    /// The cards that can go home, and that either autoplay takes or no win needs on the table.
    #[inline]
    fn forced(&self, bits: &Bitboards) -> CardSet {
        bits.ready()
            & (bits.needless(self.root.rules().build())
                | CardSet::ALL.when(self.autoplay == Autoplay::All))
    }

    /// The cards to send home without a choice.
    ///
    /// A card that can go home is worth keeping only as a parent. That uses up one detour of slack
    /// if it must leave a cell, and another to move a child onto it, unless that move breaks a
    /// cycle. So a card is due if it is forced, or if the slack is less than that cost.
    #[inline(always)]
    fn due(&self, node: &Node) -> CardSet {
        let (ready, children) = (node.bits.ready(), node.runs.worth_moving());
        if ready.is_empty() {
            return ready;
        }
        let idle = ready - self.root.rules().build().parents_of(children);
        let (in_cell, slack) = (ready & node.bits.in_cell, self.slack(node));
        self.forced(&node.bits)
            | (idle | in_cell).when(slack == 0)
            | (idle & in_cell).when(slack == 1)
    }

    #[inline(always)]
    fn push_home(&mut self, mut node: Node, depth: usize, card: Card) {
        let parked = node.bits.in_cell;
        self.bound.play(&mut node.bits, &mut node.runs, Action::home(card));
        self.push(node, depth, parked, Some(Action::home(card)));
    }

    #[inline(always)]
    fn push(&mut self, mut node: Node, depth: usize, parked: CardSet, action: Option<Action>) {
        while let Some(card) = self.due(&node).first() {
            self.bound.play(&mut node.bits, &mut node.runs, Action::home(card));
        }
        self.visits.prefetch(node.bits.key());
        self.stack.push(Step { parked, action, node, depth });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashSet, VecDeque};

    use super::*;
    use crate::Rules;
    use crate::game::spell_out;
    use crate::support::random::{Purpose, Random};

    /// The fewest detours that win, by breadth-first search over every action.
    fn plain_search(start: Position, autoplay: Autoplay) -> Option<u32> {
        let (mut seen, mut queue) = (HashSet::new(), VecDeque::from([(start, 0)]));
        while let Some((position, detours)) = queue.pop_front() {
            if position.is_won() {
                return Some(detours);
            } else if !seen.insert(position.identity()) {
                continue;
            }
            for action in position.legal_actions().iter() {
                let mut child = position;
                child.step(action, autoplay);
                match action.target {
                    Target::Foundation => queue.push_front((child, detours)),
                    _ => queue.push_back((child, detours + 1)),
                }
            }
        }
        None
    }

    /// The solver's beams win most small games in the fewest moves, and would hide a faulty round.
    #[test]
    fn the_first_round_that_wins_has_the_detours_of_a_plain_search() {
        let mut random = Random::new(0, Purpose::Actions);
        let (mut won, mut beyond_the_bound) = (0, 0);
        for seed in 0..672_usize {
            let sizes =
                [(0, 5, 6), (0, 6, 8), (1, 4, 5), (1, 4, 7), (1, 5, 6), (2, 4, 5), (3, 4, 4)];
            let (cells, columns, ranks) = sizes[seed % 7];
            let autoplay = [Autoplay::Off, Autoplay::Safe, Autoplay::All][seed % 3];
            let ranks = if autoplay == Autoplay::Off { ranks.min(5) - cells / 2 } else { ranks };
            let rules =
                Rules::new(cells, columns, ranks).unwrap().mix(seed.saturating_sub(240) / 3);
            let mut start = Position::from_seed(rules, seed as u64);
            for _ in 0..random.below(8) {
                let actions = start.legal_actions();
                let action = actions.nth(random.below(actions.len().max(1).into()) as u32);
                action.into_iter().for_each(|action| start.apply(action));
            }
            start.collect(autoplay);
            let Some(fewest) = plain_search(start, autoplay) else { continue };
            // So little memory makes the tables start afresh again and again.
            let memory = if seed % 2 == 0 && seed < 240 { 1 << 12 } else { 1 << 30 };
            let mut search = Shortest::new(start, autoplay, memory);
            (won, beyond_the_bound) =
                (won + 1, beyond_the_bound + u32::from(search.limit < fewest));
            while search.limit < fewest {
                assert_eq!(search.round(u64::MAX, &mut || false).0, Status::Unsolvable);
            }
            let (status, actions) = search.round(u64::MAX, &mut || false);
            assert_eq!(
                (status, search.limit),
                (Status::Solved, fewest),
                "{rules:?} {autoplay:?}\n{start}"
            );
            let (moves, end) = spell_out(&start, &actions, autoplay).unwrap();
            assert!(end.is_won() && moves.len() as u32 == start.bits().cards_left() + fewest);
        }
        assert!(won > 200 && beyond_the_bound > 80, "{won} {beyond_the_bound}");
    }
}
