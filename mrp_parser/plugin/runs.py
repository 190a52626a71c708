"""The start of a training run. The bundled `allennlp train` calls this."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.common import Params

from mrp_parser.archives import contents, settings
from mrp_parser.archives.contents import FORMAT_VERSION
from mrp_parser.archives.layout import CONFIG, ENCODERS, MANIFEST
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.plugin import encoders, fine_tuning, trainer
from mrp_parser.plugin.reader import expand

_PARTIAL = ".encoders.partial"


@contextmanager
def starting(
    params: Params, serialization_dir: StrPath, recover: bool, force: bool
) -> Iterator[None]:
    """Surrounds the creation of the run's folder, which afterwards lacks only what is learned.

    The folder's config.json shows the changes to `params` that are made before the `yield`.
    """
    config, folder = params.as_dict(quiet=True), Path(serialization_dir)
    for key in "dataset_reader", "model", "trainer":
        if not isinstance(config.get(key), dict):
            raise MrpParserError(f'the config needs a "{key}" with its settings')
    if inherits := config["model"].get("type") == "from_archive":
        fine_tuning.inherit_settings(config, folder)
    if recover and (folder / MANIFEST).exists() and contents.format_of(folder) != FORMAT_VERSION:
        raise MrpParserError(
            f"{folder}: an earlier release began this run, so it cannot be recovered; fine-tune"
            " from it instead"
        )
    if force:
        _refuse_deleting(folder, expand(settings.named_paths(config)))
    config.update(settings.with_encoder_names(config))
    # What would spoil the archive should stop the run now, and not after the last epoch.
    parts = settings.self_contained(config)
    with tempfile.TemporaryDirectory(prefix="mrp_parser") as staged:
        # A recovered run keeps the word pieces that it began with.
        if not (inherits or (recover and (folder / ENCODERS).exists())):
            encoders.save(parts, Path(staged))
        yield
        contents.write_manifest(folder)
        if Path(staged, ENCODERS).exists():
            shutil.copytree(Path(staged, ENCODERS), folder / _PARTIAL, dirs_exist_ok=True)
            (folder / _PARTIAL).rename(folder / ENCODERS)
    trainer.configure(config, folder)
    if inherits:
        fine_tuning.inherit_model(config, folder)
    else:
        config.update(settings.with_encoders(config, folder, [settings.INDEXER]))


def check_config_file(path: StrPath, serialization_dir: StrPath, force: bool) -> None:
    """A run may start over from its own config.json, which it writes again."""
    folder = Path(serialization_dir)
    if force and os.path.realpath(path) != os.path.realpath(folder / CONFIG):
        _refuse_deleting(folder, [os.fspath(path)])


def _refuse_deleting(folder: Path, inputs: list[str]) -> None:
    for path in map(os.path.expanduser, inputs):
        if os.path.exists(path) and Path(path).resolve().is_relative_to(folder.resolve()):
            raise MrpParserError(f"--force would delete the input {path}; choose another folder")
