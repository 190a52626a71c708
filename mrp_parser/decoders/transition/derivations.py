"""Going through a finished derivation again: to give each decision its due, or to show it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from mrp_parser.decoders.decoder import PartScores
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.trace import Hypothesis
from mrp_parser.graphs.skeleton import Skeleton

_ELEMENTS_SHOWN = 5  # of each structure


def part_scores(hypothesis: Hypothesis) -> PartScores:
    """A macro's log-probability counts for each arc that it adds and each node that it shapes.

    It is nearby for those nodes, for the ends of those arcs, and for whatever was s0 or b0.
    """
    system, final = hypothesis.trace.system, hypothesis.state
    own, nearby = dict.fromkeys(final.vertices, 0.0), dict.fromkeys(final.vertices, 0.0)
    arcs: list[float] = []
    state, actions = system.initial_state(final.length), iter(hypothesis.actions)
    for count, score in hypothesis.decisions:
        met, shaped = set[int | None](), set[int | None]()
        for action in islice(actions, count):
            met.update((state.s0, state.b0))
            element = system.apply(state, action)
            if added := state.arcs[len(arcs) :]:
                arcs += [score] * len(added)
                met.update(end for arc in added for end in (arc.source, arc.target))
            else:
                shaped.add(element)
        for node in own.keys() & shaped:
            own[node] += score
        for node in own.keys() & (met | shaped):
            nearby[node] += score
    return PartScores(list(own.values()), arcs, list(nearby.values()))


def derivation_table(
    system: TransitionSystem, gold: Skeleton, words: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """Each action with the state that it leads to. The stack's top and the buffer's front meet."""
    state = system.initial_state(len(words))

    def name(element: int) -> str:
        if element < len(words):
            return words[element]
        if element not in state.vertices:
            return "ROOT"
        return f"{state.vertices[element].kind or ''}#{element - len(words)}"

    def structures() -> Iterator[str]:
        for pile in state.stack, state.list, state.buffer:
            names = ["…"] * (len(pile.elements) > _ELEMENTS_SHOWN)
            names += map(name, pile.elements[-_ELEMENTS_SHOWN:])
            yield " ".join(names if pile is state.stack else reversed(names))

    yield "action", "stack", "list", "buffer", "new edge"
    yield "", *structures(), ""
    for action in system.derive(gold)[0]:
        arcs, tops = len(state.arcs), len(state.tops)
        system.apply(state, action)
        new = [f"{name(s)} -{role or ''}-> {name(t)}" for s, t, role in state.arcs[arcs:]]
        new += [f"top: {name(top)}" for top in state.tops[tops:]]
        yield str(system.actions[action]), *structures(), ", ".join(new)
