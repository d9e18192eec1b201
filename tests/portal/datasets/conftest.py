import io

import pytest

from portal.datasets.logs import create_log, refresh
from portal.datasets.uploads import add_file


@pytest.fixture(autouse=True)
def _no_automatic_studies(monkeypatch):
    monkeypatch.setattr("portal.dashboards.automatic.start_run", lambda *_, **__: None)


@pytest.fixture
def day():
    """A day's file of 200 rows, 10 s apart. Density is 1.2 t/m³ on even rows and 1.21 on odd."""

    def write(date="2026-03-04", header="Mixture density (t/m3),Flow velocity (m/s),Tag 7"):
        rows = (
            f"{date} 00:{row // 6:02}:{row % 6}0,"
            f"{1.2 + row % 2 / 100:.2f},{4 + row % 7 / 10},{row % 11}"
            for row in range(200)
        )
        return "\n".join([f"Time,{header}", *rows, ""]).encode()

    return write


@pytest.fixture
def send(editor, work_off):
    """Adds files to a log, lets the worker run, and returns the job."""

    def add(dataset, *contents, name="day.csv"):
        for content in contents:
            add_file(dataset, name, io.BytesIO(content), editor.user)
        job = refresh(dataset, editor.user)
        work_off()
        job.refresh_from_db()
        dataset.refresh_from_db()
        return job

    return add


@pytest.fixture
def empty_log(assignment, editor):
    return create_log(assignment, "March", editor.user)


@pytest.fixture
def log(empty_log, send, day):
    assert send(empty_log, day()).done
    return empty_log
