"""A trained parser's weights, laid out for a grown vocabulary.

What is new starts out without effect. A new word feature looks like the unknown one that it was,
and a new action or rule scores well below the mean of its old rivals, so it does not yet win.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import torch
from allennlp.modules import Embedding
from torch import Tensor, nn

from mrp_parser.decoders.grown_inventory import macro_places, rules_by_kind
from mrp_parser.decoders.transition.features import StateFeatures
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.errors import MrpParserError
from mrp_parser.labels.lexicon import Lexicon

_UNKNOWN = 1  # in AllenNLP's vocabularies
# In logits. It outweighs the lexicon's evidence for a new rule, and a few dozen steps undo it.
_HANDICAP = 12.0


class _Layout(NamedTuple):
    """Where a layer's old rows go. Any other row is the mean of its old `models`, or zeros."""

    places: Sequence[int]
    models: dict[int, Sequence[int]]
    dim: int = 0


def grow_weights(old: Any, new: Any) -> dict[str, Tensor]:
    """A state for the `GraphParser` called `new`."""
    trained, state = old.state_dict(), new.state_dict()
    layouts = dict(chain.from_iterable(map(_layouts, old.members, new.members)))
    for name, fresh in state.items():
        owner, _, part = name.rpartition(".")
        layout = layouts.get(new.get_submodule(owner))
        if layout:
            state[name] = _grown(trained.get(name), fresh, layout, part == "bias")
        elif name in trained and trained[name].shape == fresh.shape:
            state[name] = trained[name]
        else:
            raise MrpParserError(f"cannot fine-tune on new labels: no rule for growing {name}")
    return dict(state)


def _grown(trained: Tensor | None, fresh: Tensor, layout: _Layout, is_bias: bool) -> Tensor:
    rows = torch.zeros_like(fresh).movedim(layout.dim, 0)
    if trained is not None:
        trained = trained.movedim(layout.dim, 0)
        rows[list(layout.places)] = trained
    for row, models in layout.models.items():
        if models and trained is not None:
            rows[row] = trained[list(models)].mean(0)
        rows[row] -= _HANDICAP * is_bias
    return rows.movedim(0, layout.dim)


def _layouts(old: Any, new: Any) -> Iterator[tuple[nn.Module, _Layout]]:
    before, after = old.system, new.system
    for name, module in old.embedder.named_modules():
        if isinstance(module, Embedding):
            grown = new.embedder.get_submodule(name)
            yield grown, _appended(module.num_embeddings, grown.num_embeddings, [_UNKNOWN])

    macros = _macros(before, after)
    yield new.action_scorer.layers[-1], macros
    if features := new.action_scorer.features:
        slots = zip(_slots(before), _slots(after), strict=True)
        yield features, _Layout([row for was, now in slots for row in now[: len(was)]], {})

    if actions := getattr(new.state_encoder, "actions", None):
        special = range(len(after.macros), actions.num_embeddings)
        yield actions, macros._replace(places=[*macros.places, *special])
    if kinds := getattr(new.state_encoder, "kinds", None):
        yield kinds, _appended(len(before.kinds), len(after.kinds), range(len(before.kinds)))

    if new.reranker:
        for layer in new.reranker.roles, new.reranker.role_scores:
            yield layer, _appended(len(before.roles), len(after.roles), range(len(before.roles)))

    outgoing, incoming = len(after.kinds), len(after.kinds) + len(after.roles)
    roles = [start + role for start in (outgoing, incoming) for role in before.roles.values()]
    yield new.tagger.structure, _Layout([*before.kinds.values(), *roles], {}, dim=1)
    for (tag, lexicon), head in zip(new.tagger.lexicons.items(), new.tagger.heads, strict=True):
        yield head, _rules(old.tagger.lexicons.get(tag), lexicon, head.out_features)


def _appended(before: int, after: int, models: Sequence[int]) -> _Layout:
    return _Layout(range(before), dict.fromkeys(range(before, after), models))


def _macros(old: TransitionSystem, new: TransitionSystem) -> _Layout:
    return _Layout(
        macro_places(old, new),
        {
            row: [index for index, rival in enumerate(old.actions) if rival.move is action.move]
            for row, action in enumerate(new.actions)
            if action not in old.action_ids
        },
    )


def _slots(system: TransitionSystem) -> Iterable[range]:
    """The rows of each state feature. New kinds and roles come last in theirs."""
    return StateFeatures(system).slot_rows.values()


def _rules(old: Lexicon | None, new: Lexicon, outputs: int) -> _Layout:
    """A head scores the rules, and its last outputs weigh the evidence."""
    if old is None:
        return _Layout((), dict.fromkeys(range(1, len(new.rules)), ()))  # rule 0: no such tag
    taken = rules_by_kind(old)
    rivals: dict[int, set[int]] = {row: set() for row in range(len(old.rules), len(new.rules))}
    for kind, rules in rules_by_kind(new).items():
        for rule in rules & rivals.keys():
            rivals[rule] |= taken[kind]
    places = [*range(len(old.rules)), *range(len(new.rules), outputs)]
    return _Layout(places, {row: sorted(rules) for row, rules in rivals.items()})
