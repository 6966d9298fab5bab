"""Train the network behind `Policy("baseline")`: imitate the solver, then improve with PPO.

    python examples/train_baseline.py --out runs/baseline

It writes `baseline-v1.npz`, the file that the package ships. Matrix products use bfloat16, which is
quick on processors with AVX-512 BF16 or AMX; elsewhere pass `--float32`.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import freecell as fc

FORMAT_VERSION = 1
VALIDATION_SEEDS = range(5 * 10**8, 5 * 10**8 + 2000)
WIDTH, BLOCKS = 128, 2
DEPTH = 4  # The cards beneath a card that the network sees.
INPUTS = 32 + 13 * (1 + DEPTH) + 5
LOSS_COST, STEP_COST = 4.0, 0.004

FEATURE = {name: index for index, name in enumerate(fc.CARD_FEATURES)}
# Counts are bent by x / (x + KNEE), so that 0, 1 and 2 lie further apart than 10, 11 and 12.
KNEE = np.array(
    [
        2 / 20 if name == "height"
        else 2 / 10 if name in ("free_cells", "empty_columns")
        else 2 / 12 if name.endswith(("covering", "wait", "blockers"))
        else 1000
        for name in fc.CARD_FEATURES
    ],
    np.float32,
)  # fmt: skip
CARDS = np.arange(52)
# The two suits of the other colour, for each card; index 52 stands for no card.
OTHER_COLOUR = np.array([[1, 0, 0, 1], [2, 3, 3, 2]])[:, CARDS % 4] + CARDS // 4 * 4
PARENTS = np.minimum(OTHER_COLOUR + 4, 52)
CHILDREN = np.where(CARDS < 4, 52, OTHER_COLOUR - 4)
NEXT, PREVIOUS = np.minimum(CARDS + 4, 52), np.where(CARDS < 4, 52, CARDS - 4)


class Tokens(NamedTuple):
    """A batch of positions, as a row for each card that can move, is exposed or is in a cell."""

    inputs: Tensor
    legal: Tensor  # By row and target.
    position: Tensor  # Rows of padding belong to one more position.
    places: NDArray[np.int64]  # 52 * position + card, without the padding.
    size: int

    def locate(self, actions: NDArray[np.int64]) -> Tensor:
        """Where each position's action is in the flattened (row, target) table."""
        rows = np.searchsorted(self.places, 52 * np.arange(self.size) + actions % 52)
        return torch.from_numpy(5 * rows + actions // 52)

    def best(self, scores: Tensor) -> NDArray[np.int64]:
        """Each position's legal action with the highest score."""
        top, targets = scores.masked_fill(~self.legal, -torch.inf).max(1)
        by_card = np.full((self.size, 52), -np.inf, np.float32)
        by_card.ravel()[self.places] = top[: len(self.places)].numpy()
        cards = by_card.argmax(1)
        rows = np.searchsorted(self.places, 52 * np.arange(self.size) + cards)
        return np.asarray(52 * targets.numpy()[rows] + cards)


def encode(observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> Tokens:
    """Gives each row its card's features, and a summary of that card and the cards beneath it."""
    size = len(observations)
    legal = masks.reshape(size, 5, 52)

    def feature(name: str) -> NDArray[np.float32]:
        return observations[:, :, FEATURE[name]].T

    height = (feature("height") * 20 + 0.5).astype(np.int32)
    column = (feature("column") * 10 - 0.5).astype(np.int32)
    in_column, in_cell = height > 0, feature("in_cell") > 0
    places = np.flatnonzero(legal.any(1) | ((feature("exposed") > 0) | in_cell).T)
    # Each new shape compiles new bfloat16 kernels, so keep the shapes few.
    padded = np.pad(places, (0, -len(places) % 256))
    position, card = np.divmod(padded, 52)

    slots = ((height + DEPTH) * 10 + column) * size + np.arange(size)
    table = np.full((21 + DEPTH) * 10 * size, 52 * size, np.int32)
    table[slots] = np.where(in_column, 52 * np.arange(size) + CARDS[:, None], 52 * size)
    stacks = table[slots[card, position][:, None] - np.arange(1 + DEPTH) * 10 * size]
    stacks[:, 0] = padded

    as_parent = np.full((53, size), 0.02, np.float32)
    as_parent[:52] = np.where(in_column, 2 / (1 + 12 * feature("covering")), 0.02)
    to_move = as_parent.copy()
    to_move[:52][in_cell] = 2
    wait = feature("wait")
    summary = [
        in_column,
        2 / (1 + 12 * wait),
        2 * wait,
        2 * feature("rank"),
        *map(feature, ("on_parent", "child_in_cell", "blocks_own_suit", "blocks_lower_rank")),
        as_parent[PARENTS].max(0),
        as_parent[PARENTS].min(0),
        to_move[CHILDREN].max(0),
        to_move[NEXT],
        to_move[PREVIOUS],
    ]
    summaries = np.zeros((52 * size + 1, len(summary)), np.float32)
    summaries[:-1].reshape(size, 52, -1)[:] = np.array(summary, np.float32).T

    own = observations.reshape(-1, len(FEATURE)).take(padded, 0)
    own[:, FEATURE["column"]] = 0  # The order of the columns means nothing.
    own = own / (own + KNEE) * (2 + 2 * KNEE) - np.float32(0.7)
    targets = legal[position, :, card]
    targets[len(places) :], position[len(places) :] = False, size
    parts = [own, summaries.take(stacks, 0).reshape(len(padded), -1), targets]
    inputs = torch.from_numpy(np.concatenate(parts, axis=1))
    return Tokens(inputs, torch.from_numpy(targets), torch.from_numpy(position), places, size)


class Network(nn.Module):
    """An MLP shared by all rows. Each block also sees the sum of its position's rows."""

    def __init__(self, bfloat16: bool = False) -> None:
        super().__init__()
        self.dtype = torch.bfloat16 if bfloat16 else torch.float32
        self.first, self.second = nn.Linear(INPUTS, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.own = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(BLOCKS))
        self.pooled = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(BLOCKS))
        self.context = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(BLOCKS))
        self.policy = nn.Linear(WIDTH, 5)
        self.value = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))
        self.policy.weight.data *= 0.01

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """Log-probabilities by row and target (0 where illegal), and a value for each position."""
        position, positions = tokens.position, tokens.size + 1
        with torch.autocast("cpu", enabled=self.dtype is torch.bfloat16):
            rows = self.second(self.first(tokens.inputs).relu_()).relu_()
            for own, pooled, context in zip(self.own, self.pooled, self.context, strict=True):
                total = rows.new_zeros(positions, WIDTH).index_add(0, position, rows) / 8
                shared = context(pooled(total).relu_()).index_select(0, position)
                rows = rows + own(rows).add_(shared).relu_()
            logits, values = self.policy(rows).float(), self.value(total)[:-1, 0].float()
        logits = logits.masked_fill(~tokens.legal, -1e9)
        top = torch.zeros(positions).scatter_reduce(
            0, position, logits.detach().amax(1), "amax", include_self=False
        )
        logits = (logits - top[position, None]).clamp(min=-30)
        sums = torch.zeros(positions).index_add(0, position, logits.exp().sum(1))
        return (logits - sums.index_select(0, position).log()[:, None]) * tokens.legal, values


class Optimizer:
    """Muon, which orthogonalises each update, for the hidden matrices, and Adam for the rest."""

    def __init__(self, network: Network) -> None:
        self.network = network
        hidden = [p for p in network.parameters() if p.ndim == 2 and len(p) == WIDTH]
        self.momenta = {matrix: torch.zeros_like(matrix) for matrix in hidden}
        self.adam = torch.optim.Adam(
            [p for p in network.parameters() if p not in self.momenta], fused=True
        )

    def step(self, loss: Tensor, rate: float) -> None:
        self.network.zero_grad()
        torch.autograd.backward(loss)
        self.adam.param_groups[0]["lr"] = rate / 5
        self.adam.step()
        for matrix, momentum in self.momenta.items():
            assert matrix.grad is not None
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
            update = (update / (update.norm() + 1e-12)).to(self.network.dtype)
            for _ in range(4):  # Newton-Schulz steps, with the coefficients of Muon.
                gram = update @ update.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, polynomial, update, beta=3.4445)
            matrix.data.add_(update, alpha=-rate)


def lessons(rng: np.random.Generator) -> Iterator[tuple[Tokens, NDArray[np.int64], Tensor]]:
    """Endless batches of positions, with the solver's action and the actions left to its win.

    The solver gets three cells and its solutions are replayed with four. The shortest solutions
    leave no room for error, while these keep a cell in hand.
    """
    while True:
        seeds = rng.integers(2**32, 2**63, 2000)
        solutions = fc.solve_many(
            seeds=seeds,
            rules=fc.Rules(cells=3),
            autoplay="safe",
            mode="short",
            beam_width=32,
            max_nodes=4000,
            threads=1,
        )
        plans = [solution.actions for solution in solutions]
        lengths = np.array([len(plan) for plan in plans])
        first_rows, every_action = lengths.cumsum() - lengths, np.concatenate(plans)
        positions, deals = fc.Positions(seeds=seeds), np.arange(len(seeds))
        visited, rows = [], []
        for step in range(lengths.max()):
            playing = np.flatnonzero(step < lengths[deals])
            positions, deals = positions[playing], deals[playing]
            visited.append(positions)
            rows.append(first_rows[deals] + step)
            positions = positions.play(every_action[rows[-1]])
        positions, order = fc.Positions.concat(visited), np.concatenate(rows)
        actions = every_action[order]
        to_go = np.repeat(lengths.cumsum(), lengths)[order] - order
        # Endgames are easy, so most of them are left out.
        kept = rng.permutation(np.flatnonzero((to_go > 20) | (rng.random(len(to_go)) < 0.3)))
        for batch in kept[: len(kept) // 512 * 512].reshape(-1, 512):
            tokens = encode(positions[batch].observe(), positions[batch].action_mask())
            yield tokens, actions[batch], torch.from_numpy(to_go[batch]).float()


def imitate(network: Network, steps: int, rng: np.random.Generator) -> None:
    optimizer, updates = Optimizer(network), steps // 512
    for update, (tokens, actions, to_go) in zip(range(updates), lessons(rng), strict=False):
        log_probs, values = network(tokens)
        surprise = -log_probs.flatten()[tokens.locate(actions)].mean()
        value_loss = (values + 10 * STEP_COST * to_go).square().mean()
        optimizer.step(surprise + value_loss, 0.01 * min(1, 1.5 * (1 - update / updates)))
        if update % 500 == 0:
            print(f"imitation {512 * update:>10,}  loss {surprise.item():.3f}", flush=True)


def reinforce(
    network: Network, steps: int, top_rate: float, rng: np.random.Generator, folder: Path
) -> None:
    """PPO that minimises losses. Half the games have three cells, where there are more of them."""
    rows, horizon, gae_lambda = 512, 16, 0.8
    envs = [
        fc.FreeCellVectorEnv(
            rows,
            rules=fc.Rules(cells=cells),
            mask_repeats=True,
            max_episode_steps=200,
            autoreset_mode="DISABLED",
            threads=1,
            copy=False,
        )
        for cells in (4, 3)
    ]

    def look(parts: list[Any]) -> tuple[Tokens, NDArray[np.bool_]]:
        """The positions, and whether each has room to spare."""
        observations = np.concatenate(parts)
        cells, columns = (
            10 * observations[:, 0, [FEATURE["free_cells"], FEATURE["empty_columns"]]].T
        )
        masks = np.concatenate([env.action_masks() for env in envs])
        return encode(observations, masks), cells + 2 * columns > 5.5

    tokens, roomy = look([env.reset(seed=int(rng.integers(2**32, 2**62)))[0] for env in envs])
    optimizer, rollouts = Optimizer(network), steps // (2 * rows * horizon)
    games, losses = np.zeros((2, 2 * rows))
    for rollout in range(rollouts):
        trail, batches = [], []
        with torch.no_grad():
            for _ in range(horizon):
                log_probs, values = network(tokens)
                gumbel = -torch.rand_like(log_probs).clamp_(min=1e-9).log_().neg_().log_()
                actions = tokens.best(log_probs + gumbel)
                results = [e.step(a) for e, a in zip(envs, actions.reshape(2, rows), strict=True)]
                ended = np.concatenate([result[2] | result[3] for result in results])
                lost = ended & ~np.concatenate([result[4]["is_success"] for result in results])
                rewards = torch.from_numpy(-STEP_COST - LOSS_COST * lost).float()
                # A game with room to spare teaches little, so it is often cut short and paid its
                # value. Cutting wherever the value itself is high would inflate that value.
                cut = ~ended & roomy & (rng.random(2 * rows) < 0.25)
                rewards, ended = torch.where(torch.from_numpy(cut), values, rewards), ended | cut
                games, losses = games + ended, losses + lost
                chosen = tokens.locate(actions)
                old = log_probs.flatten()[chosen]
                trail.append((tokens, chosen, old, values, rewards, torch.from_numpy(~ended)))
                restarts = zip(envs, ended.reshape(2, rows), strict=True)
                tokens, roomy = look(
                    [e.reset(options={"reset_mask": mask})[0] for e, mask in restarts]
                )
            returns = next_values = network(tokens)[1]
            for seen, chosen, old, values, rewards, goes_on in reversed(trail):
                returns = rewards + goes_on * next_values.lerp(returns, gae_lambda)
                batches.append((seen, chosen, old, returns - values, returns))
                next_values = values

        rate = top_rate * min(1 - rollout / rollouts, (rollout + 1) / 10)
        spread = torch.cat([batch[3] for batch in batches]).std() + 1e-6
        for index in rng.permutation(horizon):
            seen, chosen, old, advantages, returns = batches[index]
            log_probs, values = network(seen)
            advantages = (advantages - advantages.mean()) / spread
            ratio = (log_probs.flatten()[chosen] - old).exp()
            gain = torch.minimum(ratio * advantages, ratio.clamp(0.8, 1.2) * advantages).mean()
            entropy = -(log_probs.exp() * log_probs).sum() / seen.size
            value_loss = (values - returns).square().mean()
            # The entropy bonus fades with the learning rate.
            optimizer.step(value_loss - gain - rate / 0.3 * entropy, rate)
        if rollout % 20 == 19:
            four, three = 1 - losses.reshape(2, rows).sum(1) / games.reshape(2, rows).sum(1)
            print(
                f"PPO {2 * rows * horizon * (rollout + 1):>10,}  won {four:.1%}, and {three:.1%} "
                f"with three cells  entropy {entropy.item():.2f}  games {games.sum():,.0f}",
                flush=True,
            )
            games, losses = np.zeros((2, 2 * rows))
            torch.save(
                network.state_dict(), folder / f"ppo-{2 * rows * horizon * (rollout + 1)}.pt"
            )


def as_policy(network: Network) -> fc.Policy:
    """The network's most likely action."""

    @torch.no_grad()
    def act(observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        tokens = encode(observations, masks)
        return tokens.best(network(tokens)[0])

    return fc.Policy(act, mask_repeats=True)


def export(network: Network, path: Path) -> None:
    """Writes the policy's weights, without the value head, for NumPy."""
    weights: dict[str, Any] = {
        name: tensor.numpy().astype(np.float16)
        for name, tensor in network.state_dict().items()
        if not name.startswith("value")
    }
    np.savez(path, format_version=FORMAT_VERSION, features=fc.CARD_FEATURES, **weights)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--imitation-steps", type=int, default=2_500_000)
    parser.add_argument("--ppo-steps", type=int, default=11_000_000)
    parser.add_argument("--ppo-rate", type=float, default=0.003, help="annealed to 0")
    parser.add_argument("--start", type=Path, help="a checkpoint to start from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--float32", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("runs/baseline"))
    args = parser.parse_args()

    args.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    imitation_rng, ppo_rng = map(np.random.default_rng, np.random.SeedSequence(args.seed).spawn(2))
    network = Network(bfloat16=not args.float32)
    if args.start:
        network.load_state_dict(torch.load(args.start))

    def finish(stage: str) -> None:
        torch.save(network.state_dict(), args.out / f"{stage}.pt")
        export(network, args.out / f"baseline-v{FORMAT_VERSION}.npz")
        print(f"After {stage}, at {time.process_time() / 60:.1f} core-minutes:")
        print(fc.evaluate(as_policy(network), seeds=VALIDATION_SEEDS, threads=1), flush=True)

    if args.imitation_steps:
        imitate(network, args.imitation_steps, imitation_rng)
        finish("imitation")
    if args.ppo_steps:
        torch.manual_seed(args.seed)
        reinforce(network, args.ppo_steps, args.ppo_rate, ppo_rng, args.out)
        finish("ppo")


if __name__ == "__main__":
    main()
