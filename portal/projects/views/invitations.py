"""An owner's link that lets one colleague into a project, with or without an account."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from portal.accounts.forms import NewAccountForm
from portal.accounts.models import User
from portal.accounts.requests import Request
from portal.accounts.views import message_page, sign_in_as
from portal.links import public_link
from portal.projects.access import reach
from portal.projects.activity import record
from portal.projects.forms import InvitationForm
from portal.projects.models import Invitation, Project, Role
from portal.projects.views.members import members_page
from portal.tokens import hashed, new_token

LIFETIME = timedelta(days=7)


@require_POST
def invite(request: Request, pk: int) -> HttpResponse:
    """The link is shown this once, since only its hash is kept."""
    project = reach(request.user, Project, pk, Role.OWNER)
    form = InvitationForm(request.POST)
    if not form.is_valid():
        return members_page(request, project, invitation_form=form)
    token = new_token()
    invitation = project.invitations.create(
        **form.cleaned_data,
        token_hash=hashed(token),
        invited_by=request.user,
        expires_at=timezone.now() + LIFETIME,
    )
    record(project, request.user, "invited", invitation)
    link = public_link(request, reverse("projects:join", args=[token]))
    return members_page(request, project, link=link, invited=invitation.recipient)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    invitation = reach(request.user, Invitation, pk, Role.OWNER)
    invitation.delete()
    record(invitation.project, request.user, "revoked the invitation of", invitation)
    return redirect("projects:members", invitation.project_id)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = Invitation.objects.usable().filter(token_hash=hashed(token)).first()
    if invitation is None:
        return _void(request)
    project, user = invitation.project, request.user if isinstance(request.user, User) else None
    if user and project.memberships.filter(user=user).exists():
        return redirect(project)

    posted = request.POST if request.method == "POST" else None
    form = NewAccountForm(posted)
    if posted is None or not (user or form.is_valid()):
        return render(request, "projects/join.html", {"invitation": invitation, "form": form})
    with transaction.atomic():
        # Of two people who hold the same link, one finds it gone.
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            return _void(request)
        member = user or form.save()
        project.memberships.create(user=member, role=invitation.role)
        record(project, member, "joined on the invitation for", invitation)
    if not user:
        sign_in_as(request, member)
    return redirect(project)


def _void(request: HttpRequest) -> HttpResponse:
    why = "It has been used or revoked, or has expired. Ask for a new one."
    return message_page(request, "This invitation is void", why, 404)
