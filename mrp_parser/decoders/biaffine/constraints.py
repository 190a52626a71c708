"""From each vertex's own preferences to arcs that fit together.

The network scores the target of each vertex and role alone. Mostly its best choices make a good
graph. Where they do not, they are changed at the least cost, so that

- a quantifier binds one vertex, and no vertex is bound twice;
- there is no cycle;
- the graph is connected.

`scores` are log-probabilities of shape (vertices, roles, vertices + 1). The last column is for no
target, so that `NONE` indexes it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Flags, Floats, Ids, best_assignment
from mrp_parser.decoders.biaffine.segments import NONE, arcs_of
from mrp_parser.graphs.meaning import BV
from mrp_parser.graphs.skeleton import Kind, Skeleton

# In log-probability: what it costs to leave a quantifier or a noun without the other. That cannot
# be ruled out, since the supertags may not give as many of the one as of the other.
_UNBOUND = 4.0
_NEARLY_ALWAYS = 0.98


class Binding(NamedTuple):
    """The role from quantifiers to nouns, and which kinds or which vertices are those."""

    role: int
    is_quantifier: Flags
    is_noun: Flags

    def among(self, kinds: Ids) -> "Binding":
        """From a binding over kinds, one over vertices of these kinds."""
        return Binding(self.role, self.is_quantifier[kinds], self.is_noun[kinds])

    def penalty(self, targets: Ids) -> float:
        binds = targets[:, self.role] != NONE
        is_bound = numpy.zeros(len(targets), bool)
        is_bound[targets[binds, self.role]] = True
        idle, unbound = self.is_quantifier & ~binds, self.is_noun & ~is_bound
        return _UNBOUND * int(numpy.count_nonzero(idle) + numpy.count_nonzero(unbound))

    def binds_twice(self, targets: Ids) -> bool:
        bound = [target for target in targets[:, self.role].tolist() if target != NONE]
        return len(set(bound)) < len(bound)


def quantifiers_and_nouns(golds: Sequence[Skeleton]) -> tuple[list[Kind], list[Kind]]:
    """The kinds that nearly always bind, and those that nearly always are bound."""
    frequencies = Counter(vertex.kind for gold in golds for vertex in gold.vertices)
    binding, bound = Counter[Kind](), Counter[Kind]()
    for _, vertices, arcs, _ in golds:
        for source, target, role in arcs:
            if role == BV:
                binding[vertices[source].kind] += 1
                bound[vertices[target].kind] += 1

    def usual(counts: Mapping[Kind, int]) -> list[Kind]:
        return [kind for kind, n in counts.items() if n >= _NEARLY_ALWAYS * frequencies[kind]]

    return usual(binding), usual(bound)


def best_targets(scores: Floats) -> Ids:
    """Each choice on its own."""
    best: Ids = scores.argmax(axis=-1)
    return numpy.where(best == scores.shape[-1] - 1, NONE, best)


def coherent_targets(scores: Floats, binding: Binding | None) -> Ids:
    """(vertices, roles)"""
    targets = best_targets(scores)
    # The later repairs must not undo the first, so they give the binding role no new target.
    is_free_role = numpy.ones(scores.shape[1], bool)
    if binding:
        is_free_role[binding.role] = False
        if binding.binds_twice(targets) or binding.penalty(targets):
            _bind(scores[:, binding.role], targets, binding)
    if _has_cycle(targets):
        _break_cycles(scores, targets, is_free_role)
    if len(set(components := _components(targets))) > 1:
        _connect(scores, targets, is_free_role, numpy.array(components))
    return targets


def is_as_coherent(changed: Ids, coherent: Ids, binding: Binding | None) -> bool:
    """Whether the `changed` targets keep the constraints as well as the `coherent` ones."""
    if binding and (
        binding.binds_twice(changed) or binding.penalty(changed) > binding.penalty(coherent)
    ):
        return False
    is_as_connected = len(set(_components(changed))) <= len(set(_components(coherent)))
    return is_as_connected and not _has_cycle(changed)


def _bind(scores: Floats, targets: Ids, binding: Binding) -> None:
    """An assignment problem. `scores` are those of the binding role."""
    bound = targets[:, binding.role]
    (sources,) = numpy.nonzero(binding.is_quantifier | (bound != NONE))
    to_vertex = scores[sources, :-1] + _UNBOUND * binding.is_noun
    # Each source has a column of its own for binding nothing.
    to_none = numpy.full((len(sources), len(sources)), -numpy.inf)
    numpy.fill_diagonal(to_none, scores[sources, NONE] - _UNBOUND * binding.is_quantifier[sources])
    _, columns = best_assignment(numpy.hstack([to_vertex, to_none]))
    bound[sources] = numpy.where(columns < len(targets), columns, NONE)


def _has_cycle(targets: Ids) -> bool:
    """Whether some vertices are left when those without a source are removed, again and again."""
    count = len(targets)
    successors: list[list[int]] = [[] for _ in range(count)]
    source_counts = [0] * count
    for source, target in arcs_of(targets):
        successors[source].append(target)
        source_counts[target] += 1
    removed = [vertex for vertex in range(count) if not source_counts[vertex]]
    for vertex in removed:
        for target in successors[vertex]:
            source_counts[target] -= 1
            if not source_counts[target]:
                removed.append(target)
    return len(removed) < count


def _break_cycles(scores: Floats, targets: Ids, is_free_role: Flags) -> None:
    """Add the arcs again, the surest first. One that would close a cycle looks elsewhere."""
    sources, roles = numpy.nonzero(targets != NONE)
    runner_up, best = numpy.sort(scores[sources, roles], axis=1)[:, -2:].T
    order = numpy.lexsort([runner_up - best, is_free_role[roles]])  # the bindings before all others
    reaches = numpy.eye(len(targets), dtype=bool)
    for source, role in zip(sources[order].tolist(), roles[order].tolist(), strict=True):
        target = targets[source, role]
        if reaches[target, source]:
            options = scores[source, role].copy()
            options[:-1][reaches[:, source] | ~is_free_role[role]] = -numpy.inf
            target = targets[source, role] = best_targets(options)
        if target != NONE:
            reaches[reaches[:, source]] |= reaches[target]


def _components(targets: Ids) -> list[int]:
    """For each vertex, a number that it shares with all that it is connected to."""
    labels = list(range(len(targets)))
    members = [[vertex] for vertex in labels]
    for source, target in arcs_of(targets):
        kept, merged = labels[source], labels[target]
        if kept != merged:
            if len(members[kept]) < len(members[merged]):
                kept, merged = merged, kept
            for vertex in members[merged]:
                labels[vertex] = kept
            members[kept] += members[merged]
    return labels


def _connect(scores: Floats, targets: Ids, is_free_role: Flags, components: Ids) -> None:
    """Give unused roles a target in another component, the cheapest first (after Kruskal)."""
    is_unused = (targets == NONE) & is_free_role
    gains = scores[:, :, :-1] - scores[:, :, -1:]
    gains[~is_unused] = -numpy.inf
    best_gains = gains.max(axis=1)  # (sources, targets)
    while True:
        best_gains[components[:, None] == components] = -numpy.inf
        source, target = divmod(int(best_gains.argmax()), len(targets))
        if best_gains[source, target] == -numpy.inf:
            return
        role = gains[source, :, target].argmax()
        targets[source, role], gains[source, role] = target, -numpy.inf
        best_gains[source] = gains[source].max(axis=0)
        components[components == components[target]] = components[source]
