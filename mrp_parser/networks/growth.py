"""Trained weights, laid out for a vocabulary that has grown.

A layer with a row for each kind, role, action or rule names those rows. A row that the old layer
had too keeps its weights, wherever it now stands. A new one starts out without effect.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from mrp_parser.errors import MrpParserError

# In logits. It outweighs the lexicon's evidence for a new rule, and a few dozen steps undo it.
_HANDICAP = 12.0


class Rows(NamedTuple):
    """A new row is zeros, unless `like` gives some rows for its name.

    It is then the mean of the old ones among those, and if the layer has a bias, it scores well
    below them, so that it does not yet win.
    """

    names: Sequence[Hashable]
    like: Callable[[Any], Iterable[Hashable]] = lambda _: ()
    dim: int = 0  # 1 where they are the layer's inputs; it must then have no bias

    @classmethod
    def alike(cls, names: Iterable[Hashable]) -> "Rows":
        """Each new row is like all the old ones."""
        listed = list(names)
        return cls(listed, lambda _: listed)


class Growing:
    """A module with layers whose size depends on the vocabulary."""

    def rows(self) -> Mapping[nn.Module, Rows]:
        return {}


def grow_weights(old: nn.Module, new: nn.Module) -> dict[str, Tensor]:
    """A state for `new`, which has the architecture of `old` and a grown vocabulary."""
    trained, state = old.state_dict(), new.state_dict()
    old_rows, new_rows = _rows_by_layer(old), _rows_by_layer(new)
    for name, fresh in state.items():
        layer, _, part = name.rpartition(".")
        if layer in new_rows:
            names = old_rows[layer].names if layer in old_rows else ()
            handicap = _HANDICAP if part == "bias" else 0.0
            state[name] = _grown(trained.get(name, fresh), names, fresh, new_rows[layer], handicap)
        elif trained.get(name, fresh).shape == fresh.shape:  # a new head starts afresh
            state[name] = trained.get(name, fresh)
        else:
            raise MrpParserError(
                f"cannot fine-tune on new labels: no module names the rows of {name}"
            )
    return dict(state)


def _rows_by_layer(model: nn.Module) -> dict[str, Rows]:
    names = {layer: name for name, layer in model.named_modules()}
    growing = (module for module in names if isinstance(module, Growing))
    return {names[layer]: rows for module in growing for layer, rows in module.rows().items()}


def _grown(
    trained: Tensor, old_names: Sequence[Hashable], fresh: Tensor, rows: Rows, handicap: float
) -> Tensor:
    places = {name: place for place, name in enumerate(old_names)}
    trained, grown = trained.movedim(rows.dim, 0), torch.zeros_like(fresh).movedim(rows.dim, 0)
    for row, name in enumerate(rows.names):
        if name in places:
            grown[row] = trained[places[name]]
        elif similar := list(rows.like(name)):
            if old_places := sorted({places[other] for other in similar if other in places}):
                grown[row] = trained[old_places].mean(0)
            grown[row] -= handicap
    return grown.movedim(0, rows.dim)
