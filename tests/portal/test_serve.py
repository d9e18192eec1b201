import socket
import subprocess
import sys
from urllib.request import urlopen

import psutil
import pytest

from tests.portal.live import LivePortal, gone, wait_until


def test_serve_answers_on_loopback_replaces_a_dead_worker_and_stops_whole(portal):
    with urlopen(f"{portal.url}/healthz") as answer:
        assert answer.status == 200
        assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
    listening = [c for c in portal.process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]

    wait_until(lambda: len(portal.workers()) == 2, "both workers")
    victim = portal.workers()[-1]
    victim.kill()
    wait_until(
        lambda: len(portal.workers()) == 2 and victim not in portal.workers(), "a new worker"
    )

    children = portal.process.children(recursive=True)
    portal.stop()
    assert portal.process.returncode == 0
    wait_until(lambda: gone(children), "every process to end")


@pytest.mark.slow
def test_workers_end_with_a_killed_portal_and_its_key_outlives_it(tmp_path):
    with LivePortal(tmp_path) as portal:
        wait_until(lambda: len(portal.workers()) == 2, "both workers")
        link, workers = portal.setup_link.removeprefix(portal.url), portal.workers()
        portal.process.kill()
        wait_until(lambda: gone(workers), "the workers to end")
    with portal:
        assert portal.setup_link.endswith(link)


def test_the_web_process_never_imports_torch():
    visit = (
        "import django, sys; django.setup(); import portal.urls, portal.jobs.service;"
        "from django.utils.module_loading import autodiscover_modules as find; find('tasks');"
        "from analytics.studies.registry import all_studies; all_studies();"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", visit], check=True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@localhost/x"),
        ("WORKER_MEMORY_MB", "lots"),
        ("URL", "https://portal.example/cutterhead"),
        ("LOG_LEVEL", "loud"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start(tmp_path, name, value):
    portal = LivePortal(tmp_path, **{name: value})
    with pytest.raises(AssertionError, match=f"CUTTERHEAD_{name} must"):
        portal.start()
    assert portal.process.returncode == 2
    assert "hunter2" not in portal.log


def test_workers_without_the_portals_database_say_so(tmp_path):
    portal = LivePortal(tmp_path, "--only", "workers")
    with pytest.raises(AssertionError, match="holds no portal"):
        portal.start()


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        portal = LivePortal(tmp_path, "--port", str(taken.getsockname()[1]))
        with pytest.raises(AssertionError, match="Try another --port"):
            portal.start()
