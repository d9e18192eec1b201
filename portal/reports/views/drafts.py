"""A project's reports, and the editing of a draft."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from analytics.results.document import TextPart
from analytics.results.render import part_html
from portal.accounts.requests import Request
from portal.projects.access import project_page, reach, role_in, visible
from portal.projects.activity import discard
from portal.projects.models import Project, Role
from portal.reports import drafting
from portal.reports.forms import CopyForm, TextForm, TitleForm
from portal.reports.models import Item, Report
from portal.studies.models import Run

PAGE_ROWS = 50
RUNS_OFFERED = 30


def listing(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk)
    reports = visible(request.user, Report).filter(project=project).order_by("-pk")
    reports = reports.annotate(
        latest=Max("versions__number"), published=Max("versions__published_at")
    )
    if role_in(request.user, project) < Role.EDITOR:
        reports = reports.filter(versions__isnull=False)
    context = {
        "reports": Paginator(reports, PAGE_ROWS).get_page(request.GET.get("page")),
        "models": _finished_runs(request, project).exclude(mae=None)[:RUNS_OFFERED],
    }
    return project_page(request, project, "reports/list.html", context)


def new(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.EDITOR)
    form = TitleForm(request.POST or None)
    if form.is_valid():
        report = drafting.create_report(project, form.cleaned_data["title"], request.user)
        return redirect("reports:draft", report.pk)
    context = {"form": form, "heading": "New report", "submit": "Begin"}
    return project_page(request, project, "form_page.html", context)


def detail(request: Request, pk: int) -> HttpResponse:
    report = reach(request.user, Report, pk)
    if newest := report.versions.defer("content").first():
        return redirect(newest)
    return redirect("reports:draft", pk)


def draft(request: Request, pk: int) -> HttpResponse:
    report = reach(request.user, Report, pk, Role.EDITOR)
    form = TextForm(request.POST or None)
    if form.is_valid():
        drafting.add_parts(report, [TextPart(**form.cleaned_data)])
        return redirect(reverse("reports:draft", args=[pk], fragment="add"))
    parts = {item: item.part for item in report.items.all()}
    context = {
        "report": report,
        "items": [(item, part.kind, part_html(part)) for item, part in parts.items()],
        "form": form,
        "runs": _finished_runs(request, report.project)[:RUNS_OFFERED],
        "newest": report.versions.defer("content").first(),
    }
    return project_page(request, report.project, "reports/draft.html", context)


def rename(request: Request, pk: int) -> HttpResponse:
    report = reach(request.user, Report, pk, Role.EDITOR)
    back = reverse("reports:draft", args=[pk])
    form = TitleForm(request.POST or None, instance=report)
    if form.is_valid():
        form.save()
        return redirect(back)
    context = {"form": form, "heading": "Rename the report", "back": back}
    return project_page(request, report.project, "form_page.html", context)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    report = reach(request.user, Report, pk, Role.EDITOR)
    discard(report, report.project, request.user)
    messages.success(request, f"{report} is deleted, and its links no longer work.")
    return redirect("reports:list", report.project_id)


def copy_from_run(request: Request, pk: int) -> HttpResponse:
    run = reach(request.user, Run, pk, Role.EDITOR)
    result = run.result()
    reports = visible(request.user, Report).filter(project=run.project)
    initial = {"report": request.GET.get("report"), "Findings": ["finding:0"]}
    form = CopyForm(result, reports, request.POST or None, initial=initial)
    if form.is_valid():
        parts = drafting.parts_of_run(run, result, form.chosen)
        if report := form.cleaned_data["report"]:
            drafting.add_parts(report, parts)
        else:
            title = f"{run.title}: {run.dataset.vessel}"
            report = drafting.create_report(run.project, title, request.user, parts)
        return redirect("reports:draft", report.pk)
    context = {
        "form": form,
        "heading": f"Add from {run}",
        "intro": "Only what you tick is copied into the report.",
        "submit": "Add to the report",
        "back": run.get_absolute_url(),
    }
    return project_page(request, run.project, "reports/copy.html", context)


@require_POST
def validation(request: Request, pk: int) -> HttpResponse:
    run = reach(request.user, Run, pk, Role.EDITOR)
    title = f"Model validation: {run.target}, {run.dataset.vessel}"
    parts = drafting.validation_parts(run)
    return redirect(
        "reports:draft", drafting.create_report(run.project, title, request.user, parts).pk
    )


def edit_text(request: Request, pk: int) -> HttpResponse:
    item = reach(request.user, Item, pk, Role.EDITOR)
    if not isinstance(item.part, TextPart):
        raise Http404
    form = TextForm(request.POST or None, initial=item.part.model_dump())
    if form.is_valid():
        item.content = TextPart(**form.cleaned_data).model_dump_json()
        item.save(update_fields=["content"])
        return redirect(_place_of(item))
    context = {"form": form, "heading": "Edit the text", "back": _place_of(item)}
    return project_page(request, item.report.project, "form_page.html", context)


@require_POST
def move(request: Request, pk: int, places: int) -> HttpResponse:
    item = reach(request.user, Item, pk, Role.EDITOR)
    drafting.move(item, places)
    return redirect(_place_of(item))


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    item = reach(request.user, Item, pk, Role.EDITOR)
    item.delete()
    return redirect("reports:draft", item.report_id)


@require_POST
def publish(request: Request, pk: int) -> HttpResponse:
    version = drafting.publish(reach(request.user, Report, pk, Role.EDITOR), request.user)
    messages.success(request, f"Version {version.number} is published to the project's members.")
    return redirect(version)


def _place_of(item: Item) -> str:
    return reverse("reports:draft", args=[item.report_id], fragment=f"part-{item.pk}")


def _finished_runs(request: Request, project: Project) -> QuerySet[Run]:
    runs = visible(request.user, Run.objects.finished().for_list().without_replaced())
    return runs.filter(dataset__assignment__project=project)
