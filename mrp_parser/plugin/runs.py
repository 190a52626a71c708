"""The start of a training run. The bundled `allennlp train` calls this."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.common import Params

from mrp_parser.archives import settings
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.plugin import archival, fine_tuning, trainer


@contextmanager
def starting(params: Params, serialization_dir: StrPath) -> Iterator[None]:
    """Surrounds the creation of the run's folder, which afterwards lacks only what is learned.

    The folder's config.json shows the changes to `params` that are made before the `yield`.
    """
    config, folder = params.as_dict(quiet=True), Path(serialization_dir)
    for key in "dataset_reader", "model", "trainer":
        if not isinstance(config.get(key), dict):
            raise MrpParserError(f'the config needs a "{key}" with its settings')
    if inherits := config["model"].get("type") == "from_archive":
        fine_tuning.inherit_settings(config, folder)
    # What would spoil the archive should stop the run now, and not after the last epoch.
    parts = settings.self_contained(config)
    yield
    archival.write_manifest(folder)
    trainer.configure(config, folder)
    if inherits:
        fine_tuning.inherit_model(config, folder)
    else:
        settings.save_encoders(parts, folder)
