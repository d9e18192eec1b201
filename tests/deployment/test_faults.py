"""Each fault strikes real processes, in both ways of running. One portal outlives them all."""

import os
import signal
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager

import pytest
from celery import Celery

from portal.jobs.waking import FIT_QUEUE, QUICK_QUEUE, WORK_TASK
from tests.deployment.portals import OneMachine, Team
from tests.deployment.scene import CHUNK_BYTES, MEMORY_MB, Scene, drill_settings, small_log
from tests.deployment.visitor import Upload
from tests.portal.live import gone, missing, wait_until

pytestmark = pytest.mark.slow


@contextmanager
def small_disk(folder):
    """A file system of 64 MB where this user may mount one, and else the plain folder."""
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], check=False)
    try:
        yield folder
    finally:
        if folder.is_mount():
            subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module", params=[OneMachine, Team])
def shared_scene(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    settings = drill_settings(folder) | {"CUTTERHEAD_WORKER_LOST_SECONDS": 30}
    with small_disk(folder / "data") as disk, request.param(folder, disk, **settings) as portal:
        yield Scene(portal, folder)


@pytest.fixture
def scene(shared_scene):
    """Afterwards nothing is left running, and no job has been done twice."""
    yield shared_scene
    portal = shared_scene.portal
    portal.start()
    for ledger in shared_scene.ledgers.glob("*.started"):
        ledger.with_suffix(".go").touch()
    wait_until(portal.idle, "every job to end")
    ends = Counter(entry["job"] for entry in portal.entries() if entry.get("outcome") == "done")
    assert set(ends.values()) == {1}


def test_a_worker_killed_in_a_fit_costs_only_that_fit(scene):
    run = scene.halfway()
    os.kill(dict(run.ledger("started"))[1], signal.SIGKILL)
    wait_until(lambda: run.starts()[1] == 2, "the fit to be begun again")
    assert run.finish().starts() == [1, 2, 1, 1]


def test_a_fit_that_kills_every_worker_fails_after_three_tries(scene):
    run = scene.drill(manner="crashing")
    state, reason = run.end()
    assert (state, run.starts()) == ("failed", [3])
    assert "worker was killed" in reason
    assert reason in scene.engineer.get(f"/runs/{run.pk}/").decode()


def test_a_fit_past_the_memory_limit_fails_alone_and_says_so(scene):
    bystander = scene.drill(scene.colleague)
    wait_until(lambda: bystander.ledger("started"), "the other fit")
    run = scene.drill(manner="greedy")
    state, reason = run.end()
    assert (state, run.starts()) == ("failed", [1])
    assert "out of memory" in reason
    assert f"{MEMORY_MB} MB" in reason
    assert bystander.finish().starts() == [1]


def test_an_upload_goes_on_after_the_web_server_is_killed_in_a_chunk(scene):
    upload = Upload(scene.engineer, small_log(seed=1))
    upload.send_chunk()
    headers = scene.engineer.headers() | {"Host": "127.0.0.1", "Content-Length": CHUNK_BYTES}
    head = [f"POST {upload.chunk_url}?offset={CHUNK_BYTES} HTTP/1.1"]
    head += [f"{name}: {value}" for name, value in headers.items()]
    with socket.create_connection(("127.0.0.1", scene.portal.port)) as link:
        link.sendall("\r\n".join([*head, "", "half a chunk"]).encode())
        scene.portal.web.stop(signal.SIGKILL)
    scene.portal.start()
    upload.begin()
    assert upload.received == CHUNK_BYTES
    scene.whole(upload.finish())


def test_work_asked_for_while_the_broker_is_lost_is_done_when_it_is_back_empty(scene):
    with scene.portal.broker_lost():
        upload = scene.engineer.upload(small_log(seed=2))
        run = scene.drill(fits=2)
    scene.whole(upload)
    wait_until(lambda: run.starts() == [1, 1], "both workers to be woken")
    assert run.finish().starts() == [1, 1]


def test_fits_go_on_through_a_restart_of_the_database(scene):
    run = scene.halfway()
    with scene.portal.database_down():
        if isinstance(scene.portal, Team):
            assert scene.engineer.send("/healthz").status == 503
            assert scene.engineer.send(f"/runs/{run.pk}/").status == 503
        time.sleep(2)  # for several reports of progress to meet the outage
    scene.whole(scene.engineer.upload(small_log(seed=3)))
    assert run.finish().starts() == [1, 1, 1, 1]


def test_fits_that_end_while_the_database_is_down_are_kept(scene):
    run = scene.drill(fits=2, manner="deaf")
    wait_until(lambda: run.starts() == [1, 1], "both fits")
    with scene.portal.database_down():
        run.let_go()
        wait_until(lambda: len(run.ledger("ended")) == 2, "both fits to end")
        time.sleep(1)
    assert run.finish().starts() == [1, 1]


def test_messages_delivered_twice_start_nothing_twice(scene):
    run = scene.drill()
    wait_until(lambda: run.ledger("started"), "the fit")
    with Celery(broker=scene.portal.broker_url, set_as_current=False, fixups=[]) as sender:
        for queue in [QUICK_QUEUE, FIT_QUEUE] * 5:
            sender.send_task(WORK_TASK, queue=queue, task_id="the same")
    # Its messages are behind the copies, so these have been delivered by the time it is done.
    scene.drill(free=1).finish()
    assert run.finish().starts() == [1]


def test_a_full_disk_is_named_and_the_work_goes_on_when_there_is_room(scene):
    if not scene.portal.data_dir.is_mount():
        missing("the right to mount a small file system")
    upload = Upload(scene.engineer, small_log(seed=4))
    upload.send_chunk()
    run = scene.halfway()
    with scene.disk_full():
        assert b"disk is full" in upload.send_chunk().data
        assert upload.received == CHUNK_BYTES
        errors = scene.portal.log.count("Job raised an error")
        run.let_go()
        wait_until(lambda: scene.portal.log.count("Job raised an error") > errors, "a fit to fail")
        scene.engineer.get(f"/runs/{run.pk}/")
    assert run.end()[0] == "failed"
    assert b"disk is full" in scene.engineer.get(f"/runs/{run.pk}/")
    scene.whole(upload.finish())
    scene.engineer.post(f"/jobs/{run.job}/retry/")
    assert run.finish().starts()[0] == 1


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_queued_jobs_outlive_the_whole_portal(scene, how):
    run = scene.halfway()
    behind = scene.drill(free=1)
    upload = scene.engineer.upload(small_log(seed=10 + how))
    workers = scene.portal.workers()
    scene.portal.stop(how)
    wait_until(lambda: gone(workers), "the workers to end")
    with scene.portal.broker_lost():
        run.let_go()
    scene.portal.start()
    scene.whole(upload)
    assert run.finish().starts() == [1, 2, 2, 1]
    assert behind.finish().starts() == [1]


@pytest.mark.parametrize("manner", ["patient", "deaf"])
def test_cancel_frees_the_workers_even_of_a_fit_that_never_listens(scene, manner):
    run = scene.drill(fits=3, manner=manner)
    wait_until(lambda: run.starts() == [1, 1, 0], "both workers to be busy")
    scene.engineer.post(f"/jobs/{run.job}/cancel/")
    assert run.end() == ("cancelled", "")
    after = scene.drill(fits=2)
    wait_until(lambda: after.starts() == [1, 1], "both workers to be free")
    after.finish()
    assert (run.starts(), run.ledger("ended")) == ([1, 1, 0], [])


def test_one_persons_big_study_holds_up_neither_anothers_upload_nor_their_small_study(scene):
    big = scene.drill(fits=12)
    wait_until(lambda: sum(big.starts()) == 2, "both workers to be busy")
    scene.whole(scene.colleague.upload(small_log(seed=5)))
    scene.drill(scene.colleague, free=1).finish()
    assert big.ledger("ended") == []
    big.finish()
