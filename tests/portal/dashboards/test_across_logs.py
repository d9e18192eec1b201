"""A day's bill must not depend on the clocks changing, nor on how its rows were uploaded."""

import io
from dataclasses import replace

import pandas as pd
import pytest
from django.urls import reverse

from analytics.logs.simulator import GaugeFault, simulate
from portal.dashboards.progress import progress_result
from portal.dashboards.standing import standings
from portal.datasets.logs import create_log, exclude, refresh
from portal.datasets.models import Dataset
from portal.datasets.uploads import add_file
from portal.projects.models import Assignment, Project
from portal.projects.signals import announce_facts
from portal.reports.models import Report
from tests.portal import gauged

ZONE = "Europe/Amsterdam"
STEP, ROWS_AN_HOUR = 30, 120


@pytest.fixture
def upload(assignment, work_off):
    def upload(table):
        dataset = create_log(assignment, "Log", None, simulated=True)
        add_file(dataset, "day.csv", io.BytesIO(table.to_csv(index=False).encode()), None)
        refresh(dataset, None)
        work_off()
        return Dataset.objects.get(pk=dataset.pk)

    return upload


@pytest.fixture
def report(assignment, editor):
    def report(day, last_day=""):
        address = reverse("dashboards:day_report", args=[assignment.project_id])
        editor.post(address, {"day": day, "last_day": last_day})
        parts = [item.part for item in Report.objects.latest("pk").items.all()]
        findings = next(part.findings for part in parts if part.kind == "findings")
        return findings, next(part.table.rows for part in parts if part.kind == "table")

    return report


def table_of(simulation):
    return pd.read_csv(io.BytesIO(gauged.csv_of(simulation)))


def on_local_clock(first_day, hours, offsets=False):
    """A simulation, and its table as a logger that follows summer time would write it."""
    simulation = simulate(hours, seed=100, step=STEP, gaps=False)
    times = pd.date_range(first_day, periods=len(simulation.log), freq=f"{STEP}s", tz=ZONE)
    written = times if offsets else times.tz_localize(None)
    return simulation, table_of(simulation).assign(Time=written)


@pytest.mark.parametrize("offsets", [False, True])
@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_the_day_on_which_the_clocks_change_is_billed_whole(
    upload, report, assignment, day, hours, offsets
):
    simulation, table = on_local_clock(day, hours + 2, offsets)
    assignment.project.time_zone = ZONE
    gauged.with_true_facts(assignment, simulation.facts)
    midnight = hours * ROWS_AN_HOUR
    upload(table[:midnight])
    upload(table[midnight:])

    _, (*shifts, total) = report(day)
    assert total[1] == pytest.approx(simulation.truth["volume"][midnight], rel=0.01)
    assert [row[-1] for row in (*shifts, total)] == pytest.approx([0] * 4, abs=0.01)
    chart = progress_result(standings(Assignment.objects.all())).figures["hours"].chart
    assert sum(trace["y"][0] or 0 for trace in chart.data) == pytest.approx(hours, abs=0.01)


def test_days_without_a_log_have_the_hours_of_the_projects_clock(upload, report, assignment):
    Project.objects.update(time_zone=ZONE)
    upload(on_local_clock("2026-10-23", 2)[1])
    _, rows = report("2026-10-23", "2026-10-26")
    assert [row[-1] for row in rows] == pytest.approx([22, 24 + 25 + 24, 95], abs=0.01)


def test_a_zone_that_is_given_later_places_the_rows_and_keeps_their_exclusions(
    upload, assignment, editor, work_off
):
    dataset = upload(on_local_clock("2026-10-25", 6)[1])
    time = dataset.current.open().time
    exclude(dataset, time[600], time[660], "Calibrating", editor.user)
    assignment.project.time_zone = ZONE
    assignment.project.save()
    announce_facts([assignment], editor.user)
    work_off()
    version = Dataset.objects.get().current
    log = version.open()
    assert version.span_text == "2026-10-25 00:00 to 04:59"
    assert log.within(log.excluded).nonzero()[0].tolist() == list(range(600, 661))


def test_a_clock_that_is_put_back_on_another_day_is_not_taken_for_summer_times_end(upload):
    Project.objects.update(time_zone=ZONE)
    _, table = on_local_clock("2026-10-25", 6)
    version = upload(table.assign(Time=table["Time"] - pd.Timedelta(days=7))).current
    assert (version.clock_zone, version.rows) == ("", len(table))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_offset_that_lasts_a_whole_log_is_not_taken_for_saltier_water(
    upload, report, assignment, order
):
    offset = GaugeFault("offset", 22, 36, 0.025)
    simulation = simulate(36, seed=100, step=15, gaps=False, faults=[offset])
    gauged.with_true_facts(assignment, simulation.facts.model_copy(update={"water_density": None}))
    table = table_of(replace(simulation, log=simulation.dqm_log))
    midnight = 24 * 240
    for day in order:
        upload((table[:midnight], table[midnight:])[day])

    findings, (*_, total) = report("2026-06-02")
    volume = simulation.truth["volume"]
    assert total[1] == pytest.approx(volume.iloc[-1] - volume[midnight], rel=0.008)
    assert "pipe diameter" in findings[-1]
    assert "t/m³ (as the gauge read clear water)" in findings[-1]
