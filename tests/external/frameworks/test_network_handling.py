"""What users do to networks: trace, export, compile, vectorise, cast, save and reopen them."""

import copy
import io
import pickle

import numpy as np
import pytest
import torch
import torch._lazy.ts_backend
from doc_blocks import ROOT
from sampled_games import sampled_games

import freecell as fc
from freecell.torch import CardNetwork, as_policy

POSITIONS = fc.Positions(games=list(sampled_games(40)), autoplay="off")
BATCH = OBS, MASKS = torch.tensor(POSITIONS.observe("reach")), torch.tensor(POSITIONS.action_mask())
EXAMPLE = OBS[:3].clone(), MASKS[:3].clone()


@pytest.fixture
def network():
    """Small, exact in half precision, and with logits that differ."""
    torch.manual_seed(0)
    network = CardNetwork(width=16, blocks=2).half().float()
    network.policy.weight.data *= 1024
    return network


def assert_same(ours, theirs, atol=1e-4):
    torch.testing.assert_close(ours, theirs, atol=atol, rtol=0, check_dtype=False)


def traced(network):
    file = io.BytesIO()
    torch.jit.save(torch.jit.trace(network, EXAMPLE), file)
    return torch.jit.load(io.BytesIO(file.getvalue()))


def exported(network):
    rows = {0: torch.export.Dim("rows")}
    return torch.export.export(network, EXAMPLE, dynamic_shapes=(rows, rows)).module()


def compiled(network):
    return torch.compile(network, fullgraph=True, backend="eager")


@pytest.mark.filterwarnings("error::torch.jit.TracerWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("convert", [traced, exported, compiled])
def test_a_converted_network_gives_the_same_for_other_positions_and_more_rows(convert, network):
    converted = convert(network)
    assert_same(converted(*BATCH), network(*BATCH))
    assert_same(*(as_policy(n).scores(*BATCH) for n in (converted, network)))


def test_vmap_gives_each_positions_gradient(network):
    def loss(parameters, obs, mask):
        logits, value = torch.func.functional_call(network, parameters, (obs[None], mask[None]))
        return logits.logsumexp(1)[0] + value[0]

    parameters, batch = dict(network.named_parameters()), [x[MASKS.any(1)][:4] for x in BATCH]
    together = torch.vmap(torch.func.grad(loss), (None, 0, 0))(parameters, *batch)
    for row, one in enumerate(zip(*batch, strict=True)):
        alone = torch.autograd.grad(loss(parameters, *one), list(parameters.values()))
        assert_same([gradient[row] for gradient in together.values()], alone)


def test_vmap_runs_an_ensemble(network):
    members, shell = [network, CardNetwork(16, 2)], copy.deepcopy(network).to("meta")
    together = torch.vmap(lambda state: torch.func.functional_call(shell, state, BATCH))(
        torch.func.stack_module_state(members)
    )
    for index, member in enumerate(members):
        assert_same([output[index] for output in together], member(*BATCH))


def test_a_network_made_on_the_meta_device_takes_weights_later(network):
    with torch.device("meta"):
        late = CardNetwork(16, 2)
    assert late(*BATCH)[0].shape == MASKS.shape
    late.to_empty(device="cpu").load_state_dict(network.state_dict())
    assert_same(late(*BATCH), network(*BATCH))


def test_the_tables_move_with_the_network_and_keep_their_types(network):
    """The lazy device is a second one that every build of PyTorch has."""
    torch._lazy.ts_backend.init()
    before = network._tables
    assert {table.device.type for table in network.half().to("lazy")._tables} == {"lazy"}
    torch.testing.assert_close(network.cpu()._tables, before, atol=0, rtol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_inputs_and_weights_may_have_low_precision(dtype, network):
    expected = network(*BATCH)
    assert_same(network(OBS.to(dtype), MASKS.to(dtype)), expected)
    with torch.autocast("cpu", dtype):
        assert_same(network(*BATCH), expected, atol=0.2)
    logits, values = network.to(dtype)(OBS.to(dtype), MASKS)
    assert logits.dtype == values.dtype == dtype
    assert_same((logits, values), expected, atol=0.2)


def test_the_gradient_by_an_observation_is_that_of_finite_differences(network):
    obs, step = OBS.float().requires_grad_(), torch.zeros(OBS.shape)
    step[:, :, fc.REACH_FEATURES.index("wait")] = 0.001
    outputs = network.double()(obs, MASKS)
    assert_same(outputs, network(*BATCH))
    outputs[1].sum().backward()
    change = network(OBS + step, MASKS)[1] - outputs[1]
    assert change.abs().max() > 5e-6
    assert_same((obs.grad * step).sum((1, 2)), change, atol=5e-7)


def test_input_rows_stay_good_when_the_weights_change(network):
    rows = network.input_rows(*BATCH)
    network(rows, MASKS)[1].sum().backward()
    torch.optim.SGD(network.parameters(), lr=0.01).step()
    assert_same(network(rows, MASKS), network(*BATCH), atol=0)


def test_checkpoints_of_wrapped_networks_open(network, tmp_path):
    in_part = copy.deepcopy(network)
    in_part.value = compiled(in_part.value)
    parallel = torch.nn.DataParallel
    for wrapped in (compiled(network), parallel(network), compiled(parallel(network)), in_part):
        assert wrapped.state_dict().keys() != network.state_dict().keys()
        torch.save(wrapped.state_dict(), tmp_path / "a.pt")
        assert_same(CardNetwork.pretrained(tmp_path / "a.pt")(*BATCH), network(*BATCH))


@pytest.mark.parametrize(
    ("name", "written"), [("x.pt", "x.pt"), ("x", "x.npz"), ("x.npz", "x.npz"), ("v0.5", "v0.5")]
)
def test_save_writes_the_file_that_it_is_given(name, written, network, tmp_path):
    network.save(tmp_path / name)
    assert [file.name for file in tmp_path.iterdir()] == [written]
    for opened in (name, written):
        assert_same(CardNetwork.pretrained(tmp_path / opened)(*BATCH), network(*BATCH))


def test_other_files_are_refused_by_name(network, tmp_path):
    network.save(tmp_path / "whole.npz")
    whole = (tmp_path / "whole.npz").read_bytes()
    flipped = whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:]
    for name, data in {"empty": b"", "text": b"hello", "cut": whole[:-99], "bit": flipped}.items():
        (tmp_path / name).write_bytes(data)
    torch.save({"model": network.state_dict()}, tmp_path / "nested")
    torch.save(network.first.state_dict(), tmp_path / "layer")
    torch.save(network, tmp_path / "module")
    for name in ("empty", "text", "cut", "bit", "nested", "layer", "module"):
        with pytest.raises(ValueError, match=f"{name} (is damaged|holds neither)"):
            CardNetwork.pretrained(tmp_path / name)
    with pytest.raises(FileNotFoundError, match=r"missing\.pt'"):
        CardNetwork.pretrained(tmp_path / "missing.pt")


def test_a_network_and_its_policies_pickled_by_the_last_release_open():
    """They are `added-v2/network.npz`, and both `as_policy` of it, pickled by release 0.2.0."""
    data = ROOT / "tests/data"
    stored = (data / "networks-v2/network_and_policies.pickle").read_bytes()
    network, policy, sb3_policy = pickle.loads(stored)
    positions = fc.Positions(deals=range(1, 6))
    batch = positions.observe("reach"), positions.action_mask()
    with np.load(data / "added-v2/network-outputs.npz") as outputs:
        logits, values = torch.tensor(outputs["scores"]), torch.tensor(outputs["values"])
    assert_same(network(*batch), (logits, values))
    assert_same(torch.tensor(policy.scores(*batch)), logits)
    assert_same(torch.tensor(sb3_policy.scores(*batch)), logits.log_softmax(1))
