import math
from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.http import Http404
from django.urls import reverse

from analytics.errors import InputError
from analytics.results.result import Result
from analytics.results.words import counted, error_unit, listed
from analytics.studies.options import StudyOptions, parse_options
from analytics.studies.registry import get_study
from analytics.studies.study import Study
from portal.datasets.models import Dataset, LogVersion
from portal.files import read, remove_folder_with
from portal.jobs.models import Job
from portal.projects.models import Deletable, Project

LONG_OPTIONS = ("surveys", "delay_notes")


class RunQuerySet(models.QuerySet["Run"]):
    def for_list(self) -> RunQuerySet:
        return self.select_related("job", "created_by", "dataset__assignment__vessel")

    def without_replaced(self) -> RunQuerySet:
        """Of the automatic runs of a study on a log, only the newest."""
        alike = {name: models.OuterRef(name) for name in ("dataset", "kind")}
        newer = Run.objects.filter(
            **alike, created_by=None, deleted_at=None, pk__gt=models.OuterRef("pk")
        )
        return self.filter(models.Q(created_by__isnull=False) | ~models.Exists(newer))

    def finished(self) -> RunQuerySet:
        return self.filter(job__state=Job.State.DONE)


class Run(Deletable):
    """One study on one version of a log."""

    project_path: ClassVar[str] = "dataset__assignment__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    version = models.ForeignKey(LogVersion, models.RESTRICT, related_name="runs")
    # The ids of the versions of other logs that lead up to it, newest first. They are not held.
    earlier = models.JSONField(default=list)
    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=200)
    # What the engineer chose, and what the vessel and the project supplied at the time.
    options = models.JSONField(default=dict)
    facts = models.JSONField(default=dict)
    protocol = models.CharField(max_length=20)
    simulated = models.BooleanField(default=False)
    # The test log may belong to another project, whose deleting it must not hold up.
    test_version = models.ForeignKey(LogVersion, models.SET_NULL, null=True, related_name="+")
    test_name = models.TextField(blank=True)
    model_file = models.CharField(max_length=300, blank=True)
    job = models.OneToOneField(Job, models.RESTRICT, related_name="run")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    # What lists and dashboards show of the result, so that they open no file.
    SUMMARY = (
        "verdict",
        "target",
        "target_role",
        "unit",
        "headline",
        "metrics",
        "main_model",
        "mae",
        "rmse",
        "r2",
        "files",
        "size",
    )
    verdict = models.TextField(blank=True)
    target = models.TextField(blank=True)
    target_role = models.CharField(max_length=60, blank=True)
    unit = models.TextField(blank=True)
    headline = models.JSONField(default=list)
    metrics = models.JSONField(default=list)
    main_model = models.TextField(blank=True)
    mae = models.FloatField(null=True)
    rmse = models.FloatField(null=True)
    r2 = models.FloatField(null=True)
    # A file's own name -> its name in the store.
    files = models.JSONField(default=dict)
    size = models.PositiveBigIntegerField(default=0)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.title} #{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("studies:run", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.dataset.project

    @property
    def folder(self) -> str:
        return f"{self.project.folder}/runs/{self.pk}"

    @property
    def study(self) -> Study[Any]:
        return get_study(self.kind)

    @property
    def parsed_options(self) -> StudyOptions:
        options: StudyOptions = parse_options(self.study.options, self.facts | self.options)
        return options

    @property
    def error_unit(self) -> str:
        return error_unit(self.unit)

    @property
    def choices(self) -> str:
        """What sets this run apart from one with the defaults, beyond its target and protocol."""
        shown = [
            f"with {name.replace('_', ' ')}"
            if name in LONG_OPTIONS
            else f"{name.replace('_', ' ')} {option_text(value, most=2)}"
            for name, value in sorted(self.options.items())
            if name not in ("target", "protocol") and value not in (None, "", [])
        ]
        if self.earlier:
            shown.insert(0, f"with {counted(len(self.earlier), 'earlier log')}")
        if self.test_name:
            shown.append(f"tested on {self.test_name}")
        return ", ".join(shown)

    def earlier_versions(self) -> list[LogVersion]:
        found = LogVersion.objects.in_bulk(self.earlier)
        if len(found) < len(self.earlier):
            raise InputError("An earlier log that this run learns from has changed or is gone.")
        return [found[pk] for pk in self.earlier]

    def attached_test_version(self) -> LogVersion | None:
        if self.test_name and self.test_version is None:
            raise InputError(f"The log to test on, {self.test_name}, is no longer there.")
        return self.test_version

    def stored_name(self, name: str) -> str:
        if name not in self.files:
            raise Http404
        return str(self.files[name])

    def read(self, name: str) -> bytes:
        return read(self.stored_name(name))

    def result(self) -> Result:
        return Result.from_json(self.read("result.json"))

    def summarise(self, result: Result) -> None:
        self.verdict = result.findings[0] if result.findings else ""
        self.target, self.target_role, self.unit = result.target, result.target_role, result.unit
        self.headline = [
            {"name": name, "value": result.headline[name], **label.model_dump()}
            for name, label in result.headline_labels.items()
        ]
        self.metrics = result.tables.get("metrics", [])
        if main := _main_row(self.metrics, result.headline.get("mae")):
            # The verdict's own figures, which may leave out faulty readings that the table counts.
            told = main | result.headline
            self.main_model = main["model"]
            self.mae, self.rmse, self.r2 = told["mae"], told["rmse"], told["r2"]


remove_folder_with(Run)


def option_text(value: Any, most: int = 6) -> str:
    if isinstance(value, list):
        return listed([option_text(item) for item in value], most) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _main_row(metrics: list[Any], headline_mae: float | None) -> Any:
    """The model that the verdict is about, since the lowest held-out error would flatter."""
    scored = [row for row in metrics if row.get("mae") is not None]
    if headline_mae is not None:
        # A headline that matches no row, as when it leaves out faulty readings, is the first's.
        scored.sort(key=lambda row: not math.isclose(row["mae"], headline_mae, rel_tol=1e-4))
    return next(iter(scored), None)
