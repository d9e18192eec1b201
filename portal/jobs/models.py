from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from portal.files import remove_folder_with
from portal.projects.models import Project


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    # Holds no worker until the jobs that it needs are done; then it is queued again.
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING, State.WAITING)


class Stop(models.TextChoices):
    """Why a running job has been asked to stop."""

    CANCEL = "cancel"
    MAKE_ROOM = "make room"


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> JobQuerySet:
        return self.filter(state__in=ACTIVE)

    def whole(self) -> JobQuerySet:
        """The jobs that someone asked for, without the parts that they are made of."""
        return self.filter(key="")

    def queued(self) -> models.QuerySet[Any]:
        """With an `asker`. A shared part comes once for each person who waits for it."""
        wanted = models.Q(key="") | models.Q(needed_by__state__in=ACTIVE)
        asker = Coalesce("needed_by__user", "user")
        return self.filter(wanted, state=State.QUEUED).annotate(asker=asker)


class Job(models.Model):
    project_path: ClassVar[str] = "project"
    State = State

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    title = models.TextField()
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    quick = models.BooleanField(default=False)

    # A part has a key, and every job that needs that key shares it.
    key = models.CharField(max_length=100, blank=True)
    needs = models.ManyToManyField("self", symmetrical=False, related_name="needed_by")
    # A part's place among its siblings: the first of a new study goes before the tenth of an old.
    turn = models.PositiveIntegerField(default=0)
    # The stored file that a part leaves for the jobs that need it.
    output = models.CharField(max_length=300, blank=True)
    size = models.PositiveBigIntegerField(default=0)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    stage = models.TextField(blank=True)
    curves = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    stop = models.CharField(max_length=10, choices=Stop, blank=True)
    stop_asked_at = models.DateTimeField(null=True)

    worker = models.CharField(max_length=200, blank=True)
    # Counts claims. A worker's writes carry its number, so those of a replaced worker are void.
    attempt = models.PositiveIntegerField(default=0)
    # Counts the attempts that ended in a crash or an outage.
    mishaps = models.PositiveSmallIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)

    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["user", "started_at"], name="last_served")]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key"], condition=~models.Q(key=""), name="one_part_per_key"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def done(self) -> bool:
        return self.state == State.DONE

    @property
    def folder(self) -> str:
        return f"{Project(pk=self.project_id).folder}/jobs/{self.pk}"

    def for_log(self, **more: object) -> dict[str, object]:
        own = {"job": self.pk, "kind": self.kind, "attempt": self.attempt, "worker": self.worker}
        return {"facts": own | more}


remove_folder_with(Job)


class Worker(models.Model):
    """A worker process, for as long as its supervisor vouches for it."""

    name = models.CharField(max_length=200, primary_key=True)
    quick_only = models.BooleanField()
    memory_mb = models.PositiveIntegerField()
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
