"""Writes a BERT-shaped encoder as an ONNX graph, in fp32 or in int8 that ignores the batch.

ONNX Runtime's own dynamic int8 takes one scale from the whole batch. Here a product that follows
a layer norm has fixed scales for each channel, and the other products have one for each token.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper

from clustersum.encoding.pretrained import first_position

_MICROSOFT = "com.microsoft"
_MOST_PARAMETERS = 450_000_000  # a graph is one protobuf message, of at most 2 GB
_GELU_FLOOR = 0.17  # GELU never falls below minus this,
_GELU_ZERO = 16  # so it needs only this many of the 256 levels below zero
_HEADROOM = 1.1

# For each linear layer: the peak magnitude and the mean of every input channel.
Ranges = dict[torch.nn.Module, tuple[np.ndarray, np.ndarray]]


def supports(model: Any) -> bool:
    config = model.config
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and model.num_parameters(exclude_embeddings=True) < _MOST_PARAMETERS
    )


def measure_ranges(model: Any, run_samples: Callable[[], object]) -> Ranges:
    seen: dict[torch.nn.Module, list[tuple[np.ndarray, np.ndarray]]] = {}

    def record(module: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        values = inputs[0].flatten(0, 1).numpy()
        seen.setdefault(module, []).append((np.abs(values).max(axis=0), values.mean(axis=0)))

    linears = [m for m in model.encoder.modules() if isinstance(m, torch.nn.Linear)]
    hooks = [linear.register_forward_pre_hook(record) for linear in linears]
    run_samples()
    for hook in hooks:
        hook.remove()
    return {m: (np.max(rows, axis=0)[0], np.mean(rows, axis=0)[1]) for m, rows in seen.items()}


def build_graph(
    model: Any, layers: list[int], ranges: Ranges | None, halved: bool = False
) -> bytes:
    """The graph takes rows of the token table and gives the hidden states of `layers`.

    It is int8 given `ranges`, and else fp32, with weights stored in 16 bits if `halved`.
    """
    graph = _Graph(model.config, ranges, halved)
    op, embeddings = graph.op, model.embeddings
    positions = _array(embeddings.position_embeddings.weight)[first_position(model) :]
    positions = positions + _array(embeddings.token_type_embeddings.weight)[0]
    length = op("Shape", "tokens", start=1, end=2)
    summed = op("Add", "tokens", op("Slice", positions, np.array([0]), length))
    # Position first, sentence second: attention then reads each head in place, with no copy.
    by_position = op("Transpose", summed, perm=[1, 0, 2])
    states = [graph.norm(graph.flat(by_position), embeddings.LayerNorm)]
    for layer in model.encoder.layer[: max(layers)]:
        states.append(graph.feed_forward(graph.attend(states[-1], layer.attention), layer))
    outputs = [op("Reshape", states[layer], op("Shape", by_position)) for layer in layers]
    return graph.finish([op("Transpose", output, perm=[1, 0, 2]) for output in outputs])


def _array(parameter: torch.Tensor) -> np.ndarray:
    return parameter.detach().numpy()


def _quantize(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without VNNI, two neighbouring products are added in 16 bits. Here that cannot overflow."""
    pairs = np.add.reduceat(weight, range(0, weight.shape[1], 2), axis=1)
    peaks = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
    scales = np.maximum(peaks, 1e-12) / 127
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, config: Any, ranges: Ranges | None, halved: bool) -> None:
        self._halved = halved
        self._config = config
        self._ranges = ranges
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32, copy=False) if array.dtype == float else array
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def finish(self, outputs: list[str]) -> bytes:
        tokens, *states = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3)
            for name in ("tokens", *outputs)
        )
        graph = helper.make_graph(self._nodes, "encoder", [tokens], states, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def flat(self, x: str) -> str:
        return self.op("Reshape", x, np.array([-1, self._config.hidden_size]))

    def norm(self, x: str, norm: torch.nn.LayerNorm) -> str:
        weight, bias = _array(norm.weight), _array(norm.bias)
        return self.op("LayerNormalization", x, weight, bias, epsilon=norm.eps)

    def attend(self, x: str, attention: Any) -> str:
        op, inner, dense = self.op, attention.self, attention.output.dense
        size = self._config.hidden_size // self._config.num_attention_heads
        shape = op("Concat", op("Shape", "tokens", start=1, end=2), np.array([-1, size]), axis=0)
        ready = self._prepare(x, inner.query)
        query, key, value = (
            op("Reshape", ready(linear), shape) for linear in (inner.query, inner.key, inner.value)
        )
        product = partial(op, "FusedMatMul", transBatchB=1, domain=_MICROSOFT)
        scores = product(query, key, transBatchA=1, transB=1, alpha=size**-0.5)
        mixed = op("Transpose", product(op("Softmax", scores), value), perm=[1, 0, 2])
        projected = self._per_token(self.flat(mixed), dense, after_gelu=False)
        return self.norm(op("Add", projected, x), attention.output.LayerNorm)

    def feed_forward(self, x: str, layer: Any) -> str:
        widen = layer.intermediate.dense
        hidden = self.op("Gelu", self._prepare(x, widen)(widen))
        narrowed = self._per_token(hidden, layer.output.dense, after_gelu=True)
        return self.norm(self.op("Add", narrowed, x), layer.output.LayerNorm)

    def _exact(self, x: str, linear: torch.nn.Linear) -> str:
        weight: Any = _array(linear.weight).T
        if self._halved:
            weight = self.op("Cast", weight.astype(np.float16), to=TensorProto.FLOAT)
        return self.op("Add", self.op("MatMul", x, weight), _array(linear.bias))

    def product(self, x: str, zero: int, weight: np.ndarray, scales: np.ndarray, *bias: Any) -> str:
        inputs = (x, weight.T, 1.0, scales, np.uint8(zero), *bias)
        return self.op("MatMulIntegerToFloat", *inputs, domain=_MICROSOFT)

    def _prepare(self, x: str, first: torch.nn.Linear) -> Callable[[torch.nn.Linear], str]:
        """Quantize a layer norm's output once for all the products that read it."""
        if self._ranges is None:
            return lambda linear: self._exact(x, linear)
        peaks, means = self._ranges[first]
        # Only outlying channels get a scale of their own: the weights pay for each one.
        steps = np.maximum(peaks, max(np.quantile(peaks, 0.9), 1e-6)) * _HEADROOM / 127
        levels = self.op("QuantizeLinear", self.op("Mul", x, 1 / steps), 1.0, np.uint8(128))

        def apply(linear: torch.nn.Linear) -> str:
            weight = _array(linear.weight) * steps
            rounded, scales = _quantize(weight)
            drift = (weight - rounded * scales[:, None]) @ (means / steps)
            return self.product(levels, 128, rounded, scales, "", _array(linear.bias) + drift)

        return apply

    def _per_token(self, x: str, linear: torch.nn.Linear, after_gelu: bool) -> str:
        if self._ranges is None:
            return self._exact(x, linear)
        op, channels = self.op, np.array([1])
        if after_gelu:
            zero, peak, least = _GELU_ZERO, op("ReduceMax", x, channels), _GELU_FLOOR / _GELU_ZERO
        else:
            zero, peak, least = 128, op("ReduceMax", op("Abs", x), channels), 1e-12
        step = op("Max", op("Mul", peak, 1 / (255 - zero)), least)
        steps = op("Reshape", step, np.array([-1]))
        zeros = op("Expand", np.uint8(zero), op("Shape", steps))
        levels = op("QuantizeLinear", x, steps, zeros, axis=0)
        summed = self.product(levels, zero, *_quantize(_array(linear.weight)))
        return op("Add", op("Mul", summed, step), _array(linear.bias))
