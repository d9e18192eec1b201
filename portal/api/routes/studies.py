from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate

from analytics.studies.registry import all_studies
from analytics.studies.study import Study
from portal.api.access import Call, find, within
from portal.api.routes.logs import read_version
from portal.api.schemas import A_FILE, Given, JobOut, Name, Pages
from portal.datasets.models import Dataset
from portal.jobs.lifecycle import cancel
from portal.projects.activity import discard
from portal.sensors.models import SensorVersion
from portal.studies import runs
from portal.studies.models import Run
from portal.studies.views import results

router = Router(tags=["Studies and runs"])


class StudyOut(Schema):
    kind: str
    title: str
    question: str
    attachments: list[str] = Field(description="`test_log`, and `model` for a sensor.")
    options: dict[str, Any] = Field(description="A JSON Schema.")

    @staticmethod
    def resolve_options(study: Study[Any]) -> dict[str, Any]:
        schema: dict[str, Any] = study.options.model_json_schema()
        for name in study.unused:
            schema["properties"].pop(name, None)
        return schema


class NewRun(Given):
    kind: Name = Field(examples=["gauge-check"])
    options: dict[str, Any] = Field({}, description="The vessel's facts fill in the rest.")
    test_log: int | None = Field(None, description="Another log to test on.")
    sensor: int | None = Field(None, description="A sensor to start from, or to fill outages with.")


class RunOut(Schema):
    id: int
    log: int = Field(alias="dataset_id")
    log_version: int = Field(alias="version.number")
    kind: str
    protocol: str
    simulated: bool
    options: dict[str, Any]
    created_at: datetime
    job: JobOut
    verdict: str
    target: str
    unit: str
    headline: list[dict[str, Any]]
    metrics: list[dict[str, Any]]
    files: list[str]

    @staticmethod
    def resolve_files(run: Run) -> list[str]:
        return [*results.MADE_ON_DEMAND, *run.files] if run.files else []


@router.get("/studies", response=list[StudyOut])
def list_studies(request: Call) -> list[Study[Any]]:
    return all_studies()


@router.post("/logs/{int:log}/runs", response={201: RunOut})
def start_run(request: Call, log: int, given: NewRun) -> Status[Run]:
    """Run a study on the log as it now stands."""
    version = read_version(request, log)
    tested = None if given.test_log is None else read_version(request, given.test_log)
    model = None if given.sensor is None else find(request, SensorVersion, given.sensor).read()
    return Status(
        201, runs.start_run(version, given.kind, given.options, request.user, tested, model)
    )


@router.get("/runs", response=list[RunOut])
@paginate(Pages)
def list_runs(request: Call, log: int | None = None, kind: Name | None = None) -> QuerySet[Run]:
    """The newest first, the automatic ones included."""
    found = within(request, Run.objects.for_list()).select_related("version")
    if log is not None:
        found = found.filter(dataset=find(request, Dataset, log))
    return found.filter(kind=kind) if kind else found


@router.get("/runs/{int:run}", response=RunOut)
def get_run(request: Call, run: int) -> Run:
    return find(request, Run, run)


@router.delete("/runs/{int:run}", response={204: None})
def delete_run(request: Call, run: int) -> None:
    """Put it in the trash."""
    found = find(request, Run, run)
    cancel(found.job)
    discard(found, found.project, request.user)


@router.get("/runs/{int:run}/files/{name}", openapi_extra=A_FILE)
def get_run_file(request: Call, run: int, name: str) -> FileResponse:
    """One of the run's `files`. The whole result is result.json."""
    return results.file(request, finished_run(request, run).pk, name)


@router.get("/runs/{int:run}/tables/{name}", openapi_extra=A_FILE)
def get_run_table(
    request: Call, run: int, name: str, format: Literal["csv", "xlsx"] = "csv"
) -> FileResponse:
    """One of the `tables` of result.json."""
    return results.table(request, finished_run(request, run).pk, name, format)


def finished_run(request: Call, pk: int) -> Run:
    run = find(request, Run, pk)
    if not run.job.done:
        raise HttpError(409, f"{run} has no result: it is {run.job.state}. {run.job.error}".strip())
    return run
