"""The labels of a corpus, and which of them rule each other out."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from mrp_parser.decoders.biaffine.supertags import Tagset
from mrp_parser.decoders.text_to_graph.notation import END, Label, Use
from mrp_parser.graphs.skeleton import Role, Skeleton

LabelSet = int  # bit i stands for label i
ArcEnd = tuple[Role, bool]  # a role at a vertex, and whether the arc leads to that vertex


class Labels:
    """Label 0 is that of an end. `repeated` has the arc ends that a vertex can have twice."""

    def __init__(self, labels: Iterable[Label], repeated: Iterable[ArcEnd]) -> None:
        self.all = list(dict.fromkeys([END.label, *labels]))
        self.ids = {label: index for index, label in enumerate(self.all)}
        self.repeated = list(dict.fromkeys(repeated))
        self.by_use: dict[Use, LabelSet] = defaultdict(int)
        self._by_end: dict[ArcEnd, LabelSet] = defaultdict(int)
        for index, label in enumerate(self.all):
            self.by_use[label.use] |= 1 << index
            if label.use in ("child", "reference"):
                self._by_end[label.role, label.is_inverse] |= 1 << index

    def barred_by(self, role: Role, is_incoming: bool) -> tuple[LabelSet, LabelSet]:
        """At a vertex with this arc end: while it is open, and in a reference to it."""
        if (role, is_incoming) in self.repeated:
            return 0, 0
        return self._by_end[role, is_incoming], self._by_end[role, not is_incoming]

    @property
    def tagset(self) -> Tagset:
        """Each label has two parts."""
        named = [
            (("node", use, kind), ("arc", role, is_inverse))
            for use, kind, role, is_inverse in self.all
        ]
        return Tagset.of(dict[Hashable, Sequence[Hashable]](zip(self.all, named, strict=True)))


def repeated_ends(golds: Iterable[Skeleton]) -> list[ArcEnd]:
    found: list[ArcEnd] = []
    for gold in golds:
        ends = Counter(
            (vertex, (role, is_incoming))
            for source, target, role in dict.fromkeys(gold.arcs)
            for vertex, is_incoming in ((source, False), (target, True))
        )
        found += [end for (_, end), count in ends.items() if count > 1]
    return list(dict.fromkeys(found))
