import sys

import pytest

from analytics.studies.registry import STUDIES
from portal.datasets.signals import version_ready
from portal.studies.runs import start_run
from tests.portal.studies import toy


@pytest.fixture(autouse=True)
def computed(monkeypatch):
    """Registers the toy study, and lists the widths of the fits that were really computed."""
    monkeypatch.setitem(STUDIES, "toy", "toy")
    monkeypatch.setitem(sys.modules, "analytics.studies.toy", toy)
    toy.COMPUTED.clear()
    return toy.COMPUTED


@pytest.fixture(autouse=True)
def _no_automatic_runs(monkeypatch):
    monkeypatch.setattr(version_ready, "send_robust", lambda *_, **__: [])


@pytest.fixture
def finished(simulated_log, editor, work_off):
    def finish(dataset=simulated_log, **options):
        run = start_run(dataset.current, "toy", options, editor.user)
        work_off()
        run.refresh_from_db()
        return run

    return finish
