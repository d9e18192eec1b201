import re
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from analytics.logs.simulator import GaugeFault, simulate
from portal.dashboards.automatic import automatic_runs, remove_replaced, study_vessel
from portal.dashboards.progress import progress_result
from portal.dashboards.standing import standings
from portal.datasets.logs import create_log
from portal.datasets.models import Dataset, LogVersion
from portal.jobs.models import Job
from portal.projects.activity import discard
from portal.projects.models import Assignment, Vessel
from portal.reports.models import Report
from portal.studies.models import Run
from portal.studies.runs import start_run
from tests.portal import gauged

DAY_ONE = simulate(hours=6, seed=3, gaps=False, start="2026-06-01")
DAY_TWO = simulate(hours=6, seed=4, vessel=3, gaps=False, start="2026-06-02")


@pytest.fixture
def upload(assignment, work_off):
    assignment.project.contract_volume = 1_000_000
    gauged.with_true_facts(assignment, DAY_ONE.facts)

    def upload(simulation, dataset=None):
        dataset = gauged.upload(assignment, simulation, dataset)
        work_off()
        return Dataset.objects.get(pk=dataset.pk)

    return upload


def true_volume(*simulations):
    return sum(each.truth["volume"].iloc[-1] for each in simulations)


def shown_volume(client, thing):
    found = re.search(r"([\d,]+) m³ were metered on", client.get(thing.get_absolute_url()).text)
    return found and int(found[1].replace(",", ""))


def test_an_upload_alone_puts_the_true_volume_on_both_dashboards(upload, assignment, viewer):
    upload(DAY_TWO, upload(DAY_ONE))
    for thing in (assignment, assignment.project):
        assert shown_volume(viewer, thing) == pytest.approx(true_volume(DAY_ONE, DAY_TWO), rel=0.02)
    page = viewer.get(assignment.project.get_absolute_url()).text
    assert re.search(r"the work ends on 2026-\d\d-\d\d \(likely 2026", page)
    assert "No fault found" in page
    assert "Simulated data" in page


def test_the_same_hours_in_two_logs_count_once(upload, assignment, viewer):
    upload(DAY_ONE)
    once = shown_volume(viewer, assignment)
    upload(DAY_ONE)
    assert shown_volume(viewer, assignment) == once


def test_a_deleted_log_leaves_the_totals_and_a_what_if_never_enters(
    upload, assignment, editor, work_off
):
    first, second = upload(DAY_ONE), upload(DAY_TWO)
    start_run(first.current, "production", {"soil_density": 2.65}, editor.user)
    work_off()
    discard(second, assignment.project, editor.user)
    assert shown_volume(editor, assignment) == pytest.approx(true_volume(DAY_ONE), rel=0.02)


def test_a_failing_gauge_shows_on_the_fleet_page(upload, viewer, outsider):
    upload(simulate(hours=6, seed=3, faults=[GaugeFault("frozen", 3, 4)]))
    assert "1 fault in its last day" in viewer.get(reverse("dashboards:fleet")).text
    assert "Heron" not in outsider.get(reverse("dashboards:fleet")).text


def test_a_survey_is_set_against_the_metered_volume(upload, assignment, editor, work_off):
    upload(DAY_ONE)
    times = {"start": "2026-06-01T00:00", "end": "2026-06-01T06:00"}
    survey = times | {"volume": true_volume(DAY_ONE) / 1.1}
    page = editor.post(reverse("dashboards:survey", args=[assignment.pk]), survey, follow=True)
    assert page.context["surveys"][0]["difference"] == pytest.approx(10, abs=2.2)
    work_off()
    result = automatic_runs().filter(kind="production").first().result()
    assert result.headline["survey_difference"] == pytest.approx(
        page.context["surveys"][0]["difference"], abs=0.01
    )


def test_a_days_report_holds_that_day_alone(upload, assignment, editor):
    upload(DAY_TWO, upload(DAY_ONE))
    for day, cause in (("01", "Changing teeth"), ("02", "Passing ship")):
        note = {"start": f"2026-06-{day}T01:00", "end": f"2026-06-{day}T02:00", "text": cause}
        editor.post(reverse("dashboards:delay", args=[assignment.pk]), note)
    address = reverse("dashboards:day_report", args=[assignment.project_id])
    assert "No production was logged" in editor.post(address, {"day": "2026-07-01"}).text
    editor.post(address, {"day": "2026-06-02"})
    content = "".join(item.content for item in Report.objects.get().items.all())
    volume = re.search(r"On 2026-06-02, ([\d,]+) m³", content)[1]
    assert int(volume.replace(",", "")) == pytest.approx(true_volume(DAY_TWO), rel=0.02)
    parts = [item.part for item in Report.objects.get().items.all()]
    *shifts, _total = next(part.table.rows for part in parts if part.kind == "table")
    assert [row[0] for row in shifts] == ["00:00 to 06:00", "06:00 to 18:00", "18:00 to 00:00"]
    assert [row[1] for row in shifts] == [pytest.approx(true_volume(DAY_TWO), rel=0.02), None, None]
    assert "Passing ship" in content
    assert "2026-06-01" not in content


def test_a_days_report_on_two_vessels_opens_with_their_total(upload, assignment, editor):
    namesake = Vessel.objects.create(name="Heron", pipe_diameter=DAY_ONE.facts.pipe_diameter)
    other = Assignment.objects.create(project=assignment.project, vessel=namesake)
    upload(DAY_ONE)
    upload(DAY_ONE, create_log(other, "Log", editor.user))
    address = reverse("dashboards:day_report", args=[assignment.project_id])
    editor.post(address, {"day": "2026-06-01"})
    findings, vessels = (item.part for item in Report.objects.get().items.all()[:2])
    volume = re.search(r"([\d,]+) m³ were metered .* by 2 vessels", findings.findings[0])[1]
    assert int(volume.replace(",", "")) == pytest.approx(true_volume(DAY_ONE, DAY_ONE), rel=0.02)
    assert [row[0] for row in vessels.table.rows] == ["Heron", "Heron", "Total"]


def test_a_weeks_report_accounts_for_every_cubic_metre_and_hour_of_its_logs(
    upload, assignment, editor
):
    faults = [GaugeFault("dead", 4, 5)]
    failing = simulate(hours=6, seed=4, vessel=3, gaps=False, start="2026-06-04", faults=faults)
    for simulation in (DAY_ONE, DAY_TWO, failing):
        upload(simulation)
    address = reverse("dashboards:day_report", args=[assignment.project_id])
    for last, refusal in (("2026-06-01", "before the first"), ("2027-06-03", "at most 366 days")):
        assert refusal in editor.post(address, {"day": "2026-06-02", "last_day": last}).text
    editor.post(address, {"day": "2026-06-02", "last_day": "2026-06-08"})
    parts = [item.part for item in Report.objects.get().items.all()]
    *days, total = next(part.table.rows for part in parts if part.kind == "table")
    _, volume, measured, corrected, estimated, _, unlogged = total
    assert volume == pytest.approx(true_volume(DAY_TWO, failing), rel=0.02)
    assert volume == pytest.approx(measured + corrected + estimated)
    outage = np.ptp(failing.truth["volume"].iloc[[4 * 450, 5 * 450]].to_numpy())
    assert estimated == pytest.approx(outage, rel=0.15)
    assert [row[-1] for row in days] == pytest.approx([18, 24, 18, 96], abs=0.01)
    assert days[-1][:2] == ["2026-06-05 to 2026-06-08", None]
    assert unlogged == pytest.approx(7 * 24 - 12, abs=0.01)
    margin = (
        automatic_runs().filter(kind="production").first().result().headline["filled_margin_m3"]
    )
    told = f"That estimate is good to about ±{margin:,.0f} m³."
    assert told in parts[1].findings[1]
    assert told in editor.get(assignment.get_absolute_url()).text
    assert parts[1].findings[2] == "Nothing is counted for 156.0 hours that were unlogged."


def test_a_report_waits_for_the_logs_of_its_own_days(upload, assignment, editor):
    upload(DAY_ONE)
    second = automatic_runs().get(dataset=upload(DAY_TWO), kind="production")
    Job.objects.filter(run=second).update(state=Job.State.RUNNING)
    address = reverse("dashboards:day_report", args=[assignment.project_id])
    both = editor.post(address, {"day": "2026-06-01", "last_day": "2026-06-02"})
    assert "is still being worked out" in both.text
    assert editor.post(address, {"day": "2026-06-01"}).status_code == 302


def test_a_note_on_the_projects_clock_reaches_a_log_in_another_zone(upload, assignment, editor):
    assignment.project.time_zone = "Asia/Shanghai"
    assignment.project.save()
    LogVersion.objects.filter(pk=upload(DAY_ONE).current_id).update(clock_zone="UTC")
    note = {"start": "2026-06-01T12:00", "end": "2026-06-01T13:00", "text": "Changing teeth"}
    editor.post(reverse("dashboards:delay", args=[assignment.pk]), note)
    newest = automatic_runs().filter(kind="production").first()
    assert "Changing teeth" in newest.options["delay_notes"]


def test_a_long_pause_neither_pushes_work_off_the_chart_nor_the_finish_years_ahead(upload):
    upload(simulate(hours=2, seed=4, vessel=3, start="2026-12-01"), upload(DAY_ONE))
    result = progress_result(standings(Assignment.objects.all()), contract=100_000)
    days = result.figures["volume"].chart.data[0]["x"]
    assert days == [*(f"2026-06-0{day}" for day in (1, 2, 3, 4)), "2026-12-01"]
    assert re.search(r"likely 2026-12-\d\d to (2026-12|2027-0[1-4])", result.findings[0])


def test_a_replaced_automatic_run_is_kept_for_thirty_days(upload):
    dataset = upload(DAY_TWO, upload(DAY_ONE))
    remove_replaced()
    assert Run.objects.count() == 4
    Run.objects.update(created_at=timezone.now() - timedelta(days=31))
    remove_replaced()
    assert [run.version for run in Run.objects.all()] == [dataset.current] * 2


def add_vessels(like, user, vessels, runs_each, **changes):
    """Copies of a vessel with its log and automatic runs, and many runs by hand."""
    originals = list(automatic_runs().filter(dataset=like).values())
    by_hand = originals[0] | {"kind": "selection", "created_by_id": user.pk, "mae": 1} | changes
    for _ in range(vessels):
        vessel = Vessel.objects.create(name="Copy")
        assignment = Assignment.objects.create(project=like.project, vessel=vessel)
        dataset = Dataset.objects.create(assignment=assignment, name="Copy", current=like.current)
        rows = [*originals, *[by_hand] * (runs_each - len(originals))]
        jobs = Job.objects.bulk_create(Job(project=like.project, state="done") for _ in rows)
        Run.objects.bulk_create(
            Run(**row | {"id": None, "dataset_id": dataset.pk, "job_id": job.pk})
            for row, job in zip(rows, jobs, strict=True)
        )
    return assignment


def test_errors_are_compared_only_where_target_unit_and_protocol_match(upload, editor):
    log = upload(DAY_ONE)
    alike = {"target_role": "concentration", "unit": "%", "protocol": "deployable"}
    for different in (
        {"target": "浓度"},
        {},
        {"unit": "1"},
        {"protocol": "published"},
        {"target_role": "flow"},
    ):
        add_vessels(log, editor.user, 1, 4, **alike | different)
    (compared,) = editor.get(reverse("dashboards:fleet")).context["comparisons"]
    assert {run.target for run in compared} == {"浓度", "Production"}


def test_pages_make_as_many_queries_for_50_vessels_and_5000_runs_as_for_two(upload, editor):
    log = upload(simulate(hours=1, seed=3))

    def queries(vessel):
        standings(Assignment.objects.all())
        of_project = (
            "projects:detail",
            "dashboards:project_errors",
            "studies:list",
            "reports:list",
        )
        addresses = [
            *(reverse(name) for name in ("home", "dashboards:fleet")),
            *(reverse(name, args=[log.project.pk]) for name in of_project),
            vessel.get_absolute_url(),
        ]
        counts = []
        for address in addresses:
            with CaptureQueriesContext(connection) as made:
                assert editor.get(address).status_code == 200
            counts.append(len(made))
        return counts

    few = queries(add_vessels(log, editor.user, 2, 3))
    assert queries(add_vessels(log, editor.user, 50, 100)) == few
    assert Run.objects.count() > 5000


def test_a_log_whose_study_was_stopped_is_named_and_later_studied_again(
    upload, assignment, viewer, work_off
):
    upload(DAY_ONE)
    stopped = automatic_runs().get(dataset=upload(DAY_TWO), kind="production")
    whole = shown_volume(viewer, assignment)
    Job.objects.filter(run=stopped).update(state=Job.State.CANCELLED)
    page = viewer.get(assignment.project.get_absolute_url()).text
    assert "Nothing is counted from" in page
    assert "1 log not counted" in page
    study_vessel(assignment)
    work_off()
    assert shown_volume(viewer, assignment) == whole


def test_the_list_of_runs_leaves_out_replaced_ones_unless_asked(upload, viewer, editor, work_off):
    dataset = upload(DAY_ONE)
    by_hand = start_run(dataset.current, "production", {}, editor.user)
    upload(DAY_TWO, dataset)
    address = reverse("studies:list", args=[dataset.project.pk])
    assert set(viewer.get(address).context["runs"]) == {by_hand, *automatic_runs()[:2]}
    assert len(viewer.get(address, {"replaced": "on"}).context["runs"]) == 5


def test_a_papers_result_warns_of_a_faulty_gauge_only_where_there_is_one(upload, editor, work_off):
    frozen = simulate(hours=2, seed=3, faults=[GaugeFault("frozen", 1, 1.5)])
    for simulation, warned in ((frozen, True), (simulate(hours=2, seed=3), False)):
        run = start_run(upload(simulation).current, "pca-lstm", {"epochs": 1}, editor.user)
        work_off()
        assert ("found faults in this log" in editor.get(run.get_absolute_url()).text) == warned
