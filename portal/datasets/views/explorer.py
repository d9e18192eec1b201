from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.logs.log import Channel
from analytics.results import words
from analytics.results.render import figure_html, plotly_json
from analytics.results.result import Figure
from portal.accounts.requests import Request
from portal.datasets import logs
from portal.datasets.exploring import MOST_CHANNELS, SAMPLE_ROWS, Window, label
from portal.datasets.forms import ExclusionForm
from portal.datasets.models import Dataset, Exclusion, LogVersion
from portal.datasets.moments import moment_text, parse_moment
from portal.datasets.views.pages import cautions, log_page
from portal.projects.access import reach
from portal.projects.models import Role

FIRST_LOOK = ("mixture_density", "flow_velocity", "vacuum", "heave")


def page(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk)
    version = dataset.require_current()
    chosen = _chosen(request, version) or _first_look(version)
    every = [each.channel for each in version.survey.by_interest]
    context = {
        "channels": sorted(every, key=lambda channel: channel not in chosen),
        "chosen": chosen,
        "most": MOST_CHANNELS,
        "across": request.GET.get("across", chosen[0].name),
        "up": request.GET.get("up", chosen[:2][-1].name),
        "whole": [moment_text(version.clock, time) for time in (version.start, version.end)],
    }
    return log_page(request, dataset, "explorer", context | _exclusions(dataset, ExclusionForm()))


def lines(request: Request, pk: int) -> HttpResponse:
    version = reach(request.user, Dataset, pk).require_current()
    chosen = _chosen(request, version)
    if not chosen:
        raise InputError("Tick a channel to draw it.")
    return JsonResponse(plotly_json(_window(request, version).lines(chosen)))


def statistics(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk)
    version = dataset.require_current()
    window, chosen, marks = _window(request, version), _chosen(request, version), cautions(dataset)
    figures = [
        Figure(title=f"Spread of {channel.name}", chart=window.histogram(channel, panel), half=True)
        for panel, channel in enumerate(chosen)
    ]
    pair = [version.survey.channels.get(request.GET.get(axis, "")) for axis in ("across", "up")]
    if pair[0] and pair[1]:
        across, up = pair[0].channel, pair[1].channel
        chart, correlation = window.scatter(across, up)
        note = f"Correlation: {words.number(correlation, 2)}"
        figures.insert(0, Figure(title=f"{up.name} against {across.name}", note=note, chart=chart))
    context = {
        "rows": [(label(channel), window.statistics(channel)) for channel in chosen],
        "count": window.sample[1],
        "sampled": window.sample[1] > SAMPLE_ROWS and SAMPLE_ROWS,
        "figures": [figure_html(figure, marks) for figure in figures],
    }
    return render(request, "datasets/_statistics.html", context)


@require_POST
def exclude(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    clock, form = dataset.require_current().clock, ExclusionForm(request.POST)
    if form.is_valid():
        said = form.cleaned_data
        try:
            start, end = (
                parse_moment(clock, said["start"]),
                parse_moment(clock, said["end"], later=True),
            )
            logs.exclude(dataset, start, end, said["note"], request.user)
            form = ExclusionForm()
        except InputError as error:
            form.add_error(None, str(error))
    return log_page(request, dataset, "_exclusions", _exclusions(dataset, form))


@require_POST
def lift(request: Request, pk: int) -> HttpResponse:
    exclusion = reach(request.user, Exclusion, pk, Role.EDITOR)
    logs.include_again(exclusion, request.user)
    dataset = exclusion.dataset
    return log_page(request, dataset, "_exclusions", _exclusions(dataset, ExclusionForm()))


def _exclusions(dataset: Dataset, form: ExclusionForm) -> dict[str, Any]:
    return {"form": form, "exclusions": dataset.exclusions.select_related("created_by")}


def _chosen(request: Request, version: LogVersion) -> list[Channel]:
    known = version.survey.channels
    names = [name for name in dict.fromkeys(request.GET.getlist("channel")) if name in known]
    return [known[name].channel for name in names[:MOST_CHANNELS]]


def _first_look(version: LogVersion) -> list[Channel]:
    every = sorted(
        version.survey.by_interest,
        key=lambda each: (each.channel.role not in FIRST_LOOK, each.lowest == each.highest),
    )
    return [each.channel for each in every[:3]]


def _window(request: Request, version: LogVersion) -> Window:
    clock, start, end = version.clock, version.start, version.end
    if text := request.GET.get("start"):
        start = parse_moment(clock, text)
    if text := request.GET.get("end"):
        end = parse_moment(clock, text, later=True)
    if start > end:
        raise InputError("The window ends before it starts.")
    return Window(version.open_overview(), clock, start, end, version.periods)
