"""The kinds of chart that results are drawn with, as plain Plotly data of bounded size."""

import calendar
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tsdownsample import MinMaxDownsampler

from analytics.arrays import Floats, Indices
from analytics.logs.clock import Clock
from analytics.logs.log import GAP_STEPS, Period
from analytics.results import palette
from analytics.results.result import Chart
from analytics.series import usual_step

LINE_POINTS = 1600
SCATTER_POINTS = 1200
MOST_LABELS = 8
# The letters that fit across a narrow chart, and the lines, in pixels down, that labels take.
LETTERS_ACROSS, LABEL_LINES = 70, (3, 17, 31)

Series = Mapping[str, ArrayLike]


def numbers(values: ArrayLike, digits: int = 6) -> list[float | None]:
    """Six significant digits, which is more than a chart shows, and None for what is missing."""
    floats = np.asarray(values, dtype=float)
    return [
        float(f"{value:.{digits}g}") if finite else None
        for value, finite in zip(floats.tolist(), np.isfinite(floats).tolist(), strict=True)
    ]


def times(clock: Clock, time: ArrayLike) -> list[Any]:
    """Positions on a time axis. Plotly knows no zones, so dates are the wall clock's."""
    seconds = np.asarray(time, dtype=float)
    if clock.kind == "dates":
        wall = clock.stamps(seconds).tz_localize(None).to_numpy()
        return [text.removesuffix(".000") for text in np.datetime_as_string(wall, "ms").tolist()]
    return list(seconds.round(6).tolist())


def axes(x_title: str, y_title: str) -> dict[str, Any]:
    return {"xaxis": {"title": {"text": x_title}}, "yaxis": {"title": {"text": y_title}}}


def time_lines(
    clock: Clock,
    time: Floats,
    series: Series,
    y_title: str,
    *,
    band: tuple[str, ArrayLike, ArrayLike] | None = None,
    shaded: Iterable[Period] = (),
) -> Chart:
    """Lines against time, thinned with their peaks kept and broken at gaps.

    `band` is a name, a lower and an upper bound; `shaded` periods are labelled by their code.
    """
    colours = palette.colours(series)
    segment = np.concatenate([[0], np.cumsum(np.diff(time) > GAP_STEPS * usual_step(time))])

    def thinned(values: ArrayLike) -> dict[str, Any]:
        y = np.asarray(values, dtype=float)
        rows = _peak_rows(y)
        # A line breaks where the clock pauses, or where most rows between two points are missing.
        present = np.cumsum(np.isfinite(y))[rows]
        hole = np.diff(rows) >= 2 * np.diff(present)
        breaks = np.flatnonzero(hole | (np.diff(segment[rows]) > 0)) + 1
        x = np.insert(time[rows], breaks, time[rows][breaks])
        return {"x": times(clock, x), "y": numbers(np.insert(y[rows], breaks, np.nan))}

    traces = [_line(name, colours[name]) | thinned(values) for name, values in series.items()]
    if band:
        traces.insert(0, _band(clock, time, segment, *band))
    layout = axes(clock.axis_title, y_title) | {"hovermode": "x unified"}
    layout["shapes"] = shades(clock, shaded, float(np.ptp(time)) if len(time) else 0)
    return Chart(data=traces, layout=layout)


def lines(
    x: ArrayLike,
    series: Series,
    x_title: str,
    y_title: str,
    *,
    markers: bool = False,
    log_y: bool = False,
) -> Chart:
    """Lines against a number. A series may be shorter than `x`."""
    colours = palette.colours(series)
    traces = []
    for name, values in series.items():
        y = np.asarray(values, dtype=float)
        rows = _peak_rows(y)
        points = {"x": numbers(np.asarray(x)[rows]), "y": numbers(y[rows])}
        mode = "lines+markers" if markers or len(rows) == 1 else "lines"
        traces.append(_line(name, colours[name], width=2) | points | {"mode": mode})
    layout = axes(x_title, y_title)
    layout["yaxis"]["type"] = "log" if log_y else "linear"
    places = np.asarray(x)
    if places.dtype.kind == "i" and places.size and np.ptp(places) <= MOST_LABELS:
        layout["xaxis"]["dtick"] = 1  # there is no epoch 1.5
    return Chart(data=traces, layout=layout | {"hovermode": "x unified"})


def bars(
    categories: Sequence[str],
    series: Series,
    category_title: str,
    value_title: str,
    *,
    horizontal: bool = False,
    stacked: bool = False,
    line: tuple[str, ArrayLike] | None = None,
) -> Chart:
    """Bars per category. `line` is a title and values, drawn against a second axis."""
    colours = palette.colours(series)
    along, across = ("y", "x") if horizontal else ("x", "y")
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": name,
            "orientation": "h" if horizontal else "v",
            along: list(categories),
            across: numbers(values),
            "marker": {"color": colours[name]},
        }
        for name, values in series.items()
    ]
    layout: dict[str, Any] = {
        f"{along}axis": {"title": {"text": category_title}, "type": "category"},
        f"{across}axis": {"title": {"text": value_title}},
        "barmode": "stack" if stacked else "group",
    }
    if horizontal:
        layout["yaxis"] |= {"autorange": "reversed", "dtick": 1}
        layout["height"] = 120 + (24 if stacked else 10 + 14 * len(series)) * len(categories)
    if line:
        title, values = line
        points = {"x": list(categories), "y": numbers(values), "yaxis": "y2"}
        traces.append(_line(title, palette.GREEN, width=2.5) | points | {"mode": "lines+markers"})
        second = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
        layout["yaxis2"] = {"title": {"text": title}, "rangemode": "tozero"} | second
    return Chart(data=traces, layout=layout)


def in_sequence(chart: Chart) -> Chart:
    """For bars of days, hours or ranks: a few level labels, since the rest can be counted."""
    labels = chart.data[0]["x"] if chart.data else []
    days = [label for label in labels if re.fullmatch(r"\d{4}-\d\d-\d\d", label)]
    short = {day: f"{int(day[8:])} {calendar.month_abbr[int(day[5:7])]}" for day in days}
    every = max(1, math.ceil(len(labels) / MOST_LABELS))
    chart.layout["xaxis"] |= {"tickangle": 0, "dtick": every, "labelalias": short}
    return chart


def add_level(chart: Chart, level: float, name: str) -> None:
    """A dashed line across the chart, which is kept in view."""
    line = {"color": palette.VERMILION, "width": 1.5, "dash": "dash"}
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    chart.layout["shapes"] = [across | {"line": line, "name": name, "showlegend": True}]
    chart.layout["yaxis"]["autorangeoptions"] = {"include": [0.95 * level, 1.05 * level]}


def scatter(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x_title: str,
    y_title: str,
    *,
    diagonal: bool = False,
    colour_by: tuple[str, ArrayLike] | None = None,
) -> Chart:
    """Clouds of (x, y), evenly thinned. `colour_by` is a title and a value for each point."""
    colours = palette.colours(series)
    traces: list[dict[str, Any]] = []
    for name, (x, y) in series.items():
        every = slice(None, None, max(1, -(-np.size(x) // SCATTER_POINTS)))
        marker: dict[str, Any] = {"size": 4, "opacity": 0.55, "color": colours[name]}
        if colour_by:
            bar = {"title": {"text": colour_by[0], "side": "right"}, "thickness": 12}
            shades = numbers(np.asarray(colour_by[1])[every])
            marker |= {"color": shades, "colorscale": palette.RISING, "colorbar": bar}
        points = {"x": numbers(np.asarray(x)[every]), "y": numbers(np.asarray(y)[every])}
        traces.append(
            {"type": "scatter", "mode": "markers", "name": name, "marker": marker} | points
        )
    drawn = [value for trace in traces for value in trace["x"] if value is not None]
    if diagonal and drawn:
        ends = [min(drawn), max(drawn)]
        traces.append(_line("Perfect agreement", palette.GREY) | {"x": ends, "y": ends})
    return Chart(data=traces, layout=axes(x_title, y_title))


def correlation_matrix(names: Sequence[str], matrix: ArrayLike) -> Chart:
    trace = {
        "type": "heatmap",
        "x": list(names),
        "y": list(names),
        "z": [numbers(row) for row in np.round(np.asarray(matrix), 2)],
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, palette.VERMILION], [0.5, "#f2f2f2"], [1, palette.BLUE]],
        "colorbar": {"title": {"text": "Correlation", "side": "right"}, "thickness": 12},
        "texttemplate": "%{z:.2f}" if len(names) <= 18 else "",
    }
    axis = {"type": "category", "dtick": 1, "showgrid": False}
    layout = {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}}
    return Chart(data=[trace], layout=layout | {"height": 260 + 24 * len(names)})


def _line(name: str, colour: str, width: float = 1.3) -> dict[str, Any]:
    style = {"color": colour, "width": width}
    return {"type": "scatter", "mode": "lines", "name": name, "line": style}


def _peak_rows(values: Floats) -> Indices:
    present = np.flatnonzero(np.isfinite(values))
    if len(present) <= LINE_POINTS:
        return present
    peaks: Indices = MinMaxDownsampler().downsample(values[present], n_out=LINE_POINTS)
    return present[peaks]


def _band(
    clock: Clock, time: Floats, segment: Indices, name: str, lower: ArrayLike, upper: ArrayLike
) -> dict[str, Any]:
    """One closed outline per segment, around the widest bounds of each group of rows."""
    low, high = np.asarray(lower, dtype=float), np.asarray(upper, dtype=float)
    present = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
    group = max(1, len(present) // (LINE_POINTS // 2))
    x: list[Any] = []
    y: list[float | None] = []
    for rows in np.split(present, np.flatnonzero(np.diff(segment[present])) + 1):
        if len(rows) > group:
            starts = np.arange(0, len(rows), group)
            edge = times(clock, time[rows[starts]])
            top = numbers(np.maximum.reduceat(high[rows], starts))
            bottom = numbers(np.minimum.reduceat(low[rows], starts))
            x += [*edge, *edge[::-1], edge[0]]
            y += [*top, *bottom[::-1], None]
    fill = {"fill": "toself", "fillcolor": palette.translucent(palette.BLUE, 0.25)}
    return _line(name, palette.BLUE, width=0) | fill | {"x": x, "y": y, "hoverinfo": "skip"}


def shades(clock: Clock, periods: Iterable[Period], span: float) -> list[dict[str, Any]]:
    """On an axis of that span. A label steps down where it would run into the one before."""
    taken_until = dict.fromkeys(LABEL_LINES, -math.inf)
    shapes = []
    for period in sorted(periods, key=lambda period: period.start + period.end):
        middle, half = (period.start + period.end) / 2, span * len(period.code) / LETTERS_ACROSS / 2
        shapes.append(shape := _shade(clock, period))
        if line := next((at for at, end in taken_until.items() if end <= middle - half), None):
            taken_until[line] = middle + half
            shape["label"] = {"text": period.code, "textposition": "top center", "padding": line}
    return shapes


def _shade(clock: Clock, period: Period) -> dict[str, Any]:
    start, end = times(clock, [period.start, period.end])
    return {
        "type": "rect",
        "x0": start,
        "x1": end,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "fillcolor": palette.translucent(palette.VERMILION, 0.14),
        "line": {"width": 0},
    }
