"""The text of a reply, in any of the forms that chat libraries give it."""

import re
from collections.abc import Mapping

from freecell._support.errors import WrongType

_ASSISTANT = {"assistant", "ai", "model"}
_ROLES = _ASSISTANT | {"user", "human", "system", "developer", "tool", "function"}
_REASONING = re.compile("think|thought|reason")


def text_of(reply: object) -> str:
    """The text of a string, a message, a list of blocks, or a conversation's last assistant."""
    if reply is None or isinstance(reply, str):
        return reply or ""
    if not isinstance(reply, list | tuple):
        return text_of(_first_field(reply, "content", "parts"))
    roles = list(map(_role, reply))
    own = [message for message, role in zip(reply, roles, strict=True) if role in _ASSISTANT]
    if own:
        return text_of(own[-1])
    if unknown := set(roles) - _ROLES - {""}:
        raise WrongType(f"no message has the role 'assistant', but one has {min(unknown)!r}")
    return "" if any(roles) else "\n".join(map(_block_text, reply))


def _role(message: object) -> str:
    """The role in lower case, which LangChain calls the type. A block has none."""
    kind = str(_field(message, "type")).lower()
    return str(_field(message, "role") or "").lower() or (kind if kind in _ROLES else "")


def _block_text(block: object) -> str:
    if isinstance(block, str):
        return block
    if _field(block, "thought") or _REASONING.search(kind := str(_field(block, "type") or "")):
        return ""
    # A block of another type, such as a picture or a tool's call, has no text.
    return text_of(_field(block, "text") if kind else _first_field(block, "text", "content"))


def _first_field(value: object, *names: str) -> object:
    for name in names:
        if name in value if isinstance(value, Mapping) else hasattr(value, name):
            return _field(value, name)
    found = f"the keys {list(value)}" if isinstance(value, Mapping) else type(value).__name__
    raise WrongType(
        "a reply must be a str, a chat message with 'content' or 'parts', or a list of messages "
        f"or of blocks with 'text', not {found}"
    )


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
