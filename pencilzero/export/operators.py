"""Translate an ONNX graph, for one position at a time, into a program for `interpreter`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

from pencilzero.base.errors import UserError
from pencilzero.export import interpreter
from pencilzero.export.interpreter import ADD, EXP, LARGER, ROOT, SMALLER, Program
from pencilzero.export.programs import Addresses, Tensor, Writer
from pencilzero.models.inference.runtime import INPUT, OUTPUTS

_REARRANGING = {
    *("Concat", "Expand", "Flatten", "Gather", "Identity", "Pad", "Reshape", "Shape", "Slice"),
    *("Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"),
}
"""These only move numbers, so ONNX's own reference code can apply them to addresses."""


def program_of(graph: bytes, observation_shape: tuple[int, ...]) -> Program:
    model, writer = onnx.load_from_string(graph), Writer()
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    known: dict[str, Any] = {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
    known[INPUT] = writer.new(1, *observation_shape)
    for node in model.graph.node:
        inputs = [known[name] if name else None for name in node.input]
        try:
            known.update(zip(node.output, _outputs(node, inputs, opsets, writer)))
        except NotImplementedError:
            raise UserError(
                f"a .js export cannot run this network's {node.op_type} layer; an .onnx file can"
            ) from None
    return writer.program(known[INPUT], *(writer.tensor(known[name]) for name in OUTPUTS))


def _outputs(node: onnx.NodeProto, inputs: list[Any], opsets: Any, writer: Writer) -> list[Any]:
    def by_reference(values: list[Any]) -> list[Any]:
        return ReferenceEvaluator(node, opsets=opsets).run(None, dict(zip(node.input, values)))  # type: ignore[return-value]

    if not any(isinstance(value, Tensor) for value in inputs):
        return by_reference(inputs)
    if node.op_type in _REARRANGING:
        count = len(inputs) if node.op_type == "Concat" else 1
        if any(isinstance(value, Tensor) for value in inputs[count:]):
            raise NotImplementedError
        if node.op_type == "Pad" and inputs[2:] and inputs[2] is not None:
            inputs[2] = writer.tensor(inputs[2]).at
        moved = by_reference([*(writer.tensor(x).at for x in inputs[:count]), *inputs[count:]])
        return moved if node.op_type == "Shape" else [Tensor(writer, at) for at in moved]
    if node.op_type not in _OPERATORS:
        raise NotImplementedError
    attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
    return [_OPERATORS[node.op_type](writer.tensor(inputs[0]), *inputs[1:], **attributes)]


def _windows(x: Tensor, size: Any, pads: Any = None, strides: Any = 1, **more: Any) -> Addresses:
    """Return the cells under a kernel at each position, as [channels, rows, columns, *size]."""
    is_plain = set(more.get("dilations", [1])) == {1} and not more.get("ceil_mode")
    if len(size) != 2 or not is_plain or more.get("auto_pad", b"NOTSET") != b"NOTSET":
        raise NotImplementedError
    padded = np.pad(x.at[0], [(0, 0), *np.reshape(pads or [0] * 4, (2, 2)).T])
    down, across = np.broadcast_to(strides, 2)
    return sliding_window_view(padded, tuple(size), axis=(1, 2))[:, ::down, ::across]


def _convolution(x: Tensor, weight: Any, bias: Any = None, group: int = 1, **more: Any) -> Tensor:
    if isinstance(weight, Tensor):
        raise NotImplementedError
    if len(weight.shape) == 4:  # With the channels last, a window is a few long runs.
        channels = np.moveaxis(x.at, 1, -1)
        x = x.view(np.moveaxis(x.writer.contiguous(channels), -1, 1))
    windows, parts = _windows(x, weight.shape[2:], **more).transpose(1, 2, 3, 4, 0), []
    for seen, kernels in zip(np.split(windows, group, -1), np.split(weight, group)):
        rows = x.view(seen.reshape(*seen.shape[:2], -1))
        parts.append((rows @ kernels.transpose(2, 3, 1, 0).reshape(-1, len(kernels))).at)
    result = x.view(np.concatenate(parts, -1))
    return x.view((result if bias is None else result + bias).at.transpose(2, 0, 1)[None])


def _max_pool(x: Tensor, kernel_shape: Any, **more: Any) -> Tensor:
    windows = _windows(x, kernel_shape, **more)
    windows = np.where(windows, windows, x.writer.tensor(-np.inf).at)
    return x.view(x.view(windows).reduced(LARGER, [3, 4]).at[None, ..., 0, 0])


def _gemm(x: Tensor, weight: Any, bias: Any = 0.0, transB: int = 0, **more: Any) -> Tensor:
    is_plain = more.get("alpha", 1) == more.get("beta", 1) == 1 and not more.get("transA")
    if isinstance(weight, Tensor) or not is_plain:
        raise NotImplementedError
    return x @ (weight.T if transB else weight) + bias


def _reducer(reduce: Callable[[Tensor, list[int]], Tensor]) -> Callable[..., Tensor]:
    def operator(x: Tensor, axes: Any = None, keepdims: int = 1, **_: Any) -> Tensor:
        axes = list(range(x.at.ndim) if axes is None else axes)
        result = reduce(x, axes)
        return result if keepdims else x.view(result.at.squeeze(tuple(axes)))

    return operator


def _layer_norm(
    x: Tensor, scale: Any, bias: Any = 0.0, axis: int = -1, epsilon: float = 1e-5, **_: Any
) -> Tensor:
    axes = list(range(axis % x.at.ndim, x.at.ndim))
    centred = x - x.mean(axes)
    return centred / ((centred * centred).mean(axes) + epsilon).each(ROOT) * scale + bias


def _batch_norm(x: Tensor, *by_channel: Any, epsilon: float = 1e-5, **_: Any) -> Tensor:
    scale, bias, mean, variance = (a.reshape(-1, *[1] * (x.at.ndim - 2)) for a in by_channel)
    factor = scale / np.sqrt(variance + epsilon)
    return x * factor + (bias - mean * factor)


def _softmax(x: Tensor, axis: int = -1) -> Tensor:
    weights = (x - x.reduced(LARGER, [axis])).each(EXP)
    return weights / weights.reduced(ADD, [axis])


def _sigmoid(x: Tensor) -> Tensor:
    return x.writer.each(interpreter.DIVIDE, 1.0, (x * -1.0).each(EXP) + 1.0)


def _clip(x: Tensor, low: Any = None, high: Any = None) -> Tensor:
    x = x if low is None else x.each(LARGER, low)
    return x if high is None else x.each(SMALLER, high)


def _erf(x: Tensor) -> Tensor:
    """Approximate the error function to 2e-7, by Abramowitz and Stegun's formula 7.1.26."""
    size = x.each(LARGER, x * -1.0)
    t = x.writer.each(interpreter.DIVIDE, 1.0, size * 0.3275911 + 1.0)
    series = t * 1.061405429
    for factor in -1.453152027, 1.421413741, -0.284496736, 0.254829592:
        series = (series + factor) * t
    return (series * (x * x * -1.0).each(EXP) - 1.0) * x / (size * -1.0).each(SMALLER, -1e-30)


def _cast(x: Tensor, to: int) -> Tensor:
    if to != onnx.TensorProto.FLOAT:
        raise NotImplementedError
    return x


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": Tensor.__add__,
    "BatchNormalization": _batch_norm,
    "Cast": _cast,
    "Clip": _clip,
    "Conv": _convolution,
    "Div": Tensor.__truediv__,
    "Erf": _erf,
    "Exp": lambda x: x.each(EXP),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda x: x.mean(list(range(2, x.at.ndim))),
    "LayerNormalization": _layer_norm,
    "LeakyRelu": lambda x, alpha=0.01: x.each(LARGER) + x.each(SMALLER) * alpha,
    "MatMul": Tensor.__matmul__,
    "MaxPool": _max_pool,
    "Mul": Tensor.__mul__,
    "Neg": lambda x: x * -1.0,
    "ReduceMax": _reducer(lambda x, axes: x.reduced(LARGER, axes)),
    "ReduceMean": _reducer(Tensor.mean),
    "ReduceSum": _reducer(lambda x, axes: x.reduced(ADD, axes)),
    "Relu": lambda x: x.each(LARGER),
    "Sigmoid": _sigmoid,
    "Softmax": _softmax,
    "Sqrt": lambda x: x.each(ROOT),
    "Sub": Tensor.__sub__,
    "Tanh": lambda x: _sigmoid(x * 2.0) * 2.0 - 1.0,
}
