"""The model that comes with the package. README.md is its card.

`FOLDER` has what we trained. The pretrained encoder that it started from is fetched apart.
"""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from mrp_parser.errors import InputError, MrpParserError

NAME = "mrp_parser:default"  # in the place of an archive's path
FOLDER = Path(__file__).with_name("archive")

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
ENCODER_VARIABLE = "MRP_PARSER_ENCODER"
_CHECKSUMS = {
    "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}
_REMEDY = (
    f"With a network, run `hf download {ENCODER} {' '.join(_CHECKSUMS)} --revision {REVISION}"
    f" --local-dir FOLDER`. Then set {ENCODER_VARIABLE} to that folder, or give it to"
    " `mrp-parser parse --encoder`"
)


class Pretrained(NamedTuple):
    tokenizer: Path
    weights: Path


def pretrained_files(folder: str | os.PathLike[str] | None = None) -> Pretrained:
    """The checked files: from `folder`, the one that the environment names, or else the hub."""
    folder = folder or os.environ.get(ENCODER_VARIABLE)
    paths = [Path(folder, name).expanduser() if folder else _fetched(name) for name in _CHECKSUMS]
    for path in paths:
        try:
            with path.open("rb") as stream:
                checksum = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"cannot read: {error.strerror}. {_REMEDY}", str(path)) from None
        if checksum != _CHECKSUMS[path.name]:
            cause = f"its checksum differs from that of the default model's encoder. {_REMEDY}"
            raise InputError(cause, str(path))
    return Pretrained(*paths)


def _fetched(name: str) -> Path:
    """The hub's client asks the network only for what its cache lacks, given a revision."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(ENCODER, name, revision=REVISION))
    # Its errors have no common base, and differ among its versions.
    except Exception as error:
        cause = f"cannot download the default model's encoder ({type(error).__name__})"
        raise MrpParserError(f"{cause}. {_REMEDY}") from error
