from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from portal.datasets.models import Dataset
from portal.projects.activity import discard
from portal.projects.models import Project, Vessel
from portal.studies.models import Run
from portal.studies.runs import start_run
from portal.trash.tasks import empty_trash


def address(thing, action):
    return f"/trash/{thing._meta.label_lower}/{thing.pk}/{action}/"


def age(thing, days):
    type(thing).objects.filter(pk=thing.pk).update(deleted_at=timezone.now() - timedelta(days))


def stored(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.fixture
def run(simulated_log, owner, work_off):
    started = start_run(simulated_log.current, "gauge-check", {}, owner.user)
    work_off()
    return Run.objects.finished().get(pk=started.pk)


LEVELS = {
    "log": lambda run: run.dataset,
    "vessel": lambda run: run.dataset.assignment,
    "project": lambda run: run.project,
}


@pytest.mark.parametrize("level", LEVELS)
def test_deleting_is_undoable_for_30_days_and_then_removes_every_file(run, owner, settings, level):
    thing, files = LEVELS[level](run), stored(settings)
    age(thing, 29)
    empty_trash()
    assert owner.get(run.get_absolute_url()).status_code == 404
    assert address(thing, "restore") in owner.get("/trash/").text
    owner.post(address(thing, "restore"))
    assert owner.get(run.get_absolute_url()).status_code == 200
    assert set(files) <= set(stored(settings))

    age(thing, 31)
    empty_trash()
    assert stored(settings) == []
    assert not Run.objects.exists()
    assert Vessel.objects.exists() == (level == "log")


def test_restoring_takes_the_role_that_deleting_took(
    project, assignment, simulated_log, owner, editor, viewer, outsider
):
    discard(simulated_log, project, editor.user)
    for stranger in (viewer, outsider):
        assert not stranger.get("/trash/").context["rows"]
        assert stranger.post(address(simulated_log, "restore")).status_code == 404
    assert editor.post(address(simulated_log, "destroy")).status_code == 404
    assert editor.post(address(simulated_log, "restore")).status_code == 302
    discard(assignment, project, owner.user)
    assert editor.post(address(assignment, "restore")).status_code == 404


def test_an_owner_can_remove_at_once_only_what_is_in_the_trash(project, simulated_log, owner):
    assert owner.post(address(simulated_log, "destroy")).status_code == 404
    assert owner.post(f"/trash/accounts.user/{owner.user.pk}/destroy/").status_code == 404
    discard(project, project, owner.user)
    owner.post(address(project, "destroy"))
    assert not Project.objects.exists()


def test_a_restored_file_is_read_into_its_log_again(simulated_log, editor, work_off):
    source = simulated_log.files.get()
    editor.post(f"/files/{source.pk}/remove/")
    work_off()
    assert Dataset.objects.get().current is None
    editor.post(address(source, "restore"))
    work_off()
    assert Dataset.objects.get().current.rows == simulated_log.current.rows


def test_the_trash_takes_the_same_queries_however_full_it_is(project, simulated_log, owner):
    counts = []
    for _ in range(3):
        discard(start_run(simulated_log.current, "pca-lstm", {}, owner.user), project, owner.user)
        with CaptureQueriesContext(connection) as queries:
            owner.get("/trash/")
        counts.append(len(queries))
    assert len(set(counts)) == 1
