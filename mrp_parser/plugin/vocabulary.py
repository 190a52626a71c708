"""A vocabulary that also holds the inventory, so that the archive does."""

from collections.abc import Iterable

from allennlp.data import Instance, Vocabulary

from mrp_parser.decoders.inventory import Inventory
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.frameworks.framework import Sentence
from mrp_parser.plugin.reader import sentence_of

# Its only entry is the inventory, as JSON. AllenNLP pads no namespace that ends in "labels".
_NAMESPACE = "mrp_inventory_labels"


@Vocabulary.register("mrp_inventory", constructor="from_graphs")
class InventoryVocabulary(Vocabulary):
    @classmethod
    def from_graphs(
        cls,
        instances: Iterable[Instance],
        min_count: dict[str, int] | None = None,
        system: str | None = None,
        macros: int = 0,
    ) -> Vocabulary:
        """Count the indexers' items as usual, and learn kinds, roles and rules from the graphs.

        `system` is the transition system, by default the framework's own. Up to `macros` runs of
        its actions are learned, each of which the parser can then take in one step.
        """
        counted, sentences = survey(instances, min_count)
        return with_inventory(Inventory.fit(sentences, system, macros), counted)


def survey(
    instances: Iterable[Instance], min_count: dict[str, int] | None
) -> tuple[Vocabulary, list[Sentence]]:
    """The indexers' vocabulary of the training data, and its sentences."""
    # Loader workers deliver in any order, and `--recover` needs the same numbering again.
    instances = sorted(
        instances, key=lambda i: (sentence_of(i).path or "", sentence_of(i).line or 0)
    )
    sentences = [sentence_of(instance) for instance in instances]
    for sentence in sentences:
        if not sentence.has_gold:
            cause = f"the training data has text without a graph for {sentence.framework}"
            raise InputError(cause, sentence.path, sentence.line, sentence.graph.id)
    if not any(sentence.graph.nodes for sentence in sentences):
        raise InputError("no graph in the training data has nodes")
    return Vocabulary.from_instances(instances, min_count=min_count), sentences


def with_inventory(inventory: Inventory, *vocabularies: Vocabulary) -> Vocabulary:
    """The items of all `vocabularies`, where those of the first keep their numbers."""
    joined = InventoryVocabulary()
    for vocabulary in vocabularies:
        for namespace in sorted(vocabulary.get_namespaces() - {_NAMESPACE}):
            items = vocabulary.get_index_to_token_vocabulary(namespace)
            joined.add_tokens_to_namespace([items[i] for i in range(len(items))], namespace)
    joined.add_token_to_namespace(inventory.dumps(), _NAMESPACE)
    return joined


def inventory_of(vocabulary: Vocabulary) -> Inventory:
    if _NAMESPACE not in vocabulary.get_namespaces():
        raise MrpParserError(
            'the model needs "vocabulary": {"type": "mrp_inventory"} in its config'
        )
    return Inventory.loads(vocabulary.get_token_from_index(0, _NAMESPACE))
