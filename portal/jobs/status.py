"""A job's progress as a page shows it, with that of its parts."""

from dataclasses import dataclass

from django.utils import timezone

from analytics.results.words import duration
from portal.jobs.models import Job, State, Stop, Worker

# Below this much progress, an estimate of the time left would be a guess.
LEAST_TO_EXTRAPOLATE = 0.03


@dataclass(frozen=True)
class Status:
    stage: str
    fraction: float
    time_left: str
    parts: list[Job]


def status_of(job: Job) -> Status:
    parts = list(job.needs.defer("curves", "arguments").order_by("pk"))
    if job.state == State.WAITING:
        # The parts that it now waits for, without those of earlier rounds and earlier studies.
        since = job.heartbeat or job.queued_at
        current = [part for part in parts if not part.finished_at or part.finished_at >= since]
    else:
        current = [job]
    fraction = sum(part.progress for part in current) / max(len(current), 1)
    return Status(_stage(job, current), fraction, _time_left(current, fraction), parts)


def _stage(job: Job, current: list[Job]) -> str:
    if job.stop == Stop.CANCEL:
        return "Stopping"
    if running := [part for part in current if part.state == State.RUNNING]:
        first = running[0]
        if first is job:
            return job.stage or "Starting"
        return f"{first.title}: {first.stage}" if first.stage else first.title
    if Worker.objects.exists():
        return "Waiting for a worker"
    return "Waiting for a worker. None is running at the moment"


def _time_left(current: list[Job], fraction: float) -> str:
    starts = [part.started_at for part in current if part.started_at and part.progress]
    if not starts or not LEAST_TO_EXTRAPOLATE <= fraction < 1:
        return ""
    seconds = (timezone.now() - min(starts)).total_seconds() * (1 - fraction) / fraction
    return "a few seconds left" if seconds < 5 else f"about {duration(5 * round(seconds / 5))} left"
