"""A vocabulary that also holds the inventory, so that the archive does."""

from collections.abc import Iterable, Iterator
from typing import cast

from allennlp.data import Instance, Vocabulary
from allennlp.data.fields import MetadataField

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.frameworks.inventory import Inventory

# Its only entry is the inventory, as JSON. AllenNLP pads no namespace that ends in "labels".
_NAMESPACE = "mrp_inventory_labels"


@Vocabulary.register("mrp_inventory", constructor="from_graphs")
class InventoryVocabulary(Vocabulary):
    @classmethod
    def from_graphs(
        cls, instances: Iterable[Instance], min_count: dict[str, int] | None = None
    ) -> Vocabulary:
        """Count the indexers' items as usual, and learn kinds, roles and rules from the graphs."""
        sentences = []

        def gold_instances() -> Iterator[Instance]:
            for instance in instances:
                sentence = cast(MetadataField, instance["sentence"]).metadata
                if not sentence.has_gold:
                    cause = "the training data has text without a graph"
                    raise InputError(cause, sentence.path, sentence.line, sentence.graph.id)
                sentences.append(sentence)
                yield instance

        vocabulary = cls.from_instances(gold_instances(), min_count=min_count)
        if not any(sentence.graph.nodes for sentence in sentences):
            raise InputError("no graph in the training data has nodes")
        vocabulary.add_token_to_namespace(Inventory.fit(sentences).dumps(), _NAMESPACE)
        return vocabulary


def inventory_of(vocabulary: Vocabulary) -> Inventory:
    if _NAMESPACE not in vocabulary.get_namespaces():
        raise MrpParserError(
            'the model needs "vocabulary": {"type": "mrp_inventory"} in its config'
        )
    return Inventory.loads(vocabulary.get_token_from_index(0, _NAMESPACE))
