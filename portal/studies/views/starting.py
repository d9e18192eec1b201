"""The ways to start a run: from a log, and from another run."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.studies.registry import STUDIES, all_studies, get_study
from analytics.studies.study import Study
from portal.accounts.requests import Request
from portal.datasets.models import Dataset
from portal.projects.access import project_page, reach, visible
from portal.projects.models import Role
from portal.studies.attachments import AttachmentsForm
from portal.studies.forms import OptionsForm
from portal.studies.models import Run
from portal.studies.runs import rerun, start_run

# What a run's choice of channels takes with it to another study.
CARRIED = ("ignore", "protocol", "train_fraction", "seed")


def pick(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    version = dataset.require_current()
    papers = [study for study in all_studies() if "protocol" not in study.unused]
    work = [study for study in all_studies() if study not in papers]
    if "heave" in version.roles:
        papers.remove(heave := get_study("heave"))
        work.insert(len(work) if set(version.roles) & set(GAUGE_ROLES) else 0, heave)
    groups = {"For the vessel's work": work, "The methods of the research papers": papers}
    context = {"dataset": dataset, "version": version, "groups": groups}
    return project_page(request, dataset.project, "studies/pick.html", context)


def form(request: Request, pk: int, kind: str) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk, Role.EDITOR)
    if kind not in STUDIES:
        raise Http404
    initial = {"target": request.GET["target"]} if "target" in request.GET else {}
    return _options_page(request, dataset, get_study(kind), initial)


def clone(request: Request, pk: int) -> HttpResponse:
    run = reach(request.user, Run, pk, Role.EDITOR)
    return _options_page(request, run.dataset, run.study, run.options, source=run)


def channels(request: Request, pk: int) -> HttpResponse:
    """Overrule a run's choice of channels, and give the choice to any study."""
    run = reach(request.user, Run, pk, Role.EDITOR)
    result = run.result()
    takers = {study.kind: study for study in all_studies() if "inputs" not in study.unused}
    others = [c.name for c in run.version.channels if c.name not in (run.target, *result.inputs)]
    rows = [(name, True, "") for name in result.inputs]
    rows += [(name, False, result.excluded.get(name, "")) for name in others]
    if request.method == "POST":
        study, ticked = (
            takers.get(request.POST.get("kind", "")),
            set(request.POST.getlist("inputs")),
        )
        inputs = [name for name, *_ in rows if name in ticked]
        if not study or not inputs:
            raise InputError("Tick at least one channel, and choose a study to give it to.")
        return redirect(_with_inputs(request, run, study, inputs))
    chosen = "pca-lstm" if run.kind == "selection" else run.kind
    context = {"run": run, "rows": rows, "studies": takers.values(), "chosen": chosen}
    return project_page(request, run.project, "studies/channels.html", context)


@require_POST
def other_protocol(request: Request, pk: int) -> HttpResponse:
    """Set published beside deployable, running the twin first if there is none."""
    run = reach(request.user, Run, pk, Role.EDITOR)
    other = "published" if run.protocol == "deployable" else "deployable"
    siblings = visible(request.user, Run).filter(
        version=run.version, kind=run.kind, protocol=other, test_version=run.test_version
    )
    siblings = siblings.filter(earlier=run.earlier)
    wanted = run.parsed_options.model_copy(update={"protocol": other}).model_dump()
    twin = next((each for each in siblings if each.parsed_options.model_dump() == wanted), None)
    twin = twin or rerun(run, request.user, protocol=other)
    pair = {"run": [run.pk, twin.pk]}
    return redirect(reverse("studies:compare", args=[run.project.pk], query=pair))


def _options_page(
    request: Request,
    dataset: Dataset,
    study: Study[Any],
    initial: dict[str, Any],
    source: Run | None = None,
) -> HttpResponse:
    version, facts = dataset.require_current(), dataset.assignment.facts(study.options)
    posted = request.POST if request.method == "POST" else None
    options = OptionsForm(posted, study, version.channels, facts, initial)
    extras = AttachmentsForm(posted, request.FILES or None, request.user, study, dataset, source)
    if options.is_valid() and extras.is_valid():
        try:
            earlier = source.earlier_versions() if source else []
            attached = extras.test_version(), extras.model(), earlier
            return redirect(start_run(version, study.kind, options.given, request.user, *attached))
        except InputError as error:
            options.add_error(None, str(error))
    context = {"dataset": dataset, "version": version, "study": study, "source": source}
    forms = {"form": options, "extras": extras}
    return project_page(request, dataset.project, "studies/form.html", context | forms)


def _with_inputs(request: Request, run: Run, study: Study[Any], inputs: list[str]) -> Run:
    chosen = {"inputs": inputs, "ignore": [n for n in run.parsed_options.ignore if n not in inputs]}
    if study.kind == run.kind:
        return rerun(run, request.user, **chosen)
    carried = {name: run.options[name] for name in CARRIED if name in run.options}
    options = carried | chosen | {"target": run.target}
    used = {name: value for name, value in options.items() if name not in study.unused}
    return start_run(run.version, study.kind, used, request.user, earlier=run.earlier_versions())
