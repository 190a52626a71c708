"""Training sentences as people also type them: in lower case, or without the final stop.

>>> without_final_stop(lower_cased(Graph("1", "Owls hunt."))).input
'owls hunt'
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from allennlp.data import DataLoader, Instance, TensorDict
from allennlp.data.data_loaders import MultiProcessDataLoader
from overrides import overrides

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.graph import Anchor, Graph, NamedValues
from mrp_parser.plugin.reader import GraphReader, sentence_of


def lower_cased(graph: Graph) -> Graph:
    """A property that is copied from the text, such as a name, changes with it."""
    text = graph.input or ""
    if len(text.lower()) != len(text):  # the anchors would shift
        return graph

    def copied(properties: NamedValues) -> NamedValues:
        return tuple(
            (k, v.lower() if isinstance(v, str) and v in text else v) for k, v in properties
        )

    nodes = tuple(node._replace(properties=copied(node.properties)) for node in graph.nodes)
    return replace(graph, input=text.lower(), nodes=nodes)


def without_final_stop(graph: Graph) -> Graph:
    """A stop that has a node of its own stays."""
    text = (graph.input or "").rstrip(".?! ")
    if not text or any(start >= len(text) for node in graph.nodes for start, _ in node.anchors):
        return graph
    nodes = tuple(
        node._replace(anchors=tuple(Anchor(a, min(b, len(text))) for a, b in node.anchors))
        for node in graph.nodes
    )
    return replace(graph, input=text, nodes=nodes)


@DataLoader.register("mrp_varied")
class VariedLoader(MultiProcessDataLoader):
    """Changes other sentences in each epoch. The inventory is learned from the originals.

    Adding copies would cost time, and would make a word that occurs once look familiar.

    # Parameters

    lower_case, no_final_stop : the share of sentences that get each change.
    """

    def __init__(self, lower_case: float = 0.0, no_final_stop: float = 0.0, **kwargs: Any) -> None:
        if not (0 <= lower_case <= 1 and 0 <= no_final_stop <= 1):
            raise MrpParserError("lower_case and no_final_stop are shares, from 0 to 1")
        self._changes = (lower_cased, lower_case), (without_final_stop, no_final_stop)
        super().__init__(**kwargs)

    @overrides(check_signature=False)
    def _instances_to_batches(
        self, instance_iterator: Iterable[Instance], move_to_device: bool
    ) -> Iterator[TensorDict]:
        return super()._instances_to_batches(map(self._varied, instance_iterator), move_to_device)

    def _varied(self, instance: Instance) -> Instance:
        reader, sentence = cast(GraphReader, self.reader), sentence_of(instance)
        graph = sentence.graph
        if graph.tokens or reader.companion or sentence.alignment:
            cause = "mrp_varied changes the text, which given tokens or alignments rule out"
            raise InputError(cause, sentence.path, sentence.line, graph.id)
        for change, share in self._changes:
            if random.random() < share:
                graph = change(graph)
        if graph is sentence.graph:
            return instance
        return reader.text_to_instance(graph, sentence.path, sentence.line)
