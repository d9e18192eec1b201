"""Taking a file in. Nothing is acknowledged before it is in the store and in the database."""

import hashlib
import io
import re
from typing import IO

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from analytics.errors import InputError
from analytics.logs.reading.options import size_text
from analytics.progress import Progress
from portal import files
from portal.accounts.models import User
from portal.datasets.logs import refresh
from portal.datasets.models import Blob, Dataset, FileState, SourceFile, new_folder
from portal.outages import is_disk_full
from portal.projects.activity import record
from portal.projects.models import Project
from portal.quota import check_storage

MOST_FILES = 10_000


@transaction.atomic
def begin_upload(
    dataset: Dataset, name: str, size: int, user: User | None, key: str = ""
) -> SourceFile:
    """With the name, size and `key` of an earlier upload, this is that upload: see `received`."""
    name = re.split(r"[/\\]", name)[-1][-255:] or "log"
    project = Project.objects.select_for_update().get(pk=dataset.project.pk)
    earlier = dataset.files.filter(name=name, size=size, key=key, deleted_at=None)
    if key and (same := earlier.exclude(state=FileState.DUPLICATE).first()):
        return same
    _check_room(project, dataset, name, size)
    return dataset.files.create(
        name=name,
        size=size,
        key=key,
        folder=new_folder(dataset),
        options=dataset.read_options,
        uploaded_by=user,
    )


def receive_chunk(source: SourceFile, offset: int, content: bytes, *, more: bool = False) -> int:
    """Returns where the next chunk starts; a chunk that starts elsewhere is passed over.

    The last chunk has the log read, unless `more` files are about to follow.
    """
    if offset != source.received or source.state != FileState.RECEIVING:
        return source.received
    room = min(settings.UPLOAD_CHUNK_BYTES, source.size - offset)
    if not 0 < len(content) <= room:
        raise InputError(f"The next chunk of {source.name} must hold 1 to {room:,} bytes.")
    stored = _store_chunk(source, offset, content)
    with transaction.atomic():
        dataset = source.dataset.locked()
        source.refresh_from_db()
        if offset == source.received:
            source.chunks.append(stored)
            source.received += len(content)
            source.changed_at = timezone.now()
            if source.received == source.size:
                source.state = FileState.WAITING
                record(dataset.project, source.uploaded_by, "uploaded", source)
            source.save()
            if source.state == FileState.WAITING and not more:
                refresh(dataset, source.uploaded_by)
    return source.received


def add_file(dataset: Dataset, name: str, stream: IO[bytes], user: User | None) -> SourceFile:
    """A whole file at once. Call `refresh` when the last one has been added."""
    source = begin_upload(dataset, name, stream.seek(0, io.SEEK_END), user)
    stream.seek(0)
    while chunk := stream.read(settings.UPLOAD_CHUNK_BYTES):
        receive_chunk(source, source.received, chunk, more=True)
    return source


def join_chunks(source: SourceFile, progress: Progress) -> None:
    """Make the original, unless the log already has a file with the same content."""
    with files.scratch_folder() as folder:
        digest = hashlib.sha256()
        with (folder / "original").open("wb") as whole:
            for name in source.chunks:
                progress(whole.tell() / source.size, f"Storing {source.name}")
                chunk = files.read(name)
                digest.update(chunk)
                whole.write(chunk)
        source.sha256, source.chunks = digest.hexdigest(), []
        if twin := source.twin():
            source.state = FileState.DUPLICATE
            source.problem = f"It is the same as {twin.name}, so it adds nothing."
        else:
            source.original = Blob.keep(source.dataset, folder / "original")
    joined = ("sha256", "chunks", "original", "state", "problem")
    unjoined = SourceFile.objects.filter(pk=source.pk, sha256="")
    unjoined.update(**{field: getattr(source, field) for field in joined})
    files.remove_folder(source.folder)


def _check_room(project: Project, dataset: Dataset, name: str, size: int) -> None:
    if size <= 0:
        raise InputError(f"{name} is empty.")
    if size > settings.MAX_FILE_BYTES:
        raise InputError(
            f"{name} is {size_text(size)}, and the limit for one file is "
            f"{size_text(settings.MAX_FILE_BYTES)}. Compress it, or split it into several."
        )
    check_storage(project, size, name)
    if dataset.files.count() >= MOST_FILES:
        raise InputError(f"The limit for one log is {MOST_FILES:,} files. Start a new log.")


def _store_chunk(source: SourceFile, offset: int, content: bytes) -> str:
    try:
        return files.store(f"{source.folder}/{offset}", content)
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise InputError(
            f"The portal's disk is full. When there is room, choose {source.name} again: "
            "it will carry on from where it stopped."
        ) from None
