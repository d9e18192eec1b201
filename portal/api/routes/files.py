from typing import Any

from django.conf import settings
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError

from analytics.logs.reading import ReadOptions
from analytics.logs.reading.report import FileReading
from portal.api.access import Call, find
from portal.api.schemas import Given, JobOut, Name
from portal.datasets import logs, uploads
from portal.datasets.models import Dataset, FileState, SourceFile
from portal.jobs.models import Job

router = Router(tags=["Files of a log"])

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class FileOut(Schema):
    id: int
    log: int = Field(alias="dataset_id")
    name: str
    size: int
    received: int = Field(description="Where the next chunk starts.")
    state: FileState
    rows: int | None
    problem: str
    question: dict[str, Any] | None = Field(description="If the problem is one: its `choices`.")
    options: dict[str, Any]


class Upload(FileOut):
    chunk_bytes: int = Field(
        default_factory=lambda: settings.UPLOAD_CHUNK_BYTES, description="The largest chunk."
    )


class FileDetail(FileOut):
    readings: list[FileReading]


class NewUpload(Given):
    name: str = Field(min_length=1, max_length=255)
    size: int = Field(ge=1, le=10**15)
    key: str = Field("", max_length=100, description="Your own mark for it, such as its hash.")


class Answer(Given):
    choice: Name


@router.post("/logs/{int:log}/uploads", response={201: Upload})
def begin_upload(request: Call, log: int, given: NewUpload) -> Status[SourceFile]:
    """With the name, size and key of an earlier upload, this is that one: go on at `received`."""
    dataset = find(request, Dataset, log)
    return Status(201, uploads.begin_upload(dataset, user=request.user, **given.model_dump()))


@router.put(
    "/files/{int:file}/content", response=Upload, openapi_extra={"requestBody": {"content": _BYTES}}
)
def send_chunk(request: Call, file: int, offset: int, more: bool = False) -> SourceFile:
    """The last chunk has the log read, unless `more` files follow. Sending one twice is safe."""
    source = find(request, SourceFile, file)
    if not 0 <= offset <= source.received:
        raise HttpError(409, f"The next chunk starts at offset {source.received}.")
    uploads.receive_chunk(source, offset, request.read(settings.UPLOAD_CHUNK_BYTES + 1), more=more)
    return source


@router.get("/files/{int:file}", response=FileDetail)
def get_file(request: Call, file: int) -> SourceFile:
    """With how it was read: its first rows, and what could not be used."""
    return find(request, SourceFile, file)


@router.put("/files/{int:file}/reading", response={202: JobOut})
def correct_reading(
    request: Call, file: int, given: ReadOptions, all_files: bool = False
) -> Status[Job]:
    """Read it again with these options. With `all_files`, the log's other and later files too."""
    source = find(request, SourceFile, file)
    return Status(202, logs.correct_reading(source, given, request.user, all_files=all_files))


@router.post("/files/{int:file}/answer", response={202: JobOut})
def answer_question(request: Call, file: int, given: Answer) -> Status[Job]:
    """Settle the reader's question, for this file and later ones."""
    return Status(202, logs.answer(find(request, SourceFile, file), given.choice, request.user))


@router.delete("/files/{int:file}", response={204: None})
def remove_file(request: Call, file: int) -> None:
    logs.remove_file(find(request, SourceFile, file), request.user)
