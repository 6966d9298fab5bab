"""Policies that give scores, keep a state or are searched with a beam."""

from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import special, stats
from slow_model import Board

import freecell as fc

RULES = fc.Rules(cells=2, columns=5, ranks=6)
NOISE = np.random.default_rng(0).normal(size=(52, 53, 260)).astype(np.float32) / 3


def noisy(cards, _masks):
    """Scores that depend on the position, but not on the order of its slots."""
    return NOISE[np.arange(24), cards[:, :24, 1]].sum(axis=1)


def policy_of(function, **options):
    return fc.Policy(function, observation="cards", **options)


def games(policy, **options):
    report = fc.evaluate(policy, **{"seeds": range(20), "rules": RULES, "record": True} | options)
    return report.table["actions"].to_pylist()


def test_scores_play_the_best_legal_action():
    def best(cards, masks):
        return np.where(masks, noisy(cards, masks), -np.inf).argmax(axis=1)

    assert games(policy_of(noisy)) == games(policy_of(best))
    positions = fc.Positions(seeds=range(5), rules=RULES)
    cards, masks = positions.observe("cards"), positions.action_mask()
    scores = policy_of(noisy).scores(cards, masks)
    np.testing.assert_array_equal(
        scores, np.where(masks, noisy(cards, masks), -np.inf), strict=True
    )
    np.testing.assert_array_equal(policy_of(noisy).scores(cards[2], masks[2]), scores[2])
    with pytest.raises(ValueError, match="returns actions"):
        policy_of(best).scores(cards, masks)
    with pytest.raises(ValueError, match="no values"):
        policy_of(noisy).value(cards, masks)
    with pytest.raises(ValueError, match="return the scores alone"):
        policy_of(lambda *given: (noisy(*given), np.zeros(5)))(cards, masks)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("legal", [-np.inf, np.inf, 0, 3e38])
@pytest.mark.parametrize("temperature", [0, 1e-300, 1, 1e300])
def test_extreme_scores_still_play_legally(legal, temperature):
    def extreme(_, masks):
        scores = np.where(masks, legal, np.nan)
        scores[:, ::2] *= -1
        masks[:] = True  # The run keeps its own.
        return scores

    policy = policy_of(extreme, temperature=temperature)
    assert all(games(policy, seeds=range(3), max_steps=9))
    assert all(games(policy, seeds=range(3), search="beam", beam_width=3, max_nodes=30))


@pytest.mark.parametrize("temperature", [0.7, 3])
def test_draws_follow_the_softmax(temperature):
    start, policy = fc.Positions(seeds=[1], rules=RULES), policy_of(noisy, temperature=temperature)
    cards, mask = start.observe("cards"), start.action_mask()[0]
    chances = special.softmax(noisy(cards, None)[0, mask].astype(np.float64) / temperature)
    first = np.ravel(games(policy, seeds=[1], repeats=4000, max_steps=1))
    assert stats.chisquare(np.bincount(first, minlength=260)[mask], 4000 * chances).pvalue > 0.001
    assert len({policy(cards[0], mask) for _ in range(200)}) > 1


def test_draws_depend_only_on_the_seed_the_deal_the_repeat_and_the_step():
    policy = policy_of(noisy, temperature=1)
    expected = games(policy, repeats=2)
    assert games(policy, repeats=2, seeds=[7, 3], chunk_size=3) == expected[14:16] + expected[6:8]
    assert expected[::2] != expected[1::2]
    assert games(policy, repeats=2, rng_seed=1) != expected


Hidden = namedtuple("Hidden", "sums")


def recurrent(cards, masks, context):
    """Its scores depend on every earlier observation of the game, and on its draws."""
    scores = noisy(cards, masks)
    if context.state is not None:
        steps, hidden = context.state["memory"]
        assert (steps + 1 == context.steps).all()
        scores += hidden.sums / 2
    assert np.array_equal(context.positions.observe("cards"), cards)
    context.state = {"memory": (context.steps, Hidden(scores)), "unused": None}
    return scores + (context.random[:, None] < 0.2) * (np.arange(260) % 7)


@pytest.mark.parametrize("options", [{}, {"search": "beam", "beam_width": 3, "max_nodes": 90}])
def test_a_recurrent_policy_plays_each_deal_as_it_would_alone(options):
    policy = policy_of(recurrent, context=True, temperature=0.5)
    alone = [games(policy, seeds=[seed], **options)[0] for seed in range(20)]
    assert len(set(map(len, alone))) > 5
    assert games(policy, **options) == games(policy, chunk_size=7, **options) == alone
    with ThreadPoolExecutor(2) as executor:
        assert games(policy, executor=executor, **options) == alone


def test_in_a_beam_the_state_follows_each_line():
    def checking(cards, masks, context):
        if context.state is not None:
            children, parents, _ = context.state.expand()
            pairs = set(zip(parents.tolist(), children.keys().tolist(), strict=True))
            assert pairs >= set(enumerate(context.positions.keys().tolist()))
        context.state = context.positions
        return noisy(cards, masks)

    assert all(
        games(policy_of(checking, context=True), search="beam", beam_width=5, seeds=range(4))
    )


def test_the_context_has_uniform_draws_apart_from_the_softmaxs():
    draws = []

    def remember(_, masks, context):
        draws.append(context.random)
        return masks

    played = games(
        policy_of(remember, context=True, temperature=1), seeds=[1], repeats=2000, max_steps=2
    )
    assert stats.kstest(np.concatenate(draws), "uniform").pvalue > 0.001
    assert stats.pearsonr(draws[0], [game[0] for game in played]).pvalue > 0.001


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ([0] * 20, "context.state must be an array.*not list"),
        (
            (np.zeros(20), np.zeros((1, 20, 8))),
            r"context.state\[1\] must have a row for each of the 20",
        ),
        ({"count": 3}, r"context.state\['count'\] must be an array"),
    ],
)
def test_a_state_without_a_row_for_each_game_is_refused(state, cause):
    def keep(_, masks, context):
        context.state = state
        return masks

    with pytest.raises(ValueError, match=cause):
        games(policy_of(keep, context=True))


def test_a_policy_with_a_context_needs_one_outside_evaluate():
    game = fc.Game(seed=1)
    policy = policy_of(lambda _, masks, context: [context], context=True)
    assert policy(game.observe("cards"), game.action_mask(), 7) == 7
    with pytest.raises(ValueError, match="takes a context"):
        policy(game.observe("cards"), game.action_mask())


def slow_beam(seed, width, max_nodes):
    """The likeliest lines, on the slow model. Each line masks its own earlier positions."""
    start = Board.of(fc.Game(seed=seed, rules=RULES)).autoplayed("safe")
    beam, seen, nodes = [(0.0, start, [start.key()], [])], {start.key()}, 0
    while beam := beam[: max_nodes - nodes]:
        nodes, offers = nodes + len(beam), []
        for cost, board, keys, actions in beam:
            children = {a: child.autoplayed("safe") for a, child in board.children().items()}
            legal = [action for action in children if children[action].key() not in keys]
            game = fc.Game(seed=seed, rules=RULES, autoplay="safe")
            for action in actions:
                game.play(action)
            scores = noisy(game.observe("cards")[None], None)[0, legal].astype(np.float64)
            for action, chance in zip(
                legal, special.log_softmax(scores) if legal else [], strict=True
            ):
                child = children[action]
                offers.append((cost - chance, child, [*keys, child.key()], [*actions, action]))
        if any(board.won for _, board, _, _ in offers):
            return "solved", nodes
        beam = []
        for offer in sorted(offers, key=lambda offer: offer[0]):
            if len(beam) < width and offer[1].key() not in seen:
                seen.add(offer[1].key())
                beam.append(offer)
        if not beam:
            return "stuck", nodes
    return "unknown", nodes


@pytest.mark.parametrize("width", [1, 4])
def test_a_beam_agrees_with_the_model(width):
    options = {"seeds": range(16), "rules": RULES, "beam_width": width, "max_nodes": 35 * width}
    report = fc.evaluate(policy_of(noisy), search="beam", **options)
    found = [(row["status"], row["nodes"]) for row in report.table.to_pylist()]
    assert found == [slow_beam(seed, width, 35 * width) for seed in range(16)]
    assert sum(map(bool, report.counts.values())) > 1
