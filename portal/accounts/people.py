"""The administrator's page of accounts."""

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from portal.accounts.forms import PersonForm
from portal.accounts.links import password_path
from portal.accounts.models import User
from portal.accounts.requests import Request
from portal.links import public_link


def require_administrator(request: Request) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied("This page is for the portal's administrators.")


def people(request: Request) -> HttpResponse:
    require_administrator(request)
    form = PersonForm(request.POST or None)
    if not form.is_valid():
        return _page(request, form)
    form.instance.set_unusable_password()
    return _page(request, PersonForm(), link_for=form.save())


@require_POST
def password_link(request: Request, pk: int) -> HttpResponse:
    return _page(request, PersonForm(), link_for=_someone_else(request, pk))


@require_POST
def toggle(request: Request, pk: int) -> HttpResponse:
    """Close an account, which signs it out everywhere, or reopen it."""
    person = _someone_else(request, pk)
    person.is_active = not person.is_active
    person.save(update_fields=["is_active"])
    return redirect("accounts:people")


def _someone_else(request: Request, pk: int) -> User:
    require_administrator(request)
    return get_object_or_404(User.objects.exclude(pk=request.user.pk), pk=pk)


def _page(request: Request, form: PersonForm, link_for: User | None = None) -> HttpResponse:
    context = {
        "people": User.objects.order_by("username"),
        "form": form,
        "person": link_for,
        "link": link_for and public_link(request, password_path(link_for)),
    }
    return render(request, "accounts/people.html", context)
