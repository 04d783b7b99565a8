"""Running the default model's products in 8-bit integers, which is up to twice as fast.

Each product's input is rounded on a fixed scale. A scale that followed each batch, as is usual, would make a text's
vector depend on the other texts.
"""

from pathlib import Path
from typing import Any

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.text.embedding.onnx_file import DATA_TYPES, read_model

# For each layer, the least and greatest input of its attention, the attention's output, and its two dense products.
# They were measured on titles, and hardly vary between corpora, since the marks around a text set most of them.
RANGES = np.array(
    [
        [(-2.8, 6.3), (-3.2, 2.4), (-6.6, 28.4), (-0.2, 25.2)],
        [(-4.2, 8.1), (-2.3, 2.9), (-8.4, 30.3), (-0.2, 20.5)],
        [(-5.3, 8.0), (-2.3, 2.5), (-14.2, 27.7), (-0.2, 17.6)],
        [(-5.1, 9.7), (-2.6, 2.5), (-16.5, 28.8), (-0.2, 13.8)],
        [(-5.5, 10.5), (-4.0, 2.5), (-15.1, 21.6), (-0.2, 6.6)],
        [(-5.3, 9.9), (-3.4, 3.4), (-11.9, 13.2), (-0.2, 6.6)],
    ]
).reshape(-1, 2)
LARGEST_WEIGHT = 63  # with more, a processor that lacks VNNI would overflow, and give other vectors
_MICROSOFT = "com.microsoft"


def in_eight_bits(path: Path) -> bytes:
    """Return the default model's graph, with each product of an input and a weight matrix made in integers."""
    model = read_model(path)
    graph = model.graph
    weights = {one.name: one for one in graph.initializer}
    products = [node for node in graph.node if node.op_type == "MatMul" and node.input[1] in weights]
    ranges = dict(zip(dict.fromkeys(node.input[0] for node in products), RANGES, strict=True))
    biases = {node.input[1]: node for node in graph.node if node.op_type == "Add" and node.input[0] in weights}

    def constant(name: str, value: Any) -> str:
        _fill(graph.initializer.add(name=name), np.asarray(value))
        return name

    for name, (low, high) in ranges.items():
        step = (high - low) / 255
        scale = constant(f"{name}/step", np.float32(step)), constant(f"{name}/zero", np.uint8(round(-low / step)))
        graph.node.add(op_type="QuantizeLinear", input=[name, *scale], output=[f"{name}/rounded"])
    for product in products:
        (name, matrix), addition = product.input, biases[product.output[0]]
        tensor = weights[matrix]
        whole, steps = _rounded(np.frombuffer(tensor.raw_data, "<f4").reshape(tensor.dims))
        _fill(tensor, whole)
        scales = f"{name}/step", constant(f"{matrix}/steps", steps)
        inputs = [f"{name}/rounded", matrix, *scales, f"{name}/zero", "", addition.input[0]]
        graph.node.add(op_type="MatMulIntegerToFloat", input=inputs, output=addition.output, domain=_MICROSOFT)
        graph.node.remove(product)
        graph.node.remove(addition)
    model.opset_import.add(domain=_MICROSOFT, version=1)
    return bytes(model.SerializeToString())


def _fill(tensor: Any, values: Array) -> None:
    """Make a tensor of the graph hold these values."""
    tensor.dims[:] = values.shape
    tensor.data_type = DATA_TYPES[values.dtype.name]
    tensor.raw_data = values.tobytes()


def _rounded(matrix: Array) -> tuple[Array, Array]:
    """Return whole numbers and a step for each column, whose products are near the matrix."""
    steps = np.abs(matrix).max(axis=0) / np.float32(LARGEST_WEIGHT)
    return np.rint(matrix / steps).astype(np.int8), steps
