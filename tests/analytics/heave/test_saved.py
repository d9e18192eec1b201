from dataclasses import replace

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.heave.saved import Description, HeaveModel, open_model
from analytics.heave.simulator import simulated_heave, with_spikes
from analytics.heave.timing import Timing
from analytics.heave.training import train
from analytics.logs.log import Channel, log_of
from analytics.models.archive import ModelFile
from analytics.models.predictor import load_predictor

HEAVE = Channel(name="heave", unit="m", role="heave")


def motions(rate, seconds, seed):
    heave = simulated_heave(seconds, rate, seed=seed)
    return {"heave": heave, "pitch": np.roll(heave, -rate) + simulated_heave(seconds, rate, seed=9)}


@pytest.fixture(scope="module", params=[2, 10], ids=["every sample", "strided"])
def model(request):
    rate = request.param
    record = np.column_stack(list(motions(rate, 500, 0).values()))
    trained = train(record, np.array([1.0, 2.5]) * rate, 2, 8 * rate)
    description = Description(
        method="corr-ESN",
        channels=[HEAVE, Channel(name="pitch")],
        timing=Timing(rate_hz=rate, clocked=True),
        horizons=[1, 2.5],
        half_widths=trained.half_widths["corr-ESN"].tolist(),
    )
    return HeaveModel(description, trained.alone("corr-ESN", 2))


@pytest.fixture(scope="module")
def log(model):
    """With spikes, blanks, jitter, a lost row and a long gap."""
    rate = round(model.description.timing.rate_hz)
    columns = {name: with_spikes(values) for name, values in motions(rate, 200, 1).items()}
    columns["pitch"][90:120] = np.nan
    slots = np.delete(np.arange(200 * rate), [70, *range(80 * rate, 120 * rate)])
    time = (slots + np.random.default_rng(0).uniform(-0.1, 0.1, len(slots))) / rate
    return log_of({name: values[slots] for name, values in columns.items()}, time)


def test_the_saved_model_streams_what_the_trained_one_predicts(model, log, tmp_path):
    (tmp_path / "model.zip").write_bytes(model.to_bytes())
    stream = open_model(tmp_path / "model.zip").stream()
    streamed = [
        stream.step({name: log.values(name)[row] for name in log.names}, time)
        for row, time in enumerate(log.time)
    ]
    table = model.predict(log)
    assert list(table) == ["time", "forecast_1s", "forecast_2.5s"]
    assert np.isfinite(table.to_numpy()).all()
    for column in model.columns:
        assert [step[column] for step in streamed] == pytest.approx(
            table[column].tolist(), abs=1e-9
        )


@pytest.mark.parametrize("rows", [1, 2, 71, 200])
def test_no_forecast_depends_on_a_later_row(model, log, rows):
    assert model.predict(log.rows(slice(rows))).equals(model.predict(log)[:rows])


def test_a_log_in_another_unit_is_forecast_in_that_unit(model, log):
    centimetres = Channel(name="z", unit="cm", role="heave", scale=0.01)
    other = log.with_channel(centimetres, 100 * log.values("heave")).without(["heave"])
    expected = 100 * model.predict(log)["forecast_1s"].to_numpy()
    assert model.predict(other)["forecast_1s"].to_numpy() == pytest.approx(expected, abs=1e-5)


def test_another_rate_or_an_absent_input_is_named(model, log):
    with pytest.raises(InputError, match="was trained at"):
        model.predict(replace(log, time=log.time * 2))
    with pytest.raises(InputError, match="pitch"):
        model.predict(log.without(["pitch"]))
    with pytest.raises(InputError, match="pitch"):
        model.stream().step(0.3)


@pytest.mark.parametrize("name", ["linear", "guard.prior", "sources"])
def test_a_model_whose_parts_do_not_fit_is_refused(model, name):
    file = ModelFile.from_bytes(model.to_bytes())
    damaged = replace(file, arrays=file.arrays | {name: file.arrays[name][:, :-1]})
    with pytest.raises(InputError, match="damaged"):
        load_predictor(damaged.to_bytes())
