"""From a command's function to the one that Typer calls, whose parameters are the command line's.

A parameter annotated `Annotated[Rules, Group(rules)]` stands for all those of the function `rules`,
and is given its result. So options that several commands share are written once.
"""

import functools
import inspect
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperOption

# `~`, `~/runs` or `~ada/runs`. Windows would take a file such as `~draft.txt` for a user's name.
_AT_HOME = re.compile(r"~$|~[^/\\]*[/\\]")
_NOT_PATHS = ("name",)


@dataclass(frozen=True)
class Group:
    function: Callable[..., Any]


class Command(TyperCommand):
    """Refuses a second value for an option that takes one. Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if takes_one and count > 1:
                raise ValueError(f"{option.opts[0]} takes one value, but is given {count}")
        return super().parse_args(ctx, args)


def bind(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def bound(**values: Any) -> Any:
        paths = {key: _expanded(value) for key, value in values.items() if key not in _NOT_PATHS}
        return _call(command, values | paths)

    parameters = _flattened(command)
    bound.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    bound.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return bound


def _group_of(parameter: inspect.Parameter) -> Group | None:
    note = getattr(parameter.annotation, "__metadata__", [None])[0]
    return note if isinstance(note, Group) else None


def _flattened(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    found: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        group = _group_of(parameter)
        own = {name: parameter.replace(kind=parameter.KEYWORD_ONLY)}
        found |= _flattened(group.function) if group else own
    return found


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        group = _group_of(parameter)
        arguments[name] = _call(group.function, values) if group else values[name]
    return function(**arguments)


def _expanded(value: Any) -> Any:
    """`value` with a leading `~` as the home folder."""
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    if isinstance(value, str | Path) and _AT_HOME.match(str(value)):
        return type(value)(os.path.expanduser(value))
    return value
