from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.logs.channels.understand import understand
from analytics.logs.clock import Clock
from analytics.logs.log import Period, log_of
from analytics.logs.reading import read_files
from analytics.logs.simulator import GaugeFault, simulate, write_csv
from analytics.logs.store import open_log
from analytics.studies.files import report_html
from analytics.studies.fit import StudyData
from analytics.studies.gauge_check import STUDY
from analytics.studies.local import run_study


def check(log, **options):
    return run_study(STUDY, StudyData(log), STUDY.options(**options)).result


def read(files, folder):
    read_files(files, folder / "log.parquet")
    return understand(open_log(folder / "log.parquet"))


def test_a_vessels_file_gives_its_faults_with_their_onsets(tmp_path):
    faults = [GaugeFault("offset", 2, 5, -0.02), GaugeFault("dead", 7, 8)]
    write_csv(simulate(10, 1, faults=faults, gaps=False), tmp_path / "day.csv")
    result = check(read([tmp_path / "day.csv"], tmp_path))
    offset, dead = result.tables["faults"]
    assert (offset["kind"], dead["kind"], dead["start"]) == (
        "offset",
        "dead",
        "2026-06-01T07:00:00",
    )
    assert offset["start"] < offset["detected"] < offset["end"]
    assert "0.020 t/m³ too low, and understated" in result.findings[1]


def test_a_gauge_is_not_called_sound_where_nothing_could_show_an_offset():
    density = np.random.default_rng(0).normal(1.2, 0.05, 2000)
    log = understand(log_of({"Mixture density (t/m3)": density}, 8.0 * np.arange(2000)))
    assert "cannot be ruled out" in check(log).findings[0]


def test_a_log_without_a_gauge_is_refused():
    with pytest.raises(InputError, match="density gauge"):
        check(log_of({"level": np.ones(50)}, np.arange(50.0)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 2, 7, 300])
@pytest.mark.parametrize("reading", [None, 0, np.nan, 1.2])
def test_a_short_log_or_a_gauge_that_never_worked_still_gives_a_page(rows, reading):
    log = simulate(1, 1).log.rows(slice(rows))
    if reading is not None:
        log = log.with_channel(log.channel("mixture_density"), np.full(rows, reading))
    result = check(log)
    assert len(result.tables["faults"]) == (rows == 300 and reading is not None)
    assert report_html(result)


def test_the_trial_vessel_has_three_faults_all_on_its_fourth_day(shared_data, tmp_path):
    files = sorted((shared_data / "simulated").glob("vessel_a_day*"))
    faults = pd.DataFrame(check(read(files, tmp_path)).tables["faults"])
    assert list(faults["kind"]) == ["drift", "frozen", "dead"]
    onsets = (pd.to_datetime(faults["start"]) - pd.Timestamp("2026-03-05")).dt.total_seconds()
    assert list(onsets / 3600) == pytest.approx([4, 16, 19], abs=0.25)


def test_faults_are_timed_in_the_projects_zone():
    log = simulate(4, 1, faults=[GaugeFault("dead", 2, 3)], gaps=False).log
    result = check(replace(log, clock=Clock(kind="dates", zone="UTC")), time_zone="Asia/Shanghai")
    (dead,) = result.tables["faults"]
    assert (dead["from"], dead["start"]) == ("2026-06-01 10:00", "2026-06-01T10:00:00+08:00")


def test_a_channel_ignored_by_its_role_is_listed_under_its_header():
    log = simulate(1, 1).log
    assert list(check(log, ignore=["vacuum"]).excluded) == [log.channel("vacuum").name]


def test_the_verdict_vouches_for_no_hour_that_was_ruled_out():
    log = simulate(4, 2, gaps=False).log
    log = replace(log, excluded=(Period(start=log.time[0], end=log.time[899]),))
    assert " in 2 hours" in check(log).findings[0]
