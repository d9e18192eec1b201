"""The pages of a project, a vessel and the fleet."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Max, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe

from analytics.production.accounts import between
from analytics.production.contract import survey_difference
from analytics.results.render import figure_html, lead_html
from analytics.results.result import SIMULATED
from portal.accounts.requests import Request
from portal.dashboards.models import DelayNote, Logbook, Survey
from portal.dashboards.progress import progress_result
from portal.dashboards.standing import Standing, standings
from portal.jobs.models import Job
from portal.projects.access import project_page, reach, visible
from portal.projects.models import Assignment, Project
from portal.sensors.summary import summary_of
from portal.studies.models import Run

LATEST = 8


def project(request: Request, pk: int) -> HttpResponse:
    shown = reach(request.user, Project, pk)
    vessels = standings(visible(request.user, Assignment).filter(project=shown))
    runs = visible(request.user, Run.objects.for_list()).filter(dataset__assignment__project=shown)
    context = _board(vessels, runs, shown.contract_volume)
    return project_page(request, shown, "dashboards/project.html", context)


def vessel(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk)
    (standing,) = standings(Assignment.objects.filter(pk=pk))
    runs = visible(request.user, Run.objects.for_list()).filter(dataset__assignment=assignment)
    surveys = visible(request.user, Survey).filter(assignment=assignment)
    context = _board([standing], runs) | {
        "assignment": assignment,
        "standing": standing,
        "virtual_gauge": summary_of(assignment),
        "datasets": standing.logs,
        "surveys": _compared(surveys, standing.book),
        "notes": visible(request.user, DelayNote).filter(assignment=assignment),
    }
    return project_page(request, assignment.project, "dashboards/vessel.html", context)


def fleet(request: Request) -> HttpResponse:
    vessels = standings(visible(request.user, Assignment))
    by_project = defaultdict(list)
    for standing in vessels:
        by_project[standing.assignment.project].append(standing)
    context = {
        "vessels": vessels,
        "projects": [_project_row(*each) for each in by_project.items()],
        "comparisons": _comparable(visible(request.user, Run.objects.finished().for_list())),
    }
    return render(request, "dashboards/fleet.html", context)


def _board(
    vessels: Sequence[Standing], runs: QuerySet[Run], contract: float | None = None
) -> dict[str, Any]:
    logs = [log for standing in vessels for log in standing.logs]
    running = [
        (run.job, run.get_absolute_url())
        for run in runs.filter(job__in=Job.objects.active())[:LATEST]
    ]
    running += [(log.job, log.get_absolute_url()) for log in logs if log.job and log.job.active]
    context = {
        "vessels": vessels,
        "running": running[:LATEST],
        "runs": runs.exclude(created_by=None)[:LATEST],
    }
    if result := progress_result(vessels, contract):
        cautions = [SIMULATED] if any(standing.book.simulated for standing in vessels) else []
        figures = [figure_html(figure, cautions) for figure in result.figures.values()]
        context |= {"lead": mark_safe(lead_html(result, cautions)), "figures": figures}
    return context


def _compared(surveys: QuerySet[Survey], book: Logbook) -> list[dict[str, Any]]:
    table, rows = book.table("hours"), []
    for survey in surveys:
        total = between(table, *survey.clock_times)
        hours = book.hours_between(*survey.clock_times)
        metered, metered_hours = total["volume_m3"], total.fillna(0)["metered_h"]
        rows.append(
            {
                "survey": survey,
                "metered": metered,
                "coverage": 100 * metered_hours / hours if hours else 0,
                "difference": survey_difference(survey.volume, metered, metered_hours, hours),
            }
        )
    return rows


def _project_row(shown: Project, vessels: Sequence[Standing]) -> dict[str, Any]:
    volumes = [v.figures["volume"] for v in vessels if v.figures.get("volume", -1) >= 0]
    volume = sum(volumes) if volumes else None
    share = 100 * volume / shown.contract_volume if volume and shown.contract_volume else None
    return {
        "project": shown,
        "vessels": len(vessels),
        "volume": volume,
        "share": share,
        "simulated": any(standing.book.simulated for standing in vessels),
    }


def _comparable(runs: QuerySet[Run]) -> list[list[Run]]:
    """Each vessel's newest run, in groups of one study, target, unit and protocol."""
    scored = runs.exclude(mae=None)
    alike = ("dataset__assignment", "kind", "target", "unit", "protocol")
    newest = scored.order_by().values(*alike).annotate(newest=Max("pk")).values("newest")
    groups = defaultdict(list)
    for run in (
        scored.filter(pk__in=newest).select_related("dataset__assignment__project").order_by("mae")
    ):
        groups[run.title, run.target_role or run.target, run.unit, run.protocol].append(run)
    return [groups[key] for key in sorted(groups) if len(groups[key]) > 1]
