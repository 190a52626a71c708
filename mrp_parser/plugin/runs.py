"""The start of a training run. The bundled `allennlp train` calls this."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.common import Params

from mrp_parser.archives import contents, settings
from mrp_parser.archives.contents import FORMAT_VERSION
from mrp_parser.archives.layout import MANIFEST
from mrp_parser.archives.settings import Config
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io.files import StrPath
from mrp_parser.networks.pretrained import fetch_tokenizer, save_architecture
from mrp_parser.plugin import fine_tuning, trainer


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
    if (folder / MANIFEST).exists() and contents.format_of(folder) != FORMAT_VERSION:
        raise MrpParserError(
            f"{folder}: an earlier release began this run, so it cannot be recovered; fine-tune"
            " from it instead"
        )
    contents.write_manifest(folder)
    trainer.configure(config, folder)
    if inherits:
        fine_tuning.inherit_model(config, folder)
    else:
        _save_encoders(parts, folder)


def _save_encoders(config: Config, folder: Path) -> None:
    """Save the tokenizers and architectures that the config names."""
    embedded: dict[str, str] = {}
    for key, part in settings.pretrained_parts(config):
        (place := settings.encoder_folder(folder, key)).mkdir(parents=True, exist_ok=True)
        if part["type"] == settings.INDEXER:
            fetch_tokenizer(part["model_name"]).save(place)
        elif embedded.setdefault(key, part["model_name"]) != part["model_name"]:
            raise MrpParserError(f"two encoders have the key {key!r}; give each its own")
        else:
            save_architecture(part["model_name"], place)
