"""The `init` subcommand."""

import argparse
import itertools
import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from mrp_parser.cli import common
from mrp_parser.errors import INSTALL_PLUGIN, MrpParserError
from mrp_parser.formats.io import files

CONFIGS, SAMPLES = "training_config", "fixtures"

# A wheel has the two folders inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_SOURCE = _PACKAGE if (_PACKAGE / CONFIGS).is_dir() else _PACKAGE.parent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", nargs="?", default=".", help="(default: .)")
    parser.add_argument(
        "--config",
        choices=_configs(),
        default="eds_stack_lstm",
        metavar="NAME",
        help="the config for the printed command: %(choices)s (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    if not _configs():
        raise MrpParserError(f"the configs come with the whole plugin; {INSTALL_PLUGIN}")
    folder = Path(args.folder)
    sources = [path for name in (CONFIGS, SAMPLES) for path in (_SOURCE / name).rglob("*")]
    copied = [
        _copy(path, folder / path.relative_to(_SOURCE))
        for path in sorted(sources)
        if path.is_file() and "__pycache__" not in path.parts
    ]
    print(f"Copied {common.counted(sum(copied), 'file')} into {common.printable(str(folder))}")
    if not all(copied):
        print(f"Kept {common.counted(copied.count(False), 'existing file')} unchanged")
    print(f"\nThe configs in {CONFIGS}/:")
    for name, path in _configs().items():
        summary = path.read_text(encoding="utf-8").partition("\n")[0].lstrip("/ ")
        print(f"  {name:<22} {summary}")
    print(
        f"\nEach trains on a few sample graphs from {SAMPLES}/, until you set its train_data_path"
        f" and\nvalidation_data_path. Next:\n\n  {_next_command(folder, args.config)}"
    )
    return 0


def _configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_SOURCE / CONFIGS).glob("*.jsonnet"))}


def _copy(source: Path, target: Path) -> bool:
    """False if something is in the way."""
    if os.path.lexists(target):
        return False
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MrpParserError(f"{target.parent}: cannot create: {error.strerror}") from error
    with files.output(str(target)) as stream:
        stream.write(source.read_bytes())
    return True


def _next_command(folder: Path, config: str) -> str:
    names = (f"{config}_{number}" if number > 1 else config for number in itertools.count(1))
    run = next(path for name in names if not os.path.lexists(path := folder / "runs" / name))
    # The environment need not be activated.
    ours = shutil.which("allennlp", path=sysconfig.get_path("scripts"))
    program = ours if ours and ours != shutil.which("allennlp") else "allennlp"
    paths = (folder / CONFIGS / f"{config}.jsonnet", run)
    config_file, output = (f"./{path}" if str(path)[0] in "-~" else str(path) for path in paths)
    return shlex.join([program, "train", config_file, "-s", output])
