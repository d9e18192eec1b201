"""The formats. Each module has `recognises(source)` and `read(source)`; the first to say yes reads."""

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
