"""Masked PPO from scratch on the native vector env: no demonstrations and no search.

    python examples/train_ppo.py --seed 1                   # five minutes
    python examples/train_ppo.py --seed 1 --steps 5000000   # the same result every time

It writes a checkpoint and a learning curve under `--out`, then plays the test seeds.
"""

import argparse
import csv
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray
from rich.progress import Progress
from torch import Tensor, nn

import freecell as fc

ENVS, HORIZON = 512, 32
DISCOUNT, GAE_LAMBDA, CLIP = 0.997, 0.75, 0.2
LEARNING_RATE, ENTROPY_WEIGHT, VALUE_WEIGHT = 3e-3, 0.02, 0.5
WIDTH = 64
DEPTH = 2  # The cards beneath a card that the network sees.
COLUMN, HEIGHT = fc.CARD_FEATURES.index("column"), fc.CARD_FEATURES.index("height")


class Cards(NamedTuple):
    """A batch of positions, as a row for each card that has a legal action: few of the 52 do."""

    inputs: Tensor
    legal: Tensor  # By row and target.
    position: Tensor
    card: Tensor
    size: int


def movable_cards(observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> Cards:
    """Each row has the features of its card and of those beneath it, and its legal targets."""
    size = len(observations)
    by_target = masks.reshape(size, 5, 52)  # An action is 52 * target + card.
    position, card = np.divmod(np.flatnonzero(by_target.any(1)), 52)

    columns = (observations[..., COLUMN] * 10 + 0.5).astype(np.intp)
    heights = (observations[..., HEIGHT] * 20 + 0.5).astype(np.intp)
    layout = np.zeros((size, 11, 21), np.int8)
    layout[np.arange(size)[:, None], columns, heights] = np.arange(52)
    levels = (heights[position, card, None] - np.arange(1 + DEPTH)).clip(0)
    stack = layout[position[:, None], columns[position, card, None], levels]
    stack[:, 0] = card
    features = torch.from_numpy(observations[position[:, None], stack])
    features[..., COLUMN] = 0  # The order of the columns means nothing.
    # Small counts matter most, so stretch them.
    features = features.div_(features + 0.2).mul_(2.4).sub_(0.7)
    features[:, 1:] *= torch.from_numpy(levels[:, 1:, None] > 0)

    legal = torch.from_numpy(by_target[position, :, card])
    inputs = torch.cat([features.flatten(1), legal], dim=1)
    return Cards(inputs, legal, torch.from_numpy(position), torch.from_numpy(card), size)


class Agent(nn.Module):
    """One MLP shared by all cards, with the sum over a position's cards as their context."""

    def __init__(self) -> None:
        super().__init__()
        inputs = (1 + DEPTH) * len(fc.CARD_FEATURES) + 5
        self.embed = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(True), nn.Linear(WIDTH, WIDTH), nn.ReLU(True)
        )
        self.own, self.context = nn.Linear(WIDTH, WIDTH, bias=False), nn.Linear(WIDTH, WIDTH)
        self.policy = nn.Linear(WIDTH, 5)
        self.value = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(True), nn.Linear(WIDTH, 1))
        self.policy.weight.data *= 0.01

    def forward(self, cards: Cards) -> tuple[Tensor, Tensor]:
        """Log-probabilities by row and target (0 where illegal), and a value for each position."""
        rows = self.embed(cards.inputs)
        pooled = torch.zeros(cards.size, WIDTH).index_add(0, cards.position, rows) / 8
        rows = self.own(rows).add_(self.context(pooled).index_select(0, cards.position)).relu_()
        # A softmax over each position's legal actions. Bounded logits cannot overflow it.
        logits = self.policy(rows).clamp(-40, 40)
        weights = (logits.exp() * cards.legal).sum(1)
        totals = torch.zeros(cards.size).index_add(0, cards.position, weights)
        log_probs = logits - totals.log().index_select(0, cards.position)[:, None]
        return log_probs * cards.legal, self.value(pooled)[:, 0]


def best(cards: Cards, scores: Tensor) -> tuple[NDArray[np.int64], Tensor]:
    """Each position's legal action with the highest score, and its index in `scores.flatten()`."""
    top, targets = scores.masked_fill(~cards.legal, -torch.inf).max(1)
    by_card = torch.full((cards.size, 52), -torch.inf)
    by_card[cards.position, cards.card] = top
    card = by_card.argmax(1)
    rows = torch.searchsorted(
        52 * cards.position + cards.card, 52 * torch.arange(cards.size) + card
    )
    return (52 * targets[rows] + card).numpy(), 5 * rows + targets[rows]


def as_policy(agent: Agent) -> fc.Policy:
    """The agent's most likely action, for `fc.evaluate`."""

    @torch.no_grad()
    def act(observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        cards = movable_cards(observations, masks)
        return best(cards, agent(cards)[0])[0]

    return fc.Policy(act, mask_repeats=True)


class Trainer:
    """PPO on a batch of environments with these rules."""

    def __init__(self, agent: Agent, rules: fc.Rules, rng: np.random.Generator) -> None:
        self.agent, self.rng = agent, rng
        self.optimizer = torch.optim.Adam(agent.parameters(), eps=1e-6, fused=True)
        self.envs = fc.FreeCellVectorEnv(
            ENVS,
            rules=rules,
            mask_repeats=True,
            loss_penalty=2.0,
            autoreset_mode="SAME_STEP",
            threads=1,
            copy=False,
        )
        observations, _ = self.envs.reset(seed=int(rng.integers(2**32, 2**62)))
        self.cards = movable_cards(observations, self.envs.action_masks())

    def iterate(self, pace: float) -> list[bool]:
        """Play `HORIZON` steps and learn from them. Returns whether each finished game was won.

        `pace`, from 1 down to 0, scales the learning rate and the entropy bonus.
        """
        trail, batches, wins = [], [], []
        with torch.no_grad():
            for _ in range(HORIZON):
                log_probs, values = self.agent(self.cards)
                # The best action after Gumbel noise is a sample from the softmax.
                noise = -torch.rand_like(log_probs).clamp_(min=1e-9).log_().neg_().log_()
                actions, chosen = best(self.cards, log_probs + noise)
                observations, rewards, terminated, truncated, info = self.envs.step(actions)
                # A game that runs out of steps is not won, so truncation ends the return too.
                ended = terminated | truncated
                if ended.any():
                    wins += info["final_info"]["is_success"][ended].tolist()
                outcome = torch.from_numpy(rewards).float(), torch.from_numpy(~ended)
                trail.append((self.cards, chosen, log_probs.flatten()[chosen], values, *outcome))
                self.cards = movable_cards(observations, self.envs.action_masks())

            returns = next_values = self.agent(self.cards)[1]
            for cards, chosen, old_log_probs, values, paid, goes_on in reversed(trail):
                returns = paid + DISCOUNT * goes_on * next_values.lerp(returns, GAE_LAMBDA)
                batches.append((cards, chosen, old_log_probs, returns - values, returns))
                next_values = values

        # Steps are cheap, so each is learnt from once. A minibatch is one step of every env.
        self.optimizer.param_groups[0]["lr"] = LEARNING_RATE * pace
        for index in self.rng.permutation(HORIZON):
            cards, chosen, old_log_probs, advantages, returns = batches[index]
            log_probs, values = self.agent(cards)
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
            ratio = (log_probs.flatten()[chosen] - old_log_probs).exp()
            gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            entropy = -(log_probs.exp() * log_probs).sum() / ENVS
            value_loss = (values - returns).square().mean()
            loss = VALUE_WEIGHT * value_loss - gain.mean() - ENTROPY_WEIGHT * pace * entropy
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
        return wins


def save_curve(curve: list[tuple[float, int, float]], folder: Path) -> None:
    with (folder / "curve.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("seconds", "steps", "win_rate"), *curve])
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.plot([row[0] for row in curve], [100 * row[2] for row in curve])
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
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--test-deals", type=int, default=10_000, help="0 for no evaluation")
    parser.add_argument("--out", type=Path, help="by default runs/ppo-SEED")
    args = parser.parse_args()
    if args.minutes <= 0 or (args.steps is not None and args.steps <= 0):
        parser.error("--minutes and --steps must be positive")
    folder = args.out or Path(f"runs/ppo-{args.seed}")
    folder.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    agent = Agent()
    trainer = Trainer(agent, fc.Rules(), np.random.default_rng(np.random.SeedSequence(args.seed)))

    curve, start = [], time.perf_counter()
    recent: list[bool] = []
    steps, done = 0, 0.0
    with Progress() as progress:
        bar = progress.add_task("Training", total=1)
        while done < 1:
            recent = (recent + trainer.iterate(pace=1 - done))[-1000:]
            steps, seconds = steps + ENVS * HORIZON, time.perf_counter() - start
            done = steps / args.steps if args.steps else seconds / (60 * args.minutes)
            win_rate = sum(recent) / max(len(recent), 1)
            curve.append((round(seconds, 2), steps, win_rate))
            progress.update(bar, completed=done, description=f"{steps:,} steps, {win_rate:.0%} won")

    torch.save(agent.state_dict(), folder / "agent.pt")
    save_curve(curve, folder)
    print(f"Saved agent.pt, curve.csv and curve.png in {folder}")
    if args.test_deals:
        seeds = fc.TEST_SEEDS[: args.test_deals]
        print(fc.evaluate(as_policy(agent), seeds=seeds, name=f"PPO, seed {args.seed}"))


if __name__ == "__main__":
    main()
