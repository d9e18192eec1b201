from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import FETCH_PEERS
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from portal.accounts.requests import Request
from portal.projects.access import in_trash, project_of, visible
from portal.projects.activity import record
from portal.projects.models import Deletable, Project, Role
from portal.projects.signals import announce_facts
from portal.trash import contents

PAGE_ROWS = 50


def listing(request: Request) -> HttpResponse:
    things = [
        thing
        for model in contents.deletable_models().values()
        for thing in in_trash(request.user, model, model.keeper).fetch_mode(FETCH_PEERS)
    ]
    things.sort(key=lambda thing: str(thing.deleted_at), reverse=True)
    page = Paginator(things, PAGE_ROWS).get_page(request.GET.get("page"))
    owned = set(visible(request.user, Project, Role.OWNER))
    rows = [_row(thing, owned) for thing in page]
    return render(request, "trash/list.html", {"page": page, "rows": rows})


@require_POST
def restore(request: Request, label: str, pk: int) -> HttpResponse:
    thing = _deleted(request, label, pk, Role.EDITOR)
    contents.restore(thing, request.user)
    # Facts may have changed while it was away, or it may be one, as a survey is.
    announce_facts(project_of(thing).assignments.filter(deleted_at=None), request.user)
    messages.success(request, f"{thing} is restored.")
    return redirect("trash:list")


@require_POST
def destroy(request: Request, label: str, pk: int) -> HttpResponse:
    thing = _deleted(request, label, pk, Role.OWNER)
    name = str(thing)
    record(
        project_of(thing), request.user, f"removed for good the {thing._meta.verbose_name}", name
    )
    contents.destroy(thing)
    messages.success(request, f"{name} is removed for good.")
    return redirect("trash:list")


def _deleted(request: Request, label: str, pk: int, role: Role) -> Deletable:
    model = contents.deletable_models().get(label)
    if model is None:
        raise Http404
    return get_object_or_404(in_trash(request.user, model, max(role, model.keeper)), pk=pk)


def _row(thing: Any, owned: set[Project]) -> dict[str, Any]:
    project = project_of(thing)
    return {
        "thing": thing,
        "kind": thing._meta.verbose_name,
        "label": thing._meta.label_lower,
        "project": project,
        "until": thing.deleted_at + contents.KEPT,
        "owned": thing is project or project in owned,
    }
