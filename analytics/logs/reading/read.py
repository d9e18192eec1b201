"""The reader's one way in."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from analytics.errors import InputError
from analytics.logs import store
from analytics.logs.clock import Clock
from analytics.logs.reading.arrange import arrange
from analytics.logs.reading.formats import format_of
from analytics.logs.reading.intake import Intake, take_in
from analytics.logs.reading.join import Join
from analytics.logs.reading.options import Limits, ReadOptions
from analytics.logs.reading.part import Part, Spool
from analytics.logs.reading.report import ChannelReading, NotALogError, Reading
from analytics.logs.reading.sources import LogFile, Workspace, file_size, sources_of
from analytics.logs.reading.timing import timed_parts
from analytics.progress import Meter, Progress, silent
from analytics.progress import part as share

# The share of the work that is done once the files are parsed.
PARSED = 0.75


def read_files(
    files: Sequence[Path | LogFile],
    out: Path,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    progress: Progress = silent,
    limits: Limits = Limits(),  # noqa: B008 (frozen)
) -> Reading:
    """Stores the files as one log at `out`, which appears only if all goes well.

    A stored log may be among them. Scratch files are kept beside `out`.
    """
    named = [f if isinstance(f, LogFile) else LogFile(f, str(f)) for f in files]
    if not named:
        raise InputError("There is no file to read.")
    size = sum(file_size(file, limits) for file in named)
    meter = Meter(share(progress, 0, PARSED), "Reading", size)
    with (
        tempfile.TemporaryDirectory(prefix=".reading-", dir=out.parent) as folder,
        tempfile.TemporaryFile(dir=folder) as scratch,
        # Damaged files hold numbers of any size; what overflows is left out as not finite.
        np.errstate(over="ignore", invalid="ignore"),
    ):
        workspace, spool = Workspace(Path(folder), limits, meter.advance), Spool(scratch)
        notes: list[str] = []
        taken = [t for file in named for t in _taken(file, options, workspace, spool, notes)]
        parts = timed_parts(taken, spool, limits)
        del taken
        zones = (file.options.time_zone for file in named if file.options)
        placed, clock = arrange(parts, options.time_zone or next(filter(None, zones), None))
        join = Join(placed, spool)
        if not len(join.time):
            raise InputError(f"{named[0].name} has delay events, but no readings to go with them.")
        limits.check_channels(len(join.channels), named[0].name if len(parts) == 1 else "The log")
        description, draft = _description(join, clock), Path(folder) / "log.parquet"
        blocks = _blocks(join, share(progress, PARSED, 1))
        data_hash = store.write_blocks(blocks, description, draft)
        draft.replace(out)
    return Reading(
        files=[part.report for part in parts],
        clock=clock,
        rows=len(join.time),
        start=join.time[0],
        end=join.time[-1],
        channels=[
            ChannelReading(name=channel.name, unit=channel.unit, missing=missing)
            for channel, missing in zip(join.channels, join.missing.tolist(), strict=True)
        ],
        delays=len(description.delays),
        notes=notes + join.notes(),
        data_hash=data_hash,
    )


def _taken(
    file: LogFile, options: ReadOptions, workspace: Workspace, spool: Spool, notes: list[str]
) -> list[Intake | Part]:
    taken: list[Intake | Part] = []
    passed: list[str] = []
    for source in sources_of(file, options, workspace):
        tables = format_of(source).read(source)
        try:
            taken += [
                t if isinstance(t, Part) else take_in(t, source.options, spool) for t in tables
            ]
        except NotALogError as error:
            if not source.in_archive:
                raise
            passed.append(str(error))
    if not taken:
        raise NotALogError(" ".join([f"{file.name} holds no log.", *passed[:3]]))
    notes += [f"Passed over: {reason}" for reason in passed]
    return taken


def _description(join: Join, clock: Clock) -> store.Description:
    delays = {delay for part in join.parts for delay in part.delays}
    return store.Description(
        clock=clock,
        channels=tuple(join.channels),
        delays=tuple(sorted(delays, key=lambda d: (d.start, d.end, d.code, d.note))),
        undated_files=tuple(digest for part in join.parts for digest in part.undated_files),
        clock_changes=tuple(sorted({c for part in join.parts for c in part.clock_changes})),
    )


def _blocks(join: Join, progress: Progress) -> Iterator[store.Block]:
    meter = Meter(progress, "Storing", len(join.time))
    for time, values in join.groups():
        meter.advance(len(time))
        yield time, values
