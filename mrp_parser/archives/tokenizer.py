"""The tokenizer of a pretrained encoder, in files that hold only data."""

import json
from pathlib import Path
from typing import NamedTuple, Self

from tokenizers import Tokenizer

_TOKENIZER, _SETTINGS = "tokenizer.json", "tokenizer_config.json"


class PieceTokenizer(NamedTuple):
    backend: Tokenizer
    max_length: int
    unknown_piece: int
    # Words get the pieces that they would have in running text. Models that were trained without
    # this saw a space before the first word, and under SentencePiece before every word.
    running_text: bool

    def save(self, folder: Path) -> None:
        self.backend.save(str(folder / _TOKENIZER), pretty=False)
        settings = {
            "model_max_length": self.max_length,
            "unk_token_id": self.unknown_piece,
            "running_text": self.running_text,
        }
        (folder / _SETTINGS).write_text(json.dumps(settings))

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = json.loads((folder / _SETTINGS).read_bytes())
        backend = Tokenizer.from_file(str(folder / _TOKENIZER))
        running_text = settings.get("running_text", False)
        return cls(backend, settings["model_max_length"], settings["unk_token_id"], running_text)
