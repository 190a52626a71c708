"""The fragments and operations that the network chooses from."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from mrp_parser.decoders.am.algebra import APPLY, EMPTY, JOIN, MODIFY, Fragment, Operation
from mrp_parser.decoders.biaffine.supertags import Tagset

# That a corpus adds. Each has its own scores, and the rarer ones are seen once or twice.
_MOST_FRAGMENTS = 2000


class FragmentLexicon:
    """Fragment 0 is the empty one."""

    def __init__(self, fragments: Iterable[Fragment]) -> None:
        self.fragments = list(dict.fromkeys([EMPTY, *fragments]))
        self.fragment_ids = {fragment: index for index, fragment in enumerate(self.fragments)}
        names = dict.fromkeys(name for fragment in self.fragments for name, _ in fragment.type)
        at_sources = (Operation(how, name) for name in names for how in (APPLY, MODIFY))
        self.operations = [Operation(JOIN), *at_sources]
        self.operation_ids = {operation: index for index, operation in enumerate(self.operations)}

    def with_commonest(self, fragments: Iterable[Fragment]) -> "FragmentLexicon":
        commonest = Counter(fragments).most_common(_MOST_FRAGMENTS)
        return FragmentLexicon([*self.fragments, *(fragment for fragment, _ in commonest)])

    @property
    def tagset(self) -> Tagset:
        return Tagset.of({own: list(dict.fromkeys(_parts(own))) for own in self.fragments})


def _parts(fragment: Fragment) -> Iterator[Hashable]:
    kinds, _, arcs, sources = fragment
    yield from (("kind", kind, kinds[:place].count(kind)) for place, kind in enumerate(kinds))
    yield from (("source", *source) for source in sources)
    for origin, target, role in arcs:
        if isinstance(origin, str) or isinstance(target, str):
            yield "arc", role, isinstance(origin, str)
