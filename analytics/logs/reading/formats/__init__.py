"""One module for each format. The first that recognises a file reads it."""

from collections.abc import Iterator
from typing import Protocol

from analytics.logs.reading.formats import delimited, dqm, nmea, parquet, workbook
from analytics.logs.reading.part import Part
from analytics.logs.reading.sources import Source
from analytics.logs.reading.table import Table


class Format(Protocol):
    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source) -> Iterator[Table | Part]:
        """Its tables, each used up before the next is asked for. A stored log is a Part already."""


FORMATS: tuple[Format, ...] = (
    parquet,
    workbook,
    dqm,
    nmea,
    delimited,
)
