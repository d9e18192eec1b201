"""A run's page, while it runs and afterwards, and its downloads."""

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST

from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.results import charts
from analytics.results.render import plotly_json, result_html
from analytics.results.result import Result
from analytics.results.tables import table_csv, table_of, workbook
from analytics.studies.files import report_html, tables_xlsx
from portal.accounts.requests import Request
from portal.files import download
from portal.jobs.lifecycle import cancel
from portal.jobs.models import State
from portal.projects.access import project_page, reach
from portal.projects.activity import discard
from portal.projects.models import Role
from portal.studies.models import Run

MADE_ON_DEMAND = {"report.html": report_html, "tables.xlsx": tables_xlsx}
PURPOSES = {
    "report.html": "This page, to read offline",
    "tables.xlsx": "Every table",
    "predictions.csv": "Measured and predicted, row by row",
    "model.zip": "The model, refitted on all rows",
    "result.json": "The result as data",
}


def detail(request: Request, pk: int) -> HttpResponse:
    run = reach(request.user, Run, pk)
    if not run.job.done:
        return project_page(request, run.project, "studies/running.html", {"run": run})
    result = run.result()
    html = result_html(result, lambda name, kind: reverse("studies:table", args=[pk, name, kind]))
    context = {
        "run": run,
        "result": mark_safe(html),
        "downloads": {name: PURPOSES.get(name, "") for name in [*MADE_ON_DEMAND, *run.files]},
        "has_channels": bool(result.inputs) and "inputs" not in run.study.unused,
        "in_use": run.dataset.assignment.sensors.filter(run=run, active=True).exists(),
        "has_protocols": "protocol" not in run.study.unused,
        "faulty_gauge": _check_with_faults(run),
    }
    return project_page(request, run.project, "studies/result.html", context)


def fits(request: Request, pk: int) -> HttpResponse:
    """The fragment that the running page polls: each fit's state, and the newest loss curve."""
    run = reach(request.user, Run, pk)
    parts = run.job.needs.defer("arguments", "curves").order_by("pk")
    learning = run.job.needs.exclude(curves={})
    shown = learning.filter(state=State.RUNNING).order_by("pk").first() or learning.last()
    context: dict[str, object] = {"run": run, "parts": parts, "shown": shown}
    if shown:
        context["chart"] = _loss_chart(shown.curves)
    return project_page(request, run.project, "studies/_fits.html", context)


def file(request: Request, pk: int, name: str) -> FileResponse:
    run = reach(request.user, Run, pk)
    filename = f"{run.kind}-{run.pk}-{name}"
    if name in MADE_ON_DEMAND:
        return download(MADE_ON_DEMAND[name](run.result()), filename)
    return download(default_storage.open(run.stored_name(name)), filename)


def table(request: Request, pk: int, name: str, extension: str) -> FileResponse:
    run = reach(request.user, Run, pk)
    return table_download(run.result(), name, extension, f"{run.kind}-{run.pk}")


def table_download(result: Result, name: str, extension: str, stem: str) -> FileResponse:
    if name not in result.tables or extension not in ("csv", "xlsx"):
        raise Http404
    shown = table_of(result, name)
    content = table_csv(shown) if extension == "csv" else workbook([shown])
    return download(content, f"{stem}-{name}.{extension}")


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    run = reach(request.user, Run, pk, Role.EDITOR)
    cancel(run.job)
    discard(run, run.project, request.user)
    messages.success(request, f"{run} is in the trash, for 30 days.")
    return redirect("studies:list", run.project.pk)


def _check_with_faults(run: Run) -> Run | None:
    """The papers' methods take the gauge at its word, which a reader of their errors must know."""
    if "protocol" in run.study.unused or run.target_role not in GAUGE_ROLES:
        return None
    automatic = Run.objects.finished().filter(created_by=None, deleted_at=None)
    check = automatic.filter(kind="gauge-check", version=run.version).first()
    figures = {each["name"]: each["value"] for each in check.headline} if check else {}
    return check if figures.get("faults") else None


def _loss_chart(curves: dict[str, list[tuple[int, float]]]) -> dict[str, object]:
    steps = sorted({step for points in curves.values() for step, _ in points})
    by_step = {name: dict(points) for name, points in curves.items()}
    series = {
        name: [losses.get(step, float("nan")) for step in steps] for name, losses in by_step.items()
    }
    positive = all(loss > 0 for losses in by_step.values() for loss in losses.values())
    return plotly_json(charts.lines(steps, series, "Epoch", "Loss", log_y=positive))
