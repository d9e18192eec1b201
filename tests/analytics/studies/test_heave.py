import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from analytics.errors import InputError
from analytics.heave.simulator import simulated_heave, with_spikes
from analytics.logs.log import log_of
from analytics.models.predictor import load_predictor
from analytics.studies.fit import StudyData
from analytics.studies.heave import STUDY
from analytics.studies.local import run_study
from analytics.studies.options import parse_options

HEAVE = simulated_heave(1200, 2, period=8, noise=0.02)
TIME = np.arange(len(HEAVE)) / 2


def study(heave=HEAVE, time=TIME, others=None, **options):
    log = log_of({"heave": heave} | (others or {}), None if time is None else time[: len(heave)])
    return run_study(STUDY, StudyData(log), parse_options(STUDY.options, options))


def rmse(output, model):
    return next(row["rmse"] for row in output.result.tables["metrics"] if row["model"] == model)


@pytest.fixture(scope="module")
def deployable():
    return study()


@pytest.fixture(scope="module")
def published():
    return study(protocol="published")


@pytest.mark.parametrize("protocol", ["deployable", "published"])
def test_metrics_can_be_worked_out_from_the_predictions(protocol, request):
    output = request.getfixturevalue(protocol)
    table, metrics = output.predictions, output.result.tables["metrics"]
    assert list(table) == ["time", "measured", *(row["model"] for row in metrics)]
    assert table["measured"].tolist() == HEAVE[1680:].tolist()
    for row in metrics:
        pair = table["measured"], table[row["model"]]
        expected = mean_absolute_error(*pair), root_mean_squared_error(*pair), r2_score(*pair)
        assert (row["mae"], row["rmse"], row["r2"]) == pytest.approx(expected)


def test_only_a_deployable_run_yields_a_model(deployable, published):
    assert published.model is None
    chosen = next(row for row in deployable.result.tables["candidates"] if row["recommended"])
    assert load_predictor(deployable.model).description.method == chosen["method"]


def test_default_horizons_and_headlines_follow_the_sea(deployable):
    result = deployable.result
    assert [row["horizon_s"] for row in result.tables["horizons"]] == pytest.approx(
        [1, 2, 4, 5.3], abs=0.3
    )
    assert result.headline["significant_heave"] == pytest.approx(4 * HEAVE[1680:].std(), rel=0.1)
    assert result.headline["peak_period_s"] == pytest.approx(8, rel=0.1)
    lagging = np.sqrt(np.mean((HEAVE[1680:] - HEAVE[1678:-2]) ** 2))
    assert result.headline["residual_without_forecast"] == pytest.approx(lagging)
    assert result.headline["residual_with_forecast"] < lagging / 5
    assert all(80 < row["coverage"] < 97 for row in result.tables["horizons"])


def test_a_held_out_forecast_knows_nothing_later_than_its_horizon_allows(deployable):
    changed = np.append(HEAVE[:2000], HEAVE[2000:] + 0.01)
    before, after = deployable.predictions, study(changed).predictions
    for model in (name for name in before if name.endswith(" 2s")):
        assert np.flatnonzero(before[model] != after[model])[0] == 2000 - 1680 + 4


def test_a_horizon_between_samples_is_forecast_exactly_and_scored_at_the_nearest():
    wave = np.sin(TIME) + 1e-3 * HEAVE
    output = study(wave, horizons="1.2")
    assert output.result.tables["metrics"][0]["scored_at_s"] == 1
    assert any("1.2 s at 1 s" in finding for finding in output.result.findings)
    table = load_predictor(output.model).predict(log_of({"heave": wave}, TIME))
    assert table["forecast_1.2s"][200:].to_numpy() == pytest.approx(
        np.sin(TIME + 1.2)[200:], abs=0.01
    )


def test_the_unit_and_the_datum_change_nothing(deployable):
    millimetres = study(1000 * HEAVE + 25_000)
    assert rmse(millimetres, "Recommended 2s") == pytest.approx(
        1000 * rmse(deployable, "Recommended 2s"), rel=1e-3
    )


def test_gaps_and_jitter_cost_little(deployable):
    kept = np.delete(np.arange(len(HEAVE)), [*range(500, 800), 1200, 1900, *range(2000, 2100)])
    time = TIME[kept] + np.random.default_rng(0).uniform(-0.05, 0.05, len(kept))
    output = study(HEAVE[kept], time, horizons="2")
    assert rmse(output, "Recommended 2s") < 1.4 * rmse(deployable, "Recommended 2s")


def test_held_out_spikes_stay_in_the_metrics_but_not_in_the_verdict(deployable):
    spiked = with_spikes(HEAVE)
    output = study(spiked, horizons="1")
    assert output.predictions["measured"].tolist() == spiked[1680:].tolist()
    residual = "residual_with_forecast"
    assert output.result.headline[residual] < 1.3 * deployable.result.headline[residual]


def test_noise_is_called_useless():
    output = study(np.random.default_rng(0).standard_normal(1500), horizons="1")
    assert output.result.headline["useful_horizon_s"] == 0
    assert "not useful" in output.result.findings[0]


def test_inputs_a_lag_and_repeats_are_reported():
    others = {"probe": np.roll(with_spikes(HEAVE), -3), "heading": TIME}
    output = study(
        others=others, target="heave", inputs="probe", horizons="3", compensator_lag=0.5, seeds=2
    )
    assert (output.result.inputs, list(output.result.excluded)) == (["heave", "probe"], ["heading"])
    assert [row["lag_s"] for row in output.result.tables["compensation"]] == [0.5, 3]
    assert load_predictor(output.model).columns == ["forecast_3s"]
    assert next(row["sd"] for row in output.result.tables["repeats"] if row["model"] == "ESN") > 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"time": None}, "rate_hz"),
        ({"heave": HEAVE[:60]}, "too few"),
        ({"heave": np.ones(900)}, "constant"),
        ({"heave": np.full(900, np.nan)}, "0 readings"),
        ({"horizons": "500"}, "too far"),
        ({"horizons": "0"}, "horizons"),
        ({"inputs": "probe"}, "no channel"),
        ({"ignore": "heave"}, "target"),
    ],
)
def test_bad_input_names_its_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        study(**given)
