"""The one renderer: a Result as HTML for a page, a shared report or a file."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from analytics.results import words
from analytics.results.document import (
    Document,
    FigurePart,
    FindingsPart,
    NumbersPart,
    Part,
    TablePart,
)
from analytics.results.result import Cell, Chart, Figure, Label, Result
from analytics.results.tables import Table, table_of
from analytics.results.terms import terms_in

STATIC_FOLDER = Path(__file__).parent / "static"
MOST_ROWS_SHOWN = 500
# So that the hours of one table can be added to, and checked against, those of the next.
HOUR_DECIMALS = 2

# Gives the address that downloads a table, from its name and "csv" or "xlsx".
TableAddress = Callable[[str, str], str]


def plotly_folder() -> Path:
    """Where the plotly package keeps plotly.min.js, found without the cost of importing it."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data")))


def plotly_json(chart: Chart) -> dict[str, Any]:
    """Plotly reads tags such as <a> in any label, so all text is escaped on its way there."""
    return {"data": _escaped(chart.data), "layout": _escaped(chart.layout)}


def result_html(result: Result, table_address: TableAddress | None = None) -> Markup:
    blocks = [
        figure_html(result.figures[block.name], result.cautions)
        if block.kind == "figure"
        else table_html(
            table_of(result, block.name),
            {kind: table_address(block.name, kind) for kind in ("csv", "xlsx")}
            if table_address
            else {},
        )
        for block in result.blocks
    ]
    lead = lead_html(result, result.cautions)
    terms = _terms_html([lead, *blocks], unfolded=False)
    return _render("result.html", result=result, lead=lead, terms=terms, blocks=blocks)


def lead_html(result: Result, cautions: Sequence[str]) -> Markup:
    """What a page opens with: the findings, then the headline numbers."""
    numbers = [(label, result.headline[name]) for name, label in result.headline_labels.items()]
    return findings_html(result.findings, cautions) + headline_html(numbers)


def document_html(document: Document) -> Markup:
    parts = [part_html(part) for part in document.parts]
    terms = _terms_html(parts, unfolded=True)
    return _render("document.html", document=document, parts=parts, terms=terms)


def part_html(part: Part) -> Markup:
    match part:
        case FindingsPart():
            return findings_html(part.findings, part.cautions)
        case NumbersPart():
            return headline_html(part.numbers, part.cautions)
        case TablePart():
            return table_html(part.table)
        case FigurePart():
            return figure_html(part.figure, part.cautions)
    return _render("text.html", part=part)


def findings_html(findings: Sequence[str], cautions: Sequence[str] = ()) -> Markup:
    return _render("findings.html", findings=findings, cautions=cautions)


def headline_html(numbers: Iterable[tuple[Label, float]], cautions: Sequence[str] = ()) -> Markup:
    return _render("headline.html", numbers=list(numbers), cautions=cautions)


def figure_html(figure: Figure, cautions: Sequence[str] = ()) -> Markup:
    chart = htmlsafe_json_dumps(plotly_json(figure.chart), separators=(",", ":"))
    return _render("figure.html", figure=figure, chart=chart, cautions=cautions)


def table_html(table: Table, downloads: dict[str, str] | None = None) -> Markup:
    columns = list(zip(*table.rows[:MOST_ROWS_SHOWN], strict=True)) or [()] * len(table.columns)
    labelled = list(zip(columns, table.columns, strict=True))
    return _render(
        "table.html",
        table=table,
        numeric=[bool(label.unit) or any(map(_is_number, cells)) for cells, label in labelled],
        rows=list(zip(*(_shown(cells, label.unit) for cells, label in labelled), strict=True)),
        downloads=downloads or {},
    )


def standalone_html(title: str, body: Markup) -> str:
    """A page that needs no network and may load nothing from one."""
    assets = STATIC_FOLDER / "results"
    scripts = (
        [plotly_folder() / "plotly.min.js", assets / "charts.js"] if 'class="chart"' in body else []
    )
    return _render(
        "standalone.html",
        title=title,
        body=body,
        style=Markup((assets / "base.css").read_text("utf-8")),
        scripts=[Markup(script.read_text("utf-8")) for script in scripts],
    )


def _terms_html(pieces: Iterable[Markup], unfolded: bool) -> Markup:
    text = re.sub(r"<script.*?</script>", "", " ".join(pieces), flags=re.DOTALL)
    return _render("terms.html", terms=terms_in(text), unfolded=unfolded)


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def _decimals(values: Sequence[float], unit: str) -> int:
    """As many as a column's typical value needs, and none that is always zero."""
    if unit == "h":
        return HOUR_DECIMALS
    places = words.decimals(values)
    if unit == "%" and max(map(abs, values), default=0) >= 10:
        places = min(places, 1)
    while places and all(round(value, places - 1) == value for value in values):
        places -= 1
    return places


def _shown(cells: Sequence[Cell], unit: str) -> list[str]:
    """One column's cells, with the same decimals throughout."""
    places = _decimals([cell for cell in cells if isinstance(cell, float)], unit)

    def shown(cell: Cell) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        if isinstance(cell, int | float):
            return words.number(cell, places if isinstance(cell, float) else 0)
        return "–" if cell is None else cell

    return [shown(cell) for cell in cells]


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return html.escape(value, quote=False)
    if isinstance(value, list):
        return [_escaped(item) for item in value]
    if isinstance(value, dict):
        return {k: v if k.endswith("template") else _escaped(v) for k, v in value.items()}
    return value


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("analytics.results"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["number"] = words.number
    return templates


def _render(template: str, **context: Any) -> Markup:
    return Markup(_templates().get_template(template).render(context))
