import json
import shlex
from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.results.render import figure_html, plotly_json
from analytics.results.result import SIMULATED
from analytics.results.words import decimals, number
from portal.accounts.requests import Request
from portal.datasets.models import Dataset
from portal.files import download
from portal.links import public_link
from portal.projects.access import project_page, reach
from portal.projects.models import Assignment, Role
from portal.sensors import training, versions
from portal.sensors.figures import error_figure, live_figures
from portal.sensors.models import SensorVersion
from portal.sensors.scoring import current_scores, scoring_job
from portal.sensors.summary import summary_of
from portal.sensors.watch import Watch, watch
from portal.studies.models import Run


def detail(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk)
    summary = summary_of(assignment)
    context: dict[str, Any] = {
        "assignment": assignment,
        "virtual_gauge": summary,
        "versions": assignment.sensors.select_related("run__dataset", "created_by"),
    }
    if active := summary.active:
        scores = current_scores(assignment)
        figure = error_figure(scores, active)
        simulated = active.simulated or any(score.dataset.simulated for score in scores)
        context |= {
            "scores": [score for score in scores if score.sensor == active],
            "scoring": scoring_job(active),
            "figure": figure and figure_html(figure, [SIMULATED] * simulated),
            "inputs": active.load().inputs,
        }
    return project_page(request, assignment.project, "sensors/detail.html", context)


@require_POST
def train(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk, Role.EDITOR)
    training.train(assignment, request.user)
    return redirect("sensors:detail", pk)


@require_POST
def adopt(request: Request, pk: int) -> HttpResponse:
    run = reach(request.user, Run, pk, Role.EDITOR)
    return _activate(request, versions.add_from_run(run, request.user))


@require_POST
def upload(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk, Role.EDITOR)
    try:
        if not (sent := request.FILES.getlist("file")):
            raise InputError("Choose a model.zip to upload.")
        version = versions.add_from_upload(assignment, sent[0], request.user)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"The file passed its checks. It is version {version.number}.")
    return redirect("sensors:detail", pk)


@require_POST
def activate(request: Request, pk: int) -> HttpResponse:
    return _activate(request, reach(request.user, SensorVersion, pk, Role.EDITOR))


@require_POST
def roll_back(request: Request, pk: int) -> HttpResponse:
    version = versions.roll_back(reach(request.user, Assignment, pk, Role.EDITOR), request.user)
    messages.success(request, f"Version {version.number} is active again.")
    return redirect(version)


@require_POST
def deactivate(request: Request, pk: int) -> HttpResponse:
    versions.deactivate(reach(request.user, Assignment, pk, Role.EDITOR), request.user)
    return redirect("sensors:detail", pk)


def file(request: Request, pk: int, name: str) -> FileResponse:
    version = reach(request.user, SensorVersion, pk)
    if name == "model.zip":
        content = version.read()
    elif name == "sensor.onnx":
        from analytics.sensor.export import to_onnx

        content = to_onnx(version.load())
    else:
        raise Http404
    return download(content, f"{version.assignment} v{version.number} {name}")


def filled(request: Request, pk: int) -> FileResponse:
    dataset = reach(request.user, Dataset, pk)
    for score in current_scores(dataset.assignment):
        if score.dataset == dataset and score.sensor.active and score.filled_file:
            name = f"{dataset} filled by sensor v{score.sensor.number}.csv"
            return download(default_storage.open(score.filled_file), name)
    raise Http404("No active sensor has been scored on this log as it now stands.")


def live(request: Request, pk: int, template: str) -> HttpResponse:
    """The page, or the part of it that is refreshed."""
    assignment = reach(request.user, Assignment, pk)
    seen, active = watch(assignment), SensorVersion.objects.active_on(assignment)
    context: dict[str, Any] = {"assignment": assignment, "watch": seen, "active": active}
    if seen:
        figures = live_figures(seen)
        context["charts"] = {name: plotly_json(each.chart) for name, each in figures.items()}
        context["now"] = _readings(seen)
    if active:
        context["command"] = _curl_command(request, active)
    return project_page(request, assignment.project, template, context)


def _activate(request: Request, version: SensorVersion) -> HttpResponse:
    try:
        versions.activate(version, request.user)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"Version {version.number} is active.")
    return redirect(version)


def _readings(seen: Watch) -> dict[str, str]:
    """With decimals that stay put from one refresh to the next."""
    columns = {name: getattr(seen.estimates, name) for name in ("estimate", "lower", "upper")}
    columns["gauge"], places = seen.gauge, decimals([float(seen.estimates.upper.max())])
    shown = {name: number(column[-1], places) for name, column in columns.items()}
    return shown | {"velocity": number(seen.velocity[-1], 2)}


def _curl_command(request: Request, version: SensorVersion) -> str:
    sensor = version.load()
    headers = [
        header
        for channel in (sensor.target, *sensor.inputs)
        for header in channel.computed_from or [channel.name]
    ]
    time = f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}"
    body = json.dumps({"rows": [{"time": time} | dict.fromkeys(headers)]}, ensure_ascii=False)
    address = public_link(request, reverse("api:post_rows", args=[version.assignment_id]))
    return (
        f"curl {address} \\\n"
        '  -H "Authorization: Bearer $TOKEN" -H "Content-Type: application/json" \\\n'
        f"  -d {shlex.quote(body)}"
    )
