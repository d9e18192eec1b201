"""Adding a version of a vessel's sensor, and choosing which one is active."""

import hashlib
from typing import TYPE_CHECKING, Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from analytics.errors import InputError
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.models.archive import ModelFile
from analytics.results.words import counted, span
from portal import files
from portal.accounts.models import User
from portal.datasets.moments import moment_text
from portal.projects.activity import record
from portal.projects.models import Assignment
from portal.quota import check_storage
from portal.sensors.models import SensorVersion
from portal.sensors.signals import sensor_changed
from portal.studies.attachments import MAX_MODEL_BYTES
from portal.studies.models import Run

if TYPE_CHECKING:
    from analytics.sensor.saved import Sensor

SENSOR = "sensor"
MOST_VERSIONS = 1000


def add_version(
    assignment: Assignment, content: bytes, user: User | None, **provenance: Any
) -> SensorVersion:
    """A file that the vessel has already is that same version."""
    sensor, digest = _checked(content), hashlib.sha256(content).hexdigest()
    with transaction.atomic():
        lock(assignment)
        if same := assignment.sensors.filter(sha256=digest).first():
            return same
        number = assignment.sensors.count() + 1
        if number > MOST_VERSIONS:
            raise InputError(f"A vessel holds at most {MOST_VERSIONS:,} versions of its sensor.")
        check_storage(assignment.project, len(content), "The sensor")
        version = assignment.sensors.create(
            number=number,
            size=len(content),
            sha256=digest,
            target=sensor.target.name,
            target_role=sensor.target.role or "",
            unit=sensor.target.unit,
            verdict=sensor.verdict,
            mae=sensor.mae,
            learnt_from=_training_period(sensor),
            objection=_objection(sensor),
            created_by=user,
            **provenance,
        )
        version.file = files.store(f"{version.folder}/model.zip", content)
        version.save(update_fields=["file"])
        record(assignment.project, user, "added", version)
    return version


def add_from_run(run: Run, user: User | None) -> SensorVersion:
    if run.kind != SENSOR or run.protocol != "deployable" or "model.zip" not in run.files:
        raise InputError("Only a finished run of the virtual gauge study gives a sensor.")
    origin = f"{run} on {run.version} (data {run.version.data_hash[:12]})"
    if run.earlier:
        origin += f" and {counted(len(run.earlier), 'earlier log')}"
    provenance = {"origin": origin, "run": run, "simulated": run.simulated}
    return add_version(run.dataset.assignment, run.read("model.zip"), user, **provenance)


def add_from_upload(
    assignment: Assignment, upload: UploadedFile[bytes], user: User
) -> SensorVersion:
    from analytics.sensor.vetting import vet

    if (upload.size or 0) > MAX_MODEL_BYTES:
        raise InputError(f"The limit for a model file is {MAX_MODEL_BYTES // 2**20} MB.")
    vet(content := upload.read())
    return add_version(assignment, content, user, origin=f"Uploaded as {upload.name}")


@transaction.atomic
def activate(version: SensorVersion, user: User | None) -> None:
    if version.objection:
        raise InputError(f"Version {version.number} cannot be activated. {version.objection}")
    old = lock(version.assignment)
    if old != version:
        SensorVersion.objects.filter(pk=version.pk).update(replaced=old)
        _switch(version.assignment, version)
        record(version.assignment.project, user, "activated", version)
    version.refresh_from_db()


@transaction.atomic
def roll_back(assignment: Assignment, user: User) -> SensorVersion:
    old = lock(assignment)
    if old is None or old.replaced is None:
        raise InputError("There is no earlier version to go back to.")
    _switch(assignment, old.replaced)
    record(assignment.project, user, "rolled back to", old.replaced)
    return assignment.sensors.get(active=True)


@transaction.atomic
def deactivate(assignment: Assignment, user: User) -> None:
    if old := lock(assignment):
        _switch(assignment, None)
        record(assignment.project, user, "deactivated", old)


def lock(assignment: Assignment) -> SensorVersion | None:
    """The active version, which no one else can change until the transaction ends."""
    Assignment.objects.select_for_update().get(pk=assignment.pk)
    return SensorVersion.objects.active_on(assignment)


def gauge_model(assignment: Assignment) -> bytes | None:
    """The active sensor's file, if it can stand in for the density gauge."""
    version = SensorVersion.objects.active_on(assignment)
    return version.read() if version and version.target_role in GAUGE_ROLES else None


def _switch(assignment: Assignment, version: SensorVersion | None) -> None:
    assignment.sensors.update(active=False)
    if version:
        assignment.sensors.filter(pk=version.pk).update(active=True)
    sensor_changed.send(SensorVersion, assignment=assignment)


def _checked(content: bytes) -> Sensor:
    from analytics.sensor.saved import load_sensor

    # Before loading it, since another kind of model would bring torch into the web process.
    if ModelFile.from_bytes(content).kind != SENSOR:
        raise InputError("This model file is not a sensor. The virtual gauge study makes one.")
    return load_sensor(content)


def _objection(sensor: Sensor) -> str:
    if sensor.verdict == "no skill":
        return "It has no skill: the other channels tell too little of its target."
    leaks = [channel.name for channel in sensor.inputs if channel.role in GAUGE_ROLES]
    if leaks and sensor.target.role in GAUGE_ROLES:
        return f'It reads "{leaks[0]}", which comes from the gauge that it is to stand in for.'
    return ""


def _training_period(sensor: Sensor) -> str:
    clock, ends = sensor.about.clock, (sensor.about.trained_from, sensor.trained_until)
    if clock.kind == "dates":
        return " to ".join(moment_text(clock, time)[:16] for time in ends)
    return span(clock, ends[1] - ends[0])
