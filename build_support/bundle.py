"""Downloads AllenNLP's official wheel, checks it, unpacks it and applies the edits."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from build_support.edits import EDITS

VERSION = "2.10.1"
SHA256 = "d840f2cb285ded77f48fbe5c8f52fe955dc48d4462cae2baf4668eca10dd42fb"


class BundleError(Exception):
    """The official wheel could not be had."""


def prepare(folder: Path) -> None:
    """Makes `folder/allennlp` the mended package, unless this code has already built it."""
    package, stamp = folder / "allennlp", folder / "recipe.sha256"
    sources = sorted(Path(__file__).parent.glob("*.py"))
    recipe = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    if package.is_dir() and stamp.is_file() and stamp.read_text() == recipe:
        return
    folder.mkdir(exist_ok=True)
    # An editable install runs from `package`, so a failed build must leave it as it was.
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work = Path(name)
        mended = mend(_download(work), work)
        if package.exists():
            package.rename(work / "previous")
        mended.rename(package)
    stamp.write_text(recipe)


def mend(wheel: Path, folder: Path) -> Path:
    """Unpacks the official wheel into `folder`, edits it and returns the package's path."""
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    if digest != SHA256:
        raise BundleError(f"{wheel.name} has SHA-256 {digest}, not {SHA256}")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    package = folder / "allennlp"
    (folder / f"allennlp-{VERSION}.dist-info" / "LICENSE").rename(package / "LICENSE")
    for edit in EDITS:
        edit.apply(package)
    return package


def _download(folder: Path) -> Path:
    # pip, rather than a URL, so that the user's index, proxy and --find-links settings hold.
    requirement = f"allennlp=={VERSION}"
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
    if subprocess.run([sys.executable, "-m", "pip", "download", *options, requirement]).returncode:
        raise BundleError(f"pip could not download {requirement}; its message is above")
    return next(folder.glob("*.whl"))
