import io
import re
from datetime import timedelta

import openpyxl
import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from analytics.logs.simulator import simulate, write_csv
from analytics.results import charts
from analytics.results.result import Provenance, Result
from portal.datasets.building import build_version
from portal.datasets.logs import create_log
from portal.datasets.uploads import add_file
from portal.files import store
from portal.jobs.models import Job
from portal.reports import drafting
from portal.reports.models import Report, ShareLink, Version
from portal.studies.runs import start_run

EVERYTHING_TICKED = {
    "Findings": ["finding:0"],
    "Numbers": ["number:mae"],
    "Figures": ["figure:shown"],
    "Tables": ["table:metrics"],
}


def result_with_secrets():
    """Everything that must stay behind has "SECRET" in it."""
    result = Result(title="Sensor", target="Concentration", inputs=["SECRET input"])
    result.findings = ["Within 0.9 points.", "SECRET finding"]
    result.add_headline("mae", 0.9, "Mean error", "points")
    rows = [{"model": "=Sensor", "mae": 0.9, "rmse": 1.1, "r2": 0.9, "extra": "SECRET column"}]
    result.add_table("metrics", "Errors", {"model": "Model", "mae": "MAE"}, rows)
    chart = charts.lines([1, 2], {"Sensor": [3, 4], "SECRET series": [5, 6]}, "x", "y")
    chart.data[0]["customdata"] = ["SECRET", "SECRET"]
    chart.data[1]["visible"] = "legendonly"
    result.add_figure("shown", "Estimate", chart)
    result.add_figure("other", "SECRET figure", chart)
    result.provenance = Provenance(
        kind="sensor",
        protocol="deployable",
        data={"log": "ab" * 32},
        options={"contract": "SECRET option"},
        seed=7,
        version="0.1.0",
        simulated=True,
    )
    return result


@pytest.fixture
def run(assignment, editor, tmp_path):
    write_csv(simulate(hours=0.2), tmp_path / "log.csv")
    dataset = create_log(assignment, "SECRET log", editor.user)
    with (tmp_path / "log.csv").open("rb") as stream:
        add_file(dataset, "log.csv", stream, editor.user)
    run = start_run(build_version(dataset), "pca-lstm", {}, editor.user)
    result = result_with_secrets()
    run.summarise(result)
    run.files = {"result.json": store("result.json", result.model_dump_json().encode())}
    run.save()
    Job.objects.update(state=Job.State.DONE)
    return run


@pytest.fixture
def report(run, editor):
    editor.post(reverse("reports:copy", args=[run.pk]), EVERYTHING_TICKED)
    return Report.objects.get()


@pytest.fixture
def version(report, editor):
    editor.post(reverse("reports:publish", args=[report.pk]))
    return Version.objects.get()


@pytest.fixture
def link(version, editor):
    page = editor.post(
        reverse("reports:share", args=[version.pk]), {"recipient": "Port", "days": 7}
    )
    return re.search(r'id="address">http://testserver([^<]+)', page.text)[1]


def test_a_link_carries_what_was_ticked_and_nothing_else(link, version, viewer):
    viewer.post(version.get_absolute_url(), {"text": "SECRET comment"})
    for address in (link, f"{link}report.html"):
        page = Client().get(address).getvalue().decode()
        assert "Within 0.9 points." in page
        assert "seed 7" in page
        assert "Simulated data" in page
        assert not re.search('SECRET( |")', page)
    assert "SECRET comment" in viewer.get(version.get_absolute_url()).text


def test_a_shared_page_leads_nowhere_but_to_its_own_downloads(link):
    addresses = re.findall(r'(?:href|src|action)="([^"]+)"', Client().get(link).text)
    assert {a for a in addresses if not a.startswith("/static/")} == {"report.html", "report.xlsx"}


def test_the_workbook_has_the_numbers_and_the_tables_as_text(link):
    book = openpyxl.load_workbook(io.BytesIO(Client().get(f"{link}report.xlsx").getvalue()))
    numbers, errors = book.worksheets
    assert [cell.value for cell in numbers[4]] == ["Mean error", 0.9, "points"]
    assert [(cell.value, cell.data_type) for cell in errors[4]] == [("=Sensor", "s"), (0.9, "n")]
    assert errors["A1"].value == "Errors · Simulated data"


@pytest.mark.parametrize("ending", ["revoked", "expired", "report deleted", "project deleted"])
def test_a_link_stops_working(link, report, editor, ending):
    if ending == "revoked":
        editor.post(reverse("reports:revoke", args=[ShareLink.objects.get().pk]))
    elif ending == "expired":
        ShareLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        doomed = report if ending == "report deleted" else report.project
        doomed.deleted_at = timezone.now()
        doomed.save()
    for ending in ("", "report.html", "report.xlsx"):
        assert Client().get(link + ending).status_code == 404


def test_the_token_is_not_stored(link):
    assert link.split("/")[2] not in str(ShareLink.objects.values().get())


def test_a_published_version_outlives_its_draft_and_its_run(link, report, run, editor):
    editor.post(reverse("reports:draft", args=[report.pk]), {"text": "Second thoughts"})
    editor.post(reverse("reports:remove", args=[report.items.first().pk]))
    editor.post(reverse("reports:publish", args=[report.pk]))
    run.delete()
    assert [v.number for v in report.versions.all()] == [2, 1]
    assert "Second thoughts" in editor.get(report.get_absolute_url(), follow=True).text
    first = Client().get(link).text
    assert "Within 0.9 points." in first
    assert "Second thoughts" not in first


def test_a_viewer_sees_a_report_only_once_it_is_published(report, viewer, editor):
    listing = reverse("reports:list", args=[report.project_id])
    assert report.title not in viewer.get(listing).text
    assert viewer.get(reverse("reports:draft", args=[report.pk])).status_code == 403
    for _ in range(2):
        editor.post(reverse("reports:publish", args=[report.pk]))
    assert viewer.get(listing).text.count(report.title) == 1


def test_a_result_cannot_be_put_in_another_projects_report(run, editor, outsider):
    elsewhere = outsider.user.memberships.get().project
    editor.user.memberships.create(project=elsewhere, role=3)
    other = drafting.create_report(elsewhere, "Other", editor.user)
    editor.post(reverse("reports:copy", args=[run.pk]), EVERYTHING_TICKED | {"report": other.pk})
    assert not other.items.exists()


def test_parts_can_be_moved_and_text_edited(report, editor):
    editor.post(reverse("reports:draft", args=[report.pk]), {"heading": "<b>泥泵"})
    text = report.items.last()
    editor.post(reverse("reports:move_up", args=[text.pk]))
    editor.post(reverse("reports:move_up", args=[report.items.first().pk]))
    editor.post(reverse("reports:edit_text", args=[text.pk]), {"heading": "<i>泥泵"})
    kinds = [item.part.kind for item in report.items.all()]
    assert kinds == ["findings", "numbers", "table", "text", "figure"]
    assert "&lt;i&gt;泥泵" in editor.get(reverse("reports:draft", args=[report.pk])).text


def test_a_validation_report_is_ready_made(run, editor):
    page = editor.post(reverse("reports:validation", args=[run.pk]), follow=True).text
    for expected in ("Model validation: Concentration, Heron", "Mean error", "Errors", "Estimate"):
        assert expected in page


def test_a_report_past_its_limit_is_refused(report, editor, monkeypatch):
    monkeypatch.setattr(drafting, "MOST_PARTS", 4)
    refused = editor.post(reverse("reports:draft", args=[report.pk]), {"text": "A fifth"})
    assert (refused.status_code, report.items.count()) == (400, 4)
