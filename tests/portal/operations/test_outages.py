import errno
import json
import logging
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from portal import environment, files
from portal.jobs import sweeper
from portal.jobs.models import Job, State
from portal.log_format import JsonFormatter
from portal.projects.views import projects


def test_a_write_that_fails_leaves_no_part_of_the_file():
    class Cut(ContentFile):
        def chunks(self, chunk_size=None):
            yield b"half"
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        default_storage.save("projects/1/log", Cut(b""))
    assert list(files.names_under("projects")) == []


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OperationalError("database or disk is full"), 507, "disk is full"),
        (OperationalError("connection refused"), 503, "does not answer"),
        (KeyError("a fault"), 500, "fault of its own"),
    ],
)
def test_a_page_names_the_outage_that_stopped_it(owner, monkeypatch, error, status, words):
    def broken(*_):
        raise error

    monkeypatch.setattr(projects, "visible", broken)
    owner.raise_request_exception = False
    for accept in ("text/html", "application/json"):
        answer = owner.get("/", headers={"Accept": accept})
        assert (answer.status_code, words in answer.text) == (status, True)


def test_after_a_break_workers_get_time_to_be_vouched_for(project, monkeypatch):
    long_ago = timezone.now() - timedelta(hours=1)
    job = Job.objects.create(project=project, state=State.RUNNING, heartbeat=long_ago)
    watch, states = sweeper.Sweeper(), []
    for second in [*range(8), *range(3600, 3612)]:
        monkeypatch.setattr(sweeper.time, "time", lambda second=second: 1000.0 + second)
        watch.sweep()
        states.append(Job.objects.get(pk=job.pk).state)
    assert states == [State.RUNNING] * 18 + [State.QUEUED] * 2


def test_a_request_is_logged_by_its_route_and_never_its_path(client, caplog):
    with caplog.at_level(logging.INFO, "portal"):
        client.get("/join/secret/")
    line = JsonFormatter().format(next(r for r in caplog.records if r.message == "Request"))
    assert {"route": "/join/<token>/", "status": 404}.items() <= json.loads(line).items()
    assert "secret" not in line


def test_a_password_from_a_file_goes_into_its_address(tmp_path, monkeypatch):
    (tmp_path / "password").write_text("a/b@c\n")
    monkeypatch.setenv("CUTTERHEAD_STORE_URL", "postgresql://me@db:5432/logs?sslmode=require")
    monkeypatch.setenv("CUTTERHEAD_STORE_PASSWORD_FILE", str(tmp_path / "password"))
    address = environment.url("STORE_URL", ["postgresql"])
    assert address == "postgresql://me:a%2Fb%40c@db:5432/logs?sslmode=require"
