"""The project's tab for its API tokens."""

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.accounts.models import User
from portal.accounts.requests import Request
from portal.api import tokens
from portal.api.models import Token
from portal.links import public_link
from portal.projects.access import project_page, reach, role_in, visible
from portal.projects.models import Project, Role

MOST_SHOWN = 200


class TokenForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Token
        fields = ["name", "read_only"]
        help_texts = {
            "name": "Such as: the bridge computer of the Heron.",
            "read_only": "It can then neither upload, run studies nor post live rows.",
        }

    def __init__(self, role: Role, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"read_only": role == Role.VIEWER})
        self.fields["read_only"].disabled = role == Role.VIEWER


@never_cache
def listing(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk)
    role, secret = role_in(request.user, project), ""
    form = TokenForm(role, request.POST or None)
    if form.is_valid():
        secret, form = tokens.issue(project, request.user, **form.cleaned_data), TokenForm(role)
    context = {
        "form": form,
        "secret": secret,
        "tokens": _managed(request.user)
        .filter(project=project)
        .select_related("user")[:MOST_SHOWN],
        "address": public_link(request, reverse("api:get_project")),
        "limit": settings.API_REQUESTS_PER_MINUTE,
    }
    return project_page(request, project, "api/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(_managed(request.user), pk=pk)
    tokens.revoke(token, request.user)
    return redirect("tokens:list", token.project_id)


def _managed(user: User) -> QuerySet[Token]:
    """A member's own tokens, and all those of a project that they own."""
    return visible(user, Token).filter(user=user) | visible(user, Token, Role.OWNER)
