"""A data loader that changes some training sentences in each epoch."""

import random
from collections.abc import Iterable, Iterator
from typing import Any, cast

from allennlp.data import DataLoader, Instance, TensorDict
from allennlp.data.data_loaders import MultiProcessDataLoader
from overrides import overrides

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.plugin import habits, substitutes
from mrp_parser.plugin.reader import GraphReader, sentence_of


@DataLoader.register("mrp_varied")
class VariedLoader(MultiProcessDataLoader):
    """Changes other sentences in each epoch. The inventory is learned from the originals.

    Adding copies would cost time, and would make a word that occurs once look familiar.

    # Parameters

    Each is the share of sentences that get a change, if they have something for it to change.

    lower_case, upper_case, no_final_stop, no_apostrophes, dropped_g : ways of typing.
    other_numbers, signed_numbers, other_currencies, dates, addresses : for EDS, substitutes
        for numbers, dollar signs, days and names.
    """

    def __init__(
        self,
        lower_case: float = 0.0,
        no_final_stop: float = 0.0,
        upper_case: float = 0.0,
        no_apostrophes: float = 0.0,
        dropped_g: float = 0.0,
        other_numbers: float = 0.0,
        signed_numbers: float = 0.0,
        other_currencies: float = 0.0,
        dates: float = 0.0,
        addresses: float = 0.0,
        **kwargs: Any,
    ) -> None:
        # Substitutes come first, so that they too are typed in every way.
        further = (
            (substitutes.with_other_numbers, other_numbers),
            (substitutes.with_signed_number, signed_numbers),
            (substitutes.with_other_currency, other_currencies),
            (substitutes.with_date, dates),
            (substitutes.with_address, addresses),
            (habits.without_apostrophes, no_apostrophes),
            (habits.with_dropped_gs, dropped_g),
            (habits.upper_cased, upper_case),
        )
        # These two draw a number even at a share of 0, so that a seed keeps giving the same run.
        self._changes = (
            *((change, share) for change, share in further if share),
            (habits.lower_cased, lower_case),
            (habits.without_final_stop, no_final_stop),
        )
        if not all(0 <= share <= 1 for _, share in self._changes):
            raise MrpParserError("the options of mrp_varied are shares, from 0 to 1")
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
