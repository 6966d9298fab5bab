"""`freecell.torch`, and the same network under Stable-Baselines3."""

import copy
import pickle

import numpy as np
import pytest
import torch
from doc_blocks import ROOT
from sampled_games import sampled_games
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import freecell as fc
from freecell import sb3
from freecell._agents import baseline, card_rows, weights
from freecell._agents.arrays import Arrays
from freecell.torch import CardNetwork, as_policy

GAMES = list(sampled_games(80))
POSITIONS = fc.Positions(games=GAMES, autoplay="off")
OBS, MASKS = POSITIONS.observe("reach"), POSITIONS.action_mask()


def assert_close(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(torch.as_tensor(one).detach(), other, atol=1e-3)


def test_a_row_shows_the_cards_beneath():
    rows = card_rows.card_rows(OBS, MASKS, card_rows.tables_under(None), Arrays())
    assert set(np.flatnonzero(MASKS.reshape(-1, 5, 52).any(1))) <= set(rows.place)
    stacks = rows.inputs[:, len(fc.REACH_FEATURES) : -5].reshape(len(rows.place), 5, -1)
    for position, card, ranks in zip(rows.position, rows.place % 52, stacks[..., 3], strict=True):
        column = next((c for c in GAMES[position].columns if card in c), (card,))
        expected = np.array(column[column.index(card) :: -1][:5]) // 4 / 6
        np.testing.assert_allclose(ranks, np.pad(expected, (0, 5 - len(expected))), atol=1e-6)


def test_the_pretrained_network_is_the_baseline():
    policy, network = fc.Policy("baseline", observation="reach"), CardNetwork.pretrained()
    assert_close(network(OBS, MASKS), (policy.scores(OBS, MASKS), policy.value(OBS, MASKS)))
    assert_close([as_policy(network).scores(OBS, MASKS)], [policy.scores(OBS, MASKS)])
    np.testing.assert_array_equal(network(OBS, MASKS)[0].isfinite(), MASKS)


def test_rules_wire_the_network_and_its_file_keeps_them(tmp_path):
    positions = fc.Positions(seeds=range(20), rules="eight-off")
    batch = positions.observe("reach"), positions.action_mask()
    expected = baseline.forward(weights.shipped().parameters, *batch, fc.GAMES["eight-off"])
    network = CardNetwork.pretrained(rules="eight-off")
    assert_close(pickle.loads(pickle.dumps(network))(*batch), expected)
    network.save(tmp_path / "a.npz")
    assert_close(CardNetwork.pretrained(tmp_path / "a.npz")(*batch), expected)
    standard = CardNetwork.pretrained(tmp_path / "a.npz", rules="freecell")
    assert_close(standard(*batch), baseline.forward(weights.shipped().parameters, *batch))
    assert np.abs(standard(*batch)[1].detach().numpy() - expected[1]).max() > 0.01

    envs = sb3.FreeCellVecEnv(2, observation="reach", rules="eight-off")
    options = {"width": 128, "blocks": 3, "rules": "eight-off"}
    policy = MaskablePPO(sb3.CardPolicy, envs, n_steps=32, policy_kwargs=options).policy
    policy.network.load_state_dict(standard.state_dict())
    policy.save(tmp_path / "policy.pt")
    values = sb3.CardPolicy.load(tmp_path / "policy.pt").predict_values(torch.tensor(batch[0]))
    assert_close([values[:, 0]], expected[1:])


def test_a_run_knows_the_weights_and_the_rules_of_a_network(tmp_path):
    envs = VecNormalize(sb3.FreeCellVecEnv(2))
    flat = MaskablePPO("MlpPolicy", envs, n_steps=32)
    model = MaskablePPO(sb3.CardPolicy, sb3.FreeCellVecEnv(2, observation="reach"), n_steps=32)
    network = CardNetwork(4).bfloat16()
    for name, policy, numbers in [
        ("torch", as_policy(network), network.second.bias.data),
        ("sb3", sb3.as_policy(model), model.policy.network.second.bias.data),
        ("statistics", sb3.as_policy(flat), envs.obs_rms.mean),
    ]:
        run = {"seeds": range(2), "max_steps": 3, "name": name, "out": tmp_path / name}
        assert fc.evaluate(policy, **run).settings == fc.evaluate(policy, **run).settings
        numbers += 1
        with pytest.raises(ValueError, match="weights"):
            fc.evaluate(policy, **run)
    for policy in (as_policy(network), sb3.as_policy(model)):
        with pytest.raises(ValueError, match="wired for"):
            fc.evaluate(policy, seeds=range(2), max_steps=3, rules="bakers-game")


def test_any_size_is_saved_reopened_and_run_by_numpy(tmp_path):
    network = CardNetwork(width=24, blocks=3).half().float()
    network.policy.weight.data *= 128
    network.save(tmp_path / "a.npz")
    torch.save(network.state_dict(), tmp_path / "a.pt")
    expected = baseline.forward(weights.read(tmp_path / "a.npz").parameters, OBS, MASKS)
    assert expected[0][MASKS].std() > 0.05
    for name in ("a.npz", "a.pt"):
        assert_close(CardNetwork.pretrained(tmp_path / name)(OBS, MASKS), expected)


def test_a_checkpoint_of_version_1_opens_with_its_value(tmp_path):
    file = ROOT / "tests/data/baseline-v1.npz"
    state = {name: torch.tensor(a).float() for name, a in np.load(file).items() if "." in name}
    value = CardNetwork(128).value.state_dict(prefix="value.")
    torch.save(state | value, tmp_path / "ppo.pt")
    logits, values = CardNetwork.pretrained(tmp_path / "ppo.pt")(OBS, MASKS)
    assert torch.equal(logits, CardNetwork.pretrained(file)(OBS, MASKS)[0])
    assert values.std() > 0


def test_it_takes_other_types_and_no_rows():
    network = CardNetwork()
    expected = [output.detach() for output in network(OBS, MASKS)]
    assert_close(network(torch.tensor(OBS).float(), MASKS.astype(np.int8)), expected)
    assert_close(network.double()(OBS, MASKS), expected)
    assert [output.shape for output in network(OBS[:0], MASKS[:0])] == [(0, 260), (0,)]


@pytest.mark.parametrize(
    "arguments", [(POSITIONS.observe(), MASKS), (OBS[0], MASKS[0]), (OBS, MASKS[1:])]
)
def test_other_shapes_are_refused(arguments):
    with pytest.raises(ValueError, match='"reach" observations of shape'):
        CardNetwork()(*arguments)


class Flat(torch.nn.Sequential):
    def forward(self, obs, mask):
        return super().forward(obs.flatten(1))


def test_as_policy_runs_any_module_in_evaluation_mode_and_pickles():
    module = Flat(torch.nn.Dropout(), torch.nn.Linear(52 * 32, 260))
    policy = as_policy(module, observation="features")
    scores = policy.scores(POSITIONS.observe(), MASKS)
    assert module[0].training
    copy = pickle.loads(pickle.dumps(policy))
    np.testing.assert_array_equal(copy.scores(POSITIONS.observe(), MASKS), scores)


def test_card_policy_takes_the_baselines_weights_and_is_saved(tmp_path):
    envs = sb3.FreeCellVecEnv(2, observation="reach", max_episode_steps=3)
    size = {"width": 128, "blocks": 3}
    model = MaskablePPO(sb3.CardPolicy, envs, n_steps=4, batch_size=8, policy_kwargs=size).learn(8)
    model.policy.network.load_state_dict(CardNetwork.pretrained().state_dict())
    model.save(tmp_path / "model.zip")
    model.policy.save(tmp_path / "policy.pt")

    obs, masks = OBS[MASKS.any(1)], MASKS[MASKS.any(1)]
    expected = fc.Policy("baseline", observation="reach")
    log_probs = torch.tensor(expected.scores(obs, masks)).log_softmax(1)
    assert_close(
        [sb3.as_policy(MaskablePPO.load(tmp_path / "model.zip")).scores(obs, masks)], [log_probs]
    )
    values = sb3.CardPolicy.load(tmp_path / "policy.pt").predict_values(torch.tensor(obs))
    assert_close([values[:, 0]], [expected.value(obs, masks)])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("MlpPolicy", {"observation": "counts"}),
        ("MultiInputPolicy", {"observation": "cards", "mask_in_observation": True}),
    ],
)
def test_sb3s_own_policies_play_as_they_predict(name, options):
    envs = sb3.FreeCellVecEnv(8, **options)
    model, obs = MaskablePPO(name, envs, n_steps=8), envs.reset()
    expected = model.predict(obs, action_masks=envs.action_masks(), deterministic=True)[0]
    obs = obs["observation"] if isinstance(obs, dict) else obs
    policy = sb3.as_policy(model)
    assert repr(options["observation"]) in repr(policy)
    np.testing.assert_array_equal(policy(obs, envs.action_masks()), expected)


@pytest.mark.parametrize(
    ("name", "options", "normalising"),
    [
        ("MlpPolicy", {}, {"clip_obs": 2.0, "epsilon": 0.01}),
        ("MlpPolicy", {}, {"norm_obs": False}),
        ("MultiInputPolicy", {"mask_in_observation": True}, {"norm_obs_keys": ["observation"]}),
    ],
)
def test_a_compiled_model_under_vec_normalize_plays_as_it_predicts(name, options, normalising):
    envs = VecNormalize(sb3.FreeCellVecEnv(32, **options), **normalising)
    model = MaskablePPO(name, envs, n_steps=2, n_epochs=1, seed=0)
    model.policy = torch.compile(model.policy, backend="eager")
    policy = sb3.as_policy(model)
    model.learn(64)
    envs.training = False
    obs, masks, raw = envs.reset(), envs.action_masks(), envs.get_original_obs()
    expected = model.predict(obs, action_masks=masks, deterministic=True)[0]
    for each in (policy, copy.deepcopy(copy.deepcopy(policy))):
        np.testing.assert_array_equal(each(raw["observation"] if options else raw, masks), expected)


def test_a_model_that_was_loaded_without_its_statistics_is_refused(tmp_path):
    plain, file = sb3.FreeCellVecEnv(32), tmp_path / "model.zip"
    envs = VecNormalize(plain)
    MaskablePPO("MlpPolicy", envs, n_steps=2, n_epochs=1).learn(64).save(file)
    for env in (None, plain):
        with pytest.raises(ValueError, match=r"VecNormalize\.load"):
            sb3.as_policy(MaskablePPO.load(file, env=env))
    sb3.as_policy(MaskablePPO.load(file, env=envs))
    MaskablePPO("MlpPolicy", plain, n_steps=2, n_epochs=1).learn(64).save(file)
    for env in (None, plain):
        sb3.as_policy(MaskablePPO.load(file, env=env))


def test_a_network_that_is_not_wrapped_is_told_its_wrapper():
    model = MaskablePPO("MlpPolicy", sb3.FreeCellVecEnv(2), n_steps=32)
    for network, package in [(CardNetwork(4), "torch"), (model, "sb3"), (model.policy, "sb3")]:
        for call in (fc.Policy, lambda agent: fc.evaluate(agent, seeds=[0])):
            with pytest.raises(TypeError, match=rf"wrap it with freecell\.{package}\.as_policy"):
                call(network)


@pytest.mark.parametrize("module", [Flat(torch.nn.Linear(52 * 32, 260)), torch.nn.Linear(44, 5)])
def test_a_module_for_features_or_no_mask_is_told_what_it_was_given(module):
    with pytest.raises(ValueError, match=r'(?s)\(1, 52, 44\) and dtype uint8.*"features".*no mask'):
        fc.evaluate(as_policy(module), seeds=[0])


def test_card_policy_names_the_observation_that_it_needs():
    with pytest.raises(ValueError, match='observation="reach"'):
        MaskablePPO(sb3.CardPolicy, sb3.FreeCellVecEnv(2))
