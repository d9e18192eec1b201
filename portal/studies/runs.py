"""Starting a run."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from analytics.errors import InputError
from analytics.models.archive import ModelFile
from analytics.studies.options import parse_options
from analytics.studies.registry import get_study
from portal.accounts.models import User
from portal.datasets.models import Dataset, LogVersion
from portal.files import read, store
from portal.projects.access import visible
from portal.projects.activity import record
from portal.projects.models import Role
from portal.quota import check_storage
from portal.studies.models import Run
from portal.studies.tasks import advance_study


@transaction.atomic
def start_run(
    version: LogVersion,
    kind: str,
    options: Mapping[str, Any],
    user: User | None,
    test_version: LogVersion | None = None,
    model: bytes | None = None,
    earlier: Sequence[LogVersion] = (),
) -> Run:
    """The facts of the vessel and the project fill in the options that are not given."""
    study, dataset = get_study(kind), version.dataset
    facts = dataset.assignment.facts(study.options)
    parsed = parse_options(study.options, facts | dict(options))
    for name, attached in (("test_log", test_version), ("model", model)):
        if attached is not None and name not in study.attachments:
            raise InputError(f"The {kind} study takes no {name.replace('_', ' ')}.")
    if model is not None:
        ModelFile.from_bytes(model)

    tested = test_version.dataset if test_version else None
    if user:
        check_storage(dataset.project, len(model or b""), "Another run")
        # A run that is repeated brings its test log with it, which may be another project's.
        if tested and not visible(user, Dataset, Role.EDITOR).filter(pk=tested.pk).exists():
            raise InputError("The log to test on is deleted, or you are no editor of its project.")

    run = Run.objects.create(
        dataset=dataset,
        version=version,
        earlier=[each.pk for each in earlier],
        kind=kind,
        title=study.title,
        options=parsed.model_dump(mode="json", include=set(options)),
        facts=facts,
        protocol=parsed.protocol,
        target=parsed.target or "",
        simulated=dataset.simulated or bool(tested and tested.simulated),
        test_version=test_version,
        test_name=f"{tested.vessel}, {tested}" if tested else "",
        job=advance_study.enqueue(dataset.project, user, f"{study.title} on {dataset}"),
        created_by=user,
        size=len(model or b""),
    )
    if model is not None:
        run.model_file = store(f"{run.folder}/given/model.zip", model)
        run.save(update_fields=["model_file"])
    record(dataset.project, user, "ran", run)
    return run


def rerun(run: Run, user: User, **changes: Any) -> Run:
    """The same run, on the same data, with these options changed."""
    model = read(run.model_file) if run.model_file else None
    now = run.dataset.assignment.facts(run.study.options)
    outdated = {name: fact for name, fact in run.facts.items() if fact != now.get(name)}
    options = outdated | run.options | changes
    attached = run.attached_test_version(), model, run.earlier_versions()
    return start_run(run.version, run.kind, options, user, *attached)
