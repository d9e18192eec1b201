"""How an app adds a job or a chore: one decorated function in its tasks.py."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from portal.accounts.models import User
from portal.jobs.lifecycle import check_room
from portal.jobs.models import Job
from portal.jobs.waking import wake
from portal.projects.models import Project


@dataclass(frozen=True)
class JobKind:
    name: str
    function: Callable[..., None]
    quick: bool

    def enqueue(self, project: Project, user: User | None, title: str, /, **arguments: Any) -> Job:
        """`user` is None for what the portal starts by itself, which counts against no limit."""
        check_room(user)
        job = self.draft(title, **arguments)
        job.project, job.user = project, user
        job.save()
        wake(quick=self.quick)
        return job

    def draft(self, title: str, /, key: str = "", **arguments: Any) -> Job:
        """An unsaved job. With a `key` it is a part, to be given to `Work.wait_for`."""
        return Job(kind=self.name, quick=self.quick, title=title, key=key, arguments=arguments)


Chore = Callable[[], None]

KINDS: dict[str, JobKind] = {}
CHORES: dict[Chore, timedelta] = {}


def job_kind(name: str, *, quick: bool = False) -> Callable[[Callable[..., None]], JobKind]:
    """The function gets a `Work` and the job's arguments. A `quick` job never waits for a fit."""

    def register(function: Callable[..., None]) -> JobKind:
        KINDS[name] = JobKind(name, function, quick)
        return KINDS[name]

    return register


def chore(every: timedelta) -> Callable[[Chore], Chore]:
    """The sweeper calls the function when it starts, and then at this interval."""

    def register(function: Chore) -> Chore:
        CHORES[function] = every
        return function

    return register
