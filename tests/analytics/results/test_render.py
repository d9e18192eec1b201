import csv
import io
import json
import re

import numpy as np
import openpyxl
import plotly.graph_objects as go
import pytest

from analytics.logs.clock import Clock
from analytics.logs.log import Period
from analytics.results import charts, words
from analytics.results.render import plotly_json, result_html, standalone_html
from analytics.results.result import Provenance, Result
from analytics.results.tables import table_csv, table_of, workbook

MARKUP = '<a href="x">泥泵</a></script><script>'
SECONDS = Clock(kind="seconds")


def result_named(name, protocol="deployable"):
    result = Result(title=name, findings=[name], inputs=[name], excluded={name: name})
    result.add_headline("mae", np.float32(0.5), name, name)
    rows = [{"model": name, "mae": -1.5, "private": "unshown"}, {"model": "b", "mae": np.nan}]
    result.add_table("metrics", name, {"model": name, "mae": ("MAE", "m")}, rows)
    result.add_figure("bars", name, charts.bars([name], {name: [1]}, name, name))
    result.provenance = Provenance(
        kind="k", protocol=protocol, data={}, options={"target": name}, seed=0, version="1"
    )
    return result


def test_users_text_stays_text_in_a_page_and_in_its_charts():
    page = result_html(result_named(MARKUP))
    assert "<a href" not in page
    (embedded,) = re.findall(r"<script[^>]*>(.*?)</script>", page)
    assert json.loads(embedded)["data"][0]["name"].startswith('&lt;a href="x"&gt;泥泵')


@pytest.mark.parametrize("formula", ["=1+1", "@SUM(A1)", "{=1+1}", "-2+3"])
def test_users_text_is_never_a_formula(formula):
    table = table_of(result_named(formula), "metrics")
    sheet = openpyxl.load_workbook(io.BytesIO(workbook([table]))).active
    assert (sheet["A4"].value, sheet["A4"].data_type, sheet["B4"].value) == (formula, "s", -1.5)
    lines = list(csv.reader(io.StringIO(table_csv(table).decode("utf-8-sig"))))
    assert lines[1][0][0] not in "=@-"
    assert lines[1][0].endswith(formula)
    assert lines[1][1:] == ["-1.5"]


def test_a_published_protocol_is_labelled_on_the_verdict_and_every_table_and_figure():
    result = result_named("x", protocol="published")
    assert result_html(result).count("Published protocol") == 3
    assert b"Published protocol" in table_csv(table_of(result, "metrics"))
    assert "Published protocol" not in result_html(result_named("x"))


def test_a_result_survives_its_json_with_missing_numbers_as_null():
    result = result_named("x")
    assert json.loads(result.model_dump_json())["tables"]["metrics"][1]["mae"] is None
    assert Result.from_json(result.model_dump_json()) == result


def test_a_standalone_page_carries_its_own_scripts():
    page = standalone_html("x", result_html(result_named("x")))
    assert "plotly.js v" in page
    assert not re.search(r"^\s*<(script|link)[^>]*(src|href)=", page, re.MULTILINE)


def test_every_kind_of_chart_is_valid_plotly():
    time = np.arange(5000.0)
    wave = np.sin(time / 50)
    band, shaded = ("90%", wave - 1, wave + 1), [Period(start=1, end=9, code="drift")]
    for chart in (
        charts.time_lines(Clock(kind="dates"), time, {"a": wave}, "y", band=band, shaded=shaded),
        charts.lines(time, {"a": wave, "b": wave[:3]}, "x", "y", log_y=True),
        charts.bars(["a"], {"b": [1]}, "x", "y", line=("gain", [2])),
        charts.bars(["a"], {"b": [1]}, "x", "y", horizontal=True, stacked=True),
        charts.scatter({"a": (time, wave)}, "x", "y", diagonal=True, colour_by=("c", wave)),
        charts.correlation_matrix(["a", "b"], np.eye(2)),
    ):
        assert len(go.Figure(plotly_json(chart)).data) == len(chart.data)


def test_a_thinned_line_keeps_its_peak_and_breaks_at_gaps_only():
    time = np.concatenate([np.arange(50_000.0), np.arange(60_000.0, 110_000)])
    values = np.sin(time / 900)
    values[12_345], values[70_000:75_000] = 9, np.nan
    (line,) = charts.time_lines(SECONDS, time, {"a": values}, "y").data
    assert len(line["y"]) < 2000
    assert line["x"][line["y"].index(9)] == 12_345
    breaks = [x for x, y in zip(line["x"], line["y"], strict=True) if y is None]
    assert breaks == pytest.approx([60_000, 85_000], abs=200)


@pytest.mark.parametrize(
    ("value", "text"),
    [(1407.8, "1,408"), (0.91234, "0.912"), (22.58, "22.6"), (12, "12"), (3.9e-13, "3.90e-13")],
)
def test_numbers_have_three_significant_digits(value, text):
    assert words.number(value) == text


def test_spans_are_in_the_unit_that_reads_best():
    assert words.span(SECONDS, 14 * 3600) == "14 hours"
    assert words.span(SECONDS, 600) == "10 minutes"
    assert words.span(Clock(kind="rows"), 3000) == "3,000 rows"


@pytest.mark.parametrize(
    ("unit", "cells", "shown"),
    [
        ("s", [24.0, 8.0], ["24", "8"]),
        ("", [0.103, 0.005, 0.012], ["0.103", "0.005", "0.012"]),
        ("m", [0.5, 0.12345], ["0.500", "0.123"]),
        ("h", [0.1314, 0.0], ["0.13", "0.00"]),
        ("%", [99.5066, 0.0408, 0.39], ["99.5", "0.0", "0.4"]),
        ("%", [None], ["–"]),
    ],
)
def test_a_column_has_the_decimals_that_it_needs_and_hours_always_two(unit, cells, shown):
    result = Result(title="A study")
    result.add_table("one", "One", {"x": ("X", unit)}, [{"x": cell} for cell in cells])
    assert re.findall(r'<td class="number">(.*?)</td>', result_html(result)) == shown


def test_a_month_of_bars_gets_a_few_short_labels():
    days = [f"2026-03-{day:02}" for day in range(1, 32)]
    axis = charts.in_sequence(charts.bars(days, {"Volume": range(31)}, "", "")).layout["xaxis"]
    assert (axis["dtick"], axis["labelalias"]["2026-03-05"]) == (4, "5 Mar")
