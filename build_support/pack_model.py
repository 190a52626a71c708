"""Make an archive the package's default model: `python -m build_support.pack_model ARCHIVE`."""

import json
import shutil
import sys
from pathlib import Path

from mrp_parser.archives import default_model, differences, settings
from mrp_parser.networks import weights
from mrp_parser.plugin import archival


def pack(archive: str, folder: Path) -> None:
    """The archive's encoder must have started as `default_model.ENCODER`."""
    pretrained = default_model.pretrained_files()
    with archival.opened(archive) as contents:
        stored = differences.shrink(contents.weights(), weights.read(pretrained.weights))
        config = settings.without_paths(contents.training_config())
        shutil.rmtree(folder, ignore_errors=True)
        left_out = shutil.ignore_patterns(".lock", pretrained.tokenizer.name)
        for name in archival.VOCABULARY, settings.ENCODERS:
            shutil.copytree(contents.folder / name, folder / name, ignore=left_out)
        shutil.copy(contents.folder / archival.MANIFEST, folder)
    config["model"]["precision"] = "int8"  # whatever it was trained in
    (folder / archival.CONFIG).write_text(json.dumps(config, indent=2) + "\n")
    weights.write(stored, folder / archival.DIFFERENCES)


if __name__ == "__main__":
    pack(sys.argv[1], default_model.FOLDER)
