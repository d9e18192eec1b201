"""The one way from a user to an object.

A model names the lookups that lead to its project in `project_path`. To anyone outside that
project the object does not exist, nor does it while anything along the path is deleted.
"""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from portal.accounts.models import User
from portal.accounts.requests import Request
from portal.projects.models import Assignment, Membership, Project, Role, Vessel


def visible[Row: Model](
    user: User, rows: type[Row] | QuerySet[Row], role: Role = Role.VIEWER
) -> QuerySet[Row]:
    """Of a model's rows, or of those already narrowed down, the ones that this user may reach."""
    among = rows if isinstance(rows, QuerySet) else rows._default_manager.all()
    return among.filter(**_lookups(user, among.model, role, deleted=False))


def in_trash[Row: Model](user: User, model: type[Row], role: Role = Role.EDITOR) -> QuerySet[Row]:
    return model._default_manager.filter(**_lookups(user, model, role, deleted=True))


def reach[Row: Model](user: User, model: type[Row], pk: int, role: Role = Role.VIEWER) -> Row:
    """404 for an outsider, and 403 for a member whose role is too low."""
    found = get_object_or_404(visible(user, model).select_related(_path(model) or None), pk=pk)
    if role > Role.VIEWER and not visible(user, model, role).filter(pk=pk).exists():
        raise PermissionDenied(f"This needs the role of {role.label.lower()} in the project.")
    return found


def editable_vessels(user: User) -> QuerySet[Vessel]:
    """A vessel's facts change results wherever it works, so it takes an editor of them all."""
    own = visible(user, Assignment, Role.EDITOR)
    live = Assignment.objects.filter(deleted_at=None, project__deleted_at=None)
    others = live.exclude(pk__in=own)
    return Vessel.objects.filter(assignments__in=own).exclude(assignments__in=others).distinct()


def project_of(row: Model) -> Project:
    return cast(Project, reduce(getattr, filter(None, _path(row).split("__")), row))


def role_in(user: User, project: Project) -> Role:
    return Role(get_object_or_404(Membership, user=user, project=project).role)


def project_page(
    request: Request,
    project: Project,
    template: str,
    context: Mapping[str, Any] | None = None,
    status: int = 200,
) -> HttpResponse:
    """Render a page of a project, which needs to know which buttons to offer."""
    role = role_in(request.user, project)
    shared = {"project": project, "can_edit": role >= Role.EDITOR, "is_owner": role == Role.OWNER}
    return render(request, template, {**shared, **(context or {})}, status=status)


def _lookups(user: User, model: type[Model], role: Role, *, deleted: bool) -> dict[str, Any]:
    projects = Membership.objects.filter(user=user, role__gte=role).values("project")
    lookups: dict[str, Any] = {f"{_path(model) or 'pk'}__in": projects}
    for prefix, step in _steps(model):
        if hasattr(step, "deleted_at"):
            lookups[f"{prefix}deleted_at__isnull"] = not (deleted and step is model)
    return lookups


def _path(model: Any) -> str:
    return str(model.project_path)


def _steps(model: Any) -> Iterator[tuple[str, type[Model]]]:
    """The model and each one on the way to its project, with the prefix of its lookups."""
    prefix = ""
    yield prefix, model
    for name in filter(None, _path(model).split("__")):
        model = model._meta.get_field(name).related_model
        prefix += f"{name}__"
        yield prefix, model
