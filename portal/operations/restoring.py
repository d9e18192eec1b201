"""Fills an empty portal from a backup, whichever database and store either of them has."""

import hashlib
import json
import re
import zlib
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction

from analytics.errors import InputError
from analytics.progress import Meter, Progress, part, silent
from portal import files
from portal.accounts.models import User
from portal.jobs.lifecycle import release
from portal.jobs.models import Job, State
from portal.operations import tables
from portal.operations.archive import BACKUP_FORMAT, FILES, MANIFEST, Manifest, metered, table_entry
from portal.projects.models import Project

# No step of a name can lead upwards, to another drive or out of the projects' folder.
STORED_NAME = re.compile(rf"{files.ROOT}(/(?!\.\.?(/|$))[^/\\:\0]+)+")


def restore(path: Path, progress: Progress = silent) -> Manifest:
    """The rows land last and all at once, so a restore that fails can simply be run again."""
    _refuse_if_in_use()
    manifest = _checked(path, part(progress, 0, 0.4))
    every = tables.tables_at(manifest.migrations)
    meter = Meter(part(progress, 0.4, 0.95), "Copying files", sum(manifest.files.values()))
    with ZipFile(path) as archive:
        for name in manifest.files:
            with archive.open(FILES + name) as content:
                _put_file(name, metered(content, meter))
        progress(0.95, "Filling the database")
        _refuse_if_in_use()
        tables.rebuild_empty(manifest.migrations)
        with transaction.atomic():
            for table in every:
                if table._meta.db_table in manifest.tables:
                    with archive.open(table_entry(table._meta.db_table)) as lines:
                        tables.load(table, lines)
    call_command("migrate", verbosity=0, interactive=False)
    for job in Job.objects.filter(state=State.RUNNING):
        release(job)
    return manifest


def _refuse_if_in_use() -> None:
    present = connection.introspection.table_names()
    if any(m._meta.db_table in present and m._base_manager.exists() for m in (User, Project)):
        raise InputError(
            "This portal has data already, which a restore never overwrites. "
            "Name a new --data-dir, or an empty database."
        )


def _checked(path: Path, progress: Progress) -> Manifest:
    """Reads the whole archive, so that a damaged one is refused before anything is written."""
    try:
        meter = Meter(progress, "Checking the backup", path.stat().st_size)
        with path.open("rb") as stream, ZipFile(metered(stream, meter)) as archive:
            said = json.loads(archive.read(MANIFEST))
            if said["format"] > BACKUP_FORMAT:
                raise InputError(f"{path.name} is from a newer Cutterhead. Upgrade to restore it.")
            manifest = Manifest.model_validate(said)
            whole = (
                all(map(STORED_NAME.fullmatch, manifest.files))
                and all(
                    archive.getinfo(FILES + n).file_size == s for n, s in manifest.files.items()
                )
                and {*map(table_entry, manifest.tables)} <= {*archive.namelist()}
                and archive.testzip() is None
            )
    except InputError:
        raise
    except BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError:
        whole = False
    if not whole:
        raise InputError(f"{path.name} is damaged, or is not a Cutterhead backup.")
    return manifest


def _put_file(name: str, content: IO[bytes]) -> None:
    """The store may hold it already, as when only the database is being moved."""
    if not default_storage.exists(name):
        files.store(name, content)
        return
    with default_storage.open(name) as stored:
        digests = {hashlib.file_digest(each, "sha256").digest() for each in (content, stored)}  # type: ignore[arg-type]
    if len(digests) > 1:
        raise InputError(f"The file store holds another {name}. Restore into an empty one.")
