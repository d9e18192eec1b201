import pytest
from django.utils import timezone

from portal.jobs.models import Job, State, Worker
from portal.jobs.running import OUT_OF_MEMORY


def page_for(client):
    client.user.is_superuser = True
    client.user.save()
    return " ".join(client.get("/operations/").text.split())


@pytest.fixture
def _work(project, editor):
    now, job = timezone.now(), {"project": project, "user": editor.user, "kind": "study"}
    Worker.objects.create(name="a@hopper", quick_only=False, memory_mb=412, seen_at=now)
    Job.objects.create(**job, title="Sensor on Day 1", state=State.RUNNING, worker="a@hopper")
    Job.objects.bulk_create(Job(**job) for _ in range(3))
    for error in (OUT_OF_MEMORY, "tender.csv, row 7: no date"):
        Job.objects.create(**job, state=State.FAILED, error=error, finished_at=now)


def test_only_an_administrator_sees_the_page(owner):
    assert owner.get("/operations/").status_code == 403


def test_having_no_worker_is_a_trouble(owner):
    assert "No worker is running" in page_for(owner)


@pytest.mark.usefixtures("_work")
def test_it_shows_workers_queue_and_failures(owner):
    page = page_for(owner)
    assert "1 worker up, 1 of them busy, and 3 jobs in the queue." in page
    for shown in ("a@hopper", "412", "Sensor on Day 1", "North Channel", "tender.csv"):
        assert shown in page
    assert "No worker is running" not in page


@pytest.mark.usefixtures("_work")
def test_an_administrator_outside_a_project_learns_only_of_the_portals_own_faults(outsider):
    page = page_for(outsider)
    assert OUT_OF_MEMORY in page
    assert not any(secret in page for secret in ("Day 1", "North Channel", "tender.csv"))
