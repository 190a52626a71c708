"""Our time beside the bare float32 encoder's, on the same sentences.

The two take turns batch by batch, because a shared machine's speed drifts. The bare
encoder's input is already tokenized and sorted by length, and it takes no optimizer step.
It trains as it comes, with the dropout and the embedding gradients that our configs omit.
"""

import gc
from collections.abc import Callable, Iterator, Mapping
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
from allennlp.commands.train import TrainModel
from transformers import AutoModel, AutoTokenizer

from benchmarks.stopwatch import Stopwatch, peak_megabytes
from benchmarks.subject import Subject, graphs, predict, write_text
from mrp_parser import formats
from mrp_parser.arrays import log_softmax
from mrp_parser.decoders.transition import decoder as transition
from mrp_parser.networks.heads import Head, Heads
from mrp_parser.networks.tensors import Words
from mrp_parser.networks.torch_network import TorchNetwork
from mrp_parser.networks.transition.heads import TransitionHeads
from mrp_parser.parsing.batches import cut
from mrp_parser.plugin.model import GraphParser

_BARE = "bare"
_BARE_PIECES = 768  # in a batch; larger ones are no faster on a CPU
_TRAINING_POOL = 4000  # graphs, so that a batch has sentences of equal length


class Ratio(NamedTuple):
    sentences: int
    bare_seconds: float
    seconds: dict[str, float]  # by stage
    megabytes: float  # at the peak of a warm-up, before the bare encoder is loaded


def parsing(subject: Subject, data: str, count: int, folder: Path) -> Ratio:
    """An archive may be of any family of parsers, and has only the stages of its own."""
    gold = graphs(data, count + count // 5)
    timed, warm_up = gold[:count], gold[count:]
    model, parser = subject.load(gold)
    predict(parser, write_text(warm_up, folder / "warm-up.txt"))
    megabytes = peak_megabytes()

    encoder, tokenize = _bare(subject)
    texts = [graph.input for graph in timed]
    lengths = [len(tokenize([text]).input_ids[0]) for text in texts]
    batches = [tokenize([texts[i] for i in b]) for b in cut(range(count), lengths, _BARE_PIECES)]
    watch, lead = Stopwatch(), 0.0

    def take_turns(owner: object, method: str, lengths: Callable[..., list[int]]) -> None:
        """Half of a sentence's bare pass comes before its encoding, and half before its parse."""
        ours = getattr(owner, method)

        def after_bare(*arguments: Any) -> Any:
            nonlocal lead
            lead += len(lengths(*arguments)) / 2
            with watch.stage(_BARE), torch.inference_mode():
                while lead > 0:
                    lead -= len(encoder(**batches.pop(0))[0])
            return ours(*arguments)

        setattr(owner, method, after_bare)

    with torch.inference_mode():
        encoder(**batches[0])
    take_turns(model.members[0].words, "forward", lambda _, lengths: lengths)
    take_turns(model.inventory.decoder, "decode", lambda batch, *_: batch.lengths)
    _watch_parsing(watch, model)
    gc.collect()  # of what loading has left, which belongs to start-up
    text = write_text(timed, folder / "text.txt")
    # The last part of scoring the actions is done in NumPy.
    normalize = watch.stage("action scorer")(log_softmax)
    with patch.object(transition, "log_softmax", normalize), watch.stage("text and graphs"):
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
    _watch_training(watch, trainer.model)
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


def _watch_parsing(watch: Stopwatch, model: GraphParser) -> None:
    decoder = model.inventory.decoder
    watch.watch(model.inventory.tagging, "tag", "tagger")
    if isinstance(decoder, transition.TransitionDecoder):
        watch.watch(decoder, "search", "transitions")
        watch.watch(decoder, "legal", "action scorer")
    else:
        watch.watch(decoder, "decode", "decoder")
    for network in model.members:
        _watch_layers(watch, network, state_encoder="step")
        if isinstance(network.heads, TransitionHeads):
            watch.watch(network.heads, "bind", "transitions")
        else:
            _watch_heads(watch, network.heads)


def _watch_training(watch: Stopwatch, model: GraphParser) -> None:
    watch.watch(model.inventory.tagging, "targets", "tagger")
    for network in model.members:
        _watch_layers(watch, network, state_encoder="forward")
        watch.watch(network.tagger, "loss", "tagger")


def _watch_layers(watch: Stopwatch, network: TorchNetwork, state_encoder: str) -> None:
    """`state_encoder` names the method that does that stage's work."""
    watch.watch(network.words.embedder, "forward", "encoder")
    if network.words.contextualizer:
        watch.watch(network.words.contextualizer, "forward", "BiLSTM")
    if isinstance(network.heads, TransitionHeads):
        watch.watch(network.heads.state_encoder, state_encoder, "state encoder")
        watch.watch(network.heads.action_scorer, "forward", "action scorer")


def _watch_heads(watch: Stopwatch, heads: Heads) -> None:
    """One stage for all the layers of a family: what they prepare, and what they are asked."""
    watched, bind = watch.stage("heads"), heads.bind

    def bind_watched(words: Words) -> Mapping[str, Head]:
        return {name: watched(head) for name, head in bind(words).items()}

    heads.bind = watched(bind_watched)  # type: ignore[method-assign]
