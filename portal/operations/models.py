from datetime import timedelta

from django.db import models
from django.utils import timezone

# A backup that was killed must not keep deleted files on the disk for ever.
LONGEST_BACKUP = timedelta(days=1)


class BackupQuerySet(models.QuerySet["Backup"]):
    def under_way(self) -> BackupQuerySet:
        return self.filter(finished_at=None, started_at__gt=timezone.now() - LONGEST_BACKUP)


class Backup(models.Model):
    """While one is under way no stored file is removed, since its rows may still name it."""

    started_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = BackupQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Backup of {self.started_at:%Y-%m-%d %H:%M}"


class PostponedRemoval(models.Model):
    folder = models.TextField()

    def __str__(self) -> str:
        return self.folder
