"""The forward pass of the policy-and-value network, written once for NumPy, PyTorch and JAX."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from freecell._agents import weights
from freecell._agents.arrays import Arrays
from freecell._agents.card_rows import Rows, card_rows


def outputs(
    layer: Callable[[str, Any], Any],
    blocks: int,
    rows: Rows,
    masks: Any,
    tables: Sequence[Any],
    arrays: Arrays,
) -> tuple[Any, Any]:
    """Logits, which are minus infinity outside the masks, and values.

    `layer(name, inputs)` applies the part of `freecell.torch.CardNetwork` that has this name.
    """
    xp, relu, size = arrays.xp, arrays.relu, masks.shape[0]

    def counted(values: Any) -> Any:
        return values if rows.shown is None else xp.where(rows.shown[:, None], values, 0)

    hidden = relu(layer("second", relu(layer("first", rows.inputs))))
    for block in range(blocks):
        total = arrays.sum_by(counted(hidden), rows.position, size) / 8
        shared = layer(f"context.{block}", relu(layer(f"pooled.{block}", total)))
        change = layer(f"own.{block}", hidden)
        change += arrays.take(shared, rows.position)
        hidden = hidden + relu(change)

    # A card has a score for each of its five targets, and a sixth for being covered.
    # They go where the card's actions are, which is at 52 times the target plus the card.
    actions = (rows.place + 5 * 52 * rows.position)[:, None] + 52 * arrays.arange(6)
    scores = counted(layer("policy", hidden)).reshape(-1)
    scores = arrays.put(scores, actions.reshape(-1), 6 * 52 * size).reshape(-1, 6 * 52)
    # A parent of 52 does not exist, so the move onto it is masked, whatever its score.
    parents = tables[0][:2].reshape(-1).clip(max=51)
    onto_parents = scores[:, 3 * 52 : 5 * 52] + scores[:, 5 * 52 + parents]
    logits = xp.concatenate([scores[:, : 3 * 52], onto_parents], 1)
    return xp.where(masks, logits, -xp.inf), layer("value", total)[:, 0]


def forward(
    parameters: Mapping[str, Any], reach: Any, masks: Any, tables: Sequence[Any], arrays: Arrays
) -> tuple[Any, Any]:
    """The `outputs` for `"reach"` observations, from weights under their names in a file."""

    def layer(name: str, inputs: Any) -> Any:
        if name == "value":
            return layer("value.2", arrays.relu(layer("value.0", inputs)))
        product = inputs @ parameters[f"{name}.weight"].T
        if f"{name}.bias" in parameters:
            product += parameters[f"{name}.bias"]
        return product

    rows = card_rows(reach, masks, tables, arrays)
    return outputs(layer, weights.blocks(parameters), rows, masks, tables, arrays)
