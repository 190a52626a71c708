"""Parsers under torch: parsing and training beside their bare encoders, and scaling."""

import argparse

import torch

from benchmarks import ratios, scaling
from benchmarks.subject import MINILM, Subject, apart, learn_vocabulary, save_vocabulary
from mrp_parser.archives import shipped

BERT = "google-bert/bert-base-cased"


def report(args: argparse.Namespace, folder: str) -> None:
    default_vocabulary, vocabulary = f"{folder}/default", f"{folder}/transitions"
    apart(save_vocabulary, shipped.DEFAULT, default_vocabulary)
    if args.lstm:
        apart(save_vocabulary, args.lstm, vocabulary)
    else:
        apart(learn_vocabulary, args.train, vocabulary)
    default = Subject(
        "Default model",
        "eds_default",
        MINILM,
        shipped.DEFAULT,
        default_vocabulary,
        args.precision,
    )
    lstm, bert, transformer = (
        Subject(name, config, encoder, archive, vocabulary, args.precision)
        for name, config, encoder, archive in [
            ("Stack LSTM, MiniLM-L6", "eds_stack_lstm", MINILM, args.lstm),
            ("Stack LSTM, BERT-base", "eds_stack_lstm", BERT, None),
            ("Stack-transformer, MiniLM-L6", "eds_stack_transformer", MINILM, args.transformer),
        ]
    )
    print(f"\n{args.threads} thread(s), torch {torch.__version__}, precision {args.precision}")
    if "ratios" in args.parts:
        # BERT-base is eight times as slow, and gets fewer sentences.
        for subject, count in (
            (default, args.count),
            (lstm, args.count),
            (bert, args.count // 3),
            (transformer, args.count),
        ):
            print(f"\n{subject.name}{'' if subject.archive else ', forced along the oracle'}")
            _report("parse", apart(ratios.parsing, subject, args.dev, count))
            _report("train", apart(ratios.training, subject, args.train, count // 5))
    if "scaling" in args.parts:
        time, memory = apart(scaling.tenfold, default, args.train, args.count)
        print(f"\nTen times the input: {time:.1f} x the time, {memory:.2f} x the memory")
        for subject in default, lstm, transformer:
            alone, in_file = apart(scaling.long_sentences, subject, args.dev, args.count // 4)
            costs = f"{alone:.1f} x the cost per token alone, {in_file:.1f} x in a file"
            print(f"{scaling.LONG} tokens, {subject.name}: {costs}")


def _report(task: str, ratio: ratios.Ratio) -> None:
    seconds = sum(ratio.seconds.values())
    print(
        f"  {task}: {ratio.sentences / seconds:.1f} sentences/s,"
        f" bare {ratio.sentences / ratio.bare_seconds:.1f},"
        f" ratio {seconds / ratio.bare_seconds:.2f}, peak {ratio.megabytes:,.0f} MB"
    )
    stages = sorted(ratio.seconds.items(), key=lambda stage: -stage[1])
    print("    " + ", ".join(f"{name} {part / seconds:.0%}" for name, part in stages), flush=True)
