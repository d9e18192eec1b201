import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from analytics.errors import InputError
from analytics.gauge.faults import check_gauge
from analytics.logs.facts import Facts
from analytics.logs.log import log_of
from analytics.logs.simulator import GaugeFault, simulate
from analytics.sensor.saved import load_sensor
from analytics.studies.files import report_html


def test_the_report_gives_a_verdict_and_the_error_by_state_and_shift(output):
    result = output.result
    assert result.findings[0].startswith("Fit for use. On the last 4 hours")
    assert "Dredging" in {row["state"] for row in result.tables["states"]}
    gauge = sum(row["gauge_m3"] for row in result.tables["shifts"])
    assert abs(sum(row["error_m3"] for row in result.tables["shifts"])) < 0.02 * gauge
    assert b"Which inputs matter" in report_html(result)


def test_shift_volumes_are_those_of_the_logged_production(output, training):
    logged = training.values("production")[-len(output.predictions) :]
    volume = sum(row["gauge_m3"] for row in output.result.tables["shifts"])
    assert volume == pytest.approx(np.nansum(logged) * 8 / 3600, rel=0.02)


def test_the_metrics_can_be_recomputed_from_the_predictions(output):
    table = output.predictions
    for row in output.result.tables["metrics"]:
        assert row["mae"] == pytest.approx(
            mean_absolute_error(table["measured"], table[row["model"]])
        )


def test_nothing_from_the_gauge_is_an_input_and_every_other_channel_has_a_reason(output, training):
    result = output.result
    assert {"TAG_1207", "Production (m³/h)", "Mixture density (t/m³)"} <= result.excluded.keys()
    assert sorted([*result.inputs, *result.excluded, result.target]) == sorted(training.names)


def test_held_out_readings_have_no_say_in_their_own_estimates(study, training, spoil):
    short = training.rows(slice(2000))
    plain = study(short).predictions["Sensor"].to_numpy()
    other = study(spoil(short, "concentration", slice(1400, None), np.linspace(0, 40, 600)))
    assert other.predictions["Sensor"].to_numpy()[-50:] == pytest.approx(plain[-50:], abs=1e-12)


def test_the_same_seed_gives_the_same_model_and_it_finds_lag_and_curve(study, plant):
    first, second = (study(plant.rows(slice(700)), target="y", budget=15) for _ in range(2))
    assert first.model == second.model
    errors = {row["model"]: row["rmse"] for row in first.result.tables["metrics"]}
    assert errors["Sensor"] < 0.6 * errors["Ridge"] < 0.4 * errors["Training mean"]


def test_production_is_estimated_as_flow_times_concentration(study, training, later, sensor):
    production = load_sensor(study(training, target="production").model).estimate(later).estimate
    product = sensor.estimate(later).estimate / 100 * later.values("flow")
    assert np.nanmedian(np.abs(production - product)) < 0.03 * np.nanmean(product)


def test_dqm_channels_are_enough_for_a_useful_sensor(study, dredger):
    result = study(dredger.dqm_log, target="mixture_density").result
    assert result.headline["r2"] > 0.9


def test_gauge_faults_are_kept_out_of_training_unless_asked(study):
    run = simulate(20, seed=32, faults=[GaugeFault("offset", 3, 9, 0.06)])
    training, truth = run.log.rows(slice(7000)), run.truth["concentration"].to_numpy()[7000:]
    guarded, naive = study(training), study(training, keep_faults=True)
    errors = [
        np.abs(load_sensor(each.model).estimate(run.log, 7000).estimate - truth).mean()
        for each in (guarded, naive)
    ]
    assert errors[0] < min(0.8, errors[1] / 1.5)
    assert any("faulty (offset)" in finding for finding in guarded.result.findings)


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_drifting_channels_give_no_skill_and_the_training_mean(study, seed):
    noise = np.random.default_rng(seed).normal(size=(2000, 4))
    drifts = pd.DataFrame(noise, columns=list("abcy")).ewm(halflife=30).mean()
    output = study(log_of({name: drifts[name] for name in drifts}), target="y")
    assert output.result.findings[0].startswith("No skill")
    estimates = load_sensor(output.model).estimate(log_of({"a": noise[:, 0]}))
    assert estimates.estimate == pytest.approx(drifts["y"].mean())


def test_an_earlier_sensor_of_the_vessel_improves_a_short_log(study, output, later, truth):
    short, rest = later.rows(slice(500)), later.rows(slice(500, None))
    alone, helped = study(short), study(short, output.model)
    errors = [
        np.abs(load_sensor(each.model).estimate(rest).estimate - truth[500:]).mean()
        for each in (alone, helped)
    ]
    assert errors[1] < 0.8 * errors[0]
    assert helped.result.headline["mae_from_scratch"] == pytest.approx(alone.result.headline["mae"])


def test_an_input_from_the_gauge_is_used_on_request_and_warned_of(study, training):
    result = study(training, inputs=["mixture_density", "flow_velocity"]).result
    assert result.headline["mae"] < 0.1
    assert "derived from the target or its gauge" in result.findings[1]


def test_the_laws_are_fitted_to_a_gauge_that_starts_late_and_is_logged_sparsely(
    study, training, later, truth
):
    values = training.values("concentration").copy()
    values[:2500] = values[::2] = np.nan
    sparse = training.with_channel(training.channel("concentration"), values)
    sensor = load_sensor(study(sparse).model)
    assert np.abs(sensor.estimate(later).estimate - truth).mean() < 1


def test_too_many_inputs_are_refused(study):
    columns = np.random.default_rng(0).normal(size=(61, 300))
    log = log_of({f"c{index}": column for index, column in enumerate(columns)})
    with pytest.raises(InputError, match="at most 48 inputs"):
        study(log, target="c0", inputs=log.names[1:])


def test_a_starting_sensor_of_another_target_is_refused(study, output, plant):
    with pytest.raises(InputError, match='estimates "Concentration'):
        study(plant, output.model, target="y")


@pytest.mark.parametrize("rows", [1, 12, 45])
def test_too_short_a_log_is_refused(study, training, rows):
    with pytest.raises(InputError):
        study(training.rows(slice(rows)))


@pytest.mark.parametrize("rows", [70, 200])
def test_a_very_short_log_still_gets_an_estimate_for_every_row(study, training, later, rows):
    sensor = load_sensor(study(training.rows(slice(rows)), budget=15).model)
    assert np.isfinite(sensor.estimate(later).upper).all()


def test_a_gauge_that_is_dead_in_all_held_out_rows_is_judged_on_validation(study, training, spoil):
    output = study(spoil(training.rows(slice(2000)), "concentration", slice(1350, None), np.nan))
    assert "rolling validation" in output.result.findings[0]
    assert output.predictions.empty
    assert report_html(output.result)


def test_an_ignored_instrument_does_not_testify_against_the_gauge(study):
    log = simulate(24, seed=1, channels=0, gaps=False).log
    log = log.without([log.channel("vacuum").name])
    clear = check_gauge(log, Facts()).clear_water
    wait = np.argsort(clear.start[1:] - clear.end[:-1])[len(clear.start) * 2 // 3]
    between_checks = (log.time > clear.end[wait] + 120) & (log.time < clear.start[wait + 1] - 300)
    liars = [c for c in log.channels if c.role and "pump" in c.role and "speed" not in c.role]
    for channel in liars:
        log = log.with_channel(channel, log.values(channel.name) * (1 + 0.05 * between_checks))

    def blames_the_gauge(**options):
        return any("was faulty" in each for each in study(log, **options).result.findings)

    assert blames_the_gauge()
    assert not blames_the_gauge(ignore=[channel.name for channel in liars])
