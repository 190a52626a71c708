"""The dataset reader, for gold graphs and for text that awaits parsing."""

import glob
import os
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, cast

from allennlp.data import DatasetReader, Instance, Token, TokenIndexer
from allennlp.data.fields import MetadataField, TextField
from overrides import overrides

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.frameworks.amr.given import AlignmentCompanion
from mrp_parser.frameworks.framework import PLAIN
from mrp_parser.graphs.graph import Graph, same_framework
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.parsing.word_features import PLACEHOLDER, words_of


@DatasetReader.register("mrp_graphs")
class GraphReader(DatasetReader):
    """Reads a file, a glob or a list of them into instances of `words` and `sentence`.

    # Parameters

    token_indexers : how words become numbers; the keys match the model's embedders.
    framework : the kind of graph.
    format : the files' format, where their suffix does not say.
    companion : a file with the tokens, lemmas and tags of every sentence that is read.
    alignments : an MRP file of AMR alignments, which the aligner then only completes.
    tokenizer : "plain" for the framework's own, or for EDS "everyday", which cleans the text.
        A companion's tokens take the place of either's.
    """

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer],
        framework: str = "eds",
        format: str | None = None,
        companion: str | None = None,
        alignments: str | None = None,
        tokenizer: str = PLAIN,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if framework not in FRAMEWORKS:
            raise MrpParserError(f"no framework {framework!r}; choose from {', '.join(FRAMEWORKS)}")
        self.token_indexers = token_indexers
        self.tokenizer = tokenizer
        self._framework = FRAMEWORKS[framework]()
        self._framework.check_tokenizer(tokenizer)
        self._format = format
        self._companion_path = companion
        self._alignments_path = alignments

    @cached_property
    def companion(self) -> Companion | None:
        """Read on first use, so that an archive loads without it."""
        return Companion(self._companion_path) if self._companion_path else None

    @cached_property
    def _alignments(self) -> AlignmentCompanion | None:
        return AlignmentCompanion(self._alignments_path) if self._alignments_path else None

    @overrides(check_signature=False)
    def _read(self, file_path: str | list[str]) -> Iterator[Instance]:
        for record in self.shard_iterable(self.records(file_path)):
            yield self.text_to_instance(record.graph(), record.path, record.line)

    def records(self, file_path: str | list[str]) -> Iterator[formats.Record]:
        return (record for path in expand(file_path) for record in self._own_records(path))

    def _own_records(self, path: str) -> Iterator[formats.Record]:
        """A file may mix frameworks, as the shared tasks' do. It must not be all foreign."""
        own, foreign, found = self._framework.graph_framework, None, False
        for record in formats.records(path, self._format):
            try:
                graph = record.graph()
            except InputError:
                yield record  # to fail again, before a caller who may go on
                continue
            if graph.framework and not same_framework(graph.framework, own):
                cause = f"the framework is {graph.framework!r}, not {own!r}"
                foreign = foreign or InputError(cause, record.path, record.line, graph.id)
            else:
                found = True
                yield record._replace(parse=partial(_decoded, graph))
        if foreign and not found:
            raise foreign

    @overrides(check_signature=False)
    def text_to_instance(
        self, graph: Graph, path: str | None = None, line: int | None = None
    ) -> Instance:
        sentence = self.sentence(graph, path, line)
        words = TextField(self.tokens(sentence))
        return Instance({"words": words, "sentence": MetadataField(sentence)})

    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        return self._framework.sentence(
            graph, path, line, self.companion, self._alignments, self.tokenizer
        )

    def tokens(self, sentence: Sentence) -> list[Token]:
        """Its tokens as AllenNLP's, for the indexers."""
        words = [Token(form, idx=start, idx_end=end) for form, start, end, _ in sentence.tokens]
        # The indexers see a space wherever a word does not end at the start of the next.
        spacing = words_of(sentence, self._framework.has_spacing)
        for word, following, own in zip(words, words[1:], spacing[1:], strict=False):
            if own.follows_space == (word.idx_end == following.idx):
                word.idx_end = None if own.follows_space else following.idx
        # Any other lemmas and tags are gold, and the parser must not see them.
        for word, token in zip(words, sentence.tokens if self.companion else (), strict=False):
            tags = {name: str(value) for name, value in token.tags}
            word.lemma_, word.tag_ = tags.get("lemma"), tags.get("pos")
        return words or [Token(PLACEHOLDER.form)]

    @overrides
    def apply_token_indexers(self, instance: Instance) -> None:
        cast(TextField, instance["words"]).token_indexers = self.token_indexers


def _decoded(graph: Graph, *place: object) -> Graph:
    return graph


def sentence_of(instance: Instance) -> Sentence:
    sentence: Sentence = cast("MetadataField[Any]", instance["sentence"]).metadata
    return sentence


def expand(patterns: str | list[str]) -> list[str]:
    """The files that match. A name that matches nothing stays, to be reported as missing."""
    paths = []
    for pattern in map(os.fspath, patterns if isinstance(patterns, list) else [patterns]):
        is_glob = not os.path.exists(pattern)
        matches = glob.glob(os.path.expanduser(pattern), recursive=True) if is_glob else []
        paths += sorted(matches) or [pattern]
    return paths
