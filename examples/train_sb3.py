"""Stable-Baselines3's MaskablePPO on the native VecEnv, with one small MLP shared by all cards.

python examples/train_sb3.py
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env import VecMonitor
from torch import Tensor, nn

import freecell as fc
from freecell.sb3 import FreeCellVecEnv

WIDTH = 48
CAN_MOVE = [fc.CARD_FEATURES.index(name) for name in ("in_cell", "exposed", "movable")]


class SharedByCards(nn.Module):
    """Takes the place of SB3's `mlp_extractor`. Its policy output is already the 260 logits."""

    latent_dim_pi, latent_dim_vf = 260, WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(len(fc.CARD_FEATURES), WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        self.logits = nn.Linear(WIDTH, 5)

    def forward(self, flattened: Tensor) -> tuple[Tensor, Tensor]:
        size = len(flattened)
        cards = flattened.view(size, 52, -1)
        position, card = cards[..., CAN_MOVE].any(-1).nonzero(as_tuple=True)
        features = cards[position, card]
        # Small counts matter most, so stretch them.
        rows = self.embed(2.4 * features / (features + 0.2) - 0.7)
        logits = rows.new_zeros(size, 5, 52)  # An action is 52 * target + card.
        logits[position, :, card] = self.logits(rows)
        return logits.flatten(1), rows.new_zeros(size, WIDTH).index_add(0, position, rows) / 8

    def forward_actor(self, flattened: Tensor) -> Tensor:
        return self.forward(flattened)[0]

    def forward_critic(self, flattened: Tensor) -> Tensor:
        return self.forward(flattened)[1]


class CardPolicy(MaskableActorCriticPolicy):
    """SB3's masked actor-critic around `SharedByCards`."""

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = SharedByCards()  # type: ignore[assignment]

    def _build(self, lr_schedule: Schedule) -> None:
        self.ortho_init = False
        super()._build(lr_schedule)
        self.action_net = nn.Identity()
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5)


def as_policy(model: MaskablePPO) -> fc.Policy:
    """The model's most likely action, for `fc.evaluate`."""

    def act(observations: NDArray[Any], masks: NDArray[np.bool_]) -> NDArray[Any]:
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    return fc.Policy(act, mask_repeats=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--test-deals", type=int, default=1000)
    parser.add_argument("--out", type=Path, default=Path("runs/sb3.zip"))
    args = parser.parse_args()

    torch.set_num_threads(args.threads)
    envs = VecMonitor(FreeCellVecEnv(256, mask_repeats=True, loss_penalty=1.0, threads=1))
    model = MaskablePPO(
        CardPolicy,
        envs,
        n_steps=16,
        batch_size=256,
        n_epochs=1,
        learning_rate=lambda left: 5e-3 * left,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=args.seed,
        device="cpu",
        verbose=1,
    )
    # SB3 gives row i the seed `seed + i`, so runs with nearby seeds would share their deals.
    envs.seed(int(np.random.default_rng(np.random.SeedSequence(args.seed)).integers(2**32, 2**62)))
    model.learn(args.steps, log_interval=10)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    model.save(args.out)

    seeds = fc.TEST_SEEDS[: args.test_deals]
    for name, policy in (("random", fc.Policy("random")), ("MaskablePPO", as_policy(model))):
        print(f"{name}: {fc.evaluate(policy, seeds=seeds).win_rate:.1%} won")


if __name__ == "__main__":
    main()
