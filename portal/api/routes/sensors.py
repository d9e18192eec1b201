from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse
from ninja import Field, File, Router, Schema, Status, UploadedFile

from portal.api.access import Call, find
from portal.api.routes.studies import finished_run
from portal.api.schemas import A_FILE, JobOut
from portal.datasets.models import Dataset
from portal.projects.models import Assignment
from portal.sensors import training, versions, views
from portal.sensors.models import Score, SensorVersion, Training
from portal.sensors.scoring import current_scores

router = Router(tags=["Sensors"])


class SensorOut(Schema):
    id: int
    vessel: int = Field(alias="assignment_id")
    number: int
    active: bool
    target: str
    unit: str
    verdict: str
    mae: float = Field(description="On held-out rows when it was built, in `unit`.")
    objection: str = Field(description="Why it cannot be activated; empty if it can.")
    learnt_from: str
    origin: str
    run: int | None = Field(alias="run_id")
    simulated: bool
    sha256: str
    created_at: datetime


class TrainingOut(Schema):
    id: int
    run: int = Field(alias="run_id")
    finished: bool = Field(description="Ask again until this is true.")
    job: JobOut
    activated: bool
    outcome: str = Field(description="What happened, and why.")
    sensor: SensorOut | None

    @staticmethod
    def resolve_finished(made: Training) -> bool:
        return bool(made.outcome) or not (made.job.active or made.job.done)


class ScoreOut(Schema):
    log: int = Field(alias="dataset_id")
    unit: str
    figures: dict[str, Any] = Field(description="rows, mae, rmse, bias, coverage, flagged, days")
    filled_rows: int
    problem: str


@router.get("/vessels/{int:vessel}/sensors", response=list[SensorOut])
def list_sensors(request: Call, vessel: int) -> QuerySet[SensorVersion]:
    return find(request, Assignment, vessel).sensors.all()


@router.post("/vessels/{int:vessel}/sensors", response={201: SensorOut})
def upload_sensor(request: Call, vessel: int, file: File[UploadedFile]) -> Status[SensorVersion]:
    """A version from a model.zip. It is not activated."""
    assignment = find(request, Assignment, vessel)
    return Status(201, versions.add_from_upload(assignment, file, request.user))


@router.post("/runs/{int:run}/sensor", response={201: SensorOut})
def keep_sensor(request: Call, run: int) -> Status[SensorVersion]:
    """A version from a finished run of the sensor study. It is not activated."""
    return Status(201, versions.add_from_run(finished_run(request, run), request.user))


@router.post("/vessels/{int:vessel}/trainings", response={201: TrainingOut})
def train_sensor(request: Call, vessel: int, budget: float | None = None) -> Status[Training]:
    """Train on the newest log, for `budget` seconds. It takes over only if it is the better."""
    options = {} if budget is None else {"budget": budget}
    return Status(201, training.train(find(request, Assignment, vessel), request.user, **options))


@router.get("/trainings/{int:training}", response=TrainingOut)
def get_training(request: Call, training: int) -> Training:
    return find(request, Training, training)


@router.post("/sensors/{int:sensor}/activate", response=SensorOut)
def activate_sensor(request: Call, sensor: int) -> SensorVersion:
    version = find(request, SensorVersion, sensor)
    versions.activate(version, request.user)
    return version


@router.post("/vessels/{int:vessel}/roll-back", response=SensorOut)
def roll_back(request: Call, vessel: int) -> SensorVersion:
    """Return to the version that the active one replaced."""
    return versions.roll_back(find(request, Assignment, vessel), request.user)


@router.post("/vessels/{int:vessel}/deactivate", response={204: None})
def deactivate_sensor(request: Call, vessel: int) -> None:
    """Leave the vessel with no active sensor. Its versions are kept."""
    versions.deactivate(find(request, Assignment, vessel), request.user)


@router.get("/sensors/{int:sensor}/scores", response=list[ScoreOut])
def list_scores(request: Call, sensor: int) -> list[Score]:
    version = find(request, SensorVersion, sensor)
    return [score for score in current_scores(version.assignment) if score.sensor == version]


@router.get("/sensors/{int:sensor}/files/{name}", openapi_extra=A_FILE)
def get_sensor_file(
    request: Call, sensor: int, name: Literal["model.zip", "sensor.onnx"]
) -> FileResponse:
    return views.file(request, find(request, SensorVersion, sensor).pk, name)


@router.get("/logs/{int:log}/filled.csv", openapi_extra=A_FILE)
def get_filled_gauge(request: Call, log: int) -> FileResponse:
    """The log's gauge with its outages filled by the active sensor, and marked as estimates."""
    return views.filled(request, find(request, Dataset, log).pk)
