"""What every page has in common."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render, resolve_url
from django.utils.cache import patch_cache_control
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from analytics.errors import InputError
from portal.accounts.requests import Request


class PageMiddleware:
    def __init__(self, get_response: Callable[[Any], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        response = self.get_response(request)
        if request.htmx and response.get("Location", "").startswith(
            resolve_url(settings.LOGIN_URL)
        ):
            # The session has ended, and the sign-in page must not be swapped into a fragment.
            response = HttpResponseClientRefresh()
        if "Cache-Control" not in response:
            patch_cache_control(response, private=True, no_cache=True)
        return response

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError):
            return None
        if "text/html" not in request.headers.get("Accept", "text/html"):
            return HttpResponse(str(error), "text/plain; charset=utf-8", status=400)
        back = request.headers.get("Referer", "")
        own = url_has_allowed_host_and_scheme(back, {request.get_host()})
        return render(request, "400.html", {"reason": str(error), "back": own and back}, status=400)
