"""Writes every row as of one moment, then every file, while the portal goes on working."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from analytics import __version__
from analytics.errors import InputError
from analytics.progress import Meter, Progress, silent
from portal import files
from portal.operations import tables
from portal.operations.archive import BACKUP_FORMAT, FILES, MANIFEST, Manifest, metered, table_entry
from portal.operations.models import Backup

# These describe the running portal, and would be untrue of a restored one.
LEFT_OUT = ("django_session", "jobs_worker", "operations_backup")


def back_up(path: Path, progress: Progress = silent) -> Manifest:
    if path.exists():
        raise InputError(f"{path} exists already. Name a new file.")
    if Backup._meta.db_table not in connection.introspection.table_names():
        raise InputError("There is no portal here to back up. Is --data-dir the one it runs with?")
    with (
        _holding_files() as backup,
        _private_draft(path) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with tables.snapshot():
            migrations = tables.applied_migrations()
            counts = _add_tables(archive, tables.tables_at(migrations))
        manifest = Manifest(
            format=BACKUP_FORMAT,
            version=__version__,
            made_at=backup.started_at,
            migrations=list(migrations),
            tables=counts,
            files=_add_files(archive, progress),
        )
        if not Backup.objects.under_way().filter(pk=backup.pk).exists():
            raise InputError("The backup took more than a day, so it may have missed files.")
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@contextmanager
def _holding_files() -> Iterator[Backup]:
    backup = Backup.objects.create()
    try:
        yield backup
    except BaseException:
        backup.delete()
        raise
    backup.finished_at = timezone.now()
    backup.save()


@contextmanager
def _private_draft(path: Path) -> Iterator[IO[bytes]]:
    """Only a whole backup ever bears the name, and only its owner can read it."""
    handle, name = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    try:
        with os.fdopen(handle, "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(draft)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def _add_tables(archive: ZipFile, every: list[tables.Table]) -> dict[str, int]:
    counts = {}
    for table in every:
        if (name := table._meta.db_table) not in LEFT_OUT:
            with archive.open(table_entry(name), "w", force_zip64=True) as entry:
                counts[name] = sum(entry.write(line) > 0 for line in tables.dump(table))
    return counts


def _add_files(archive: ZipFile, progress: Progress) -> dict[str, int]:
    listed, sizes = {}, {}
    # A file that vanishes is a write that failed, or a removal from before: no row names it.
    for name in files.names_under(files.ROOT):
        with suppress(FileNotFoundError):
            listed[name] = default_storage.size(name)
    meter = Meter(progress, "Copying files", sum(listed.values()))
    for name in listed:
        try:
            stored = default_storage.open(name)
        except FileNotFoundError:
            continue
        with stored, archive.open(FILES + name, "w", force_zip64=True) as entry:
            shutil.copyfileobj(metered(stored, meter), entry, 2**20)
        sizes[name] = archive.getinfo(FILES + name).file_size
    return sizes
