import io
import json

import openpyxl
import pytest
from django.core.files.storage import default_storage

from analytics.models.archive import ModelFile
from analytics.results.result import Result
from portal.cli import main
from portal.projects.models import Project, Role
from portal.quota import result_bytes
from portal.studies.models import Run
from portal.studies.runs import start_run
from portal.studies.signals import run_finished
from tests.portal.gauged import add_simulated_log


def another_projects_log(assignment, member, role):
    other = Project.objects.create(name="South Channel", water_density=1.025, soil_density=1.9)
    other.memberships.create(user=member.user, role=role)
    return add_simulated_log(other.assignments.create(vessel=assignment.vessel))


def test_a_run_goes_through_its_rounds_and_leaves_a_summary(finished, computed):
    heard = []

    def listen(run, **_):
        heard.append(run.verdict)

    run_finished.connect(listen)
    run = finished()
    assert computed == [2, 4, 100]
    assert heard == ["It saw log."]
    assert (run.main_model, run.mae, run.rmse, run.error_unit) == ("=W4", 2, 4, "points")
    assert run.headline == [{"name": "pipe", "text": "Pipe", "unit": "m", "value": 0.8}]
    assert run.result().cautions == ["Simulated data"]


def test_a_fit_that_two_runs_share_is_computed_once(simulated_log, editor, finished, computed):
    start_run(simulated_log.current, "toy", {"widths": [2, 8]}, editor.user)
    finished()
    assert finished(widths=[8, 4]).mae == 2
    assert sorted(computed) == [2, 4, 8, 100]


def test_fits_are_not_shared_between_projects(assignment, editor, finished, computed):
    finished()
    finished(another_projects_log(assignment, editor, Role.EDITOR))
    assert computed == [2, 4, 100] * 2


def test_a_failed_run_says_why_and_offers_to_run_again(finished, editor, viewer):
    address = finished(widths=[-1]).get_absolute_url()
    assert "No width is negative." in viewer.get(address).text
    assert "Run again" in editor.get(address).text
    assert "Run again" not in viewer.get(address).text


def test_the_live_fragment_carries_each_fit_and_a_loss_curve(finished, viewer):
    fragment = viewer.get(f"/runs/{finished().pk}/fits/")
    assert [job.title for job in fragment.context["parts"]] == ["Width 2", "Width 4", "Refit"]
    assert fragment.context["chart"]["data"][0]["y"] == [1.0]


def test_tables_download_with_text_kept_as_text(finished, viewer):
    base = finished().get_absolute_url()
    csv = viewer.get(f"{base}tables/metrics.csv").getvalue().decode("utf-8-sig")
    assert csv.splitlines()[1] == "'=W2,4.0,Simulated data"
    for path in ("tables/metrics.xlsx", "files/tables.xlsx"):
        sheet = openpyxl.load_workbook(io.BytesIO(viewer.get(base + path).getvalue())).active
        assert (sheet["A4"].value, sheet["A4"].data_type, sheet["B4"].value) == ("=W2", "s", 4)
    assert b"It saw log." in viewer.get(f"{base}files/report.html").getvalue()
    for path in ("files/model.zip", "files/..", "tables/absent.csv", "tables/metrics.exe"):
        assert viewer.get(base + path).status_code == 404


@pytest.mark.parametrize(
    ("method", "path", "for_viewer"),
    [
        ("get", "", 200),
        ("get", "fits/", 200),
        ("get", "files/result.json", 200),
        ("get", "tables/metrics.csv", 200),
        ("get", "clone/", 403),
        ("get", "channels/", 403),
        ("post", "other-protocol/", 403),
        ("post", "delete/", 403),
    ],
)
def test_a_viewer_only_reads_and_an_outsider_finds_nothing(
    finished, viewer, outsider, method, path, for_viewer
):
    address = finished().get_absolute_url() + path
    assert getattr(viewer, method)(address).status_code == for_viewer
    assert getattr(outsider, method)(address).status_code == 404


def test_a_deleted_run_is_hidden_and_its_files_go_with_its_log(finished, editor):
    run = finished()
    editor.post(f"/runs/{run.pk}/delete/")
    assert editor.get(run.get_absolute_url()).status_code == 404
    assert default_storage.exists(run.files["result.json"])
    run.dataset.delete()
    assert not default_storage.exists(run.files["result.json"])


@pytest.mark.parametrize(("role", "runs"), [(Role.VIEWER, 0), (Role.EDITOR, 1)])
def test_testing_on_another_projects_log_takes_an_editor_there(
    simulated_log, assignment, editor, work_off, role, runs
):
    other = another_projects_log(assignment, editor, role)
    editor.post(f"/logs/{simulated_log.pk}/studies/toy/", {"with-test_log": other.pk})
    work_off()
    assert [run.verdict for run in Run.objects.all()] == ["It saw log, test_log."] * runs


def test_an_uploaded_model_is_checked_and_stays_with_a_clone(simulated_log, editor, work_off):
    form = f"/logs/{simulated_log.pk}/studies/toy/"
    refusal = editor.post(form, {"with-model_file": io.BytesIO(b"not a zip")})
    assert "not a Cutterhead model file" in refusal.text
    model = ModelFile("sensor", {}, {}).to_bytes()
    first = editor.post(form, {"with-model_file": io.BytesIO(model)})["Location"]
    editor.post(f"{first}clone/", {"with-model": "as before"})
    work_off()
    assert [run.read("model.zip") for run in Run.objects.all()] == [model, model]


def test_the_portal_and_the_command_line_give_the_same_numbers(
    simulated_log, editor, work_off, tmp_path
):
    options = {"seed": 3, "train_fraction": 0.6}
    run = start_run(simulated_log.current, "pca-lstm", options, editor.user)
    work_off()
    run.refresh_from_db()
    file = tmp_path / "log.csv"
    file.write_bytes(simulated_log.files.get().original.path.read_bytes())
    settings = [f"--set={name}={value}" for name, value in (run.facts | options).items()]
    assert main(["study", "pca-lstm", str(file), "--out", str(tmp_path), *settings]) == 0
    assert run.read("predictions.csv") == (tmp_path / "predictions.csv").read_bytes()
    assert run.metrics == json.loads((tmp_path / "result.json").read_bytes())["tables"]["metrics"]


def test_a_rival_that_is_merely_near_the_headline_is_not_the_runs_model():
    result = Result(title="Virtual gauge", headline={"mae": 0.64})
    errors = {"Sensor": 0.72, "Ridge": 0.67}
    rows = [{"model": name, "mae": mae, "rmse": 1, "r2": 0.9} for name, mae in errors.items()]
    result.add_table("metrics", "Errors", {key: key for key in rows[0]}, rows)
    run = Run()
    run.summarise(result)
    assert run.main_model == "Sensor"


def test_a_run_counts_towards_storage_with_every_file_that_it_keeps(project, finished, settings):
    finished()
    kept = [path for name in ("runs", "jobs") for path in settings.MEDIA_ROOT.rglob(f"{name}/*/*")]
    assert any(path.name == "outcome.npz" for path in kept)
    assert result_bytes(project) == sum(path.stat().st_size for path in kept)
