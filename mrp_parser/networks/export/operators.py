"""What some of torch's operators become in ONNX, where torch's own choice would be slower.

The weights are not known yet, so rounding them is part of the graph. ONNX Runtime does that once,
when `mrp_parser.archives.exports` fills them in.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from more_itertools import sliced
from onnx import TensorProto
from onnx.defs import OpSchema
from onnxscript import opset20
from onnxscript.function_libs.torch_lib.tensor_typing import TFloat
from onnxscript.values import Op, Opset

from mrp_parser.archives.exports import INT8_LSTM
from mrp_parser.networks.export.recurrences import LSTM_LAYER, WEIGHTS_PER_DIRECTION
from mrp_parser.networks.int8 import LARGEST_WEIGHT

onnx: Any = opset20  # whose annotations leave out the Python numbers that it takes
OPSET = opset20.version

Value = Any  # a tensor in the graph that is being built

_aten = torch.ops.aten
_LARGE_TABLE = 1 << 20  # in numbers
_GATES = [0, 3, 1, 2]  # torch has input, forget, cell, output; ONNX input, output, forget, cell


def translations(in_int8: bool) -> dict[Any, Callable[..., Any]]:
    common: dict[Any, Callable[..., Any]] = {
        _aten.index_add.default: _index_add,
        LSTM_LAYER: _lstm,
        _aten.scaled_dot_product_attention.default: _attention,
    }
    if not in_int8:
        return common
    return common | {
        _aten.linear.default: _int8_linear,
        _aten.embedding.default: _int8_embedding,
        LSTM_LAYER: _int8_lstm,
    }


def _rounded(weight: Value, axis: int, largest: int) -> tuple[Value, Value]:
    """Whole numbers, and a scale for each of the vectors that lie along `axis`."""
    scales = onnx.Max(onnx.ReduceMax(onnx.Abs(weight), [axis]), 1e-20) / float(largest)
    return onnx.Cast(onnx.Round(weight / scales), to=TensorProto.INT8), scales


def _int8_linear(input: Value, weight: Value, bias: Value | None = None) -> Value:
    whole, scales = _rounded(onnx.Transpose(weight), 0, LARGEST_WEIGHT)
    rounded, scale, zero = onnx.DynamicQuantizeLinear(input)
    products = onnx.Cast(onnx.MatMulInteger(rounded, whole, zero), to=TensorProto.FLOAT)
    output = products * (scale * onnx.Squeeze(scales, [0]))
    return output if bias is None else output + bias


def _int8_embedding(
    weight: Value,
    indices: Value,
    padding_idx: int = -1,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Value:
    """That saves memory and start-up time, and so pays only for the table of word pieces."""
    if weight.shape[0] * weight.shape[1] < _LARGE_TABLE:
        return onnx.Gather(weight, indices)
    whole, scales = _rounded(weight, 1, 127)
    rows = onnx.Cast(onnx.Gather(whole, indices), to=TensorProto.FLOAT)
    return rows * onnx.Gather(scales, indices)


def _lstm_inputs(weights: Sequence[Value]) -> tuple[Value, Value, Value, dict[str, Any]]:
    """The input's weights, the state's and the biases, each by direction; and the attributes."""
    by_direction, size = list(sliced(weights, WEIGHTS_PER_DIRECTION)), weights[1].shape[1]
    order = [gate * size + unit for gate in _GATES for unit in range(size)]
    from_input, from_state, *biases = (
        onnx.Concat(*(onnx.Unsqueeze(onnx.Gather(own, order), [0]) for own in alike), axis=0)
        for alike in zip(*by_direction, strict=True)
    )
    direction = "bidirectional" if len(by_direction) > 1 else "forward"
    attributes = {"hidden_size": size, "direction": direction}
    return from_input, from_state, onnx.Concat(*biases, axis=1), attributes


def _side_by_side(outputs: Value) -> Value:
    """From (words, directions, 1, size) to (words, 1, width)."""
    return onnx.Reshape(outputs, [0, 1, -1])


def _lstm(steps: Value, weights: Sequence[TFloat]) -> Value:
    *inputs, attributes = _lstm_inputs(weights)
    return _side_by_side(onnx.LSTM(steps, *inputs, **attributes)[0])


def _int8_lstm(steps: Value, weights: Sequence[TFloat]) -> Value:
    *matrices, biases, attributes = _lstm_inputs(weights)
    rounded, scalings = [], []
    for matrix in matrices:
        whole, scales = _rounded(onnx.Transpose(matrix, perm=[0, 2, 1]), 1, LARGEST_WEIGHT)
        scales = onnx.Squeeze(scales, [1])
        rounded.append(whole)
        scalings += [scales, onnx.Cast(scales * 0.0, to=TensorProto.INT8)]  # with the zero points
    unused = [None] * 4  # the lengths, the first state and cell, and the peepholes
    outputs, *_ = _runtime_lstm(steps, *rounded, biases, *unused, *scalings, **attributes)
    return _side_by_side(outputs)


def _runtime_lstm(*inputs: Value, hidden_size: int, direction: str) -> Any:
    """The onnx package does not know the runtime's operators, so this one is declared here."""
    domain, name = INT8_LSTM
    tensors = [OpSchema.FormalParameter(f"p{n}", "tensor(float)") for n in range(len(inputs))]
    attributes = [
        OpSchema.Attribute("hidden_size", OpSchema.AttrType.INT),
        OpSchema.Attribute("direction", OpSchema.AttrType.STRING),
    ]
    schema = OpSchema(name, domain, 1, inputs=tensors, outputs=tensors[:3], attributes=attributes)
    return Op(Opset(domain, 1), name, schema)(*inputs, hidden_size=hidden_size, direction=direction)


def _attention(
    query: Value,
    key: Value,
    value: Value,
    attn_mask: Value | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Value:
    """Without padding, no row is masked whole, so none needs mending."""
    assert not (is_causal or enable_gqa)
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    scores = onnx.MatMul(query, onnx.Transpose(key, perm=[0, 1, 3, 2])) * scale
    if attn_mask is not None:
        is_flags = attn_mask.dtype == TensorProto.BOOL
        scores = scores + (onnx.Where(attn_mask, 0.0, -1e9) if is_flags else attn_mask)
    return onnx.MatMul(onnx.Softmax(scores), value)


def _index_add(self: Value, dim: int, index: Value, source: Value, alpha: float = 1) -> Value:
    assert (dim, alpha) == (0, 1)
    return onnx.ScatterND(self, onnx.Unsqueeze(index, [1]), source, reduction="add")
