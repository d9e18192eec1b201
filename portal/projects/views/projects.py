from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from portal.accounts.requests import Request
from portal.jobs.lifecycle import cancel
from portal.jobs.models import Job
from portal.projects.access import project_page, reach, visible
from portal.projects.activity import discard, record
from portal.projects.forms import ProjectForm
from portal.projects.models import Assignment, Project, Role
from portal.projects.signals import announce_facts


def home(request: Request) -> HttpResponse:
    vessels = Count("assignments", filter=Q(assignments__deleted_at=None))
    projects = visible(request.user, Project).annotate(vessels=vessels).order_by("name")
    return render(request, "projects/home.html", {"projects": projects})


def new(request: Request) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            project = form.save()
            project.memberships.create(user=request.user, role=Role.OWNER)
            record(project, request.user, "started the project", project)
        return redirect("projects:new_vessel", project.pk)
    intro = "Only the name is needed now. What you leave empty is taken from the logs."
    page = {"heading": "New project", "intro": intro, "submit": "Create the project", "back": "/"}
    return render(request, "form_page.html", {"form": form, **page})


def edit(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.EDITOR)
    # A second copy, so that a refused name does not show in the page's own frame.
    form = ProjectForm(request.POST or None, instance=reach(request.user, Project, pk))
    if form.is_valid():
        record(project, request.user, "edited the project", form.save())
        if form.facts_changed:
            announce_facts(Assignment.objects.filter(project=project), request.user)
        messages.success(request, "The project is saved.")
        return redirect(project)
    context = {"form": form, "heading": "Settings", "back": project.get_absolute_url()}
    return project_page(request, project, "projects/edit.html", context)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.OWNER)
    for job in Job.objects.whole().active().filter(project=project):
        cancel(job)
    discard(project, project, request.user)
    messages.success(request, f"{project} is in the trash, for 30 days.")
    return redirect("home")
