from django.db import connection
from django.test.utils import CaptureQueriesContext

from analytics.results.result import Result
from portal.projects.models import Project
from portal.studies.comparison import compare
from portal.studies.models import Run


def test_runs_sort_either_way_with_the_unscored_last(project, finished, viewer):
    for width in (2, -1, 8, 4):
        finished(widths=[width])

    def errors(sort):
        page = viewer.get(f"/projects/{project.pk}/runs/", {"sort": sort})
        return [run.mae for run in page.context["runs"]]

    assert errors("mae") == [1, 2, 4, None]
    assert errors("-mae") == [4, 2, 1, None]
    assert errors("created_by__password") == [2, 1, None, 4]


def test_the_list_takes_the_same_queries_however_long_it_is(project, finished, viewer):
    counts = []
    for _ in range(3):
        finished()
        with CaptureQueriesContext(connection) as queries:
            viewer.get(f"/projects/{project.pk}/runs/")
        counts.append(len(queries))
    assert len(set(counts)) == 1


def test_a_comparison_shows_only_what_differs_and_names_the_lower_error(finished):
    narrow, wide = finished(widths=[2]), finished(widths=[8])
    result = compare([narrow, wide])
    assert [list(row.values()) for row in result.tables["differences"]] == [["Widths", "2", "8"]]
    assert result.findings[0].startswith(f"{wide} has the lowest MAE, 1.00 points")


def test_errors_in_different_targets_are_not_ranked(finished):
    result = compare([finished(), finished(target="vacuum")])
    assert "cannot be ranked" in result.findings[0]
    assert not result.figures


def test_published_is_set_beside_deployable_with_the_share_that_leaked(finished, editor, work_off):
    twin = f"/runs/{finished(widths=[2]).pk}/other-protocol/"
    address = editor.post(twin)["Location"]
    assert "has no result yet" in editor.get(address).text
    assert editor.get(address.replace("/?", "/metrics.csv?")).status_code == 404
    work_off()
    assert "hides 75% of the error" in editor.get(address).text
    assert (
        b"(published, simulated)" in editor.get(address.replace("/?", "/metrics.csv?")).getvalue()
    )
    assert editor.post(twin)["Location"] == address
    assert Run.objects.count() == 2


def test_another_projects_runs_cannot_be_compared(project, finished, viewer, outsider):
    runs = {"run": [finished().pk, finished().pk]}
    own = Project.objects.get(name="Elsewhere")
    assert outsider.get(f"/projects/{own.pk}/compare/", runs).status_code == 404
    for wrong in ([], runs["run"][:1], ["x", "y"], ["1", "9" * 30]):
        assert viewer.get(f"/projects/{project.pk}/compare/", {"run": wrong}).status_code in (
            400,
            404,
        )


def test_a_run_is_listed_with_its_verdicts_errors_where_the_table_counts_other_rows():
    rows = [{"model": name, "mae": 0.7, "rmse": 2.0, "r2": 0.9} for name in ("Sensor", "Ridge")]
    result = Result(title="Sensor", tables={"metrics": rows}, headline={"mae": 0.6, "rmse": 0.8})
    run = Run()
    run.summarise(result)
    assert (run.main_model, run.mae, run.rmse, run.r2) == ("Sensor", 0.6, 0.8, 0.9)
