"""The floor: MiniLM-L6 alone, in 8 bits, under ONNX Runtime, on one thread.

Run as a script with its two files, it loads them and encodes one sentence.
"""

import os
import sys
from collections.abc import Callable, Sequence

import numpy
from tokenizers import Tokenizer

# Not our own export, and faster than one with the runtime's fused attention.
_MODEL, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = "onnx/model_quantized.onnx", "tokenizer.json"
_WINDOW = 512

SENTENCE = "Everybody wants to meet John."


def files() -> list[str]:
    from huggingface_hub import hf_hub_download

    return [hf_hub_download(_MODEL, name, revision=_REVISION, token=False) for name in _FILES]


class Floor:
    def __init__(self, model: str, tokenizer: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options)
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW)

    def work(self, sentences: Sequence[str]) -> Callable[[], object]:
        """What is timed. The sentences are tokenized before."""
        pieces = [numpy.array([self._tokenizer.encode(sentence).ids]) for sentence in sentences]
        feeds = [
            {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            for ids in pieces
        ]
        return lambda: [self._session.run(None, feed) for feed in feeds]


if __name__ == "__main__":
    Floor(*sys.argv[1:]).work([SENTENCE])()
