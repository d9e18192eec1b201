"""The record of who uploaded, trained, activated, shared and deleted what."""

from django.db import transaction
from django.utils import timezone

from portal.accounts.models import User
from portal.projects.models import Activity, Deletable, Project


def record(project: Project, user: User | None, verb: str, subject: object) -> None:
    """It reads as "`user` `verb` `subject`", with a link if the subject has a page."""
    url = subject.get_absolute_url() if hasattr(subject, "get_absolute_url") else ""
    Activity.objects.create(project=project, user=user, verb=verb, subject=str(subject), url=url)


@transaction.atomic
def discard(thing: Deletable, project: Project, user: User) -> None:
    """Delete, in the way that can be undone."""
    thing.deleted_at = timezone.now()
    thing.save(update_fields=["deleted_at"])
    record(project, user, f"deleted the {thing._meta.verbose_name}", str(thing))
