"""From a function of tensors to an ONNX graph whose inputs include the weights that it uses."""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

import onnx
import onnx_ir
import onnxscript.optimizer
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from mrp_parser.archives.exports import INT8_LSTM
from mrp_parser.errors import MrpParserError
from mrp_parser.networks.export.operators import OPSET, translations
from mrp_parser.networks.tensors import Blank


class _Function(nn.Module):
    def __init__(self, model: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model = model
        self._run = lambda tensors: function(*tensors)  # so that a module is not registered twice

    def forward(self, tensors: list[Tensor]) -> Any:
        return self._run(tensors)


class Tracer:
    """The weights keep the names that they have in `model`."""

    def __init__(self, model: nn.Module, in_int8: bool) -> None:
        self._model = model
        self._translations = translations(in_int8)

    def __call__(
        self, function: Callable[..., Any], inputs: Mapping[str, Blank]
    ) -> onnx.ModelProto:
        with _quietly():
            traced = self._trace(function, inputs)
            traced.opset_imports[INT8_LSTM[0]] = 1
            self._take_out_weights(traced.graph)
            onnxscript.optimizer.optimize(traced)
        # The metadata has the path of each source file.
        ClearMetadataAndDocStringPass()(traced)
        for value in (*traced.graph.inputs, *(v for node in traced.graph for v in node.outputs)):
            value.metadata_props.clear()
        return onnx_ir.to_proto(traced)

    def _trace(self, function: Callable[..., Any], inputs: Mapping[str, Blank]) -> onnx_ir.Model:
        # Each named axis gets a size of its own, so that torch takes no two for the same.
        axes = {axis: None for b in inputs.values() for axis in b.shape if isinstance(axis, str)}
        sizes: dict[Any, Any] = dict(zip(axes, count(3, 2), strict=False))
        tensors, free_axes = [], []
        for given in inputs.values():
            tensors.append(torch.ones([sizes.get(a, a) for a in given.shape], dtype=given.dtype))
            free = [number for number, axis in enumerate(given.shape) if axis in axes]
            free_axes.append(dict.fromkeys(free, torch.export.Dim.DYNAMIC))
        try:
            program = torch.onnx.export(
                _Function(self._model, function).eval(),
                (tensors,),
                input_names=list(inputs),
                dynamic_shapes=(free_axes,),
                opset_version=OPSET,
                custom_translation_table=self._translations,
                dynamo=True,
                optimize=False,  # which would fold the weights into the graph
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise MrpParserError(f"torch cannot export this network: {cause[:300]}") from error
        assert program
        return program.model

    def _take_out_weights(self, graph: onnx_ir.Graph) -> None:
        stored = self._model.state_dict().keys()
        for name in list(graph.initializers):
            if (own_name := name.removeprefix("model.")) in stored:
                weight = graph.initializers.pop(name)
                if weight.uses():
                    weight.name, weight.const_value = own_name, None
                    graph.inputs.append(weight)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of much that a user cannot change."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
