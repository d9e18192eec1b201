from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from analytics.logs.reading.options import size_text
from analytics.results import words
from portal.accounts.requests import Request
from portal.datasets.forms import NameForm
from portal.datasets.logs import refresh, relabel
from portal.datasets.models import Dataset, FileState, LogVersion
from portal.datasets.versions import is_stale
from portal.datasets.views.pages import log_page
from portal.projects.access import project_page, reach, visible
from portal.projects.activity import discard
from portal.projects.models import Role
from portal.studies.models import Run

FILES_PER_PAGE = 25


def detail(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk)
    files = dataset.files.select_related("uploaded_by").defer("report").order_by("-pk")
    page = Paginator(files, FILES_PER_PAGE).get_page(request.GET.get("page"))
    live = files.filter(deleted_at=None)
    runs = visible(request.user, Run.objects.for_list().without_replaced()).filter(dataset=dataset)
    context = {
        "answer": dataset.current and _in_a_sentence(dataset.current),
        "page": page,
        "set_aside": live.filter(state=FileState.SET_ASIDE)[:FILES_PER_PAGE],
        "unfinished": live.filter(state=FileState.RECEIVING)[:FILES_PER_PAGE],
        "stale": not dataset.job and is_stale(dataset),
        "newest": live.filter(state=FileState.READ).first(),
        "runs": runs[:10],
        "file_limit": size_text(settings.MAX_FILE_BYTES),
    }
    return log_page(request, dataset, "detail", context)


def rename(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    form = NameForm(request.POST or None, instance=dataset)
    if form.is_valid():
        relabel(dataset, user=request.user, **form.cleaned_data)
        return redirect(dataset)
    context = {"form": form, "heading": "Edit the log", "back": dataset.get_absolute_url()}
    return project_page(request, dataset.project, "form_page.html", context)


@require_POST
def bring_up_to_date(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    refresh(dataset, request.user)
    return redirect(dataset)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    discard(dataset, dataset.project, request.user)
    return redirect(dataset.assignment)


def _in_a_sentence(version: LogVersion) -> str:
    size = (
        f"{words.counted(version.rows, 'row')} of {words.counted(version.channel_count, 'channel')}"
    )
    if version.clock_kind == "rows":
        return f"{size}, with no clock: the rows are numbered."
    gaps = words.counted(version.gaps, "gap") if version.gaps else "no gap"
    length = words.duration(version.end - version.start)
    return f"{size} over {length}, a row every {words.duration(version.step)}, with {gaps}."
