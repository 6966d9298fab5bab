//! Best-first search over macro moves, each of which takes a column apart. It wins a standard deal
//! in about 17 expansions. It leaves out many moves, so it proves nothing.
//!
//! A column is taken apart by the [first step that applies](Layout::next_step), again and again. Wherever
//! that has achieved something, the position is a child, and the work goes on. With two free cells,
//!
//! ```text
//! .. 8D 3S KH     KH and 3S go to cells, and 8D onto 9C. That is a child. So is each later
//! .. 9C           position in which a card has gone home or a run has found a parent.
//! ```

mod node;
mod queue;
mod score;

use self::node::{CELLS, Layout, Node, highest, lowest};
use self::queue::Queue;
pub(crate) use self::score::Weights;
use crate::Target::{EmptyColumn, Foundation, HighParent, LowParent};
use crate::game::position::{Key, KeyMap};
use crate::search::frontier::path_to;
use crate::support::cpu::accelerated;
use crate::{Action, Autoplay, CardSet, Position, Status};

/// A search gives up at this many nodes. It thus takes a few milliseconds at most, and need not
/// watch for a timeout. Starting again with other weights does better than going on. Each node is
/// queued twice at most, so the queue can count in 16 bits.
const MOST_NODES: usize = 1 << 14;

/// A set of columns, among which may be [`CELLS`].
type Columns = u16;
/// The columns left to a node that has not been expanded yet.
const UNTOUCHED: Columns = Columns::MAX;

/// Runs searches one after another, reusing its tables.
#[derive(Default)]
pub(crate) struct MacroSearch {
    layout: Layout,
    nodes: Vec<Node>,
    /// For each node, its score and the columns that it has yet to take apart.
    tasks: Vec<(i32, Columns)>,
    queue: Queue,
    /// The families that have been expanded, and how many of those each stage has.
    seen: KeyMap<u32>,
    is_hasty: bool,
    /// The lowest score among the children of the expansion under way.
    best: i32,
    /// The expansions of the last search.
    pub expansions: u64,
}

impl MacroSearch {
    /// Looks for the moves of a win, which may have loops, and some of the moves of `autoplay`.
    /// It is "stuck" if it has run out of nodes to expand.
    ///
    /// A hasty search leaves out the children that a sibling nearly always improves on. That is
    /// quicker where there are many ways to win, and misses more wins where there are few.
    pub fn run(
        &mut self,
        root: &Position,
        autoplay: Autoplay,
        weights: &Weights,
        is_hasty: bool,
        (max_expansions, max_bytes): (u64, usize),
    ) -> (Status, Vec<Action>) {
        // The other tables, and spare capacity, take no more than thrice the bytes of the nodes.
        let most_nodes = (max_bytes / (4 * size_of::<Node>())).clamp(1, MOST_NODES);
        (self.is_hasty, self.expansions) = (is_hasty, 0);
        self.nodes.clear();
        self.tasks.clear();
        self.queue.clear();
        self.seen.clear();
        accelerated(
            #[inline(always)]
            || {
                let root = self.layout.start(root, autoplay, weights);
                self.add(&root);
                while let Some(index) = self.queue.pop() {
                    let Node { buried, last_move, .. } = self.nodes[index];
                    if buried.is_empty() {
                        return (Status::Solved, path_to(&self.layout.log, last_move));
                    } else if self.expansions == max_expansions || self.nodes.len() > most_nodes {
                        return (Status::Unknown, Vec::new());
                    } else if self.tasks[index].1 != UNTOUCHED || self.admit(index) {
                        self.expansions += 1;
                        self.expand(index);
                    }
                }
                (Status::Stuck, Vec::new())
            },
        )
    }

    /// A measure of the last search's time that never varies: its children and its moves.
    #[cfg(feature = "python")]
    pub fn work(&self) -> usize {
        2 * self.nodes.len() + self.layout.log.len()
    }

    /// Says whether a node is the first of its family, and if so, charges its children for the step.
    ///
    /// A family is the positions that differ only in which of two parents a card lies on. A stage is
    /// those with the same cards home and buried: the more of one are tried, the more each costs.
    #[inline(always)]
    fn admit(&mut self, index: usize) -> bool {
        let (node, weights) = (&mut self.nodes[index], &self.layout.weights);
        let is_new = self.seen.insert(node.bits.outline().key());
        if is_new {
            let (lookalikes, _) = self.seen.entry(Key([node.bits.home, node.buried, CardSet::ALL]));
            *lookalikes += 1;
            node.running_score +=
                weights.step_cost + weights.lookalikes * lookalikes.ilog2() as i32;
        }
        is_new
    }

    /// Takes apart the node's columns, the likeliest first. The first expansion of a node ends
    /// once a child is good enough, and the node then waits in the queue with the other columns.
    #[inline(always)]
    fn expand(&mut self, index: usize) {
        let (score, left) = self.tasks[index];
        let enough =
            if left == UNTOUCHED { score + self.layout.weights.tolerance } else { i32::MIN };
        let groups = self.columns_by_promise(&self.nodes[index]).map(|group| group & left);
        let mut left = groups.iter().fold(0, |all, group| all | group);
        let mut order =
            groups.iter().rfold(0, |order, &group| order << Columns::BITS | u64::from(group));
        self.best = i32::MAX;
        while order != 0 && self.best >= enough {
            let (node, column) =
                (self.nodes[index], (order.trailing_zeros() % Columns::BITS) as usize);
            (order, left) = (order & (order - 1), left ^ 1 << column);
            if column == CELLS { self.leave_cells(&node) } else { self.take_apart(node, column) }
        }
        if left != 0 {
            self.tasks[index].1 = left;
            self.queue.push(score + self.layout.weights.resume_cost, index);
        }
    }

    /// The columns that have a step to take, in four groups. A column is the likelier if its run
    /// needs no room to go, and next if the card under the run is of use at once.
    #[inline(always)]
    fn columns_by_promise(&self, node: &Node) -> [Columns; 4] {
        let (bits, rules) = (&node.bits, self.layout.rules);
        let fitting = rules.build().children_of(bits.exposed);
        let free_to_go = (fitting & node.heads()) | bits.ready();
        let of_use = fitting | bits.wanted() | rules.build().parents_of(bits.in_cell);
        let has_room = bits.free_cells(rules) + bits.empty_columns(rules) > 0;
        let movable = fitting | free_to_go | CardSet::ALL.when(has_room);
        let (mut free, mut useful) = (0, 0);
        let mut all = Columns::from(!bits.in_cell.is_empty()) << CELLS;
        for (column, &run) in node.runs[..CELLS].iter().enumerate() {
            all |= Columns::from(!(run & movable).is_empty()) << column;
            free |= Columns::from(!(run & free_to_go).is_empty()) << column;
            let under = self.layout.places[highest(run).index()].covered_run & node.buried;
            useful |= Columns::from(of_use.contains(lowest(under))) << column;
        }
        [free & useful, free & !useful, !free & useful, !free & !useful].map(|group| group & all)
    }

    /// Takes the steps of one column to the end, and adds the children along the way.
    #[inline(always)]
    fn take_apart(&mut self, mut node: Node, column: usize) {
        let (rules, mut is_child) = (self.layout.rules, false);
        loop {
            let (step, head) = (self.layout.next_step(&node, column), highest(node.runs[column]));
            let builds_run = matches!(step, Some(Action { card, target: LowParent | HighParent }) if card == head);
            // A position is seldom better than the one in which a further run has found a parent.
            if is_child && !(self.is_hasty && builds_run) {
                self.add(&node);
            }
            let Some(step) = step else { return };
            let (home, buried) = (node.bits.home, node.buried);
            self.layout.play_and_collect(&mut node, column, step);
            let (bits, run) = (&node.bits, node.runs[column]);
            let starts_column =
                (step.target == EmptyColumn) & (!self.is_hasty | rules.kings().contains(head));
            // A buried card that has come to light may be the parent that others wait for.
            let children = rules.build().children_of(run & buried & bits.exposed);
            let frees_cell = !(children & bits.in_cell).is_empty();
            is_child =
                builds_run | starts_column | frees_cell | (bits.home != home) | run.is_empty();
            // If another column's run can move there, that is a child too, and usually the better.
            if let Some(card) = (children & node.heads()).first()
                && node.runs[node.column_of(card)].len() <= bits.capacity(rules, false)
            {
                self.add_after(node, self.layout.onto_parent(&node, card));
                is_child &= !self.is_hasty;
            }
        }
    }

    /// Adds a child for each move from a cell to a foundation or an empty column.
    #[inline(always)]
    fn leave_cells(&mut self, node: &Node) {
        let (bits, rules) = (&node.bits, self.layout.rules);
        let starters = rules.starters().when(bits.empty_columns(rules) > 0);
        for (target, cards) in [(Foundation, bits.wanted()), (EmptyColumn, starters)] {
            for card in (cards & bits.in_cell).iter() {
                self.add_after(*node, Action { card, target });
            }
        }
    }

    #[inline(always)]
    fn add_after(&mut self, mut node: Node, action: Action) {
        let column = node.column_of(action.card);
        self.layout.play_and_collect(&mut node, column, action);
        self.add(&node);
    }

    /// Queues `node`, once the cards in cells have moved to any open parents, the highest first.
    #[inline(always)]
    fn add(&mut self, node: &Node) {
        let (index, build) = (self.nodes.len(), self.layout.rules.build());
        self.nodes.push(*node);
        let node = &mut self.nodes[index];
        while let waiting = build.children_of(node.bits.exposed) & node.bits.in_cell
            && !waiting.is_empty()
        {
            let action = self.layout.onto_parent(node, highest(waiting));
            self.layout.play(node, CELLS, action);
        }
        let score = if node.buried.is_empty() { i32::MIN } else { self.layout.score(node) };
        self.best = self.best.min(score);
        self.tasks.push((score, UNTOUCHED));
        self.queue.push(score, index);
    }
}
