"""The one way from a token to an object: as its maker, and within its project."""

from typing import Any

from django.conf import settings
from django.db.models import F, Model, QuerySet
from django.http import Http404, HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from portal.accounts.requests import Request
from portal.api.models import Token
from portal.api.tokens import count_request
from portal.projects.access import role_in, visible
from portal.projects.models import Role
from portal.tokens import hashed


class Call(Request):
    """A request that a token has let through. Its `user` is the token's maker."""

    auth: Token


class ProjectToken(HttpBearer):
    """Every change takes an editor, so the rule stands here and no operation can forget it."""

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        live = Token.objects.filter(
            revoked=False,
            user__is_active=True,
            project__deleted_at=None,
            project__memberships__user=F("user"),
        )
        found = live.select_related("user", "project").filter(token_hash=hashed(token)).first()
        if found is None:
            return None
        if not count_request(found):
            limit = settings.API_REQUESTS_PER_MINUTE
            raise HttpError(429, f"A token may make {limit:,} requests a minute. Wait a moment.")
        if request.method != "GET" and not may_write(found):
            why = "This token is read-only" if found.read_only else "Its maker is only a viewer"
            raise HttpError(403, f"{why}, so it cannot change anything.")
        request.user = found.user
        return found


def may_write(token: Token) -> bool:
    return not token.read_only and role_in(token.user, token.project) >= Role.EDITOR


def within[Row: Model](call: Call, rows: type[Row] | QuerySet[Row]) -> QuerySet[Row]:
    found = visible(call.user, rows)
    model: Any = found.model
    return found.filter(**{model.project_path: call.auth.project})


def find[Row: Model](call: Call, model: type[Row], pk: int) -> Row:
    found = within(call, model).filter(pk=pk).first()
    if found is None:
        raise Http404(f"This token's project has no {model._meta.verbose_name} {pk}.")
    return found
