"""Make an archive one of the shipped models: `python -m build_support.pack_model ARCHIVE NAME`."""

import gzip
import hashlib
import json
import shutil
import sys
from pathlib import Path

import safetensors.numpy
from huggingface_hub import hf_hub_download

from mrp_parser.archives import contents, differences, pretrained, settings, shipped
from mrp_parser.archives.layout import CONFIG, DIFFERENCES, ENCODERS, MANIFEST, VOCABULARY
from mrp_parser.archives.pretrained import PretrainedEncoder
from mrp_parser.plugin import archival, exporting

_LARGE = 1 << 16  # bytes, from which on a file is compressed


def pack(archive: str, folder: Path, encoder: PretrainedEncoder | None = None) -> None:
    """`encoder` is the one that the archive's started as: by default, what the hub has now."""
    with archival.opened(archive) as stored:
        config = settings.without_paths(stored.training_config())
        (name,) = {part["model_name"] for _, part in settings.pretrained_parts(config)}
        encoder = encoder or _latest(name)
        tokenizer, start = encoder.files()
        weights = stored.weights()
        shutil.rmtree(folder, ignore_errors=True)
        exporting.write_without_weights(stored, weights, folder, "int8")
        shutil.rmtree(folder / VOCABULARY)  # which lacks what only AllenNLP needs
        stored.vocabulary().save_to_files(str(folder / VOCABULARY))
    for path in (*folder.glob(f"{ENCODERS}/*/{tokenizer.name}"), *folder.rglob(".lock")):
        path.unlink()
    config["model"]["precision"] = "int8"  # whatever it was trained in
    (folder / CONFIG).write_text(json.dumps(config, indent=2) + "\n")
    state = {name: tensor.numpy() for name, tensor in weights.items()}
    shrunk = differences.shrink(state, safetensors.numpy.load_file(start))
    safetensors.numpy.save_file(shrunk, folder / DIFFERENCES)

    for path in _files(folder):
        if path.stat().st_size > _LARGE or path.suffix == ".onnx":
            compressed = gzip.compress(path.read_bytes(), mtime=0)
            path.with_name(path.name + shipped.COMPRESSED).write_bytes(compressed)
            path.unlink()
    contents.write_manifest(folder, encoder=encoder._asdict(), digest=digest(folder))


def digest(folder: Path) -> str:
    """It names the model in the users' caches."""
    checksums = [pretrained.checksum(path) for path in _files(folder) if path.name != MANIFEST]
    return hashlib.sha256("".join(checksums).encode()).hexdigest()


def _files(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.rglob("*")))


def _latest(name: str) -> PretrainedEncoder:
    paths = [Path(hf_hub_download(name, file)) for file in pretrained.FILES]
    (revision,) = {path.parent.name for path in paths}  # the hub's cache names a folder after it
    return PretrainedEncoder(name, revision, {p.name: pretrained.checksum(p) for p in paths})


if __name__ == "__main__":
    pack(sys.argv[1], shipped.FOLDER / sys.argv[2])
