"""The policy-and-value network and the baseline under every mix of the switches."""

import numpy as np
import pytest
from sampled_games import MIXES, sampled_games

import freecell as fc
from freecell._agents import baseline, card_rows, recovery, weights
from freecell._agents.arrays import Arrays


@pytest.mark.parametrize("switches", MIXES, ids=str)
def test_features_give_back_the_position(switches):
    positions = fc.Positions(games=list(sampled_games(30, mixes=[switches])), autoplay="off")
    rules = fc.Rules(filled_cells=4, **switches)
    recovered = recovery.as_reach(positions.observe("features"), rules)
    np.testing.assert_array_equal(recovered, positions.observe("reach"))


@pytest.mark.parametrize("build", ["alternate", "suit"])
def test_a_row_shows_how_near_its_cards_own_parents_and_children_are(build):
    def fits(card, other):
        colours_differ = (card % 4 in (1, 2)) != (other % 4 in (1, 2))
        suits_fit = card % 4 == other % 4 if build == "suit" else colours_differ
        return suits_fit and other // 4 == card // 4 + 1

    # The network is told of a small deck, and plays the whole one all the same.
    tables = card_rows.tables_under(fc.Rules(ranks=3, build=build))
    for seed in range(10):
        game = fc.Game(seed=seed, rules=fc.Rules(build=build))
        near = {card: 2 / (len(c) - i) for c in game.columns for i, card in enumerate(c)}
        rows = card_rows.card_rows(
            game.observe("reach")[None], game.action_mask()[None], tables, Arrays()
        )
        for card, summary in zip(rows.place, rows.inputs[:, len(fc.REACH_FEATURES) :], strict=True):
            parent = max((near[other] for other in near if fits(card, other)), default=0.02)
            child = max((near[other] for other in near if fits(other, card)), default=0.02)
            np.testing.assert_allclose(summary[[8, 10]], [parent, child], rtol=1e-6)


@pytest.mark.parametrize("build", ["alternate", "suit"])
def test_the_score_for_being_covered_goes_to_the_moves_onto_a_card(build):
    positions = fc.Positions(
        games=list(sampled_games(100, mixes=[{"build": build}])), autoplay="off"
    )
    masks = positions.action_mask()
    parameters = {name: 0 * array for name, array in weights.shipped().parameters.items()}
    parameters["policy.bias"][5] = 1
    logits, _ = baseline.forward(
        parameters, positions.observe("reach"), masks, fc.Rules(build=build)
    )
    onto_a_card = np.nonzero(masks)[1] >= 3 * 52
    assert onto_a_card.sum() > 20
    np.testing.assert_array_equal(logits[masks], onto_a_card)
