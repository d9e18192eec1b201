"""One module for each format. The first that recognises a file reads it."""

import importlib
from collections.abc import Iterator
from typing import Protocol, cast

from analytics.logs.reading.part import Part
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import Table

# The modules of this package. The last takes whatever is left.
FORMATS = (
    "parquet",
    "workbook",
    "dqm",
    "nmea",
    "delimited",
)


class Format(Protocol):
    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source) -> Iterator[Table | Part]:
        """Its tables, each used up before the next is asked for. A stored log is a Part already."""


def format_of(source: Source) -> Format:
    formats = (cast(Format, importlib.import_module(f"{__name__}.{name}")) for name in FORMATS)
    return next(each for each in formats if each.recognises(source))
