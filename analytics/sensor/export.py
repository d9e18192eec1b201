"""A sensor as one ONNX graph: raw readings in, estimate, interval and flag out.

Features, blend and interval are traced from the code that `predict` runs. Cleaning and the models'
own code pick rows in ways that a graph cannot, so they are restated here and tested for agreement.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from onnx import helper

from analytics import __version__
from analytics.logs.channels.sentinels import HUGE
from analytics.logs.cleaning.recipe import ChannelRule, Cleaning
from analytics.logs.cleaning.steps import SPIKE_SIGMAS, SPIKE_WINDOW
from analytics.models.lstm import Lstm
from analytics.models.mlp import Mlp
from analytics.models.model import Trained
from analytics.models.network import through_dense
from analytics.models.trees import MAX_DEPTH
from analytics.models.windows import INPUT_LIMIT
from analytics.sensor.committee import Committee
from analytics.sensor.opinions import FLAGS
from analytics.sensor.panel import Panel
from analytics.sensor.saved import Sensor
from analytics.sensor.tracing import Graph
from analytics.sensor.windows import previous, rows_since

EXPORT_FORMAT = 1


def to_onnx(sensor: Sensor) -> bytes:
    """The model's metadata names its inputs, in the order of the columns of `readings`."""
    graph, names = Graph(), [channel.name for channel in sensor.inputs]
    time = graph.input("time", np.float64, ["rows"])
    readings = graph.input("readings", np.float64, ["rows", len(names)])
    first = graph.input("first", np.int64, [])

    def read(cleaning: Cleaning) -> list[Any]:
        opens = time - previous(time) > cleaning.longest_pause
        segment_age = rows_since(opens | (time.rows() == 0), time.rows())
        return [
            _cleaned(rule, readings[:, names.index(rule.channel.name)], segment_age)
            if rule.channel.name in names
            else time * np.nan
            for rule in cleaning.channels
        ]

    committee = _in_graph(sensor.committee, graph)
    opinions = committee.consult(time, read, time.rows(), time.rows(first), _run_in_graph)
    model = graph.model("sensor", vars(sensor.about.blend.apply(opinions)))
    model.producer_name, model.producer_version = "Cutterhead", __version__
    described = {
        "format": EXPORT_FORMAT,
        "target": {"name": sensor.target.name, "unit": sensor.target.unit},
        "inputs": [{"name": channel.name, "unit": channel.unit} for channel in sensor.inputs],
        "time": "row number" if sensor.about.clock.kind == "rows" else "seconds",
        "history": sensor.history,
        "flags": FLAGS,
        "verdict": sensor.verdict,
    }
    helper.set_model_props(model, {key: json.dumps(value) for key, value in described.items()})
    content: bytes = model.SerializeToString()
    return content


def _in_graph(committee: Committee, graph: Graph) -> Committee:
    def lifted(panel: Panel) -> Panel:
        return Panel(panel.spec, {key: graph.tensor(array) for key, array in panel.arrays.items()})

    inherited = {
        n: replace(each, panel=lifted(each.panel)) for n, each in committee.inherited.items()
    }
    return Committee(lifted(committee.own), inherited)


def _cleaned(rule: ChannelRule, raw: Any, segment_age: Any) -> Any:
    """As `read_inputs` gives it."""
    impossible = np.abs(raw) > HUGE
    for code in rule.sentinels:
        impossible = impossible | (raw.astype(np.float32) == np.float32(code))
    if rule.low is not None:
        impossible = impossible | (raw < rule.low)
    if rule.high is not None:
        impossible = impossible | (raw > rule.high)
    values = np.where(impossible, np.nan, raw)
    if rule.jump is not None:
        values = np.where(_spikes(values, rule.jump, segment_age), np.nan, values)
    return rule.channel.to_standard(values)


def _spikes(values: Any, jump: float, segment_age: Any) -> Any:
    backs = np.arange(1, SPIKE_WINDOW + 1)
    window = values[np.maximum(values.rows()[:, None] - backs, 0)]
    known = ~np.isnan(window) & (segment_age[:, None] >= backs)
    count = np.sum(np.where(known, 1.0, 0.0), axis=1)
    mean = np.sum(np.where(known, window, 0.0), axis=1) / count
    spread = np.sqrt(np.sum(np.where(known, (window - mean[:, None]) ** 2, 0.0), axis=1) / count)
    newest = np.argmin(np.where(known, 0.0, 1.0), axis=1)[:, None]
    last = np.take_along_axis(window, newest, axis=1)[:, 0]
    return (np.abs(values - last) > jump) & (np.abs(values - mean) > SPIKE_SIGMAS * spread)


def _run_in_graph(trained: Trained, table: Any) -> Any:
    model, weights = trained.model, trained.weights
    unrolled = table.then("Reshape", [0, model.window, -1])
    standard = (unrolled - weights["input_centre"]) / weights["input_spread"]
    standard = np.clip(standard, -INPUT_LIMIT, INPUT_LIMIT).astype(np.float32)
    steps = [standard[:, step] for step in range(model.window)]
    if isinstance(model, Lstm):
        estimate = _through_lstm(weights, steps, model.width)
    elif isinstance(model, Mlp):
        estimate = through_dense(weights, steps[0], len(model.hidden), lambda x: np.maximum(x, 0))
        estimate = estimate[:, 0]
    else:
        estimate = _through_trees(weights, steps[0])
    return estimate * weights["target_spread"] + weights["target_centre"]


def _through_lstm(weights: dict[str, Any], steps: list[Any], width: int) -> Any:
    """One layer, as all of a sensor's are."""
    hidden = cell = np.zeros((1, width), dtype=np.float32)
    for step in steps:
        gates = step @ weights["input0"].T + hidden @ weights["hidden0"].T + weights["bias0"]
        admit, keep, candidate, emit = (gates[:, n * width : (n + 1) * width] for n in range(4))
        admit, keep, emit = (0.5 + 0.5 * np.tanh(0.5 * gate) for gate in (admit, keep, emit))
        cell = keep * cell + admit * np.tanh(candidate)
        hidden = emit * np.tanh(cell)
    return hidden @ weights["readout"] + weights["offset"]


def _through_trees(weights: dict[str, Any], features: Any) -> Any:
    nodes = 0 * features.rows()[:, None] + weights["roots"]
    children = weights["children"].astype(np.int64)
    for _ in range(MAX_DEPTH):
        values = np.take_along_axis(features, weights["feature"][nodes].astype(np.int64), axis=1)
        right = values > weights["threshold"][nodes]
        nodes = np.where(right, children[:, 1][nodes], children[:, 0][nodes])
    return np.sum(weights["value"][nodes], axis=1) + weights["baseline"]
