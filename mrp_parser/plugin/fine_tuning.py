"""Training that starts from an archive: `"model": {"type": "from_archive", "archive_file": ...}`.

The archive decides the tokenizer, the token indexers, the model and the decoder. The config decides
the data and the schedule.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

from allennlp.common import Params
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model

from mrp_parser.archives import settings
from mrp_parser.archives.layout import ENCODERS
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.frameworks.framework import PLAIN
from mrp_parser.labels.grammar_files import read_grammar
from mrp_parser.networks.growth import grow_weights
from mrp_parser.plugin import archival
from mrp_parser.plugin.vocabulary import inventory_of, survey, with_inventory


def inherit_settings(config: Config, folder: Path) -> None:
    """Make `config` describe the archive's model, so that the run's own archive stands alone."""
    if config["model"].keys() != {"type", "archive_file"}:
        raise MrpParserError('a "model" of type "from_archive" has one setting, "archive_file"')
    source = config["fine_tuned_from"] = config["model"]["archive_file"]
    if Path(source).expanduser().resolve().is_relative_to(folder.resolve()):
        raise MrpParserError(f"{source}: fine-tuning needs another folder than {folder}")
    with archival.opened(source) as stored:
        inherited = stored.config()
        reader = inherited["dataset_reader"]
        framework = inventory_of(stored.vocabulary()).framework.name
        given = stored.training_config()["vocabulary"]
        config["model"], indexers = inherited["model"], reader["token_indexers"]
    for key in config.keys() & settings.READERS:
        if (wanted := config[key].setdefault("framework", framework)) != framework:
            raise InputError(f"it parses {framework}, but the config is for {wanted}", source)
        config[key]["token_indexers"] = indexers
        if "tokenizer" in reader or "tokenizer" in config[key]:
            config[key]["tokenizer"] = reader.get("tokenizer", PLAIN)
    grammar = (config.get("vocabulary") or {}).get("grammar")
    config["vocabulary"] = {"type": "mrp_inventory", "min_count": given.get("min_count")}
    if grammar is not None:
        config["vocabulary"]["grammar"] = grammar


def inherit_model(config: Config, folder: Path) -> None:
    """Make the run in `folder` build its vocabulary and its model from the archive's."""
    source = config.pop("fine_tuned_from")
    with archival.opened(source) as stored:
        for path in stored.folder.glob(f"{ENCODERS}/*/*.json"):
            copy = folder / path.relative_to(stored.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    config.update(settings.with_encoders(config, folder))
    config["model"] = {"type": "mrp_grown", "archive_file": source}
    config["vocabulary"] |= {"type": "mrp_grown", "archive_file": source}


@Vocabulary.register("mrp_grown", constructor="grow")
class GrownVocabulary(Vocabulary):
    @classmethod
    def grow(
        cls,
        instances: Iterable[Instance],
        archive_file: str,
        min_count: dict[str, int] | None = None,
        grammar: str | None = None,
    ) -> Vocabulary:
        """`grammar` is the folder of one that replaces the archive's."""
        with archival.opened(archive_file) as stored:
            old = stored.vocabulary()
        inventory = inventory_of(old)
        if grammar is not None:
            inventory = inventory.with_grammar(read_grammar(grammar))
        counted, sentences = survey(instances, min_count)
        return with_inventory(inventory.extended(sentences), old, counted)


@Model.register("mrp_grown", constructor="grow")
class GrownModel(Model):
    @classmethod
    def grow(cls, vocab: Vocabulary, archive_file: str) -> Model:
        with archival.opened(archive_file) as stored:
            config = stored.config()
            old = stored.model(config, stored.weights())
            params = Params(settings.with_encoders(config, stored.folder))["model"]
            new = Model.from_params(params, vocab=vocab)
        new.load_state_dict(grow_weights(old, new))
        return new
