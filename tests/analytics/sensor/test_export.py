import json

import numpy as np
import onnx
import onnxruntime

from analytics.logs.log import log_of
from analytics.sensor.blend import Blend
from analytics.sensor.export import to_onnx
from analytics.sensor.lesson import Lesson
from analytics.sensor.members import Effort
from analytics.sensor.saved import Sensor, load_sensor


def assert_same_numbers(sensor, time, readings, first=0):
    exported = to_onnx(sensor)
    onnx.checker.check_model(exported, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported, options)
    names = [
        each["name"] for each in json.loads(session.get_modelmeta().custom_metadata_map["inputs"])
    ]
    table = np.column_stack([readings[name] for name in names])
    given = session.run(None, {"time": time, "readings": table, "first": np.array(first)})
    expected = sensor.estimate(log_of(readings, time, sensor.about.clock), first)
    for output, values in zip(session.get_outputs(), given, strict=True):
        np.testing.assert_allclose(values, getattr(expected, output.name), rtol=1e-5, atol=1e-4)
    return expected


def test_onnx_gives_the_same_numbers_through_gaps_spikes_and_failed_inputs(sensor, later):
    readings = {channel.name: later.values(channel.name).copy() for channel in sensor.inputs}
    power, velocity, depth = (
        readings[later.channel(role).name]
        for role in ("pump1_power", "flow_velocity", "cutter_depth")
    )
    power[[100, 300, 301, 400]] = [9000, -9999, np.nan, 1e38]
    power[1000:1200], velocity[1500:1800], depth[2500:2600] = (
        np.nan,
        velocity[1500],
        depth[2500:2600] + 9,
    )
    time = later.time + 900.0 * (np.arange(len(later)) > 2000)
    assert set(assert_same_numbers(sensor, time, readings).flag) == {0, 1, 2, 3}


def test_every_kind_of_candidate_exports(study, training, later, sensor):
    production = load_sensor(study(training.rows(slice(1500)), target="production").model)
    effort = Effort(rows=1500, trees=60, networks=1, epochs=2)
    inputs = [channel.name for channel in production.inputs]
    lesson = Lesson(target=production.target.name, inputs=inputs, faults=(), effort=effort)
    committee = lesson.learn(training, 3000, start=production, every_loss=False)
    shares = dict.fromkeys(committee.candidates, 0.1)
    assert len(shares) == 10
    about = production.about.model_copy(
        update={"blend": Blend(weights=shares, widths=(1, 1, 1, 1))}
    )
    readings = {name: later.values(name)[:600] for name in inputs}
    assert_same_numbers(Sensor(about, committee), later.time[:600], readings, first=500)


def test_a_sensor_of_a_log_without_a_clock_exports(study, plant):
    sensor = load_sensor(study(plant, target="y").model)
    assert_same_numbers(sensor, plant.time, dict(plant.columns))
