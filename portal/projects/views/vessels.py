from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from portal.accounts.requests import Request
from portal.projects.access import editable_vessels, project_page, reach, role_in, visible
from portal.projects.activity import discard, record
from portal.projects.forms import VesselForm
from portal.projects.models import Assignment, Project, Role, Vessel
from portal.projects.signals import announce_facts


def new(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.EDITOR)
    form = VesselForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            return _assign(request, project, form.save())
    here = visible(request.user, Assignment).filter(project=project)
    context = {
        "form": form,
        "heading": "Add a vessel",
        "intro": "Only the name is needed now. Limits let a study say what held production back.",
        "submit": "Add the vessel",
        "back": project.get_absolute_url(),
        "known": editable_vessels(request.user).exclude(assignments__in=here).order_by("name"),
    }
    return project_page(request, project, "projects/new_vessel.html", context)


@require_POST
def bring(request: Request, pk: int, vessel: int) -> HttpResponse:
    """A vessel from another project. Its logs, sensors and results stay where they are."""
    project = reach(request.user, Project, pk, Role.EDITOR)
    brought = get_object_or_404(editable_vessels(request.user), pk=vessel)
    binned = project.assignments.filter(vessel=brought, deleted_at__isnull=False)
    if binned.exists() and role_in(request.user, project) < Assignment.keeper:
        raise PermissionDenied("An owner took this vessel off the project, and can restore it.")
    return _assign(request, project, brought)


def edit(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk, Role.EDITOR)
    vessel = editable_vessels(request.user).filter(pk=assignment.vessel_id).first()
    if vessel is None:
        raise PermissionDenied(
            "This vessel also works on another project, whose results depend on its facts. "
            "Only someone who is an editor of both can change them."
        )
    form = VesselForm(request.POST or None, instance=vessel)
    if form.is_valid():
        form.save()
        for each in vessel.assignments.all():
            record(each.project, request.user, "edited the vessel", vessel)
        if form.facts_changed:
            announce_facts(vessel.assignments.all(), request.user)
        messages.success(request, "The vessel is saved.")
        return redirect(assignment)
    context = {"form": form, "heading": f"Edit {assignment}", "back": assignment.get_absolute_url()}
    return project_page(request, assignment.project, "form_page.html", context)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    assignment = reach(request.user, Assignment, pk, Role.OWNER)
    discard(assignment, assignment.project, request.user)
    messages.success(request, f"{assignment} is in the trash, for 30 days.")
    return redirect(assignment.project)


def _assign(request: Request, project: Project, vessel: Vessel) -> HttpResponse:
    assignment, _ = project.assignments.update_or_create(
        vessel=vessel, defaults={"deleted_at": None}
    )
    record(project, request.user, "added the vessel", assignment)
    # If it comes out of the trash, its facts may have changed meanwhile.
    announce_facts([assignment], request.user)
    return redirect(assignment)
