"""Learn a value network of your own from `Positions.expand`, then use it as a `Heuristic`.

    python examples/train_value.py

This is fitted value iteration on the network's own games. A position is worth the discounted worth
of the chosen child; a win is worth 1, and a dead end 0. Small decks are mixed in, because there
even an untrained network wins, and what it learns carries over to larger ones.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from rich.progress import track
from torch import Tensor, nn

import freecell as fc

GAMES, WIDTH = 64, 32
DISCOUNT, LEARNING_RATE = 0.98, 0.01
MEMORY, BATCH, UPDATES = 8192, 128, 2  # After each step, batches are drawn from the latest samples.
NOISE = 0.1  # Added to the scores when choosing, which explores and breaks cycles.
RESTART = 0.01  # The chance, at each step, that a game is given up.
# Moves that can be taken back differ by less than a network's error, so by its values alone play
# wanders. This price on the work that is left turns it towards progress.
WORK = fc.Heuristic(
    {"cards_left": 0.3, "well_placed": -0.2, "free_cells": -0.1, "empty_columns": -0.3}
)
HOME = fc.REACH_FEATURES.index("home")


def observe(positions: fc.Positions) -> Tensor:
    return torch.from_numpy(positions.observe("reach")).clamp(max=12)


class ValueNetwork(nn.Module):
    """One layer shared by the cards in play, their sum, and a small MLP. It gives log-odds."""

    def __init__(self) -> None:
        super().__init__()
        self.typical = observe(fc.Positions(seeds=range(2**32, 2**32 + 100))).float().mean((0, 1))
        self.card = nn.Linear(len(fc.REACH_FEATURES), WIDTH)
        self.head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, obs: Tensor) -> Tensor:
        sums = [
            (1.0 - some[:, None, :, HOME]) @ self.card((some - self.typical).mul_(0.25)).relu_()
            for some in torch.split(obs, BATCH)  # These stay in the processor's cache.
        ]
        log_odds: Tensor = self.head(torch.cat(sums) / 16)
        return log_odds.flatten()

    @torch.no_grad()
    def log_odds(self, positions: fc.Positions) -> NDArray[np.float32]:
        estimates = self(observe(positions)).numpy()
        return np.where(positions.won, 20, np.where(positions.stuck, -20, estimates))

    def scores(self, positions: fc.Positions) -> NDArray[np.float32]:
        """Lower is better, as for any `Heuristic`."""
        return WORK(positions) - self.log_odds(positions)


def deal(game: fc.Rules, count: int, rng: np.random.Generator) -> fc.Positions:
    """New games, each with a deck of its own size, and with a cell less so that some are lost."""
    games = [
        fc.Positions(
            seeds=rng.integers(2**32, 2**63, 1),
            rules=fc.Rules(
                cells=game.cells - 1,
                columns=game.columns - 6 + ranks // 2,
                ranks=ranks,
                build=game.build,
                empty_column=game.empty_column,
                supermoves=game.supermoves,
                filled_cells=min(game.filled_cells, game.cells - 1),
            ),
        )
        for ranks in rng.integers(4, 17, count).clip(max=13)
    ]
    return fc.Positions.concat(games)


def train(network: ValueNetwork, game: fc.Rules, steps: int, rng: np.random.Generator) -> None:
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    positions = deal(game, GAMES, rng)
    seen, targets = observe(positions).repeat(MEMORY // GAMES, 1, 1), torch.zeros(MEMORY)
    for step in track(range(0, steps, GAMES), "Training"):
        children, parents, _ = positions.expand()
        log_odds = network.log_odds(children)
        ranked = np.lexsort((rng.normal(WORK(children) - log_odds, NOISE), parents))
        chosen = ranked[np.unique(parents[ranked], return_index=True)[1]]

        worth = torch.tensor(positions.won).float()
        worth[parents[chosen]] = DISCOUNT * torch.from_numpy(log_odds[chosen]).sigmoid()
        newest = slice(step % MEMORY, step % MEMORY + GAMES)
        seen[newest], targets[newest] = observe(positions), worth

        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
        for batch in torch.randint(min(step + GAMES, MEMORY), (UPDATES, BATCH)):
            optimizer.zero_grad()
            estimates = network(seen[batch])
            loss = nn.functional.binary_cross_entropy_with_logits(estimates, targets[batch])
            torch.autograd.backward(loss)
            optimizer.step()

        # Each game goes on to its chosen child. New deals take the place of those that end.
        positions = children[chosen[rng.random(len(chosen)) > RESTART]]
        if len(positions) < GAMES:
            positions = fc.Positions.concat([positions, deal(game, GAMES - len(positions), rng)])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--game", choices=fc.GAMES, default="freecell")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--test-deals", type=int, default=500)
    parser.add_argument("--out", type=Path, help="by default runs/value-GAME-SEED.pt")
    args = parser.parse_args()

    file = args.out or Path(f"runs/value-{args.game}-{args.seed}.pt")
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    network = ValueNetwork()
    train(network, fc.GAMES[args.game], args.steps, np.random.default_rng(args.seed))
    torch.save(network.state_dict(), file)

    seeds = fc.TEST_SEEDS[: args.test_deals]
    agents = {"work": WORK, "tuned": fc.Heuristic("tuned"), "network": fc.Heuristic(network.scores)}
    for name, agent in agents.items():
        report = fc.evaluate(agent, seeds=seeds, rules=args.game, search="greedy")
        print(f"{name}: {report.win_rate:.1%} won by greedy play")


if __name__ == "__main__":
    main()
