from typing import ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from analytics.results.document import DOCUMENT_FORMAT, PART, Document, Part
from portal.projects.models import Deletable, Project


class Report(Deletable):
    """Its items are the draft, which only editors see."""

    project_path: ClassVar[str] = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    title = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("reports:detail", args=[self.pk])


class Item(models.Model):
    """One part of a draft. It is a copy, so nothing that happens to its run changes it."""

    project_path: ClassVar[str] = "report__project"

    report = models.ForeignKey(Report, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField()
    format = models.PositiveSmallIntegerField(default=DOCUMENT_FORMAT)
    content = models.TextField()

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return f"Part {self.position} of {self.report}"

    @property
    def part(self) -> Part:
        return PART.validate_json(self.content)


class Version(models.Model):
    """A report as it was published. It is never changed."""

    project_path: ClassVar[str] = "report__project"

    report = models.ForeignKey(Report, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    content = models.TextField()
    published_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["report", "number"], name="published_once")]

    def __str__(self) -> str:
        return f"{self.report}, version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("reports:version", args=[self.pk])

    @property
    def document(self) -> Document:
        return Document.model_validate_json(self.content)


class ShareLink(models.Model):
    """Opens one version to whoever holds the token, of which only a hash is kept."""

    project_path: ClassVar[str] = "version__report__project"

    version = models.ForeignKey(Version, models.CASCADE, related_name="links")
    token_hash = models.CharField(max_length=64, unique=True)
    recipient = models.CharField("who it is for", max_length=120)
    expires_at = models.DateTimeField()
    revoked = models.BooleanField(default=False)
    last_opened_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.version} for {self.recipient}"

    @property
    def works(self) -> bool:
        return not self.revoked and self.expires_at > timezone.now()


class Comment(models.Model):
    """For members only: no link or download carries it."""

    project_path: ClassVar[str] = "version__report__project"

    version = models.ForeignKey(Version, models.CASCADE, related_name="comments")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    text = models.TextField("comment", max_length=4000)
    written_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
