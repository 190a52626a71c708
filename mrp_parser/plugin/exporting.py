"""From any biaffine model to an exported one, which parses without torch."""

import shutil
import tempfile
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.data import DatasetReader

from mrp_parser.archives import contents, exports, inventories, packing, settings
from mrp_parser.archives.layout import ENCODERS, ONNX, VOCABULARY
from mrp_parser.errors import InputError
from mrp_parser.networks.export.graphs import graphs
from mrp_parser.networks.export.tracing import Tracer
from mrp_parser.plugin import archival
from mrp_parser.plugin.indexers import WordFeatureIndexer, WordPieceIndexer
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader


def export(source: str, target: Path, precision: str) -> None:
    with tempfile.TemporaryDirectory(prefix=".partial", dir=target.parent) as name:
        folder, packed = Path(name, "model"), Path(name, "archive")
        with archival.opened(source, purpose="export") as stored:
            weights = stored.weights()
            write_without_weights(stored, weights, folder, precision)
            exports.fill_in(folder, {name: tensor.numpy() for name, tensor in weights.items()})
            exports.check(folder)
        contents.write_manifest(folder)
        packing.pack({path.name: path for path in sorted(folder.iterdir())}, packed)
        packed.replace(target)


def write_without_weights(
    stored: archival.StoredModel, weights: dict[str, torch.Tensor], folder: Path, precision: str
) -> None:
    """All of an exported model but its manifest. Its graphs still take the weights as inputs."""
    config = settings.with_encoders(stored.config(), stored.folder)
    for options in config["model"], *(config["model"].get("partners") or ()):
        options["precision"] = "float32"  # the tracer makes the 8 bits
    model = stored.model(config, weights).eval().requires_grad_(False)
    reading = config.get("validation_dataset_reader") or config["dataset_reader"]
    reader = DatasetReader.from_params(Params(reading))
    if type(model) is not GraphParser or type(reader) is not GraphReader:
        raise InputError("only mrp_parser's own model and dataset reader can be exported")
    description = _description(model, reader, precision)

    trace = Tracer(model, in_int8=precision == "int8")
    for number, network in enumerate(model.members):
        (own := folder / ONNX / str(number)).mkdir(parents=True)
        for name, graph in graphs(network, trace):
            (own / (name + exports.SUFFIX)).write_bytes(graph.SerializeToString())
    description.write(folder)
    (folder / VOCABULARY).mkdir()
    inventories.write(model.inventory, folder / VOCABULARY)
    if description.pieces:
        shutil.copytree(stored.folder / ENCODERS, folder / ENCODERS)


def _description(model: GraphParser, reader: GraphReader, precision: str) -> exports.Description:
    pieces, features = {}, {}
    for key, indexer in reader.token_indexers.items():
        if type(indexer) is WordPieceIndexer:
            pieces[key] = indexer.options
        elif type(indexer) is WordFeatureIndexer:
            features[key] = indexer.ids(model.vocab)._asdict()
        else:
            raise InputError(f"its token indexer {key!r} needs AllenNLP, so it cannot be exported")
    calibrations = {part: list(own) for part, own in model.calibrator.calibrations.items()}
    return exports.Description(
        precision, reader.tokenizer, model.beam, calibrations, pieces, features
    )
