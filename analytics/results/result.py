"""What a study found, as data that one renderer turns into a page, a report or a file."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from analytics.errors import refuse_newer

RESULT_FORMAT = 1
SIMULATED = "Simulated data"

Cell = str | bool | int | float | None
# A row's key -> its column's heading, or its heading and unit.
Columns = dict[str, str | tuple[str, str]]


class Label(BaseModel):
    """How a headline number or a table column is shown."""

    text: str
    unit: str = ""


class TableLayout(BaseModel):
    title: str
    note: str = ""
    # Keys of a row that are not listed here are data for programs, and are not shown.
    columns: dict[str, Label]


class Chart(BaseModel):
    """Plotly traces and layout. All text in them is plain; the renderer escapes it."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


class Figure(BaseModel):
    title: str
    note: str = ""
    chart: Chart
    # Half-width figures stand two to a row.
    half: bool = False


class Block(BaseModel):
    kind: Literal["table", "figure"]
    name: str


class Provenance(BaseModel):
    kind: str
    protocol: str
    data: dict[str, str]
    options: dict[str, Any]
    seed: int
    version: str
    simulated: bool = False


class Result(BaseModel):
    format: int = RESULT_FORMAT
    title: str
    target: str = ""
    target_role: str = ""
    unit: str = ""
    # Plain sentences. The first is the verdict.
    findings: list[str] = Field(default_factory=list)
    inputs: list[str] = Field(default_factory=list)
    excluded: dict[str, str] = Field(default_factory=dict)
    headline: dict[str, int | float] = Field(default_factory=dict)
    tables: dict[str, list[dict[str, Cell]]] = Field(default_factory=dict)
    figures: dict[str, Figure] = Field(default_factory=dict)
    headline_labels: dict[str, Label] = Field(default_factory=dict)
    table_layouts: dict[str, TableLayout] = Field(default_factory=dict)
    # Tables and figures in reading order.
    blocks: list[Block] = Field(default_factory=list)
    provenance: Provenance | None = None

    @property
    def cautions(self) -> list[str]:
        """What every table and figure of this result must be labelled with."""
        made = self.provenance
        applies = {
            SIMULATED: made is not None and made.simulated,
            "Published protocol": made is not None and made.protocol == "published",
        }
        return [caution for caution, applied in applies.items() if applied]

    def add_headline(self, name: str, value: float, text: str = "", unit: str = "") -> None:
        """A number without `text` is for programs only; one that is not finite is left out."""
        number = _cell(value)
        if isinstance(number, int | float):
            self.headline[name] = number
            if text:
                self.headline_labels[name] = Label(text=text, unit=unit)

    def add_table(
        self,
        name: str,
        title: str,
        columns: Mapping[str, str | tuple[str, str]],
        rows: Iterable[Mapping[str, Any]],
        note: str = "",
    ) -> None:
        labels = {
            key: Label(text=shown)
            if isinstance(shown, str)
            else Label(text=shown[0], unit=shown[1])
            for key, shown in columns.items()
        }
        self.tables[name] = [{key: _cell(value) for key, value in row.items()} for row in rows]
        self.table_layouts[name] = TableLayout(title=title, note=note, columns=labels)
        self.blocks.append(Block(kind="table", name=name))

    def add_figure(
        self, name: str, title: str, chart: Chart, note: str = "", *, half: bool = False
    ) -> None:
        self.figures[name] = Figure(title=title, note=note, chart=chart, half=half)
        self.blocks.append(Block(kind="figure", name=name))

    @classmethod
    def from_json(cls, content: str | bytes) -> Result:
        stored = json.loads(content)
        refuse_newer("This result", stored["format"], RESULT_FORMAT)
        return cls.model_validate(stored)


def _cell(value: Any) -> Cell:
    plain: Cell = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(plain, float) and not math.isfinite(plain) else plain
