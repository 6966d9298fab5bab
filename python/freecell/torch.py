"""The policy-and-value network in PyTorch. Needs the `train` extra."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray

from freecell._agents import weights
from freecell._agents.arrays import Arrays
from freecell._agents.card_rows import INPUTS, Rows, card_rows, tables_under
from freecell._agents.network import outputs
from freecell._agents.policy import Policy
from freecell._agents.wrapping import misfit
from freecell._core import REACH_FEATURES, Rules, as_rules
from freecell._support.files import File
from freecell._support.options import RulesLike

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"freecell.torch needs the train extra, or `pip install torch`: {error}", name=error.name
    ) from error

__all__ = ["CardNetwork", "as_policy"]

_is_tracing: Callable[[], bool] = torch.jit.is_tracing  # type: ignore[attr-defined]


class CardNetwork(nn.Module):
    """Logits and a value from the `"reach"` observation, under any rules.

    It has a row for each card that can move, is exposed or is in a cell, which also shows the
    cards beneath it. One MLP is shared by all rows. A row scores its card's five targets, and
    moves that cover that card.

    Args:
        width: The units of each layer.
        blocks: How often the rows take in the sum of their position's rows.
        rules: Which cards fit on which, as an observation does not show that. Their sizes do not
            matter. `save` stores them, but a `state_dict` does not.
    """

    _empty: Tensor

    def __init__(self, width: int = 64, blocks: int = 1, rules: RulesLike | None = None) -> None:
        super().__init__()
        if min(width, blocks) < 1:
            raise ValueError(f"width and blocks must be at least 1, not {width} and {blocks}")
        self.first, self.second = nn.Linear(INPUTS, width), nn.Linear(width, width)
        self.own = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(blocks))
        self.pooled = nn.ModuleList(nn.Linear(width, width) for _ in range(blocks))
        self.context = nn.ModuleList(nn.Linear(width, width) for _ in range(blocks))
        self.policy = nn.Linear(width, 6)
        self.value = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))
        # An untrained network plays almost uniformly.
        self.policy.weight.data *= 0.01
        self._wire(rules)

    def _wire(self, rules: RulesLike | None) -> None:
        self._rules = as_rules(rules)
        # This follows the network to any device and dtype, even if its layers are replaced.
        self.register_buffer("_empty", self.first.weight.new_empty(0), persistent=False)
        self._place_tables()

    def _place_tables(self) -> None:
        # These are no buffers, which `half` would round and `to_empty` would wipe. A network on the
        # meta device keeps them on the CPU, for `functional_call` with real weights.
        device = "cpu" if self._empty.is_meta else self._empty.device
        self._tables = [torch.from_numpy(table).to(device) for table in tables_under(self._rules)]

    def _apply(self, *arguments: Any, **options: Any) -> "CardNetwork":
        """PyTorch moves a module to a device through this."""
        super()._apply(*arguments, **options)  # type: ignore[no-untyped-call]
        self._place_tables()
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)  # type: ignore[no-untyped-call]
        if "_covers" in self._buffers:  # It is from release 0.2.0.
            del self._covers
            self._wire(None)

    @classmethod
    def pretrained(cls, file: File | None = None, rules: RulesLike | None = None) -> "CardNetwork":
        """The network of `Policy("baseline")`, or that in a file, on the CPU.

        A file is from `save`, or is a `state_dict` from `torch.save`, also of a compiled or
        distributed network. `rules` take the place of those that `save` stored.
        """
        if file is None:
            arrays, stored = weights.shipped()
        elif weights.is_archive(path := weights.path_of(file)):
            arrays, stored = weights.read(path)
        else:
            arrays, stored = weights.upgraded(_checkpoint(path)), None
        network = cls(len(arrays["first.weight"]), weights.blocks(arrays))
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        network._wire(stored if rules is None else rules)  # A subclass need not take them.
        return network

    def save(self, file: File) -> None:
        """Writes the rules and the weights, in half precision, as a NumPy archive.

        The file is written whole or not at all, and weights that are not finite are refused.
        A name without a suffix gets `.npz`.
        """
        weights.write(_arrays(self.state_dict()), self._rules, file)

    def forward(
        self, obs: Tensor | ArrayLike | Rows, mask: Tensor | ArrayLike
    ) -> tuple[Tensor, Tensor]:
        """Logits `(n, 260)`, which are minus infinity outside the mask, and values `(n,)`.

        It takes tensors or arrays, and moves them to the network's device. In place of `obs` it
        takes their `input_rows`.
        """
        device = self._empty.device
        mask = _tensor(mask).to(device, torch.bool)
        rows = obs if isinstance(obs, Rows) else self.input_rows(obs, mask)
        tables = [table.to(device) for table in self._tables]
        return outputs(self._layer, len(self.own), rows, mask, tables, _Tensors(device))

    def input_rows(self, obs: Tensor | ArrayLike, mask: Tensor | ArrayLike) -> Rows:
        """The part of a call that needs no weights, for a batch that is used more than once."""
        device = self._empty.device
        obs, mask = _tensor(obs).to(device), _tensor(mask).to(device, torch.bool)
        # To a tracer, shapes are tensors, and it would warn of a branch on them.
        if not _is_tracing() and (
            obs.shape[1:] != (52, len(REACH_FEATURES)) or mask.shape != (obs.shape[0], 260)
        ):
            raise ValueError(
                f'CardNetwork takes "reach" observations of shape (n, 52, {len(REACH_FEATURES)}) '
                f"and masks of shape (n, 260), not {tuple(obs.shape)} and {tuple(mask.shape)}"
            )
        arrays = _Tensors(device)
        tables = [table.to(device) for table in self._tables]
        if arrays.static or not obs.is_cpu or obs.requires_grad:
            rows = card_rows(obs, mask, tables, arrays)
        else:
            # On arrays this small, NumPy takes half the time of PyTorch. It has no bfloat16.
            obs = obs.float() if obs.dtype == torch.bfloat16 else obs
            built = card_rows(obs.numpy(), mask.numpy(), [t.numpy() for t in tables], Arrays())
            rows = Rows._make(None if part is None else torch.from_numpy(part) for part in built)
        return rows._replace(inputs=rows.inputs.to(self._empty.dtype))

    def _layer(self, name: str, inputs: Tensor) -> Any:
        return self.get_submodule(name)(inputs)


class _Tensors(Arrays):
    """PyTorch's operations, on one device."""

    xp = torch

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.static = (
            torch.compiler.is_compiling()
            or _is_tracing()
            or torch._C._are_functorch_transforms_active()
            or device.type == "meta"
        )

    def arange(self, stop: Any) -> Tensor:
        return torch.arange(stop, device=self.device)

    def cast(self, array: Tensor, dtype: torch.dtype) -> Tensor:
        return array.to(dtype)

    def relu(self, array: Tensor) -> Tensor:
        return array.relu_()

    def take(self, table: Tensor, indices: Tensor) -> Tensor:
        return table.index_select(0, indices)

    def put(self, values: Tensor, indices: Tensor, count: Any) -> Tensor:
        return values.new_zeros(count, *values.shape[1:]).index_add(0, indices, values)

    def sum_by(self, rows: Tensor, group: Tensor, count: Any) -> Tensor:
        return self.put(rows, group, count)


def _tensor(values: Tensor | ArrayLike) -> Tensor:
    # A tracer warns of `as_tensor`, even where that does nothing.
    return values if isinstance(values, Tensor) else torch.as_tensor(values)


def _checkpoint(path: Path) -> weights.Weights:
    """The weights in a file from `torch.save`."""
    refusal = f"{path} holds neither the state_dict of a CardNetwork nor what its save writes"
    with path.open("rb") as file:
        try:
            arrays = _arrays(torch.load(file, map_location="cpu", weights_only=True))
        except Exception as error:  # PyTorch raises many kinds, none of which names the file.
            raise ValueError(refusal) from error
    if "first.weight" not in arrays:
        raise ValueError(refusal)
    return arrays


def _arrays(state: dict[str, Tensor]) -> weights.Weights:
    """A `state_dict` as arrays, without what `torch.compile` and `DataParallel` add to names."""
    return {
        re.sub(r"\b(_orig_mod|module)\.", "", name): tensor.float().numpy(force=True)
        for name, tensor in state.items()
    }


def _weights_of(module: nn.Module) -> list[NDArray[Any]] | None:
    """The bytes of a module's state, by which a run folder knows it, if that is plain tensors."""
    state = module.state_dict().values()
    if not state or not all(
        type(part) is Tensor and part.layout == torch.strided and not part.is_quantized
        for part in state
    ):
        return None
    return [part.flatten().contiguous().view(torch.uint8).numpy(force=True) for part in state]


def _rules_of(module: nn.Module) -> Rules | None:
    """The rules that the `CardNetwork` within a module is wired for, if there is one."""
    return next((part._rules for part in module.modules() if isinstance(part, CardNetwork)), None)


class _Scores:
    """A module as a function of arrays. Unlike a closure, it can be pickled."""

    def __init__(self, module: nn.Module) -> None:
        self.module = module

    @torch.no_grad()
    def __call__(self, observations: NDArray[Any], masks: NDArray[Any]) -> Any:
        device = next((parameter.device for parameter in self.module.parameters()), None)
        modes = [(part, part.training) for part in self.module.modules()]
        with contextlib.suppress(NotImplementedError):  # An exported module's mode is fixed.
            self.module.eval()
        try:
            output = self.module(*(torch.tensor(a, device=device) for a in (observations, masks)))
        except torch.OutOfMemoryError:
            raise
        except (TypeError, RuntimeError) as error:
            raise misfit(self, observations, error) from error
        finally:
            for part, training in modes:
                part.training = training
        return output[0] if isinstance(output, tuple) else output

    def _freecell_weights(self) -> list[NDArray[Any]] | None:
        return _weights_of(self.module)

    @property
    def _freecell_rules(self) -> Rules | None:
        return _rules_of(self.module)

    def __repr__(self) -> str:
        return type(self.module).__name__


def as_policy(module: nn.Module, **options: Any) -> Policy:
    """A `Policy` whose scores are the logits of `module(obs, mask)`, with its weights as they are.

    The module returns logits `(n, 260)`, or a tuple that starts with them. It runs on its own
    device, in evaluation mode. `options` are those of `Policy`; `observation` is `"reach"` unless
    it is given.
    """
    options.setdefault("observation", "reach")
    return Policy(_Scores(module), **options)
