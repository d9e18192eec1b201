import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn import metrics

from analytics.errors import InputError
from analytics.logs.channels.roles import ROLES
from analytics.logs.log import log_of
from analytics.logs.simulator import simulate
from analytics.models.estimator import TargetRange
from analytics.models.predictor import load_predictor
from analytics.results.render import result_html
from analytics.studies.fit import Outcome, StudyData, fit_from
from analytics.studies.local import run_fit
from analytics.studies.options import parse_options
from analytics.studies.registry import get_study

QUICK = {"seeds": 1, "epochs": 2, "width": 8, "window": 6}
OWN = {
    "pca-lstm": {},
    "comparative": {},
    "cross-validation": {"folds": 2},
    "physics-assisted": {},
    "ablation": {},
    "lambda-sweep": {"values": "0.1,10"},
    "data-efficiency": {"sizes": "1000,3000"},
}
# Outcomes by key, shared as the portal shares them.
COMPUTED = {}


@cache
def dredger(seed=0, step=8.0, hours=4):
    return simulate(hours, seed, vessel=0, step=step, channels=34).log


def plant(signal=1.0, rows=600):
    a, b, noise = np.random.default_rng(0).normal(size=(3, rows))
    return log_of({"a": a, "b": b, "y": signal * (np.roll(a, 2) - b) + 0.3 * noise})


def run(kind, log=None, test_log=None, **given):
    """The output, and the fits with their outcomes by label."""
    study, data = get_study(kind), StudyData(dredger() if log is None else log, test_log)
    options = parse_options(study.options, QUICK | OWN[kind] | given)
    fits, done = {}, {}
    while pending := study.pending(data, options, done):
        for label, fit in pending.items():
            if (key := fit.key(data)) not in COMPUTED:
                COMPUTED[key] = Outcome.from_bytes(run_fit(fit_from(fit.describe()), data))
            fits[label], done[label] = fit, COMPUTED[key]
    return study.conclude(data, options, done), fits, done


def result_of(*arguments, **given):
    return run(*arguments, **given)[0].result


def gauge_channels(log):
    return {c.name for c in log.channels if c.role and ROLES[c.role].gauge}


@pytest.mark.parametrize("kind", OWN)
def test_the_metrics_follow_from_the_predictions_and_no_input_is_the_gauges(kind):
    output, _, _ = run(kind)
    result, table = output.result, output.predictions
    assert [row["model"] for row in result.tables["metrics"]] == list(table)[2:]
    for row in result.tables["metrics"]:
        pair = table["measured"], table[row["model"]]
        assert row["mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
        assert row["rmse"] == pytest.approx(metrics.root_mean_squared_error(*pair))
        assert row["r2"] == pytest.approx(metrics.r2_score(*pair))
    assert set(result.inputs) <= set(dredger().names) - gauge_channels(dredger())
    assert {*result.inputs, *result.excluded, result.target} == set(dredger().names)
    assert "nan" not in " ".join(result.findings).split()
    assert result_html(result)


@pytest.mark.parametrize("kind", ["comparative", "ablation"])
def test_held_out_rows_change_no_selection_cleaning_or_training(kind):
    log = changed = dredger()
    for channel in log.channels:
        values = log.values(channel.name).copy()
        values[round(0.8 * len(log)) :] *= np.linspace(0.7, 1.1, len(log) - round(0.8 * len(log)))
        changed = changed.with_channel(channel, values)
    (_, _, before), (_, _, after) = run(kind, log), run(kind, changed)
    for label in before.keys() - {"Refitting on all rows"}:
        assert before[label].values == after[label].values
        if before[label].arrays:
            assert np.array_equal(
                before[label].arrays["validation"], after[label].arrays["validation"]
            )
            assert not np.array_equal(before[label].arrays["test"], after[label].arrays["test"])


def test_studies_share_the_fits_that_they_have_in_common():
    assert run("pca-lstm")[1]["PCA-LSTM"] == run("comparative")[1]["Proposed PCA-LSTM"]
    ablation = run("ablation")[1]
    assert ablation["PALF"] == run("physics-assisted")[1]["PA-LSTM"]
    assert ablation["Loss_u"] == run("lambda-sweep")[1]["LSTM (λ = 0)"]


@pytest.mark.parametrize(
    ("step", "protocol", "rows"),
    [(8, "deployable", 20), (0.6, "deployable", 50), (0.6, "published", 20)],
)
def test_the_window_reaches_back_over_the_transport_delay(step, protocol, rows):
    study = get_study("pca-lstm")
    data = StudyData(dredger(step=step, hours=step / 8))
    (choose,) = study.plan(data, study.options(protocol=protocol), {}).values()
    assert choose.window == rows


def test_predictions_hold_every_held_out_reading_as_logged():
    values = plant().values("y").copy()
    values[500], values[510] = np.nan, 4.0
    log = plant().with_channel(plant().channel("y"), values)
    table = run("pca-lstm", log, target="y", train_fraction=0.6)[0].predictions
    assert table["time"].tolist() == [row for row in range(361, 601) if row != 501]
    assert table["measured"].tolist() == np.delete(values, 500)[360:].tolist()


def test_a_model_no_better_than_the_mean_is_called_useless_and_not_saved():
    output, _, _ = run("pca-lstm", plant(signal=0), target="y")
    assert "useless" in output.result.findings[0]
    assert output.model is None


def test_a_baseline_that_is_clearly_better_is_saved_instead():
    output, _, _ = run("pca-lstm", plant(), target="y", epochs=1, learning_rate=1e-5)
    assert load_predictor(output.model).spec.model.kind == "ridge"


def test_the_published_protocol_names_its_leaks_and_saves_no_model():
    output, fits, _ = run("ablation", protocol="published")
    assert dredger().channel("concentration").name in output.result.inputs
    assert any("give the answer away" in finding for finding in output.result.findings)
    assert output.model is None
    assert output.predictions["time"].equals(run("ablation")[0].predictions["time"])
    model = fits["PALF"].model
    assert (model.batch_size, model.learning_rate, model.rate_decay) == (50, 0.01, 1e-4)


def test_inputs_overrule_the_choice_and_ignore_is_obeyed():
    vacuum, tide = (dredger().channel(role).name for role in ("vacuum", "tide"))
    assert set(result_of("pca-lstm", inputs="vacuum,tide").inputs) == {vacuum, tide}
    assert vacuum not in result_of("comparative", ignore="vacuum").inputs


def test_productivity_is_flow_times_the_estimated_concentration():
    output, _, _ = run("pca-lstm")
    log, table = dredger(), output.predictions
    flow = log.quantity("flow")[np.isin(log.clock.labels(log.time), table["time"])]
    expected = np.nanmean(np.where(flow > -1000, flow, np.nan) * table["PCA-LSTM"] / 100)
    assert output.result.headline["productivity_m3_h"] == pytest.approx(expected, rel=0.01)


def test_physics_that_repeats_the_target_is_reported_as_no_gain():
    log = dredger()
    product = log.quantity("flow") * log.quantity("concentration") / 100
    result = result_of("ablation", log.with_channel(log.channel("production"), product), seeds=2)
    assert "no clear gain" in result.findings[0]
    assert any("one signal" in finding for finding in result.findings)


@pytest.mark.parametrize("kind", ["physics-assisted", "ablation", "lambda-sweep"])
def test_a_study_that_needs_physics_names_the_missing_channels(kind):
    with pytest.raises(InputError, match=r"no flow .* no concentration"):
        run(kind, plant(), target="y")


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("comparative", {"protocol": "published"}),
        ("cross-validation", {}),
        ("data-efficiency", {}),
        ("lambda-sweep", {"parameter": "window", "values": "1,8"}),
    ],
)
def test_the_other_studies_need_no_recognised_channel_and_no_clock(kind, given):
    assert "a" in result_of(kind, plant(), target="y", **given).inputs


def test_a_sweep_chooses_on_validation_rows_with_a_gap_for_its_longest_window():
    output, fits, _ = run("lambda-sweep", plant(), target="y", parameter="window", values="1,8")
    rows = output.result.tables["sweep"]
    assert min(rows, key=lambda row: row["validation_mae"])["value"] == 8
    assert output.result.headline["chosen"] == 8
    split = fits["Ridge"].split
    assert split.test[0] - split.validation[1] == 8


@pytest.mark.parametrize(
    ("parameter", "values"), [("window", "2.5"), ("width", "1e9"), ("lambda", "-1")]
)
def test_a_sweep_refuses_values_that_do_not_suit_its_parameter(parameter, values):
    with pytest.raises(InputError, match=parameter):
        run("lambda-sweep", parameter=parameter, values=values)


def test_training_sizes_are_scaled_to_the_log_and_share_one_test_period():
    output, fits, _ = run("data-efficiency")
    splits = {fit.split for fit in fits.values() if hasattr(fit, "split")}
    end = round(0.8 * len(dredger())) - QUICK["window"]
    assert [row["size"] for row in output.result.tables["sizes"]] == [round(end / 3), end]
    assert {len(split.seen_rows) for split in splits} == {round(end / 3), end}
    assert len({split.test for split in splits}) == 1


def test_another_vessels_log_is_read_by_role_in_its_own_units():
    other = dredger(seed=1, hours=1)
    renamed = log_of(
        {f"其他 {c.name}": other.values(c.name) * 2 for c in other.channels},
        other.time,
        other.clock,
    )
    channels = (
        c.model_copy(update={"name": f"其他 {c.name}", "scale": c.scale / 2})
        for c in other.channels
    )
    renamed = replace(renamed, channels=tuple(c for c in channels if c.role != "cutter_power"))
    output, _, _ = run("cross-validation", test_log=renamed)
    logged = other.values("concentration")
    assert output.predictions["measured"].median() == pytest.approx(np.nanmedian(logged), abs=0.1)
    assert output.result.headline["r2"] > 0.3


@pytest.mark.parametrize("kind", ["pca-lstm", "cross-validation"])
def test_inputs_that_were_never_met_throw_no_judged_model_far_off(kind):
    log = plant()
    stopped = log.with_channel(log.channel("b"), log.values("b") - 11 * (np.arange(600) > 590))
    table = run(kind, stopped, target="y")[0].predictions
    assert 1 < table["Ridge"].max() / log.values("y").max() < 1.6


def test_a_spike_in_the_target_does_not_loosen_the_bound():
    readings = np.append(np.linspace(0, 100, 5000), 10_000)
    bounds = TargetRange.of(plant().channel("y"), readings).bound(np.array([-1e6, 1e6]))
    assert bounds == pytest.approx([-25, 125], abs=0.2)


def test_a_stop_that_was_never_met_gives_no_negative_concentration():
    log = plant()
    gauge = log.channel("y").model_copy(update={"role": "concentration"})
    log = log.with_channel(gauge, log.values("y") + 5)
    stopped = log.with_channel(log.channel("b"), log.values("b") + 11 * (np.arange(600) > 590))
    output = run("pca-lstm", stopped, target="y")[0]
    assert output.predictions["Ridge"].min() == 0
    saved = load_predictor(run("pca-lstm", log, target="y")[0].model)
    assert saved.predict(stopped)["estimate"].min() == 0


@pytest.mark.parametrize(
    ("share", "seeds", "clear"), [(0.9, 1, False), (0.9, 3, True), (0.5, 1, True)]
)
def test_one_seed_gives_physics_no_gain_that_luck_could(share, seeds, clear):
    study, data = get_study("ablation"), StudyData(dredger())
    output, _, done = run("ablation", seeds=seeds)
    plain = next(outcome for label, outcome in done.items() if label.startswith("Loss_u"))
    truth = dredger().values(output.result.target)[-len(plain.arrays["test"]) :]
    closer = plain.arrays | {"test": truth + share * (plain.arrays["test"] - truth)}
    done |= {label: plain for label in done if label.startswith("Loss_u")}
    done |= {label: replace(done[label], arrays=closer) for label in done if "PALF" in label}
    result = study.conclude(data, study.options(**QUICK | {"seeds": seeds}), done).result
    assert ("a clear gain" in result.findings[0]) == clear


class TestLongLog:
    def test_it_is_studied_as_its_stretches_alone_would_be_and_says_so(self):
        log = plant(rows=8000)
        rows = (np.linspace(0, 7750, 8).astype(int)[:, None] + np.arange(250)).ravel()
        output = run("comparative", log, target="y", most_rows=2000)[0]
        alone = run("comparative", log.rows(rows), target="y")[0]
        assert output.predictions.equals(alone.predictions)
        assert "2,000 of its 8,000 rows" in " ".join(output.result.findings)
        saved = load_predictor(output.model).spec
        assert saved.whole_range == tuple(np.quantile(log.values("y"), [0.001, 0.999]))

    def test_a_target_that_is_seldom_read_keeps_every_reading(self):
        log = plant(rows=4000)
        seldom = np.where(np.arange(4000) % 10, np.nan, log.values("y"))
        log = log.with_channel(log.channel("y"), seldom)
        assert len(run("pca-lstm", log, target="y", most_rows=1000)[0].predictions) == 120


def test_a_test_log_that_repeats_the_training_rows_is_refused():
    with pytest.raises(InputError, match="repeats"):
        run("cross-validation", test_log=dredger().rows(slice(900, None)))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (np.ones(600), "constant"),
        (np.where(np.arange(600) < 400, np.arange(600.0) % 7, np.nan), "held-out rows"),
        (np.where(np.arange(600) > 450, np.arange(600.0) % 7, np.nan), "training rows"),
        (np.arange(40.0), "too short"),
    ],
)
def test_a_target_that_cannot_be_learnt_or_judged_is_refused(target, message):
    log = plant(rows=len(target))
    with pytest.raises(InputError, match=message):
        run("pca-lstm", log.with_channel(log.channel("y"), target), target="y")


class TestSavedModel:
    @pytest.fixture
    def model(self):
        return load_predictor(run("pca-lstm")[0].model)

    def test_it_needs_no_gauge_and_never_looks_ahead(self, model):
        log = dredger(seed=1, hours=1)
        whole = model.predict(log)
        start = model.predict(log.without(gauge_channels(log)).rows(slice(0, 200)))
        assert list(whole) == ["time", "estimate", "lower", "upper"]
        assert np.isfinite(whole["estimate"]).sum() == len(log)
        assert np.allclose(start.iloc[:, 1:], whole.iloc[:200, 1:], atol=1e-4)

    def test_a_missing_input_is_named(self, model):
        name = model.spec.cleaning.names[0]
        with pytest.raises(InputError, match="lacks"):
            model.predict(dredger().without([name]))

    def test_its_interval_holds_nine_in_ten_readings_and_widens_without_an_input(self):
        model = load_predictor(run("pca-lstm", plant(), target="y")[0].model)
        log = plant(rows=3000)
        table = model.predict(log)
        inside = (table["lower"] <= log.values("y")) & (log.values("y") <= table["upper"])
        assert inside.mean() == pytest.approx(0.9, abs=0.05)
        blind = model.predict(log.with_channel(log.channel("b"), np.full(3000, np.nan)))
        assert (
            (blind["lower"] <= log.values("y")) & (log.values("y") <= blind["upper"])
        ).mean() > 0.88

    def test_inputs_that_it_never_met_do_not_throw_it_far_off(self):
        log = plant()
        model = load_predictor(run("pca-lstm", log, target="y")[0].model)
        strange = model.predict(log.with_channel(log.channel("b"), log.values("b") - 11))
        assert strange["estimate"].max() < 1.6 * log.values("y").max()

    def test_its_windows_last_as_long_on_a_faster_log(self):
        slow = plant()
        columns = {name: slow.values(name) for name in slow.names}
        timed = log_of(columns, 8.0 * np.arange(600))
        fast = log_of({name: v.repeat(4) for name, v in columns.items()}, 2.0 * np.arange(2400))
        model = load_predictor(run("pca-lstm", timed, target="y")[0].model)
        errors = model.predict(fast)["estimate"] - fast.values("y")
        assert errors.abs().mean() < 0.4
        slows_later = replace(fast, time=np.append(fast.time[:400], 800 + 8.0 * np.arange(2000)))
        assert np.allclose(
            (model.predict(slows_later)["estimate"] - fast.values("y"))[:400], errors[:400]
        )


def test_studies_and_saved_models_import_neither_torch_nor_scikit_learn():
    script = (
        "import sys, analytics.models.estimator\n"
        "from analytics.studies.registry import get_study\n"
        f"[get_study(kind) for kind in {list(OWN)}]\n"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
