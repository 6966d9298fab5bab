"""CPU tensors as actions."""

import numpy as np
import pytest
import torch

import freecell as fc


@pytest.mark.parametrize("dtype", [torch.int64, torch.int32, torch.int16])
def test_integer_tensors_step_as_arrays_do(dtype):
    envs, twin = (fc.FreeCellVectorEnv(4) for _ in range(2))
    env = fc.FreeCellEnv()
    for each in (envs, twin, env):
        each.reset(seed=0)
    actions = twin.sample_actions()
    expected = twin.step(actions)[0]
    tensor = torch.tensor(actions, dtype=dtype)
    np.testing.assert_array_equal(envs.step(tensor)[0], expected)
    np.testing.assert_array_equal(env.step(tensor[0])[0], expected[0])


def test_a_float_tensor_is_refused():
    envs = fc.FreeCellVectorEnv(4)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="row 0: action must be an integer"):
        envs.step(torch.zeros(4))
