"""The subjects of "fail", "begin", "seem" and the like, which the graph gives to the next verb."""

from collections.abc import Mapping

from mrp_parser.extraction.contexts import core_of
from mrp_parser.extraction.walking import NodeView


def roles_of(head: NodeView) -> Mapping[str, NodeView]:
    """Its arguments. "Kim failed to pay" gets the roles of "Kim tried to pay"."""
    clause = _complement(head)
    while clause:
        for _, node in sorted(clause.arguments.items()):
            if node.is_nominal and (node.node.anchors < head.node.anchors or not node.is_spoken):
                return {"ARG1": node, "ARG2": head.arguments["ARG1"]}
        clause = _complement(clause)  # "seems to have begun to pay"
    return head.arguments


def _complement(verb: NodeView) -> NodeView | None:
    """A verb's only argument, if that is a clause after it."""
    only = verb.arguments.get("ARG1") if len(verb.arguments) == 1 else None
    if verb.pos != "v" or not only or only.is_nominal:
        return None
    clause = core_of(only)
    if not (verb.node.anchors and clause.node.anchors > verb.node.anchors):
        return None
    end = verb.node.anchors[0].end
    is_aside = "," in verb.walk.phrases.text[end - 1 : end + 1]  # "Kim, it seems, left"
    return None if is_aside else clause
