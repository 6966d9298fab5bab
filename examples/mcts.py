"""Monte Carlo tree search with the baseline's priors, as a policy that declares what it costs.

Before each move, every game grows its tree by a few simulations. One walks down by the PUCT rule of
AlphaZero, and adds a leaf, whose priors and value come from the network. There is no opponent and
no chance, so a node is worth its best child. The chosen child's tree is kept for the next move.

The leaves of all games go to the network together. `evaluate` does the rest, so with `--out` the
games are recorded, and `freecell audit` checks them.
"""

import argparse
import math
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import freecell as fc

EXPLORATION = 0.3
OPENING = 20
WON, LOST = 10.0, -10.0
NETWORK = fc.Policy("baseline", observation="reach")


@dataclass(eq=False)
class Node:
    cards: NDArray[np.uint8]
    """The position, as its `"cards"` observation."""
    line: frozenset[bytes]
    """The keys of the positions from the deal to here, to which no move may return."""
    priors: dict[int, float]
    value: float
    visits: int = 1
    children: dict[int, "Node"] = field(default_factory=dict)

    def worth(self, action: int) -> float:
        """An action that has not been tried is taken to be as good as this position."""
        return self.children[action].value if action in self.children else self.value

    def select(self) -> int:
        def bound(action: int) -> float:
            visits = self.children[action].visits if action in self.children else 0
            doubt = self.priors[action] * math.sqrt(self.visits) / (1 + visits)
            return self.worth(action) + EXPLORATION * doubt

        return max(self.priors, key=bound)

    @property
    def is_open(self) -> bool:
        return LOST < self.value < WON


def new_nodes(positions: fc.Positions, earlier: list[frozenset[bytes]]) -> list[Node]:
    """A node for each position, which follows the positions in `earlier`."""
    lines = [line | {key} for line, key in zip(earlier, positions.keys().tolist(), strict=True)]
    children, parents, actions = positions.expand()
    keys = zip(children.keys().tolist(), parents.tolist(), strict=True)
    masks = np.zeros((len(positions), 260), bool)
    masks[parents, actions] = [key not in lines[parent] for key, parent in keys]

    shown, has_moves = positions.observe("reach"), masks.any(axis=1)
    shown_masks = np.where(masks.any(axis=1, keepdims=True), masks, np.arange(260) == 0)
    scores = NETWORK.scores(shown, shown_masks)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    priors = odds / odds.sum(axis=1, keepdims=True)
    # The network's value is the reward still to come, so the reward so far is added to it.
    values = NETWORK.value(shown, shown_masks) + 1 - positions.features(["cards_left"])[:, 0] / 52
    values = np.where(positions.won, WON, np.where(has_moves, values, LOST))
    return [
        Node(cards, line, {action: row[action] for action in np.flatnonzero(mask).tolist()}, value)
        for cards, line, mask, row, value in zip(
            positions.observe("cards"), lines, masks, priors.tolist(), values.tolist(), strict=True
        )
    ]


def simulate(roots: list[Node], rules: fc.Rules) -> None:
    """Adds one leaf to each tree, and backs its value up."""
    paths, actions = [], []
    for root in roots:
        path = [root]
        while (action := path[-1].select()) in path[-1].children:
            path.append(path[-1].children[action])
        paths.append(path)
        actions.append(action)
    parents = fc.Positions(cards=np.stack([path[-1].cards for path in paths]), rules=rules)
    leaves = new_nodes(parents.play(actions), [path[-1].line for path in paths])
    for path, action, leaf in zip(paths, actions, leaves, strict=True):
        path[-1].children[action] = leaf
        for node in reversed(path):
            node.visits += 1
            # A dead end is never tried again.
            node.priors = {a: prior for a, prior in node.priors.items() if node.worth(a) > LOST}
            tried = [node.children[a].value for a in node.priors if a in node.children]
            node.value = max(tried, default=node.value if node.priors else LOST)


def search(simulations: int, _: Any, masks: NDArray[np.bool_], context: Any) -> list[int]:
    """The policy's function. Its state is the root of each game's tree."""
    positions, roots = context.positions, context.state
    if roots is None:
        roots = new_nodes(positions, [frozenset()] * len(masks))
    for simulation in range(simulations):
        # A game is decided in its opening. After that, one leaf a move keeps the tree going.
        grows = (context.steps < OPENING) | (simulation == 0)
        grows &= [root.is_open for root in roots]
        context.add_nodes(grows.astype(int))
        if grows.any():
            simulate(list(compress(roots, grows)), positions[0].rules)
    actions = [max(root.children, key=root.worth) for root in roots]
    context.state = np.array([root.children[a] for root, a in zip(roots, actions, strict=True)])
    return actions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=fc.SUITES, default="two-cells")
    parser.add_argument("--deals", type=int, default=100, help="the first so many of the suite")
    parser.add_argument("--simulations", type=int, default=40, help="for each opening move")
    parser.add_argument("--max-nodes", type=int, default=1000)
    parser.add_argument("--out", type=Path, help="a folder for the games")
    args = parser.parse_args()

    suite = fc.SUITES[args.suite]
    deals: dict[str, Any] = {"seeds": suite["seeds"][: args.deals], "rules": suite["rules"]}
    agent = fc.Policy(partial(search, args.simulations), observation="cards", context=True)
    report = fc.evaluate(
        agent, **deals, max_nodes=args.max_nodes, record=True, out=args.out, name="mcts"
    )
    print(fc.evaluate(NETWORK, **deals), report, sep="\n\n")


if __name__ == "__main__":
    main()
