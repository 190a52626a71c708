"""Make an archive the package's default model: `python -m build_support.pack_model ARCHIVE`."""

import json
import shutil
import sys
from pathlib import Path

import safetensors.numpy

from mrp_parser.archives import contents, default_model, differences, settings
from mrp_parser.plugin import archival


def pack(archive: str, folder: Path) -> None:
    """The archive's encoder must have started as `default_model.ENCODER`."""
    pretrained = default_model.pretrained_files()
    with archival.opened(archive) as stored:
        state = {name: tensor.numpy() for name, tensor in stored.weights().items()}
        shrunk = differences.shrink(state, safetensors.numpy.load_file(pretrained.weights))
        config = settings.without_paths(stored.training_config())
        vocabulary = stored.vocabulary()
        shutil.rmtree(folder, ignore_errors=True)
        left_out = shutil.ignore_patterns(pretrained.tokenizer.name)
        shutil.copytree(
            stored.folder / settings.ENCODERS, folder / settings.ENCODERS, ignore=left_out
        )
    vocabulary.save_to_files(str(folder / contents.VOCABULARY))
    (folder / contents.VOCABULARY / ".lock").unlink(missing_ok=True)
    contents.write_manifest(folder)
    config["model"]["precision"] = "int8"  # whatever it was trained in
    (folder / contents.CONFIG).write_text(json.dumps(config, indent=2) + "\n")
    safetensors.numpy.save_file(shrunk, folder / contents.DIFFERENCES)


if __name__ == "__main__":
    pack(sys.argv[1], default_model.FOLDER)
