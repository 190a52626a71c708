"""The pretrained encoder of a shipped model: from a folder, or from the Hugging Face hub."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from mrp_parser.errors import InputError, MrpParserError, cause_of
from mrp_parser.formats.io.files import StrPath

VARIABLE = "MRP_PARSER_ENCODER"
FILES = "tokenizer.json", "model.safetensors"


class PretrainedFiles(NamedTuple):
    tokenizer: Path
    weights: Path


class PretrainedEncoder(NamedTuple):
    name: str
    revision: str
    checksums: dict[str, str]  # of the `FILES`

    def files(self, folder: StrPath | None = None) -> PretrainedFiles:
        """Checked: from `folder`, the one that the environment names, or else the hub."""
        if folder := folder or os.environ.get(VARIABLE):
            return PretrainedFiles(*(self._checked(Path(folder, n).expanduser()) for n in FILES))
        return PretrainedFiles(*map(self._fetched, FILES))

    def _fetched(self, name: str) -> Path:
        try:
            return self._checked(self._download(name, again=False))
        except InputError:
            return self._checked(self._download(name, again=True))

    def _download(self, name: str, again: bool) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # The download would take the same file, but only after other requests.
        cached = try_to_load_from_cache(self.name, name, revision=self.revision)
        if isinstance(cached, str) and not again:
            return Path(cached)
        try:
            path = hf_hub_download(
                self.name, name, revision=self.revision, token=False, force_download=again
            )
        # Its errors have no common base, and differ among its versions.
        except Exception as error:
            what = f"replace the damaged {name} of" if again else "download"
            raise MrpParserError(
                f"cannot {what} {self.name}: {_first_cause(error)}. {self._remedy()}"
            ) from error
        return Path(path)

    def _checked(self, path: Path) -> Path:
        try:
            if checksum(path) == self.checksums[path.name]:
                return path
            cause = f"its checksum differs from that of {self.name}"
        except OSError as error:
            cause = f"cannot read: {error.strerror}"
        raise InputError(f"{cause}. {self._remedy()}", str(path))

    def _remedy(self) -> str:
        return (
            f"With a network, run `hf download {self.name} {' '.join(FILES)} --revision"
            f" {self.revision} --local-dir FOLDER`. Then set {VARIABLE} to that folder, or give it"
            " to `mrp-parser parse --encoder`"
        )


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _first_cause(error: BaseException) -> str:
    """The client wraps a full disk, a proxy's refusal and a bad certificate in the same advice."""
    while error.__cause__:
        error = error.__cause__
    return cause_of(error).rstrip(".")
