"""Gymnasium's own wrappers and subprocess vector env."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import RecordEpisodeStatistics, RecordVideo, vector
from moviepy import VideoFileClip

import freecell as fc

ID = "freecell:FreeCell-v1"


def test_episode_statistics_of_a_win():
    env = RecordEpisodeStatistics(gymnasium.make(ID))
    env.reset(seed=1)
    actions = fc.solve(env).actions
    home_at_the_deal = sum(env.unwrapped.game.foundations)
    for action in actions:
        info = env.step(action)[4]
    assert info["episode"]["l"] == len(actions)
    assert info["episode"]["r"] == pytest.approx(2 - home_at_the_deal / 52)


@pytest.mark.parametrize("mode", ["NEXT_STEP", "SAME_STEP"])
def test_vector_episode_statistics(mode):
    native = gymnasium.make_vec(ID, 3, max_episode_steps=4, autoreset_mode=mode)
    envs, lengths = vector.RecordEpisodeStatistics(native), []
    envs.reset(seed=1)
    for _ in range(14):
        info = envs.step(native.sample_actions())[4]
        if "episode" in info and info["_episode"][0]:
            lengths.append(info["episode"]["l"][0])
    # Gymnasium 1.2.2 takes the step after an episode's end for a reset in every mode.
    short = mode == "SAME_STEP" and gymnasium.__version__ == "1.2.2"
    assert lengths == ([4, 3, 3] if short else [4, 4, 4])


def test_record_video_writes_a_frame_for_each_position(tmp_path):
    env = gymnasium.make(ID, render_mode="rgb_array", max_episode_steps=3)
    env = RecordVideo(env, str(tmp_path / "videos"), episode_trigger=lambda episode: True)
    env.reset(seed=1)
    for action in fc.solve(env).actions[:3]:
        env.step(action)
    last = env.unwrapped.render()
    env.close()
    (path,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(path) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == 4
    errors = [np.abs(frame.astype(int) - last).mean() for frame in frames]
    assert np.argmin(errors) == 3


def test_async_vector_env_agrees_with_the_native_one():
    native = gymnasium.make_vec(ID, 2, max_episode_steps=6)
    theirs = gymnasium.make_vec(ID, 2, vectorization_mode="async", max_episode_steps=6)
    try:
        assert isinstance(theirs, gymnasium.vector.AsyncVectorEnv)
        np.testing.assert_equal(theirs.reset(seed=4), native.reset(seed=4))
        for _ in range(20):
            np.testing.assert_array_equal(theirs.call("action_masks"), native.action_masks())
            actions = native.sample_actions()
            np.testing.assert_equal(theirs.step(actions), native.step(actions))
    finally:
        theirs.close()
