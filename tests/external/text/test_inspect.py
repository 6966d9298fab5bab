"""The Inspect tasks, found by name through the entry point, with scripted models."""

import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from text_players import game_shown, perfect

import freecell as fc
from freecell import text


def run(task, player, options, fits=lambda messages: True, **limits):
    def reply(messages, tools, tool_choice, config):
        prompts = [message.text for message in messages if message.role == "user"]
        reply, stop = (player(prompts), "stop") if fits(messages) else ("too long", "model_length")
        output = ModelOutput.from_content("scripted", reply, stop)
        # Without this, Inspect downloads a tokenizer.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
    (log,) = inspect_ai.eval(
        task, model=model, task_args=options, display="none", ctl_server=False, **limits
    )
    assert log.status == "success", log.error
    return log


def metric(log, name):
    (value,) = (each.metrics[name].value for each in log.results.scores if name in each.metrics)
    return value


def accuracy(log):
    return metric(log, "accuracy")


def actions(log):
    return [score.metadata["actions"] for score in scores(log)]


@pytest.mark.parametrize("task", ["freecell/solve", "freecell/play"])
def test_a_perfect_model_scores_1_and_a_silent_one_0(task):
    options = {"level": 2, "count": 3}
    log = run(task, perfect, options)
    assert accuracy(log) == 1
    assert [sample.id for sample in log.samples] == [
        each["id"] for each in text.puzzles(2, 3, "test")
    ]
    seeds = [sample.metadata["seed"] for sample in log.samples]
    assert fc.Report.from_actions(actions(log), seeds=seeds, rules=text.LEVELS[2]).win_rate == 1
    assert accuracy(run(task, lambda prompts: "", options)) == 0


@pytest.mark.parametrize(
    ("options", "limits"), [({"max_turns": 2}, {}), ({}, {"message_limit": 5})]
)
def test_a_game_that_is_cut_short_is_lost_and_keeps_its_actions(options, limits):
    log = run("freecell/play", perfect, {"level": 2, "count": 1} | options, **limits)
    assert accuracy(log) == 0
    assert list(map(len, actions(log))) == [2]


def scores(log):
    return [score for sample in log.samples for score in sample.scores.values()]


@pytest.mark.parametrize("most_messages", [2, 3, 6])
def test_old_turns_are_dropped_when_the_context_is_full(most_messages):
    def fits(messages):
        assert "Rules" in messages[0].text
        assert messages[-1].role == "user"
        assert all(message.text != "too long" for message in messages)
        return len(messages) <= most_messages

    def forgetful(prompts):
        """Finds its place in the plan from the last prompt alone."""
        game = game_shown(prompts[0])
        for action in fc.solve(game).actions:
            if game == game_shown(prompts[-1]):
                return f"Move: {game.write_move(action)}"
            game.play(action)
        raise AssertionError("the game has left the plan")

    log = run("freecell/play", forgetful, {"level": 2, "count": 2}, fits)
    assert accuracy(log) == 1
    assert any(score.metadata["dropped_messages"] for score in scores(log))
    seeds = [sample.metadata["seed"] for sample in log.samples]
    assert fc.Report.from_actions(actions(log), seeds=seeds, rules=text.LEVELS[2]).win_rate == 1


@pytest.mark.parametrize(
    ("task", "room", "played"), [("solve", 0, 0), ("play", 0, 0), ("play", 1, 1)]
)
def test_what_still_overflows_is_marked_and_is_not_won(task, room, played):
    first = text.puzzles(2, 1, "test")[0]
    start = text.show(fc.Game(seed=first["seed"], rules=first["rules"], autoplay="safe"), False)

    def fits(messages):
        return start not in messages[0].text or len(messages) <= room

    log = run(f"freecell/{task}", perfect, {"level": 2, "count": 2}, fits)
    assert [score.reason for score in scores(log)] == ["context_overflow", None]
    assert (accuracy(log), metric(log, "overflows")) == (0.5, 1)
    assert len(actions(log)[0]) == played


@pytest.mark.parametrize("epochs", [1, 2])
def test_two_wins_and_eight_overflows_are_an_accuracy_of_a_fifth(epochs):
    short = [puzzle["prompt"] for puzzle in text.puzzles(2, 2, "test")]
    options = {"level": 2, "count": 10}
    log = run("freecell/solve", perfect, options, lambda it: it[0].text in short, epochs=epochs)
    assert (accuracy(log), metric(log, "overflows")) == (0.2, 8 * epochs)
    assert metric(log, "unreadable") == 0


def test_the_share_of_unreadable_replies_is_reported():
    first = text.puzzles(2, 1, "test")[0]["prompt"]
    log = run(
        "freecell/solve", lambda it: "Hm." if it[0] == first else "11", {"level": 2, "count": 4}
    )
    assert (accuracy(log), metric(log, "unreadable")) == (0, 1 / 4)
    log = run("freecell/play", lambda it: "Hm." if len(it) == 1 else "11", {"level": 2, "count": 2})
    assert (accuracy(log), metric(log, "unreadable")) == (0, 1 / 3)
