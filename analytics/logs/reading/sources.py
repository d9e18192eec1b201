"""The plain files within what was handed in: archives are opened, and sizes held to the limits."""

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from analytics.errors import InputError
from analytics.logs.reading.options import Limits, ReadOptions, size_text

HEAD_BYTES = 2**16
DEEPEST_ARCHIVE = 3
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
# RuntimeError is how zipfile refuses a password or an unknown method.
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.error,
)


@dataclass(frozen=True)
class LogFile:
    """A file on disk, the name that the user knows it by, and any corrections of its own."""

    path: Path
    name: str
    options: ReadOptions | None = None


@dataclass
class Workspace:
    """What the files of one reading share."""

    folder: Path
    limits: Limits
    # Told of the bytes taken from the files as they were handed in.
    advance: Callable[[int], None]
    unpacked: dict[object, int] = field(default_factory=dict)
    unpacked_total: int = 0

    def allow(self, source: object, size: int, name: str) -> None:
        """Counts a file's size once, however often it is read."""
        before = self.unpacked.get(source, 0)
        self.unpacked[source] = max(before, size)
        self.unpacked_total += max(size - before, 0)
        if self.unpacked_total > self.limits.unpacked_bytes:
            limit = size_text(self.limits.unpacked_bytes)
            raise InputError(f"{name} unpacks past the limit of {limit}. Send it in parts.")


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    options: ReadOptions
    workspace: Workspace
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    path: Path | None = None
    in_archive: bool = False

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def on_disk(self) -> Path:
        """For formats that seek. The copy is never named by what an archive says."""
        if self.path:
            return self.path
        handle, name = tempfile.mkstemp(dir=self.workspace.folder)
        with os.fdopen(handle, "wb") as copy, self.open() as stream:
            shutil.copyfileobj(stream, copy)
        return Path(name)

    @cached_property
    def members(self) -> list[zipfile.ZipInfo]:
        if not self.head.startswith(b"PK\x03\x04"):
            return []
        path = self.on_disk
        with refusing_damage(self.name), zipfile.ZipFile(path) as archive:
            return archive.infolist()

    @property
    def is_xlsx(self) -> bool:
        return any(member.filename == "xl/workbook.xml" for member in self.members)


def file_size(file: LogFile, limits: Limits) -> int:
    try:
        status = file.path.stat()
    except OSError as error:
        raise InputError(f"{file.name} cannot be opened: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{file.name} is not a file. Name the files themselves, or zip them.")
    if status.st_size > limits.file_bytes:
        raise InputError(
            f"{file.name} is {size_text(status.st_size)}, past the limit of "
            f"{size_text(limits.file_bytes)} a file. Compress it, or send it in parts."
        )
    return status.st_size


def sources_of(file: LogFile, options: ReadOptions, workspace: Workspace) -> Iterator[Source]:
    @contextmanager
    def open_file() -> Iterator[IO[bytes]]:
        with refusing_damage(file.name):
            stream = file.path.open("rb")
        with stream:
            yield _watched(stream, file.name, lambda count, _: workspace.advance(count))

    source = Source(file.name, file.options or options, workspace, open_file, file.path)
    return _unpacked(source, depth=0)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = "it has a password" if "password" in str(error) else "it is damaged or cut short"
        if isinstance(error, PermissionError):
            cause = "permission is denied"
        raise InputError(f"{name} cannot be read: {cause}.") from None


def _unpacked(source: Source, depth: int) -> Iterator[Source]:
    if depth > DEEPEST_ARCHIVE:
        raise InputError(f"{source.name} is past the limit of {DEEPEST_ARCHIVE} nested archives.")
    codec = next((c for magic, c in COMPRESSIONS.items() if source.head.startswith(magic)), None)
    if codec:
        opener = partial(_decompressed, source, codec)
        yield from _unpacked(replace(source, open=opener, path=None), depth + 1)
    elif source.members and not source.is_xlsx:
        yield from _archived(source, depth)
    else:
        yield source


@contextmanager
def _decompressed(source: Source, codec: Callable[[IO[bytes]], Any]) -> Iterator[IO[bytes]]:
    def count(_: int, position: int) -> None:
        source.workspace.allow(source, position, source.name)

    with source.open() as packed, codec(packed) as stream:
        yield _watched(stream, source.name, count)


def _archived(source: Source, depth: int) -> Iterator[Source]:
    workspace = source.workspace
    # zipfile stops at the size that a member declares, so the declared sizes can be trusted.
    workspace.allow(source, sum(member.file_size for member in source.members), source.name)
    if len(source.members) > workspace.limits.archive_files:
        limit = workspace.limits.archive_files
        raise InputError(f"{source.name} is past the limit of {limit:,} files in an archive.")
    hidden = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$)|/$")
    wanted = [member for member in source.members if not hidden.search(member.filename)]
    with zipfile.ZipFile(source.on_disk) as archive:
        for member in sorted(wanted, key=lambda member: natural_order(member.filename)):
            name = f"{source.name}/{member.filename}"
            opener = partial(_member, archive, member, name, workspace)
            inner = replace(source, name=name, open=opener, path=None, in_archive=True)
            yield from _unpacked(inner, depth + 1)


@contextmanager
def _member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, workspace: Workspace
) -> Iterator[IO[bytes]]:
    with refusing_damage(name):
        stream = archive.open(member)
    packing = member.compress_size / max(member.file_size, 1)
    with stream:
        yield _watched(stream, name, lambda count, _: workspace.advance(int(count * packing)))


def natural_order(name: str) -> list[str]:
    """A sort key by which day2 comes before day10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _watched(stream: Any, name: str, on_read: Callable[[int, int], None]) -> IO[bytes]:
    return io.BufferedReader(_Watched(stream, name, on_read), HEAD_BYTES)


class _Watched(io.RawIOBase):
    """A stream that reports each read's size and end, and whose damage is an InputError."""

    def __init__(self, stream: Any, name: str, on_read: Callable[[int, int], None]) -> None:
        self._stream, self._name, self._on_read = stream, name, on_read
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with refusing_damage(self._name):
            count: int = self._stream.readinto(buffer)
        self._position += count
        self._on_read(count, self._position)
        return count
