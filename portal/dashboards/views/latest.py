"""The latest errors and metrics, which a dashboard fetches once it is shown."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from analytics.results.render import figure_html, table_html
from analytics.results.tables import table_of
from portal.accounts.requests import Request
from portal.projects.access import reach, visible
from portal.projects.models import Assignment, Project
from portal.studies.models import Run


@dataclass(frozen=True)
class Panel:
    """A figure or a table from the newest run of one of these kinds."""

    kinds: tuple[str, ...]
    figure: str = ""
    table: str = ""


PANELS = (
    Panel(("sensor",), figure="held_out"),
    Panel(("pca-lstm", "comparative"), figure="errors"),
    Panel(("comparative",), table="metrics"),
    Panel(("ablation",), table="metrics"),
    Panel(("data-efficiency",), figure="sizes"),
)


def of_project(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk)
    return _panels(request, visible(request.user, Run).filter(dataset__assignment__project=project))


def of_vessel(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk)
    return _panels(request, visible(request.user, Run).filter(dataset__assignment=assignment))


def _panels(request: Request, runs: QuerySet[Run]) -> HttpResponse:
    finished = runs.exclude(files={}).select_related("dataset__assignment__vessel")
    shown = []
    for panel in PANELS:
        if run := finished.filter(kind__in=panel.kinds).first():
            result = run.result()
            if panel.table in result.tables:
                shown.append((run, table_html(table_of(result, panel.table))))
            elif panel.figure in result.figures:
                shown.append((run, figure_html(result.figures[panel.figure], result.cautions)))
    return render(request, "dashboards/_models.html", {"panels": shown})
