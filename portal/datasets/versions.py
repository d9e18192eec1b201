"""Which version a log should have, making one current, and clearing away those replaced."""

from copy import copy
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, Max, OuterRef
from django.utils import timezone

from portal.datasets.models import (
    Blob,
    ChannelCorrections,
    Dataset,
    FileState,
    LogVersion,
    SourceFile,
)
from portal.datasets.signals import version_ready

# Long enough for whoever was using a version when it was replaced to have finished.
REPLACED_FOR = timedelta(hours=1)
ABANDONED_AFTER = timedelta(days=14)


@dataclass(frozen=True)
class Wanted:
    """What a log's next version is to be made from."""

    files: list[SourceFile]
    corrections: dict[str, Any]
    facts: dict[str, Any]

    @classmethod
    def of(cls, dataset: Dataset) -> Wanted:
        usable = dataset.files.filter(
            deleted_at=None, state__in=(FileState.WAITING, FileState.READ)
        )
        return cls(
            list(usable.select_related("original").defer("report")),
            ChannelCorrections.of(dataset.assignment),
            dataset.assignment.facts(),
        )

    @property
    def sources(self) -> list[list[Any]]:
        return [[source.pk, source.options] for source in self.files]

    def met_by(self, version: LogVersion | None) -> bool:
        if version is None:
            return not self.files
        if (version.sources, version.facts) != (self.sources, self.facts):
            return False
        return version.corrections == self.corrections or all(
            version.corrections.get(name) == self.corrections.get(name)
            for name in version.survey.channels
        )


def is_stale(dataset: Dataset) -> bool:
    return not Wanted.of(dataset).met_by(dataset.current)


@transaction.atomic
def publish(model: LogVersion) -> LogVersion:
    """Make a copy of `model` the current version, with the exclusions as they now stand."""
    dataset = model.dataset.locked()
    version = copy(model)
    version.pk, version._state.adding, version.dataset = None, True, dataset
    version.number = (dataset.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.excluded = list(dataset.exclusions.values("start", "end", "note"))
    version.save()
    dataset.current = version
    dataset.save(update_fields=["current"])
    version_ready.send_robust(LogVersion, version=version)
    return version


def prune() -> None:
    """Delete replaced versions that nothing points at, abandoned uploads, and unused files."""
    now = timezone.now()
    newer = LogVersion.objects.filter(
        dataset=OuterRef("dataset"),
        number__gt=OuterRef("number"),
        created_at__lt=now - REPLACED_FOR,
    )
    replaced = LogVersion.objects.filter(Exists(newer))
    replaced.exclude(overview=None).update(overview=None)
    for link in LogVersion._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel):
            users = link.field.model._base_manager.filter(**{link.field.name: OuterRef("pk")})
            replaced = replaced.exclude(Exists(users))
    replaced.delete()

    abandoned = {"state": FileState.RECEIVING, "changed_at__lt": now - ABANDONED_AFTER}
    SourceFile.objects.filter(**abandoned).delete()
    unused = dict.fromkeys(["original_of", "table_of", "survey_of", "overview_of"])
    Blob.objects.filter(**unused, created_at__lt=now - REPLACED_FOR).delete()
