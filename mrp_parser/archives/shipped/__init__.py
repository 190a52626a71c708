"""The models that come with the package, each in a folder of its own. README.md is their card.

A folder has what we trained. Its manifest names the pretrained encoder that the training started
from, which is fetched apart.
"""

import gzip
import json
import shutil
from pathlib import Path
from typing import NamedTuple

from mrp_parser.archives.layout import ENCODERS, MANIFEST
from mrp_parser.archives.pretrained import PretrainedEncoder
from mrp_parser.errors import UsageError

FOLDER = Path(__file__).parent
PREFIX = "mrp_parser:"  # of a model's name, which can stand in the place of an archive's path
DEFAULT = PREFIX + "default"
COMPRESSED = ".gz"  # the large files are


class ShippedModel(NamedTuple):
    folder: Path
    encoder: PretrainedEncoder
    digest: str  # of its other files

    def unpack(self, folder: Path, tokenizer: Path) -> None:
        """Its files, with the pretrained encoder's tokenizer."""
        # Not `copytree`, which would also copy the modes of a read-only installation.
        for path in filter(Path.is_file, self.folder.rglob("*")):
            copy = folder / str(path.relative_to(self.folder)).removesuffix(COMPRESSED)
            copy.parent.mkdir(parents=True, exist_ok=True)
            data = path.read_bytes()
            copy.write_bytes(gzip.decompress(data) if path.suffix == COMPRESSED else data)
        for place in (folder / ENCODERS).iterdir():
            shutil.copyfile(tokenizer, place / tokenizer.name)


def names() -> list[str]:
    return sorted(PREFIX + path.parent.name for path in FOLDER.glob(f"*/{MANIFEST}"))


def find(name: object) -> ShippedModel | None:
    """None for what is not a name, such as a path."""
    if not (isinstance(name, str) and name.startswith(PREFIX)):
        return None
    if name not in names():
        raise UsageError(f"no model {name!r}; choose from {', '.join(names())}")
    folder = FOLDER / name.removeprefix(PREFIX)
    manifest = json.loads((folder / MANIFEST).read_bytes())
    return ShippedModel(folder, PretrainedEncoder(**manifest["encoder"]), manifest["digest"])
