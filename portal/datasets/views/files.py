from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from portal.accounts.requests import Request
from portal.datasets import logs
from portal.datasets.forms import ReadingForm
from portal.datasets.models import SourceFile
from portal.datasets.views.pages import log_page
from portal.files import download
from portal.projects.access import in_trash, reach
from portal.projects.models import Role


def preview(request: Request, pk: int) -> HttpResponse:
    posted = request.method == "POST"
    source = reach(request.user, SourceFile, pk, Role.EDITOR if posted else Role.VIEWER)
    form = ReadingForm(source, request.POST if posted else None)
    if form.is_valid():
        said = form.cleaned_data
        logs.correct_reading(source, said["options"], request.user, all_files=said["all_files"])
        if source.dataset.exclusions.exists():
            messages.warning(request, "If this moves the log's times, check its excluded periods.")
        return redirect(source)
    context = {"source": source, "readings": source.readings, "form": form}
    return log_page(request, source.dataset, "file", context)


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    source = reach(request.user, SourceFile, pk, Role.EDITOR)
    logs.answer(source, request.POST.get("choice", ""), request.user)
    return redirect(source.dataset)


def original(request: Request, pk: int) -> FileResponse:
    source = reach(request.user, SourceFile, pk)
    if source.original is None:
        raise Http404
    return download(default_storage.open(str(source.original)), source.name)


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    source = reach(request.user, SourceFile, pk, Role.EDITOR)
    logs.remove_file(source, request.user)
    return redirect(source.dataset)


@require_POST
def restore(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(in_trash(request.user, SourceFile), pk=pk)
    logs.restore_file(source, request.user)
    return redirect(source.dataset)
