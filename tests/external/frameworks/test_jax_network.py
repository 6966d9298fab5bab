"""`freecell.jax.CardNetwork` against PyTorch's, `as_policy`, the example and the page."""

import functools
import pickle
import re
import runpy
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from doc_blocks import ROOT, python_source

import freecell as fc
import freecell.torch
from freecell.jax import CardNetwork, as_policy


def batch(rules=None, rows=64):
    envs = fc.FreeCellVectorEnv(rows, rules=rules, observation="reach")
    envs.reset(seed=0)
    for _ in range(30):
        obs = envs.step(envs.sample_actions())[0]
    return obs, envs.action_masks()


def assert_close(ours, theirs):
    for array, tensor in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(array, tensor.detach(), rtol=1e-4, atol=2e-4)


def test_the_pretrained_network_is_that_of_pytorch_even_where_every_card_has_a_row():
    (network, params), peer = CardNetwork.pretrained(), freecell.torch.CardNetwork.pretrained()
    obs, masks = batch()
    for mask in (masks, np.ones_like(masks)):
        logits, values = network.apply(params, obs.reshape(2, 32, 52, 44), mask.reshape(2, 32, 260))
        assert_close((logits.reshape(64, 260), values.reshape(64)), peer(obs, mask))


def test_fresh_weights_go_to_pytorch_and_have_its_gradient(tmp_path):
    network = CardNetwork(width=8, blocks=2, rules="bakers-game")
    fresh = network.init(jax.random.key(0))
    network.save(fresh, tmp_path / "agent.npz")
    network, params = CardNetwork.pretrained(tmp_path / "agent.npz")
    jax.tree.map(functools.partial(np.testing.assert_allclose, atol=1e-3), params, fresh)
    peer = freecell.torch.CardNetwork.pretrained(tmp_path / "agent.npz", rules="bakers-game")
    obs, mask = batch("bakers-game", rows=4)

    def loss(params):
        logits, values = network.apply(params, obs, mask)
        return jax.nn.logsumexp(logits, 1).sum() + values.sum()

    logits, values = peer(obs, mask)
    (torch.logsumexp(logits, 1).sum() + values.sum()).backward()
    gradients = jax.jit(jax.grad(loss))(params)
    names, tensors = zip(*peer.named_parameters(), strict=True)
    assert_close([gradients[name] for name in names], [tensor.grad for tensor in tensors])


def test_every_product_has_the_highest_precision_also_in_a_gradient():
    network = CardNetwork(width=4)
    gradient = jax.jit(jax.grad(lambda params: network.apply(params, *batch(rows=2))[1].sum()))
    lines = gradient.lower(network.init(jax.random.key(0))).as_text().splitlines()
    products = [line for line in lines if "dot_general" in line]
    assert len(products) >= 10
    assert all("[HIGHEST, HIGHEST]" in line for line in products)


def test_it_exports_for_any_number_of_rows_without_rank_promotion():
    (network, params), rows = CardNetwork.pretrained(), batch(rows=3)
    apply = jax.jit(functools.partial(network.apply, params))
    with jax.numpy_rank_promotion("raise"):
        exported = jax.export.export(apply)(*jax.export.symbolic_args_specs(rows, "rows, ..."))
    assert_close(exported.call(*rows), freecell.torch.CardNetwork.pretrained()(*rows))


def test_bad_arguments_are_named(tmp_path):
    (network, params), (obs, mask) = CardNetwork.pretrained(), batch(rows=2)
    for call, cause in [
        (lambda: CardNetwork(width=0), "width"),
        (lambda: network.apply(params, obs[..., :32], mask), '"reach" observations'),
        (lambda: CardNetwork(blocks=2).apply(params, obs, mask), "params are not those"),
        (lambda: CardNetwork(width=8).save(params, tmp_path / "x.npz"), "params are not those"),
        (lambda: as_policy(network), "takes a function"),
        (lambda: fc.evaluate(network, seeds=[0]), r"freecell\.jax\.as_policy"),
        (lambda: as_policy(lambda obs: obs)(obs, mask), "was given .obs, mask."),
        (lambda: as_policy(network.apply, context=True), "context"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_a_policy_gets_four_sizes_of_batch_and_plays_as_its_function():
    sizes, weights = set(), np.random.default_rng(0).random(260, np.float32)

    def scores(obs, mask):
        return obs[:, np.arange(260) % 52, 1] % 3 + weights

    @jax.jit
    def jitted(obs, mask):
        sizes.add(len(obs))
        return scores(obs, mask), None

    ours, plain = (
        fc.evaluate(make(function, observation="cards"), seeds=range(1100), max_steps=100)
        for make, function in ((as_policy, jitted), (fc.Policy, scores))
    )
    assert ours.table["steps"] == plain.table["steps"]
    assert {16, 64, 256} <= sizes <= {16, 64, 256, 1024}


def test_a_policy_shows_its_weights_as_they_are_now():
    params = {"w": jnp.arange(260.0)}

    def weights_hash(function):
        report = fc.evaluate(as_policy(function), seeds=[0], max_steps=1)
        return report.settings.get("weights_hash")

    def closure(obs, mask):
        return mask * params["w"]

    first, jitted = weights_hash(closure), weights_hash(jax.jit(closure))
    assert first is not None
    assert weights_hash(closure) == first
    params["w"] += 1
    assert weights_hash(closure) != first
    assert weights_hash(jax.jit(lambda obs, mask: mask * params["w"])) != jitted
    assert weights_hash(lambda obs, mask: np.asarray(mask, float)) is None


def test_a_network_for_other_switches_is_refused():
    network, params = CardNetwork.pretrained()
    partial = pickle.loads(pickle.dumps(as_policy(functools.partial(network.apply, params))))
    closure = as_policy(lambda obs, mask: network.apply(params, obs, mask))
    for policy in (partial, closure):
        with pytest.raises(ValueError, match=r"wired for.*build"):
            fc.evaluate(policy, seeds=[0], rules="bakers-game", max_steps=1)


def test_the_example_learns(tmp_path, monkeypatch, capsys):
    command = f"train --steps 40000 --envs 64 --test-deals 16 --out {tmp_path}"
    monkeypatch.setattr(sys, "argv", command.split())
    runpy.run_path(str(ROOT / "examples/train_ppo_jax.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "PPO in JAX, seed 1" in output
    # The first thing that it learns is not to get stuck.
    first, *_, last = map(int, re.findall(r"of (\d+) games won", output))
    assert last < first / 2
    assert repr(CardNetwork.pretrained(tmp_path / "agent.npz")[0]) == repr(CardNetwork())


def test_the_page_runs_and_its_search_plays_legally():
    page = {}
    exec(compile(python_source(ROOT / "docs/jax.md"), "jax.md", "exec"), page)
    assert page["report"].win_rate == page["state"].won.mean() > 0.3
