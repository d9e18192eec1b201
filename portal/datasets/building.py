"""The slow work of bringing a log up to date, which a worker does."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from analytics.errors import InputError
from analytics.logs.channels.understand import Correction
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.logs.reading import Limits, LogFile, QuestionError, Reading, ReadOptions, read_files
from analytics.logs.reading.report import FileReading
from analytics.logs.store import describe, open_log
from analytics.progress import Progress, part, silent
from portal.datasets.clock_changes import move_exclusions
from portal.datasets.models import READINGS, Blob, Dataset, FileState, LogVersion, SourceFile
from portal.datasets.survey import Survey, survey_log
from portal.datasets.uploads import join_chunks
from portal.datasets.versions import Wanted, publish
from portal.datasets.water import clear_water_readings
from portal.files import scratch_folder


class _Unreadable(Exception):  # noqa: N818
    """Some files have been set aside, so what is wanted has changed."""


def build_version(dataset: Dataset, progress: Progress = silent) -> LogVersion | None:
    """Returns the current version, or None if no file can be read. A bad file is set aside."""
    for source in dataset.files.filter(state=FileState.WAITING, sha256="", deleted_at=None):
        join_chunks(source, part(progress, 0, 0.1))
    while True:
        dataset = Dataset.objects.get(pk=dataset.pk)
        wanted = Wanted.of(dataset)
        if any(source.original is None for source in wanted.files):
            return build_version(dataset, progress)
        if wanted.met_by(dataset.current):
            for source in wanted.files:
                _unchanged(source).update(state=FileState.READ)
            return dataset.current
        if not wanted.files:
            Dataset.objects.filter(pk=dataset.pk).update(current=None)
            return None
        with suppress(_Unreadable), scratch_folder() as folder:
            return _build(dataset, wanted, folder, progress)


def _build(dataset: Dataset, wanted: Wanted, folder: Path, progress: Progress) -> LogVersion:
    base = dataset.current
    if base and base.sources != wanted.sources[: len(base.sources)]:
        base = None
    new = wanted.files[len(base.sources) if base else 0 :]
    if base and not new:
        path, notes, readings = base.table.path, base.notes, []
    else:
        path = folder / "log.parquet"
        reading = _read_or_set_aside(base, new, path, part(progress, 0.1, 0.5))
        notes, readings = reading.notes, reading.files

    log, description, facts = open_log(path), describe(path), Facts(**wanted.facts)
    corrections = {name: Correction(**said) for name, said in wanted.corrections.items()}
    survey = survey_log(log, corrections, facts, folder / "overview", part(progress, 0.5, 0.95))
    understood = replace(log, channels=tuple(each.channel for each in survey.logged))
    (folder / "survey.json").write_text(survey.model_dump_json(), "utf-8")
    progress(0.95, "Saving")
    version = LogVersion(
        dataset=dataset,
        sources=wanted.sources,
        corrections=wanted.corrections,
        facts=wanted.facts,
        table=base.table if base and not new else Blob.keep(dataset, path),
        overview=Blob.keep(dataset, folder / "overview"),
        survey_file=Blob.keep(dataset, folder / "survey.json"),
        notes=notes,
        clock_changes=list(description.clock_changes) if description else [],
        clear_water=clear_water_readings(understood, facts),
        **_summary(log, survey),
    )
    with transaction.atomic():
        if dataset.current:
            move_exclusions(dataset.current, version, log)
        version = publish(version)
        for name, source in _by_name(new).items():
            _mark_read(source, name, readings)
    return version


def _by_name(sources: Sequence[SourceFile]) -> dict[str, SourceFile]:
    """The reader reports by name, and a vessel may send every day's file under the same one."""
    named: dict[str, SourceFile] = {}
    for source in sources:
        named[f"{source.name} (file {source.pk})" if source.name in named else source.name] = source
    return named


def _mark_read(source: SourceFile, name: str, readings: Sequence[FileReading]) -> None:
    own = [r for r in readings if r.name == name or r.name.startswith((f"{name}/", f"{name}, "))]
    _unchanged(source).update(
        state=FileState.READ,
        report=READINGS.dump_json(own).decode(),
        rows=sum(reading.rows for reading in own),
        unusable=sum(problem.count for reading in own for problem in reading.problems),
    )


def _summary(log: Log, survey: Survey) -> dict[str, Any]:
    return {
        "data_hash": log.data_hash,
        "clock_kind": log.clock.kind,
        "clock_zone": log.clock.zone or "",
        "rows": len(log),
        "start": float(log.time[0]),
        "end": float(log.time[-1]),
        "step": log.step,
        "channel_count": len(log.channels),
        "roles": sorted({c.channel.role for c in survey.channels.values() if c.channel.role}),
        "usable_share": survey.usable_share,
        "frozen_channels": sum(bool(each.quality.frozen_rows) for each in survey.logged),
        "gaps": survey.gaps,
    }


def _read_or_set_aside(
    base: LogVersion | None, new: Sequence[SourceFile], out: Path, progress: Progress
) -> Reading:
    """Files are read together, as one may settle another's dates, and apart only to lay blame."""
    try:
        return _read(base, new, out, progress)
    except InputError as error:
        suspects = [source for source in new if source.state == FileState.WAITING] or new
        errors = {}
        for source in suspects if len(suspects) > 1 else ():
            try:
                _read(base, [source], out, progress)
            except InputError as own_error:
                errors[source] = own_error
        # Files that can be read apart but not together: the earlier ones have the better claim.
        for source, cause in (errors or {suspects[-1]: error}).items():
            _set_aside(source, cause)
        raise _Unreadable from None


def _read(
    base: LogVersion | None, new: Sequence[SourceFile], out: Path, progress: Progress
) -> Reading:
    stored = [LogFile(base.table.path, "the log so far")] if base else []
    added = [
        LogFile(source.original.path, name, ReadOptions(**source.options))
        for name, source in _by_name(new).items()
        if source.original
    ]
    limits = Limits(
        file_bytes=settings.MAX_FILE_BYTES,
        unpacked_bytes=settings.MAX_UNPACKED_BYTES,
        channels=settings.MAX_CHANNELS,
        workbook_cells=settings.MAX_WORKBOOK_CELLS,
    )
    return read_files([*stored, *added], out, progress=progress, limits=limits)


def _set_aside(source: SourceFile, error: InputError) -> None:
    problem, question = str(error), None
    if isinstance(error, QuestionError):
        # As pairs, since PostgreSQL does not keep the order of an object's keys.
        question = {"option": error.option, "choices": list(error.choices.items())}
        problem = error.question
    _unchanged(source).update(state=FileState.SET_ASIDE, problem=problem, question=question)


def _unchanged(source: SourceFile) -> QuerySet[SourceFile]:
    """The file's row, unless the engineer has corrected it meanwhile."""
    return SourceFile.objects.filter(pk=source.pk, changed_at=source.changed_at)
