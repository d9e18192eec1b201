from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.logs.channels.understand import understand
from analytics.logs.clock import Clock
from analytics.logs.facts import Facts
from analytics.logs.log import Period, log_of
from analytics.logs.simulator import GaugeFault, simulate
from analytics.sensor.quick import quick_sensor
from analytics.studies.files import output_files, report_html
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from analytics.studies.options import parse_options
from analytics.studies.production import STUDY
from analytics.studies.production_report.options import ProductionOptions

EXAM = {"pipe_diameter": 0.7, "water_density": 1.025, "soil_density": 1.8}
EXAM_RATE = 1407.8


def produce(log, model=None, **options):
    return run_study(STUDY, StudyData(log, model=model), parse_options(ProductionOptions, options))


def steady(hours=24, start="2026-06-01", zone=None, step=10, **columns):
    """The exam's dredger, at 4.5 m/s and 1.2 t/m³ without a pause."""
    time = pd.Timestamp(start).timestamp() + np.arange(0, hours * 3600, step)
    columns = {"Mixture density (t/m3)": 1.2, "Flow velocity (m/s)": 4.5} | columns
    full = {name: np.resize(values, len(time)) for name, values in columns.items()}
    return understand(log_of(full, time, Clock(kind="dates", zone=zone)))


def column(output, table, key):
    return [row[key] for row in output.result.tables[table]]


def true_volume(run, first=0, last=-1):
    return run.truth.volume.iloc[last] - run.truth.volume.iloc[first]


@pytest.fixture(scope="module")
def run():
    return simulate(24, 3, channels=0, gaps=False)


def test_a_steady_day_gives_the_exams_production_in_every_hour_shift_and_day():
    output = produce(steady(), **EXAM, shift_starts="7:30, 19:30")
    assert column(output, "hours", "volume_m3") == pytest.approx([EXAM_RATE] * 24, abs=0.05)
    shifts = np.array(column(output, "shifts", "volume_m3")) / EXAM_RATE
    assert shifts == pytest.approx([7.5, 12, 4.5], abs=0.001)
    assert column(output, "shifts", "unlogged_h") == [4.5, 0, 7.5]
    assert column(output, "days", "period") == ["2026-06-01"]


@pytest.mark.parametrize("seed", range(5))
def test_volume_swings_and_hours_match_the_truth_with_all_channels_or_with_dqms(seed):
    run = simulate(24, seed, step=(8, 2, 10, 5, 30)[seed], channels=0, gaps=False)
    dredging = run.truth.state.isin(["dredging", "stepping"]).mean() * 24
    facts = run.facts.model_dump() | {"water_density": None}
    for log in (run.log, run.dqm_log):
        found = produce(log, **facts).result.headline
        assert found["volume_m3"] == pytest.approx(true_volume(run), rel=0.005)
        assert found["swings"] == pytest.approx(run.truth.swings.max(), rel=0.01)
        assert found["dredging_hours"] == pytest.approx(dredging, rel=0.02)


def test_every_hour_is_accounted_for_and_the_tables_add_up():
    output = produce(simulate(72, 5, channels=0).log)
    assert sum(column(output, "time", "hours")) == pytest.approx(72)
    headline = output.result.headline
    for table in ("days", "shifts", "hours"):
        for key in ("volume_m3", "swings", "logged_h"):
            assert sum(filter(None, column(output, table, key))) == pytest.approx(headline[key])
    rows = output.exports["production_rows"]
    assert rows["volume_m3"].sum() == pytest.approx(headline["volume_m3"], rel=1e-5)


@pytest.mark.parametrize("blank_rows", [False, True])
def test_unlogged_time_is_neither_zero_nor_invented(blank_rows):
    log = steady(6)
    down = (np.arange(len(log)) // 720) == 1
    if blank_rows:
        log = replace(log, columns={n: np.where(down, np.nan, log.values(n)) for n in log.names})
    output = produce(log if blank_rows else log.rows(~down), **EXAM)
    assert output.result.headline["volume_m3"] == pytest.approx(4 * EXAM_RATE, abs=0.2)
    assert column(output, "hours", "volume_m3")[2:4] == [None, None]
    assert column(output, "hours", "unlogged_h") == [0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("blank", [np.nan, -9999])
def test_a_log_without_one_reading_is_refused_and_not_called_dredging(blank):
    log = steady(2)
    log = replace(log, columns=dict.fromkeys(log.names, np.full(len(log), blank, dtype=float)))
    with pytest.raises(InputError, match="no usable reading"):
        produce(log, **EXAM)


def test_blank_hours_of_a_gauge_logged_alone_are_not_dredging():
    log = steady(6, **{"Mixture density (t/m3)": np.repeat([1.2, np.nan, 1.2], 720)})
    found = produce(log.without(set(log.names) - {"Mixture density (t/m3)"})).result.headline
    assert (found["dredging_hours"], found["unlogged_h"]) == pytest.approx((4, 2), abs=0.01)


def test_files_logged_at_different_rates_leave_no_false_gaps():
    log = steady(2, step=1)
    row = np.arange(len(log))
    found = produce(log.rows((row < 3600) | (row % 20 == 0)), **EXAM).result.headline
    assert found["volume_m3"] == pytest.approx(2 * EXAM_RATE, rel=0.003)


def test_spikes_and_sentinels_add_nothing():
    density, velocity = np.full(100, 1.2), np.full(100, 4.5)
    density[[10, 30, 31]], velocity[[50, 70]] = [2.1, -9999, -9999], [14, 9999]
    log = steady(5, **{"Mixture density (t/m3)": density, "Flow velocity (m/s)": velocity})
    assert produce(log, **EXAM).result.headline["volume_m3"] == pytest.approx(5 * EXAM_RATE, abs=1)


def test_noise_about_clear_water_is_not_turned_into_soil():
    water = np.random.default_rng(0).normal(1.025, 0.004, 8640)
    found = produce(steady(**{"Mixture density (t/m3)": water}), **EXAM).result.headline
    assert abs(found["volume_m3"]) < 30  # cut off at zero, the noise would make 300 m³
    assert found["dredging_hours"] < 0.1


def test_a_drift_is_corrected_and_kept_apart():
    run = simulate(24, 1, channels=0, gaps=False, faults=[GaugeFault("drift", 6, 18, 0.04)])
    found = produce(run.log).result.headline
    assert found["volume_m3"] == pytest.approx(true_volume(run), rel=0.005)
    assert found["corrected_m3"] == pytest.approx(true_volume(run, 2700, 8100), rel=0.06)
    assert found["filled_m3"] == 0


@pytest.mark.parametrize("kind", ["dead", "frozen"])
def test_an_outage_is_filled_and_marked_as_an_estimate(kind):
    run = simulate(14, 1, channels=0, gaps=False, faults=[GaugeFault(kind, 8, 11)])
    output = produce(run.log)
    filled = output.result.headline["filled_m3"]
    assert filled == pytest.approx(true_volume(run, 3600, 4950), rel=0.03)
    rows = output.exports["production_rows"]
    assert rows.index[rows["estimate"]][[0, -1]].tolist() == pytest.approx([3600, 4949], abs=25)
    assert b'"filled",true' in output_files(output)["production_rows.csv"]


def test_the_vessels_sensor_meters_a_log_that_has_no_gauge(run):
    first, second = run.log.rows(slice(7200)), run.log.rows(slice(7200, None))
    model = quick_sensor(first, Facts(), []).to_bytes()
    gauges = ["mixture_density", "concentration", "production", "cumulative_production"]
    found = produce(second, model, ignore=gauges).result.headline
    assert found["filled_m3"] == pytest.approx(true_volume(run, 7200), rel=0.05)
    assert found["measured_m3"] == 0


def test_an_outage_that_nothing_can_fill_is_unmetered():
    density = np.where(np.arange(2160) // 720 == 1, np.nan, 1.2)
    result = produce(steady(6, **{"Mixture density (t/m3)": density}), **EXAM).result
    assert result.headline["volume_m3"] == pytest.approx(4 * EXAM_RATE, abs=0.2)
    assert result.headline["unmetered_h"] == 2
    assert result.findings[0].startswith("At least 5,631 m³")


def test_a_logger_that_repeats_its_last_row_makes_no_volume(run):
    held = np.arange(len(run.log))
    held[1000:1450] = 1000
    log = replace(run.log, columns={name: run.log.values(name)[held] for name in run.log.names})
    found = produce(log).result.headline
    assert found["unmetered_h"] == pytest.approx(1, abs=0.01)
    assert found["filled_m3"] == 0


def test_a_period_that_was_ruled_out_is_shown_beside_the_total():
    log = steady(6)
    log = replace(log, excluded=(Period(start=log.time[360], end=log.time[719]),))
    result = produce(log, **EXAM).result
    assert result.headline["volume_m3"] == pytest.approx(5 * EXAM_RATE, abs=0.3)
    assert result.headline["excluded_m3"] == pytest.approx(EXAM_RATE, abs=0.1)
    assert {"use": "Ruled out", "hours": 1, "share": pytest.approx(100 / 6)} in result.tables[
        "time"
    ]


def test_days_follow_the_projects_time_zone_through_a_change_of_clocks():
    log = steady(71, "2026-03-07 06:00", "UTC", step=60)
    output = produce(log, **EXAM, time_zone="America/Chicago")
    assert column(output, "days", "logged_h") == [24, 23, 24]
    assert column(output, "days", "start")[2] == "2026-03-09T00:00:00-05:00"


def test_delays_carry_dqm_codes_and_the_engineers_notes():
    log = steady(6)
    log = replace(log, delays=(Period(start=log.time[0] - 900, end=log.time[360], code="LDPV"),))
    notes = (
        "2026-06-01 02:00/2026-06-01 02:30=<b>Teeth</b>; 12; 2026-06-01T03:00/2026-06-01T05:00=Fog"
    )
    output = produce(log, **EXAM, delay_notes=notes)
    causes = {row["cause"]: row["hours"] for row in output.result.tables["delay_causes"]}
    assert causes == {"Fog": 2, "Passing traffic (LDPV)": 1, "<b>Teeth</b>; 12": 0.5}
    assert b"<b>Teeth" not in report_html(output.result)


def test_time_goes_to_the_limit_that_is_most_exceeded():
    power = np.repeat([1000, 1000, 500, 500], 90)
    vacuum = np.repeat([70, 40, 80, 40], 90)
    log = steady(4, **{"Cutter power (kW)": power, "Vacuum (kPa)": vacuum})
    output = produce(log, **EXAM, max_cutter_power=1000, max_vacuum=72, grain_size=0.1)
    shares = {row["limit"]: row["share"] for row in output.result.tables["limits"]}
    assert shares == pytest.approx({"Cutter power": 50, "Vacuum": 25, "Deposit velocity": 0})
    assert "Time limited by swing speed" in column(output, "unlock", "missing")
    assert column(produce(log, **EXAM, grain_size=1), "limits", "share")[-1] == pytest.approx(100)


def test_cutter_capacity_stands_beside_the_output():
    log = steady(2, **{"Swing speed (m/min)": np.repeat([12, -12], 30)})
    (row,) = produce(log, **EXAM, step_length=1.5, cut_thickness=2).result.tables["cutter"]
    assert (row["capacity"], row["output"]) == pytest.approx((1728 * 0.85 / 0.8, EXAM_RATE), 1e-4)


def test_surveys_and_the_contract_are_set_against_the_metered_volume():
    surveys = "2026-06-01 02:00 / 2026-06-01 12:00 = 14000\n2026-06-01 / 2026-06-09 = 200000"
    contract = {"contract_volume": 1000 + 24 * EXAM_RATE * 10.5, "dredged_before": 1000}
    output = produce(steady(), **EXAM, **contract, surveys=surveys)
    assert column(output, "surveys", "difference") == [pytest.approx(0.557, abs=0.005), None]
    assert column(output, "progress", "finish") == ["2026-06-11"]


def test_without_a_diameter_there_are_hours_but_no_volume(run):
    result = produce(run.dqm_log).result
    assert "volume_m3" not in result.headline
    assert result.headline["swings"] > 200
    assert "pipe diameter" in result.findings[0]


@pytest.mark.parametrize(
    "roles",
    [
        ("production",),
        ("production", "flow"),
        ("production", "concentration"),
        ("concentration", "flow"),
        ("mixture_density", "flow", "concentration"),
    ],
)
def test_any_channels_that_settle_the_production_give_the_volume(run, roles):
    log = run.log.without(c.name for c in run.log.channels if c.role not in roles)
    assert produce(log).result.headline["volume_m3"] == pytest.approx(true_volume(run), rel=0.005)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_any_few_rows_and_channels_give_a_page_or_a_clear_refusal(run, seed):
    random = np.random.default_rng(seed)
    first = random.integers(9000)
    log = run.log.rows(slice(first, first + random.choice([1, 2, 5, 40, 900])))
    log = log.without(name for name in log.names if random.random() < 0.4)
    for channel in log.channels:
        if random.random() < 0.2:
            log = log.with_channel(channel, np.full(len(log), random.choice([0, np.nan])))
    if seed % 3 == 0:
        log = replace(log, time=log.time - log.time[0], clock=Clock(kind="seconds"))
    try:
        output = produce(log, contract_volume=1e5, max_vacuum=20, grain_size=0.3)
    except InputError as refusal:
        assert "role" in str(refusal)  # noqa: PT017
    else:
        assert "nan" not in " ".join(output.result.findings)
        assert report_html(output.result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_zone": "Mars/Base"}, "Mars/Base: must be a time zone"),
        ({"shift_starts": "6 am"}, "06:00,18:00"),
        ({"surveys": "2026-06-01/2026-06-02=38,000"}, "plain number"),
        ({"surveys": "2026-06-02/2026-06-01=5"}, "does not end after"),
        ({"surveys": "0001-06-02/2026-06-01=5"}, "write"),
        ({"delay_notes": "yesterday=fog"}, "write"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        parse_options(ProductionOptions, options)


def test_a_log_without_a_clock_or_without_a_dredgers_channels_is_refused():
    with pytest.raises(InputError, match="no clock"):
        produce(replace(steady(1), clock=Clock(kind="rows")))
    with pytest.raises(InputError, match="roles"):
        produce(log_of({"level": np.ones(50)}, np.arange(50.0)))


def test_an_outage_is_filled_where_production_is_the_only_gauge_channel():
    run = simulate(16, 8, faults=[GaugeFault("dead", 6, 9, np.nan)], channels=0, gaps=False)
    gone = [run.log.channel(role).name for role in ("mixture_density", "concentration")]
    headline = produce(run.log.without([*gone, "TAG_1207"])).result.headline
    assert headline["volume_m3"] == pytest.approx(true_volume(run), rel=0.01)
    assert 0.01 <= round(headline["filled_margin_m3"] / headline["filled_m3"], 9) < 0.04
