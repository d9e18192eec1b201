from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse

from analytics.logs.log import Log
from analytics.results import charts, palette, words
from analytics.results.render import figure_html
from analytics.results.result import Chart, Figure
from portal.accounts.requests import Request
from portal.datasets.exploring import label
from portal.datasets.models import Dataset, LogVersion
from portal.datasets.survey import STRETCH_ROWS, ChannelSurvey
from portal.datasets.views.pages import cautions, log_page
from portal.projects.access import reach

COUNTS = ("missing", "sentinels", "out_of_range", "spikes", "repaired", "unrepaired", "smoothed")


def page(request: Request, pk: int) -> HttpResponse:
    dataset = reach(request.user, Dataset, pk)
    version = dataset.require_current()
    survey = version.survey
    worst_first = sorted(survey.logged, key=lambda c: (not c.channel.role, -c.trouble))
    most_repaired = max(worst_first, key=lambda c: (bool(c.channel.role), c.quality.repaired))
    shown = survey.channels.get(request.GET.get("channel", ""), most_repaired)
    stretch = Paginator(shown.stretches or [0], 1).get_page(request.GET.get("stretch"))
    figure = Figure(
        title=f"{shown.channel.name}: raw against cleaned", chart=_chart(version, shown, stretch[0])
    )
    context = {
        "survey": survey,
        "totals": {count: survey.total(count) for count in COUNTS},
        "gap_length": words.span(version.clock, survey.gap_length),
        "channels": worst_first,
        "frozen": [each for each in worst_first if each.quality.frozen][:20],
        "constant": [each.channel.name for each in survey.logged if each.quality.constant],
        "shown": shown,
        "stretch": stretch,
        "figure": figure_html(figure, cautions(dataset)),
    }
    return log_page(request, dataset, "quality", context)


def _chart(version: LogVersion, about: ChannelSurvey, stretch: int) -> Chart:
    """Cleaning looks back only so far, so a stretch can be cleaned apart from the rest."""
    name, cleaning, clock = about.channel.name, about.cleaning, version.clock
    first = stretch * STRETCH_ROWS
    lead = min(first, cleaning.history)
    rows, overview = slice(first - lead, first + STRETCH_ROWS), version.open_overview()
    log = Log(overview.time[rows], clock, (about.channel,), {name: overview.logged(name, rows)})
    stages = cleaning.stages(log, name)
    time, raw, possible, despiked, cleaned = (
        values[lead:]
        for values in (log.time, stages.raw, stages.possible, stages.despiked, stages.cleaned)
    )
    frozen = [
        period.model_copy(
            update={"start": max(period.start, time[0]), "end": min(period.end, time[-1])}
        )
        for period in about.quality.frozen
        if period.end >= time[0] and period.start <= time[-1]
    ]
    chart = charts.time_lines(
        clock, time, {"Raw": possible, "Cleaned": cleaned}, label(about.channel), shaded=frozen
    )
    chart.data[0]["line"] |= {"color": palette.translucent(palette.GREY, 0.6), "width": 3}
    chart.data[1]["line"] |= {"color": palette.BLUE}
    # An impossible reading is marked where it was put right: its own value would flatten the rest.
    marks = [
        ("Impossible", np.isfinite(raw) & np.isnan(possible), cleaned, "x", palette.VERMILION),
        ("Spike", np.isfinite(possible) & np.isnan(despiked), raw, "circle-open", palette.ORANGE),
        ("Filled", np.isnan(raw) & np.isfinite(cleaned), cleaned, "diamond", palette.GREEN),
    ]
    for title, where, height, symbol, colour in marks:
        trace: dict[str, Any] = {"type": "scatter", "mode": "markers", "name": title}
        trace |= {"x": charts.times(clock, time[where]), "y": charts.numbers(height[where])}
        chart.data.append(trace | {"marker": {"symbol": symbol, "size": 9, "color": colour}})
    return chart
