"""Records NumPy calls as an ONNX graph, so that a sensor's arithmetic is written only once.

It follows the calls that a sensor makes and no more. The number of rows stays open.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import helper, numpy_helper

OPSET = 17
IR_VERSION = 8
# Searches and running maxima are unrolled into this many doublings, which bounds the rows.
DOUBLINGS = 22

_ARITHMETIC = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
    "matmul": "MatMul",
    "maximum": "Max",
    "minimum": "Min",
    "negative": "Neg",
    "absolute": "Abs",
    "sqrt": "Sqrt",
    "tanh": "Tanh",
    "bitwise_and": "And",
    "bitwise_or": "Or",
    "invert": "Not",
}
_TESTS = {
    "less": "Less",
    "less_equal": "LessOrEqual",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
    "equal": "Equal",
    "isnan": "IsNaN",
}


class Graph:
    """Equal constants and equal operations are recorded once."""

    def __init__(self) -> None:
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._known: dict[Any, Traced] = {}

    def input(self, name: str, dtype: Any, shape: Sequence[str | int]) -> Any:
        self._inputs.append(helper.make_tensor_value_info(name, _onnx_type(dtype), shape))
        return Traced(self, name, np.dtype(dtype))

    def tensor(self, value: Any, dtype: Any = None) -> Any:
        if isinstance(value, Traced):
            return value if dtype is None else value.astype(dtype)
        array = np.asarray(value, dtype=dtype)
        return self.node("Constant", [], array.dtype, value=numpy_helper.from_array(array))

    def node(self, operator: str, inputs: Sequence[Any], dtype: Any, **attributes: Any) -> Any:
        node = helper.make_node(operator, [self.tensor(x).name for x in inputs], [], **attributes)
        key = node.SerializeToString()
        if key not in self._known:
            node.output.append(f"t{len(self._nodes)}")
            self._nodes.append(node)
            self._known[key] = Traced(self, node.output[0], np.dtype(dtype))
        return self._known[key]

    def model(self, name: str, outputs: Mapping[str, Any]) -> onnx.ModelProto:
        """Each output has one value a row. What none of them needs is left out."""
        nodes = [helper.make_node("Identity", [x.name], [label]) for label, x in outputs.items()]
        needed = {traced.name for traced in outputs.values()}
        for node in reversed(self._nodes):
            if node.output[0] in needed:
                nodes.append(node)
                needed.update(node.input)
        results = [
            helper.make_tensor_value_info(label, _onnx_type(traced.dtype), ["estimated_rows"])
            for label, traced in outputs.items()
        ]
        graph = helper.make_graph(nodes[::-1], name, self._inputs, results)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


class Traced(NDArrayOperatorsMixin):
    """Stands in for an array."""

    def __init__(self, graph: Graph, name: str, dtype: np.dtype[Any]) -> None:
        self.graph, self.name, self.dtype = graph, name, dtype

    def __bool__(self) -> bool:
        raise TypeError("A graph cannot branch on its data.")

    def then(self, operator: str, *others: Any, dtype: Any = None, **attributes: Any) -> Any:
        return self.graph.node(operator, [self, *others], dtype or self.dtype, **attributes)

    def astype(self, dtype: Any) -> Any:
        return self if dtype == self.dtype else self.then("Cast", dtype=dtype, to=_onnx_type(dtype))

    @property
    def T(self) -> Any:  # noqa: N802
        return self.then("Transpose")

    @property
    def length(self) -> Any:
        return self.then("Shape", dtype=np.int64)[0]

    def rows(self, first: Any = 0) -> Any:
        return self.graph.node("Range", [first, self.length, 1], np.int64)

    def __getitem__(self, key: Any) -> Any:
        result: Any = self
        for axis, part in enumerate(key if isinstance(key, tuple) else (key,)):
            if part is None:
                result = result.then("Unsqueeze", [axis])
            elif not isinstance(part, slice):
                result = result.then("Gather", part, axis=axis)
            elif part != slice(None):
                stop = np.iinfo(np.int64).max if part.stop is None else part.stop
                result = result.then("Slice", [part.start or 0], [stop], [axis])
        return result

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if (name, method) == ("maximum", "accumulate"):
            return _running_maximum(self)
        if method != "__call__" or options:
            return NotImplemented
        if name == "not_equal":
            return ~np.equal(*inputs)
        first, *others = _alike(self.graph, inputs)
        if name in _TESTS:
            return first.then(_TESTS[name], *others, dtype=bool)
        return first.then(_ARITHMETIC[name], *others)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return _FUNCTIONS[function](self.graph, *args, **options)


def _onnx_type(dtype: Any) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _alike(graph: Graph, values: Sequence[Any]) -> list[Any]:
    """As tensors of the one type that NumPy would work in."""
    dtype = np.result_type(*(getattr(value, "dtype", value) for value in values))
    return [graph.tensor(value, dtype) for value in values]


def _running_maximum(values: Any) -> Any:
    rows = values.rows()
    for doubling in range(DOUBLINGS):
        values = np.maximum(values, values[np.maximum(rows - 2**doubling, 0)])
    return values


def _search(graph: Graph, ordered: Any, wanted: Any, side: str = "left") -> Any:
    """Bisection: the count of those that come before each wanted value, bit by bit."""
    count: Any = 0
    for doubling in reversed(range(DOUBLINGS)):
        trial = np.minimum(count + 2**doubling, ordered.length)
        last = ordered[trial - 1]
        count = np.where(last < wanted if side == "left" else last <= wanted, trial, count)
    return count


def _where(graph: Graph, condition: Any, *choices: Any) -> Any:
    these, those = _alike(graph, choices)
    return graph.node("Where", [condition, these, those], these.dtype)


def _concatenate(graph: Graph, parts: Sequence[Any], axis: int = 0) -> Any:
    first, *others = _alike(graph, parts)
    return first.then("Concat", *others, axis=axis)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: _where,
    np.concatenate: _concatenate,
    np.searchsorted: _search,
    np.clip: lambda _, x, low, high: np.minimum(np.maximum(x, low), high),
    np.cumsum: lambda _, x, axis=0: x.then("CumSum", axis),
    np.sum: lambda _, x, axis: x.then("ReduceSum", [axis], keepdims=0),
    np.max: lambda _, x, axis: x.then("ReduceMax", axes=[axis], keepdims=0),
    np.argmin: lambda _, x, axis: x.then("ArgMin", dtype=np.int64, axis=axis, keepdims=0),
    np.take: lambda _, x, places, axis: x.then("Gather", places, axis=axis),
    np.take_along_axis: lambda _, x, places, axis: x.then("GatherElements", places, axis=axis),
}
