"""A report's content: parts copied out of results, and the engineer's own text.

A part holds what is shown and no more, so that a report can be handed to anyone.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from analytics.results.result import Figure, Label, Result
from analytics.results.tables import Table, table_of

DOCUMENT_FORMAT = 1


class Source(BaseModel):
    """Where a part came from. A study's options stay behind: they may hold contract figures."""

    title: str
    protocol: str
    seed: int
    version: str
    data_hash: str
    cautions: list[str]


class TextPart(BaseModel):
    kind: Literal["text"] = "text"
    heading: str = ""
    text: str = ""


class _Copied(BaseModel):
    sources: list[Source]

    @property
    def cautions(self) -> list[str]:
        return cautions_of(self.sources)


class FindingsPart(_Copied):
    kind: Literal["findings"] = "findings"
    findings: list[str]


class NumbersPart(_Copied):
    kind: Literal["numbers"] = "numbers"
    numbers: list[tuple[Label, int | float]]


class TablePart(_Copied):
    kind: Literal["table"] = "table"
    table: Table


class FigurePart(_Copied):
    kind: Literal["figure"] = "figure"
    figure: Figure


Part = Annotated[
    TextPart | FindingsPart | NumbersPart | TablePart | FigurePart, Field(discriminator="kind")
]
PART: TypeAdapter[Part] = TypeAdapter(Part)


class Document(BaseModel):
    format: int = DOCUMENT_FORMAT
    title: str
    subtitle: str = ""
    parts: list[Part]

    @property
    def sources(self) -> list[Source]:
        used = [s for part in self.parts if not isinstance(part, TextPart) for s in part.sources]
        return list({source.model_dump_json(): source for source in used}.values())

    @property
    def tables(self) -> list[Table]:
        """Everything in the report that is a table or a row of numbers."""
        return [
            part.table if isinstance(part, TablePart) else _numbers_table(part)
            for part in self.parts
            if isinstance(part, TablePart | NumbersPart)
        ]


def cautions_of(sources: list[Source]) -> list[str]:
    return list(dict.fromkeys(caution for source in sources for caution in source.cautions))


def source_of(result: Result, title: str) -> Source:
    made = result.provenance
    assert made is not None
    return Source(
        title=title,
        protocol=made.protocol,
        seed=made.seed,
        version=made.version,
        data_hash=made.data["log"],
        cautions=result.cautions,
    )


def contents(result: Result) -> dict[str, dict[str, str]]:
    """What can be copied out of a result: by group, each piece's key and a line about it."""
    layouts = result.table_layouts
    return {
        "Findings": {f"finding:{at}": text for at, text in enumerate(result.findings)},
        "Numbers": {f"number:{name}": label.text for name, label in result.headline_labels.items()},
        "Figures": {f"figure:{name}": figure.title for name, figure in result.figures.items()},
        "Tables": {f"table:{name}": layout.title for name, layout in layouts.items()},
    }


def copy_parts(result: Result, sources: list[Source], keys: set[str] | None = None) -> list[Part]:
    """The pieces with these keys of `contents`, or else all, in the result's own order."""
    if keys is None:
        keys = {key for pieces in contents(result).values() for key in pieces}
    parts: list[Part] = []
    if findings := [text for at, text in enumerate(result.findings) if f"finding:{at}" in keys]:
        parts.append(FindingsPart(sources=sources, findings=findings))
    labels = result.headline_labels
    if numbers := [(labels[n], result.headline[n]) for n in labels if f"number:{n}" in keys]:
        parts.append(NumbersPart(sources=sources, numbers=numbers))
    for block in result.blocks:
        if f"{block.kind}:{block.name}" not in keys:
            continue
        if block.kind == "table":
            table = replace(table_of(result, block.name), cautions=cautions_of(sources))
            parts.append(TablePart(sources=sources, table=table))
        else:
            parts.append(FigurePart(sources=sources, figure=_as_seen(result.figures[block.name])))
    return parts


def _as_seen(figure: Figure) -> Figure:
    """Without the series that are switched off, or data that is attached but not drawn."""
    seen = figure.model_copy(deep=True)
    seen.chart.data = [
        {key: value for key, value in trace.items() if key not in ("customdata", "meta")}
        for trace in seen.chart.data
        if trace.get("visible", True) is True
    ]
    return seen


def _numbers_table(part: NumbersPart) -> Table:
    rows: list[list[Any]] = [[label.text, value, label.unit] for label, value in part.numbers]
    columns = [Label(text=heading) for heading in ("Figure", "Value", "Unit")]
    return Table("Key figures", "", part.cautions, columns, rows)
