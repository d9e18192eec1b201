from typing import ClassVar

from django.conf import settings
from django.db import models

from portal.projects.models import Project


class Token(models.Model):
    """Acts as its maker in one project. Only a hash of its secret is kept."""

    project_path: ClassVar[str] = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField("what it is for", max_length=120)
    read_only = models.BooleanField(default=False)
    token_hash = models.CharField(max_length=64, unique=True)
    revoked = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # The minute of its last use, and its requests in that minute: one count for all processes.
    minute = models.DateTimeField(null=True)
    requests = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["revoked", "-pk"]

    def __str__(self) -> str:
        return self.name
