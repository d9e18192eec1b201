"""A file's bytes as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import charset_normalizer

from analytics.errors import InputError
from analytics.logs.reading.report import NotALogError
from analytics.logs.reading.sources import HEAD_BYTES, Source

# With "ascii" among them the library prefers UTF-8 wherever the bytes allow it.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]
# Only the header has words, and small samples from all over the file would miss it.
HEADER_BYTES = 4096
LONGEST_LINE = 2**20


def encoding_of(source: Source) -> str | None:
    return source.options.encoding or _encoding(source.head)


def head_text(source: Source) -> str:
    """The start of the file, for telling its format; empty if it is not text."""
    encoding = encoding_of(source)
    return source.head.decode(encoding, "replace").lstrip("\ufeff") if encoding else ""


@contextmanager
def open_text(source: Source) -> Iterator[io.TextIOWrapper]:
    """Every kind of line end reads as a newline."""
    encoding = encoding_of(source)
    if encoding is None:
        raise NotALogError(
            f"{source.name} is not text, a workbook, Parquet or an archive of them. "
            "If it is text, name its encoding."
        )
    with source.open() as stream:
        try:
            yield io.TextIOWrapper(stream, encoding.replace("utf_8", "utf_8_sig"), "replace")
        except UnicodeError:
            raise InputError(f"{source.name} is not in the encoding {encoding}.") from None


def read_line(stream: io.TextIOWrapper, name: str) -> str:
    line = stream.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise NotALogError(f"{name} has a line past the limit of {LONGEST_LINE:,} characters.")
    return line


@lru_cache(maxsize=1)
def _encoding(head: bytes) -> str | None:
    if len(head) == HEAD_BYTES:
        # End on an ASCII pair, and so not within a character in any of the encodings.
        ends = (at for at in range(len(head), 0, -2) if head[at - 2 : at].isascii())
        head = head[: next(ends, len(head))]
    best = charset_normalizer.from_bytes(
        head, steps=1, chunk_size=HEADER_BYTES, cp_isolation=ENCODINGS
    ).best()
    return best.encoding.replace("ascii", "utf_8") if best else None
