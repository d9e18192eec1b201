import sys

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from portal.jobs.models import Job
from portal.outages import DATABASE_ERRORS, S3_ERRORS, is_disk_full


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        Job.objects.exists()
    except DatabaseError:
        return HttpResponse("The database does not answer.", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")


def server_error(request: HttpRequest) -> HttpResponse:
    """Names an outage. The page is made without the request, whose user is in the database."""
    error = sys.exception()
    if is_disk_full(error):
        status, reason = 507, "The portal's disk is full. Try again when there is room."
    elif isinstance(error, DATABASE_ERRORS + S3_ERRORS):
        status, reason = 503, "The portal's database or file store does not answer. Try again soon."
    else:
        return defaults.server_error(request)
    if "text/html" not in request.headers.get("Accept", ""):
        return HttpResponse(reason, "text/plain; charset=utf-8", status=status)
    page = render_to_string("message_page.html", {"heading": "Not just now", "message": reason})
    return HttpResponse(page, status=status)
