"""What the engineer enters: surveys, notes on delays, and the day to report on."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.studies.production_report.options import MOST_ENTRIES
from portal.accounts.requests import Request
from portal.dashboards.automatic import study_vessel
from portal.dashboards.day_report import day_parts
from portal.dashboards.forms import DayForm, DelayNoteForm, SurveyForm
from portal.dashboards.logbooks import logbooks_of
from portal.dashboards.models import DelayNote, Survey
from portal.projects.access import project_page, reach, visible
from portal.projects.activity import discard, record
from portal.projects.models import Assignment, Project, Role
from portal.reports.drafting import create_report


def enter(request: Request, pk: int, form_class: type[SurveyForm | DelayNoteForm]) -> HttpResponse:
    assignment, model = reach(request.user, Assignment, pk, Role.EDITOR), form_class.Meta.model
    form = form_class(request.POST or None, instance=model(assignment=assignment))
    if form.is_valid():
        if model.objects.filter(assignment=assignment).count() >= MOST_ENTRIES:
            raise InputError(f"A vessel holds at most {MOST_ENTRIES:,} of these on one project.")
        record(
            assignment.project, request.user, f"entered the {model._meta.verbose_name}", form.save()
        )
        study_vessel(assignment)
        return redirect(assignment)
    page = {"heading": form.heading, "intro": form.intro, "back": assignment.get_absolute_url()}
    return project_page(request, assignment.project, "form_page.html", {"form": form, **page})


@require_POST
def delete(request: Request, pk: int, model: type[Survey | DelayNote]) -> HttpResponse:
    entry = reach(request.user, model, pk, Role.EDITOR)
    discard(entry, entry.assignment.project, request.user)
    study_vessel(entry.assignment)
    return redirect(entry.assignment)


def day_report(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.EDITOR)
    vessels = visible(request.user, Assignment).filter(project=project).select_related("vessel")
    books = logbooks_of(list(vessels.order_by("vessel__name")))
    last = max((book.last_hour[:10] for book in books), default="")
    form = DayForm(request.POST or None, initial={"day": last})
    if form.is_valid():
        day = form.cleaned_data["day"]
        try:
            report = create_report(
                project, f"Production on {day}", request.user, day_parts(books, day)
            )
        except InputError as error:
            form.add_error("day", str(error))
        else:
            return redirect("reports:draft", report.pk)
    page = {
        "heading": "Report a day's production",
        "intro": "Volumes, shifts, hours, delays and gauge faults, for each vessel that worked.",
        "submit": "Make the draft",
        "back": project.get_absolute_url(),
    }
    return project_page(request, project, "form_page.html", {"form": form, **page})
