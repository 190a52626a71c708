"""A vocabulary that also holds the inventory, so that the archive does."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from allennlp.common.file_utils import cached_path
from allennlp.data import Instance, Vocabulary
from allennlp.data.vocabulary import DEFAULT_OOV_TOKEN, DEFAULT_PADDING_TOKEN
from overrides import overrides

from mrp_parser.archives import inventories, migrations
from mrp_parser.archives.layout import VOCABULARY
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.labels.grammar_files import read_grammar
from mrp_parser.plugin.reader import sentence_of


# The bundled AllenNLP leaves it the two types that read a saved vocabulary, inventory and all.
@Vocabulary.register("from_files", constructor="from_files")
@Vocabulary.register("extend", constructor="from_files_and_instances")
@Vocabulary.register("mrp_inventory", constructor="from_graphs")
class InventoryVocabulary(Vocabulary):
    inventory: Inventory | None = None

    @classmethod
    def from_graphs(
        cls,
        instances: Iterable[Instance],
        min_count: dict[str, int] | None = None,
        system: str | None = None,
        grammar: str | None = None,
        **options: Any,
    ) -> Vocabulary:
        """Count the indexers' items as usual, and learn kinds, roles and rules from the graphs.

        `system` names the decoder, by default the framework's transition system. `grammar` is the
        folder of a grammar whose predicates an EDS model keeps to. The other `options` are the
        decoder's, such as `macros`.
        """
        # For `**options`, AllenNLP adds the arguments of the base class's constructor.
        options.pop("non_padded_namespaces", None)
        given = None if grammar is None else read_grammar(grammar)
        counted, sentences = survey(instances, min_count)
        inventory = Inventory.fit(sentences, system, **options)
        return with_inventory(inventory.with_grammar(given) if given else inventory, counted)

    @classmethod
    def from_files(
        cls,
        directory: str | os.PathLike[str],
        padding_token: str | None = DEFAULT_PADDING_TOKEN,
        oov_token: str | None = DEFAULT_OOV_TOKEN,
    ) -> Vocabulary:
        """`directory` may also be a packed vocabulary or a model's archive."""
        folder = Path(directory)
        if not folder.is_dir():
            folder = Path(cached_path(directory, extract_archive=True))
            folder = folder / VOCABULARY if (folder / VOCABULARY).is_dir() else folder
        vocabulary = super().from_files(folder, padding_token, oov_token)
        assert isinstance(vocabulary, InventoryVocabulary)
        for table in vocabulary._token_to_index, vocabulary._index_to_token:
            table.pop(migrations.INVENTORY_NAMESPACE, None)
        vocabulary.inventory = inventories.read(folder)
        return vocabulary

    @overrides
    def save_to_files(self, directory: str) -> None:
        super().save_to_files(directory)
        if self.inventory:
            inventories.write(self.inventory, Path(directory))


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
        for namespace in sorted(vocabulary.get_namespaces()):
            items = vocabulary.get_index_to_token_vocabulary(namespace)
            joined.add_tokens_to_namespace([items[i] for i in range(len(items))], namespace)
    joined.inventory = inventory
    return joined


def inventory_of(vocabulary: Vocabulary) -> Inventory:
    if not (isinstance(vocabulary, InventoryVocabulary) and vocabulary.inventory):
        raise MrpParserError(
            'the model needs "vocabulary": {"type": "mrp_inventory"} in its config'
        )
    return vocabulary.inventory
