from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from portal.accounts.requests import Request
from portal.projects.access import project_page, reach
from portal.projects.activity import record
from portal.projects.forms import InvitationForm, MemberForm, RoleForm
from portal.projects.models import Invitation, Membership, Project, Role


def members(request: Request, pk: int) -> HttpResponse:
    adding = request.method == "POST"
    project = reach(request.user, Project, pk, Role.OWNER if adding else Role.VIEWER)
    form = MemberForm(request.POST if adding else None)
    if form.is_valid():
        member, added = project.memberships.get_or_create(
            user=form.cleaned_data["username"], defaults={"role": form.cleaned_data["role"]}
        )
        if added:
            record(project, request.user, "added", member)
            return redirect("projects:members", pk)
        form.add_error("username", "They are already a member.")
    return members_page(request, project, member_form=form)


def members_page(request: Request, project: Project, **shown: object) -> HttpResponse:
    context = {
        "members": project.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": Invitation.objects.usable().filter(project=project).order_by("pk"),
        "roles": Role.choices,
        "member_form": MemberForm(),
        "invitation_form": InvitationForm(),
    }
    return project_page(request, project, "projects/members.html", context | shown)


@require_POST
def change_role(request: Request, pk: int) -> HttpResponse:
    member = reach(request.user, Membership, pk, Role.OWNER)
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise InputError("The role must be viewer, editor or owner.")
    with _keeping_an_owner(member):
        member.role = form.cleaned_data["role"]
        member.save(update_fields=["role"])
        record(member.project, request.user, "set", member)
    return redirect("projects:members", member.project_id)


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    """An owner may remove anyone, and anyone may leave."""
    member = reach(request.user, Membership, pk)
    leaving = member.user == request.user
    if not leaving:
        reach(request.user, Membership, pk, Role.OWNER)
    with _keeping_an_owner(member):
        member.delete()
        record(member.project, request.user, "removed", member.user)
    return redirect("home") if leaving else redirect("projects:members", member.project_id)


@contextmanager
def _keeping_an_owner(changed: Membership) -> Iterator[None]:
    project = changed.project
    owners = project.memberships.filter(role=Role.OWNER, user__is_active=True)
    with transaction.atomic():
        # Locked, so that two owners cannot each leave in the belief that the other stays.
        Project.objects.select_for_update().get(pk=project.pk)
        was_owner = owners.filter(pk=changed.pk).exists()
        yield
        if was_owner and not owners.exists():
            raise InputError("A project needs an owner. Make someone else an owner first.")
