"""Making, revoking and counting the use of API tokens."""

from typing import Any

from django.conf import settings
from django.db.models import Case, F, Value, When
from django.utils import timezone

from analytics.errors import InputError
from portal.accounts.models import User
from portal.api.models import Token
from portal.projects.activity import record
from portal.projects.models import Membership, Project
from portal.tokens import hashed, new_token

# Tells a person, or a scanner for leaked secrets, what the string is.
PREFIX = "cutterhead_"
MOST_TOKENS = 50


def issue(project: Project, user: User, name: str, read_only: bool = False) -> str:
    """Returns the secret, which cannot be shown again."""
    if project.tokens.filter(user=user, revoked=False).count() >= MOST_TOKENS:
        raise InputError(f"You have {MOST_TOKENS} tokens here, which is the limit. Revoke one.")
    secret = PREFIX + new_token()
    project.tokens.create(user=user, name=name, read_only=read_only, token_hash=hashed(secret))
    record(project, user, "made the API token", name)
    return secret


def revoke(token: Token, user: User) -> None:
    if Token.objects.filter(pk=token.pk, revoked=False).update(revoked=True):
        record(token.project, user, "revoked the API token", token)


def revoke_with_membership(instance: Membership, **_: Any) -> None:
    """So that old tokens stay dead if the person is made a member again."""
    Token.objects.filter(project=instance.project_id, user=instance.user_id).update(revoked=True)


def count_request(token: Token) -> bool:
    """False, and nothing is written, once the token has used up this minute."""
    minute = timezone.now().replace(second=0, microsecond=0)
    if token.minute == minute and token.requests >= settings.API_REQUESTS_PER_MINUTE:
        return False
    requests = Case(When(minute=minute, then=F("requests") + 1), default=Value(1))
    Token.objects.filter(pk=token.pk).update(minute=minute, requests=requests)
    return True
