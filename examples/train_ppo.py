"""Masked PPO from scratch on the native vector env: no demonstrations and no search.

    python examples/train_ppo.py --seed 1                   # five minutes
    python examples/train_ppo.py --seed 1 --steps 5000000   # the same result every time

It trains with three cells, where more decisions matter, which also teaches the standard game.
Another `--game` is trained on as it is.
It writes the network and a learning curve under `--out`, then plays the test seeds.
"""

import argparse
import csv
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure
from rich.progress import Progress
from torch import Tensor

import freecell as fc
from freecell.torch import CardNetwork, as_policy

ENVS, HORIZON = 512, 16
DISCOUNT, GAE_LAMBDA, CLIP = 0.997, 0.75, 0.2
LEARNING_RATE, ENTROPY_WEIGHT, VALUE_WEIGHT = 0.01, 0.02, 0.5


class Optimizer:
    """Muon, which orthogonalises each update, for the hidden matrices, and Adam for the rest.

    `torch.optim.Muon` works in bfloat16, which most processors lack.
    """

    def __init__(self, network: CardNetwork) -> None:
        self.network = network
        hidden = [p for p in network.parameters() if p.ndim == 2 and len(p) > 6]
        self.momenta = {matrix: torch.zeros_like(matrix) for matrix in hidden}
        others = [p for p in network.parameters() if p not in self.momenta]
        self.adam = torch.optim.Adam(others, fused=True)

    def step(self, loss: Tensor, rate: float) -> None:
        self.network.zero_grad()
        torch.autograd.backward(loss)
        self.adam.param_groups[0]["lr"] = rate / 5
        self.adam.step()
        for matrix, momentum in self.momenta.items():
            if matrix.grad is None:
                continue
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
            update /= update.norm() + 1e-12
            for _ in range(4):  # Newton-Schulz steps, with the coefficients of Muon.
                gram = update @ update.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, polynomial, update, beta=3.4445)
            matrix.data.add_(update, alpha=-rate)


def sample(logits: Tensor) -> Tensor:
    """An action for each row, from the softmax. `torch.multinomial` takes ten times as long."""
    cumulative = logits.softmax(1).cumsum(1)
    draws = (1 - torch.rand_like(cumulative[:, :1])) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, draws)[:, 0]


class Point(NamedTuple):
    """A point of the learning curve."""

    seconds: float
    steps: int
    win_rate: float
    """Of the last 1,000 training games."""


class Trainer:
    """PPO on a batch of `games` environments, shared out equally among `rules`."""

    def __init__(
        self,
        network: CardNetwork,
        rules: Sequence[fc.Rules],
        rng: np.random.Generator,
        games: int | None = None,
        rate: float = LEARNING_RATE,
        threads: int = 1,
    ) -> None:
        self.network, self.optimizer, self.rng, self.rate = network, Optimizer(network), rng, rate
        self.device = next(network.parameters()).device
        self.envs = [
            fc.FreeCellVectorEnv(
                (games or ENVS) // len(rules),
                rules=its_rules,
                observation="reach",
                loss_penalty=2.0,
                autoreset_mode="SAME_STEP",
                threads=threads,
            )
            for its_rules in rules
        ]
        self.obs = [env.reset(seed=int(rng.integers(2**32, 2**62)))[0] for env in self.envs]
        self.steps, self.env_seconds, self.done = 0, 0.0, 0.0
        self.wins: list[bool] = []

    def joined(self, arrays: Sequence[Any]) -> Tensor:
        return torch.cat([torch.as_tensor(array, device=self.device) for array in arrays])

    def observe(self) -> tuple[Any, Tensor]:
        """The network's inputs, which are built once for both acting and learning."""
        masks = self.joined([env.action_masks() for env in self.envs])
        return self.network.input_rows(self.joined(self.obs), masks), masks

    def step(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Gives the rewards, and whether each game goes on."""
        parts, start = np.split(actions.cpu().numpy(), len(self.envs)), time.perf_counter()
        results = [env.step(part) for env, part in zip(self.envs, parts, strict=True)]
        self.env_seconds += time.perf_counter() - start
        self.steps += len(actions)
        observations, *arrays, _ = zip(*results, strict=True)
        self.obs = list(observations)
        rewards, terminated, truncated = map(np.concatenate, arrays)
        # A game that runs out of steps is not won, so truncation ends the return too.
        ended = terminated | truncated
        # Only a win pays more than 1.
        self.wins = (self.wins + (rewards[ended] > 1).tolist())[-1000:]
        # Apple's GPUs have no float64.
        return self.joined([rewards.astype(np.float32)]), self.joined([~ended])

    def iterate(self, pace: float) -> None:
        """Play `HORIZON` steps and learn from them.

        `pace`, from 1 down to 0, scales the learning rate and the entropy bonus.
        """
        trail, batches = [], []
        with torch.no_grad():
            for _ in range(HORIZON):
                seen = self.observe()
                logits, values = self.network(*seen)
                actions = sample(logits)
                old = logits.log_softmax(1).gather(1, actions[:, None])[:, 0]
                trail.append((seen, actions, old, values, *self.step(actions)))

            returns = next_values = self.network(*self.observe())[1]
            for seen, actions, old, values, rewards, goes_on in reversed(trail):
                returns = rewards + DISCOUNT * goes_on * next_values.lerp(returns, GAE_LAMBDA)
                batches.append((seen, actions, old, returns - values, returns))
                next_values = values

        # Steps are cheap, so each is learnt from once. A minibatch is one step of every env.
        for index in self.rng.permutation(HORIZON):
            seen, actions, old, advantages, returns = batches[index]
            logits, values = self.network(*seen)
            log_probs = logits.log_softmax(1).clamp(min=-30)
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
            ratio = (log_probs.gather(1, actions[:, None])[:, 0] - old).exp()
            gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            entropy = -(log_probs.exp() * log_probs).sum() / len(actions)
            value_loss = (values - returns).square().mean()
            loss = VALUE_WEIGHT * value_loss - gain.mean() - ENTROPY_WEIGHT * pace * entropy
            self.optimizer.step(loss, self.rate * pace)

    def run(self, steps: int | None, minutes: float) -> Iterator[Point]:
        """Trains for `steps`, or else for `minutes`, and pauses after each rollout."""
        start = time.perf_counter()
        while self.done < 1:
            self.iterate(pace=1 - self.done)
            seconds = time.perf_counter() - start
            self.done = self.steps / steps if steps else seconds / (60 * minutes)
            yield Point(round(seconds, 2), self.steps, sum(self.wins) / max(len(self.wins), 1))


def smaller(game: fc.Rules, cells: int, columns: int = 0, ranks: int = 0) -> fc.Rules:
    """The same game with this many fewer cells, columns and ranks."""
    return fc.Rules(
        game.cells - cells,
        game.columns - columns,
        game.ranks - ranks,
        build=game.build,
        empty_column=game.empty_column,
        supermoves=game.supermoves,
        filled_cells=min(game.filled_cells, game.cells - cells),
    )


def save_curve(curve: list[Point], folder: Path) -> None:
    with (folder / "curve.csv").open("w", newline="") as file:
        csv.writer(file).writerows([Point._fields, *curve])
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.plot([point.seconds for point in curve], [100 * point.win_rate for point in curve])
    axes.set(xlabel="seconds", ylabel="last 1,000 training games won (%)", ylim=(0, 100))
    figure.savefig(folder / "curve.png")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, default=5.0)
    budget.add_argument(
        "--steps", type=int, help="train for this many steps, however long it takes"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--game", choices=fc.GAMES, default="freecell")
    parser.add_argument("--cells", type=int, help="in training; the test has the game's own")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--envs", type=int, default=ENVS, help="16384 suit a GPU")
    parser.add_argument("--env-threads", type=int, default=1)
    parser.add_argument("--test-deals", type=int, default=10_000, help="0 for no evaluation")
    parser.add_argument("--out", type=Path, help="by default runs/ppo-GAME-SEED")
    args = parser.parse_args()
    if args.minutes <= 0 or (args.steps is not None and args.steps <= 0):
        parser.error("--minutes and --steps must be positive")
    folder = args.out or Path(f"runs/ppo-{args.game}-{args.seed}")
    folder.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    game = fc.GAMES[args.game]
    if args.cells is None:
        args.cells = 3 if args.game == "freecell" else game.cells
    network = CardNetwork(rules=game).to(args.device)
    rules, rng = [smaller(game, game.cells - args.cells)], np.random.default_rng(args.seed)
    trainer = Trainer(network, rules, rng, args.envs, threads=args.env_threads)

    curve = []
    with Progress() as progress:
        bar = progress.add_task("Training", total=1)
        for point in trainer.run(args.steps, args.minutes):
            curve.append(point)
            text = f"{point.steps:,} steps, {point.win_rate:.0%} won"
            progress.update(bar, completed=trainer.done, description=text)
    speed, share = point.steps / point.seconds, trainer.env_seconds / point.seconds
    print(f"{speed:,.0f} steps a second, with {share:.0%} of the time in the environments")

    network.save(folder / "agent.npz")
    save_curve(curve, folder)
    print(f"Saved agent.npz, curve.csv and curve.png in {folder}")
    if args.test_deals:
        seeds, name = fc.TEST_SEEDS[: args.test_deals], f"PPO, seed {args.seed}"
        print(fc.evaluate(as_policy(network), seeds=seeds, rules=game, name=name))


if __name__ == "__main__":
    main()
