"""Stored files, in a folder or in S3. A file is written once and never changed."""

import hashlib
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage, storages
from django.db import models, transaction
from django.db.models.signals import pre_delete
from django.http import FileResponse

from portal.operations.models import Backup, PostponedRemoval

ROOT = "projects"
SCRATCH = "scratch"
DOWNLOADS = "downloads"


def store(name: str, content: bytes | Path | IO[bytes]) -> str:
    """Returns the name that the file was given, which differs if `name` was taken."""
    if isinstance(content, Path):
        with content.open("rb") as stream:
            return store(name, stream)
    return default_storage.save(
        name, File(io.BytesIO(content) if isinstance(content, bytes) else content)
    )


def read(name: str) -> bytes:
    with default_storage.open(name) as stream:
        content: bytes = stream.read()
    return content


def local_path(name: str) -> Path:
    """The file itself, or this machine's copy of it when the store is elsewhere."""
    if _is_local():
        return Path(default_storage.path(name))
    stem = hashlib.sha256(name.encode()).hexdigest()
    copy = Path(settings.DATA_DIR, DOWNLOADS, stem + Path(name).suffix)
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        with scratch_folder() as folder:
            with default_storage.open(name) as source, (folder / stem).open("wb") as draft:
                shutil.copyfileobj(source, draft)
            (folder / stem).replace(copy)
    copy.touch()
    return copy


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """On the data folder's disk: the system's temporary folder may be small, or in memory."""
    parent = Path(settings.DATA_DIR, SCRATCH)
    parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def names_under(folder: str) -> Iterator[str]:
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in names)
    for name in folders:
        yield from names_under(f"{folder}/{name}")


def remove_folder(folder: str) -> None:
    """Call it once no committed row names these files."""
    if Backup.objects.under_way().exists():
        PostponedRemoval.objects.create(folder=folder)
    elif _is_local():
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
    else:
        for name in names_under(folder):
            default_storage.delete(name)


def check_store() -> None:
    """Raises what the first upload would, if the store cannot be reached."""
    if _is_local():
        Path(default_storage.path(ROOT)).mkdir(parents=True, exist_ok=True)
    default_storage.listdir(ROOT)


def remove_folder_with(model: type[models.Model]) -> None:
    """From now on, deleting a row of this model removes the row's `folder` too."""

    def on_delete(instance: Any, **_: Any) -> None:
        folder = instance.folder
        transaction.on_commit(lambda: remove_folder(folder))

    pre_delete.connect(on_delete, sender=model, weak=False)


def download(content: bytes | IO[bytes], filename: str) -> FileResponse:
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    plain = "".join(c if c.isalnum() or c in " .-()" else "_" for c in filename)
    return FileResponse(stream, as_attachment=True, filename=plain)


def _is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)
