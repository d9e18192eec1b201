"""Every refusal is JSON with a `detail` that says what happened."""

import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import BaseModel

from analytics.errors import InputError
from analytics.logs.reading.options import size_text
from portal.outages import DATABASE_ERRORS, S3_ERRORS, is_disk_full

MOST_PROBLEMS = 10

logger = logging.getLogger(__name__)

View = Callable[..., HttpResponseBase]


class Refusal(BaseModel):
    detail: str


def refusal(status: int, detail: str) -> JsonResponse:
    response = JsonResponse({"detail": detail}, status=status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if status == 429:
        response["Retry-After"] = 60 - timezone.now().second
    return response


def explain(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case InputError():
            return refusal(400, str(error))
        case AuthenticationError():
            return refusal(401, 'Send a token that is in force, as "Authorization: Bearer TOKEN".')
        case HttpError():
            cause = f": {error.__cause__}." if error.__cause__ else ""
            return refusal(error.status_code, f"{error}{cause}")
        case PermissionDenied():
            return refusal(403, str(error))
        case Http404():
            return refusal(404, str(error) or "There is no such thing.")
        case ValidationError():
            return refusal(422, " ".join(map(_problem, error.errors[:MOST_PROBLEMS])))
        case RequestDataTooBig():
            limit = size_text(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            return refusal(413, f"The limit for a JSON body is {limit}. Send less at a time.")
        case MultiPartParserError() | SuspiciousOperation() | UnreadablePostError():
            return refusal(400, "The request's body cannot be read.")
    logger.error("%s %s failed", request.method, request.path, exc_info=error)
    if is_disk_full(error):
        return refusal(503, "The portal's disk is full.")
    if isinstance(error, (*DATABASE_ERRORS, *S3_ERRORS)):
        return refusal(503, "The portal's database or file store does not answer. Try again.")
    return refusal(500, "The portal has a fault, which has been logged.")


def without_session(view: View) -> View:
    """A token opens the API and a cookie does not, so neither sign-in nor CSRF applies."""

    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        refused = refusal(405, f"This address takes {response['Allow']}.")
        refused["Allow"] = response["Allow"]
        return refused

    return login_not_required(csrf_exempt(answer))


def unknown_address(request: HttpRequest) -> HttpResponse:
    return refusal(404, "The API has no such address. /api/docs lists them.")


def _problem(error: dict[str, Any]) -> str:
    # Without the name that the operation's function gives its body.
    place = error["loc"][2:] if error["loc"][0] == "body" else error["loc"][1:]
    return f"{'.'.join(map(str, place))[:200] or 'The body'}: {error['msg']}."
