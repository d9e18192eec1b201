"""The request that a view gets once the middleware has let it through."""

from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from portal.accounts.models import User


class Request(HttpRequest):
    user: User
    htmx: HtmxDetails
