import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from analytics.errors import InputError
from portal.jobs import lifecycle, running, sweeper, waking
from portal.jobs.kinds import job_kind
from portal.jobs.models import Job, State, Stop, Worker
from portal.jobs.status import status_of
from portal.jobs.tasks import forget_old_parts
from portal.jobs.work import Work
from portal.projects.activity import record
from portal.projects.models import Activity

ERRORS = {
    "input": InputError("Row 7 has no date."),
    "memory": MemoryError(),
    "disk": OSError(errno.ENOSPC, "No space left on device"),
    "outage": ConnectionError(),
    "bug": KeyError("a secret value"),
}


@job_kind("test-note")
def note(work, raises=""):
    work.progress(0.5, "Halfway")
    with work.finishing():
        record(work.job.project, None, "noted", work.job.title)
        if raises:
            raise ERRORS[raises]


@job_kind("test-quick", quick=True)
def quick(work):
    pass


@job_kind("test-gather", quick=True)
def gather(work, names, raises=""):
    if work.job.needs.filter(state=State.DONE).count() < len(names):
        work.wait_for([note.draft(name, key=name, raises=raises) for name in names])


def state(job):
    job.refresh_from_db()
    return job.state


def noted():
    return sorted(Activity.objects.values_list("subject", flat=True))


def long_ago():
    return timezone.now() - timedelta(days=60)


def plan():
    running.work_off("planner", quick_only=True)


def test_a_message_delivered_twice_runs_the_job_once(project, work_off):
    job = note.enqueue(project, None, "a")
    work_off()
    work_off()
    assert (state(job), job.attempt, noted()) == (State.DONE, 1, ["a"])


def test_of_two_workers_that_pick_the_same_job_one_gets_it(project, monkeypatch):
    job = note.enqueue(project, None, "a")
    picks = iter([job])
    assert running.claim("first") == job
    monkeypatch.setattr(running, "_next", lambda quick: next(picks, None))
    assert running.claim("second") is None


def test_the_writes_of_a_replaced_worker_are_void(project):
    job = note.enqueue(project, None, "a")
    slow = running.claim("slow")
    lifecycle.interrupt(slow, "It went quiet.")
    successor = running.claim("successor")
    stale = Work(slow)
    with pytest.raises(running.Stopped), stale.finishing():
        record(project, None, "noted", "by the replaced worker")
    lifecycle.fail(slow, "Too late.")
    assert (state(job), job.worker) == (State.RUNNING, "successor")
    running.run(successor)
    assert (state(job), noted()) == (State.DONE, ["a"])


@pytest.mark.parametrize(
    ("raises", "reason", "attempts"),
    [
        ("input", "Row 7 has no date.", 1),
        ("memory", "ran out of memory", 1),
        ("disk", "disk is full", 1),
        ("outage", "tried 3 times", 3),
        ("bug", "a fault of its own", 1),
    ],
)
def test_a_failing_job_says_why_writes_nothing_and_spares_the_next(
    project, work_off, raises, reason, attempts
):
    bad = note.enqueue(project, None, "bad", raises=raises)
    note.enqueue(project, None, "good")
    work_off()
    assert (state(bad), bad.attempt, noted()) == (State.FAILED, attempts, ["good"])
    assert reason in bad.error
    assert "secret" not in bad.error


def test_a_cancelled_job_stops_at_its_next_report_and_can_be_run_again(project, editor, work_off):
    job = note.enqueue(project, editor.user, "a")
    claimed = running.claim("worker")
    editor.post(f"/jobs/{job.pk}/cancel/")
    running.run(claimed)
    assert (state(job), noted()) == (State.CANCELLED, [])
    editor.post(f"/jobs/{job.pk}/retry/")
    work_off()
    assert (state(job), noted()) == (State.DONE, ["a"])


def test_only_an_editor_cancels(project, viewer, outsider):
    job = note.enqueue(project, None, "a")
    assert viewer.post(f"/jobs/{job.pk}/cancel/").status_code == 403
    assert outsider.post(f"/jobs/{job.pk}/cancel/").status_code == 404
    assert outsider.get(f"/jobs/{job.pk}/").status_code == 404
    assert state(job) == State.QUEUED


def test_a_page_is_reloaded_when_its_job_ends(project, viewer, work_off):
    job = note.enqueue(project, None, "a")
    assert "None is running" in viewer.get(f"/jobs/{job.pk}/").text
    work_off()
    assert viewer.get(f"/jobs/{job.pk}/")["HX-Refresh"] == "true"


def test_a_part_that_two_jobs_need_is_done_once(project, work_off):
    jobs = [gather.enqueue(project, None, "", names=list(names)) for names in ("ab", "bc")]
    work_off()
    assert [state(job) for job in jobs] == [State.DONE, State.DONE]
    assert noted() == ["a", "b", "c"]


def test_cancelling_drops_only_the_parts_that_nobody_else_needs(project, work_off):
    first, second = (gather.enqueue(project, None, "", names=list(n)) for n in ("ab", "bc"))
    plan()
    lifecycle.cancel(first)
    work_off()
    assert (state(first), state(second), noted()) == (State.CANCELLED, State.DONE, ["b", "c"])


def test_running_again_keeps_the_parts_already_done(project, editor, work_off):
    job = gather.enqueue(project, editor.user, "", names=["a", "b"])
    plan()
    running.run(running.claim("worker"))
    lifecycle.cancel(job)
    lifecycle.retry(job, editor.user)
    work_off()
    assert (state(job), noted()) == (State.DONE, ["a", "b"])


def test_a_failed_part_fails_its_job_and_ends_its_siblings(project, work_off):
    job = gather.enqueue(project, None, "", names=["a", "b"], raises="input")
    work_off()
    assert (state(job), job.error) == (State.FAILED, "Row 7 has no date.")
    assert Job.objects.get(key="b").state == State.CANCELLED


def test_a_quick_job_never_waits_behind_fits(project):
    note.enqueue(project, None, "fit")
    upload = quick.enqueue(project, None, "upload")
    assert running.claim("any worker") == upload
    assert running.claim("kept for quick jobs", quick_only=True) is None


def test_people_take_turns_whatever_the_order_of_their_jobs(project, owner, editor):
    for user, count in ((owner.user, 4), (editor.user, 2)):
        for _ in range(count):
            note.enqueue(project, user, user.username)
    order = []
    while job := running.claim("the only worker"):
        order.append(job.title)
        running.run(job)
    assert order in (
        ["owner", "editor", "owner", "editor", "owner", "owner"],
        ["editor", "owner", "editor", "owner", "owner", "owner"],
    )


def test_a_small_study_overtakes_the_same_persons_big_one(project, owner):
    gather.enqueue(project, owner.user, "big", names=list("abcdef"))
    gather.enqueue(project, owner.user, "small", names=["z"])
    plan()
    assert [running.claim(worker).title for worker in "12"] == ["a", "z"]


@pytest.mark.parametrize("same_person", [True, False])
def test_a_part_shared_with_a_big_study_goes_at_the_small_ones_pace(
    project, owner, editor, same_person
):
    gather.enqueue(project, owner.user, "big", names=list("abcdef"))
    gather.enqueue(project, (owner if same_person else editor).user, "small", names=["z", "f"])
    plan()
    assert {"z", "f"} <= {running.claim(worker).title for worker in "1234"}


@pytest.mark.parametrize("kind", [note, quick], ids=["a fit", "an upload"])
def test_whoever_holds_two_workers_gives_one_to_someone_who_has_none(project, owner, editor, kind):
    older, newer = (note.enqueue(project, owner.user, name) for name in "ab")
    running.claim("1")
    making_room = running.claim("2")
    waiting = kind.enqueue(project, editor.user, "c")
    Job.objects.filter(pk=waiting.pk).update(queued_at=long_ago())
    sweeper.sweep()
    sweeper.sweep()
    assert list(Job.objects.filter(stop=Stop.MAKE_ROOM)) == [newer]
    running.run(making_room)
    assert running.claim("2") == waiting
    assert (state(older), state(newer), newer.mishaps) == (State.RUNNING, State.QUEUED, 0)


def test_the_sweeper_recovers_a_job_only_from_a_worker_that_is_gone(project):
    kept, lost = (note.enqueue(project, None, name) for name in "ab")
    for name, seen in (("alive", timezone.now()), ("gone", long_ago())):
        Worker.objects.create(name=name, quick_only=False, memory_mb=1, seen_at=seen)
        running.claim(name)
    Job.objects.update(heartbeat=long_ago())
    sweeper.sweep()
    assert (state(kept), state(lost)) == (State.RUNNING, State.QUEUED)


def test_the_sweeper_sends_again_what_the_broker_did_not_take(project, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(waking.app, "send_task", refuse)
    note.enqueue(project, None, "a")
    sent = []
    monkeypatch.setattr(waking.app, "send_task", lambda _, queue: sent.append(queue))
    Worker.objects.create(name="idle", quick_only=False, memory_mb=1, seen_at=timezone.now())
    sweeper.sweep()
    assert sent == [waking.FIT_QUEUE]


def test_jobs_past_one_persons_limit_are_refused(project, owner, editor, settings):
    settings.MAX_JOBS_PER_USER = 2
    gather.enqueue(project, owner.user, "its parts do not count", names=list("abc"))
    plan()
    note.enqueue(project, owner.user, "second")
    with pytest.raises(InputError, match="2 jobs under way"):
        note.enqueue(project, owner.user, "third")
    assert note.enqueue(project, editor.user, "another person's").active


def test_a_live_curve_is_bounded_and_survives_a_diverging_loss(project):
    job = note.enqueue(project, None, "a")
    work = Work(running.claim("worker"))
    for epoch in range(5000):
        work.progress(epoch / 5000, losses={"training": 1 / epoch if epoch else float("nan")})
    with work.finishing():
        pass
    job.refresh_from_db()
    assert 250 < len(job.curves["training"]) <= 300
    assert all(loss == 1 / (step - 1) for step, loss in job.curves["training"])


def test_time_left_follows_from_the_share_of_the_fits_that_is_done(project):
    job = gather.enqueue(project, None, "", names=["a", "b"])
    plan()
    running.claim("worker")
    ten_minutes_ago = timezone.now() - timedelta(minutes=10)
    Job.objects.filter(key="a").update(progress=0.5, stage="Learning", started_at=ten_minutes_ago)
    job.refresh_from_db()
    status = status_of(job)
    assert (status.stage, status.fraction) == ("a: Learning", 0.25)
    assert status.time_left == "about 30 minutes left"


def test_old_parts_are_forgotten_unless_a_job_waits_for_them(project, work_off):
    gather.enqueue(project, None, "", names=["a", "b"])
    work_off()
    Job.objects.update(finished_at=long_ago())
    gather.enqueue(project, None, "", names=["b", "c"])
    plan()
    forget_old_parts()
    assert sorted(Job.objects.exclude(key="").values_list("key", flat=True)) == ["b", "c"]
