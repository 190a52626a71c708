"""Our time beside the bare float32 encoder's, on the same sentences.

The two take turns batch by batch, because a shared machine's speed drifts. The bare
encoder's input is already tokenized and sorted by length, and it takes no optimizer step.
It trains as it comes, with the dropout and the embedding gradients that our configs omit.
"""

import gc
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from allennlp.commands.train import TrainModel
from transformers import AutoModel, AutoTokenizer

from benchmarks.stopwatch import Stopwatch, peak_megabytes
from benchmarks.subject import Subject, graphs, predict, write_text
from mrp_parser import formats
from mrp_parser.plugin.batching import cut

_BARE = "bare"
_BARE_PIECES = 768  # in a batch; larger ones are no faster on a CPU
_TRAINING_POOL = 4000  # graphs, so that a batch has sentences of equal length


class Ratio(NamedTuple):
    sentences: int
    bare_seconds: float
    seconds: dict[str, float]  # by stage
    megabytes: float  # at the peak of a warm-up, before the bare encoder is loaded


def parsing(subject: Subject, data: str, count: int, folder: Path) -> Ratio:
    gold = graphs(data, count + count // 5)
    timed, warm_up = gold[:count], gold[count:]
    parser = subject.parser(gold)
    predict(parser, write_text(warm_up, folder / "warm-up.txt"))
    megabytes = peak_megabytes()

    encoder, tokenize = _bare(subject)
    texts = [graph.input for graph in timed]
    lengths = [len(tokenize([text]).input_ids[0]) for text in texts]
    batches = [tokenize([texts[i] for i in b]) for b in cut(range(count), lengths, _BARE_PIECES)]
    watch = Stopwatch()
    model: Any = parser._model
    lead = 0.0

    def in_turns(method: Any) -> Any:
        """Half of a sentence's bare pass comes before its encoding, and half before its parse."""

        @torch.inference_mode()
        def take_turns(words: Any, sentences: Sequence[Any], *rest: Any) -> Any:
            nonlocal lead
            lead += len(sentences) / 2
            with watch.stage(_BARE):
                while lead > 0:
                    lead -= len(encoder(**batches.pop(0))[0])
            return method(words, sentences, *rest)

        return take_turns

    with torch.inference_mode():
        encoder(**batches[0])
    model.encode_words, model.parse = in_turns(model.encode_words), in_turns(model.parse)
    _watch_network(watch, model, state_encoder="step", tagger="predict", transitions="decode")
    gc.collect()  # of what loading has left, which belongs to start-up
    text = write_text(timed, folder / "text.txt")
    with watch.stage("text and graphs"):
        predict(parser, text)
    return Ratio(count, watch.seconds.pop(_BARE), watch.seconds, megabytes)


def training(subject: Subject, data: str, count: int, folder: Path) -> Ratio:
    """`count` sentences, or the few more that fill the last batch."""
    formats.write(graphs(data, _TRAINING_POOL), pool := folder / "pool.mrp")
    params = subject.params(train_data_path=str(pool), validation_data_path=None)
    torch.manual_seed(0)
    run = TrainModel.from_params(params, serialization_dir=str(folder), local_rank=0)
    trainer: Any = run.trainer
    batches, watch, done = cycle(trainer.data_loader), Stopwatch(), 0
    for callback in trainer._callbacks:
        callback.on_start(trainer)
    trainer.data_loader = islice(batches, 2)
    trainer._train_epoch(0)
    megabytes = peak_megabytes()
    encoder, tokenize = _bare(subject)

    def bare_step(batch: dict[str, Any]) -> None:
        inputs = tokenize([sentence.text for sentence in batch["sentence"]])
        with watch.stage(_BARE):
            encoder.train().zero_grad()
            encoder(**inputs)[0].square().mean().backward()

    def batches_in_turns() -> Iterator[dict[str, Any]]:
        nonlocal done
        while done < count:
            yield (batch := next(batches))
            done += len(batch["sentence"])
            with watch.stage("untimed"):
                bare_step(batch)

    bare_step(next(batches))
    watch.seconds.clear()
    _watch_network(watch, trainer.model, "forward", "forward", transitions="_loss")
    watch.watch(trainer, "rescale_gradients", "optimizer")
    watch.watch(trainer.optimizer, "step", "optimizer")
    watch.watch(trainer, "batch_outputs", "transitions")
    trainer.data_loader = batches_in_turns()
    with watch.stage("backward"):
        trainer._train_epoch(0)
    del watch.seconds["untimed"]
    return Ratio(done, watch.seconds.pop(_BARE), watch.seconds, megabytes)


def _bare(subject: Subject) -> tuple[Any, Any]:
    tokenizer: Any = AutoTokenizer.from_pretrained(subject.encoder)
    encoder = AutoModel.from_pretrained(subject.encoder, dtype=torch.float32)
    return encoder, lambda texts: tokenizer(texts, padding=True, return_tensors="pt")


def _watch_network(
    watch: Stopwatch, model: Any, state_encoder: str, tagger: str, transitions: str
) -> None:
    """The last three arguments name the methods that do those stages' work."""
    watch.watch(model.embedder, "forward", "encoder")
    watch.watch(model.contextualizer, "forward", "BiLSTM")
    watch.watch(model.state_encoder, state_encoder, "state encoder")
    watch.watch(model.action_scorer, "forward", "action scorer")
    watch.watch(model.tagger, tagger, "tagger")
    watch.watch(model, transitions, "transitions")
