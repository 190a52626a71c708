"""One training of a study, with its folder. A step whose result is there is not done again.

NAME/rate-1-seed-2/
    config.json     as `allennlp train` gets it
    settings.json   the same with a digest in place of the data's path, to know the run by
    log.txt
    training/       until the model is finished
    model.tar.gz    with the training's metrics beside it
    DIGEST.mrp      its graphs for a dev file
"""

import copy
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mrp_parser.archives.contents import read_json
from mrp_parser.archives.layout import CONFIG
from mrp_parser.archives.settings import Config
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.io import files
from mrp_parser.study.commands import Progress, call

_FEW_GRAPHS = 100
_SEEDS = "random_seed", "numpy_seed", "pytorch_seed"
# Without validation data, every model is that of its last epoch, and dev chooses no epoch.
_DATA_KEYS = "train_data_path", "validation_data_path", "test_data_path", "evaluate_on_test"


class Corpus(NamedTuple):
    """Files or profiles. They are known by their content, so a study may be moved."""

    paths: tuple[str, ...]
    digest: str

    @classmethod
    def of(cls, *paths: str) -> "Corpus":
        digest = hashlib.sha256()
        for path in map(Path, paths):
            for file in sorted(filter(Path.is_file, [path, *path.rglob("*")])):
                with file.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
        return cls(paths, digest.hexdigest()[:16])


@dataclass(frozen=True)
class Setup:
    """What all runs of a study share."""

    folder: Path
    train: Corpus
    progress: Progress
    packages: Sequence[str] = ()
    precision: str | None = None  # for parsing


class Run:
    """`rate` multiplies each learning rate of the config."""

    def __init__(self, setup: Setup, name: str, config: Config, rate: float, seed: int) -> None:
        self.name, self.rate, self.seed = name, rate, seed
        self.folder = setup.folder.absolute() / name / f"rate-{rate:g}-seed-{seed}"
        self.archive = self.folder / "model.tar.gz"
        self._setup = setup
        self._config = {k: v for k, v in _with_rate(config, rate).items() if k not in _DATA_KEYS}
        self._config |= dict.fromkeys(_SEEDS, seed)
        self._training, self._record = self.folder / "training", self.folder / "settings.json"
        self._settings = json.dumps(
            {"config": self._config, "train": setup.train.digest}, indent=1, sort_keys=True
        )

    def __str__(self) -> str:
        return f"{self.name}, rate {self.rate:g}, seed {self.seed}"

    def check(self) -> None:
        """A model that has learned from other data or settings must not pass for this run's."""
        has_learned = self.archive.exists() or any(self._training.glob("*.th"))
        if has_learned and not self._is_recorded():
            cause = "it was trained with another config or other data; choose another folder for -o"
            raise InputError(f"{cause}, or delete this one", str(self.folder))

    def try_config(self) -> None:
        """Build its model from a few graphs, to find a mistake before others have trained."""
        if not self.archive.exists():
            self._setup.progress(f"{self.name}: checking the config")
            with tempfile.TemporaryDirectory(prefix="mrp_parser") as folder:
                self._write_config(config := Path(folder, CONFIG))
                few = json.dumps({"dataset_reader.max_instances": _FEW_GRAPHS})
                options = "-s", Path(folder, "run"), "--overrides", few, "--dry-run"
                self._call("allennlp", "train", config, *options)

    def train(self) -> None:
        is_begun = self._is_recorded() and (self._training / CONFIG).exists()
        self._write_config(config := self.folder / CONFIG)
        _write(self._record, self._settings)
        if is_begun:  # AllenNLP compares the two configs, and the data may have moved
            begun = read_json(self._training / CONFIG) | self._data()
            _write(self._training / CONFIG, json.dumps(begun, indent=1))
        how = "--recover" if is_begun else "--force"
        self._call("allennlp", "train", config, "-s", self._training, how)
        # An interrupted training leaves an archive too, so only a finished one is moved here.
        for path in *self._training.glob("metrics*.json"), self._training / self.archive.name:
            path.replace(self.folder / path.name)
        shutil.rmtree(self._training)

    def parsed(self, dev: Corpus) -> Path:
        precision = self._setup.precision
        path = self.folder / f"{dev.digest}{f'-{precision}' if precision else ''}.mrp"
        if not path.exists():
            options = ["--precision", precision] if precision else []
            unfinished = path.with_stem("unfinished")
            arguments = *map(os.path.abspath, dev.paths), "--model", self.archive, "-o", unfinished
            self._call("mrp_parser.cli", "parse", *arguments, *options)
            unfinished.replace(path)
        return path

    def _data(self) -> Config:
        return {"train_data_path": list(map(os.path.abspath, self._setup.train.paths))}

    def _write_config(self, path: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        _write(path, json.dumps(self._config | self._data(), indent=1))

    def _is_recorded(self) -> bool:
        return self._record.exists() and self._record.read_bytes() == self._settings.encode()

    def _call(self, module: str, *arguments: object) -> None:
        packages = [word for name in self._setup.packages for word in ("--include-package", name)]
        try:
            call(module, [*arguments, *packages], self.folder / "log.txt", self._setup.progress)
        except MrpParserError as error:
            raise MrpParserError(f"{self}: {error}") from None


def _with_rate(config: Config, rate: float) -> Config:
    config = copy.deepcopy(config)
    if rate != 1:
        optimizer = config["trainer"].get("optimizer")
        if not isinstance(optimizer, dict) or "lr" not in optimizer:
            raise MrpParserError("to try other rates, each config needs trainer.optimizer.lr")
        for options in optimizer, *(group[1] for group in optimizer.get("parameter_groups") or ()):
            if "lr" in options:
                options["lr"] *= rate
    return config


def _write(path: Path, text: str) -> None:
    with files.output(str(path)) as stream:
        stream.write(text.encode())
