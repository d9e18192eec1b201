"""A project's runs: listed, sorted and compared."""

import re

from django.core.paginator import Paginator
from django.db.models import F, QuerySet
from django.http import FileResponse, Http404, HttpResponse
from django.urls import reverse
from django.utils.safestring import mark_safe

from analytics.errors import InputError
from analytics.results.render import result_html
from analytics.studies.registry import STUDIES
from portal.accounts.requests import Request
from portal.projects.access import project_page, reach, visible
from portal.projects.models import Assignment, Project
from portal.studies.comparison import compare
from portal.studies.models import Run, RunQuerySet
from portal.studies.views.results import table_download

PAGE_ROWS = 50
MOST_COMPARED = 8
# A column's name in the address -> its heading and the field that it sorts by.
COLUMNS = {
    "study": ("Run", "title"),
    "log": ("Log", "dataset__name"),
    "target": ("Target", "target"),
    "model": ("Model", "main_model"),
    "mae": ("MAE", "mae"),
    "rmse": ("RMSE", "rmse"),
    "r2": ("R²", "r2"),
    "started": ("Started", "pk"),
}


def _runs_of(request: Request, project: Project, runs: RunQuerySet) -> QuerySet[Run]:
    return visible(request.user, runs).filter(dataset__assignment__project=project)


def runs(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk)
    every = Run.objects.for_list()
    found = _runs_of(
        request, project, every if "replaced" in request.GET else every.without_replaced()
    )
    kinds = found.order_by("title").values_list("kind", "title").distinct()
    vessels = visible(request.user, Assignment).filter(project=project).select_related("vessel")
    if (kind := request.GET.get("kind")) in STUDIES:
        found = found.filter(kind=kind)
    if vessel := next((v for v in vessels if str(v.pk) == request.GET.get("vessel")), None):
        found = found.filter(dataset__assignment=vessel)

    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in COLUMNS else "-started"
    field = F(COLUMNS[sort.removeprefix("-")][1])
    order = field.desc(nulls_last=True) if sort.startswith("-") else field.asc(nulls_last=True)
    page = Paginator(found.order_by(order, "-pk"), PAGE_ROWS)
    context = {
        "runs": page.get_page(request.GET.get("page")),
        "columns": [_column(name, sort) for name in COLUMNS],
        "kinds": kinds,
        "vessels": vessels,
        "vessel": vessel,
    }
    return project_page(request, project, "studies/list.html", context)


def side_by_side(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk)
    chosen = _chosen(request, project)
    unfinished = [run for run in chosen if not run.job.done]
    context: dict[str, object] = {"runs": chosen, "unfinished": unfinished}
    if not unfinished:
        query = {"run": [run.pk for run in chosen]}

        def address(name: str, extension: str) -> str:
            return reverse("studies:compared_table", args=[pk, name, extension], query=query)

        context["result"] = mark_safe(result_html(compare(chosen), address))
    return project_page(request, project, "studies/compare.html", context)


def table(request: Request, pk: int, name: str, extension: str) -> FileResponse:
    chosen = _chosen(request, reach(request.user, Project, pk))
    if not all(run.job.done for run in chosen):
        raise Http404
    return table_download(compare(chosen), name, extension, "comparison")


def _chosen(request: Request, project: Project) -> list[Run]:
    asked = set(request.GET.getlist("run"))
    if not 2 <= len(asked) <= MOST_COMPARED or not all(
        re.fullmatch(r"\d{1,15}", pk) for pk in asked
    ):
        raise InputError(f"Tick from 2 to {MOST_COMPARED} runs to compare them.")
    chosen = list(_runs_of(request, project, Run.objects.for_list().filter(pk__in=asked)))[::-1]
    if len(chosen) < len(asked):
        raise Http404
    return chosen


def _column(name: str, sort: str) -> dict[str, str | bool]:
    return {
        "heading": COLUMNS[name][0],
        "numeric": name in ("mae", "rmse", "r2"),
        "direction": {name: "ascending", f"-{name}": "descending"}.get(sort, ""),
        "sort": f"-{name}" if sort == name else name,
    }
