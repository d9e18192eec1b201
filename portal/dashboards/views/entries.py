"""What the engineer enters: surveys, notes on delays, and the days to report on."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from portal.accounts.requests import Request
from portal.dashboards.entries import add_entry, remove_entry
from portal.dashboards.forms import DelayNoteForm, PeriodForm, SurveyForm
from portal.dashboards.logbooks import logbooks_of
from portal.dashboards.models import DelayNote, Survey
from portal.dashboards.period_report import Days, period_parts
from portal.projects.access import project_page, reach, visible
from portal.projects.models import Assignment, Project, Role
from portal.reports.drafting import create_report


def enter(request: Request, pk: int, form_class: type[SurveyForm | DelayNoteForm]) -> HttpResponse:
    assignment, model = reach(request.user, Assignment, pk, Role.EDITOR), form_class.Meta.model
    form = form_class(request.POST or None, instance=model(assignment=assignment))
    if form.is_valid():
        add_entry(form.instance, request.user)
        return redirect(assignment)
    page = {"heading": form.heading, "intro": form.intro, "back": assignment.get_absolute_url()}
    return project_page(request, assignment.project, "form_page.html", {"form": form, **page})


@require_POST
def delete(request: Request, pk: int, model: type[Survey | DelayNote]) -> HttpResponse:
    entry = reach(request.user, model, pk, Role.EDITOR)
    remove_entry(entry, request.user)
    return redirect(entry.assignment)


def day_report(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.EDITOR)
    vessels = visible(request.user, Assignment).filter(project=project).select_related("vessel")
    books = logbooks_of(list(vessels.order_by("vessel__name")))
    last = max((book.last_hour[:10] for book in books), default="")
    form = PeriodForm(request.POST or None, initial={"day": request.GET.get("day", last)})
    if form.is_valid():
        try:
            days = Days.of(**form.cleaned_data)
            parts = period_parts(books, days)
            report = create_report(project, f"Production {days}", request.user, parts)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("reports:draft", report.pk)
    page = {
        "heading": "Report production",
        "intro": "Measured, corrected and estimated volume, hours, delays and gauge faults, "
        "for each vessel that worked.",
        "submit": "Make the draft",
        "back": project.get_absolute_url(),
    }
    return project_page(request, project, "form_page.html", {"form": form, **page})
