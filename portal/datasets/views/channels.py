from collections.abc import Mapping

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from analytics.errors import InputError
from analytics.logs.channels.roles import ROLES
from analytics.logs.channels.units import unit_choices
from portal.accounts.requests import Request
from portal.datasets.forms import AUTOMATIC, ChannelForm
from portal.datasets.logs import correct_channels
from portal.datasets.models import ChannelCorrections, Dataset
from portal.datasets.views.pages import log_page
from portal.projects.access import reach
from portal.projects.models import Role


def listing(request: Request, pk: int) -> HttpResponse:
    if request.method == "POST":
        return _correct(request, reach(request.user, Dataset, pk, Role.EDITOR))
    return _page(request, reach(request.user, Dataset, pk), {})


def fields(request: Request, pk: int) -> HttpResponse:
    """One channel's fields. A wide log would be slow to show with the fields of all of them."""
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    logged = {each.channel.name: each.channel for each in dataset.require_current().survey.logged}
    header = request.GET.get("header", "")
    if header not in logged:
        raise Http404
    initial = {"header": header, "role": logged[header].role or AUTOMATIC}
    initial |= ChannelCorrections.of(dataset.assignment).get(header, {})
    form = ChannelForm(prefix=str(list(logged).index(header)), initial=initial)
    return render(request, "datasets/_channel_fields.html", {"form": form})


def _correct(request: Request, dataset: Dataset) -> HttpResponse:
    version = dataset.require_current()
    forms = {
        header: ChannelForm(request.POST, prefix=field.removesuffix("-header"))
        for field in request.POST
        if field.endswith("-header")
        and (header := str(request.POST[field])) in version.survey.channels
    }
    if all(form.is_valid() for form in forms.values()):
        try:
            changes = {header: form.correction for header, form in forms.items()}
            correct_channels(version, changes, request.user)
        except InputError as error:
            messages.error(request, str(error))
        else:
            return redirect("datasets:channels", dataset.pk)
    return _page(request, dataset, forms)


def _page(request: Request, dataset: Dataset, forms: Mapping[str, ChannelForm]) -> HttpResponse:
    survey = dataset.require_current().survey
    corrected = ChannelCorrections.of(dataset.assignment)
    rows = [
        {
            "about": each,
            "channel": each.channel,
            "role": ROLES.get(each.channel.role or ""),
            "corrected": each.channel.name in corrected,
            "form": forms.get(each.channel.name),
        }
        for each in sorted(
            survey.by_interest, key=lambda c: (c.channel.name not in forms, not c.question)
        )
    ]
    every = survey.channels.values()
    context = {
        "survey": survey,
        "rows": rows,
        "recognised": sum(bool(each.channel.role) for each in survey.logged),
        "computed": len(every) - len(survey.logged),
        "from_gauge": sum(bool(each.from_gauge) for each in every),
        "questions": sum(bool(each.question) for each in every),
        "units": dict.fromkeys(unit for role in ROLES for unit in unit_choices(role)),
    }
    return log_page(request, dataset, "channels", context)
