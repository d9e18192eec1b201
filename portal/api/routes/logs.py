from typing import Any

from django.db.models import QuerySet
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from analytics.errors import InputError
from analytics.logs.channels.understand import Correction, check_correction
from portal.api.access import Call, find, within
from portal.api.routes.files import FileOut
from portal.api.schemas import Given, JobOut, Name, Pages
from portal.datasets import logs
from portal.datasets.models import Dataset, Exclusion, LogVersion, SourceFile
from portal.datasets.moments import moment_text, parse_moment
from portal.datasets.uploads import add_file
from portal.projects.activity import discard
from portal.projects.models import Assignment

router = Router(tags=["Logs"])


class VersionOut(Schema):
    number: int
    rows: int
    clock: str = Field(alias="clock_kind")
    time_zone: str = Field(alias="clock_zone")
    start: str
    end: str
    step: float = Field(description="The usual seconds between rows.")
    channel_count: int
    usable_share: float
    gaps: int
    notes: list[str]
    data_hash: str

    @staticmethod
    def resolve_start(version: LogVersion) -> str:
        return moment_text(version.clock, version.start)

    @staticmethod
    def resolve_end(version: LogVersion) -> str:
        return moment_text(version.clock, version.end)


class LogOut(Schema):
    id: int
    vessel: int = Field(alias="assignment_id")
    name: str
    simulated: bool
    current: VersionOut | None = Field(description="null until a file has been read.")
    job: JobOut | None = Field(
        description="The reading of its latest change; null once it is done."
    )


class LogDetail(LogOut):
    files: list[FileOut]
    exclusions: list[dict[str, int | str]]

    @staticmethod
    def resolve_files(dataset: Dataset) -> QuerySet[SourceFile]:
        return dataset.files.filter(deleted_at=None).defer("report")

    @staticmethod
    def resolve_exclusions(dataset: Dataset) -> list[dict[str, object]]:
        if dataset.current is None:
            return []
        clock = dataset.current.clock
        return [
            {"id": each.pk, "note": each.note}
            | {"start": moment_text(clock, each.start), "end": moment_text(clock, each.end)}
            for each in dataset.exclusions.all()
        ]


class ChannelOut(Schema):
    name: str = Field(alias="channel.name")
    unit: str = Field(alias="channel.unit")
    role: str | None = Field(alias="channel.role")
    computed_from: list[str] = Field(alias="channel.computed_from")
    reason: str
    question: str
    from_gauge: str = Field(description="Why it counts as coming from the gauge, if it does.")
    lowest: float | None
    highest: float | None
    unusable_rows: int = Field(alias="trouble")


class Corrections(Given):
    channels: dict[str, Correction]


class LogChanges(Given):
    name: Name | None = None
    simulated: bool | None = None


class NewExclusion(Given):
    start: Name
    end: Name
    note: str = Field("", max_length=300)


@router.post("/vessels/{int:vessel}/logs", response={201: LogDetail})
def add_log(
    request: Call,
    vessel: int,
    file: File[UploadedFile | None] = None,
    name: Form[Name | None] = None,
    simulated: Form[bool] = False,
) -> Status[Dataset]:
    """A new log, from a whole file of up to 300 MB. Without a file it is empty, for an upload."""
    assignment = find(request, Assignment, vessel)
    if not (name := name or (file.name if file else None)):
        raise InputError("Send a file, or a name for an empty log.")
    dataset = logs.create_log(assignment, name, request.user, simulated)
    try:
        return Status(201, _with_file(request, dataset, file) if file else dataset)
    except InputError:
        dataset.delete()
        raise


@router.post("/logs/{int:log}/files", response={201: LogDetail})
def append_file(request: Call, log: int, file: File[UploadedFile]) -> Status[Dataset]:
    """Add a whole file of up to 300 MB to a log."""
    return Status(201, _with_file(request, find(request, Dataset, log), file))


@router.get("/logs", response=list[LogOut])
@paginate(Pages)
def list_logs(request: Call, vessel: int | None = None) -> QuerySet[Dataset]:
    found = within(request, Dataset.objects.for_list())
    return found if vessel is None else found.filter(assignment=find(request, Assignment, vessel))


@router.get("/logs/{int:log}", response=LogDetail)
def get_log(request: Call, log: int) -> Dataset:
    return find(request, Dataset, log)


@router.patch("/logs/{int:log}", response=LogDetail)
def change_log(request: Call, log: int, given: LogChanges) -> Dataset:
    """Rename it, or label it as simulated. Runs that were started by hand keep their label."""
    dataset = find(request, Dataset, log)
    simulated = dataset.simulated if given.simulated is None else given.simulated
    logs.relabel(dataset, given.name or dataset.name, simulated, request.user)
    return dataset


@router.delete("/logs/{int:log}", response={204: None})
def delete_log(request: Call, log: int) -> None:
    """Put it in the trash."""
    discard(find(request, Dataset, log), request.auth.project, request.user)


@router.get("/logs/{int:log}/channels", response=list[ChannelOut])
def list_channels(request: Call, log: int) -> list[Any]:
    return list(read_version(request, log).survey.channels.values())


@router.patch("/logs/{int:log}/channels", response=LogDetail)
def correct_channels(request: Call, log: int, given: Corrections) -> Dataset:
    """By header, for all the vessel's logs. An empty correction forgets an earlier one."""
    version = read_version(request, log)
    logged = {each.channel.name for each in version.survey.logged}
    for header, correction in given.channels.items():
        if header not in logged:
            raise InputError(f'The log has no channel "{header}".')
        if correction.role:
            check_correction(header, correction.role, correction.unit)
    logs.correct_channels(version, given.channels, request.user)
    return find(request, Dataset, log)


@router.post("/logs/{int:log}/exclusions", response={201: LogDetail})
def exclude_period(request: Call, log: int, given: NewExclusion) -> Status[Dataset]:
    """Keep a period out of every study."""
    version = read_version(request, log)
    start = parse_moment(version.clock, given.start)
    end = parse_moment(version.clock, given.end, later=True)
    logs.exclude(version.dataset, start, end, given.note, request.user)
    return Status(201, find(request, Dataset, log))


@router.delete("/exclusions/{int:exclusion}", response={204: None})
def lift_exclusion(request: Call, exclusion: int) -> None:
    logs.include_again(find(request, Exclusion, exclusion), request.user)


def read_version(request: Call, log: int) -> LogVersion:
    return find(request, Dataset, log).require_current()


def _with_file(request: Call, dataset: Dataset, file: UploadedFile) -> Dataset:
    add_file(dataset, file.name or "", file, request.user)
    logs.refresh(dataset, request.user)
    return find(request, Dataset, dataset.pk)
