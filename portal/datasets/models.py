"""A Dataset, with its files and exclusions, is what is wanted. A LogVersion is what was made."""

import uuid
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from analytics.errors import InputError
from analytics.logs.channels.derive import derive
from analytics.logs.clock import Clock
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log, Period
from analytics.logs.overview import Overview
from analytics.logs.reading.report import FileReading
from analytics.logs.store import open_log
from analytics.results import words
from portal import files
from portal.datasets.moments import moment_text
from portal.datasets.survey import Survey
from portal.jobs.models import Job
from portal.projects.models import Assignment, Deletable, Project, Vessel

if TYPE_CHECKING:
    from portal.accounts.models import User

READINGS = TypeAdapter(list[FileReading])


def _author() -> models.ForeignKey[User | None, User | None]:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def live(self) -> DatasetQuerySet:
        return self.filter(deleted_at=None, assignment__deleted_at=None)

    def for_list(self) -> DatasetQuerySet:
        set_aside = SourceFile.objects.filter(
            dataset=models.OuterRef("pk"), state=FileState.SET_ASIDE, deleted_at=None
        )
        listed = self.select_related("assignment__vessel", "current", "job").order_by("-pk")
        return listed.annotate(has_set_aside=models.Exists(set_aside))


class Dataset(Deletable):
    project_path: ClassVar[str] = "assignment__project"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=200)
    simulated = models.BooleanField(default=False)
    # The ReadOptions that a new file starts with.
    read_options = models.JSONField(default=dict)
    current = models.ForeignKey("LogVersion", models.SET_NULL, null=True, related_name="+")
    # The job that is to bring `current` up to date, and a count of the changes asked of it.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    revision = models.PositiveIntegerField(default=0)
    created_by = _author()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        verbose_name = "log"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("datasets:detail", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.assignment.project

    @property
    def vessel(self) -> Vessel:
        return self.assignment.vessel

    def require_current(self) -> LogVersion:
        if self.current is None:
            raise InputError(f"{self} has not been read yet. Wait for its job, or see its files.")
        return self.current

    def locked(self) -> Dataset:
        """A fresh copy, which no one else can change until the transaction ends."""
        return Dataset.objects.select_for_update().get(pk=self.pk)


class Blob(models.Model):
    """A stored file. The row is made first, so whatever a crash leaves is found and pruned."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="blobs")
    folder = models.CharField(max_length=200)
    name = models.CharField(max_length=30)
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.folder}/{self.name}"

    @classmethod
    def keep(cls, dataset: Dataset, path: Path) -> Blob:
        blob = cls.objects.create(
            dataset=dataset, folder=new_folder(dataset), name=path.name, size=path.stat().st_size
        )
        try:
            files.store(str(blob), path)
        except OSError:
            blob.delete()
            raise
        return blob

    @property
    def path(self) -> Path:
        return files.local_path(str(self))


def new_folder(dataset: Dataset) -> str:
    return f"{dataset.project.folder}/logs/{dataset.pk}/{uuid.uuid4().hex}"


class FileState(models.TextChoices):
    RECEIVING = "receiving"
    WAITING = "waiting"
    READ = "read"
    # It could not be read, or raised a question. The log carries on without it.
    SET_ASIDE = "set aside"
    DUPLICATE = "duplicate"


class SourceFile(Deletable):
    """A file as it was uploaded: first as chunks, which a worker then joins into `original`."""

    project_path: ClassVar[str] = "dataset__assignment__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    # The sender's own mark for the file, by which an interrupted upload is found again.
    key = models.CharField(max_length=100, blank=True)
    received = models.PositiveBigIntegerField(default=0)
    folder = models.CharField(max_length=200)
    chunks = models.JSONField(default=list)
    original = models.ForeignKey(Blob, models.RESTRICT, null=True, related_name="original_of")
    sha256 = models.CharField(max_length=64, blank=True)

    state = models.CharField(max_length=10, choices=FileState, default=FileState.RECEIVING)
    options = models.JSONField(default=dict)
    rows = models.PositiveBigIntegerField(null=True)
    # How many cells and rows could not be used.
    unusable = models.PositiveBigIntegerField(default=0)
    # JSON, kept as text because PostgreSQL's JSON refuses some characters that files hold.
    report = models.TextField(default="[]")
    problem = models.TextField(blank=True)
    # When the problem is a question: the `option` that settles it, and its `choices`.
    question = models.JSONField(null=True)
    tried_by = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    uploaded_by = _author()
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "file"
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("datasets:file", args=[self.pk])

    @property
    def readings(self) -> list[FileReading]:
        """How it was last read: an archive or a workbook may hold several tables."""
        return READINGS.validate_json(self.report)

    def twin(self) -> SourceFile | None:
        """Another of the log's files with the same content."""
        kept = self.dataset.files.filter(deleted_at=None, original__isnull=False)
        return kept.filter(sha256=self.sha256).exclude(pk=self.pk).first()


class LogVersion(models.Model):
    """Never changes. Point at it with RESTRICT: a replaced version that nothing needs is pruned."""

    project_path: ClassVar[str] = "dataset__assignment__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    # What it was made from. `sources` pairs each file's id with its ReadOptions.
    sources = models.JSONField()
    corrections = models.JSONField()
    facts = models.JSONField()
    excluded = models.JSONField(default=list)

    table = models.ForeignKey(Blob, models.RESTRICT, related_name="table_of")
    survey_file = models.ForeignKey(Blob, models.RESTRICT, related_name="survey_of")
    # Only the explorer needs it, so it is dropped once the version has been replaced.
    overview = models.ForeignKey(Blob, models.RESTRICT, null=True, related_name="overview_of")

    data_hash = models.CharField(max_length=64)
    clock_kind = models.CharField(max_length=10)
    clock_zone = models.CharField(max_length=64, blank=True)
    rows = models.PositiveBigIntegerField()
    start = models.FloatField()
    end = models.FloatField()
    step = models.FloatField()
    channel_count = models.PositiveIntegerField()
    roles = models.JSONField()
    notes = models.JSONField()
    # Of all cells, those that are neither missing, impossible nor a spike.
    usable_share = models.FloatField()
    frozen_channels = models.PositiveIntegerField()
    gaps = models.PositiveIntegerField()
    # The readings of a clock without a zone at which it went back an hour.
    clock_changes = models.JSONField(default=list)
    # Pairs of a time and the gauge's reading of clear water, if nothing else tells its density.
    clear_water = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="numbered_once")]

    def __str__(self) -> str:
        return f"{self.dataset}, version {self.number}"

    def open(self, facts: Facts | None = None) -> Log:
        """The log as it was understood then. Other `facts` change only its computed channels."""
        log = replace(
            open_log(self.table.path), channels=tuple(self.channels), excluded=self.periods
        )
        return derive(log, facts or Facts(**self.facts))

    def open_overview(self) -> Overview:
        if self.overview is None:
            raise InputError("Only a log's current version can be explored.")
        return Overview(self.overview.path)

    @property
    def survey(self) -> Survey:
        return _survey(str(self.survey_file))

    @property
    def channels(self) -> list[Channel]:
        return [each.channel for each in self.survey.channels.values()]

    @property
    def periods(self) -> tuple[Period, ...]:
        return tuple(Period(**period) for period in self.excluded)

    @property
    def clock(self) -> Clock:
        return Clock.model_validate({"kind": self.clock_kind, "zone": self.clock_zone or None})

    @property
    def span_text(self) -> str:
        if self.clock_kind != "dates":
            return (
                "no clock" if self.clock_kind == "rows" else words.duration(self.end - self.start)
            )
        start, end = (moment_text(self.clock, time)[:16] for time in (self.start, self.end))
        return f"{start} to {end[11:] if start[:10] == end[:10] else end}"

    @property
    def usable_percent(self) -> str:
        """Rounded down, so that 100% means every cell."""
        return f"{int(self.usable_share * 1000) / 10:g}%"


@lru_cache(maxsize=16)
def _survey(name: str) -> Survey:
    return Survey.model_validate_json(files.read(name))


class Exclusion(models.Model):
    project_path: ClassVar[str] = "dataset__assignment__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="exclusions")
    start = models.FloatField()
    end = models.FloatField()
    note = models.CharField(max_length=300, blank=True)
    created_by = _author()

    class Meta:
        ordering = ["start", "pk"]

    def __str__(self) -> str:
        return self.note


class ChannelCorrections(models.Model):
    """What the engineer has said of a vessel's channels on one project: header to Correction."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="+")
    by_header = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Channels of {self.assignment}"

    @classmethod
    def of(cls, assignment: Assignment) -> dict[str, Any]:
        found = cls.objects.filter(assignment=assignment).first()
        return dict(found.by_header) if found else {}


files.remove_folder_with(Blob)
files.remove_folder_with(SourceFile)
