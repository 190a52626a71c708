"""Exported models: those whose networks are ONNX graphs, and which need no torch.

A graph is exported without its weights, which are among its inputs. That is also how a shipped
model keeps it, beside the weights that torch uses.
"""

import errno
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from mrp_parser.archives.differences import Weights
from mrp_parser.archives.layout import ONNX
from mrp_parser.errors import InputError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Unless this is set before it is imported, the runtime reports each session to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The graphs in a network's folder. The last two are followed by a number, and by a head's name.
WORDS, ENCODER, HEAD = "words", "encoder-", "head-"
SUFFIX = ".onnx"
VECTORS = "vectors"  # an input: what an encoder gives for its pieces, or `WORDS` for the words

# ONNX has no LSTM in 8 bits. This one is built into ONNX Runtime.
INT8_LSTM = "com.microsoft", "DynamicQuantizeLSTM"

_DESCRIPTION = "parser.json"
_ONLY_FATAL = 4  # ONNX Runtime would log the errors that it also raises


class Description(NamedTuple):
    """What parsing needs to know of the config, of AllenNLP's vocabulary and of the weights."""

    precision: str
    tokenizer: str
    beam: int
    calibrations: dict[str, list[float]]
    # By the key of a token indexer: the options of `PieceSplitter`, or those of `FeatureIds`.
    pieces: dict[str, dict[str, Any]]
    features: dict[str, dict[str, Any]]

    def write(self, folder: Path) -> None:
        (folder / ONNX / _DESCRIPTION).write_text(json.dumps(self._asdict()))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / ONNX / _DESCRIPTION).read_bytes()))


def network_folders(folder: Path) -> list[Path]:
    """One, unless the model is an ensemble."""
    return sorted(filter(Path.is_dir, (folder / ONNX).iterdir()))


def graph_files(folder: Path) -> list[Path]:
    return [path for own in network_folders(folder) for path in sorted(own.glob(f"*{SUFFIX}"))]


def fill_in(folder: Path, weights: Weights) -> None:
    """Put the weights into the model's graphs, and compute all that depends on them alone."""
    import onnx
    import onnxruntime

    for path in graph_files(folder):
        model = onnx.load_model_from_string(path.read_bytes())
        for given in [given for given in model.graph.input if given.name in weights]:
            model.graph.input.remove(given)
            model.graph.initializer.append(
                onnx.numpy_helper.from_array(weights[given.name], given.name)
            )
        options = _options()
        # The further levels would suit only this version of the runtime, or this processor.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(path)
        try:
            _session(model.SerializeToString(), options)
        except onnxruntime.capi.onnxruntime_pybind11_state.InvalidProtobuf as error:
            # The graph was read, so this is all that the runtime says of a failed write.
            raise OSError(errno.ENOSPC, f"no room for {path.name}") from error


def check(folder: Path) -> None:
    """Refuse graphs that could make the runtime read other files, or need more than it has."""
    import onnx
    from google.protobuf.message import DecodeError

    for path in graph_files(folder):
        try:
            model = onnx.load_model_from_string(path.read_bytes())
        except DecodeError:
            raise InputError(f"{path.name} is damaged") from None
        for part in _parts(model):
            if isinstance(part, onnx.TensorProto):
                if part.external_data or part.data_location != onnx.TensorProto.DEFAULT:
                    raise InputError(f"{path.name} keeps a tensor in another file")
            elif isinstance(part, onnx.NodeProto):
                is_standard = not part.domain and onnx.defs.has(part.op_type)
                if not is_standard and (part.domain, part.op_type) != INT8_LSTM:
                    raise InputError(f"{path.name} has the custom operator {part.op_type[:99]!r}")


def _parts(message: Any) -> Iterator[Any]:
    """A protocol buffer and all those within it, whatever their place."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(inner)


def open_graph(path: Path) -> "InferenceSession":
    return _session(str(path), _options())


def _options() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A sentence is too small to share among threads. And without any, a session survives a fork.
    options.intra_op_num_threads = 1
    # It would keep a plan for every length of sentence, and all the memory of the longest.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    options.log_severity_level = _ONLY_FATAL
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return options


def _session(model: str | bytes, options: Any) -> "InferenceSession":
    import onnxruntime

    return onnxruntime.InferenceSession(
        model,
        options,
        providers=["CPUExecutionProvider"],
        # On a CPU, that fused operator takes five times as long as the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
        enable_fallback=False,
    )
