from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse

from analytics.logs.clock import Clock
from analytics.results.words import error_unit
from portal import files
from portal.datasets.models import Dataset
from portal.jobs.models import Job
from portal.projects.models import Assignment
from portal.studies.models import Run

if TYPE_CHECKING:
    from analytics.sensor.saved import Sensor


class SensorQuerySet(models.QuerySet["SensorVersion"]):
    def active_on(self, assignment: Assignment) -> SensorVersion | None:
        return self.filter(assignment=assignment, active=True).first()


class SensorVersion(models.Model):
    """It has its own copy of the model file, so it outlives the run and the log that made it."""

    project_path: ClassVar[str] = "assignment__project"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="sensors")
    number = models.PositiveIntegerField()
    file = models.CharField(max_length=300)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)

    # What the model file says of itself, so that a list opens no file.
    target = models.TextField()
    target_role = models.CharField(max_length=60, blank=True)
    unit = models.TextField(blank=True)
    verdict = models.CharField(max_length=20)
    mae = models.FloatField()
    learnt_from = models.TextField()
    # Why it cannot be activated; empty if it can.
    objection = models.TextField(blank=True)

    origin = models.TextField()
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    simulated = models.BooleanField(default=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    active = models.BooleanField(default=False)
    # The version that a roll-back returns to.
    replaced = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    objects = SensorQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "number"], name="sensor_numbered_once"),
            models.UniqueConstraint(
                fields=["assignment"], condition=models.Q(active=True), name="one_active_sensor"
            ),
        ]

    def __str__(self) -> str:
        return f"version {self.number} of the sensor of {self.assignment}"

    def get_absolute_url(self) -> str:
        return reverse("sensors:detail", args=[self.assignment_id])

    @property
    def folder(self) -> str:
        return f"{self.assignment.project.folder}/sensors/{self.pk}"

    @property
    def error_unit(self) -> str:
        return error_unit(self.unit)

    def read(self) -> bytes:
        return files.read(self.file)

    def load(self) -> Sensor:
        return _loaded(self.file, self.sha256)


@lru_cache(maxsize=16)
def _loaded(name: str, _sha256: str) -> Sensor:
    from analytics.sensor.saved import load_sensor

    return load_sensor(files.read(name))


class Training(models.Model):
    """A run of the sensor study whose model takes over if it proves the better."""

    project_path: ClassVar[str] = "assignment__project"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="trainings")
    run = models.OneToOneField(Run, models.CASCADE, related_name="+")
    judging = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    sensor = models.ForeignKey(SensorVersion, models.SET_NULL, null=True, related_name="+")
    activated = models.BooleanField(default=False)
    outcome = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Training of the sensor of {self.assignment}"

    @property
    def job(self) -> Job:
        return self.judging or self.run.job


class Score(models.Model):
    """How a sensor did on a log as it last stood, and that log's gauge with its outages filled."""

    project_path: ClassVar[str] = "dataset__assignment__project"

    sensor = models.ForeignKey(SensorVersion, models.CASCADE, related_name="scores")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    log_version = models.PositiveIntegerField()
    # Those of a LogScore. Each of its days has the date as `day`, if the log has dates.
    figures = models.JSONField(default=dict)
    unit = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    filled_file = models.CharField(max_length=300, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    filled_rows = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["-dataset_id"]
        constraints = [models.UniqueConstraint(fields=["sensor", "dataset"], name="scored_once")]

    def __str__(self) -> str:
        return f"Score on {self.dataset}"

    @property
    def folder(self) -> str:
        return self.filled_file.rpartition("/")[0] or f"{self.sensor.folder}/{self.dataset_id}"


class Feed(models.Model):
    """The live rows of a vessel."""

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="+"
    )
    # Only ever added to, since a row's readings are in this order.
    headers = models.JSONField(default=list)
    clock_kind = models.CharField(max_length=10, default="dates")
    clock_zone = models.CharField(max_length=64, blank=True)
    # Of the row last posted. Were it the latest of all, one mistyped year would hide every other.
    last_time = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Live rows of {self.assignment}"

    @property
    def clock(self) -> Clock:
        return Clock.model_validate({"kind": self.clock_kind, "zone": self.clock_zone or None})


class LiveRow(models.Model):
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="rows")
    time = models.FloatField()
    received_at = models.DateTimeField()
    # Little-endian doubles: each post reads hours of these back.
    readings = models.BinaryField()
    sensor = models.ForeignKey(SensorVersion, models.CASCADE, related_name="+")
    # In the sensor's unit, but for the velocity in m/s. `flag` is a place in FLAGS.
    gauge = models.FloatField(null=True)
    velocity = models.FloatField(null=True)
    estimate = models.FloatField(null=True)
    lower = models.FloatField(null=True)
    upper = models.FloatField(null=True)
    flag = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "time"], name="one_row_a_time")]

    def __str__(self) -> str:
        return f"Row at {self.time}"


files.remove_folder_with(SensorVersion)
files.remove_folder_with(Score)
