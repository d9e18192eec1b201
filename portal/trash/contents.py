"""The trash holds the deleted rows of every Deletable model, whichever app it belongs to."""

from datetime import timedelta
from functools import singledispatch

from django.apps import apps
from django.db import transaction

from portal.accounts.models import User
from portal.datasets.logs import restore_file
from portal.datasets.models import SourceFile
from portal.jobs.models import Job
from portal.projects.access import project_of
from portal.projects.activity import record
from portal.projects.models import Deletable, Vessel
from portal.studies.tasks import advance_study

KEPT = timedelta(days=30)


def deletable_models() -> dict[str, type[Deletable]]:
    return {m._meta.label_lower: m for m in apps.get_models() if issubclass(m, Deletable)}


@singledispatch
def restore(thing: Deletable, user: User) -> None:
    thing.deleted_at = None
    thing.save(update_fields=["deleted_at"])
    record(project_of(thing), user, f"restored the {thing._meta.verbose_name}", thing)


# A file that comes back has to be read into its log again.
restore.register(SourceFile, restore_file)


@transaction.atomic
def destroy(thing: Deletable) -> None:
    """Remove the row, all that lies under it, and their files."""
    thing.delete()
    Vessel.objects.filter(assignments=None).delete()
    Job.objects.filter(kind=advance_study.name, run=None).delete()
    Job.objects.exclude(key="").filter(needed_by=None).delete()
