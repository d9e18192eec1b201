"""Read-only links to a published report."""

from datetime import timedelta

from django.utils import timezone

from portal.accounts.models import User
from portal.projects.activity import record
from portal.reports.models import ShareLink, Version
from portal.tokens import hashed, new_token


def share(version: Version, recipient: str, days: int, user: User) -> str:
    """Returns the token, which cannot be shown again."""
    token = new_token()
    expires_at = timezone.now() + timedelta(days=days)
    link = version.links.create(
        token_hash=hashed(token), recipient=recipient, expires_at=expires_at
    )
    record(version.report.project, user, "shared", link)
    return token


def revoke(link: ShareLink, user: User) -> None:
    link.revoked = True
    link.save(update_fields=["revoked"])
    record(link.version.report.project, user, "revoked the link to", link)


def open_link(token: str) -> Version | None:
    """An expired, revoked or deleted report cannot be told from one that never was."""
    found = ShareLink.objects.filter(
        token_hash=hashed(token),
        version__report__deleted_at=None,
        version__report__project__deleted_at=None,
    )
    link = found.select_related("version").first()
    if link is None or not link.works:
        return None
    found.update(last_opened_at=timezone.now())
    return link.version
