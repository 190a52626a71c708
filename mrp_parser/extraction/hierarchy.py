"""The tree in a graph, which says whose phrase each node belongs to.

In "the owl that Kim saw slept", both verbs have the owl as an argument. The owl hangs from
"slept", which the top reaches first, and "saw" hangs from the owl.
"""

from collections import deque
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from mrp_parser.extraction.walking import NodeView, Walk


class Attachment(NamedTuple):
    parent: "NodeView | None"
    role: str | None  # in which the child is the parent's argument; None if it modifies the parent


_Candidate = tuple["NodeView", Attachment]
_ROOT = Attachment(None, None)


class Hierarchy:
    """`order` has each node just before all those under it."""

    def __init__(self, walk: "Walk") -> None:
        self.parents: dict[NodeView, Attachment] = {}
        self.children: dict[NodeView, list[NodeView]] = {node: [] for node in walk.nodes.values()}
        self._edges = walk.graph.edges
        self._ties: dict[NodeView, list[NodeView]] = {}
        for first, second in walk.ties:
            self._ties.setdefault(first, []).append(second)
            self._ties.setdefault(second, []).append(first)
        # By priority. A second verb with the same subject thus joins the first verb through its
        # conjunction, and does not pass for a relative clause.
        self._arguments: deque[_Candidate] = deque()
        self._of_clauses: deque[_Candidate] = deque()
        self._of_nouns: deque[_Candidate] = deque()
        self._loose: deque[_Candidate] = deque()
        for root in walk.top, *self.children:
            if root and root not in self.parents:
                self._grow(root)
        self.order = self._in_preorder()
        self._ranges = self._subtrees()

    def under(self, node: "NodeView") -> range:
        """The places in `order` of the node and of all that hangs from it."""
        return self._ranges[node]

    def dominates(self, upper: "NodeView", lower: "NodeView") -> bool:
        return self._ranges[lower].start in self._ranges[upper]

    def _grow(self, root: "NodeView") -> None:
        self._arguments.append((root, _ROOT))
        while waiting := self._arguments or self._of_clauses or self._of_nouns or self._loose:
            node, attachment = waiting.popleft()
            if node in self.parents:
                continue
            if node.quantifier or not node.incoming:
                self._attach(node, attachment)
                continue
            # An edge may point at a verb, past the negation or the modal that is over it.
            for member, role in reversed(self._governors(node).items()):
                self._attach(member, attachment._replace(role=role) if role else attachment)
                attachment = Attachment(member, None)

    def _governors(self, node: "NodeView") -> dict["NodeView", str | None]:
        """The node and the unattached ones over it, upwards, each with its role in the next."""
        chain: dict[NodeView, str | None] = {}
        while True:
            chain[node] = None
            for link in node.incoming:
                upper = link.node
                is_free = upper not in self.parents and upper not in chain
                if is_free and upper.governs(link._replace(node=node)):
                    chain[node], node = link.role, upper
                    break
            else:
                return chain

    def _attach(self, node: "NodeView", attachment: Attachment) -> None:
        parents = self.parents
        parents[node] = attachment
        if attachment.parent:
            self.children[attachment.parent].append(node)
        for role, argument, _, edge in node.outgoing:
            if argument not in parents:
                is_remote = self._edges[edge].attributes and self._edges[edge].is_remote
                queue = self._loose if is_remote else self._arguments
                queue.append((argument, Attachment(node, role or "argument")))
        modified = Attachment(node, None)
        queue = self._of_nouns if node.is_nominal else self._of_clauses
        for link in node.incoming:
            if link.node not in parents:
                queue.append((link.node, modified))
        for other in self._ties.get(node, ()):
            self._loose.append((other, modified))

    def _in_preorder(self) -> list["NodeView"]:
        order = []
        stack = [node for node, attachment in self.parents.items() if not attachment.parent]
        while stack:
            order.append(node := stack.pop())
            stack += self.children[node]
        return order

    def _subtrees(self) -> dict["NodeView", range]:
        ranges: dict[NodeView, range] = {}
        for place in reversed(range(len(self.order))):
            node = self.order[place]
            children = self.children[node]  # the first of them is the last in the order
            ranges[node] = range(place, ranges[children[0]].stop if children else place + 1)
        return ranges
