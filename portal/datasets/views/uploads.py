"""What upload.js talks to. A refusal is a 400 with its reason as plain text."""

from django.conf import settings
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.logs.reading.options import size_text
from portal.accounts.requests import Request
from portal.datasets.forms import BeginForm
from portal.datasets.logs import create_log
from portal.datasets.models import Dataset, SourceFile
from portal.datasets.names import log_name, name_after_both
from portal.datasets.uploads import begin_upload, receive_chunk
from portal.projects.access import project_page, reach
from portal.projects.models import Assignment, Role


def new_log(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk, Role.EDITOR)
    if request.method != "POST":
        logs = Dataset.objects.live().for_list().filter(assignment=assignment)
        context = {
            "assignment": assignment,
            "logs": logs,
            "chosen": next((log for log in logs if str(log.pk) == request.GET.get("log")), None),
            "file_limit": size_text(settings.MAX_FILE_BYTES),
        }
        return project_page(request, assignment.project, "datasets/upload.html", context)
    form = _described(request)
    with transaction.atomic():  # a refused file leaves no empty log
        name = form.cleaned_data["log_name"] or log_name(form.cleaned_data["name"]) or "Log"
        dataset = create_log(assignment, name, request.user, form.cleaned_data["simulated"])
        return _begin(request, dataset, form)


@require_POST
def append(request: Request, pk: int) -> HttpResponse:
    return _begin(request, reach(request.user, Dataset, pk, Role.EDITOR), _described(request))


@require_POST
def chunk(request: Request, pk: int) -> HttpResponse:
    source = reach(request.user, SourceFile, pk, Role.EDITOR)
    offset = request.GET.get("offset", "")
    if not (offset.isdecimal() and len(offset) < 20):
        raise InputError("A chunk needs its offset in the file.")
    content = request.read(settings.UPLOAD_CHUNK_BYTES + 1)
    more = request.GET.get("more") == "true"
    return JsonResponse({"received": receive_chunk(source, int(offset), content, more=more)})


def _described(request: Request) -> BeginForm:
    form = BeginForm(request.POST)
    if not form.is_valid():
        raise InputError("An upload needs the file's name and size.")
    return form


def _begin(request: Request, dataset: Dataset, form: BeginForm) -> HttpResponse:
    file = form.cleaned_data
    source = begin_upload(dataset, file["name"], file["size"], request.user, file["key"])
    name_after_both(dataset, source)
    return JsonResponse(
        {
            "received": source.received,
            "chunk_bytes": settings.UPLOAD_CHUNK_BYTES,
            "chunk_url": reverse("datasets:chunk", args=[source.pk]),
            "begin_url": reverse("datasets:append", args=[dataset.pk]),
            "log_url": dataset.get_absolute_url(),
        }
    )
